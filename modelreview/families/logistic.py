"""Logistic regression, for an outcome that happened or did not, and Firth's version of it."""

import warnings
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.linalg import null_space
from scipy.special import chdtri, logit

from modelreview import words
from modelreview.arrays import Floats
from modelreview.checks import SHARED, calibration, risks, separation
from modelreview.cohort import Cohort
from modelreview.cohort.outcome import several_categories
from modelreview.errors import ReviewError
from modelreview.families.newton import run_newton
from modelreview.families.outcomes import events, outcome_cells
from modelreview.model.family import Family
from modelreview.model.likelihood import Likelihood
from modelreview.model.response import Response
from modelreview.model.solver import Solution, maximise, tolerance

FIRTH_ROW_STEPS = 15_000_000


class Bernoulli(Likelihood):
    @cached_property
    def expected(self) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-self.eta, 700)))  # three times as fast as scipy's expit

    @cached_property
    def weight(self) -> Floats:
        return self.expected * (1 - self.expected)

    @cached_property
    def deviance(self) -> Floats:
        against = (1 - 2 * self.response.y) * self.eta
        return 2 * (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))


class Logistic(Family):
    name = "logistic"
    title = "logistic regression"
    effect = "odds ratio"
    has_event = True
    checks = (*SHARED, separation.measure, calibration.measure, risks.measure)

    def respond(self, cohort: Cohort) -> Response:
        column, cells = cohort.table.column(cohort.plan.outcome), outcome_cells(cohort)
        if cells.nunique() > 2 and column.kind != "date":
            raise ReviewError(several_categories(column, cells))
        response = events(cohort)
        if not response.others:
            raise ReviewError(f"'{column.name}' is {response.event} in every row used, so there is nothing to explain.")
        return response

    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        if start is not None:
            return maximise(partial(Bernoulli, response), columns, start, tolerance(start, response))
        from statsmodels.discrete.discrete_model import Logit

        first = np.eye(1, columns.shape[1])[0] * np.clip(logit(response.y.mean()), -1, 1)
        model = Logit(response.y, columns, check_rank=False, hasconst=False)
        return run_newton(model, first, partial(Bernoulli, response))

    def at(self, response: Response, eta: Floats, like: Likelihood) -> Likelihood:
        return Bernoulli(response, eta)

    def information_count(self, response: Response) -> tuple[int, str]:
        happened = int(response.y.sum())
        return min((happened, "event"), (len(response.y) - happened, "non-event"))

    def cone(self, columns: Floats, response: Response) -> tuple[Floats, Floats] | None:
        return columns * (2 * response.y - 1)[:, None], columns[:0]

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        happened = "the event happened" if observed else "the event did not happen"
        return f"{happened}, where the other rows put its risk at {words.percent(expected)}"


class Firth(Logistic):
    title = "Firth's logistic regression"
    is_penalised = True

    @property
    def unpenalised(self) -> Family:
        return Logistic()

    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        model = _firth(columns, response)
        return Solution(model.coef_, Bernoulli(response, columns @ model.coef_), bool(model.converged_))

    def cone(self, columns: Floats, response: Response) -> None:
        return None

    def profile(self, columns: Floats, response: Response, contrast: Floats) -> tuple[float, float, float]:
        # Rotated so that the contrast is the first coefficient; the penalty is the same in any basis.
        size = float(np.linalg.norm(contrast))
        model = _firth(columns @ np.column_stack([contrast / size, null_space(contrast[None, :])]), response)
        low = high = p = np.nan
        # Far from the estimate, sparse data can leave the library with no information to work from.
        with warnings.catch_warnings(action="ignore"):
            with suppress(np.linalg.LinAlgError):
                low, high = model.conf_int(method="pl", features=0, max_iter=200, tol=1e-7)[0]
            with suppress(np.linalg.LinAlgError):
                p = model.lrt(0).lrt_pvalues_[0]
        if not low < model.coef_[0] < high:  # the search for a limit went astray
            low = high = np.nan
        return float(low * size), float(high * size), float(chdtri(1, max(p, 1e-300)))


def _firth(columns: Floats, response: Response) -> Any:
    from firthmodels import FirthLogisticRegression

    # Complete separation takes hundreds of steps. In a very large file it is a leak, and not worth the wait.
    steps = int(np.clip(FIRTH_ROW_STEPS // len(columns), 100, 2000))
    model = FirthLogisticRegression(backend="numpy", fit_intercept=False, max_iter=steps, gtol=1e-6, xtol=1e-6)
    with warnings.catch_warnings(action="ignore"):  # the caller reads `converged_`
        return model.fit(columns, response.y)


Logistic.bias_reduced = Firth()
