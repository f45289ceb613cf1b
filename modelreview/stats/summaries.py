"""Descriptions of weighted values: means, quantiles and standardised differences. And a test of ranks."""

import math
from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Weighted:
    """Values (n,), the patients in each row, and whom each row represents. The last two are equal unless sampled."""

    values: Floats
    sizes: Floats
    weights: Floats

    @property
    def count(self) -> int:
        return int(self.sizes.sum())

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights)) if self.count else math.nan

    def moment(self, power: int) -> float:
        return float(np.average((self.values - self.mean) ** power, weights=self.weights))

    @property
    def variance(self) -> float:
        """As var of the patients one by one, and as R's survey::svyvar."""
        return self.moment(2) * self.count / (self.count - 1) if self.count > 1 else math.nan

    @property
    def skewness(self) -> float:
        return self.moment(3) / self.moment(2) ** 1.5 if self.variance > 0 else 0.0

    def quantiles(self, shares: tuple[float, ...]) -> Floats:
        """R's default quantiles of the patients one by one. With sampling weights, those of survey::svyquantile."""
        order = np.argsort(self.values)
        values, reached = self.values[order], np.cumsum(self.weights[order])
        if not np.array_equal(self.sizes, self.weights):
            return values[np.searchsorted(reached, np.multiply(shares, reached[-1]))]
        places = np.multiply(shares, self.count - 1)
        below, above = (values[np.searchsorted(reached, side(places), "right")] for side in (np.floor, np.ceil))
        return below + (above - below) * (places % 1)


def level_totals(codes: Ints, levels: int, weights: Floats) -> Floats:
    """The weight in each level. A code of -1 is a missing value, and comes last."""
    return np.bincount(codes % (levels + 1), weights, levels + 1).astype(float)


def mean_difference(first: Weighted, second: Weighted, gap: float | None = None) -> float:
    """|difference| / sqrt((var₁ + var₂) / 2). `gap` replaces the difference, as after propensity weighting."""
    spread = math.sqrt((first.variance + second.variance) / 2)
    return abs(first.mean - second.mean if gap is None else gap) / spread if spread else math.nan


def share_difference(first: Floats, second: Floats, gap: Floats | None = None) -> float:
    """sqrt(d' S⁻¹ d), for two groups' shares of each level, with S the mean of their multinomial covariances."""
    gap = first - second if gap is None else gap
    spread = sum(np.diag(shares) - np.outer(shares, shares) for shares in (first, second)) / 2
    if not np.isfinite(spread).all():
        return math.nan
    solved = np.linalg.lstsq(spread, gap, rcond=1e-10)[0]
    return math.sqrt(max(float(gap @ solved), 0)) if np.allclose(spread @ solved, gap) else math.nan


def rank_z(values: Floats | Mask, among: Mask) -> float:
    """Wilcoxon's statistic: positive where these rows have the higher values."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[places]
    spread = ranks.std() * among.std()
    return float((ranks - ranks.mean()) @ among / spread / len(ranks) ** 0.5) if spread else 0.0
