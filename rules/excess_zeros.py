"""More zero counts than the model expects.

Usually this is overdispersion seen from another side. If it remains after that, some patients may never have been
at risk. The rate ratio then still compares average counts, so the refit asks whether its interval holds.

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
TITLE = "Zero counts"
SYMPTOM = True

FEWEST = 3  # zeros; one or two are odd rows, and are left to the rule on influence


def advise(dispersion: Dispersion, answer: Answer) -> Iterator[Finding]:
    if dispersion.is_yes_no:
        return
    saw = (
        f"The count is zero in {words.count(dispersion.zeros, 'row')}, and the model expects about "
        f"{dispersion.expected_zeros:,.0f}."
    )
    if dispersion.excess_zeros_p >= WEAK or dispersion.zeros < FEWEST:
        yield Finding(Level.CLEAR, TITLE, saw, chart="counts")
        return
    refit, allowed_for = dispersion.robust, answer.fit.uses_sandwich
    level = answer.grade(dispersion.excess_zeros_p, refit)
    doubted = None if level.is_alarm else answer.in_doubt(refit)
    yield Finding(
        level,
        "There are more zeros than the model expects",
        saw,
        "No. Your errors do not rely on the shape of the counts." if allowed_for else answer.says(refit, level),
        "Ask whether some patients could not have had the event at all, or whether zero also stands for unknown. "
        "Robust errors keep the interval valid. A model in two parts needs a statistician.",
        f"Zero counts were more common than the model predicted. With robust errors, {answer.reported(refit)}.",
        limitation=f"Zero counts were more common than the model predicted ({dispersion.zeros:,} observed, "
        f"{dispersion.expected_zeros:,.0f} expected), so its confidence intervals may not be accurate."
        + compared(answer, refit, "With robust standard errors"),
        details=(f"Observed against expected zeros: {words.p_value(dispersion.excess_zeros_p)}.",),
        variables=(answer.plan.outcome,),
        refits=() if allowed_for else (refit,),
        remedies=(ROBUST_ERRORS,) if level.is_alarm or doubted else (),
        chart="counts",
        hides_errors=level.is_alarm or bool(doubted),
        doubted=doubted,
    )
