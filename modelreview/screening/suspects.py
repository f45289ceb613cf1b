"""Cells of number columns that may be wrong, each with a guess at what happened."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelreview.arrays import Floats, Ints, Mask
from modelreview.screening.codes import find_codes
from modelreview.screening.frequencies import MEASURED_VALUES, Explanation, Frequencies, Kind
from modelreview.screening.gaps import explain_outliers, find_bulk
from modelreview.screening.units import find_other_unit

FEWEST_IN_GROUP = 5  # in fewer rows, the suspects themselves may set the median
SWAP_TAIL = 0.01  # the partner of a swap must be among its own column's most extreme values


@dataclass(frozen=True, eq=False)
class Suspect:
    column: str
    kind: Kind
    positions: Ints  # in the arrays given, counted from 0
    values: Floats
    nearest: float  # the nearest ordinary value
    ordinary: tuple[float, float]  # the range of the values that are not suspect
    guess: str
    likely: Floats | None  # the values if the guess is right
    partner: str | None  # the other column of a swap
    strong: bool  # worth an alarm whatever its effect on the answer; otherwise only worth a look


def suspect_values(columns: Mapping[str, Floats], groupings: Sequence[pd.Series] = ()) -> list[Suspect]:
    """Suspects, the strong ones first. No cell is in two of them.

    A value is no outlier if it is ordinary in its own group, by any of the groupings, such as the arm of a trial.
    """
    screened = {name: _Screened.of(name, column, groupings) for name, column in columns.items()}
    suspects = list(_swaps(list(screened.values())))
    for name, column in screened.items():
        swapped = [at for suspect in suspects if suspect.column == name for at in suspect.positions]
        for explanation, positions in column.found:
            if len(positions := np.setdiff1d(positions, swapped).astype(np.int64)):
                places = explanation.values.searchsorted(column.cells[positions])
                likely = None if explanation.likely is None else explanation.likely[places]
                suspects.append(column.suspect(explanation, positions, likely))
    return sorted(suspects, key=lambda suspect: not suspect.strong)


@dataclass(frozen=True, eq=False)
class _Screened:
    name: str
    cells: Floats
    bulk: Frequencies
    found: list[tuple[Explanation, Ints]]

    @classmethod
    def of(cls, name: str, cells: Floats, groupings: Sequence[pd.Series]) -> "_Screened":
        explanations, bulk = _explain(Frequencies.of(cells))
        found = []
        for explanation in explanations:
            positions = np.flatnonzero(np.isin(cells, explanation.values))
            is_odd = np.ones(len(positions), dtype=bool)
            for grouping in () if explanation.kind == "code" else groupings:
                is_odd &= ~_is_ordinary_in_group(cells, positions, pd.factorize(grouping)[0], bulk)
            if not explanation.values.any() and any(_fills_groups(positions, each) for each in groupings):
                continue  # such as the dose of the untreated
            if explanation.kind != "unit":
                positions = positions[is_odd]
            elif is_odd.mean() < 0.5:  # a whole site may use another unit, or a whole group may really differ
                explanation = replace(explanation, strong=False)
            found.append((explanation, positions))
        return cls(name, cells, bulk, found)

    def outliers(self, *, only_strong: bool = False) -> Ints:
        found = [at for e, at in self.found if e.kind in ("slip", "far") and (e.strong or not only_strong)]
        return np.concatenate([np.zeros(0, dtype=np.int64), *found])

    def suspect(self, why: Explanation, positions: Ints, likely: Floats | None, partner: str | None = None) -> Suspect:
        values = self.cells[positions]
        low, high = (self.bulk.without(values) if partner else self.bulk).values[[0, -1]].tolist()
        nearest = min(low, high, key=lambda end: np.abs(values - end).min())
        ordinary = (low, high)
        return Suspect(
            self.name, why.kind, positions, values, nearest, ordinary, why.guess, likely, partner, why.strong
        )


def _explain(column: Frequencies) -> tuple[list[Explanation], Frequencies]:
    """Codes, then another unit, then single values, each without the earlier ones; and the values that are left."""
    found = list(find_codes(column))
    for codes in found:
        column = column.without(codes.values)
    bulk = find_bulk(column)
    # An outlier can hide a block in another unit, and a small block can pass for outliers.
    if unit := find_other_unit(column) or (find_other_unit(bulk) if bulk is not column else None):
        found.append(unit)
        column = column.without(unit.values)
        bulk = find_bulk(column)
    # A zero that is no code is a true nil.
    if bulk is not column and len(outliers := column.values[~bulk.spans(column.values) & (column.values != 0)]):
        found += explain_outliers(outliers, bulk)
    return found, bulk


def _fills_groups(positions: Ints, grouping: pd.Series) -> bool:
    """Whether these rows are the whole of one or more groups."""
    groups = pd.factorize(grouping)[0]
    return len(positions) >= FEWEST_IN_GROUP and np.isin(groups, groups[positions]).sum() == len(positions)


def _is_ordinary_in_group(cells: Floats, positions: Ints, groups: Ints, ordinary: Frequencies) -> Mask:
    """Whether each cell is ordinary once its group's median is scaled to that of the column."""
    rescaled = cells[positions]
    for group in np.setdiff1d(groups[positions], -1):
        members = Frequencies.of(cells[groups == group])
        if members.rows >= FEWEST_IN_GROUP and members.quartiles[1] * ordinary.quartiles[1] > 0:
            rescaled[groups[positions] == group] *= ordinary.quartiles[1] / members.quartiles[1]
    return ordinary.spans(rescaled)


def _swaps(columns: list[_Screened]) -> Iterator[Suspect]:
    """Rows in which two values are each extreme where they are, and ordinary in the other's place."""
    measured = [column for column in columns if len(column.bulk) >= MEASURED_VALUES]
    usual = [column.bulk.quantiles(SWAP_TAIL, 1 - SWAP_TAIL) for column in measured]
    taken: list[int] = []
    for first in (column for column in measured if len(column.outliers())):
        outliers = first.outliers()
        for second, (low, high) in zip(measured, usual, strict=True):
            other = second.cells[outliers]
            if not (is_extreme := ((other <= low) | (other >= high)) & (other != 0)).any():
                continue
            is_swap = is_extreme & first.bulk.spans(other) & second.bulk.spans(first.cells[outliers])
            if len(at := outliers[is_swap & ~np.isin(outliers, taken)]):
                strong = np.isin(at, [*first.outliers(only_strong=True), *second.outliers()]).any()
                swap = Explanation("swap", first.cells[at], "swapped with the value of another column", bool(strong))
                yield first.suspect(swap, at, second.cells[at], second.name)
                if strong:  # otherwise nothing is wrong with the second value itself
                    yield second.suspect(swap, at, first.cells[at], first.name)
                taken += at.tolist()
