"""An ordered outcome: the shift between the groups, and the odds ratio at each cut of the scale."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.checks.proportional_odds import FEWEST_ON_A_SIDE, ProportionalOddsEvidence
from modelreview.model.cumulative_logit import Ordinal
from modelreview.report.answer import scale
from modelreview.report.blocks import Block, Figure, Grid
from modelreview.report.charts import Axis, Entry, Spec, forest
from modelreview.report.charts.shift import MOST_IN_LEGEND, shift_plot
from modelreview.report.groups import groups_of
from modelreview.report.paper.disclosure import has_a_rare_grade
from modelreview.report.paper.suppression import hidden_levels, is_small
from modelreview.report.presentation import NOT_DONE, Panel, Passage, Presentation, Reply
from modelreview.report.view import View
from modelreview.small_counts import WITHHELD, WITHHELD_NOTE

TOPIC = "proportional_odds"


def _counts(view: View, outcome: Ordinal) -> dict[str, Floats]:
    """In each category, for each group of the first exposure."""
    variable = view.design.variables[view.review.fit.contrasts[0].variable]
    groups = groups_of(view.naming, variable, view.design.values[variable.name]).items()
    return {name: outcome.totals(outcome.weighted(rows.astype(float))) for name, rows in groups if rows.any()}


def _grades(outcome: Ordinal) -> list[str]:
    return [outcome.levels[place] for place in outcome.present]


def _median(counts: Floats, outcome: Ordinal) -> str:
    """With its quartiles."""
    places = np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.5, 0.25, 0.75]))
    return "{} (quartiles {} and {})".format(*(_grades(outcome)[place] for place in places))


def _shift(view: View, outcome: Ordinal) -> Iterator[Figure]:
    if view.plan.purpose != "effect":
        return
    answer, counts = view.answer, _counts(view, outcome)
    if view.public and is_small(np.ravel(list(counts.values())), view.plan.suppress_below):
        return
    shares = {f"{name} (n = {each.sum():,.0f})": each / each.sum() for name, each in counts.items()}
    medians = "; ".join(f"{name}, {_median(each, outcome)}" for name, each in counts.items())
    yield Figure(
        "shift",
        words.capital(f"{answer.outcome} by {answer.label(view.review.fit.contrasts[0].variable)}"),
        lambda: shift_plot(shares, _grades(outcome), scale.outcome_title(answer)),
        "Each bar is one group as it was observed, with no adjustment, from the lowest category on the left to the "
        "highest on the right. Dashed lines that all lean one way show a shift along the whole scale.",
        f"The median is: {medians}.",
    )


def _count_table(view: View, outcome: Ordinal) -> Iterator[Grid]:
    if view.plan.purpose != "effect" or len(outcome.present) > MOST_IN_LEGEND:
        return
    counts = _counts(view, outcome)
    hidden = hidden_levels(np.array(list(counts.values())).T, view.plan.suppress_below)
    columns = {
        name: [
            WITHHELD if hides else f"{n:,.0f} ({100 * n / each.sum():.1f})"
            for n, hides in zip(each, hidden, strict=True)
        ]
        for name, each in counts.items()
    }
    counted = "observations" if view.plan.repeated else "n"
    grid = Grid.of_columns(
        words.capital(f"{view.answer.outcome} in each group, {counted} (%)"),
        {scale.outcome_title(view.answer): _grades(outcome), **columns},
        WITHHELD_NOTE if hidden.any() else "",
    )
    yield replace(grid, key="grades")


def _supplement(view: View, outcome: Ordinal, odds: ProportionalOddsEvidence | None) -> Iterator[Grid]:
    yield from _count_table(view, outcome)
    if odds and not has_a_rare_grade(view.review):
        yield from _cut_table(view, odds)


def _in_groups(view: View, outcome: Ordinal) -> Iterator[str]:
    if view.plan.purpose != "effect":
        return
    counts, variable = _counts(view, outcome), view.design.variables[view.review.fit.contrasts[0].variable]
    places = [f"for {variable.phrase} {words.lower(name)}" for name in counts]
    if len(counts) == len(variable.groups):
        places = [f"in {view.naming.group(variable.name, variable.level(group))}" for group in variable.groups]
    what, figures = f"median {view.answer.outcome}", [_median(each, outcome) for each in counts.values()]
    if len(set(figures)) == 1 < len(figures) and not view.plan.suppress_below:  # a short scale hides any shift
        everyone = sum(counts.values(), np.zeros(1))
        cut = int(np.abs(everyone.cumsum()[:-1] / everyone.sum() - 0.5).argmin()) + 1
        what = f"share with {view.answer.outcome} above “{_grades(outcome)[cut - 1]}”"
        figures = [words.percent(each[cut:].sum() / each.sum()) for each in counts.values()]
    listed = words.listing(f"{figure} {place}" for figure, place in zip(figures, places, strict=True))
    opening = "Over all observations, the" if view.plan.repeated else "The"
    yield f"{opening} {what} was {listed}{view.see('shift', 'grades')}."


def _cuts(view: View, odds: ProportionalOddsEvidence) -> Iterator[Block]:
    answer, contrasts = view.answer, view.review.fit.contrasts
    if not odds.cuts:
        return

    def entries() -> Iterator[Entry]:
        for which, contrast in enumerate(contrasts):
            if len(contrasts) > 1:
                yield Entry(contrast.title, style="heading")
            yield scale.entry(answer, "Common to all cuts", answer.estimates[which], "main")
            for cut in odds.cuts:
                yield scale.entry(answer, words.capital(f"{answer.outcome} {cut.name}"), cut.refit.estimates[which])

    def spec() -> Spec:
        return forest(list(entries()), Axis("Odds ratio (log scale)", log=True), 1)

    reading = (
        "Each circle is the odds ratio with the scale cut in two at that point, adjusted alike. They should scatter "
        f"about the dashed line, with no trend. A cut with fewer than {FEWEST_ON_A_SIDE} on one side is left out."
    )
    yield Figure("cuts", "The odds ratio at each cut of the scale", spec, reading, view.judged("cuts", TOPIC))


def _cut_table(view: View, odds: ProportionalOddsEvidence) -> Iterator[Grid]:
    answer, contrasts = view.answer, view.review.fit.contrasts
    rows = tuple(
        (contrast.title, cut.name, scale.cell(answer, cut.refit.estimates[which]))
        for which, contrast in enumerate(contrasts)
        for cut in odds.cuts
    )
    if rows:
        headers = ("Comparison", scale.outcome_title(answer), "Odds ratio (95% CI)")
        yield Grid(f"The odds ratio at each cut of {answer.outcome}", headers, rows, key="cut_table")


def _results(view: View, odds: ProportionalOddsEvidence) -> Iterator[str]:
    """An alarm or a note has a sentence of its own."""
    if not view.doubts(TOPIC):
        yield from view.found(TOPIC)
    if odds.cuts and "cut_table" in view.cited:
        yield f"The odds ratio at each cut is in {view.cited['cut_table']}."


def _reply(view: View, odds: ProportionalOddsEvidence) -> Iterator[str]:
    if all(math.isnan(each.test.p) for each in odds.agreements):
        yield NOT_DONE
        return
    yield "We fitted a logistic model at each cut of the scale, and tested whether their odds ratios differed."
    yield from view.found(TOPIC)


PRESENTATION = Presentation(
    ProportionalOddsEvidence,
    topic=TOPIC,
    clause="proportional odds (a logistic model at each cut of the scale, and a Wald test of their agreement)",
    blocks={Panel.AFTER_ESTIMATES: _shift, Panel.MAIN: _shift, Panel.OVERALL_FIT: _cuts, Panel.SUPPLEMENT: _supplement},
    sentences={Passage.GROUPS: _in_groups, Passage.RESULTS: _results},
    reply=Reply("Are the odds proportional?", _reply),
    leads=True,
    rank=15,
)
