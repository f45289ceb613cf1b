"""More zero counts than the model expects, or none at all.

Usually this is overdispersion seen from another side. If it remains after that, some patients may never have been
at risk. The rate ratio then still compares average counts, so the refit asks whether its interval holds.
The same goes for a count that cannot be zero, such as the days of a stay.

Sources:
- Haslett J, Parnell AC, Hinde J, de Andrade Moral R (2022). Modelling excess zeros in count data: a new perspective
  on modelling approaches. International Statistical Review, doi:10.1111/insr.12479. Overdispersion and extra zeros
  each produce the other.
- R's help page performance::check_zeroinflation. Observed zeros are compared with those that the model predicts.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import WEAK, Answer, Finding, Level
from modelreview.advice.remedies import ROBUST_ERRORS, compared
from modelreview.checks.dispersion import Dispersion

TOPIC = "dispersion"
TITLE = "Too many zero counts"
SYMPTOM = True

FEWEST = 3  # zeros; one or two are odd rows, and are left to the rule on influence
MISSED = 5  # expected zeros; to see none of so many has a chance of under 1%
SHAPE_IS_FREE = "No. Your errors do not rely on the shape of the counts."


def advise(dispersion: Dispersion, answer: Answer) -> Iterator[Finding]:
    if dispersion.is_yes_no:
        return
    saw = (
        f"The count is zero in {words.count(dispersion.zeros, 'row')}, and the model expects about "
        f"{dispersion.expected_zeros:,.0f}."
    )
    if not dispersion.zeros and dispersion.expected_zeros >= MISSED:
        yield _never_zero(saw, dispersion, answer)
        return
    if dispersion.excess_zeros_p >= WEAK or dispersion.zeros < FEWEST:
        yield Finding(Level.CLEAR, TITLE, saw, chart="counts")
        return
    refit, allowed_for = dispersion.robust, answer.fit.uses_sandwich
    level = Level.NOTE if allowed_for else answer.grade(dispersion.excess_zeros_p, refit)
    doubted = None if level.is_alarm or allowed_for else answer.in_doubt(refit)
    robust = "" if allowed_for else compared(answer, refit, "With robust standard errors")
    yield Finding(
        level,
        "There are more zeros than the model expects",
        saw,
        SHAPE_IS_FREE if allowed_for else answer.says(refit, level),
        "Ask whether some patients could not have had the event at all, or whether zero also stands for unknown. "
        "Robust errors keep the interval valid. A model in two parts needs a statistician.",
        f"Zero counts were more common than the model predicted.{robust}",
        limitation=f"Zero counts were more common than the model predicted ({dispersion.zeros:,} observed, "
        f"{dispersion.expected_zeros:,.0f} expected), so its confidence intervals may not be accurate.{robust}",
        details=(f"Observed against expected zeros: {words.p_value(dispersion.excess_zeros_p)}.",),
        variables=(answer.plan.outcome,),
        refits=() if allowed_for else (refit,),
        remedies=(ROBUST_ERRORS,) if level.is_alarm or doubted else (),
        chart="counts",
        hides_errors=level.is_alarm or bool(doubted),
        doubted=doubted,
    )


def _never_zero(saw: str, dispersion: Dispersion, answer: Answer) -> Finding:
    refit, allowed_for = dispersion.robust, answer.fit.uses_sandwich
    doubted = None if allowed_for else answer.in_doubt(refit)
    return Finding(
        Level.NOTE,
        "The count is never zero",
        saw,
        SHAPE_IS_FREE if allowed_for else answer.says(refit, Level.NOTE),
        "If it cannot be zero, your ratio still compares the average counts, and robust errors keep its interval "
        "valid. If rows with a zero were left out of the file, put them back.",
        "No count was zero, which the model did not allow for, so its ratios compare mean counts among those with "
        "at least one.",
        variables=(answer.plan.outcome,),
        refits=() if allowed_for else (refit,),
        remedies=(ROBUST_ERRORS,) if doubted else (),
        chart="counts",
        hides_errors=bool(doubted),
        doubted=doubted,
    )
