"""The diagnostics that bear on this analysis: what a finding points to, and what a reviewer expects of the model."""

from collections.abc import Iterator
from itertools import product

from modelreview.report.blocks import Block, Figure, Grid
from modelreview.report.presentation import presentations, run
from modelreview.report.steps.diagnostics import FOLDS
from modelreview.report.view import View

MOST_FOR_NOTES = 3  # figures
# These say how well a model predicts, or count rows. They bear on an estimate only if a finding points to them.
NOT_ROUTINE = ("calibration", "influence")


def diagnostics(view: View) -> Iterator[Block]:
    cards = [card for card in view.review.cards if card.chart]
    faults = {card.chart for card in cards if card.is_fault}
    notes = sorted(
        (card for card in cards if card.chart not in faults and card.topic != "influence"),
        key=lambda card: not card.doubted,
    )
    wanted = {*faults, *list(dict.fromkeys(card.chart for card in notes))[:MOST_FOR_NOTES]}
    topics = {card.topic for card in view.review.cards}
    has_figures = not view.counts.below  # a point or a bar can be a share of a few patients
    for panel, presentation in product(FOLDS, presentations()):
        is_routine = presentation.leads and presentation.topic not in NOT_ROUTINE
        blocks = list(run(presentation.blocks.get(panel), view))
        figures = [block for block in blocks if isinstance(block, Figure) and has_figures]
        yield from (each for each in figures if each.key in wanted or (is_routine and each is figures[0]))
        if is_routine or presentation.topic in topics:
            yield from (block for block in blocks if isinstance(block, Grid))
