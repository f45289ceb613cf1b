"""The decisions made so far: listing them, undoing one, and asking why the model was changed."""

from functools import partial

import streamlit as st

from modelreview import provenance, words
from modelreview.decisions import Change, Decision, RowDecision
from modelreview.report.sections.decisions import decision_text
from modelreview.ui import record, text, widgets
from modelreview.ui.work import Work

DECISIONS_IN_VIEW = 8


def ask_for_reason(work: Work) -> None:
    assert work.plan
    plan = work.plan

    def log() -> None:
        work.record_change(work.aside.get("why_changed", ""))
        del work.aside["why_changed"]

    with st.container(border=True, key="why"):
        text.callout(
            "You changed the model after seeing its results",
            f"The paper will say that you {work.change_summary}, and will give the first result beside the new one.",
            "caution",
        )
        widgets.aside(work, "why_changed").write("Why did you change it?", placeholder="A reviewer asked for it")
        with st.container(horizontal=True):
            widgets.action("Record the change", log, "record_change", type="primary")
            widgets.action("Keep the model as it was", lambda: work.adopt(plan), "discard_change")


def decisions(work: Work) -> None:
    assert work.plan
    made = list(enumerate(work.plan.decisions))
    if made:
        text.heading("Your decisions")
    earlier, latest = made[:-DECISIONS_IN_VIEW], made[-DECISIONS_IN_VIEW:]
    if earlier:
        widgets.folded(f"{len(earlier):,} earlier", "earlier", lambda: _list(work, earlier))
    _list(work, latest)
    if undone := len(work.plan.withdrawn):
        text.say(f"The paper also lists {words.count(undone, 'change')} that you tried and undid.")


def _list(work: Work, made: list[tuple[int, Decision]]) -> None:
    for place, decision in made:
        _decision(work, decision, place)


def _decision(work: Work, decision: Decision, place: int) -> None:
    assert work.plan
    plan = work.plan
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.say(decision_text(work.analysis.cohort, decision))
        is_held = isinstance(decision, RowDecision) and decision.held
        if isinstance(decision, RowDecision) and is_held:
            widgets.popup("Apply", f"held:{decision}", partial(_ask_which_row, work, decision, place))
        if work.seen and not decision.after_results and not is_held:
            widgets.popup("Undo", f"undo:{decision}", partial(_ask_why_undone, work, decision, place))
        else:
            widgets.action("Undo", lambda: work.decide(plan.undoing(decision)), f"undo_{place}")


def _ask_why_undone(work: Work, decision: Decision, place: int) -> None:
    """Undoing a part of the first plan is itself a change made after the results."""
    assert work.plan
    plan = work.plan
    reason = widgets.aside(work, f"undo:{place}").write("This was decided before you saw results. Why undo it?")

    def withdraw() -> None:
        said = decision_text(work.analysis.cohort, decision.but(reason=""), public=True).rstrip(".")
        withdrawal = Change(summary=f"withdrew an earlier decision (“{said}”)", fields={}, reason=reason)
        work.decide(plan.undoing(decision).deciding(withdrawal))
        work.forget("undo")

    widgets.action("Undo, and report it", withdraw, f"undo_{place}")


def _ask_which_row(work: Work, decision: RowDecision, place: int) -> None:
    assert work.table and work.plan
    table, plan = work.table, work.plan
    field = widgets.aside(work, f"held:{place}", min(decision.row, len(table.frame)))
    if row := field.number("Which row is this patient now?", min_value=1, max_value=len(table.frame), step=1):
        cells = (f"{work.edited.column(name).label} {record.cell(work.edited, row, name)}" for name in plan.variables)
        text.say(f"{record.where(work.analysis.cohort, row)}: {', '.join(cells)}.")
        release = partial(provenance.release, table, plan, decision, row)
        widgets.action("This is the same patient", lambda: work.decide(release()), f"release_{place}")
