"""Step 7: the verdict, the stress tests and the cards."""

from modelreview.report.answer.analyses import overview
from modelreview.report.steps.advice import advice_blocks, verdict_blocks
from modelreview.report.study.decisions import planned_beside_current
from modelreview.ui import blocks, cards, frame, history, steps, text, verdict
from modelreview.ui.forms import analyses, downloads, external

with frame.page(steps.ADVICE) as work:
    review = work.analysis.review
    if any(decision.after_results for decision in review.plan.decisions):
        text.say("With your decisions applied. They are listed below the findings, where each can be undone.", "quiet")
    advice = work.analysis.once("advice", lambda: advice_blocks(review), "Refitting the model under every doubt…")
    verdict.draw(work)
    external.recall(work)
    blocks.show(work, "overview", lambda: overview(review), "Checking your other analyses…")
    cards.draw(work, advice[len(verdict_blocks(review)) :], "advice")
    if any(card.rows and card.level.is_alarm for card in review.cards):
        downloads.offer_queries(work)
    history.decisions(work)
    blocks.show(work, "beside", lambda: planned_beside_current(review))
    analyses.invite(work)
