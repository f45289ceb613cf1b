"""Every number of a review: its estimates and summaries exactly, and whatever else its report prints.

The report is read as any draft is, so a new table or sentence in it needs no code here.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import get_args

import numpy as np

from modelreview import words
from modelreview.advice import Answer
from modelreview.arrays import Floats
from modelreview.checks.subgroups import Subgroups
from modelreview.manuscript import descriptives, labels
from modelreview.manuscript.cells import quotes_of
from modelreview.manuscript.facts import Fact
from modelreview.manuscript.labels import Stems, stems
from modelreview.manuscript.pieces import CAPTION, DraftTable, Manuscript, Piece
from modelreview.manuscript.quotes import Quote, Role
from modelreview.manuscript.slips import Slips, asking, shown
from modelreview.model.contrasts import Estimate
from modelreview.report.answer.estimates import is_adjusted
from modelreview.report.blocks import Block, Bullets, Callout, Figure, Grid
from modelreview.report.writers.flat import flatten, inert
from modelreview.reviewing import Review

MOST_COLUMNS, MOST_CELLS = 60, 500_000  # in a larger table, only the columns that the draft names are summarised
SHORTEST_CUT = 4  # letters of a column's name that may stand for a longer word
MOST_COMPARISONS = 60  # of covariates


class Catalogue:
    def __init__(self, reviews: dict[str, Review], report: Iterable[Block], draft: str) -> None:
        """`reviews` are anonymous, each under its name, the primary first. `draft` is its whole text."""
        self._wording, self._abbreviations = (wording := stems(draft)), labels.abbreviations(draft)
        self.review = next(iter(reviews.values()))
        self.slips = [slips for review in reviews.values() for slips in _slips(review)]
        self.columns = {name: review for review in reversed(reviews.values()) for name in _columns(review, wording)}
        self.facts = [
            replace(fact, name=f"{fact.name}, in “{title}”") if review is not self.review else fact
            for title, review in reviews.items()
            for fact in self._exact(review)
        ]
        self.facts += map(_printed, quotes_of(Manuscript(tuple(_as_parts(report)))))
        self.verbatim = {_wording(fact.printed): fact for fact in self.facts if fact.printed}
        self._values: dict[Role, Floats] = {}
        self._rounding: dict[Role, Floats] = {}
        for role in get_args(Role):
            self._values[role] = np.array([fact.values.get(role, np.nan) for fact in self.facts], dtype=float)
            self._rounding[role] = np.array([rounding(fact, role) for fact in self.facts])

    def _exact(self, review: Review) -> Iterator[Fact]:
        for slips in self.slips:
            if slips.review is review:
                yield from _estimates(slips)
        yield from descriptives.sizes(review)
        first = self.review.cohort
        is_alike = review.cohort.plan.outcome == first.plan.outcome and np.array_equal(review.cohort.used, first.used)
        names = [
            n for n, own in self.columns.items() if own is review or (not is_alike and n in review.cohort.table.columns)
        ]
        for fact in descriptives.summaries(review, names):
            yield fact if self.columns[fact.variable or ""] is review else replace(fact, is_usual=False)
        yield from _subgroups(review, self.slips)

    def as_printed(self, quote: Quote) -> Fact | None:
        """Where the report has the same numbers among the same words."""
        return self.verbatim.get(_wording(quote))

    def fitting(self, quote: Quote, *, but: int = 0) -> list[Fact]:
        """The facts that give all of its numbers, or all but so many."""
        misses = np.zeros(len(self.facts))
        for role, typed in quote.numbers.items():
            ours, slack = self._values[role], self._rounding[role] * (1 - 1e-6)
            fits = np.any([abs(ours - value) <= half * (1 + 1e-9) + slack for value, half in typed.readings], axis=0)
            misses += np.where(np.isnan(ours), np.inf, ~fits)
        found = (self.facts[place] for place in np.flatnonzero(misses == but))
        return [fact for fact in found if fact.statistic == quote.statistic or _may_be(quote, fact)]

    @cached_property
    def usual(self) -> dict[str | None, list[Fact]]:
        by_variable: dict[str | None, list[Fact]] = {}
        for fact in self.facts:
            if fact.is_usual:
                by_variable.setdefault(fact.variable, []).append(fact)
        return by_variable

    @cached_property
    def _names(self) -> dict[str, tuple[list[Stems], Stems]]:
        """For each column, its whole names, and the words of its names and categories that no other column has."""
        whole, every = {}, {}
        for name, review in self.columns.items():
            column, plan = review.answer.column(name), review.cohort.plan
            names = [column.label, name, *plan.event_names.get(name, {}).values()]
            whole[name] = list(filter(None, map(stems, names)))
            if column.label == name and len(name) >= SHORTEST_CUT:  # "hepato" is short for the draft's hepatomegaly
                whole[name] += [frozenset([stem]) for stem in self._wording if stem.startswith(name.lower())]
            if stems("sex") in whole[name]:
                whole[name] += [stems("male"), stems("female")]
            levels = {fact.level for fact in self.usual.get(name, [])}
            every[name] = stems(" ".join([*names, *levels, *plan.group_names.get(name, {}).values()]))
        times = Counter(stem for own in every.values() for stem in own)
        return {name: (whole[name], frozenset(stem for stem in every[name] if times[stem] == 1)) for name in whole}

    def stems_in(self, text: str) -> Stems:
        """With the draft's abbreviations spelt out."""
        said = stems(labels.without_adjustment(text))
        return said.union(*(self._abbreviations.get(stem, ()) for stem in said))

    def named_in(self, text: str) -> set[str]:
        said = self.stems_in(text)
        return {name for name, (whole, own) in self._names.items() if own & said or any(w <= said for w in whole)}

    def hinted_in(self, text: str) -> set[str]:
        """The columns with which it shares any word, or whose name is its initials."""
        said, initials = stems(text), "".join(word[0] for word in re.findall(r"[a-z]+", text.lower()))
        return {
            name
            for name, (whole, _) in self._names.items()
            if any(each & said for each in whole) or (len(name) > 2 and initials.startswith(name.lower()))
        }

    def only_name_in(self, text: str) -> str | None:
        """The column that it names, if it says nothing else but a unit."""
        said = stems(text)
        for name, (whole, own) in self._names.items():
            unit = stems(self.columns[name].answer.column(name).unit or "")
            if any(each <= said <= each | own | unit for each in whole):
                return name
        return None


def rounding(fact: Fact, role: Role) -> float:
    is_rounded = fact.printed and role in fact.values and role not in ("n", "total")
    return fact.printed.numbers[role].half if fact.printed and is_rounded else 0


def _may_be(quote: Quote, fact: Fact) -> bool:
    if len(quote.numbers) == 1:
        return quote.statistic == "test"
    return quote.statistic is None or fact.statistic is None or fact.printed is not None


def _wording(quote: Quote) -> tuple[object, ...]:
    cell = quote.cell
    texts = (quote.text, quote.sentence, *((cell.label, cell.header) if cell else ()))
    return tuple(" ".join(text.split()) for text in texts)


def _columns(review: Review, wording: Stems) -> list[str]:
    plan, table = review.cohort.plan, review.cohort.table
    is_small = len(table.columns) <= MOST_COLUMNS and table.frame.size <= MOST_CELLS
    named = [n for n, c in table.columns.items() if is_small or (stems(c.label) and stems(c.label) <= wording)]
    return list(dict.fromkeys([*plan.variables, *plan.table_one, *named[:MOST_COLUMNS]]))


def _slips(review: Review) -> Iterator[Slips]:
    answer, fit = review.answer, review.fit
    yield from (Slips(review, answer, which) for which in range(len(fit.contrasts)))
    if answer.plan.penalty and not fit.estimator.is_penalised:  # the unpenalised coefficients are not the model
        return
    # Beside a standardised answer, the exposure's own coefficient is a number of the review too.
    names = [name for name in fit.design.variables if name not in answer.exposures or answer.effect != fit.effect]
    if contrasts := fit.design.contrasts(names)[:MOST_COMPARISONS]:
        others = asking(answer, contrasts)
        yield from (Slips(review, others, which) for which in range(len(contrasts)))


def own_estimate(slips: Slips) -> Fact:
    answer, contrast = slips.answer, slips.contrast
    variable = answer.fit.design.variables[contrast.variable]
    adjusted = is_adjusted(slips.review) or len(answer.fit.design.variables) > 1
    return Fact(
        f"the {'adjusted ' if adjusted else ''}{answer.quantity(slips.which)}",
        "estimate",
        _values(answer, answer.estimates[slips.which]),
        contrast.variable,
        *(("", "") if variable.is_continuous else (variable.show(contrast.high), variable.show(contrast.low))),
        scale=labels.scale_in(answer.effect.name) or ("ratio" if answer.effect.is_ratio else "difference"),
        adjusted=adjusted or None,
        step=contrast.step,
        is_usual=True,
        is_answer=contrast.variable in slips.review.answer.exposures,
        is_weighted=bool(slips.review.fit.design.weighting),
    )


def _values(answer: Answer, estimate: Estimate, factor: float = 1) -> dict[Role, float]:
    value, low, high = shown(answer.effect, estimate, factor)
    error = math.nan if answer.effect.is_ratio else answer.effect.shown(factor * estimate.se)
    return {"value": value, "low": low, "high": high, "sd": error, "p": estimate.p}


def _estimates(slips: Slips) -> Iterator[Fact]:
    answer, review, which, own = slips.answer, slips.review, slips.which, own_estimate(slips)
    quantity, estimate = answer.quantity(which), answer.estimates[which]
    models = [(own, estimate)] if estimate.exists else []
    if own.adjusted and slips.crude.exists:
        crude = replace(own, name=f"the crude {quantity}", values=_values(answer, slips.crude), adjusted=False)
        models.append((crude, slips.crude))
    yield from (fact for fact, _ in models)
    for fact, found in models:
        if answer.effect.is_ratio:
            change = 100 * abs(fact.values["value"] - 1)
            yield Fact(f"{fact.name}, as a percentage change", "count", {"percent": change}, fact.variable)
            # The column that programs head B.
            per = 1 / (own.step or 1)
            logs: dict[Role, float] = {
                "value": found.estimate,
                "low": found.ci_low,
                "high": found.ci_high,
                "sd": found.se,
            }
            values = {role: per * value for role, value in logs.items()}
            values["p"] = found.p
            name = f"the logarithm of {fact.name}{', rescaled to one unit' if per != 1 else ''}"
            yield replace(
                fact, name=name, values=values, scale="difference", step=None, is_usual=False, mistaken="logarithm"
            )
        if own.step and own.step != 1 and not own.is_answer:  # as every program prints a covariate
            unit = words.step(1, answer.column(slips.contrast.variable).unit)
            kind, label = "adjusted" if fact.adjusted else "crude", answer.label(slips.contrast.variable)
            name = f"the {kind} {answer.effect.name} for {label} (per {unit})"
            yield replace(fact, name=name, values=_values(answer, found, 1 / own.step), step=1)
    if answer.analysis is review.evidence.analysis:
        for refit in review.stress_tests:
            if refit.estimates[which].exists:
                name = f"the {quantity} in the sensitivity analysis “{refit.public_label or refit.label}”"
                values = _values(answer, refit.estimates[which])
                yield replace(own, name=name, values=values, adjusted=None, is_usual=False)


def _subgroups(review: Review, every: list[Slips]) -> Iterator[Fact]:
    if not (subgroups := review.evidence.get(Subgroups)):
        return
    own = [slips for slips in every if slips.answer.analysis is review.evidence.analysis]
    first = [slips for slips in own if slips.contrast.variable == review.cohort.plan.exposures[0]]
    for division in subgroups.divisions:
        for group in division.groups:
            for slips, estimate in zip(first, group.estimates, strict=True):
                title = f"{review.answer.label(division.column)}: {group.name}"
                name = f"{slips.answer.subject(slips.which)} in the subgroup “{title}”"
                yield replace(
                    own_estimate(slips),
                    name=name,
                    values=_values(slips.answer, estimate),
                    is_usual=False,
                    adjusted=None,
                )


def _as_parts(report: Iterable[Block]) -> Iterator[Piece | DraftTable]:
    """The report's text as Word would hold it."""
    for block in flatten(report):
        if isinstance(block, Grid):
            rows = [[Piece(inert(text)) for text in row] for row in (block.headers, *block.rows)]
            yield DraftTable(rows, block.caption)
            texts = [block.caption, block.note]
        elif isinstance(block, Figure):
            texts = [f"{words.stopped(block.title)} {block.how_to_read} {block.shows}"]
        elif isinstance(block, Callout):
            texts = [f"{block.headline} {block.text}"]
        else:
            texts = list(block.items) if isinstance(block, Bullets) else [block.text]
        yield from (Piece(inert(text)) for text in texts)


def _printed(quote: Quote) -> Fact:
    if cell := quote.cell:
        table = caption[0].strip() if (caption := CAPTION.match(cell.table.caption)) else "a table"
        name = f"in {table} of our report, at “{', '.join(filter(None, [cell.label, cell.header]))}”"
    else:
        name = f"in our report: “{quote.sentence}”"
    values = {role: typed.value for role, typed in quote.numbers.items()}
    return Fact(name, quote.statistic, values, scale=quote.scale, printed=quote)
