"""How the variables were chosen, and the causal diagram that they are held against."""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Level
from modelreview.checks.adjustment import Adjustment
from modelreview.checks.sample_size import SampleSize
from modelreview.report.presentation import Presentation, Reply
from modelreview.report.study.diagram import diagram_figure
from modelreview.report.view import View


def selection(view: View) -> Iterator[str]:
    plan = view.plan
    if plan.selection == "prespecified" and view.is_post_hoc:
        yield "[Say on what grounds its variables were chosen.]"
    elif plan.selection == "prespecified":
        first = view.review.plan.first_planned().current()
        changed = {*first.predictors, *first.strata} != {*plan.predictors, *plan.strata}
        later = f", but the list was changed afterwards{view.see('decisions')}" if changed else ""
        yield f"The variables were chosen before any result was seen{later} [say on what grounds]."
    elif plan.selection is None and not plan.compares_arms_alone:
        yield "[Say how the variables were chosen, and whether that was before any result was seen.]"
    yield from view.found("selection")
    if "diagram" in view.cited:
        yield f"Our assumptions about the variables are set out in a diagram{view.see('diagram')}."
        yield from (f.paper for f in view.review.findings if f.topic == "adjustment" and f.level is Level.CLEAR)


def _reply(view: View, size: SampleSize) -> Iterator[str]:
    if view.plan.compares_arms_alone and not view.plan.selected_by_results:
        yield "The model holds only the randomised treatment."
    yield from selection(view)
    if view.plan.purpose == "exploration":
        yield "The analysis is exploratory, and we claim no independent risk factors."
    information = words.count(size.count, "observation" if size.counted == "row" else size.counted)
    if size.count > view.design.observations:
        information += f" in {words.count(view.design.observations, 'observation')}"
    yield f"The model has {words.count(size.coefficients, 'coefficient')} for {information}."


PRESENTATION = Presentation(
    Adjustment,
    topic="adjustment",
    reply=Reply("How were the variables selected?", _reply, other_topics=("selection",)),
    charts={"diagram": lambda view, _: diagram_figure(view.review.cohort)},
    rank=50,
)
