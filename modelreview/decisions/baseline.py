"""A visit that came before treatment stops being an outcome, and becomes something to adjust for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self

from modelreview.decisions.base import Decision, ScriptLine
from modelreview.decisions.reshaping import Name, Reshaping
from modelreview.frozen import Value

if TYPE_CHECKING:
    from modelreview.worksheet import Wording, Worksheet


class BaselineVisit(Reshaping):
    kind: Literal["baseline_visit"] = "baseline_visit"
    visit: Name  # the column that names the visits
    value: Value  # the one that is the baseline
    measurement: Name
    name: Name  # of the new column, which holds the measurement at that visit on each of the patient's rows

    @property
    def selects_by(self) -> tuple[str, ...]:
        return (self.visit,)

    @property
    def makes(self) -> Mapping[str, Sequence[str]]:
        return {self.name: [self.measurement, self.patient, self.visit]}

    @property
    def baselines(self) -> Mapping[str, str]:
        return {self.measurement: self.name}

    def narrowed(self, wanted: Collection[str]) -> Self:
        return self

    def action(self, wording: "Wording") -> str:
        when = f"{wording.label(self.visit)} was {wording.quoted(self.visit, [self.value])}"
        return f"We took {wording.label(self.measurement)} when {when} as the baseline value, and not as an outcome"

    def apply(self, sheet: "Worksheet") -> list[ScriptLine]:
        return sheet.baseline_visit(self.patient, self.visit, self.value, self.measurement, self.name)


def baselines_after(decisions: Iterable[Decision]) -> dict[str, str]:
    """For each measurement that has a baseline, its column."""
    return {name: column for each in decisions if each.is_applied for name, column in each.baselines.items()}
