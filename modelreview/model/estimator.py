"""What a kind of model must provide. Each is one file in `estimators`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from modelreview import words
from modelreview.arrays import Floats, Ints
from modelreview.cohort import Cohort
from modelreview.model.effects import Effect
from modelreview.model.likelihood import Likelihood
from modelreview.model.outcome import Outcome
from modelreview.model.separation import unbounded_directions
from modelreview.model.solver import Solution
from modelreview.plan import FamilyName

if TYPE_CHECKING:
    from modelreview.model.design import Design
    from modelreview.model.fit import Fit
    from modelreview.model.frame import Frame

Option = Literal[
    "log_outcome",
    "time",
    "entry",
    "exposed_from",
    "competing",
    "periods",
    "horizon",
    "strata",
    "matched",
    "trials",
    "frequency",
    "survey",
    "exchangeable",
    "random_intercept",
    "risk_measure",
    "restricted_mean",
    "propensity",
    "firth",
    "shrinkage",
    "quasi",
]


def symmetric_intervals(df: float) -> str:
    """The name of an interval that lies so many standard errors either side of its estimate."""
    return "Wald" if math.isinf(df) else "t-based"


@dataclass(frozen=True)
class Estimator(ABC):
    name: ClassVar[FamilyName]
    title: ClassVar[str]  # "logistic regression"
    effect: ClassVar[Effect]  # of a coefficient
    outcome_type: ClassVar[type[Outcome]]
    options: ClassVar[tuple[Option, ...]] = ()  # those of a plan that it can honour
    most_coefficients: ClassVar[int] = 200
    most_comparisons: ClassVar[float] = float("inf")
    has_intercept: ClassVar[bool] = True
    has_event: ClassVar[bool] = False  # one of the outcome's values must be named as the event
    is_least_squares: ClassVar[bool] = False  # the scale is estimated, and one Newton step is exact
    is_plain_likelihood: ClassVar[bool] = False  # `solve` maximises `at`, with no penalty and no dispersion to find
    can_predict: ClassVar[bool] = True  # it serves for prediction, and for the demonstration of stepwise selection
    needs_sandwich: ClassVar[bool] = False  # its information alone does not give its errors
    is_penalised: ClassVar[bool] = False  # intervals come from `profile`
    quasi_title: ClassVar[str] = "quasi-Poisson"  # its errors, once scaled by the dispersion
    is_correlated: ClassVar[bool] = False  # the clusters enter the fit itself, and its scripts leave interval(w)
    fit_type: ClassVar["type[Fit] | None"] = None  # where its fits have an algebra of their own
    # Jinja passages of the exported scripts. Those templates say what each is given and must leave.
    r_script: ClassVar[str]
    python_script: ClassVar[str]

    def is_meant(self, cohort: Cohort) -> bool:
        """Where several estimators share a name, the first that says yes is used."""
        return True

    def counts_event(self, cohort: Cohort) -> bool:
        """Whether it would read the outcome as a stated event against the rest."""
        return self.has_event

    @abstractmethod
    def read_outcome(self, cohort: Cohort) -> Outcome:
        """The outcome of the rows used, or a refusal that says why it does not suit."""

    @abstractmethod
    def solve(self, columns: Floats, outcome: Outcome, start: Floats | None) -> Solution:
        """Maximise the likelihood. The columns (n, k) are about orthogonal with unit variance, any intercept first."""

    def solve_in(self, frame: "Frame", columns: Floats, start: Floats | None) -> Solution:
        """`solve`, for an estimator that needs more of the rows than their outcome."""
        return self.solve(columns, frame.outcome, start)

    @abstractmethod
    def at(self, outcome: Outcome, eta: Floats, like: Likelihood) -> Likelihood:
        """The likelihood at another linear predictor, with the dispersion of `like`."""

    @property
    def unpenalised(self) -> "Estimator":
        return self

    def can_saturate(self, outcome: Outcome) -> bool:
        """Whether its classical errors hold with as many coefficients as rows."""
        return False

    def arrange(self, design: "Design") -> "Design":
        """With any splitting or grouping of the rows that the plan calls for."""
        return design

    def order(self, outcome: Outcome) -> Ints | None:
        """The order in which the solver needs its rows, if any."""
        return None

    def separation_constraints(self, columns: Floats, outcome: Outcome) -> tuple[Floats, Floats] | None:
        """Matrices A and E: the likelihood rises without end along any d with A d >= 0, A d != 0 and E d = 0."""
        return None

    def unbounded(self, columns: Floats, solution: Solution) -> Floats:
        """Columns that span the params with no finite estimate."""
        constraints = self.separation_constraints(columns, solution.likelihood.outcome)
        return unbounded_directions(*constraints, solution.params) if constraints else np.zeros((columns.shape[1], 0))

    def cluster_factor(self, rows: int, coefficients: int, clusters: int) -> float:
        """The multiplier of the cluster-robust variance, as in R's sandwich::vcovCL."""
        return clusters / (clusters - 1)

    def profile(self, columns: Floats, outcome: Outcome, contrast: Floats) -> tuple[float, float, float]:
        """For a penalised estimator: a contrast's profile limits, and its likelihood-ratio statistic."""
        raise NotImplementedError

    def methods(self, fit: "Fit") -> Iterator[str]:
        """Sentences for the paper, on how the model was fitted."""
        yield from ()

    def interval_methods(self, fit: "Fit") -> str:
        """Completes "with ... 95% confidence intervals"."""
        return symmetric_intervals(fit.df)

    def error_methods(self, fit: "Fit") -> Iterator[str]:
        """Sentences for the paper, on the standard errors."""
        cohort = fit.design.cohort
        if fit.design.survey:
            yield "Standard errors were design-based, by Taylor linearisation."
        elif fit.design.weighting and not cohort.plan.cluster:
            yield "Standard errors were robust, and allowed for the estimation of the weights (M-estimation)."
        elif cohort.plan.cluster:
            label, groups = cohort.table.column(cohort.plan.cluster).phrase, words.count(fit.cluster_count, "cluster")
            yield f"Standard errors were robust to clustering by {label} ({groups})."
        elif fit.errors == "robust":
            yield f"Standard errors were robust ({'HC3' if fit.deletion.has_hat_matrix else 'sandwich'})."
        elif fit.errors == "quasi":
            dispersion = words.number(fit.dispersion)
            yield f"Standard errors allowed for a Pearson dispersion of {dispersion} ({self.quasi_title})."
