"""Absolute risks: everyone's predicted risk, averaged, with and without the exposure. Over time, at a horizon."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import expit

from modelreview.errors import CannotCheck
from modelreview.estimators.cox import Cox
from modelreview.estimators.fine_gray import FineGray
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.fit import Fit
from modelreview.model.horizons import usual_horizon
from modelreview.model.incidence import ToHorizon, follows_each_patient_in_one_row
from modelreview.model.outcome import Binary, Survival
from modelreview.model.standardised import FromOdds, Linearised, Standardiser
from modelreview.model.variations import Replanned, Variation, WithEstimator
from modelreview.plan import Plan

KEY = "risks"
# A logistic model; each group's observed curve; a Cox model in which each group has its own baseline hazard; or one
# in which the exposure is a covariate.
Source = Literal["odds", "curves", "own_baselines", "proportional"]


@dataclass(frozen=True)
class Risk:
    variable: str
    low: str  # the two values of the exposure, as text
    high: str
    at_low: Estimate  # these four are on their natural scale
    at_high: Estimate
    difference: Estimate
    ratio: Estimate
    source: Source
    contrast: Contrast
    mean_times: tuple[Estimate, ...] = ()  # free of the event up to the horizon, at the low value and the high one
    is_from_limits: bool = False  # the interval of the difference is Newcombe's


@dataclass(frozen=True)
class Risks:
    comparisons: tuple[Risk, ...]
    horizon: float | None = None
    obstacle: str = ""  # why there are none, or why a group has no risk or no baseline hazard of its own


def measure(analysis: Analysis) -> Risks | None:
    fit = analysis.fit
    plan, outcome = fit.design.cohort.plan, fit.design.outcome
    if plan.purpose != "effect" or plan.picked_by_outcome or not isinstance(outcome, Binary | Survival):
        return None
    answers = fit.answers if plan.measure else analysis.estimates  # a missing risk has a reason
    usable = [contrast for contrast, answer in zip(fit.contrasts, answers, strict=True) if answer.exists]
    # Over all the patients, and for a number between its quartiles.
    pairs = {(c.variable, c.low, c.high): Contrast(c.variable, c.label, "", c.low, c.high) for c in usable}
    if not pairs:
        return None
    if isinstance(outcome, Binary):
        return Risks(tuple(_risk(analysis, FromOdds, "odds", contrast) for contrast in pairs.values()))
    by_cause: list[Variation] = [WithEstimator(Cox())] if isinstance(fit.estimator, FineGray) else []
    if undivided := by_cause + ([Replanned({"periods": ()})] if plan.periods else []):
        analysis = analysis.varied(*undivided)
    if fit.design.has_recurrences:
        return Risks((), obstacle="the model counts every event, and a risk counts only a patient's first")
    if not follows_each_patient_in_one_row(analysis.fit.design):
        return Risks((), obstacle="a patient's values can change during follow-up, so no one risk belongs to them")
    horizon, found, obstacle = plan.horizon or usual_horizon(analysis.fit.design), [], ""
    own = ToHorizon(analysis.fit, horizon)
    # One model for all of an exposure's groups, or the reference group would have two risks.
    thin = {c.variable: why for c in pairs.values() if own.has_own_baselines(c.variable) and (why := own.obstacle(c))}
    for contrast in pairs.values():
        try:
            found.append(_at_horizon(analysis, own, contrast, plan, is_thin=contrast.variable in thin))
        except CannotCheck as failure:
            obstacle = str(failure)
    return Risks(tuple(found), horizon, obstacle or next(iter(thin.values()), ""))


def _at_horizon(analysis: Analysis, own: ToHorizon, contrast: Contrast, plan: Plan, *, is_thin: bool) -> Risk:
    """Where the groups are too thin for a baseline each, the model's own assumption about them is borrowed."""
    if own.has_own_baselines(contrast.variable) and (plan.measure or plan.periods or not is_thin):
        source: Source = "own_baselines" if own.uses_covariates(contrast.variable) else "curves"
    elif plan.periods:
        raise CannotCheck("they would assume one hazard ratio for the whole of follow-up")
    else:
        source = "proportional"
    at = partial(ToHorizon, horizon=own.horizon, proportional=source == "proportional")
    risk = _risk(analysis, at, source, contrast)
    if plan.measure != "rmst_difference":
        return risk

    def mean_times(fit: Fit) -> list[Estimate]:
        standardiser = at(fit, mean_time=True)
        return list(map(standardiser.wald, standardiser.both(contrast)))

    return replace(risk, mean_times=analysis.pool(mean_times))


def _risk(analysis: Analysis, standardise: Callable[[Fit], Standardiser], source: Source, contrast: Contrast) -> Risk:
    """Intervals are taken on the logit scale for a risk, and on the log scale for the ratio."""

    def estimates(fit: Fit) -> list[Estimate]:
        standardiser = standardise(fit)
        low, high = standardiser.both(contrast)

        def logit(risk: Linearised) -> Estimate:
            return standardiser.level(risk.logit()) if 1e-12 < risk.value < 1 - 1e-12 else Estimate()

        ratio = standardiser.wald(high.log().less(low.log())) if min(low.value, high.value) > 1e-12 else Estimate()
        difference = standardiser.wald(high.less(low))
        return [*map(standardiser.level, (low, high)), difference, logit(low), logit(high), ratio]

    low, high, difference, low_logit, high_logit, log_ratio = analysis.pool(estimates)
    ratio, *limits = np.exp([log_ratio.estimate, log_ratio.ci_low, log_ratio.ci_high]).tolist()
    variable = analysis.fit.design.variables[contrast.variable]
    at_low, at_high = _limited(low, low_logit), _limited(high, high_logit)
    is_the_answer = analysis.fit.design.cohort.plan.measure == "risk_difference"
    is_extreme = any(risk.ci_low < 0 or risk.ci_high > 1 for risk in (low, high)) and not is_the_answer
    combined = _from_limits(difference, at_low, at_high) if is_extreme else None
    return Risk(
        contrast.variable,
        variable.roughly(contrast.low),
        variable.roughly(contrast.high),
        at_low,
        at_high,
        combined or difference,
        Estimate(ratio, ratio * log_ratio.se, limits[0], limits[1], log_ratio.p),
        source,
        contrast,
        is_from_limits=combined is not None,
    )


def _from_limits(difference: Estimate, low: Estimate, high: Estimate) -> Estimate | None:
    """Newcombe's way to combine the risks' own limits, with their correlation. Near 0 or 1, Wald's are impossible."""
    correlation = (low.se**2 + high.se**2 - difference.se**2) / max(2 * low.se * high.se, 1e-300)
    correlation = min(max(correlation, -1), 1)

    def reach(first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0))

    down = reach(high.estimate - high.ci_low, low.ci_high - low.estimate)
    up = reach(high.ci_high - high.estimate, low.estimate - low.ci_low)
    limits = replace(difference, ci_low=difference.estimate - down, ci_high=difference.estimate + up)
    return limits if math.isfinite(down + up) else None


def _limited(risk: Estimate, logit: Estimate) -> Estimate:
    return Estimate(risk.estimate, risk.se, float(expit(logit.ci_low)), float(expit(logit.ci_high)))
