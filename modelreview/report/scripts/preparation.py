"""The columns to read and the decisions to apply, as steps that either language can write down."""

import keyword
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from modelreview import provenance, words
from modelreview.cohort import Cohort, distinct, edit, matching
from modelreview.cohort.editing import as_date, as_number
from modelreview.decisions import Merge, Recorded, Restriction, Value
from modelreview.report.scripts.source import Source, date_formats, number_style, positions, source_of
from modelreview.tables import Table, markers

OPERATORS = {"at least": ">=", "at most": "<=", "above": ">", "below": "<"}
# Words that mean something to R, to Python or to the scripts themselves.
RESERVED = re.compile(
    r"function|repeat|next|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+)?|[CIQ]|np|spline|Intercept|y|follow_up|row_names"
)
EPOCH = pd.Timestamp("1970-01-01")


@dataclass(frozen=True)
class Read:
    name: str
    header: str
    position: int
    kind: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Step:
    action: str  # recode, set, keep, "is", "is not" or drop
    why: str
    name: str = ""
    these: tuple[Value, ...] = ()  # the values or rows concerned
    to: Value | None = None  # their new value, or the operator to keep by


@dataclass(frozen=True)
class Preparation:
    source: Source
    names: dict[str, str]  # column -> its name in the script
    columns: tuple[Read, ...]
    blanks: tuple[str, ...]  # what is read as missing among text
    steps: tuple[Step, ...]
    needed: tuple[str, ...]  # a row must have a value in each
    held: int


def preparation(cohort: Cohort) -> Preparation:
    table, plan = cohort.source, cohort.plan
    restricted = [decision.column for decision in plan.decisions if isinstance(decision, Restriction)]
    names, places = _identifiers(dict.fromkeys([*plan.variables, *restricted])), positions(table)
    columns = tuple(Read(names[n], n, places[n], table.column(n).kind, _options(table, n)) for n in names)
    levels = {level for n in names if table.column(n).kind == "text" for level in table.frame[n].cat.categories}
    return Preparation(
        source_of(table),
        names,
        columns,
        ("", *sorted(markers.MISSING_ANYWHERE - levels)),
        (*_spellings(table, names), *_edits(cohort, names), *_eligibility(cohort, names)),
        tuple(names[name] for name in plan.variables),
        len(provenance.row_decisions(plan, held=True)),
    )


def stored(cell: Any) -> Value | None:
    """A cell as the scripts hold it: a date is a number of days."""
    if pd.isna(cell):
        return None
    if isinstance(cell, pd.Timestamp):
        return float((cell - EPOCH) / pd.Timedelta(days=1))
    return cell if isinstance(cell, str) else float(cell)


def _identifiers(columns: Iterable[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for column in columns:
        name = re.sub("[^A-Za-z0-9]+", "_", column)[:30].strip("_")
        name = name if name[:1].isalpha() else f"column_{name}".rstrip("_")
        stem, copy = name, 1
        while keyword.iskeyword(name) or RESERVED.fullmatch(name) or name in names.values():
            name, copy = f"x{copy}_{stem}", copy + 1
        names[column] = name
    return names


def _options(table: Table, name: str) -> dict[str, Any]:
    kind = table.column(name).kind
    return (
        {"formats": date_formats(table, name)}
        if kind == "date"
        else {**number_style(table, name)}
        if kind == "number"
        else {}
    )


def _distinct(cells: pd.Series) -> tuple[Value, ...]:
    return tuple(value for value in map(stored, distinct(cells)) if value is not None)


def _because(what: str, decision: Recorded) -> str:
    when = ", after the results were seen" * decision.after_results
    return f"{what}{when}: {decision.reason}" if decision.reason else what + when


def _spellings(table: Table, names: dict[str, str]) -> Iterator[Step]:
    for column in map(table.column, names):
        merged = dict(column.merged)
        if column.kind == "text" and set(levels := table.frame[column.name].cat.categories) <= {"True", "False"}:
            merged = {level: (level.upper(), level.lower()) for level in levels}
        for level, spellings in merged.items():
            if others := tuple(sorted({" ".join(spelling.split()) for spelling in spellings} - {level})):
                yield Step("recode", "other spellings", names[column.name], others, level)


def _edits(cohort: Cohort, names: dict[str, str]) -> Iterator[Step]:
    source, plan = cohort.source, cohort.plan.settled()
    decisions: list[Recorded] = [decision for decision in plan.decisions if not isinstance(decision, Merge)]
    table = edit(source, plan.but(decisions=decisions))
    for name, codes in plan.missing_codes.items():
        cells = source.frame[name]
        if name in names and (found := _distinct(cells[matching(cells, table.column(name), codes)])):
            yield Step("recode", "codes for unknown", names[name], found)
    for decision in provenance.row_decisions(plan, held=False):
        if decision.column in names and decision.status in ("corrected", "unknown"):
            value = stored(table.frame.at[decision.row, decision.column])
            yield Step("set", _because(decision.status, decision), names[decision.column], (decision.row,), value)
    for merge in plan.decisions:
        if isinstance(merge, Merge) and merge.column in names:
            cells = table.frame[merge.column]
            joined = matching(cells, table.column(merge.column), merge.levels)
            decisions.append(merge)
            table = edit(source, plan.but(decisions=decisions))
            if joined.any():
                into, why = stored(table.frame[merge.column][joined].iloc[0]), _because("merged", merge)
                yield Step("recode", why, names[merge.column], _distinct(cells[joined]), into)


def _eligibility(cohort: Cohort, names: dict[str, str]) -> Iterator[Step]:
    for decision in provenance.row_decisions(cohort.plan, held=False):
        if decision.status == "excluded":
            yield Step("drop", _because("excluded", decision), these=(decision.row,))
    for rule in cohort.plan.decisions:
        if isinstance(rule, Restriction):
            column, cells = cohort.table.column(rule.column), cohort.table.frame[rule.column]
            why = _because(f"eligible if {rule.comparison} {words.listing(map(words.code, rule.values))}", rule)
            if rule.comparison in OPERATORS:
                limit = (as_date if column.kind == "date" else as_number)(column, rule.values[0])
                these = _distinct(pd.Series([limit]))
                yield Step("keep", why, names[rule.column], these, OPERATORS[rule.comparison])
            else:
                these = _distinct(cells[matching(cells, column, rule.values)])
                yield Step(rule.comparison, why, names[rule.column], these)
