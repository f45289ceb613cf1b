"""Each row's prediction and residuals (n,), as the diagnostic plots need them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelreview.arrays import Floats
from modelreview.model.fit import Fit


@dataclass(frozen=True)
class Residuals:
    """A row with leverage 1 cannot be predicted from the others, so its held-out residuals are NaN.

    A row that was split in time has one of each, for the whole of its follow-up.
    """

    planned: Fit
    held_out: bool = False

    @cached_property
    def predicting(self) -> Fit:
        """For its predictions only: when they are held out, its estimates mean nothing."""
        return replace(self.planned, likelihood=self.planned.held_out) if self.held_out else self.planned

    @property
    def expected(self) -> Floats:
        return self._whole(self.predicting.likelihood.expected)

    @property
    def variance(self) -> Floats:
        return self.predicting.likelihood.variance

    @property
    def residual(self) -> Floats:
        outcome = self.planned.design.outcome
        return self._whole(self._known(outcome.gathered(outcome.unweighted(self.predicting.likelihood.residual))))

    @property
    def pearson(self) -> Floats:
        return self._known(self.predicting.likelihood.pearson)

    @property
    def residual_sd(self) -> float:
        return root_mean_square(self.residual) if self.held_out else self.planned.likelihood.scale**0.5

    @property
    def standardised(self) -> Floats:
        """As R's rstandard. Held-out residuals are divided by their own SD."""
        if self.held_out:
            return self.residual / self.residual_sd
        deletion = self.planned.deletion
        return self._whole(np.where(deletion.has_leverage_one, np.nan, deletion.standardised))

    @property
    def standardised_pearson(self) -> Floats | None:
        """The r in Cook's D = r² h / (k (1 − h)), in sample. None with no hat matrix, where that does not hold."""
        likelihood, deletion = self.planned.deletion.likelihood, self.planned.deletion
        if not deletion.has_hat_matrix:
            return None
        return likelihood.pearson * np.sqrt(
            likelihood.outcome.sampling_weights / deletion.scale / deletion.one_minus_leverage
        )

    def _whole(self, values: Floats) -> Floats:
        return self.planned.design.outcome.of_whole_rows(values)

    def _known(self, values: Floats) -> Floats:
        return np.where(self.planned.deletion.has_leverage_one, np.nan, values) if self.held_out else values


def root_mean_square(values: Floats) -> float:
    """Of those that are not NaN."""
    return float(np.sqrt(np.nansum(values**2) / max(np.isfinite(values).sum(), 1)))
