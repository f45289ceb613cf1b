"""Undoing a decision together with the later ones that rest on it."""

from collections.abc import Iterable, Sequence

from modelreview.cohort import prepared, select
from modelreview.decisions import Change, Decision
from modelreview.errors import ReviewError
from modelreview.estimators import estimator_of
from modelreview.plan import OF_THE_OUTCOME, Plan
from modelreview.tables import Table

RESTED_ON_IT = "It rested on a decision that was undone"


def undo(table: Table, plan: Plan, decision: Decision, reason: str | None = None) -> Plan:
    """Give a reason, which may be empty, once results have been seen."""
    if decision.revoked is not None:
        return _restored(table, plan, decision)
    for later in reversed(resting_on(table, plan, decision)):
        plan = plan.undoing(later, None if reason is None else RESTED_ON_IT)
    return plan.undoing(decision, reason)


def _restored(table: Table, plan: Plan, decision: Decision) -> Plan:
    """With the parts of the first plan that were undone for its sake: later decisions, and columns of the model."""
    whole, back = plan.undoing(decision), decision.but(revoked=None)
    for later in plan.decisions[plan.place_of(decision) + 1 :]:
        if later.revoked == RESTED_ON_IT:
            tried = whole.undoing(later)
            whole = tried if later.but(revoked=None) in resting_on(table, tried, back) else whole
        elif isinstance(later, Change) and later.reason == RESTED_ON_IT:
            tried = whole.undoing(later)
            is_freed = _can_be_fitted(table, tried) and not _can_be_fitted(table, plan.undoing(later))
            whole = tried if is_freed else whole
    return whole


def _can_be_fitted(table: Table, plan: Plan) -> bool:
    try:
        estimator_of(select(table, plan))
    except ReviewError:
        return False
    return True


def resting_on(table: Table, plan: Plan, decision: Decision) -> list[Decision]:
    """The later decisions that would be refused without it, or would mean something else."""
    if decision.revoked is not None:
        return []
    place = plan.place_of(decision) + 1
    kept = list(plan.but(decisions=plan.decisions[:place]).undoing(decision).decisions)
    resting: list[Decision] = []
    for end, later in enumerate(plan.decisions[place:], place + 1):
        follows = isinstance(later, Change) and later.follows and plan.decisions[end - 2] in (decision, *resting)
        if follows or (isinstance(later, Change) and any(map(later.takes_back, (decision, *resting)))):
            resting.append(later)
            continue
        loses_its_outcome = any(_alters(each, ["outcome"]) for each in (decision, *resting))
        if loses_its_outcome and _alters(later, ["outcome", *OF_THE_OUTCOME]):  # such as that outcome's follow-up
            resting.append(later)
            continue
        if later.is_applied and (bool(decision.makes) or not later.concerns_rows):
            now, then = _meaning(table, plan, plan.decisions[:end]), _meaning(table, plan, [*kept, later])
            # A correction moves a patient in or out of a condition, and the condition still means the same.
            if now is not None and (then is None or (then != now and not decision.amends_file)):
                resting.append(later)
                continue
        kept.append(later)
    return resting


def resting_in_preparation(table: Table, decisions: Sequence[Decision], decision: Decision) -> list[Decision]:
    """As `resting_on`, while there is no plan: those that would be refused."""
    kept, resting = list[Decision](), list[Decision]()
    for other in (other for other in decisions if other != decision):
        try:
            prepared(table, [*kept, other])
            kept.append(other)
        except ReviewError:
            resting.append(other)
    return resting


def _alters(decision: Decision, fields: Iterable[str]) -> bool:
    return isinstance(decision, Change) and decision.is_applied and not decision.fields.keys().isdisjoint(fields)


def _meaning(table: Table, plan: Plan, decisions: Sequence[Decision]) -> int | None:
    """How much the last of these decisions does, or None if it is refused."""
    try:
        if not decisions[-1].changes_model:  # the model may use a column that a later decision makes
            return prepared(table, decisions, plan)[1][-1].touched
        estimator_of(select(table, plan.but(decisions=decisions)))
        before = plan.but(decisions=decisions[:-1]).current()
        return int(before.but(decisions=decisions) != plan.but(decisions=decisions).current())
    except ReviewError:
        return None
