"""Who is at risk at each event, with Efron's handling of ties. Every sum is linear in rows."""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from modelreview.arrays import Floats, Ints
from modelreview.model.chunks import PART_ROWS

Sums = tuple[Floats, Floats]  # R, over the rows at risk at each tie, and D, over the events of each shared tie


def risk_order(y: Floats, time: Floats, strata: Ints | None) -> Ints:
    """By stratum, then latest time first, then censored before events: a risk set is then a run of rows."""
    return np.lexsort((y, -time) if strata is None else (y, -time, strata))


class RiskSets:
    """For rows that stand in `risk_order`. Arrays have rows, events or ties along their last axis.

    A tie is the events of one stratum at one time, be it only one. It is shared if there are several.
    """

    def __init__(self, y: Floats, time: Floats, strata: Ints | None) -> None:
        self.size = size = len(y)
        new_stratum = np.zeros(size, dtype=bool)
        new_stratum[0] = True
        if strata is not None:
            new_stratum[1:] = strata[1:] != strata[:-1]
        self.stratum_starts = new_stratum.nonzero()[0]
        self.stratum_sizes = np.concatenate([self.stratum_starts[1:], [size]]) - self.stratum_starts
        self.events = (y != 0).nonzero()[0]

        # Events come last among the rows of one time, so a tie ends where the time or the stratum changes.
        ends_time = np.ones(size, dtype=bool)
        ends_time[:-1] = (time[1:] != time[:-1]) | new_stratum[1:]
        last_events = ends_time[self.events].nonzero()[0]
        self.tie_starts = np.concatenate([[0], last_events + 1])[:-1]  # among the events
        self.tie_sizes = last_events + 1 - self.tie_starts
        self.tie_last_row = self.events[last_events]
        self.tie_stratum = self.stratum_starts.searchsorted(self.tie_last_row, "right") - 1
        self.tie = np.arange(len(last_events)).repeat(self.tie_sizes)  # for each event
        self.shared = (self.tie_sizes > 1).nonzero()[0]
        self.gone = (np.arange(len(self.events)) - self.tie_starts[self.tie]) / self.tie_sizes[self.tie]

        # Rows are first added up in runs, which break wherever a sum over a risk set or over tied events stops.
        ends, starts = self.tie_last_row + 1, self.events[self.tie_starts[self.shared]]
        breaks = np.append(new_stratum, True)
        breaks[ends] = breaks[starts] = breaks[::PART_ROWS] = True
        self.breaks, runs_before = breaks.nonzero()[0], breaks.cumsum() - 1
        self._to_end, self._to_start = runs_before[ends], runs_before[starts]
        self._to_stratum = runs_before[self.stratum_starts[self.tie_stratum]]

    @cached_property
    def first_tie(self) -> Ints:
        """For each row. The ties at which it is at risk are first_tie up to, but without, end_tie."""
        edges = np.concatenate([[-1], self.tie_last_row, [self.size - 1]])
        return np.arange(len(edges) - 1).repeat(edges[1:] - edges[:-1])

    @cached_property
    def end_tie(self) -> Ints:
        return self.stratum_edge("right")

    def stratum_edge(self, side: Literal["left", "right"]) -> Ints:
        """For each row, where the ties of its stratum begin or end."""
        return self.tie_stratum.searchsorted(np.arange(len(self.stratum_starts)), side).repeat(self.stratum_sizes)

    def outranked(self, y: Floats) -> tuple[Ints, Ints]:
        """Pairs of a tie and a row at risk at it, O(n) of them, from which the order of all such pairs follows.

        Risk sets are nested, so each tie need only outrank the next later one, and those last at risk at it.
        """
        censored = np.flatnonzero((y == 0) & (self.first_tie < self.end_tie))
        earlier = np.flatnonzero(self.tie_stratum[1:] == self.tie_stratum[:-1]) + 1
        ties = np.concatenate([self.first_tie[censored], earlier])
        return ties, np.concatenate([censored, self.tie_last_row[earlier - 1]])

    def highest(self, per_row: Floats) -> Floats:
        """In each row's stratum."""
        highest = np.maximum.reduceat(per_row, self.stratum_starts, axis=-1)
        return highest.repeat(self.stratum_sizes, axis=-1) if len(self.stratum_starts) > 1 else highest

    def by_tie(self, per_event: Floats) -> Floats:
        return np.add.reduceat(per_event, self.tie_starts, axis=-1) if len(self.shared) else per_event

    def tie_averages(self, per_event: Floats) -> Floats:
        return (self.by_tie(per_event) / self.tie_sizes).take(self.tie, axis=-1)

    def shares_gone(self, counted: Floats) -> Floats:
        """At each event that is counted (1, not 0), the share of those tied with it that Efron takes as gone."""
        before = counted.cumsum(axis=-1) - counted
        earlier = before - before[..., self.tie_starts[self.tie]]
        return earlier / np.maximum(self.by_tie(counted), 1)[..., self.tie]

    def run_sums(self, per_row: Floats, first_row: int = 0) -> Floats:
        """Of all the rows, or of the part that starts at this row."""
        start, stop = self.breaks.searchsorted((first_row, first_row + per_row.shape[-1]))
        return np.add.reduceat(per_row, self.breaks[start:stop] - first_row, axis=-1)

    def tie_sums(self, runs: list[Floats]) -> Sums:
        """From the run sums of every part, which it uses up."""
        running = np.concatenate([np.zeros((*runs[0].shape[:-1], 1)), *runs], axis=-1)
        runs.clear()
        running.cumsum(axis=-1, out=running)
        at_risk = running.take(self._to_end, axis=-1)
        tied = at_risk.take(self.shared, axis=-1) - running.take(self._to_start, axis=-1)
        if len(self.stratum_starts) > 1:
            at_risk -= running.take(self._to_stratum, axis=-1)
        return at_risk, tied

    def at_events(self, sums: Sums, gone: Floats) -> Floats:
        """Efron's sum over the risk set, R - gone * D."""
        tied = np.zeros_like(sums[0])
        tied[..., self.shared] = sums[1]
        return sums[0].take(self.tie, axis=-1) - gone * tied.take(self.tie, axis=-1)

    def summed_by_tie(self, sums: Sums, gone: Floats, per_event: Floats) -> Floats:
        """`by_tie(at_events(sums, gone) * per_event)`, with no value made for each event."""
        total = sums[0] * self.by_tie(per_event)
        total[..., self.shared] -= sums[1] * self.by_tie(per_event * gone)[self.shared]
        return total

    def while_at_risk(self, per_event: Floats, gone: Floats) -> Floats:
        """For each row, the sum over the events at which it was at risk. In its own tie, each counts 1 - gone."""
        sums = self.over_ties(self.by_tie(per_event))
        if len(self.shared):
            sums[..., self.events] -= self.by_tie(per_event * gone).take(self.tie, axis=-1)
        return sums

    def over_ties(self, per_tie: Floats) -> Floats:
        onward = from_each_tie(per_tie)
        sums = onward.take(self.first_tie, axis=-1)
        if len(self.stratum_starts) > 1:
            sums -= onward.take(self.end_tie, axis=-1)
        return sums


def from_each_tie(per_tie: Floats) -> Floats:
    """Over each tie and all that follow it, with a zero after the last."""
    onward = np.zeros((*per_tie.shape[:-1], per_tie.shape[-1] + 1))
    per_tie[..., ::-1].cumsum(axis=-1, out=onward[..., -2::-1])
    return onward


def sums_by(values: Floats, groups: Ints, count: int) -> Floats:
    """Values (..., n) added up within each of this many groups (..., count)."""
    rows = values.reshape(math.prod(values.shape[:-1]), len(groups))
    return np.array([np.bincount(groups, row, count) for row in rows], dtype=float).reshape(*values.shape[:-1], count)
