"""One patient's record, and what the source record said about it."""

from collections.abc import Sequence

import streamlit as st

from modelreview import provenance
from modelreview.cohort import Cohort
from modelreview.decisions import RowStatus
from modelreview.errors import ReviewError
from modelreview.report.blocks import Grid
from modelreview.tables import Table
from modelreview.ui import blocks, text, widgets
from modelreview.ui.work import Work

ROWS_AS_BUTTONS = 3
ROWS_LISTED = 200
CHOICES: dict[RowStatus, str] = {
    "confirmed": "It matches the source record",
    "corrected": "It is wrong, and I have the true value",
    "unknown": "It is wrong, and the true value is unknown",
    "excluded": "This patient was not eligible",
    "unchecked": "Not checked yet",
}


def where(cohort: Cohort, row: int) -> str:
    patient = cohort.patient(row)
    return f"Row {row} (line {cohort.table.line(row)}" + f", patient {patient}" * bool(patient) + ")"


def cell(table: Table, row: int, name: str) -> str:
    return table.column(name).unreadable.get(row) or table.column(name).show(table.frame.at[row, name])


def buttons(work: Work, rows: Sequence[int], name: str | None, key: str) -> None:
    """A way into each of these rows' records, at this column."""
    cohort = work.analysis.cohort

    def said(row: int) -> str:
        place = where(cohort, row)
        return f"{place}: {cell(cohort.table, row, name)}" if name else place

    def open_record(row: int | None) -> None:
        work.aside["record"] = row and (row, name)

    if len(rows) > ROWS_AS_BUTTONS:
        widgets.Field(f"{key}:rows", None, open_record).select(
            "Open a record",
            {row: said(row) for row in rows[:ROWS_LISTED]},
            placeholder=f"Open one of {len(rows):,} records",
            label_visibility="collapsed",
        )
        return
    with st.container(horizontal=True, key=f"records_{key}"):
        for row in rows:
            name_of_button = text.label(f"Check {said(row)[0].lower()}{said(row)[1:]}")
            st.button(
                name_of_button,
                f"{key}:{row}",
                on_click=open_record,
                args=(row,),
                icon=":material/person_search:",
                type="secondary" if len(rows) == 1 else "tertiary",
            )


def show_if_open(work: Work, *, with_results: bool) -> None:
    if opened := work.aside.get("record"):
        dialog = st.dialog("Check against the source record", width="large", on_dismiss=lambda: _close(work))
        row, name = opened
        dialog(_record)(work, row, name, with_results)


def _record(work: Work, row: int, name: str | None, with_results: bool) -> None:
    facts, form = st.columns([3, 2], gap="medium")
    with facts:
        _facts(work, row, with_results)
    with form:
        _ask(work, row, name)


def _facts(work: Work, row: int, with_results: bool) -> None:
    cohort = work.analysis.cohort
    if with_results:
        from modelreview.report.paper import record_blocks

        blocks.show(work, f"record:{row}", lambda: record_blocks(work.analysis.review, row))
    else:
        columns = [cohort.table.column(other) for other in cohort.plan.variables]
        cells = tuple((column.label, cell(work.edited, row, column.name)) for column in columns)
        blocks.draw(work, [Grid(where(work.analysis.cohort, row), ("Variable", "Recorded"), cells)], "record")
        text.say("Does it match the source record? Are the units right? Was the patient eligible?")


def _ask(work: Work, row: int, name: str | None) -> None:
    assert work.table and work.plan
    table, plan, cohort = work.table, work.plan, work.analysis.cohort
    status: RowStatus | None = widgets.aside(work, "record:status").choose("What did you find?", CHOICES)
    if status is None:
        return
    column, typed = name, ""
    if status in ("corrected", "unknown"):
        variables = widgets.columns(cohort.table, dict.fromkeys(filter(None, [*cohort.plan.variables, name])))
        column = widgets.aside(work, "record:column", name).select("Which value?", variables)
    if status == "corrected":
        typed = widgets.aside(work, "record:value").write("The true value")
    reasons = provenance.REASONS[status]
    is_needed = status in ("corrected", "excluded")
    reason = widgets.aside(work, f"record:reason:{status}").select(
        "Reason" + " (optional)" * (not is_needed),
        {reason: reason for reason in reasons},
        placeholder="Choose, or type your own",
        accept_new_options=True,
    )

    def decide() -> None:
        if status in ("corrected", "unknown") and not column:
            raise ReviewError("Choose which value is wrong.")
        value = widgets.as_value(table.column(column), typed) if column and typed else None
        work.decide(
            provenance.decide(
                table, plan, row, status, column=column, value=value, reason=reason or "", after_results=work.seen
            )
        )
        _close(work)

    widgets.action("Record this", decide, "record_decision", type="primary")


def _close(work: Work) -> None:
    work.forget("record")
    work.aside["records_opened"] = work.aside.get("records_opened", 0) + 1
