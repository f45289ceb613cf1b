"""The outcome in each group at each visit, and the exposure's effect there."""

import math
from dataclasses import dataclass

import pandas as pd

from modelreview.checks.subgroups import MOST_GROUPS, ByGroupsOf
from modelreview.errors import CannotCheck
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Estimate
from modelreview.model.design import Design
from modelreview.model.estimands import Conditional
from modelreview.model.outcome import Binary, Continuous, Count
from modelreview.structure import Structure
from modelreview.structure.visits import in_order_of_time

KEY = "visits"


@dataclass(frozen=True)
class Visit:
    name: str
    sizes: tuple[int, ...]  # for each group of the exposure, the reference first
    means: tuple[float, ...]  # of the outcome as it is modelled; of a count with person-time, the rate
    estimates: tuple[Estimate, ...]  # for each of the exposure's contrasts; none where the plan has its own


@dataclass(frozen=True)
class ByVisit:
    column: str
    visits: tuple[Visit, ...]  # in order of time
    times: tuple[float, ...]  # of those, where they are plain numbers
    interaction_p: float


def measure(analysis: Analysis, structure: Structure) -> ByVisit | None:
    design, found = analysis.fit.design, structure.visits
    cohort, plan = design.cohort, design.cohort.plan
    if not (found and plan.cluster and plan.purpose == "effect" and found.count <= MOST_GROUPS):
        return None
    name, exposure = found.column, plan.exposures[0]
    if not isinstance(design.outcome, Continuous | Binary | Count) or cohort.identifies(name):
        return None
    column, cells = cohort.table.column(name), design.cells(name)
    levels = [level for level in in_order_of_time(cohort, found) if (cells == level).any()]
    if len(levels) < 2:
        return None
    estimates, p = _effects(analysis, exposure, name)
    visits = (
        Visit(column.level_name(level), *_described(design, exposure, cells == level), tuple(estimates.get(level, ())))
        for level in levels
    )
    times = tuple(map(float, levels)) if column.kind == "number" and not column.value_labels else ()
    return ByVisit(name, tuple(visits), times, p)


def _described(design: Design, exposure: str, at: pd.Series) -> tuple[tuple[int, ...], tuple[float, ...]]:
    rows, values = at.to_numpy(bool, na_value=False), design.values[exposure]
    groups = [design.outcome.take(rows & (values == value)) for value in design.variables[exposure].groups]
    totals = [each.mean(each.y) if len(each.y) else math.nan for each in groups]
    times = [each.mean(each.time) if each.time is not None and len(each.y) else 1 for each in groups]
    return tuple(len(each.y) for each in groups), tuple(a / b for a, b in zip(totals, times, strict=True))


def _effects(analysis: Analysis, exposure: str, name: str) -> tuple[dict[object, list[Estimate]], float]:
    """From one model with the product of exposure and visit."""
    plan = analysis.fit.design.cohort.plan
    is_divided = any(exposure in pair for pair in plan.interactions) or name in plan.subgroups
    if is_divided or not isinstance(analysis.estimand, Conditional):
        return {}, math.nan
    try:
        varied = analysis.varied(ByGroupsOf(exposure, name))
    except CannotCheck:
        return {}, math.nan
    design, found = varied.fit.design, dict[object, list[Estimate]]()
    for contrast, estimate in zip(varied.fit.contrasts, varied.estimates, strict=True):
        found.setdefault(design.variables[name].level(dict(contrast.within)[name]), []).append(estimate)
    span = next(span for term, span in design.spans if set(term.names) == {exposure, name})
    return found, varied.fitted.joint_test(span).p
