"""The recipes that would make a usable column of one that the model refuses."""

from collections.abc import Collection

from modelreview.errors import Offer, ReviewError
from modelreview.plan import Plan
from modelreview.reshaping.offers import Layout
from modelreview.tables import Table

PAIR = r"[0-9.]+ ?/ ?[0-9.]+"
MOSTLY = 0.8
MOST_GRADES = 12


def refuse_pairs(table: Table, name: str) -> None:
    """Cells such as 142/83, where there are too many to be grades such as 6/12."""
    if table.column(name).kind != "text":
        return
    levels = table.frame[name].cat.categories
    if len(levels) > MOST_GRADES and levels.str.fullmatch(PAIR).mean() >= MOSTLY:
        message = f"'{name}' holds two numbers in each cell, as in {levels[0]}. Make a column of each, and use those."
        raise ReviewError(message, Offer("pair", {"column": name}))


def for_a_date(name: str, plan: Plan) -> tuple[Offer, ...]:
    usual = Offer("year", {"date": name}), Offer("age", {"born": name}), Offer("interval", {"start": name})
    return (for_a_start(name, plan), *usual) if plan.time and name in plan.exposures else usual


def for_a_start(name: str, plan: Plan) -> Offer:
    """Where the column chosen as the exposure may say when it began."""
    return Offer("later_exposure", {"began": name, "time": plan.time})


def for_an_event_date(name: str, start: str | None = None) -> Offer:
    return Offer("follow_up", {"events": (name,), "start": start})


def on_first_rows(table: Table, patient: str | None, names: Collection[str]) -> tuple[str, ...]:
    """Those of these columns that are filled in on each patient's first row, and on no other."""
    layout = Layout(table)
    if not names or not (patient := patient or layout.patient):
        return ()
    return tuple(name for name in layout.carry(patient).columns if name in names)
