"""An event cuts follow-up short, so those without one are followed for longer, often to one common end.

That shows which of an outcome's values is the event, and which other column is a length of follow-up. The values can
only suggest either, so the user's word on that very column settles it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr

from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import distinct, matching
from modelreview.decisions import Value
from modelreview.stats.summaries import rank_z
from modelreview.structure.dates import study_dates
from modelreview.structure.follow_up import FEWEST, NEARLY_ALL, UNITS
from modelreview.structure.row_groups import CHANCE, SLIPS
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import SAMPLE, StudyFile
from modelreview.tables.dates import DAYS_IN

LAST_STRETCH = 0.1  # of the range of the times: a final visit has a window
PILE = 0.25  # the share of one group that ends in it, and the other's share of that at most
LATER = 0.6  # the share of pairs in which an event comes after a censoring
MUCH_LATER = 0.7  # the same for any covariate, of which far more have a mild association
FAR_LATER = 0.9  # and where events come evenly, as rare ones do
NEAR_ZERO = 0.25  # of the usual follow-up; a tenth of events come sooner
THINNING = 1.2  # times as long as the earlier events take, the later ones do
EVEN = 4  # times its median: follow-up ends by then, while a laboratory value has a long tail
MOST_DATES = 8
LONGEST_SCORE = 16  # values; a coma scale or an Apgar score is also low in those who die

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
    events, censored = _some(file.event & known), _some(~(file.event | rivals) & known)
    if min(len(events), len(censored)) < FEWEST:
        return
    event = _value_in(file, events)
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
        if _piles_up(times[events], times[censored]):
            return evidence, name
        if _piles_up(times[censored], times[events]):
            return None
    if _dated_only(file, events, censored):
        return None
    if name_of_end := _dated_only(file, censored, events):
        return "dated", name_of_end
    # Early intervals are censored by design, and on the scale of age so are the young.
    is_comparable = not (are_intervals or file.plan.entry)
    return ("order", time) if is_comparable and _outlasts(lengths[events], lengths[censored], LATER) else None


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
    is_length = file.is_number & (file.distinct > LONGEST_SCORE) & ~(file.sample < 0).any(axis=1)
    names = file.where(is_length & ~file.other_than(*plan.covariates) & file.other_than(*plan.not_times))
    if plan.time:
        yield from (FollowUpAsCovariate(n, plan.outcome, plan.time, None) for n in names if _is_copy(file, n))
        return
    if not names or file.levels(plan.outcome) != 2:
        return
    events, others = _some(file.event), _some(~file.event & ~np.isnan(file[plan.outcome]))
    for name in names:
        at_event, without = _known(file[name][events]), _known(file[name][others])
        if min(len(at_event), len(without)) < FEWEST:
            continue
        is_shorter = np.median(at_event) < np.median(without)
        if _is_cut_short(at_event, without) or (is_shorter and _runs_to_the_last_date(file, name)):
            yield FollowUpAsCovariate(name, plan.outcome, None, _value_in(file, events))
        elif _is_cut_short(without, at_event) and _piles_up(at_event, without):  # the outcome is survival itself
            yield FollowUpAsCovariate(name, plan.outcome, None, _value_in(file, others))


def _is_copy(file: StudyFile, name: str) -> bool:
    """In any unit. The time to another event is the same in those who had neither."""
    assert file.follow_up is not None
    values, lengths = file[name][file.sampled], file.follow_up[file.sampled]

    def agreeing(times: Floats) -> float:
        scales = (scale for unit in UNITS for scale in (unit, 1 / unit))
        return max(float((np.abs(values * scale - times) < 0.02 * times).mean()) for scale in scales)

    return agreeing(lengths) > max(PILE, 3 * agreeing(np.roll(lengths, len(lengths) // 3)))


def _is_cut_short(early: Floats, late: Floats) -> bool:
    """As follow-up is by events, which begin at once but hardly ever at zero itself, and mostly thin out."""
    (first, middle, last), (usual, longest) = np.quantile(early, (0.1, 0.5, 0.9)), np.quantile(late, (0.5, 0.95))
    is_a_length = 0 < first <= NEAR_ZERO * usual and 1 < longest <= EVEN * usual  # a proportion never exceeds 1
    thins_out = last - middle >= THINNING * (middle - first)
    return bool(is_a_length and _outlasts(late, early, MUCH_LATER if thins_out else FAR_LATER))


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


def _piles_up(late: Floats, early: Floats) -> bool:
    late, early = _known(late), _known(early)
    if min(len(late), len(early)) < FEWEST:
        return False
    first, last = np.quantile(np.concatenate([late, early]), (0.01, 0.99))
    own, others = (times >= last - LAST_STRETCH * (last - first) for times in (late, early))
    return bool(own.mean() >= PILE and others.mean() <= PILE * own.mean() and _outlasts(own * 1.0, others * 1.0, 0.5))


def _outlasts(late: Floats, early: Floats, share: float) -> bool:
    """In this share of all pairs, and beyond chance."""
    ordered, both = np.sort(early), np.concatenate([late, early])
    pairs = (ordered.searchsorted(late, "left") + ordered.searchsorted(late, "right")).mean() / 2 / len(early)
    return bool(pairs >= share and ndtr(-rank_z(both, np.arange(len(both)) < len(late))) < CHANCE)


def _some(rows: Mask) -> Ints:
    """Each group is sampled by itself, since events may be rare."""
    places = np.flatnonzero(rows)
    return places[:: 1 + len(places) // SAMPLE]


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _value_in(file: StudyFile, places: Ints) -> Value:
    return distinct(file.cohort.table.frame[file.plan.outcome][file.rows[places[:1]]])[0]
