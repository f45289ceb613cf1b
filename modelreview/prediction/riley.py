"""Riley's minimum sample size for developing a prediction model, as R's pmsampsize works it out."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from modelreview.model.design import Design
from modelreview.model.fit import Fit
from modelreview.model.outcome import Binary, Continuous, Survival

KEY = "riley"
SHRINKAGE = 0.9  # coefficients should need shrinking by no more than a tenth
OPTIMISM = 0.05  # in R², as a share of the most that it could be
RISK_MARGIN = 0.05
MEAN_MARGIN = 0.1
RESIDUAL_DF = 234  # gives the residual SD to within a tenth
CAUTIOUS_STRENGTH = 0.15  # the share of the largest possible R² to expect when nothing is known
NEGLIGIBLE_R2 = 0.01
LARGEST_R2 = 0.85  # the shrinkage formula has no solution from an R² of SHRINKAGE up


@dataclass(frozen=True)
class Requirement:
    """The rows that each criterion needs; None where it does not apply."""

    strength: float  # R² as a share of the largest possible: Nagelkerke's
    r2: float  # Cox and Snell's, for events
    shrinkage: int
    optimism: int
    average: int | None = None
    spread: int | None = None

    @property
    def against_overfitting(self) -> int:
        return max(self.shrinkage, self.optimism)

    @property
    def rows(self) -> int:
        return max(self.against_overfitting, self.average or 0, self.spread or 0)


@dataclass(frozen=True)
class Riley:
    rows: int
    patients: int
    coefficients: int  # of all the candidates, where they are known
    lacks_candidates: bool  # variables were dropped for their results, and nobody said how many
    cautious: Requirement  # for a weak model, as one would plan it
    seen: Requirement | None  # for a model as strong as this one looks, once its R² is adjusted for its size

    @property
    def kinder(self) -> Requirement:
        return min(self.seen or self.cautious, self.cautious, key=lambda found: (found.rows, -found.strength))

    @property
    def binding(self) -> Requirement:
        """The kinder, unless the study meets it only by assuming predictors stronger than it shows."""
        if self.seen and self.kinder.rows <= self.patients < self.seen.against_overfitting:
            return self.seen
        return self.kinder


def measure(fit: Fit) -> Riley | None:
    design, plan = fit.design, fit.design.cohort.plan
    if plan.purpose != "prediction" or not (cautious := requirement(design)):
        return None
    r2 = _adjusted_r2(fit, candidates(design))
    seen = requirement(design, r2=r2) if r2 > NEGLIGIBLE_R2 and not fit.is_separated else None
    patients = int(design.patients.max()) + 1 if plan.patient and design.patients is not None else design.size
    return Riley(design.size, patients, candidates(design), lacks_candidates(design), cautious, seen)


def candidates(design: Design) -> int:
    """The criteria count every coefficient that had the chance to be in the model."""
    plan = design.cohort.plan
    return max(design.width, (plan.selected_by_results and plan.candidates) or 0)


def lacks_candidates(design: Design) -> bool:
    return design.cohort.plan.selected_by_results and not design.cohort.plan.candidates


def _adjusted_r2(fit: Fit, coefficients: int) -> float:
    """For events, Cox and Snell's 1 - exp(-χ² / n), times the heuristic shrinkage factor 1 - p / χ²."""
    rows, loss, null_loss = fit.design.size, float(fit.likelihood.loss.sum()), float(fit.null.loss.sum())
    if isinstance(fit.design.outcome, Continuous):
        return 1 - loss / null_loss * (rows - 1) / max(fit.residual_df - coefficients + fit.design.width, 1)
    chi_square = null_loss - loss
    return -math.expm1(-chi_square / rows) * (1 - coefficients / chi_square) if chi_square > 0 else 0.0


def for_measurement(coefficients: int, r2: float, mean: float, sd: float) -> Requirement:
    sizes = np.arange(coefficients + 2, coefficients * (1 + 1 / ((SHRINKAGE - 1) * math.log1p(-r2))) + 4)
    unexplained = (1 - r2) * (sizes - coefficients - 1) / (sizes - 1)
    shrinkage = int(sizes[np.argmax(1 + (coefficients - 2) / (sizes * np.log(unexplained)) >= SHRINKAGE)])
    # A tenth of a mean near zero, as of a change score, is out of any study's reach.
    margin = MEAN_MARGIN * max(abs(mean), sd)
    average = coefficients + 2
    while stdtrit(average - coefficients - 1, 0.975) * sd * math.sqrt((1 - r2) / average) > margin:
        average += 1
    optimism = math.ceil(1 + coefficients * (1 - r2) / OPTIMISM)
    return Requirement(r2, r2, shrinkage, optimism, average, RESIDUAL_DF + coefficients)


def for_events(coefficients: int, r2: float, largest: float, prevalence: float | None = None) -> Requirement:
    def rows_for(shrinkage: float) -> int:
        return math.ceil(coefficients / ((shrinkage - 1) * math.log(1 - r2 / shrinkage)))

    average = math.ceil((1.96 / RISK_MARGIN) ** 2 * prevalence * (1 - prevalence)) if prevalence else None
    return Requirement(r2 / largest, r2, rows_for(SHRINKAGE), rows_for(r2 / (r2 + OPTIMISM * largest)), average)


def largest_r2(share: float, *, timed: bool) -> float:
    """The Cox-Snell R² of a perfect model, where this share of rows has the event."""
    rest = -share if timed else (1 - share) * math.log1p(-share)
    return -math.expm1(2 * (share * math.log(share) + rest))


def requirement(design: Design, *, strength: float = CAUTIOUS_STRENGTH, r2: float | None = None) -> Requirement | None:
    """For a model of this strength, or with this R². None for counts, which the criteria do not cover."""
    outcome, mean = design.outcome, float(design.outcome.y.mean())
    if isinstance(outcome, Continuous):
        return for_measurement(candidates(design), min(r2 or strength, 0.99), mean, float(outcome.y.std(ddof=1)))
    if not isinstance(outcome, Binary | Survival):
        return None
    largest = largest_r2(mean, timed=isinstance(outcome, Survival))
    prevalence = mean if isinstance(outcome, Binary) and not design.cohort.plan.picked_by_outcome else None
    return for_events(candidates(design), min(r2 or strength * largest, largest, LARGEST_R2), largest, prevalence)
