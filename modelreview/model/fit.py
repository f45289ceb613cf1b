"""A fitted model of any family: its estimates, their errors, and refits that start from it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from modelreview.arrays import Floats, Ints, Mask
from modelreview.errors import CannotCheck
from modelreview.model.basis import Basis, orthogonalise
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.deletion import Deletion
from modelreview.model.design import Design
from modelreview.model.family import Family
from modelreview.model.likelihood import Likelihood
from modelreview.model.separation import unbounded_directions
from modelreview.plan import Errors

NEGLIGIBLE_STEP = 0.02  # standard errors; the step itself is usually far below this bound
MOST_CLUSTER_REFITS = 50
EXTREME_ETA = 15  # a fit that reaches this far on a log scale is examined for separation even if it settled
NO_INFORMATION = 1e-12  # of the best-informed direction
ErrorKind = Errors | Literal["jackknife"]  # the last is the small-sample correction for clusters


@dataclass(frozen=True)
class Test:
    statistic: float
    df: int
    p: float


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    family: Family
    errors: ErrorKind
    contrasts: tuple[Contrast, ...]  # the comparisons that answer the question; none for prediction
    basis: Basis
    params: Floats  # of the basis
    likelihood: Likelihood
    information: Floats
    unbounded: Floats  # columns that span the params with no finite estimate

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
        return self.errors == "robust" or self.design.clusters is not None

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        """A square root of the inverse information, and the directions about which the data say nothing."""
        information = self.information
        if self.is_separated:
            finite = np.eye(self.rank) - self.unbounded @ self.unbounded.T
            information = finite @ information @ finite
        values, vectors = np.linalg.eigh(information)
        informed = values > NO_INFORMATION * max(values.max(initial=0), 1)
        return vectors[:, informed] / np.sqrt(values[informed]), vectors[:, ~informed]

    @property
    def root(self) -> Floats:
        return self._spectrum[0]

    @cached_property
    def deletion(self) -> Deletion:
        return Deletion(self.likelihood, self.basis.columns, self.root)

    @cached_property
    def dispersion(self) -> float:
        """Pearson's chi-square over its degrees of freedom."""
        return float(self.likelihood.pearson @ self.likelihood.pearson) / max(self.residual_df, 1)

    @cached_property
    def cluster_count(self) -> int:
        return 0 if self.design.clusters is None else int(np.count_nonzero(np.bincount(self.design.clusters)))

    @cached_property
    def covariance(self) -> Floats:
        """Of the params, by the kind of errors asked for."""
        clusters, count = self.design.clusters, self.cluster_count
        if clusters is not None:
            if count < 2:
                raise CannotCheck("fewer than two clusters remain")
            if self.errors == "jackknife":
                pulls, factor = self._without_each(clusters), (count - 1) / count
            else:
                pulls = self.deletion.group_scores(clusters)
                factor = self.family.cluster_factor(self.design.size, self.rank, count)
            spread = factor * pulls.T @ pulls
        elif self.errors == "robust":
            spread = self.deletion.spread()
        else:
            return (self.dispersion if self.errors == "quasi" else self.likelihood.scale) * self.root @ self.root.T
        # A row fitted by its own coefficient leaves no residual, so the model's variance stands in for it.
        alone = self.deletion.white(self.deletion.alone) * np.sqrt(self.likelihood.weight[self.deletion.alone, None])
        return self.root @ (spread + self.likelihood.scale * alone.T @ alone) @ self.root.T

    def _without_each(self, clusters: Ints) -> Floats:
        """The whitened change for each cluster. Without a hat matrix, a small number of clusters needs refits."""
        changes = self.deletion.of_groups(clusters)
        if self.deletion.leverage.any() or self.cluster_count > MOST_CLUSTER_REFITS:
            return changes
        for cluster in np.unique(clusters):
            others = clusters != cluster
            near = self.params - self.root @ changes[cluster] / others.mean()
            columns = self.basis.columns.T.compress(others, axis=1).T
            solution = self.family.solve(columns, self.design.response.take(others), near)
            if not solution.converged:
                raise CannotCheck("the model has no finite estimate without one of the clusters")
            changes[cluster] = (self.params - solution.params) @ self.information @ self.root
        return changes

    @property
    def df(self) -> float:
        """Of the t distribution behind intervals; infinite where they use the normal."""
        if self.design.clusters is not None:
            return self.cluster_count - 1 if self.family.estimates_scale or self.errors == "jackknife" else np.inf
        return self.residual_df if self.family.estimates_scale or self.errors == "quasi" else np.inf

    def directions(self, contrasts: Collection[Contrast]) -> Floats:
        """One row for each contrast: its weights on the params, or NaN where it has no estimate."""
        weights = self.design.weights(contrasts)
        return np.where(self.basis.can_estimate(weights)[:, None], weights @ self.basis.to_design, np.nan)

    @cached_property
    def asked(self) -> Floats:
        """The directions of the contrasts that answer the question."""
        return self.directions(self.contrasts)

    def is_finite(self, directions: Floats) -> Mask:
        size = np.linalg.norm(directions, axis=1)
        return np.asarray((size > 0) & (np.linalg.norm(directions @ self._spectrum[1], axis=1) <= 1e-5 * size))

    def along(self, directions: Floats, *, profile: bool = True) -> tuple[Estimate, ...]:
        """Estimates of these weighted sums of the params."""
        found = []
        for direction, finite in zip(directions, self.is_finite(directions), strict=True):
            if not finite:
                found.append(Estimate())
                continue
            se = float(np.sqrt(max(direction @ self.covariance @ direction, 0)))
            estimate = self.wald(float(direction @ self.params), se)
            found.append(self._profiled(estimate, direction) if profile and self.family.is_penalised else estimate)
        return tuple(found)

    def _profiled(self, wald: Estimate, direction: Floats) -> Estimate:
        """With sparse data a sandwich error can be far too small, so it may widen a profile interval but no more."""
        low, high, statistic = self.family.profile(self.basis.columns, self.design.response, direction)
        value, own = wald.estimate, float(np.linalg.norm(direction @ self.root))
        widening = max((wald.ci_high - value) / (own * float(special.ndtri(0.975))), 1)
        low, high = (value + widening * (limit - value) for limit in (low, high))
        return Estimate(value, max(wald.se, own), low, high, chi_square_test(statistic / widening**2, 1).p)

    def wald(self, estimate: float, se: float, df: float | None = None) -> Estimate:
        df = df or self.df
        reach = float(special.stdtrit(df, 0.975)) * se
        p = float(2 * special.stdtr(df, -abs(estimate) / se)) if se else np.nan
        return Estimate(estimate, se, estimate - reach, estimate + reach, p)

    def estimates(self, contrasts: Collection[Contrast]) -> tuple[Estimate, ...]:
        return self.along(self.directions(contrasts))

    @cached_property
    def answers(self) -> tuple[Estimate, ...]:
        return self.along(self.asked)

    @cached_property
    def coefficients(self) -> tuple[Estimate, ...]:
        """One for each column of the design, per one unit. A column that others determine has none, as in R."""
        return self.along(self.basis.to_design)

    @cached_property
    def intercept(self) -> Estimate | None:
        if not self.family.has_intercept:
            return None
        return self.along(np.eye(1, self.rank) - self.basis.means @ self.basis.to_design)[0]

    def joint_test(self, columns: Collection[int]) -> Test:
        """Wald's test that these coefficients of the design are all zero."""
        directions = self.basis.to_design[[column for column in columns if self.basis.kept[column]]]
        directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        values, variance = directions @ self.params, directions @ self.covariance @ directions.T
        if not len(values) or not self.is_finite(directions).all() or np.linalg.matrix_rank(variance) < len(values):
            return Test(np.nan, len(values), np.nan)
        return chi_square_test(float(values @ np.linalg.solve(variance, values)), len(values), self.df)

    def basis_of(self, design: Design) -> Floats:
        """Other rows, coded as this model codes its own, in its basis."""
        columns = (design.matrix() - self.basis.means) @ self.basis.to_design
        if self.family.has_intercept:
            columns[:, 0] = 1
        return columns

    @cached_property
    def held_out(self) -> Likelihood:
        """The likelihood with each row, or each patient, predicted by the model fitted to the others."""
        eta = self.likelihood.eta - self.deletion.own_pull(self.design.patients)
        eta[self.deletion.alone] = eta.mean()  # the others know nothing about such a row's category
        return self.family.at(self.design.response, eta, self.likelihood)

    @cached_property
    def null(self) -> Likelihood:
        """The likelihood of the model with no predictors."""
        return fit_design(self.design.without(self.design.variables), self.family).likelihood

    @cached_property
    def ranking(self) -> Floats:
        """The linear predictor without rounding noise, so that identical patients tie."""
        return self.likelihood.eta.round(10)

    def one_step_suffices(self, remainder: float) -> bool:
        """Whether `updated` can stand for a refit, given a bound on the next Newton step in standard errors."""
        plain = self.errors == "classical" and not self.uses_sandwich and not self.family.is_penalised
        exact = self.family.estimates_scale or remainder < NEGLIGIBLE_STEP
        return plain and exact and bool(self.contrasts) and self.residual_df > 1 and not self.is_separated

    def updated(self, shifts: Floats, extra_variance: Floats, gain: float, df_lost: int) -> tuple[Estimate, ...]:
        """The answers after one Newton step, which takes `gain` off the residual sum of squares."""
        scale, df = self.likelihood.scale, self.df - df_lost
        if self.family.estimates_scale:
            scale = max(scale * self.residual_df - gain, 0) / df
        variances = np.array([answer.se for answer in self.answers]) ** 2 / self.likelihood.scale + extra_variance
        return tuple(
            self.wald(answer.estimate + float(shift), float(se), df) if answer.exists else answer
            for answer, shift, se in zip(self.answers, shifts, np.sqrt(scale * variances), strict=True)
        )

    def with_errors(self, errors: ErrorKind, design: Design | None = None) -> "Fit":
        """The same estimates with other errors. The design may differ in its clusters only."""
        other = replace(self, errors=errors, design=design or self.design)
        vars(other).update(_spectrum=self._spectrum, asked=self.asked, deletion=self.deletion)
        return other

    def refit(self, design: Design | None = None, family: Family | None = None) -> "Fit":
        """The same question under another design or family, starting from these fitted values."""
        design, family = design or self.design, family or self.family
        errors = self.errors if self.errors in (*family.errors, "jackknife") else "classical"
        return fit_design(design, family, errors, self.contrasts, self._eta_by_row[design.rows])

    @cached_property
    def _eta_by_row(self) -> Floats:
        eta = np.full(len(self.design.cohort.used) + 1, self.likelihood.eta.mean())
        eta[self.design.rows] = self.likelihood.eta
        return eta


def chi_square_test(statistic: float, df: int, residual_df: float = np.inf) -> Test:
    """Referred to the F distribution where the scale is estimated."""
    statistic = max(statistic, 0)
    p = special.chdtrc(df, statistic) if np.isinf(residual_df) else special.fdtrc(df, residual_df, statistic / df)
    return Test(statistic, df, float(p))


class NotConverged(CannotCheck):
    def __init__(self) -> None:
        super().__init__("the refit did not converge")


@np.errstate(all="ignore")
def fit_design(
    design: Design,
    family: Family,
    errors: ErrorKind = "classical",
    contrasts: tuple[Contrast, ...] = (),
    eta: Floats | None = None,
) -> Fit:
    """Fit a design, starting from the linear predictor `eta` if there is one."""
    response = design.response
    if design.size < 2 or family.information_count(response)[0] == 0:
        raise CannotCheck("too few rows or events remain for a refit")
    basis = orthogonalise(design, family.has_intercept)
    if design.size <= basis.columns.shape[1]:
        raise CannotCheck("the refit would have as many coefficients as rows")
    starts = [None] if eta is None or family.is_penalised else [eta @ basis.columns / design.size, None]
    for start in starts:
        try:
            solution = family.solve(basis.columns, response, start)
        except np.linalg.LinAlgError:
            continue
        if not np.isfinite(solution.params).all():
            continue
        settled = solution.converged and np.ptp(solution.likelihood.eta) < EXTREME_ETA
        cone = None if settled else family.cone(basis.columns, response)
        unbounded = unbounded_directions(*cone, solution.params) if cone else np.zeros((len(solution.params), 0))
        # From a warm start, a runaway solver could pass for separation.
        if solution.converged or solution.levelled or (start is None and unbounded.shape[1]):
            params, likelihood, known = solution.params, solution.likelihood, solution.information
            information = likelihood.information(basis.columns) if known is None else known
            return Fit(design, family, errors, contrasts, basis, params, likelihood, information, unbounded)
    raise NotConverged
