"""The length of follow-up among the covariates.

An event ends follow-up, so the column holds much of the outcome. It is found from its values, whatever the user said
about when the predictors were measured. A yes-or-no outcome with its follow-up is a time to an event.

Sources:
- Kaufman S, Rosset S, Perlich C (2011). Leakage in data mining: formulation, detection, and avoidance. Proceedings of
  the 17th ACM SIGKDD Conference, doi:10.1145/2020408.2020496. Information about the outcome can leak into the
  predictors.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview.advice import Answer, Finding, Level
from modelreview.advice.denials import denials_of
from modelreview.advice.remedies import tried_without
from modelreview.advice.signs import card
from modelreview.advice.time_at_risk import remedies_for
from modelreview.structure import Structure
from modelreview.structure.endings import FollowUpAsCovariate

TOPIC = "data"
TITLE = "Follow-up among the covariates"


def advise(structure: Structure, answer: Answer) -> Iterator[Finding]:
    later = answer.plan.measured_later
    for sign in structure.of(FollowUpAsCovariate):
        label = answer.label(sign.column)
        if sign.column not in answer.fit.design.variables or (sign.time and sign.column in (later or ())):
            continue  # it then has a card already, with the same remedy
        finding = card(
            sign,
            answer,
            Level.CHECK,
            despite=f"{label} was known from the start" if later is not None and sign.column not in later else "",
            changes="Yes, if it is.",
            do=f"If it is, take {label} out of the model."
            if sign.time
            else f"If it is, model the time to the event, with {label} as the follow-up.",
            limitation=f"The model included {label}, which may be a result of the outcome and so bias the estimates.",
        )
        finding = tried_without(sign.column, finding, answer)
        remedies = remedies_for(sign, answer.cohort) or finding.remedies
        yield replace(finding, remedies=(*remedies, *denials_of(sign, answer.cohort)))
