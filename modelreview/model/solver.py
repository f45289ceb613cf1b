"""Newton's method with step halving: the one solver for every likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats, Mask, row_dots
from modelreview.model.likelihood import Likelihood

MAX_ITERATIONS = 100
MAX_HALVINGS = 20
TOLERANCE = 1e-4  # the estimates are right to its square, in standard errors
# Under separation, every step moves some linear predictors by about 1 and gains less and less.
STILL_MOVING, NO_GAIN = 0.01, 1e-9
SAME_HESSIAN = 0.005  # H is kept until a linear predictor has moved this far
SAFE_MOVE = 0.1  # of a linear predictor; the weights change too little for such a step to overshoot
ROUNDING = 1e-10
BFGS_STEPS, BFGS_TOLERANCE = 20, 1e-7  # its last step, in standard errors


@dataclass(frozen=True)
class Solution:
    params: Floats
    likelihood: Likelihood
    converged: bool
    levelled: bool = False  # the likelihood has stopped rising, though the params have not stopped moving
    library: str | None = None  # that found it, if this module did not
    information: Floats | None = None  # at the params, if finding them gave it


def maximise(
    at: Callable[[Floats], Likelihood], columns: Floats, start: Floats, tolerance: float = TOLERANCE
) -> Solution:
    """Repeat params += H⁻¹ g. `at` takes eta (n,).

    H is off by about as much as the linear predictors have moved since it was found. So a step that is d standard
    errors long, where d² = g' H⁻¹ g is the Newton decrement, leaves an error of d times that move.
    """
    params, eta = start, columns @ start
    current = at(eta)
    ridge = 1e-10 * np.eye(len(start))  # keeps the step finite along a direction with no information
    drift = np.inf  # of the linear predictors, since H was found
    for _ in range(MAX_ITERATIONS):
        if drift > SAME_HESSIAN:
            hessian, drift = current.hessian(columns) + ridge, 0
        gradient, scale = current.residual @ columns, max(current.scale, 1e-300)
        step = np.linalg.solve(hessian, gradient)
        decrement, change = abs(gradient @ step) / scale, columns @ step
        move = np.abs(change).max(initial=0) / scale**0.5
        if move <= STILL_MOVING:
            if decrement**0.5 * (drift + move) < tolerance**2:
                return Solution(params + step, at(eta + change), True)
        elif decrement < NO_GAIN:
            return Solution(params, current, False, levelled=True)
        for _ in range(MAX_HALVINGS):
            trial = at(eta + change)
            if move < SAFE_MOVE or _is_no_worse(trial, current, change):
                break
            step, change = step / 2, change / 2
        else:
            break
        params, eta, current, drift = params + step, eta + change, trial, drift + move
    return Solution(params, current, False)


def _is_no_worse(trial: Likelihood, current: Likelihood, change: Floats) -> bool:
    if trial.residual @ change > 0:  # log L is concave, and still rising
        return True
    loss = current.loss.sum()
    return bool(trial.loss.sum() <= loss + ROUNDING * abs(loss))


def maximise_each(
    at: Callable[[Floats], Likelihood], columns: Floats, kept: Mask, start: Floats, root: Floats
) -> tuple[Floats, Mask]:
    """The maximum (m, k) for each set of rows (m, n) that is nearly all of them, and whether it was reached.

    It is BFGS, which needs no Hessian, from the whole fit's params and inverse information R R'. In units of R, with
    step s and fall in gradient y, the inverse Hessian B becomes (1 - s y'/y's) B (1 - y s'/y's) + s s'/y's.
    """
    eta, identity = columns @ start, np.eye(root.shape[1])  # R lacks any direction that has no information
    found = np.zeros((len(kept), len(identity)))
    converged, pending = np.zeros(len(kept), dtype=bool), np.arange(len(kept))
    gradient, inverse = at(eta).residual_among(kept) @ columns @ root, np.tile(identity, (len(kept), 1, 1))
    for _ in range(BFGS_STEPS):
        step = (inverse @ gradient[:, :, None])[:, :, 0]
        found[pending] += step
        converged[pending] = row_dots(step, step) + row_dots(gradient, gradient) < BFGS_TOLERANCE**2
        moving = ~converged[pending]
        pending, step, gradient, inverse = pending[moving], step[moving], gradient[moving], inverse[moving]
        if not len(pending):
            break
        reached = at(eta + found[pending] @ root.T @ columns.T).residual_among(kept[pending]) @ columns @ root
        fall, gradient = gradient - reached, reached
        scaled = (step / row_dots(step, fall)[:, None])[:, :, None]
        turn = identity - scaled * fall[:, None, :]
        inverse = turn @ inverse @ turn.mT + scaled * step[:, None, :]
    return start + found @ root.T, converged
