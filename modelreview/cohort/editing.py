"""A copy of the table with the plan's labels, missing-value codes, corrections and merges applied."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Mask
from modelreview.decisions import Merge, RowDecision, Value
from modelreview.errors import ReviewError
from modelreview.plan import Plan
from modelreview.tables import Column, Table

Edited = tuple[pd.Series, Column]


def edit(table: Table, plan: Plan) -> Table:
    frame, columns = table.frame.copy(deep=False), dict(table.columns)
    for name in {*plan.labels, *plan.units, *plan.value_labels} & columns.keys():
        columns[name] = _relabelled(columns[name], plan)
    for name, codes in plan.missing_codes.items():
        table.column(name)
        frame[name], columns[name] = _without_codes(frame[name], columns[name], codes)
    for decision in plan.decisions:
        if isinstance(decision, RowDecision) and not decision.held:
            if decision.row > len(frame):
                raise ReviewError(f"A decision concerns row {decision.row}, but the file has {len(frame)}. Undo it.")
            if decision.column and decision.status in ("corrected", "unknown"):
                name = table.column(decision.column).name
                frame[name], columns[name] = _with_cell(frame[name], columns[name], decision)
    # Merges come last, so that a cell corrected to an old spelling joins its merged level.
    for decision in plan.decisions:
        if isinstance(decision, Merge):
            name = table.column(decision.column).name
            frame[name], columns[name] = _merged(frame[name], columns[name], decision)
    return replace(table, frame=frame, columns=columns)


def is_categorical(table: Table, plan: Plan, name: str) -> bool:
    """Text, codes declared as categories, or codes that all have a label."""
    column = table.column(name)
    if column.kind != "number":
        return column.kind == "text"
    if name in plan.categorical or name in plan.reference:
        return True
    if not column.value_labels or name in plan.transforms or name in plan.steps:
        return False
    return all(words.code(value) in column.value_labels for value in table.frame[name].dropna().unique())


def distinct(cells: pd.Series) -> list[Value]:
    """The values that occur, in the column's own order."""
    found = cells.unique()
    found = found[~pd.isna(found)]
    return list(found[found.argsort()].tolist())


def recognises(column: Column, cell: Value, wanted: Value) -> bool:
    """Whether the user means this cell, having given its code or its label in any case."""
    names = (cell, column.level_name(cell), *column.merged.get(words.code(cell), ()))
    if _folded(wanted) in map(_folded, names):
        return True
    return (_as_number(cell) == _as_number(wanted)) or (_folded(cell), _folded(wanted)) in _BOOLEANS


def matching(cells: pd.Series, column: Column, wanted: Iterable[Value]) -> Mask:
    wanted = list(wanted)
    if column.kind == "number":
        candidates = [*map(_as_number, wanted), *map(_as_number, column.value_labels)]
    else:
        candidates = cells.dropna().unique().tolist()
    found = [cell for cell in candidates if cell == cell and any(recognises(column, _plain(cell), w) for w in wanted)]
    return np.asarray(cells.isin(found), dtype=bool)


_BOOLEANS = {("true", "1"), ("false", "0")}


def _plain(cell: object) -> Value:
    return str(cell.date()) if isinstance(cell, pd.Timestamp) else cell  # type: ignore[return-value]


def _folded(value: Value) -> str:
    return words.code(value).strip().casefold()


def _as_number(value: Value) -> float:
    try:
        return float(value)
    except ValueError:
        return np.nan


def _relabelled(column: Column, plan: Plan) -> Column:
    return replace(
        column,
        label=plan.labels.get(column.name) or column.label,
        unit=plan.units.get(column.name, column.unit) or None,
        value_labels={**column.value_labels, **plan.value_labels.get(column.name, {})},
    )


def _without_codes(cells: pd.Series, column: Column, codes: tuple[Value, ...]) -> Edited:
    declared = set(map(_folded, codes))
    unreadable = {row: text for row, text in column.unreadable.items() if _folded(text) not in declared}
    return cells.mask(matching(cells, column, codes)), replace(column, unreadable=unreadable)


def _with_cell(cells: pd.Series, column: Column, decision: RowDecision) -> Edited:
    value = None if decision.status == "unknown" or decision.value is None else _typed(cells, column, decision.value)
    if isinstance(value, str) and value not in cells.cat.categories:
        cells = cells.cat.add_categories([value])
    cells = cells.copy()
    cells.loc[decision.row] = value
    unreadable = {row: text for row, text in column.unreadable.items() if row != decision.row}
    return cells, replace(column, unreadable=unreadable)


def _typed(cells: pd.Series, column: Column, value: Value) -> object:
    """A typed-in value as this column stores it."""
    if column.kind == "text":
        return next((level for level in cells.cat.categories if recognises(column, level, value)), words.code(value))
    if column.kind == "date":
        return as_date(column, value)
    codes = (code for code, label in column.value_labels.items() if _folded(label) == _folded(value))
    return as_number(column, next(codes, value))


def as_number(column: Column, value: Value) -> float:
    if not np.isfinite(number := _as_number(value)):
        raise ReviewError(f"'{column.name}' holds numbers, and '{value}' is not one. Type it like 1234.5.")
    return number


def as_date(column: Column, value: Value) -> pd.Timestamp:
    date = pd.to_datetime(words.code(value), format="%Y-%m-%d", errors="coerce")
    if pd.isna(date):
        raise ReviewError(f"'{column.name}' holds dates, and '{value}' is not one. Type it like 2024-01-31.")
    return date


def _merged(cells: pd.Series, column: Column, merge: Merge) -> Edited:
    if column.kind == "date":
        raise ReviewError(f"'{column.name}' holds dates, which have no categories to merge. Undo that decision.")
    joined = matching(cells, column, merge.levels)
    if not joined.any():
        return cells, column
    first = cells[joined].sort_values().iloc[0]
    if column.kind == "text":
        renamed = dict.fromkeys(cells[joined].unique(), merge.into)
        order = list(dict.fromkeys(renamed.get(level, level) for level in cells.cat.categories))
        levels = cells.astype(object).mask(joined, merge.into)
        return pd.Series(pd.Categorical(levels, order), index=cells.index), column
    cells = cells.mask(joined, first)
    labels = {words.code(code): column.level_name(code) for code in np.sort(cells.dropna().unique())}
    return cells, replace(column, value_labels=labels | {words.code(first): merge.into})
