"""Whether the residuals of a linear model are equally spread."""

from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats
from modelreview.checks.regression import Regression
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.fit import Fit, Test, chi_square_test
from modelreview.model.outcome import Continuous

KEY = "spread"


@dataclass(frozen=True)
class GroupSpread:
    variable: str
    level: str
    sd: float
    rows: int


@dataclass(frozen=True)
class ResidualSpread:
    """Koenker's form of the Breusch-Pagan test, which does not assume normal residuals."""

    rows: int
    on_fitted: Test
    on_exposure: Test | None
    on_all_terms: Test
    sd: float
    sd_lower_half: float  # of the fitted values
    sd_upper_half: float
    by_exposure: tuple[GroupSpread, ...]
    robust: Refit

    @property
    def p(self) -> float:
        """The smallest p-value, corrected for the number of different tests."""
        tests = (self.on_fitted, self.on_exposure, self.on_all_terms)
        found = {round(test.statistic, 8): test.p for test in tests if test and np.isfinite(test.p)}
        return min(min(found.values()) * len(found), 1) if found else np.nan


def measure(outcome: Continuous, fit: Fit, analysis: Analysis, regression: Regression) -> ResidualSpread:
    design, residual, columns = fit.design, fit.likelihood.uncorrelated, fit.basis.columns
    squares = residual**2 - np.mean(residual**2)
    slopes = (squares @ columns)[1:] / np.sqrt(design.size * np.mean(squares**2))

    def test(directions: Floats) -> Test:
        """On the columns of the model that these directions of its basis span."""
        vectors, sizes, _ = np.linalg.svd(directions, full_matrices=False)
        spanned = vectors[:, sizes > 1e-9 * max(sizes.max(initial=0), 1e-3 * np.sqrt(fit.likelihood.scale))]
        if not spanned.size or not np.isfinite(slopes).all():
            return Test(np.nan, 0, np.nan)
        return chi_square_test(float(((slopes @ spanned) ** 2).sum()), spanned.shape[1])

    exposures = design.cohort.plan.exposures
    places = [place for term, span in design.spans if set(term.names) <= set(exposures) for place in span]
    lower = fit.ranking <= np.median(fit.ranking)
    groups = [
        GroupSpread(name, variable.show(level), _sd(own), len(own))
        for name, variable in design.variables.items()
        if name in exposures
        for level in variable.groups
        for own in [residual[design.values[name] == level]]
    ]
    size = np.sqrt(fit.likelihood.scale)
    return ResidualSpread(
        design.size,
        test(fit.params[1:, None]),
        test(size * fit.basis.from_design[1:, places]) if places else None,
        test(size * np.eye(fit.rank - 1)),
        float(size),
        _sd(residual[lower]),
        _sd(residual[~lower]),
        tuple(groups),
        analysis.with_robust_errors(),
    )


def _sd(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan
