"""What the answer was worked out from, which at a horizon is not the model whose checks are shown."""

from modelreview.advice import Answer
from modelreview.advice.weighting import WEIGHTS


def curve_name(answer: Answer) -> str:
    return "Aalen-Johansen" if answer.plan.competing else "Kaplan-Meier"


def is_at_horizon(answer: Answer) -> bool:
    """If so, it does not rest on the exposure's coefficients, and their joint tests say nothing about it."""
    return bool(answer.plan.measure and answer.plan.horizon)


def is_from_curves(answer: Answer) -> bool:
    """With no regression at all."""
    return is_at_horizon(answer) and len(answer.fit.design.terms) == 1


def method_title(answer: Answer) -> str:
    """To follow "We used"."""
    title = answer.fit.estimator.title
    weights = f" with {WEIGHTS[answer.plan.adjustment]}" if answer.fit.design.weighting else ""
    if answer.is_from_counts:
        return "the observed risks"
    if is_from_curves(answer):
        return f"{curve_name(answer)} curves{weights}"
    if answer.plan.competing and answer.fit.estimator.name == "cox":
        title = f"cause-specific {title}"
    return f"standardisation from {title}{weights}" if answer.plan.measure else title + weights
