"""Finding the numbers in running text, as journals print them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from modelreview.manuscript import labels
from modelreview.manuscript.labels import Scale
from modelreview.manuscript.pieces import DraftTable, Piece
from modelreview.manuscript.typed import Typed, read_count, read_number

Role = Literal["value", "low", "high", "sd", "n", "total", "percent", "p"]
Statistic = Literal["estimate", "mean", "median", "count", "test"]

USED = "\x00"
_SIGN = r"(?:[-+] ?)?"
_DIGITS = r"(?:[0-9]{1,3}(?:[,'][0-9]{3})+(?![0-9])(?:[.,][0-9]+)?|[0-9]{1,15}(?:[.,][0-9]{1,15})?|\.[0-9]{1,15})"
_ENDS = r"(?![0-9]|\.[0-9])"
_BEGINS = r"(?<![A-Za-z0-9.'/])(?<![0-9],)"
NUMBER = rf"{_SIGN}{_DIGITS}(?:e[-+]?[0-9]{{1,2}})?{_ENDS}"
_FIRST = rf"{_BEGINS}(?<![A-Za-z0-9%)]-)(?:[-+](?=[0-9.]))?{_DIGITS}(?:e[-+]?[0-9]{{1,2}})?{_ENDS}"
_COUNT = r"(?:[0-9]{1,3}(?:[,.'][0-9]{3})+|[0-9]{1,12})(?![0-9]|[.,][0-9])"
_UNTIL = r"(?:to|a|à|al|até|bis|tot|till?|do|ile)\b"
_UNIT = rf"(?: ?%| ?(?!{_UNTIL}|and\b|of\b)[A-Za-zµμ°][A-Za-zµμ/²]{{0,11}}(?: points?)?)?"
_TO = rf"(?: ?(?:{_UNTIL}|to|-|;|~) ?|, |,(?=-?[0-9]*\.[0-9]))"
LIMITS = rf"(?P<low>{NUMBER}){_UNIT}{_TO}(?P<high>{NUMBER})%?"
_LEVEL = r"(?:(?P<level>[89][0-9](?:\.[0-9])?) ?(?:%|per ?cent)[ -]?)?"
CONFIDENCE = (
    r"(?:\b|(?<=%))(?:(?i:confidence (?:intervals?|limits)|conf\. interval)"
    r"|(?i:c\.i\.?)|(?:CIs?|IC|KI|CL)(?![A-Za-z]))"
)
QUARTILES = r"(?i:\bIQRs?\b|inter-?quartile ranges?|\bQ1 ?[-,] ?Q3|25th ?(?:[-,]|to) ?75th percentiles?|\brange\b)"
_DEVIATION = r"(?:\b(?i:standard (?:deviation|error))(?: [\[(]S[DE][\])])?|\bS\.?[DE]M?\b\.?|\bs\.?d\b\.?|\bD[EPS]\b)"
_PEOPLE = (
    r"(?:(?i:pa[ctz]ient(?:e?s?|en|i))|participante?s?|subjects?|individuals|people|persons|adults|women|men|children|infants|babies|mothers"
    r"|births|newborns|cases|controls|events|deaths|observations|respondents|pregnancies"
    r"|members|residents|records|rows|eyes|(?:non-?)?smokers)\b"
)
_WORDS = r"(?: [A-Za-z][A-Za-z-]*){0,4}?"
_PERCENT = rf"(?P<percent>{_DIGITS}) ?(?:%|per ?cent\b)"
_OUT_OF = rf"(?P<n>{_COUNT})(?: ?/ ?|(?: {_PEOPLE})? (?:out )?of (?:the |all )?)(?P<total>{_COUNT})(?![/%]| ?mm ?Hg)"

_P = re.compile(
    r"(?<![A-Za-z0-9])[pP](?:[ -]?values?)?(?P<of> ?(?:for |-)?(?:interaction|trend|heterogeneity))?(?: was| of)? ?"
    r"(?P<sign><=|>=|[=<>≤≥]|(?<=[a-z] )) ?(?P<p>(?:[01]?[.,][0-9]{1,15}|1|[1-9](?:[.,][0-9]+)?(?= ?[×x] ?10|[eE]-))"
    r"(?:[eE]-[0-9]{1,2}| ?[×x] ?10\^?[-⁻][0-9⁰¹²³⁴-⁹]{1,2})?)(?![0-9])"
)
_MARKED = re.compile(
    rf"{_LEVEL}(?:(?P<ci>{CONFIDENCE})|{QUARTILES})(?: ?[\[(](?:CI|IQR)[\])])?"
    r"(?: ?(?:à |al |del )?95 ?%?(?=[ :=,]+[-\[(0-9.]+[0-9.,]* ?[-a-zà;,]))?"
    rf"(?:[ ,:=]|of|from|was){{0,6}}(?P<open>[\[(])?{LIMITS}(?(open)[\])]?)"
)
_BRACKETED = re.compile(rf"(?P<value>{_FIRST}){_UNIT}[*†‡]* ?[\[(]{LIMITS}{_UNIT}(?:[\])]|(?=[;,] ))")
# An interval under a name that we do not know.
_WORDED = re.compile(rf"(?P<value>{_FIRST}){_UNIT} ?(?:[\[(]|[,;] )(?:95|90|99)[^0-9]{{1,25}}?{LIMITS}")
_LISTED = re.compile(rf"(?P<value>{_FIRST}){_UNIT}[,;] (?P<low>{NUMBER})(?: to | ?- ?)(?P<high>{NUMBER})%?(?=[\]);,])")
_SPREAD = re.compile(
    rf"(?P<value>{_FIRST}){_UNIT}(?:(?: [a-z]+){{1,3}}(?= [\[(]))?"
    rf" ?(?:(?P<open>[\[(])|[,;] )?(?:±|\+/-|{_DEVIATION}[ ,:=±]*) ?"
    rf"(?P<sd>{_DIGITS})(?(open){_UNIT}[\])]?)"
)
_PAIR = re.compile(rf"(?P<value>{_FIRST}){_UNIT} ?[\[(] ?(?P<sd>{_DIGITS}) ?[\])]")
_SHARES = [
    re.compile(_BEGINS + pattern)
    for pattern in (
        rf"{_OUT_OF}{_WORDS} ?[\[(]{_PERCENT}(?:[\])]|(?=[;,]))",
        rf"{_OUT_OF}[,;] {_PERCENT}(?! [a-z])",
        rf"(?P<percent>[0-9]{{1,3}}(?:[.,][0-9]+)?) ?[\[(](?P<n>{_COUNT}) ?/ ?(?P<total>{_COUNT})[\])]",
        rf"{_OUT_OF} ?[\[(](?P<percent>{_DIGITS})[\])]",
        rf"(?P<n>{_COUNT}){_WORDS} ?[\[(]{_PERCENT}[\])] of (?:the )?(?P<total>{_COUNT})",
        rf"{_PERCENT}{_WORDS} ?[\[(](?:n ?= ?)?{_OUT_OF}(?:[\])]|(?=[;,]))",
        rf"{_PERCENT}{_WORDS} ?[\[(][nN] ?= ?(?P<n>{_COUNT})[\])]",
        rf"{_PERCENT} ?[\[(](?P<n>{_COUNT})\)",
        rf"[nN] ?= ?(?P<n>{_COUNT}) ?(?:[,;] |\(){_PERCENT}\)?",
        rf"(?P<n>{_COUNT})(?: [A-Za-z][A-Za-z-]*){{0,2}} ?[\[(]{_PERCENT}(?:[\])]|(?=[;,]))",
        rf"(?![0-9]{{1,2}}/(?:[0-9]{{1,2}}/|(?:19|20)[0-9]{{2}}\b)){_OUT_OF}",  # but not a date
    )
]
_SIZES = [
    re.compile(rf"(?<![A-Za-z])[nN] ?= ?(?P<n>{_COUNT})"),
    re.compile(
        rf"{_BEGINS}(?<!-)(?P<n>{_COUNT})(?: (?!of|in|and|to|for|the|years?|days?|months?)[a-z-]+){{0,2}}? {_PEOPLE}"
    ),
    re.compile(
        rf"{_BEGINS}(?<!-)(?P<n>{_COUNT})(?= (?:were )?(?:[a-z]+ed )?(?:in|to) the [^0-9,.;]{{1,40}} (?:group|arm)\b)"
    ),
]
_NAMED = re.compile(
    rf"(?:{labels.SCALE.pattern}|(?i:\b(?:mean|median)\b))(?:[^0-9.;()]{{0,60}}? (?:was|were|is|of)|[\])]?[ ,:=]*) ?"
    rf"(?P<value>{_FIRST})(?! ?%| ?(?:to|-) ?[0-9])"
)
_AMONG = r" (?:in|for|among|with|without|on) "
_AGAINST = r"(?:vs\.?|versus|compared (?:with|to))"
# Another group's value, which borrows the name of the one before: "… was 54 in men and 57 in women".
_NEXT_GROUP = re.compile(
    rf"{_UNIT}(?:(?P<group>{_AMONG}[^0-9.,;(){USED}]{{1,40}}?)(?:,|,? and|,? {_AGAINST})| {_AGAINST}) "
    rf"(?P<value>{_FIRST})(?! ?%| ?(?:to|-) ?[0-9])(?(group)(?={_UNIT}{_AMONG}))"
)
_LONE_PERCENT = re.compile(rf"{_BEGINS}(?<!-){_PERCENT}(?![ -]?(?:{CONFIDENCE}|[Cc]onf|interval|level))")
_ANY_NUMBER = re.compile(_FIRST)
_NOT_A_QUANTITY = re.compile(r"(?i)(?:\b(?:per|tables?|figures?|model|stage|grade|day|week|visit|type)|[<>≤≥]) ?$")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bal)(?<!\bFig)(?<!\bNo)(?<!\.[egiIdD])[.?!][⁰¹²³⁴-⁹⁻˒”]*\s+(?=[A-Z0-9\[“])")
_OTHER_TEST = re.compile(r"(?i)interaction|trend|heterogen|log-?rank|overall|global|fisher|chi|χ")
_PLAIN = str.maketrans("−–—‐‑‒·∙⋅\u00a0\u2009\u202f\u2002\u2003\u2007\t\n＝＜（）’", "------...        =<()'")
_THOUSANDS = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?: [0-9]{3})+(?![0-9])")
BARE_COMMA = re.compile(r"(?<![^\s(\[=<>:;-]),(?=[0-9]+(?![0-9]|[.,][0-9]))")  # SPSS's ",954"
_PERCENT_FIRST = re.compile(r"(?i)% ?[\[(](?:n|no\.?|number)[\])]")
_PARTING = re.compile(r"[,;]|\b(?:and|but|whereas|while)\b")
_OURS = re.compile(r"(?i)\W*(?:in )?(?:our|the present|we found)\b")
_OPENING = re.compile(r"(?i)(?:in|on|at|by|after|using|with)\b[^,(]*,")  # "In the multivariable model, …"
_CLOSING = re.compile(r"(?i)\W*(?:in|on|at) (?:the )?\w+ (?:analys|model|regression)")
_REACH = 120  # characters: how far before its interval an estimate may stand
_LONGEST_SENTENCE = 1000


@dataclass(frozen=True)
class Span:
    piece: Piece
    start: int
    end: int


@dataclass(frozen=True)
class CellLabels:
    table: DraftTable
    row: int
    column: int
    label: str  # of its row
    parent: str  # of the last row that headed others
    header: str

    @property
    def words(self) -> str:
        return " | ".join([self.parent, self.label, self.header, self.table.caption])


@dataclass(frozen=True, eq=False)
class Quote:
    """One result as the draft gives it: an estimate with its interval and p-value, say, or a count with its share."""

    place: Span
    text: str
    statistic: Statistic | None  # None where the words do not say
    numbers: Mapping[Role, Typed]
    sentence: str = ""
    before: str = ""  # the words since the last result in the sentence
    after: str = ""  # and those until the next
    cell: CellLabels | None = None
    level: float = 95
    rank: tuple[int, int] = (0, 1)  # which of how many results of its kind in the sentence
    is_ambiguous: bool = field(default=False, kw_only=True)  # "63 (28)" may be a count or a mean

    @cached_property
    def near(self) -> str:
        """The words most likely to name it."""
        return f"{self.cell.label} {self.before}" if self.cell else f"{self.before} {self.text} {self.after}"

    @cached_property
    def around(self) -> str:
        return f"{self.cell.words} | {self.sentence}" if self.cell else self.sentence

    @cached_property
    def scale(self) -> Scale | None:
        if self.statistic not in ("estimate", None):
            return None
        if cell := self.cell:
            texts = [f"{self.before} {self.text}", cell.header, cell.label, cell.table.caption]
            return next(filter(None, map(labels.scale_in, texts)), None)
        earlier = self.sentence.partition(self.text)[0] + self.text
        named = labels.scale_in(f"{self.before} {self.text}"[-len(self.text) - _REACH // 2 :])
        return named or (scale if (scale := labels.scale_in(earlier)) != "difference" else None)

    @cached_property
    def adjusted(self) -> bool | None:
        if self.cell:
            texts = [f"{self.before} {self.text}", self.cell.header, self.cell.label]
        elif "respectively" in self.sentence and len(said := labels.adjustments(self.sentence)) == self.rank[1]:
            return said[self.rank[0]]
        else:
            phrases = _CLOSING.match(self.after), _OPENING.match(self.sentence)
            texts = [f"{self.before} {self.text}", *(phrase[0] for phrase in phrases if phrase)]
        return next((each for each in map(labels.says_adjusted, texts) if each is not None), None)

    @cached_property
    def is_cited(self) -> bool:
        """Whether it seems to be another paper's."""
        if _OURS.match(self.before) and not labels.cites_others(self.before):
            return False
        return self.place.piece.section == "introduction" or labels.cites_others(self.sentence.replace(self.text, "0"))

    def having(self, *roles: Role) -> "Quote":
        return replace(self, numbers={role: typed for role, typed in self.numbers.items() if role in roles})

    @property
    def as_mean(self) -> "Quote":
        return replace(self, statistic="mean", numbers={"value": self.numbers["n"], "sd": self.numbers["percent"]})


def plain(text: str) -> str:
    """With one kind of dash, point and space, and every character in its place."""
    return _THOUSANDS.sub(lambda found: found[0].replace(" ", "'"), BARE_COMMA.sub(".", text.translate(_PLAIN)))


def sentences(piece: Piece) -> Iterator[Span]:
    ends = [found.end() for found in _SENTENCE_END.finditer(piece.text)]
    for start, end in zip([0, *ends], [*ends, len(piece.text)], strict=True):
        while end - start > _LONGEST_SENTENCE:
            cut = max(piece.text.rfind("; ", start, start + _LONGEST_SENTENCE) + 1, start + _LONGEST_SENTENCE // 2)
            yield Span(piece, start, start := cut)
        yield Span(piece, start, end)


def read_p(sign: str, text: str) -> Typed | None:
    """A bound, as in "<0.001", is read as the range that it allows. So is SPSS's "0.000"."""
    power = re.sub(r" ?[×x] ?10\^?", "e", text).translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-"))
    if not (typed := read_number(power)) or (typed := typed.as_decimal()).value > 1:
        return None
    if sign[:1] in ("<", "≤"):
        return Typed(f"<{text}", ((typed.value / 2, typed.value / 2),))
    if sign[:1] in (">", "≥"):
        return Typed(f">{text}", (((1 + typed.value) / 2, (1 - typed.value) / 2),))
    return replace(typed, text=text)


def read_numbers(texts: Mapping[Role, str], *, is_ratio: bool = False) -> dict[Role, Typed] | None:
    """None if any cannot be read. 1,234 is a thousand and more, unless it is a ratio or stands beside 0,98."""
    read = {role: (read_count if role in ("n", "total") else read_number)(text) for role, text in texts.items()}
    numbers = {role: typed for role, typed in read.items() if typed}
    if len(numbers) < len(read):
        return None
    if is_ratio or any(re.search(r",|^-?\.", typed.text) and typed.half < 0.5 for typed in numbers.values()):
        numbers = {role: typed.as_decimal() for role, typed in numbers.items()}
    return numbers


def statistic_in(*texts: str) -> Statistic | None:
    """By the first text that says: in a cell, its row before its column."""
    for text in map(plain, texts):
        cues: dict[Statistic, str] = {
            "estimate": f"{labels.SCALE.pattern}|{CONFIDENCE}",
            "median": rf"(?i:\bmedian)|{QUARTILES}",
            "mean": rf"(?i:\bmean\b|\baverage)|{_DEVIATION}",
            "count": r"(?i)\b(?:n|no\.?|number)(?: ?/ ?\w+)? ?[(\[,]? ?%|\(%\)",
        }
        if len(said := [statistic for statistic, cue in cues.items() if re.search(cue, text)]) == 1:
            return said[0]
    return None


def quotes_in(piece: Piece, cell: CellLabels | None = None) -> Iterator[Quote]:
    for sentence in sentences(piece):
        if re.search("[0-9]", piece.text[sentence.start : sentence.end]):
            yield from _Sentence(sentence, cell).quotes()


@dataclass
class _Found:
    start: int
    end: int
    statistic: Statistic | None
    texts: dict[Role, str]
    level: float = 95
    p: Typed | None = None
    is_ambiguous: bool = False


class _Sentence:
    """Each form is looked for in turn, the fullest first, and what it takes is blanked out for the next."""

    def __init__(self, span: Span, cell: CellLabels | None) -> None:
        self.span, self.cell = span, cell
        self.original = span.piece.text[span.start : span.end]
        self.text = self.left = plain(self.original)
        self.found: list[_Found] = []

    def quotes(self) -> Iterator[Quote]:
        tests = list(_P.finditer(self.left))
        for test in tests:
            self._blank(*test.span())
        self._intervals()
        self._summaries()
        self.found.sort(key=lambda each: each.start)
        for test in tests:
            self._place_p(test)
        for place, found in enumerate(self.found):
            since = self.found[place - 1].end if place else 0
            until = self.found[place + 1].start if place + 1 < len(self.found) else len(self.text)
            if place and self.found[place - 1].statistic == found.statistic:  # the last one's own words are not its
                since = parting.start() if (parting := _PARTING.search(self.text, since, found.start)) else since
            alike = [each for each in self.found if each.texts.keys() == found.texts.keys()]
            quote = Quote(
                Span(self.span.piece, self.span.start + found.start, self.span.start + found.end),
                self.original[found.start : found.end],
                found.statistic,
                {},
                self.original.strip(),
                self.original[since : found.start],
                _PARTING.split(self.original[found.end : until])[0],
                self.cell,
                found.level,
                (alike.index(found), len(alike)),
                is_ambiguous=found.is_ambiguous,
            )
            numbers = read_numbers(found.texts, is_ratio=quote.scale not in (None, "difference"))
            if numbers is not None:
                yield replace(quote, numbers={**numbers, "p": found.p} if found.p else numbers)

    def _blank(self, start: int, end: int) -> None:
        self.left = self.left[:start] + USED * (end - start) + self.left[end:]

    def _take(self, match: re.Match[str], statistic: Statistic | None, start: int | None = None) -> _Found:
        roles: tuple[Role, ...] = ("value", "low", "high", "sd", "n", "total", "percent")
        texts = {role: text for role in roles if (text := match.groupdict().get(role))}
        start = match.start() if start is None else start
        end = self._closed(start, match.end())
        self._blank(start, end)
        self.found.append(found := _Found(start, end, statistic, texts))
        return found

    def _closed(self, start: int, end: int) -> int:
        """The end, past a bracket that closes one which was opened since the start."""
        said = self.text[start:end]
        is_open = any(said.count(a) > said.count(b) and self.text[end : end + 1] == b for a, b in ("()", "[]"))
        return end + 1 if is_open else end

    def _said(self, start: int) -> Statistic | None:
        """By the last cue before it, or else by its row and column."""
        cues = re.findall(rf"(?i:\b(?:mean|median|average)\b)|{QUARTILES}|{CONFIDENCE}", self.text[:start])
        if not self.cell:
            is_effect = labels.SCALE.search(self.left[max(start - _REACH, 0) : start].rpartition(USED)[2])
            return "estimate" if is_effect else statistic_in(*cues[-1:])
        return statistic_in(*cues[-1:], self.cell.label, self.cell.header, self.cell.parent)

    def _intervals(self) -> None:
        for match in _MARKED.finditer(self.left):
            value = self._value_of(match)
            found = self._take(match, "estimate" if match["ci"] else None, value.start() if value else None)
            found.level = float(match["level"] or 95)
            found.texts |= {"value": value[0]} if value else {}
            found.statistic = found.statistic or ("mean" if self._said(found.start) == "mean" else "median")
        for pattern in (_WORDED, _BRACKETED, _LISTED):
            for match in pattern.finditer(self.left):
                is_headed = self.cell and statistic_in(self.cell.header) == "estimate"  # whatever its row describes
                said = "estimate" if is_headed else self._said(match.start())
                is_inside = _lies_within(match["value"], match["low"], match["high"])
                is_whole = not re.search("[.,][0-9]", match[0])
                # Otherwise it is more likely a citation, as in "since 2010 [3-5]".
                if (
                    is_inside
                    or (self.cell and pattern is _BRACKETED)
                    or (said and not is_whole and pattern is not _WORDED)
                ):
                    self._take(match, None if said == "count" else said)

    def _value_of(self, interval: re.Match[str]) -> re.Match[str] | None:
        """The nearest earlier number that the interval holds, or else one that stands right before it."""
        since = max([interval.start() - _REACH, 0, *(found.end for found in self.found)])
        earlier = list(_ANY_NUMBER.finditer(self.left, since, interval.start()))
        earlier = [each for each in earlier if not _NOT_A_QUANTITY.search(self.left[: each.start()])]
        held = [each for each in earlier if _lies_within(each[0], interval["low"], interval["high"])]
        if held or not earlier:
            return held[-1] if held else None
        is_adjacent = len(self.left[earlier[-1].end() : interval.start()].split()) <= 3
        return earlier[-1] if is_adjacent else None

    def _summaries(self) -> None:
        for match in _SPREAD.finditer(self.left):
            self._take(match, "estimate" if self._said(match.start()) == "estimate" else "mean")
        for pattern in _SHARES:
            for match in pattern.finditer(self.left):
                if not _NOT_A_QUANTITY.search(self.left[: match.start()]):
                    self._take(match, "count")
        for match in _PAIR.finditer(self.left):
            said = self._said(match.start())
            is_count = bool(re.fullmatch(_COUNT, match["value"]))
            if self.cell and _PERCENT_FIRST.search(self.cell.words) and re.fullmatch(_COUNT, match["sd"]):
                self._take(match, "count").texts = {"n": match["sd"], "percent": match["value"]}
            elif is_count and (said == "count" or (said is None and (self.cell or "." in match["sd"]))):
                found = self._take(match, "count")
                found.texts, found.is_ambiguous = {"n": match["value"], "percent": match["sd"]}, said is None
            elif said in ("mean", "median") or self.cell or "." in match["sd"]:
                self._take(match, "mean" if said in (None, "count") else said)
        for pattern in _SIZES:
            for match in pattern.finditer(self.left):
                if not _NOT_A_QUANTITY.search(self.left[: match.start()]):
                    self._take(match, "count")
        for match in _NAMED.finditer(self.left):
            if USED not in match[0] and (said := self._said(match.start("value"))):
                end = self._take(match, said, match.start("value")).end
                while other := _NEXT_GROUP.match(self.left, end):
                    end = self._take(other, said, other.start("value")).end
        for match in _LONE_PERCENT.finditer(self.left):
            self._take(match, "count")

    def _place_p(self, test: re.Match[str]) -> None:
        """With the estimate that it follows or precedes closely, unless it is said to be of another test."""
        if not (p := read_p(test["sign"], test["p"])):
            return
        place = bisect_right(self.found, test.start(), key=lambda each: each.start)
        last = self.found[place - 1] if place else None
        if last and last.statistic in ("estimate", None) and not last.p and not test["of"]:
            gap = self.text[last.end : test.start()]
            is_close = len(gap.split()) <= 3 and not _OTHER_TEST.search(gap)
            if is_close and not re.match(r" ?(?:for|by) ", self.text[test.end() :]):
                last.p, last.end = p, self._closed(last.start, max(last.end, test.end()))
                return
        following = self.found[place] if place < len(self.found) and not test["of"] else None
        if following and following.statistic == "estimate" and not following.p:
            gap = self.text[test.end() : following.start]
            if len(gap.split()) <= 3 and not re.search(r"[\])]|\band\b", gap):
                following.p = p
                return
        self.found.insert(place, _Found(test.start(), test.end(), "test", {}, p=p))


def is_of_another_test(header: str) -> bool:
    return bool(_OTHER_TEST.search(header)) and "Pr >" not in header  # SAS's name for a coefficient's own test


def _lies_within(value: str, low: str, high: str) -> bool:
    numbers = read_numbers({"value": value, "low": low, "high": high})
    if not numbers:
        return False
    limits = sorted([numbers["low"].value, numbers["high"].value])
    return limits[0] <= numbers["value"].value <= limits[1]
