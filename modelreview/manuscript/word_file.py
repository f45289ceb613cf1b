"""A Word draft, read in memory as it would be with every tracked change accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from modelreview.errors import ReviewError
from modelreview.manuscript.pieces import MOST_COLUMNS, DraftTable, Manuscript, Note, Piece, pieces_of
from modelreview.tables import signatures
from modelreview.tables.limits import MEGABYTE

MOST_BYTES = 50 * MEGABYTE
MOST_UNPACKED_BYTES = 250 * MEGABYTE
MOST_XML_BYTES = 30 * MEGABYTE  # parsed, it takes ten times as much
MOST_LINES = 30  # of a cell that stands for several rows

SAVE_AS_DOCX = "Open it in Word and save it as a Word Document (.docx), or paste its text."
_OLD_WORD = b"\xd0\xcf\x11\xe0"
PARAGRAPH, RUN, TEXT, TEXT_BOX, _TABLE, _VALUE = map(qn, ("w:p", "w:r", "w:t", "w:txbxContent", "w:tbl", "w:val"))
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy, for old readers
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_MARKS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_SYMBOLS = {"2D": "−", "B1": "±", "D7": "·", "3C": "<", "3D": "=", "3E": ">", "A3": "≤", "B3": "≥", "62": "β"}
_RESULT = re.compile(r"(?i)\s*(?![89][059] ?%[ -]?C)(?:[-−–]?[.,]?[0-9]|ref)")
_NOTES: dict[str, Note] = {qn("w:footnoteReference"): "footnote", qn("w:endnoteReference"): "endnote"}
_CITATION = re.compile(r"(?i)\b(?:19|20)[0-9]{2}(?: [a-z]{3}(?: [0-9]+)?)?; ?[0-9]+ ?[(:]|\bdoi\b")
_RAISED = str.maketrans("0123456789-−–,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻˒")


def require_small(size: int) -> None:
    if size > MOST_BYTES:
        raise ReviewError(
            f"The draft is larger than the limit of {MOST_BYTES // MEGABYTE} MB. Save a copy without its pictures."
        )


def read_word(data: bytes) -> Manuscript:
    return manuscript_of(open_word(data), data)


def manuscript_of(document: Document, data: bytes) -> Manuscript:
    return Manuscript.of(_with_notes(_parts(document.element.body), _notes(document)), data)


def _notes(document: Document) -> dict[tuple[str, str], Any]:
    """Each footnote and endnote, under the tag and the ID of its mark."""
    found: dict[tuple[str, str], Any] = {}
    for link in document.part.rels.values():
        if link.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES) and not link.is_external:
            try:
                found |= {
                    (f"{note.tag}Reference", note.get(qn("w:id"))): note for note in parse_xml(link.target_part.blob)
                }
            except SyntaxError:
                raise signatures.damaged() from None
    return found


def _with_notes(parts: Iterator[Piece | DraftTable], notes: dict[tuple[str, str], Any]) -> Iterator[Piece | DraftTable]:
    """A note follows the paragraph or table that has its mark. One that cites a paper belongs to the references."""
    for part in parts:
        yield part
        for mark in (atom for piece in pieces_of(part) for atom, _ in piece.atoms if atom is not None):
            if mark.tag not in _NOTES or (note := notes.pop((mark.tag, mark.get(qn("w:id"))), None)) is None:
                continue
            for own in _parts(note):
                for piece in pieces_of(own):
                    piece.atoms, piece.note = [(mark, piece.text)], _NOTES[mark.tag]
                if not (isinstance(own, Piece) and _CITATION.search(own.text)):
                    yield own


def open_word(data: bytes) -> Document:
    require_small(len(data))
    if data.startswith(_OLD_WORD):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise signatures.password_protected()
        raise ReviewError(f"The draft is in an old format, such as .doc. {SAVE_AS_DOCX}")
    if not data.startswith(signatures.ZIP):
        raise ReviewError(f"The draft is {'not a .docx file' if data else 'empty'}. {SAVE_AS_DOCX}")
    try:
        _require_readable(zipfile.ZipFile(io.BytesIO(data)))
        document = docx.Document(io.BytesIO(data))
        is_locked = document.settings.element.xpath(
            "w:documentProtection[@w:edit='readOnly' or @w:edit='forms']"
            "[@w:enforcement='1' or @w:enforcement='true' or @w:enforcement='on']"
        )
        if document.element.body is None:
            raise signatures.damaged()
    except (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, NotImplementedError, OpcError):
        raise signatures.damaged() from None
    except (KeyError, ValueError, AttributeError):  # what python-docx raises for a package of another kind
        raise ReviewError(f"The draft is damaged, or is not an ordinary .docx file. {SAVE_AS_DOCX}") from None
    if is_locked:
        raise ReviewError(
            "The draft is protected against changes, so it can take no comments. In Word, choose Review, "
            "Restrict Editing, Stop Protection, and save a copy."
        )
    return document


def _require_readable(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise signatures.password_protected()
    markup = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if markup > MOST_XML_BYTES or sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
        raise ReviewError(
            f"The draft unpacks to more than the limit of {MOST_XML_BYTES // MEGABYTE} MB of text and formatting, or "
            f"{MOST_UNPACKED_BYTES // MEGABYTE} MB in all. Check the paper and its supplement one at a time."
        )


def _within(element: Any, *tags: str) -> Iterator[Any]:
    """The nearest descendants with these tags, through content controls and insertions."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _property(element: Any, *path: str) -> Any:
    for tag in path:
        if (element := next(element.iterchildren(qn(tag)), None)) is None:
            break
    return element


def _setting(element: Any, *path: str) -> str | None:
    return None if (found := _property(element, *path)) is None else str(found.get(_VALUE, "1"))


def _parts(container: Any) -> Iterator[Piece | DraftTable]:
    atoms: list[tuple[Any, str]] = []
    for element in _within(container, PARAGRAPH, _TABLE):
        if element.tag == _TABLE:
            yield from _tables(element)
        elif "bibliography" not in (_setting(element, "w:pPr", "w:pStyle") or "").lower():
            atoms += _atoms(element)
            if _property(element, "w:pPr", "w:rPr", "w:del") is None:  # else it runs on into the next paragraph
                yield _piece(atoms)
                atoms = []
            for box in _within(element, TEXT_BOX):
                yield from _parts(box)
    yield _piece(atoms)


def _piece(atoms: list[tuple[Any, str]]) -> Piece:
    return Piece("".join(text for _, text in atoms), atoms)


def _atoms(paragraph: Any) -> Iterator[tuple[Any, str]]:
    for run in _within(paragraph, RUN, qn("m:oMath")):
        if run.tag != RUN:
            yield run, "".join(each.text or "" for each in _within(run, qn("m:t")))
            continue
        if _setting(run, "w:rPr", "w:vanish") in ("1", "true", "on"):
            continue
        is_raised = _setting(run, "w:rPr", "w:vertAlign") == "superscript"  # a citation is no further digit
        for child in run:
            if child.tag == TEXT:
                yield child, (child.text or "").translate(_RAISED if is_raised else {})
            elif child.tag == qn("w:sym"):
                yield child, _SYMBOLS.get(child.get(qn("w:char"), "")[-2:].upper(), " ")
            elif child.tag in _MARKS:
                yield child, _MARKS[child.tag]
            elif child.tag in _NOTES:
                yield child, ""


def _tables(table: Any) -> Iterator[Piece | DraftTable]:
    """The table, and then any that stand in its cells. A table of one column is only a frame around text."""
    kept = [row for row in _within(table, qn("w:tr")) if _property(row, "w:trPr", "w:del") is None]
    cells = [list(_within(row, qn("w:tc"))) for row in kept]
    if all(len(row) <= 1 for row in cells):
        yield from (part for row in cells for cell in row for part in _parts(cell))
        return
    rows, inner = [], []
    for row, own in zip(kept, cells, strict=True):
        stacks: list[list[Piece]] = [[]]
        widths = [_columns(_setting(row, "w:trPr", "w:gridBefore") or "0")]
        for cell in own:
            parts = list(_parts(cell))
            inner += [part for part in parts if isinstance(part, DraftTable)]
            stacks.append([line for part in parts[:-1] if isinstance(part, Piece) for line in _lines(part)])
            widths.append(max(_columns(_setting(cell, "w:tcPr", "w:gridSpan") or "1"), 1))
        for pieces in _unstacked(stacks):
            rows.append([piece for piece, width in zip(pieces, widths, strict=True) for _ in range(width)])
    yield DraftTable(rows)
    yield from inner


def _lines(paragraph: Piece) -> list[Piece]:
    lines: list[list[tuple[Any, str]]] = [[]]
    for atom in paragraph.atoms:
        if atom[0].tag == qn("w:br"):
            lines.append([])
        else:
            lines[-1].append(atom)
    return list(map(_piece, lines))


def _unstacked(stacks: list[list[Piece]]) -> list[list[Piece]]:
    """One row, or several where the author has typed a line in each cell for each category."""
    first, *others = [lines for lines in stacks if any(line.text for line in lines)] or [[]]
    results = max((sum(bool(_RESULT.match(line.text)) for line in lines) for lines in others), default=0)
    if not 2 <= results <= sum(bool(line.text) for line in first) or max(map(len, stacks)) > MOST_LINES:
        spaced = ([atom for line in lines if line.text for atom in [(None, " "), *line.atoms]] for lines in stacks)
        return [[_piece(atoms[1:]) for atoms in spaced]]
    depth, columns = max(map(len, stacks)), []
    for lines in stacks:
        blanks = [Piece("") for _ in range(depth - len(lines))]
        is_under_heading = lines is not first and len(lines) > 1 and lines[0].text
        columns.append(blanks + lines if is_under_heading else lines + blanks)
    return list(map(list, zip(*columns, strict=True)))


def _columns(setting: str) -> int:
    return min(int(setting), MOST_COLUMNS) if setting.isdecimal() else 1
