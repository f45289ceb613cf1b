"""Risk sets that rows join late: delayed entry, and start-and-stop rows. Every sum is still linear in rows."""

import numpy as np
from scipy.sparse import csc_array

from modelreview.arrays import Floats, Ints
from modelreview.model.risk_sets import RiskSets, Sums, from_each_tie

MOST_PAIRS = 400_000  # of a tie and a row at risk, in the search for separation


class Spans:
    """Each row counts, by its weight, at the ties from `first` up to, but without, `end`."""

    def __init__(self, first: Ints, end: Ints, weights: Floats, ties: int) -> None:
        self.first, self.end, self.weights = first, end, weights * (first < end)
        steps, places = np.column_stack([self.weights, -self.weights]), np.column_stack([first, end])
        self._steps = csc_array((steps.ravel(), places.ravel(), np.arange(0, steps.size + 1, 2)), (ties + 1, len(end)))

    def over_rows(self, per_row: Floats) -> Floats:
        """For each tie. A running sum takes each row in at its first tie, and lets it go at its end."""
        return np.cumsum((self._steps @ per_row.T)[:-1], axis=0).T

    def over_ties(self, per_tie: Floats) -> Floats:
        """For each row."""
        onward = from_each_tie(per_tie)
        return np.asarray((onward.take(self.first, axis=-1) - onward.take(self.end, axis=-1)) * self.weights)


class LateRiskSets(RiskSets):
    """A row is at risk after its entry, up to and at its time."""

    def __init__(self, y: Floats, time: Floats, strata: Ints | None, entry: Floats | None) -> None:
        super().__init__(y, time, strata)
        if entry is not None:
            self.end_tie = np.maximum(self._first_tie_by(entry, time[self.tie_last_row]), self.first_tie)
        self.spans = Spans(self.first_tie, self.end_tie, np.ones(self.size), len(self.tie_starts))
        self._tied = self.events[self.tie_sizes[self.tie] > 1]
        self._tied_starts = np.cumsum(self.tie_sizes[self.shared]) - self.tie_sizes[self.shared]

    def _first_tie_by(self, moments: Floats, tie_times: Floats) -> Ints:
        """For each row, the first tie of its stratum that is no later than its moment."""
        times = np.unique(-tie_times)
        strata = np.arange(len(self.stratum_starts)).repeat(self.stratum_sizes)
        ties = self.tie_stratum * (len(times) + 1) + times.searchsorted(-tie_times)
        return ties.searchsorted(strata * (len(times) + 1) + times.searchsorted(-moments))

    def run_sums(self, per_row: Floats, first_row: int = 0) -> Floats:
        """Neighbours enter at different times, so each row is a run of its own."""
        return per_row

    def tie_sums(self, runs: list[Floats]) -> Sums:
        per_row = np.concatenate(runs, axis=-1) if runs[1:] else runs[0]
        runs.clear()
        return self._over_rows(per_row), np.add.reduceat(per_row.take(self._tied, axis=-1), self._tied_starts, axis=-1)

    def _over_rows(self, per_row: Floats) -> Floats:
        return self.spans.over_rows(per_row)

    def over_ties(self, per_tie: Floats) -> Floats:
        return self.spans.over_ties(per_tie)

    def outranked(self, y: Floats) -> tuple[Ints, Ints]:
        """These risk sets are not nested. Every pair or, of too many, some evenly along each row's time at risk."""
        lengths = self.end_tie - self.first_tie
        counts = lengths if lengths.sum() <= MOST_PAIRS else np.minimum(lengths, max(MOST_PAIRS // self.size, 2))
        rows, steps = repeats(counts)
        return self.first_tie[rows] + steps * (lengths[rows] - 1) // np.maximum(counts[rows] - 1, 1), rows


def repeats(counts: Ints) -> tuple[Ints, Ints]:
    """Each place as often as its count, and which repeat each is, from 0."""
    places = np.arange(len(counts)).repeat(counts)
    return places, np.arange(len(places)) - (counts.cumsum() - counts)[places]
