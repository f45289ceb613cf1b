"""A new column, worked out from others by a formula."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from modelreview import words
from modelreview.decisions.base import Decision, ScriptLine
from modelreview.errors import ReviewError
from modelreview.formula import syntax
from modelreview.frozen import Frozen

if TYPE_CHECKING:
    from modelreview.worksheet import Wording, Worksheet

REASONS = (
    "It follows the protocol",
    "The file did not hold it",
    "A check of the model showed the need",
    "The first definition was a mistake",
    "A reviewer asked for it",
)
UNSAID = "by a rule that may identify people [describe it without identifying anyone]"


class NewColumn(Frozen):
    name: str = Field(max_length=200)
    formula: str
    label: str = ""
    unit: str = ""
    value_labels: dict[str, str] = Field(default={})
    words: str = ""  # for the methods, after "We derived <label> as", with columns in [brackets]

    @property
    def tree(self) -> syntax.Node:
        return syntax.parse(self.formula)

    @property
    def sources(self) -> tuple[str, ...]:
        return syntax.columns_in(self.tree)

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if not self.name.strip():
            raise ReviewError("Give the new column a name.")
        if self.name in self.sources:
            raise ReviewError(f"'{self.name}' cannot be worked out from itself. Give the new column another name.")
        return self


class Derive(NewColumn, Decision):
    kind: Literal["derive"] = "derive"
    more: tuple[NewColumn, ...] = ()  # further columns, made by the same action

    @property
    def columns(self) -> tuple[NewColumn, ...]:
        return (self, *self.more)

    @property
    def usual_reasons(self) -> tuple[str, ...]:
        return REASONS

    @property
    def makes(self) -> Mapping[str, Sequence[str]]:
        return {column.name: column.sources for column in self.columns}

    def narrowed(self, wanted: Collection[str]) -> "Derive | None":
        names = lineage({column.name: column for column in self.columns}, wanted)
        kept = [{name: getattr(c, name) for name in NewColumn.model_fields} for c in self.columns if c.name in names]
        return self.but(**kept[0], more=kept[1:]) if kept else None

    def action(self, wording: "Wording") -> str:
        made = {column.name: column.label or column.name for column in self.columns}
        names = {name: wording.label(name) for name in wording.table.columns} | made

        def defined(column: NewColumn) -> str:
            if wording.withholds(column):
                return f"{made[column.name]} {UNSAID}"
            unit = f", in {column.unit}," if column.unit else ""
            how = syntax.with_names(column.words, names) or " ".join(column.formula.split()).lstrip("= ")
            return f"{made[column.name]}{unit} as {how}"

        return f"We derived {'; and '.join(map(defined, self.columns))}"

    def apply(self, sheet: "Worksheet") -> list[ScriptLine]:
        for column in self.columns:
            sheet.derive(column)
        return [ScriptLine("", "", column.name, is_formula=True) for column in self.columns]


def new_columns(decisions: Iterable[Decision]) -> dict[str, NewColumn]:
    """By name, in the order made."""
    return {c.name: c for d in decisions if isinstance(d, Derive) and d.is_applied for c in d.columns}


def own_follow_ups(decisions: Iterable[Decision]) -> dict[str, NewColumn]:
    """For each status that was made together with a time, that time."""
    made = (d for d in decisions if isinstance(d, Derive) and d.is_applied and d.unit)
    return {status.name: time for time in made for status in time.more if status.value_labels}


def lineage(made: Mapping[str, NewColumn], names: Iterable[str]) -> tuple[str, ...]:
    """These columns, and then all that they were made from, at any remove."""
    found = list(dict.fromkeys(names))
    for name in found:
        found += [source for source in (made[name].sources if name in made else ()) if source not in found]
    return tuple(found)


def require_order(decisions: Collection[Decision]) -> None:
    """Refuse a loop, a column that is read before it is made, and a correction of one that is made."""
    made = new_columns(decisions)
    for name in (d.edits for d in decisions if d.is_applied and d.amends_file and d.edits in made):
        sources = words.listing(f"'{source}'" for source in made[name or ""].sources)
        raise ReviewError(f"'{name}' is worked out from {sources}. Correct the value there, and it will follow.")
    for place, column in enumerate(made.values()):
        for source in set(column.sources).intersection(list(made)[place:]):
            if column.name in lineage(made, [source]):
                loop = [f"'{name}'" for name in made if {name, column.name} <= _loop_through(made, name)]
                raise ReviewError(f"{words.listing(loop)} are each worked out from another. Break the loop.")
            raise ReviewError(f"'{column.name}' needs '{source}', which is made later. Make '{source}' first.")


def _loop_through(made: Mapping[str, NewColumn], name: str) -> set[str]:
    return {other for other in lineage(made, made[name].sources) if name in lineage(made, [other])}
