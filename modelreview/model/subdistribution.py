"""Fine and Gray's likelihood: Cox's, in which a competing event leaves its row in the risk set with a fading weight.

With G the chance of not having been censored, row j weighs G(t-) / G(T_j-) at a later event time t. That is a factor
for the tie times a factor for the row, so no row is copied and every sum is linear in rows. Ties are Breslow's, and the
scores allow for the estimation of G, both as in R's cmprsk::crr. Groups of rows may each have their own G.
"""

from weakref import WeakKeyDictionary

import numpy as np

from modelreview.arrays import Floats, Ints, Mask
from modelreview.model.late_entry import LateRiskSets, Spans
from modelreview.model.outcome import Outcome, Survival
from modelreview.model.partial_likelihood import BreslowLikelihood
from modelreview.model.risk_sets import RiskSets, Sums, sums_by


class Censoring:
    """The Kaplan-Meier curve of the members' being censored, in each stratum. A moment is one time in one stratum."""

    def __init__(self, outcome: Survival, members: Mask) -> None:
        times, rank = np.unique(outcome.time, return_inverse=True)
        keys = rank if outcome.strata is None else outcome.strata * len(times) + rank
        moments, self.moment = np.unique(keys, return_inverse=True)
        strata, self.size = moments // len(times), len(moments)
        self._first = strata.searchsorted(strata)
        self.is_last = outcome.is_last_piece & members
        self.is_censored = self.is_last & (outcome.y == 0) & ~outcome.ends_in_competing
        ended = np.append(0, np.bincount(self.moment, self.is_last).cumsum())
        followed = ended[strata.searchsorted(strata, "right")] - ended[:-1]
        self.followed = np.maximum(followed, 1)
        self.hazard = np.bincount(self.moment, self.is_censored) / self.followed
        fall = np.log1p(-np.where(self.hazard < 1, self.hazard, 0))  # after a hazard of 1, nobody is followed
        self.before = np.where(followed > 0, np.exp(self._so_far(fall) - fall), 0)[self.moment]  # G(T-), for each row

    def _so_far(self, per_moment: Floats) -> Floats:
        """Sums within the stratum, up to and with each moment."""
        running = per_moment.cumsum(axis=-1)
        return running - (running - per_moment).take(self._first, axis=-1)

    def influence(self, effect: Floats) -> Floats:
        """ψ = ∫ q / followed dM (k, n), over each row's censoring martingale M, for q (k, moments)."""
        effect = effect / self.followed
        own, expected = (each.take(self.moment, axis=-1) for each in (effect, self._so_far(effect * self.hazard)))
        return own * self.is_censored - expected * self.is_last


class CarriedRows:
    """The rows that stay in the risk set after a competing event, among members who share a censoring curve."""

    def __init__(self, sets: LateRiskSets, outcome: Survival, members: Mask) -> None:
        self.censoring = Censoring(outcome, members)
        self.rows = np.flatnonzero(outcome.ends_in_competing & members)
        self._uncensored = self.censoring.before[sets.tie_last_row]
        weights = 1 / self.censoring.before[self.rows]
        latest = sets.stratum_edge("left")[self.rows]
        self.spans = Spans(latest, sets.first_tie[self.rows], weights, len(sets.tie_starts))

    def at_ties(self, per_carried_row: Floats) -> Floats:
        return self._uncensored * self.spans.over_rows(per_carried_row)

    def over_ties(self, per_tie: Floats) -> Floats:
        """For each carried row, the weighted sum over the ties after it."""
        return self.spans.over_ties(self._uncensored * per_tie)


class ExtendedRiskSets(LateRiskSets):
    def __init__(self, outcome: Survival) -> None:
        super().__init__(outcome.y, outcome.time, outcome.risk_strata, None)
        groups = np.zeros(len(outcome.y)) if outcome.censoring_groups is None else outcome.censoring_groups
        self.carried = [
            CarriedRows(self, outcome, groups == each) for each in np.unique(groups[outcome.ends_in_competing])
        ]

    def _over_rows(self, per_row: Floats) -> Floats:
        carried = (group.at_ties(per_row.take(group.rows, axis=-1)) for group in self.carried)
        return sum(carried, super()._over_rows(per_row))

    def over_ties(self, per_tie: Floats) -> Floats:
        sums = super().over_ties(per_tie)
        for group in self.carried:
            sums[..., group.rows] += group.over_ties(per_tie)
        return sums

    def outranked(self, y: Floats) -> tuple[Ints, Ints]:
        """A row with a competing event is at risk to the end, so the latest tie must outrank it too."""
        ties, rows = RiskSets.outranked(self, y)
        for group in self.carried:
            stays = group.spans.first < group.spans.end
            ties, rows = np.append(ties, group.spans.first[stays]), np.append(rows, group.rows[stays])
        return ties, rows


_made: WeakKeyDictionary[Survival, ExtendedRiskSets] = WeakKeyDictionary()  # every Newton step asks again


class SubdistributionLikelihood(BreslowLikelihood):
    sets: ExtendedRiskSets

    @classmethod
    def risk_sets_of(cls, outcome: Outcome) -> ExtendedRiskSets:
        assert isinstance(outcome, Survival)
        if outcome not in _made:
            _made[outcome] = ExtendedRiskSets(outcome)
        return _made[outcome]

    def _scores(self, columns: Floats, sums: Sums, per_event: Floats) -> Floats:
        """Plus ψ. Its q(u) is Σ (x_j - mean_t) weight risk hazard over the pairs with T_j < u <= t.

        Every carried pair has T_j < t, so that is the sum over the pairs with T_j < u, less that over those with t < u.
        """
        sets = self.sets
        hazard, means = sets.by_tie(per_event * self.hazard), self._tie_means(sums)
        scores = super()._scores(columns, sums, per_event)
        for group in sets.carried:
            risk, own, censoring = self.risk[group.rows], columns[:, group.rows], group.censoring
            by_row = risk * (own * group.over_ties(hazard) - group.over_ties(means * hazard))
            by_tie = hazard * (group.at_ties(own * risk) - means * group.at_ties(risk))
            steps = sums_by(by_row, censoring.moment[group.rows], censoring.size)
            steps -= sums_by(by_tie, censoring.moment[sets.tie_last_row], censoring.size)
            scores += censoring.influence(steps.cumsum(axis=1) - steps)
        return scores
