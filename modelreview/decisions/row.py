"""The result of checking rows, or one cell in each, against the source record."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from modelreview import words
from modelreview.decisions.base import Decision, ScriptLine, Tally
from modelreview.decisions.replacement import is_limit
from modelreview.errors import ReviewError
from modelreview.frozen import Frozen, Value

if TYPE_CHECKING:
    from modelreview.worksheet import Wording, Worksheet

RowStatus = Literal["confirmed", "corrected", "unknown", "excluded", "unchecked"]

UNDATED = "The event happened, but its date is unknown"
NO_EVENT = "The event did not happen"
ENTERED_TWICE = "The same record was entered twice"
UNFILLED = "The form was not filled in"
# Answers to a query, which keep the data and claim no look at the source record.
DIFFERENT_PATIENTS, AS_IT_IS, REALLY_NO = (
    "They are different patients",
    "No, keep it as it is",
    "The answer really was no",
)
# Each is a fact about the record. What a row does to the result is never a reason.
REASONS: dict[RowStatus, tuple[str, ...]] = {
    "confirmed": ("Matches the source record", "Confirmed by the treating clinician or laboratory"),
    "corrected": (
        "Typing error; the source record has the true value",
        "Recorded in another unit",
        "Entered in the wrong column",
        "Entered for the wrong patient",
    ),
    "unknown": (
        "Impossible value, and the source record cannot be found",
        "A code for not measured",
        "Faulty sample",
        UNFILLED,
    ),
    "excluded": (
        "Did not meet the inclusion criteria",
        "Met an exclusion criterion",
        "Withdrew consent",
        ENTERED_TWICE,
        "A test record, not a patient",
        UNDATED,
    ),
    "unchecked": ("Waiting for the source record",),
}


class RowIdentity(Frozen):
    """What finds a decided row again in a changed file."""

    row: int = Field(ge=1)
    line: int | None = None  # in the file, which holds however its rows are counted
    patient: str | None = None
    fingerprint: str | None = None  # four hexadecimal digits for the cell of each column that is `compared`
    twin: tuple[int, int] = (1, 1)  # which of how many rows with the same cells
    cells: dict[str, str] = Field(default={})  # the model's values, to show beside a likely match


class RowDecision(RowIdentity, Decision):
    kind: Literal["row"] = "row"
    status: RowStatus
    column: str | None = None  # the cell concerned; without it, the whole row
    visit: str | None = None  # where the file's row holds several visits, and only this one is meant
    value: Value | None = None  # the true value, for a correction
    was: str | None = None  # what an earlier file held, if the correction was made there
    double_checked: bool = False  # the true value looked implausible, and the user stood by it
    no_event: bool = False  # of an unknown date: the user said that the event did not happen
    more: tuple[RowIdentity, ...] = ()  # further rows, decided by the same action
    every_row_of: str | None = None  # a column of IDs, where an exclusion takes all the patient's rows
    compared: tuple[str, ...] = ()
    held: bool = False  # not applied: the file changed, and a row could not be identified for certain

    concerns_rows = True

    @property
    def identities(self) -> tuple[RowIdentity, ...]:
        return (RowIdentity(**{name: getattr(self, name) for name in RowIdentity.model_fields}), *self.more)

    @property
    def rows(self) -> tuple[int, ...]:
        return (self.row, *(other.row for other in self.more))

    def on(self, first: RowIdentity, *more: RowIdentity) -> Self:
        """The same decision about these rows."""
        return self.but(**dict(first), more=more)

    @property
    def is_applied(self) -> bool:
        return super().is_applied and not self.held

    @property
    def alters_analysis(self) -> bool:
        return self.is_applied and self.status not in ("confirmed", "unchecked")

    @property
    def is_on_trust(self) -> bool:
        return self.status == "confirmed" and self.reason in (DIFFERENT_PATIENTS, AS_IT_IS, REALLY_NO)

    @property
    def amends_file(self) -> bool:
        return self.status != "excluded"

    @property
    def edits(self) -> str | None:
        return self.column if self.status in ("corrected", "unknown") else None

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        if self.is_on_trust:
            return (self.reason,)
        return (NO_EVENT,) if self.no_event else REASONS[self.status]

    def apply(self, sheet: "Worksheet") -> ScriptLine | list[ScriptLine] | None:
        wording = sheet.wording(public=False)
        if (last := max(self.rows)) > _rows_in_file(wording):
            raise ReviewError(f"A decision concerns row {last}, but the file has {_rows_in_file(wording)}. Undo it.")
        if self.status == "excluded":
            if self.visit and self.visit not in sheet.origins.visits:
                raise ReviewError(f"A decision excludes visit {self.visit}, which has no rows of its own. Undo it.")
            if self.every_row_of:
                sheet.excluded_patients.append((self.every_row_of, self.row))
            return sheet.exclude(sheet.table.frame.index.isin(self._all_rows(wording)))
        if self.is_on_trust:
            sheet.keep(self.rows, self.column, self.visit)
        else:
            sheet.confirm(self.rows, self.column, self.visit, self.status == "confirmed" or self.double_checked)
        if self.status == "confirmed" and self.column:
            return sheet.keep_as_recorded(self.column, self.rows)
        if self.edits is None:
            return None
        return sheet.set_cells(self.edits, self.rows, self.value if self.status == "corrected" else None)

    def action(self, wording: "Wording") -> str:
        subject = self._counted(wording) if wording.public else self._named(wording)
        them = "them" if len(self._all_rows(wording)) > 1 or wording.counts.hides(1) else "it"
        change = "" if wording.public else self._from_and_to(wording)
        if self._replaces_limit(wording):
            return f"We changed {subject}{change or ' from a limit to a number'}"
        if self.is_on_trust:
            return f"We kept {subject} {'as recorded' if self.column else 'with the same values as another'}"
        if self.no_event:
            return f"We took {subject} to mean that there was no event"
        return {
            "confirmed": f"We checked {subject} against the source record and kept {them}",
            "corrected": f"We corrected {subject}{change}",
            "unknown": f"We treated {subject} as missing",
            "excluded": f"We excluded {subject}",
            "unchecked": f"We could not check {subject} against the source record, and kept {them}",
        }[self.status]

    def describe(self, wording: "Wording") -> str:
        if wording.public and self.status in ("confirmed", "unchecked") and not self.is_on_trust:
            text = Decision.describe(self.but(reason=""), wording)
        else:
            text = super().describe(wording)
        if self._is_in_the_file(wording):
            text += " The data file now holds the true value, so every analysis here includes it."
        if self.held:
            text += " Not applied: the file has changed, and this may no longer be the same record."
        return text

    def tally(self, wording: "Wording") -> Tally | None:
        if not self.is_applied or self.status == "unchecked":
            return None
        rows = frozenset((row, self.visit) for row in self._all_rows(wording))
        cells = frozenset((row, self.column) for row in self.rows)
        if self._replaces_limit(wording):
            return Tally(cells, "result", "given a number in place of a reporting limit [say by what rule]")
        if self.is_on_trust and self.column:
            return Tally(cells, "value", "queried and kept as recorded")
        if self.is_on_trust:
            return Tally(rows, "observation", "queried as a possible double entry, and kept")
        if self.every_row_of:
            return Tally(frozenset([min(self._all_rows(wording))]), "patient", "excluded")
        return {
            "corrected": Tally(cells, "value", "corrected"),
            "unknown": Tally(cells, "value", "set to missing"),
            "excluded": Tally(rows, "observation", "excluded"),
            "confirmed": Tally(rows, "observation", "confirmed against the source record"),
        }[self.status]

    def _is_in(self, wording: "Wording") -> bool:
        """A held decision's row numbers belong to an earlier file."""
        return not self.held and max(self.rows) <= _rows_in_file(wording)

    def _all_rows(self, wording: "Wording") -> tuple[int, ...]:
        """In the table as it then stood."""
        rows = wording.rows_from(self.rows, self.visit) if self._is_in(wording) else ()
        if rows and self.every_row_of and self.every_row_of in wording.table.columns:
            return tuple(sorted({*rows, *wording.rows_sharing(self.every_row_of, rows[0])}))
        return rows or self.rows

    def _counted(self, wording: "Wording") -> str:
        def some(noun: str) -> str:
            return f"one {noun}" if size == 1 and not is_hidden else wording.counts.sum(size, noun=noun)

        size = len(self._all_rows(wording))
        is_hidden = wording.counts.hides(size)
        if self.every_row_of and wording.counts.hides(1):
            return wording.counts.sum(1, noun="patient")
        if self.every_row_of:
            return "one patient" if size == 1 else f"one patient, with {some('observation')}"
        return f"{some('value')} of {wording.label(self.column)}" if self.column else some("observation")

    def _named(self, wording: "Wording") -> str:
        own = wording.rows_from([self.row]) if self._is_in(wording) else ()
        is_split = bool(own and wording.origins.visits)
        whole = own and self.every_row_of
        subject = words.rows(set(map(wording.origins.file_row, self._all_rows(wording))) if whole else self.rows)
        subject += " of the earlier file" if self.held else " of the file" if is_split or self.visit else ""
        patients = {identity.patient for identity in self.identities}
        if len(patients) == 1 and (patient := (own and wording.patient(own[0])) or self.patient):
            subject += f" (patient {patient})"
        if self.every_row_of and not own:
            subject += ", with all that patient's other rows"
        if self.visit:
            subject += f" at visit {self.visit}"
        return f"{wording.label(self.column)} in {subject}" if self.column else subject

    def _from_and_to(self, wording: "Wording") -> str:
        if self.status != "corrected" or not self.column or self.value is None:
            return ""
        was = wording.recorded(self.column, self.row) if self._is_in(wording) else self.cells.get(self.column)
        was = self.was if self._is_in_the_file(wording) else was
        return (f" from {was}" if was and not self.more else "") + f" to {wording.value(self.column, self.value)}"

    def _is_in_the_file(self, wording: "Wording") -> bool:
        """Whether a newer file has taken the correction over."""
        if not (self.was and self.column and self.value is not None and self._is_in(wording)):
            return False
        return bool(wording.source.frame.at[self.row, self.column] == wording.stored(self.column, self.value))

    def _replaces_limit(self, wording: "Wording") -> bool:
        """Giving such a result a number is a choice of the analyst's, and no correction of an error."""
        column = wording.source.columns.get(self.column or "")
        is_correction = self.status == "corrected" and not self.held
        return bool(is_correction and column and is_limit(column.unreadable.get(self.row, "")))

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.status in ("corrected", "excluded") and not self.reason.strip():
            raise ReviewError(f"Give a reason: row {self.row} cannot be {self.status} without one.")
        if self.status in ("corrected", "unknown") and self.column is None:
            raise ReviewError(f"Say which column of row {self.row} is {self.status}.")
        if self.no_event and self.status != "unknown":
            raise ReviewError(f"To say that row {self.row} had no event, give its date the status 'unknown'.")
        if self.status == "corrected" and self.value in (None, ""):
            raise ReviewError(f"Enter the true value of '{self.column}' in row {self.row}.")
        return self


def _rows_in_file(wording: "Wording") -> int:
    return wording.origins.file_row(len(wording.table.frame))
