"""Ridge, lasso and elastic net, with the strength that predicts best in cross-validation.

The objective is that of R's glmnet. Each Newton step is a small lasso problem for scikit-learn. Its own logistic
lasso is too slow to be tuned again in every bootstrap resample.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from modelreview.arrays import Floats, Mask
from modelreview.errors import CannotCheck
from modelreview.model.design import Design
from modelreview.model.fit import Fit
from modelreview.model.likelihood import Likelihood
from modelreview.model.passes import weighted_gram
from modelreview.model.solver import MAX_HALVINGS, MAX_ITERATIONS, TOLERANCE
from modelreview.prediction.resampling import folds

LASSO_SHARES = {"ridge": 0.0, "lasso": 1.0, "elastic_net": 0.5}
STRENGTHS_TRIED = 25
WEAKEST = 1e-3  # of the strength at which the lasso keeps nothing
RIDGE_RANGE = (30.0, 1e-4)
FEWEST_TO_TUNE = 3  # patients, and events


@dataclass(frozen=True)
class Tuning:
    penalty: str
    lasso_share: float  # glmnet's alpha
    strength: float  # glmnet's lambda
    folds: int
    strengths: tuple[float, ...]
    errors: tuple[float, ...]  # mean held-out deviance at each strength


class Problem:
    """Standardised columns after an intercept. Params have one row for each set of training rows."""

    def __init__(self, fit: Fit, design: Design, lasso_share: float) -> None:
        self.fit, self.lasso_share = fit, lasso_share
        self.columns = design.matrix(spare=1)
        body = self.columns[:, 1:]
        self.means, varies = body.mean(axis=0), np.ptp(body, axis=0) > 0
        self.scales = np.where(varies, body.std(axis=0), np.inf)
        self.columns[:, 1:] = (body - self.means) / self.scales
        # With the outcome standardised too, its unit cannot tip the balance between the two penalties.
        self.unit = float(design.response.y.std()) or 1.0 if fit.family.estimates_scale else 1.0
        self.response = replace(design.response, y=design.response.y / self.unit)

    def at(self, params: Floats) -> Likelihood:
        return self.fit.family.at(self.response, params @ self.columns.T, self.fit.likelihood)

    def strengths(self) -> Floats:
        if not self.lasso_share:
            return np.geomspace(*RIDGE_RANGE, STRENGTHS_TRIED)
        y = self.response.y
        empties = max(np.abs((y - y.mean()) @ self.columns[:, 1:]).max() / len(y), 1e-9) / self.lasso_share
        return np.geomspace(empties * 1.001, empties * WEAKEST, STRENGTHS_TRIED)

    def step(self, params: Floats, likelihood: Likelihood, training: Mask, strength: float) -> Floats:
        """The minimum of the penalty plus the quadratic that touches the likelihood here."""
        shares = training / training.sum(axis=1, keepdims=True)
        grams = np.array([weighted_gram(self.columns, weight) for weight in (likelihood.weight + 1e-10) * shares])
        targets = (likelihood.residual * shares) @ self.columns + np.einsum("kij,kj->ki", grams, params)
        means = grams[:, 0, 1:] / grams[:, 0, :1]  # the intercept is not penalised, so it is solved out
        ridge = (strength * (1 - self.lasso_share) + 1e-10) * np.eye(len(self.means))
        slopes = _lasso(
            grams[:, 1:, 1:] - grams[:, 1:, :1] * means[:, None, :] + ridge,
            targets[:, 1:] - means * targets[:, :1],
            strength * self.lasso_share,
            params[:, 1:],
        )
        return np.column_stack([targets[:, 0] / grams[:, 0, 0] - (means * slopes).sum(axis=1), slopes])

    def solve(self, strength: float) -> Floats:
        """The params for all the rows."""

        def objective(params: Floats) -> float:
            slopes, share = params[0, 1:], self.lasso_share
            penalty = share * np.abs(slopes).sum() + (1 - share) * slopes @ slopes / 2
            return float(self.at(params).loss.mean() / 2 + strength * penalty)

        params, everyone = np.zeros((1, self.columns.shape[1])), np.ones((1, len(self.columns)), dtype=bool)
        for _ in range(MAX_ITERATIONS):
            before, ceiling = params, objective(params) + 1e-12
            params = self.step(params, self.at(params), everyone, strength)
            for _ in range(MAX_HALVINGS):
                if objective(params) <= ceiling:
                    break
                params = (params + before) / 2
            if np.abs(params - before).max() < TOLERANCE:
                break
        return params[0]

    def held_out_errors(self, training: Mask, strengths: Floats) -> Floats:
        """Neighbouring strengths are so close that one Newton step leads from each solution to the next."""
        params = np.tile(self.solve(strengths[0]), (len(training), 1))
        likelihood, errors = self.at(params), []
        for strength in strengths:
            params = self.step(params, likelihood, training, strength)
            likelihood = self.at(params)
            errors.append(likelihood.loss[~training].mean())
        return np.array(errors)

    def unscaled(self, params: Floats) -> tuple[float, Floats]:
        coefficients = self.unit * params[1:] / self.scales
        return float(self.unit * params[0] - self.means @ coefficients), coefficients + 0.0


def _lasso(grams: Floats, targets: Floats, strength: float, starts: Floats) -> Floats:
    """For each gram G and target t, the b that minimises b'Gb / 2 - t'b + strength * |b|."""
    if not strength:
        return np.linalg.solve(grams, targets[:, :, None])[:, :, 0].astype(float)
    # While the same coefficients stay in with the same signs, the solution is that of a linear system.
    signs = np.sign(starts)
    inside = signs != 0
    system = np.where(inside[:, :, None] & inside[:, None, :], grams, np.eye(targets.shape[1]))
    found = np.linalg.solve(system, (inside * (targets - strength * signs))[:, :, None])[:, :, 0]
    pulls = np.abs(targets - np.einsum("kij,kj->ki", grams, found))
    for k in np.flatnonzero(((np.sign(found) != signs) | (~inside & (pulls > strength))).any(axis=1)):
        found[k] = _descend(grams[k], targets[k], strength, starts[k])
    return found


def _descend(gram: Floats, target: Floats, strength: float, start: Floats) -> Floats:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lasso_path

    root = np.linalg.cholesky(gram)
    options = {"precompute": False, "check_input": False, "tol": 1e-8, "coef_init": start.copy()}
    with config_context(skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the next step carries on from here
        return lasso_path(root.T, np.linalg.solve(root, target), alphas=[strength / len(start)], **options)[1][:, 0]


def fold_count(rows: int) -> int:
    """With many rows, fewer folds choose as well."""
    return 10 if rows <= 2_000 else 5 if rows <= 20_000 else 3


def tune(fit: Fit, design: Design, penalty: str) -> tuple[float, Floats, Tuning]:
    """The intercept and coefficients of the design's columns, and how the strength was chosen."""
    fold = folds(design, fold_count(design.size))
    count = int(fold.max()) + 1
    if min(count, fit.family.information_count(design.response)[0]) < FEWEST_TO_TUNE:
        raise CannotCheck("there are too few patients or events to tune a penalty by cross-validation")
    problem = Problem(fit, design, LASSO_SHARES[penalty])
    strengths = problem.strengths()
    errors = problem.held_out_errors(fold != np.arange(count)[:, None], strengths)
    best = int(np.nanargmin(errors))
    tried = tuple((strengths * problem.unit).tolist())
    tuning = Tuning(penalty, problem.lasso_share, tried[best], count, tried, tuple((errors * problem.unit**2).tolist()))
    return *problem.unscaled(problem.solve(strengths[best])), tuning
