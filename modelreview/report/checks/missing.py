"""Rows that lack a value."""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice.lost_outcomes import tipping_points
from modelreview.checks.imputation import Imputation
from modelreview.checks.missing import Missing
from modelreview.report.blocks import Figure, Grid
from modelreview.report.checks import imputation
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.study.gaps import pattern_figure, pattern_grid
from modelreview.report.view import View

TIPPING = (
    "In a tipping-point analysis, we gave those without an outcome the outcome that the model expected, shifted it in "
    "one group at a time, and refitted the model, keeping the width of the confidence interval."
)


def handling(view: View) -> list[str]:
    """For the methods."""
    evidence = view.review.evidence
    if not view.review.cohort.gaps:
        missed = [each.paper for each in view.review.findings if each.rule == "missed_visits" and each.paper]
        among = "In the visits that were recorded, no" if missed else "No"
        return [*missed, f"{among} value was missing for any variable in the model."]
    missing, imputed = evidence.get(Missing), evidence.get(Imputation)
    said = view.found("missing") or ["We analysed complete cases."]
    how = list(imputation.methods(view, imputed)) if imputed else []
    # How the imputation was done follows the sentence that announces it.
    own = next((each.paper for each in view.review.findings if each.rule == "imputed_values" and each.paper), None)
    after = said.index(own) + 1 if own in said else len(said)
    said = [*said[:after], *how, *said[after:]]
    return [*said, TIPPING] if missing and missing.tipping else said


def _shows_patterns(view: View, missing: Missing) -> bool:
    """A rare one would follow from the others and each variable's gaps."""
    counts = (*(pattern.rows for pattern in missing.patterns), *view.review.cohort.losses(kind="missing"))
    return len(missing.patterns) > 2 and not view.counts.hides(*counts)


def _chart(view: View, missing: Missing) -> Iterator[Figure]:
    if _shows_patterns(view, missing):
        yield pattern_figure(view.review.cohort, missing.patterns)


def _table(view: View, missing: Missing) -> Iterator[Grid]:
    if _shows_patterns(view, missing):
        yield pattern_grid(view.review.cohort, missing.patterns)


def _tipping(view: View, missing: Missing) -> Iterator[str]:
    if missing.tipping:
        yield from tipping_points(missing.tipping, view.answer)


def _reply(view: View, missing: Missing) -> Iterator[str]:
    is_hidden = view.counts.hides(*view.review.cohort.losses(kind="missing"), *missing.gaps.values())
    if gaps := [view.answer.label(name) + ("" if is_hidden else f" ({rows:,})") for name, rows in missing.gaps.items()]:
        yield f"Values were missing for {words.listing(gaps, len(gaps))}{view.see('flow', 'gaps')}."
    yield from handling(view)
    yield from view.refits("missing")
    yield from _tipping(view, missing)


PRESENTATION = Presentation(
    Missing,
    "missing",
    blocks={Panel.GAPS: _chart, Panel.SUPPLEMENT: _table},
    sentences={Passage.RESULTS: _tipping},
    reply=Reply("How were missing data handled?", _reply),
    rank=60,
)
