"""The few things that can be done to a table. Each returns the line that does the same in a script."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Ints, Mask
from modelreview.decisions import NewColumn, ScriptLine
from modelreview.errors import ReviewError
from modelreview.frozen import Value
from modelreview.small_counts import SmallCounts
from modelreview.tables import Column, Table
from modelreview.worksheet import reshaping, stacking, values
from modelreview.worksheet.derivation import Derivation, derivation
from modelreview.worksheet.origins import Carried, Origins, Place, Stacked
from modelreview.worksheet.values import Cell
from modelreview.worksheet.wording import Wording

LABEL = re.compile(r"(?=.*\d)\w[\w ./-]*")  # with no digit, a cell more likely says "unknown"
Loss = Literal["restriction", "zero", "unobserved", "excluded", "repeat", "baseline", "missing"]


@dataclass(frozen=True)
class FlowStep:
    kind: Loss
    reason: str  # identifies nobody
    lost: Mask = field(compare=False, repr=False)  # the rows left out at this step, and at no earlier one
    column: str | None = None

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(self.lost))


class Worksheet:
    visits_to_rows = reshaping.visits_to_rows
    carry_to_rows = reshaping.carry_to_rows
    baseline_visit = reshaping.baseline_visit
    one_row_each = reshaping.one_row_each
    one_visit_each = reshaping.one_visit_each

    def __init__(
        self, source: Table, patient: str | None, identifies: Callable[[str, bool], bool], counts: SmallCounts
    ) -> None:
        self.arrivals: dict[str, Wording] = {}  # for each column, the tables in which it first stood
        self.source = self.amended = self.table = source  # as read, as corrected and as decided, all in one layout
        self.origins = Origins()
        self.eligible: Mask = np.ones(len(source.frame), dtype=bool)
        self.excluded: Mask = np.zeros_like(self.eligible)  # one by one, and not by a condition
        self.excluded_patients: list[tuple[str, int]] = []  # the column of IDs, and one of their rows in the file
        self.relied_on: set[str] = set()  # the columns that conditions and formulas have read
        self.flow: list[FlowStep] = []
        self.confirmed: dict[Place, bool] = {}  # in the file
        self.kept: set[Place] = set()  # on the user's word
        self.unmatched: list[tuple[str, Value]] = []  # values that were named, and that no cell holds
        self.merged: frozenset[str] = frozenset()
        self.derivations: dict[str, Derivation] = {}
        self.touched = 0  # how many of the file's rows the decision in hand has singled out
        self._patient, self._identifies, self._counts = patient, identifies, counts

    def wording(self, *, public: bool) -> Wording:
        return Wording(self.source, self.table, self._patient, self._identifies, public, self.origins, self._counts)

    def stored(self, name: str, value: Value) -> Cell:
        return values.stored(self.table, name, value)

    def comparable(self, name: str, value: Cell) -> tuple[pd.Series, bool]:
        return values.comparable(self.table.frame[name], value)

    def matching(self, name: str, wanted: Iterable[Value]) -> Mask:
        found = np.zeros_like(self.eligible)
        for value in wanted:
            rows = values.matching(self.table, name, [value])
            if not rows.any():
                self.unmatched.append((name, value))
            found |= rows
        return found

    def values_in(self, name: str, rows: Mask) -> list[Value]:
        return values.distinct(self.table.frame[name][rows])

    def put(self, column: Column, cells: pd.Series | None = None) -> None:
        """A column in place of the one of that name, or a new one."""
        self.table = with_column(self.table, column, cells)

    def add(self, column: Column, cells: pd.Series) -> None:
        self.put(column, cells)
        self.source = with_column(self.source, column, cells)

    def derive(self, new: NewColumn) -> None:
        made = self.derivations[new.name] = derivation(self.table, new, self.eligible)
        self.add(made.column, made.cells)
        self.relied_on.update(new.sources)
        self.unmatched += made.unmatched
        self.touched += len(made.unmatched)  # a level that it names can be lost with the merge that made it

    def require_new(self, names: Sequence[str]) -> None:
        for place, name in enumerate(names):
            if name in self.table.columns or name in names[:place]:
                raise ReviewError(f"The name '{name}' is in use. Choose another.")

    def stack(self, stack: Stacked) -> None:
        """Each row becomes one for each visit. Those left out so far are counted anew."""
        stacking.require_stackable(self.table, stack)
        laid_out = cache(lambda table: stacking.stacked(table, stack))
        self.source, self.amended, self.table = map(laid_out, (self.source, self.amended, self.table))
        times = len(stack.visits)
        self.eligible, self.excluded = self.eligible.repeat(times), self.excluded.repeat(times)
        self.flow = [replace(step, lost=step.lost.repeat(times)) for step in self.flow]
        self.merged |= {name for name, sources in stack.measurements.items() if self.merged.intersection(sources)}
        self.origins = self.origins.after(stack)

    def carry(self, name: str, donors: Ints) -> None:
        """Each row takes the value of the row that `donors` gives for it."""

        def filled(table: Table) -> Table:
            column, cells = table.column(name), table.frame[name]
            takers = np.flatnonzero(np.isin(donors, list(column.unreadable)))
            unreadable = {int(place) + 1: column.unreadable[donors[place]] for place in takers}
            return with_column(table, replace(column, unreadable=unreadable), cells.array.take(donors - 1))

        self.source, self.amended, self.table = map(filled, (self.source, self.amended, self.table))
        self.origins = self.origins.after(Carried(name, donors))

    def exclude(self, rows: Mask) -> ScriptLine:
        self.excluded = self.excluded | rows
        return self.leave_out(rows, "excluded", "excluded after a check of the source record")

    def confirm(self, rows: Iterable[int], name: str | None, visit: str | None, is_true: bool) -> None:
        self.confirmed |= {Place(row, name, visit): is_true for row in rows}

    def keep(self, rows: Iterable[int], name: str | None, visit: str | None) -> None:
        self.kept |= {Place(row, name, visit) for row in rows}

    def keep_as_recorded(self, name: str, rows: Sequence[int]) -> list[ScriptLine]:
        """A value that was found to be real is no code for unknown, whatever its like mean in other rows."""
        if name not in self.table.columns:
            return []
        recorded = self.source.frame[name][list(rows)]
        blanked = recorded[self.table.frame[name][list(rows)].isna()].groupby(recorded, observed=True)
        return [self.set_cells(name, cells.index.tolist(), values.as_planned(cell)) for cell, cells in blanked]

    def leave_out(self, rows: Mask, kind: Loss, why: str, name: str | None = None) -> ScriptLine:
        lost, self.touched = rows & self.eligible, self._in_file(rows)
        if lost.any():
            joins = kind == "excluded" and self.flow and self.flow[-1].kind == kind
            self.flow.append(FlowStep(kind, why, lost | self.flow.pop().lost if joins else lost, name))
            self.eligible = self.eligible & ~lost
        numbers = {"rows": np.flatnonzero(lost) + 1}
        return ScriptLine("eligible[{rows}] <- FALSE", "eligible.loc[{rows}] = False", None, numbers)

    def set_cells(self, name: str, rows: Sequence[int], value: Value | None) -> ScriptLine:
        """None makes them unknown."""
        column, cell = self.table.column(name), None if value is None else self.stored(name, value)
        cells = self.table.frame[name].copy()
        if isinstance(cell, str) and cell not in cells.cat.categories:
            cells = cells.cat.add_categories([cell])
        cells.loc[list(rows)] = cell
        settled = set(rows)
        self.put(replace(column, unreadable={r: t for r, t in column.unreadable.items() if r not in settled}), cells)
        literals = {"rows": list(rows), "cell": cell}
        return ScriptLine("{column}[{rows}] <- {cell}", "d.loc[{rows}, {name}] = {cell}", name, literals)

    def read_as_labels(self, name: str) -> list[ScriptLine]:
        """Among numbers that only say who or where, 207a is as good as 207. Each such label gets a code of its own."""
        column, rows = self.table.column(name), defaultdict[str, list[int]](list)
        for row, text in column.unreadable.items() if column.kind == "number" else ():
            if LABEL.fullmatch(text):
                rows[values.folded(text)].append(row)
        if not rows:
            return []
        codes = dict(enumerate(rows.values(), int(self.table.frame[name].max()) + 1))
        labels = {words.code(float(code)): column.unreadable[own[0]] for code, own in codes.items()}
        self.put(replace(column, value_labels={**column.value_labels, **labels}))
        return [self.set_cells(name, own, float(code)) for code, own in codes.items()]

    def blank(self, name: str, codes: Sequence[Value]) -> ScriptLine | None:
        """Treat these codes as unknown, whether the reader took them for values or could not read them."""
        column, declared = self.table.column(name), set(map(values.folded, codes))
        unreadable = {row: text for row, text in column.unreadable.items() if values.folded(text) not in declared}
        coded = values.matching(self.table, name, codes)
        line = self._recoding(name, coded, None) if coded.any() else None
        self.put(replace(column, unreadable=unreadable), self.table.frame[name].mask(coded) if line else None)
        return line

    def merge(self, name: str, rows: Mask, into: str) -> ScriptLine:
        """Codes take the lowest among them, with `into` as its label."""
        column, cells = self.table.column(name), self.table.frame[name]
        if column.kind == "text":
            line = self._recoding(name, rows, into)
            renamed = dict.fromkeys(cells[rows].unique(), into)
            members = [level for level in cells.cat.categories if level in renamed or level == into]
            recorded = tuple(each for level in members for each in column.joined.get(level, [level]))
            column = replace(column, joined={**column.joined, into: recorded})
            order = list(dict.fromkeys(renamed.get(level, level) for level in cells.cat.categories))
            cells = pd.Series(pd.Categorical(cells.astype(object).mask(rows, into), order), index=cells.index)
        else:
            lowest = float(cells[rows].min())
            line, cells = self._recoding(name, rows, lowest), cells.mask(rows, lowest)
            labels = {words.code(code): column.level_name(code) for code in values.distinct(cells)}
            column = replace(column, value_labels=labels | {words.code(lowest): into})
        self.put(column, cells)
        self.merged, self.touched = self.merged | {name}, self._in_file(rows)
        return line

    def number(self, name: str) -> None:
        """The levels keep their order, and so their reference."""
        cells = self.table.frame[name]
        key = values.numbering(self.arrivals[name].source.frame[name], cells)
        numbers = pd.Categorical(cells.astype(object).map(key), [key[level] for level in values.distinct(cells)])
        self.put(Column(name, "text", self.table.column(name).label), pd.Series(numbers, cells.index))
        self.merged |= {name}

    def _in_file(self, rows: Mask) -> int:
        return int(np.count_nonzero(rows.reshape(-1, len(self.origins.visits) or 1).any(axis=1)))

    def _recoding(self, name: str, rows: Mask, to: Cell | None) -> ScriptLine:
        return recoding(name, self.values_in(name, rows), to)


def with_column(table: Table, column: Column, cells: pd.Series | None = None) -> Table:
    frame = table.frame
    if cells is not None:
        frame = frame.copy(deep=False)
        frame[column.name] = cells
    return replace(table, frame=frame, columns={**table.columns, column.name: column})


def recoding(name: str, these: Sequence[Value], to: Cell | None) -> ScriptLine:
    r, python = "{column}[{column} %in% {these}] <- {to}", "d.loc[{column}.isin({these}), {name}] = {to}"
    return ScriptLine(r, python, name, {"these": list(these), "to": to})
