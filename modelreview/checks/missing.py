"""Rows lost to missing values, and how they differ from the rows kept."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Mask
from modelreview.cohort import Cohort, distinct, is_categorical, recognises
from modelreview.decisions import Value
from modelreview.errors import CannotCheck
from modelreview.imputation.patterns import GapPattern, NotAsked, not_asked, patterns
from modelreview.imputation.tipping import Tipping, tipping
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.fit import Fit
from modelreview.model.variations import Replanned, WithoutTerms

KEY = "missing"
MOST_LEVELS_COMPARED = 12
WORTH_TIPPING = 0.03  # of one group's outcomes; with fewer lost, no tipping point is sought


@dataclass(frozen=True)
class Comparison:
    variable: str
    level: str | None  # the values are shares of this level, or with None, means
    included: float
    excluded: float
    excluded_rows: int  # with a value in this variable
    difference: float  # in standard deviations


@dataclass(frozen=True)
class ArmLoss:
    level: Value
    eligible: int
    lost: int  # for want of an outcome or of follow-up

    @property
    def share(self) -> float:
        return self.lost / self.eligible


@dataclass(frozen=True)
class Dropout:
    """In the groups of one exposure."""

    variable: str
    arms: tuple[ArmLoss, ...]
    most: ArmLoss
    least: ArmLoss
    p: float  # Fisher's exact test of those two, corrected for the number of pairs
    in_no_arm: int  # without an outcome


@dataclass(frozen=True)
class Missing:
    eligible: int
    lost: int
    gaps: dict[str, int]
    patterns: tuple[GapPattern, ...]
    not_asked: tuple[NotAsked, ...]
    without_outcome: int  # of those lost, the rows that lack the outcome or its follow-up
    worst_loss: float  # their share, of everyone or of the exposure's group that lost most
    dropout: Dropout | None  # where it is most uneven
    tipping: Tipping | None
    comparisons: tuple[Comparison, ...]
    costliest: str | None  # the covariate whose removal brings back most rows
    _analysis: Analysis

    def without_costliest(self) -> tuple[Refit, Refit] | None:
        """With its incomplete rows, and without them. It stands in where there is no imputation."""
        if not self.costliest:
            return None
        analysis, cohort = self._analysis, self._analysis.fit.design.cohort
        dropping = f"Dropping {cohort.table.column(self.costliest).phrase}"
        wider, narrow = Replanned(cohort.plan.dropping([self.costliest])), WithoutTerms(frozenset([self.costliest]))
        return (
            analysis.under(wider, label=f"{dropping}, and including those without it"),
            analysis.under(narrow, label=f"{dropping}, in the same observations"),
        )


def measure(fit: Fit, analysis: Analysis) -> Missing:
    cohort = fit.design.cohort
    plan, lost = cohort.plan, cohort.eligible & ~cohort.used
    dropped_out = np.zeros_like(lost)
    for name in cohort.gaps.keys() & {plan.outcome, plan.time, plan.start}:
        dropped_out |= lost & pd.isna(cohort.table.frame[name].values)
    found = [each for name in plan.exposures if dropped_out.any() and (each := _dropout(cohort, name, dropped_out))]
    dropout = min(found, key=lambda each: each.p, default=None)
    shares = [arm.share for each in found for arm in each.arms if arm.eligible]
    worst_loss = max([cohort.count(dropped_out) / cohort.count(cohort.eligible), *shares])
    return Missing(
        cohort.count(cohort.eligible),
        cohort.count(lost),
        cohort.gaps,
        patterns(cohort),
        not_asked(cohort),
        cohort.count(dropped_out),
        worst_loss,
        dropout,
        _tipping(analysis, dropped_out) if dropout and worst_loss >= WORTH_TIPPING else None,
        compare(cohort),
        _costliest(fit),
        analysis,
    )


def _tipping(analysis: Analysis, dropped_out: Mask) -> Tipping | None:
    try:
        return tipping(analysis, dropped_out)
    except CannotCheck:
        return None


def _dropout(cohort: Cohort, name: str, dropped_out: Mask) -> Dropout | None:
    from scipy.stats import fisher_exact

    column, cells = cohort.table.column(name), cohort.table.frame[name]
    levels = column.in_order(distinct(cells[cohort.eligible]))
    if not 2 <= len(levels) <= (MOST_LEVELS_COMPARED if is_categorical(cohort.table, cohort.plan, name) else 2):
        return None
    members = {level: cohort.eligible & cells.isin([level]).to_numpy() for level in levels}
    arms = [ArmLoss(level, cohort.count(rows), cohort.count(rows & dropped_out)) for level, rows in members.items()]
    pairs = list(combinations(sorted((arm for arm in arms if arm.eligible), key=lambda arm: -arm.share), 2))
    if not pairs:
        return None
    tests = [float(fisher_exact([[arm.lost, arm.eligible - arm.lost] for arm in pair]).pvalue) for pair in pairs]
    in_no_arm = cohort.count(cohort.eligible & dropped_out & cells.isna().to_numpy())
    return Dropout(name, tuple(arms), *pairs[int(np.argmin(tests))], min(min(tests) * len(pairs), 1), in_no_arm)


def compare(cohort: Cohort) -> tuple[Comparison, ...]:
    """Included against excluded patients, one variable at a time. It needs no fit."""
    excluded = cohort.eligible & ~cohort.used
    if not excluded.any() or not cohort.used.any():
        return ()
    found = []
    for name in cohort.plan.predictors if cohort.plan.trials else (cohort.plan.outcome, *cohort.plan.predictors):
        column, cells = cohort.table.column(name), cohort.table.frame[name]
        known = cohort.eligible & pd.notna(cells.values)
        values, sizes, is_lost = cells.values[known], cohort.sizes[known], excluded[known]
        if column.kind == "date" or not 0 < is_lost.sum() < len(is_lost):
            continue
        levels = distinct(cells[cohort.eligible])
        event = cohort.plan.event if name == cohort.plan.outcome else None
        if len(levels) > 2 and not (event is not None or is_categorical(cohort.table, cohort.plan, name)):
            if not cohort.identifies(name, as_amount=True):
                found.append(_comparison(name, None, values, sizes, is_lost))
        elif len(levels) <= MOST_LEVELS_COMPARED:
            events = [level for level in levels if event is not None and recognises(column, level, event)]
            shown = (events or levels[1:]) if len(levels) == 2 else levels
            found += [_comparison(name, column.level_name(level), values == level, sizes, is_lost) for level in shown]
    return tuple(found)


def describe(cohort: Cohort, comparison: Comparison) -> tuple[str, str, str]:
    """What is compared, and its value among included and excluded patients, as text."""
    column, values = cohort.table.column(comparison.variable), (comparison.included, comparison.excluded)
    if comparison.level is None:
        are_years = all(column.reads_as_year(round(value)) for value in values)
        numbers = (words.fixed(value, 1, "") if are_years else words.number(value) for value in values)
        included, excluded = (words.with_unit(number, column.unit) for number in numbers)
        return f"{column.label}, mean", included, excluded
    return f"{column.label}: {comparison.level}", words.percent(values[0]), words.percent(values[1])


def _comparison(name: str, level: str | None, values: Floats | Mask, sizes: Floats, is_lost: Mask) -> Comparison:
    kept, lost = (float(np.average(values[rows], weights=sizes[rows])) for rows in (~is_lost, is_lost))
    spread = float(np.sqrt(np.average((values - np.average(values, weights=sizes)) ** 2, weights=sizes)))
    return Comparison(
        name, level, kept, lost, int(sizes @ is_lost), (lost - kept) / spread if np.ptp(values * 1) else 0.0
    )


def _costliest(fit: Fit) -> str | None:
    cohort = fit.design.cohort
    candidates = [name for name in cohort.gaps if name in cohort.plan.covariates and name in fit.design.variables]
    if not candidates or cohort.plan.missing == "impute" or len(fit.design.variables) < 2:
        return None
    absent = {name: pd.isna(cohort.table.frame[name].values) for name in cohort.gaps}
    lacks_one = cohort.eligible & (sum(absent.values()) == 1)
    regained = {name: cohort.count(absent[name] & lacks_one) for name in candidates}
    return max(regained, key=regained.__getitem__) if any(regained.values()) else None
