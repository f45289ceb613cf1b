"""Columns that look like patient IDs or centres, and repeat.

A label differs from a measurement in three ways: how it is written (1, 2, 3... or P0012), how its rows are shared
out (evenly, or with no regard to its size), and what it fixes (a patient keeps their sex and date of birth). Each
sign of a label scores a point, and each sign of something else loses one. A column's name plays no part.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtr

from modelreview.arrays import Floats, Ints
from modelreview.screening.cells import GLANCE, RUNNING_DENSITY, CodedColumn, cells_of
from modelreview.screening.frequencies import MEASURED_VALUES, Frequencies

PATIENT_POINTS = 2
FEWEST_CENTRES = 5  # fewer are a covariate; a centre also has this many rows on average
FEW_VISITS, MOST_VISITS = 3, 12  # rows for each patient, on average
MOST_CANDIDATES = 20  # each is compared with every other column, so this keeps the work linear in the columns
LONG_NUMBER = 10_000  # few measurements reach it unrounded, and a register's codes do
BEYOND_CHANCE = 0.05
TRAIT_ERRORS = 0.03  # the share of patients in whom a fixed trait may be mistyped
DAYS_IN_MONTH = np.array([31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])

# Dates, times, bands, blood pressures and disease codes are also written to one pattern.
OTHER_PATTERN = re.compile(r"\d+([-/.:])\d\d?(\1\d+)?([ T].*)?|\d+/\d+|\d+[- ][A-Za-z]{3}[- ]\d+|[A-Z]\d\d\.\d+")


@dataclass(frozen=True)
class Repeats:
    column: str
    distinct: int
    rows: int  # in which the column is filled in
    most_rows: int
    kind: Literal["patient", "centre"]
    constant: tuple[str, ...]  # the other columns that keep one value within it
    traits: int = field(default=0, compare=False)  # how many of those do so beyond chance


def repeating_ids(frame: pd.DataFrame, measurements: Collection[str] = ()) -> list[Repeats]:
    return repeating_among(cells_of(frame), measurements)


def repeating_among(columns: list[CodedColumn], measurements: Collection[str]) -> list[Repeats]:
    """At most one patient column, first, and then any possible centres."""
    labels = (_Label(c, Frequencies.of(c.values), columns) for c in columns if c.name not in measurements and c.whole)
    repeating = (label for label in labels if FEWEST_CENTRES <= len(label.counted) < label.counted.rows)
    likeliest = heapq.nlargest(MOST_CANDIDATES, repeating, lambda label: label.points)
    candidates = [label for label in likeliest if not label.is_day_of_month]
    patients = [label for label in candidates if label.is_patient]
    # Visit numbers and a patient's own traits can pass too, but fix less than the ID does.
    best = max(patients, key=lambda label: (label.traits, label.points, len(label.counted)), default=None)
    found = [best.summary("patient")] if best else []
    centres = [label for label in candidates if label is not best and label.is_centre(best.mean_rows if best else 1)]
    return found + [label.summary("centre") for label in centres]


def is_list_of_names(cells: CodedColumn) -> bool:
    """Whether a column that repeats is written and shared out as labels are, and not as a measurement is."""
    label = _Label(cells, Frequencies.of(cells.values), [])
    if cells.levels is not None:
        return label.is_coded or label.is_even
    if label.is_record_number or label.is_centre(1):
        return True
    is_arranged = label.is_even or (label.is_contiguous and not label.is_bunched)
    return label.starts_like_a_list and label.density > 1 / 3 and is_arranged


def is_serial(cells: CodedColumn) -> bool:
    """Whether a column that hardly repeats is written as IDs are: to one pattern, counting up, or as long numbers."""
    label = _Label(cells, Frequencies.of(cells.values), [])
    values = label.counted.values
    if cells.levels is not None:
        return label.is_coded
    is_long = values[0] >= 100_000 and values[-1] < 10 * values[0] and np.mean(values % 5 == 0) < 0.4
    # Numbers drawn from so wide a range would hardly ever meet by chance.
    return bool(label.density > RUNNING_DENSITY or (is_long and len(values) * label.density < BEYOND_CHANCE))


@dataclass(frozen=True, eq=False)
class _Label:
    cells: CodedColumn
    counted: Frequencies
    columns: list[CodedColumn]

    @cached_property
    def points(self) -> int:
        """For the signs that need no other column."""
        is_distinctive = self.is_coded or self.is_record_number or self.is_enumeration
        signs = [is_distinctive, is_distinctive or self.is_numbered, self.is_even, self.is_contiguous]
        is_from_a_register = self.is_record_number and self.counted.quartiles[0] >= 10 * LONG_NUMBER  # issued in runs
        against = [
            self.is_bunched and not is_from_a_register,
            len(self.counted) < MEASURED_VALUES,
            self.mean_rows > MOST_VISITS,
        ]
        return sum(signs) - sum(against)

    @property
    def is_patient(self) -> bool:
        """So many rows are a centre's, unless something numbers them as visits."""
        return self.is_label and (self.mean_rows <= MOST_VISITS or self.has_visit_numbers)

    @cached_property
    def is_label(self) -> bool:
        if self.points >= PATIENT_POINTS or (self.points < 0 and self.mean_rows > FEW_VISITS):
            return self.points >= PATIENT_POINTS
        # Copied rows hold every column constant within any other, and a diagnosis fixes its ward and its chapter.
        is_copied = len(self.constant) == len(self.columns) - 1
        is_plain_text = self.cells.levels is not None and not (self.is_coded or self.is_even)
        # Numbers issued over some years can be bunched, which two fixed traits outweigh.
        return max(self.points, 0) + self.traits >= PATIENT_POINTS and not (is_copied or is_plain_text)

    def is_centre(self, rows_per_patient: float) -> bool:
        if self.mean_rows < FEWEST_CENTRES or self.is_smooth:
            return False
        if self.points >= PATIENT_POINTS or len(self.counted) < MEASURED_VALUES:
            return self.points >= PATIENT_POINTS
        if self.cells.levels is not None:
            return self.is_coded
        counts = self.counted.counts
        # Real lists of centres lose numbers or run long; 1 to 10 without a gap is a rating, unless it zigzags.
        is_rating = self.density == 1 and len(self.counted) < 2 * MEASURED_VALUES and not self.is_jagged
        is_heaped = counts[self.counted.values % 5 == 0].sum() > self.counted.rows / 2
        is_dose = counts.max() > self.counted.rows / 2  # one usual amount, which alone makes the counts ragged
        # Centres differ in size by far more than Poisson counts would, whatever their numbers.
        is_ragged = np.mean(np.diff(counts) ** 2) / 2 > 3 * self.mean_rows * rows_per_patient
        is_amount = is_rating or is_heaped or is_dose
        is_list = self.starts_like_a_list and (self.density > 1 / 3 or self.counted.values[0] >= LONG_NUMBER)
        return bool(is_list and is_ragged and not is_amount)

    def summary(self, kind: Literal["patient", "centre"]) -> Repeats:
        constant, most = tuple(cells.name for cells in self.constant), int(self.counted.counts.max())
        return Repeats(self.cells.name, len(self.counted), self.counted.rows, most, kind, constant, self.traits)

    @property
    def mean_rows(self) -> float:
        return self.counted.rows / len(self.counted)

    @property
    def density(self) -> float:
        """The share of the numbers in its range that are in use."""
        return len(self.counted) / float(self.counted.values[-1] - self.counted.values[0] + 1)

    @cached_property
    def is_coded(self) -> bool:
        """Text written to one pattern around a number, or hashes of one length."""
        if self.cells.levels is None:
            return False
        sample = self.counted.values[:: max(1, len(self.counted) // MEASURED_VALUES)].astype(np.int64)
        texts = [str(level) for level in self.cells.levels[sample]]
        if all(map(OTHER_PATTERN.fullmatch, texts)):
            return False
        pattern, times = Counter(re.sub(r"\d+", "#", text) for text in texts).most_common(1)[0]
        if "#" in pattern and pattern.count(" ") < 2 and times > 0.75 * len(texts):
            return True
        return len(set(map(len, texts))) == 1 and all(re.fullmatch(r"(?=.{6})(\D*\d){4}.*", text) for text in texts)

    @property
    def starts_like_a_list(self) -> bool:
        """At 1, 101 and so on, or at a long number that is no year."""
        first = self.counted.values[0]
        return self.cells.levels is None and bool(first % 100 == 1 or (first >= 1000 and not 1900 <= first <= 2100))

    @property
    def is_numbered(self) -> bool:
        from_zero = self.cells.levels is None and self.counted.values[0] == 0 and self.is_even
        return bool(self.starts_like_a_list or from_zero) and self.density > RUNNING_DENSITY

    @property
    def is_enumeration(self) -> bool:
        """Every number is in use, where values that fall at random would leave some out."""
        expected_unused = len(self.counted) * math.exp(-self.mean_rows)
        return self.is_numbered and self.density == 1 and math.exp(-expected_unused) < BEYOND_CHANCE

    @property
    def is_record_number(self) -> bool:
        """Longer than a clinical measurement, not rounded, and equal far more often than one apart."""
        values = self.counted.values
        if self.cells.levels is not None or values[0] < LONG_NUMBER or np.mean(values % 5 == 0) > 0.5:
            return False
        is_date = values[0] > 19_000_000 and values[-1] < 21_000_000 and (values % 100 <= 31).all()  # 20240131
        repeated, adjacent = np.count_nonzero(self.counted.counts > 1), np.count_nonzero(np.diff(values) == 1)
        return bool(repeated > 4 * adjacent + 2 and not is_date)

    @property
    def is_day_of_month(self) -> bool:
        """It runs to 31, and stops where the calendar does under another column of months, two of them short."""
        if (
            self.cells.levels is not None
            or self.counted.values[0] < 1
            or self.counted.values[-1] != DAYS_IN_MONTH.max()
        ):
            return False
        for cells in self.columns:
            known = ~np.isnan(cells.values + self.cells.values)
            if cells.levels is None and np.isin(months := cells.values[known], np.arange(1, 13)).all():
                lengths = DAYS_IN_MONTH[months.astype(np.int64) - 1]
                has_short_months = len(np.unique(months[lengths < lengths.max(initial=0)])) >= 2
                if has_short_months and (self.cells.values[known] <= lengths).all():
                    return not self.traits
        return False

    @cached_property
    def is_even(self) -> bool:
        """Fisher's index of dispersion: rows are shared out more equally than chance would share them."""
        # The variance of a Poisson count that is never zero is at least its mean less 1.
        index = self.counted.counts.var() / (self.mean_rows - 1)
        repeated = np.count_nonzero(self.counted.counts > 1)
        return bool(index < 0.5 and chdtr(repeated - 1, repeated * index) < BEYOND_CHANCE**2)

    @cached_property
    def is_contiguous(self) -> bool:
        """Each label's rows lie together in the file."""
        values = self.cells.values
        glance = values[: 4 * GLANCE]
        if np.count_nonzero(glance[1:] != glance[:-1]) > len(self.counted) or self.mean_rows < 1.5:
            return False
        return bool(np.count_nonzero(np.abs(np.diff(values)) > 0) < 1.05 * len(self.counted))

    @cached_property
    def has_visit_numbers(self) -> bool:
        """Whether some column has few values, and none twice under the largest label or the next."""
        ends, sizes = self.counted.cumulative, self.counted.counts
        largest = [self._order[ends[at] - sizes[at] : ends[at]] for at in np.argsort(-sizes)[:2]]
        for cells in self.columns:
            first, second = (set(cells.values[rows[: 4 * GLANCE]].tolist()) for rows in largest)
            if len(first) == min(len(largest[0]), 4 * GLANCE) and len(first & second) > 0.75 * len(second):
                return True
        return False

    @cached_property
    def is_smooth(self) -> bool:
        """In a measurement, the counts of neighbouring values rise and fall together."""
        centred = self.counted.counts - self.mean_rows
        return self.cells.levels is None and bool(centred[1:] @ centred[:-1] > 0.4 * (centred @ centred))

    @property
    def is_jagged(self) -> bool:
        """The counts turn, by more than chance, at a third of the values. A rating has a favourite or two."""
        counts = self.counted.counts
        steps = np.diff(counts)
        clear = np.sign(steps[np.abs(steps) > 3 * np.sqrt(counts[1:] + counts[:-1])])
        return bool(np.count_nonzero(np.diff(clear)) > len(counts) / 3)

    @property
    def is_bunched(self) -> bool:
        """Labels are spread over their range, so that the middle half of the rows takes about half of it."""
        lower, _, upper = self.counted.quartiles
        return self.is_smooth or (self.cells.levels is None and bool(upper - lower < np.ptp(self.counted.values) / 3))

    @cached_property
    def _order(self) -> Ints:
        return self.cells.values.argsort()[: self.counted.rows]

    @cached_property
    def constant(self) -> dict[CodedColumn, Floats]:
        """The columns that keep one value within each label, and that value for each."""
        starts = self.counted.cumulative - self.counted.counts
        pairs = starts[self.counted.counts > 1]
        allowed = TRAIT_ERRORS * len(pairs)
        pairs = pairs[: int(4 * allowed) + GLANCE]
        first, second = self._order[pairs], self._order[pairs + 1]
        differences = np.array([cells.values[first] - cells.values[second] for cells in self.columns])
        found = {}
        for place in np.flatnonzero((np.abs(differences) > 0).sum(axis=1) <= allowed):
            values = self.columns[place].values[self._order]
            highest, lowest = np.fmax.reduceat(values, starts), np.fmin.reduceat(values, starts)
            if np.count_nonzero(highest > lowest) <= allowed and len(Frequencies.of(highest)) > 1:
                found[self.columns[place]] = highest
        return {cells: values for cells, values in found.items() if cells is not self.cells}

    @cached_property
    def traits(self) -> int:
        """How many constant columns are neither so by chance nor made from this one, as age bands are from age."""
        count = 0
        for cells, values in self.constant.items():
            known, levels = ~np.isnan(values), Frequencies.of(values)
            match = float(levels.counts @ levels.counts) / levels.rows**2
            repeats = np.count_nonzero(~np.isnan(cells.values[self._order])) - levels.rows
            is_beyond_chance = repeats >= MEASURED_VALUES and match**repeats * len(self.columns) < BEYOND_CHANCE**2
            # With no other sign of a label, the trait must be scattered along it as if at random.
            scattered = (1 - match) * levels.rows / 2 if self.points < 1 else 0
            count += bool(
                is_beyond_chance and np.count_nonzero(np.diff(values[known])) > max(len(levels) + 1, scattered)
            )
        return count
