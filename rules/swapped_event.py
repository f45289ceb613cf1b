"""The wrong value named as the event, such as 1 in a column that means "survived".

The model then describes who was censored first. That is no mirror image of the right answer, but another one. Those
who stay free of the event pile up at the end of follow-up or at a closing date, have no date of the event, or are
simply followed for longer. Some true events look like that too, such as a birth at term, so the user has the last word.

Sources:
- R's help page survival::Surv. A status is coded 0 and 1, FALSE and TRUE, or 1 and 2, with the event second.
"""

from collections.abc import Iterator

from modelreview.advice import Answer, Finding, Level
from modelreview.advice.denials import denials_of
from modelreview.advice.signs import card
from modelreview.advice.time_at_risk import remedies_for
from modelreview.model.variations import Replanned
from modelreview.structure import Structure
from modelreview.structure.endings import SwappedEvent

TOPIC = "data"
TITLE = "Which value is the event"


def advise(structure: Structure, answer: Answer) -> Iterator[Finding]:
    for sign in structure.of(SwappedEvent):
        remedies, changes = remedies_for(sign, answer.cohort), "Yes, if it is the wrong value."
        if len(remedies) == 1:  # it answers another question, and so is no stress test of this one
            other = answer.analysis.under(Replanned(remedies[0].fields), label="Taking the other value as the event")
            changes += "" if other.failure else f" {answer.change(other)}"
        yield card(
            sign,
            answer,
            Level.CHECK,
            changes=changes,
            do=f"Look up one patient with “{sign.named}” in the source record. Did the event happen to them?",
            limitation=f"The pattern of follow-up suggested that {answer.outcome} may be coded the other way round, "
            "and we could not rule that out.",
            remedies=(*remedies, *denials_of(sign, answer.cohort)),
            symptoms={"hazards": (), "sample_size": (), "separation": ()},
        )
