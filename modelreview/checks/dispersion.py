"""Whether counts vary as much as the model assumes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtr, chdtrc, ndtr

from modelreview.checks.regression import Regression
from modelreview.errors import CannotCheck
from modelreview.estimators.negative_binomial import NegativeBinomial
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.count_likelihood import Counts
from modelreview.model.fit import Fit
from modelreview.model.outcome import Count
from modelreview.model.variations import WithErrors, WithEstimator

KEY = "dispersion"


@dataclass(frozen=True)
class Dispersion:
    ratio: float  # Pearson's chi-square over its degrees of freedom
    error_factor: float  # its root: how many times too small the standard errors are
    p: float  # two-sided
    is_yes_no: bool  # no count is above 1, so their variance says nothing that their mean does not
    theta: float | None  # the negative binomial's size parameter
    zeros: int
    expected_zeros: float
    excess_zeros_p: float
    quasi: Refit | None
    overdispersed: Refit | None
    robust: Refit


def measure(outcome: Count, fit: Fit, analysis: Analysis, regression: Regression) -> Dispersion | None:
    if outcome.event is not None and outcome.time is None and fit.uses_sandwich:
        return None  # the model is only a way to a risk ratio, and assumes no variance
    analysis.require_answer()
    if not fit.residual_df:
        raise CannotCheck("the model has a coefficient for every row, so nothing shows how the counts vary")
    counts, df, wider = fit.likelihood, fit.residual_df, NegativeBinomial()
    assert isinstance(counts, Counts)
    chance = counts.chance_of(0)
    zeros, expected = int(np.count_nonzero(outcome.y == 0)), float(chance.sum())
    is_yes_no = bool(outcome.y.max() <= 1)
    assumes_variance = "quasi" in fit.estimator.options and not is_yes_no
    has_quasi = assumes_variance and not fit.uses_sandwich
    return Dispersion(
        fit.dispersion,
        fit.dispersion**0.5,
        float(2 * min(chdtr(df, fit.dispersion * df), chdtrc(df, fit.dispersion * df))),
        is_yes_no,
        1 / counts.alpha if counts.alpha else None,
        zeros,
        expected,
        float(ndtr(-(zeros - 0.5 - expected) / np.sqrt(chance @ (1 - chance) + 1e-12))),
        analysis.under(WithErrors("quasi"), label="Using quasi-Poisson errors") if has_quasi else None,
        analysis.under(WithEstimator(wider), label=f"Using {wider.title}") if assumes_variance else None,
        analysis.with_robust_errors(),
    )
