"""What every kind of decision can do."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from modelreview.frozen import Frozen

if TYPE_CHECKING:  # a plan is read before pandas is loaded
    from modelreview.worksheet import Wording, Worksheet

IN_THE_AUDIT = "[give the reason from your audit trail, without identifying anyone]"
REASONS_TO_CHANGE = (  # a remedy gives its reason to every decision that it makes
    "A check of the model showed the need",
    "It is the same measurement in another unit",
    "It follows the protocol",
    "Clinical judgement",
    "A reviewer asked for it",
    "The first model was set up by mistake",
)
REASONS_TO_WITHDRAW = (
    "It was made by mistake",
    "The source record has since been checked",
    "It departed from the protocol",
    "A reviewer asked for it",
    "It rested on a decision that was undone",
)


def split_reason(reason: str, usual: Collection[str]) -> tuple[str, str]:
    """The usual reason that it starts with, if any, and the user's own words, which follow a colon."""
    chosen, _, own = reason.partition(": ")
    return (chosen, own) if chosen in usual else ("", reason)


class ScriptLine(NamedTuple):
    """One statement in both languages, on the table `d` and the flags `eligible`.

    In each, `{column}` stands for the column's cells, `{name}` for its name, and any other field for that entry of
    `literals`. All literals but `rows` are values of the column. `{reads[0]}` and so on stand for the cells of
    the other columns that it reads, and `{all}` for all of those, between commas.
    """

    r: str
    python: str
    column: str | None = None
    literals: Mapping[str, Any] = {}
    blind: "ScriptLine | None" = None  # the same effect without reading the column
    is_formula: bool = False  # the column is made here, and the scripts translate its formula
    reads: tuple[str | None, ...] = ()  # None is a column of blanks
    selects: bool = False  # it changes who is eligible, and so matters even if the model does not use its column


class Tally(NamedTuple):
    """Work on single records, which the methods count and do not list: "2 values were corrected"."""

    cells: frozenset[object]
    noun: str
    done: str


class Decision(Frozen):
    kind: str
    reason: str = ""
    after_results: bool = False  # made once an estimate had been seen; the paper says so
    revoked: str | None = None  # why it was taken back after the results; the analysis as first planned keeps it

    changes_model: ClassVar[bool] = False
    reshapes: ClassVar[bool] = False
    concerns_rows: ClassVar[bool] = False  # and so means nothing in a file of other patients

    @property
    def is_applied(self) -> bool:
        return self.revoked is None

    @property
    def alters_analysis(self) -> bool:
        return self.is_applied

    @property
    def is_shared(self) -> bool:
        """Whether it holds for every analysis of a review, and not only for the one in which it was made."""
        return True

    @property
    def amends_file(self) -> bool:
        """Whether it says what a cell should have held all along. Every other decision then sees that value."""
        return False

    @property
    def selects_by(self) -> tuple[str, ...]:
        """The columns whose values decide who is eligible."""
        return ()

    @property
    def edits(self) -> str | None:
        """The column whose cells it changes."""
        return None

    @property
    def declares(self) -> str | None:
        """The signature of the alarm that it closes."""
        return None

    @property
    def makes(self) -> Mapping[str, Sequence[str]]:
        """The columns that it adds or fills in, each with those that it needs for that."""
        return {}

    @property
    def baselines(self) -> Mapping[str, str]:
        """For each measurement whose first visit it sets aside, the column that holds that value."""
        return {}

    def narrowed(self, wanted: Collection[str]) -> "Decision | None":
        """As much of it as bears on these columns, for a file that may hold no others."""
        changed = [*self.makes, *filter(None, [self.edits])]
        return self if not changed or any(name in wanted for name in changed) else None

    @property
    @abstractmethod
    def usual_reasons(self) -> tuple[str, ...]:
        """Those that the forms offer. Only these reach the paper, since a typed reason may name anyone."""

    @abstractmethod
    def action(self, wording: "Wording") -> str:
        """What was done, as a sentence without its full stop."""

    def apply(self, sheet: "Worksheet") -> ScriptLine | list[ScriptLine] | None:
        """Change the worksheet, and return what does the same in a script."""
        return None

    def revise(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The new values that it gives to some of the plan's fields, which are JSON."""
        return {}

    def is_superseded_by(self, later: Iterable["Decision"]) -> bool:
        """Whether they leave nothing of it in the model."""
        return False

    def tally(self, wording: "Wording") -> Tally | None:
        return None

    def describe(self, wording: "Wording") -> str:
        """What was done, when and why."""
        when = ", after the results were seen" if self.after_results else ""
        text = f"{self.action(wording)}{when}.{self._because(self.reason, wording)}"
        if self.revoked is not None:
            text = f"First planned, and withdrawn after the results were seen: “{text}”"
            text += self._because(self.revoked, wording)
        return text

    def public_reason(self, reason: str) -> str:
        usual, own = split_reason(reason.strip(), (*self.usual_reasons, *REASONS_TO_CHANGE, *REASONS_TO_WITHDRAW))
        return usual or (IN_THE_AUDIT if own else "")

    def _because(self, reason: str, wording: "Wording") -> str:
        if not (reason := self.public_reason(reason) if wording.public else reason.strip()):
            return ""
        return f" Reason: {reason}" if reason[-1] in ".!?" else f" Reason: {reason}."
