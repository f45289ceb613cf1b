"""The imputation model, built from the analysis: what is imputed, how, and from what."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import Cohort, is_categorical
from modelreview.errors import CannotCheck
from modelreview.formula.shapes import passed_over
from modelreview.imputation.limits import obstacle
from modelreview.imputation.ordering import imputing_order
from modelreview.imputation.patterns import not_asked
from modelreview.model.design import Design
from modelreview.model.outcome import Continuous, Count, Outcome, Survival
from modelreview.model.terms import Spread, Variable
from modelreview.plan import Plan
from modelreview.screening.cells import cells_of
from modelreview.screening.duplicates import is_running

Method = Literal["matching", "logistic", "multinomial"]
CYCLES = 10
MOST_LEVELS = 12  # of a category that is imputed
MOST_HELPING_LEVELS = 50
SPARE_ROWS = 10  # with a value, beyond the imputation model's coefficients
ROWS_PER_PRODUCT = 10  # with fewer for each coefficient, a partner multiplies only the outcome
BENT = 0.9  # of a column's standard deviation, left without a few rows
FEWEST_NUMBERED = 40  # rows; in fewer, a real measurement can have a different whole value in each
FEW_GROUPS = 25  # so few get an indicator each; more are described by their means


@dataclass(frozen=True)
class Target:
    """A recorded column whose gaps are drawn."""

    name: str
    method: Method
    predictors: tuple[str, ...]  # beside the outcome and the grouping
    products: tuple[tuple[str, str], ...]  # the analysis's interactions among the predictors
    partners: tuple[str, ...]  # those that it interacts with: each multiplies the outcome
    multiplies_all: bool  # and the other predictors too
    per_group: bool  # it is the same in all the rows of a patient or cluster, and so is drawn once for each


@dataclass(frozen=True, eq=False)
class Scheme:
    """Its rows are ordered by what they hold, so that the draws depend on nothing but the data and the seed."""

    cohort: Cohort
    rows: Ints
    cells: dict[str, pd.Series]  # of the variables, in those rows
    variables: dict[str, Variable]  # every column that takes part
    targets: tuple[Target, ...]
    passive: tuple[str, ...]  # derived columns that are worked out again from the targets, in this order
    outcome: dict[str, Floats]  # as it enters each model, by its name in the scripts; categories have several rows
    strata: Ints | None
    grouping: str | None  # the column of clusters, or of patients who repeat
    groups: Ints | None

    @property
    def cycles(self) -> int:
        """With one column to fill, nothing is left to converge."""
        return 1 if len(self.targets) == 1 and (self.groups is None or self.has_few_groups) else CYCLES

    @property
    def has_few_groups(self) -> bool:
        return self.groups is not None and self.groups.max() < FEW_GROUPS


def scheme_of(design: Design) -> Scheme:
    """Raises CannotCheck where the gaps cannot be imputed soundly."""
    _require_donors(design.cohort)
    if design.size < np.count_nonzero(design.cohort.used):  # a refit has set rows aside
        design = replace(design, cohort=replace(design.cohort, used=_among(design)))
    cohort, plan = design.cohort, design.cohort.plan
    names = scheme_columns(cohort)
    grouping = plan.cluster or (plan.patient if design.patients is not None else None)
    in_file, groupings = np.argsort(design.rows), list(filter(None, [*plan.strata, grouping]))
    among_used = imputing_order(cohort, design.outcome.take(in_file), names, groupings)
    order, cells = in_file[among_used], {name: cohort.cells(name).take(among_used) for name in names}
    outcome = design.outcome.take(order)
    groups = pd.factorize(design.groups(grouping)[order])[0] if grouping else None
    if groups is not None and groups.max() + 1 == len(groups):
        grouping = groups = None
    if isinstance(outcome, Survival) and outcome.entry is not None and design.patients is not None:
        raise CannotCheck("a patient's follow-up is split into several rows")

    passive = tuple(name for name in plan.derived if name in names and _follows_its_sources(cohort, name))
    variables = {name: _coding(design, name, cells[name].dropna(), passive) for name in names}
    columns = _outcome_columns(outcome)
    strata = None if outcome.strata is None else pd.factorize(outcome.strata)[0]
    drawn = [name for name in names if name not in passive and cells[name].hasnans]
    fixed = len(np.vstack(list(columns.values()))) + (0 if strata is None else int(strata.max()))
    targets = tuple(_target(cohort, name, cells[name], variables, passive, groups, fixed) for name in drawn)
    return Scheme(cohort, design.rows[order], cells, variables, targets, passive, columns, strata, grouping, groups)


def scheme_columns(cohort: Cohort) -> list[str]:
    """The predictors, the columns that help, and the sources of those that are derived and have gaps."""
    plan = cohort.plan
    helping = [*plan.auxiliary, *(name for name in plan.subgroups if _can_help(cohort, name))]
    wanted = [*plan.predictors, *(name for name in helping if name not in plan.variables)]
    for name in wanted:
        if _follows_its_sources(cohort, name):
            sources = (s for s in plan.derived[name].sources if s not in (*wanted, *plan.variables))
            wanted += [source for source in sources if _can_help(cohort, source)]
    return [name for name in cohort.table.columns if name in wanted]


def is_bent_by(design: Design, rows: Collection[int]) -> bool:
    """Whether these rows hold a value so wild that the others' imputations, which drew on it, must be made again."""
    cohort, kept = design.cohort, _among(design)
    others = kept & ~cohort.table.frame.index.isin(rows)
    columns = cohort.table.frame[[cohort.plan.outcome, *scheme_columns(cohort)]].select_dtypes("number")
    return bool((columns[others].std() < BENT * columns[kept].std()).any())


def _among(design: Design) -> Mask:
    return np.bincount(design.rows - 1, minlength=len(design.cohort.used)) > 0


def _require_donors(cohort: Cohort) -> None:
    if reason := obstacle(cohort.plan):
        raise CannotCheck(reason)
    for gap in not_asked(cohort):
        if gap.by in (*cohort.plan.variables, *cohort.plan.auxiliary) and gap.by != cohort.plan.cluster:
            levels = words.listing(map(cohort.table.column(gap.by).level_name, gap.levels), last="or")
            raise CannotCheck(
                f"'{gap.variable}' is blank wherever '{gap.by}' is {levels}, so no similar patient has a value"
            )


def _follows_its_sources(cohort: Cohort, name: str) -> bool:
    """Whether a derived column's gaps can be filled through its sources. If not, it is imputed as it stands."""
    made, frame = cohort.derivations.get(name), cohort.table.frame
    if not made or name not in frame or not cohort.cells(name).hasnans:
        return False
    new = cohort.plan.derived[name]
    if passed_over(new.tree) or not all(s in frame and made.inputs[s].equals(frame[s]) for s in new.sources):
        return False
    return all(_can_help(cohort, s, MOST_LEVELS) for s in new.sources if cohort.cells(s).hasnans)


def _can_help(cohort: Cohort, name: str, most_levels: int = MOST_HELPING_LEVELS) -> bool:
    column, count = cohort.table.column(name), cohort.cells(name).nunique()
    is_category = is_categorical(cohort.table, cohort.plan, name)
    return column.kind != "date" and count > 0 and not (is_category and count > most_levels)


def is_an_id(cohort: Cohort, name: str) -> bool:
    """The patient's, or a running number. Its size means nothing, so it could only add noise."""
    if name == cohort.plan.patient:
        return True
    (cells,) = cells_of(cohort.table.frame[[name]])
    return len(cells.values) >= FEWEST_NUMBERED and is_running(cells)


def _coding(design: Design, name: str, cells: pd.Series, passive: tuple[str, ...]) -> Variable:
    """Levels go by their first row, so that neither their names nor the reference can change a draw."""
    cohort, plan = design.cohort, design.cohort.plan
    column = cohort.table.column(name)
    if name not in plan.predictors and not _can_help(cohort, name):
        held = "no value" if cells.empty else "dates" if column.kind == "date" else "too many categories"
        raise CannotCheck(f"the auxiliary column '{name}' holds {held}")
    if name in plan.auxiliary and name not in plan.predictors and is_an_id(cohort, name):
        raise CannotCheck(f"the auxiliary column '{name}' only says who a patient is")
    if is_categorical(cohort.table, plan, name) or cells.nunique() <= 2:
        return Variable(column, tuple(cells.unique().tolist()))
    own = design.variables.get(name)
    # A number that is in the model beside a column made from it alone, such as its square, has a curve.
    has_curve = name in plan.predictors and any(set(plan.derived[made].sources) == {name} for made in passive)
    transform = plan.transforms.get(name, "quadratic" if has_curve else None)
    return Variable(column, spread=(own and own.spread) or Spread.of(cells.to_numpy()), transform=transform)


def _target(
    cohort: Cohort,
    name: str,
    cells: pd.Series,
    variables: dict[str, Variable],
    passive: tuple[str, ...],
    groups: Ints | None,
    fixed: int,
) -> Target:
    plan, levels = cohort.plan, len(variables[name].levels)
    if levels > MOST_LEVELS:
        raise CannotCheck(f"'{name}' has {levels} categories, and at most {MOST_LEVELS} can be imputed")
    own = {name, *(made for made in passive if name in plan.lineage(made))}
    predictors = tuple(other for other in variables if other not in own)
    products = tuple(pair for pair in _interactions(plan) if set(pair) <= set(predictors))
    partners = tuple(other for other in predictors if other in set(_partners(cohort, own)))

    known, per_group = int(cells.count()), False
    width = 1 + fixed + sum(len(variables[other].parts) for other in predictors)
    width += sum(len(variables[a].parts) * len(variables[b].parts) for a, b in products)
    multipliers = sum(len(variables[other].parts) for other in partners)
    multiplies_all = known >= ROWS_PER_PRODUCT * width * (1 + multipliers)
    width += multipliers * (width if multiplies_all else fixed)
    if groups is not None:
        within = cells.groupby(groups).agg(["nunique", "count"])
        per_group = bool(within["nunique"].max() == 1 < within["count"].max())
        if per_group:
            known = int(within["nunique"].sum())
        else:
            width += len(within) if len(within) <= FEW_GROUPS else width
    if known < width + SPARE_ROWS:
        units = words.count(known, "group" if per_group else "row")
        raise CannotCheck(f"'{name}' is known for only {units}, too few to predict it from the other variables")
    method: Method = "matching" if not levels else "logistic" if levels <= 2 else "multinomial"
    return Target(name, method, predictors, products, partners, multiplies_all, per_group)


def _interactions(plan: Plan) -> list[tuple[str, str]]:
    """An effect that is wanted within subgroups may differ between them, as if their interaction were planned."""
    within = [(exposure, name) for exposure in plan.exposures[:1] for name in plan.subgroups]
    return list({frozenset(pair): pair for pair in (*within, *plan.interactions)}.values())


def _partners(cohort: Cohort, own: set[str]) -> Iterator[str]:
    """In a planned interaction, or in a formula that makes one predictor out of others."""
    plan = cohort.plan
    for pair in _interactions(plan):
        if own & set(pair):
            yield from pair
    for name in own & plan.derived.keys() & set(plan.predictors):
        if set(sources := plan.derived[name].sources) <= set(plan.predictors):
            yield from sources


def _outcome_columns(outcome: Outcome) -> dict[str, Floats]:
    """For survival, White and Royston's: the event and the Nelson-Aalen hazard, of each cause."""
    if isinstance(outcome, Survival):
        columns = {"y": outcome.y, "y_hazard": nelson_aalen(outcome, outcome.y)}
        if outcome.competing is not None:
            rival = outcome.competing.astype(float)
            columns |= {"y_rival": rival, "y_rival_hazard": nelson_aalen(outcome, rival)}
        return columns
    if isinstance(outcome, Count):
        observed = {} if outcome.time is None else {"y_time": outcome.time, "y_log_time": np.log(outcome.time)}
        return {"y": outcome.y, "y_log": np.log1p(outcome.y), **observed}
    levels = np.unique(outcome.y)
    if isinstance(outcome, Continuous) or not 2 < len(levels) <= MOST_LEVELS:
        return {"y": outcome.y}
    return {"y_level": (outcome.y == levels[1:, None]).astype(float)}


def nelson_aalen(outcome: Survival, events: Floats) -> Floats:
    """The hazard that each row has been through: Σ d / n over its time at risk, within its stratum."""
    hazard = np.zeros(len(events))
    strata = np.zeros(len(events)) if outcome.strata is None else outcome.strata
    entry = np.full(len(events), -np.inf) if outcome.entry is None else outcome.entry
    for rows in pd.Series(strata).groupby(strata).indices.values():
        times, moment = np.unique(outcome.time[rows], return_inverse=True)
        at_risk = np.searchsorted(np.sort(entry[rows]), times) - np.searchsorted(np.sort(outcome.time[rows]), times)
        total = np.append(0, np.cumsum(np.bincount(moment, events[rows]) / np.maximum(at_risk, 1)))
        hazard[rows] = total[moment + 1] - total[np.searchsorted(times, entry[rows], "right")]
    return hazard
