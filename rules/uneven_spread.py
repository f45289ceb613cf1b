"""Residuals that are more spread out in some patients than in others.

This leaves the estimate unbiased and affects only its interval. It is not curvature, and a square will not mend
it. The refit uses robust (HC3) errors. The tests often miss uneven spread in a small group, so a wider robust
interval keeps the verdict provisional whatever they say. So does a more variable group that is too small for robust
errors, by comparison with Welch's interval.

Sources:
- Long JS, Ervin LH (2000). Using heteroscedasticity consistent standard errors in the linear regression model. The
  American Statistician 54:217-224. The estimate stays unbiased, and HC3 errors work in small samples. They advise
  using HC3 on suspicion, without a screening test.
- Koenker R (1981). A note on studentizing a test for heteroscedasticity. Journal of Econometrics 17:107-112, as
  summarised in R's help page lmtest::bptest. The form of the Breusch-Pagan test used here.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level
from modelreview.advice.remedies import NO_CHANGE, ROBUST_ERRORS, compared, robust_errors_disagree
from modelreview.checks.spread import ResidualSpread
from modelreview.errors import CannotCheck
from modelreview.model.variations import WithErrors

TOPIC = "spread"
TITLE = "Even spread"
SYMPTOM = True

ENOUGH_TO_SEE = 20  # rows; with fewer, the spread cannot be judged
WELCH_WIDER = 1.1  # times the robust interval, which then covers about 93% of the time


def advise(spread: ResidualSpread, answer: Answer) -> Iterator[Finding]:
    tests = {"fitted values": spread.on_fitted, "the exposure": spread.on_exposure, "all terms": spread.on_all_terms}
    details = tuple(
        f"Breusch-Pagan test (Koenker's form) on {name}: {words.p_value(test.p)}."
        for name, test in tests.items()
        if test and not math.isnan(test.p)
    )
    refit, allowed_for = spread.robust, answer.fit.uses_sandwich
    # With a coefficient for each pair, the two residuals mirror each other, and robust errors are too wide.
    levels = (len(variable.groups) for variable in answer.fit.design.variables.values())
    if answer.fit.design.size <= 2 * max(levels, default=0):
        raise CannotCheck("each pair of rows has a coefficient of its own")
    refits = () if allowed_for or not answer.fit.contrasts else (refit,)
    doubted = answer.in_doubt(refit) if refits else None
    is_testable = spread.rows >= ENOUGH_TO_SEE and not math.isnan(spread.p)
    if refits and answer.matters(refit) and (spread.p >= WEAK if is_testable else doubted):
        saw = f"{_sizes(spread, answer)} The tests find no clear difference, but they often miss one in a small group."
        yield replace(robust_errors_disagree(saw, refit, answer), details=details, chart="spread")
        return
    if not is_testable:
        saw = f"With {words.count(spread.rows, 'row')}, even and uneven spread cannot be told apart."
        yield Finding(Level.UNCHECKED, TITLE, saw, details=details, refits=refits, chart="spread")
        return
    level = answer.grade(spread.p, refit, Level.FIX if answer.error_factor(refit) > 1 else Level.CHECK)
    saw = _sizes(spread, answer)
    if allowed_for and spread.p < WEAK and (thin := _too_few_for_robust_errors(spread, answer)):
        yield replace(thin, saw=f"{saw} {thin.saw}", details=details)
        return
    if spread.p >= WEAK or allowed_for:
        if allowed_for:
            saw += " Your robust errors allow for any difference."
        changes = answer.says(refit) if refits else ""
        paper = f"With robust standard errors, {answer.reported(refit)}." if refits else ""
        clear = Finding(Level.CLEAR, TITLE, saw, changes, paper=paper, details=details, refits=refits, chart="spread")
        yield replace(clear, allowed_for=allowed_for)
        return
    yield Finding(
        level,
        f"{answer.outcome} {'is' if spread.p < STRONG else 'may be'} more variable in some patients than in others",
        f"{saw} The usual interval assumes the same spread for everyone.",
        answer.says(refit, level)
        if refits
        else "No. Predictions stay unbiased, but are less certain for some patients.",
        "Use robust errors. They keep the estimate and correct its interval."
        if level.is_alarm or doubted
        else NO_CHANGE,
        f"Residual variance was not constant. With robust standard errors, {answer.reported(refit)}." if refits else "",
        limitation="Residual variance was not constant, so the confidence intervals may be too "
        f"{'narrow' if answer.error_factor(refit) > 1 else 'wide'}."
        + compared(answer, refit, "With robust standard errors"),
        details=details,
        variables=(answer.plan.outcome,),
        refits=refits,
        remedies=(ROBUST_ERRORS,) if refits else (),
        chart="spread",
        hides_errors=bool(refits),
        doubted=None if level.is_alarm else doubted,
        resolved=WithErrors("robust") if level.is_alarm else None,
    )


def _too_few_for_robust_errors(spread: ResidualSpread, answer: Answer) -> Finding | None:
    """Where a small group holds most of the variance, Welch's interval is wider than the robust one."""
    design, variable = answer.fit.design, answer.plan.exposures[:1]
    groups = [group for group in spread.by_exposure if (group.variable,) == variable]
    if len(groups) != 2 or design.clusters is not None or design.outcome.weights is not None:
        return None
    rows, squares = np.array([(group.rows, group.sd**2 / group.rows) for group in groups]).T
    welch_df = squares.sum() ** 2 / (squares**2 / (rows - 1)).sum()
    robust = stdtrit(design.size - answer.fit.rank, 0.975) * np.sqrt(squares @ (rows / (rows - 1)))  # HC3
    if not (factor := stdtrit(welch_df, 0.975) * np.sqrt(squares.sum()) / robust) >= WELCH_WIDER:
        return None
    few, wider = words.count(groups[squares.argmax()].rows, "row"), f"about {words.percent(factor - 1)} wider"
    return Finding(
        Level.NOTE,
        "One group is too small for robust errors",
        f"Robust errors take each group's spread as known, but the larger one rests on {few}.",
        f"In part. The estimate stands, but the interval should be {wider}.",
        "Say so, and draw no conclusion from a limit that lies near no effect.",
        f"Since the more variable group was small, the robust confidence interval should be {wider}.",
        variables=(answer.plan.outcome,),
        chart="spread",
        doubt=f"By Welch's method, the interval would be {wider}.",
    )


def _sizes(spread: ResidualSpread, answer: Answer) -> str:
    def size(sd: float) -> str:
        return words.with_unit(words.number(sd), answer.unit)

    groups = sorted((group for group in spread.by_exposure if not math.isnan(group.sd)), key=lambda group: group.sd)
    start = "A residual is the gap between a patient's outcome and its prediction. Its typical size (SD) is"
    on_exposure = spread.on_exposure is not None and spread.on_exposure.p < min(WEAK, spread.on_fitted.p * 1.001)
    if len(groups) > 1 and (on_exposure or math.isnan(spread.sd_upper_half)):
        ends = (f"{size(g.sd)} where {answer.label(g.variable)} is {g.level}" for g in (groups[0], groups[-1]))
        return f"{start} {', and '.join(ends)}."
    if spread.p < WEAK <= spread.on_fitted.p:  # the halves would look alike
        return (
            f"{start} {size(spread.sd)} overall. It varies with the model's variables, more than with the prediction."
        )
    if math.isnan(spread.sd_upper_half):
        return f"{start} {size(spread.sd)}."
    return (
        f"{start} {size(spread.sd_lower_half)} in the lower half of predictions, and {size(spread.sd_upper_half)} in "
        "the upper."
    )
