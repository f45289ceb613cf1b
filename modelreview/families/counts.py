"""Poisson and negative binomial regression, for counts with or without person-time."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import digamma

from modelreview import words
from modelreview.arrays import Floats
from modelreview.checks import SHARED, dispersion, separation
from modelreview.cohort import Cohort
from modelreview.errors import ReviewError
from modelreview.families.newton import run_newton
from modelreview.families.outcomes import events, is_yes_no, measurements, times
from modelreview.model.count_likelihood import Counts
from modelreview.model.family import Family
from modelreview.model.likelihood import Likelihood
from modelreview.model.passes import weighted_gram
from modelreview.model.response import Response
from modelreview.model.solver import MAX_ITERATIONS, Solution, maximise, tolerance

ALPHA_RANGE = (1e-7, 1e4)  # below it, the model is Poisson's to every printed digit


class CountFamily(Family):
    effect = "rate ratio"
    checks = (*SHARED, separation.measure, dispersion.measure)
    may_be_overdispersed = True

    def respond(self, cohort: Cohort) -> Response:
        plan = cohort.plan
        time = times(cohort, zero_allowed=False) if plan.time else None
        if is_yes_no(cohort):
            return replace(events(cohort), time=time)
        cells = measurements(cohort, self.title)
        wrong = cells[(cells < 0) | (cells % 1 != 0)]
        if len(wrong):
            raise ReviewError(
                f"'{plan.outcome}' is {words.code(wrong.iloc[0])} in row {wrong.index[0]}, and a count is a whole "
                f"number from zero up ({words.count(len(wrong), 'row')} in all). Correct it, or for a rate give "
                "the count and its person-time, or choose linear regression."
            )
        return Response(cells.to_numpy(), time)

    def at(self, response: Response, eta: Floats, like: Likelihood) -> Likelihood:
        assert isinstance(like, Counts)
        return Counts(response, eta, like.alpha)

    def information_count(self, response: Response) -> tuple[int, str]:
        return min((len(response.y), "row"), (int(response.y.sum()), "event"))

    def cone(self, columns: Floats, response: Response) -> tuple[Floats, Floats]:
        zero = response.y == 0
        return -columns[zero], columns[~zero]


class NegativeBinomial(CountFamily):
    name = "negbin"
    title = "negative binomial regression"

    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        """Coefficients and dispersion in turn, as R's glm.nb. statsmodels' joint solver fails near Poisson."""
        solution, alpha = Poisson().solve(columns, response, start), 0.0
        within = tolerance(start, response)
        for _ in range(MAX_ITERATIONS):
            previous, alpha = alpha, _best_alpha(response.y, solution.likelihood.expected)
            if abs(alpha - previous) <= within * alpha:
                return replace(solution, information=None)  # errors use the expected information, as in R
            solution = maximise(partial(Counts, response, alpha=alpha), columns, solution.params, within)
        return replace(solution, converged=False, levelled=False)


class Poisson(CountFamily):
    name = "poisson"
    title = "Poisson regression"
    errors = ("classical", "robust", "quasi")
    overdispersed = NegativeBinomial()

    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        if start is not None:
            return maximise(partial(Counts, response), columns, start, tolerance(start, response))
        from statsmodels.discrete.discrete_model import Poisson

        offset = None if response.time is None else np.log(response.time)
        model = Poisson(response.y, columns, offset=offset, check_rank=False, hasconst=False)
        return run_newton(model, _first_step(columns, response.y, offset), partial(Counts, response))


class RiskPoisson(Poisson):
    """For a yes/no outcome without person-time."""

    effect = "risk ratio"


def _first_step(columns: Floats, y: Floats, offset: Floats | None) -> Floats:
    """R's start, from fitted values close to the counts."""
    near = y + 0.1
    working = np.log(near) - (0 if offset is None else offset) - 0.1 / near
    return np.linalg.solve(weighted_gram(columns, near), (near * working) @ columns).astype(float)


def _best_alpha(y: Floats, expected: Floats) -> float:
    """The maximum-likelihood dispersion at these fitted values; zero where counts vary no more than Poisson's."""
    from scipy.optimize import brentq

    excess = float(((y - expected) ** 2 - y).sum())
    if not excess > 0:
        return 0.0
    values, frequencies = np.unique(y, return_counts=True)

    def slope(log_alpha: float) -> float:
        theta = np.exp(-log_alpha)
        gamma_part = frequencies @ (digamma(values + theta) - digamma(theta))
        return -float(theta * (gamma_part + ((expected - y) / (theta + expected) - np.log1p(expected / theta)).sum()))

    # Widen a bracket around the moment estimate until it holds the maximum.
    lowest, highest = np.log(ALPHA_RANGE)
    low = high = float(np.clip(np.log(excess / (expected @ expected)), lowest, highest))
    while slope(low := low - 0.5) <= 0:
        if low < lowest:
            return 0.0
    while slope(high := high + 0.5) >= 0:
        if high > highest:
            return ALPHA_RANGE[1]
    return float(np.exp(brentq(slope, low, high, xtol=1e-8)))
