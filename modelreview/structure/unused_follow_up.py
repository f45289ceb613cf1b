"""A time to an event, of which the model uses only one half: the time without the status, or the status alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.decisions import Value
from modelreview.structure.follow_up import FEWEST
from modelreview.structure.lengths import is_cut_short, known_in, piles_up, possible_lengths, some_of, value_in
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import StudyFile

MOST_STATUSES = 3  # the event, none, and one that competes
LEFT_EARLY = 0.1  # the share of those without the event who left while events were still coming
REACH = 0.4  # of the longest follow-up: events go on until then, while a lesser grade of a measurement does not


@dataclass(frozen=True)
class UnusedFollowUp(Sign):
    """`column` is the length of follow-up. Either it or `status` is the outcome."""

    status: str
    event: Value
    named: str  # the event, as the user reads it
    is_outcome: bool
    is_a_time: bool  # by its unit

    @property
    def variables(self) -> tuple[str, ...]:
        return self.column, self.status

    def describe(self, label: Labeller) -> Description:
        column, status = label(self.column), label(self.status)
        if self.is_outcome:
            return Description(
                f"{column} may be a follow-up that is not over for everyone",
                f"{column} is spread as a time is, and is shorter where {status} is “{self.named}”.",
                "If the others were still waiting for that event, their true times are longer than the file says. The "
                "model takes them as final (it ignores censoring).",
            )
        return Description(
            f"{column} may be the length of follow-up, and the model ignores it",
            f"{column} is spread as a time is, is cut short by the event, and varies among the others.",
            "If it is, someone who was followed only briefly counts as free of the event for good.",
        )


def find(file: StudyFile) -> Iterator[UnusedFollowUp]:
    plan = file.plan
    if plan.time or plan.matched or plan.picked_by_outcome or plan.row_is == "visit" or plan.repeated:
        return
    is_length = possible_lengths(file) & file.other_than(*plan.not_times)
    if file.event is not None:
        pairs = [(name, plan.outcome) for name in file.where(is_length & file.is_outside)]
    elif (is_length & ~file.other_than(plan.outcome)).any():
        is_status = (file.distinct > 1) & (file.distinct <= MOST_STATUSES) & file.is_outside
        pairs = [(plan.outcome, name) for name in file.where(is_status)]
    else:
        return
    found = [each for time, status in pairs for each in _signs(file, time, status)]
    if found:
        yield max(found, key=lambda each: (each[1].is_a_time, each[0]))[1]


def _signs(file: StudyFile, time: str, status: str) -> Iterator[tuple[float, UnusedFollowUp]]:
    """Each with how many times longer the others usually lasted."""
    table, is_outcome, values = file.cohort.table, time == file.plan.outcome, file[status]
    unit = table.column(time).unit
    is_a_time = bool(words.unit_of_time(unit or ""))
    if unit and not is_a_time:
        return
    if file.event is None:
        groups = [values == level for level in np.unique(known_in(values[file.sampled]))]
    else:
        groups = [file.event]
    for is_event in groups:
        events, others = some_of(is_event), some_of(~is_event & ~np.isnan(values))
        early, late = known_in(file[time][events]), known_in(file[time][others])
        if min(len(early), len(late)) < FEWEST or not is_cut_short(early, late, is_a_time=is_a_time):
            continue
        if _is_censored(early, late, is_outcome) and (is_a_time or _goes_on(early, late)):
            event = value_in(file, status, events)
            named = table.column(status).level_name(event)
            ratio = float(np.median(late) / np.median(early))
            yield ratio, UnusedFollowUp(time, status, event, named, is_outcome, is_a_time)


def _is_censored(early: Floats, late: Floats, is_outcome: bool) -> bool:
    """A common end spoils a mean time, but not a risk. A group that was cut from the time itself spoils neither."""
    return bool((late < np.quantile(early, 0.9)).mean() >= LEFT_EARLY or (is_outcome and piles_up(late, early)))


def _goes_on(early: Floats, late: Floats) -> bool:
    return bool(np.quantile(early, 0.95) >= REACH * np.quantile(late, 0.95))
