"""The difference between two groups' observed risks, with an interval that holds however few the events."""

import numpy as np
from scipy.special import ndtri

from modelreview.model.contrasts import Estimate
from modelreview.model.design import Design
from modelreview.model.fit import Fit
from modelreview.model.outcome import Binary, Survival


def from_counts(design: Design) -> Estimate | None:
    """With Newcombe's interval, where the plan's two groups are plain binomial samples. It adjusts for nothing."""
    outcome, plan = design.outcome, design.cohort.plan
    is_plain = design.clusters is None and not (outcome.has_sampling_weights or design.cohort.imputed)
    if not (is_plain and plan.measure == "risk_difference" and len(plan.exposures) == 1):
        return None
    if isinstance(outcome, Survival) and plan.horizon:
        is_lost = (outcome.y == 0) & ~outcome.ends_in_competing & (outcome.time < plan.horizon)
        if is_lost.any() or outcome.entry is not None:
            return None
        outcome = Binary(outcome.events_by(plan.horizon))
    groups = [outcome.take(design.values[design.exposure.name] == level) for level in design.exposure.groups]
    if len(groups) != 2 or not all(group.patients for group in groups):
        return None
    from statsmodels.stats.proportion import confint_proportions_2indep

    low, high = groups
    limits = confint_proportions_2indep(high.events, high.patients, low.events, low.patients, method="newcomb")
    value = high.events / high.patients - low.events / low.patients
    return Estimate(value, float(np.ptp(limits) / (2 * ndtri(0.975))), *map(float, limits))


def in_place_of(fit: Fit) -> Estimate | None:
    """For a logistic model of the exposure alone, where one group's risk is 0 or 1. A penalty only shrinks it."""
    design = fit.design
    is_alone = [term.names for term in design.every_term] == [design.cohort.plan.exposures]
    if not (is_alone and design.cohort.plan.measure and isinstance(design.outcome, Binary)):
        return None
    return from_counts(design) if fit.is_separated_without_penalty else None
