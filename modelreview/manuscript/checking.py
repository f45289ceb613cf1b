"""A whole draft held against a review."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from modelreview.errors import ReviewError
from modelreview.manuscript.catalogue import Catalogue
from modelreview.manuscript.cells import quotes_of
from modelreview.manuscript.claims import Claim, claims_in
from modelreview.manuscript.judging import Judged, Status, judge
from modelreview.manuscript.pieces import CAPTION, Manuscript
from modelreview.manuscript.quotes import Quote, Span
from modelreview.model.threads import single_threaded
from modelreview.report.anonymity import anonymous
from modelreview.report.paper import paper_blocks
from modelreview.report.prediction import External
from modelreview.reviewing import Review

MOST_NUMBERS = 5000
TITLES: dict[Status, str] = {
    "matches": "Matches",
    "differs": "Differs from the review",
    "inconsistent": "Disagrees with itself",
    "not_found": "Not found in the review",
}


@dataclass(frozen=True)
class Remark:
    """One place that needs a look."""

    place: Span
    title: str
    quoted: str  # the number, or the words of the claim
    context: str  # its sentence, or its place in a table
    explanation: str

    @property
    def comment(self) -> str:
        """One on a note stands at the note's mark, so it must say which words it means."""
        where = f", in this {note}: {self.quoted}" if (note := self.place.piece.note) and self.quoted else ""
        return f"{self.title}{where}. {self.explanation}"


@dataclass(frozen=True, eq=False)
class DraftCheck:
    manuscript: Manuscript
    numbers: tuple[Judged, ...]  # in the draft's order
    claims: tuple[Claim, ...]

    @cached_property
    def remarks(self) -> tuple[Remark, ...]:
        numbers = [
            Remark(each.quote.place, TITLES[each.status], each.quote.text, context_of(each.quote), each.explanation)
            for each in self.numbers
            if each.needs_a_look
        ]
        claims = [
            Remark(c.place, "Check the wording", _text(c), c.sentence, f"{c.explanation} Source: {c.source}")
            for c in self.claims
        ]
        return (*numbers, *claims)

    def to_dict(self) -> dict[str, Any]:
        numbers = [
            {
                "text": each.quote.text,
                "status": each.status,
                "needs_a_look": each.needs_a_look,
                "slip": each.slip,
                "explanation": each.explanation,
                "context": context_of(each.quote),
            }
            for each in self.numbers
        ]
        claims = [
            {"text": _text(c), "kind": c.kind, "explanation": c.explanation, "source": c.source, "context": c.sentence}
            for c in self.claims
        ]
        return {"manuscript": numbers, "manuscript_claims": claims}


def _text(claim: Claim) -> str:
    return claim.place.piece.text[claim.place.start : claim.place.end] if claim.sentence else ""


def context_of(quote: Quote) -> str:
    if not (cell := quote.cell):
        return f"In the {note}s: {quote.sentence}" if (note := quote.place.piece.note) else quote.sentence
    table = caption[0].strip() if (caption := CAPTION.match(cell.table.caption)) else "A table"
    places = {"row": cell.label, "column": cell.header.replace(" | ", ", ")}
    return ", ".join([table, *(f"{kind} “{name}”" for kind, name in places.items() if name)])


@single_threaded()
def check_draft(review: Review, manuscript: Manuscript, *, external: External | None = None) -> DraftCheck:
    """Everything is said of the anonymous review, so no comment can name a patient."""
    quotes = list(islice(quotes_of(manuscript), MOST_NUMBERS + 1))
    if len(quotes) > MOST_NUMBERS:
        raise ReviewError(f"The draft has more than the limit of {MOST_NUMBERS:,} results. Check it in parts.")
    review = anonymous(review)
    text = " ".join(piece.text for piece in manuscript.pieces)
    others = {each.name: anonymous(each.review) for each in review.secondary if each.review}
    catalogue = Catalogue({"": review} | others, paper_blocks(review, external=external), text)
    return DraftCheck(manuscript, tuple(judge(quotes, catalogue)), tuple(claims_in(manuscript, quotes, catalogue)))
