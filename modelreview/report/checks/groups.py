"""Rows that stand for many patients: how they were counted, and each group's risk against its prediction."""

from collections.abc import Iterator

import numpy as np

from modelreview import words
from modelreview.checks.groups import GroupVariation
from modelreview.model.residuals import root_mean_square
from modelreview.report import residuals
from modelreview.report.blocks import Block, Figure
from modelreview.report.charts import Axis, Spec, draw, layer
from modelreview.report.checks.dispersion import what_was_done
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View, sentences


def _blocks(view: View, groups: GroupVariation) -> Iterator[Block]:
    yield _figure(view, groups)
    typical = f"{words.number(root_mean_square(view.residuals.pearson))} SDs, where the model expects about 1"
    yield from residuals.against_fitted(view, Axis(f"Predicted {view.naming.risk}", percent=True), typical)


def _figure(view: View, groups: GroupVariation) -> Figure:
    def spec() -> Spec:
        predicted, observed = view.residuals.expected, view.design.outcome.y
        top = min(1.05 * float(np.max([predicted, observed])), 1)
        limits = (-0.02 * top, 1.02 * top)
        titles = f"Predicted {view.naming.risk}", "Observed share with the event"
        axes = Axis(titles[0], limits, percent=True), Axis(titles[1], limits, percent=True)
        points = view.scatter.layers(view.design.rows, predicted, observed, axes, smoothed=False)
        return draw(*axes, layer("guide", x=[0, top], y=[0, top]), *points, height=320)

    reading = (
        "Each group should lie near the dashed line: a large one closely, and a small one only roughly. The plot of "
        "residuals allows for their sizes."
    )
    shows = f"The groups vary {words.number(groups.ratio)} times as much as the model and chance explain."
    title = view.named(f"Observed against predicted {view.naming.risk} in each group")
    return view.points("groups", title, spec, reading, sentences(view.judged("groups", "dispersion"), shows))


def _methods(view: View) -> Iterator[str]:
    if name := view.plan.frequency:
        yield (
            f"The data were a table of frequencies, and each entry was counted as often as {view.answer.label(name)} "
            "gave, which is equivalent to analysing the individual records."
        )
    elif view.plan.trials:
        yield f"The model was fitted to the counts of {words.count(view.design.size, 'group')}."


def _reply(view: View, groups: GroupVariation) -> Iterator[str]:
    yield (
        f"Pearson's chi-square was {words.number(groups.ratio)} times its {groups.df:,} degrees of freedom "
        f"({words.p_value(groups.p)})."
    )
    yield from what_was_done(view)


PRESENTATION = Presentation(
    GroupVariation,
    topic="dispersion",
    clause="extra-binomial variation (Pearson's chi-square)",
    blocks={Panel.OVERALL_FIT: _blocks},
    sentences={Passage.METHODS: _methods},
    reply=Reply("Was there extra-binomial variation?", _reply),
    leads=True,
    rank=80,
)
