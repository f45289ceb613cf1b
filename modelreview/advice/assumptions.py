"""What only the user knows, and has not said. While anything is assumed, the verdict cannot be green."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from modelreview import words
from modelreview.advice.answer import Answer
from modelreview.cohort.categories import has_few_whole_values
from modelreview.model.outcome import Survival


@dataclass(frozen=True)
class Doubt:
    """A reason why the verdict is provisional."""

    kind: Literal["assumed", "stress_test", "declared"]
    text: str
    settled_by: str  # what to do
    field: str | None = None  # of the plan, where an answer settles it
    finding: str | None = None  # the id of the card, where one explains it


def assumptions(answer: Answer) -> Iterator[Doubt]:
    plan, outcome = answer.plan, answer.fit.design.outcome
    if outcome.event is not None and plan.event is None:
        text = f"We assumed that “{outcome.event}” in {answer.outcome} is the event. If not, the answer is upside down."
        yield Doubt("assumed", text, "Say which value is the event.", "event")
    for name in plan.exposures:
        is_stated = name in (*plan.steps, *plan.transforms, *plan.categorical, *plan.reference, *plan.order)
        variable = answer.fit.design.variables.get(name)
        if variable and variable.spread and not is_stated and has_few_whole_values(answer.fit.design.cells(name)):
            values = words.count(variable.spread.distinct, "whole number")
            text = f"We took {answer.label(name)} as an amount, though its {values} may be codes for groups."
            yield Doubt("assumed", text, "Say that it is categories, or give the step of its effect.", "categorical")
    if unsaid := plan.unsaid_if_randomised:
        text = f"We assumed that the trial did not assign {answer.labels(unsaid)} at random."
        yield Doubt("assumed", text, "Say whether it did.", "randomised")
    began = "the prediction is made" if plan.purpose == "prediction" else "the exposure or follow-up began"
    unanswered = {
        "repeated": ("each row is a different patient", "Say what one row is."),
        "sampling": ("patients were neither matched nor chosen by their outcome", "Say how patients were sampled."),
        "selection": ("the variables were chosen before any result was seen", "Say how they were chosen."),
        "measured_later": (f"no predictor was measured after {began}", "Say whether any was."),
    }
    if plan.cluster:
        unanswered["repeated"] = (
            f"only rows that share {answer.label(plan.cluster)} are related",
            "Say what one row is.",
        )
    if plan.group_size and not plan.cluster:
        unanswered["repeated"] = ("no patient is counted in two rows", "Say what one row is.")
    if plan.compares_arms_alone:
        del unanswered["selection"]
        unanswered["measured_later"] = (f"{answer.labels(plan.exposures)} is the group as randomised", "Say if it is.")
    if plan.is_survey:
        del unanswered["sampling"]
    if isinstance(outcome, Survival) and plan.exposures and not (plan.exposed_from or plan.row_is == "interval"):
        unanswered["exposure_varies"] = ("the exposure was fixed when follow-up began", "Say whether it could change.")
    for field, (assumed, question) in unanswered.items():
        if getattr(plan, field) is None:
            yield Doubt("assumed", f"We assumed that {assumed}.", question, field)
