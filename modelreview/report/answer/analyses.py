"""Several analyses side by side: what sets each apart, and their verdicts."""

from dataclasses import replace

from modelreview import secondary, words
from modelreview.advice.weighting import WEIGHTS
from modelreview.decisions import Restriction
from modelreview.report.answer import scale
from modelreview.report.blocks import Blocks, Grid
from modelreview.reviewing import Review, SecondaryReview


def every_analysis(review: Review) -> list[SecondaryReview]:
    return [SecondaryReview(secondary.PRIMARY, None, review), *review.secondary]


def population(review: Review) -> str:
    """What narrows this analysis alone, if anything."""
    own = [
        entry.decision.condition(replace(entry.wording, public=True))
        for entry in review.cohort.record
        if isinstance(entry.decision, Restriction) and entry.decision.only_here and entry.decision.is_applied
    ]
    return words.listing(map(words.lower, own), len(own))


def adjustment(review: Review) -> str:
    plan = review.cohort.plan
    names = [review.answer.label(name) for name in (*plan.covariates, *plan.strata)]
    return words.listing(names, len(names))


def weighting(review: Review) -> str:
    return WEIGHTS[review.cohort.plan.adjustment] if review.fit.design.weighting else ""


def overview(review: Review) -> Blocks:
    """Empty for a review of one analysis."""
    if not review.secondary:
        return []
    rows, asked = [], {each.review.cohort.plan.exposures for each in every_analysis(review) if each.review}
    for each in every_analysis(review):
        if not (own := each.review):
            rows.append((each.name, "", "", f"It cannot be fitted. {each.refusal}"))
            continue
        exposures = own.cohort.plan.exposures
        by = f" by {own.answer.labels(exposures)}" if exposures and len(asked) > 1 else ""
        parts = [words.capital(own.answer.outcome) + by, adjustment(own) and f"adjusted for {adjustment(own)}"]
        parts.append(weighting(own) and f"by {weighting(own)}")
        question = ", ".join(filter(None, [*parts, population(own) and f"only if {population(own)}"]))
        answers = (
            f"{words.capital(own.answer.quantity(which))}: {scale.cell(own.answer, estimate)}"
            for which, estimate in enumerate(own.answer.estimates)
        )
        why = [own.verdict.reason] if own.needs_action else [doubt.text for doubt in own.verdict.doubts]
        rows.append((each.name, question, "; ".join(answers), " ".join([own.verdict.headline, *why])))
    note = "Each analysis has its own checks. With several outcomes, one of them may look striking by chance."
    return [Grid("All your analyses", ("Analysis", "Question", "Answer (95% CI)", "Verdict"), tuple(rows), note)]
