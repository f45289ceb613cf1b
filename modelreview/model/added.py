"""Would more columns improve the fit? Score tests from the fitted values, which are exact F tests in least squares."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from modelreview.arrays import Floats, row_dots
from modelreview.model.contrasts import Estimate
from modelreview.model.deletion import group_sums
from modelreview.model.fit import Fit, Test, chi_square_test
from modelreview.model.passes import parts

NOTHING_NEW = 1e-10  # of an added column's information, once the model's own columns are allowed for
# Separated rows keep a trace of information, so there a column is measured by what ordinary rows would give it.
SEPARATED_MARGIN = 100
FEWEST_CLUSTERS = 10  # a robust statistic cannot exceed the number of clusters, so with fewer it can see nothing
SECOND_STEP_SHARE = 5  # the bound on a second step covers all coefficients, and assumes the most curved likelihood
UNTESTABLE = Test(np.nan, 0, np.nan)
Block = Callable[[slice], Floats]  # makes a few columns for these rows, transposed


class Extension:
    """Columns that could be added to a fit. One pass over the rows serves for any choice of them, and none is kept."""

    def __init__(self, fit: Fit, blocks: Sequence[Block]) -> None:
        self.fit, self.blocks = fit, blocks
        self.spans: list[range] = []  # each block's places among the added columns
        self._squares: Floats | float = 0.0
        score, information = fit.likelihood.derivatives(self._part)
        del self._buffer
        own, root = fit.rank, fit.root
        least = SEPARATED_MARGIN * fit.likelihood.weight.mean() * self._squares + 1e-300
        self._sizes = np.sqrt(np.maximum(information.diagonal()[own:], least))
        # The fit's own information is from its solver's last step but one, which would leave a trace of each copy.
        overlap = root.T @ information[:own, own:]
        self._absorbed = root @ np.linalg.solve(root.T @ information[:own, :own] @ root, overlap)
        self._left = information[own:, own:] - information[own:, :own] @ self._absorbed
        self._score = score[own:] - score[:own] @ self._absorbed

    def _part(self, rows: slice) -> Floats:
        own, made = self.fit.basis.columns[rows].T, [block(rows) for block in self.blocks]
        if not self.spans:
            self.spans = [range(*ends) for ends in pairwise(accumulate(map(len, made), initial=0))]
            self._buffer = np.empty((len(own) + self.spans[-1].stop, own.shape[1]))
        part = self._buffer[:, : own.shape[1]]
        np.concatenate([own, *made], out=part)
        if rows.start == 0:
            self._centres = part[len(own) :].mean(axis=1)  # any value near the middle saves the digits
        part[len(own) :] -= self._centres[:, None]
        if self.fit.is_separated:
            self._squares += row_dots(part[len(own) :], part[len(own) :])
        return part.T

    def _whitening(self, choices: Sequence[Sequence[int]]) -> Floats:
        """For choices of one size: the mixes of their columns that have unit information, or zeros."""
        places = np.array(choices, dtype=int)
        sizes = self._sizes[places][:, :, None]
        values, vectors = np.linalg.eigh(self._left[places[:, :, None], places[:, None, :]] / (sizes * sizes.mT))
        return np.asarray(vectors / sizes / np.sqrt(np.where(values > NOTHING_NEW, values, np.inf))[:, None, :])

    def _mix(self, places: Sequence[int]) -> Floats:
        mix = self._whitening([places])[0]
        return mix[:, mix.any(axis=0)]

    def _beyond(self, places: Sequence[int], mix: Floats) -> Floats:
        """These mixes of the chosen columns, less what the model's own columns can imitate."""
        weights = np.zeros((mix.shape[1], len(self._score)))
        weights[:, places] = mix.T
        used = [(block, weights[:, span]) for block, span in zip(self.blocks, self.spans, strict=True)]
        used = [(block, share) for block, share in used if share.any()]
        mixed = -(weights @ self._absorbed.T) @ self.fit.basis.columns.T - (weights @ self._centres)[:, None]
        for rows in parts(self.fit.design.size):
            for block, share in used:
                mixed[:, rows] += share @ block(rows)
        return mixed.T

    def tests(self, choices: Sequence[Sequence[int]]) -> list[Test]:
        """For each choice of columns, the test that it adds nothing. The tests use the fit's kind of errors."""
        fit, found = self.fit, [UNTESTABLE] * len(choices)
        if 0 < fit.cluster_count < FEWEST_CLUSTERS:
            return found
        for size in set(map(len, choices)) - {0}:
            which = [at for at, places in enumerate(choices) if len(places) == size]
            alike = [choices[at] for at in which]
            mixes = self._whitening(alike)
            pulls = (self._score[np.array(alike)][:, None, :] @ mixes)[:, 0]
            gains, is_new = row_dots(pulls, pulls).tolist(), np.abs(mixes).sum(axis=1) > 0
            for place, (at, df) in enumerate(zip(which, is_new.sum(axis=1).tolist(), strict=True)):
                if not 0 < df < fit.residual_df:
                    continue
                if fit.uses_sandwich:
                    new = is_new[place]
                    found[at] = _robust_test(fit, self._beyond(choices[at], mixes[place][:, new]), pulls[place, new])
                else:
                    found[at] = _model_test(fit, gains[place], df)
        return found

    def change(self, places: Sequence[int]) -> Floats:
        """In the linear predictor, one Newton step after these columns are added."""
        mix = self._mix(places)
        return self._beyond(places, mix @ (self._score[places] @ mix)[:, None])[:, 0]

    def answers(self, places: Sequence[int]) -> tuple[Estimate, ...] | None:
        """The answers once these columns are in the model, where that needs no refit."""
        fit, mix = self.fit, self._mix(places)
        if not fit.one_step_suffices(0) or mix.shape[1] >= fit.residual_df:
            return None
        if not fit.family.estimates_scale:
            # The step that would follow grows with the square of the change in the linear predictor.
            second = (fit.likelihood.weight * self.change(places) ** 2) @ fit.basis.columns @ fit.root
            if not fit.one_step_suffices(float(np.linalg.norm(second)) / 2 / SECOND_STEP_SHARE):
                return None
        pull, across = self._score[places] @ mix, -fit.asked @ self._absorbed[:, places] @ mix
        return fit.updated(across @ pull, row_dots(across, across), float(pull @ pull), len(pull))


def added_tests(fit: Fit, blocks: Sequence[Block]) -> list[Test]:
    """For each block, the test that it adds nothing."""
    extension = Extension(fit, blocks)
    return extension.tests(extension.spans)


def _model_test(fit: Fit, gain: float, df: int) -> Test:
    if fit.family.estimates_scale:
        total = fit.likelihood.scale * fit.residual_df
        remaining = max(total - gain, 1e-16 * total, 1e-300) / (fit.residual_df - df)
        return chi_square_test(gain / remaining, df, fit.residual_df - df)
    # Extra variation would otherwise pass for a curve or an interaction.
    return chi_square_test(gain / (max(fit.dispersion, 1) if fit.family.may_be_overdispersed else 1), df)


def _robust_test(fit: Fit, columns: Floats, pull: Floats) -> Test:
    scores = fit.likelihood.scores(columns)
    if fit.design.clusters is not None:
        scores = group_sums(scores, fit.design.clusters)
    return chi_square_test(float(pull @ np.linalg.pinv(scores.T @ scores, hermitian=True) @ pull), len(pull))
