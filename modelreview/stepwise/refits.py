"""Scoring by maximum likelihood. One Newton step bounds every move, and only those that could win are refitted."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from modelreview.arrays import Floats, Ints, Mask
from modelreview.model.fit import Fit
from modelreview.model.solver import Solution, maximise
from modelreview.stepwise.search import Candidates, Moves, Sample, Selected
from modelreview.stepwise.sweeps import correlations, settle

TOLERANCE = 0.03  # the solver's, so that the deviance is right to about its fourth power
TRUSTED_RANGE = 3.0  # a Newton step that moves some row's linear predictor further than this is no guide


def _invertible(information: Floats) -> Floats:
    return information + 1e-11 * np.abs(information).max(initial=1) * np.eye(len(information))


class Submodel:
    """One run's current model. Masks and params cover every column, the ones first."""

    def __init__(self, fit: Fit, candidates: Candidates, sample: Sample) -> None:
        self.has_intercept, self.members = fit.estimator.has_intercept, candidates.members
        self.columns, self.outcome = np.asfortranarray(sample.columns), sample.outcome
        self.at = partial(fit.estimator.at, sample.outcome, like=fit.likelihood)
        self.correlations = correlations((self.columns.T @ self.columns)[None])[0]
        self.is_full_rank = bool(np.linalg.eigvalsh(self.correlations[0])[0] > 1e-8)
        nothing, everything = self._estimable(np.array([[False], [True]]).repeat(len(self.members), axis=1))
        self.null = self._fit(nothing, np.zeros(len(nothing)))
        self.inside, self.current = everything, self._fit(everything, self.null.params)

    def _estimable(self, kept: Mask) -> Mask:
        wanted = swept = kept[:, self.members.argmax(axis=0)]
        if not self.is_full_rank:
            swept = np.zeros_like(wanted)
            settle(self.correlations.repeat(len(kept), axis=0), swept, wanted)
        return np.column_stack([np.full(len(kept), self.has_intercept), swept])

    def _fit(self, inside: Mask, start: Floats) -> Solution:
        found, params = maximise(self.at, self.columns[:, inside], start[inside], TOLERANCE), np.zeros(len(inside))
        params[inside] = found.params
        return replace(found, params=params)

    def moves(self, kept: Mask) -> tuple[Floats, Ints]:
        """For each term, a lower bound on the change in deviance, and the change in the number of coefficients.

        The quadratic gives s'Hs - 2g's for the Newton step s. If s moves the linear predictors over a range r, each
        row's weight changes by at most exp(r), so the bound widens the quadratic by exp(r / 2).
        """
        likelihood, params = self.current.likelihood, self.current.params
        self.options = self._estimable(kept ^ np.eye(len(kept), dtype=bool))
        hessian, score = likelihood.hessian(self.columns), likelihood.residual @ self.columns
        identity = np.eye(len(params))
        systems = np.where(self.options[:, :, None] & self.options[:, None, :], _invertible(hessian), identity)
        self.starts = np.linalg.solve(systems, (self.options * (hessian @ params + score))[:, :, None])[:, :, 0]
        steps = self.starts - params
        change = ((steps @ hessian - 2 * score) * steps).sum(axis=1)
        self.eta_range = np.ptp(steps @ self.columns.T, axis=1)
        factor = np.exp(np.minimum(self.eta_range / 2, 30))
        self.refits: dict[int, Solution] = {}
        bounds = np.nan_to_num(np.minimum(change / factor, change * factor), nan=-np.inf)
        return bounds, self.options.sum(axis=1) - self.inside.sum()

    def exactly(self, term: int) -> float:
        start = (
            self.starts[term] if self.eta_range[term] < TRUSTED_RANGE and self.current.converged else self.null.params
        )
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
            self.outcome.explained(loss, null_loss) if df and null_loss > 0 else 0.0,
            float(special.chdtrc(df, max(null_loss - loss, 0))) if df else np.nan,
        )


class Refits:
    def __init__(self, fit: Fit, candidates: Candidates, samples: Iterable[Sample]) -> None:
        self.candidates = candidates
        self.models = [Submodel(fit, candidates, sample) for sample in samples]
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
