"""What a family of models must provide."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from modelreview import words
from modelreview.arrays import Floats, Ints
from modelreview.cohort import Cohort
from modelreview.model.likelihood import Likelihood
from modelreview.model.response import Response
from modelreview.model.solver import Solution
from modelreview.plan import Errors, FamilyName


class Family(ABC):
    name: ClassVar[FamilyName]
    title: ClassVar[str]  # "logistic regression"
    effect: ClassVar[str]  # "odds ratio"
    checks: ClassVar[tuple[Callable[..., object], ...]]
    is_ratio: ClassVar[bool] = True  # effects are shown as exp(coefficient)
    has_intercept: ClassVar[bool] = True
    estimates_scale: ClassVar[bool] = False  # intervals use t, and the log-likelihood is exactly quadratic
    has_event: ClassVar[bool] = False  # one of the outcome's values must be named as the event
    is_penalised: ClassVar[bool] = False
    may_be_overdispersed: ClassVar[bool] = False
    errors: ClassVar[tuple[Errors, ...]] = ("classical", "robust")
    # The same effect under a model that copes with separation, and with extra variation.
    bias_reduced: ClassVar["Family | None"] = None
    overdispersed: ClassVar["Family | None"] = None

    @abstractmethod
    def respond(self, cohort: Cohort) -> Response:
        """The outcome of the rows used, or a refusal that says why it does not suit this family."""

    @abstractmethod
    def solve(self, columns: Floats, response: Response, start: Floats | None) -> Solution:
        """Maximise the likelihood. The columns are orthogonal with unit variance, any intercept first."""

    @abstractmethod
    def at(self, response: Response, eta: Floats, like: Likelihood) -> Likelihood:
        """The likelihood at another linear predictor, with the dispersion of `like`."""

    @property
    def unpenalised(self) -> "Family":
        return self

    def order(self, response: Response) -> Ints | None:
        """The order in which the solver needs its rows, if any."""
        return None

    def information_count(self, response: Response) -> tuple[int, str]:
        """How much there is to learn from, and what it is a count of."""
        return len(response.y), "row"

    def cone(self, columns: Floats, response: Response) -> tuple[Floats, Floats] | None:
        """Matrices A and E: the likelihood rises without end along any d with A d >= 0, A d != 0 and E d = 0."""
        return None

    def cluster_factor(self, rows: int, coefficients: int, clusters: int) -> float:
        """The multiplier of the cluster-robust variance, as in R's sandwich::vcovCL."""
        return clusters / (clusters - 1)

    def profile(self, columns: Floats, response: Response, contrast: Floats) -> tuple[float, float, float]:
        """For a penalised family: a contrast's profile limits, and its likelihood-ratio statistic."""
        raise NotImplementedError

    def explained(self, response: Response, loss: float, null_loss: float) -> float:
        """The share of the outcome's variation that a model with this loss accounts for."""
        return 1 - loss / null_loss

    def against_expected(self, cohort: Cohort, row: int, observed: float, expected: float) -> str:
        """A clause that sets a row's outcome beside what the other rows predict for it."""
        column = cohort.table.column(cohort.plan.outcome)
        predicted = words.with_unit(words.number(expected), column.unit)
        return f"{column.label} is {column.show(observed)}, where the other rows predict about {predicted}"

    def shown(self, coefficient: float) -> float:
        return math.exp(min(max(coefficient, -700), 700)) if self.is_ratio else coefficient
