"""What else a paper must leave out once a count is withheld, because it would give that count back.

A ratio beside the totals fixes the cells of its table. Adjusting is little protection, since the width of the
interval is set by the smallest cell. So a comparison goes with its counts, and then so does all that is made from it.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelreview import words
from modelreview.advice import Finding
from modelreview.advice.finding import IN_METHODS
from modelreview.advice.verdict import Verdict
from modelreview.arrays import Floats, Mask
from modelreview.checks.matched_sets import SetCounts
from modelreview.errors import ReviewError
from modelreview.model.cumulative_logit import Ordinal
from modelreview.model.design import Design
from modelreview.report.blocks import Blocks, Callout
from modelreview.report.groups import groups_of
from modelreview.report.paper.outcomes import observed
from modelreview.reviewing import Review


def withheld_estimates(review: Review) -> set[int]:
    """The places, among the answer's estimates, of those that rest on a withheld count."""
    if not review.cohort.plan.suppress_below:
        return set()
    seen, sets = observed(review), review.evidence.get(SetCounts)
    few = {name for name, count in sets.discordant.items() if review.cohort.counts.hides(count)} if sets else set()
    return {which for which, c in enumerate(review.fit.contrasts) if c.variable in few or seen.is_betrayed_by(c)}


def can_show_first_plan(review: Review) -> bool:
    with suppress(ReviewError):  # the table then says that it cannot be fitted
        return not any(each and withheld_estimates(each) for each in (review, review.first_planned))
    return True


def has_few(review: Review, design: Design, marked: Mask) -> bool:
    """Whether any group that a chart would compare has a small count of the marked rows."""
    counts = review.cohort.counts
    if not counts.below:
        return False
    groups = [
        rows
        for name in review.answer.exposures & design.variables.keys()
        for rows in groups_of(review.cohort.naming, design.variables[name], design.values[name]).values()
    ]
    return counts.hides(int(marked.sum()), *(int((marked & rows).sum()) for rows in groups))


def has_few_by(review: Review, design: Design, horizon: float | None) -> bool:
    """A risk at a horizon, times the size of its group, is about the number of events by then."""
    time = design.outcome.time
    if horizon is None or time is None:
        return False
    return has_few(review, design, (design.outcome.y > 0) & (time <= horizon))


def has_a_rare_grade(review: Review) -> bool:
    """The odds ratios at two neighbouring cuts of the scale would then give its count."""
    design = review.fit.design
    grades: Floats = np.unique(design.outcome.y) if isinstance(design.outcome, Ordinal) else np.empty(0)
    return any(has_few(review, design, design.outcome.y == grade) for grade in grades)


@dataclass(frozen=True, eq=False, repr=False)
class Discreet(Review):
    """The same review, less the findings' sentences and refits that could give a withheld count back."""

    whole: Review

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        all_tell = bool(withheld_estimates(self.whole))
        return tuple(self._discreet(finding, all_tell) for finding in self.whole.findings)

    @cached_property
    def verdict(self) -> Verdict:
        return self.whole.verdict

    def _discreet(self, finding: Finding, all_tell: bool) -> Finding:
        if self._parts_tell(finding):
            return replace(finding, paper="", limitation="", refits=())
        if all_tell:
            return replace(finding, paper=finding.paper if finding.topic in IN_METHODS else "", limitation="")
        return finding

    def _parts_tell(self, finding: Finding) -> bool:
        """Of the estimates for each cut or period. One that rests on n events has a variance of at least 1 / n."""
        parts = [each for refit in finding.refits if refit.is_of_a_part for each in refit.estimates if each.exists]
        most_hidden = (self.cohort.counts.below or 1) - 1
        is_thin = self.answer.effect.is_ratio and any(each.se**2 * most_hidden >= 1 for each in parts)
        return is_thin or (bool(parts) and has_a_rare_grade(self.whole))


def discreet(review: Review) -> Review:
    return Discreet(review.table, review.plan, review.evidence, review) if review.cohort.counts.below else review


def withheld_notice(review: Review) -> Blocks:
    if not (places := sorted(withheld_estimates(review))):
        return []
    names = words.listing((review.fit.contrasts[which].phrase for which in places), 4)
    text = (
        f"You asked to withhold counts below {review.cohort.counts.below}. A reader could work one out from the "
        f"estimate for {names}, so that is left out, with the figures and replies that follow from it. Merge the "
        "small group with another in step 4, or ask your registry whether you may copy the estimate from step 5."
    )
    return [Callout("An estimate is withheld", text, "caution")]
