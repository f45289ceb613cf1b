"""Visits that have no row. A patient who stops coming leaves no blank, so nothing counts that outcome as lost."""

from dataclasses import dataclass

from modelreview.model.fit import Fit
from modelreview.screening.repeats import MOST_VISITS
from modelreview.structure import Structure

KEY = "attendance"
FEWEST_VISITS = 3  # outside a trial; two rows may be a patient's eyes or knees
MOSTLY = 0.5


@dataclass(frozen=True)
class Turnout:
    """Were every patient due at every visit."""

    patients: int
    due: int
    absent: int

    @property
    def share(self) -> float:
        return self.absent / self.due


@dataclass(frozen=True)
class Attendance:
    column: str
    visits: int
    overall: Turnout
    by_group: dict[str, Turnout]  # of the first exposure, as each is named after "in"


def measure(fit: Fit, structure: Structure) -> Attendance | None:
    cohort, found = fit.design.cohort, structure.visits
    if not found or cohort.plan.purpose != "effect":
        return None
    exposure = fit.design.exposure
    names = list(dict.fromkeys([found.patient, found.column, exposure.name]))
    rows = cohort.table.frame.loc[cohort.eligible, names].dropna(subset=[found.patient, found.column])
    visits = rows[found.column].nunique()
    if visits < (2 if cohort.plan.sampling == "trial" else FEWEST_VISITS):
        return None
    patients = rows.groupby(found.patient, observed=True)
    seen, arms = patients[found.column].nunique(), patients[exposure.name].first()
    groups = (seen[arms == level] for level in map(exposure.level, exposure.groups))
    overall, *each = (Turnout(len(own), len(own) * visits, int((visits - own).sum())) for own in (seen, *groups))
    if visits > MOST_VISITS and overall.share > MOSTLY:  # as in a diary: there was no schedule to miss
        return None
    named = (cohort.naming.group(exposure.name, exposure.level(value)) for value in exposure.groups)
    return Attendance(found.column, visits, overall, {n: own for n, own in zip(named, each, strict=True) if own.due})
