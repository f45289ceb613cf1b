"""An outcome that has a value at the baseline visit, which the model does not adjust for.

Changing the outcome takes the old one's baseline out of the model. Once results have been seen, the new one's is
added only by a recorded decision, which this offers. A baseline that has its column, and is not in the model, gets a
refit with it.

Sources:
- Vickers AJ, Altman DG (2001). Analysing controlled trials with baseline and follow up measurements. BMJ 323:1123-1124.
  The baseline belongs in the model, as a covariate.
"""

from collections.abc import Iterator

from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import compared
from modelreview.advice.visits import own_baseline, unused_baseline
from modelreview.model.variations import Replanned

TOPIC = "adjustment"
TITLE = "The outcome's own baseline"


def advise(answer: Answer) -> Iterator[Finding]:
    if remedy := own_baseline(answer.cohort):
        yield Finding(
            Level.CHECK,
            f"The model leaves out baseline {answer.outcome}",
            f"The baseline visit was set aside for another outcome, and {answer.outcome} was recorded there too.",
            "It may. Adjusting for a patient's starting value removes chance imbalance, and narrows the interval.",
            "Adjust for it, unless your protocol says otherwise.",
            limitation=f"The model was not adjusted for baseline {answer.outcome}.",
            remedies=(remedy,),
        )
    elif answer.fit.contrasts and (remedy := unused_baseline(answer.cohort)):
        refit = answer.analysis.under(Replanned(remedy.fields), label=f"Adjusting for baseline {answer.outcome}")
        yield Finding(
            Level.NOTE,
            f"The model does not adjust for baseline {answer.outcome}",
            "The baseline visit is left out of the outcomes, and its values are not used.",
            answer.says(refit),
            "Adjust for it, unless your protocol says otherwise.",
            compared(answer, refit, f"Adjusted for baseline {answer.outcome}").strip(),
            refits=(refit,),
            remedies=(remedy,),
            doubted=answer.in_doubt(refit),
        )
