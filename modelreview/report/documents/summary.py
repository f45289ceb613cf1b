"""A review in brief, for a terminal or a notebook."""

from collections.abc import Sequence

from modelreview import words
from modelreview.advice import Level
from modelreview.checks.subgroups import Subgroups
from modelreview.cohort.sizes import rows_used
from modelreview.report.answer.analyses import overview
from modelreview.report.answer.stress import sensitivity_grid
from modelreview.report.blocks import Blocks, Bullets, Card, Heading, Paragraph
from modelreview.report.checks.subgroups import subgroup_grid
from modelreview.report.paper import tables
from modelreview.report.prediction import prediction_blocks
from modelreview.report.steps.advice import verdict_blocks
from modelreview.report.study.decisions import planned_beside_current
from modelreview.report.study.question import question_sentence
from modelreview.report.view import View
from modelreview.reviewing import Review


def summary_blocks(review: Review, notes: Sequence[str] = ()) -> Blocks:
    cohort, fit = review.cohort, review.fit
    used = f"{words.capital(fit.estimator.title)}; {rows_used(cohort)}."
    if event := fit.design.outcome.event:
        used += f" The event is “{event}” ({fit.design.outcome.events:,})."
    blocks: Blocks = [Heading(question_sentence(cohort)), Paragraph(used)]
    if remarks := (*notes, *(entry.text() for entry in cohort.record)):
        blocks.append(Bullets(remarks))
    blocks += [*verdict_blocks(review), *filter(None, [tables.estimates(review)])]
    blocks += overview(review)
    if subgroups := review.evidence.get(Subgroups):
        blocks.append(subgroup_grid(View(review), subgroups))
    blocks += [*prediction_blocks(review), *planned_beside_current(review)]
    if review.stress_tests:
        blocks.append(sensitivity_grid(review))
    blocks += map(Card, review.cards)
    if unchecked := [finding for finding in review.findings if finding.level is Level.UNCHECKED]:
        blocks += [Heading(Level.UNCHECKED.reads, 3), Bullets(tuple(f"{f.title}. {f.saw}" for f in unchecked))]
    clear = [finding for finding in review.findings if finding.level is Level.CLEAR]
    for status in dict.fromkeys(finding.status for finding in clear):
        blocks += [Heading(status, 3), Paragraph("; ".join(f.title for f in clear if f.status == status) + ".")]
    return blocks
