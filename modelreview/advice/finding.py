"""One piece of advice. All of its text is plain text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from modelreview import words
from modelreview.decisions import Decision
from modelreview.errors import Offer
from modelreview.evidence import Evidence
from modelreview.model.analysis import Refit
from modelreview.model.variations import Variation
from modelreview.plan import Plan

# Causes come before their symptoms.
TOPICS = (
    "data",
    "design",
    "separation",
    "sample_size",
    "collinearity",
    "independence",
    "missing",
    "adjustment",
    "selection",
    "influence",
    "curvature",
    "hazards",
    "proportional_odds",
    "dispersion",
    "spread",
    "normality",
    "calibration",
    "interaction",
    "positivity",
    "confounding",
    "validation",
    "fragility",
)
IN_METHODS = ("missing", "selection")  # their `paper` says what was done, and so stays true once declared
# After a fault about what a row is, the paper cannot call rows patients. After one about IDs, it cannot count those.
Disputed = Literal["rows", "ids"]


class Level(StrEnum):
    """Gravest first."""

    FIX = "fix"
    CHECK = "check"
    NOTE = "note"
    UNCHECKED = "unchecked"
    CLEAR = "clear"

    @property
    def is_alarm(self) -> bool:
        return self in (Level.FIX, Level.CHECK)

    @property
    def is_raised(self) -> bool:
        """An alarm or a note: something was seen."""
        return self.is_alarm or self is Level.NOTE

    @property
    def reads(self) -> str:
        return _READS[self]


_READS = {
    Level.FIX: "Fix before you submit",
    Level.CHECK: "Look into this",
    Level.NOTE: "Worth a sentence",
    Level.UNCHECKED: "Could not be checked",
    Level.CLEAR: "Nothing detected",
}


@dataclass(frozen=True)
class NamedTime:
    """A time in a remedy that is the user's to choose."""

    asks: str
    suggested: float
    remedy_at: Callable[[float], "Remedy"]


@dataclass(frozen=True)
class Remedy:
    """A change to the plan that the user can apply with a reason: `applied(plan, reason)`."""

    label: str  # on the button: "Model age with a spline"
    summary: str  # after "we": "modelled age with a spline"
    fields: dict[str, Any]
    time: NamedTime | None = field(default=None, compare=False)  # `summary` and `fields` are for the suggested one
    makes: Decision | None = None  # a new column that the fields name; with no fields, it is the whole remedy

    def applied(self, plan: Plan, reason: str) -> Plan:
        if self.makes:
            plan = plan.deciding(self.makes.but(reason=reason, after_results=True))
            if not self.fields and reason.strip():  # without a reason, it is refused below
                return plan
        return plan.changing(self.summary, self.fields, reason, follows=bool(self.makes and self.makes.reshapes))


@dataclass(frozen=True)
class Finding:
    """`title` and `paper` never hold a row number, a patient's ID or a row's value, so a manuscript can use them."""

    level: Level
    title: str
    saw: str
    changes: str = ""  # does it change your answer?
    do: str = ""
    paper: str = ""
    limitation: str = field(default="", compare=False, kw_only=True)  # for the paper, once declared
    details: tuple[str, ...] = ()  # test names and p-values, for a fold
    variables: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    refits: tuple[Refit, ...] = ()  # these go into the forest plot
    alike: tuple[int, ...] = field(default=(), compare=False, kw_only=True)  # estimates whose parts agree, by place
    statistics: dict[str, object] = field(default_factory=dict, compare=False)  # that the rule asked for itself
    remedies: tuple[Remedy, ...] = ()
    offers: tuple[Offer, ...] = field(default=(), compare=False, kw_only=True)  # new columns that would help
    chart: str | None = None  # the key of the figure that shows it
    unanswerable: bool = False  # no other analysis of these data would mend it
    allowed_for: bool = field(default=False, compare=False, kw_only=True)  # by the plan's errors, if it is there at all
    hides_errors: bool = False  # its remedy would mask a data error or separation
    subject: str = field(default="", compare=False)  # tells apart a rule's findings about the same variables
    rows_dwindle: bool = field(default=False, compare=False)  # as time passes, so a declaration cannot rest on them
    unknown_because: str = field(default="", compare=False)  # a reason to blank its cells all at once
    asks_if_it_happened: bool = field(default=False, compare=False, kw_only=True)  # its rows lack an event's date
    doubted: Refit | None = field(default=None, compare=False)  # short of an alarm, it keeps the verdict provisional
    doubt: str = field(default="", compare=False)  # the same, as a sentence after the title, where no one refit says it
    resolved: Variation | None = field(default=None, compare=False)  # what deals with this cause
    # For a fault that no refit mends: the topics that it sets off, each for these variables or, with none, for any.
    symptoms: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False, kw_only=True)
    p: float = field(default=1.0, compare=False)  # of the test behind it, to weigh causes that compete
    if_blamed: "Finding | None" = field(default=None, compare=False)  # the alarm it becomes if it explains another
    # The engine fills in the rest.
    id: str = field(default="", compare=False)  # unique in a review; two findings can have one title
    obstacle: str = field(default="", compare=False)  # why the rule could not run: "there are too few events"
    rule: str = ""
    topic: str = ""
    disputes: Disputed | None = field(default=None, compare=False, kw_only=True)
    declared: bool = False  # an alarm that the user closed by declaring it
    part_of: "Finding | None" = None  # the card that explains this one
    lingers: bool = field(default=False, compare=False, kw_only=True)  # a lesser finding outlasts that cause
    explains: tuple[str, ...] = ()  # the titles of the findings that this one explains

    def __post_init__(self) -> None:
        # Any of these may open with a label, which is written for mid-sentence.
        for name in ("title", "saw", "changes", "do", "paper", "limitation", "doubt"):
            object.__setattr__(self, name, words.capital(getattr(self, name)))
        object.__setattr__(self, "details", tuple(map(words.capital, self.details)))

    @property
    def is_fault(self) -> bool:
        """An alarm, open or declared. Declaring it changes nothing that the evidence shows."""
        return self.level.is_alarm or self.declared

    @property
    def status(self) -> str:
        return "Declared" if self.declared else "Allowed for" if self.allowed_for else self.level.reads

    @property
    def as_limitation(self) -> str:
        """`paper` will not do, since it may describe a remedy that was not taken."""
        return self.limitation or f"{self.title}, and we did not change the analysis for this."

    def is_part_of(self, other: "Finding") -> bool:
        return self.part_of is not None and self.part_of.id == other.id


@dataclass(frozen=True)
class Earlier:
    """The findings of the rules that ran before this one."""

    findings: tuple[Finding, ...]
    # Where all that they raised is errors in the data: the evidence without those, which takes a refit.
    without_errors: Callable[[], Evidence | None] = lambda: None
