"""Would more columns improve the fit? Score tests from the fitted values, which are exact F tests in least squares."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from modelreview.arrays import Floats, row_dots
from modelreview.model.chunks import parts
from modelreview.model.deletion import group_sums
from modelreview.model.fit import Fit, Test, chi_square_test
from modelreview.model.outcome import Binary
from modelreview.model.survey import Survey

NOTHING_NEW = 1e-10  # of an added column's information, once the model's own columns are allowed for
# Separated rows keep a trace of information, so there a column is measured by what ordinary rows would give it.
SEPARATED_MARGIN = 100
FEWEST_CLUSTERS = 10  # a robust statistic cannot exceed the number of clusters, so with fewer it can see nothing
UNTESTABLE = Test(np.nan, 0, np.nan)
Block = Callable[[slice], Floats]  # makes a few columns for these rows, transposed


class Extension:
    """Columns Z that could be added to a fit. One pass over the rows serves for any choice of them, and none is kept.

    With A = (X'WX)⁻¹ X'WZ, the efficient score is s = (Z - XA)'r, its variance is V = Z'WZ - Z'WXA, and the
    statistic is s' V⁻¹ s.
    """

    def __init__(self, fit: Fit, blocks: Sequence[Block]) -> None:
        self.fit, self.blocks = fit, blocks
        self.spans: list[range] = []  # each block's places among the added columns
        self._squares: Floats | float = 0.0
        score, information = fit.likelihood.derivatives(self._part)
        own, root = fit.rank, fit.root
        least = SEPARATED_MARGIN * fit.likelihood.weight.mean() * self._squares + 1e-300
        self._sizes = np.sqrt(np.maximum(information.diagonal()[own:], least))
        # The fit's own information is from its solver's last step but one, which would leave a trace of each copy.
        overlap = root.T @ information[:own, own:]
        self._projection = root @ np.linalg.solve(root.T @ information[:own, :own] @ root, overlap)
        self._variance = information[own:, own:] - information[own:, :own] @ self._projection
        self._score = score[own:] - score[:own] @ self._projection

    def _part(self, rows: slice) -> Floats:
        own, made = self.fit.basis.columns[rows].T, [block(rows) for block in self.blocks]
        if not self.spans:
            self.spans = [range(*ends) for ends in pairwise(accumulate(map(len, made), initial=0))]
        part = np.concatenate([own, *made])
        if rows.start == 0:
            self._centres = part[len(own) :].mean(axis=1)  # any value near the middle saves the digits
        part[len(own) :] -= self._centres[:, None]
        if self.fit.is_separated:
            self._squares += row_dots(part[len(own) :], part[len(own) :])
        return part.T

    def _whitening(self, places: Sequence[int]) -> Floats:
        """(columns, df): those mixes of the chosen columns that are new, and for which V is the identity."""
        sizes = self._sizes[places]
        values, vectors = np.linalg.eigh(self._variance[np.ix_(places, places)] / np.outer(sizes, sizes))
        is_new = values > NOTHING_NEW
        return np.asarray(vectors[:, is_new] / sizes[:, None] / np.sqrt(values[is_new]))

    def _residualised(self, places: Sequence[int], mix: Floats) -> Floats:
        """(Z - XA) @ mix (n, mixes), for the chosen columns of Z."""
        weights = np.zeros((mix.shape[1], len(self._score)))
        weights[:, places] = mix.T
        used = [(block, weights[:, span]) for block, span in zip(self.blocks, self.spans, strict=True)]
        used = [(block, share) for block, share in used if share.any()]
        mixed = -(weights @ self._projection.T) @ self.fit.basis.columns.T - (weights @ self._centres)[:, None]
        for rows in parts(self.fit.design.size):
            for block, share in used:
                mixed[:, rows] += share @ block(rows)
        return mixed.T

    def test(self, places: Sequence[int]) -> Test:
        """That these columns add nothing, with the fit's kind of errors."""
        fit, mix = self.fit, self._whitening(places)
        score = self._score[places] @ mix
        if len(score) == fit.residual_df > 0 and _has_fixed_variance(fit):
            return chi_square_test(float(score @ score), len(score))  # of homogeneity, in a table that they saturate
        if not 0 < len(score) < fit.residual_df or (fit.uses_sandwich and 0 < fit.cluster_count < FEWEST_CLUSTERS):
            return UNTESTABLE
        if fit.design.survey:
            return _survey_test(fit, fit.design.survey, self._residualised(places, mix), score)
        if fit.uses_sandwich:
            return _robust_test(fit, self._residualised(places, mix), score)
        return _model_test(fit, float(score @ score), len(score))

    def whitened(self, places: Sequence[int]) -> tuple[Floats, Floats]:
        """s and A, for the whitened mixes of these columns."""
        mix = self._whitening(places)
        return self._score[places] @ mix, self._projection[:, places] @ mix

    def change(self, places: Sequence[int]) -> Floats:
        """In the linear predictor, one Newton step after these columns are added."""
        mix = self._whitening(places)
        return self._residualised(places, mix @ (self._score[places] @ mix)[:, None])[:, 0]


def added_tests(fit: Fit, blocks: Sequence[Block]) -> list[Test]:
    """For each block, the test that it adds nothing."""
    extension = Extension(fit, blocks)
    return list(map(extension.test, extension.spans))


def _has_fixed_variance(fit: Fit) -> bool:
    """Poisson or binomial, with the model's own errors."""
    is_classical = fit.errors == "classical" and not fit.uses_sandwich
    return "quasi" in fit.estimator.options and fit.design.outcome.can_be_overdispersed and is_classical


def _model_test(fit: Fit, gain: float, df: int) -> Test:
    if fit.estimator.is_least_squares:
        return _f_test(gain, df, fit.likelihood.scale, fit.residual_df)
    plain = chi_square_test(gain, df)
    if not (fit.design.outcome.can_be_overdispersed and fit.dispersion > 1):
        return plain
    # Extra variation would otherwise pass for a curve or an interaction.
    return max(plain, _f_test(gain, df, fit.dispersion, fit.residual_df), key=lambda test: test.p)


def _f_test(gain: float, df: int, scale: float, residual_df: int) -> Test:
    """Against the variation that is left with the columns. Against all of it, a large gain would hide itself."""
    total = scale * residual_df
    remaining = max(total - gain, 1e-16 * total, 1e-300) / (residual_df - df)
    return chi_square_test(gain / remaining, df, residual_df - df)


def _survey_test(fit: Fit, survey: Survey, columns: Floats, score: Floats) -> Test:
    """The variance has only the design's d degrees of freedom, so for q columns, (d - q + 1) W / (d q) is an F."""
    design_df, count = survey.design_df(fit.design.rows), len(score)
    if count > design_df:
        return UNTESTABLE
    deviations, spare = survey.deviations(fit.likelihood.scores(columns), fit.design.rows), design_df - count + 1
    statistic = float(score @ np.linalg.pinv(deviations.T @ deviations, hermitian=True) @ score)
    return chi_square_test(statistic * spare / design_df, count, spare)


def _robust_test(fit: Fit, columns: Floats, score: Floats) -> Test:
    """A few large scores inflate their own variance, which costs power. A yes or no needs that only for clusters."""

    def statistic(scores: Floats) -> float:
        return float(score @ np.linalg.pinv(scores.T @ scores, hermitian=True) @ score)

    of_rows, outcome = fit.likelihood.scores(columns), fit.design.outcome
    if fit.design.clusters is None:
        return chi_square_test(statistic(of_rows), len(score))
    clustered = statistic(group_sums(of_rows, fit.design.clusters))
    if isinstance(outcome, Binary) and outcome.weights is None and not fit.estimator.is_correlated and clustered > 0:
        design_effect = statistic(of_rows) / clustered
        return chi_square_test(float(score @ score) / design_effect, len(score))
    return chi_square_test(clustered, len(score))
