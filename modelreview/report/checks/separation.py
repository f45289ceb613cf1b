"""The raw counts behind a ratio that has no finite estimate."""

from modelreview.checks.separation import Separation
from modelreview.report.blocks import Blocks, Fold, Grid, Paragraph
from modelreview.report.presentation import Panel, Presentation
from modelreview.report.view import View


def _blocks(view: View, separation: Separation) -> Blocks:
    blocks = Blocks()
    note = "This is separation: the outcome is foretold exactly in some rows, so an ordinary ratio has no limit."
    for term in separation.terms:
        label = view.answer.labels(term.variables)
        if term.cells:
            rows = tuple((cell.name, f"{cell.rows:,}", f"{cell.events:,}") for cell in term.cells)
            blocks.append(Grid(f"The raw counts for {label}", ("Group", "Rows", "Events"), rows, note))
        elif term.ranges:
            ranges = (("Without the event", term.ranges[0]), ("With the event", term.ranges[1]))
            blocks.append(Grid(f"The raw values of {label}", ("Rows", label), ranges, note))
    if view.answer.is_from_counts:
        blocks.append(Paragraph("The difference is taken from these counts, with Newcombe's interval and no p-value."))
    elif separation.terms and separation.bias_reduced and separation.answer_is_infinite:
        blocks.append(Paragraph("Firth's method, which is made for sparse data, is tried in the advice."))
    return (
        blocks if separation.answer_is_infinite or not blocks else [Fold("Groups that are too sparse", tuple(blocks))]
    )


PRESENTATION = Presentation(Separation, blocks={Panel.BEFORE_ESTIMATES: _blocks})
