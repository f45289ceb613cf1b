"""When each row was at risk, how its follow-up ended, and from when it was exposed."""

from dataclasses import replace

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.cohort import Cohort, distinct, matching
from modelreview.cohort.outcome import on_the_clock
from modelreview.decisions.derive import own_follow_ups
from modelreview.errors import ReviewError
from modelreview.estimators.outcome_cells import events, times
from modelreview.model.courses import has_intervals, joined
from modelreview.model.design import Design
from modelreview.model.outcome import Survival
from modelreview.model.pieces import exposed_after, in_periods, periods_at, tied
from modelreview.plan import Plan

MOST_PERIODS = 10


def read_survival(cohort: Cohort) -> Survival:
    _require_own_follow_up(cohort.plan)
    plan, time = cohort.plan, tied(times(cohort, zero_allowed=True))
    strata = None
    if plan.strata:
        strata = cohort.table.frame[cohort.used].groupby(list(plan.strata), observed=True).ngroup().to_numpy()
    outcome = replace(events(cohort, Survival), time=time, strata=strata, entry=_entries(cohort, time))
    return _with_competing(cohort, outcome) if plan.competing else outcome


def _require_own_follow_up(plan: Plan) -> None:
    """Relapse with the time to death, say, would put every relapse on the day of death."""
    follow_ups, made = own_follow_ups(plan.decisions), plan.derived
    if not (own := follow_ups.get(plan.outcome)):
        return
    for status, time in follow_ups.items():
        is_alike = time.formula == own.formula or made[status].formula == made[plan.outcome].formula
        if time.name == plan.time and not is_alike:
            raise ReviewError(
                f"'{time.name}' is the follow-up for '{status}', and does not say when '{plan.outcome}' happened. "
                f"Choose '{own.name}' as the follow-up time."
            )


def _entries(cohort: Cohort, time: Floats) -> Floats | None:
    plan = cohort.plan
    if not plan.entry:
        return None
    entry = tied(on_the_clock(cohort.table, plan, plan.entry).to_numpy(float)[cohort.used])
    if (backward := entry >= time).any():
        swapped = " The two columns may be the other way round, or follow-up may be a length where it must be an end."
        raise ReviewError(
            f"'{plan.entry}' is later than '{plan.time}' in {words.rows(np.flatnonzero(cohort.used)[backward] + 1)}, "
            "so follow-up would end before it began. Correct it or mark it unknown."
            + (swapped if backward.mean() > 0.1 else "")
        )
    return entry


def _with_competing(cohort: Cohort, outcome: Survival) -> Survival:
    plan, table = cohort.plan, cohort.table
    column = table.column(plan.outcome)
    for value in plan.competing:
        if not matching(table, plan.outcome, [value]).any():
            raise ReviewError(
                f"No row has '{words.code(value)}' in '{plan.outcome}', so it cannot be a competing event. "
                f"Choose from {words.listing(outcome.others, last='or')}."
            )
    competing = matching(table, plan.outcome, plan.competing)[cohort.used]
    if outcome.y[competing].any():
        raise ReviewError(f"'{outcome.event}' is the event in '{plan.outcome}', so it cannot also compete with it.")
    names = tuple(map(column.level_name, distinct(cohort.cells(plan.outcome)[competing])))
    others = tuple(other for other in outcome.others if other not in names)
    return replace(outcome, competing=competing, others=others)


def exposure_starts(design: Design, column: str) -> Floats:
    """For each of the design's rows, on the scale of its follow-up."""
    cohort = design.cohort
    return tied(on_the_clock(cohort.table, cohort.plan, column).to_numpy(float)[design.rows - 1])


def value_until_exposed(recorded: Floats, begins: Floats, time: Floats, exposure: str) -> float:
    """The exposure's value in those who never start it, whose start is a blank, the end of follow-up or a zero."""
    values, which = np.unique(recorded, return_inverse=True)
    is_late = ~(begins < time)
    midway = ~is_late & (begins > 0)
    for never in (is_late, ~midway):
        if (support := np.bincount(which, never) - np.bincount(which, midway)).max() > 0:
            return float(values[support.argmax()])
    raise ReviewError(
        f"No value of '{exposure}' marks those who were never exposed, so we cannot tell what it was before the "
        "exposure began. The start must be blank for them."
    )


def split_as_planned(design: Design, *, keeps_competing: bool) -> Design:
    plan = design.cohort.plan
    if plan.horizon and has_intervals(design) and joined(design, plan.predictors[0]) is None:
        raise ReviewError(
            "The rows are intervals, and they do not join into one follow-up for each patient in one group. So there "
            "is no one risk at a horizon. Remove the time at which to give risks, and report the hazard ratio."
        )
    if plan.exposed_from:
        if len(plan.exposures) != 1:
            raise ReviewError(
                f"'{plan.exposed_from}' can say when one exposure began, and the question has {len(plan.exposures)}. "
                "Keep that one as the exposure, and adjust for any others."
            )
        (exposure,), begins = plan.exposures, exposure_starts(design, plan.exposed_from)
        assert design.outcome.time is not None
        unexposed = value_until_exposed(design.values[exposure], begins, design.outcome.time, exposure)
        design = exposed_after(design, exposure, begins, unexposed)
        if (design.values[exposure] == unexposed).all():
            raise ReviewError(
                f"Going by '{plan.exposed_from}', nobody was exposed before follow-up ended. It must be counted from "
                f"the same moment as '{plan.time}', and in the same unit."
            )
    if plan.periods:
        if not plan.exposures:
            raise ReviewError("Periods of follow-up give an exposure one answer for each. Choose the exposure.")
        if len(set(plan.periods)) >= MOST_PERIODS:
            raise ReviewError(f"Follow-up can be cut into at most {MOST_PERIODS} periods. Use fewer times.")
        design = in_periods(design, plan.exposures, periods_at(design, plan.periods), keeps_competing=keeps_competing)
    return design


def require_events_in_each_period(design: Design) -> None:
    assert design.outcome.time is not None
    periods, happened = periods_at(design, design.cohort.plan.periods), design.outcome.time[design.outcome.y > 0]
    for name, count in zip(periods.names, np.bincount(periods.of(happened), minlength=len(periods.ends)), strict=True):
        if not count:
            raise ReviewError(f"There is no event {name}, so that period has no answer. Cut follow-up at other times.")


def clustered_if_recurrent(design: Design) -> Design:
    """One patient's events resemble each other. Intervals with at most one event need no such allowance."""
    is_allowed_for = design.clusters is not None or design.survey
    return design if is_allowed_for or not design.has_recurrences else replace(design, clusters=design.patients)
