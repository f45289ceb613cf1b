"""A count whose rows were followed for unequal times, or cover unequal populations, and a model that does not say so.

Twice the time at risk gives twice the events. So every unused column, covariate and pair of dates is tried: with the
model's terms held fixed, does the count grow in proportion to it? An earlier count of the same thing can do that too,
so the user has the last word. The refit takes the column as person-time. Where the answer holds, it is only a note.

Sources:
- R's help page stats::offset, and the example in MASS::Insurance. The log of the number at risk enters a count model
  with a coefficient of 1.
"""

from collections.abc import Iterator
from itertools import islice

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level
from modelreview.advice.denials import no_time
from modelreview.advice.remedies import compared
from modelreview.advice.sizes import as_rate, fittable
from modelreview.checks.person_time import PersonTime, Proportion
from modelreview.model.variations import Replanned
from modelreview.structure import Structure

TOPIC = "design"
TITLE = "Time at risk for a count"

ABOUT_ONE = (0.75, 1.25)  # the power's 95% interval must reach into this range
FAR_FROM_ONE = (0.5, 2.0)  # and the power itself must lie within this one
MOST_REFITS = 3  # columns; the one that matters gets the card


def advise(person_time: PersonTime, structure: Structure, answer: Answer) -> Iterator[Finding]:
    if structure.rows_are_misread or answer.plan.row_is == "group":
        return  # their own cards offer the total
    likely = (each for each in person_time.proportions if _is_about_one(each) and each.p * person_time.tried < WEAK)
    cards = filter(None, (_card(each, answer) for each in islice(likely, MOST_REFITS)))
    yield from sorted(cards, key=lambda card: (not card.level.is_alarm, not card.doubted))[:1]


def _is_about_one(found: Proportion) -> bool:
    reaches = found.power + 2 * found.se >= ABOUT_ONE[0] and found.power - 2 * found.se <= ABOUT_ONE[1]
    return reaches and FAR_FROM_ONE[0] <= found.power <= FAR_FROM_ONE[1]


def _card(found: Proportion, answer: Answer) -> Finding | None:
    label = answer.label(found.column)
    label = f"the time from {answer.label(found.start)} to {label}" if found.start else label
    if not (
        remedies := fittable([as_rate(answer.cohort, answer.plan.outcome, found.column, found.start)], answer.cohort)
    ):
        return None
    refit = answer.analysis.under(Replanned(remedies[0].fields), label=f"Taking {label} as the denominator")
    is_covariate = found.column in answer.plan.covariates
    # Any good predictor narrows the interval. That is no fault of the planned one.
    doubted = refit if refit.failure or answer.shifts(refit) else None
    if is_covariate and not (doubted and found.p < STRONG):
        return None
    level = Level.CHECK if doubted and found.p < STRONG else Level.NOTE
    as_a_rate = compared(answer, refit, f"With {label} as the denominator")
    denial = no_time(answer.cohort, found.column, "is neither a time nor a population")
    return Finding(
        level,
        f"{label} may be the time at risk, or the size of the population",
        f"{answer.outcome} grows about in proportion to {label}. "
        + (
            "The model takes it for an ordinary covariate." if is_covariate else "The model takes all rows to be alike."
        ),
        answer.says(refit, level, yes="Yes, if it is.") if doubted else f"Not the estimate. {answer.change(refit)}",
        "If it is, model the rate, or more time or more people will pass for a higher risk. If it is not, say so and "
        "keep your model. Never divide by a count or a measurement that the exposure may have changed: that removes "
        "part of the effect.",
        f"[Keep the next sentence only if {label} is a time or a population.]{as_a_rate}" if doubted else "",
        limitation=f"The counts grew with {label}, which the model did not take as their denominator.{as_a_rate}",
        details=(f"The count goes as its power of {words.fixed(found.power, 2)} ({words.p_value(found.p)}).",),
        variables=(found.column, *filter(None, [found.start])),
        refits=(refit,) if doubted else (),
        remedies=(*remedies, denial),
        doubted=None if level.is_alarm else doubted,
        symptoms={"dispersion": ()},
    )
