"""Each row's linear predictor from the model fitted without that row, or without its patient."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from modelreview.arrays import Floats, Ints, Mask, row_dots
from modelreview.model.solver import maximise_each

if TYPE_CHECKING:
    from modelreview.model.fit import Fit

# One Newton step errs by about the square of the change that it finds. A patient with a larger change is refitted.
SMALL_DFFIT = 0.05
MOST_REFIT_WORK = 2e8  # patients refitted, times n k²; those with the largest changes come first
FEWEST_REFITS = 3
CERTAIN_ETA, MOST_CERTAIN = 10, 0.1  # beyond this share of the rows, separation is more than a rare group's
BATCH_CELLS = 20_000  # patients refitted side by side, times n


@np.errstate(all="ignore")
def held_out_eta(fit: "Fit", wanted: Ints | None = None) -> Floats:
    """(n,). Where only some places are wanted, the others are left at one step."""
    design, fitted = fit.design, fit.likelihood.eta
    dffit, unknown = fit.deletion.dffit(design.held_together), fit.deletion.has_leverage_one
    eta = fitted - dffit
    if not fit.estimator.is_least_squares:
        patients = np.arange(design.size) if design.held_together is None else design.held_together
        moved = np.flatnonzero((np.abs(dffit) > SMALL_DFFIT) & ~unknown)
        moved = moved if wanted is None else np.intersect1d(moved, wanted)
        ranked = dict.fromkeys(patients[moved[np.argsort(-np.abs(dffit[moved]))]].tolist())
        chosen = np.array(
            list(ranked)[: max(int(MOST_REFIT_WORK / design.size / max(fit.rank, 1) ** 2), FEWEST_REFITS)]
        )
        size = max(BATCH_CELLS // design.size, 1)
        for start in range(0, len(chosen), size):
            _refit(fit, patients == chosen[start : start + size, None], eta)
    eta[unknown] = eta.mean()  # the others know nothing about such a row's category
    return eta


def is_too_separated(fit: "Fit") -> bool:
    """A row that is predicted with certainty has no pull, so one step would take its fitted value for a prediction."""
    if not fit.is_separated:
        return False
    eta = fit.likelihood.eta
    middle = 0 if fit.estimator.has_intercept else np.median(eta)
    return bool(np.mean(np.abs(eta - middle) > CERTAIN_ETA) > MOST_CERTAIN)


def _refit(fit: "Fit", left_out: Mask, eta: Floats) -> None:
    """Mends `eta` in each of these sets of rows (m, n). What does not converge side by side is fitted on its own."""
    outcome, columns, fitted = fit.design.outcome, fit.basis.columns, fit.likelihood.eta
    if fit.estimator.is_plain_likelihood and not fit.is_separated:
        at = partial(fit.estimator.at, outcome, like=fit.likelihood)
        params, converged = maximise_each(at, columns, ~left_out, fit.params, fit.root)
        sets, rows = np.nonzero(left_out & converged[:, None])
        eta[rows] = row_dots(columns[rows], params[sets])
        left_out = left_out[~converged]
    for own in left_out:
        if len(own) - own.sum() <= fit.rank or not outcome.take(~own).effective_size[0]:
            continue
        try:
            solution = fit.solve_on(~own)
        except np.linalg.LinAlgError:
            continue
        predicted = columns[own] @ solution.params
        if not solution.converged:  # the others are separated, and would predict with certainty
            predicted = predicted.clip(min(fitted.min(), eta[own].min()), max(fitted.max(), eta[own].max()))
        eta[own] = np.where(np.isfinite(predicted), predicted, eta[own])
