"""The paper's tables and figures, numbered in the order in which its text first cites them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter

from modelreview import words
from modelreview.report.blocks import Block, Blocks, Figure, Grid, Heading
from modelreview.report.writers.flat import flatten


@dataclass(eq=False)
class Exhibit:
    block: Figure | Grid
    is_supplementary: bool
    beneath: Blocks = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.block.title if isinstance(self.block, Figure) else self.block.caption

    @property
    def series(self) -> str:
        return f"{'Figure' if isinstance(self.block, Figure) else 'Table'} {'S' if self.is_supplementary else ''}"


class Captions(Mapping[str, str]):
    """ "flow" -> "Figure 1". To look a key up is to cite it, so text must be written in the order that it is read."""

    def __init__(self, suffix: str = "") -> None:
        self._suffix = suffix
        self._exhibits: list[Exhibit] = []
        self._keys: dict[str, Exhibit] = {}
        self._names: dict[Exhibit, str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, key: str, blocks: Iterable[Block | None], *, supplementary: bool = False) -> None:
        """`key` cites the first of them, and each has its own key too. Text stays beneath what it follows."""
        last: Exhibit | None = None
        for block in flatten(filter(None, blocks)):
            if isinstance(block, Figure) and block.key in self._keys:
                last = None  # it is among the main figures already
            elif isinstance(block, Figure) or (isinstance(block, Grid) and block.caption):
                self._exhibits.append(last := Exhibit(block, supplementary))
                for each in filter(None, [block.key, key]):
                    self._keys.setdefault(each, last)
            elif last and not isinstance(block, Heading):
                last.beneath.append(block)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __getitem__(self, key: str) -> str:
        return self._name(self._keys[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def _name(self, exhibit: Exhibit) -> str:
        if exhibit not in self._names:
            self._counts[exhibit.series] += 1
            self._names[exhibit] = f"{exhibit.series}{self._counts[exhibit.series]}"
        return self._names[exhibit]

    def cite_the_rest(self, *, supplementary: bool) -> list[tuple[str, str]]:
        """The name and title of each exhibit that no text has cited, tables first."""
        rest = [each for each in self._exhibits if each.is_supplementary == supplementary and each not in self._names]
        return [
            (self._name(each), each.title) for each in sorted(rest, key=lambda each: isinstance(each.block, Figure))
        ]

    def range_of_the_rest(self) -> list[str]:
        """The same for the supplement, briefly: Tables S4 and S5, Figures S2 to S4."""
        names = [name.split() for name, _ in self.cite_the_rest(supplementary=True)]
        said = []
        for kind, run in groupby(names, itemgetter(0)):
            first, *others = (number for _, number in run)
            last = f" {'to' if others[1:] else 'and'} {others[-1]}" if others else ""
            said.append(f"{kind}s {first}{last}" if others else f"{kind} {first}")
        return said

    def blocks(self, *, supplementary: bool) -> Blocks:
        """Tables and then figures, each in the order of their numbers."""
        for exhibit in self._exhibits:
            self._name(exhibit)
        numbered: Blocks = []
        for exhibit in sorted(self._names, key=lambda each: isinstance(each.block, Figure)):
            if exhibit.is_supplementary == supplementary:
                block, text = exhibit.block, f"{self._names[exhibit]}. {words.capital(exhibit.title)}{self._suffix}"
                numbered.append(
                    replace(block, title=text) if isinstance(block, Figure) else replace(block, caption=text)
                )
                numbered += exhibit.beneath
        return numbered
