"""Who is analysed, and why each of the others is not."""

import operator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Mask
from modelreview.cohort.editing import as_date, as_number, distinct, edit, matching
from modelreview.decisions import Restriction, RowDecision
from modelreview.errors import ReviewError
from modelreview.plan import Plan
from modelreview.tables import Table

LIMITS = {"at least": operator.ge, "at most": operator.le, "above": operator.gt, "below": operator.lt}


@dataclass(frozen=True)
class FlowStep:
    kind: Literal["restriction", "excluded", "missing"]
    reason: str
    rows: int  # left out at this step, and at no earlier one
    column: str | None = None


@dataclass(frozen=True, eq=False)
class Cohort:
    source: Table  # as it was read
    table: Table  # with the decisions applied
    plan: Plan  # with its changes carried out
    eligible: Mask
    used: Mask  # eligible, with a value in every column of the model
    flow: tuple[FlowStep, ...]
    gaps: dict[str, int]  # column -> eligible rows that lack it; a row can count under several

    def cells(self, name: str) -> pd.Series:
        """One column, for the rows used."""
        cells = self.table.frame[name]
        return cells if self.used.all() else cells[self.used]

    def require_readable(self) -> None:
        """Refuse while a column in use has cells that would otherwise be dropped or guessed at."""
        restricted = [decision.column for decision in self.plan.decisions if isinstance(decision, Restriction)]
        excluded = _excluded_rows(self.plan)
        for name in [*self.plan.variables, *restricted]:
            column = self.table.column(name)
            if column.ambiguity:
                raise ReviewError(column.ambiguity)
            cells = [
                f"'{text}' on line {self.table.line(row)} (row {row})"
                for row, text in column.unreadable.items()
                if self.eligible[row - 1] or (name in restricted and row not in excluded)
            ]
            if cells:
                raise ReviewError(
                    f"'{name}' holds {column.kind}s, except for {words.listing(cells, 6)}. "
                    "Enter the true value or mark it unknown, in the data check or in the file."
                )

    def patient(self, row: int) -> str | None:
        """The patient's ID, where the plan names an ID column."""
        if self.plan.patient is None:
            return None
        cell = self.table.frame.at[row, self.plan.patient]
        return None if cell != cell else words.code(cell) if isinstance(cell, float) else str(cell)

    def confirmed(self, column: str | None = None) -> set[int]:
        """Rows that the user found true to the source record, as a whole or in this column."""
        latest = {
            (decision.row, decision.column): decision.status
            for decision in self.plan.decisions
            if isinstance(decision, RowDecision) and not decision.held
        }
        return {
            row
            for (row, cell), status in latest.items()
            if status == "confirmed" and (column is None or cell in (None, column))
        }


def select(table: Table, plan: Plan) -> Cohort:
    plan = plan.current()
    for name in [*plan.variables, *plan.categorical, *plan.reference, *filter(None, [plan.patient])]:
        table.column(name)
    source, table = table, edit(table, plan)
    remaining = np.ones(len(table.frame), dtype=bool)
    flow = []

    def leave_out(rows: Mask, kind: Literal["restriction", "excluded", "missing"], why: str, name: str | None) -> None:
        if lost := int(np.count_nonzero(rows & remaining)):
            flow.append(FlowStep(kind, why, lost, name))
            remaining[rows] = False

    for decision in plan.decisions:
        if isinstance(decision, Restriction):
            why = f"did not meet the condition: {describe_restriction(table, decision)}"
            leave_out(~_meets(table, decision), "restriction", why, decision.column)
    if excluded := _excluded_rows(plan):
        leave_out(table.frame.index.isin(excluded), "excluded", "excluded after a check of the source record", None)
    eligible = remaining.copy()
    absent = {name: pd.isna(table.frame[name].values) & eligible for name in plan.variables}
    for name, rows in absent.items():
        leave_out(rows, "missing", f"no value for {table.column(name).label}", name)
    gaps = {name: int(np.count_nonzero(rows)) for name, rows in absent.items()}
    return Cohort(source, table, plan, eligible, remaining, tuple(flow), {name: n for name, n in gaps.items() if n})


def describe_restriction(table: Table, restriction: Restriction) -> str:
    column = table.column(restriction.column)
    values = words.listing(map(column.show, restriction.values), last="or")
    return f"{column.label} {restriction.comparison} {values}"


def _excluded_rows(plan: Plan) -> set[int]:
    return {d.row for d in plan.decisions if isinstance(d, RowDecision) and d.status == "excluded" and not d.held}


def _meets(table: Table, restriction: Restriction) -> Mask:
    """A patient with no value cannot be shown to be eligible."""
    column = table.column(restriction.column)
    cells = table.frame[column.name]
    if restriction.comparison in LIMITS:
        if column.kind == "text":
            raise ReviewError(f"'{column.name}' holds categories. Restrict it with 'is' or 'is not'.")
        limit = (as_date if column.kind == "date" else as_number)(column, restriction.values[0])
        return np.asarray(LIMITS[restriction.comparison](cells, limit), dtype=bool)
    for value in restriction.values:
        if column.kind == "text" and not matching(cells, column, [value]).any():
            levels = words.listing(distinct(cells))
            raise ReviewError(f"No row has '{words.code(value)}' in '{column.name}'. Choose from {levels}.")
    named = matching(cells, column, restriction.values)
    return named if restriction.comparison == "is" else np.asarray(~named & cells.notna(), dtype=bool)
