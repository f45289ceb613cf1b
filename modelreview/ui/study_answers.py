"""What one analysis says about the study, or does to the table's layout, reaches the others."""

from collections.abc import Callable
from contextlib import suppress

from modelreview import secondary
from modelreview.cohort import select
from modelreview.decisions.change import RESTATES, Change
from modelreview.errors import ReviewError
from modelreview.plan import Plan
from modelreview.tables import Table
from modelreview.ui import changes
from modelreview.ui import draft as drafts

DESCRIPTIONS = ("selection", "candidates", "measured_later", "exposure_varies", "first_visit_is_baseline")
OF_ANY_OUTCOME = ("cluster", "weights", "survey_strata", "frequency")
DESIGN = (*OF_ANY_OUTCOME, "correlation", "matched", "strata", "entry", "exposed_from")


def passed_on(table: Table, before: Plan, whole: Plan) -> Plan:
    """An analysis keeps any answer that it gave for itself, and its model once its result has been seen."""
    if not whole.secondary:
        return whole
    old, new = drafts.draft_of(before), drafts.draft_of(whole)
    changed = {name: value for name, value in new.items() if value != old[name]}
    for place, each in secondary.reported(whole) if changed.keys() & {*DESCRIPTIONS, *DESIGN} else ():
        plan = secondary.plan_at(whole, place)
        own = drafts.draft_of(plan)
        following = {name: value for name, value in changed.items() if own[name] == old[name]}
        # These were asked of the primary's predictors, and say nothing of others.
        if set(drafts.predictors(own)) - set(drafts.predictors(new)):
            following.pop("measured_later", None)
        if own["exposures"] != new["exposures"]:
            following.pop("exposure_varies", None)
        following |= _newly_later(own, old, new, following)
        with suppress(ReviewError):  # the analysis's own checks will say what it lacks
            if not each.seen and (design := _design(own, old, new, following)):
                answers = own | design | drafts.following_cluster(own, design)
                plan = drafts.suited_to(table, drafts.plan_from(answers, plan))
        plan = plan.describing({name: following[name] for name in DESCRIPTIONS if name in following})
        whole = secondary.holding(whole, place, plan)
    return whole


def passed_back(table: Table, before: Plan, plan: Plan, whole: Plan) -> Plan:
    """From a further analysis to the primary, where both have the same variables and so the same answers."""
    old, new, own = map(drafts.draft_of, (before, plan, whole))
    are_alike = len({(each["exposures"], frozenset(drafts.predictors(each))) for each in (old, new, own)}) == 1
    following = {name: new[name] for name in DESCRIPTIONS if are_alike and new[name] != old[name] == own[name]}
    following |= _newly_later(own, old, new, following)
    return passed_on(table, whole, whole.describing(following)) if following else whole


def _newly_later(own: drafts.Draft, old: drafts.Draft, new: drafts.Draft, following: drafts.Draft) -> drafts.Draft:
    """A column that came after an exposure did so in every analysis of that exposure, whatever else they have said."""
    said = [name for name in new["measured_later"] or () if name not in (old["measured_later"] or ())]
    later = [name for name in said if name in drafts.predictors(own) and own["exposures"] == new["exposures"]]
    if not later or "measured_later" in following:
        return {}
    return {"measured_later": tuple(dict.fromkeys([*(own["measured_later"] or ()), *later]))}


def with_references(table: Table, before: Plan, whole: Plan) -> Plan:
    """Another reference group in the primary turns the same comparison round in the others, as one table has all."""
    old, new = before.current().reference, whole.current().reference
    turned = {name for name, _ in old.items() ^ new.items() if name in whole.current().exposures}
    for place, each in secondary.reported(whole) if turned else ():
        plan = secondary.plan_at(whole, place)
        own = plan.current()
        alike = {name for name in turned if name in own.exposures and own.reference.get(name) == old.get(name)}
        reference = {n: v for n, v in own.reference.items() if n not in alike} | {n: new[n] for n in alike & new.keys()}
        wanted = own.but(reference=reference)
        if not (alike and changes.restates(own, wanted)):
            continue
        if each.seen:
            summary = changes.summary(select(table, plan).table, own, wanted)
            undone = (plan.undoing(made) for made in plan.decisions if isinstance(made, Change) and made.restates)
            back = (earlier for earlier in undone if earlier.current().reference == reference)
            wanted = next(back, None) or plan.changing(summary, {"reference": reference}, RESTATES)
        whole = secondary.holding(whole, place, wanted)
    return whole


def following_layout(whole: Plan, open_place: int, follow: Callable[[Plan, bool], Plan]) -> Plan:
    """`follow` puts a question to the new layout, and is told whether its result may have been seen."""
    for place, name in secondary.names(whole).items():
        if place != open_place:
            try:
                plan = follow(secondary.plan_at(whole, place), not place or whole.secondary[place - 1].seen)
            except ReviewError as refusal:
                raise ReviewError(f"“{name}” needs this. Change or remove that analysis first. {refusal}") from None
            whole = secondary.holding(whole, place, plan)
    return whole


def _design(own: drafts.Draft, old: drafts.Draft, new: drafts.Draft, following: drafts.Draft) -> drafts.Draft:
    if old["outcome"] != new["outcome"] or not following.keys() & set(DESIGN):
        return {}
    if own["outcome"] == new["outcome"]:  # with whatever else that answer changed, such as the kind of model
        return {name: value for name, value in following.items() if name not in drafts.DESCRIPTIONS}
    return {name: following[name] for name in OF_ANY_OUTCOME if name in following}
