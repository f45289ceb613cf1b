"""Whether rows that share a patient, a centre or a period resemble each other more than the model allows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import fdtrc

from modelreview.arrays import Ints
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.fit import Fit
from modelreview.model.variations import ClusteredBy, Variation, WithErrors
from modelreview.structure import Structure
from modelreview.structure.matched_sets import MatchedSets
from modelreview.structure.row_groups import RowGroups

KEY = "independence"
PERIODS = 20
ROWS_PER_PERIOD = 3
TRAITS = 2  # a column that fixes this many others, as a patient does their sex and age, is believed to be an ID
Kind = Literal["patient", "centre", "period"]


@dataclass(frozen=True)
class Grouping:
    column: str
    kind: Kind
    stated: bool  # named in the plan, not found from its values
    groups: int
    most_rows: int
    correlation: float  # between the residuals of two rows in one group
    p: float
    members: Ints
    noun: str = "group"  # what one of the groups is called


@dataclass(frozen=True)
class Independence:
    analysis: Analysis
    groupings: tuple[Grouping, ...]

    def crosses_clusters(self, grouping: Grouping) -> bool:
        """Whether a group's rows lie in more than one of the planned clusters."""
        clusters = self.analysis.fit.design.clusters
        return clusters is not None and len(np.unique(grouping.members * len(clusters) + clusters)) > grouping.groups

    def refit(self, grouping: Grouping) -> Refit:
        label = self.analysis.fit.design.cohort.table.column(grouping.column).phrase
        unit = f"period of {label}" if grouping.kind == "period" else label
        variations: list[Variation] = [ClusteredBy(grouping.column, PERIODS if grouping.kind == "period" else None)]
        if grouping.kind != "patient":  # centres and periods are few
            variations.append(WithErrors("jackknife"))
        return self.analysis.under(*variations, label=f"Clustering standard errors by {unit}")


def measure(fit: Fit, analysis: Analysis, structure: Structure) -> Independence:
    design, plan = fit.design, fit.design.cohort.plan
    candidates: dict[str, Kind] = {
        each.column: each.kind for each in structure.repeats if not (plan.patient and each.kind == "patient")
    }
    candidates = {name: kind for name, kind in candidates.items() if kind == "patient" or name not in plan.not_groups}
    if plan.matched:  # whatever the sets lie within cancels from the comparison
        candidates = {plan.matched: "patient"}
    if plan.patient:
        candidates[plan.patient] = "patient"
    # A column that the model adjusts or stratifies for is allowed for already.
    members = {n: design.groups(n) for n in candidates if n not in plan.predictors + plan.strata or n == plan.patient}
    for name in structure.dates if design.size >= PERIODS * ROWS_PER_PERIOD else ():
        dates = design.cells(name)
        if name not in members and dates.notna().all() and dates.nunique() >= PERIODS:
            candidates[name] = "period"
            members[name] = design.groups(name, PERIODS)
    found = (grouping_of(fit, name, candidates[name], groups) for name, groups in members.items())
    return Independence(
        analysis, tuple(replace(g, noun=_noun(g, structure, plan.matched)) for g in found if g.most_rows > 1)
    )


def _noun(grouping: Grouping, structure: Structure, matched: str | None) -> str:
    """Matched women share their age and parity, as one woman's visits do."""
    if grouping.column in (matched, *(sign.column for sign in structure.of(MatchedSets))):
        return "matched set"
    has_traits = any(each.column == grouping.column and each.traits >= TRAITS for each in structure.repeats)
    return "patient" if grouping.stated or (grouping.kind == "patient" and has_traits) else "group"


def grouping_of(fit: Fit, name: str, kind: Kind, members: Ints) -> Grouping:
    """A one-way analysis of variance of the residuals."""
    # Deviance residuals lean one way in those followed briefly, as late entrants are. Plain ones do not.
    residual = fit.likelihood.residual if kind == "period" else fit.likelihood.deviance_residual
    if kind == "period" and (patients := fit.design.patients) is not None:  # a patient's rows are alike at any date
        cells, places = np.unique(patients * PERIODS + members, return_inverse=True)
        groups, residuals = RowGroups(cells % PERIODS, PERIODS), np.bincount(places, residual).astype(float)
    else:
        outcome = fit.design.outcome  # the pieces of a row that was split in time are one row
        groups = RowGroups(members[outcome.is_last_piece], int(members.max()) + 1)
        residuals = outcome.of_whole_rows(outcome.gathered(residual))
    correlation, ratio, between, within = groups.likeness(residuals)
    stated, count = name == fit.design.cohort.plan.patient, int(np.count_nonzero(groups.sizes))
    p = float(fdtrc(between, within, ratio))
    return Grouping(name, kind, stated, count, int(groups.sizes.max()), correlation, p, members)
