"""Rows that the model fitted to the others cannot explain, even where they mask each other.

A fit that outliers cannot move names the candidates. They are set aside together, and each is tested against the
ordinary fit to the rest. Those that pass return, and the test is repeated. For one row of a linear model, this is
the Bonferroni test of R's car::outlierTest.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr

from modelreview.arrays import Floats, Ints, Mask, row_dots
from modelreview.checks.influence import Influence
from modelreview.errors import CannotCheck
from modelreview.model.analysis import Analysis
from modelreview.model.chunks import weighted_gram
from modelreview.model.fit import NO_INFORMATION, Fit
from modelreview.model.trimming import robust_z, trimmed_fit
from modelreview.model.variations import WithoutRows

KEY = "outliers"


@dataclass(frozen=True)
class OutlyingRows:
    rows: tuple[int, ...]
    sizes: tuple[float, ...]  # studentised prediction errors, from the fit without any of these rows
    expected: tuple[float, ...]
    p: float  # the largest of the rows' p-values, times the number of rows
    largest_other: float  # the largest size among the other rows
    kurtosis: float  # of the other rows' residuals, beyond the normal's


@dataclass(frozen=True)
class Outliers:
    analysis: Analysis
    leverages: Floats
    _found: dict[tuple[float, float, float], OutlyingRows | None] = field(default_factory=dict)
    _tested: dict[tuple[bytes, float], tuple[OutlyingRows, Floats]] = field(default_factory=dict)  # by any search

    def at(self, p: float, *, uneven_spread_p: float, least_leverage: float = 0) -> OutlyingRows | None:
        """The rows whose Bonferroni p-values are all below `p`, among those with this multiple of the mean leverage."""
        if (key := (p, uneven_spread_p, least_leverage)) not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def in_skewed_tail(self, rows: Collection[int], p: float) -> set[int]:
        """Those that are high but no surprise on a log scale, where the other rows are skewed too."""
        fit, y = self.analysis.fit, self.analysis.fit.design.outcome.y
        if not (rows and fit.estimator.is_least_squares and y.min() > 0):
            return set()
        apart = np.isin(fit.design.rows, list(rows))
        plain, logged = (_errors(fit, scale, apart) for scale in (y, np.log(y)))
        if not _skewness(plain[~apart]) > max(_skewness(logged[~apart]), np.sqrt(6 / len(y))):
            return set()
        is_ordinary = (plain > 0) & (logged < _limit(p, fit) * logged[~apart].std(ddof=fit.rank))
        return set(fit.design.rows[apart & is_ordinary].tolist())

    def are_skewed_towards(self, rows: Collection[int], p: float) -> bool:
        """Whether the other rows' least-squares residuals trail off on the side where all of these lie."""
        fit = self.analysis.fit
        apart = np.isin(fit.design.rows, list(rows))
        errors = _errors(fit, fit.design.outcome.y, apart)
        return bool((np.sign(errors[apart]) * _skewness(errors[~apart]) > -ndtri(p) * np.sqrt(6 / len(errors))).all())

    def remote_cluster(self, name: str) -> set[int]:
        """Rows that are far out in this predictor, and closer to each other than to the rest, as no long tail is."""
        design, is_far = self.analysis.fit.design, _is_far_in_a_predictor(self.analysis.fit, [name])
        if not is_far.any():
            return set()
        far, others = design.values[name][is_far], design.values[name][~is_far & ~design.is_imputed(name)]
        gap = max(far.min() - others.max(), others.min() - far.max())
        return set(design.rows[is_far].tolist()) if np.ptp(far) < gap else set()

    def _search(self, p: float, uneven_spread_p: float, least_leverage: float) -> OutlyingRows | None:
        fit, (places, residuals) = self.analysis.fit, self._candidates
        places = places[self.leverages[places] >= least_leverage * self.leverages.mean()]
        # Setting rows aside lengthens their residuals by at most 1 / (1 − H), where H is the sum of their leverages.
        share, own = self.leverages[places].sum(), residuals[places]
        if share < 1 and own.max(initial=0) + np.linalg.norm(own) * share / (1 - share) < _limit(p, fit):
            return None
        while len(places):
            rows, others = frozenset(fit.design.rows[places].tolist()), None
            if (key := (places.tobytes(), uneven_spread_p)) not in self._tested:  # a split row has several places
                try:
                    others = self.analysis.varied(WithoutRows(rows))
                except CannotCheck:
                    return None
                self._tested[key] = _predict(fit, others.fit, places, uneven_spread_p)
            found, each_p = self._tested[key]
            if (each_p < p).all():
                if others:
                    self.analysis.remember(others)
                return found
            places = places[each_p < p]
        return None

    @cached_property
    def _candidates(self) -> tuple[Ints, Floats]:
        """The places beyond which less than one row is expected, in the file's order, and every row's residual."""
        fit, y = self.analysis.fit, self.analysis.fit.design.outcome.y
        residuals = self.analysis.typical(lambda each: np.abs(each.likelihood.deviance_residual) / _scale(each))
        # Where one outcome fills half the rows, as with events, trimming would keep little else. There, any row
        # that is far out in a predictor is a candidate, since it may have bent the fit to itself.
        if 2 * np.unique(y, return_counts=True)[1].max() >= len(y):
            is_far = (residuals > _limit(1, fit)) | _is_far_in_a_predictor(fit, fit.design.variables)
        else:
            residuals = np.maximum(
                residuals, np.where(fit.design.is_imputed(*fit.design.variables), 0, _trimmed_residuals(fit))
            )
            is_far = residuals > _limit(1, fit)
        places = np.flatnonzero(is_far & ~_in_broken_category(fit, is_far))
        return places[fit.design.rows[places].argsort()], residuals


def measure(analysis: Analysis, influence: Influence) -> Outliers:
    return Outliers(analysis, influence.leverages)


def _limit(p: float, fit: Fit) -> float:
    """The normal deviate with this Bonferroni p-value."""
    return float(-ndtri(p / 2 / fit.design.size))


def _errors(fit: Fit, y: Floats, apart: Mask) -> Floats:
    """Every row's residual from least squares on the rows that are not set apart."""
    columns, kept = fit.basis.columns, (~apart).astype(float)  # orthogonal, so the normal equations lose no digits
    params = np.linalg.lstsq(weighted_gram(columns, kept), (y * kept) @ columns, rcond=NO_INFORMATION)[0]
    return np.asarray(y - columns @ params)


def _skewness(residuals: Floats) -> float:
    squares = residuals**2
    return float(np.mean(squares * residuals) / np.mean(squares) ** 1.5)


def _trimmed_residuals(fit: Fit) -> Floats:
    trimmed = trimmed_fit(fit)
    residuals = fit.estimator.at(
        fit.design.outcome, fit.basis.columns @ trimmed.params, fit.likelihood
    ).deviance_residual
    return np.abs(residuals) / max(trimmed.scale, 1e-9 * _scale(fit) if fit.estimator.is_least_squares else 1)


def _is_far_in_a_predictor(fit: Fit, names: Collection[str]) -> Mask:
    """Beyond a gap of a standard deviation, so that the long tail of a skewed predictor costs no refit."""
    is_far = np.zeros(fit.design.size, dtype=bool)
    for name, variable in fit.design.variables.items():
        if name in names and variable.spread and variable.is_continuous and variable.transform != "log":
            z = robust_z(fit.design.values[name], variable.spread.quartiles)
            z[fit.design.is_imputed(name)] = 0
            tail = np.sort(z[z > _limit(1, fit)])
            is_far |= z >= tail[np.diff(tail, prepend=_limit(1, fit)) > 1].min(initial=np.inf)
    return is_far


def _in_broken_category(fit: Fit, is_far: Mask) -> Mask:
    """Past the breakdown point of a quarter, far rows are their category's spread, and either part could be kept."""
    broken = np.zeros(fit.design.size, dtype=bool)
    for values in (fit.design.values[name] for name, variable in fit.design.variables.items() if variable.groups):
        for level, far in zip(*np.unique(values[is_far], return_counts=True), strict=True):
            if far > 1 and 4 * far > np.count_nonzero(values == level):
                broken |= values == level
    return broken


def _scale(fit: Fit) -> float:
    if fit.design.outcome.can_be_overdispersed:
        return float(np.sqrt(max(fit.likelihood.deviance.sum() / max(fit.residual_df, 1), 1)))
    return float(np.sqrt(fit.likelihood.scale))


def _predict(fit: Fit, others: Fit, places: Ints, uneven_spread_p: float) -> tuple[OutlyingRows, Floats]:
    """t = d / sqrt(local scale² + var(d)), where d is the deviance residual and var(d) comes from the coefficients."""
    design, apart = fit.design, fit.design.take(places)
    columns = others.basis_of(apart)
    if design.outcome.strata is not None or design.outcome.is_split:  # all on one centring, and every piece of a row
        eta = others.basis_of(design) @ others.params
    else:
        eta = np.empty(design.size)
        eta[places] = columns @ others.params
        eta[np.delete(np.arange(design.size), places)] = others.likelihood.eta
    everyone = fit.estimator.at(design.outcome, eta, others.likelihood)
    residuals = everyone.deviance_residual[places]
    slopes = np.abs(design.outcome.unweighted(everyone.residual)[places]) / np.maximum(
        np.abs(residuals), 1e-300
    )  # of d along eta
    whitened = slopes[:, None] * (columns @ others.root)
    scale = max(_scale(others), 1e-9 * _scale(fit))
    local, local_others = _local_scale(others, columns, scale, uneven_spread_p)
    # A row whose category went out with it has no prediction.
    standardised = (apart.matrix() - others.basis.means) / others.basis.scales
    inestimable = np.hstack([standardised @ others.basis.aliases.T, columns @ others.unbounded])
    is_estimable = np.abs(inestimable).max(axis=1, initial=0) < 1e-6
    sizes = np.where(is_estimable, residuals / np.sqrt(local**2 + scale**2 * row_dots(whitened, whitened)), 0)
    each_p = 2 * stdtr(others.residual_df if fit.estimator.is_least_squares else np.inf, -np.abs(sizes)) * design.size
    squares = (others.likelihood.deviance_residual / local_others) ** 2
    found = OutlyingRows(
        tuple(design.rows[places].tolist()),
        tuple(sizes.tolist()),
        tuple(everyone.expected[places].tolist()),
        float(each_p.max()),
        float(np.sqrt(squares.max())),
        float(np.nan_to_num(np.mean(squares**2) / np.mean(squares) ** 2 - 3)),
    )
    return found, each_p


def _local_scale(fit: Fit, columns: Floats, overall: float, p: float) -> tuple[Floats, Floats]:
    """The residual scale at these columns and at the fit's own, by Glejser's regression of absolute residuals.

    It is never below the overall scale: a noisy group's rows are not outliers for being noisy.
    """
    own = fit.basis.columns
    even = np.full(len(columns), overall), np.full(len(own), overall)
    if not fit.estimator.is_least_squares or fit.rank < 2:
        return even
    absolute = np.abs(fit.design.outcome.unweighted(fit.likelihood.residual)) * np.sqrt(np.pi / 2)
    slopes = absolute @ own / len(own)
    if not chdtrc(fit.rank - 1, len(own) * (slopes[1:] @ slopes[1:]) / absolute.var()) < p:
        return even
    within = np.maximum(own @ slopes, overall)
    return np.clip(columns @ slopes, overall, within.max()), within
