"""Linear regression, for a measured outcome."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from modelreview.arrays import Floats
from modelreview.cohort import Cohort
from modelreview.estimators.outcome_cells import measurements
from modelreview.model.effects import DIFFERENCE, GEOMETRIC_RATIO
from modelreview.model.estimator import Estimator, Option
from modelreview.model.likelihood import Likelihood
from modelreview.model.outcome import Continuous, LogContinuous, Outcome
from modelreview.model.solver import Solution
from modelreview.model.terms import require_positive

STATSMODELS_ROWS = 50_000


class Gaussian(Likelihood):
    def __init__(self, outcome: Outcome, eta: Floats, scale: float) -> None:
        super().__init__(outcome, eta)
        self.scale = scale

    @property
    def expected(self) -> Floats:
        return self.eta

    @cached_property
    def weight(self) -> Floats:
        return self.outcome.weighted(np.ones_like(self.eta))

    @property
    def deviance(self) -> Floats:
        return self.residual * (self.outcome.y - self.eta)


class Linear(Estimator):
    name = "linear"
    title = "linear regression"
    effect = DIFFERENCE
    outcome_type = Continuous
    options: ClassVar[tuple[Option, ...]] = ("frequency", "survey", "propensity", "log_outcome", "shrinkage")
    is_least_squares = True
    r_script = """\
fit <- lm(update(predictors, y ~ .), d)
@ include "variance.R.jinja"
"""
    python_script = """\
import statsmodels.api as sm
fit = sm.{{ "WLS(y, X, row_weight)" if weights else "OLS(y, X)" }}.fit(method="qr")
b, V = fit.params, fit.cov_params()
@ if fit.uses_sandwich
V, weight = fit.normalized_cov_params, 1
scores = X * {{ "(row_weight * fit.resid)" if weights else "fit.resid" }}[:, None]
@ endif
"""

    def read_outcome(self, cohort: Cohort) -> Outcome:
        return Continuous(measurements(cohort, self.title).to_numpy())

    def solve(self, columns: Floats, outcome: Outcome, start: Floats | None) -> Solution:
        """statsmodels makes the planned fit. Refits and large files take the far quicker normal equations."""
        weighted = outcome.weighted(columns.T)
        information = weighted @ columns
        if start is None and len(columns) <= STATSMODELS_ROWS:
            from statsmodels.regression.linear_model import WLS

            model = WLS(outcome.y, columns, outcome.weighted(np.ones(len(columns))), hasconst=False)
            params, library = model.fit(method="qr").params, "statsmodels"
        else:
            params, library = np.linalg.solve(information, weighted @ outcome.y), None
        eta = columns @ params
        scale = float(outcome.weighted((outcome.y - eta) ** 2).sum()) / (len(columns) - len(params))
        return Solution(params, Gaussian(outcome, eta, scale), True, library=library, information=information)

    def at(self, outcome: Outcome, eta: Floats, like: Likelihood) -> Likelihood:
        return Gaussian(outcome, eta, like.scale)

    def cluster_factor(self, rows: int, coefficients: int, clusters: int) -> float:
        return super().cluster_factor(rows, coefficients, clusters) * (rows - 1) / (rows - coefficients)


class LogLinear(Linear):
    title = "linear regression on the log of the outcome"
    effect = GEOMETRIC_RATIO
    outcome_type = LogContinuous

    def is_meant(self, cohort: Cohort) -> bool:
        return cohort.plan.outcome in cohort.plan.transforms

    def read_outcome(self, cohort: Cohort) -> Outcome:
        cells = measurements(cohort, self.title)
        require_positive(cohort.table.column(cohort.plan.outcome), cells)
        return LogContinuous(np.log(cells.to_numpy()))
