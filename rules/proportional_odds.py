"""An effect that differs along an ordered scale, so that one odds ratio is only an average.

The ordinal model takes the odds ratio to be the same wherever the scale is cut into better and worse. So each cut is
refitted as a yes/no outcome. Some scatter among them is chance. It is an alarm when it is beyond chance and large
beside the effect itself, as when a treatment leaves more patients well and also more dead. On weaker evidence, so
large a scatter keeps the verdict provisional. No cut is offered in place of the planned model, because choosing one
after seeing them all would be choosing the result.

Sources:
- R's help page ordinal::nominal_test. Each term's effect is let differ between the thresholds, and tested.
"""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level
from modelreview.advice.remedies import NO_CHANGE
from modelreview.checks.proportional_odds import ProportionalOddsEvidence
from modelreview.errors import CannotCheck

TOPIC = "proportional_odds"
TITLE = "One odds ratio along the whole scale"
SYMPTOM = True

LARGE_SPREAD = 0.5  # the cuts' log odds ratios matter if they span this share of the common one
LEAST_RATIO = 1.25  # and if the highest odds ratio is this many times the lowest, or the user's important difference


def advise(odds: ProportionalOddsEvidence, answer: Answer) -> Iterator[Finding]:
    tested = [which for which, each in enumerate(odds.agreements) if not math.isnan(each.test.p)]
    if not tested:
        raise CannotCheck("fewer than two cuts of the scale have enough patients on both sides for an odds ratio")
    which = min(tested, key=lambda each: odds.agreements[each].test.p)
    agreement, common, contrast = odds.agreements[which], answer.estimates[which], answer.fit.contrasts[which]
    assert agreement.lowest and agreement.highest
    p = min(agreement.test.p * len(tested), 1)
    low, high = (cut.refit.estimates[which] for cut in (agreement.lowest, agreement.highest))
    needed = max(LARGE_SPREAD * abs(common.estimate), answer.important or math.log(LEAST_RATIO))
    is_large = not high.estimate - low.estimate < needed
    extremes = (
        f"{answer.full(low)} for {answer.outcome} {agreement.lowest.name} to "
        f"{answer.full(high)} for {answer.outcome} {agreement.highest.name}"
    )
    saw = f"The odds ratio for {contrast.phrase} should be alike wherever the scale is cut. It runs from {extremes}."
    ranged = f"Across cuts of the scale, the odds ratio for {contrast.phrase} ranged from {extremes}"
    level = Level.CHECK if p < STRONG and is_large else Level.NOTE if p < WEAK else Level.CLEAR
    average = f"The common odds ratio, {answer.value(common)},"
    title, changes, do = {
        Level.CHECK: (
            f"The effect of {answer.label(contrast.variable)} differs along the scale",
            f"Yes. {average} is an average that describes neither end.",
            "Lead with the shift plot and the odds ratio at every cut, which the paper gives, and declare that the "
            "common odds ratio is an average. Do not pick the cut that looks best.",
        ),
        Level.NOTE: (
            f"The effect of {answer.label(contrast.variable)} may differ along the scale",
            f"It could, but that may be chance. {average} would then be an average."
            if is_large
            else "No. The differences are small beside the effect itself.",
            f"Report the odds ratio at every cut beside the common one. {NO_CHANGE}",
        ),
        Level.CLEAR: (TITLE, "No. Chance alone would scatter them as much.", ""),
    }[level]
    corrected = f", corrected for {len(tested)} comparisons" if len(tested) > 1 else ""
    yield Finding(
        level,
        title,
        saw,
        changes,
        do,
        f"{ranged} ({words.p_value(p)} for proportional odds{corrected}).",
        limitation=f"The odds were not proportional, so the common odds ratio is an average. {ranged}.",
        details=(f"Wald test that the odds ratio is the same at each cut{corrected}: {words.p_value(p)}.",),
        variables=(contrast.variable,),
        refits=tuple(cut.refit for cut in odds.cuts),
        alike=tuple(each for each in tested if odds.agreements[each].test.p >= WEAK),
        chart="cuts",
        doubt=f"It runs from {extremes}." if level is Level.NOTE and is_large else "",
        p=p,
    )
