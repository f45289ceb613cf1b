"""The answer in sentences that a clinician would say aloud."""

import math
from dataclasses import replace

from modelreview import words
from modelreview.advice import Answer
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.pieces import periods_at
from modelreview.report.answer.scale import event_name
from modelreview.report.blocks import Blocks, Bullets, Callout, Heading, Paragraph
from modelreview.report.view import sentences

MOST_SENTENCES = 6
RECURRING = "The hazard is the rate of the event at any moment, among all who are still followed. Repeats count too."
NO_NUMBER = "These data give no usable number."


def headline(answer: Answer) -> Blocks:
    """In a box if there is one comparison, and as a list if there are a few."""
    pairs = list(zip(answer.fit.contrasts, answer.estimates, strict=True))
    if not any(estimate.exists for estimate in answer.estimates):
        exposures = answer.labels(answer.plan.exposures)
        text = f"The {answer.effect.name} for {exposures} has no finite estimate. Report the counts instead."
        return [Callout(NO_NUMBER, text, "danger")]
    if len(pairs) == 1:
        return [_box(answer, *pairs[0])]
    items = tuple(
        f"{_statement(answer, contrast, estimate, with_interval=True)}."
        if answer.has_interval(estimate)
        else f"{contrast.title} cannot be estimated from these data."
        for contrast, estimate in pairs
    )
    blocks: Blocks = [Heading("The answer", 3), Bullets(items), Paragraph(sentences(_caveat(answer), _meaning(answer)))]
    return blocks if len(pairs) <= MOST_SENTENCES else []


def _box(answer: Answer, contrast: Contrast, estimate: Estimate) -> Callout:
    if answer.is_vacuous(estimate):
        text = f"The interval of {answer.subject()} is so wide that it says nothing. The data are too sparse."
        return Callout(NO_NUMBER, text, "danger")
    text = sentences(_caveat(answer), _interval(answer, estimate), _meaning(answer))
    return Callout(f"{_statement(answer, contrast, estimate)}.", text)


def _caveat(answer: Answer) -> str:
    if not any(answer.fit.design.variables[name].is_curved for name in answer.exposures):
        return ""
    return "An estimate from a curve compares just two points. The whole answer is the curve below."


def _meaning(answer: Answer) -> str:
    plan = answer.plan
    compared = {*plan.exposures, *plan.modifiers}  # the unadjusted estimates are by a modifier too
    others = answer.labels([*(name for name in answer.fit.design.variables if name not in compared), *plan.strata])
    names = ", and for ".join(filter(None, [others, "the other exposures" if len(plan.exposures) > 1 else ""]))
    meaning = RECURRING if answer.fit.design.has_recurrences else answer.effect.meaning
    nothing = "Nothing else is adjusted for." if plan.modifiers else "Nothing is adjusted for."
    return sentences(meaning, f"This is adjusted for {names}." if names else nothing)


def _statement(answer: Answer, contrast: Contrast, estimate: Estimate, *, with_interval: bool = False) -> str:
    """Without its full stop. It describes an association: whether that is a cause depends on the design."""
    effect, name = answer.effect, event_name(answer)
    if effect.compared:
        result = f"{effect.compared.format(name)} {answer.value(estimate)} times as high"
        result += f" (95% CI {answer.interval(estimate)})" if with_interval else ""
        if estimate.estimate < -0.005:
            result += f", or {words.percent(-math.expm1(estimate.estimate))} lower"
    else:
        subject = effect.differs.format(name) if effect.differs else f"{answer.outcome} is on average"
        size = replace(estimate, estimate=abs(estimate.estimate))
        result = f"{subject} {answer.value(size)} {effect.ways[estimate.estimate >= 0]}"
        result += f" (95% CI {_limits_in_words(answer, estimate)})" if with_interval else ""
    return f"{_condition(answer, contrast)}{setting(answer, contrast)}, {result}"


def _limits_in_words(answer: Answer, estimate: Estimate) -> str:
    """With no signs, as the difference has none: 0.27 to 0.45 lower, or 0.45 lower to 0.10 higher."""
    (low, high), (down, up) = (text.lstrip("−") for text in answer.numbers(estimate)[1:]), answer.effect.ways
    if estimate.ci_high <= 0:
        return f"{high} to {low} {down}"
    return f"{low} to {high} {up}" if estimate.ci_low >= 0 else f"{low} {down} to {high} {up}"


def _interval(answer: Answer, estimate: Estimate) -> str:
    if not math.isfinite(estimate.ci_high - estimate.ci_low):
        return ""
    span = words.with_unit(answer.interval(estimate), answer.unit)
    text = f"The data are compatible with values from {span} (the 95% confidence interval)."
    nearest, furthest = sorted(map(abs, (estimate.ci_low, estimate.ci_high)))
    if includes_none := estimate.covers(0):
        none = "1" if answer.effect.is_ratio else "0"
        text += f" That includes {none}, which means no difference, so the direction is uncertain."
        text += " It does not prove that there is no difference."
    if answer.important is None:
        return text
    if furthest < answer.important:
        return f"{text} All of the interval is smaller than the difference that you said would matter."
    if nearest >= answer.important and not includes_none:
        return f"{text} All of the interval is at least as large as the difference that you said would matter."
    return f"{text} The difference may or may not be as large as the one that you said would matter."


def where(answer: Answer, contrast: Contrast) -> str:
    """Race is White and Age is 30 years: the group in which an interacting variable is compared."""
    variables = answer.fit.design.variables
    return words.listing(
        f"{variables[name].phrase} is {answer.naming.in_sentence(name, variables[name].roughly(value))}"
        for name, value in contrast.within
    )


def _condition(answer: Answer, contrast: Contrast) -> str:
    variable = answer.fit.design.variables[contrast.variable]
    if step := contrast.step:
        amount = words.amount(step, variable.column.unit or ("unit" if math.isclose(step, 1) else "units"))
        return f"For each rise of {amount} in {variable.phrase}"
    if variable.is_continuous:
        high, low = map(variable.roughly, (contrast.high, contrast.low))
        points = " and its ".join(reversed(contrast.landmarks))
        return f"With {variable.phrase} at {high} rather than {low} (its {points})"
    high, low = (answer.naming.group(variable.name, variable.level(at)) for at in (contrast.high, contrast.low))
    return f"In {high}, compared with {low}"


def setting(answer: Answer, contrast: Contrast) -> str:
    """To follow a phrase: any group and period, each after a comma."""
    parts = [f"where {where(answer, contrast)}" if contrast.within else "", period(answer, contrast)]
    return "".join(f", {part}" for part in parts if part)


def period(answer: Answer, contrast: Contrast) -> str:
    """up to 1 month, or nothing where the answer is for all of follow-up."""
    if contrast.period_end is None:
        return ""
    periods = periods_at(answer.fit.design, answer.plan.periods)
    return periods.names[periods.ends.index(contrast.period_end)]
