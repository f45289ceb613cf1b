"""What leaving out a row or a group would do, in closed form: exact for least squares, one Newton step otherwise.

With information I, `root` is R (k, k) with R R' = I⁻¹. Whitened values are multiplied by R, so their lengths are in
standard errors. Row i has columns x, score u and weight w.
"""

from functools import cached_property

import numpy as np

from modelreview.arrays import Floats, Ints, Mask, row_dots
from modelreview.model.chunks import parts
from modelreview.model.likelihood import Likelihood

LEVERAGE_ONE = 1 - 1e-8  # such a row is fitted by a coefficient of its own


def group_sums(matrix: Floats, groups: Ints, at_least: int = 0) -> Floats:
    sums = np.empty((max(groups.max() + 1, at_least), matrix.shape[1]))
    for place, column in enumerate(matrix.T):
        sums[:, place] = np.bincount(groups, column, at_least)
    return sums


class Deletion:
    """It keeps a few numbers for each row and no matrix, which at a million rows would be most of the memory."""

    def __init__(self, likelihood: Likelihood, columns: Floats, root: Floats, dispersion: float = 1) -> None:
        self.likelihood, self.columns, self.root, self._dispersion = likelihood, columns, root, dispersion

    @property
    def scale(self) -> float:
        return max(self.likelihood.scale * self._dispersion, 1e-300)

    def whitened(self, rows: slice | Ints | Mask) -> Floats:
        """X[rows] R."""
        return (self.root.T @ self.columns[rows].T).T

    @property
    def has_hat_matrix(self) -> bool:
        return self.likelihood.has_hat_matrix

    @cached_property
    def eta_variance(self) -> Floats:
        """x' I⁻¹ x (n,)."""
        return np.concatenate([row_dots(block, block) for block in map(self.whitened, parts(len(self.columns)))])

    @cached_property
    def leverage(self) -> Floats:
        """h = w x' I⁻¹ x (n,), or zeros with no hat matrix."""
        if not self.has_hat_matrix:
            return np.zeros(len(self.columns))
        return np.minimum(self.likelihood.weight * self.eta_variance, 1)

    @cached_property
    def has_leverage_one(self) -> Mask:
        return self.leverage > LEVERAGE_ONE

    @cached_property
    def one_minus_leverage(self) -> Floats:
        """Infinite at leverage 1, where the residual is only rounding."""
        return np.where(self.has_leverage_one, np.inf, 1 - self.leverage)

    @cached_property
    def _score_products(self) -> tuple[Floats, Floats]:
        """u' I⁻¹ u and x' I⁻¹ u (n,)."""
        if self.has_hat_matrix:  # u = r x
            products = self.likelihood.residual * self.eta_variance
            return self.likelihood.residual * products, products
        scores = self.likelihood.scores(self.columns)
        steps = (self.root @ self.root.T @ scores.T).T
        return np.maximum(row_dots(steps, scores), 0), row_dots(steps, self.columns)

    @cached_property
    def distance(self) -> Floats:
        """u' I⁻¹ u / ((1 - h)² scale) (n,): Cook's distance times k."""
        return self._score_products[0] / (self.one_minus_leverage**2 * self.scale)

    @cached_property
    def standardised(self) -> Floats:
        """Deviance residuals over √(scale (1 - h)), as R's rstandard."""
        return self.likelihood.deviance_residual / np.sqrt(self.scale * self.one_minus_leverage)

    def dfbeta(self, directions: Floats) -> Floats:
        """c' I⁻¹ u / (1 - h) (n, m) for directions c (m, k): the estimate with each row, less that without it."""
        projected = (directions @ self.root @ self.root.T @ self.columns.T).T
        return self.likelihood.scores(projected) / self.one_minus_leverage[:, None]

    def group_scores(self, groups: Ints) -> Floats:
        """Whitened (G, k)."""
        return group_sums(self.likelihood.scores(self.columns), groups) @ self.root

    def group_dfbeta(self, groups: Ints) -> Floats:
        """(1 - B'B)⁻¹ u (G, k), whitened, where B is the group's √w X R. Groups of one size are solved together."""
        changes, sizes = self.group_scores(groups), np.bincount(groups)
        if not self.has_hat_matrix:
            return changes
        order, starts = np.argsort(groups, kind="stable"), np.cumsum(sizes) - sizes
        root_weight, width = np.sqrt(self.likelihood.weight), changes.shape[1]
        for size in np.unique(sizes[sizes > 0]):
            chosen = np.flatnonzero(sizes == size)
            members = order[starts[chosen, None] + np.arange(size)]
            block = self.whitened(members.ravel()).reshape(len(chosen), size, width) * root_weight[members, None]
            score = changes[chosen, :, None]
            if size < width:  # Woodbury's identity keeps the system as small as the group
                score += block.mT @ np.linalg.solve(np.eye(size) / LEVERAGE_ONE - block @ block.mT, block @ score)
            else:
                score[:] = np.linalg.solve(np.eye(width) / LEVERAGE_ONE - block.mT @ block, score)
            changes[chosen] = score[:, :, 0]
        return changes

    def dffit(self, groups: Ints | None) -> Floats:
        """(n,): each row's linear predictor, less what it would be without the row or its whole group."""
        if groups is None:
            return self._score_products[1] / self.one_minus_leverage
        return row_dots(self.columns, (self.root @ self.group_dfbeta(groups).T).take(groups, axis=1).T)
