"""How far a cluster-robust variance falls short, and how steady it is, for a comparison of the means of some cells.

It is worked out as if rows were independent and alike, as in Bell and McCaffrey's degrees of freedom and, for several
comparisons, Pustejovsky and Tipton's approximate Hotelling test (R's clubSandwich::Wald_test, with test = "HTZ").
"""

from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats


@dataclass(frozen=True)
class Steadiness:
    share: float  # of the true variance, that a sandwich with no factor gives on average
    df: float


def steadiness(sizes: Floats, null: Floats) -> Steadiness | None:
    """From each cluster's rows in each cell (G, cells), for all that the columns of `null` (cells, k) leave out.

    With p a cell's shares by cluster, its residuals' totals have covariance M = diag(p) - p p', and H projects on the
    q comparisons. Then share = Σ H_cc tr(M_c) / q, and df = q (q + 1) share² / Σ (H_cd² + H_cc H_dd) tr(M_c M_d).
    There is none if a cell lies in one cluster, whose residuals add up to nothing.
    """
    is_filled = sizes.any(axis=0)
    sizes, null = sizes[:, is_filled], null[is_filled]
    totals = sizes.sum(axis=0)
    spanned = null * np.sqrt(totals)[:, None]
    projection = np.eye(len(totals)) - spanned @ np.linalg.pinv(spanned, 1e-10)
    if not (count := round(np.trace(projection))) or np.count_nonzero(sizes, axis=0).min() < 2:
        return None
    shares, own = sizes / totals, projection.diagonal()
    overlap, cubed = shares.T @ shares, shares.T @ shares**2
    traces = overlap - cubed - cubed.T + overlap**2
    share = float(own @ (1 - overlap.diagonal())) / count
    return Steadiness(
        share, count * (count + 1) * share**2 / float(((projection**2 + np.outer(own, own)) * traces).sum())
    )
