"""The reshapings, carried out on a worksheet. Each returns the lines that do the same in a script."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Ints, Mask
from modelreview.decisions import ScriptLine, Value
from modelreview.errors import ReviewError
from modelreview.tables import Column
from modelreview.worksheet import stacking
from modelreview.worksheet.origins import Copied, Stacked

if TYPE_CHECKING:
    from modelreview.worksheet.sheet import Worksheet

MISTYPED = 0.01  # the share of patients in whom a value that cannot change may still differ
MOST_WITHOUT_ID = 0.1


def visits_to_rows(
    sheet: "Worksheet",
    visits: tuple[str, ...],
    measurements: Mapping[str, tuple[str | None, ...]],
    visit: str,
    numbers: str | None,
) -> list[ScriptLine]:
    if sheet.origins.visits:
        raise ReviewError(
            "The visits have rows of their own already. Undo that, and give all the measurements at once."
        )
    sheet.require_new([*measurements, visit, *filter(None, [numbers])])
    parts = [source for sources in measurements.values() for source in sources if source]
    for name in filter(sheet.derivations.__contains__, parts):
        raise ReviewError(
            f"'{name}' is worked out by a formula. Give each visit its row first, and then work it out once."
        )
    wide, times = sheet.table, len(visits)
    sheet.stack(Stacked(visits, measurements, frozenset(sheet.relied_on.intersection(parts))))
    r = f"each <- rep(seq_along(eligible), each = {times}); d <- d[each, , drop = FALSE]; eligible <- eligible[each]"
    python = f"each = d.index.repeat({times})\n"
    python += "d, eligible = (x.loc[each].set_axis(range(1, len(each) + 1)) for x in (d, eligible))"
    lines = [ScriptLine(r, python)]
    if numbers:
        sheet.add(Column(numbers, "number", numbers), np.arange(1.0, len(wide.frame) + 1).repeat(times))
        lines.append(ScriptLine("{column} <- each", "{column} = each.astype(float)", numbers))
    sheet.add(*stacking.visit_column(visit, visits, len(wide.frame)))
    r, python = "{column} <- rep_len({visits}, nrow(d))", "{column} = np.resize({visits}, len(d))"
    lines.append(ScriptLine(r, python, visit, {"visits": sheet.table.frame[visit].head(times).tolist()}))
    r = f"{{column}} <- c(rbind({{all}})[, seq(1, nrow(d), {times})])"
    python = f"{{column}} = np.column_stack([{{all}}])[::{times}].ravel()"
    for name, sources in measurements.items():
        filled = tuple(source if source and not stacking.is_empty(wide, source) else None for source in sources)
        lines.append(ScriptLine(r, python, name, reads=filled if any(filled) else sources))
    return lines


def carry_to_rows(
    sheet: "Worksheet", patient: str, names: Sequence[str], fill_down: bool, visit: str | None
) -> list[ScriptLine]:
    lines = _fill_down(sheet, patient, names, visit) if fill_down else []
    patients = _patients(sheet, patient)
    for name in names:
        sheet.carry(name, _donors(sheet, name, patients))
        r = (
            "known <- unique(na.omit(data.frame(id = {reads[0]}, x = {column}))); "
            "known <- known[!known$id %in% known$id[duplicated(known$id)], ]; "
            "{column} <- ifelse(is.na({column}), known$x[match({reads[0]}, known$id)], {column})"
        )
        python = (
            "own = {column}.groupby({reads[0]}); "
            '{column} = {column}.fillna(own.transform("first").where(own.transform("nunique") == 1))'
        )
        lines.append(ScriptLine(r, python, name, reads=(patient,)))
    return lines


def one_row_each(sheet: "Worksheet", patient: str, order: str | None, *, last: bool) -> list[ScriptLine]:
    """Among the rows that are still eligible. One with no place in the order is kept only for want of another."""
    patients, lines = _identified(sheet, patient)
    rows = np.flatnonzero(sheet.eligible)[:: -1 if last else 1]
    r, python = "rows <- rev(which(eligible))", "rows = d.index[eligible][::-1]"
    if not last:
        r, python = "rows <- which(eligible)", "rows = d.index[eligible]"
    if order:
        if sheet.table.column(order).kind == "text":
            raise ReviewError(
                f"'{order}' holds text, which has no order in time. Choose a date or a number, or name a visit."
            )
        ranks = sheet.table.frame[order].rank(method="dense", ascending=not last, na_option="bottom").to_numpy()
        rows, sign = rows[ranks[rows].argsort(kind="stable")], "-" if last else ""
        r += f"; rows <- rows[order({sign}{{reads[1]}}[rows])]"
        python += f'; rows = ({sign}{{reads[1]}}[rows]).sort_values(kind="stable").index'
    further = np.zeros_like(sheet.eligible)
    further[rows] = pd.Series(patients[rows]).duplicated()
    sheet.leave_out(further, "repeat", f"not the patient's {'last' if last else 'first'} row")
    sheet.touched = 0  # it means the same whichever rows are left
    r += "; eligible[rows[duplicated({reads[0]}[rows])]] <- FALSE"
    python += "; eligible.loc[rows[{reads[0]}[rows].duplicated()]] = False"
    return [*lines, ScriptLine(r, python, reads=(patient, *filter(None, [order])))]


def one_visit_each(sheet: "Worksheet", patient: str, visit: str, value: Value) -> list[ScriptLine]:
    (patients, lines), label = _identified(sheet, patient), sheet.table.column(visit).label
    named = sheet.matching(visit, [value])
    if not (kept := named & sheet.eligible).any():
        raise ReviewError(f"No eligible row has “{words.code(value)}” in {label}. Choose another visit.")
    if (twice := kept & pd.Series(np.where(kept, patients, -1)).duplicated(keep=False).to_numpy()).any():
        raise ReviewError(
            f"A patient has that visit more than once: see {_lines(sheet, twice)}. Restrict the rows to that visit, "
            "and then keep each patient's first or last."
        )
    before = sheet.eligible
    sheet.leave_out(~np.isin(patients, patients[kept]), "repeat", "from a patient who did not have the chosen visit")
    sheet.leave_out(~named, "repeat", "from another visit")
    sheet.touched, rows = 0, {"rows": np.flatnonzero(before & ~named) + 1}
    blind = ScriptLine("eligible[{rows}] <- FALSE", "eligible.loc[{rows}] = False", None, rows)
    r, python = "eligible <- eligible & {column} %in% {values}", "eligible &= {column}.isin({values})"
    line = ScriptLine(r, python, visit, {"values": sheet.values_in(visit, named)}, blind, selects=True)
    return [*lines, blind if sheet.wording(public=True).hides(visit) else line]


def baseline_visit(
    sheet: "Worksheet", patient: str, visit: str, value: Value, measurement: str, name: str
) -> list[ScriptLine]:
    """A patient who missed that visit has no baseline."""
    sheet.require_new([name])
    patients, label = _patients(sheet, patient), sheet.table.column(visit).label
    named = sheet.matching(visit, [value])
    # Another measurement's baseline may already have taken these rows.
    taken = next((step.lost for step in reversed(sheet.flow) if step.kind == "baseline"), None)
    is_further = taken is not None and bool(named[taken].all())
    if not (first := named & (taken if taken is not None and is_further else sheet.eligible)).any():
        raise ReviewError(f"No eligible row has “{words.code(value)}” in {label}. Choose another visit as baseline.")
    known = first & (patients >= 0)
    if (twice := known & pd.Series(np.where(known, patients, -1)).duplicated(keep=False).to_numpy()).any():
        raise ReviewError(
            f"A patient has the baseline visit more than once: see {_lines(sheet, twice)}. Correct {label}, or exclude "
            "the repeat."
        )
    donor = np.zeros(patients.max() + 2, dtype=np.int64)  # the last is for rows with no ID
    donor[patients[known]] = np.flatnonzero(known) + 1
    donors, column = donor[patients], sheet.table.column(measurement)
    takers = np.flatnonzero(np.isin(donors, list(column.unreadable)))
    unreadable = {int(place) + 1: column.unreadable[donors[place]] for place in takers}
    cells = pd.Series(sheet.table.frame[measurement].array.take(donors - 1, allow_fill=True), sheet.table.frame.index)
    sheet.add(replace(column, name=name, label=f"Baseline {column.phrase}", unreadable=unreadable, merged={}), cells)
    sheet.origins = sheet.origins.after(Copied(name, measurement, donors))
    sheet.leave_out(first, "baseline", "the baseline visit, which is no outcome")
    sheet.touched = 0  # it means the same whichever rows are left

    r, python = "; eligible <- eligible & !at_baseline", "; eligible &= ~at_baseline"
    rows = {"rows": np.flatnonzero(first) + 1}
    blind = ScriptLine(
        "at_baseline <- seq_along(eligible) %in% {rows}" + r, "at_baseline = d.index.isin({rows})" + python, None, rows
    )
    chosen = ScriptLine(
        "at_baseline <- eligible & {column} %in% {values}" + r,
        "at_baseline = eligible & {column}.isin({values})" + python,
        visit,
        {"values": sheet.values_in(visit, named)},
        blind,
        selects=True,
    )
    copy = ScriptLine(
        "{column} <- {reads[0]}[at_baseline][match({reads[1]}, {reads[1]}[at_baseline], incomparables = NA)]",
        '{column} = {reads[0]}.where(at_baseline).groupby({reads[1]}).transform("first")',
        name,
        reads=(measurement, patient),
    )
    return [copy] if is_further else [blind if sheet.wording(public=True).hides(visit) else chosen, copy]


def _patients(sheet: "Worksheet", name: str) -> Ints:
    """A number for each patient, and -1 for a row with no ID."""
    if unreadable := sheet.table.column(name).unreadable:
        rows = sheet.table.frame.index.isin(list(unreadable))
        raise ReviewError(
            f"'{name}' cannot be read on {_lines(sheet, rows)}, so we cannot tell whose row it is. Mend the ID."
        )
    return np.asarray(pd.factorize(sheet.table.frame[name])[0])


def _identified(sheet: "Worksheet", name: str) -> tuple[Ints, list[ScriptLine]]:
    """The patients, once the few rows that belong to none are left out."""
    patients = _patients(sheet, name)
    if not (lacking := (patients < 0) & sheet.eligible).any():
        return patients, []
    if lacking.sum() > max(1, MOST_WITHOUT_ID * sheet.eligible.sum()):
        raise ReviewError(
            f"'{name}' is blank on {_lines(sheet, lacking)}. Carry the ID to each patient's other rows first."
        )
    sheet.leave_out(lacking, "repeat", "no ID to tell whose row it is")
    return patients, [ScriptLine("eligible <- eligible & !is.na({all})", "eligible &= {all}.notna()", reads=(name,))]


def _fill_down(sheet: "Worksheet", name: str, carried: Sequence[str], visit: str | None) -> list[ScriptLine]:
    """Refused at any sign that a row with no ID begins another patient."""
    patients, frame = _patients(sheet, name), sheet.table.frame
    blank = patients < 0
    donors = np.maximum.accumulate(np.where(blank, 0, frame.index))
    signs = {"no row above has an ID": donors == 0}
    if name not in sheet.derivations:
        was_given = sheet.source.frame[name].notna().to_numpy() | frame.index.isin(
            list(sheet.source.column(name).unreadable)
        )
        signs["its own ID is marked as unknown"] = was_given
    if visit:
        cells = frame[sheet.table.column(visit).name]
        again = pd.DataFrame({0: patients[donors - 1], 1: cells}).duplicated() & cells.notna()
        signs[f"the patient above already has that value of '{visit}'"] = again.to_numpy()
    for other in carried:
        codes = pd.factorize(frame[sheet.table.column(other).name])[0]
        signs[f"it has a value of '{other}' that the patient above does not"] = (codes >= 0) & (
            codes != codes[donors - 1]
        )
    for sign, rows in signs.items():
        if (rows & blank).any():
            raise ReviewError(
                f"'{name}' is blank on {_lines(sheet, rows & blank)}, which may be another patient's: {sign}. "
                "Enter the ID in the file, and keep each patient's rows together."
            )
    sheet.carry(name, donors)
    lines = [ScriptLine("{column} <- na.omit({column})[cumsum(!is.na({column}))]", "{column} = {column}.ffill()", name)]
    # A patient who was excluded takes along the rows that now prove to be theirs.
    wording = sheet.wording(public=False)
    excluded = [wording.rows_from([row])[0] for column, row in sheet.excluded_patients if column == name]
    if excluded:
        lines.append(sheet.exclude(np.isin(patients[donors - 1], patients[donors - 1][np.array(excluded) - 1])))
    return lines


def _donors(sheet: "Worksheet", name: str, patients: Ints) -> Ints:
    """A blank takes the patient's one value. A patient with two gets neither."""
    column, rows = sheet.table.column(name), sheet.table.frame.index.to_numpy()
    codes = pd.factorize(sheet.table.frame[name])[0]
    codes[np.array(list(column.unreadable), dtype=int) - 1] = codes.max() + 1
    known = pd.DataFrame({"row": rows, "patient": patients, "code": codes})[(codes >= 0) & (patients >= 0)]
    values = known.drop_duplicates(["patient", "code"])
    differ = values.patient.duplicated(keep=False)
    changing, measured_again = values.patient[differ].nunique(), known.patient[known.patient.duplicated()].nunique()
    if changing > max(1, MISTYPED * measured_again):
        first = values[values.patient == values.patient[differ].iloc[0]]
        raise ReviewError(
            f"'{name}' changes from row to row in {words.count(changing, 'patient')}, as on "
            f"{_lines(sheet, np.isin(rows, first.row))}. A blank is then a missed measurement, and must stay blank."
        )
    donor = np.zeros(patients.max() + 2, dtype=np.int64)  # the last is for rows with no ID
    donor[values.patient[~differ]] = values.row[~differ]
    return np.where((codes < 0) & (donor[patients] > 0), donor[patients], rows)


def _lines(sheet: "Worksheet", rows: Mask) -> str:
    lines = np.unique(sheet.table.lines[rows]).tolist()
    return f"{'line' if len(lines) == 1 else 'lines'} {words.listing(lines, 5)}"
