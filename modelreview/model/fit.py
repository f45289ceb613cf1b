"""A model, and its fit by any estimator: estimates, their errors and the fitted values."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from modelreview.arrays import Floats, Mask
from modelreview.errors import CannotCheck
from modelreview.model import variance
from modelreview.model.basis import Basis, orthogonalise
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.deletion import Deletion
from modelreview.model.design import Design
from modelreview.model.effects import Effect
from modelreview.model.estimator import Estimator
from modelreview.model.held_out import held_out_eta
from modelreview.model.likelihood import Likelihood
from modelreview.model.propensity import Propensity, weighted
from modelreview.model.solver import Solution
from modelreview.model.variance import ErrorKind

EXTREME_ETA = 15  # a fit whose linear predictors span this much is examined for separation even if it converged
VANISHED = 1e-5  # a clustered standard error, over the model's own
NO_INFORMATION = 1e-12  # of the best-informed direction


@dataclass(frozen=True)
class Test:
    statistic: float
    df: int
    p: float


def chi_square_test(statistic: float, df: int, residual_df: float = np.inf) -> Test:
    """Referred to the F distribution where the scale is estimated."""
    statistic = max(statistic, 0)
    p = special.chdtrc(df, statistic) if np.isinf(residual_df) else special.fdtrc(df, residual_df, statistic / df)
    return Test(statistic, df, float(p))


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    estimator: Estimator
    errors: ErrorKind = "classical"
    contrasts: tuple[Contrast, ...] = ()  # the comparisons that answer the question; none for prediction

    def has_likelihood_of(self, other: "Model") -> bool:
        ours, theirs = self.design, other.design
        same_rows = ours.values is theirs.values and ours.outcome is theirs.outcome
        if self.estimator.is_correlated and ours.clusters is not theirs.clusters:
            return False
        return (
            same_rows
            and (ours.terms, ours.weighting) == (theirs.terms, theirs.weighting)
            and self.estimator == other.estimator
        )

    def has_propensity_of(self, other: "Model") -> bool:
        """Imputed tables do not share theirs, since each would then keep a second matrix."""
        ours, theirs = self.design, other.design
        same_terms = set(ours.every_term) == set(theirs.every_term)
        return ours.values is theirs.values and same_terms and not ours.cohort.imputed


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    basis: Basis
    params: Floats  # (k,), of the basis
    likelihood: Likelihood
    information: Floats  # (k, k)
    unbounded: Floats  # columns that span the params with no finite estimate
    library: str | None  # that fitted it, where this package's own solver did not

    @property
    def design(self) -> Design:
        return self.model.design

    @property
    def estimator(self) -> Estimator:
        return self.model.estimator

    @property
    def effect(self) -> Effect:
        return self.model.estimator.effect

    @property
    def errors(self) -> ErrorKind:
        return self.model.errors

    @property
    def contrasts(self) -> tuple[Contrast, ...]:
        return self.model.contrasts

    @property
    def rank(self) -> int:
        return len(self.params)

    @property
    def residual_df(self) -> int:
        return self.design.size - self.rank

    @property
    def is_separated(self) -> bool:
        return self.unbounded.shape[1] > 0

    @property
    def uses_sandwich(self) -> bool:
        is_needed = self.estimator.needs_sandwich or self.design.outcome.has_sampling_weights
        return is_needed or self.errors == "robust" or self.design.clusters is not None

    @cached_property
    def cluster_count(self) -> int:
        return 0 if self.design.clusters is None else int(np.count_nonzero(np.bincount(self.design.clusters)))

    @cached_property
    def propensity(self) -> Propensity:
        weighting = self.design.weighting
        return (weighting and weighting.propensity) or Propensity.of(self.design)

    # Variances

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        """`root`, and the directions about which the data say nothing."""
        information = self.information
        if self.is_separated:
            finite = np.eye(self.rank) - self.unbounded @ self.unbounded.T
            information = finite @ information @ finite
        values, vectors = np.linalg.eigh(information)
        informed = values > NO_INFORMATION * max(values.max(initial=0), 1)
        return vectors[:, informed] / np.sqrt(values[informed]), vectors[:, ~informed]

    @property
    def root(self) -> Floats:
        """R, with R R' the inverse information, or bread."""
        return self._spectrum[0]

    @cached_property
    def deletion(self) -> Deletion:
        dispersion = self.dispersion if self.errors == "quasi" else 1
        return Deletion(self.likelihood, self.basis.columns, self.root, dispersion)

    @cached_property
    def dispersion(self) -> float:
        """Pearson's chi-square over its degrees of freedom."""
        return float(np.sum(self.likelihood.pearson**2 * self.design.outcome.sampling_weights)) / max(
            self.residual_df, 1
        )

    @cached_property
    def covariance(self) -> Floats:
        return variance.covariance(self)

    @cached_property
    def df(self) -> float:
        """Of the t distribution behind intervals; infinite where they use the normal."""
        if self.design.survey:
            return self.design.survey.df(self.design.rows, self.rank)
        if self.design.clusters is not None:
            return self.cluster_count - 1 if self.estimator.is_least_squares or self.errors == "jackknife" else np.inf
        return self.residual_df if self.estimator.is_least_squares or self.errors == "quasi" else np.inf

    def df_along(self, directions: Floats) -> float:
        """For a test of these directions (m, k) together."""
        return self.df

    # Estimates

    def directions(self, contrasts: Collection[Contrast]) -> Floats:
        """Each contrast's weights on the params (m, k), or NaN where it has no estimate."""
        weights = self.design.weights(contrasts)
        return np.where(self.basis.can_estimate(weights)[:, None], weights @ self.basis.to_design, np.nan)

    @cached_property
    def contrast_directions(self) -> Floats:
        return self.directions(self.contrasts)

    def is_finite(self, directions: Floats) -> Mask:
        size = np.linalg.norm(directions, axis=1)
        return np.asarray((size > 0) & (np.linalg.norm(directions @ self._spectrum[1], axis=1) <= 1e-5 * size))

    def along(self, directions: Floats, *, profile: bool = True) -> tuple[Estimate, ...]:
        """Estimates of c' params, for each row c of the directions (m, k)."""
        pairs = zip(directions, self.is_finite(directions), strict=True)
        return tuple(self._estimate(direction, profile) if finite else Estimate() for direction, finite in pairs)

    def _estimate(self, direction: Floats, profile: bool) -> Estimate:
        value = float(direction @ self.params)
        if self.errors == "bootstrap":
            low, high = np.quantile(self._resampled @ direction, [0.025, 0.975]).tolist()
            return Estimate(value, (high - low) / float(2 * special.stdtrit(self.df, 0.975)), low, high)
        se = max(float(direction @ self.covariance @ direction), 0) ** 0.5
        if self._rests_on_one_cluster(direction, se):
            return Estimate()
        wald = Estimate.wald(value, se, self.df_along(direction[None]))
        return self._profiled(wald, direction) if profile and self.estimator.is_penalised else wald

    def _rests_on_one_cluster(self, direction: Floats, se: float) -> bool:
        """As a slope does in a group that one cluster fills. Its scores sum to zero, so its sandwich vanishes."""
        if self.design.clusters is None or self.estimator.is_penalised:
            return False
        return bool(se < VANISHED * np.linalg.norm(direction @ self.root) * self.likelihood.scale**0.5)

    @cached_property
    def _resampled(self) -> Floats:
        return variance.bootstrap(self)

    def _profiled(self, wald: Estimate, direction: Floats) -> Estimate:
        """With sparse data a sandwich error can be far too small, so it may widen a profile interval but no more."""
        low, high, statistic = self.estimator.profile(self.basis.columns, self.design.outcome, direction)
        value, own = wald.estimate, float(np.linalg.norm(direction @ self.root))
        widening = max((wald.ci_high - value) / (own * float(special.ndtri(0.975))), 1)
        low, high = (value + widening * (limit - value) for limit in (low, high))
        return Estimate(value, max(wald.se, own), low, high, chi_square_test(statistic / widening**2, 1).p)

    def estimates(self, contrasts: Collection[Contrast], *, profile: bool = True) -> tuple[Estimate, ...]:
        return self.along(self.directions(contrasts), profile=profile)

    @cached_property
    def answers(self) -> tuple[Estimate, ...]:
        return self.along(self.contrast_directions)

    @cached_property
    def coefficients(self) -> tuple[Estimate, ...]:
        """One for each column of the design, per one unit. A column that others determine has none, as in R."""
        return self.along(self.basis.to_design)

    @cached_property
    def intercept(self) -> Estimate | None:
        if not self.estimator.has_intercept:
            return None
        return self.along(np.eye(1, self.rank) - self.basis.means @ self.basis.to_design, profile=False)[0]

    def joint_test(self, columns: Collection[int]) -> Test:
        """Wald's test that these coefficients of the design are all zero."""
        own = self.basis.to_design[[column for column in columns if self.basis.kept[column]]]
        directions = own / np.linalg.norm(own, axis=1, keepdims=True)
        values, spread = directions @ self.params, directions @ self.covariance @ directions.T
        if not len(values) or not self.is_finite(directions).all() or np.linalg.matrix_rank(spread) < len(values):
            return Test(np.nan, len(values), np.nan)
        statistic = float(values @ np.linalg.solve(spread, values))
        if self.estimator.is_penalised and self.uses_sandwich:  # as in `_profiled`, it may only weaken the evidence
            plain = directions @ self.root
            statistic = min(statistic, float(values @ np.linalg.solve(plain @ plain.T, values)))
        return chi_square_test(statistic, len(values), self.df_along(own))

    # Predictions

    def basis_of(self, design: Design) -> Floats:
        """Other rows, coded as this model codes its own, in its basis."""
        columns = (design.matrix() - self.basis.means) @ self.basis.to_design
        if self.estimator.has_intercept:
            columns[:, 0] = 1
        return columns

    @cached_property
    def ranking(self) -> Floats:
        """The linear predictor without rounding noise, so that identical patients tie."""
        return self.likelihood.eta.round(10)

    @cached_property
    def held_out(self) -> Likelihood:
        """The likelihood with each row, or each patient, predicted by the model fitted to the others."""
        return self.estimator.at(self.design.outcome, held_out_eta(self), self.likelihood)

    @cached_property
    def null(self) -> Likelihood:
        """The likelihood of the model with no predictors."""
        return fit_model(Model(self.design.without(self.design.variables), self.estimator), self).likelihood

    @property
    def unpenalised(self) -> "Fit":
        return fit_model(replace(self.model, estimator=self.estimator.unpenalised), self)

    @cached_property
    def is_separated_without_penalty(self) -> bool:
        return self.unpenalised.is_separated

    # For resampling and warm starts. A stress test goes through `Analysis.under`.

    def solve_on(self, rows: Mask) -> Solution:
        """The params of this basis, from some of the rows."""
        columns = self.basis.columns.T.compress(rows, axis=1).T
        return self.estimator.solve_in(self.design.take(rows), columns, self.params)

    def eta_of(self, design: Design) -> Floats:
        """This fit's linear predictor for the rows of another design, and its mean for rows that it lacks."""
        eta = np.full(len(self.design.cohort.used) + 1, self.likelihood.eta.mean())
        eta[self.design.rows] = self.likelihood.eta
        return eta[design.rows]


class NotConverged(CannotCheck):
    def __init__(self) -> None:
        super().__init__("the refit did not converge")


def _require_spare_rows(model: Model, rank: int) -> None:
    design = model.design
    can_saturate = model.estimator.can_saturate(design.outcome) and model.errors == "classical"
    if design.size <= rank and not (can_saturate and design.clusters is None and not design.survey):
        raise CannotCheck("the refit would have as many coefficients as rows")


@np.errstate(all="ignore")
def fit_model(model: Model, near: Fit | None = None) -> Fit:
    """Starting from the fitted values of `near`, if given."""
    if near and model.has_likelihood_of(near.model):
        _require_spare_rows(model, near.rank)
        return replace(near, model=model)
    if model.design.weighting:
        known = near.propensity if near and model.has_propensity_of(near.model) else None
        model = replace(model, design=weighted(model.design, known))
    design, estimator, outcome = model.design, model.estimator, model.design.outcome
    if design.size < 2 or outcome.effective_size[0] == 0:
        raise CannotCheck("too few rows or events remain for a refit")
    basis = orthogonalise(design, estimator.has_intercept)
    _require_spare_rows(model, basis.columns.shape[1])
    warm = [near.eta_of(design) @ basis.columns / design.size] if near and not estimator.is_penalised else []
    for start in (*warm, None):
        try:
            solution = estimator.solve_in(design, basis.columns, start)
        except np.linalg.LinAlgError:
            continue
        params, likelihood = solution.params, solution.likelihood
        if not np.isfinite(params).all():
            continue
        settled = solution.converged and np.ptp(likelihood.eta) < EXTREME_ETA
        unbounded = np.zeros((len(params), 0)) if settled else estimator.unbounded(basis.columns, solution)
        # From a warm start, a runaway solver could pass for separation.
        if solution.converged or solution.levelled or (start is None and unbounded.shape[1]):
            if (information := solution.information) is None:
                information = likelihood.information(basis.columns)
            fit_type = estimator.fit_type or Fit
            return fit_type(model, basis, params, likelihood, information, unbounded, solution.library)
    raise NotConverged
