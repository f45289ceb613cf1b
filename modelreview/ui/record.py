"""One patient's record, and what the source record said about it."""

from collections.abc import Sequence

import streamlit as st

from modelreview import provenance, words
from modelreview.cohort import Cohort, select
from modelreview.decisions import RowStatus
from modelreview.decisions.row import ENTERED_TWICE, NO_EVENT, UNDATED
from modelreview.errors import ReviewError
from modelreview.provenance.plausibility import query
from modelreview.report.blocks import Grid
from modelreview.ui import blocks, text, widgets
from modelreview.ui.work import Work

ROWS_AS_BUTTONS = 3
ROWS_LISTED = 200
LEAVE_UNDATED_OUT = "There was one, date unknown: leave out"


def where(cohort: Cohort, row: int) -> str:
    patient = cohort.patient(row)
    visit = cohort.origins.in_file(row).visit
    facts = [f"line {cohort.table.line(row)}", patient and f"patient {patient}", visit and f"visit {visit}"]
    return f"Row {row} ({', '.join(filter(None, facts))})"


def buttons(work: Work, rows: Sequence[int], name: str | None, key: str) -> None:
    """A way into each of these rows' records, at this column."""
    cohort = work.analysis.cohort

    def said(row: int) -> str:
        place = where(cohort, row)
        has_cell = name and not (name in cohort.plan.derived and cohort.table.frame[name].isna()[row])
        return f"{place}: {provenance.recorded(cohort.table, row, name)}" if name and has_cell else place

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
        _origin(work.analysis.cohort, row, name)
        _facts(work, row, with_results)
    with form:
        _ask(work, row, name)


def _origin(cohort: Cohort, row: int, name: str | None) -> None:
    if name and name in cohort.plan.derived:
        sources = cohort.plan.recorded_for(name)
        cells = tuple((cohort.table.column(n).label, provenance.recorded(cohort.table, row, n)) for n in sources)
        caption = f"{cohort.table.column(name).label} is worked out from these. Correct one, and it will follow."
        blocks.as_it_stands(Grid(caption, ("Variable", "Recorded"), cells))


def caution_on_blanks(cohort: Cohort, name: str) -> None:
    """Before a value is made unknown: a patient with no date of death would count as alive."""
    if readers := [cohort.table.column(reader).label for reader in cohort.blank_means_none(name)]:
        text.callout(
            "",
            f"For {words.listing(readers)}, a blank in {cohort.table.column(name).label} means that there was none. "
            "If there was one and you cannot find it, give your best estimate or exclude the patient.",
            "caution",
        )


def _facts(work: Work, row: int, with_results: bool) -> None:
    cohort = work.analysis.cohort
    if with_results:
        from modelreview.report.documents.record import record_blocks

        blocks.show(work, f"record:{row}", lambda: record_blocks(work.analysis.review, row))
    else:
        names = cohort.columns_in_use
        cells = tuple((cohort.cell_label(row, name), provenance.recorded(cohort.table, row, name)) for name in names)
        blocks.draw(work, [Grid(where(work.analysis.cohort, row), ("Variable", "Recorded"), cells)], "record")
        text.say("Does it match the source record? Are the units right? Was the patient eligible?")


def _findings(visits: int) -> dict[tuple[RowStatus, bool], str]:
    """What the source record may show, and whether that holds for all the patient's rows."""
    findings: dict[tuple[RowStatus, bool], str | None] = {
        ("confirmed", False): "It matches the source record",
        ("confirmed", True): f"All {visits} rows of this patient match the source record" if visits > 1 else None,
        ("corrected", False): "It is wrong, and I have the true value",
        ("unknown", False): "It is wrong, and the true value is unknown",
        ("excluded", True): "This patient was not eligible"
        + (f" (all {visits} rows)" if visits > 1 else ", or this is a double entry"),
        ("excluded", False): "Only this row does not belong, or it is a double entry" if visits > 1 else None,
        ("unchecked", False): "Not checked yet",
    }
    return {finding: said for finding, said in findings.items() if said}


def _ask(work: Work, row: int, name: str | None) -> None:
    assert work.table and work.plan
    table, plan, cohort = work.table, work.plan, work.analysis.cohort
    visits = cohort.rows_of_patient(row)
    if not (found := widgets.aside(work, "record:status").choose("What did you find?", _findings(len(visits)))):
        return
    status, all_visits = found
    column, typed = name, ""
    if status in ("corrected", "unknown"):
        # A derived value is put right where it comes from.
        sources = cohort.plan.recorded_for(*filter(None, [name]))
        variables = widgets.columns(cohort.table, cohort.plan.recorded_for(*sources, *cohort.columns_in_use))
        usual = sources[0] if len(sources) == 1 else None
        column = widgets.aside(work, "record:column", usual).select("Which value?", variables)
    happened: bool | None = None
    if status == "unknown" and column and cohort.is_event_date(column):
        answers = {True: LEAVE_UNDATED_OUT, False: f"There was no {cohort.table.column(column).label}"}
        if (happened := widgets.aside(work, "record:undated").choose("Did the event happen?", answers)) is None:
            return
        status = "excluded" if happened else status
    elif status == "unknown" and column:
        caution_on_blanks(cohort, column)
    if status == "corrected":
        typed = widgets.aside(work, "record:value").write("The true value")
    question = "Reason" if status in ("corrected", "excluded") else "Reason (optional)"
    reasons = provenance.REASONS[status]
    if happened is None:
        reason = widgets.reason(work, f"record:reason:{status}", question, reasons)
    else:
        reason = UNDATED if happened else NO_EVENT
    doubt = work.aside.get(queried := f"record:queried:{status}:{column}:{typed}")

    def decide() -> None:
        if status in ("corrected", "unknown") and not column:
            raise ReviewError("Choose which value is wrong.")
        if reason.startswith(ENTERED_TWICE) and all_visits and len(visits) > 1 and not cohort.plan.repeated:
            raise ReviewError("That would exclude the first entry too. For a double entry, choose “Only this row”.")
        decided = provenance.decide(
            table,
            plan,
            visits if status == "confirmed" and all_visits else row,
            status,
            column=column,
            value=widgets.as_value(cohort.amended, column, typed) if column and typed.strip() else None,
            reason=reason,
            after_results=work.seen,
            whole_patient=status == "excluded" and all_visits and bool(cohort.patient(row)),
            double_checked=bool(doubt),
            no_event=happened is False,
        )
        if (
            column
            and status == "corrected"
            and not doubt
            and (odd := query(cohort, select(table, decided), row, column))
        ):
            work.aside[queried] = odd
            return
        work.decide(decided)
        _close(work)

    if doubt:
        text.callout("", f"{doubt} Check it once more, and change it if it is a slip.", "caution")
        widgets.action("The source record does say this", decide, "record_anyway")
    else:
        widgets.action("Record this", decide, "record_decision", type="primary")


def _close(work: Work) -> None:
    work.forget("record")
    work.aside["records_opened"] = work.aside.get("records_opened", 0) + 1
