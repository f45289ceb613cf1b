"""statsmodels' Newton solver, for a first fit. It takes whole steps, so a fit that it cannot settle is done again
with ours. A refit starts so near its maximum that setting up statsmodels would take longer than the steps."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from modelreview.arrays import Floats
from modelreview.model.likelihood import Likelihood
from modelreview.model.solver import TOLERANCE, Solution, maximise

WHOLE_STEPS = 12  # an ordinary fit takes half as many


def run_newton(model: Any, start: Floats, at: Callable[[Floats], Likelihood]) -> Solution:
    with suppress(np.linalg.LinAlgError):
        result = model.fit(
            start,
            method="newton",
            maxiter=WHOLE_STEPS,
            tol=TOLERANCE,
            callback=lambda params: None,  # in place of a check for separation that misses most of it
            disp=False,
            warn_convergence=False,
        )
        params, outcome = np.asarray(result.params), result.mle_retvals
        if outcome["converged"] and np.isfinite(params).all():
            return Solution(params, at(model.exog @ params), True, outcome["Hessian"] * len(model.endog))
    return maximise(at, model.exog, start, TOLERANCE)
