"""How a column enters the model: as a number, a curve or a set of categories, alone or in a product."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints, sorted_quantiles
from modelreview.cohort import distinct, recognises
from modelreview.cohort.categories import usual_reference
from modelreview.decisions import Value
from modelreview.errors import ReviewError
from modelreview.plan import Transform
from modelreview.tables import Column

KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)
SPLINE_NEEDS_VALUES = 5
PERIOD_END = "\0period"  # among a design's values; no column can have this name


@dataclass(frozen=True)
class Spread:
    """What a column of numbers looks like among the rows first analysed."""

    distinct: int
    low: float
    high: float
    quartiles: tuple[float, float, float]
    ends: tuple[float, float]  # the outer deciles
    knots: tuple[float, ...]
    whole: bool

    @classmethod
    def of(cls, values: Floats, sizes: Floats | None = None) -> "Spread":
        """Where rows are groups with these sizes, the quantiles are those of their members."""
        ordered = np.sort(values)
        distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
        shares = (0.25, 0.5, 0.75, 0.1, 0.9, *KNOT_QUANTILES)
        first, median, third, bottom, top, *knots = (
            sorted_quantiles(ordered, shares)
            if sizes is None
            else np.quantile(values, shares, weights=sizes, method="inverted_cdf")
        ).tolist()
        if len(set(knots)) < 3:  # most rows share one value
            knots = sorted_quantiles(distinct, KNOT_QUANTILES).tolist()
        if first == third:
            first, third = sorted_quantiles(distinct, (0.25, 0.75)).tolist()
        low, high, whole = float(ordered[0]), float(ordered[-1]), bool((distinct == np.rint(distinct)).all())
        return cls(len(distinct), low, high, (first, median, third), (bottom, top), tuple(sorted(set(knots))), whole)


@dataclass(frozen=True, eq=False)
class Variable:
    """A frozen coding, so that refits and new data get the same levels and knots.

    The values of a category are positions in `levels`.
    """

    column: Column
    levels: tuple[Value, ...] = ()
    reference: int = 0
    spread: Spread | None = None
    transform: Transform | None = None

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def label(self) -> str:
        return self.column.label

    @property
    def phrase(self) -> str:
        return self.column.phrase

    @property
    def is_continuous(self) -> bool:
        return self.spread is not None and self.spread.distinct > 2

    @property
    def is_curved(self) -> bool:
        """So that its effect can change direction, as one on a log scale cannot."""
        return self.transform in ("spline", "quadratic")

    @property
    def typical(self) -> float:
        if self.spread is None:
            return self.reference
        return self.spread.quartiles[1] if self.is_continuous else self.spread.low

    @property
    def groups(self) -> tuple[float, ...]:
        """The values that define groups of patients, the reference first; none for a continuous number."""
        if self.spread is None:
            return (self.reference, *self._others)
        return () if self.is_continuous else (self.spread.low, self.spread.high)

    @cached_property
    def _others(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level != self.reference]

    @cached_property
    def parts(self) -> tuple[str | None, ...]:
        """A name for each of its columns in the model."""
        if self.spread is None:
            return tuple(self.show(level) for level in self._others)
        if self.transform == "quadratic":
            return (None, "squared")
        if self.transform == "spline":
            return (None, *(f"spline {part}" for part in range(2, len(self.spread.knots))))
        return (None,)

    def show(self, value: float) -> str:
        return self.column.show(value) if self.spread else self.column.level_name(self.levels[int(value)])

    def level(self, value: float) -> Value:
        """One of `groups`, as the table holds it."""
        return value if self.spread else self.levels[int(value)]

    def roughly(self, value: float) -> str:
        """For a quartile, which has more digits than were measured."""
        if self.spread is None or not self.is_continuous:
            return self.show(value)
        return self.show(round(value, words.decimals_for(self.spread.quartiles[2] - self.spread.quartiles[0])))

    def values_in(self, cells: pd.Series) -> Floats:
        """Cells as the numbers that `encode` takes. A level that the model has not seen becomes NaN."""
        if self.spread is not None:
            return cells.to_numpy(float)
        positions = pd.Index(self.levels).get_indexer(cells)
        return np.where(positions < 0, np.nan, positions)

    def admitting(self, cells: pd.Series) -> "Variable":
        """With any new levels among these cells added after the known ones."""
        if self.spread is None:
            return replace(self, levels=tuple(dict.fromkeys([*self.levels, *cells.unique().tolist()])))
        if self.transform == "log":
            require_positive(self.column, cells)
        return self

    def encode(self, values: Floats) -> list[Floats]:
        if self.spread is None:
            return [(values == level).astype(float) for level in self._others]
        if self.transform == "log":
            return [np.log(values)]
        if self.transform == "quadratic":
            return [values, values * values]
        if self.transform == "spline":
            return [values, *spline_bends(values, self.spread.knots)]
        return [values]

    def curved(self) -> "Variable":
        """With the most flexible curve that its values allow."""
        assert self.spread is not None
        return replace(self, transform="spline" if self.spread.distinct >= SPLINE_NEEDS_VALUES else "quadratic")


def spline_bends(values: Floats, knots: tuple[float, ...]) -> Floats:
    """The non-linear columns of a restricted cubic spline, scaled as in R's rms; one in each row."""
    *inner, before_last, last = knots
    gap, scale = last - before_last, (last - knots[0]) ** 2
    weights = [
        [*((other == knot) / scale for other in inner), (knot - last) / gap / scale, (before_last - knot) / gap / scale]
        for knot in inner
    ]
    beyond = values - np.array(knots)[:, None]
    np.maximum(beyond, 0, out=beyond)
    beyond *= beyond * beyond
    return np.array(weights) @ beyond


@dataclass(frozen=True)
class Periods:
    """Follow-up, cut at some times. A cut belongs to the earlier period."""

    cuts: tuple[float, ...]  # rising
    moments: tuple[str, ...]  # the same in words

    @property
    def ends(self) -> tuple[float, ...]:
        return (*self.cuts, np.inf)

    @property
    def names(self) -> tuple[str, ...]:
        between = (f"between {start} and {end}" for start, end in pairwise(self.moments))
        return (f"up to {self.moments[0]}", *between, f"after {self.moments[-1]}")

    def of(self, times: Floats) -> Ints:
        return np.searchsorted(self.cuts, times)

    def joined(self, other: "Periods") -> "Periods":
        moments = dict(zip(self.cuts + other.cuts, self.moments + other.moments, strict=True))
        return Periods(tuple(sorted(moments)), tuple(moments[cut] for cut in sorted(moments)))


@dataclass(frozen=True, eq=False)
class Term:
    """One variable, or the product of two. Its columns are tested and judged together."""

    variables: tuple[Variable, ...]
    periods: Periods | None = None  # in each of which it has its own coefficients

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def name(self) -> str:
        return ":".join(self.names)

    @property
    def label(self) -> str:
        return " × ".join(variable.label for variable in self.variables)

    @cached_property
    def parts(self) -> tuple[str | None, ...]:
        combinations = product(*(variable.parts for variable in self.variables))
        parts = tuple(":".join(filter(None, combination)) or None for combination in combinations)
        if not self.periods:
            return parts
        return tuple(f"{part}, {period}" if part else period for period in self.periods.names for part in parts)

    def encode(self, values: Mapping[str, Floats]) -> list[Floats]:
        first, *others = (variable.encode(values[variable.name]) for variable in self.variables)
        columns = [a * b for a, b in product(first, others[0])] if others else first
        if not self.periods:
            return columns
        which = self.periods.of(values[PERIOD_END])
        return [column * (which == period) for period in range(len(self.periods.ends)) for column in columns]


def category(column: Column, cells: pd.Series, reference: Value | None) -> Variable:
    levels = distinct(cells)
    usual = usual_reference(column, levels)
    if column.value_labels:
        order = {code: place for place, code in enumerate(column.value_labels)}
        levels.sort(key=lambda level: order.get(words.code(level), len(order)))
    levels = column.in_order(levels)
    if reference is None:
        return Variable(column, tuple(levels), levels.index(usual))
    for place, level in enumerate(levels):
        if recognises(column, level, reference):
            return Variable(column, tuple(levels), place)
    choices = words.listing(map(column.level_name, levels), last="or")
    raise ReviewError(
        f"No row used has '{words.code(reference)}' in '{column.name}', so it cannot be the reference. Choose "
        f"{choices}."
    )


def number(column: Column, cells: pd.Series, transform: Transform | None, sizes: Floats | None = None) -> Variable:
    spread = Spread.of(cells.to_numpy(), sizes)
    if transform == "log":
        require_positive(column, cells)
    needed = {"quadratic": 3, "spline": SPLINE_NEEDS_VALUES}.get(transform or "", 0)
    if spread.distinct < needed:
        raise ReviewError(
            f"'{column.name}' has only {words.count(spread.distinct, 'different value')}, too few for a {transform} "
            "curve. Leave it as it is, or treat it as categories."
        )
    return Variable(column, spread=spread, transform=transform)


def require_positive(column: Column, cells: pd.Series) -> None:
    if (cells <= 0).any():
        raise ReviewError(
            f"'{column.name}' is zero or negative in {words.rows(cells.index[cells <= 0])}, and such values have "
            "no logarithm. Correct them, or do not use a log scale."
        )
