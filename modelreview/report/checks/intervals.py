"""Late entry and intervals of follow-up, in the paper."""

from collections.abc import Iterator

from modelreview.checks.intervals import Intervals
from modelreview.report.presentation import Passage, Presentation
from modelreview.report.view import View


def _methods(view: View, intervals: Intervals) -> Iterator[str]:
    assert view.plan.entry and view.plan.time
    entry, end = view.answer.label(view.plan.entry), view.answer.label(view.plan.time)
    if intervals.are_intervals:
        yield (
            f"Follow-up was divided into intervals, each at risk after “{entry}” and up to “{end}”, with the values "
            "that held during it (the counting-process form)."
        )
    else:
        yield (
            f"{view.naming.people} were at risk only from entry, recorded as {entry}, to exit, recorded as {end} "
            "(delayed entry). Every hazard ratio, adjusted or not, compares them at the same point on that time scale."
        )


def _patients(view: View, intervals: Intervals) -> Iterator[str]:
    naming = view.naming
    if intervals.with_several_events >= (view.plan.suppress_below or 1):
        yield f"In {intervals.with_several_events:,} {naming.people}, {naming.event} occurred more than once."


def _limitations(view: View, intervals: Intervals) -> Iterator[str]:
    if intervals.late and intervals.patients:
        yield "We assumed that those who entered late had the same hazard as those who were already being followed."


PRESENTATION = Presentation(
    Intervals, sentences={Passage.METHODS: _methods, Passage.PATIENTS: _patients, Passage.LIMITATIONS: _limitations}
)
