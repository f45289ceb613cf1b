"""One of the review's own results, with what a draft would have to say beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from modelreview.manuscript.labels import Scale
from modelreview.manuscript.quotes import Quote, Role, Statistic


@dataclass(frozen=True)
class Among:
    """The patients that a summary is of."""

    variable: str | None = None  # None for everyone
    level: str = ""
    name: str = field(default="all", compare=False)
    size: int = field(default=0, compare=False)


@dataclass(frozen=True, eq=False)
class Fact:
    name: str  # "the adjusted odds ratio for smoking (yes vs no)"; it identifies nobody
    statistic: Statistic | None
    values: Mapping[Role, float]
    variable: str | None = None
    level: str = ""  # the category that is counted or compared
    reference: str = ""  # and the one that it is compared with
    among: Among | None = None
    scale: Scale | None = None
    adjusted: bool | None = None
    step: float | None = None
    is_usual: bool = False  # what a draft most likely means by these labels, and so what a comment may quote
    is_answer: bool = False  # of an exposure
    is_weighted: bool = False  # of an analysis by propensity weights, or of one of its stress tests
    is_size: bool = False  # of the study, or of one of its groups
    mistaken: str = ""  # where it is a slip unless the draft says what it is: a "standard error" or a "logarithm"
    printed: Quote | None = None  # where it was read from the report, and is known only as rounded there
