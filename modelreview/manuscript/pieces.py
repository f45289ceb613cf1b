"""A draft as paragraphs and tables, each with its place in the paper, whatever it was read from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from modelreview.errors import ReviewError

MOST_WORDS = 100_000
MOST_CHARACTERS = 10 * MOST_WORDS
MOST_COLUMNS = 63  # Word's own limit

Note = Literal["footnote", "endnote"]
Section = Literal["", "abstract", "introduction", "methods", "results", "discussion", "references", "end"]
_HEADINGS: dict[Section, str] = {
    "abstract": r"(?:structured )?abstract|summary|key points|zusammenfassung|résumé|resumen|resumo",
    "introduction": r"introduction|background|einleitung|introducción",
    "methods": r"(?:(?:materials?|patients|subjects|participants) (?:and|&) )?methods?"
    r"|methodology|methoden|m[ée]th?od[eo]s",
    "results": r"results(?: and discussion)?|findings|ergebnisse|résultats|resultados",
    "discussion": r"discussion|comment|conclusions?(?: and relevance)?|interpretation|diskussion|discusión",
    "references": r"references?(?: list| cited)?|bibliography|(?:literature|works) cited|literatur(?:verzeichnis)?"
    r"|r[ée]f[ée]rences|refer[eê]ncias|bibliograf[ií]a|bibliographie",
    "end": r"tables?(?: and figures)?|figures?(?: legends?| captions?)?|legends?"
    r"|appendix.*|supplement.*|acknowledge?ments?",
}
_HEADING = re.compile(
    r"(?i)[#\s]*(?:[0-9IVX]+[.)]?\s+)?(?:"
    + "|".join(f"(?P<{k}>{v})" for k, v in _HEADINGS.items())
    + r")\s*(?:[:.]\s*)?"
)
_OPENS_ABSTRACT = re.compile(r"(?i)\s*abstract\s*[:.—]")
_CLOSES_ABSTRACT = re.compile(r"(?i)\s*key ?words?\b")
CAPTION = re.compile(r"(?i)\s*(?:supplementary |e)?(?:tab(?:le|elle|leau|la)|fig(?:ure|\.))\s*[A-Z]?[0-9IVX]+\b")
_LONGEST_HEADING = 60
LONGEST_LABEL = 300  # characters of a caption, a header or a row's name that are read as a label


@dataclass(eq=False)
class Piece:
    """A paragraph, or the text of one cell."""

    text: str
    atoms: list[tuple[Any, str]] = field(default_factory=list, repr=False)  # the Word elements that spell it
    section: Section = ""
    note: Note | None = None  # the kind that it stands in; its one atom is then the note's mark in the text


@dataclass(eq=False)
class DraftTable:
    rows: list[list[Piece]]  # a merged cell stands in each column that it spans
    caption: str = ""


def pieces_of(part: Piece | DraftTable) -> list[Piece]:
    return [part] if isinstance(part, Piece) else list(dict.fromkeys(piece for row in part.rows for piece in row))


@dataclass(frozen=True, eq=False)
class Manuscript:
    parts: tuple[Piece | DraftTable, ...]  # without the list of references
    word_file: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(cls, parts: Iterable[Piece | DraftTable], word_file: bytes | None = None) -> "Manuscript":
        manuscript = cls(tuple(_in_sections(parts)), word_file)
        require_short(" ".join(piece.text for piece in manuscript.pieces))
        if any(
            len(row) > MOST_COLUMNS for part in manuscript.parts if isinstance(part, DraftTable) for row in part.rows
        ):
            raise ReviewError(f"A table has more than the limit of {MOST_COLUMNS} columns. Leave it out, or split it.")
        return manuscript

    @property
    def paragraphs(self) -> list[Piece]:
        return [part for part in self.parts if isinstance(part, Piece)]

    @property
    def pieces(self) -> list[Piece]:
        return [piece for part in self.parts for piece in pieces_of(part)]


def require_short(text: str) -> None:
    if len(text) > MOST_CHARACTERS or len(text.split()) > MOST_WORDS:
        raise ReviewError(
            f"The draft is longer than the limit of {MOST_WORDS:,} words or {MOST_CHARACTERS:,} characters. "
            "Check the paper and its supplement one at a time."
        )


def read_text(text: str) -> Manuscript:
    """Each line is a paragraph. Lines with tabs, as a table copied from Word has, or between bars, are a table."""
    require_short(text)
    parts: list[Piece | DraftTable] = []
    for is_table, lines in groupby(text.splitlines(), lambda line: "\t" in line or line.count("|") > 1):
        if is_table:
            rows = [re.split(r"[\t|]", line.removeprefix("|").removesuffix("|")) for line in lines]
            parts.append(DraftTable([list(map(Piece, row)) for row in rows if "".join(row).strip("-: ")]))
        else:
            parts += map(Piece, _unwrapped(lines))
    return Manuscript.of(parts)


def _unwrapped(lines: Iterable[str]) -> list[str]:
    """Text copied from a PDF or an e-mail breaks its lines in mid-sentence."""
    paragraphs: list[list[str]] = []
    last = ""
    for line in map(str.strip, lines):
        if line and len(last) > _LONGEST_HEADING and last[-1] not in ".?!" and not _HEADING.fullmatch(line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
        last = line
    return list(map(" ".join, paragraphs))


def _in_sections(parts: Iterable[Piece | DraftTable]) -> Iterator[Piece | DraftTable]:
    section: Section = ""
    in_abstract: list[str] = []  # the headings of a structured abstract, which the paper's own then repeat
    last = ""
    for part in parts:
        if isinstance(part, DraftTable):
            section = "end" if section == "references" and CAPTION.match(last) else section
            part.caption = (last if CAPTION.match(last) or not last.endswith(".") else "")[:LONGEST_LABEL]
            if section != "references" or max(map(len, part.rows), default=0) > 2:
                yield part
            continue
        if not part.text.strip():
            continue
        if part.note:  # it is no heading, and does not part a caption from its table
            part.section = section
            if section != "references":
                yield part
            continue
        heading: Any = (
            len(part.text) <= _LONGEST_HEADING and (found := _HEADING.fullmatch(part.text)) and found.lastgroup
        )
        if section == "abstract" and _is_subheading(heading, in_abstract):
            in_abstract.append(heading)
        elif heading:
            section = heading
        elif _OPENS_ABSTRACT.match(part.text):
            section = "abstract"
        elif section == "abstract" and _CLOSES_ABSTRACT.match(part.text):
            section = ""
        elif section == "references" and CAPTION.match(part.text):
            section = "end"
        elif section == "abstract":
            in_abstract.append("" if in_abstract or _is_like_a_heading(part.text) else "unstructured")
        elif section == "introduction" and _is_like_a_heading(part.text):
            section = ""
        part.section = section
        # A table's number and its title may stand on two lines.
        last = f"{last} {part.text}" if CAPTION.fullmatch(last.rstrip(".: ")) else part.text
        if section != "references":
            yield part


def _is_like_a_heading(text: str) -> bool:
    return len(text) <= _LONGEST_HEADING and not text.rstrip().endswith(".")


def _is_subheading(heading: str | None, earlier: list[str]) -> bool:
    is_over = heading in earlier or "discussion" in earlier or "unstructured" in earlier
    is_over = is_over or ("results" in earlier and heading != "discussion")
    return heading in ("introduction", "methods", "results", "discussion") and not is_over
