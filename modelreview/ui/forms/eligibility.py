"""Step 4, folded away: restricting the patients, merging categories and naming codes for unknown."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from modelreview import words
from modelreview.cohort import matching, select
from modelreview.decisions import Comparison, Decision, Merge, Restriction, Value, merge, restriction
from modelreview.decisions.restriction import LIMITS
from modelreview.errors import ReviewError
from modelreview.plan import Plan
from modelreview.ui import record, text, widgets
from modelreview.ui.forms import levels
from modelreview.ui.forms.data_check import mark_unknown
from modelreview.ui.work import Work


def ask_restriction(work: Work) -> None:
    with st.container(horizontal=True):
        if not (name := _ask_column(work, "restrict", "Include only patients whose")):
            return
        has_names = work.edited.has_names(name)
        ways = {way: way for way in get_args(Comparison) if not (has_names and way in LIMITS)}
        comparison = widgets.aside(work, f"restrict:how:{name}", next(iter(ways))).select("Condition", ways, width=150)
        values = _ask_values(work, "restrict", name, "Value", listed=comparison not in LIMITS)
    only_here = bool(work.whole.secondary) and widgets.aside(work, "restrict:only_here", bool(work.place)).switch(
        "For this analysis only"
    )
    reason = _ask_reason(work, "restrict", restriction.REASONS)

    def restrict() -> None:
        if not values:
            raise ReviewError("Give the value that patients must meet.")
        read = tuple(_as_planned(work, name, value) for value in values)
        decision = Restriction(column=name, comparison=comparison, values=read, only_here=only_here)
        _record(work, decision, reason, "restrict")

    widgets.action("Restrict the analysis", restrict, "restrict")


def ask_merge(work: Work) -> None:
    with st.container(horizontal=True):
        if not (name := _ask_column(work, "merge", "In the column")):
            return
        values = widgets.aside(work, f"merge:levels:{name}", ()).select_many(
            "Merge these categories", levels.options(work, name), placeholder="Choose two or more"
        )
        usual = words.listing(map(work.edited.column(name).level_name, values), last="or")
        into = widgets.aside(work, f"merge:into:{name}").write("Under the name", placeholder=usual).strip() or usual
    reason = _ask_reason(work, "merge", merge.REASONS)

    def join() -> None:
        if len(values) < 2:
            raise ReviewError("Choose at least two categories to merge.")
        _record(work, Merge(column=name, levels=values, into=into), reason, "merge")

    widgets.action("Merge", join, "merge")


def ask_unknown(work: Work) -> None:
    with st.container(horizontal=True):
        if not (name := _ask_column(work, "unknown", "In the column")):
            return
        values = _ask_values(work, "unknown", name, "This means unknown", listed=True)

    def mark() -> None:
        if not values:
            raise ReviewError("Give the value that means unknown.")
        codes = list(values)
        with suppress(ReviewError):  # text that the column could not read is a code as it stands
            codes = [_as_planned(work, name, value) for value in values]
        assert work.plan
        _require_sense(work, work.plan.settled().but(missing_codes=work.draft["missing_codes"] | {name: codes}))
        mark_unknown(work, name, *codes)
        work.forget("unknown")

    widgets.action("Treat as unknown", mark, "unknown")


def ask_record(work: Work) -> None:
    """For a patient whom no check has pointed at, such as one who withdrew consent."""
    cohort = work.analysis.cohort
    name = cohort.plan.patient
    question = f"The patient's {cohort.table.column(name).label}" if name else "The row's number"
    if typed := widgets.aside(work, "find:record").write(question).strip():
        numbers = cohort.table.frame.index
        rows = numbers[matching(cohort.table, name, [typed]) if name else numbers.astype(str) == typed].tolist()
        if rows:
            record.buttons(work, rows, None, "found")
        else:
            text.refuse(f"No row has “{typed}”.")


def unknown_codes(work: Work) -> None:
    def keep(name: str, code: Value) -> None:
        others = tuple(other for other in work.draft["missing_codes"][name] if other != code)
        work.answer_for("missing_codes", name, others or None)

    for name, codes in work.draft["missing_codes"].items():
        column = work.analysis.cohort.amended.columns.get(name) or work.analysis.cohort.file.column(name)
        for code in codes:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.say(f"In {column.label}, we treat “{column.level_name(code)}” as unknown.")
                widgets.action("Undo", partial(keep, name, code), f"known:{name}:{code}")


def _ask_column(work: Work, form: str, question: str) -> str | None:
    return widgets.aside(work, f"{form}:column").select(
        question, widgets.columns(work.edited), placeholder="Choose a column"
    )


def _ask_values(work: Work, form: str, name: str, question: str, *, listed: bool) -> tuple[Value, ...]:
    if listed and (choices := levels.options(work, name)):
        return widgets.aside(work, f"{form}:levels:{name}", ()).select_many(question, choices, placeholder="Choose")
    example = "2024-01-31" if work.edited.column(name).kind == "date" else ""
    typed = widgets.aside(work, f"{form}:value:{name}").write(question, placeholder=example).strip()
    return (typed,) if typed else ()


def _as_planned(work: Work, name: str, value: Value) -> Value:
    """What was typed, as the column reads it. A level that was chosen from a list is that already."""
    return widgets.as_value(work.edited, name, value) if isinstance(value, str) else value


def _ask_reason(work: Work, form: str, usual: Sequence[str]) -> str:
    return widgets.reason(work, f"{form}:reason", "Reason" if work.seen else "Reason (optional)", usual)


def _record(work: Work, decision: Decision, reason: str, form: str) -> None:
    assert work.plan
    if work.seen and not reason:
        raise ReviewError("You have seen the results, so this needs a reason. The paper reports it.")
    plan = work.plan.deciding(decision.but(reason=reason, after_results=work.seen))
    _require_sense(work, plan)
    work.decide(plan)
    work.forget(form)


def _require_sense(work: Work, plan: Plan) -> None:
    """A later file may lack a value that a decision names. In this one, that is a slip."""
    assert work.table
    before, after = work.analysis.cohort, select(work.table, plan)
    for name, value in set(after.unmatched) - set(before.unmatched):
        raise ReviewError(f"No row has “{words.code(value)}” in {after.table.column(name).label}.")
    for name in set(plan.missing_codes) & {name for _, name in before.checked | before.kept}:
        is_new = plan.missing_codes[name] != before.plan.missing_codes.get(name)
        if is_new and before.table.frame[name].equals(after.table.frame[name]):
            raise ReviewError("You confirmed that this value is real. Undo that decision first.")
    if not after.eligible.any():
        raise ReviewError("No patient meets that condition.")


FORMS = {
    "Open any patient's record": ask_record,
    "Restrict to eligible patients": ask_restriction,
    "Merge categories": ask_merge,
    "Mark a value as unknown": ask_unknown,
}
