"""Estimates on the scale that users read: as the lines of a forest plot, and as the cells of a table."""

from collections.abc import Iterable

from modelreview import words
from modelreview.advice import Answer
from modelreview.model.contrasts import Estimate
from modelreview.report.charts import Axis, Entry, Spec, forest
from modelreview.report.charts.listed import Style


def effect_title(answer: Answer) -> str:
    """What the answer is: Odds ratio, or Difference in birth weight (g)."""
    return ratio_or_difference(answer) if answer.fit.contrasts else words.capital(answer.quantity())


def ratio_or_difference(answer: Answer) -> str:
    effect = answer.effect
    if effect.is_in_outcome_unit:
        return f"Difference in {words.lower(outcome_title(answer))}"
    return words.capital(f"{effect.name} ({effect.unit})" if effect.unit else effect.name)


def outcome_title(answer: Answer) -> str:
    return answer.column(answer.plan.outcome).title


def event_name(answer: Answer) -> str:
    """The event, or the outcome if it is a measurement or a count."""
    return answer.outcome if answer.fit.design.outcome.event is None else answer.naming.event


def effect_axis(answer: Answer) -> Axis:
    if not answer.fit.contrasts:
        return Axis(effect_title(answer), percent=True)
    title = effect_title(answer)
    return Axis(f"{title} (log scale)", log=True) if answer.effect.is_ratio else Axis(title)


def no_effect(answer: Answer) -> float:
    return answer.effect.shown(0) if answer.fit.contrasts else 0


def plot(answer: Answer, entries: list[Entry]) -> Spec:
    return forest(entries, effect_axis(answer), no_effect(answer))


def cell(answer: Answer, estimate: Estimate, *, unit: bool = True) -> str:
    """−361 g (−566 to −155), under a heading that says what the brackets hold."""
    has_interval = answer.has_interval(estimate)
    value = answer.numbers(estimate)[0] if has_interval and answer.unit and not unit else answer.value(estimate)
    return f"{value} ({answer.interval(estimate)})" if has_interval else value


def cells(answer: Answer, estimates: Iterable[Estimate]) -> list[str]:
    return [cell(answer, estimate) for estimate in estimates]


def entry(answer: Answer, label: str, estimate: Estimate, style: Style = "plain", *remarks: str) -> Entry:
    value, low, high = estimate.estimate, estimate.ci_low, estimate.ci_high
    if answer.fit.contrasts:
        value, low, high = map(answer.effect.shown, (value, low, high))
    elif value < 0:  # reads as "none"
        value = 0
    figures = cell(answer, estimate, unit=False)  # the axis has the unit
    return Entry(label, value, low, high, "\n".join(filter(None, [figures, *remarks])), style)
