"""Follow-up that is cut into intervals, that starts late, or that waits for the exposure."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from modelreview.arrays import Floats, Ints, Mask
from modelreview.screening.serials import date_numbering
from modelreview.structure.row_groups import CHANCE, SLIPS, RowGroups
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import FEW_LEVELS, SAMPLE, StudyFile

FEWEST = 5  # rows that must show a pattern
NEARLY_ALL = 0.95
UNITS = (1, 7, 12, 30.4375, 365.25)  # a wait is often kept in a unit that is so many times shorter than the follow-up's
OUTLIVED = 4.0  # how many waits would outlast their follow-up if the two were unrelated
COULD_BIAS = 0.5  # with fewer than this, hardly anyone's follow-up ends during a wait
IMMORTAL_TIME = (
    "Counting that wait as exposed time makes the event look rarer among the exposed than it is (immortal time bias)."
)


@dataclass(frozen=True)
class StartAndStop(Sign):
    """`column` holds each interval's start or, where the file has none, the patient's ID."""

    time: str
    patient: str | None
    continuing: int  # rows that carry on from another
    is_length: bool = False  # `time` is how long an interval lasts, and not when it stops
    origin: str | None = None  # with dates: the column of each patient's first

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.column, *filter(None, [self.patient]), self.time]))

    def describe(self, label: Labeller) -> Description:
        column = label(self.column)
        return Description(
            "The rows look like intervals of follow-up",
            f"Among the rows of one {column}, the event is always on the one with the longest {label(self.time)}."
            if self.column == self.patient
            else f"In {self.continuing:,} rows, {column} takes up where the row before it ended.",
            "The model starts every row at time zero as a new patient, so the same time at risk is counted more than "
            "once. Clustering does not mend that.",
        )


@dataclass(frozen=True)
class LateEntry(Sign):
    time: str
    is_evident: bool  # nobody's follow-up ends anywhere near zero, as when it is an age

    @property
    def variables(self) -> tuple[str, ...]:
        return self.column, self.time

    def describe(self, label: Labeller) -> Description:
        column, time = label(self.column), label(self.time)
        return Description(
            f"Patients {'seem to' if self.is_evident else 'may'} have joined late, at {column}",
            f"As a rule {time} comes after {column}" + (", and is never near zero." if self.is_evident else "."),
            "If patients had to last until then to be in the study, the time before it was not time at risk. The model "
            "counts it from zero, which flatters those who joined late (delayed entry).",
        )


@dataclass(frozen=True)
class Wait:
    """How a column gives the time until the exposure, in the unit of the follow-up."""

    since: str | None = None  # the date to subtract
    divisor: float = 1


@dataclass(frozen=True)
class WaitForExposure(Sign):
    exposure: str
    exposed: int
    wait: Wait | None  # None where the column cannot be set against the follow-up
    may_be_a_dose: bool = False  # so short that a dose, too, might never outlast the follow-up

    @property
    def variables(self) -> tuple[str, ...]:
        return self.column, self.exposure

    def describe(self, label: Labeller) -> Description:
        column, exposure = label(self.column), label(self.exposure)
        if self.may_be_a_dose:
            return Description(
                f"{column} may be the time at which {exposure} began",
                f"{column} is filled in only for the {self.exposed:,} exposed patients, and ends within follow-up.",
                f"If it is a time, they had to stay free of the event until then. {IMMORTAL_TIME}",
            )
        return Description(
            f"{exposure} seems to start during follow-up",
            f"{column} gives a time within follow-up only for the {self.exposed:,} exposed patients.",
            f"They had to stay free of the event until then. {IMMORTAL_TIME}",
        )


def intervals(file: StudyFile) -> Iterator[StartAndStop]:
    if not file.is_time_to_event or file.size < 2 * FEWEST or file.plan.entry:
        return
    ids = file.groups(file.patient) if file.patient and file.groups(file.patient).repeating else None
    glance = np.flatnonzero(ids.codes < SAMPLE) if ids else np.arange(min(file.size, SAMPLE))
    found = _with_start(file, ids, glance) and _with_start(file, ids, np.arange(file.size))
    yield from filter(None, [found or (ids and _without_start(file, ids))])


def _with_start(file: StudyFile, ids: RowGroups | None, rows: Ints) -> StartAndStop | None:
    assert file.plan.time and file.follow_up is not None
    time, stop, length = file.plan.time, file[file.plan.time], file.follow_up
    pairings = [(rows[:-1], rows[1:])]
    if ids:  # the file may be in any order
        orders = [rows[np.lexsort((key, ids.codes[rows]))] for key in (rows, stop[rows])]
        same = np.diff(ids.codes[orders[0]]) == 0
        pairings = [(order[:-1][same], order[1:][same]) for order in orders]
    comparable = file.other_than(time) & (file.is_date if file.columns[time].is_date else file.is_number)
    for before, after in pairings:
        earlier, later = before[: SAMPLE // 2], after[: SAMPLE // 2]
        hits = _continues(file.cells(earlier), file.cells(later), stop[earlier], length[earlier]).sum(axis=1)
        for name in file.where(comparable & (hits >= max(FEWEST, len(earlier) * (0.2 if ids else 0.1))), -hits):
            # A sorted column steps on by small amounts, as some follow-up times do.
            continuing, by_chance = (
                int(_continues(file[name][before], file[name][after], stop[ended], length[ended]).sum())
                for ended in (before, np.roll(before, len(before) // 3))
            )
            if continuing > 3 * by_chance + 2 or (ids and continuing >= NEARLY_ALL * len(before)):
                at_stop = np.count_nonzero(file[name][after] == stop[before])
                is_length = bool(at_stop < continuing / 2 or (file[name] > stop).mean() > SLIPS)
                origin = _origin(file, name, ids) if ids and file.columns[name].is_date else None
                return StartAndStop(name, time, file.patient if ids else None, continuing, is_length, origin)
    return None


def _origin(file: StudyFile, starts: str, ids: RowGroups) -> str | None:
    first = np.full(len(ids.sizes), np.inf)
    np.fmin.at(first, ids.codes, file[starts])
    dates = file.where(file.is_date & file.other_than(starts))
    return next((name for name in dates if (file[name] == first[ids.codes]).mean() >= NEARLY_ALL), None)


def are_modelled_intervals(file: StudyFile) -> bool:
    """Whether the plan already takes a patient's rows as stretches of one follow-up."""
    repeats = file.patient is not None and bool(file.groups(file.patient).repeating)
    return bool(file.plan.entry) and (repeats or file.plan.row_is == "interval")


def late_entry(file: StudyFile) -> Iterator[LateEntry]:
    """A time that everyone has, and that everyone outlasts, though by chance many would not."""
    plan = file.plan
    if not file.is_time_to_event or plan.entry or file.size < 4 * FEWEST:
        return
    assert plan.time and file.follow_up is not None
    ends, lengths = file[plan.time], file.follow_up
    if not plan.start and date_numbering(ends):  # dates as numbers have a rule of their own
        return
    comparable = file.is_date if file.columns[plan.time].is_date else file.is_number
    comparable = comparable & file.other_than(
        plan.start, plan.exposed_from, plan.patient, *plan.exposures, *plan.not_times
    )
    known = ~np.isnan(ends[file.sampled])
    is_earlier = (file.sample[:, known] < ends[file.sampled][known]).mean(axis=1) >= 1 - SLIPS
    for name in file.where(comparable & is_earlier & (file.distinct > FEW_LEVELS)):
        entry = file[name] - (file[plan.start] if plan.start else 0)
        is_late = entry > 0  # the others were there from the start
        if is_late.sum() < FEWEST or _is_flagged(file, is_late):
            continue
        low, share, high = np.nanquantile(entry[is_late] / lengths[is_late], (0.25, 0.5, 0.75))
        is_evident = bool(np.nanmin(lengths) > 0.2 * np.nanmedian(lengths) and share > 0.5 and is_late.mean() > 0.75)
        # A time that keeps close to the end, as that of the last visit does, or in step with it, was set by the end.
        if (is_evident or (share < 0.6 and high - low > 0.1)) and _divisor(file, entry, (1,)):
            yield LateEntry(name, plan.time, is_evident)
            return


def _is_flagged(file: StudyFile, has_time: Mask) -> bool:
    """Whether a yes or no marks those with a time, which is then the time to that or its length, and no entry."""
    marked = has_time[file.sampled]
    if marked.mean() > 0.75 or not marked.any():
        return False
    flags = file.sample[file.distinct == 2]
    agreement = ((flags == flags[:, [marked.argmax()]]) == marked).mean(axis=1)
    return bool((agreement >= NEARLY_ALL).any())


def _without_start(file: StudyFile, ids: RowGroups) -> StartAndStop | None:
    """Each row runs from entry to a later visit, so that an event can only be on the longest."""
    assert file.patient and file.plan.time and file.follow_up is not None and file.event is not None
    longest, events = np.full(len(ids.sizes), -np.inf), file.event & (ids.sizes[ids.codes] > 1)
    np.fmax.at(longest, ids.codes, file.follow_up)
    count, on_last = int(events.sum()), int((file.follow_up == longest[ids.codes])[events].sum())
    is_last = count and on_last >= NEARLY_ALL * count and bdtrc(on_last - 1, count, 0.5) < CHANCE
    if is_last and ids.varying(file.follow_up)[ids.codes[events]].mean() >= NEARLY_ALL:
        return StartAndStop(file.patient, file.plan.time, file.patient, len(ids.later))
    return None


def _continues(start: Floats, next_start: Floats, stop: Floats, length: Floats) -> Mask:
    """The follow-up may be where an interval stops, or how long it is."""
    at_stop = (next_start == stop) & (start < stop)
    return np.asarray((at_stop | (np.abs(next_start - start - length) < 1e-6 * length)) & (length > 0))


def waits(file: StudyFile) -> Iterator[WaitForExposure]:
    if file.event is None and file.follow_up is None:
        return
    for exposure in () if file.plan.exposed_from else file.plan.exposures:
        levels = np.unique(file[exposure][file.sampled])
        levels = levels[~np.isnan(levels)]
        found = [
            sign for level in (levels if len(levels) <= FEW_LEVELS else ()) for sign in _waits(file, exposure, level)
        ]
        yield from sorted(found, key=lambda sign: (sign.may_be_a_dose, sign.wait is None, sign.wait != Wait()))[:1]


def _waits(file: StudyFile, exposure: str, never: float) -> Iterator[WaitForExposure]:
    unexposed, exposed = file[exposure] == never, np.abs(file[exposure] - never) > 0
    without, within = file.sample[:, unexposed[file.sampled]], file.sample[:, exposed[file.sampled]]
    if min(without.shape[1], within.shape[1]) < FEWEST:
        return
    # The unexposed have a blank, a code such as 0, or the whole of their follow-up.
    is_empty = np.isnan(without) | (without == without[:, :1])
    if file.plan.time:
        is_comparable = file.is_date == file.columns[file.plan.time].is_date
        is_empty |= is_comparable[:, None] & (without >= file[file.plan.time][file.sampled][unexposed[file.sampled]])
    is_filled = (~np.isnan(within) & (within != without[:, :1])).mean(axis=1) > 0.8
    likely = (
        file.is_outside & ~file.is_text & (is_empty.mean(axis=1) >= NEARLY_ALL) & is_filled & (file.distinct >= FEWEST)
    )
    made_from = file.plan.lineage(file.plan.time) if file.plan.time else ()  # the follow-up is bound to go with these
    for name in file.where(likely & file.other_than(*made_from), ~file.is_date):
        times = np.where(exposed, file[name], np.nan)
        if _continues_the_scale(file[name][unexposed], times):
            continue
        # Where the unexposed have their own follow-up, the column is on its clock, however short the waits are.
        is_date, kinds = file.columns[name].is_date, len(np.unique(file[name][unexposed]))
        is_a_clock = kinds > min(FEW_LEVELS, unexposed.sum() / 2)  # a small group cannot show many values
        sooner = (times < file[file.plan.time or name]).sum() / exposed.sum()
        if is_a_clock and sooner < 0.5:
            continue  # it lasts as long as the follow-up, as the time to a later event does
        wait = _since_entry(file, name, times) if is_date else _as_a_length(file, times)
        if is_a_clock and sooner >= NEARLY_ALL and not file.plan.start and np.nanmedian(times) > 0:
            wait = Wait()
        is_open = file.is_time_to_event and not (is_date or is_a_clock) and name not in file.plan.not_times
        if wait or (is_date and _could_follow_entry(file, times, unexposed, name)):
            yield WaitForExposure(name, exposure, int(exposed.sum()), wait)
        elif is_open and (wait := _as_a_length(file, times, outlived=COULD_BIAS)):
            yield WaitForExposure(name, exposure, int(exposed.sum()), wait, may_be_a_dose=True)


def _continues_the_scale(others: Floats, times: Floats) -> bool:
    """Whether the seeming code for never is just the last step, as 10 is where the top decile is the exposure."""
    codes, values = (np.unique(each[~np.isnan(each)]) for each in (others, times))
    return len(codes) == 1 and len(values) > 1 and bool((np.diff([*values, *codes]) == 1).all())


def _as_a_length(file: StudyFile, times: Floats, since: str | None = None, outlived: float = OUTLIVED) -> Wait | None:
    divisor = _divisor(file, times, UNITS, outlived)
    if divisor and file.plan.entry and not file.plan.start:  # what began before entry needs no wait
        divisor = divisor if (times / divisor > file[file.plan.entry]).sum() >= FEWEST else None
    return Wait(since, divisor) if divisor else None


def _divisor(file: StudyFile, times: Floats, units: tuple[float, ...], outlived: float = OUTLIVED) -> float | None:
    """A dose is also filled in only for the exposed. But only a wait must end before the follow-up does."""
    if file.follow_up is None:
        return None
    known = ~np.isnan(times + file.follow_up)
    lengths = np.sort(file.follow_up[~np.isnan(file.follow_up)])
    for unit in units if known.sum() >= FEWEST and (times[known] >= 0).mean() > NEARLY_ALL else ():
        waited = times[known] / unit
        expected = lengths.searchsorted(waited).sum() / len(lengths)
        outlasting = np.count_nonzero(waited > 1.001 * file.follow_up[known])
        if expected >= outlived + 8 * outlasting and (waited < file.follow_up[known]).mean() > 0.5:
            return unit
    return None


def _since_entry(file: StudyFile, name: str, dates: Floats) -> Wait | None:
    if file.follow_up is None:
        return None
    if file.plan.start:
        wait = dates - file[file.plan.start]
        is_later = (wait > 0).sum() > 0.2 * np.count_nonzero(~np.isnan(wait))
        return Wait() if is_later and (wait < file.follow_up).sum() > (wait > 0).sum() / 2 else None
    since = (_as_a_length(file, dates - file[day], day) for day in file.where(file.is_date & file.other_than(name)))
    return next(filter(None, since), None)


def _could_follow_entry(file: StudyFile, dates: Floats, unexposed: Mask, name: str) -> bool:
    """For a date that cannot be set against the follow-up. It is harmless if it comes no later than a start."""
    if (
        file.plan.start
        or file.plan.sampling in ("trial", "case_control", "matched")
        or np.isnan(file[name][unexposed]).mean() < 0.5
    ):
        return False
    others = [file[other] for other in file.where(file.is_date & (file.filled >= NEARLY_ALL * len(file.sampled)))]
    later = [np.count_nonzero(dates > other) > 0.2 * np.count_nonzero(~np.isnan(dates)) for other in others]
    return not others or any(later)
