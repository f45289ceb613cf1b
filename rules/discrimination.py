"""How well the model ranks patients by risk: the area under the ROC curve (AUC), or concordance.

It says nothing about calibration, and nothing about whether an effect is estimated well. It matters for prediction.

Sources:
- Steyerberg EW, Vickers AJ, Cook NR, Gerds T, Gonen M, Obuchowski N, Pencina MJ, Kattan MW (2010). Assessing the
  performance of prediction models: a framework for traditional and novel measures. Epidemiology 21:128-138. The AUC
  measures ranking, and is reported beside calibration.
- R's help page survival::concordance. Concordance for censored times, which is the AUC for a yes/no outcome.
"""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Earlier, Finding, Level
from modelreview.advice.remedies import what_would_help
from modelreview.checks.calibration import Calibration
from modelreview.checks.survival import FollowUp

TOPIC = "calibration"
TITLE = "Ranking of patients"
SYMPTOM = True

LITTLE_USE = 0.6  # below this, a prediction model ranks patients hardly better than a coin


def advise(
    calibration: Calibration | None, survival: FollowUp | None, answer: Answer, earlier: Earlier
) -> Iterator[Finding]:
    if calibration:
        name, value, chart, who = "AUC", calibration.auc, "roc", "with the event"
    elif survival:
        name, value, chart, who = "concordance", survival.concordance, "survival", "with the earlier event"
    else:
        return
    if math.isnan(value):
        return
    saw = (
        f"Of two patients, the model gives the higher risk to the one {who} {words.percent(value)} of the time "
        f"({name} {words.short_of_one(value)}). A coin manages 50%."
    )
    if answer.plan.purpose != "prediction":
        yield Finding(
            Level.CLEAR, TITLE, saw, "No. An effect can be well estimated by a model that ranks poorly.", chart=chart
        )
    elif value >= LITTLE_USE:
        yield Finding(Level.CLEAR, TITLE, f"{saw} It is likely to be lower in new patients.", chart=chart)
    else:
        yield Finding(
            Level.NOTE,
            "The model ranks patients little better than chance",
            saw,
            "It limits the model's use: it can hardly tell high-risk from low-risk patients.",
            what_would_help(earlier),
            f"The apparent {name} was {words.short_of_one(value)}.",
            chart=chart,
        )
