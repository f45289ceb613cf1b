"""The result of checking a draft: the counts, then what needs a look, then the rest."""

from modelreview import words
from modelreview.manuscript.checking import DraftCheck, context_of
from modelreview.report.blocks import Blocks, Callout, Fold, Grid, Heading, Paragraph

ENGLISH_ONLY = (
    "Numbers are read in any language; their labels, and claims such as “no effect”, in English only. "
    "Pictures and the bibliography are not read."
)
NOT_WRONG = "These are not wrong. They may be from another paper, or from an analysis that is not in this review."


def headline(check: DraftCheck) -> str:
    """41 numbers checked: 36 match, 2 need a look, 3 not found"""
    if not check.numbers:
        return "No numbers were found to check"
    matching = sum(each.status == "matches" for each in check.numbers)
    doubted = sum(each.needs_a_look for each in check.numbers)
    parts = [
        f"{matching:,} {'matches' if matching == 1 else 'match'}",
        f"{doubted:,} {'needs' if doubted == 1 else 'need'} a look" if doubted else "none needs a look",
    ]
    if others := len(check.numbers) - matching - doubted:
        parts.append(f"{others:,} not found")
    return f"{words.count(len(check.numbers), 'number')} checked: {', '.join(parts)}"


def summary_callout(check: DraftCheck) -> Callout:
    text = f"{words.count(len(check.claims), 'point')} of wording to check too." if check.claims else ""
    if check.remarks:
        return Callout(headline(check), text, "caution")
    is_whole = bool(check.numbers) and all(each.status == "matches" for each in check.numbers)
    return Callout(headline(check), text, "good" if is_whole else "neutral")


def detail_blocks(check: DraftCheck) -> Blocks:
    blocks: Blocks = []
    for remark in check.remarks:
        blocks.append(Heading(f"{remark.title}: {remark.quoted}" if remark.quoted else remark.title, 4))
        blocks += [Paragraph(remark.context, "quiet")] if remark.context else []
        blocks.append(Paragraph(remark.explanation))
    unknown = [each for each in check.numbers if each.status == "not_found" and not each.needs_a_look]
    if rows := tuple((each.quote.text, context_of(each.quote)) for each in unknown):
        grid = Grid("", ("In your draft", "Where"), rows)
        blocks.append(Fold(f"Not found in the review ({len(rows):,})", (Paragraph(NOT_WRONG), grid)))
    if rows := tuple((each.quote.text, each.explanation) for each in check.numbers if each.status == "matches"):
        blocks.append(Fold(f"Matching ({len(rows):,})", (Grid("", ("In your draft", "In the review"), rows),)))
    return [*blocks, Paragraph(ENGLISH_ONLY, "quiet")]


def draft_blocks(check: DraftCheck) -> Blocks:
    """For the terminal, which cannot fold away the numbers that need no look."""
    details = [block for block in detail_blocks(check) if not isinstance(block, Fold)]
    return [Heading("Your manuscript"), summary_callout(check), *details]
