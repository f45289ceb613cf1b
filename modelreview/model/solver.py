"""Newton's method: for refits, and for the likelihoods that statsmodels cannot be trusted with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats
from modelreview.model.likelihood import Likelihood
from modelreview.model.response import Response

MAX_ITERATIONS = 40
# On the last Newton step. Estimates are then right to about its square, and standard errors to about itself.
TOLERANCE = 1e-6
MAX_HALVINGS = 20
SAFE_REACH = 1.5  # a Newton step that spreads the linear predictors by less than this always raises the likelihood
STEPS_PER_CURVATURE = 4  # it costs far more than a step, and near the maximum it hardly changes
MOST_DRIFT = 0.3
# Under separation, every step moves some linear predictors by about 1 and gains less and less.
LONG_REACH, SMALL_GAIN, NO_GAIN = 0.5, 0.1, 1e-9
LEAP = 8  # so the solver then tries this many steps at once
ROUNDING = 1e-10


@dataclass(frozen=True)
class Solution:
    params: Floats
    likelihood: Likelihood
    converged: bool
    information: Floats | None = None  # where the solver has it already
    levelled: bool = False  # the likelihood has stopped rising, though the params have not stopped moving


def tolerance(start: Floats | None, response: Response) -> float:
    """Errors shrink with the root of the rows, so a large refit can stop sooner and have its limits as right."""
    return TOLERANCE if start is None else TOLERANCE * max(len(response.y) ** 0.5 / 2, 1)


def maximise(at: Callable[[Floats], Likelihood], columns: Floats, start: Floats, within: float) -> Solution:
    params, current = start, at(eta := columns @ start)
    ridge = 1e-10 * np.eye(len(start))  # keeps the step finite along a direction with no information
    for _ in range(MAX_ITERATIONS):
        curvature = current.curvature(columns)
        drift = 0.0  # since the curvature was taken; about the share of a step that will still be left after it
        for _ in range(STEPS_PER_CURVATURE):
            slope = current.residual @ columns
            step = np.linalg.solve(curvature + ridge, slope)
            change, longest, gain = columns @ step, np.abs(step).max(initial=0), slope @ step
            reach = change.max(initial=0) - change.min(initial=0)
            if not drift and longest < within and reach < LONG_REACH:
                return Solution(params + step, at(eta + change), True, curvature)
            if not drift and abs(gain) < NO_GAIN and reach > LONG_REACH / 100:
                return Solution(params, current, False, curvature, levelled=True)
            share = LEAP if gain < SMALL_GAIN and reach > LONG_REACH else 1.0
            trial = at(eta + share * change)
            while not share * reach < SAFE_REACH and not _is_no_worse(trial, current):
                if (share := min(share / 2, 1)) < 0.5**MAX_HALVINGS:
                    return Solution(params, current, False)
                trial = at(eta + share * change)
            params, eta, current = params + share * step, eta + share * change, trial
            drift += longest
            if share != 1 or reach > LONG_REACH or drift > MOST_DRIFT or longest * drift < within:
                break
    return Solution(params, current, False)


def _is_no_worse(trial: Likelihood, current: Likelihood) -> bool:
    loss = current.loss.sum()
    return bool(trial.loss.sum() <= loss + ROUNDING * abs(loss))
