"""Values cut off from the rest of their column by a gap, and the slips of the pen that would explain them.

Gaps are tested on a log scale, against the column's own tail. Skewed and heavy-tailed measurements have long
tails on that scale too, so their extremes pass.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammainc

from modelreview.arrays import Floats, Mask
from modelreview.screening.frequencies import MEASURED_VALUES, TAIL_ROWS, Explanation, Frequencies

ORDINARY_P = 0.05
SHOWN_P = 0.004
EXPLAINED_P = 5e-4  # strong, if a code or a slip accounts for the value
UNEXPLAINED_P = 1e-6  # strong with no explanation
FEWEST_ROWS = 8  # fewer have no distribution to speak of
MOST_OUTLYING = 0.1  # of the rows; a larger group is a second peak
FEWEST_STEPS = 2.5  # a gap skips at least two values that could have been recorded
SMALLEST_GAP = math.log(1.3)
STRONG_GAP = math.log(2)  # real subgroups reach twice the next value, however tight the rest are
NARROW = 1.65  # ratio of the quartiles; in a wider column, a tenth of anything looks ordinary
BEYOND_FENCE = 0.0035  # the share of a normal distribution beyond each of Tukey's fences
TYPED_DECIMALS, SINGLE_PRECISION = 3, 2e-7  # nobody types more, though some formats store more
THIN = 0.25 / 3  # of the rows; an even spread would put half of the lowest quarter below half the lower quartile

SLIPS = {
    -1.0: "typed with the wrong sign",
    10.0: "ten times too large",
    0.1: "ten times too small",
    100.0: "a hundred times too large",
    0.01: "a hundred times too small",
    1000.0: "a thousand times too large",
    0.001: "a thousand times too small",
}


@dataclass(frozen=True, eq=False)
class Bulk:
    """The ordinary values of a column, against which any other is tested."""

    counted: Frequencies

    @cached_property
    def _unit(self) -> float:
        sizes = self.counted[self.counted.values != 0]
        return max(map(abs, sizes.quartiles)) / 10 if len(sizes) else 1.0

    def log(self, values: Floats) -> Floats:
        """The inverse hyperbolic sine: a log of values of the column's size, and linear near zero."""
        return np.arcsinh(values / self._unit)

    @cached_property
    def logs(self) -> Frequencies:
        return Frequencies(self.log(self.counted.values), self.counted.counts)

    @property
    def is_narrow(self) -> bool:
        """Whether these are amounts that keep well clear of zero."""
        lower, _, upper = self.counted.quartiles
        return bool(len(self.counted) >= MEASURED_VALUES and self.counted.values[0] > 0 and upper < NARROW * lower)

    @property
    def may_cross_zero(self) -> bool:
        """Whether these were worked out, as logarithms are, and thin out towards zero as if it were no limit."""
        values, lower = self.counted.values, self.counted.quartiles[0]
        is_typed = np.isclose(values, values.round(TYPED_DECIMALS), rtol=SINGLE_PRECISION, atol=0) | self.is_on_grid(
            values
        )
        near_zero = self.counted[values < lower / 2].rows
        return bool(lower > 0 and is_typed.mean() < 0.5 and near_zero < THIN * self.counted.rows)

    def p(self, values: Floats) -> Floats:
        return _either_end(self.logs, self.log(values))

    def slips(self, values: Floats) -> Floats:
        """The factor of the smallest slip that would make each value ordinary, or 1."""
        factors = np.ones(len(values))
        for factor in reversed(SLIPS):
            corrected = values / factor
            factors[(self.p(corrected) > ORDINARY_P) & (corrected * self.counted.quartiles[1] > 0)] = factor
        return factors

    def is_on_grid(self, values: Floats) -> Mask:
        """Whether values are recorded as finely as these: 322.5 among whole grams has had its point moved."""
        steps = np.append(self.counted.values, values) / np.diff(self.counted.values).min()
        is_whole = np.abs(steps - steps.round()) < 0.01
        return np.asarray(is_whole[len(self.counted) :] & is_whole[: len(self.counted)].all())


def _either_end(counted: Frequencies, values: Floats) -> Floats:
    return np.minimum(counted.gap_p(values), counted.facing(-1).gap_p(-values))


def find_bulk(column: Frequencies) -> Frequencies:
    """The column without the few rows beyond a gap at either end. The innermost gap counts, so they cannot mask."""
    # A floor or a ceiling that holds most rows, such as the end of follow-up, says nothing about the tails.
    spread = Frequencies(column.values, np.where(column.counts > column.rows / 2, 1, column.counts))
    if len(spread) < 3 or spread.rows < FEWEST_ROWS:
        return column
    start, stop, most = 0, len(spread), max(2, MOST_OUTLYING * spread.rows)
    gaps = np.flatnonzero(np.diff(Bulk(spread).logs.values) > SMALLEST_GAP) + 1
    below = spread.cumulative[gaps - 1]
    upper, lower = gaps[spread.rows - below <= most], gaps[below <= most][::-1]
    stop = next((at for at in upper if _is_cut(spread[:at], spread.values[at], 1)), stop)
    start = next((at for at in lower if _is_cut(spread[at:stop], spread.values[at - 1], -1)), start)
    return column if stop - start == len(column) else column[start:stop]


def _is_cut(inner: Frequencies, value: float, side: int) -> bool:
    if len(inner) < 2 or not is_apart(inner.facing(side), side * value):
        return False
    bulk, values = Bulk(inner), np.array([value])
    if bulk.p(values)[0] < SHOWN_P:
        return True
    # A smaller gap will do beyond Tukey's fence, if a slip explains it.
    is_outside = side * bulk.log(values)[0] > _fence(bulk.logs.facing(side))
    return bool(bulk.is_narrow and inner.rows > TAIL_ROWS and is_outside and bulk.slips(values)[0] != 1)


def _fence(counted: Frequencies) -> float:
    lower, _, upper = counted.quartiles
    return upper + 1.5 * (upper - lower)


def _trails_off(counted: Frequencies) -> bool:
    """Whether more rows lie beyond the upper fence than a bell-shaped column would put there."""
    beyond = counted[counted.values > _fence(counted)].rows
    return beyond > 0 and bool(gammainc(beyond, BEYOND_FENCE * counted.rows) < EXPLAINED_P)


def is_apart(inner: Frequencies, higher: float) -> bool:
    return bool(higher - inner.values[-1] > FEWEST_STEPS * inner.step)


def explain_outliers(values: Floats, ordinary: Frequencies) -> Iterator[Explanation]:
    """Give each value the smallest slip that would make it ordinary, or call it far."""
    bulk = Bulk(ordinary)
    factors = bulk.slips(values)
    explained = (factors != 1) & bulk.is_narrow
    strong = bulk.p(values) < np.where(explained, EXPLAINED_P, UNEXPLAINED_P)
    # Logs stretch whatever is near zero, so a low value must be odd on the plain scale too.
    # Where the others trail off towards zero too, one that no decimal point explains must be as odd there.
    is_past_zero = (values < 0) & bulk.may_cross_zero
    is_in_tail = is_past_zero | ((np.abs(factors) == 1) & _trails_off(ordinary.facing(-1)))
    strong &= _either_end(ordinary, values) < np.where(is_in_tail, UNEXPLAINED_P, ORDINARY_P)
    # The weaker outliers may be a real tail, so a strong one must stand clear of them as well.
    real, logs = bulk.log(np.concatenate([ordinary.values[[0, -1]], values[~strong & ~explained]])), bulk.log(values)
    strong &= np.maximum(logs - real.max(), real.min() - logs) > STRONG_GAP
    strong |= explained & bulk.is_on_grid(values / factors) & ~bulk.is_on_grid(values) & (ordinary.rows > TAIL_ROWS)
    factors[is_past_zero & ~strong] = 1
    for factor, is_strong in dict.fromkeys(zip(factors.tolist(), strong.tolist(), strict=True)):
        alike = values[(factors == factor) & (strong == is_strong)]
        if factor == 1 or _share_one_end(ordinary, alike / factor) or not (is_strong or _stand_clear(bulk, alike)):
            yield Explanation("far", alike, "far from the other values", is_strong)
        else:
            yield Explanation("slip", alike, SLIPS[factor], is_strong, alike / factor)


def _share_one_end(ordinary: Frequencies, corrected: Floats) -> bool:
    """Slips befall rows at random, so several would not all belong at one end of the column."""
    below, above = ordinary[ordinary.values <= corrected.max()], ordinary[ordinary.values >= corrected.min()]
    return len(corrected) > 1 and (min(below.rows, above.rows) / ordinary.rows) ** len(corrected) < SHOWN_P


def _stand_clear(bulk: Bulk, values: Floats) -> bool:
    """In a wide or long-tailed column a tenth of any extreme is ordinary, so only a wide gap speaks for a slip."""
    side = 1 if values[-1] > bulk.counted.values[-1] else -1
    return (bulk.is_narrow and not _trails_off(bulk.logs.facing(side))) or bool(bulk.p(values).min() < EXPLAINED_P)
