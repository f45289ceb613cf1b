"""A table of patients: typed columns, their labels, and where each row stands in its file."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain, count
from typing import Literal

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints
from modelreview.errors import ReviewError
from modelreview.reading import Mark, Reading

YEARS = frozenset(range(1850, 2101))  # written with no thousands mark
Kind = Literal["number", "text", "date"]
Format = Literal["text", "workbook", "sav", "dta", "sas7bdat", "xport"]
Skip = Literal["title", "header", "repeat", "remark", "summary", "blank", "ending"]

DECIMALS = 10  # beyond these, a scaled number holds only rounding error
PERCENT = 100


@dataclass(frozen=True)
class Preview:
    """The top of a sheet or text file as it stands, before any table is looked for."""

    format: Format | None = None  # None for a DataFrame, and for a file that cannot be opened
    first_lines: tuple[tuple[str, ...], ...] = ()  # cells of equal number, from line 1
    sheets: tuple[str, ...] = ()
    choices: Reading = field(default_factory=Reading)  # the sheet, separator and encoding by which it was read


@dataclass(frozen=True)
class Notation:
    """Where a column stands in its file, and how its cells there became values."""

    place: int = 0  # from 0
    decimal: Mark | None = None  # None where no cell has one
    suffix: str = ""  # a unit typed after the numbers
    clock: Literal["h:mm", "m:ss"] | None = None  # how a duration is shown; its value is in minutes
    precision: float = 0  # the relative error of numbers that were stored with fewer bits than a double has
    scale: float = 1  # 100 for a percentage that is stored as a fraction, 1/60 for seconds
    unscaled_rows: tuple[int, ...] = ()  # those that are not formatted as the others are
    date_formats: tuple[str, ...] = ()  # as for strptime
    day_first: bool | None = None
    epoch: int = 0  # the day from which stored dates count, in days since 1970

    def values(self, stored: Floats) -> Floats:
        """Stored numbers as their program shows them: with the fewest decimals that are stored alike, and scaled."""
        shown = stored
        with np.errstate(over="ignore", invalid="ignore"):
            for decimals in range(DECIMALS, 0, -1) if self.precision else ():
                rounded = np.round(stored, decimals)
                shown = np.where(np.abs(rounded - stored) <= np.abs(stored) * self.precision, rounded, shown)
            return shown if self.scale == 1 else np.round(shown * self.scale, DECIMALS)


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    label: str  # what people read: the file's variable label, or the header without its unit
    unit: str | None = None
    value_labels: Mapping[str, str] = field(default_factory=dict)  # words.code(value) -> label, in the file's order
    unreadable: Mapping[int, str] = field(default_factory=dict)  # row -> a cell such as "<5", missing in the frame
    merged: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # level -> other spellings folded into it
    joined: Mapping[str, tuple[str, ...]] = field(default_factory=dict, kw_only=True)  # level -> those merged into it
    ambiguity: str | None = None  # why the column cannot be used until the user answers, and how to answer
    notation: Notation = Notation()
    stand_ins: tuple[str, ...] = ()  # levels that are not the file's own text, in a table meant for a journal
    order: tuple[float | str, ...] = ()  # its levels, lowest first, where the plan states them
    said_unknown: tuple[int, ...] = ()  # the file's rows that say so in words, and are missing in the frame

    @property
    def title(self) -> str:
        """The label with its unit, for an axis or a table heading."""
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def phrase(self) -> str:
        """The label for mid-sentence."""
        return words.lower(self.label)

    def level_name(self, value: float | str) -> str:
        return self.value_labels.get(words.code(value), words.code(value))

    def in_order(self, levels: Iterable[float | str]) -> list[float | str]:
        """Those that the stated order leaves out come last, as they were."""
        places = {level: place for place, level in enumerate(self.order)}
        return sorted(levels, key=lambda level: places.get(level, len(places)))

    def as_typed(self, cell: object) -> str:
        """A number may be a year or an ID, so it gets no thousands mark."""
        if isinstance(cell, float) and not pd.isna(cell):
            return self.level_name(cell) if cell.is_integer() else f"{cell:.8g}"
        return self.show(cell)

    def reads_as_year(self, number: float) -> bool:
        return not self.unit and number in YEARS

    def show(self, value: object) -> str:
        """One cell, as a person would say it."""
        if pd.isna(value):
            return "missing"
        if isinstance(value, pd.Timestamp):
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00").removesuffix(":00")
        if isinstance(value, str):
            return self.level_name(value)
        number = float(value)  # type: ignore[arg-type]
        if self.reads_as_year(number):
            return self.level_name(number)
        return self.value_labels.get(words.code(number)) or words.amount(number, self.unit)


@dataclass(frozen=True, eq=False)
class Table:
    """The frame's index is the row's identity: its position among the file's data rows, counted from 1.

    Numbers are float64, text is categorical with its levels in their natural order, and dates are datetime64.
    """

    frame: pd.DataFrame
    columns: Mapping[str, Column]
    lines: Ints  # for each row, its line in the spreadsheet or text file
    name: str = "data"
    sha256: str = ""  # of the file's bytes; empty for a DataFrame
    notes: tuple[str, ...] = ()  # what the reader skipped or repaired
    choices: Reading = field(default_factory=Reading)  # as used, whether given or found
    preview: Preview = Preview()  # without lines for a DataFrame or a statistics package's file
    skipped: Mapping[Skip, Ints] = field(default_factory=dict)  # the lines that hold no patient, by their kind
    subjects: Mapping[str, str] = field(default_factory=dict)  # for each note about one column, that column

    def notes_for(self, names: Collection[str]) -> tuple[str, ...]:
        """Those about the whole file, and about these columns."""
        return tuple(note for note in self.notes if note not in self.subjects or self.subjects[note] in names)

    def column(self, name: str) -> Column:
        if name in self.columns:
            return self.columns[name]
        folded = {other.casefold(): other for other in self.columns}
        near = [f"'{folded[match]}'" for match in get_close_matches(name.casefold(), folded)]
        hint = f"Did you mean {words.listing(near, last='or')}?" if near else ""
        raise ReviewError(f"There is no column '{name}'. {hint or f'Choose from {words.listing(self.columns, 20)}.'}")

    def is_labelled(self, name: str) -> bool:
        """Whether it holds numbers of which people see only the labels, such as 70-74 for the code 2."""
        if (column := self.columns.get(name)) is None or column.kind != "number" or not column.value_labels:
            return False
        return all(words.code(value) in column.value_labels for value in self.frame[name].dropna().unique())

    def has_names(self, name: str) -> bool:
        """Whether people know its values by name, so that a limit such as "at most 79" would mislead."""
        return self.column(name).kind == "text" or self.is_labelled(name)

    def unused_name(self, name: str, numbered: str = "{} {}", taken: Collection[str] = ()) -> str:
        """For a new column: this name, or this name with the first number that is free."""
        names = chain([name], (numbered.format(name, number) for number in count(2)))
        return next(each for each in names if each not in self.columns and each not in taken)

    def line(self, row: int) -> int:
        return int(self.lines[row - 1])
