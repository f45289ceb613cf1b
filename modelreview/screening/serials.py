"""Numbers that stand for dates, such as a spreadsheet's 43782."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats
from modelreview.screening.frequencies import Frequencies

FEWEST_VALUES = 5
MOST_STARTS = 3
STRAYS = 0.05  # of the rows at each end, which may be placeholders
WIDEST = 1.25  # ratio of the quartiles: in a true follow-up, some patients leave early


@dataclass(frozen=True)
class DateFormat:
    """One way of writing a date as a number."""

    name: str  # in the plural
    low: float
    high: float
    unit: str | None  # of a difference between two; None where a difference means nothing
    formula: str | None = None  # gives the date from the column {0}, where no recipe does


DAY_NUMBERS = DateFormat("the day numbers by which a program stores dates", 7_300, 60_000, "days")
NUMBERINGS = (
    DAY_NUMBERS,
    DateFormat("calendar years", 1930, 2060, "years"),
    DateFormat(
        "dates written as year, month and day",
        19_000_101,
        21_000_101,
        None,
        "DATE(INT({0} / 10000), INT({0} / 100) - 100 * INT({0} / 10000), {0} - 100 * INT({0} / 100))",
    ),
    DateFormat("dates stored as seconds since 1970", 6e8, 2.6e9, "seconds", "DATE(1970, 1, 1) + {0} / 86400"),
    DateFormat("dates stored as seconds since 1582", 1.1e10, 1.5e10, "seconds", "DATE(1582, 10, 14) + {0} / 86400"),
)


def date_numbering(cells: Floats) -> DateFormat | None:
    column = Frequencies.of(cells)
    if len(column) < FEWEST_VALUES:
        return None
    low, lower, upper, high = column.quantiles(STRAYS, 0.25, 0.75, 1 - STRAYS)
    if upper > WIDEST * lower:
        return None
    return next((each for each in NUMBERINGS if each.low <= low and high <= each.high), None)


def possible_starts(ends: Floats, numbering: DateFormat, columns: Iterable[tuple[str, Floats]]) -> list[str]:
    """The columns of such numbers that are nearly always filled in and no later. The latest comes first."""
    known, waits = ~np.isnan(ends), {}
    for name, cells in columns:
        wait = (ends - cells)[known]
        if np.mean((wait >= 0) & (cells[known] >= numbering.low)) >= 1 - 2 * STRAYS and np.nanmedian(wait) > 0:
            waits[name] = np.nanmedian(wait)
    return sorted(waits, key=waits.__getitem__)[:MOST_STARTS]
