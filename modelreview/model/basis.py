"""Orthogonal columns that span the design. Solvers work on these, so the units of a column cannot matter."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas

from modelreview.arrays import Floats, Ints, Mask
from modelreview.model.chunks import parts
from modelreview.model.design import Design

ALIAS_TOLERANCE = 1e-7  # as in R's lm
WELL_CONDITIONED = 1e-4  # the smallest eigenvalue of the columns' correlations
CONSTANT_TOLERANCE = 1e-12  # of a column's mean; anything smaller is rounding


@dataclass(frozen=True, eq=False)
class Basis:
    columns: Floats  # (n, k), orthogonal with unit variance, after any intercept
    to_design: Floats  # (width, k): the design's coefficients = to_design @ params
    from_design: Floats  # (k, width): the design's standardised columns = columns @ from_design
    means: Floats
    scales: Floats
    kept: Mask  # False for a column that the earlier ones determine
    aliases: Floats  # one row for each such column: a mix of standardised columns that is always zero

    def can_estimate(self, weights: Floats) -> Mask:
        standard = weights / self.scales
        size = np.linalg.norm(standard, axis=1)
        return np.asarray((size > 0) & (np.abs(standard @ self.aliases.T).max(axis=1, initial=0) <= 1e-6 * size))


def _triangle(matrix: Floats) -> Floats:
    """R of the QR factorisation. Cholesky's of X'X is the same and far quicker, but loses twice the digits."""
    gram = matrix.T @ matrix
    sizes = np.sqrt(gram.diagonal())
    if sizes.all() and np.isfinite(gram).all():
        correlation = gram / np.outer(sizes, sizes)
        if np.linalg.eigvalsh(correlation)[0] > WELL_CONDITIONED:
            return np.linalg.cholesky(correlation).T * sizes
    return _r_factor(np.concatenate([_r_factor(matrix[rows]) for rows in parts(len(matrix))]))


def _r_factor(matrix: Floats) -> Floats:
    """Square, even with fewer rows than columns."""
    triangle = np.linalg.qr(matrix, mode="r")
    return np.pad(triangle, ((0, matrix.shape[1] - len(triangle)), (0, 0)))


def orthogonalise(design: Design, intercept: bool) -> Basis:
    first = int(intercept)
    matrix = design.matrix(spare=first)
    size, width = design.size, design.width
    if width == 0:
        nothing = np.zeros((0, first))
        return Basis(matrix, nothing, nothing.T, np.zeros(0), np.zeros(0), np.zeros(0, dtype=bool), np.zeros((0, 0)))
    body = matrix[:, first:]
    means = np.ones(size) @ body / size
    body -= means
    if design.outcome.risk_strata is not None:
        _centre_within(body, design.outcome.risk_strata)
    factor = _triangle(body) / np.sqrt(size)
    spreads = np.linalg.norm(factor, axis=0)
    varies = spreads > CONSTANT_TOLERANCE * np.abs(means)
    scales = np.where(varies, spreads, np.maximum(np.abs(means), 1))
    factor = factor / scales * varies

    kept, small = varies.copy(), factor if varies.all() else _r_factor(factor[:, varies])
    while len(weak := np.flatnonzero(np.abs(np.diag(small)) < ALIAS_TOLERANCE)):
        kept[np.flatnonzero(kept)[weak[0]]] = False
        small = _r_factor(factor[:, kept])
    inverse = np.linalg.inv(small)
    to_design = np.zeros((width, first + len(small)))
    to_design[kept, first:] = inverse / scales[kept, None]
    from_design = np.zeros((first + len(small), width))
    from_design[first:] = inverse.T @ factor[:, kept].T @ factor
    aliases = np.eye(width)[~kept]
    aliases[:, kept] = -(inverse @ from_design[first:, ~kept]).T

    if not kept.all():
        matrix = np.asfortranarray(matrix[:, np.concatenate([np.ones(first, dtype=bool), kept])])
    if kept.any():
        blas.dtrmm(1.0, to_design[kept, first:], matrix[:, first:], side=1, overwrite_b=True)
    return Basis(matrix, to_design, from_design, means, scales, kept, aliases)


def _centre_within(body: Floats, strata: Ints) -> None:
    """A stratified model compares rows within a stratum only. Its rows are in the order of their strata."""
    starts = np.flatnonzero(np.diff(strata, prepend=-1))
    sizes = np.diff(starts, append=len(strata))
    means = np.add.reduceat(body.T, starts, axis=1) / sizes
    for column, own in zip(body.T, means, strict=True):
        column -= own.repeat(sizes)
        if column @ column < ALIAS_TOLERANCE**2 * (own**2 @ sizes):
            column[:] = 0
