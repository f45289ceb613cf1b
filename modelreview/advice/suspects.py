"""What step 4, the advice and a second file's check all say of suspect cells."""

import re
from collections.abc import Collection
from datetime import date, timedelta

from modelreview import words
from modelreview.checks.data import Serials, SuspectCells, Unfilled, as_cell
from modelreview.errors import Offer
from modelreview.formula import syntax
from modelreview.frozen import Value
from modelreview.screening.serials import DAY_NUMBERS
from modelreview.tables import Column, Table

VALUES_NAMED = 3
SEEMS = {
    "code": "may be a code for unknown",
    "slip": "may be mistyped",
    "unit": "may be in another unit",
    "swap": "may have been swapped with another column",
    "far": "is far from the rest",
    "future": "is in the future",
    "backwards": "ends follow-up before it begins",
    "interval": "gives an implausible length of time",
}


def said(column: Column, values: Collection[float]) -> str:
    shown = [column.show(as_cell(column, value)) for value in sorted(set(values))]
    return words.listing(shown) if len(shown) <= VALUES_NAMED else f"{shown[0]} to {shown[-1]}"


def seems(suspect: SuspectCells, column: Column) -> str:
    return "may be a placeholder" if (suspect.kind, column.kind) == ("code", "date") else SEEMS[suspect.kind]


def codes(suspect: SuspectCells, column: Column) -> list[Value]:
    """As the plan's codes for unknown hold them."""
    values = sorted(set(suspect.values))
    return [column.show(as_cell(column, value)) if column.kind == "date" else value for value in values]


def grounds(suspect: SuspectCells, table: Table, rows: Collection[int]) -> str:
    """Why these rows' values are doubted, with our guess."""
    column = table.column(suspect.column)
    partner = table.column(suspect.partner).phrase if suspect.partner else ""
    if suspect.kind in ("backwards", "interval"):
        return f"{suspect.guess}." + (f" The fault may also lie in {partner}." if partner else "")
    cells = table.frame[suspect.column].drop(list(rows), errors="ignore").dropna()
    are_all = column.kind != "number" or cells.between(*suspect.ordinary).all()
    low, high = (said(column, [end]) for end in suspect.ordinary)
    text = f"The {'others' if are_all else 'ordinary values'} run from {low} to {high}."
    if suspect.kind in ("code", "far"):
        return text
    text += f" Our guess: {suspect.guess}{f' ({partner})' if partner else ''}"
    if suspect.likely and len(rows) == 1:
        text += f", which would make it {said(column, [suspect.likely[suspect.rows.index(*rows)]])}"
    return f"{text}."


def spreadsheet_date(cell: str) -> date | None:
    """For a cell that lost its format in a column of dates."""
    is_serial = re.fullmatch("[0-9]{5}", cell) and int(cell) <= DAY_NUMBERS.high
    return date(1899, 12, 30) + timedelta(int(cell)) if is_serial else None


def serials_seen(serials: Serials, table: Table) -> str:
    column = table.column(serials.column)
    low, high = map(words.code, serials.middle)
    seen = (
        f"Half of the values of {column.phrase} lie between {low} and {high}. They look like {serials.numbering.name}"
    )
    if serials.numbering.unit is None:
        return f"{seen}, and the difference between two such numbers is no length of time."
    return f"{seen}, and not like lengths of follow-up."


def serial_offers(serials: Serials) -> tuple[Offer, ...]:
    """The recipe that turns the numbers into dates."""
    if formula := serials.numbering.formula:
        name = f"{serials.column} as a date"
        return (Offer("formula", {"formula": formula.format(syntax.column(serials.column)), "name": name}),)
    return (Offer("serial_date", {"serial": serials.column}),) if serials.numbering is DAY_NUMBERS else ()


def unfilled_seen(form: Unfilled, table: Table) -> str:
    boxes, witnesses = (words.listing(table.column(n).phrase for n in names) for names in (form.boxes, form.witnesses))
    sign = f"{witnesses} seems to say that the form is incomplete" if form.by_status else f"{witnesses} are blank"
    return (
        f"In {words.count(len(form.rows), 'row')}, {sign}, and no box is ticked ({boxes}). "
        "A checkbox is exported as “no” even where nobody saw the question."
    )
