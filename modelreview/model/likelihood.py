"""A likelihood at one linear predictor: all that the shared algebra needs to know about a family."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from modelreview.arrays import Floats
from modelreview.model.passes import parts, weighted_gram
from modelreview.model.response import Response


class Likelihood(ABC):
    """Arrays have one value per row. Matrices of `columns` have one row per row."""

    scale = 1.0  # the residual variance, where the family estimates one

    def __init__(self, response: Response, eta: Floats) -> None:
        self.response = response
        self.eta = eta

    @property
    @abstractmethod
    def expected(self) -> Floats:
        """The fitted outcome."""

    @property
    @abstractmethod
    def weight(self) -> Floats:
        """The information that each row carries about its own linear predictor."""

    @property
    @abstractmethod
    def deviance(self) -> Floats:
        """Twice the log-likelihood that each row loses against a perfect prediction."""

    @property
    def variance(self) -> Floats:
        """The outcome's variance about its fitted value, apart from `scale`."""
        return self.weight

    @property
    def loss(self) -> Floats:
        """Each row's share of the prediction error."""
        return self.deviance

    @property
    def leverage_weight(self) -> Floats:
        return self.weight

    @property
    def largest_share(self) -> Floats:
        """Where rows are compared with each other: the most that each makes up of any one comparison."""
        return np.zeros_like(self.eta)

    @cached_property
    def residual(self) -> Floats:
        """The slope of the log-likelihood along each row's linear predictor."""
        return self.response.y - self.expected

    @cached_property
    def deviance_residual(self) -> Floats:
        return np.copysign(np.sqrt(np.maximum(self.deviance, 0)), self.residual)

    @cached_property
    def pearson(self) -> Floats:
        return (self.response.y - self.expected) / np.sqrt(np.maximum(self.variance, 1e-300))

    def derivatives(self, columns_at: Callable[[slice], Floats]) -> tuple[Floats, Floats]:
        """The score and the information, of columns that are asked for one part of the rows at a time."""
        score: Any = 0
        information: Any = 0
        for rows in parts(len(self.eta)):
            part = columns_at(rows)
            score += self.residual[rows] @ part
            information += self._gram(part, rows)
        return score, information

    def _gram(self, part: Floats, rows: slice) -> Floats:
        return weighted_gram(part, self.weight[rows])

    def information(self, columns: Floats) -> Floats:
        return self.derivatives(columns.__getitem__)[1]

    def curvature(self, columns: Floats) -> Floats:
        """The observed information, where it differs from the expected."""
        return self.information(columns)

    def scores(self, columns: Floats) -> Floats:
        """Each row's pull on the coefficients of these columns."""
        return columns * self.residual[:, None]

    def score_gram(self, columns: Floats, weight: Floats) -> Floats:
        """The weighted cross-products of the rows' scores."""
        return weighted_gram(columns, weight * self.residual**2)

    def score_products(self, columns: Floats, root: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """Each row's score times itself and times the row, all whitened by `root`. `reach` is the row times itself."""
        products = self.residual * reach
        return self.residual * products, products
