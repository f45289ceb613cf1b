"""The lines of Table 1 that describe one column: counts, or a mean or median."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import Cohort, distinct, is_categorical
from modelreview.cohort.categories import has_few_whole_values
from modelreview.cohort.naming import AFFIRMATIVE
from modelreview.report.blocks import INDENT
from modelreview.report.paper.suppression import hidden_levels
from modelreview.reviewing import Review
from modelreview.screening import suspect_values
from modelreview.small_counts import WITHHELD
from modelreview.stats.grouping import SMALLEST_GROUP
from modelreview.stats.summaries import Weighted, level_totals, mean_difference, share_difference
from modelreview.tables import Column

MOST_LISTED_LEVELS = 20
MOST_POINTS = 5  # a score with no more is described by its counts, even if the model takes it as an amount
SKEWED = 1.0  # beyond this skewness, a median describes a column better than a mean
MEAN = ("mean (SD)", "SD, standard deviation.")
MEDIAN = ("median (IQR)", "IQR, interquartile range.")


@dataclass(frozen=True)
class TableLine:
    label: str
    cells: tuple[str, ...] = ()  # for everyone, and then for each group; none in a heading
    differences: tuple[float, ...] = ()  # before and after any propensity weighting
    legend: str = ""  # of an abbreviation or a mark in it


@dataclass(frozen=True)
class Described:
    """Every array has a value for each row used. Rows of cases and controls together come twice, once for each."""

    review: Review
    columns: tuple[Mask, ...]  # everyone, and then each group
    sizes: Floats
    weights: Floats
    balancing: Floats | None  # the weights with the propensity's
    counted: str = "n"  # what the sizes are: a number of rows or patients, or person-years

    def cells(self, name: str) -> pd.Series:
        cells = self.review.cohort.cells(name)
        return pd.concat([cells] * (len(self.sizes) // len(cells)))

    def heading(self, name: str, rows: Mask) -> str:
        size = f"{self.sizes @ rows:,.0f}"
        return f"{name} (n\u00a0=\u00a0{size})" if self.counted == "n" else f"{name} ({size} {self.counted})"

    def spread(self, values: Floats, rows: Mask, weights: Floats | None = None) -> Weighted:
        known = rows & ~np.isnan(values)
        return Weighted(values[known], self.sizes[known], (self.weights if weights is None else weights)[known])

    def hidden(self, codes: Ints, levels: int) -> Mask:
        """For each level, and last for a missing value. Those in no group can be counted by subtraction."""
        everyone, *groups = self.columns
        ungrouped = everyone & ~np.logical_or.reduce(groups) if groups else everyone
        counts = [level_totals(codes[rows], levels, self.sizes[rows]) for rows in (*groups, ungrouped)]
        return hidden_levels(np.transpose(counts), self.review.cohort.plan.suppress_below)

    def differences(self, between: Callable[[Mask, Mask, Floats], float]) -> tuple[float, ...]:
        """The largest between any two groups."""
        pairs = list(combinations(self.columns[1:], 2))
        kinds = [self.weights] if self.balancing is None else [self.weights, self.balancing]
        return tuple(float(np.max([between(*pair, weights) for pair in pairs])) for weights in kinds if pairs)


def listed_levels(review: Review, name: str) -> list[float | str]:
    """Empty for a measurement."""
    cohort, plan = review.cohort, review.cohort.plan
    levels = cohort.table.column(name).in_order(distinct(cohort.cells(name)))
    if name == plan.outcome and len(levels) > 2:
        is_status = review.fit.design.outcome.event or name in plan.order or cohort.table.column(name).kind == "text"
        return list(levels) if is_status else []
    is_a_short_scale = (
        len(levels) <= MOST_POINTS and has_few_whole_values(cohort.cells(name)) and name not in plan.exposures
    )
    is_grouped = name in plan.strata or len(levels) <= 2 or is_a_short_scale or is_categorical(cohort.table, plan, name)
    return list(levels) if is_grouped else []


def lines_of(table: Described, name: str) -> Iterator[TableLine]:
    cohort = table.review.cohort
    column, cells, levels = cohort.table.column(name), table.cells(name), listed_levels(table.review, name)
    label = words.capital(column.label)
    if column.kind == "date":
        yield TableLine(f"{label} [withheld: a date can identify a patient]")
    elif not levels and cohort.identifies(name, as_amount=True):  # a median is somebody's value
        yield TableLine(f"{label} [withheld: its values look like record numbers]")
    elif not levels:
        yield from _measurement(table, column, cells.to_numpy(float))
    elif cohort.identifies(name) or len(levels) > MOST_LISTED_LEVELS:
        yield TableLine(f"{label}, number of groups", tuple(f"{cells[rows].nunique():,}" for rows in table.columns))
    else:
        codes = pd.Index(levels, dtype=object).get_indexer(pd.Index(cells, dtype=object))
        yield from _categories(table, label, [words.capital(column.show(level)) for level in levels], codes)


def _doubt(cohort: Cohort, name: str) -> str:
    """A column outside the model has not been through the data check."""
    if name in cohort.plan.variables:
        return ""
    if cohort.unreadable(name):
        return " [some entries are not numbers, and are counted as missing]"
    suspects = suspect_values({name: cohort.cells(name).to_numpy(float)})
    return (
        " [check this column: a value looks mistyped, or like a code for unknown]"
        if any(s.strong for s in suspects)
        else ""
    )


def _categories(table: Described, label: str, names: list[str], codes: Ints) -> Iterator[TableLine]:
    def totals(rows: Mask, weights: Floats) -> Floats:
        return level_totals(codes[rows], len(names), weights[rows])

    def shares(rows: Mask, weights: Floats = table.weights) -> Floats:
        known = totals(rows, weights)[:-1]
        return known / known.sum() if known.any() else known * np.nan

    def between(first: Mask, second: Mask, weights: Floats, level: int | None = None) -> float:
        which = slice(None) if level is None else slice(level, level + 1)
        gap = shares(first, weights) - shares(second, weights)
        return share_difference(shares(first)[which], shares(second)[which], gap[which])

    hidden, decimals = table.hidden(codes, len(names)), 1 if table.sizes @ table.columns[0] >= 100 else 0
    counts, percents = zip(*((totals(rows, table.sizes), 100 * shares(rows)) for rows in table.columns), strict=True)

    def line(title: str, level: int) -> TableLine:
        if hidden[level]:
            return _withheld(table, title)
        cells = [f"{each[level]:,.0f}" for each in counts]
        if level < len(names) and not hidden[-1]:  # or its denominator would give the number missing
            parts = zip(cells, (each[level] for each in percents), strict=True)
            cells = [f"{n} ({percent:.{decimals}f})" if math.isfinite(percent) else n for n, percent in parts]
        return TableLine(title, tuple(cells))

    title = f"{label}, {table.counted}{'' if hidden[-1] else ' (%)'}"
    differences = () if hidden.any() else table.differences(between)
    if sorted(name.casefold() for name in names) in (["no", "yes"], ["false", "true"]):
        present = int(names[1].casefold() in AFFIRMATIVE)
        yield _withheld(table, title) if hidden[:2].any() else replace(line(title, present), differences=differences)
    elif table.balancing is not None and differences:  # level by level, as the balance is judged
        yield TableLine(title)
        for level, name in enumerate(names):
            yield replace(line(INDENT + name, level), differences=table.differences(partial(between, level=level)))
    else:
        yield TableLine(title, differences=differences)
        yield from (line(INDENT + name, level) for level, name in enumerate(names))
    if counts[0][-1]:
        yield line(f"{INDENT}Missing, {table.counted}", len(names))


def _withheld(table: Described, title: str) -> TableLine:
    below = table.review.cohort.plan.suppress_below
    legend = f"{WITHHELD} Withheld, as it is a count below {below} or would let one be worked out."
    return TableLine(title, (WITHHELD,) * len(table.columns), legend=legend)


def _measurement(table: Described, column: Column, values: Floats) -> Iterator[TableLine]:
    title = words.capital(column.title) + _doubt(table.review.cohort, column.name)
    everyone = table.spread(values, table.columns[0])
    mark = "" if all(map(column.reads_as_year, np.unique(everyone.values))) else ","
    spread, is_skewed = math.sqrt(everyone.variance), abs(everyone.skewness) > SKEWED
    decimals = summary_decimals(spread) if spread > 0 else 0
    fewest = max(SMALLEST_GROUP, table.review.cohort.plan.suppress_below or 0)

    def summary(each: Weighted) -> str:
        if each.count < fewest:
            return "–"
        figures = each.quantiles((0.5, 0.25, 0.75)) if is_skewed else (each.mean, math.sqrt(each.variance))
        places = 0 if is_skewed and (everyone.values % 1 == 0).all() else decimals
        centre, *about = (words.fixed(figure, places, mark) for figure in figures)
        return f"{centre} ({' to '.join(about)})"

    def between(first: Mask, second: Mask, weights: Floats) -> float:
        gap = table.spread(values, first, weights).mean - table.spread(values, second, weights).mean
        one, other = table.spread(values, first), table.spread(values, second)
        return mean_difference(one, other, gap) if min(one.count, other.count) >= fewest else math.nan

    statistics, legend = MEDIAN if is_skewed else MEAN
    cells = tuple(summary(table.spread(values, rows)) for rows in table.columns)
    yield TableLine(f"{title}, {statistics}", cells, table.differences(between), legend)
    if (absent := np.isnan(values) & table.columns[0]).any():
        counts = tuple(f"{table.sizes @ (absent & rows):,.0f}" for rows in table.columns)
        is_hidden = table.hidden(-np.isnan(values).astype(np.int64), 1).any()
        missing = f"{INDENT}Missing, {table.counted}"
        yield _withheld(table, missing) if is_hidden else TableLine(missing, counts)


def summary_decimals(spread: float) -> int:
    """For a mean and its standard deviation."""
    return max(words.decimals_for(spread, 2), 1 if spread < 30 else 0)
