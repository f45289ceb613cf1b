"""How differently those without an outcome would have had to fare to change the conclusion.

Each is given the outcome that the model expects of such a patient. In one group of the exposure, the linear predictor
is then moved by δ, and the model refitted. The interval moves with the estimate and keeps its width, so that made-up
outcomes add no information (Cro, Carpenter and Kenward's information-anchored sensitivity analysis).
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from modelreview.arrays import Floats, Ints, Mask
from modelreview.imputation.limits import obstacle
from modelreview.imputation.ordering import outcome_ranks
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Estimate
from modelreview.model.fit import Fit, fit_model
from modelreview.model.outcome import Binary, Continuous, Count, LogContinuous, Outcome, Survival
from modelreview.stats.ordering import renumbered
from modelreview.stats.survival import kaplan_meier

DRAWS, ROWS_IN_ALL = 10, 100_000  # refits for each δ; a large file needs fewer
FURTHEST_SDS = 5.0  # of a measurement's residuals
FURTHEST_LOG_ODDS = 12.0  # all, or none
FURTHEST_LOG_RATE = math.log(20)
SUITED = (Continuous, LogContinuous, Binary, Count, Survival)


@dataclass(frozen=True)
class TippingPoint:
    """For one group of the exposure, while the other's lost patients fare as expected."""

    group: float  # as the design codes it
    lost: int
    shift: float  # δ; where it does not tip, the furthest that was tried
    tips: bool
    expected: float  # their mean outcome, without the shift and with it
    needed: float


@dataclass(frozen=True)
class Tipping:
    which: int  # of the answers
    excludes_null: bool  # the planned interval does
    points: tuple[TippingPoint, ...]


def tipping(analysis: Analysis, dropped_out: Mask) -> Tipping | None:
    """For the comparison of groups that lost most. `dropped_out` marks rows of the table.

    Within the levels of another variable the same groups are compared several times, and the frailest answer is taken.
    """
    fit, design = analysis.fit, analysis.fit.design
    if not _suits(fit):
        return None
    frame = design.cohort.table.frame[dropped_out]
    own = {name: variable.values_in(frame[name]) for name, variable in design.variables.items()}
    sizes = {
        which: np.isin(own[contrast.variable], [contrast.low, contrast.high]).sum()
        for which, contrast in enumerate(fit.contrasts)
        if design.variables[contrast.variable].groups and analysis.estimates[which].exists
    }
    if not any(sizes.values()):
        return None
    which = max(sizes, key=lambda each: (sizes[each], -abs(_nearer_limit(analysis.estimates[each]))))
    contrast, answer = fit.contrasts[which], analysis.estimates[which]
    lost = _Lost(analysis, own, contrast.variable)
    limit = _nearer_limit(answer)
    sides = [(contrast.high, -limit), (contrast.low, limit)]
    points = tuple(lost.point(which, group, limit, math.copysign(1, way)) for group, way in sides if group in lost.arms)
    return Tipping(which, answer.ci_low > 0 or answer.ci_high < 0, points)


def _nearer_limit(answer: Estimate) -> float:
    """The move that takes it to zero changes the conclusion."""
    return min(answer.ci_low, answer.ci_high, key=abs)


def _suits(fit: Fit) -> bool:
    """One patient's outcome can be drawn from it."""
    outcome, plan = fit.design.outcome, fit.design.cohort.plan
    if isinstance(outcome, Survival) and (outcome.entry is not None or outcome.competing is not None or plan.periods):
        return False
    is_plain = plan.purpose == "effect" and plan.correlation == "independent" and outcome.weights is None
    return is_plain and not fit.is_separated and type(outcome) in SUITED and not obstacle(plan)


class _Lost:
    """The design with the lost patients after the others. What one lacks is taken from a patient of the same group."""

    def __init__(self, analysis: Analysis, own: dict[str, Floats], exposure: str) -> None:
        self.analysis, fit = analysis, analysis.fit
        design, rng = fit.design, np.random.default_rng(fit.design.cohort.plan.seed)
        # Both kinds of patient are ordered by what they hold, so that sorting the file changes no draw.
        names = [name for name in design.cohort.table.columns if name in design.variables]
        strata = (
            () if design.outcome.strata is None else (renumbered(design.outcome.strata, outcome_ranks(design.outcome)),)
        )
        followed = np.lexsort([*strata, *(design.values[name] for name in names), outcome_ranks(design.outcome)])
        known = np.lexsort([own[name] for name in names])
        known = known[np.isin(own[exposure][known], design.values[exposure])]
        self.arms = own[exposure][known]
        self.like = np.zeros(len(self.arms), dtype=np.int64)
        for arm in np.unique(self.arms):
            self.like[self.arms == arm] = rng.choice(
                followed[design.values[exposure][followed] == arm], np.count_nonzero(self.arms == arm)
            )
        donors, values = design.take(self.like), {}
        for name, variable in design.variables.items():
            recorded = own[name][known]
            is_usable = recorded > 0 if variable.transform == "log" else np.isfinite(recorded)
            values[name] = np.where(is_usable, recorded, donors.values[name])
        change = fit.basis_of(replace(donors, values=values)) - fit.basis_of(donors)
        self.eta = fit.likelihood.eta[self.like] + change @ fit.params
        everyone = design.take(np.concatenate([np.arange(design.size), self.like]))
        self.design = replace(everyone, values={n: np.concatenate([design.values[n], v]) for n, v in values.items()})
        draws = 1 if isinstance(design.outcome, Continuous) else min(max(ROWS_IN_ALL // design.size, 1), DRAWS)
        # Stratified uniforms, the same for every δ: (what they are for, draws, patients).
        parts = rng.permuted(np.tile(np.arange(draws)[:, None], (2, 1, len(self.like))), axis=1)
        self.uniforms = (parts + rng.random(parts.shape)) / draws

    def point(self, which: int, group: float, limit: float, direction: float) -> TippingPoint:
        from scipy.optimize import brentq

        members, furthest = self.arms == group, direction * self._furthest

        @cache
        def under(shift: float) -> tuple[float, float]:
            """The estimate, and the group's mean outcome."""
            outcomes = [self._drawn(self.eta + shift * members, *each) for each in self.uniforms.swapaxes(0, 1)]
            mean = np.mean([outcome.y[-len(members) :][members] for outcome in outcomes])
            return float(np.mean([self._estimate(outcome, which) for outcome in outcomes])), float(mean)

        def moved_limit(shift: float) -> float:
            return limit + under(shift)[0] - under(0.0)[0]

        tips = bool(moved_limit(furthest) * limit <= 0)
        shift = float(brentq(moved_limit, 0.0, furthest, xtol=abs(furthest) / 1000)) if tips else furthest
        return TippingPoint(group, int(members.sum()), shift, tips, under(0.0)[1], under(shift)[1])

    @property
    def _furthest(self) -> float:
        fit = self.analysis.fit
        if isinstance(fit.design.outcome, Continuous):
            return FURTHEST_SDS * math.sqrt(fit.likelihood.scale)
        return FURTHEST_LOG_ODDS if isinstance(fit.design.outcome, Binary) else FURTHEST_LOG_RATE

    def _estimate(self, outcome: Outcome, which: int) -> float:
        planned = self.analysis.fit
        design = replace(self.design, outcome=outcome).in_order(planned.estimator)
        fit = fit_model(replace(planned.model, design=design), planned)
        return self.analysis.estimand.of(fit, planned)[which].estimate

    def _drawn(self, eta: Floats, first: Floats, second: Floats) -> Outcome:
        """Only an outcome's mean moves a coefficient, so a count or an event is its mean rounded at random."""
        fit, everyone = self.analysis.fit, self.design.outcome
        outcome = fit.design.outcome
        if isinstance(outcome, Survival):
            y, time = _follow_up(fit, outcome, self.like, -np.log(first) / np.exp(eta), second)
            return replace(everyone, y=np.concatenate([outcome.y, y]), time=np.concatenate([outcome.time, time]))
        y = fit.estimator.at(outcome.take(self.like), eta, fit.likelihood).expected
        if not isinstance(outcome, Continuous):
            y = np.floor(y + first).clip(0, 1 if isinstance(outcome, Binary) else None)
        return replace(everyone, y=np.concatenate([outcome.y, y]))


def _follow_up(fit: Fit, outcome: Survival, like: Ints, hazards: Floats, uniforms: Floats) -> tuple[Floats, Floats]:
    """The event comes when the baseline hazard reaches `hazards`, unless censoring like the others' is first."""
    baseline, ends = fit.likelihood.expected / np.exp(fit.likelihood.eta), np.full(len(like), np.inf)
    strata = np.zeros(len(baseline)) if outcome.strata is None else outcome.strata
    for stratum, rows in pd.Series(strata).groupby(strata).indices.items():
        ordered, members = rows[np.argsort(outcome.time[rows], kind="stable")], strata[like] == stratum
        reached = np.searchsorted(np.maximum.accumulate(baseline[ordered]), hazards[members])
        ends[members] = np.append(outcome.time[ordered], np.inf)[reached]
    times, followed = kaplan_meier(outcome.time, 1 - outcome.y)
    censored = times[np.minimum(np.searchsorted(-followed, -uniforms), len(times) - 1)]
    return (ends <= censored).astype(float), np.minimum(ends, censored)
