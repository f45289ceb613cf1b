"""Follow-up as it was observed, and how well a Cox model ranks patients."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from modelreview.arrays import Floats, Ints
from modelreview.model.courses import joined
from modelreview.model.design import Design
from modelreview.model.fit import Fit
from modelreview.model.horizons import usual_horizon
from modelreview.model.incidence import curve_of, follows_each_patient_in_one_row
from modelreview.model.outcome import Outcome, Survival
from modelreview.model.variations import Replanned

KEY = "survival"
Places = NDArray[np.int32]


@dataclass(frozen=True)
class FollowUp:
    events: int
    competing: int  # events that ruled it out
    censored: int
    median_follow_up: float  # by the reverse Kaplan-Meier method; NaN where it is not reached
    median_survival: float  # NaN where it is not reached, and where events compete
    longest: float
    concordance: float
    other_statuses: tuple[str, ...]  # the values that count as censored
    horizon: float
    patients: Design = field(compare=False)  # with one row for each; kept out of the JSON


def measure(_: Survival, fit: Fit) -> FollowUp | None:
    plan, design = fit.design.cohort.plan, _one_row_each(fit)
    if design is None:
        return None
    outcome = design.outcome
    assert isinstance(outcome, Survival)
    curve, competing = curve_of(outcome), int(outcome.ends_in_competing.sum())
    can_rank = outcome.weights is None and not plan.competing and not plan.periods
    return FollowUp(
        outcome.events,
        competing,
        design.size - outcome.events - competing,
        curve.median_follow_up,
        np.nan if plan.competing else curve.median,
        float(outcome.time.max()),
        concordance(fit.design.outcome, fit.ranking) if can_rank else np.nan,
        outcome.others,
        plan.horizon or usual_horizon(design),
        design,
    )


def _one_row_each(fit: Fit) -> Design | None:
    design, plan = fit.design, fit.design.cohort.plan
    if plan.periods:
        design = Replanned({"periods": ()}).apply(fit.model).design
    if follows_each_patient_in_one_row(design):
        return design
    return joined(design, fit.contrasts[0].variable) if fit.contrasts and not plan.exposed_from else None


def concordance(outcome: Outcome, score: Floats) -> float:
    """Harrell's C within strata: how often the row with an event has a higher score than another still at risk."""
    sets = outcome.risk_sets
    ranks = np.unique(score, return_inverse=True)[1]
    starts, ends = sets.stratum_starts[sets.tie_stratum[sets.tie]], sets.events[sets.tie_starts[sets.tie]]
    counts = _pairs(ranks, starts, ends, ranks[sets.events])
    if isinstance(outcome, Survival) and outcome.entry is not None:  # less the rows that had not yet entered
        times, places = np.unique(-np.concatenate([outcome.entry, outcome.time]), return_inverse=True)
        strata = np.arange(len(sets.stratum_starts)).repeat(sets.stratum_sizes)
        entries, exits = places.reshape(2, -1) + strata * len(times)
        order = np.argsort(entries)
        waiting = entries[order].searchsorted(exits[sets.events], "right")
        counts -= _pairs(ranks[order], starts, waiting, ranks[sets.events])
    below, tied, pairs = counts.tolist()
    return float(below + tied / 2) / pairs if pairs else np.nan


def _pairs(ranks: Ints, starts: Ints, ends: Ints, limits: Ints) -> Ints:
    """Those below, those tied, and all."""
    # Narrow integers, since the time goes to reading memory at random.
    narrow = (array.astype(np.int32) for array in (ranks, starts, ends, limits))
    return np.array([*_count_below(*narrow), int((ends - starts).sum())])


def _count_below(ranks: Places, starts: Places, ends: Places, limits: Places) -> tuple[int, int]:
    """Over all the ranges, how many ranks lie below the range's limit and how many equal it.

    A wavelet matrix: one pass for each binary digit, so n log n in all.
    """
    below = 0
    zeros = np.zeros(len(ranks) + 1, dtype=np.int32)
    for digit in reversed(range(int(ranks.max()).bit_length())):
        is_zero, limit_has_one = ranks & (1 << digit) == 0, (limits >> digit) & 1
        np.cumsum(is_zero, out=zeros[1:])
        first, last = zeros.take(starts), zeros.take(ends)
        below += int(((last - first) * limit_has_one).sum())
        starts = first + limit_has_one * (zeros[-1] + starts - 2 * first)
        ends = last + limit_has_one * (zeros[-1] + ends - 2 * last)
        ranks = np.concatenate([ranks.compress(is_zero), ranks.compress(~is_zero)])
    return below, int((ends - starts).sum())
