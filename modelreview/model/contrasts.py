"""The comparisons that answer the question, in units that a clinician would say aloud."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

from scipy import special

from modelreview import words
from modelreview.model.terms import Spread, Term, Variable

IQR_PER_SD = 1.349
STEP_UP_TO_SDS = 1.3
MOST_CROSSED = 64  # comparisons for one variable, over every combination of the variables that it interacts with


@dataclass(frozen=True)
class Contrast:
    """The change in the linear predictor as a variable goes from `low` to `high`, times `factor`.

    Stated in the variable's own values, it means the same in a refit that codes the variable otherwise.
    """

    variable: str
    label: str  # the variable's label
    comparison: str  # "Yes vs No", "per 10 years"
    low: float
    high: float
    factor: float = 1.0
    within: tuple[tuple[str, float], ...] = ()  # the values of the variables that it interacts with
    step: float | None = None  # for a straight line: the rise that the estimate is for, from whatever value
    period_end: float | None = None  # where each period of follow-up has its own answer
    is_to_an_end: bool = False  # of a curve, from its median

    @property
    def title(self) -> str:
        return f"{self.label} ({self.comparison})"

    @property
    def phrase(self) -> str:
        """The title for mid-sentence."""
        return f"{words.lower(self.label)} ({self.versus})"

    @property
    def landmarks(self) -> tuple[str, str]:
        """What `low` and `high` are, for a measurement that is no straight line."""
        if not self.is_to_an_end:
            return "lower quartile", "upper quartile"
        return "median", "90th centile" if self.high > self.low else "10th centile"

    @property
    def versus(self) -> str:
        """The comparison for mid-sentence."""
        return " vs ".join(map(words.lower, self.comparison.split(" vs ")))


@dataclass(frozen=True)
class Estimate:
    """On the link scale. NaN throughout where the data cannot give one."""

    estimate: float = math.nan
    se: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    p: float = math.nan

    @classmethod
    def wald(cls, estimate: float, se: float, df: float) -> "Estimate":
        margin = float(special.stdtrit(df, 0.975)) * se
        p = float(2 * special.stdtr(df, -abs(estimate) / se)) if se else math.nan
        return cls(estimate, se, estimate - margin, estimate + margin, p)

    @property
    def exists(self) -> bool:
        return math.isfinite(self.estimate)

    def covers(self, value: float) -> bool:
        return self.ci_low <= value <= self.ci_high


def count_asked(contrasts: Iterable[Contrast]) -> int:
    """The points on one curve count as one comparison."""
    return sum(not contrast.is_to_an_end for contrast in contrasts)


def contrasts_of(variable: Variable, terms: tuple[Term, ...], step: float | None, *, ends: bool) -> list[Contrast]:
    """Each comparison for the variable, within each group of the variables that it interacts with."""
    modifiers = [
        other
        for term in terms
        if variable.name in term.names
        for other in term.variables
        if other.name != variable.name
    ]
    found, comparisons = [], _comparisons(variable, step)
    settings = _settings(list(map(_landmarks, modifiers)), len(comparisons))
    if ends and variable.is_curved:
        comparisons += _to_each_end(variable)
    for values in settings:
        pairs = list(zip(modifiers, values, strict=True))
        where = "".join(f", where {other.phrase} is {other.roughly(value)}" for other, value in pairs)
        within = tuple((other.name, value) for other, value in pairs)
        found += [replace(each, comparison=each.comparison + where, within=within) for each in comparisons]
    periods = next((term.periods for term in terms if term.names == (variable.name,)), None)
    if periods is None:
        return found
    named = zip(periods.ends, periods.names, strict=True)
    return [replace(c, comparison=f"{c.comparison}, {name}", period_end=end) for end, name in named for c in found]


def _settings(choices: list[tuple[float, ...]], comparisons: int) -> list[tuple[float, ...]]:
    """Where the combinations are too many, one modifier at a time leaves its first value.

    Nothing is lost: products have two variables, so the modifiers' effects add up.
    """
    if comparisons * math.prod(map(len, choices)) <= MOST_CROSSED:
        return list(product(*choices))
    first = tuple(values[0] for values in choices)
    others = ((*first[:at], value, *first[at + 1 :]) for at, values in enumerate(choices) for value in values[1:])
    return [first, *others]


def sensible_step(spread: Spread) -> float:
    """The largest of ... 0.5, 1, 5, 10 ... that is not much above the variable's spread."""
    most = STEP_UP_TO_SDS * (spread.quartiles[2] - spread.quartiles[0]) / IQR_PER_SD
    power = 10.0 ** math.floor(math.log10(most))
    step = 5 * power if 5 * power <= most else power
    return max(step, 1.0) if spread.whole else step


def _landmarks(variable: Variable) -> tuple[float, ...]:
    if variable.spread is None or not variable.is_continuous:
        return variable.groups
    return variable.spread.quartiles[0], variable.spread.quartiles[2]


def _to_each_end(variable: Variable) -> list[Contrast]:
    """The quartiles of a U-shaped curve can be level with each other, however steep its sides."""
    assert variable.spread is not None
    middle, shown = variable.typical, variable.roughly
    return [
        Contrast(variable.name, variable.label, f"{shown(end)} vs {shown(middle)}", middle, end, is_to_an_end=True)
        for end in variable.spread.ends
        if shown(end) != shown(middle) and {middle, end} != set(_landmarks(variable))
    ]


def _comparisons(variable: Variable, step: float | None) -> list[Contrast]:
    (low, *others), names = _landmarks(variable), (variable.name, variable.label)
    if variable.spread is None or not variable.is_continuous or variable.transform:
        return [Contrast(*names, f"{variable.roughly(high)} vs {variable.roughly(low)}", low, high) for high in others]
    step = step or sensible_step(variable.spread)
    per = f"per {words.step(step, variable.column.unit)}"
    return [Contrast(*names, per, low, others[0], step / (others[0] - low), step=step)]
