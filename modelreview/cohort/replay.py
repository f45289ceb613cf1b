"""The decisions carried out in order, with or without a plan."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from modelreview.cohort import anonymity
from modelreview.decisions import Decision, Reshaping, ScriptLine, Tally, Value
from modelreview.decisions.derive import require_order
from modelreview.plan import Plan
from modelreview.small_counts import SmallCounts
from modelreview.tables import Table
from modelreview.worksheet import Wording, Worksheet, matching
from modelreview.worksheet.sheet import with_column
from modelreview.worksheet.values import folded


@dataclass(frozen=True, eq=False)
class RecordEntry:
    """A decision in the record, with the table as it then stood."""

    decision: Decision
    wording: Wording
    touched: int = 0  # the rows that it singled out, eligible or not

    def text(self, *, public: bool = False) -> str:
        return self.decision.describe(replace(self.wording, public=public))

    @property
    def tally(self) -> Tally | None:
        return self.decision.tally(replace(self.wording, public=True))


class Replay:
    """What a column should have held all along is settled first, or as soon as a decision has made the column."""

    def __init__(self, table: Table, decisions: Sequence[Decision], plan: Plan | None = None) -> None:
        require_order(decisions)
        self._decisions, self._plan = decisions, plan
        self._codes = plan.missing_codes if plan else {}
        self._entries: dict[int, RecordEntry] = {}
        counts = SmallCounts(plan.suppress_below if plan else None)
        self.sheet = Worksheet(table, plan.patient if plan else None, cache(self._identifies), counts)
        self.script: list[tuple[ScriptLine, RecordEntry | None]] = []

        later = {name for d in decisions if d.is_applied for name in d.makes} - table.columns.keys()
        amendments = {place: d.edits for place, d in enumerate(decisions) if d.amends_file}
        self._as_read = self._settle(table.columns, [p for p, name in amendments.items() if name not in later])
        for place, decision in enumerate(decisions):
            if not decision.amends_file:
                self._carry_out(place, self.sheet.wording(public=False))
                if made := [name for name in self.sheet.table.columns if name not in self.sheet.arrivals]:
                    self._settle(made, [p for p, name in amendments.items() if name in made])
        for name in self._codes.keys() - self.sheet.arrivals.keys():
            self.sheet.table.column(name)
        self.unmatched = [*self._unmatched_codes(), *self.sheet.unmatched]
        if self.sheet.merged:  # a merge can give a level the name that means unknown
            self._blank_codes(self.sheet.table.columns)

    @property
    def _labelling(self) -> set[str]:
        """The columns whose values only say which rows belong together."""
        names: set[str | None] = {d.patient for d in self._decisions if isinstance(d, Reshaping) and d.is_applied}
        if plan := self._plan:
            names |= {plan.patient, plan.cluster, plan.matched, plan.survey_strata}
            names -= {plan.outcome, *plan.predictors}
        return set(filter(None, names))

    @property
    def record(self) -> tuple[RecordEntry, ...]:
        return tuple(self._entries[place] for place in sorted(self._entries))

    def wording_for(self, withdrawn: Decision) -> Wording:
        return self.sheet.arrivals.get(withdrawn.edits or next(iter(withdrawn.selects_by), ""), self._as_read)

    def _settle(self, names: Collection[str], amendments: Sequence[int]) -> Wording:
        sheet, is_file = self.sheet, not self.sheet.arrivals
        self._relabel(names)
        fresh = sheet.wording(public=False)
        self.sheet.arrivals |= dict.fromkeys(names, fresh)
        self._blank_codes(names)
        for place in amendments:
            self._carry_out(place, fresh)
        for name in self._labelling.intersection(names):
            self.script += [(line, None) for line in sheet.read_as_labels(name)]
        if is_file:
            sheet.amended = sheet.table
        for name in () if is_file else names:
            sheet.amended = with_column(sheet.amended, sheet.table.column(name), sheet.table.frame[name])
        return fresh

    def _carry_out(self, place: int, wording: Wording) -> None:
        decision, self.sheet.touched = self._decisions[place], 0
        lines = (decision.apply(self.sheet) if decision.is_applied else None) or []
        self.sheet.relied_on.update(decision.selects_by if decision.is_applied else ())
        if decision.is_superseded_by(islice(self._decisions, place + 1, None)):
            wording = replace(wording, is_superseded=True)
        entry = self._entries[place] = RecordEntry(decision, wording, self.sheet.touched)
        self.script += [(line, entry) for line in (lines if isinstance(lines, list) else [lines])]

    def _relabel(self, names: Collection[str]) -> None:
        if not (plan := self._plan):
            return
        for name in {*plan.labels, *plan.units, *plan.value_labels}.intersection(names):
            column = self.sheet.table.column(name)
            label, unit = plan.labels.get(name) or column.label, plan.units.get(name, column.unit) or None
            codes = {**column.value_labels, **plan.value_labels.get(name, {})}
            self.sheet.put(replace(column, label=label, unit=unit, value_labels=codes))

    def _blank_codes(self, names: Collection[str]) -> None:
        lines = [self.sheet.blank(name, codes) for name, codes in self._codes.items() if name in names]
        self.script += [(line, None) for line in lines if line]

    def _unmatched_codes(self) -> Iterator[tuple[str, Value]]:
        for name, codes in self._codes.items():
            first = self.sheet.arrivals[name].table
            tables = [table for table in (first, self.sheet.table) if name in table.columns]
            unreadable = set(map(folded, first.column(name).unreadable.values()))
            for code in codes:
                if folded(code) not in unreadable and not any(matching(t, name, [code]).any() for t in tables):
                    yield name, code

    def _identifies(self, name: str, as_amount: bool) -> bool:
        """With no plan, nothing says which columns are safe to publish."""
        if not self._plan:
            return True
        if name not in self.sheet.arrivals:  # a column that was made and undone is judged by what it came from
            undone = {made: d.makes[made] for d in (*self._decisions, *self._plan.withdrawn) for made in d.makes}
            sources = set(undone.get(name, ()))
            for _ in undone:
                sources = {part for each in sources for part in undone.get(each, [each])}
            known = sources and sources <= self.sheet.arrivals.keys()
            return not known or any(self._identifies(source, True) for source in sources)
        return anonymity.identifies(self.sheet.arrivals[name].source, self._plan, name, as_amount)


def prepared(
    table: Table, decisions: Sequence[Decision], plan: Plan | None = None
) -> tuple[Worksheet, tuple[RecordEntry, ...]]:
    """The table as these decisions leave it. Of a plan, only the labels and the codes for unknown are used."""
    if plan:
        columns = {*table.columns, *(name for d in decisions if d.is_applied for name in d.makes)}
        plan = plan.current()
        plan = plan.but(missing_codes={name: codes for name, codes in plan.missing_codes.items() if name in columns})
    done = Replay(table, decisions, plan)
    return done.sheet, done.record
