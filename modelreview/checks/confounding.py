"""How strong an unmeasured confounder would have to be: VanderWeele and Ding's E-value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from modelreview.model.analysis import Analysis
from modelreview.model.conditional_likelihood import Matched
from modelreview.model.contrasts import Estimate
from modelreview.model.design import Design
from modelreview.model.effects import HAZARD_RATIO, RATE_RATIO, RISK_RATIO
from modelreview.model.estimands import Standardised
from modelreview.model.fit import Fit
from modelreview.model.outcome import Binary, Continuous, Survival
from modelreview.model.variations import AdjustedBy, Replanned, Unstratified, Variation, WithoutTerms

KEY = "confounding"
RARE = 0.15  # below this risk, an odds or hazard ratio stands in for the risk ratio
TELLING_EVENTS = 10  # with fewer, a group's own risk is too uncertain to go by
REFITTED_ROWS, LEAST_COST = 20_000, 2_000  # in all, to find the strongest covariate; a small refit counts as so many
PER_SD = 0.91  # the log risk ratio for a difference of one standard deviation

Conversion = Literal["none", "same risks", "time lost", "rare", "common odds", "common hazard", "standardised"]


@dataclass(frozen=True)
class EValue:
    which: int  # of the contrasts
    estimate: float
    limit: float  # of the interval's end nearer to no effect; 1 where the interval holds it


@dataclass(frozen=True)
class Benchmark:
    """The covariate whose adjustment moved the estimate most, and the E-value of that move."""

    variable: str
    strength: float


@dataclass(frozen=True)
class Confounding:
    conversion: Conversion  # from the estimate to a risk ratio
    e_values: tuple[EValue, ...]
    strongest: Benchmark | None  # for the clearest of them


def clearest(e_values: Sequence[EValue]) -> EValue:
    """The one whose interval lies furthest from no effect, or the first if all of them hold it."""
    return max(e_values, key=lambda each: each.limit)


def e_value(log_risk_ratio: float) -> float:
    """RR + √(RR (RR - 1)), with RR turned to lie above 1."""
    ratio = math.exp(min(abs(log_risk_ratio), 300))
    return ratio + math.sqrt(ratio * (ratio - 1))


def as_log_risk_ratio(estimate: float, conversion: Conversion, outcome_sd: float = 1) -> float:
    if conversion == "standardised":
        return PER_SD * estimate / outcome_sd
    if conversion == "common hazard":
        root = math.exp(min(max(estimate, -60), 60) / 2)
        return math.log(math.expm1(-math.log(2) * root) / math.expm1(-math.log(2) / root))
    return estimate / 2 if conversion == "common odds" else estimate


def measure(fit: Fit, analysis: Analysis) -> Confounding | None:
    design, plan = fit.design, fit.design.cohort.plan
    if plan.purpose != "effect" or design.compares_randomised_arms:
        return None
    analysis.require_answer()
    is_clear = [_nearer_limit(each) != 0 for each in analysis.estimates]  # on the answer's own scale
    analysis, conversion = _basis(analysis)
    outcome = design.outcome
    outcome_sd = math.sqrt(outcome.mean((outcome.y - outcome.mean(outcome.y)) ** 2) * design.size / (design.size - 1))

    def converted(estimate: float) -> float:
        return as_log_risk_ratio(estimate, conversion, outcome_sd)

    found = tuple(
        EValue(
            which, e_value(converted(each.estimate)), e_value(converted(_nearer_limit(each))) if is_clear[which] else 1
        )
        for which, each in enumerate(analysis.estimates)
        if each.exists
    )
    if not found:
        return None
    which, strongest = clearest(found).which, None
    for name, variation in _ways_to_ignore(analysis, which).items():
        without = analysis.under(variation).estimates[which]
        strength = e_value(converted(without.estimate) - converted(analysis.estimates[which].estimate))
        if without.exists and (strongest is None or strength > strongest.strength):
            strongest = Benchmark(name, strength)
    return Confounding(conversion, found, strongest)


def _basis(analysis: Analysis) -> tuple[Analysis, Conversion]:
    """The estimates that come nearest to a risk ratio. Two risks have no difference just where their ratio is 1."""
    estimand, fit = analysis.estimand, analysis.fit
    if not isinstance(estimand, Standardised):
        return analysis, _conversion(fit)
    if estimand.measure == "risk_ratio":
        return analysis, "none"
    if estimand.measure == "risk_difference":
        return Analysis(analysis.fits, replace(estimand, effect=RISK_RATIO, measure="risk_ratio")), "same risks"
    return Analysis(analysis.fits, replace(estimand, effect=RISK_RATIO)), "time lost"  # the risk, summed over time


def _nearer_limit(estimate: Estimate) -> float:
    return 0.0 if estimate.covers(0) else min(estimate.ci_low, estimate.ci_high, key=abs)


def _conversion(fit: Fit) -> Conversion:
    outcome = fit.design.outcome
    if isinstance(outcome, Continuous):
        return "standardised"
    if fit.effect in (RISK_RATIO, RATE_RATIO):
        return "none"
    if _is_case_control(fit.design):  # the sample cannot show it, and such studies are of rare outcomes
        return "rare"
    if isinstance(outcome, Binary | Matched | Survival) and _is_rare(fit.design):
        return "rare"
    return "common hazard" if isinstance(outcome, Survival) or fit.effect == HAZARD_RATIO else "common odds"


def _is_rare(design: Design) -> bool:
    """In everyone, and in each group of the exposure: a small group at high risk hardly shows in the total."""
    exposure = design.exposure
    groups = (design.take(design.values[exposure.name] == at) for at in exposure.groups)
    telling = (group for group in groups if group.outcome.events >= TELLING_EVENTS)
    return all(each.outcome.events < RARE * each.observations for each in (design, *telling))


def _is_case_control(design: Design) -> bool:
    """Matched patients may instead be a cohort, in which each exposed patient was given unexposed partners."""
    plan, outcome = design.cohort.plan, design.outcome
    if plan.sampling != "matched":
        return plan.picked_by_outcome
    exposure = design.exposure
    if isinstance(outcome, Matched) and exposure.groups:
        in_reference = np.bincount(outcome.strata, design.values[exposure.name] == exposure.groups[0])
        return bool(outcome.is_informative.sum() >= ((in_reference > 0) & (in_reference < outcome.sizes)).sum())
    return isinstance(outcome, Binary | Matched)


def _ways_to_ignore(analysis: Analysis, which: int) -> dict[str, Variation]:
    """Strata are measured confounders too, unless they are matched sets."""
    plan = analysis.fit.design.cohort.plan
    ways: dict[str, Variation] = {n: WithoutTerms(frozenset([n])) for n in _likeliest_covariates(analysis, which)}
    for name in () if plan.sampling == "matched" else plan.strata:
        others = tuple(other for other in plan.strata if other != name)
        ways[name] = Replanned({"strata": others}) if others else Unstratified()
    return ways


def _likeliest_covariates(analysis: Analysis, which: int) -> list[str]:
    """By the change c' V_z V_zz⁻¹ b_z that setting their coefficients b_z to zero would make.

    That is exact only for a coefficient of least squares. Otherwise as many are refitted as is quick.
    """
    fit = analysis.varied(AdjustedBy("regression")).fit if analysis.fit.design.weighting else analysis.fit
    plan, contrast = fit.design.cohort.plan, fit.contrasts[which]
    direction, moves = np.nan_to_num(fit.contrast_directions[which]) @ fit.root, {}
    for name in (fit.design.variables.keys() & plan.covariates) - dict(contrast.within).keys():
        own = [c for term, span in fit.design.spans if name in term.names for c in span if fit.basis.kept[c]]
        slopes = fit.basis.to_design[own]
        if own:
            moves[name] = abs(direction @ np.linalg.pinv(slopes @ fit.root) @ (slopes @ fit.params))
    is_exact = fit.estimator.is_least_squares and not analysis.fit.design.weighting
    refits = 1 if is_exact else max(REFITTED_ROWS // (max(fit.design.size, LEAST_COST) * len(analysis.fits)), 1)
    return sorted(sorted(moves), key=moves.__getitem__, reverse=True)[:refits]
