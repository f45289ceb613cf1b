"""An exposure that changes during follow-up: when it does, the events in each state, and a landmark analysis."""

from dataclasses import dataclass, field, replace

import numpy as np

from modelreview.arrays import Floats, Ints, Mask
from modelreview.errors import CannotCheck
from modelreview.estimators.time_at_risk import exposure_starts, value_until_exposed
from modelreview.model.design import Design
from modelreview.model.fit import Fit, Model
from modelreview.model.outcome import Survival
from modelreview.model.variations import Variation

KEY = "changing_exposure"


@dataclass(frozen=True)
class AtLandmark(Variation):
    """Among those at risk at the landmark, and from then on, with the exposure as it stood then."""

    narrows_question = True

    exposure: str
    landmark: float

    def apply(self, model: Model) -> Model:
        design, outcome = model.design, model.design.outcome
        assert isinstance(outcome, Survival)
        patients, goes_on = _courses(design), outcome.time > self.landmark
        if patients is None:
            raise CannotCheck("nothing says which rows are one patient's")
        spans, then = goes_on & (outcome.entered <= self.landmark), np.full(patients.max() + 1, np.nan)
        then[patients[spans]] = design.values[self.exposure][spans]
        kept = goes_on & ~np.isnan(then[patients])
        return replace(model, design=design.take(kept).adding(values={self.exposure: then[patients][kept]}))


@dataclass(frozen=True)
class State:
    value: float  # of the exposure, as the design holds it
    events: int
    time_at_risk: float


@dataclass(frozen=True)
class Starts:
    """The rows whose start of exposure is at odds with the exposure's own column, or falls on the event's day."""

    undated: list[int]  # exposed, with no start
    after_the_end: list[int]  # exposed, but only once follow-up had ended
    unexposed: list[int]  # not exposed, yet with a start within follow-up
    with_the_event: list[int]
    from_the_start: int  # rows that are exposed throughout
    never_at_risk: int  # rows that are recorded as exposed, but add no exposed time


@dataclass(frozen=True)
class ChangingExposure:
    exposure: str
    changed: int  # patients
    median_wait: float  # until the first change; NaN if there is none
    quartile_waits: tuple[float, ...]  # the lower and the upper, if there is any change
    states: tuple[State, ...]  # none for an amount
    starts: Starts | None = field(compare=False)  # where a column says when it began; kept out of the JSON


def measure(outcome: Survival, fit: Fit) -> ChangingExposure | None:
    design, plan, patients = fit.design, fit.design.cohort.plan, _courses(fit.design)
    if patients is None:
        return None
    for name in (each for each in plan.exposures if each in design.variables):
        values = design.values[name]
        if len(waits := _first_changes(values, outcome, patients)) or plan.exposed_from:
            states = tuple(_state(outcome, group, values == group) for group in design.variables[name].groups)
            wait = float(np.median(waits)) if len(waits) else np.nan
            quartiles = tuple(np.quantile(waits, (0.25, 0.75)).tolist()) if len(waits) else ()
            return ChangingExposure(name, len(waits), wait, quartiles, states, _starts(design.unsplit(), name))
    return None


def _courses(design: Design) -> Ints | None:
    """The same for the stretches of one patient's follow-up, if there are any."""
    plan, outcome = design.cohort.plan, design.outcome
    assert isinstance(outcome, Survival)
    if plan.entry and plan.patient and design.patients is not None:
        return design.patients
    return outcome.owner if plan.exposed_from else None


def _first_changes(values: Floats, outcome: Survival, patients: Ints) -> Floats:
    order = np.lexsort((outcome.entered, patients))
    before, after = order[:-1], order[1:]
    changes = after[(patients[before] == patients[after]) & (values[before] != values[after])]
    return outcome.entered[changes[np.unique(patients[changes], return_index=True)[1]]]


def _state(outcome: Survival, value: float, rows: Mask) -> State:
    return State(value, int(outcome.y[rows].sum()), float(outcome.time_at_risk[rows].sum()))


def _starts(design: Design, exposure: str) -> Starts | None:
    if not (column := design.cohort.plan.exposed_from):
        return None
    time, begins = design.outcome.time, exposure_starts(design, column)
    assert time is not None
    recorded = design.variables[exposure].values_in(design.cells(exposure))
    exposed = recorded != value_until_exposed(recorded, begins, time, exposure)
    midway = (begins > 0) & (begins < time)
    too_late = (begins > time) & (design.cohort.plan.row_is != "interval")  # early intervals do end before it
    with_the_event = exposed & (begins == time) & (begins > 0) & (design.outcome.y > 0)
    masks = (exposed & np.isnan(begins), exposed & too_late, ~exposed & midway, with_the_event)
    throughout, never = exposed & (begins <= 0), exposed & ~(begins < time)
    undated, after, unexposed, tied = (sorted(design.rows[mask].tolist()) for mask in masks)
    return Starts(undated, after, unexposed, tied, int(throughout.sum()), int(never.sum()))
