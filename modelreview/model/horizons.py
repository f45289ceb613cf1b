"""The times at which a clinician would quote a risk."""

import math

import numpy as np

from modelreview import words
from modelreview.cohort.naming import Naming
from modelreview.model.design import Design

CALENDAR_TIMES = {
    "days": (1, 7, 14, 30, 90, 180, 365, 730, 1095, 1825, 3650),
    "weeks": (1, 2, 4, 12, 26, 52, 104, 260),
    "months": (1, 3, 6, 12, 24, 36, 60, 120),
}
HORIZON_QUANTILE = 0.75  # of follow-up: a quarter of patients are still there to be seen
TIMES_LISTED = 5
DECADE = 10  # years; beyond it, nobody counts in days or months


def moment(naming: Naming, time: float) -> str:
    """A horizon, which is not rounded: 18 months, 5 years for 1,826 days, or with no unit, time 24."""
    time = words.rough(time)
    if not naming.time_unit:
        return f"time {words.amount(time)}"
    years = time / (naming.per_year or np.inf)
    if abs(years - round(years)) < 0.003 * years:
        return words.step(round(years), "years")
    in_years = f" ({words.fixed(years, 1)} years)" if years > DECADE and naming.per_year != 1 else ""
    return words.step(time, naming.time_unit) + in_years


def rounded_up(time: float) -> float:
    """To two digits, so that it is no one patient's time."""
    scale = _second_digit(time)
    return round(math.ceil(time / scale) * scale, 12)


def _second_digit(time: float) -> float:
    return float(10.0 ** (math.floor(math.log10(time or 1)) - 1))


def round_times(design: Design) -> list[float]:
    """A few within follow-up."""
    assert design.outcome.time is not None
    longest = float(design.outcome.time.max()) or 1.0
    unit = words.unit_of_time(design.cohort.naming.time_unit or "")
    power = math.floor(math.log10(longest))
    plain = [step * 10.0**exponent for exponent in range(power - 2, power + 1) for step in (1, 2, 5)]
    return [float(time) for time in CALENDAR_TIMES.get(unit or "", plain) if time <= longest][-TIMES_LISTED:]


def usual_horizon(design: Design) -> float:
    """A round time if possible, never before most of the events begin, nor after a group of an exposure has left."""
    time, plan = design.outcome.time, design.cohort.plan
    assert time is not None
    earliest = float(np.quantile(time[design.outcome.y == 1], 0.25))
    latest = float(np.quantile(time, HORIZON_QUANTILE))
    for name in design.variables.keys() & plan.exposures if plan.purpose == "effect" else ():
        groups = (time[design.values[name] == group] for group in design.variables[name].groups)
        latest = min([latest, *(float(times.max()) for times in groups if len(times))])
    latest = max(latest, earliest)
    # Two digits, so that it is no one patient's time.
    scale = _second_digit(latest)
    rounded = round((math.floor if latest - scale >= earliest else math.ceil)(latest / scale) * scale, 12)
    if (per_year := design.cohort.naming.per_year) and earliest > DECADE * per_year:
        whole = (step * per_year * math.floor(latest / (step * per_year)) for step in (5, 1))
        return next((float(each) for each in whole if each >= earliest), min(rounded, float(time.max())))
    fitting = (each for each in round_times(design) if earliest <= each <= latest)
    return max(fitting, default=rounded if rounded <= time.max() else latest)
