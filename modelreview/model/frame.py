"""The rows used, with their values, outcome and groups: R's model frame."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import Cohort
from modelreview.cohort.sizes import noun_of
from modelreview.model.estimator import Estimator
from modelreview.model.outcome import Outcome, Survival
from modelreview.model.survey import Survey


@dataclass(frozen=True, eq=False)
class _Taken(Mapping[str, Floats]):
    """Some rows of each column, copied when asked for. Most refits ask once, and need not keep a second table."""

    columns: Mapping[str, Floats]
    places: Ints

    def __getitem__(self, name: str) -> Floats:
        return _part(self.columns, name, self.places)

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)


def _part(values: Mapping[str, Floats], name: str, rows: slice | Ints) -> Floats:
    return _part(values.columns, name, values.places[rows]) if isinstance(values, _Taken) else values[name][rows]


@dataclass(frozen=True, eq=False)
class Frame:
    cohort: Cohort
    values: Mapping[str, Floats]
    outcome: Outcome
    rows: Ints  # each row's identity; the order is the solver's, not the file's
    clusters: Ints | None  # for cluster-robust errors
    patients: Ints | None  # where an ID repeats; a patient's rows are held out together
    survey: Survey | None = field(default=None, kw_only=True)  # for design-based errors

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def observations(self) -> int:
        """As a paper counts them: each patient of a group, and a row that was split in time once."""
        present = np.bincount(self.rows - 1, minlength=len(self.cohort.used)) > 0
        return min(self.outcome.patients, self.cohort.count(present))

    def counted(self, observations: int | None = None) -> str:
        """189 rows or, where rows are groups, 975 patients. Its own number, unless another is given."""
        return words.count(self.observations if observations is None else observations, noun_of(self.cohort.plan))

    def take(self, rows: Mask | Ints) -> Self:
        """Some of the rows, or with positions, a resample. Their order must stay the solver's."""
        return replace(
            self,
            values=_Taken(self.values, np.arange(self.size)[rows]),
            outcome=self.outcome.take(rows),
            rows=self.rows[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            patients=None if self.patients is None else self.patients[rows],
        )

    @property
    def has_recurrences(self) -> bool:
        """Whether any patient, followed through intervals, has the event more than once."""
        if not self.cohort.plan.entry or self.patients is None:
            return False
        return bool(np.bincount(self.patients, self.outcome.y).max() > 1)

    def unsplit(self) -> Self:
        """With one row for each that was split in time, and the values that it had at its end."""
        if not self.outcome.is_split:
            return self
        return replace(self.take(self.outcome.is_last_piece), outcome=self.outcome.unsplit())

    @property
    def held_together(self) -> Ints | None:
        """The groups of rows that are left out as one: a patient's, or the pieces of a split row."""
        if self.patients is None and isinstance(self.outcome, Survival):
            return self.outcome.owner
        return self.patients

    def weighted_by(self, weights: Floats) -> Self:
        """With these positive sampling weights (n,), times any that it has. Their mean is made 1."""
        product = self.outcome.weighted(weights)
        return replace(self, outcome=replace(self.outcome, weights=product / product.mean()))

    def without_rows(self, rows: Collection[int]) -> Self:
        gone = np.zeros(len(self.cohort.used) + 1, dtype=bool)
        gone[list(rows)] = True
        return self.take(~gone[self.rows])

    def in_order(self, estimator: Estimator) -> Self:
        order = estimator.order(self.outcome)
        if order is None:
            return self
        ordered = self.take(order)
        return replace(ordered, values=dict(ordered.values))  # copied now, as it will be read many times

    def part(self, name: str, rows: slice) -> Floats:
        """`values[name][rows]`, with no copy of the rest."""
        return _part(self.values, name, rows)

    def cells(self, name: str) -> pd.Series:
        """Any column of the table, for these rows and in their order."""
        return self.cohort.table.frame[name].take(self.rows - 1)

    def is_imputed(self, *names: str) -> Mask:
        """The rows in which any of these is."""
        gaps = [self.cells(name).isna().to_numpy() for name in names if name in self.cohort.imputed]
        return np.asarray(np.any([np.zeros(self.size, dtype=bool), *gaps], axis=0))

    def groups(self, name: str, periods: int | None = None) -> Ints:
        """By the values of any column, or by cutting it into periods of about equal size."""
        if periods is None:
            return group_numbers(self.cells(name))
        # A patient counts once for each date. Otherwise those with many events would get periods to themselves.
        dates = pd.factorize(self.cells(name), sort=True)[0]
        once = dates if self.patients is None else np.unique(self.patients * self.size + dates) % self.size
        return np.sort(once).searchsorted(dates) * periods // len(once)


def group_numbers(cells: pd.Series) -> Ints:
    """0, 1, 2 ... for each value. A row with no value is a group of its own."""
    groups: Ints = pd.factorize(cells)[0].astype(np.int64)
    unknown = groups < 0
    groups[unknown] = groups.max() + 1 + np.arange(unknown.sum())
    return groups
