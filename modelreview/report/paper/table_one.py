"""Table 1: who was analysed. It describes recorded values, so it has no p-values and no imputed ones."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Mask
from modelreview.cohort.outcome import follow_up
from modelreview.model.outcome import Count, Survival
from modelreview.report.blocks import Grid
from modelreview.report.groups import unrecorded_note
from modelreview.report.paper.prose import named
from modelreview.report.paper.suppression import is_small
from modelreview.report.paper.table_lines import Described, TableLine, lines_of, listed_levels
from modelreview.report.paper.units import HeadCount, repeating_ids
from modelreview.reviewing import Review
from modelreview.stats.grouping import SMALLEST_GROUP

MOST_GROUPS = 4
NOTHING_CHOSEN = "[Choose the baseline characteristics in step 8, or with --table-one]"


def characteristics(review: Review) -> list[str]:
    """The columns described. The outcome and the exposure have the table of results."""
    plan, (by, _) = review.cohort.plan, table_groups(review)
    described, ids = plan.table_one or (*plan.predictors, *plan.strata), repeating_ids(review)
    are_visits = not isinstance(review.fit.design.outcome, Survival)  # and not eyes, or intervals
    if ids is not None and are_visits and plan.is_trial and not plan.table_one:  # its table is of baseline
        described = tuple(name for name in described if not _varies(review.cohort.cells(name), ids))
    if plan.exposed_from and not plan.table_one:  # whether it will begin is not known at baseline
        described = tuple(name for name in described if name not in plan.exposures)
    outcome = () if review.fit.contrasts or plan.trials or plan.table_one else (plan.outcome,)
    return [name for name in dict.fromkeys([*described, *outcome]) if name != by]


def table_one(review: Review) -> Grid:
    cohort, (by, groups), ids = review.cohort, table_groups(review), repeating_ids(review)
    plan, names = cohort.plan, characteristics(review)
    each_row = _described(review, tuple(groups.values()))
    once = each_row if ids is None else replace(each_row, columns=_first_rows(review, ids, each_row.columns))
    varying = [] if ids is None or plan.entry else [name for name in names if _varies(cohort.cells(name), ids)]
    lines = [line for name in names for line in lines_of(each_row if name in varying else once, name)]
    if ids is not None and not plan.entry:
        observations = (f"{cohort.sizes[cohort.used] @ rows:,.0f}" for rows in each_row.columns)
        lines.insert(0, TableLine("Observations, n", tuple(observations)))
    if not names:
        lines.append(TableLine(NOTHING_CHOSEN))
    compared = ["SMD"] if each_row.balancing is None else ["SMD before weighting", "SMD after weighting"]
    if (
        not names
        or review.answer.compares_randomised_arms
        or (by == plan.outcome and not plan.picked_by_outcome)
        or not by
    ):
        compared = []
    headers = ("Characteristic", *map(once.heading, groups, once.columns))
    rows = tuple(_row(line, len(groups), len(compared)) for line in lines)
    notes = [*_counting(review, by, varying), *_gaps(review, names)]
    if min(int(once.sizes @ rows) for rows in once.columns) < SMALLEST_GROUP:
        notes.append(f"Measurements are not summarised for a group of fewer than {SMALLEST_GROUP}.")
    notes += sorted({line.legend for line in lines if line.legend})
    if compared:
        largest = ", the largest between any two groups" if len(groups) > 3 else ""
        same = ", on the unweighted standard deviation throughout" if len(compared) > 1 else ""
        notes.append(f"SMD, absolute standardised mean difference{largest}{same}.")
    counter = HeadCount(review)
    who = cohort.naming.people if ids is not None else counter.plural
    if _describes_time(review):
        who = (cohort.naming.time_unit or "denominator") if cohort.naming.denominator else "person-time"
    is_baseline = plan.is_trial and not counter.hides_people
    caption = f"{'Baseline characteristics' if is_baseline else 'Characteristics'} of the {who} analysed"
    caption += f", by {review.answer.label(by)}" if by and not (by == plan.outcome and plan.picked_by_outcome) else ""
    return Grid(caption, (*headers, *compared), rows, " ".join(notes), "patients")


def _row(line: TableLine, groups: int, compared: int) -> tuple[str, ...]:
    differences = [words.fixed(each, 2) if math.isfinite(each) else "–" for each in line.differences[:compared]]
    return line.label, *(line.cells or [""] * groups), *(differences or [""] * compared)


def _described(review: Review, columns: tuple[Mask, ...]) -> Described:
    cohort, design = review.cohort, review.fit.design
    plan, sizes = cohort.plan, table_sizes(review)
    balancing, counted = None, "n"
    if _describes_time(review):
        times = follow_up(cohort.table, plan).to_numpy(float)[cohort.used]
        divisor, counted = cohort.naming.person_time_unit(float(times.sum()))
        sizes = times / divisor
    if plan.adjustment != "regression" and design.outcome.weights is not None:
        balancing = np.bincount(design.rows - 1, design.outcome.weights, len(cohort.used))[cohort.used].astype(float)
    weights = cohort.cells(plan.weights).to_numpy(float) if plan.weights else sizes
    return Described(review, columns, sizes, weights, balancing, counted)


def _describes_time(review: Review) -> bool:
    """A table of person-time has a row for each combination, so its rows would look balanced in any study."""
    plan, outcome = review.cohort.plan, review.fit.design.outcome
    is_table = plan.has_groups_of_unknown_size and isinstance(outcome, Count) and outcome.time is not None
    return is_table and not plan.weights and repeating_ids(review) is None


def _counting(review: Review, by: str | None, varying: list[str]) -> Iterator[str]:
    cohort, ids = review.cohort, repeating_ids(review)
    if _describes_time(review) and (denominator := cohort.naming.denominator):
        yield f"The data were a table of counts, so the figures are shares of its denominator, {denominator}."
    elif _describes_time(review):
        yield "The data were a table of events and person-time, so the figures are of time and not of people."
    if cohort.plan.weights:
        yield "Counts are unweighted. Percentages, means and medians use the sampling weights."
    if ids is not None:
        yield f"Each n is a number of {cohort.naming.people}, who are described once each" + (
            ", as they first came under observation." if cohort.plan.entry else "."
        )
        if varying:
            counted = "records" if cohort.plan.trials else "observations"
            yield f"For {named(review, varying)}, the figures are of {counted}."
        if by and _varies(cohort.cells(by), ids):
            yield "One person can be in more than one group."


def _gaps(review: Review, names: list[str]) -> Iterator[str]:
    cohort = review.cohort
    if any(cohort.cells(name).isna().any() for name in names):
        yield "Percentages and summaries are of those with a recorded value."
    if cohort.imputed:
        yield f"Missing values of {named(review, cohort.imputed)} were imputed for the model, but not for this table."
        variables = review.fit.design.variables
        if note := unrecorded_note(
            review, [variables[name] for name in cohort.plan.exposures[:1] if name in variables]
        ):
            yield note


def _first_rows(review: Review, ids: pd.Series, columns: tuple[Mask, ...]) -> tuple[Mask, ...]:
    """In each column, one row for each patient: the earliest, if rows are intervals."""
    entry = review.cohort.plan.entry
    order = np.argsort(review.cohort.cells(entry).to_numpy(), kind="stable") if entry else np.arange(len(ids))
    back = np.argsort(order)
    return tuple(rows & ~ids.where(rows).take(order).duplicated().to_numpy()[back] for rows in columns)


def _varies(cells: pd.Series, ids: pd.Series) -> bool:
    return bool(cells.groupby(ids, observed=True).nunique(dropna=False).max() > 1)


def _has_cases_beside_controls(review: Review) -> bool:
    """In each row, as counts that nothing weights."""
    plan = review.cohort.plan
    is_plain = plan.adjustment == "regression" and not plan.weights and repeating_ids(review) is None
    return bool(plan.trials) and plan.picked_by_outcome and is_plain


def table_sizes(review: Review) -> Floats:
    """How many patients each row used stands for. If it holds cases and controls, the first and then the second."""
    cohort = review.cohort
    sizes = cohort.sizes[cohort.used]
    if cohort.plan.has_totals_within_patients and repeating_ids(review) is not None:
        return np.ones(len(sizes))
    if not _has_cases_beside_controls(review):
        return sizes
    cases = cohort.cells(cohort.plan.outcome).to_numpy(float)
    return np.concatenate([cases, sizes - cases])


def table_groups(review: Review) -> tuple[str | None, dict[str, Mask]]:
    """By exposure, or by outcome where patients were sampled by it or there is no exposure."""
    cohort, outcome = review.cohort, review.fit.design.outcome
    plan, sizes = cohort.plan, table_sizes(review)
    everyone = np.ones(len(sizes), dtype=bool)
    candidates: list[tuple[str, dict[str, Mask]]] = []
    has_cases = outcome.event is not None and outcome.time is None and not plan.trials
    if _has_cases_beside_controls(review):
        everyone, are_cases = sizes > 0, np.arange(len(sizes)) < len(sizes) / 2
        candidates.append((plan.outcome, {"Cases": everyone & are_cases, "Controls": everyone & ~are_cases}))
    elif plan.purpose == "effect" and not (plan.picked_by_outcome and has_cases):
        name = plan.exposures[0]
        # An exposure that begins during follow-up defines no group at baseline.
        if not plan.exposed_from and 2 <= len(levels := listed_levels(review, name)) <= MOST_GROUPS:
            variable = review.fit.design.variables.get(name)
            levels = [variable.level(at) for at in variable.groups] if variable and variable.groups else levels
            cells = cohort.cells(name)
            candidates.append((name, {cohort.naming.heading(name, v): (cells == v).to_numpy() for v in levels}))
    elif has_cases:
        happened = np.bincount(review.fit.design.rows - 1, outcome.y, len(cohort.used))[cohort.used] > 0
        event = cohort.naming.event
        names = ("Cases", "Controls") if plan.picked_by_outcome else (f"With {event}", f"Without {event}")
        candidates.append((plan.outcome, dict(zip(names, (happened, ~happened), strict=True))))
    for name, groups in candidates:
        counts = np.array([sizes @ rows for rows in groups.values()])
        if not is_small(np.append(counts, sizes.sum() - counts.sum()), plan.suppress_below):
            return name, {"Total": everyone} | groups
    return None, {"Total": everyone}
