"""How far the exposed and the others overlap in their propensity, and how well weights balance their covariates."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from modelreview.arrays import Floats, Mask
from modelreview.estimators.propensity import obstacle_to_weighting
from modelreview.imputation.pooling import median_test, pool
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Estimate
from modelreview.model.design import Design
from modelreview.model.fit import Fit, Test, chi_square_test
from modelreview.model.propensity import Propensity
from modelreview.model.variance import from_influence
from modelreview.plan import Adjustment
from modelreview.stats.summaries import Weighted, mean_difference, share_difference

KEY = "positivity"
EQUIPOISE = (0.3, 0.7)  # Walker's range of the preference score
UNSHARED = 0.25  # of patients, beyond the other group's range of one covariate
BY_CHANCE = 1e-4  # that the other group has nobody there


@dataclass(frozen=True)
class Balance:
    """Absolute standardised differences, for a number or for one level of a category."""

    variable: str
    level: str | None
    before: float
    after: float


@dataclass(frozen=True)
class Weights:
    target: Adjustment
    effective_sizes: tuple[float, float]  # (Σw)² / Σw², in the reference group and in the exposed
    largest: float  # against a mean of 1 in its group
    balance: tuple[Balance, ...]


@dataclass(frozen=True)
class Unshared:
    """Values of a covariate that only one group has: the lowest, the highest, or one category."""

    variable: str
    side: Literal["below", "above", "at"]
    limit: float  # the other group's most extreme value, or the category
    beyond: Mask


@dataclass(frozen=True)
class Positivity:
    sizes: tuple[int, int]  # of the reference group and of the exposed
    coefficients: int  # of the propensity model, beside its intercept
    in_equipoise: float  # the share with a preference score in that range, averaged over the two groups
    unshared: Unshared | None  # the largest, since a straight propensity model smooths over it
    can_weight: bool
    scores: Floats
    exposed: Floats
    _design: Design = field(repr=False)
    _propensity: Propensity = field(repr=False)
    _weights: dict[Adjustment, Weights] = field(default_factory=dict, repr=False)

    def weights(self, target: Adjustment) -> Weights:
        if target not in self._weights:
            weights = self._propensity.weights(target)
            groups = [weights[self.exposed == group] for group in (0, 1)]
            largest = float(max(own.max() / own.mean() for own in groups))
            balance = (
                Balance(name, level, *self._differences(values, weights))
                for name, level, values in _compared(self._design)
            )
            self._weights[target] = Weights(target, self.effective_sizes(target), largest, tuple(balance))
        return self._weights[target]

    def effective_sizes(self, target: Adjustment) -> tuple[float, float]:
        weights = self._propensity.weights(target)
        others, exposed = (weights[self.exposed == group] for group in (0, 1))
        return float(others.sum() ** 2 / (others @ others)), float(exposed.sum() ** 2 / (exposed @ exposed))

    def _differences(self, values: Floats, weights: Floats) -> tuple[float, float]:
        """As in Table 1: the variances are unweighted both times, so that before and after compare."""
        groups, ones = (self.exposed == 1, self.exposed == 0), np.ones(len(values))
        first, second = (Weighted(values[rows], ones[rows], ones[rows]) for rows in groups)
        gap = np.subtract(*(np.average(values[rows], weights=weights[rows]) for rows in groups))
        if np.isin(values, (0, 1)).all():
            shares = [np.array([each.mean]) for each in (first, second)]
            return share_difference(*shares), share_difference(shares[0], shares[1], np.array([gap]))
        return mean_difference(first, second), mean_difference(first, second, gap)


def propensity_test(analysis: Analysis, larger: Analysis) -> Test:
    """The likelihood-ratio test of the terms that a weighted analysis of the same rows adds to the propensity model."""

    def test(fit: Fit, other: Fit) -> Test:
        own, wider = fit.propensity, other.propensity
        gain = float(own.likelihood.deviance.sum() - wider.likelihood.deviance.sum())
        return chi_square_test(gain, wider.columns.shape[1] - own.columns.shape[1])

    return median_test(list(map(test, analysis.fits, larger.fits)))


def error_of_gap(analysis: Analysis, other: Analysis) -> float:
    """The standard error of the gap between a weighted answer and a regression's, from each row's influence."""

    def gap(fits: tuple[Fit, Fit], answers: tuple[Estimate, ...], others: tuple[Estimate, ...]) -> list[Estimate]:
        plain = next(fit for fit in fits if not fit.design.weighting)
        variance = from_influence(plain, np.subtract(*map(analysis.estimand.influence, fits)))[0, 0]
        return [Estimate(others[0].estimate - answers[0].estimate, float(variance**0.5))]

    pairs = zip(analysis.fits, other.fits, strict=True)
    return pool(map(gap, pairs, analysis.by_table, other.by_table), analysis.fit)[0].se


def _compared(design: Design) -> Iterator[tuple[str, str | None, Floats]]:
    for term in design.covariate_terms:
        if len(term.variables) == 1:
            variable, values = term.variables[0], design.values[term.name]
            if variable.is_continuous:
                yield variable.name, None, values
            for level in variable.groups[1:] if len(variable.groups) == 2 else variable.groups:
                yield variable.name, variable.show(level), (values == level).astype(float)


def measure(fit: Fit) -> Positivity | None:
    design, plan = fit.design, fit.design.cohort.plan
    if plan.purpose != "effect" or len(plan.exposures) > 1 or len(design.exposure.groups) != 2:
        return None
    is_split = plan.exposed_from or plan.periods or plan.row_is == "interval"
    rows_are_not_patients = is_split or plan.trials or plan.has_groups_of_unknown_size
    is_sampled_otherwise = (plan.is_trial and not design.weighting) or plan.picked_by_outcome or plan.matched
    if is_sampled_otherwise or rows_are_not_patients or not design.covariate_terms:
        return None
    propensity = fit.propensity
    exposed = propensity.exposed
    return Positivity(
        (int(len(exposed) - exposed.sum()), int(exposed.sum())),
        propensity.columns.shape[1] - 1,
        _in_equipoise(propensity),
        max(_unshared(design, exposed), key=lambda end: end.beyond.sum(), default=None),
        not obstacle_to_weighting(design.cohort, fit.estimator),
        propensity.scores,
        exposed,
        design,
        propensity,
    )


def _unshared(design: Design, exposed: Floats) -> Iterator[Unshared]:
    groups = np.flatnonzero(exposed == 0), np.flatnonzero(exposed == 1)
    for variable in (term.variables[0] for term in design.covariate_terms if not term.names[1:]):
        name, values = variable.name, design.values[variable.name]
        for rows in groups:
            own = values.take(rows)
            lacking = [Unshared(name, "at", at, values == at) for at in variable.groups if not (own == at).any()]
            if variable.is_continuous:
                low, high = float(own.min()), float(own.max())
                lacking = [Unshared(name, "below", low, values < low), Unshared(name, "above", high, values > high)]
            for each in lacking:
                share = np.count_nonzero(each.beyond) / len(values)
                if share >= UNSHARED and (1 - share) ** len(rows) < BY_CHANCE:
                    yield each


def _in_equipoise(propensity: Propensity) -> float:
    """The preference score is the propensity as it would be if half were exposed.

    Overfitting alone pulls the groups apart, so the log odds are first shrunk by (χ² - k) / χ².
    """
    exposed, share = propensity.exposed, propensity.exposed.mean()
    null = -2 * len(exposed) * (share * np.log(share) + (1 - share) * np.log1p(-share))
    gain = max(null - propensity.likelihood.deviance.sum(), 1e-9)
    shrinkage = max(1 - (propensity.columns.shape[1] - 1) / gain, 0)
    preference = expit(shrinkage * (logit(propensity.scores) - logit(share)))
    inside = (preference >= EQUIPOISE[0]) & (preference <= EQUIPOISE[1])
    return float(np.mean([inside[exposed == group].mean() for group in (0, 1)]))
