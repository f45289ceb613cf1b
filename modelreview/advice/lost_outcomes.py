"""Outcomes that were lost, in words that suit both a card and the paper."""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice.answer import Answer
from modelreview.checks.missing import Dropout
from modelreview.imputation.tipping import Tipping, TippingPoint
from modelreview.model.outcome import Binary, Count, Survival

LARGE_LOSS = 0.1  # of one group's outcomes; with no tipping point, more keeps the verdict provisional
NO_TIPPING_POINT = "For this analysis, we cannot work out how differently they would have had to fare to change it."


def loss_by_group(dropout: Dropout, answer: Answer) -> str:
    each = (
        f"{_lost(arm.lost, arm.eligible, answer)} in {answer.naming.group(dropout.variable, arm.level)}"
        for arm in dropout.arms
        if arm.eligible
    )
    said = f"The outcome was missing for {words.listing(each, len(dropout.arms))}."
    if not dropout.in_no_arm or answer.plan.suppress_below:
        return said
    return f"{said} For {dropout.in_no_arm:,} more, {answer.label(dropout.variable)} was missing too."


def _lost(lost: int, eligible: int, answer: Answer) -> str:
    """The number eligible would give away a small exclusion of any kind."""
    cohort = answer.cohort
    is_hidden = cohort.counts.hides(*cohort.losses(kind="missing"))
    return cohort.counts.sum(lost) if is_hidden else cohort.counts.share([lost], eligible)


def tipping_points(tipping: Tipping, answer: Answer) -> Iterator[str]:
    """A sentence for each group that lost outcomes."""
    variable = answer.fit.design.variables[answer.fit.contrasts[tipping.which].variable]
    interval = "the interval" if len(answer.estimates) == 1 else f"the interval of {answer.subject(tipping.which)}"
    now, then = ("exclude", "include") if tipping.excludes_null else ("include", "exclude")
    for point in tipping.points:
        group = answer.naming.group(variable.name, variable.level(point.group))
        those = f"the {answer.cohort.counts.sum(point.lost)} without an outcome in {group}"
        if point.tips:
            yield f"For {interval} to {then} no effect, {those} would have needed {_fate(point, answer)}."
        else:
            yield f"{words.capital(interval)} would still {now} no effect if {those} had had {_fate(point, answer)}."


def _fate(point: TippingPoint, answer: Answer) -> str:
    outcome, similar = answer.fit.design.outcome, f"similar {answer.naming.people} who were followed"
    if isinstance(outcome, Binary):
        needed, expected = words.percent(point.needed), words.percent(point.expected)
        risk = f"{answer.plan.risk_name} of {answer.naming.event}"
        if needed == expected:
            return f"a {risk} that differed only slightly from the {expected} in {similar}"
        return f"a {risk} of {needed}, against {expected} in {similar}"
    if answer.fit.effect.is_ratio:
        what = (
            f"a rate of {answer.naming.event}"
            if isinstance(outcome, Count | Survival)
            else f"values of {answer.outcome}"
        )
        return f"{what} {words.number(math.exp(point.shift), 2)} times as high as in {similar}"
    size = words.with_unit(words.number(abs(point.shift), 2), answer.column(answer.plan.outcome).unit)
    return f"a mean {answer.outcome} that was {size} {'higher' if point.shift > 0 else 'lower'} than in {similar}"
