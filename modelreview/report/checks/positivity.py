"""The propensity in each group, the balance that weights reach, and the methods of a weighted analysis."""

from collections.abc import Iterator

import numpy as np

from modelreview import words
from modelreview.advice.weighting import WEIGHTS, compares_like_with_like
from modelreview.checks.positivity import Balance, Positivity
from modelreview.report.blocks import Block, Figure, Paragraph
from modelreview.report.charts import Axis, Entry, Spec, bars, draw, layer
from modelreview.report.groups import exposure_names
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View

BINS = 20
USUAL_LIMIT = 0.1


def _propensity(view: View, positivity: Positivity) -> Figure:
    names, exposure = exposure_names(view.design), view.design.exposure

    def spec() -> Spec:
        edges, layers = np.linspace(0, min(np.ceil(10 * positivity.scores.max()) / 10, 1), BINS + 1), []
        for group, name in enumerate(names):
            counts = np.histogram(positivity.scores[positivity.exposed == group], edges)[0]
            shares = np.append(counts, counts[-1]) / counts.sum()
            layers.append(layer("group step bands", x=edges, y=0, y2=shares, group=name))
            layers.append(layer("group steps", x=edges, y=shares, group=name, tip=name))
        across = Axis(
            f"Propensity: chance that {exposure.phrase} is {exposure.show(exposure.groups[1])}",
            (0, edges[-1]),
            percent=True,
        )
        return draw(across, Axis("Share of the group", percent=True), *layers, groups=names)

    reading = (
        "The propensity is a patient's chance of the exposure, given the covariates. The groups can be compared where "
        "the two shapes overlap."
    )
    return Figure("propensity", "Propensity in each group", spec, reading, view.judged("propensity", "positivity"))


def _name(view: View, balance: Balance) -> str:
    label = words.capital(view.answer.column(balance.variable).label)
    return f"{label}: {balance.level}" if balance.level else label


def _balance(view: View, positivity: Positivity) -> Figure:
    target = view.plan.adjustment if view.design.weighting else "ipw"

    def spec() -> Spec:
        found = sorted(positivity.weights(target).balance, key=lambda each: -each.before)
        texts = (f"{words.fixed(each.before, 2)} → {words.fixed(each.after, 2)}" for each in found)
        entries = [Entry(_name(view, each), each.before, text=text) for each, text in zip(found, texts, strict=True)]
        after = [each.after for each in found]
        return bars(entries, Axis("Standardised difference"), marks=[USUAL_LIMIT], targets=after)

    reading = (
        "Each bar is how far the groups differ, in standard deviations, and each diamond how far after "
        f"{WEIGHTS[target]}. Below the dashed line, at {USUAL_LIMIT}, is usually taken as balanced."
    )
    shows = view.judged("balance", "positivity") if view.design.weighting else "The main model uses no weights."
    return Figure("balance", "Balance before and after weighting", spec, reading, shows)


def _diagnostics(view: View, positivity: Positivity) -> Iterator[Block]:
    yield _propensity(view, positivity)
    if view.design.weighting or (positivity.can_weight and not view.public):
        yield _balance(view, positivity)


def _supplement(view: View, positivity: Positivity) -> Iterator[Block]:
    if view.design.weighting and not view.counts.below:  # a bar can be a share of a few patients
        yield _balance(view, positivity)


def _population(view: View) -> str:
    people = view.naming.people
    if view.plan.adjustment == "overlap":
        return f"the overlap population: {people} who could have been in either group"
    return f"all the {people} analysed (the average treatment effect)"


def _effective(view: View, positivity: Positivity) -> str:
    sizes = zip(
        exposure_names(view.design),
        positivity.weights(view.plan.adjustment).effective_sizes,
        positivity.sizes,
        strict=True,
    )
    return words.listing(f"{effective:,.0f} of {size:,} ({name})" for name, effective, size in sizes)


def _whose_effect(view: View, positivity: Positivity) -> Iterator[Block]:
    if view.design.weighting:
        yield Paragraph(
            f"The groups were made alike by {WEIGHTS[view.plan.adjustment]}, so this is the effect in "
            f"{_population(view)}. With the weights, the groups count for as much as {_effective(view, positivity)}."
        )


def _methods(view: View, positivity: Positivity) -> Iterator[str]:
    if not view.design.weighting:
        return
    yield "The covariates entered a logistic model of the exposure, which gave the propensity scores."
    if view.plan.adjustment == "overlap":
        yield "Each observation was weighted by its probability of belonging to the other group (overlap weights)."
    else:
        yield "Each observation was given a stabilised inverse probability weight, with no truncation."
    marginal = "" if compares_like_with_like(view.answer) else " marginal"
    yield f"The weighted model held the exposure alone, and gave the{marginal} effect in {_population(view)}."
    if view.review.cohort.imputed:
        yield "The weights were estimated within each imputed data set."


def _results(view: View, positivity: Positivity) -> Iterator[str]:
    if view.design.weighting:
        balance = positivity.weights(view.plan.adjustment).balance
        before, after = (words.fixed(max(getattr(b, when) for b in balance), 2) for when in ("before", "after"))
        # Table 1 has recorded values alone, so its differences can be others.
        lead = "In the first imputed data set, weighting" if view.review.cohort.imputed else "Weighting"
        yield f"{lead} took the largest standardised difference from {before} to {after}{view.see('balance')}."
        yield f"The effective sample sizes were {_effective(view, positivity)}."


def _reply(view: View, positivity: Positivity) -> Iterator[str]:
    share = words.percent(positivity.in_equipoise)
    yield f"Averaged over the groups, {share} had a preference score between 0.3 and 0.7{view.see('propensity')}."
    covariates = [name for name in view.design.variables if name not in view.answer.exposures]
    yield f"The score was made from {view.answer.labels(covariates)}, and cannot show other differences."
    yield from view.refits("positivity")


PRESENTATION = Presentation(
    Positivity,
    topic="positivity",
    clause="the overlap of propensity scores",
    blocks={Panel.AFTER_ESTIMATES: _whose_effect, Panel.OVERLAP: _diagnostics, Panel.SUPPLEMENT: _supplement},
    sentences={Passage.METHODS: _methods, Passage.PATIENTS: _results},
    reply=Reply("Were the groups comparable?", _reply),
    rank=90,
)
