"""A result that is "significant" under some stress tests and not under others.

Crossing p = 0.05 is no change in the answer: the estimate may have hardly moved. It is worth a sentence, so that
the paper does not lean on the threshold.

Sources:
- Wasserstein RL, Lazar NA (2016). The ASA's statement on p-values: context, process, and purpose. The American
  Statistician 70:129-133. A conclusion should not rest on which side of a threshold a p-value falls.
"""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Earlier, Finding, Level
from modelreview.advice.verdict import rivals

TOPIC = "fragility"
TITLE = "Dependence on p = 0.05"

CONVENTION = 0.05  # the threshold that readers will apply


def advise(answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    if answer.plan.purpose != "effect":
        return
    tried = rivals(refit for finding in earlier.findings for refit in finding.refits)
    refits = [refit for refit in tried if not answer.matters(refit)]
    for which, planned in enumerate(answer.estimates):
        if crossing := [refit for refit in refits if _crosses(planned.p, refit.estimates[which].p)]:
            furthest = max(crossing, key=lambda refit: abs(refit.estimates[which].p - planned.p))
            label, estimate = furthest.label, furthest.estimates[which]
            yield Finding(
                Level.NOTE,
                "Whether the result is “significant” hangs on small choices",
                f"For {answer.subject(which)}, your model gives {words.p_value(planned.p)}. "
                f"{label} gives {words.p_value(estimate.p)}.",
                f"No. The estimate is {answer.value(planned)} one way and {answer.value(estimate)} the other. "
                "Only the side of the threshold changes.",
                "Report the estimate with its interval, and do not build the conclusion on p < 0.05.",
                "The p-value fell on either side of 0.05 in sensitivity analyses.",
                variables=(answer.fit.contrasts[which].variable,),
            )
            return


def _crosses(planned: float, refitted: float) -> bool:
    return not (math.isnan(planned) or math.isnan(refitted)) and (planned < CONVENTION) != (refitted < CONVENTION)
