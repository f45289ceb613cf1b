"""The changes to a plan that say when patients were at risk, and from when they were exposed."""

from dataclasses import replace
from typing import Any

from modelreview import words
from modelreview.advice.finding import Remedy
from modelreview.advice.sizes import fittable
from modelreview.cohort import Cohort, distinct, recognises
from modelreview.decisions import Derive, Value
from modelreview.formula.syntax import column, literal
from modelreview.plan import Plan
from modelreview.structure import Sign
from modelreview.structure.earlier_event import EarlierEvent
from modelreview.structure.endings import FollowUpAsCovariate, SwappedEvent
from modelreview.structure.follow_up import LateEntry, StartAndStop, WaitForExposure
from modelreview.structure.unused_follow_up import UnusedFollowUp

INTERVALS = {"row_is": "interval", "repeated": True}


def remedies_for(sign: Sign, cohort: Cohort) -> tuple[Remedy, ...]:
    """Those that the model would accept."""
    if isinstance(sign, SwappedEvent):
        return fittable(_other_events(sign, cohort), cohort)
    found = None
    if isinstance(sign, FollowUpAsCovariate) and sign.event is not None:
        found = _as_time_to_event(sign.column, sign.outcome, sign.event, cohort)
    elif isinstance(sign, UnusedFollowUp):
        found = _as_time_to_event(sign.column, sign.status, sign.event, cohort)
    elif isinstance(sign, StartAndStop):
        found = _as_intervals(sign, cohort)
    elif isinstance(sign, LateEntry):
        found = entering_at(cohort, sign.column)
    elif isinstance(sign, EarlierEvent):
        found = _ending_at_the_event(sign, cohort)
    elif isinstance(sign, WaitForExposure):
        found = _after_the_wait(sign, cohort)
    return fittable([found] if found else [], cohort)


def given_up(plan: Plan, *, splits_rows: bool) -> dict[str, Any]:
    """The choices that cannot stay once patients join late or, with `splits_rows`, have several stretches."""
    fields: dict[str, Any] = {"family": "cox"} if plan.family == "fine_gray" else {}
    if plan.adjustment != "regression":
        fields["adjustment"] = "regression"
    if splits_rows and (plan.measure or plan.horizon):
        fields |= {"measure": None, "horizon": None, "important_difference": None}
    if splits_rows and plan.missing == "impute":
        fields |= {"missing": "complete", "imputations": None, "auxiliary": ()}
    return fields


def entering_at(cohort: Cohort, name: str) -> Remedy:
    plan, how = cohort.plan, f"at risk only from {cohort.table.column(name).phrase}"
    fields = {"entry": name} | plan.dropping([name]) | given_up(plan, splits_rows=False)
    return Remedy(f"Count patients as {how}", f"counted {cohort.naming.people} as {how} (delayed entry)", fields)


def starting_at(cohort: Cohort, time: float, when: str) -> Remedy:
    """Under delayed entry. Whoever left by then enters as they leave, and so is never at risk."""
    plan = cohort.plan
    assert plan.entry and plan.time
    entry, end = column(plan.entry), column(plan.time)
    begins = f"{column(plan.start)} + {literal(time)}" if plan.start else literal(time)
    remedy = Remedy(
        f"Give risks from {when} on",
        f"counted time at risk only from {when}, so that risks hold for those still free of the event then",
        {},
    )
    formula = f"IF({entry} > {begins}, {entry}, IF({end} > {begins}, {begins}, {end}))"
    return _making(remedy, cohort, "entry", "Start of time at risk", formula, f"the later of {entry} and {when}")


def _other_events(sign: SwappedEvent, cohort: Cohort) -> list[Remedy]:
    plan, outcome = cohort.plan, cohort.table.column(sign.column)

    def as_event(level: Value) -> Remedy:
        fields: dict[str, Any] = {"event": cohort.as_recorded(sign.column, level)[0]}
        if plan.competing:
            fields["competing"] = tuple(rival for rival in plan.competing if not recognises(outcome, level, rival))
        how = f"“{outcome.level_name(level)}” as the event"
        return Remedy(f"Count {how}", f"counted {how}", fields)

    return [as_event(level) for level in distinct(cohort.cells(sign.column)) if level != sign.event]


def _as_time_to_event(name: str, status: str, event: Value, cohort: Cohort) -> Remedy:
    plan, ending = cohort.plan, cohort.table.column(status)
    until = "the event" if status == plan.outcome else f"“{ending.level_name(event)}” in {ending.phrase}"
    how = f"the time to {until}, with {cohort.table.column(name).phrase} as the follow-up"
    fields = plan.without_outcome() | plan.dropping([name])
    fields |= {"outcome": status, "family": "cox", "time": name, "event": cohort.as_recorded(status, event)[0]}
    return Remedy(f"Model {how}", f"modelled {how}", {f: v for f, v in fields.items() if v != getattr(plan, f)})


def _as_intervals(sign: StartAndStop, cohort: Cohort) -> Remedy | None:
    if sign.column == sign.patient:
        return None
    plan, start = cohort.plan, cohort.table.column(sign.column).phrase
    fields = {"entry": sign.column, "patient": sign.patient, **INTERVALS} | plan.dropping([sign.column])
    if plan.start == sign.column:
        fields["start"] = sign.origin
    remedy = Remedy(
        "Follow each patient through their intervals",
        f"counted each interval as at risk from {start} to its end",
        fields | given_up(plan, splits_rows=True),
    )
    if not sign.is_length:
        return remedy
    start, length = column(sign.column), column(sign.time)
    return _making(remedy, cohort, "time", "End of interval", f"{start} + {length}", f"{start} plus {length}")


def _ending_at_the_event(sign: EarlierEvent, cohort: Cohort) -> Remedy:
    how = f"follow-up at {cohort.table.column(sign.column).phrase}"
    remedy = Remedy(f"End {how}", f"ended {how}, the time of the event", {"time": sign.column})
    if not sign.has_blanks:
        return remedy
    event, end = column(sign.column), column(sign.time)
    said = f"{event}, or {end} where that is blank"
    return _making(remedy, cohort, "time", "End of time at risk", f"COALESCE({event}, {end})", said)


def _after_the_wait(sign: WaitForExposure, cohort: Cohort) -> Remedy | None:
    if not (wait := sign.wait):
        return None
    plan, table = cohort.plan, cohort.table
    others = tuple(name for name in plan.exposures if name != sign.exposure)
    divided = f" divided by {words.code(wait.divisor)}" if wait.divisor != 1 else ""
    exposure, began = table.column(sign.exposure).phrase, table.column(sign.column).phrase
    fields: dict[str, Any] = {"exposed_from": sign.column, "exposure_varies": True}
    if others:
        fields |= {"exposures": (sign.exposure,), "covariates": (*others, *plan.covariates)}
    remedy = Remedy(
        f"Count {exposure} only from {began}{divided}",
        f"counted time as exposed to {exposure} only after {began}",
        fields | given_up(plan, splits_rows=True),
    )
    is_a_length = table.column(sign.column).kind == "number" or wait.since
    if not (wait.since or divided or (is_a_length and plan.start)):
        return remedy
    formula = f"({column(sign.column)} - {column(wait.since)})" if wait.since else column(sign.column)
    said = f"the days from {column(wait.since)} to {column(sign.column)}" if wait.since else column(sign.column)
    formula, said = formula + (f" / {words.code(wait.divisor)}" if divided else ""), said + divided
    if plan.start:
        formula, said = f"{column(plan.start)} + {formula}", f"{column(plan.start)} plus {said}"
    return _making(remedy, cohort, "exposed_from", "Start of exposure", formula, said)


def _making(remedy: Remedy, cohort: Cohort, field: str, name: str, formula: str, said: str) -> Remedy:
    """With a new column in this field, in the unit of the follow-up."""
    name = cohort.table.unused_name(name)
    unit = "" if cohort.plan.start else cohort.naming.time_unit or ""
    new = Derive(name=name, formula=formula, words=said, unit=unit)
    return replace(remedy, fields=remedy.fields | {field: name}, makes=new)
