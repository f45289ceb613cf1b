"""The changes to a plan that say how many patients a row stands for. The cards and the study step offer the same."""

from dataclasses import replace
from typing import Any

from modelreview.advice.finding import Remedy
from modelreview.advice.remedies import with_suited_correlation
from modelreview.cohort import Cohort, select
from modelreview.decisions import Derive, Restriction
from modelreview.decisions.one_copy import COPIES, OneCopy
from modelreview.errors import ReviewError
from modelreview.estimators import FAMILIES, estimator_of
from modelreview.estimators.matching import following_sets
from modelreview.formula.syntax import column
from modelreview.model.outcome import Binary, Count, Outcome
from modelreview.model.planned import is_within_limits
from modelreview.plan import Plan
from modelreview.structure import Sign
from modelreview.structure.aggregates import CasesAmongOthers, FrequencyColumn, RatioOutcome
from modelreview.structure.layout import RepeatedBlocks
from modelreview.structure.matched_sets import MatchedSets
from modelreview.structure.survey_weights import SamplingWeights
from modelreview.worksheet import distinct

A_GROUP = {"row_is": "group", "repeated": False}


def remedies_for(sign: Sign, cohort: Cohort) -> tuple[Remedy, ...]:
    """Those that the model would accept."""
    found: list[Remedy] = []
    if isinstance(sign, FrequencyColumn):
        found = [as_frequency(cohort, sign.column)]
    elif isinstance(sign, SamplingWeights):
        found = [as_survey(cohort, sign.column, sign.strata, sign.units)]
    elif isinstance(sign, CasesAmongOthers | RatioOutcome) and sign.events:
        ways = (as_rate, out_of) if sign.is_total else (beside_others,)
        found = [way(cohort, sign.events, sign.column) for way in ways]
    elif isinstance(sign, RepeatedBlocks):
        found = [_one_copy(cohort, sign)]
    elif isinstance(sign, MatchedSets):
        found = [as_matched(cohort, Binary, sign.column)]
    return fittable(found, cohort)


def fittable(remedies: list[Remedy], cohort: Cohort) -> tuple[Remedy, ...]:
    def is_accepted(remedy: Remedy) -> bool:
        try:
            changed = select(cohort.file, remedy.applied(cohort.plan.settled(), "To see whether it can be fitted"))
            return is_within_limits(changed, estimator_of(changed))
        except ReviewError:
            return False

    return tuple(filter(is_accepted, with_suited_correlation(remedies, cohort)))


def _one_copy(cohort: Cohort, sign: RepeatedBlocks) -> Remedy:
    if not sign.is_numbered:
        kept = OneCopy(copies=sign.blocks, size=sign.size, kept=1 + int(sign.kept[0]) // sign.size, reason=COPIES)
        return Remedy("Keep one copy of the table", "kept one copy of the table", {}, makes=kept)
    (number,) = distinct(cohort.table.frame.loc[sign.kept, sign.column])
    only = Restriction(column=sign.column, comparison="is", values=(number,), reason=COPIES)
    numbering = cohort.table.column(sign.column)
    copy = f"only the copy in which {numbering.phrase} is {numbering.level_name(number)}"
    return Remedy(f"Keep {copy}", f"kept {copy}", {}, makes=only)


def as_matched(cohort: Cohort, outcome: type[Outcome], sets: str) -> Remedy:
    label, fields = (
        cohort.table.column(sets).phrase,
        following_sets(cohort.plan, outcome, sets) | {"sampling": "matched"},
    )
    if "matched" not in fields:
        return Remedy(f"Take {label} as the matched sets", f"allowed for the matched sets in {label}", fields)
    return Remedy(
        f"Compare each case with the controls in its own {label}",
        f"used conditional logistic regression within {label}",
        fields | {"family": "logistic"},
    )


def as_frequency(cohort: Cohort, name: str) -> Remedy:
    how = f"each row as often as {cohort.table.column(name).phrase} says"
    return Remedy(f"Count {how}", f"counted {how}", {"frequency": name, "trials": None, "patient": None, **A_GROUP})


def as_rate(cohort: Cohort, events: str, total: str, start: str | None = None) -> Remedy:
    """With a `start`, `total` is the date on which follow-up ended."""
    per = cohort.table.column(total).phrase
    per = f"day from {cohort.table.column(start).phrase} to {per}" if start else per
    rate = f"{cohort.table.column(events).phrase} as a rate per {per}"
    fields: dict[str, Any] = {"time": total} | ({"start": start} if start else {}) | cohort.plan.dropping([total])
    if not (cohort.plan.family and FAMILIES[cohort.plan.family].outcome_type is Count):
        fields |= _counting(cohort, events) | {"family": "poisson", "trials": None}
    return Remedy(f"Model {rate}", f"modelled {rate}", fields)


def out_of(cohort: Cohort, events: str, total: str) -> Remedy:
    return _binomial(cohort, events, total, cohort.table.column(total).phrase)


def beside_others(cohort: Cohort, events: str, others: str) -> Remedy:
    """`others` counts those without the event, so the total has to be made."""
    formula = _sum(events, others)
    made = next((name for name, new in cohort.plan.derived.items() if new.formula == formula), None)
    total = made or cohort.table.unused_name("Group size")
    both = " and ".join(cohort.table.column(name).phrase for name in (events, others))
    new = Derive(name=total, formula=formula, words=f"the sum of {column(events)} and {column(others)}")
    return replace(_binomial(cohort, events, total, f"{both} together"), makes=None if made else new)


def others_in(plan: Plan, total: str) -> str | None:
    """The count of those without the event, if the total was made from it."""
    made = plan.derived.get(total)
    return next((name for name in made.sources if made.formula == _sum(plan.outcome, name)), None) if made else None


def _sum(events: str, others: str) -> str:
    return f"{column(events)} + {column(others)}"


def as_survey(cohort: Cohort, weights: str, strata: str | None = None, units: str | None = None) -> Remedy:
    label = cohort.table.column(weights).phrase
    fields: dict[str, Any] = {"weights": weights, "sampling": "survey"}
    if not (strata and units):
        return Remedy(f"Weight by {label}", f"weighted the analysis by {label}", fields)
    fields |= {"survey_strata": strata, "cluster": units}
    return Remedy("Analyse it as a survey", "used the survey's weights, strata and sampling units", fields)


def _binomial(cohort: Cohort, events: str, total: str, said: str) -> Remedy:
    share = f"{cohort.table.column(events).phrase} out of {said}"
    fields = _counting(cohort, events) | {"family": "logistic", "trials": total, "frequency": None, "time": None}
    is_within_a_patient = cohort.plan.row_is in ("patient", "visit")
    return Remedy(f"Model {share}", f"modelled {share}", fields if is_within_a_patient else fields | A_GROUP)


def _counting(cohort: Cohort, events: str) -> dict[str, Any]:
    """What goes when the outcome becomes this count, and its effect another ratio."""
    plan = cohort.plan
    return {
        "outcome": events,
        "event": None,
        "important_difference": None,
        "errors": "classical",
        "transforms": plan.curves,
        "categorical": tuple(name for name in plan.categorical if name != plan.outcome),
    }
