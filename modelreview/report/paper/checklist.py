"""A reporting checklist, with each item marked as covered, open, or for the author."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from modelreview.report.blocks import Grid
from modelreview.report.paper.disclosure import withheld_estimates
from modelreview.report.paper.standing import alarms, declared
from modelreview.report.paper.table_one import characteristics
from modelreview.report.view import View

COVERED, OPEN, AUTHOR, NOT_APPLICABLE = "Covered", "Open", "For the author", "Does not apply"
Status = tuple[str, str]  # with where it is, or what is needed


@dataclass(frozen=True)
class ChecklistItem:
    number: str
    asks: str
    status: Status
    opened_by: Collection[str] = ()  # the topics of alarms
    is_the_estimate: bool = False  # which every alarm bears on, unless it has an item of its own


def checklist(view: View, caption: str, items: Iterable[ChecklistItem], note: str) -> Grid:
    items = list(items)
    claimed = {topic for item in items for topic in item.opened_by}
    rows = []
    for item in items:
        others = {finding.topic for finding in view.review.findings} - claimed if item.is_the_estimate else set()
        topics, (status, where) = {*item.opened_by, *others}, item.status
        if titles := [finding.title for finding in alarms(view.review, topics)]:
            status, where = OPEN, f"{'. '.join(titles)}."
        elif declared(view.review, topics):
            where = f"{where.removesuffix('.')}. See also the limitations."
        rows.append((item.number, item.asks, status, where))
    return Grid(caption, ("Item", "What it asks for", "Status", "Where, or what is needed"), tuple(rows), note)


def either(done: object, where: str, needed: str) -> Status:
    return (COVERED, where) if done else (AUTHOR, needed)


def baseline(view: View) -> Status:
    table = view.cited["patients"]
    if view.plan.table_one:
        return COVERED, table
    held = "only the model's variables" if characteristics(view.review) else "no characteristics yet"
    return AUTHOR, f"{table} has {held}. Choose the demographic and clinical ones in step 8."


def further_analyses(view: View) -> Status:
    keys = [key for key in ("sensitivity", "subgroups", "secondary") if key in view.cited]
    return either(keys, "; ".join(view.cited[key] for key in keys), "None was run here. Report any that you ran.")


def estimate(view: View, otherwise: Status) -> Status:
    if withheld_estimates(view.review):
        return OPEN, "An estimate is withheld, as it would reveal a small count."
    return otherwise if all(each.exists for each in view.answer.estimates) else (OPEN, "An estimate is not finite.")
