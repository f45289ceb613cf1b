"""Short forms that write formulas. A recipe is one function, and one line here."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from modelreview.errors import ReviewError
from modelreview.recipes import columns, dates, events, groups, measurements
from modelreview.recipes.form import Form, Outline, Question, Recipe, Unanswered
from modelreview.tables import Table

__all__ = ["RECIPES", "Filled", "Outline", "Question", "Unanswered", "fill"]

RECIPES = {
    "follow_up": Recipe("Follow-up and status from dates", dates.follow_up, "Make follow-up from dates"),
    "first_event": Recipe("A status with a competing event", events.first_event, "Make it a competing event"),
    "later_exposure": Recipe(
        "An exposure that begins during follow-up", dates.later_exposure, "It says when the exposure began"
    ),
    "age": Recipe("Age from two dates", dates.age, "Make an age"),
    "interval": Recipe("Time between two dates", dates.interval, "Make the time between dates"),
    "year": Recipe("Calendar year of a date", dates.year, "Make the calendar year"),
    "serial_date": Recipe("A date from a serial number", dates.serial_date, "Turn it into a date"),
    "change": Recipe("Change from baseline", measurements.change),
    "body_mass_index": Recipe("Body mass index", measurements.body_mass_index),
    "score": Recipe("Sum or mean of items", measurements.score),
    "other_unit": Recipe("Another unit", measurements.other_unit),
    "yes_or_no": Recipe("Yes or no, from a condition", groups.yes_or_no, "Make it yes or no"),
    "cut": Recipe("Groups from cut-points", groups.cut),
    "recode": Recipe("Recode categories", groups.recode, "Recode it"),
    "either": Recipe("One column from two that are blank by turns", columns.either, "Make one column of the two"),
    "does_not_apply": Recipe(
        "A value for those to whom a question does not apply", groups.does_not_apply, "It does not apply to them"
    ),
    "patient_id": Recipe("A patient ID from site and number", columns.patient_id, "Make an ID from both"),
    "pair": Recipe("Two numbers from one cell, such as 142/83", columns.pair, "Split it into two numbers"),
    "formula": Recipe("A formula of my own", columns.formula),
}


class Filled(NamedTuple):
    """A form as far as its answers take it. It has an outline or a problem."""

    questions: tuple[Question, ...]
    outline: Outline | None = None
    problem: ReviewError | None = None


def fill(recipe: str, table: Table, answers: Mapping[str, Any]) -> Filled:
    form = Form(table, answers)
    try:
        outline = RECIPES[recipe].write(form)
    except ReviewError as problem:
        return Filled(tuple(form.questions), None, problem)
    return Filled(tuple(form.questions), outline)
