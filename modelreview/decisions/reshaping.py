"""Changes to the table's layout: a row for each visit, a patient's values on all their rows, a row for each patient."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from modelreview import words
from modelreview.decisions.base import Decision, ScriptLine
from modelreview.errors import ReviewError
from modelreview.frozen import Value

if TYPE_CHECKING:
    from modelreview.worksheet import Wording, Worksheet

Name = Annotated[str, Field(min_length=1)]
REASONS = (
    "The first model was set up by mistake",
    "It follows the protocol",
    "A check of the model showed the need",
    "A reviewer asked for it",
)


class Reshaping(Decision):
    patient: Name  # the column of IDs

    reshapes = True

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        return REASONS


class VisitsToRows(Reshaping):
    kind: Literal["visits_to_rows"] = "visits_to_rows"
    visits: tuple[Name, ...]
    measurements: dict[Name, tuple[str | None, ...]]  # a new column -> the column for each visit, if it has one
    visit: Name = "visit"  # the new column that says which
    baseline: bool = False  # the first visit's columns stay as they are, and it gets no row
    numbered: bool = False  # there is no ID, so `patient` is a new column that numbers the rows

    @property
    def followed(self) -> tuple[tuple[str, ...], dict[str, tuple[str | None, ...]]]:
        """The visits that get a row, and the measurements at those."""
        first = int(self.baseline)
        later = {name: sources[first:] for name, sources in self.measurements.items()}
        return self.visits[first:], {name: sources for name, sources in later.items() if any(sources)}

    @property
    def makes(self) -> Mapping[str, Sequence[str]]:
        stacked = {name: list(filter(None, sources)) for name, sources in self.followed[1].items()}
        return stacked | {self.visit: [], self.patient: [] if self.numbered else [self.patient]}

    @property
    def baselines(self) -> Mapping[str, str]:
        followed = self.followed[1] if self.baseline else ()
        return {name: first for name in followed if (first := self.measurements[name][0])}

    def narrowed(self, wanted: Collection[str]) -> Self:
        kept = {name: sources for name, sources in self.measurements.items() if name in wanted}
        return self.but(measurements=kept or self.measurements)

    def action(self, wording: "Wording") -> str:
        visits, measurements = self.followed
        named = words.listing(visits) if not wording.public or all(map(str.isdecimal, visits)) else ""
        text = (
            f"We rearranged {words.listing(measurements, len(measurements))} from a column for each visit to a row for "
            f"each of {words.count(len(visits), 'visit')}{f' ({named})' if named else ''}"
        )
        kept = [wording.label(sources[0]) for sources in self.measurements.values() if self.baseline and sources[0]]
        return f"{text}, and kept {words.listing(kept, len(kept))} as baseline" if kept else text

    def apply(self, sheet: "Worksheet") -> list[ScriptLine]:
        if not self.numbered:
            sheet.table.column(self.patient)
        return sheet.visits_to_rows(*self.followed, self.visit, self.patient if self.numbered else None)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if len(set(self.visits)) < max(2, len(self.visits)):
            raise ReviewError("Name at least two visits, and each of them once.")
        used = [self.patient]
        for name, sources in self.measurements.items():
            if len(sources) != len(self.visits):
                raise ReviewError(f"'{name}' needs a column, or none, for each of the {len(self.visits)} visits.")
            used += filter(None, sources)
        if len(set(used)) < len(used):
            twice = next(name for place, name in enumerate(used) if name in used[:place])
            raise ReviewError(f"'{twice}' is used twice. A column holds one measurement at one visit.")
        if not self.followed[1]:
            raise ReviewError("Choose the columns of at least one measurement.")
        return self


class CarryToRows(Reshaping):
    kind: Literal["carry"] = "carry"
    columns: tuple[str, ...] = ()  # each holds one value for a patient
    fill_down: bool = False  # a row with no ID belongs to the patient above
    visit: str | None = None  # a column that no patient repeats, which shows up an ID that was left out

    @property
    def makes(self) -> Mapping[str, Sequence[str]]:
        own = [self.patient, *filter(None, [self.visit])]
        return {self.patient: own} | {name: [name, self.patient] for name in self.columns}

    def narrowed(self, wanted: Collection[str]) -> Self | None:
        columns = tuple(name for name in self.columns if name in wanted)
        return self.but(columns=columns) if columns or self.fill_down else None

    def action(self, wording: "Wording") -> str:
        done = []
        if self.fill_down:
            done.append(f"gave each row with no {wording.label(self.patient)} that of the patient above it")
        if labels := list(map(wording.label, self.columns)):
            done.append(f"carried each patient's {words.listing(labels, len(labels))} to their other rows")
        return f"We {', and '.join(done)}"

    def apply(self, sheet: "Worksheet") -> list[ScriptLine]:
        return sheet.carry_to_rows(self.patient, self.columns, self.fill_down, self.visit)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.columns or self.fill_down):
            raise ReviewError("Choose the columns to carry.")
        if self.patient in (*self.columns, self.visit):
            raise ReviewError(f"'{self.patient}' is the ID. Give each column one role.")
        return self


class OneRowEach(Reshaping):
    kind: Literal["one_row_each"] = "one_row_each"
    keep: Literal["first", "last", "visit"] = "first"
    column: str | None = None  # that puts the rows in order, or names the visit; without it, the file's order
    value: Value | None = None  # the visit

    @property
    def selects_by(self) -> tuple[str, ...]:
        return (self.column,) if self.column else ()

    @property
    def makes(self) -> Mapping[str, Sequence[str]]:
        return {self.patient: [self.patient]}

    def narrowed(self, wanted: Collection[str]) -> Self:
        return self

    def action(self, wording: "Wording") -> str:
        if not self.column:
            which = f"the {self.keep} in the file"
        elif self.value is None:
            which = f"the {self.keep} by {wording.label(self.column)} (of any that tied, the {self.keep} in the file)"
        else:
            which = f"that in which {wording.label(self.column)} is {wording.quoted(self.column, [self.value])}"
        return f"We kept one row for each patient: {which}"

    def apply(self, sheet: "Worksheet") -> list[ScriptLine]:
        if self.column and self.value is not None:
            return sheet.one_visit_each(self.patient, self.column, self.value)
        return sheet.one_row_each(self.patient, self.column, last=self.keep == "last")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if (self.keep == "visit") != (self.value is not None) or (self.keep == "visit" and not self.column):
            raise ReviewError("Choose the column that names the visit, and the visit to keep.")
        return self
