"""Residuals that are far from a bell curve.

The assumption concerns the residuals, not the outcome, and it fades as the study grows, just as the tests become
able to detect trifles. So it is graded by a bootstrap interval where rows are few, and by robust errors otherwise.

Sources:
- Lumley T, Diehr P, Emerson S, Chen L (2002). The importance of the normality assumption in large public health data
  sets. Annual Review of Public Health 23:151-169. In large samples, linear regression does not need a bell curve.
"""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.remedies import NO_CHANGE, ROBUST_ERRORS, compared
from modelreview.checks.normality import Normality
from modelreview.checks.sample_size import SampleSize
from modelreview.model.analysis import Refit
from modelreview.model.variations import WithErrors

TOPIC = "normality"
TITLE = "Bell-shaped residuals"
SYMPTOM = True

ENOUGH_TO_SEE = 20  # rows; with fewer, the shape cannot be judged
FEW_ROWS = 100  # up to this many, the shape can affect the interval, and the bootstrap is tried
SMALL_GROUP = 15  # rows; with a smaller group of the exposure, the size of the whole study is no comfort
SKEWED = 0.5  # skewness from which the residuals are called lopsided
LOG_WORTH_A_THOUGHT = 1.0  # skewness from which a log scale is mentioned, for a positive outcome


def advise(normality: Normality, size: SampleSize, answer: Answer) -> Iterator[Finding]:
    fit = answer.fit
    if normality.rows < ENOUGH_TO_SEE or math.isnan(normality.p):
        yield Finding(Level.UNCHECKED, TITLE, f"With {words.count(normality.rows, 'row')}, the shape cannot be judged.")
        return
    details = (
        f"{normality.test} test: {words.p_value(normality.p)}. Skewness {words.fixed(normality.skewness, 2)} and "
        f"excess kurtosis {words.fixed(normality.kurtosis, 2)}; both are 0 for a bell curve.",
    )
    if normality.p >= WEAK:
        saw = "The residuals are close to a bell curve."
        paper = f"Residuals were close to normally distributed ({normality.test} {words.p_value(normality.p)})."
        yield Finding(Level.CLEAR, TITLE, saw, paper=paper, details=details, chart="qq")
        return
    if abs(normality.skewness) >= SKEWED:
        shape = f"have a long tail of {'high' if normality.skewness > 0 else 'low'} values"
    else:
        shape = (
            "have more extreme values than a bell curve"
            if normality.kurtosis > 1
            else "depart a little from a bell curve"
        )
    few = normality.rows <= FEW_ROWS and bool(fit.contrasts) and not (fit.uses_sandwich or fit.cluster_count)
    if few:
        refit: Refit | None = answer.analysis.under(WithErrors("bootstrap"), label="Using a bootstrap interval")
    else:
        refit = answer.analysis.with_robust_errors() if fit.contrasts and not fit.uses_sandwich else None
    # A narrower bootstrap interval is the bootstrap's own small-sample fault as often as the model's.
    widens = few and refit is not None and answer.error_factor(refit) > 1
    level = answer.grade(normality.p, refit) if refit and widens else Level.NOTE
    smallest = min((arm.size for arm in size.arms), default=normality.rows)
    under = f" {answer.change(refit)}" if refit else ""
    if not fit.contrasts:
        changes = "No. Average predictions are unaffected, but a symmetric range around one would mislead."
    elif smallest < SMALL_GROUP and abs(normality.skewness) >= LOG_WORTH_A_THOUGHT:
        changes = (
            f"It may. One group of the exposure has only {words.count(smallest, 'row')}, and no interval is safe from "
            f"a long tail there.{under}"
        )
    elif refit and few:
        changes = answer.says(refit, level)
    else:
        changes = f"No. With {normality.rows:,} rows, the interval does not rely on that shape."
        changes += "" if refit and answer.matters(refit) else under
    can_log = normality.skewness >= LOG_WORTH_A_THOUGHT and not fit.effect.is_ratio and fit.design.outcome.y.min() > 0
    widened = answer.in_doubt(refit) if refit and few else None
    do = "Report the bootstrap interval beside the planned one." if widened else NO_CHANGE
    remedies = [ROBUST_ERRORS] if widened and answer.in_doubt(answer.analysis.with_robust_errors()) else []
    if remedies:
        do += " Robust errors widen the interval too, and can replace the usual ones."
    if can_log:
        do += " A log scale would ask a different question: about ratios, not differences."
    log = Remedy(
        f"Analyse {answer.outcome} on a log scale",
        f"analysed {answer.outcome} on a log scale",
        {"transforms": answer.plan.transforms | {answer.plan.outcome: "log"}, "important_difference": None},
    )
    yield Finding(
        level,
        "The residuals are not bell-shaped",
        f"The residuals, which are the gaps between outcomes and predictions, {shape}.",
        changes,
        do,
        f"Residuals were not normally distributed. {refit.label}, {answer.reported(refit)}." if refit else "",
        limitation="Residuals were not normally distributed, so in a study of this size the confidence intervals may "
        "be too narrow." + compared(answer, widened, "With a bootstrap interval"),
        details=details,
        variables=(answer.plan.outcome,),
        refits=(refit,) if refit else (),
        remedies=(*remedies, log) if can_log else tuple(remedies),
        chart="qq",
        hides_errors=bool(can_log or remedies),
        doubted=None if level.is_alarm else widened,
    )
