"""Cox's partial likelihood and its residuals. statsmodels' PHReg is slow, and its residuals differ from R's."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from modelreview.arrays import Floats, Mask
from modelreview.model.chunks import parts, weighted_gram
from modelreview.model.likelihood import Likelihood
from modelreview.model.outcome import Outcome
from modelreview.model.risk_sets import RiskSets, Sums


class PartialLikelihood(Likelihood):
    """`expected` is each row's cumulative hazard, so `residual` is the martingale residual.

    Weights are those of R's coxph: tied events each count by their mean weight. Where a row was split in time, its
    last piece has the `expected`, `deviance` and `scores` of them all, so that influence is still a row's.
    """

    has_hat_matrix = False  # rows share their risk sets, and R corrects nothing for leverage here

    def __init__(self, outcome: Outcome, eta: Floats) -> None:
        super().__init__(outcome, eta)
        self.sets = sets = self.risk_sets_of(outcome)
        # Relative to the stratum's highest, so that nothing overflows.
        self._log_risk = np.maximum(eta - sets.highest(eta), -300)
        self.risk = outcome.weighted(np.exp(self._log_risk))
        self.gone = self._shares_gone(None)
        self.event_weight = 1.0 if outcome.weights is None else outcome.weights[sets.events]
        self.mass = 1.0 if outcome.weights is None else sets.tie_averages(outcome.weights[sets.events])

    @classmethod
    def risk_sets_of(cls, outcome: Outcome) -> RiskSets:
        return outcome.risk_sets

    def _shares_gone(self, counted: Floats | None) -> Floats:
        """With all the events, or with those that are counted."""
        return self.sets.gone if counted is None else self.sets.shares_gone(counted)

    @cached_property
    def at_risk(self) -> Floats:
        """The total risk at each event."""
        return self._total(self.risk, self.gone)

    @cached_property
    def hazard(self) -> Floats:
        """The baseline hazard's step at each event, per unit of `risk`."""
        return self.mass / self.at_risk

    def _total(self, risk: Floats, gone: Floats) -> Floats:
        """Rounding in the earlier strata could otherwise leave less than the event's own risk."""
        total = self.sets.at_events(self.sets.tie_sums([self.sets.run_sums(risk)]), gone)
        return np.maximum(total, (1 - gone) * risk[..., self.sets.events] + 1e-300)

    @cached_property
    def weight(self) -> Floats:
        return np.maximum(self.sets.while_at_risk(self.hazard, self.gone), 0) * self.risk

    @cached_property
    def residual(self) -> Floats:
        return self.outcome.weighted(self.outcome.y) - self.weight

    @cached_property
    def expected(self) -> Floats:
        weights = self.outcome.weights
        return self.outcome.gathered(self.weight if weights is None else self.weight / weights)

    @cached_property
    def deviance(self) -> Floats:
        events, deviance = self.sets.events, -2 * (self.outcome.y - self.expected)
        deviance[events] -= 2 * np.log(self.expected[events])
        return self.outcome.weighted(deviance)

    @cached_property
    def deviance_residual(self) -> Floats:
        return np.copysign(np.sqrt(np.maximum(self.deviance, 0)), self.outcome.y - self.expected)

    @cached_property
    def loss(self) -> Floats:
        events, loss = self.sets.events, np.zeros_like(self.eta)
        own = self.event_weight * self._log_risk[events]
        loss[events] = -2 * (own - self.mass * np.log(self.at_risk))
        return loss

    def residual_among(self, kept: Mask) -> Floats:
        sets, risk, counted = self.sets, self.risk * kept, kept[:, self.sets.events].astype(float)
        gone, mass = self._shares_gone(counted), counted
        if self.outcome.weights is not None:
            mass = counted * sets.tie_averages(counted * self.event_weight) / sets.tie_averages(counted).clip(1e-300)
        observed = self.outcome.weighted(self.outcome.y) * kept
        return observed - sets.while_at_risk(mass / self._total(risk, gone), gone) * risk

    def _sums(self, columns: Floats) -> Sums:
        """Of risk times each column."""
        return self.sets.tie_sums([self._run_sums(columns[rows], rows) for rows in parts(len(columns))])

    def _run_sums(self, part: Floats, rows: slice) -> Floats:
        return self.sets.run_sums(part.T * self.risk[rows], rows.start)

    def _tie_means(self, sums: Sums) -> Floats:
        """Each column's risk-weighted mean, averaged over the events of each tie (k, ties)."""
        return self.sets.summed_by_tie(sums, self.gone, 1 / self.at_risk) / self.sets.tie_sizes

    def _mean_products(self, sums: Sums, per_event: Floats | float = 1.0) -> Floats:
        """The weighted Σ mean mean' over the events. A mean is (R - gone * D) / at_risk, so ties are summed first."""
        sets, (everyone, tied), weight = self.sets, sums, per_event * self.hazard / self.at_risk
        once, twice = (sets.by_tie(weight * self.gone**power)[sets.shared] for power in (1, 2))
        across = tied @ (everyone.take(sets.shared, axis=1) * once - tied * (twice / 2)).T
        return weighted_gram(everyone.T, sets.by_tie(weight)) - across - across.T

    def derivatives(self, columns_at: Callable[[slice], Floats]) -> tuple[Floats, Floats]:
        """The information is X' diag(weight) X, less Σ mean mean' over the events."""
        runs = []

        def summing(rows: slice) -> Floats:
            runs.append(self._run_sums(part := columns_at(rows), rows))
            return part

        score, information = super().derivatives(summing)
        return score, information - self._mean_products(self.sets.tie_sums(runs))

    def timed_information(self, columns: Floats, per_event: Floats) -> Floats:
        """The information with each event counted by a non-negative weight."""
        per_row = self.sets.while_at_risk(per_event * self.hazard, self.gone) * self.risk
        return weighted_gram(columns, per_row) - self._mean_products(self._sums(columns), per_event)

    def schoenfeld(self, columns: Floats) -> Floats:
        """x less its risk-weighted mean at the time (events, k). Tied events share the average of their means."""
        return columns[self.sets.events] - self._tie_means(self._sums(columns)).T[self.sets.tie]

    def scores(self, columns: Floats) -> Floats:
        return self.timed_scores(columns, np.ones(len(self.sets.events)))

    def timed_scores(self, columns: Floats, per_event: Floats) -> Floats:
        """Each row's score (n, k), with each event counted by a weight that tied events share."""
        return self.outcome.gathered(self._scores(columns.T, self._sums(columns), per_event)).T

    def _scores(self, columns: Floats, sums: Sums, per_event: Floats) -> Floats:
        """(k, n): the Schoenfeld residual, less Σ (x - mean) risk hazard over the events at which it was at risk.

        An event counts 1 - gone in its own tie. The means are summed over each tie before they are spread over rows.
        """
        sets, events, hazard = self.sets, self.sets.events, per_event * self.hazard
        per_mean, counted = hazard / self.at_risk, per_event * self.event_weight
        scores = sets.over_ties(sets.summed_by_tie(sums, self.gone, per_mean))
        scores *= self.risk
        own = -sets.while_at_risk(hazard, self.gone) * self.risk
        own[events] += counted
        scores += columns * own
        in_own_tie = self._tie_means(sums).take(sets.tie, axis=1) * counted
        if len(sets.shared):
            left = sets.summed_by_tie(sums, self.gone, per_mean * self.gone)
            in_own_tie += left.take(sets.tie, axis=1) * self.risk[events]
        scores[:, events] -= in_own_tie
        return scores


class BreslowLikelihood(PartialLikelihood):
    """Tied events all stay in the risk set."""

    def _shares_gone(self, counted: Floats | None) -> Floats:
        return np.zeros(len(self.sets.events))
