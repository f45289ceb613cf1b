"""A risk at a time that one of the groups never reached.

A group's curve ends with its longest follow-up. If the answer is a risk or a restricted mean at a later time, that
group's comparison cannot be made, though the others can. An earlier time lets every group be compared.

Sources:
- What a risk at a horizon needs is described in docs/designs.md, under a risk as the answer.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.horizons import earlier_horizon
from modelreview.checks.risks import Risks
from modelreview.model.horizons import usual_horizon

TOPIC = "design"
TITLE = "Follow-up as far as the chosen time"


def advise(risks: Risks, answer: Answer) -> Iterator[Finding]:
    pairs = zip(answer.fit.contrasts, answer.estimates, strict=True)
    lost = words.listing(contrast.phrase for contrast, estimate in pairs if not estimate.exists)
    if not (answer.plan.measure and risks.horizon and risks.obstacle and lost):
        return
    earlier = usual_horizon(answer.fit.design)
    paper = f"The {answer.effect.name} could not be estimated for {lost}, because {risks.obstacle}."
    yield Finding(
        Level.CHECK,
        "Not every group can be compared at that time",
        f"{words.capital(risks.obstacle)}.",
        f"Yes. There is no {answer.effect.name} for {lost}.",
        "Choose a time that every group reaches, or declare the gap.",
        paper,
        limitation=paper,
        variables=answer.plan.exposures,
        remedies=(earlier_horizon(answer, earlier),) if earlier < risks.horizon else (),
    )
