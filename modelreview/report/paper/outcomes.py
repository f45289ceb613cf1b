"""The outcome as it was observed in each group: events and risks, rates, or means."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelreview import words
from modelreview.arrays import Floats, Mask
from modelreview.checks.changing_exposure import ChangingExposure
from modelreview.model.contrasts import Contrast
from modelreview.model.outcome import Continuous, Count, LogContinuous, Outcome, Survival
from modelreview.model.terms import PERIOD_END, Variable
from modelreview.report.answer.method import is_at_horizon
from modelreview.report.answer.scale import event_name
from modelreview.report.groups import unrecorded_note
from modelreview.report.paper.suppression import hidden_levels, is_small
from modelreview.report.paper.table_lines import summary_decimals
from modelreview.report.paper.units import HeadCount
from modelreview.reviewing import Review
from modelreview.small_counts import WITHHELD
from modelreview.stats.grouping import SMALLEST_GROUP
from modelreview.stats.summaries import Weighted

MOST_IN_TEXT = 4  # groups or comparisons; more are left to the table
CRUDE_RATES = (
    "Time is counted in the group that a person was in at the time. Unlike hazard ratios, the rates do not compare "
    "the groups at the same point of follow-up, so their ratio does not estimate the effect."
)


@dataclass(frozen=True)
class GroupResult:
    cells: tuple[str, ...]  # for the table
    clause: str  # "9.2% (27 of 295)"


class Observed:
    """`headers` name the cells of each result, and `subject` opens the sentence that lists their clauses."""

    headers: tuple[str, ...]
    subject: str = ""
    note: str = ""

    def __init__(self, review: Review) -> None:
        self.review, self.design, self.outcome = review, review.fit.design, review.fit.design.outcome
        self.naming, self.event = review.cohort.naming, event_name(review.answer)
        self.below = review.cohort.plan.suppress_below
        self.headers = ("Observations" if review.cohort.plan.repeated else "n",)

    def of(self, rows: Mask) -> GroupResult:
        return GroupResult((f"{self.size(rows):,}",), "")

    def counts(self, rows: Mask) -> tuple[float, ...]:
        """Those that a result gives away, and that add up over groups."""
        return (self.size(rows),)

    def telling_counts(self, rows: Mask) -> tuple[float, ...]:
        """Those of the counts that set an estimate and the width of its interval."""
        return self.counts(rows)

    def size(self, rows: Mask) -> int:
        return self.design.take(rows).observations

    @cached_property
    def everyone(self) -> Mask:
        return np.ones(self.design.size, dtype=bool)

    def by_group(self, variable: Variable) -> dict[float, GroupResult]:
        """For each of its `groups`, among those whose group was recorded."""
        members = self._members(variable)
        return {
            at: self._withheld() if is_hidden else self.of(rows)
            for at, rows, is_hidden in zip(variable.groups, members, self._hidden(members), strict=False)
        }

    def _members(self, variable: Variable) -> list[Mask]:
        """The rows in each of its groups, and last those in none."""
        is_complete = variable.name not in self.review.cohort.imputed
        recorded = self.everyone & (self.design.cells(variable.name).notna().to_numpy() | is_complete)
        members = [recorded & (self.design.values[variable.name] == at) for at in variable.groups]
        return [*members, self.everyone & ~recorded] if members else [self.everyone]

    def _hidden(self, members: list[Mask]) -> Mask:
        """At least those that Table 1 withholds, whatever its columns and however it breaks ties."""
        counts, sizes = np.array([*map(self.counts, members)]), np.array([[self.size(rows)] for rows in members])
        in_table_one = hidden_levels(counts, self.below) | hidden_levels(sizes, self.below)
        joined = in_table_one & ~np.array([is_small(level, self.below) for level in counts])
        return hidden_levels(counts, self.below, in_table_one | np.isin(sizes[:, 0], sizes[joined]))

    def is_betrayed_by(self, contrast: Contrast) -> bool:
        """Whether its estimate would give away a count that is withheld."""
        if not self.below:
            return False
        variable = self.design.variables[contrast.variable]
        members = self._members(variable)
        if any(is_small(np.array([*self.telling_counts(rows), self.size(rows)]), self.below) for rows in members):
            hidden = dict(zip(variable.groups, self._hidden(members), strict=False))
            if hidden.get(contrast.low, True) or hidden.get(contrast.high, True):
                return True
        parts = {name: at for name, at in contrast.within if name != PERIOD_END and self.design.variables[name].groups}
        if contrast.period_end is not None and PERIOD_END in self.design.values:
            parts[PERIOD_END] = contrast.period_end
        return any(self._is_a_hidden_part(members, self.design.values[name], at) for name, at in parts.items())

    def _is_a_hidden_part(self, members: list[Mask], values: Floats, at: float) -> bool:
        parts = np.unique(values)
        counts = [[n for rows in members for n in self.telling_counts(rows & (values == part))] for part in parts]
        return bool(hidden_levels(np.array(counts), self.below)[parts == at].any())

    def overall(self) -> GroupResult:
        return self._withheld() if self._hidden([self.everyone])[0] else self.of(self.everyone)

    def withholds(self) -> bool:
        if not self.below:
            return False
        by_group = (result for variable in self._exposures for result in self.by_group(variable).values())
        return self._withheld() in [self.overall(), *by_group]

    @property
    def _exposures(self) -> list[Variable]:
        """Those that have groups."""
        return [v for name, v in self.design.variables.items() if name in self.review.answer.exposures and v.groups]

    def _withheld(self) -> GroupResult:
        return GroupResult((WITHHELD,) * len(self.headers), "")

    def sentences(self) -> Iterator[str]:
        variable = self.design.variables.get(next(iter(self.review.cohort.plan.exposures), ""))
        if variable and self.review.cohort.plan.purpose == "effect" and 2 <= len(variable.groups) <= MOST_IN_TEXT:
            reference, *others = self.by_group(variable).items()
            if all(result.clause for _, result in (reference, *others)):
                named = [(self.naming.group(variable.name, variable.level(at)), r) for at, r in (*others, reference)]
                yield f"{self.subject} {words.listing(f'{result.clause} in {group}' for group, result in named)}."
                yield from filter(None, [unrecorded_note(self.review, [variable])])
                return
        if clause := self.overall().clause:
            yield f"{self.subject} {clause}."


class ObservedRisks(Observed):
    def __init__(self, review: Review) -> None:
        super().__init__(review)
        plan = review.cohort.plan
        self.is_weighted = plan.weights is not None
        self.headers = (f"Events/{'total' if HeadCount(review).are_patients else 'observations'} (%)",)
        is_named = plan.sampling in ("trial", "cohort") or plan.prevalence
        is_risk = is_named and HeadCount(review).are_patients
        kind = (
            f"{plan.risk_name} of"
            if is_risk
            else "proportion with"
            if plan.repeated is not True
            else "share of observations with"
        )
        self.subject = f"The {'weighted ' if self.is_weighted else ''}{kind} {self.event} was"
        self.note = "Counts are unweighted, and percentages use the sampling weights." if self.is_weighted else ""

    def counts(self, rows: Mask) -> tuple[float, ...]:
        events = self.outcome.take(rows).events
        return events, self.size(rows) - events

    def of(self, rows: Mask) -> GroupResult:
        events, size = self.outcome.take(rows).events, self.size(rows)
        share = 100 * (self.outcome.take(rows).mean(self.outcome.y[rows]) if self.is_weighted else events / (size or 1))
        percent = words.fixed(share, max(1, words.decimals_for(share, 2)))
        unweighted = ", unweighted" if self.is_weighted else ""
        return GroupResult((f"{events:,}/{size:,} ({percent})",), f"{percent}% ({events:,} of {size:,}{unweighted})")


class ObservedCases(ObservedRisks):
    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self.headers, self.subject, self.note = ("Cases, n\u00a0(%)", "Controls, n\u00a0(%)"), "There were", ""

    def of(self, rows: Mask) -> GroupResult:
        (cases, controls), totals = map(int, self.counts(rows)), self.counts(self.everyone)
        cells = tuple(f"{n:,} ({100 * n / total:.1f})" for n, total in zip((cases, controls), totals, strict=True))
        cells = (f"{cases:,}", f"{controls:,}") if rows.all() else cells  # 100% would read as all being exposed
        return GroupResult(cells, f"{words.count(cases, 'case')} and {words.count(controls, 'control')}")

    def sentences(self) -> Iterator[str]:
        if clause := self.overall().clause:
            yield f"There were {clause}."
        variable = self.design.variables.get(next(iter(self.review.cohort.plan.exposures), ""))
        if variable and len(variable.groups) == 2 and all(r.clause for r in self.by_group(variable).values()):
            exposed = self.counts(self.design.values[variable.name] == variable.groups[1])
            cases, controls = (
                f"{n:,.0f} {noun} ({100 * n / total:.1f}%)"
                for n, total, noun in zip(exposed, self.counts(self.everyone), ("cases", "controls"), strict=True)
            )
            if variable.name not in self.review.cohort.imputed:
                group = self.naming.group(variable.name, variable.level(variable.groups[1]))
                yield f"{group} accounted for {cases} and {controls}."


class ObservedRates(Observed):
    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self.design = review.evidence.fit.design  # a row that is split in time may belong to each group in turn
        self.outcome, self.times = self.design.outcome, person_times(self.design.outcome)
        self.divisor, self.unit = self.naming.person_time_unit(float(self.times.sum()))
        rate = self.outcome.events / (self.times.sum() / self.divisor)
        self.per = 10 ** min(max(math.ceil(-math.log10(rate)), 0), 5) if rate else 1
        self.per = {10: 100, 10_000: 100_000}.get(self.per, self.per)
        self.per_unit = f"per {self.per:,} {self.unit}" if self.per > 1 else f"per {words.singular(self.unit)}"
        self.headers = (f"Events/{self.unit}", f"Rate {self.per_unit}")
        self.is_weighted = review.cohort.plan.weights is not None
        self.subject = f"The {'weighted ' if self.is_weighted else ''}rate of {self.event} {self.per_unit} was"
        self.note = "Counts are unweighted, and rates use the sampling weights." if self.is_weighted else ""
        if review.evidence.get(ChangingExposure):
            self.note = f"{self.note} {CRUDE_RATES}".strip()

    def in_period(self, end: float) -> Observed:
        part = copy(self)
        part.everyone = self.design.values[PERIOD_END] == end
        return part

    def counts(self, rows: Mask) -> tuple[float, ...]:
        """Beside the number of patients, the events give the number who had none."""
        events = self.outcome.take(rows).events
        return (events, self.size(rows) - events) if self._has_one_row_each else (events,)

    @cached_property
    def _has_one_row_each(self) -> bool:
        is_whole = self.design.size == self.review.fit.design.size and self.review.cohort.plan.row_is != "interval"
        return is_whole and isinstance(self.outcome, Survival)

    def telling_counts(self, rows: Mask) -> tuple[float, ...]:
        events, horizon = self.outcome.take(rows).events, self.review.cohort.plan.horizon
        if not (horizon and is_at_horizon(self.review.answer) and self.outcome.time is not None):
            return (events,)
        return events, self.outcome.take(rows & (self.outcome.time <= horizon)).events

    def of(self, rows: Mask) -> GroupResult:
        part, times = self.outcome.take(rows), self.times[rows] / self.divisor
        if not times.sum():
            return GroupResult((f"{part.events:,}/0", "–"), "")
        rate = part.mean(part.y) / part.mean(times) if self.is_weighted else part.events / times.sum()
        shown, total = words.number(self.per * rate), words.number(times.sum())
        unweighted = ", unweighted" if self.is_weighted else ""
        clause = f"{shown} ({words.count(part.events, 'event')} in {total} {self.unit}{unweighted})"
        return GroupResult((f"{part.events:,}/{total}", shown), clause)


class ObservedMeans(Observed):
    def __init__(self, review: Review) -> None:
        super().__init__(review)
        plan, self.is_logged = review.cohort.plan, isinstance(self.outcome, LogContinuous)
        self.unit = review.answer.column(plan.outcome).unit
        self.spread = "geometric SD" if self.is_logged else "SD"
        mean = f"{'weighted ' if plan.weights else ''}{'geometric ' if self.is_logged else ''}mean"
        self.headers = (*self.headers, words.capital(f"{mean} ({self.spread})"))
        over = "Over all observations, the" if plan.repeated else "The"
        self.subject, self.note = f"{over} {mean} {self.event} was", "SD, standard deviation."
        groups = (rows for variable in self._exposures for rows in self._members(variable)[:-1])
        if not self.below and any(self.size(rows) < SMALLEST_GROUP for rows in groups):
            self.note = f"No mean is given for a group of fewer than {SMALLEST_GROUP}. {self.note}"
        if isinstance(self.outcome, Count):  # its label is a plural, or begins with "number of"
            self.subject = f"For {self.event}, the {mean}{' for each observation' if plan.repeated else ''} was"

    def of(self, rows: Mask) -> GroupResult:
        if (size := self.size(rows)) < SMALLEST_GROUP:
            return GroupResult((f"{size:,}", "–"), "")
        ones, weights = np.ones(size), self.outcome.weights if self.review.cohort.plan.weights else None
        each = Weighted(self.outcome.y[rows], ones, ones if weights is None else weights[rows])
        mean, spread = each.mean, math.sqrt(each.variance)
        if self.is_logged:
            centre, about = words.number(math.exp(mean)), words.fixed(math.exp(spread), 2)
        else:
            decimals = summary_decimals(float(self.outcome.y.std()))
            centre, about = words.fixed(mean, decimals), words.fixed(spread, decimals)
        clause = f"{words.with_unit(centre, self.unit)} ({self.spread} {about})"
        return GroupResult((f"{size:,}", f"{centre} ({about})"), clause)


def person_times(outcome: Outcome) -> Floats:
    """How long each row was at risk."""
    assert outcome.time is not None
    return outcome.time_at_risk if isinstance(outcome, Survival) else outcome.time


def observed(review: Review) -> Observed:
    outcome, plan = review.fit.design.outcome, review.cohort.plan
    if outcome.time is not None:
        return ObservedRates(review)
    if outcome.event is not None or plan.trials:
        return ObservedCases(review) if plan.picked_by_outcome else ObservedRisks(review)
    return ObservedMeans(review) if isinstance(outcome, Continuous | Count) else Observed(review)
