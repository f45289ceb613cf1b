"""The decisions carried out in order: who is analysed, and why each of the others is not."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Mask
from modelreview.cohort import anonymity
from modelreview.cohort.categories import is_categorical, usual_reference
from modelreview.cohort.naming import Naming
from modelreview.cohort.order import followed, put_in_order
from modelreview.cohort.outcome import never_at_risk
from modelreview.cohort.replay import RecordEntry, Replay
from modelreview.decisions import RowDecision, ScriptLine, Value
from modelreview.errors import ReviewError
from modelreview.formula.evaluation import Impossible
from modelreview.formula.shapes import is_status, passed_over
from modelreview.plan import Plan
from modelreview.small_counts import SmallCounts
from modelreview.tables import Table
from modelreview.worksheet import FlowStep, Origins, Place, Wording, Worksheet, distinct, matching, recognises
from modelreview.worksheet.derivation import Derivation
from modelreview.worksheet.wording import id_text

# A row with a size or a weight of zero stands for nobody.
NOT_ZERO = ScriptLine("eligible <- eligible & !{column} %in% 0", "eligible &= {column} != 0", selects=True)
# A row whose follow-up ends as it begins is never at risk.
SOME_TIME = ScriptLine(
    "eligible <- eligible & !({column} == {reads[0]}) %in% TRUE", "eligible &= {column} != {reads[0]}", selects=True
)


@dataclass(frozen=True, eq=False)
class Cohort:
    file: Table  # as it was read
    origins: Origins  # where the rows and cells of the next three stand in it
    source: Table  # each cell as it was read or made, in the table's layout
    amended: Table  # as it should have been recorded: with labels, unknown codes and corrections
    table: Table  # with every decision applied
    plan: Plan  # with its changes carried out
    eligible: Mask
    excluded: Mask  # rows that the user took out one by one, and not by a condition
    used: Mask  # eligible, with a value in every column of the model that is not imputed
    flow: tuple[FlowStep, ...]
    gaps: dict[str, int]  # column -> eligible patients who lack it; one can count under several
    record: tuple[RecordEntry, ...]  # in the order made
    undone: tuple[RecordEntry, ...]  # tried after the results were seen
    script: tuple[tuple[ScriptLine, RecordEntry | None], ...]  # in the order applied; codes for unknown have no entry
    merged: frozenset[str]  # columns with merged categories
    unmatched: tuple[tuple[str, Value], ...]  # columns, and values that the plan names but they do not hold
    checked: frozenset[tuple[int, str | None]]  # rows found true to the source, each with its column or None
    kept: frozenset[tuple[int, str | None]]  # the same for a query that the user answered without the source
    derivations: dict[str, Derivation]
    arrivals: dict[str, Wording]  # for each column, the tables in which it first stood
    wording: Wording  # for a journal, once every decision is applied

    def cells(self, name: str) -> pd.Series:
        """One column, for the rows used."""
        cells = self.table.frame[name]
        return cells if self.used.all() else cells[self.used]

    @cached_property
    def imputed(self) -> tuple[str, ...]:
        """The predictors that have gaps among the rows used. No table of a cohort holds an imputed value."""
        return tuple(name for name in self.gaps if name not in required(self.plan) and self.cells(name).hasnans)

    @property
    def naming(self) -> Naming:
        return Naming(self.table, self.plan)

    @cached_property
    def sizes(self) -> Floats:
        """The patients in each row of the table."""
        return _sizes(self.table, self.plan)

    def count(self, rows: Mask) -> int:
        """The patients in these rows of the table."""
        return int(self.sizes @ rows)

    @property
    def counts(self) -> SmallCounts:
        """For whatever the paper prints."""
        return SmallCounts(self.plan.suppress_below)

    def losses(self, rows: Mask | bool = True, kind: str | None = None) -> list[int]:
        """The patients left out of these rows, as finely as the paper counts them: by step, and in a trial by arm."""
        plan, arm = self.plan, np.zeros(len(self.used), dtype=np.int64)
        if plan.is_trial and plan.exposures:
            cells = self.table.frame[plan.exposures[0]]
            if is_categorical(self.table, plan, plan.exposures[0]) or cells.nunique() == 2:
                arm = pd.factorize(cells, use_na_sentinel=False)[0]
        steps = (step.lost & rows for step in self.flow if kind in (None, step.kind))
        return [int(n) for lost in steps for n in np.bincount(arm[lost], self.sizes[lost]) if n]

    @property
    def columns_in_use(self) -> tuple[str, ...]:
        """Those of the model and of its restrictions, and all that they were made from."""
        plan = self.plan
        return plan.lineage(
            *plan.variables, *filter(None, [plan.exposed_from]), *plan.auxiliary, *plan.subgroups, *plan.selectors
        )

    def unreadable(self, name: str) -> dict[int, str]:
        """The cells that stand in the analysis's way. One that a condition cannot read left its row out."""
        cells = self.table.column(name).unreadable
        relevant = ~self.excluded if cells and self._selects(name) else self.eligible
        return {row: text for row, text in cells.items() if relevant[row - 1]}

    def impossible(self, name: str) -> list[Impossible]:
        """Where a formula can give no value, and that stands in the analysis's way."""
        if not (made := self.derivations.get(name)) or not made.impossible:
            return []
        times = len(self.eligible) // len(made.eligible)  # each visit may have been given a row since
        relevant = made.eligible.repeat(times) & ~self.excluded if self._selects(name) else self.eligible
        found = (replace(each, rows=each.rows.repeat(times) & relevant) for each in made.impossible)
        return [each for each in found if each.rows.any()]

    def blank_means_none(self, name: str) -> list[str]:
        """The derived columns that take a blank here for "it never happened", as they do a blank date of death."""
        in_use = (new for new in self.plan.derived.values() if new.name in self.columns_in_use)
        return [new.name for new in in_use if name in passed_over(new.tree)]

    def is_event_date(self, name: str) -> bool:
        """If so, a blank would turn a patient who died into a survivor, here or in a column made from this one."""
        made = (new for new in self.plan.derived if new in self.table.columns and name in self.plan.lineage(new))
        return any(map(self._times_an_event, {name, *made}))

    def _times_an_event(self, name: str) -> bool:
        """A blank number can be passed over for other reasons, as an item of a score is."""
        plan, kind, readers = self.plan, self.table.column(name).kind, self.blank_means_none(name)
        if kind != "number":
            return kind == "date" and bool(readers)
        statuses = (reader for reader in readers if is_status(plan.derived[reader].tree))
        return any(status in plan.lineage(plan.outcome, *plan.exposures) for status in statuses)

    @cached_property
    def undated(self) -> dict[str, list[int]]:
        """For each time of an event, the rows used in which it is unknown, and nobody has said that there was none."""
        denials = (d for d in self.plan.decisions if isinstance(d, RowDecision) and d.is_applied and d.no_event)
        denied = {(place.row, place.column) for decision in denials for place in self.places_of(decision)}
        found = {}
        for name in filter(self.is_event_date, self.plan.recorded_for(*self.columns_in_use)):
            in_words = [
                Place(row, part)
                for part in {name, *self.origins.parts(name)} & self.file.columns.keys()
                for row in self.file.column(part).said_unknown
            ]
            unknown = (d for d in self.plan.decisions if isinstance(d, RowDecision) and d.is_applied and d.edits)
            places = [*self.origins.in_table(in_words), *(place for d in unknown for place in self.places_of(d))]
            filled = {*self.source.column(name).unreadable, *(place.row for place in places if place.column == name)}
            was_filled = self.source.frame[name].notna() | self.source.frame.index.isin(filled)
            blanked = self.table.frame.index[was_filled & self.table.frame[name].isna() & self.used].tolist()
            unreadable = self.table.column(name).unreadable  # these stop the model, and are asked about as such
            found[name] = [row for row in blanked if (row, name) not in denied and row not in unreadable]
        return {name: rows for name, rows in found.items() if rows}

    def _selects(self, name: str) -> bool:
        return name in self.plan.lineage(*self.plan.selectors)

    def require_readable(self) -> None:
        """Refuse while a column in use has cells that would otherwise be dropped or guessed at."""
        for column in map(self.table.column, self.columns_in_use):
            if column.ambiguity:
                raise ReviewError(column.ambiguity)
            cells = self.unreadable(column.name).items()
            if places := [f"'{text}' on line {self.table.line(row)} (row {row})" for row, text in cells]:
                raise ReviewError(
                    f"'{column.name}' holds {column.kind}s, except for {words.listing(places, 6)}. "
                    "Enter the true value or mark it unknown, in the data check or in the file."
                )
        for name in self.columns_in_use:
            for each in self.impossible(name):
                sources = words.listing((f"'{n}'" for n in self.plan.recorded_for(*each.columns)), last="or")
                raise ReviewError(
                    f"'{name}' has no value in {words.rows(each.numbers)}, where {each.why}. Correct {sources}, or "
                    "mark it unknown, in the data check. Or restrict the analysis."
                )

    def patient(self, row: int) -> str | None:
        """The patient's ID, where the plan names an ID column."""
        if not (name := self.plan.patient) or not (code := id_text(self.table.frame.at[row, name])):
            return None
        return self.table.column(name).value_labels.get(code, code)

    def rows_of_patient(self, row: int) -> list[int]:
        if not self.plan.patient or not self.patient(row):
            return [row]
        ids = self.table.frame[self.plan.patient]
        return list(ids.index[ids == ids[row]].tolist())

    def places_of(self, decision: RowDecision) -> list[Place]:
        """The table's rows and cells that it is about."""
        return self.origins.in_table(Place(row, decision.column, decision.visit) for row in decision.rows)

    def cell_label(self, row: int, name: str) -> str:
        """The column's label, with where to look in the file if a reshaping has moved the cell."""
        label, place = self.table.column(name).label, self.origins.in_file(row, name)
        moved = [f"column {place.column}"] if place.column != name else []
        if place.row != self.origins.file_row(row):
            moved.append(f"line {self.file.line(place.row):,}")
        return f"{label} (from {', '.join(moved)})" if moved else label

    def confirmed(self, column: str | None = None) -> set[int]:
        """Rows that the user found true to the source record, as a whole or in this column, or kept in it."""
        checked = {row for row, cell in self.checked if column is None or cell in (None, column)}
        return checked | {row for row, cell in self.kept if cell and cell == column}

    @property
    def no_double_entries(self) -> set[int]:
        return self.confirmed() | {row for row, cell in self.kept if cell is None}

    def as_recorded(self, name: str, level: Value) -> list[Value]:
        """The values that were merged into this level. Answers are kept in these, so that a merge can be undone."""
        return distinct(self.amended.frame[name][matching(self.table, name, [level])]) or [level]

    def first_with(self, name: str) -> Table:
        """The table in which this column is as it was read or made."""
        return self.arrivals[name].source if name in self.arrivals else self.source

    def identifies(self, name: str, *, as_amount: bool = False) -> bool:
        return anonymity.identifies(self.first_with(name), self.plan, name, as_amount)

    @cached_property
    def identifying_groups(self) -> tuple[str, ...]:
        """The model's categories whose names a report must not print."""
        plan = self.plan
        grouped = [*(name for name in plan.predictors if is_categorical(self.table, plan, name)), *plan.strata]
        return tuple(filter(self.identifies, grouped))


def required(plan: Plan, *, imputing: bool = False) -> tuple[str, ...]:
    """The columns in which a row needs a value to be analysed. Only predictors are imputed.

    A trial's arm never is: a patient who has none may not have been randomised.
    """
    arms = plan.exposures if plan.is_trial and plan.purpose == "effect" else ()
    imputed = set(plan.predictors) - {plan.cluster, *arms} if imputing or plan.missing == "impute" else set()
    return tuple(name for name in plan.variables if name not in imputed)


def _sizes(table: Table, plan: Plan) -> Floats:
    """1, unless rows are groups. A group of unknown size counts as 1, which is the least that it can be."""
    if plan.group_size is None or table.column(plan.group_size).kind != "number":
        return np.ones(len(table.frame))
    return np.nan_to_num(table.frame[plan.group_size].to_numpy(float), nan=1)


def select(table: Table, plan: Plan) -> Cohort:
    plan = plan.current()
    done = Replay(table, plan.decisions, plan)
    sheet, named = done.sheet, [*plan.variables, *plan.categorical, *plan.reference, *(plan.measured_later or ())]
    named += [*plan.subgroups, *plan.table_one]
    for name in filter(None, [*named, *plan.order, *plan.auxiliary, plan.patient, plan.exposed_from]):
        sheet.table.column(name)
    for name, levels in plan.order.items():
        done.unmatched += put_in_order(sheet, name, levels)

    for name in filter(None, [plan.trials, plan.frequency, plan.weights]):
        if sheet.table.column(name).kind == "number" and (nobody := sheet.table.frame[name].to_numpy() == 0).any():
            sheet.leave_out(nobody, "zero", f"{sheet.table.column(name).phrase} is 0", name)
            done.script.append((NOT_ZERO._replace(column=name), None))

    if (instant := never_at_risk(sheet.table, plan)).any():
        sheet.leave_out(instant, "unobserved", "no time at risk", plan.entry)
        done.script.append((SOME_TIME._replace(column=plan.entry, reads=(plan.time,)), None))

    eligible, confirmed = sheet.eligible, [place for place, is_true in sheet.confirmed.items() if is_true]
    absent = {name: pd.isna(sheet.table.frame[name].values) & eligible for name in plan.variables}
    for name in required(plan):
        sheet.leave_out(absent[name], "missing", f"no value for {sheet.table.column(name).phrase}", name)
    return Cohort(
        file=table,
        origins=sheet.origins,
        source=sheet.source,
        amended=sheet.amended,
        table=sheet.table,
        plan=_following(plan, sheet, eligible),
        eligible=eligible,
        excluded=sheet.excluded,
        used=sheet.eligible,
        flow=tuple(sheet.flow),
        gaps={name: int(_sizes(sheet.table, plan) @ rows) for name, rows in absent.items() if rows.any()},
        record=done.record,
        undone=tuple(RecordEntry(decision, done.wording_for(decision)) for decision in plan.withdrawn),
        script=tuple(done.script),
        merged=sheet.merged,
        unmatched=tuple(dict.fromkeys(done.unmatched)),
        checked=frozenset((place.row, place.column) for place in sheet.origins.in_table(confirmed)),
        kept=frozenset((place.row, place.column) for place in sheet.origins.in_table(list(sheet.kept))),
        derivations=sheet.derivations,
        arrivals=sheet.arrivals,
        wording=sheet.wording(public=True),
    )


def _following(plan: Plan, sheet: Worksheet, eligible: Mask) -> Plan:
    """The event and the references follow their level into a merge. A reference that is not eligible gives way."""

    def among_eligible(name: str, level: Value) -> Value:
        column, present = sheet.table.column(name), sheet.values_in(name, eligible)
        is_left_out = matching(sheet.table, name, [level]).any() and not any(
            recognises(column, p, level) for p in present
        )
        return usual_reference(column, present) if present and is_left_out else level

    fields: dict[str, Any] = {"reference": {n: followed(sheet, n, level) for n, level in plan.reference.items()}}
    if not eligible.all():
        fields["reference"] = {name: among_eligible(name, level) for name, level in fields["reference"].items()}
    fields["competing"] = tuple(dict.fromkeys(followed(sheet, plan.outcome, level) for level in plan.competing))
    if plan.event is not None:
        fields["event"] = followed(sheet, plan.outcome, plan.event)
    return plan if all(getattr(plan, name) == value for name, value in fields.items()) else plan.but(**fields)
