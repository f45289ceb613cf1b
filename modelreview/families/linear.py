"""Linear regression, for a measured outcome."""

from functools import cached_property

import numpy as np

from modelreview.arrays import Floats
from modelreview.checks import SHARED, normality, spread
from modelreview.cohort import Cohort
from modelreview.families.outcomes import measurements
from modelreview.model.family import Family
from modelreview.model.likelihood import Likelihood
from modelreview.model.response import Response
from modelreview.model.solver import Solution
from modelreview.model.terms import require_positive


class Gaussian(Likelihood):
    def __init__(self, response: Response, eta: Floats, scale: float) -> None:
        super().__init__(response, eta)
        self.scale = scale

    @property
    def expected(self) -> Floats:
        return self.eta

    @cached_property
    def weight(self) -> Floats:
        return np.ones_like(self.eta)

    @property
    def deviance(self) -> Floats:
        return self.residual**2

    def _gram(self, part: Floats, rows: slice) -> Floats:
        return part.T @ part


class Linear(Family):
    name = "linear"
    title = "linear regression"
    effect = "difference"
    checks = (*SHARED, spread.measure, normality.measure)
    is_ratio = False
    estimates_scale = True

    def respond(self, cohort: Cohort) -> Response:
        return Response(measurements(cohort, self.title).to_numpy())

    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        from statsmodels.regression.linear_model import OLS

        # Least squares on the triangular factor is least squares on all the rows.
        information = columns.T @ columns
        factor = np.linalg.cholesky(information)
        params = OLS(np.linalg.solve(factor, response.y @ columns), factor.T, hasconst=False).fit(method="qr").params
        eta = columns @ params
        scale = float(np.sum((response.y - eta) ** 2)) / (len(columns) - len(params))
        return Solution(params, Gaussian(response, eta, scale), True, information)

    def at(self, response: Response, eta: Floats, like: Likelihood) -> Likelihood:
        return Gaussian(response, eta, like.scale)

    def cluster_factor(self, rows: int, coefficients: int, clusters: int) -> float:
        return super().cluster_factor(rows, coefficients, clusters) * (rows - 1) / (rows - coefficients)


class LogLinear(Linear):
    title = "linear regression on the log of the outcome"
    effect = "ratio of geometric means"
    is_ratio = True

    def respond(self, cohort: Cohort) -> Response:
        cells = measurements(cohort, self.title)
        require_positive(cohort.table.column(cohort.plan.outcome), cells)
        return Response(np.log(cells.to_numpy()))

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        return super().against_expected(cohort, row, self.shown(observed), self.shown(expected))
