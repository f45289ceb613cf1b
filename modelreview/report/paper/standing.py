"""What must be said before any result: open alarms, decisions that were not applied, and an exploration."""

from collections.abc import Collection

from modelreview import words
from modelreview.advice import Finding, Level
from modelreview.report.blocks import Blocks, Bullets, Callout
from modelreview.report.steps.advice import verdict_blocks
from modelreview.reviewing import Review

EXPLORATORY = (
    "No hypothesis was tested. The associations are questions for new data, and their p-values are descriptive."
)


def alarms(review: Review, topics: Collection[str] | None = None) -> list[Finding]:
    return [f for f in review.findings if f.level.is_alarm and (topics is None or f.topic in topics)]


def declared(review: Review, topics: Collection[str] | None = None) -> list[Finding]:
    return [f for f in review.findings if f.declared and (topics is None or f.topic in topics)]


def author_notes(review: Review) -> Blocks:
    if not (below := review.cohort.plan.suppress_below):
        return [] if alarms(review) else verdict_blocks(review)
    text = (
        f"Counts below {below} are withheld, with the estimates, percentages and figures that would give one back, and "
        "a total that holds one is given as a range. The verdict may quote such an estimate, so read it in step 7. "
        "Anything that you add from the screen, or publish from the same data, needs its own check."
    )
    if review.cohort.plan.purpose == "prediction":
        text += " The model's equation is given whole, so merge any category that Table 1 withholds."
    return [Callout("Small counts", text, "caution")]


def standing_blocks(review: Review) -> Blocks:
    blocks: Blocks = []
    if found := alarms(review):
        grave = any(finding.level is Level.FIX or finding.topic == "data" for finding in found)
        text = "The numbers in this report were worked out with the following unsettled. Mend it or declare it."
        blocks += [
            Callout(
                f"{words.count(len(found), 'alarm is', 'alarms are')} open", text, "danger" if grave else "caution"
            ),
            Bullets(tuple(f"{finding.level.reads}: {finding.title}." for finding in found)),
        ]
    if review.cohort.plan.purpose == "exploration":
        blocks.append(Callout("This analysis is exploratory", EXPLORATORY, "caution"))
    return blocks
