"""What a study sets out to estimate. An estimand owns its scale and its name, and can be taken from any refit."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from modelreview import words
from modelreview.arrays import Floats, Ints
from modelreview.cohort import Cohort
from modelreview.errors import CannotCheck, ReviewError
from modelreview.model import counted
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.effects import (
    CAUSE_SPECIFIC_RATIO,
    HAZARD_RATIO,
    RISK_RATIO,
    Effect,
    difference_in,
    ratio_of,
    restricted_mean,
    risk_by,
)
from modelreview.model.fit import Fit
from modelreview.model.held_out import is_too_separated
from modelreview.model.horizons import moment
from modelreview.model.incidence import ToHorizon, follows_each_patient_in_one_row
from modelreview.model.outcome import Binary, Survival
from modelreview.model.standardised import FromOdds, Linearised, Standardiser, dfbeta_along
from modelreview.plan import Measure
from modelreview.stats.survival import SAME_TIME


@dataclass(frozen=True)
class Estimand(ABC):
    effect: Effect

    def name(self, fit: Fit, which: int) -> str:
        """Of one of its estimates, with no article."""
        return f"{self.effect.name} for {fit.contrasts[which].phrase}"

    @abstractmethod
    def of(self, fit: Fit, planned: Fit) -> tuple[Estimate, ...]:
        """Its estimates from a fit, which is the planned one or a variation of it."""

    def comparable(self, fit: Fit, planned: Fit) -> tuple[Estimate, ...] | None:
        """The planned estimates to set beside those of a fit, where the usual ones would be unfair."""
        return None

    def between(self, fit: Fit, contrasts: Collection[Contrast], *, profile: bool = True) -> tuple[Estimate, ...]:
        """Any contrasts, on the scale of the answer."""
        return fit.estimates(contrasts, profile=profile)

    def dfbeta(self, fit: Fit) -> Floats:
        """The estimate of each of the fit's contrasts with a row, less that without it (n, m), to first order."""
        return self._changes(fit, None)

    def influence(self, fit: Fit) -> Floats:
        """As `dfbeta`, net of estimating any propensity weights."""
        changes, weighting = self.dfbeta(fit), fit.design.weighting
        if weighting and weighting.propensity:
            return weighting.propensity.allowing_for_estimation(changes, weighting.target)
        return changes

    def group_dfbeta(self, fit: Fit, groups: Ints) -> Floats:
        return self._changes(fit, groups)

    def _changes(self, fit: Fit, groups: Ints | None) -> Floats:
        return dfbeta_along(fit, np.nan_to_num(fit.contrast_directions), groups)


class Conditional(Estimand):
    """Each contrast between two patients who are alike in all else, on the scale of the coefficients."""

    def of(self, fit: Fit, planned: Fit) -> tuple[Estimate, ...]:
        return fit.answers


@dataclass(frozen=True)
class Standardised(Estimand):
    """Each contrast between the patients' average outcome if all had one value of the exposure, and another."""

    measure: Measure
    horizon: float | None = None

    def standardiser(self, fit: Fit) -> Standardiser:
        if self.horizon:
            return ToHorizon(fit, self.horizon, mean_time=self.measure == "rmst_difference")
        if not isinstance(fit.design.outcome, Binary) or not fit.estimator.has_intercept:
            raise CannotCheck("that model gives no risks")
        return FromOdds(fit)

    def of(self, fit: Fit, planned: Fit) -> tuple[Estimate, ...]:
        if observed := counted.in_place_of(fit):
            return (observed,)
        standardiser = self.standardiser(fit)
        found = self._compared(standardiser, fit.contrasts)
        if self.horizon and isinstance(found[0], CannotCheck) and not any(isinstance(f, Linearised) for f in found):
            raise found[0]
        return self._estimates(standardiser, found)

    def between(self, fit: Fit, contrasts: Collection[Contrast], *, profile: bool = True) -> tuple[Estimate, ...]:
        standardiser = self.standardiser(fit)
        return self._estimates(standardiser, self._compared(standardiser, contrasts))

    def _compared(self, standardiser: Standardiser, contrasts: Collection[Contrast]) -> list[Linearised | CannotCheck]:
        found: list[Linearised | CannotCheck] = []
        for contrast in contrasts:
            try:
                low, high = standardiser.both(contrast)
                if self.effect.is_ratio and self.measure == "rmst_difference":  # of the time that the event takes away
                    low, high = (Linearised((self.horizon or 0) - each.value, -each.slope) for each in (low, high))
                found.append(high.log().less(low.log()) if self.effect.is_ratio else high.less(low))
            except CannotCheck as obstacle:
                found.append(obstacle)
        return found

    def _estimates(self, standardiser: Standardiser, found: list[Linearised | CannotCheck]) -> tuple[Estimate, ...]:
        return tuple(standardiser.wald(each) if isinstance(each, Linearised) else Estimate() for each in found)

    def _changes(self, fit: Fit, groups: Ints | None) -> Floats:
        standardiser = self.standardiser(fit)
        found = self._compared(standardiser, fit.contrasts)
        if not any(isinstance(each, Linearised) for each in found):
            raise CannotCheck("the model has no finite answer to put under stress")
        slopes = np.broadcast_arrays(*(each.slope if isinstance(each, Linearised) else 0.0 for each in found))
        return standardiser.dfbeta(np.array(slopes), groups)


@dataclass(frozen=True)
class HeldOutShare(Estimand):
    """How well a model predicts, always by the planned model's loss."""

    def name(self, fit: Fit, which: int) -> str:
        name = f"{self.effect.name} in held-out patients"
        return name if fit.design.cohort.plan.penalty in (None, "firth") else f"{name} (before the penalty)"

    def of(self, fit: Fit, planned: Fit) -> tuple[Estimate, ...]:
        return (Estimate(),) if is_too_separated(fit) else self._share(fit, planned, fit.held_out.eta)

    def comparable(self, fit: Fit, planned: Fit) -> tuple[Estimate, ...] | None:
        """Some rows are easier to predict than others, so both fits are judged on the rows that they share."""
        shared = np.isin(planned.design.rows, fit.design.rows)
        if shared.sum() == fit.design.size < planned.design.size and not is_too_separated(planned):
            return self._share(fit, planned, planned.held_out.eta[shared])
        return None

    def _share(self, fit: Fit, planned: Fit, eta: Floats) -> tuple[Estimate, ...]:
        outcome = fit.design.outcome
        loss, null = (
            float(planned.estimator.at(outcome, e, planned.likelihood).loss.sum()) for e in (eta, fit.null.eta)
        )
        return (Estimate(outcome.explained(loss, null) if null > 0 else np.nan),)


def estimand_of(fit: Fit) -> Estimand:
    """What the plan asks of this fit, or a refusal that says why it cannot be had."""
    plan, time = fit.design.cohort.plan, fit.design.outcome.time
    if plan.horizon and time is not None and words.rough(plan.horizon) > words.rough(float(time.max())):
        raise ReviewError(
            f"Nobody was followed as far as {moment(fit.design.cohort.naming, plan.horizon)}, so there is no risk at "
            "that horizon. Choose an earlier one, in the unit of the follow-up time."
        )
    entry = fit.design.outcome.entry if isinstance(fit.design.outcome, Survival) else None
    if plan.horizon and entry is not None and plan.horizon <= (first := float(entry.min())):
        naming = fit.design.cohort.naming
        raise ReviewError(
            f"Nobody had joined by {moment(naming, plan.horizon)}, so there is no risk at that horizon. It is counted "
            f"as '{plan.time}' is, and not from entry: with age as the time, it is an age. Choose one after "
            f"{naming.time(first)}."
        )
    if not fit.contrasts:
        what = fit.design.outcome.what_is_explained
        return HeldOutShare(Effect(f"share of {what} explained", f"shares of {what} explained"))
    effect = planned_effect(fit.design.cohort, fit.effect)
    if plan.measure is None:
        return Conditional(effect)
    estimand = Standardised(effect, plan.measure, plan.horizon)
    if isinstance(fit.design.outcome, Survival):
        _require_curves(estimand, fit)
    return estimand


def planned_effect(cohort: Cohort, own: Effect) -> Effect:
    """The scale of the answer, given that of the model's coefficients."""
    plan, naming = cohort.plan, cohort.naming
    if plan.measure is None and own is RISK_RATIO:
        return ratio_of(plan.risk_name)
    if plan.measure is None:
        return CAUSE_SPECIFIC_RATIO if plan.competing and own is HAZARD_RATIO else own
    if plan.horizon is None:
        return ratio_of(plan.risk_name) if plan.measure == "risk_ratio" else difference_in(plan.risk_name)
    if plan.measure == "rmst_difference":
        return restricted_mean(moment(naming, plan.horizon), naming.time_unit)
    return risk_by(moment(naming, plan.horizon), as_ratio=plan.measure == "risk_ratio")


def _require_curves(estimand: Standardised, fit: Fit) -> None:
    design, plan = fit.design, fit.design.cohort.plan
    if plan.horizon is None:
        raise ReviewError("A risk or a restricted mean is taken up to a time. Give that time, the horizon.")
    if not follows_each_patient_in_one_row(design):
        raise ReviewError(
            "The rows are intervals of follow-up, so a patient's values can change and there is no one risk at a "
            "horizon. Report the hazard ratio, or keep one row for each patient."
        )
    for name in plan.exposures:
        if not design.variables[name].groups:
            raise ReviewError(
                f"'{name}' is an amount. A risk or restricted mean that does not assume proportional hazards needs "
                "groups, each with its own curve. Report the hazard ratio, or compare groups of it."
            )
    assert design.outcome.time is not None
    if not design.outcome.y[design.outcome.time <= plan.horizon * (1 + SAME_TIME)].any():
        raise ReviewError(
            f"Nobody had the event by {moment(design.cohort.naming, plan.horizon)}, so there is nothing to compare. "
            "Choose a later horizon, in the unit of the follow-up time."
        )
    try:
        estimand.of(fit, fit)
    except CannotCheck as obstacle:
        strata = ", or adjust for the strata instead" if plan.strata else ""
        raise ReviewError(
            f"There is no {estimand.effect.name}, because {obstacle}. Choose another horizon or measure{strata}."
        ) from None
