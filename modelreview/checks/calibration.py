"""Whether a logistic model's predicted risks match the observed ones, and how well they rank patients."""

from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats
from modelreview.checks.regression import Regression
from modelreview.model.analysis import Analysis
from modelreview.model.fit import Fit, Test, chi_square_test
from modelreview.model.outcome import Binary, Binomial
from modelreview.model.score_tests import FEWEST_CLUSTERS, UNTESTABLE, added_tests
from modelreview.model.terms import SPLINE_NEEDS_VALUES, Spread, spline_bends

KEY = "calibration"
RISK_GROUPS = 10


@dataclass(frozen=True)
class RiskGroup:
    rows: float  # these are totals of any sampling weights
    events: float
    expected: float
    variance: float

    @property
    def is_outside(self) -> bool:
        """Whether observed and expected differ by more than two standard errors."""
        return abs(self.events - self.expected) > 2 * self.variance**0.5


@dataclass(frozen=True)
class Calibration:
    groups: tuple[RiskGroup, ...]  # tenths of predicted risk; fewer where predictions tie
    hosmer_lemeshow: Test
    curve: Test  # a spline of the linear predictor, added to the model
    mean_error: float  # between observed and predicted risk, over the groups
    bins: int  # for binned residuals
    bins_outside: int
    auc: float
    is_saturated: bool  # a coefficient for each kind of patient: the risks match by construction

    @property
    def p(self) -> float:
        found = [test.p for test in (self.hosmer_lemeshow, self.curve) if np.isfinite(test.p)]
        return min(min(found) * len(found), 1) if found and not self.is_saturated else np.nan


def measure(outcome: Binary, fit: Fit, analysis: Analysis, regression: Regression) -> Calibration | None:
    if isinstance(outcome, Binomial):  # each row has an observed risk of its own, which `groups` examines
        return None
    analysis.require_answer()
    groups, bins = risk_groups(fit, RISK_GROUPS), binned_residuals(fit)
    spread = Spread.of(fit.ranking)

    def tests(own: Fit) -> tuple[Test, Test]:
        if own is fit:
            return _hosmer_lemeshow(fit, groups), _curve_test(fit, spread)
        return _hosmer_lemeshow(own, risk_groups(own, RISK_GROUPS)), _curve_test(own, Spread.of(own.ranking))

    hosmer_lemeshow, curve = analysis.typical_tests(tests)
    return Calibration(
        groups,
        hosmer_lemeshow,
        curve,
        sum(abs(group.events - group.expected) for group in groups) / fit.design.size,
        len(bins),
        sum(group.is_outside for group in bins),
        auc(outcome.y, fit.ranking, outcome.weights),
        spread.distinct <= fit.rank,
    )


def _hosmer_lemeshow(fit: Fit, groups: tuple[RiskGroup, ...]) -> Test:
    if len(groups) <= 2 or fit.design.outcome.has_sampling_weights or 0 < fit.cluster_count < FEWEST_CLUSTERS:
        return UNTESTABLE
    terms = [(g.events - g.expected) ** 2 / max(g.expected * (1 - g.expected / g.rows), 1e-9) for g in groups]
    return chi_square_test(sum(terms) / _design_effect(fit, groups), len(groups) - 2)


def _design_effect(fit: Fit, groups: tuple[RiskGroup, ...]) -> float:
    """The variance of a group's residual total with its clusters over that without, averaged over the groups."""
    if fit.design.clusters is None:
        return 1.0
    order, ends = fit.ranking.argsort(), np.cumsum([round(group.rows) for group in groups])
    residual, ratios = fit.design.outcome.y - fit.likelihood.expected, []
    for rows in np.split(order, ends[:-1]):
        totals = np.bincount(fit.design.clusters[rows], residual[rows])
        ratios.append(totals @ totals / max(float(residual[rows] @ residual[rows]), 1e-300))
    return max(float(np.mean(ratios)), 1)


def _curve_test(fit: Fit, spread: Spread) -> Test:
    if spread.distinct < SPLINE_NEEDS_VALUES or fit.is_separated:
        return UNTESTABLE
    return added_tests(fit, [lambda rows: spline_bends(fit.ranking[rows], spread.knots)])[0]


def binned_residuals(fit: Fit) -> tuple[RiskGroup, ...]:
    return risk_groups(fit, int(np.clip(np.sqrt(fit.design.size), 4, 100)))


def risk_groups(fit: Fit, count: int) -> tuple[RiskGroup, ...]:
    """Of about equal size, but tied predictions stay together."""
    outcome, order, size = fit.design.outcome, fit.ranking.argsort(), fit.design.size
    ordered, risk = fit.ranking[order], fit.likelihood.expected
    cuts = np.unique(np.append(ordered[np.arange(1, count) * (size - 1) // count], ordered[-1]))
    starts = np.append(0, ordered.searchsorted(cuts[:-1], "right"))
    terms = np.ones(size), outcome.y, risk, outcome.weighted(risk * (1 - risk))
    return tuple(map(RiskGroup, *(np.add.reduceat(outcome.weighted(each)[order], starts).tolist() for each in terms)))


def auc(y: Floats, score: Floats, weights: Floats | None = None) -> float:
    """The chance that a patient with the event scores above one without; ties count half."""
    if not 0 < y.sum() < len(y):
        return np.nan
    order = score.argsort()
    ordered, weight = score[order], 1 if weights is None else weights[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    cases, others = (np.add.reduceat(weight * kind, starts) for kind in (y[order], 1 - y[order]))
    return float(cases @ (others.cumsum() - others / 2) / (cases.sum() * others.sum()))
