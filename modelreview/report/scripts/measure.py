"""A standardised answer, in the terms that both scripts need."""

from dataclasses import dataclass

import numpy as np

from modelreview import words
from modelreview.decisions import Value
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.report.scripts.imputed import simulation_error
from modelreview.report.writers.flat import inert
from modelreview.reviewing import Review

AGREEMENT = 0.002  # of a standard error


@dataclass(frozen=True)
class ScriptedRisks:
    label: str
    exposure: str
    values: tuple[Value, ...]  # that everyone is given in turn, or with `is_step`, that is added to their own
    is_step: bool
    among: dict[str, Value]  # the group that it is for
    fixed: dict[str, Value]  # the numbers that the exposure interacts with
    expected: tuple[float, ...]
    tolerance: float


@dataclass(frozen=True)
class ScriptedMeasure:
    is_ratio: bool
    per: float
    horizon: float | None
    is_mean_time: bool
    has_covariates: bool
    is_from_counts: bool
    weight: str | None
    comparisons: tuple[ScriptedRisks, ...]


def scripted_measure(review: Review, names: dict[str, str]) -> ScriptedMeasure | None:
    answer, plan, design = review.answer, review.cohort.plan, review.fit.design
    if not plan.measure:
        return None
    weight = plan.weights or plan.trials
    pairs = zip(review.fit.contrasts, answer.estimates, strict=True)
    return ScriptedMeasure(
        answer.effect.is_ratio,
        answer.effect.per,
        plan.horizon,
        plan.measure == "rmst_difference",
        len(design.terms) > 1,
        answer.is_from_counts,
        names[weight] if weight else None,
        tuple(_risks(review, names, contrast, estimate) for contrast, estimate in pairs if estimate.exists),
    )


def _risks(review: Review, names: dict[str, str], contrast: Contrast, estimate: Estimate) -> ScriptedRisks:
    answer, variables = review.answer, review.fit.design.variables
    exposure, tolerance = variables[contrast.variable], float(f"{AGREEMENT * estimate.se:.1g}")
    within = ""
    if review.cohort.imputed:
        which = review.fit.contrasts.index(contrast)
        tolerance, within = simulation_error([each[which] for each in answer.analysis.by_table], answer.effect)
    expected = np.round([estimate.estimate, estimate.ci_low, estimate.ci_high], words.decimals_for(tolerance, 3))
    unit = f", in {answer.unit}" if answer.unit else ""
    return ScriptedRisks(
        inert(f"{words.capital(answer.effect.name)} for {contrast.title}{unit}{within}"),
        names[contrast.variable],
        (0, contrast.step) if contrast.step else (exposure.level(contrast.low), exposure.level(contrast.high)),
        bool(contrast.step),
        {names[name]: variables[name].level(value) for name, value in contrast.within if variables[name].groups},
        {names[name]: value for name, value in contrast.within if not variables[name].groups},
        tuple(expected.tolist()),
        tolerance,
    )
