"""Identical rows, and how many of them chance would give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammainc

from modelreview.arrays import Ints
from modelreview.screening.cells import GLANCE, RUNNING_DENSITY, CodedColumn, cells_of
from modelreview.screening.frequencies import Frequencies

Keys = NDArray[np.uint64]

CHANCE_FACTOR = 2.0  # related columns coincide more often than the estimate allows for
COPIES_P = 0.02
ROWS_FOR_A_TOTAL = 1000
MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Duplicates:
    copies: Ints  # positions of the rows that repeat an earlier one, counted from 0
    originals: Ints  # for each copy, the position of the first row like it
    expected: float  # how many copies chance alone would give these columns

    @property
    def beyond_chance(self) -> bool:
        """By a Poisson test."""
        return len(self.copies) > 0 and bool(gammainc(len(self.copies), CHANCE_FACTOR * self.expected) < COPIES_P)


def duplicate_rows(frame: pd.DataFrame) -> Duplicates:
    """Running numbers are not compared. Missing cells match each other, but mostly missing rows match nothing."""
    columns = [cells for cells in cells_of(frame) if not is_running(cells)]
    nothing = Duplicates(np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64), 0.0)
    if not columns:
        return nothing
    keys = row_keys(columns, len(frame))
    ordered = np.sort(keys)
    if not (ordered[1:] == ordered[:-1]).any():
        return nothing
    filled = 2 * sum(np.isnan(cells.values).view(np.int8).astype(np.int32) for cells in columns) <= len(columns)
    positions = np.flatnonzero(filled)
    kinds = pd.factorize(keys[positions])[0]
    is_first = np.diff(np.maximum.accumulate(kinds), prepend=-1) > 0  # kinds are numbered as they first appear
    if is_first.all():
        return nothing
    firsts = positions[is_first]
    compared = [CodedColumn(cells.name, cells.values[positions]) for cells in columns]
    expected = copies_by_chance(compared, np.bincount(kinds))
    return Duplicates(positions[~is_first], firsts[kinds[~is_first]], expected)


def is_running(cells: CodedColumn) -> bool:
    glance = cells.values[:GLANCE].tolist()
    if len(set(glance)) < len(glance) or not cells.whole:
        return False
    counted = Frequencies.of(cells.values)
    if len(counted) < len(cells.values) or not len(counted):
        return False
    return cells.levels is not None or len(counted) > RUNNING_DENSITY * float(np.ptp(counted.values))


def row_keys(columns: Sequence[CodedColumn], rows: int) -> Keys:
    """A 64-bit hash of each row. pandas' own takes several times as long."""
    keys = np.zeros(rows, dtype=np.uint64)
    for cells in columns:
        values = cells.values + 0.0  # −0 becomes 0
        values[np.isnan(values)] = np.nan  # one bit pattern for every NaN
        keys ^= values.view(np.uint64)
        keys ^= keys >> np.uint64(32)
        keys *= MIXER
        keys ^= keys >> np.uint64(29)
    return keys


def copies_by_chance(columns: Sequence[CodedColumn], identical: Ints) -> float:
    """Deal out the most varied column afresh among rows that agree on the others.

    The others keep their ties to each other, which a product of each column's own chance would lose. The two most
    varied are also dealt out as a pair, in case they go together as waist and weight do.
    """
    ranked = sorted(columns, key=lambda cells: -len(Frequencies.of(cells.values)))
    if len(ranked) > 3 and _is_a_total(ranked[0], ranked[1:], len(identical)):
        ranked = ranked[1:]
    return max(_dealt_afresh(ranked[:top], ranked[top:], identical) for top in ((1, 2) if len(ranked) > 3 else (1,)))


def _is_a_total(column: CodedColumn, others: Sequence[CodedColumn], kinds: int) -> bool:
    """Such as of a scale's items. Rows that agree on those agree on it, and that is no coincidence."""
    table = np.column_stack([cells.values[:ROWS_FOR_A_TOTAL] for cells in (column, *others)])
    table = table[~np.isnan(table).any(axis=1)]
    if min(len(table), kinds) < 3 * table.shape[1]:  # with so few rows, any column would be
        return False
    table -= table.mean(axis=0)
    left = table[:, 0] - table[:, 1:] @ np.linalg.lstsq(table[:, 1:], table[:, 0])[0]
    return bool(left @ left < 1e-12 * (table[:, 0] @ table[:, 0]))


def _dealt_afresh(dealt: list[CodedColumn], others: list[CodedColumn], identical: Ints) -> float:
    rows = int(identical.sum())
    levels = pd.factorize(row_keys(dealt, rows))[0]
    sizes = np.bincount(levels)
    if 2 * len(sizes) <= len(identical) or len(sizes) == len(identical) <= rows / 3:
        # Columns computed from it, such as its log, move with it.
        example = np.empty(len(sizes), dtype=np.int64)
        example[levels] = np.arange(rows)
        twin = example[levels]
        others = [cells for cells in others if not np.array_equal(cells.values, cells.values[twin], equal_nan=True)]
    groups = np.bincount(pd.factorize(row_keys(others, rows))[0])
    # Only rows that differ elsewhere show how often it matches by chance: the rest may be true copies.
    unlike = rows * (rows - 1) - _pairs(groups)
    if not unlike:
        return float(rows - len(identical))
    match = (_pairs(sizes) - _pairs(identical) + 1) / (unlike + 1)
    groups = groups[groups > 1]
    return float((groups - (1 - (1 - match) ** groups) / match).sum())


def _pairs(sizes: Ints) -> int:
    return int(sizes @ (sizes - 1))
