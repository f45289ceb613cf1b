"""Columns that look like patient IDs or centres, and repeat.

A label differs from a measurement in three ways: how it is written (1, 2, 3... or P0012), how its rows are shared
out (evenly, or with no regard to its size), and what it fixes (a patient keeps their sex and date of birth).
"""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from modelreview.arrays import Ints
from modelreview.screening.cells import Cells, cells_of
from modelreview.screening.tally import Tally

FEWEST_CENTRES = 5  # fewer are a covariate
MOST_CENTRES = 500
FEWEST_PATIENTS = 10
FEWEST_UNAIDED = 20  # numbers 1 to 19 with no other sign may be a score or a child's age
CENTRE_ROWS = 5  # on average
PATIENT_ROWS = 12  # with more rows each, a label needs a fixed trait or a patient's name to be a patient
MOST_PATIENT_ROWS = 60  # and with this many, the name
FEWEST_REPEATED = 15  # a handful of ties in a measurement can share a trait by kinship or by luck
SERIAL_DENSITY = 0.7  # of the numbers in its range that are in use
LONG_NUMBER = 10_000  # record numbers are longer than clinical measurements
SCALE_ENDS = frozenset([20, 24, 28, 30, 31, 50, 52, 53, 60, 99, 100, 365, 366])  # scores and calendars run 1 to these
YEARS = (1900, 2100)
EVEN_VARIANCE = 0.4  # of the rows per value, against values that fall at random
RAGGED_VARIANCE = 3  # likewise: centres differ in size, whatever their numbers
SMOOTH_CORRELATION = 0.4  # between the counts of neighbouring values, which in a measurement rise and fall together
TRAIT_AGREEMENT = 0.97  # a fixed trait survives a few typing errors
TRAIT_CHANCE = 1e-4
SAMPLED_LEVELS = 24
GLANCE_PAIRS = 200

# Names decide only where the values fit both readings.
PATIENT_WORDS = re.compile("id|patient|pat|pt|subject|subj|participant|person|mrn|pid|patid|ptid|usubjid")
CENTRE_WORDS = re.compile("centre|center|site|inst|institution|hospital|hosp|clinic|ward|practice|school")
MEASURE_WORDS = re.compile("age|days?|weeks?|months?|years?|time|date|visit|score|count|dose")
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


def repeating_ids(frame: pd.DataFrame, measurements: Collection[str] = ()) -> list[Repeats]:
    """At most one patient column, first, and then any possible centres."""
    columns = cells_of(frame)
    labels = []
    for cells in columns:
        if cells.name not in measurements and cells.whole:
            tally = Tally.of(cells.values)
            if FEWEST_CENTRES <= len(tally) < tally.rows:
                labels.append(_Label(cells, tally, columns))
    patients = [label for label in labels if label.is_patient]
    # Visit numbers and a patient's own traits can pass too, but fix less than the ID does.
    best = max(patients, key=lambda label: label.rank, default=None)
    found = [best.summary("patient")] if best else []
    centres = [label for label in labels if label is not best and label.is_centre(best.mean_rows if best else 1)]
    return found + [label.summary("centre") for label in centres]


@dataclass(frozen=True, eq=False)
class _Label:
    cells: Cells
    tally: Tally
    columns: list[Cells]

    @property
    def is_patient(self) -> bool:
        named = self.named(PATIENT_WORDS) and not (self.named(CENTRE_WORDS) or self.named(MEASURE_WORDS))
        if not named and self.mean_rows >= (CENTRE_ROWS if self.named(CENTRE_WORDS) else MOST_PATIENT_ROWS):
            return False
        if len(self.tally) < FEWEST_PATIENTS:
            return named and (self.coded or self.serial) and (self.even or bool(self.traits))
        if self.coded or self.serial or self.long:
            return self._shared_out_like_patients(named)
        if named:
            return self.even or bool(self.traits) or (self.flat and not self.smooth)
        return not self.named(MEASURE_WORDS) and self._behaves_like_patients()

    def _shared_out_like_patients(self, named: bool) -> bool:
        """For a column that is written like an ID."""
        if self.smooth and not self.even:
            return named and bool(self.traits)
        if named or self.traits:
            return True
        if self.mean_rows > PATIENT_ROWS or self.named(MEASURE_WORDS):
            return False
        first, last = self.tally.values[[0, -1]]
        counted_off = len(self.tally) >= FEWEST_UNAIDED and self.density == 1 and first % 100 == 1
        return self.coded or self.long or self.even or (counted_off and last not in SCALE_ENDS)

    def _behaves_like_patients(self) -> bool:
        """For a column that is neither written nor named like an ID."""
        counts = self.tally.counts
        if not self.flat or np.count_nonzero(counts > 1) < FEWEST_REPEATED:
            return False
        if self.cells.levels is not None and not self.even:
            return False  # a diagnosis fixes its ward and its chapter
        # Planned doses and times are balanced too, but come in a few regular steps.
        balanced = counts.min() == counts.max() and len(np.unique(np.diff(self.tally.values))) > FEWEST_CENTRES
        # Copied rows hold every column constant within any other.
        return bool(balanced or self.traits) and len(self.constant) < len(self.columns) - 1

    def is_centre(self, rows_per_patient: float) -> bool:
        if len(self.tally) > MOST_CENTRES or self.mean_rows < CENTRE_ROWS:
            return False
        if self.named(CENTRE_WORDS):
            return not self.smooth and not self.named(MEASURE_WORDS)
        if len(self.tally) < FEWEST_PATIENTS or self.named(MEASURE_WORDS):
            return False
        if self.cells.levels is not None:
            return self.coded
        counts = self.tally.counts
        # Real lists of centres lose numbers or run long; 1 to 10 without a gap is a rating.
        rating = self.density == 1 and len(self.tally) < FEWEST_UNAIDED
        heaped = counts[self.tally.values % 5 == 0].sum() > self.tally.rows / 2
        ragged = np.mean(np.diff(counts) ** 2) / 2 > RAGGED_VARIANCE * self.mean_rows * rows_per_patient
        return bool(self.starts_like_a_list and self.density > 0.3 and ragged and not (rating or heaped or self.smooth))

    @property
    def rank(self) -> tuple[int, bool, bool, int]:
        return len(self.traits), self.named(PATIENT_WORDS), self.coded or self.serial, len(self.tally)

    def summary(self, kind: Literal["patient", "centre"]) -> Repeats:
        constant = tuple(cells.name for cells in self.constant)
        return Repeats(self.cells.name, len(self.tally), self.tally.rows, int(self.tally.counts.max()), kind, constant)

    def named(self, words: re.Pattern[str]) -> bool:
        return any(words.fullmatch(word) for word in self.name_words)

    @cached_property
    def name_words(self) -> list[str]:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", self.cells.name)
        return [part for word in words for part in re.split(r"(?<=\w{4})(?=id$)", word.lower())]

    @property
    def mean_rows(self) -> float:
        return self.tally.rows / len(self.tally)

    @property
    def density(self) -> float:
        return len(self.tally) / float(self.tally.values[-1] - self.tally.values[0] + 1)

    @cached_property
    def coded(self) -> bool:
        """Text written to one pattern around a number, or hashes of one length."""
        if self.cells.levels is None:
            return False
        sample = self.tally.values[:: max(1, len(self.tally) // SAMPLED_LEVELS)].astype(np.int64)
        texts = [str(level) for level in self.cells.levels[sample]]
        patterns = Counter(re.sub(r"\d+", "#", text) for text in texts)
        pattern, times = patterns.most_common(1)[0]
        if all(OTHER_PATTERN.fullmatch(text) for text in texts) and not self.named(PATIENT_WORDS):
            return False
        if "#" in pattern and pattern.count(" ") < 2 and times > 0.8 * len(texts):
            return True
        lengths = {len(text) for text in texts}
        return len(lengths) == 1 and min(lengths) >= 6 and all(re.search(r"\d.*\d.*\d.*\d", text) for text in texts)

    @property
    def starts_like_a_list(self) -> bool:
        first = self.tally.values[0]
        return bool(first % 100 == 1 or (first >= 1000 and not YEARS[0] <= first <= YEARS[1]))

    @property
    def serial(self) -> bool:
        if self.cells.levels is not None or self.density < SERIAL_DENSITY:
            return False
        return self.starts_like_a_list or bool(self.tally.values[0] <= 3 and self.even)

    @cached_property
    def long(self) -> bool:
        """Record numbers: long, not rounded, and equal far more often than they are one apart."""
        values = self.tally.values
        if self.cells.levels is not None or values[0] < LONG_NUMBER or np.mean(values % 5 == 0) > 0.5:
            return False
        if YEARS[0] <= values[0] // 10_000 and values[-1] // 10_000 <= YEARS[1] and (values % 100 <= 31).all():
            return False  # dates written as 20240131
        repeated = np.count_nonzero(self.tally.counts > 1)
        return bool(repeated > 4 * np.count_nonzero(np.diff(values) <= 1) + 2 and self.flat)

    @property
    def flat(self) -> bool:
        """Spread over its range as labels are, rather than bunched as measurements are."""
        lower, _, upper = self.tally.quartiles
        return bool(upper - lower > 0.35 * (self.tally.values[-1] - self.tally.values[0]))

    @cached_property
    def even(self) -> bool:
        """Rows are shared out more equally than chance would share them."""
        mean = self.mean_rows
        if self.cells.levels is None and self.density > SERIAL_DENSITY and mean < 2:
            # Values falling at random would leave many numbers unused.
            unused = math.exp(-mean * self.density)
            return len(self.tally) * unused > 5 and 1 - self.density < EVEN_VARIANCE * unused
        # The variance of a Poisson count that is never zero lies between mean - 1 and mean.
        variance = float(self.tally.counts @ self.tally.counts) / len(self.tally) - mean**2
        leeway = min(EVEN_VARIANCE, (len(self.tally) / 40) ** 2)
        return variance < leeway * (mean - 1)

    @cached_property
    def smooth(self) -> bool:
        if self.cells.levels is not None:
            return False
        centred = self.tally.counts - self.mean_rows
        return bool(centred[1:] @ centred[:-1] > SMOOTH_CORRELATION * (centred @ centred))

    @cached_property
    def order(self) -> Ints:
        return self.cells.values.argsort()[: self.tally.rows]

    @cached_property
    def constant(self) -> list[Cells]:
        sizes = self.tally.counts
        starts = self.tally.cumulative - sizes
        allowed = (1 - TRAIT_AGREEMENT) * np.count_nonzero(sizes > 1)
        pairs = starts[sizes > 1][: int(2 * allowed) + GLANCE_PAIRS]
        firsts, seconds = self.order[pairs], self.order[pairs + 1]
        gaps = np.array([cells.values[firsts] - cells.values[seconds] for cells in self.columns])
        likely = (self.columns[at] for at in np.flatnonzero((np.abs(gaps) > 0).sum(axis=1) <= allowed))
        return [cells for cells in likely if cells is not self.cells and self._fixes(cells, starts, allowed)]

    def _fixes(self, cells: Cells, starts: Ints, allowed: float) -> bool:
        values = cells.values[self.order]
        varying = np.count_nonzero(np.fmax.reduceat(values, starts) > np.fmin.reduceat(values, starts))
        return bool(varying <= allowed and np.fmax.reduce(values) > np.fmin.reduce(values))

    @cached_property
    def traits(self) -> list[Cells]:
        """The constant columns that are neither so by chance nor made from this one, as age bands are from age."""
        traits = []
        for cells in self.constant:
            values = cells.values[self.order]
            known = ~np.isnan(values)
            own = self.cells.values[self.order][known]
            levels = Tally.of(values)
            match = float(levels.counts @ levels.counts) / levels.rows**2
            changes = np.count_nonzero(
                np.diff(np.fmax.reduceat(values[known], np.flatnonzero(np.diff(own, prepend=-1))))
            )
            if changes >= len(levels) + 2 and match ** np.count_nonzero(own[1:] == own[:-1]) < TRAIT_CHANCE:
                traits.append(cells)
        return traits
