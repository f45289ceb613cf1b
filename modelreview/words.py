"""Numbers and lists as a journal prints them. Everything here returns plain text."""

import math
import re
from collections.abc import Iterable

from modelreview.proper_names import ALSO_COMMON, PROPER_NAMES

COUNTED_UNITS = ("units", "points", "years", "months", "weeks", "days", "hours", "minutes", "seconds")
PLAIN_RANGE = (1e-6, 1e12)
UNITS_OF_TIME = {
    "years": ("y", "yr", "year"),
    "months": ("mo", "month"),
    "weeks": ("wk", "week"),
    "days": ("d", "day"),
    "hours": ("h", "hr", "hour"),
    "minutes": ("min", "minute"),
}
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SHORT_WORDS = (
    "An",
    "At",
    "In",
    "It",
    "No",
    "Of",
    "On",
    "To",
    "Up",
    "We",
)  # other pairs of letters are symbols, as Na is


def number(value: float, digits: int = 3) -> str:
    """Round to significant digits, but never inside the whole part: 0.0123, 4.40, 361, 32,250."""
    if not math.isfinite(value):
        return "not estimable"
    if value == 0:
        return "0"
    if not PLAIN_RANGE[0] <= abs(value) < PLAIN_RANGE[1]:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    return fixed(value, decimals_for(value, digits))


def decimals_for(value: float, digits: int = 3) -> int:
    """How many decimals show this many significant digits."""
    return max(0, digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1])) if value else 0


def fixed(value: float, decimals: int, thousands: str = ",") -> str:
    return f"{value:z{thousands}.{decimals}f}".replace("-", "−")


def short_of_one(value: float) -> str:
    """For a score that is 1 only if perfect: two decimals, or as many as show that it is not."""
    return next((text for places in (2, 3, 4) if (text := fixed(value, places)) != fixed(1, places)), fixed(value, 2))


def code(value: float | str) -> str:
    """A cell or a category code as it would be typed: 2, not 2.0."""
    return value if isinstance(value, str) else f"{value:.15g}"


def amount(value: float, unit: str | None = None) -> str:
    """A recorded value with its unit, not rounded to the eye: 32,250 g."""
    digits = f"{value:z,.0f}" if 1e6 <= abs(value) < PLAIN_RANGE[1] else f"{value:z,.6g}"
    return with_unit(digits.replace("-", "−"), unit)


def rough(value: float) -> float:
    """A worked-out value, such as an age from two dates, without the digits that nobody would say."""
    return round(value, decimals_for(value, 4)) if math.isfinite(value) else value


def with_unit(text: str, unit: str | None) -> str:
    if not unit:
        return text
    return f"{text}{unit}" if unit == "%" else f"{text} {singular(unit) if text in ('1', '−1') else unit}"


def step(size: float, unit: str | None) -> str:
    """What follows "per": 10 years, 1 year, 5 units."""
    return amount(size, unit or "units")


def percent(share: float) -> str:
    """Whole percentages, with a decimal where rounding would give none or all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:z.0%}".replace("-", "−")


def p_number(p: float) -> str:
    """A p-value for a table cell. Three decimals where two would hide which side of 0.05 it is on."""
    if not math.isfinite(p):
        return "not estimable"
    if p < 0.001:
        return "<0.001"
    if p > 0.99:
        return ">0.99"
    return f"{p:.3f}" if p < 0.01 or 0.045 <= p < 0.055 else f"{p:.2f}"


def p_value(p: float) -> str:
    text = p_number(p)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def spelt(n: int) -> str:
    """As a journal writes a count in a sentence: four, but 12."""
    return NUMBER_WORDS[n] if 0 <= n < len(NUMBER_WORDS) else f"{n:,}"


def singular(unit: str) -> str:
    return unit.removesuffix("s") if re.split("[- ]", unit)[-1] in COUNTED_UNITS else unit.replace("units", "unit")


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """a, b and c; a long list ends with how many more there are."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return "".join(texts) if len(texts) < 2 else f"{', '.join(texts[:-1])} {last} {texts[-1]}"


def span(low: str, high: str, verb: str = "ranged") -> str:
    """ranged from 0.54 to 0.60, or was 0.48."""
    return f"was {low}" if low == high else f"{verb} from {low} to {high}"


def rows(numbers: Iterable[int]) -> str:
    """row 60, or rows 12, 47 and 100."""
    ordered = sorted(numbers)
    return f"{'row' if len(ordered) == 1 else 'rows'} {listing(ordered)}"


def capital(text: str) -> str:
    """For the start of a sentence or a cell. It spares eGFR, pH, p53 and a column's raw name, such as log_bili."""
    first = re.split(r"[\s,:;(/-]", text, maxsplit=1)[0].rstrip(".?")
    is_word = first.islower() and not re.search(r"[\d_.]", first)
    return text[:1].upper() + text[1:] if is_word else text


def lower(label: str) -> str:
    """For mid-sentence: "Birth weight" loses its capital, but not BMI, Na, Apgar score or Glasgow Coma Scale."""
    first, *others = re.findall(r"\w+", label) or [""]
    is_word = first.isalpha() and first.istitle() and (first in SHORT_WORDS or len(first) > 2)
    is_name = {first, label.partition(" ")[0]} & PROPER_NAMES and not (others and first in ALSO_COMMON)
    in_title_case = others and others[0].istitle() and len(others[0]) > 2 and others[0] not in PROPER_NAMES
    is_code = re.search(r"\d[A-Z]", label.partition(" ")[0])  # as in Lev+5FU
    return label[:1].lower() + label[1:] if is_word and not (is_name or in_title_case or is_code) else label


def unit_of_time(text: str) -> str | None:
    """years for yr, Years or person-years."""
    word = text.casefold().removeprefix("person-").removeprefix("patient-").removesuffix("s")
    return next((unit for unit, spellings in UNITS_OF_TIME.items() if word in spellings), None)


def stopped(text: str) -> str:
    """With a full stop, unless it ends in one or in another such mark."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
