"""The risk by a horizon, or the mean time free of the event up to it, standardised over the patients.

Each group of the exposure has its own baseline hazard, so nothing is assumed about how the groups' hazards compare.
With no covariates that is the Kaplan-Meier or Aalen-Johansen curve. With them, it is a Cox model for each kind of
event, stratified by the exposure. Both measures are Σ worth(t) dF(t), over the rises in the risk F.

Slopes are influences (n,): derivatives by the log of each row's weight (the infinitesimal jackknife).
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from modelreview.arrays import Floats, Ints, Mask
from modelreview.errors import CannotCheck
from modelreview.model.contrasts import Contrast
from modelreview.model.courses import has_intervals
from modelreview.model.deletion import group_sums
from modelreview.model.design import Design
from modelreview.model.fit import Fit, Model, fit_model
from modelreview.model.horizons import moment
from modelreview.model.outcome import Survival
from modelreview.model.partial_likelihood import PartialLikelihood
from modelreview.model.standardised import Linearised, Setting, Standardiser
from modelreview.model.variance import from_influence
from modelreview.model.variations import Variation
from modelreview.stats.decays import Decay, double_sums
from modelreview.stats.grouping import Groups
from modelreview.stats.survival import SAME_TIME, SurvivalCurve, sums_onward

WIDEST_SCORES = 250  # log hazard ratios that span more have run off to infinity, and would overflow
OWN_BASELINE_GROUPS = 3  # into which a number is cut


def curve_of(outcome: Survival, rows: Mask | Ints | None = None) -> SurvivalCurve:
    part = outcome if rows is None else outcome.take(rows)
    return SurvivalCurve(part.time, part.y, part.entry, part.competing, part.weights)


def follows_each_patient_in_one_row(design: Design) -> bool:
    """Otherwise a patient's values change with time, and there is no one curve for them."""
    plan = design.cohort.plan
    return not (has_intervals(design) or plan.exposed_from or plan.periods)


@dataclass(frozen=True)
class OwnBaseline(Variation):
    """Each group of these variables, or each third of a number, gets its own baseline hazard."""

    names: frozenset[str]

    def apply(self, model: Model) -> Model:
        design, outcome = model.design, model.design.outcome
        strata = np.zeros(design.size, dtype=np.int64) if outcome.strata is None else outcome.strata
        for name in sorted(self.names):
            values, is_number = design.values[name], design.variables[name].is_continuous
            groups = Groups.of(values, OWN_BASELINE_GROUPS).member if is_number else _numbered(values)
            strata = _numbered(strata * (groups.max() + 1) + groups)
        design = replace(design, outcome=replace(outcome, strata=strata))
        return replace(model, design=design.in_order(model.estimator))


def _numbered(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


class _Cause:
    """A Cox model for one kind of event, with arrays in the order of the design that it was given."""

    def __init__(self, near: Fit, design: Design, outcome: Survival) -> None:
        self.design = design
        order = near.estimator.order(outcome)
        assert order is not None
        self.order = order
        is_close = outcome.y is near.design.outcome.y and not near.is_separated
        model = Model(replace(design, outcome=outcome).take(order), near.estimator)
        self.fit = fit_model(model, near if is_close else None)
        self.coefficients = self.fit.basis.to_design @ self.fit.params
        self.columns = self.centred(design.matrix())
        score = (self.columns @ self.coefficients)[order]
        if np.ptp(score) > WIDEST_SCORES:
            raise CannotCheck("one kind of event is too rare for so many covariates, which predict it perfectly")
        self.likelihood = PartialLikelihood(self.fit.design.outcome, score)
        events = self.likelihood.sets.events
        self.events = order[events]
        per_unit = self.likelihood.risk[events] / self.likelihood.event_weight * np.exp(-score[events])
        self.jumps = self.likelihood.hazard * per_unit  # of the baseline hazard, at a score of zero

    def centred(self, matrix: Floats) -> Floats:
        return matrix - self.fit.basis.means

    def influence(self, by_jump: Floats, by_coefficient: Floats) -> Floats:
        """From the derivatives by each jump of the baseline hazard, and by each coefficient with the jumps fixed."""
        likelihood, own = self.likelihood, by_jump * self.jumps
        diluted = np.empty(self.design.size)  # each row at risk makes the jumps smaller
        at_risk = likelihood.sets.while_at_risk(own / likelihood.at_risk, likelihood.gone)
        diluted[self.order] = at_risk * likelihood.risk
        direction = (by_coefficient - diluted @ self.columns) @ self.fit.basis.to_design
        influence = -diluted
        influence[self.events] += likelihood.sets.tie_averages(own / likelihood.mass) * likelihood.event_weight
        influence[self.order] += self.fit.deletion.dfbeta(direction[None])[:, 0]
        return influence


class ToHorizon(Standardiser):
    def __init__(self, fit: Fit, horizon: float, *, mean_time: bool = False, proportional: bool = False) -> None:
        """With `proportional`, or for a number, the exposure is a covariate like any other."""
        super().__init__(fit)
        if not isinstance(outcome := fit.design.outcome, Survival) or outcome.is_split:
            raise CannotCheck("that model gives no risks over time")
        self.outcome, self.mean_time, self.proportional = outcome, mean_time, proportional
        self.horizon, self.reach = horizon, horizon * (1 + SAME_TIME)
        self.strata = np.zeros(fit.design.size, dtype=np.int64) if outcome.strata is None else outcome.strata
        self._causes = cache(self._fit_causes)

    def has_own_baselines(self, name: str) -> bool:
        return not self.proportional and bool(self.fit.design.variables[name].groups)

    def uses_covariates(self, name: str) -> bool:
        return self._covariates(name).width > 0

    def _covariates(self, name: str) -> Design:
        design = self.fit.design
        if not self.has_own_baselines(name):
            return design
        return replace(design, terms=tuple(term for term in design.terms if term.names != (name,)))

    def _fit_causes(self, name: str) -> list[_Cause]:
        outcome, strata = self.outcome, self.strata
        if self.has_own_baselines(name):
            arms = _numbered(self.fit.design.values[name])
            strata = strata * (arms.max() + 1) + arms
        ends = [outcome.y]
        if outcome.ends_in_competing.any():
            ends.append(outcome.ends_in_competing.astype(float))
        plain = (Survival(y, outcome.time, strata, weights=outcome.weights, entry=outcome.entry) for y in ends)
        return [_Cause(self.fit, self._covariates(name), each) for each in plain]

    def obstacle(self, contrast: Contrast) -> str | None:
        """Why follow-up cannot give this contrast, if it cannot. Nothing is fitted."""
        try:
            for setting in self.settings(contrast):
                self._cells(setting)
        except CannotCheck as failure:
            return str(failure)
        return None

    def _cells(self, setting: Setting) -> list[tuple[Mask, Mask]]:
        """For each stratum, its patients, and the rows that give them their baseline hazard."""
        name, cells = setting.variable, []
        in_arm = self.fit.design.values[name] == setting.values[name]
        for stratum in np.unique(self.strata[setting.shares > 0]):
            inside = self.strata == stratum
            cells.append((inside, inside & in_arm if self.has_own_baselines(name) else inside))
            self._require_follow_up(cells[-1][1], inside, setting)
        return cells

    def mean(self, setting: Setting) -> Linearised:
        way = self._modelled if self.uses_covariates(setting.variable) else self._observed
        each, influence = way(setting, self._cells(setting))
        value = float(each @ setting.shares)
        influence += setting.shares * (each - value)
        return Linearised(self.horizon - value, -influence) if self.mean_time else Linearised(value, influence)

    def _worth(self, times: Floats) -> Floats:
        """Of an event at each time: 1, or the time that it takes away."""
        return np.maximum(self.horizon - times, 0) if self.mean_time else (times <= self.reach).astype(float)

    def _observed(self, setting: Setting, cells: list[tuple[Mask, Mask]]) -> tuple[Floats, Floats]:
        """Each patient's value, and each row's influence on their mean."""
        each, influence = np.zeros((2, len(self.strata)))
        for patients, rows in cells:
            curve = curve_of(self.outcome, rows)
            each[patients], own = curve.integral(self._worth(curve.times))
            influence[rows] = setting.shares[patients].sum() * own
        return each, influence

    def _modelled(self, setting: Setting, cells: list[tuple[Mask, Mask]]) -> tuple[Floats, Floats]:
        causes, time = self._causes(setting.variable), self.outcome.time
        matrix = causes[0].design.matrix(setting.values)
        scores, centred = np.zeros((2, len(matrix))), [cause.centred(matrix) for cause in causes]
        scores[: len(causes)] = [columns @ cause.coefficients for cause, columns in zip(causes, centred, strict=True)]
        each, by_score = np.zeros(len(matrix)), np.zeros_like(scores)
        by_jump = [np.zeros(len(cause.events)) for cause in causes]
        for patients, rows in cells:
            counted = [rows[cause.events] & (time[cause.events] <= self.reach) for cause in causes]
            when = [time[cause.events[some]] for cause, some in zip(causes, counted, strict=True)]
            # The risk of the only kind of event depends on its hazard at the horizon alone.
            times = np.unique(np.concatenate([*(when if self.mean_time or causes[1:] else ()), [self.reach]]))
            jumps, steps = np.zeros((2, len(times))), list(map(times.searchsorted, when))
            for kind, cause in enumerate(causes):
                jumps[kind] = np.bincount(steps[kind], cause.jumps[counted[kind]], len(times))
            each[patients], by_score[:, patients], by_step = _incidence(
                scores[:, patients], setting.shares[patients], jumps, self._worth(times)
            )
            for kind in range(len(causes)):
                by_jump[kind][counted[kind]] = by_step[kind, steps[kind]]
        parts = zip(causes, by_jump, by_score, centred, strict=False)
        return each, np.sum([cause.influence(jump, score @ columns) for cause, jump, score, columns in parts], 0)

    def _require_follow_up(self, rows: Mask, stratum: Mask, setting: Setting) -> None:
        """A curve says nothing about a time at which nobody was at risk, unless all have had an event by then."""
        design, outcome, name = self.fit.design, self.outcome, setting.variable
        variable, who = design.variables[name], "patient"
        if self.has_own_baselines(name):
            who = f"patient whose {variable.label} is {variable.show(setting.values[name][0])}"
        part = "one of the strata" if design.cohort.plan.strata else "one combination of the covariates"
        where = "" if stratum.all() else f"in {part}, "
        if not rows.any():
            raise CannotCheck(f"{where}there is no {who}")
        curve = curve_of(outcome, rows)
        if not curve.reaches(self.horizon):
            raise CannotCheck(f"{where}no {who} was followed as far as {moment(design.cohort.naming, self.horizon)}")
        if curve.entry is not None:
            events = outcome.time[stratum & (outcome.y > 0) & (outcome.time <= self.reach)]
            if curve.empties_at < self.horizon or not curve.at_risk(events).all():
                raise CannotCheck(f"{where}for some of the time no {who} was under observation")

    def variance(self, slope: Floats) -> float:
        fit = self.fit
        if survey := fit.design.survey:
            return float((survey.deviations(slope[:, None], fit.design.rows) ** 2).sum())
        return float(from_influence(fit, slope[:, None])[0, 0])

    def dfbeta(self, slopes: Floats, groups: Ints | None) -> Floats:
        return slopes.T if groups is None else group_sums(slopes.T, groups)


def _incidence(scores: Floats, shares: Floats, jumps: Floats, worth: Floats) -> tuple[Floats, Floats, Floats]:
    """Each patient's Σ worth dF (n,), and the derivatives of its mean by the scores (2, n) and the jumps (2, J).

    With rates r = exp(score), and cumulative hazards A of the event and B of its competitors,
    dF = exp(-r2 B) (exp(-r1 A before) - exp(-r1 A after)). Where both jump at once, B is taken halfway up its jump.
    """
    after, rival = jumps[0].cumsum(), np.tile(jumps[1].cumsum() - jumps[1] / 2, 2)
    own, signed = np.concatenate([[0], after[:-1], after]), np.concatenate([worth, -worth])
    first, second = Decay(scores[0], own), Decay(scores[1], rival)
    rates = np.exp([first.log_rates, second.log_rates])
    by_patient, by_time = double_sums(first, second, signed * [np.ones_like(own), own, rival], rates * shares)
    by_before, by_after, *by_rival = (-signed * by_time).reshape(4, -1)
    halfway = by_rival[0] + by_rival[1]
    by_jump = [sums_onward(by_before + by_after) - by_before, sums_onward(halfway) - halfway / 2]
    return by_patient[0], -by_patient[1:] * rates * shares, np.array(by_jump)
