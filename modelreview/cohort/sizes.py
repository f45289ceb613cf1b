"""Columns that say how many a row stands for: a frequency, a denominator or a sampling weight."""

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints
from modelreview.cohort.selection import Cohort
from modelreview.errors import ReviewError
from modelreview.plan import Plan

MOST_PATIENTS = 1_000_000  # in a table of frequencies, as each is given a row


def noun_of(plan: Plan) -> str:
    """What a sample's size is a count of."""
    if not plan.group_size:
        return "row"
    return "observation" if plan.has_totals_within_patients else "patient"


def rows_used(cohort: Cohort) -> str:
    """87 of 88 rows used (960 patients)."""
    used = f"{cohort.used.sum():,} of {words.count(len(cohort.used), 'row')} used"
    plan = cohort.plan
    return f"{used} ({words.count(cohort.count(cohort.used), noun_of(plan))})" if plan.group_size else used


def amounts(cohort: Cohort, name: str, what: str, *, whole: bool) -> Floats:
    """For the rows used. `what` is one of them: "a number of patients"."""
    cells = cohort.cells(name)
    if cohort.table.column(name).kind != "number":
        raise ReviewError(f"'{name}' does not hold numbers, so it cannot be {what}. Choose another column.")
    _refuse(cells[cells < 0], f"{what} cannot be negative", "Correct it, or mark it unknown.")
    if whole:
        _refuse(cells[cells % 1 != 0], f"{what} is a whole number", "Correct it, or choose the column of counts.")
    return cells.to_numpy(float)


def _refuse(wrong: pd.Series, because: str, advice: str) -> None:
    if len(wrong):
        raise ReviewError(
            f"'{wrong.name}' is {words.code(wrong.iloc[0])} in row {wrong.index[0]}, and {because} "
            f"({words.count(len(wrong), 'row')} in all). {advice}"
        )


def one_for_each_patient(cohort: Cohort, frequency: str) -> Ints:
    """Positions among the rows used, each as often as its frequency."""
    times = amounts(cohort, frequency, "a number of patients", whole=True)
    if times.sum() > MOST_PATIENTS:
        raise ReviewError(
            f"'{frequency}' adds up to {times.sum():,.0f} patients, and the limit for frequencies is "
            f"{MOST_PATIENTS:,}. Events out of a total have no limit: give each group one row, with its events and "
            "its size. If these are a survey's weights, say that it is a survey."
        )
    return np.arange(len(times)).repeat(times.astype(np.int64))
