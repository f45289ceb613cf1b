"""One column's gaps, drawn given the other columns. Each draw first draws its model's parameters.

Predictors are (k, rows), centred, and of about unit scale, with a row of ones first.
"""

import numpy as np

from modelreview.arrays import Floats, Ints

DONORS = 5
PRIOR_SD = 2.5  # of a log odds ratio; it keeps a category that is perfectly predicted from having an infinite one
LONGEST_STEP = 4.0  # of a log odds, in one of Newton's steps
MOST_STEPS = 50
NO_INFORMATION = 1e-9  # of the best-informed direction
TIED_DECIMALS = 8


def predicted_means(known: Floats, y: Floats, wanted: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """For responses y (q, known rows): the known rows' fitted values, and the wanted rows' under drawn coefficients.

    b* = b + σ* (X'X)^-½ z, with σ*² = RSS / χ². Both are in units of the residuals' spread.
    """
    root, rank = _inverse_root(known @ known.T)
    slopes = y @ known.T @ root @ root
    fitted, df = slopes @ known, known.shape[1] - rank
    residuals = y - fitted
    whiten = _inverse_root(residuals @ residuals.T / df + NO_INFORMATION * np.eye(len(y)))[0]
    drawn = whiten @ slopes + np.sqrt(df / rng.chisquare(df)) * rng.standard_normal(slopes.shape) @ root
    return whiten @ fitted, drawn @ wanted


def donors(known: Floats, wanted: Floats, rng: np.random.Generator) -> Ints:
    """For each wanted prediction (q, rows), the place of one of the nearest in a bootstrap sample of the known ones.

    The known rows are themselves a sample. Tables that all drew on the same donors would agree too well.
    """
    pool: Ints = rng.integers(known.shape[1], size=(known.shape[1],))
    count = min(DONORS, len(pool))
    choice = rng.integers(count, size=wanted.shape[1])
    if len(known) > 1:
        from scipy.spatial import KDTree

        untied = known.T[pool] + rng.normal(0, 1e-6, known.T.shape)
        nearest = np.asarray(KDTree(untied).query(wanted.T, range(1, count + 1))[1])
        return pool[nearest[np.arange(wanted.shape[1]), choice]]
    rounded = known[0].round(TIED_DECIMALS)
    pool = pool[np.argsort(rounded[pool], kind="stable")]
    ranked = rounded[pool]
    # The nearest are neighbours in rank: the first window that is no worse than the next.
    chosen = ranked[np.searchsorted((ranked[:-count] + ranked[count:]) / 2, wanted[0]) + choice]
    # Rows with one prediction are equally near.
    return pool[rng.integers(ranked.searchsorted(chosen), ranked.searchsorted(chosen, "right"))]


def categories(
    known: Floats, y: Floats, wanted: Floats, start: Floats | None, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """By multinomial logistic regression of indicators y (levels - 1, known rows), with b* ~ N(b, H⁻¹).

    It gives each wanted row's level, where 0 is the one without an indicator, and b to start the next fit from.
    """
    shape = len(y), len(known)
    precision = np.tile(np.append(1e-6, np.full(len(known) - 1, PRIOR_SD**-2)), len(y))
    slopes = np.zeros(shape) if start is None else start
    for _ in range(MOST_STEPS):
        p = _probabilities(slopes @ known)
        gradient = ((y - p) @ known.T).ravel() - precision * slopes.ravel()
        hessian = _information(known, p) + np.diag(precision)
        step = np.linalg.solve(hessian, gradient).reshape(shape)
        slopes = slopes + step / max(np.abs(step @ known).max() / LONGEST_STEP, 1)
        if gradient @ step.ravel() < 1:  # within a standard error, so that what is left is far less than the draw
            break
    noise = np.linalg.solve(np.linalg.cholesky(hessian).T, rng.standard_normal(slopes.size)).reshape(shape)
    beyond = _probabilities((slopes + noise) @ wanted)[::-1].cumsum(axis=0)
    return np.count_nonzero(rng.random(wanted.shape[1]) < beyond, axis=0), slopes


def _probabilities(eta: Floats) -> Floats:
    odds = np.exp(np.minimum(eta, 500))
    return np.asarray(odds / (1 + odds.sum(axis=0)))


def _information(columns: Floats, p: Floats) -> Floats:
    """Block (a, b) is X' diag(p_a (δ_ab - p_b)) X."""
    levels, width = len(p), len(columns)
    blocks = np.empty((levels, width, levels, width))
    for a in range(levels):
        for b in range(a + 1):
            blocks[a, :, b] = blocks[b, :, a] = (columns * (p[a] * ((a == b) - p[b]))) @ columns.T
    return blocks.reshape(levels * width, -1)


def _inverse_root(gram: Floats) -> tuple[Floats, int]:
    """Symmetric, so that a draw does not depend on the signs of eigenvectors, and zero where columns are redundant."""
    values, vectors = np.linalg.eigh(gram)
    informed = values > NO_INFORMATION * values[-1]
    return (vectors[:, informed] / np.sqrt(values[informed])) @ vectors[:, informed].T, int(informed.sum())
