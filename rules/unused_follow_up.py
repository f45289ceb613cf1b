"""A time to an event that is analysed as a measurement, or as a yes or no.

A mean of censored times is too short, and a risk over unequal follow-up belongs to no period. Where the column's unit
is one of time, this is an alarm. Otherwise the values can only suggest it, and the verdict is provisional until the
user says. The Cox model answers on another scale, so it is no stress test of this answer.

Sources:
- R's help page survival::Surv. A censored time is known only to be at least as long as the one recorded.
"""

from collections.abc import Iterator

from modelreview.advice import Answer, Finding, Level
from modelreview.advice.denials import denials_of
from modelreview.advice.signs import card
from modelreview.advice.time_at_risk import remedies_for
from modelreview.structure import Structure
from modelreview.structure.unused_follow_up import UnusedFollowUp

TOPIC = "design"
TITLE = "Follow-up that the model ignores"


def advise(structure: Structure, answer: Answer) -> Iterator[Finding]:
    for sign in structure.of(UnusedFollowUp):
        time = answer.label(sign.column)
        ignored = "may have been censored" if sign.is_outcome else "may have been an unequal follow-up"
        yield card(
            sign,
            answer,
            Level.CHECK if sign.is_a_time else Level.NOTE,
            changes="Yes, if it is. The answer then depends on how long each group happened to be followed.",
            do="If it is, model the time to the event. If not, say so, and this closes.",
            limitation=f"The model did not allow for the fact that {time} {ignored}.",
            remedies=(*remedies_for(sign, answer.cohort), *denials_of(sign, answer.cohort)),
            doubt="" if sign.is_a_time else "If it is, the answer needs a model of the time to the event.",
        )
