"""Which of the outcome's values is the event, and how long each row was followed."""

import re

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Mask
from modelreview.decisions import Value
from modelreview.errors import Offer, ReviewError
from modelreview.plan import Plan
from modelreview.tables import Column, Table
from modelreview.worksheet import distinct, recognises

# The only pairs whose event is taken for granted, as (did not happen, happened).
OBVIOUS_PAIRS = [("0", "1"), ("false", "true"), ("no", "yes")]
# In a censoring flag 1 means no event, and the values cannot show that.
SOUNDS_CENSORED = re.compile(r"\bcens(?!us)|cnsr|\balive\b", re.IGNORECASE)


def obvious_event(column: Column, levels: list[Value]) -> Value | None:
    """The value that means the event happened, where nobody could read it the other way."""
    names = [column.level_name(level).casefold() for level in levels]  # a label outranks its code: 0 can be "Case"
    for absent, present in OBVIOUS_PAIRS:
        if present in names and set(names) <= {absent, present}:
            return levels[names.index(present)]
    return None


def event_level(column: Column, cells: pd.Series, event: Value | None, *, censored: bool = False) -> Value:
    """The stated event among the outcome's values. It is never guessed."""
    levels = distinct(cells) if column.kind == "number" else sorted(distinct(cells), key=str)
    choices = words.listing((column.level_name(level) for level in levels), last="or")
    if event is not None:
        for level in levels:
            if recognises(column, level, event):
                return level
        raise ReviewError(f"No row used has '{words.code(event)}' in '{column.name}'. Choose the event from {choices}.")
    found = obvious_event(column, levels)
    if found is None and len(levels) == 1:
        raise ReviewError(f"'{column.name}' is {choices} in every row used, so there is nothing to explain.")
    names = f"{column.name} {column.label} {column.level_name(found if found is not None else '')}"
    if found is None or (censored and SOUNDS_CENSORED.search(names.replace("_", " "))):
        raise ReviewError(
            f"Say which value of '{column.name}' means that the event happened: {choices}. "
            "The wrong one would turn the answer upside down."
        )
    return found


def follow_up(table: Table, plan: Plan) -> pd.Series:
    """Each row's time under observation; between two dates it is in days."""
    assert plan.time is not None
    kinds = [table.column(name).kind for name in filter(None, [plan.time, plan.start])]
    if kinds == ["date", "date"]:
        return (table.frame[plan.time] - table.frame[plan.start]) / np.timedelta64(1, "D")
    if kinds == ["number", "number"]:
        return table.frame[plan.time] - table.frame[plan.start]
    if kinds == ["date"]:
        raise ReviewError(f"'{plan.time}' holds dates. Also choose the date on which follow-up began.")
    if kinds != ["number"]:
        numbers = [name for name, kind in zip((plan.time, plan.start), kinds, strict=False) if kind == "number"]
        raise ReviewError(
            f"Follow-up in '{plan.time}' must be numbers or dates, and its start must be the same kind.",
            *(Offer("serial_date", {"serial": name}) for name in numbers if "date" in kinds),
        )
    return table.frame[plan.time]


def on_the_clock(table: Table, plan: Plan, name: str) -> pd.Series:
    """Another column's moments, on the scale of `follow_up`."""
    assert plan.time is not None
    kind, wanted = table.column(name).kind, table.column(plan.time).kind
    if kind != wanted:
        offers = [Offer("interval", {"end": name})] if kind == "date" else []
        raise ReviewError(
            f"'{name}' must hold {wanted}s, as '{plan.time}' does, so that the two can be compared.", *offers
        )
    return follow_up(table, plan.model_copy(update={"time": name}))


def never_at_risk(table: Table, plan: Plan) -> Mask:
    """The rows whose follow-up ends at the moment of their entry."""
    if plan.entry and plan.time and table.column(plan.entry).kind == table.column(plan.time).kind != "text":
        return np.asarray(table.frame[plan.entry] == table.frame[plan.time])
    return np.zeros(len(table.frame), dtype=bool)


def time_unit(table: Table, plan: Plan) -> str | None:
    if not plan.time:
        return None
    column = table.column(plan.time)
    return "days" if column.kind == "date" else column.unit or _unit_in(column.label)


def _unit_in(label: str) -> str | None:
    """As in "Days on the list" or futime_months. An abbreviation counts only by itself."""
    named = words.UNITS_OF_TIME.keys() & set(re.findall("[a-z]+", label.casefold()))
    return named.pop() if len(named) == 1 else words.unit_of_time(label)
