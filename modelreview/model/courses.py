"""A patient's intervals, joined into one stretch of follow-up."""

from dataclasses import replace

import numpy as np

from modelreview.model.design import Design
from modelreview.model.outcome import Survival


def has_intervals(design: Design) -> bool:
    plan = design.cohort.plan
    are_centres = plan.repeated is False and not plan.patient
    return plan.row_is == "interval" or (plan.entry is not None and design.patients is not None and not are_centres)


def joined(design: Design, exposure: str) -> Design | None:
    """None where patients change group, have several events or leave for a while: no curve then gives their risk."""
    outcome, patients = design.outcome, design.patients
    assert isinstance(outcome, Survival)
    if patients is None or outcome.entry is None:
        return None
    order = np.lexsort((outcome.time, patients))
    goes_on = np.diff(patients[order]) == 0
    before, after = order[:-1][goes_on], order[1:][goes_on]
    group, ended = design.values[exposure], (outcome.y > 0) | outcome.ends_in_competing
    if ((group[before] != group[after]) | ended[before] | (outcome.time[before] != outcome.entry[after])).any():
        return None
    whole = design.take(order[np.append(~goes_on, True)])
    entry = outcome.entry[order[np.append(True, ~goes_on)]]
    assert isinstance(whole.outcome, Survival)
    return replace(whole, outcome=replace(whole.outcome, entry=entry if entry.any() else None))
