"""What a check adds to the screen and to the paper.

A file in `report/checks/` defines PRESENTATION, and is registered nowhere else. As with a rule, the parameter types
of its functions say what they need: the View, or evidence. Without that evidence a function is passed over, unless
the parameter is typed `X | None`.
"""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, get_args

from modelreview.evidence import needs
from modelreview.report import checks
from modelreview.report.blocks import Block, Figure
from modelreview.report.view import View

T = TypeVar("T")
NOT_DONE = "This could not be examined in these data."


class Panel(Enum):
    """Where blocks can stand."""

    BEFORE_ESTIMATES = auto()  # step 5, which only the author sees
    AFTER_ESTIMATES = auto()
    MAIN = auto()  # the paper's main tables and figures; `view.see` cites each by its `key`
    SUPPLEMENT = auto()  # the same, for the paper's supplement alone
    OVERALL_FIT = auto()  # the folds of step 6, which are also the paper's supplement
    OVER_TIME = auto()
    EACH_VARIABLE = auto()
    ROWS = auto()
    OVERLAP = auto()
    GAPS = auto()


class Passage(Enum):
    """The paragraphs of the paper that a check can add to."""

    METHODS = auto()
    PATIENTS = auto()  # who was analysed, and for how long
    GROUPS = auto()  # the outcome in each group, before any ratio; these replace the paper's own counts or means
    RESULTS = auto()  # after the estimate
    LIMITATIONS = auto()


@dataclass(frozen=True)
class Reply:
    question: str
    sentences: Callable[..., Iterable[str]]  # without any, the question is left out
    other_topics: tuple[str, ...] = ()  # whose alarms must also be settled before the reply is sent


@dataclass(frozen=True)
class Presentation:
    evidence: type
    topic: str = ""  # of the rule that judges it
    clause: str = ""  # follows "We examined" in the methods
    applies: Callable[[Any], bool] = bool  # of the evidence: whether there was anything to examine
    blocks: Mapping[Panel, Callable[..., Iterable[Block]]] = field(default_factory=dict)
    sentences: Mapping[Passage, Callable[..., Iterable[str]]] = field(default_factory=dict)
    # Whether its methods are only of results beside the answer, which a secondary analysis does not report.
    is_extra: Callable[[View], bool] = lambda _: False
    reply: Reply | None = None
    # For a card whose chart, "kind" or "kind:name", is in no panel. Each is given the view and the name.
    charts: Mapping[str, Callable[[View, str], Figure | None]] = field(default_factory=dict)
    leads: bool = False  # step 6 shows its first figure even if no finding points to it
    rank: int = 100  # lower comes first, within a panel and among the replies


@cache
def presentations() -> tuple[Presentation, ...]:
    modules = pkgutil.iter_modules(checks.__path__, f"{checks.__name__}.")
    found = [import_module(module.name).PRESENTATION for module in modules]
    return tuple(sorted(found, key=lambda presentation: presentation.rank))


def shown_in(panel: Panel, view: View) -> Iterator[Block]:
    for presentation in presentations():
        yield from run(presentation.blocks.get(panel), view)


def written_in(passage: Passage, view: View, *, extras: bool = True) -> Iterator[str]:
    for presentation in presentations():
        if extras or not presentation.is_extra(view):
            yield from run(presentation.sentences.get(passage), view)


def methods_of_extras(view: View) -> set[str]:
    extras = (each for each in presentations() if each.is_extra(view))
    return {sentence for each in extras for sentence in run(each.sentences.get(Passage.METHODS), view)}


def run(part: Callable[..., Iterable[T]] | None, view: View) -> Iterable[T]:
    if part is None:
        return ()
    arguments = []
    for need in needs(part):
        kind, *optional = get_args(need) or (need,)
        arguments.append(view if kind is View else view.review.evidence.get(kind))
        if arguments[-1] is None and not optional:
            return ()
    return part(*arguments)
