"""Counts of patients as they may be published, where a registry forbids small ones."""

from collections.abc import Collection
from dataclasses import dataclass

from modelreview import words

WITHHELD = "*"
WITHHELD_NOTE = f"{WITHHELD} Withheld, as it is a small count or would let one be worked out."


@dataclass(frozen=True)
class SmallCounts:
    """A small count is given as a limit, and any sum that holds one as a range, so that subtraction finds nothing."""

    below: int | None = None  # with None, every count is exact

    def hides(self, *counts: float) -> bool:
        return any(0 < count < (self.below or 0) for count in counts)

    def cell(self, count: int) -> str:
        """For a table or a chart: <5."""
        return f"<{self.below}" if self.hides(count) else f"{count:,}"

    def rounded(self, count: int) -> str:
        """For a falling series, such as the numbers at risk, in which two neighbours can differ by a few."""
        step = self.below or 1
        return self.cell(count if self.hides(count) else step * round(count / step))

    def sum(self, *parts: int, noun: str = "", plural: str | None = None) -> str:
        """For a sentence: 12 patients, fewer than 5 patients, or 13 to 16 patients."""
        small = [part for part in parts if self.hides(part)]
        if not (small and self.below):
            return words.count(sum(parts), noun, plural) if noun else f"{sum(parts):,}"
        known = sum(parts) - sum(small)
        if known or small[1:]:
            text = f"{known + len(small):,} to {known + len(small) * (self.below - 1):,}"
        else:
            text = f"fewer than {self.below}"
        return f"{text} {plural or noun + 's'}" if noun else text

    def share(self, parts: Collection[int], total: int, noun: str = "") -> str:
        """12 of 60 patients (20%). The total and the percentage would each give a small count away."""
        if self.hides(*parts):
            return self.sum(*parts, noun=noun)
        if self.hides(total - sum(parts)):
            return f"all but {self.sum(total - sum(parts), noun=noun)}"
        return f"{sum(parts):,} of {self.sum(total, noun=noun)} ({words.percent(sum(parts) / total)})"

    def near(self, count: int, *printed: int) -> str:
        """For a table: a number analysed, which must not differ by a few from those printed elsewhere."""
        return WITHHELD if self.hides(count, *(abs(count - other) for other in printed)) else f"{count:,}"
