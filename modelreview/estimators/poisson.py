"""Poisson regression, for counts with or without person-time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.cohort import Cohort
from modelreview.errors import ReviewError
from modelreview.estimators.outcome_cells import events, is_yes_no, measurements, times
from modelreview.model.chunks import weighted_gram
from modelreview.model.count_likelihood import Counts
from modelreview.model.effects import RATE_RATIO, RISK_RATIO
from modelreview.model.estimator import Estimator, Option
from modelreview.model.fit import Fit
from modelreview.model.likelihood import Likelihood
from modelreview.model.outcome import Count, Outcome
from modelreview.model.solver import Solution, maximise
from modelreview.plan import FamilyName


class Poisson(Estimator):
    name: ClassVar[FamilyName] = "poisson"
    title = "Poisson regression"
    effect = RATE_RATIO
    outcome_type = Count
    options: ClassVar[tuple[Option, ...]] = ("frequency", "survey", "propensity", "time", "quasi")
    is_plain_likelihood = True
    r_script = """\
@ set family = "quasipoisson" if fit.errors == "quasi" and not model.cluster else "poisson"
fit <- glm(update(predictors, y ~ .{{ offset }}), {{ family }}, d, control = glm.control(1e-11, 100))
@ include "variance.R.jinja"
"""
    python_script = """\
@ set scale = 'scale="X2", ' if fit.errors == "quasi" and not model.cluster else ""
import statsmodels.api as sm
fit = sm.GLM(y, X, sm.families.Poisson(){{ offset }}{{ weights }}).fit({{ scale }}tol=1e-11)
b, V, scores, weight = fit.params, fit.cov_params(), fit.model.score_obs(fit.params), fit.family.weights(fit.mu)
"""

    def counts_event(self, cohort: Cohort) -> bool:
        return is_yes_no(cohort)

    def read_outcome(self, cohort: Cohort) -> Outcome:
        plan = cohort.plan
        time = times(cohort, zero_allowed=False) if plan.time else None
        if is_yes_no(cohort):
            return replace(events(cohort, Count), time=time)
        cells = measurements(cohort, self.title)
        wrong = cells[(cells < 0) | (cells % 1 != 0)]
        if len(wrong):
            raise ReviewError(
                f"'{plan.outcome}' is {words.code(wrong.iloc[0])} in row {wrong.index[0]}, and a count is a whole "
                f"number from zero up ({words.count(len(wrong), 'row')} in all). Correct it, or for a rate give "
                "the count and its person-time, or choose linear regression."
            )
        return Count(cells.to_numpy(), time)

    def solve(self, columns: Floats, outcome: Outcome, start: Floats | None) -> Solution:
        return maximise(partial(Counts, outcome), columns, _first_step(columns, outcome) if start is None else start)

    def at(self, outcome: Outcome, eta: Floats, like: Likelihood) -> Likelihood:
        assert isinstance(like, Counts)
        return Counts(outcome, eta, like.alpha)

    def can_saturate(self, outcome: Outcome) -> bool:
        """Two rates can be compared from two rows of person-time, unless a dispersion must be estimated too."""
        return outcome.time is not None and "quasi" in self.options

    def separation_constraints(self, columns: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
        zero = outcome.y == 0
        return -columns[zero], columns[~zero]

    def methods(self, fit: Fit) -> Iterator[str]:
        if fit.design.outcome.time is not None:
            per = "denominator" if fit.design.cohort.naming.denominator else "time under observation"
            yield f"The logarithm of the {per} was an offset."


class RiskPoisson(Poisson):
    """For a yes/no outcome without person-time."""

    effect = RISK_RATIO
    has_event = True

    def is_meant(self, cohort: Cohort) -> bool:
        return not cohort.plan.time and is_yes_no(cohort)


def _first_step(columns: Floats, outcome: Outcome) -> Floats:
    """R's start, from fitted values close to the counts."""
    near = outcome.y + 0.1
    working = np.log(near if outcome.time is None else near / outcome.time) - 0.1 / near
    weight = outcome.weighted(near)
    return np.linalg.solve(weighted_gram(columns, weight), (weight * working) @ columns).astype(float)
