"""Rubin's rules: one estimate, or one test, from those of several imputed tables."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.fit import Fit, Test, chi_square_test


@dataclass(frozen=True)
class Rubin:
    """One quantity over m tables. Its total variance is T = W + (1 + 1/m) B."""

    estimate: float
    within: float  # W, the mean of the tables' variances
    between: float  # B, the variance of their estimates
    tables: int

    @classmethod
    def of(cls, each: Sequence[Estimate]) -> "Rubin":
        values, errors = np.array([(estimate.estimate, estimate.se) for estimate in each]).T
        return cls(float(values.mean()), float(np.mean(errors**2)), float(values.var(ddof=1)), len(each))

    @property
    def total(self) -> float:
        return self.within + (1 + 1 / self.tables) * self.between

    @property
    def missing_information(self) -> float:
        """λ, the share of the total variance that the gaps cause."""
        return 1 - self.within / self.total if self.total else 0.0

    @property
    def simulation_error(self) -> float:
        """The standard error of the estimate over seeds."""
        return math.sqrt(self.between / self.tables)

    def pooled(self, complete_df: float) -> Estimate:
        """Without a finite estimate in every table, there is none."""
        if not math.isfinite(self.total):
            return Estimate(self.estimate)
        share = self.missing_information
        df = _barnard_rubin((self.tables - 1) / max(share**2, 1e-300), share, complete_df)
        return Estimate.wald(self.estimate, math.sqrt(self.total), df)


def _barnard_rubin(large_sample_df: float, missing_information: float, complete_df: float) -> float:
    if math.isinf(complete_df):
        return large_sample_df
    observed = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - missing_information)
    return 1 / (1 / large_sample_df + 1 / max(observed, 1e-3))


def complete_df(fit: Fit) -> float:
    """Where each answer has degrees of freedom of its own, as in a mixed model, the fewest serve for all."""
    directions = fit.contrast_directions[fit.is_finite(fit.contrast_directions)]
    return min((fit.df_along(direction[None]) for direction in directions), default=fit.df)


def pool(each: Iterable[Sequence[Estimate]], like: Fit) -> tuple[Estimate, ...]:
    """From each table's estimates, on a scale on which they are about normal. A single table's are left as they are."""
    first, *others = each
    if not others:
        return tuple(first)
    df = complete_df(like)
    return tuple(Rubin.of(same).pooled(df) for same in zip(first, *others, strict=True))


def pooled_test(fits: Sequence[Fit], columns: Collection[int]) -> Test:
    """Li, Raghunathan and Rubin's D1: b' W⁻¹ b / (1 + r), where r = (1 + 1/m) tr(B W⁻¹) / k."""
    tests = [fit.joint_test(columns) for fit in fits]
    if not all(math.isfinite(test.p) and test.df == tests[0].df for test in tests):
        return Test(np.nan, tests[0].df, np.nan)
    kept = [column for column in columns if fits[0].basis.kept[column]]
    units = np.linalg.norm(fits[0].basis.to_design[kept], axis=1, keepdims=True)
    directions = [fit.basis.to_design[kept] / units for fit in fits]
    values = np.array([own @ fit.params for own, fit in zip(directions, fits, strict=True)])
    within = np.mean([own @ fit.covariance @ own.T for own, fit in zip(directions, fits, strict=True)], axis=0)
    (m, k), mean = values.shape, values.mean(axis=0)
    r = max((1 + 1 / m) * float(np.trace(np.linalg.solve(within, np.atleast_2d(np.cov(values.T))))) / k, 1e-100)
    t = k * (m - 1)
    df = 4 + (t - 4) * (1 + (1 - 2 / t) / r) ** 2 if t > 4 and k > 1 else t * (1 + 1 / k) * (1 + 1 / r) ** 2 / 2
    df = _barnard_rubin(df, r / (1 + r), fits[0].df_along(directions[0]))
    return chi_square_test(float(mean @ np.linalg.solve(within, mean)) / (1 + r), k, df if df < 1e9 else np.inf)


def median_test(each: Sequence[Test]) -> Test:
    """Of two in the middle, the weaker. A table that gives no test counts as the weakest."""
    return sorted(each, key=lambda test: (math.inf if math.isnan(test.p) else test.p, -test.statistic))[len(each) // 2]


class PooledFit:
    """The fits to the imputed tables, as one. Its estimates and tests are pooled, and all else is the first's."""

    def __init__(self, fits: Sequence[Fit]) -> None:
        self._fits = fits

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fits[0], name)

    def _pool(self, estimates_of: Callable[[Fit], Sequence[Estimate]]) -> tuple[Estimate, ...]:
        return pool(map(estimates_of, self._fits), self._fits[0])

    @property
    def is_separated(self) -> bool:
        return any(fit.is_separated for fit in self._fits)

    @cached_property
    def answers(self) -> tuple[Estimate, ...]:
        return self._pool(lambda fit: fit.answers)

    @cached_property
    def coefficients(self) -> tuple[Estimate, ...]:
        return self._pool(lambda fit: fit.coefficients)

    @property
    def intercept(self) -> Estimate | None:
        return self._fits[0].intercept and self._pool(lambda fit: [fit.intercept or Estimate()])[0]

    def estimates(self, contrasts: Collection[Contrast], *, profile: bool = True) -> tuple[Estimate, ...]:
        return self._pool(lambda fit: fit.estimates(contrasts, profile=False))

    def joint_test(self, columns: Collection[int]) -> Test:
        return pooled_test(self._fits, columns)
