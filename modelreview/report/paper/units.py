"""What the rows analysed may be called, and whose they are."""

import pandas as pd

from modelreview.arrays import Mask
from modelreview.cohort import Cohort
from modelreview.reviewing import Review
from modelreview.structure import Structure


def rows_are_patients(review: Review) -> bool:
    """Only if the user said so, or said how many each row holds, and nothing open or declared disputes it."""
    plan, structure = review.cohort.plan, review.evidence.get(Structure)
    if plan.has_totals_within_patients:
        return False
    is_said = plan.group_size or (plan.repeated is False and plan.row_is != "group")
    is_disputed = any(f.is_fault and f.disputes for f in review.findings) or (
        structure and structure.says_what_a_row_is
    )
    return bool(is_said) and not is_disputed and repeating_ids(review) is None


def repeating_ids(review: Review) -> pd.Series | None:
    """The patient of each row used, if some have several observations and the IDs can be trusted to count them."""
    ids = _ids(review.cohort)
    if ids is None or any(f.is_fault and f.disputes == "ids" for f in review.findings):
        return None
    ids = ids[review.cohort.used]
    repeats = review.cohort.plan.has_totals_within_patients or ids.duplicated().any()
    return ids if ids.notna().all() and repeats else None


def _ids(cohort: Cohort) -> pd.Series | None:
    plan, frame = cohort.plan, cohort.table.frame
    if plan.patient:
        return frame[plan.patient]
    return frame.index.to_series() if plan.has_totals_within_patients and not plan.repeated else None


class HeadCount:
    """Counts rows of the table in the paper's words."""

    def __init__(self, review: Review) -> None:
        self.cohort = cohort = review.cohort
        self.are_patients = rows_are_patients(review)
        ids = _ids(cohort)
        # The rows that were left out may repeat a patient, even if those analysed do not.
        were_cut_down = self.are_patients and ids is not None and not ids.dropna().is_unique
        self.ids = ids if were_cut_down or repeating_ids(review) is not None else None
        self.row_noun = "interval" if cohort.plan.row_is == "interval" else "observation"
        if cohort.plan.has_groups_of_unknown_size:
            self.row_noun = "group"

    @property
    def hides_people(self) -> bool:
        """Whether rows are known not to be people, and nothing says how many people they hold."""
        plan = self.cohort.plan
        return bool(plan.repeated or plan.has_groups_of_unknown_size) and not self.are_patients and self.ids is None

    @property
    def plural(self) -> str:
        """What rows are counts of."""
        return self.cohort.naming.people if self.are_patients else f"{self.row_noun}s"

    def people(self, *parts: int) -> str:
        naming = self.cohort.naming
        return self.cohort.counts.sum(*parts, noun=naming.person, plural=naming.people)

    def units(self, *parts: int) -> str:
        is_people = self.are_patients and self.ids is None
        return self.people(*parts) if is_people else self.cohort.counts.sum(*parts, noun=self.row_noun)

    def size(self, rows: Mask) -> int:
        """Patients where they can be counted, and otherwise observations."""
        return self.cohort.count(rows) if self.ids is None else int(self.ids[rows].nunique())

    def tally(self, rows: Mask) -> str:
        """602 patients, or 59 patients (236 observations)."""
        cohort, kept = self.cohort, self.size(rows & self.cohort.used)
        units = self.units(cohort.count(rows & cohort.used), *cohort.losses(rows))
        if self.ids is None:
            return units
        if cohort.count(rows) == self.size(rows):
            return self.people(kept, *cohort.losses(rows))
        return f"{self.people(kept, self.size(rows) - kept)} ({units})"
