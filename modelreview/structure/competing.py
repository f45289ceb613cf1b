"""Follow-up that another event ends, where a column outside the model says so."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import bdtr, ndtr

from modelreview.arrays import Floats, Mask
from modelreview.cohort import distinct
from modelreview.cohort.outcome import SOUNDS_CENSORED, obvious_event
from modelreview.decisions import Value
from modelreview.errors import Offer
from modelreview.stats.summaries import rank_z
from modelreview.structure.follow_up import FEWEST, NEARLY_ALL
from modelreview.structure.row_groups import CHANCE, SLIPS
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import FEW_LEVELS, StudyFile

BLANK = -np.inf
FILLED = "\0filled"  # as a column's value: any but a blank


@dataclass(frozen=True)
class CompetingEvent(Sign):
    time: str | None  # the other event's own follow-up
    censored: int
    row: int | None = None  # one that shows the value of `column` that marks the other event
    answers: dict[str, Any] = field(default_factory=dict, compare=False)  # to the recipe that makes one status of both

    @property
    def offers(self) -> tuple[Offer, ...]:
        return (Offer("first_event", self.answers),)

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.column, *filter(None, [self.time]))

    def describe(self, label: Labeller) -> Description:
        column = label(self.column)
        saw = (
            f"Their follow-up ends just where {label(self.time)} does, in two ways that {column} tells apart."
            if self.time
            else f"Their follow-up ends in different ways, going by {column}."
        )
        return Description(
            f"{column} may be a competing event",
            f"The model takes {self.censored:,} patients to be still at risk when last seen. {saw}",
            "If one of these makes the event impossible, as death from another cause does, the two compete. Being lost "
            "to follow-up does not.",
        )


def find(file: StudyFile) -> Iterator[CompetingEvent]:
    for sign in _signs(file):
        answers, column = _answers(file, sign), file.cohort.table.column(sign.column)
        # Where time is an age, the living can be those whose follow-up ends early.
        if sign.row is not None and any(SOUNDS_CENSORED.search(column.level_name(mark)) for mark in answers["marks"]):
            yield replace(sign, row=None, answers=answers | {"marks": ()})
        else:
            yield replace(sign, answers=answers)


def _answers(file: StudyFile, sign: CompetingEvent) -> dict[str, Any]:
    """The value that marks the other event is left open unless the file shows which it is."""
    assert file.event is not None
    table, plan = file.cohort.table, file.plan
    cells, marks = table.frame[sign.column][file.rows], list[Value]()
    levels, at_event = distinct(cells.dropna()), distinct(cells[file.event].dropna())
    if sign.row is not None:
        marks = distinct(cells[[sign.row]])
    elif len(levels) == 1 or len(levels) > FEW_LEVELS or file.columns[sign.column].is_date:
        marks = [FILLED]
    elif (obvious := obvious_event(table.column(sign.column), levels)) is not None:
        marks = [obvious]
    elif len(at_event) == 1:
        marks = at_event
    event = distinct(table.frame[plan.outcome][file.rows[file.event]])
    columns = {"status": plan.outcome, "other": sign.column, "other_time": sign.time, "time": plan.time}
    return columns | {"event": tuple(event), "marks": tuple(marks)}


def _signs(file: StudyFile) -> Iterator[CompetingEvent]:
    """Where the outcome's own column tells the endings apart, the outcome's rule speaks."""
    if not file.is_time_to_event or file.levels(file.plan.outcome) > 2:
        return
    assert file.plan.time and file.follow_up is not None and file.event is not None
    known = ~np.isnan(file[file.plan.outcome] + file.follow_up) & file.cohort.used[file.cohort.eligible]
    events, censored = file.event & known, ~file.event & known
    if min(events[file.sampled].sum(), censored[file.sampled].sum()) < FEWEST:
        return
    ends = file[file.plan.time][file.sampled]
    at_censoring, at_event = (
        file.sample[:, rows[file.sampled]] - ends[rows[file.sampled]] for rows in (censored, events)
    )
    ends_alike, timed = (np.abs(at_censoring) < 1e-6).sum(axis=1), (~np.isnan(at_censoring)).sum(axis=1)
    is_clock = (
        _unsettled(file)
        & ~file.is_text
        & (file.distinct > FEW_LEVELS)
        & (ends_alike >= np.maximum(0.9 * timed, FEWEST))
    )
    # The date of the other event, filled in for those who had it.
    for name in file.where(is_clock & (timed < 0.9 * at_censoring.shape[1])):
        yield CompetingEvent(name, None, int(censored.sum()))
        return
    outlasts = ((at_event > 0).mean(axis=1) > 0.3) & ((at_event < 0).mean(axis=1) < 1 - NEARLY_ALL)
    longer = next(iter(file.where(is_clock & outlasts, -ends_alike)), None)
    if not longer:
        yield from filter(None, [_other_ending(file, events, censored)])
    elif flag := _status_of(file, longer, events, censored):
        yield CompetingEvent(flag, longer, int(censored.sum()))


def _unsettled(file: StudyFile) -> Mask:
    return file.is_outside & file.other_than(*file.plan.not_competing)


def _status_of(file: StudyFile, time: str, events: Mask, censored: Mask) -> str | None:
    """The yes-or-no column that goes with a longer follow-up: it says whose ended early, and follows the event."""
    scores, known = {}, events | censored
    for name in file.where(_unsettled(file) & (file.distinct == 2) & (file.filled >= NEARLY_ALL * len(file.sampled))):
        flag = file[name] == np.nanmax(file[name])
        if (ends_early := rank_z(file[time][known], flag[known]) ** 2) > 2.5**2:
            scores[name] = ends_early + rank_z(events[known], flag[known]) ** 2
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None:
        return None
    counts = np.unique(file[best][censored & ~np.isnan(file[best])], return_counts=True)[1]
    return best if len(counts) == 2 and counts.min() >= max(FEWEST, SLIPS * counts.sum()) else None


def _other_ending(file: StudyFile, events: Mask, censored: Mask) -> CompetingEvent | None:
    """A column that is the same for every event, and divides the censored into those who left early and late."""
    assert file.follow_up is not None
    codes = _as_status(file.sample, (file.distinct <= FEW_LEVELS)[:, None])
    at_event = codes[:, events[file.sampled]]
    is_alike = (at_event == at_event[:, :1]).all(axis=1) & (codes != at_event[:, :1]).any(axis=1)
    chances: dict[CompetingEvent, float] = {}
    for name in file.where(_unsettled(file) & is_alike):
        values = _as_status(file[name], file.levels(name) <= FEW_LEVELS)
        as_events = values == values[events][0]
        # A rare trait is also rare among the events. An ending is there only by a slip.
        if (~as_events[events]).mean() > min(0.01, SLIPS * (~as_events[censored]).mean()):
            continue
        so_few_with_event = bdtr((~as_events[events]).sum(), events.sum(), 1 - as_events[events | censored].mean())
        for level, count in zip(*np.unique(values[censored], return_counts=True), strict=True):
            if level != BLANK and FEWEST <= count <= censored.sum() - FEWEST:
                ends_early = float(ndtr(rank_z(file.follow_up[censored], values[censored] == level)))
                if max(so_few_with_event, ends_early) < 0.02:
                    is_own_value = file.levels(name) <= FEW_LEVELS and level != values[events][0]
                    row = int(file.rows[values == level][0]) if is_own_value else None
                    sign = CompetingEvent(name, None, int(censored.sum()), row)
                    chances[sign] = min(chances.get(sign, 1), so_few_with_event * ends_early)
    best = min(chances, key=chances.__getitem__, default=None)
    return best if best and chances[best] < CHANCE / len(file.columns) else None


def _as_status(values: Floats, has_few_levels: Mask | bool) -> Floats:
    """Of a column with many values, such as a cause of death, only whether it is filled in."""
    return np.where(np.isnan(values), BLANK, np.where(has_few_levels, values, 0))
