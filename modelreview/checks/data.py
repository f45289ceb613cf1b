"""Faults in the columns of the model and of its restrictions, and their sources. Nothing here needs a fit."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from modelreview import screening, words
from modelreview.arrays import Floats, Mask
from modelreview.cohort import Cohort, is_categorical
from modelreview.model.fit import Fit
from modelreview.screening.checkboxes import unfilled_forms
from modelreview.screening.dates import suspect_dates
from modelreview.screening.intervals import suspect_intervals
from modelreview.screening.serials import DAY_NUMBERS, DateFormat, date_numbering, possible_starts
from modelreview.structure import read_structure
from modelreview.tables import Column
from modelreview.tables.dates import DAYS_IN

KEY = "data"

LONGEST_LIFE = 110 * DAYS_IN["years"]


@dataclass(frozen=True)
class SuspectCells:
    column: str
    kind: str  # "code", "slip", "unit", "swap" or "far"; for dates also "future", "backwards" or "interval"
    rows: tuple[int, ...]
    values: tuple[float, ...]  # a date is its number of days since 1970
    likely: tuple[float, ...] | None  # the values if the guess is right
    guess: str
    nearest: float
    ordinary: tuple[float, float]
    partner: str | None  # the other column of a swap, or of a time between two dates
    strong: bool

    def without(self, rows: Collection[int]) -> "SuspectCells":
        kept = [place for place, row in enumerate(self.rows) if row not in rows]
        likely = self.likely and tuple(self.likely[place] for place in kept)
        values = tuple(self.values[place] for place in kept)
        return replace(self, rows=tuple(self.rows[place] for place in kept), values=values, likely=likely)


@dataclass(frozen=True)
class Serials:
    """Follow-up that holds dates written as numbers."""

    column: str
    numbering: DateFormat
    middle: tuple[float, float]  # its quartiles
    starts: tuple[str, ...]  # the columns in which follow-up may have begun, the likeliest first


@dataclass(frozen=True)
class Unfilled:
    """Rows in which a checkbox is 0, and its form seems not to have been filled in."""

    column: str
    rows: tuple[int, ...]
    boxes: tuple[str, ...]
    witnesses: tuple[str, ...]
    by_status: bool


@dataclass(frozen=True)
class SuspectLevel:
    column: str
    level: str
    stored: float | str  # the level as the table holds it
    rows: tuple[int, ...]
    resembles: str | None  # None where the level seems to mean unknown


@dataclass(frozen=True)
class Copies:
    count: int
    expected: float  # by chance alone
    rows: tuple[int, ...]  # listed only where there are more than chance would give
    originals: tuple[int, ...]


@dataclass(frozen=True)
class DataCheck:
    suspects: tuple[SuspectCells, ...]
    levels: tuple[SuspectLevel, ...]
    copies: Copies
    repeats: tuple[screening.Repeats, ...]  # columns that look like repeating IDs
    serials: Serials | None
    unfilled: tuple[Unfilled, ...]


def measure(fit: Fit) -> DataCheck:
    return screen(fit.design.cohort)


def screen(cohort: Cohort) -> DataCheck:
    """Among eligible rows, whether or not they are complete. It needs no fit, so the wizard runs it first."""
    plan = cohort.plan
    frame = _among(cohort, cohort.eligible)
    selectors = [name for name in plan.selectors if not cohort.identifies(name, as_amount=True)]
    of_design = {plan.cluster, plan.survey_strata, plan.weights} - set(plan.predictors)
    in_model = [name for name in (*plan.variables, *plan.auxiliary, *plan.subgroups) if name not in of_design]
    in_model += filter(None, [plan.exposed_from])
    direct = list(dict.fromkeys([*in_model, *selectors]))
    names = [name for name in plan.lineage(*direct) if name in direct or not cohort.identifies(name, as_amount=True)]
    # A length of time is traced to its dates, whose cells can be corrected.
    lengths = [name for name in direct if _is_between_dates(cohort, name)]
    cells = list(_suspect_cells(cohort, frame, [name for name in names if name not in lengths]))
    described = [
        n for n in plan.table_one if n not in (*names, *of_design) and not cohort.identifies(n, as_amount=True)
    ]
    cells += [each for each in _suspect_cells(cohort, frame, described) if each.strong] if described else []
    # The cells of a table can differ a thousandfold, so among them only a code for unknown can be told.
    tallies = plan.lineage(*filter(None, [plan.group_size, plan.trials and plan.outcome]))
    cells = [each for each in cells if each.column not in tallies or (each.kind == "code" and each.strong)]
    cells = _each_once([*cells, *_suspect_intervals(cohort, frame, lengths, cells)])
    suspects = (*_at_their_source(cohort, cells), *_wrongly_ineligible(cohort, selectors))
    levels = [level for name in names for level in _suspect_levels(cohort, name, name in selectors)]

    # People who are alike are given one weight, so that it is no coincidence when they share it.
    compared = frame.drop(columns=plan.weights) if plan.weights else frame
    rows, found = frame.index.to_numpy(), screening.duplicate_rows(compared)
    # Copies that chance explains can be most of a table of categories, so they are only counted.
    later, first = (rows[places if found.beyond_chance else []] for places in (found.copies, found.originals))
    copies = Copies(len(found.copies), found.expected, tuple(later.tolist()), tuple(first.tolist()))
    repeats, unfilled = read_structure(cohort).repeats, tuple(_unfilled(cohort, names))
    return DataCheck(suspects, tuple(levels), copies, repeats, _serials(cohort, frame), unfilled)


def as_cell(column: Column, value: float) -> float | pd.Timestamp:
    """A suspect's value as the table holds it."""
    return pd.Timestamp(np.datetime64(int(value), "D")) if column.kind == "date" else value


def _numbers(cells: pd.Series) -> Floats:
    if cells.dtype.kind != "M":
        return cells.to_numpy()
    return np.asarray((cells.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D"))


def _among(cohort: Cohort, rows: Mask) -> pd.DataFrame:
    return cohort.table.frame if rows.all() else cohort.table.frame[rows]


def _suspect_cells(cohort: Cohort, frame: pd.DataFrame, names: list[str]) -> Iterator[SuspectCells]:
    table, plan = cohort.table, cohort.plan
    categories = [name for name in (*names, *plan.predictors) if is_categorical(table, plan, name)]
    if plan.time and plan.event is not None:  # a status says how follow-up ended, in codes that have no size
        categories.append(plan.outcome)
    numbers = {name: frame[name].to_numpy() for name in names if table.column(name).kind == "number"}
    for name in set(categories) & set(numbers):
        labelled = table.column(name).value_labels
        if labelled and all(words.code(value) in labelled for value in frame[name].dropna().unique()):
            del numbers[name]  # codes that all have a label are no accident
    groupings = [frame[name] for name in plan.predictors if name in categories or _is_binary(frame[name])]
    for found in screening.suspect_values(numbers, groupings):
        is_from_the_start = found.column in (plan.entry, plan.exposed_from) and not found.values.any()
        if (found.kind == "code" or found.column not in categories) and not is_from_the_start:
            yield _in_rows(found, frame)
    for name in plan.recorded_for(*names):
        # While day and month are in doubt, so is every date.
        if table.column(name).kind == "date" and not table.column(name).ambiguity:
            yield from (_in_rows(found, frame) for found in suspect_dates(name, _numbers(frame[name])))


def _in_rows(found: screening.Suspect, frame: pd.DataFrame) -> SuspectCells:
    return SuspectCells(
        found.column,
        found.kind,
        tuple(frame.index[found.positions].tolist()),
        tuple(found.values.tolist()),
        None if found.likely is None else tuple(found.likely.tolist()),
        found.guess,
        found.nearest,
        found.ordinary,
        found.partner,
        found.strong,
    )


def _is_between_dates(cohort: Cohort, name: str) -> bool:
    kinds = [cohort.table.column(each).kind for each in cohort.plan.recorded_for(name)]
    return cohort.table.column(name).kind == "number" and set(kinds) == {"date"}


def _suspect_intervals(
    cohort: Cohort, frame: pd.DataFrame, derived: list[str], known: list[SuspectCells]
) -> Iterator[SuspectCells]:
    table, plan = cohort.table, cohort.plan

    def traced(label: str, lengths: Floats, unit: str | None, names: list[str]) -> Iterator[SuspectCells]:
        sources = [name for name in plan.recorded_for(*names) if table.column(name).kind != "text"]
        if not sources or any(table.column(name).ambiguity for name in sources):
            return
        # Whether a date is still to come must not change what else is found.
        explained = [row for s in known if s.strong and s.kind != "future" and s.column in sources for row in s.rows]
        lengths = np.where(frame.index.isin(explained), np.nan, lengths)
        longest = None if plan.time not in names else LONGEST_LIFE / DAYS_IN[unit] if unit in DAYS_IN else np.inf
        cells = {name: _numbers(frame[name]) for name in sources}
        for found in suspect_intervals(label, lengths, cells, partial(_length, unit), longest):
            yield _in_rows(found, frame)

    if plan.time and plan.start and (kind := table.column(plan.time).kind) == table.column(plan.start).kind != "text":
        lengths = _numbers(frame[plan.time]) - _numbers(frame[plan.start])
        unit = "days" if kind == "date" else table.column(plan.time).unit
        yield from traced("follow-up", lengths, unit, [plan.time, plan.start])
    for column in map(table.column, derived):
        if not is_categorical(table, plan, column.name) and not _is_binary(frame[column.name]):
            yield from traced(column.phrase, _numbers(frame[column.name]), column.unit, [column.name])


def _length(unit: str | None, value: float) -> str:
    return words.amount(round(value, 1), unit)


def _each_once(suspects: list[SuspectCells]) -> list[SuspectCells]:
    """A cell stays with its surest explanation."""
    taken, kept = dict[str, set[int]](), []
    for suspect in sorted(suspects, key=lambda each: (not each.strong, each.kind == "future")):
        rest = suspect.without(taken.setdefault(suspect.column, set()))
        taken[suspect.column].update(rest.rows)
        kept += [rest] if rest.rows else []
    return kept


def _at_their_source(cohort: Cohort, suspects: list[SuspectCells]) -> Iterator[SuspectCells]:
    """A derived value is not doubted again for a cell that it was made from. Nobody typed it, so it is no slip."""
    for suspect in suspects:
        sources = cohort.plan.lineage(suspect.column)[1:]
        explained = {row for other in suspects if other.column in sources for row in other.rows}
        if not sources:
            yield suspect
        elif kept := [cell for cell in zip(suspect.rows, suspect.values, strict=True) if cell[0] not in explained]:
            rows, values = zip(*kept, strict=True)
            kind = "code" if suspect.kind == "code" and suspect.strong and any(values) else "far"
            if kind == suspect.kind or suspect.kind != "code":
                yield replace(suspect, kind=kind, rows=rows, values=values, likely=None, partner=None)


def _is_binary(cells: pd.Series) -> bool:
    # The first rows rule out most columns. Their third value may be a gap.
    return len(pd.unique(cells.values[:100])) <= 3 and cells.nunique() <= 2


def _wrongly_ineligible(cohort: Cohort, selectors: list[str]) -> Iterator[SuspectCells]:
    """Values that fail a condition, but would lie among the eligible ones if the guess is right."""
    for suspect in _suspect_cells(cohort, _among(cohort, ~cohort.excluded), selectors) if selectors else ():
        if suspect.strong and (suspect.likely or suspect.kind == "slip"):  # a year can be mended in several ways
            eligible = pd.Series(_numbers(cohort.table.frame[suspect.column][cohort.eligible]))
            fits = partial(pd.Series.between, left=eligible.min(), right=eligible.max())
            is_kept_out = ~fits(pd.Series(suspect.values)).to_numpy() & ~cohort.eligible[np.array(suspect.rows) - 1]
            is_kept_out &= fits(pd.Series(suspect.likely)).to_numpy() if suspect.likely else True
            if is_kept_out.any():
                yield suspect.without(set(np.array(suspect.rows)[~is_kept_out].tolist()))


def _serials(cohort: Cohort, frame: pd.DataFrame) -> Serials | None:
    table, plan = cohort.table, cohort.plan
    if not plan.time or (column := table.column(plan.time)).kind != "number":
        return None
    ends = frame[plan.time].to_numpy()
    numbering = date_numbering(ends)
    if not numbering or column.unit not in (None, numbering.unit) or (plan.start and numbering.unit):
        return None
    others = (name for name, each in table.columns.items() if each.kind == "number" and name not in plan.variables)
    starts = possible_starts(ends, numbering, ((name, frame[name].to_numpy()) for name in others if numbering.unit))
    # With nothing to subtract, these could be a town's person-years, or the days of a fixed follow-up.
    is_survival = plan.event is not None or _is_binary(frame[plan.outcome])
    if (not starts and not is_survival) or (numbering is not DAY_NUMBERS and column.unit):
        return None
    lower, upper = np.nanquantile(ends, [0.25, 0.75], method="nearest").tolist()
    return Serials(plan.time, numbering, (lower, upper), tuple(starts))


def _unfilled(cohort: Cohort, names: list[str]) -> Iterator[Unfilled]:
    """The forms are read as they were recorded, so that settling one box does not hide the rest."""
    recorded = [name for name in names if name not in cohort.plan.derived]
    for form in unfilled_forms(cohort.source, set(recorded)):
        for name in (name for name in recorded if name in form.boxes):
            cells, was = cohort.amended.frame[name], cohort.source.frame[name]
            is_open = form.rows & cohort.used & (cells.to_numpy() == was.to_numpy())
            if rows := sorted(set(cells.index[is_open].tolist()) - cohort.confirmed(name)):
                yield Unfilled(name, tuple(rows), form.boxes, form.witnesses, form.by_status)
            if is_open.any():
                break  # once this box is unknown, the rows are no longer analysed


def _suspect_levels(cohort: Cohort, name: str, is_selector: bool) -> Iterator[SuspectLevel]:
    """A misspelling also fails a condition, so a selector's spellings are compared in the rows that it left out."""
    column = cohort.table.column(name)
    if not is_categorical(cohort.table, cohort.plan, name) or (column.kind == "number" and not column.value_labels):
        return
    cells = cohort.table.frame[name][~cohort.excluded if is_selector else cohort.eligible]
    counts = cells.value_counts(sort=False).loc[lambda n: n > 0]
    stored = {column.level_name(level): level for level in counts.index}
    counts = counts[list(stored.values())]  # two codes can share a label
    doubts: dict[str, str | None] = dict.fromkeys(screening.unknown_levels(list(stored)))
    doubts |= {s.variant: s.usual for s in screening.similar_spellings(list(stored), counts.to_numpy())}
    for level, usual in doubts.items():
        rows = cells.index[cells == stored[level]]
        alike = cells.index[cells.isin([stored[level], stored[usual or level]])]
        if cohort.eligible[alike - 1].any():
            yield SuspectLevel(name, level, stored[level], tuple(rows.tolist()), usual)
