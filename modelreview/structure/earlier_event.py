"""Follow-up that runs on past the event, as when relapse is analysed with the time to death or last contact."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats
from modelreview.structure.follow_up import NEARLY_ALL
from modelreview.structure.lengths import some_of
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import FEW_LEVELS, StudyFile

FEWEST_EACH = 15  # rows with the event, and without; among fewer survivors, none may happen to have relapsed
STRAYS = 0.01  # the share of rows that may break the pattern
EARLIER = 0.3  # the share of events that the column puts before the end of follow-up
LATER_BY_CHANCE = 0.1  # the share that would come after it if the two were unrelated; a code or an age never would
SAME = 1e-6


@dataclass(frozen=True)
class EarlierEvent(Sign):
    """`column` holds the time of the event."""

    time: str
    has_blanks: bool

    @property
    def variables(self) -> tuple[str, ...]:
        return self.column, self.time

    def describe(self, label: Labeller) -> Description:
        column, time = label(self.column), label(self.time)
        others = f"blank, or the same as {time}" if self.has_blanks else "the same"
        return Description(
            f"The event may have happened at {column}, before {time}",
            f"In those with the event, {column} often comes before {time}. In the others it is {others}.",
            "If it is the time of the event, the model dates events too late, and counts the time after them as time "
            "at risk.",
        )


def find(file: StudyFile) -> Iterator[EarlierEvent]:
    if not file.is_time_to_event:
        return
    plan = file.plan
    assert plan.time and file.event is not None
    ends = file[plan.time]
    known = ~np.isnan(file[plan.outcome] + ends)
    events, others = some_of(file.event & known), some_of(~file.event & known)
    if min(len(events), len(others)) < FEWEST_EACH:
        return
    at_event, without = file.cells(events) - ends[events], file.cells(others) - ends[others]
    is_alike = ~file.is_text & (file.is_date == file.columns[plan.time].is_date) & (file.distinct > FEW_LEVELS)
    earlier = (at_event < -SAME).mean(axis=1)
    fits = (
        ((np.abs(without) > SAME).mean(axis=1) <= STRAYS)
        & ((at_event > SAME).mean(axis=1) <= STRAYS)
        & (np.isnan(at_event).mean(axis=1) <= 1 - NEARLY_ALL)
        & (earlier >= EARLIER)
    )
    for name in file.where(is_alike & fits & file.is_outside & file.other_than(*plan.not_times), -earlier):
        is_a_clock = (np.abs(file[name][others] - ends[others]) <= SAME).mean() >= NEARLY_ALL
        if is_a_clock or _later_by_chance(file[name][events], ends[events]) >= LATER_BY_CHANCE:
            yield EarlierEvent(name, plan.time, bool(np.isnan(file[name][known]).any()))
            return


def _later_by_chance(times: Floats, ends: Floats) -> float:
    """The share of all pairs of one row's time and another's end."""
    return float((times[:, None] > ends).mean())
