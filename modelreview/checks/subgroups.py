"""The exposure's effect within the groups of each column that the plan names, with the test of interaction."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from modelreview.arrays import Floats
from modelreview.cohort import Cohort
from modelreview.errors import CannotCheck, ReviewError
from modelreview.estimators.clustering import Unclustered
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.deletion import group_sums
from modelreview.model.design import Design
from modelreview.model.estimands import Conditional
from modelreview.model.exchangeable import CorrelatedFit
from modelreview.model.fit import Fit, Model, Test, chi_square_test
from modelreview.model.pieces import by_period, periods_at
from modelreview.model.score_tests import UNTESTABLE
from modelreview.model.terms import Term, Variable, category
from modelreview.model.variations import Variation, WithoutRows, WithoutTerms
from modelreview.stats.few_clusters import Steadiness, steadiness

KEY = "subgroups"
MOST_GROUPS = 12
FEW_CLUSTERS = 20  # if a subgroup's exposed or unexposed lie in fewer, its errors are corrected
Compared = tuple[list[tuple[Estimate, ...]], float]  # each group's estimates, and the p-value of their difference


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
    shares_clusters: bool  # between its groups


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
    # Where the planned model gives the effect by a column, that is the answer, and there is no overall one.
    names = [name for name in plan.subgroups if name not in plan.modifiers]
    if not names or plan.purpose != "effect":
        return None
    # A product term tests the coefficients' scale, and so suits only an answer that is a coefficient.
    in_one_model = isinstance(analysis.estimand, Conditional) and plan.adjustment == "regression"
    divisions = tuple(_division(analysis, name, in_one_model) for name in names)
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
    cells = list(map(_cells, members)) if analysis.fit.uses_sandwich and members[0].clusters is not None else []
    has_few_clusters = any(map(_are_few, cells))
    estimates, p = (_from_one_model if in_one_model else _apart)(analysis, name, members, cells)
    groups = (
        Subgroup(variable.show(value), _arms(rows), own)
        for value, rows, own in zip(_in_order(variable), members, estimates, strict=True)
    )
    unknown = whole.observations - design.take(is_known).observations
    is_planned = name in whole.cohort.plan.planned_subgroups
    return Division(
        name, is_planned, tuple(groups), unknown, p, is_by_centre, has_few_clusters, _share_clusters(members)
    )


def _are_centres(members: list[Design]) -> bool:
    plan = members[0].cohort.plan
    if plan.is_survey or plan.repeated or plan.row_is in ("visit", "interval") or plan.cluster == plan.patient:
        return False
    clusters = [np.unique(group.clusters).tolist() for group in members if group.clusters is not None]
    return all(len(own) == 1 for own in clusters) and len({own[0] for own in clusters}) == len(members)


def _share_clusters(members: list[Design]) -> bool:
    clusters = [np.unique(group.clusters) for group in members if group.clusters is not None]
    return bool(clusters) and sum(map(len, clusters)) > len(np.unique(np.concatenate(clusters)))


def _cells(group: Design) -> Floats:
    """Each cluster's size in each group of the exposure (G, groups), or below and above an amount's mean."""
    assert group.clusters is not None
    values, levels = group.values[group.exposure.name], group.exposure.groups
    sides = [values == level for level in levels] or [values <= values.mean(), values > values.mean()]
    return group_sums(group.outcome.weighted(np.array(sides, dtype=float)).T, group.clusters)


def _are_few(cells: Floats) -> bool:
    counts = np.count_nonzero(cells, axis=0)
    return bool(((counts > 0) & (counts < FEW_CLUSTERS)).any())


def _inflation(steady: Steadiness, fit: Fit) -> float:
    """What unbiases this fit's variance. A sandwich falls short by the share, and a jackknife overshoots by it."""
    count, design = fit.cluster_count, fit.design
    if isinstance(fit, CorrelatedFit):
        return steady.share * count / (count - 1) if fit.is_jackknifed else 1 / steady.share
    if design.survey:
        return (count - 1) / count / steady.share
    return 1 / steady.share / (1 if design.weighting else fit.estimator.cluster_factor(design.size, fit.rank, count))


def _resting_on(cells: Floats, contrast: Contrast, estimate: Estimate, fit: Fit) -> Estimate:
    """A cluster-robust error comes from how the subgroup's own clusters differ. With one, it is near zero."""
    if not (_are_few(cells) and estimate.exists):
        return estimate
    if levels := fit.design.exposure.groups:
        cells = cells[:, np.isin(levels, [contrast.low, contrast.high])]
    if not (steady := steadiness(cells, np.ones((2, 1)))):
        return Estimate()
    return Estimate.wald(estimate.estimate, estimate.se * math.sqrt(_inflation(steady, fit)), min(steady.df, fit.df))


def _of_interaction(cells: list[Floats]) -> Steadiness | None:
    groups, arms, count = len(cells), cells[0].shape[1], max(map(len, cells))
    additive = np.hstack([np.eye(groups).repeat(arms, axis=0), np.tile(np.eye(arms), (groups, 1))])
    return steadiness(np.hstack([np.pad(own, ((0, count - len(own)), (0, 0))) for own in cells]), additive)


def _hotelling_p(statistic: float, df: int, steady: float) -> float:
    """For Wald's statistic from a variance that has these `steady` degrees of freedom."""
    spare = steady - df + 1
    return chi_square_test(statistic * spare / steady, df, spare).p if spare > 0 else math.nan


def _own_contrasts(analysis: Analysis) -> list[int]:
    exposure = analysis.fit.design.cohort.plan.exposures[0]
    return [which for which, contrast in enumerate(analysis.fit.contrasts) if contrast.variable == exposure]


def _from_one_model(analysis: Analysis, name: str, members: list[Design], cells: list[Floats]) -> Compared:
    exposure, width = analysis.fit.design.cohort.plan.exposures[0], len(_own_contrasts(analysis))
    try:
        varied = analysis.varied(ByGroupsOf(exposure, name))
    except CannotCheck:
        return [(Estimate(),) * width] * len(members), math.nan
    fit, found = varied.fit, varied.estimates
    if cells:
        pairs = enumerate(zip(fit.contrasts, found, strict=True))
        found = tuple(_resting_on(cells[place // width], *pair, fit) for place, pair in pairs)
    estimates = [found[group * width : (group + 1) * width] for group in range(len(members))]
    test = varied.fitted.joint_test(
        next(span for term, span in fit.design.spans if set(term.names) == {exposure, name})
    )
    if math.isnan(test.p) or not any(map(_are_few, cells)):
        return estimates, test.p
    if not (steady := _of_interaction(cells)):
        return estimates, math.nan
    return estimates, _hotelling_p(test.statistic / _inflation(steady, fit), test.df, min(steady.df, fit.df))


def _apart(analysis: Analysis, name: str, members: list[Design], cells: list[Floats]) -> Compared:
    design, own = analysis.fit.design, _own_contrasts(analysis)
    # A curve's quartiles add next to nothing to its two ends, and would make the covariance all but singular.
    tested = [at for at in own if analysis.fit.contrasts[at].is_to_an_end] or own
    is_shared, estimates, compared, parts = _share_clusters(members), [], list[Estimate](), []
    for place, group in enumerate(members):
        ways = WithoutRows(frozenset(np.setdiff1d(design.rows, group.rows).tolist())), WithoutTerms(frozenset([name]))
        part, refit = analysis.tried(*ways), analysis.under(*ways)
        found = {at: refit.estimates[at] for at in own}
        if part and cells:
            found = {at: _resting_on(cells[place], part.fit.contrasts[at], found[at], part.fit) for at in own}
        estimates.append(tuple(found.values()))
        compared += [found[at] for at in tested]
        parts += [part] if part and (is_shared or len(tested) > 1) else []
    if not all(estimate.exists and estimate.se > 0 for estimate in compared):
        return estimates, math.nan
    if is_shared:
        correlation = _correlation(parts, tested)
    else:
        correlation = block_diag(*(_correlation([part], tested) for part in parts)) if parts else np.eye(len(members))
    test = _cochran_q(compared, correlation, len(tested))
    if math.isnan(test.p) or not any(map(_are_few, cells)):
        return estimates, test.p
    steady = _of_interaction(cells)
    return estimates, _hotelling_p(test.statistic, test.df, min(steady.df, analysis.fit.df)) if steady else math.nan


def _correlation(parts: list[Analysis], tested: list[int]) -> Floats:
    """Of the groups' estimates, from each cluster's influence on all of them. What imputation adds is their own."""

    def influences(part: Analysis, table: int) -> Iterator[Floats]:
        """On each estimate, scaled to the table's share of its pooled error."""
        fit = part.fits[table]
        if survey := fit.design.survey:
            totals = survey.deviations(part.estimand.influence(fit), fit.design.rows)
        elif fit.design.clusters is None:
            totals = part.estimand.influence(fit)
        elif isinstance(fit, CorrelatedFit):
            totals = part.estimand.group_dfbeta(fit, fit.design.clusters)
        else:
            totals = group_sums(part.estimand.influence(fit), fit.design.clusters)
        for at in tested:
            yield totals[:, at] / np.linalg.norm(totals[:, at]) * part.by_table[table][at].se / part.estimates[at].se

    def of_table(table: int) -> Floats:
        totals = pd.concat([pd.Series(each) for part in parts for each in influences(part, table)], axis=1).fillna(0)
        return np.asarray(totals.T @ totals)

    correlation = np.mean([of_table(table) for table in range(min(len(part.fits) for part in parts))], axis=0)
    np.fill_diagonal(correlation, 1)
    return np.asarray(correlation)


def _cochran_q(estimates: list[Estimate], correlation: Floats, width: int) -> Test:
    """Wald's test that groups, each with `width` estimates, agree. Without correlation it is Σ (b - b̄)² / se²."""
    values, errors = np.array([(each.estimate, each.se) for each in estimates]).T
    differences = np.kron(np.diff(np.eye(len(values) // width), axis=0), np.eye(width))
    gaps, covariance = differences @ values, differences @ (correlation * np.outer(errors, errors)) @ differences.T
    if not np.isfinite(covariance).all() or np.linalg.matrix_rank(covariance) < len(gaps):
        return UNTESTABLE
    return chi_square_test(float(gaps @ np.linalg.solve(covariance, gaps)), len(gaps))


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
