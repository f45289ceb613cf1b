"""Scoring by maximum likelihood. One Newton step bounds every move, and only those that could win are refitted."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import special

from modelreview.arrays import Floats, Ints, Mask
from modelreview.model.fit import Fit
from modelreview.model.solver import Solution, maximise
from modelreview.stepwise.search import Candidates, Moves, Sample, Selected
from modelreview.stepwise.sweeps import correlations, settle

WITHIN = 2e-3  # on the last Newton step, which leaves the deviance right to many digits
TRUSTED_REACH = 3.0  # a Newton step that moves some row's linear predictor further than this is no guide


def _invertible(information: Floats) -> Floats:
    return information + 1e-11 * np.abs(information).max(initial=1) * np.eye(len(information))


class Model:
    """One run's current model. Masks and params cover every column, the ones first."""

    def __init__(self, fit: Fit, candidates: Candidates, sample: Sample) -> None:
        self.family, self.members, self.columns = fit.family, candidates.members, np.asfortranarray(sample.columns)
        self.response = sample.response
        self.at = partial(fit.family.at, sample.response, like=fit.likelihood)
        self.overlap = correlations((self.columns.T @ self.columns)[None])[0]
        self.is_full_rank = bool(np.linalg.eigvalsh(self.overlap[0])[0] > 1e-8)
        nothing, everything = self._estimable(np.array([[False], [True]]).repeat(len(self.members), axis=1))
        self.null = self._fit(nothing, np.zeros(len(nothing)))
        self.inside, self.current = everything, self._fit(everything, self.null.params)

    def _estimable(self, kept: Mask) -> Mask:
        wanted = swept = kept[:, self.members.argmax(axis=0)]
        if not self.is_full_rank:
            swept = np.zeros_like(wanted)
            settle(self.overlap.repeat(len(kept), axis=0), swept, wanted)
        return np.column_stack([np.full(len(kept), self.family.has_intercept), swept])

    def _fit(self, inside: Mask, start: Floats) -> Solution:
        columns, params = self.columns[:, inside], np.zeros(len(inside))
        try:
            found = maximise(self.at, columns, start[inside], WITHIN)
        except np.linalg.LinAlgError:
            found = self._without_curvature(columns)
        params[inside] = found.params
        return Solution(params, found.likelihood, found.converged)

    def _without_curvature(self, columns: Floats) -> Solution:
        """For a sample so small that noise separates it, and Newton's method breaks down."""
        from scipy.optimize import minimize

        def loss_and_slope(params: Floats) -> tuple[float, Floats]:
            likelihood = self.at(columns @ params)
            return float(likelihood.loss.sum()), -2 * likelihood.residual @ columns

        params = minimize(loss_and_slope, np.zeros(columns.shape[1]), jac=True, options={"maxiter": 100}).x
        return Solution(params, self.at(columns @ params), False)

    def moves(self, kept: Mask) -> tuple[Floats, Ints]:
        likelihood, params = self.current.likelihood, self.current.params
        self.options = self._estimable(kept ^ np.eye(len(kept), dtype=bool))
        curvature, slope = likelihood.curvature(self.columns), likelihood.residual @ self.columns
        identity = np.eye(len(params))
        systems = np.where(self.options[:, :, None] & self.options[:, None, :], _invertible(curvature), identity)
        self.starts = np.linalg.solve(systems, (self.options * (curvature @ params + slope))[:, :, None])[:, :, 0]
        steps = self.starts - params
        change = ((steps @ curvature - 2 * slope) * steps).sum(axis=1)
        # A row's weight changes by at most exp(the move in its linear predictor), which bounds the quadratic's error.
        self.reach = np.ptp(steps @ self.columns.T, axis=1)
        slack = np.exp(np.minimum(self.reach / 2, 30))
        self.refits: dict[int, Solution] = {}
        bounds = np.nan_to_num(np.minimum(change / slack, change * slack), nan=-np.inf)
        return bounds, self.options.sum(axis=1) - self.inside.sum()

    def exactly(self, term: int) -> float:
        start = self.starts[term] if self.reach[term] < TRUSTED_REACH and self.current.converged else self.null.params
        self.refits[term] = self._fit(self.options[term], start)
        return float(self.refits[term].likelihood.loss.sum() - self.current.likelihood.loss.sum())

    def toggle(self, term: int) -> None:
        self.inside, self.current, self.refits = self.options[term], self.refits[term], {}

    def summary(self) -> tuple[Floats, Floats, float, float]:
        information = self.current.likelihood.information(self.columns[:, self.inside])
        errors = np.full(len(self.inside), np.nan)
        errors[self.inside] = np.sqrt(np.abs(np.diag(np.linalg.inv(_invertible(information)))))
        params, df = np.where(self.inside, self.current.params, np.nan), self.inside[1:].sum()
        loss, null_loss = (float(each.likelihood.loss.sum()) for each in (self.current, self.null))
        return (
            params[1:] if self.current.converged else params[1:] * np.nan,  # under separation, sizes mean nothing
            2 * special.ndtr(-np.abs(params / errors))[1:],
            self.family.explained(self.response, loss, null_loss) if df and null_loss > 0 else 0.0,
            float(special.chdtrc(df, max(null_loss - loss, 0))) if df else np.nan,
        )


class Refits:
    def __init__(self, fit: Fit, candidates: Candidates, samples: Iterable[Sample]) -> None:
        self.candidates = candidates
        self.models = [Model(fit, candidates, sample) for sample in samples]
        self.kept = np.ones((len(self.models), len(candidates.members)), dtype=bool)

    def moves(self, runs: Ints) -> Moves:
        change, df = map(np.array, zip(*(self.models[run].moves(self.kept[run]) for run in runs), strict=True))
        return Moves(change, df, np.zeros(df.shape, dtype=bool))

    def exactly(self, run: int, term: int) -> float:
        return self.models[run].exactly(term)

    def p_values(self, runs: Ints, moves: Moves) -> Floats:
        return special.chdtrc(np.abs(moves.df), np.maximum(moves.change, 0))

    def toggle(self, runs: Ints, terms: Ints) -> None:
        self.kept[runs, terms] ^= True
        for run, term in zip(runs, terms, strict=True):
            self.models[run].toggle(term)

    def selected(self) -> Selected:
        return Selected(self.kept, *map(np.array, zip(*(model.summary() for model in self.models), strict=True)))
