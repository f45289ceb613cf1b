"""Which columns the model takes as categories, and which category the others are compared with."""

from collections.abc import Sequence

import pandas as pd

from modelreview.frozen import Value
from modelreview.plan import Plan
from modelreview.screening import unknown_levels
from modelreview.tables import Column, Table

MOST_CODES = 12
UNEXPOSED = ("no", "false", "placebo", "control")


def is_categorical(table: Table, plan: Plan, name: str) -> bool:
    """Text, codes declared as categories, or codes that all have a label."""
    column = table.column(name)
    if column.kind != "number":
        return column.kind == "text"
    if name in plan.categorical or name in plan.reference or name in plan.order:
        return True
    return name not in plan.transforms and name not in plan.steps and table.is_labelled(name)


def usual_reference(column: Column, levels: Sequence[Value]) -> Value:
    """The first in a stated order. Otherwise "No" or "Placebo", or else the first that does not mean unknown."""
    if column.order:
        return column.in_order(levels)[0]
    unknown = unknown_levels([column.level_name(level) for level in levels])
    known = [level for level in levels if column.level_name(level) not in unknown] or levels
    return next((level for level in known if column.level_name(level).casefold() in UNEXPOSED), known[0])


def is_score(table: Table, plan: Plan, name: str) -> bool:
    """An outcome of numbers on a scale: one that is analysed by its order, or declared as categories yet averaged."""
    if name != plan.outcome or table.column(name).kind != "number":
        return False
    return plan.family == "ordinal" or (plan.family == "linear" and is_categorical(table, plan, name))


def has_few_whole_values(cells: pd.Series) -> bool:
    """Such numbers may be amounts or codes, and only the user knows which."""
    values = cells.dropna().unique()
    return cells.dtype.kind == "f" and 2 < len(values) <= MOST_CODES and bool((values % 1 == 0).all())
