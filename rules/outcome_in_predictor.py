"""A predictor that was made from the outcome, such as "low birth weight" in a model of birth weight.

The model then explains the outcome with itself, and little is left for the other variables to explain. For a column
that was derived here, its formula settles it. For any other, the order of the rows suggests it.

Sources:
- Kaufman S, Rosset S, Perlich C (2011). Leakage in data mining: formulation, detection, and avoidance. Proceedings of
  the 17th ACM SIGKDD Conference, doi:10.1145/2020408.2020496. Information about the outcome can leak into the
  predictors.
"""

from collections.abc import Iterator

from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import can_drop, tried_without
from modelreview.checks.leakage import Leakage

TOPIC = "data"
TITLE = "A predictor made from the outcome"

BY_CHANCE = 1e-8  # so perfect an order must be less likely than this, which a strong real effect in a few rows is not


def advise(leakage: Leakage, answer: Answer) -> Iterator[Finding]:
    known = dict(_by_formula(answer))
    for name, saw in known.items():
        label = answer.label(name)
        finding = Finding(
            Level.FIX if can_drop(answer, [name]) else Level.CHECK,
            f"{label} and the outcome are made from the same values",
            saw,
            "Yes. Their association is partly arithmetic, and says little about patients.",
            f"Take {label} out of the model. A model cannot explain an outcome with the outcome itself.",
            variables=(name,),
            symptoms={"separation": (name,)},
        )
        yield tried_without(name, finding, answer)
    for name, source in ((k.variable, k.source) for k in leakage.leaks if k.p < BY_CHANCE and k.variable not in known):
        label = answer.label(name)
        finding = Finding(
            Level.FIX if can_drop(answer, [name]) else Level.CHECK,
            f"{label} seems to be made from the outcome",
            f"Sorting the rows by {label} sorts them perfectly by {answer.label(source)}, with no overlap. "
            "That happens when one column was calculated from the other, and seldom otherwise.",
            "Yes. If one was made from the other, their association says nothing.",
            f"If so, take {label} out of the model. A model cannot explain an outcome with the outcome itself.",
            limitation=f"{label} ordered the observations perfectly by {answer.label(source)}, and one may have been "
            "derived from the other. If so, their association is circular, and it distorts the other estimates.",
            variables=(name,),
            symptoms={"separation": (name,)},
        )
        yield tried_without(name, finding, answer)


def _by_formula(answer: Answer) -> Iterator[tuple[str, str]]:
    """A shared source is no fault: a change shares its baseline with a covariate, and follow-up its start with age."""
    plan = answer.plan
    targets = [plan.outcome, *([plan.time] if plan.time and answer.fit.design.outcome.time is not None else [])]
    for name in answer.fit.design.variables:
        label, behind = answer.label(name), plan.lineage(name)
        if made_from := [target for target in targets if target in behind]:
            yield name, f"The formula for {label} reads {answer.labels(made_from)}."
        elif whole := [t for t in targets if t in plan.derived and set(plan.recorded_for(t)) <= set(behind)]:
            sources = answer.labels(plan.recorded_for(*whole))
            yield name, f"{answer.labels(whole)} is worked out from {sources} alone, and {label} holds the same."
