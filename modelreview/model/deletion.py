"""What leaving out a row or a group would do, in closed form: exact for least squares, one Newton step otherwise.

Changes are whitened: multiply by the fit's `root` to get params, and read their length in standard errors.
"""

from functools import cached_property

import numpy as np

from modelreview.arrays import Floats, Ints, Mask, row_dots
from modelreview.model.likelihood import Likelihood
from modelreview.model.passes import chunks

ALONE = 1 - 1e-8  # a row with this leverage is fitted by a coefficient of its own


def group_sums(matrix: Floats, groups: Ints) -> Floats:
    sums = np.empty((groups.max() + 1, matrix.shape[1]))
    for place, column in enumerate(matrix.T):
        sums[:, place] = np.bincount(groups, column)
    return sums


class Deletion:
    """It keeps a few numbers for each row and no matrix, which at a million rows would be most of the memory."""

    def __init__(self, likelihood: Likelihood, columns: Floats, root: Floats) -> None:
        self.likelihood, self.columns, self.root = likelihood, columns, root

    def white(self, rows: slice | Ints | Mask) -> Floats:
        """These rows of the columns whose information is the identity."""
        return (self.root.T @ self.columns[rows].T).T

    @cached_property
    def reach(self) -> Floats:
        """The variance of each row's linear predictor, apart from the scale."""
        return np.concatenate([row_dots(white, white) for white in map(self.white, chunks(self.columns))])

    @cached_property
    def leverage(self) -> Floats:
        return np.minimum(self.likelihood.leverage_weight * self.reach, 1)

    @cached_property
    def alone(self) -> Mask:
        return self.leverage > ALONE

    @cached_property
    def room(self) -> Floats:
        """1 - leverage; infinite for a row that stands alone, whose residual is only rounding."""
        return np.where(self.alone, np.inf, 1 - self.leverage)

    @cached_property
    def _products(self) -> tuple[Floats, Floats]:
        squares, products = self.likelihood.score_products(self.columns, self.root, self.reach)
        return squares / (self.room**2 * max(self.likelihood.scale, 1e-300)), products / self.room

    @property
    def distance(self) -> Floats:
        """The squared length of each row's change, in standard errors: Cook's D times the number of coefficients."""
        return self._products[0]

    def shifts(self, directions: Floats) -> Floats:
        """Rows by whitened directions: the estimate with each row, less the estimate without it."""
        return self.likelihood.scores((directions @ self.root.T @ self.columns.T).T) / self.room[:, None]

    def spread(self) -> Floats:
        """The cross-products of the rows' changes."""
        return self.root.T @ self.likelihood.score_gram(self.columns, 1 / self.room**2) @ self.root

    def group_scores(self, groups: Ints) -> Floats:
        return group_sums(self.likelihood.scores(self.columns), groups) @ self.root

    @cached_property
    def standardised(self) -> Floats:
        """Deviance residuals with unit variance, as R's rstandard."""
        return self.likelihood.deviance_residual / np.sqrt(max(self.likelihood.scale, 1e-300) * self.room)

    def of_groups(self, groups: Ints) -> Floats:
        """The estimate with each group, less the estimate without it. Groups of one size are solved together."""
        changes, sizes = self.group_scores(groups), np.bincount(groups)
        if not self.likelihood.leverage_weight.any():
            return changes
        order, starts = np.argsort(groups, kind="stable"), np.cumsum(sizes) - sizes
        root_weight, width = np.sqrt(self.likelihood.leverage_weight), changes.shape[1]
        for size in np.unique(sizes[sizes > 0]):
            chosen = np.flatnonzero(sizes == size)
            members = order[starts[chosen, None] + np.arange(size)]
            block = self.white(members.ravel()).reshape(-1, size, width) * root_weight[members, None]
            pull = changes[chosen, :, None]
            across = block.transpose(0, 2, 1)
            if size < width:  # Woodbury's identity keeps the system as small as the group
                pull += across @ np.linalg.solve(np.eye(size) / ALONE - block @ across, block @ pull)
            else:
                pull[:] = np.linalg.solve(np.eye(width) / ALONE - across @ block, pull)
            changes[chosen] = pull[:, :, 0]
        return changes

    def own_pull(self, groups: Ints | None) -> Floats:
        """How far each row, or its whole group, draws the row's own linear predictor."""
        if groups is None:
            return self._products[1]
        return row_dots(self.columns, (self.root @ self.of_groups(groups).T).take(groups, axis=1).T)
