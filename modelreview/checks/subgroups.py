"""The exposure's effect within the groups of each column that the plan names, with the test of interaction."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from modelreview.cohort import Cohort
from modelreview.errors import CannotCheck, ReviewError
from modelreview.estimators.clustering import Unclustered
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Estimate
from modelreview.model.design import Design
from modelreview.model.estimands import Conditional
from modelreview.model.fit import Fit, Model, chi_square_test
from modelreview.model.pieces import by_period, periods_at
from modelreview.model.terms import Term, Variable, category
from modelreview.model.variations import Variation, WithoutRows, WithoutTerms

KEY = "subgroups"
MOST_GROUPS = 12
FEW_CLUSTERS = 20  # a subgroup that lies in fewer has its own degrees of freedom


@dataclass(frozen=True)
class Headcount:
    size: int
    events: int | None


@dataclass(frozen=True)
class Subgroup:
    name: str
    arms: tuple[Headcount, ...]  # one for each group of the exposure, the reference first, or one in all
    estimates: tuple[Estimate, ...]  # one for each of the first exposure's contrasts


@dataclass(frozen=True)
class Division:
    column: str
    planned: bool
    groups: tuple[Subgroup, ...]
    unknown: int  # observations with no value in the column
    interaction_p: float
    is_by_centre: bool  # each group is one cluster, within which the patients are independent
    has_few_clusters: bool  # in some group, whose interval allows for that


@dataclass(frozen=True)
class Subgroups:
    in_one_model: bool  # with a product term; otherwise each group has a model of its own
    arms: tuple[Headcount, ...]  # of the whole analysis
    divisions: tuple[Division, ...]


def can_divide(cohort: Cohort, name: str) -> bool:
    plan = cohort.plan
    if name in (plan.outcome, plan.time, *plan.exposures) or cohort.table.column(name).kind == "date":
        return False
    return 1 < cohort.cells(name).nunique() <= MOST_GROUPS and not cohort.identifies(name)


def require_dividers(cohort: Cohort) -> None:
    plan = cohort.plan
    if plan.subgroups and plan.purpose != "effect":
        raise ReviewError(f"Subgroups give an exposure's effect, and so do not go with {plan.purpose}. Remove them.")
    if absent := [name for name in plan.planned_subgroups if name not in plan.subgroups]:
        raise ReviewError(f"'{absent[0]}' is marked as a planned subgroup, but is not among the subgroups. Add it.")
    for name in plan.subgroups:
        if not can_divide(cohort, name):
            raise ReviewError(
                f"'{name}' cannot make subgroups. That takes a column of 2 to {MOST_GROUPS} groups, other than the "
                "outcome and the exposure, which identifies nobody. Make groups from it first, or take it out."
            )


@dataclass(frozen=True)
class ByGroupsOf(Variation):
    """With the product of the exposure and this column, and the exposure's contrasts within each group."""

    exposure: str
    column: str

    def apply(self, model: Model) -> Model:
        design = _with_groups(model.design, self.column)
        groups = design.variables[self.column]
        if not any(set(term.names) == {self.exposure, self.column} for term in design.terms):
            design = design.adding(Term((design.variables[self.exposure], groups)))
        if cuts := design.cohort.plan.periods:
            design = by_period(design, [self.exposure], periods_at(design, cuts))
        contrasts = (
            replace(contrast, within=tuple((dict(contrast.within) | {self.column: value}).items()))
            for value in _in_order(groups)
            for contrast in model.contrasts
            if contrast.variable == self.exposure
        )
        return replace(model, design=design, contrasts=tuple(contrasts))


def _with_groups(design: Design, name: str) -> Design:
    """With this column as a term of groups, on the rows that have a value in it."""
    if name in design.variables and design.variables[name].groups:
        return design
    design = design.take(design.cells(name).notna().to_numpy())
    groups = category(design.cohort.table.column(name), design.cells(name), None)
    return design.without([name]).adding(Term((groups,)), values={name: groups.values_in(design.cells(name))})


def _in_order(variable: Variable) -> list[float]:
    return sorted(variable.groups)


def measure(analysis: Analysis) -> Subgroups | None:
    design = analysis.fit.design
    plan = design.cohort.plan
    if not plan.subgroups or plan.purpose != "effect":
        return None
    # A product term tests the coefficients' scale, and so suits only an answer that is a coefficient.
    in_one_model = isinstance(analysis.estimand, Conditional) and plan.adjustment == "regression"
    divisions = tuple(_division(analysis, name, in_one_model) for name in plan.subgroups)
    return Subgroups(in_one_model, _arms(design), divisions)


def _division(analysis: Analysis, name: str, in_one_model: bool) -> Division:
    whole = analysis.fit.design
    design = _with_groups(whole, name)
    variable, is_known = design.variables[name], design.cells(name).notna().to_numpy()
    members = [design.take((design.values[name] == value) & is_known) for value in _in_order(variable)]
    is_by_centre = _are_centres(members)
    if is_by_centre:
        analysis = analysis.varied(Unclustered())
        members = [replace(group, clusters=None) for group in members]
    estimates, p = _from_one_model(analysis, name, len(members)) if in_one_model else _apart(analysis, name, members)
    fit = analysis.fit
    counts = [_clusters_behind(group) if fit.uses_sandwich else math.inf for group in members]
    estimates = [tuple(_resting_on(count, e, fit) for e in own) for count, own in zip(counts, estimates, strict=True)]
    if has_few_clusters := min(counts) < FEW_CLUSTERS:
        p = _test_resting_on(min(counts), p, (len(members) - 1) * len(estimates[0]), fit)
    groups = (
        Subgroup(variable.show(value), _arms(rows), own)
        for value, rows, own in zip(_in_order(variable), members, estimates, strict=True)
    )
    unknown = whole.observations - design.take(is_known).observations
    is_planned = name in whole.cohort.plan.planned_subgroups
    return Division(name, is_planned, tuple(groups), unknown, p, is_by_centre, has_few_clusters)


def _are_centres(members: list[Design]) -> bool:
    plan = members[0].cohort.plan
    if plan.is_survey or plan.repeated or plan.row_is in ("visit", "interval") or plan.cluster == plan.patient:
        return False
    clusters = [np.unique(group.clusters).tolist() for group in members if group.clusters is not None]
    return all(len(own) == 1 for own in clusters) and len({own[0] for own in clusters}) == len(members)


def _clusters_behind(group: Design) -> float:
    """In the group of the exposure that has fewest."""
    if group.clusters is None:
        return math.inf
    exposure = group.exposure
    arms = [group.clusters[group.values[exposure.name] == value] for value in exposure.groups] or [group.clusters]
    return min((len(np.unique(arm)) for arm in arms if len(arm)), default=math.inf)


def _shortfall(clusters: float, fit: Fit) -> float:
    """A sandwich over m clusters gives (m - 1) / m of the variance, which the jackknife already puts right."""
    return 1 if fit.errors == "jackknife" else (clusters - 1) / clusters


def _resting_on(clusters: float, estimate: Estimate, fit: Fit) -> Estimate:
    """A cluster-robust error comes from how the subgroup's own clusters differ. With one, it is near zero."""
    if clusters >= FEW_CLUSTERS or not estimate.exists:
        return estimate
    if clusters < 2:
        return Estimate()
    se = estimate.se / math.sqrt(_shortfall(clusters, fit))
    return Estimate.wald(estimate.estimate, se, min(clusters - 1, fit.df))


def _test_resting_on(clusters: float, p: float, df: int, fit: Fit) -> float:
    """The same statistic, as an F with the degrees of freedom of the subgroup that has fewest."""
    if clusters < 2 or math.isnan(p):
        return math.nan
    statistic = float(special.chdtri(df, p)) * _shortfall(clusters, fit)
    return chi_square_test(statistic, df, clusters - 1).p


def _own_contrasts(analysis: Analysis) -> list[int]:
    exposure = analysis.fit.design.cohort.plan.exposures[0]
    return [which for which, contrast in enumerate(analysis.fit.contrasts) if contrast.variable == exposure]


def _from_one_model(analysis: Analysis, name: str, groups: int) -> tuple[list[tuple[Estimate, ...]], float]:
    exposure, width = analysis.fit.design.cohort.plan.exposures[0], len(_own_contrasts(analysis))
    try:
        varied = analysis.varied(ByGroupsOf(exposure, name))
    except CannotCheck:
        return [(Estimate(),) * width] * groups, math.nan
    span = next(span for term, span in varied.fit.design.spans if set(term.names) == {exposure, name})
    estimates = [varied.estimates[group * width : (group + 1) * width] for group in range(groups)]
    return estimates, varied.fitted.joint_test(span).p


def _apart(analysis: Analysis, name: str, members: list[Design]) -> tuple[list[tuple[Estimate, ...]], float]:
    design, own = analysis.fit.design, _own_contrasts(analysis)
    others = (frozenset(np.setdiff1d(design.rows, group.rows).tolist()) for group in members)
    refits = [analysis.under(WithoutRows(rows), WithoutTerms(frozenset([name]))) for rows in others]
    estimates = [tuple(refit.estimates[which] for which in own) for refit in refits]
    clusters = [np.unique(group.clusters) for group in members if group.clusters is not None]
    are_independent = not clusters or sum(map(len, clusters)) == len(np.unique(np.concatenate(clusters)))
    return estimates, _cochran_q([each[0] for each in estimates]) if are_independent and len(own) == 1 else math.nan


def _cochran_q(estimates: list[Estimate]) -> float:
    """Its p-value: Q = Σ w (b - b̄)², with w = 1 / se² and b̄ the weighted mean."""
    if not all(estimate.exists and estimate.se > 0 for estimate in estimates):
        return math.nan
    values, weights = np.array([(each.estimate, each.se**-2) for each in estimates]).T
    return chi_square_test(float(weights @ (values - np.average(values, weights=weights)) ** 2), len(values) - 1).p


def _arms(design: Design) -> tuple[Headcount, ...]:
    """A patient whose group was imputed is in none."""
    exposure = design.exposure
    values = np.where(design.is_imputed(exposure.name), np.nan, design.values[exposure.name])
    arms = [design.take(values == value) for value in exposure.groups] or [design]
    has_events = design.outcome.event is not None or bool(design.cohort.plan.trials)
    return tuple(Headcount(_size(arm), arm.outcome.events if has_events else None) for arm in arms)


def _size(design: Design) -> int:
    """How follow-up was cut into intervals says nothing, so their patients are counted."""
    if design.cohort.plan.entry and design.patients is not None:
        return len(np.unique(design.patients))
    return design.observations
