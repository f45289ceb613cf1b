"""Cox regression, for the time to an event, with Efron ties and optional strata."""

from dataclasses import replace
from functools import partial

import numpy as np

from modelreview import words
from modelreview.arrays import Floats, Ints
from modelreview.checks import SHARED, hazards, separation, survival
from modelreview.cohort import Cohort
from modelreview.cohort.outcome import follow_up, time_unit
from modelreview.errors import ReviewError
from modelreview.families.outcomes import events, times
from modelreview.model.family import Family
from modelreview.model.likelihood import Likelihood
from modelreview.model.partial_likelihood import PartialLikelihood
from modelreview.model.response import Response
from modelreview.model.risk_sets import risk_order
from modelreview.model.solver import Solution, maximise, tolerance

TIE_BITS = 36  # times that differ only beyond this many binary digits, as 0.1 + 0.2 and 0.3 do, are tied


class Cox(Family):
    name = "cox"
    title = "Cox regression"
    effect = "hazard ratio"
    checks = (*SHARED, separation.measure, hazards.measure, survival.measure)
    has_intercept = False
    has_event = True

    def respond(self, cohort: Cohort) -> Response:
        plan = cohort.plan
        if plan.time is None:
            raise ReviewError(f"Cox regression needs the time until '{plan.outcome}'. Choose the follow-up column.")
        fraction, power = np.frexp(times(cohort, zero_allowed=True))
        time = np.ldexp(np.rint(fraction * 2.0**TIE_BITS), power - TIE_BITS)
        strata = None
        if plan.strata:
            strata = cohort.table.frame[cohort.used].groupby(list(plan.strata), observed=True).ngroup().to_numpy()
        return replace(events(cohort, censored=True), time=time, strata=strata)

    def order(self, response: Response) -> Ints:
        assert response.time is not None
        return risk_order(response.y, response.time, response.strata)

    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        first = np.zeros(columns.shape[1]) if start is None else start
        return maximise(partial(PartialLikelihood, response), columns, first, tolerance(start, response))

    def at(self, response: Response, eta: Floats, like: Likelihood) -> Likelihood:
        return PartialLikelihood(response, eta)

    def information_count(self, response: Response) -> tuple[int, str]:
        return int(response.y.sum()), "event"

    def cone(self, columns: Floats, response: Response) -> tuple[Floats, Floats]:
        """Each event must rank at the top of its risk set. A chain of neighbours says so in one row per row."""
        sets = response.risk_sets
        leaders = columns[sets.tie_last_row]
        first_tie = sets.first_tie
        censored = np.flatnonzero((response.y == 0) & (first_tie < sets.end_tie))
        over_censored = leaders[first_tie[censored]] - columns[censored]
        over_later = (leaders[1:] - leaders[:-1])[sets.tie_stratum[1:] == sets.tie_stratum[:-1]]
        return np.concatenate([over_censored, over_later]), leaders[sets.tie] - columns[sets.events]

    def cluster_factor(self, rows: int, coefficients: int, clusters: int) -> float:
        return 1.0  # as R's coxph

    def explained(self, response: Response, loss: float, null_loss: float) -> float:
        """Explained randomness: a partial likelihood has no perfect score to measure against."""
        return float(1 - np.exp(min((loss - null_loss) / response.y.sum(), 50)))

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        time = words.amount(follow_up(cohort.table, cohort.plan)[row], time_unit(cohort.table, cohort.plan))
        ended = "the event came" if observed else "follow-up ended without the event"
        return f"{ended} at {time}, by when the other rows put its risk at {words.percent(-np.expm1(-expected))}"
