"""The column that numbers each patient's visits, where the exposure stays the same across them."""

from dataclasses import dataclass

import numpy as np

from modelreview.cohort import Cohort
from modelreview.decisions import VisitsToRows
from modelreview.frozen import Value
from modelreview.structure.follow_up import NEARLY_ALL
from modelreview.structure.row_groups import SLIPS, RowGroups
from modelreview.structure.study_file import StudyFile


@dataclass(frozen=True)
class Visits:
    column: str
    patient: str
    count: int
    first_row: int | None  # one of the first visit's, if that may be a trial's baseline. Only the user knows if it is


def find_visits(file: StudyFile) -> Visits | None:
    """By a column that has each value once for a patient."""
    plan = file.plan
    if not (plan.exposures and file.patient) or file.is_time_to_event:
        return None
    ids = file.groups(file.patient)
    if not ids.repeating or any(ids.varying(file[name]).mean() > SLIPS for name in plan.exposures):
        return None
    is_schedule = (file.distinct > 1) & (file.distinct <= 2 * ids.sizes.max()) & ~file.is_date
    is_schedule &= (file.filled >= NEARLY_ALL * len(file.sampled)) & file.other_than(plan.outcome, file.patient)
    schedules = [
        name
        for name in file.where(is_schedule, file.distinct)
        if RowGroups.of(file[file.patient], file[name]).repeating <= SLIPS * ids.repeating
    ]
    if not schedules:
        return None
    name = next((name for name in schedules if name in plan.predictors), schedules[0])
    # Visits that the user has chosen among were thought about.
    after_baseline = [d.visit for d in plan.decisions if isinstance(d, VisitsToRows) and d.baseline and d.is_applied]
    settled = {*plan.lineage(*plan.selectors), *after_baseline}
    is_open = plan.is_trial and settled.isdisjoint(schedules)
    return Visits(name, file.patient, file.groups(name).labelled, _first_row(file, name, ids) if is_open else None)


def in_order_of_time(cohort: Cohort, visits: Visits) -> list[Value]:
    """Unless an order is stated, names have that of most patients' rows. Any one patient may have missed a visit."""
    column, cells = cohort.table.column(visits.column), cohort.table.frame[visits.column]
    levels = cells.dropna().unique().tolist()
    if column.kind == "number" or column.order:
        return column.in_order(sorted(levels))
    patients = cohort.table.frame[visits.patient]
    rows = cells.index.to_series().groupby([patients, cells], observed=True).min()
    places = rows.unstack().reindex(columns=levels).to_numpy(float)  # (patients, visits)
    later = np.array([np.count_nonzero(own[:, None] > places, axis=0) for own in places.T])
    return [levels[place] for place in np.argsort((later > later.T).sum(axis=1), kind="stable")]


def _first_row(file: StudyFile, name: str, ids: RowGroups) -> int | None:
    if file.columns[name].levels is None or name in file.plan.order:
        first = np.nanmin(file[name])
    else:  # names have no order but the file's
        values, counts = np.unique(file[name][ids.firsts], return_counts=True)
        first = values[counts.argmax()]
    rows = file.rows[file[name] == first]
    return int(rows[0]) if len(rows) > ids.labelled / 2 else None
