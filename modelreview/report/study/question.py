"""The question in one sentence. It needs no fit."""

from collections.abc import Iterable

from modelreview import words
from modelreview.cohort import Cohort
from modelreview.errors import ReviewError
from modelreview.estimators import estimator_of
from modelreview.model.outcome import Count


def question_sentence(cohort: Cohort, *, labelled: bool = True) -> str:
    """Unless `labelled`, it is left to the caller to say that an exploration is one."""
    plan, outcome = cohort.plan, _outcome(cohort)
    if plan.purpose == "prediction":
        return f"How well can {outcome} be predicted from {labels(cohort, plan.predictors + plan.strata)}?"
    if plan.purpose == "exploration":
        opening = "Exploratory: what" if labelled else "What"
        return f"{opening} goes with {outcome}, among {labels(cohort, plan.predictors)}?"
    adjusted = labels(cohort, plan.covariates + plan.strata)
    ending = f", after adjusting for {adjusted}" if adjusted else ", with no adjustment"
    return f"What is the association of {labels(cohort, plan.exposures)} with {outcome}{ending}?"


def labels(cohort: Cohort, names: Iterable[str]) -> str:
    return words.listing(cohort.table.column(name).phrase for name in names)


def _outcome(cohort: Cohort) -> str:
    label = cohort.table.column(cohort.plan.outcome).phrase
    if cohort.naming.is_event_named:
        label = cohort.naming.event
    if not cohort.plan.time:
        return label
    try:
        return f"the {'rate of' if issubclass(estimator_of(cohort).outcome_type, Count) else 'time to'} {label}"
    except ReviewError:
        return label
