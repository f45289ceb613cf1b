"""All that a decision may know when it describes itself."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from modelreview import words
from modelreview.decisions import NewColumn
from modelreview.errors import ReviewError
from modelreview.formula import secrecy
from modelreview.formula.syntax import Constant, Node
from modelreview.frozen import Value
from modelreview.small_counts import SmallCounts
from modelreview.tables import Table
from modelreview.worksheet.origins import Origins, Place
from modelreview.worksheet.values import Cell, stored

WITHHELD = "[withheld]"


@dataclass(frozen=True)
class Wording:
    """For a journal (`public`), no value of an identifying column comes out of it."""

    source: Table  # each column as it was read or made
    table: Table  # as it stood when the decision was made
    patient_column: str | None
    identifies: Callable[[str, bool], bool]
    public: bool
    origins: Origins
    published: SmallCounts
    is_superseded: bool = False  # later decisions leave nothing of this one in the model

    @property
    def counts(self) -> SmallCounts:
        return self.published if self.public else SmallCounts()

    def label(self, name: str) -> str:
        return self.table.column(name).phrase if name in self.table.columns else name

    @property
    def has_repeats(self) -> bool:
        """Whether a patient is known to have several rows."""
        return (
            self.patient_column in self.table.columns and not self.table.frame[self.patient_column].dropna().is_unique
        )

    def hides(self, name: str, *, as_amount: bool = False) -> bool:
        """A limit on a measurement or a date identifies nobody, where one of its exact values may."""
        return self.public and (name not in self.source.columns or self.identifies(name, as_amount))

    def secrets(self, tree: Node) -> set[Constant]:
        return secrecy.secrets(tree, self.source, self.identifies)

    def withholds(self, new: NewColumn) -> bool:
        """Whether its formula and its words must not be printed."""
        has_words = new.value_labels or secrecy.wording_in(new.tree)
        return self.public and bool(self.secrets(new.tree) or (has_words and self.identifies(new.name, True)))

    def stored(self, name: str, value: Value) -> Cell:
        return stored(self.table, name, value)

    def value(self, name: str, value: Value) -> str:
        if self.hides(name, as_amount=True):
            return WITHHELD
        with suppress(ReviewError):
            return self.table.column(name).show(self.stored(name, value))
        return words.code(value)

    def quoted(self, name: str, levels: Iterable[Value]) -> str:
        if self.hides(name):
            return WITHHELD
        column = self.table.columns.get(name)
        names = [f"“{column.level_name(level) if column else words.code(level)}”" for level in levels]
        return words.listing(names, len(names))

    def recorded(self, name: str, row: int) -> str:
        """A cell as the file has it."""
        if self.public:
            return WITHHELD
        return self.source.column(name).unreadable.get(row) or self.table.column(name).show(
            self.source.frame.at[row, name]
        )

    def patient(self, row: int) -> str | None:
        if self.public or self.patient_column not in self.table.columns:
            return None
        return id_text(self.table.frame.at[row, self.patient_column])

    def rows_from(self, rows: Iterable[int], visit: str | None = None) -> tuple[int, ...]:
        """The table's rows that stem from these rows of the file."""
        return tuple(place.row for place in self.origins.in_table(Place(row, None, visit) for row in rows))

    def rows_sharing(self, name: str, row: int) -> tuple[int, ...]:
        """The rows with the same value as this one, itself included."""
        cells = self.table.frame[self.table.column(name).name]
        return tuple(cells.index[cells == cells[row]].tolist()) or (row,)


def id_text(cell: object) -> str | None:
    return None if pd.isna(cell) else words.code(cell) if isinstance(cell, float) else str(cell)
