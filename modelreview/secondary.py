"""Several analyses in one review. Each has a plan of its own, and all share the file and the decisions on its data.

Analyses are known by their place: 0 is the primary, whose plan holds the others, and 1 is the first of those.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from modelreview.decisions import Change, Decision, Restriction
from modelreview.errors import ReviewError
from modelreview.plan import Plan, Secondary, strata_as_covariates

PRIMARY = "Primary analysis"
# These describe the file and the study, and so hold for every analysis.
SHARED_FIELDS = (
    *("labels", "units", "value_labels", "participants", "event_names", "group_names", "suppress_below"),
    *("patient", "row_is", "repeated", "sampling", "randomised"),
)


def adding(whole: Plan, name: str, *, planned: bool | None = None, after_results: bool = False, **fields: Any) -> Plan:
    """With a further analysis: the primary as it now stands, but for these fields.

    Among `decisions`, a restriction narrows this analysis alone, and any other decision reaches all of them.
    """
    if shared := [field for field in (*SHARED_FIELDS, "missing_codes", "reading") if field in fields]:
        raise ReviewError(f"All analyses share '{shared[0]}'. Give it in the primary plan.")
    given = whole.but(decisions=fields.pop("decisions", ())).decisions
    own = [d.but(only_here=True) if isinstance(d, Restriction) else d for d in given]
    now = whole.current().but(secondary=(), subgroups=(), planned_subgroups=(), decisions=(), withdrawn=())
    if fields.get("outcome", now.outcome) != now.outcome:
        covariates = fields.get("covariates", whole.current().covariates_for(fields["outcome"]))
        now = now.but(**now.dropping(set(now.covariates) - {*covariates, *fields.get("exposures", ())}))
        fields = now.without_outcome() | {"covariates": covariates} | _from_strata(now, covariates, fields) | fields
    kept = {*fields.get("exposures", now.exposures), *fields.get("covariates", now.covariates)}
    plan = _sharing(whole, now.but(**now.dropping(set(now.predictors) - kept) | fields)).deciding(*own)
    entry = Secondary(
        name=name, plan=now, planned=planned, after_results=after_results or whole.shows_results_were_seen
    )
    added = whole.but(secondary=(*whole.secondary, entry))
    return holding(added, len(added.secondary), plan)


def _from_strata(plan: Plan, covariates: Sequence[str], fields: dict[str, Any]) -> dict[str, Any]:
    """Another outcome is still compared within the strata or, if it has no time to an event, adjusted for them."""
    strata = [name for name in plan.strata if name != fields["outcome"] and name not in fields.get("exposures", ())]
    if not strata or fields.keys() & {"covariates", "strata"}:
        return {}
    if fields.get("time") and fields.get("family") in (None, "cox"):
        return {"strata": strata}
    return strata_as_covariates(dict(plan, covariates=covariates), strata)


def plan_at(whole: Plan, place: int) -> Plan:
    return _sharing(whole, whole.secondary[place - 1].plan) if place else whole


def holding(whole: Plan, place: int, plan: Plan) -> Plan:
    """With this plan for the analysis at that place. Its decisions on the data reach all the others."""
    if not place:
        return plan
    # Decisions on rows name patients, and are kept once. The others mark where its own restrictions stand.
    kept = plan.but(**{field: [d for d in getattr(plan, field) if not d.concerns_rows] for field in _RECORDS})
    return revising(_sharing(plan, whole), place, plan=kept)


def revising(whole: Plan, place: int, **fields: Any) -> Plan:
    return whole.but(secondary=[each.but(**fields) if at == place else each for at, each in numbered(whole)])


def removing(whole: Plan, place: int, reason: str = "") -> Plan:
    """One whose result was seen stays on record, so that none can be tried and hidden."""
    if not whole.secondary[place - 1].seen:
        return whole.but(secondary=[each for at, each in numbered(whole) if at != place])
    if not reason.strip():
        raise ReviewError("You have seen its result, so give a reason. The paper says that it was run.")
    return revising(whole, place, dropped=reason.strip())


def all_seen(whole: Plan) -> Plan:
    return whole.but(secondary=[each.but(seen=True) for each in whole.secondary])


def numbered(whole: Plan) -> list[tuple[int, Secondary]]:
    return list(enumerate(whole.secondary, 1))


def reported(whole: Plan) -> list[tuple[int, Secondary]]:
    return [(place, each) for place, each in numbered(whole) if each.dropped is None]


def names(whole: Plan) -> dict[int, str]:
    return {0: PRIMARY} | {place: each.name for place, each in reported(whole)}


_RECORDS = ("decisions", "withdrawn")


def _sharing(source: Plan, target: Plan) -> Plan:
    """The target, with all that it shares taken from the source."""
    records = {field: _merged(getattr(target, field), getattr(source, field)) for field in _RECORDS}
    target = target.but(**records, reading=source.reading, missing_codes=source.missing_codes)
    theirs, ours = source.current(), target.current()
    return target.describing({f: getattr(theirs, f) for f in SHARED_FIELDS if getattr(theirs, f) != getattr(ours, f)})


def _merged(old: Sequence[Decision], source: Sequence[Decision]) -> list[Decision]:
    """The source's shared decisions, with those of `old` that are not shared in their places among them."""
    shared = [decision for decision in source if decision.is_shared]
    after_undone = (later for made, later in pairwise(old) if made.reshapes and made not in shared)
    followers = [later for later in after_undone if isinstance(later, Change) and later.follows]
    old = [decision for decision in old if decision not in followers]
    merged: list[Decision] = []
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, shared)), autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        own, new = [d for d in old[start:end] if not d.is_shared], shared[new_start:new_end]
        was_edited = len(own) < end - start  # if not, the new ones were made since
        merged += [*new, *own] if was_edited else [*own, *new]
    return merged
