"""Only patients who meet a condition are eligible. One with no value cannot be shown to meet it."""

import operator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from modelreview import words
from modelreview.decisions.base import Decision, ScriptLine
from modelreview.errors import ReviewError
from modelreview.frozen import Value

if TYPE_CHECKING:
    from modelreview.arrays import Mask
    from modelreview.worksheet import Wording, Worksheet

Comparison = Literal["at least", "at most", "above", "below", "is", "is not"]
LIMITS = {
    "at least": (operator.ge, ">="),
    "at most": (operator.le, "<="),
    "above": (operator.gt, ">"),
    "below": (operator.lt, "<"),
}
REASONS = (
    "The protocol's inclusion criteria",
    "The protocol's exclusion criteria",
    "The question concerns only these patients",
    "Too few of the other patients to compare",
    "A reviewer asked for it",
)


class Restriction(Decision):
    kind: Literal["restriction"] = "restriction"
    column: str
    comparison: Comparison
    values: tuple[Value, ...] = Field(min_length=1)  # one limit, or the levels for "is" and "is not"
    only_here: bool = False  # it sets the population of one analysis among several

    @property
    def is_shared(self) -> bool:
        return not self.only_here

    @property
    def selects_by(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        return REASONS

    def action(self, wording: "Wording") -> str:
        who = "observations that" if wording.has_repeats else "patients who"
        opening = "In this analysis, we" if self.only_here else "We"
        return f"{opening} included only {who} met this condition: {self.condition(wording)}"

    def apply(self, sheet: "Worksheet") -> ScriptLine:
        meets, line = self._within_limit(sheet) if self.comparison in LIMITS else self._among_values(sheet)
        why = f"did not meet the condition: {self.condition(sheet.wording(public=True))}"
        by_rows = sheet.leave_out(~meets, "restriction", why, self.column)
        return by_rows if self._is_private(sheet.wording(public=True)) else line._replace(blind=by_rows, selects=True)

    def _is_private(self, wording: "Wording") -> bool:
        return wording.hides(self.column, as_amount=self.comparison in LIMITS)

    def condition(self, wording: "Wording") -> str:
        label = wording.label(self.column)
        if self._is_private(wording):
            return f"a condition on {label} [describe it without identifying anyone]"
        if self.comparison in LIMITS and wording.table.is_labelled(self.column):
            # The limit was held against the codes, which a reader does not know.
            column, limit = wording.table.column(self.column), wording.stored(self.column, self.values[0])
            kept = [
                name for code, name in column.value_labels.items() if LIMITS[self.comparison][0](float(code), limit)
            ]
            return f"{label} is {words.listing(kept, len(kept), last='or')}"
        values = [wording.value(self.column, value) for value in self.values]
        return f"{label} {self.comparison} {words.listing(values, len(values), last='or')}"

    def _within_limit(self, sheet: "Worksheet") -> tuple["Mask", ScriptLine]:
        if sheet.table.column(self.column).kind == "text":
            raise ReviewError(f"'{self.column}' holds categories. Restrict it with 'is' or 'is not'.")
        compare, sign = LIMITS[self.comparison]
        limit = sheet.stored(self.column, self.values[0])
        cells, by_day = sheet.comparable(self.column, limit)
        r, python = ("floor({column})", "np.floor({column})") if by_day else ("{column}", "{column}")
        return compare(cells, limit).to_numpy(bool), ScriptLine(
            f"eligible <- eligible & ({r} {sign} {{limit}}) %in% TRUE",
            f"eligible &= {python} {sign} {{limit}}",
            self.column,
            {"limit": limit},
        )

    def _among_values(self, sheet: "Worksheet") -> tuple["Mask", ScriptLine]:
        named, cells = sheet.matching(self.column, self.values), sheet.table.frame[self.column]
        literals = {"values": sheet.values_in(self.column, named)}
        if self.comparison == "is not":
            return ~named & cells.notna().to_numpy(), ScriptLine(
                "eligible <- eligible & !{column} %in% c(NA, {values})",
                "eligible &= {column}.notna() & ~{column}.isin({values})",
                self.column,
                literals,
            )
        if not named.any():
            wanted = words.listing((f"'{words.code(value)}'" for value in self.values), last="or")
            levels = words.listing(map(sheet.table.column(self.column).show, sheet.values_in(self.column, ~named)))
            raise ReviewError(f"No row has {wanted} in '{self.column}'. Choose from {levels}.")
        r, python = "eligible <- eligible & {column} %in% {values}", "eligible &= {column}.isin({values})"
        return named, ScriptLine(r, python, self.column, literals)
