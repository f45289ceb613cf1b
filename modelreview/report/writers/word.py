"""Blocks as a Word document, with real tables and figures at print resolution."""

import io
import math
import re
from collections.abc import Iterable
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from modelreview import words
from modelreview.progress import tracked
from modelreview.report.blocks import INDENT, Block, Bullets, Callout, Figure, Grid, Heading
from modelreview.report.writers.flat import FOR_THE_AUTHOR, flatten, inert, numeric_columns
from modelreview.report.writers.images import inches_wide, to_png

TEXT_INCHES = 6.3
FIGURE_INCHES = (6.1, 7.5)  # the most that fits on a page with its legend
FIGURE_PPI = 201  # 300 once a figure of the usual width is shrunk to the page; drawing time grows with its square
FIGURE_SHRINK = 0.8  # a chart is drawn for a screen, where its lettering is larger than a page needs
LETTERS_ACROSS, CELL_MARGINS, LONGEST_WORD = 100, 3, 20  # in letters of a table's text
# In those letters too, for the broad typeface that stands in where Arial is not installed.
NARROW, BROAD = dict.fromkeys("fijlrtI.,:;'()/-\u00a0", 0.75), dict.fromkeys("mwMW%<>=+−±≤≥×", 1.85)
LETTER_WIDTHS, CAPITAL, SMALL = {**NARROW, **BROAD, INDENT: 2.0}, 1.45, 1.27
BOLD = 1.14  # times as wide
P_VALUE = re.compile(r"\bp ([=<>]) (?=0\.)")  # kept on one line
INTERVAL = re.compile(r"\(−?[\d.,]+ to −?[\d.,]+\)")
SHORT_TABLE_ROWS = 20  # up to this many are kept on one page
# A look-up by name reads every style in the document.
STYLE_IDS = {name: "".join(name.split()) for name in ("Normal", "Note", "Caption", "List Bullet", "Table Text")}
FILLS = {"good": "E8F3E9", "caution": "FFF4DE", "danger": "FBE9E7", "neutral": "F0F2F4"}


def to_word(blocks: Iterable[Block], title: str) -> bytes:
    document = _blank(inert(title))
    for block in tracked(list(flatten(blocks)), "Writing the report"):
        if isinstance(block, Heading):
            starts_a_page = block.level == 1 and bool(document.paragraphs)
            document.add_heading(inert(block.text), block.level).paragraph_format.page_break_before = starts_a_page
        elif isinstance(block, Callout):
            _callout(document, block)
        elif isinstance(block, Bullets):
            for item in block.items:
                _prose(document, item, "List Bullet")
        elif isinstance(block, Grid):
            _table(document, block)
        elif isinstance(block, Figure):
            _figure(document, block)
        else:
            _prose(document, block.text, "Note" if block.tone == "quiet" else "Normal")
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _blank(title: str) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments, about.language = title[:255], "", "", "en-GB"
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)

    styles: Any = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Arial", Pt(10.5)
    styles["Normal"].paragraph_format.space_after = Pt(8)
    styles["Normal"].element.rPr.append(_xml("lang", val="en-GB"))
    for name, size in {"Heading 1": 18, "Heading 2": 14, "Heading 3": 11.5, "Caption": 10}.items():
        styles[name].element.rPr._remove_rFonts()  # so that it takes the body's typeface
        styles[name].font.size, styles[name].font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        styles[name].paragraph_format.space_before, styles[name].paragraph_format.space_after = Pt(size), Pt(4)
    for name, (before, after) in {"Note": (4, 10), "Table Text": (2, 2)}.items():
        style = styles.add_style(name, styles["Normal"].type)
        style.base_style, style.font.size = styles["Normal"], Pt(9)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1

    footer = page.footer.paragraphs[0]
    footer.style = styles["Note"]
    footer.add_run(f"{title}  |  page ")
    footer._p.append(_xml("fldSimple", instr="PAGE"))
    return document


def _xml(tag: str, *children: Any, **attributes: str) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    element.extend(children)
    return element


def _prose(document: Document, text: str, style: str) -> None:
    _write(_paragraph(document, style), text)


def _paragraph(document: Document, style: str) -> Any:
    paragraph = document.add_paragraph()
    paragraph._p.style = STYLE_IDS[style]
    return paragraph


def _write(paragraph: Any, text: str, *, bold: bool = False) -> None:
    """What only the author can fill in is highlighted, so that it is not submitted by mistake."""
    for place, part in enumerate(FOR_THE_AUTHOR.split(P_VALUE.sub("p\u00a0\\1\u00a0", inert(text)))):
        run = paragraph.add_run(part)
        if bold:
            run.bold = True
        if place % 2:
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW


def _callout(document: Document, callout: Callout) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_together = True
    paragraph._p.get_or_add_pPr().append(_xml("shd", val="clear", color="auto", fill=FILLS[callout.tone]))
    paragraph.add_run(inert(callout.headline)).bold = True
    paragraph.add_run(f"\n{inert(callout.text)}" if callout.text else "")


def _table(document: Document, grid: Grid) -> None:
    if grid.caption:
        _write(caption := _paragraph(document, "Caption"), grid.caption)
        caption.paragraph_format.keep_with_next = True
    lines = [list(map(_unbroken, line)) for line in (grid.headers, *grid.rows)]
    if sum(_least_widths(lines)) > LETTERS_ACROSS:  # an interval may then wrap, so that no number does
        lines = [list(line) for line in (grid.headers, *grid.rows)]
    table = document.add_table(0, len(grid.headers))
    table.autofit = False
    for column, width in zip(table.columns, _widths(lines), strict=True):
        column.width = Inches(width)
    numeric = numeric_columns(grid)
    is_short = len(lines) <= SHORT_TABLE_ROWS
    # python-docx is slow to format a row, so those in between are copies of one.
    blank = cache(partial(_blank_row, table, numeric))
    for place, texts in enumerate(lines):
        is_header, is_last = place == 0, place == len(lines) - 1
        stays_with_next = bool(grid.note) if is_last else is_header or is_short
        table._tbl.append(row := deepcopy(blank(is_header, is_last, stays_with_next)))
        for element, text in zip(list(row.iter(qn("w:p"))), texts, strict=True):
            paragraph = Paragraph(element, table)
            _write(paragraph, text.removeprefix(INDENT), bold=is_header)
            if text.startswith(INDENT):  # so that a second line is indented too
                paragraph.paragraph_format.left_indent = Pt(9)
    _prose(document, grid.note, "Note")


def _blank_row(table: Any, numeric: Iterable[bool], is_header: bool, is_last: bool, stays_with_next: bool) -> Any:
    row = table.add_row()
    row._tr.get_or_add_trPr().extend([_xml("cantSplit"), *([_xml("tblHeader")] if is_header else [])])
    for cell, right in zip(row.cells, numeric, strict=True):
        rules = [_rule("top", strong=True)] if is_header else []
        cell._tc.get_or_add_tcPr().append(_xml("tcBorders", *rules, _rule("bottom", strong=is_last or is_header)))
        paragraph = cell.paragraphs[0]
        paragraph._p.style = STYLE_IDS["Table Text"]
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
        paragraph.paragraph_format.keep_with_next = stays_with_next
    table._tbl.remove(row._tr)
    return row._tr


def _rule(side: str, *, strong: bool) -> Any:
    return _xml(side, val="single", sz="8" if strong else "2", color="000000" if strong else "D0D0D0")


def _unbroken(cell: str) -> str:
    """A line may end before an interval, but not inside it."""
    return INTERVAL.sub(lambda found: "\u00a0".join(found[0].split()), cell)


def _room(word: str) -> float:
    return sum(LETTER_WIDTHS.get(letter, CAPITAL if letter.isupper() else SMALL) for letter in word)


def _least_widths(lines: list[list[str]]) -> list[int]:
    """Room for each column's longest word."""
    columns = zip(*lines, strict=True)
    texts = [(head.replace("-", "- "), " ".join(cells)) for head, *cells in columns]  # a heading may wrap at a hyphen
    longest = [[max(map(_room, part.split(" "))) for part in column] for column in texts]
    return [min(math.ceil(max(BOLD * head, cell)), LONGEST_WORD) + CELL_MARGINS for head, cell in longest]


def _widths(lines: list[list[str]]) -> list[float]:
    """The room to spare goes to short cells first, so that only prose wraps."""
    least, columns = _least_widths(lines), zip(*lines, strict=True)
    wanted = [max([len(header) // 2, *map(len, cells)]) + CELL_MARGINS for header, *cells in columns]
    least[0] = max(least[0], min(wanted[0], LETTERS_ACROSS // 4, LETTERS_ACROSS - sum(least[1:])))
    letters = least
    for limit in range(max(wanted) + 1):
        wider = [max(floor, min(want, limit)) for floor, want in zip(least, wanted, strict=True)]
        if sum(wider) <= LETTERS_ACROSS:
            letters = wider
    return [TEXT_INCHES * size / sum(letters) for size in letters]


def _figure(document: Document, figure: Figure) -> None:
    png = to_png(figure, FIGURE_PPI)
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.space_after = Pt(0)
    width = Inches(min(inches_wide(png, FIGURE_PPI) * FIGURE_SHRINK, FIGURE_INCHES[0]))
    picture = paragraph.add_run().add_picture(io.BytesIO(png), width)
    if (excess := picture.height / Inches(FIGURE_INCHES[1])) > 1:
        picture.width, picture.height = Inches(picture.width.inches / excess), Inches(FIGURE_INCHES[1])
    picture._inline.docPr.set("descr", inert(figure.title))
    legend = _paragraph(document, "Note")
    legend.paragraph_format.keep_together = True
    legend.add_run(f"{inert(words.stopped(figure.title))} ").bold = True
    _write(legend, f"{figure.how_to_read} {figure.shows}")
