"""The decisions made so far: listing them, undoing one, and asking why the model was changed."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import streamlit as st

from modelreview import words
from modelreview.cohort import RecordEntry
from modelreview.decisions import Decision
from modelreview.decisions.base import REASONS_TO_CHANGE, REASONS_TO_WITHDRAW
from modelreview.errors import ReviewError
from modelreview.provenance import undo
from modelreview.ui import text, widgets
from modelreview.ui.draft import Draft
from modelreview.ui.forms import clock
from modelreview.ui.work import Work

DECISIONS_IN_VIEW = 8


def ask_for_reason(work: Work) -> None:
    assert work.plan
    plan = work.plan

    def settle(*, keep: bool) -> None:
        if keep and (question := clock.unanswered(work)):
            raise ReviewError(question)
        if keep:
            work.record_change(work.aside.get("why_changed", ""))
        else:
            work.adopt(plan)
        work.forget("why_changed")

    beside = "" if work.unrecorded == work.restated else ", and will give the first result beside the new one"
    with st.container(border=True, key="why"):
        text.callout(
            "You changed the model after seeing its results",
            f"The paper will say that you {work.change_summary}{beside}.",
            "caution",
        )
        if work.restated:
            text.say("Another reference group leaves the fit as it was, so that needs no reason.", "quiet")
        if work.unrecorded != work.restated:
            widgets.reason(work, "why_changed", "Why did you change it?", REASONS_TO_CHANGE)
        with st.container(horizontal=True):
            widgets.action("Record the change", lambda: settle(keep=True), "record_change", type="primary")
            widgets.action("Keep the model as it was", lambda: settle(keep=False), "discard_change")


def decisions(work: Work, title: str = "Your decisions", kind: type = Decision) -> None:
    # A key follows its decision and not its place, so that a repeated click cannot reach the next one.
    copies: Counter[str] = Counter()
    alike: defaultdict[str, list[Decision]] = defaultdict(list)  # the plan's own, since Undo tells them apart
    for decision in work.decisions:
        alike[widgets.key_of(decision)].append(decision)
    made = []
    for entry in (entry for entry in work.record if isinstance(entry.decision, kind)):
        copies[key := widgets.key_of(entry.decision)] += 1
        made.append((replace(entry, decision=alike[key][copies[key] - 1]), f"{key}-{copies[key]}"))
    settled = _settled(work) if kind is Decision else []
    if made or settled:
        text.heading(title, 2 if kind is Decision else 4)
    earlier, latest = made[:-DECISIONS_IN_VIEW], made[-DECISIONS_IN_VIEW:]
    if earlier:
        widgets.folded(f"{len(earlier):,} earlier", "earlier", lambda: _list(work, earlier))
    _list(work, latest)
    for said, fields in settled:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.say(f"You checked that {said}.")
            widgets.action("Undo", partial(work.answer, **fields), f"unsettle_{widgets.key_of(said)}")
    if work.plan and kind is Decision and (undone := len(work.plan.withdrawn)):
        text.say(f"The paper also lists {words.count(undone, 'change')} that you tried and undid.")


def _settled(work: Work) -> list[tuple[str, Draft]]:
    """Each query that “I have checked” closed, with the answer that opens it again."""
    draft, columns = work.draft, work.edited.columns
    facts = {
        "not_times": "is not the time or population that we took it for",
        "not_competing": "rules out no event",
        "not_groups": "is no centre, ward, family or other such group",
    }
    found: list[tuple[str, Draft]] = [
        (f"{columns[name].phrase} {fact}", {field: tuple(other for other in draft[field] if other != name)})
        for field, fact in facts.items()
        for name in draft[field]
        if name in columns
    ]
    return found if draft["event_confirmed"] is None else [*found, ("the event is right", {"event_confirmed": None})]


def _list(work: Work, made: list[tuple[RecordEntry, str]]) -> None:
    for entry, key in made:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.say(entry.text())
            name = "Undo" if entry.decision.revoked is None else "Restore"
            widgets.action(name, partial(_begin_undoing, work, entry.decision, key), f"undo_{key}")
        if (resting := work.aside.get(f"undo:{key}")) is not None:
            with st.container(border=True):
                _ask_before_undoing(work, entry.decision, resting, key)


def _needs_reason(work: Work, decision: Decision) -> bool:
    """Undoing a part of the first plan is itself a change made after the results."""
    return work.seen and decision.alters_analysis and not decision.after_results


def _resting_on(work: Work, decision: Decision) -> list[Decision]:
    assert work.table
    if work.plan:
        return undo.resting_on(work.table, work.plan, decision)
    return undo.resting_in_preparation(work.table, work.decisions, decision)


def _begin_undoing(work: Work, decision: Decision, key: str) -> None:
    resting = _resting_on(work, decision)
    if resting or _needs_reason(work, decision):
        work.forget("undo")
        work.aside[f"undo:{key}"] = resting
    else:
        _undo(work, decision, "")


def _ask_before_undoing(work: Work, decision: Decision, resting: list[Decision], key: str) -> None:
    if resting:
        text.say(f"{words.count(len(resting), 'later decision rests', 'later decisions rest')} on this one:")
        text.show(text.list_html(entry.text() for entry in work.record if entry.decision in resting))
    reason, question = "", "This was decided before you saw results. Why undo it?"
    if _needs_reason(work, decision):
        reason = widgets.reason(work, f"undo:{key}:reason", question, REASONS_TO_WITHDRAW)
    with st.container(horizontal=True):
        name = f"Go on, and undo {'those' if resting[1:] else 'that'} too" if resting else "Undo, and report it"
        widgets.action(name, lambda: _undo(work, decision, reason), f"confirm_{key}", type="primary")
        widgets.action("Leave it as it is", lambda: work.forget("undo"), f"cancel_{key}")


def _undo(work: Work, decision: Decision, reason: str) -> None:
    assert work.table
    if _needs_reason(work, decision) and not reason:
        raise ReviewError("Give a reason. The paper reports it.")
    if not work.plan:
        gone = [decision, *_resting_on(work, decision)]
        work.redecide([other for other in work.decisions if other not in gone])
    elif work.seen:
        work.withdraw(undo.undo(work.table, work.plan, decision, reason))
    else:
        work.redecide(undo.undo(work.table, work.plan, decision).decisions)
    work.forget("undo")
