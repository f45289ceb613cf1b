"""An event cuts follow-up short, so those without one are followed for longer, often to one common end.

That shows which of an outcome's values is the event, and which other column is a length of follow-up. The values can
only suggest either, so the user's word on that very column settles it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from modelreview.arrays import Floats, Ints
from modelreview.cohort import matching
from modelreview.decisions import Value
from modelreview.structure.dates import study_dates
from modelreview.structure.follow_up import FEWEST, NEARLY_ALL, UNITS
from modelreview.structure.lengths import (
    LATER,
    PILE,
    is_cut_short,
    known_in,
    outlasts,
    piles_up,
    possible_lengths,
    some_of,
    value_in,
)
from modelreview.structure.row_groups import SLIPS
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import StudyFile
from modelreview.tables.dates import DAYS_IN

MOST_DATES = 8

Evidence = Literal["end", "closing_date", "dated", "order"]


@dataclass(frozen=True)
class SwappedEvent(Sign):
    """`column` is the outcome."""

    evidence: Evidence
    clock: str  # the column that shows it
    event: Value
    named: str  # the event, as the user reads it

    @property
    def variables(self) -> tuple[str, ...]:
        return self.column, self.clock

    def describe(self, label: Labeller) -> Description:
        clock, these = label(self.clock), f"those with “{self.named}”"
        saw = {
            "end": f"Going by {clock}, {these} pile up at the very end of follow-up, while the others end earlier.",
            "closing_date": f"Going by {clock}, {these} pile up at one closing date, while the others end earlier.",
            "dated": f"{clock} marks the end of follow-up for nearly all the others, and is blank for {these}.",
            "order": f"Going by {clock}, {these} were followed for longer than the others.",
        }
        return Description(
            f"“{self.named}” in {label(self.column)} may mean that the event did not happen",
            saw[self.evidence],
            "That is how patients who stay free of the event usually look. If they are, the model counts them as the "
            "events, and its answer is wrong.",
        )


@dataclass(frozen=True)
class FollowUpAsCovariate(Sign):
    outcome: str
    time: str | None  # the model's own follow-up, which it repeats
    event: Value | None  # without one: the outcome's value that cuts it short

    def describe(self, label: Labeller) -> Description:
        column = label(self.column)
        return Description(
            f"{column} looks like the length of follow-up",
            f"In many rows, {column} is the same length of time as {label(self.time)}."
            if self.time
            else f"{column} is spread as a time is, and is cut short in one group of {label(self.outcome)}.",
            "An event ends follow-up, so its length is a result of the outcome. Adjusting for it distorts every other "
            "estimate.",
        )


def swapped_event(file: StudyFile, *, are_intervals: bool) -> Iterator[SwappedEvent]:
    plan, table = file.plan, file.cohort.table
    if not file.is_time_to_event:
        return
    assert file.event is not None and file.follow_up is not None
    known = ~np.isnan(file[plan.outcome] + file.follow_up)
    rivals = matching(table, plan.outcome, plan.competing)[file.cohort.eligible]
    events, censored = some_of(file.event & known), some_of(~(file.event | rivals) & known)
    if min(len(events), len(censored)) < FEWEST:
        return
    event = value_in(file, plan.outcome, events)
    is_confirmed = (
        plan.event_confirmed is not None
        and (matching(table, plan.outcome, [plan.event_confirmed])[file.rows[events[0]] - 1])
    )
    if not is_confirmed and (found := _evidence(file, events, censored, are_intervals)):
        yield SwappedEvent(plan.outcome, *found, event, table.column(plan.outcome).level_name(event))


def _evidence(file: StudyFile, events: Ints, censored: Ints, are_intervals: bool) -> tuple[Evidence, str] | None:
    """The plainest that there is. Any sign that the event is the right one outweighs a weaker sign that it is not."""
    time, lengths = file.plan.time, file.follow_up
    assert time and lengths is not None
    for evidence, name, times in _clocks(file):
        if piles_up(times[events], times[censored]):
            return evidence, name
        if piles_up(times[censored], times[events]):
            return None
    if _dated_only(file, events, censored):
        return None
    if name_of_end := _dated_only(file, censored, events):
        return "dated", name_of_end
    # Early intervals are censored by design, and on the scale of age so are the young.
    is_comparable = not (are_intervals or file.plan.entry)
    return ("order", time) if is_comparable and outlasts(lengths[events], lengths[censored], LATER) else None


def _clocks(file: StudyFile) -> Iterator[tuple[Evidence, str, Floats]]:
    """When each row ended: on its own clock, and by the calendar, as recorded or from a date of entry."""
    time, lengths = file.plan.time, file.follow_up
    assert time and lengths is not None
    yield "end", time, lengths
    if file.plan.start:
        yield "closing_date", time, file[time]
        return
    for name in _dates(file):
        yield "closing_date", name, file[name]
        yield from (("closing_date", name, file[name] + days * lengths) for days in DAYS_IN.values())


def _dated_only(file: StudyFile, dated: Ints, blank: Ints) -> str | None:
    """A column that holds the end of follow-up for these rows, and nothing for those."""
    assert file.plan.time and file.follow_up is not None
    own, others = file.cells(dated), file.cells(blank)
    is_theirs = (np.isnan(own).mean(axis=1) <= 1 - NEARLY_ALL) & (np.isnan(others).mean(axis=1) >= 1 - SLIPS)
    is_an_end = file.is_date | (file.is_number & ((own == file[file.plan.time][dated]).mean(axis=1) >= NEARLY_ALL))
    return next(iter(file.where(is_theirs & is_an_end)), None)


def follow_up_as_covariate(file: StudyFile) -> Iterator[FollowUpAsCovariate]:
    plan = file.plan
    if file.event is None or (plan.time and not file.is_time_to_event) or plan.matched:
        return
    names = file.where(possible_lengths(file) & ~file.other_than(*plan.covariates) & file.other_than(*plan.not_times))
    if plan.time:
        yield from (FollowUpAsCovariate(n, plan.outcome, plan.time, None) for n in names if _is_copy(file, n))
        return
    if not names or file.levels(plan.outcome) != 2:
        return
    events, others = some_of(file.event), some_of(~file.event & ~np.isnan(file[plan.outcome]))
    for name in names:
        at_event, without = known_in(file[name][events]), known_in(file[name][others])
        if min(len(at_event), len(without)) < FEWEST:
            continue
        is_shorter = np.median(at_event) < np.median(without)
        if is_cut_short(at_event, without) or (is_shorter and _runs_to_the_last_date(file, name)):
            yield FollowUpAsCovariate(name, plan.outcome, None, value_in(file, plan.outcome, events))
        elif is_cut_short(without, at_event) and piles_up(at_event, without):  # the outcome is survival itself
            yield FollowUpAsCovariate(name, plan.outcome, None, value_in(file, plan.outcome, others))


def _is_copy(file: StudyFile, name: str) -> bool:
    """In any unit. The time to another event is the same in those who had neither."""
    assert file.follow_up is not None
    values, lengths = file[name][file.sampled], file.follow_up[file.sampled]

    def agreeing(times: Floats) -> float:
        scales = (scale for unit in UNITS for scale in (unit, 1 / unit))
        return max(float((np.abs(values * scale - times) < 0.02 * times).mean()) for scale in scales)

    return agreeing(lengths) > max(PILE, 3 * agreeing(np.roll(lengths, len(lengths) // 3)))


def _runs_to_the_last_date(file: StudyFile, name: str) -> bool:
    """From a date on which patients entered, in any unit, and perhaps rounded."""
    dates = {date: file[date][file.sampled] for date in _dates(file)}
    if len(dates) < 2:
        return False
    values, last = file[name][file.sampled], max(dates.values(), key=np.nanmedian)
    lengths = (
        (last - dates[start]) / days for start in study_dates(file) if start in dates for days in DAYS_IN.values()
    )
    return any((np.abs(values - length) <= min(1, np.nanstd(values) / 3)).mean() >= NEARLY_ALL for length in lengths)


def _dates(file: StudyFile) -> list[str]:
    return file.where(file.is_date & (file.filled >= NEARLY_ALL * len(file.sampled)))[:MOST_DATES]
