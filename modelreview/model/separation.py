"""Directions in which the likelihood rises for ever, found exactly by linear programming."""

import numpy as np

from modelreview.arrays import Floats

DIVERGED = 4.0  # once the solver has stopped, every separated row is further out than this
ZERO = 1e-7


def null_space(matrix: Floats) -> Floats:
    """Columns that span the directions in which every row of the matrix is zero."""
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    return np.asarray(vectors[:, values <= 1e-12 * max(values.max(initial=0), 1)])


def unbounded_directions(rising: Floats, level: Floats, params: Floats) -> Floats:
    """Columns that span the coefficients with no finite estimate. `Family.cone` gives the two matrices."""
    # Rows that the diverging fit left in place cannot be separated, which leaves a small problem.
    far = rising @ params > DIVERGED
    free = null_space(np.concatenate([level, rising[~far]]))
    if not free.shape[1] or not far.any():
        return free[:, :0]
    constraints = rising[far] @ free
    if (constraints @ (params @ free) > DIVERGED / 2).all():  # the fit's own direction settles it
        return free
    from scipy.optimize import linprog

    constraints = constraints[np.unique(constraints.round(9), axis=0, return_index=True)[1]]
    strict = np.zeros(len(constraints), dtype=bool)
    while not strict.all():
        goal = -constraints[~strict].sum(axis=0)
        best = linprog(goal, A_ub=-constraints, b_ub=np.zeros(len(constraints)), bounds=(-1, 1))
        gained = ~strict & (constraints @ best.x > ZERO) if best.success else strict & ~strict
        if not gained.any():
            break
        strict |= gained
    return free @ null_space(constraints[~strict]) if strict.any() else free[:, :0]
