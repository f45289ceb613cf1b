"""Step 4: the cells that need a decision, each with its action. Nothing here relates exposure to outcome."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape

import streamlit as st

from modelreview import provenance, words
from modelreview.advice import suspects
from modelreview.checks.data import Serials, SuspectCells, SuspectLevel, Unfilled
from modelreview.decisions import Derive, Merge, Replacement, Value, merge, replacement
from modelreview.decisions.row import AS_IT_IS, DIFFERENT_PATIENTS, NO_EVENT, REALLY_NO, UNDATED, UNFILLED
from modelreview.plan import Plan
from modelreview.report.blocks import Figure
from modelreview.report.study.distribution import distribution_figure
from modelreview.tables import Column
from modelreview.ui import blocks, record, text, widgets
from modelreview.ui.forms import held, question, reading, recipes
from modelreview.ui.work import Work

DOUBTS_IN_VIEW = 5
DOUBTS_LISTED = 200
DID_IT_HAPPEN = "Did the event happen? If so, give the date from the source record or your best estimate, if you can."

Doubt = partial[None]  # draws itself, given a key


def doubts(work: Work) -> None:
    blocking = list(_blocking(work))
    assert work.plan
    waiting = [partial(held.ask_which_row, work, each) for each in provenance.row_decisions(work.plan, held=True)]
    if waiting:
        count = words.count(len(waiting), "earlier decision is", "earlier decisions are")
        text.callout(f"{count} not applied", "The file has changed, so we need you to confirm the patient.", "caution")
        _draw(waiting, 0, DOUBTS_IN_VIEW)
    found = [*blocking, *_doubts(work)]
    # A refusal sends the user here, though it may have no card of its own.
    refusal = None if blocking else question.obstacle(work)
    if refusal:
        text.refuse(refusal)
        recipes.offer(work, refusal.offers, "obstacle")
    if (waiting or refusal) and not found:
        return
    if not found:
        text.callout(
            "Nothing here needs a decision",
            "We looked for codes such as 999, mistyped values and dates, other units, misspelt categories, "
            "unfilled forms and copied rows.",
            "good",
        )
        return
    consequence = "" if refusal else "What you leave open will be raised again in the advice."
    if blocking:
        these, first = ("it", "the first") if len(blocking) == 1 else ("them", f"the first {len(blocking):,}")
        consequence = f"The model cannot be fitted until you settle {first if len(found) > len(blocking) else these}."
    text.say(f"{words.count(len(found), 'thing')} to look at. {consequence}".strip())
    _draw(found, 0, DOUBTS_IN_VIEW)
    if (more := len(found) - DOUBTS_IN_VIEW) > 0:
        widgets.folded(f"{more:,} more", "doubts", lambda: _draw(found, DOUBTS_IN_VIEW, DOUBTS_LISTED))


def has_cells_in_doubt(work: Work) -> bool:
    check, undated = work.analysis.data_check, work.analysis.cohort.undated
    return bool(check.suspects or check.levels or check.serials or check.unfilled or undated or any(_blocking(work)))


def distributions(work: Work) -> None:
    cohort, suspects = work.analysis.cohort, work.analysis.data_check.suspects

    def figure(name: str) -> Figure:
        return distribution_figure(cohort, name, [row for s in suspects if s.column == name for row in s.rows])

    blocks.show(work, "distributions", lambda: map(figure, cohort.columns_in_use))


def mark_unknown(work: Work, name: str, *codes: Value) -> None:
    cohort = work.analysis.cohort
    if name in cohort.merged:
        codes = tuple(value for code in codes for value in cohort.as_recorded(name, code))
    work.answer_for("missing_codes", name, tuple(dict.fromkeys([*work.draft["missing_codes"].get(name, ()), *codes])))


def _draw(found: list[Doubt], start: int, stop: int) -> None:
    for doubt in found[start:stop]:
        # Keyed by what it is about, so that a repeated click cannot reach the card that takes its place.
        key = f"doubt_{widgets.key_of(doubt.args[1:])}"
        with st.container(border=True, key=key):
            doubt(key)


def _blocking(work: Work) -> Iterator[Doubt]:
    """Those that stop the model."""
    cohort = work.analysis.cohort
    columns = {name: cohort.table.column(name) for name in cohort.columns_in_use}
    # One answer settles every column of a kind.
    for kind in ("date", "number"):
        if unclear := [column for column in columns.values() if column.ambiguity and column.kind == kind]:
            yield partial(_ambiguity, work, unclear)
    for name in columns:
        cells = defaultdict(list)
        for row, cell in cohort.unreadable(name).items():
            cells[cell].append(row)
        yield from (partial(_unreadable, work, name, cell, rows) for cell, rows in cells.items())
    # Two columns from one recipe often fail in the same rows, which one answer settles.
    faults = {(each.why, *each.numbers): (name, each) for name in columns for each in cohort.impossible(name)}
    for name, each in faults.values():
        yield partial(_impossible, work, name, each.why, each.numbers, cohort.plan.recorded_for(*each.columns))
    for suspect in work.analysis.data_check.suspects:
        if suspect.kind == "backwards" and (rows := [row for row in suspect.rows if cohort.used[row - 1]]):
            yield partial(_suspect, work, suspect, rows)


def _doubts(work: Work) -> Iterator[Doubt]:
    check = work.analysis.data_check
    yield from (partial(_undated, work, name, rows) for name, rows in work.analysis.cohort.undated.items())
    if check.serials:
        yield partial(_serials, work, check.serials)
    for suspect in check.suspects:
        if suspect.kind != "backwards" and (rows := _open_rows(work, suspect.rows, suspect.column)):
            yield partial(_suspect, work, suspect, rows)
    yield from (partial(_unfilled, work, form) for form in check.unfilled)
    for level in check.levels:
        if _open_rows(work, level.rows, level.column):
            yield partial(_level, work, level)
    settled = work.analysis.cohort.no_double_entries
    if rows := [row for row in check.copies.rows if row not in settled]:
        yield partial(_copies, work, rows)


def _open_rows(work: Work, rows: Sequence[int], name: str) -> list[int]:
    confirmed = work.analysis.cohort.confirmed(name)
    return [row for row in rows if row not in confirmed]


def _describe(title: str, sentence: str) -> None:
    text.show(text.tag("h4", escape(title), "doubt"), text.tag("p", text.glossed(sentence)))


def _ambiguity(work: Work, columns: list[Column], key: str) -> None:
    column, labels = columns[0], words.listing(column.label for column in columns)
    _describe(f"{labels} can be read in two ways", (column.ambiguity or "").partition(" (the option")[0] + ".")
    option = "day_first" if column.kind == "date" else "decimal"
    field = reading.reading_field(work, work.upload, option)
    field.key = f"{key}:{option}"
    field.choose(*reading.QUESTIONS[option], horizontal=True)


def _unreadable(work: Work, name: str, cell: str, rows: list[int], key: str) -> None:
    column = work.edited.column(name)
    is_event_date = work.analysis.cohort.is_event_date(name)
    advice = "Give the true value from the source record, or treat it as unknown."
    if is_event_date:
        advice = DID_IT_HAPPEN
    if replacement.is_limit(cell):
        advice = (
            "A limit is information. Treating it as unknown would leave out the very patients with extreme values, "
            "so consider giving them a value beyond the limit instead. The paper will report it."
        )
    elif column.kind == "date" and (meant := suspects.spreadsheet_date(cell)):
        advice = f"If a spreadsheet wrote this number, it stands for {meant}. {advice}"
    _describe(f"{column.label} says “{cell}”, which is not a {column.kind}", advice)
    if not is_event_date:
        record.caution_on_blanks(work.analysis.cohort, name)
    record.buttons(work, rows, name, key)
    with st.container(horizontal=True):
        if len(rows) > 1:
            form = f"replace:{name}:{cell}"
            widgets.popup(f"Give all {len(rows)} one value", form, lambda: _ask_for_one_value(work, name, cell, form))
        if is_event_date:
            ask_if_it_happened(work, rows, name, key)
        else:
            widgets.action(f"Treat “{cell}” as unknown", lambda: mark_unknown(work, name, cell), f"{key}:unknown")


def _undated(work: Work, name: str, rows: list[int], key: str) -> None:
    _describe(
        f"{work.edited.column(name).label} is unknown in {words.count(len(rows), 'row')}",
        f"As it stands, that counts as no event. {DID_IT_HAPPEN}",
    )
    record.buttons(work, rows, name, key)
    ask_if_it_happened(work, rows, name, key)


def ask_if_it_happened(work: Work, rows: Sequence[int], name: str, key: str) -> None:
    def settle(*, happened: bool) -> None:
        assert work.table and work.plan
        decide = partial(provenance.decide, work.table, work.plan, rows, after_results=work.seen)
        if happened:
            work.decide(decide("excluded", reason=UNDATED))
        else:
            work.decide(decide("unknown", column=name, reason=NO_EVENT, no_event=True))

    with st.container(horizontal=True):
        widgets.action(record.LEAVE_UNDATED_OUT, lambda: settle(happened=True), f"{key}:out")
        widgets.action(f"There was no {work.edited.column(name).label}", lambda: settle(happened=False), f"{key}:none")


def _impossible(work: Work, name: str, why: str, rows: list[int], sources: Sequence[str], key: str) -> None:
    table = work.edited
    labels = words.listing((table.column(source).label for source in sources), last="or")
    _describe(
        f"{table.column(name).label} has no value in {words.count(len(rows), 'row')}, where {why}",
        f"Check {labels} against the source record, and give the true value or treat it as unknown.",
    )
    record.buttons(work, rows, name, key)
    # Beside other sources, a blank can mean "it never happened". That is decided record by record.
    if not sources[1:]:
        offer_unknown(work, rows, sources[0], provenance.REASONS["unknown"][0], key)


def _ask_for_one_value(work: Work, name: str, cell: str, form: str) -> None:
    def replace() -> None:
        assert work.plan
        value = widgets.as_value(work.edited, name, typed)
        decision = Replacement(column=name, text=cell, value=value, reason=reason, after_results=work.seen)
        work.decide(work.plan.deciding(decision))

    typed = widgets.aside(work, f"{form}:value").write("Value")
    reason = widgets.reason(work, f"{form}:why", "Reason", replacement.REASONS)
    widgets.action("Apply", replace, form, type="primary")


def _suspect(work: Work, suspect: SuspectCells, rows: list[int], key: str) -> None:
    column, is_code = work.edited.column(suspect.column), suspect.kind == "code"
    is_event_code = is_code and work.analysis.cohort.is_event_date(column.name)
    sentence = suspects.grounds(suspect, work.edited, rows)
    if is_code and column.kind == "date" and suspect.column == work.analysis.cohort.plan.time:
        sentence += " For a patient who is still being followed, enter the date of last contact instead."
    elif is_event_code:
        sentence += f" {DID_IT_HAPPEN}"
    elif suspect.kind not in ("code", "far"):
        sentence += " Only the source record can tell."
    _describe(f"{column.label}: {suspects.said(column, suspect.values)} {suspects.seems(suspect, column)}", sentence)
    if is_event_code:
        with st.container(horizontal=True):
            ask_if_it_happened(work, rows, column.name, key)
            _offer_to_keep(work, "The source records confirm it", rows, column.name, key)
    elif is_code:
        record.caution_on_blanks(work.analysis.cohort, column.name)
        with st.container(horizontal=True):
            codes = suspects.codes(suspect, column)
            name = f"{words.listing(map(words.code, codes))} {'mean' if codes[1:] else 'means'} unknown"
            widgets.action(name, lambda: mark_unknown(work, column.name, *codes), f"{key}:unknown", type="primary")
            _offer_to_keep(work, "The source records confirm it", rows, column.name, key)
    elif suspect.kind == "future" and rows[1:]:
        _offer_to_keep(work, "The source records confirm these dates", rows, column.name, key)
    record.buttons(work, rows, suspect.column, key)


def _serials(work: Work, serials: Serials, key: str) -> None:
    label = work.edited.column(serials.column).label
    advice = "Say when follow-up began, and we will subtract it."
    if not serials.starts:
        advice = "Turn them into dates, and choose the dates on which follow-up began and ended in step 2."
    _describe(f"{label} may hold dates", f"{suspects.serials_seen(serials, work.edited)} {advice}")
    with st.container(horizontal=True):
        for start in serials.starts:
            name = f"Count follow-up from {work.edited.column(start).label}"
            widgets.action(name, partial(work.answer, start=start), f"{key}:{start}", type="primary")
    recipes.offer(work, () if serials.starts else suspects.serial_offers(serials), key)


def _unfilled(work: Work, form: Unfilled, key: str) -> None:
    label = work.edited.column(form.column).label
    _describe(f"{label}: was its form filled in?", suspects.unfilled_seen(form, work.edited))
    with st.container(horizontal=True):
        offer_unknown(work, form.rows, form.column, UNFILLED, key)
        _offer_to_keep(work, REALLY_NO, form.rows, form.column, key)
    record.buttons(work, form.rows, form.column, key)


def _level(work: Work, level: SuspectLevel, key: str) -> None:
    assert work.plan
    plan, label, rows = work.plan, work.edited.column(level.column).label, words.count(len(level.rows), "row")
    if level.resembles:
        _describe(f"{label}: is “{level.level}” the same as “{level.resembles}”?", f"It is spelt so in {rows}.")
    else:
        _describe(f"{label}: does “{level.level}” mean unknown?", f"If it stays, it is a group of its own, of {rows}.")
    record.buttons(work, level.rows, level.column, key)
    with st.container(horizontal=True):
        if usual := level.resembles:
            joined = Merge(
                column=level.column,
                levels=(level.stored, usual),
                into=usual,
                reason=merge.SPELLINGS,
                after_results=work.seen,
            )
            widgets.action("Yes, merge them", lambda: work.decide(_before_formulas(plan, joined)), f"{key}:merge")
        else:
            widgets.action(
                "Yes, treat it as missing", lambda: mark_unknown(work, level.column, level.stored), f"{key}:unknown"
            )
        _offer_to_keep(work, AS_IT_IS, level.rows, level.column, key)


def _before_formulas(plan: Plan, spellings: Merge) -> Plan:
    """A formula that reads the column must see the spelling put right too."""
    readers = (
        place
        for place, decision in enumerate(plan.decisions)
        if isinstance(decision, Derive) and any(spellings.column in new.sources for new in decision.columns)
    )
    place = next(readers, len(plan.decisions))
    return plan.but(decisions=(*plan.decisions[:place], spellings, *plan.decisions[place:]))


def _copies(work: Work, rows: list[int], key: str) -> None:
    copies = work.analysis.data_check.copies
    originals = dict(zip(copies.rows, copies.originals, strict=True))
    pairs = (f"row {row} repeats row {originals[row]}" for row in rows[:3])
    lead = "for example, " if len(rows) > 3 else ""
    _describe(
        f"{words.count(len(rows), 'row repeats', 'rows repeat')} the values of an earlier one",
        words.capital(f"{lead}{words.listing(pairs)}. Exclude only a true double entry."),
    )
    record.buttons(work, rows, None, key)
    _offer_to_keep(work, DIFFERENT_PATIENTS, rows, None, key)


def _offer_to_keep(work: Work, name: str, rows: Sequence[int], column: str | None, key: str) -> None:
    def keep() -> None:
        assert work.table and work.plan
        table, plan = work.table, work.plan
        work.decide(
            provenance.decide(table, plan, rows, "confirmed", column=column, reason=name, after_results=work.seen)
        )

    widgets.action(name, keep, f"{key}:keep")


def offer_unknown(work: Work, rows: Sequence[int], column: str, reason: str, key: str) -> None:
    def blank() -> None:
        assert work.table and work.plan
        table, plan = work.table, work.plan
        work.decide(
            provenance.decide(table, plan, rows, "unknown", column=column, reason=reason, after_results=work.seen)
        )

    where = f"these {len(rows):,} rows" if rows[1:] else "this row"
    widgets.action(f"Treat {work.edited.column(column).label} as unknown in {where}", blank, f"{key}:unknown")
