"""Whether a column of typed cells holds numbers, dates or categories."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from modelreview.tables import dates
from modelreview.tables.cells import Cells
from modelreview.tables.durations import DURATION
from modelreview.tables.headers import is_unit
from modelreview.tables.markers import MISSING_AMONG_VALUES, SPREADSHEET_ERRORS
from modelreview.tables.numerals import NUMBER
from modelreview.tables.table import Kind

Shape = Literal["blank", "number", "date", "duration", "inexact", "measure", "code", "word"]

JUDGED_VALUES = 300  # distinct values, spread over the column
REMEMBERED_VALUES = 50_000  # most values in a table recur
LONGEST_VALUE = 100  # characters
FEW_LEVELS = 6
EXACT_DIGITS = 15
CODE_SHARE = 0.1  # of cells like "A12" or "3b", from which the numbers beside them are codes too
WORD_SHARE = 0.2  # of cells like "Other", from which a few numbers beside them are categories too

_SHAPES: tuple[tuple[Shape, str], ...] = (
    ("blank", f"|{MISSING_AMONG_VALUES}"),
    ("number", NUMBER),
    *(("date", form) for form in dates.FORMS),
    ("duration", DURATION),
    (
        "inexact",
        rf"(?:[<>≤≥~≈]=?|about|approx\.?|ca?\.|under|over) ?{NUMBER}|\({NUMBER}\)|{NUMBER}[-?*]|[-+]?inf(?:inity)?",
    ),
    ("code", r"[a-z]+[-_]?[0-9][-_.a-z0-9]*|[0-9]+[-_]?[a-z]"),
)
_COMPILED = [(shape, re.compile(pattern, re.IGNORECASE)) for shape, pattern in _SHAPES]
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_TITRE = re.compile("1:[0-9]+")
_MEASURE = re.compile(f"{NUMBER} ?([^0-9 ].*)")
_BAND = re.compile(r"(>|≥|>=)? ?([0-9]+) ?(\+|or more|[-–] ?[0-9]+)?")


@dataclass(frozen=True)
class CellKind:
    kind: Kind | Literal["duration"]
    suffix: str = ""  # the unit typed after most of the numbers
    is_code: bool = False  # digits that are kept as text


@lru_cache(REMEMBERED_VALUES)
def shape_of(text: str) -> Shape:
    if _PLAIN_NUMBER.fullmatch(text):
        return "number"
    if len(text) > LONGEST_VALUE:
        return "word"
    if text in SPREADSHEET_ERRORS:
        return "inexact"
    if _suffix(text):
        return "measure"
    return next((shape for shape, pattern in _COMPILED if pattern.fullmatch(text)), "word")


def is_word(text: str) -> bool:
    return shape_of(text) in ("word", "code")


def is_value(text: str) -> bool:
    return shape_of(text) not in ("word", "code", "blank")


def judge(cells: Cells) -> CellKind:
    places = np.arange(0, len(cells.texts), len(cells.texts) // JUDGED_VALUES + 1)
    texts = cells.texts.take(places).to_pylist()
    if (filled := [text for text in texts if text]) and all(map(_PLAIN_NUMBER.fullmatch, filled)):
        return (
            CellKind("text", is_code=True) if _are_identifiers(filled) else CellKind("number")
        )  # the usual case, quickly
    found: dict[Shape, Counter[str]] = {}
    for text, count in zip(texts, cells.counts[places].tolist(), strict=True):
        found.setdefault(shape_of(text), Counter())[text] += count
    blanks = found.pop("blank", Counter())
    if not found:
        return CellKind("text" if any(text.istitle() or text == "-" for text in blanks) else "number")
    size = sum(texts.total() for texts in found.values())
    numbers, inexact, measures, codes, prose, days, clocks = (
        found.get(shape, Counter()) for shape in ("number", "inexact", "measure", "code", "word", "date", "duration")
    )
    if days.total() * 2 >= size or len(days) > max(FEW_LEVELS, len(prose) + len(numbers) + len(codes)):
        return CellKind("date")
    # 1:20 and 1:40 are titres, unless they stand among times of other hours or of many minutes.
    if clocks.total() * 2 > size and (len(clocks) > FEW_LEVELS or not all(map(_TITRE.fullmatch, clocks))):
        return CellKind("duration")
    prose += clocks
    if measures.total() * 2 > size and len(measures) > FEW_LEVELS:
        return CellKind("number", Counter(map(_suffix, measures.elements())).most_common(1)[0][0])
    if not numbers:
        return CellKind("text")
    if _are_identifiers(list(numbers)):
        return CellKind("text", is_code=True)
    others = inexact + measures + codes + prose + days
    if not others:
        return CellKind("number")
    if codes.total() > max(1, CODE_SHARE * size):
        return CellKind("text")
    if len(numbers) > FEW_LEVELS:
        mostly_values = (prose + codes).total() * 2 <= size or len(numbers) > len(prose)
        return CellKind("number" if mostly_values else "text")
    graded = all(number.isdigit() and len(number) <= 2 for number in numbers)
    wordy = prose.total() > (max(1, WORD_SHARE * size) if graded else size / 2)
    return CellKind("text" if wordy or (graded and _continue_in_bands(list(numbers), list(others))) else "number")


def _suffix(text: str) -> str:
    match = _MEASURE.fullmatch(text)
    return match[1] if match and is_unit(match[1]) else ""


def _are_identifiers(numbers: list[str]) -> bool:
    """Digits padded with zeros to one width, as in 007, or too many for a number to keep exactly."""
    if not all(number.isdigit() for number in numbers):
        return False
    padded = [len(number) for number in numbers if number.startswith("0") and len(number) > 2]
    widths = [len(number) for number in numbers]
    return max(widths) > EXACT_DIGITS or bool(padded and (min(padded) == min(widths) or len(padded) * 2 > len(widths)))


def _continue_in_bands(numbers: list[str], others: list[str]) -> bool:
    """0, 1, 2 and then '3+', or '3-5' and '>5': the bands take up where the numbers stop."""
    following = max(map(int, numbers)) + 1
    others = [text for text in others if text.replace(" ", "") != f"<{following}"]  # as in 0, <1, 1-2
    bands = [match for text in others if (match := _BAND.fullmatch(text))]
    if not bands or len(bands) < len(others):
        return False
    return min(int(band[2]) + (band[1] == ">") for band in bands) == following
