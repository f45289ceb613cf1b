"""How much information stands behind each coefficient."""

import math
from dataclasses import dataclass, replace

import numpy as np

from modelreview.arrays import Mask
from modelreview.checks.imputation import COMPLETE
from modelreview.errors import ReviewError
from modelreview.estimators import FAMILIES, estimator_of
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.conditional_likelihood import Matched
from modelreview.model.design import Design
from modelreview.model.exchangeable import CorrelatedFit
from modelreview.model.fit import Fit
from modelreview.model.outcome import Binary, Count, Outcome, Survival
from modelreview.model.planned import is_within_limits
from modelreview.model.variations import WithErrors, WithEstimator

KEY = "sample_size"
ROWS_LISTED = 10


@dataclass(frozen=True)
class Group:
    variable: str
    level: str
    size: int
    rows: tuple[int, ...]  # listed for small groups only


@dataclass(frozen=True)
class Arm:
    """One group of an exposure, or of a variable that modifies its effect."""

    variable: str
    level: str
    size: int
    count: int
    counted: str
    clusters: int


@dataclass(frozen=True)
class SampleSize:
    analysis: Analysis
    count: int
    counted: str  # "row", "event" or "non-event"
    coefficients: int  # without the intercept
    groups: tuple[Group, ...]
    arms: tuple[Arm, ...]
    clusters: int
    is_grouped: bool  # each row counts the events of many patients

    @property
    def allows_for_few_clusters(self) -> bool:
        fit = self.analysis.fit
        return isinstance(fit, CorrelatedFit) and math.isfinite(fit.df)

    @property
    def modifiers(self) -> list[Arm]:
        """The groups within which an interaction gives an answer of its own."""
        design, found = self.analysis.fit.design, []
        for name, level in dict.fromkeys(pair for each in self.analysis.fit.contrasts for pair in each.within):
            if design.variables[name].groups and (members := design.values[name] == level).any():
                found.append(_arm(design, name, level, members))
        return found

    def with_cluster_correction(self) -> Refit:
        return self.analysis.under(WithErrors("jackknife"), label="Correcting for the small number of clusters")

    def bias_reduced(self) -> Refit | None:
        fit = self.analysis.fit
        if "firth" not in FAMILIES[fit.estimator.name].options or fit.estimator.is_penalised:
            return None
        cohort = fit.design.cohort
        try:
            plan = cohort.plan.but(penalty="firth", missing="complete", correlation="independent")
            firth = estimator_of(replace(cohort, plan=plan))
        except ReviewError:  # it cannot go with the study's design
            return None
        if not is_within_limits(cohort, firth):
            return None
        instead = " in place of the model for correlated rows" if fit.estimator.is_correlated else ""
        label = f"Using Firth's method{instead}"
        if cohort.imputed:  # its profile intervals cannot be pooled
            return self.analysis.under(COMPLETE, WithEstimator(firth), label=f"{label} in the complete cases")
        return self.analysis.under(WithEstimator(firth), label=label)


def measure(fit: Fit, analysis: Analysis) -> SampleSize:
    design, groups, arms = fit.design, [], []
    is_grouped = _is_grouped(design)
    for name, variable in design.variables.items():
        for level in variable.groups:
            members = (design.values[name] == level) & ~design.is_imputed(name)
            if size := design.outcome.count(members):
                rows = tuple(np.unique(design.rows[members]).tolist()) if size <= ROWS_LISTED else ()
                groups.append(Group(name, variable.show(level), size, rows))
                if name in design.cohort.plan.exposures:
                    arms.append(_arm(design, name, level, members))
    count, counted = _information(design.outcome)
    coefficients = fit.rank - fit.estimator.has_intercept
    return SampleSize(analysis, count, counted, coefficients, tuple(groups), tuple(arms), fit.cluster_count, is_grouped)


def _arm(design: Design, name: str, level: float, members: Mask) -> Arm:
    outcome, plan = _in_one_group(design.outcome, members), design.cohort.plan
    if plan.measure and plan.horizon and isinstance(outcome, Survival):  # later events say nothing about the answer
        outcome = replace(outcome, y=outcome.events_by(plan.horizon))
    information = _information(outcome)
    clusters = 0 if design.clusters is None else len(np.unique(design.clusters[members]))
    return Arm(name, design.variables[name].show(level), design.outcome.count(members), *information, clusters)


def _in_one_group(outcome: Outcome, members: Mask) -> Outcome:
    """A group cuts across matched sets, so its events are counted without them."""
    return Binary(outcome.y[members]) if isinstance(outcome, Matched) else outcome.take(members)


def _information(outcome: Outcome) -> tuple[int, str]:
    """Counts carry the same information however they are split into rows."""
    return (int(outcome.y.sum()), "event") if isinstance(outcome, Count) else outcome.effective_size


def _is_grouped(design: Design) -> bool:
    """By the user's word, or else a table of person-time: one row for each of most combinations of the values."""
    plan = design.cohort.plan
    if plan.frequency:
        return False
    if not isinstance(design.outcome, Count) or plan.row_is:
        return isinstance(design.outcome, Count) and plan.row_is == "group"
    if not plan.time:
        return False
    columns = [design.values[name] for name in design.variables]
    cells = math.prod(len(np.unique(column)) for column in columns)
    return design.size <= cells <= 2 * design.size and np.unique(columns, axis=1).shape[1] == design.size
