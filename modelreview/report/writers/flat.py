"""What every writer needs: blocks with nothing folded away, and text with nothing hidden in it."""

import re
from collections.abc import Iterable, Iterator

from modelreview import words
from modelreview.report.blocks import Block, Bullets, Callout, Card, Deferred, Figure, Fold, Grid, Heading, Paragraph

Flat = Heading | Paragraph | Callout | Bullets | Grid | Figure

# Bracketed words that only the author can fill in.
FOR_THE_AUTHOR = re.compile(r"(\[[A-Za-z][^\[\] ]* [^\[\]]*\])")
# Control codes, marks that reverse the direction of text, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
_NUMERIC = re.compile(r"[<>−-]?[\d.,/]+(?:%| .{0,32})?|[–—*]?|Reference|not estimable")


def inert(text: str) -> str:
    """On one line, with each control code shown as a replacement mark."""
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def flatten(blocks: Iterable[Block]) -> Iterator[Flat]:
    for block in blocks:
        if isinstance(block, Fold):
            yield Heading(block.title, 3)
            yield from flatten(block.blocks)
        elif isinstance(block, Deferred):
            yield from flatten(block.build())
        elif isinstance(block, Card):
            yield Heading(f"{block.finding.status}: {block.finding.title}", 3)
            explained = words.listing(f"“{title}”" for title in block.finding.explains)
            parts = block.parts | ({"What else this explains": f"{explained}."} if explained else {})
            yield Bullets(tuple(f"{words.stopped(lead)} {text}" for lead, text in parts.items()))
        else:
            yield block


def numeric_columns(grid: Grid) -> list[bool]:
    """Which columns hold figures, and so are set flush right."""
    return [
        place > 0 and any(cells) and sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells) >= 0.7 * len(cells)
        for place, (_, *cells) in enumerate(zip(grid.headers, *grid.rows, strict=True))
    ]
