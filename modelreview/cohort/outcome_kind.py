"""What kind of outcome this is, and so which model suits it. Small whole numbers cannot tell, so the user is asked."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import pandas as pd

from modelreview import words
from modelreview.cohort import offers
from modelreview.cohort.categories import is_categorical
from modelreview.errors import Offer, ReviewError
from modelreview.frozen import Value
from modelreview.plan import FamilyName, Plan
from modelreview.tables import Column, Table
from modelreview.worksheet import distinct

OutcomeKind = Literal["count", "scale", "status", "measurement"]

COUNTS_START_BY = 2
COUNT_SKEWNESS = 0.5
LONGEST_SCALE = 15  # the Glasgow coma scale ends here
MOST_STATUSES = 5
MOST_GRADES = 101  # a score from 0 to 100
THIN_TAIL = 0.025  # counts peter out, where a scale has patients at its top


class Meaning(NamedTuple):
    family: FamilyName
    said: str
    example: str


MEANINGS: dict[OutcomeKind, Meaning] = {
    "count": Meaning("poisson", "a count of events", "seizures, falls, admissions"),
    "scale": Meaning("ordinal", "a score on a scale", "pain from 0 to 10, a grade or a stage"),
    "status": Meaning("cox", "a code for how follow-up ended", "alive, died, transplanted"),
    "measurement": Meaning("linear", "a measurement", "days, millimetres, kilograms"),
}


def possible_kinds(table: Table, plan: Plan) -> list[OutcomeKind]:
    """The likeliest first. Empty where the values, or the plan's event or log scale, leave no doubt."""
    column, cells = table.column(plan.outcome), table.frame[plan.outcome].dropna()
    is_settled = plan.trials or plan.outcome in plan.transforms or (plan.time and plan.event is not None)
    if column.kind != "number" or is_settled or (cells % 1 != 0).any() or (values := cells.nunique()) <= 2:
        return []
    low, high, is_skewed = cells.min(), cells.max(), cells.skew() > COUNT_SKEWNESS
    is_short = low >= -LONGEST_SCALE and high <= LONGEST_SCALE
    if not (is_short or (low >= 0 and (plan.time or (low <= COUNTS_START_BY and is_skewed)))):
        return []
    peters_out = low == 0 and is_skewed and (cells == high).mean() < THIN_TAIL and not column.value_labels
    kinds: list[OutcomeKind] = ["scale", "count"] if is_short and not peters_out else ["count", "scale"]
    if plan.time:
        kinds = ["count"]
    kinds.insert(0 if not plan.time and (column.unit or (low > 0 and not is_short)) else len(kinds), "measurement")
    if values <= MOST_STATUSES:
        kinds.insert(0 if plan.time and not peters_out else len(kinds), "status")
    return [kind for kind in kinds if kind != "count" or low >= 0]


def suggest_family(table: Table, plan: Plan) -> tuple[FamilyName, str]:
    """The usual model for this outcome and why, or a refusal where its kind is in doubt."""
    column, cells = table.column(plan.outcome), table.frame[plan.outcome].dropna()
    values, categorical = cells.nunique(), is_categorical(table, plan, plan.outcome)
    if column.kind == "date":
        raise dates_as_outcome(column)
    if plan.trials:
        return "logistic", f"{column.label} counts the events out of {table.column(plan.trials).phrase}."
    if plan.competing or (plan.time and (values <= 2 or categorical or plan.event is not None)):
        return "cox", f"{column.label} says whether an event happened, and you have a follow-up time."
    if values <= 2:
        return "logistic", f"{column.label} has two values, so it either happened or did not."
    if plan.outcome in plan.order:
        return "ordinal", f"{words.capital(column.phrase)} has categories in an order."
    if kinds := possible_kinds(table, plan):
        choices = [f"{MEANINGS[kind].said} (family {MEANINGS[kind].family})" for kind in kinds]
        raise ReviewError(
            f"'{column.name}' holds whole numbers from {words.code(cells.min())} to {words.code(cells.max())}, which "
            f"could be {words.listing(choices, last='or')}. Say which, by giving the family."
            + (" A code also needs its event and a follow-up time." if "status" in kinds else "")
        )
    if categorical:
        offers.refuse_pairs(table, column.name)
        raise ReviewError(several_categories(column, cells), Offer("yes_or_no", {"column1": column.name}))
    why = f"{column.label} is a measurement with {words.count(values, 'different value')}."
    if words.unit_of_time(column.unit or ""):
        why += " If it is the time until an event that not everyone had, choose the event's column as the outcome."
    return "linear", why


def grades(column: Column, cells: pd.Series) -> list[Value]:
    """The values of an ordered outcome, lowest first. The order of words is never guessed."""
    if column.kind == "date":
        raise dates_as_outcome(column)
    values = column.in_order(distinct(cells))
    if len(values) < 2:
        raise ReviewError(
            f"'{column.name}' is {column.show(values[0])} in every row used, so there is nothing to explain."
        )
    if len(values) > MOST_GRADES:
        raise ReviewError(
            f"'{column.name}' has {len(values):,} different values, and the limit for an ordered scale is "
            f"{MOST_GRADES}. Take it as a measurement, or cut it into groups."
        )
    if lacking := [] if has_own_order(column, values) else [value for value in values if value not in column.order]:
        names = words.listing(f"'{column.level_name(value)}'" for value in lacking)
        raise ReviewError(
            f"Give the order of '{column.name}', lowest first, with a place for {names}. Mark any that mean unknown."
        )
    return values


def has_own_order(column: Column, values: Sequence[Value]) -> bool:
    """Numbers do, and so do words that are numbered in turn, or were before a merge, unless another order is stated."""
    if column.order or column.kind == "number":
        return not column.order
    recorded = [each for value in values for each in column.joined.get(str(value), [value])]
    numbers = [int(found[0]) for value in recorded if (found := re.match(r"\d+", str(value)))]
    return bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(recorded)))


def dates_as_outcome(column: Column) -> ReviewError:
    return ReviewError(
        f"'{column.name}' holds dates. If it says when the event happened, make a follow-up time and a status from it "
        "and the date last seen, so that patients without the event still count.",
        offers.for_an_event_date(column.name),
    )


def several_categories(column: Column, cells: pd.Series) -> str:
    counts = cells.value_counts().loc[lambda n: n > 0].sort_index()
    levels = words.listing(f"{column.level_name(level)} ({n:,})" for level, n in counts.items())
    return (
        f"'{column.name}' has {len(counts):,} different values: {levels}. Mark any that mean unknown, or merge "
        "them into two. If they have an order, give it, lowest first, and the ordinal model follows. Categories "
        "with no order need a multinomial model, which this program does not fit."
    )
