"""The report in three parts: the manuscript, its supplement, and notes for the author."""

from collections.abc import Iterable

from modelreview import words
from modelreview.report.anonymity import anonymous
from modelreview.report.answer.curves import curve_figures
from modelreview.report.answer.scale import event_name
from modelreview.report.blocks import Block, Blocks, Figure, Grid, Heading, Paragraph
from modelreview.report.paper import tables
from modelreview.report.paper.analyses import OtherAnalyses
from modelreview.report.paper.captions import Captions
from modelreview.report.paper.consort import consort_grid
from modelreview.report.paper.disclosure import can_show_first_plan, discreet, withheld_estimates, withheld_notice
from modelreview.report.paper.flow import flow_figure
from modelreview.report.paper.limitations import limitations
from modelreview.report.paper.methods import methods
from modelreview.report.paper.outcomes import observed
from modelreview.report.paper.replies import replies
from modelreview.report.paper.results import abstract, rest_of_the_supplement, results
from modelreview.report.paper.sensitivity import sensitivity_figure, sensitivity_table
from modelreview.report.paper.software import software_grid
from modelreview.report.paper.standing import author_notes, standing_blocks
from modelreview.report.paper.strobe import strobe_grid
from modelreview.report.paper.supplement import diagnostics
from modelreview.report.paper.table_one import table_one
from modelreview.report.paper.tripod import tripod_blocks
from modelreview.report.prediction import External, external_blocks, prediction_exhibits, size_table
from modelreview.report.presentation import Panel, shown_in
from modelreview.report.study.decisions import decisions_grid, planned_beside_current
from modelreview.report.study.diagram import diagram_figure
from modelreview.report.study.flow import left_out_grid
from modelreview.report.view import View
from modelreview.reviewing import Review

PREFACE = (
    "The manuscript comes first, then its supplement, and last some notes that are not for submission. Text in square "
    "brackets is for you to complete. No patient is named, and no patient's values are listed."
)
MADE_FROM_THE_ANSWER = ("curves", "design", "further", "diagnostics")  # and so withheld with any of it


def paper_title(review: Review) -> str:
    answer = review.answer
    outcome = event_name(answer) if answer.naming.is_event_named else answer.outcome
    return {
        "effect": f"{words.capital(answer.labels(answer.plan.exposures))} and {outcome}: statistical report",
        "prediction": f"A prediction model for {outcome}: statistical report",
        "exploration": f"An exploratory analysis of {outcome}: statistical report",
    }[answer.plan.purpose]


def paper_blocks(review: Review, *, external: External | None = None) -> Blocks:
    """With no patient's ID or row-level value."""
    review = discreet(anonymous(review))
    others = OtherAnalyses(review)
    captions = _exhibits(View(review, public=True), external, others)
    view = View(review, public=True, cited=captions)
    return [
        Heading(paper_title(review), 1),
        *standing_blocks(review),
        *withheld_notice(review),
        *others.warnings(),
        Paragraph(PREFACE, "quiet"),
        Heading("Results, for the abstract"),
        *map(Paragraph, abstract(view, external)),
        Heading("Methods"),
        *map(Paragraph, methods(view, external)),
        *map(Paragraph, others.methods()),
        Heading("Results"),
        *map(Paragraph, results(view, external, captions)),
        *map(Paragraph, others.results(view)),
        *map(Paragraph, rest_of_the_supplement(captions)),
        Heading("Limitations, for the discussion"),
        *map(Paragraph, [*limitations(view, external), *others.limitations()]),
        Heading("Tables and figures"),
        *captions.blocks(supplementary=False),
        Heading("Supplement", 1),
        *captions.blocks(supplementary=True),
        Heading("Notes for the author, not for submission", 1),
        *author_notes(review),
        *(block for block in (external_blocks(external) if external else []) if not isinstance(block, Grid | Figure)),
        Heading("Reporting checklist"),
        *_checklist(view, external),
        *_checks(view),
    ]


def _exhibits(view: View, external: External | None, others: OtherAnalyses) -> Captions:
    review = view.review
    captions = Captions(" (exploratory)" if view.plan.purpose == "exploration" else "")
    main: dict[str, Iterable[Block | None]] = {
        "flow": [flow_figure(review)],
        "patients": [table_one(review)],
        "estimates": [others.table() or tables.estimates(review)],
        "prediction": prediction_exhibits(review, external),
        "curves": curve_figures(review, public=True) if review.fit.contrasts else [],
        "design": shown_in(Panel.MAIN, view),
    }
    supplementary: dict[str, Iterable[Block | None]] = {
        "diagram": [diagram_figure(review.cohort, public=True)],
        "decisions": [decisions_grid(review)],
        "left_out": [left_out_grid(review.cohort)],
        "coefficients": [tables.covariates(review)],
        "size": [size_table(review)],
        "sensitivity": [sensitivity_table(review), sensitivity_figure(review)],
        "planned": planned_beside_current(review, public=True) if can_show_first_plan(review) else [],
        **dict(others.supplement()),
        "further": shown_in(Panel.SUPPLEMENT, view),
        "diagnostics": diagnostics(view),
        "software": [software_grid(review)],
    }
    left_out = MADE_FROM_THE_ANSWER if withheld_estimates(review) else ()
    for key, blocks in (main | supplementary).items():
        if key not in left_out:
            captions.add(key, blocks, supplementary=key in supplementary)
    return captions


def _checks(view: View) -> Blocks:
    """The replies quote counts of events, and which checks could be made depends on them."""
    if withheld_estimates(view.review) or observed(view.review).withholds():
        return []
    return [Heading("Replies to reviewers"), *replies(view), Heading("What was checked"), tables.checks(view.review)]


def _checklist(view: View, external: External | None) -> Blocks:
    if view.plan.purpose == "prediction":
        return tripod_blocks(view.review, external)
    return [consort_grid(view) if view.answer.compares_randomised_arms else strobe_grid(view)]
