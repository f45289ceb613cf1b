"""Looks for every sign, and keeps one for each cause."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from modelreview.cohort import Cohort, select
from modelreview.decisions import Numbering
from modelreview.screening import Repeats
from modelreview.structure import (
    aggregates,
    assignment,
    competing,
    earlier_event,
    endings,
    follow_up,
    identity,
    layout,
    matched_sets,
    survey_weights,
    unused_follow_up,
)
from modelreview.structure.dates import study_dates
from modelreview.structure.sign import Sign
from modelreview.structure.study_file import StudyFile
from modelreview.structure.visits import Visits, find_visits

S = TypeVar("S", bound=Sign)
# Each says what a row is. The first that speaks leaves nothing for the later ones to read.
WHAT_A_ROW_IS = (aggregates.find, layout.blocks, matched_sets.find, follow_up.intervals, identity.find)
MENDED_BY_CLUSTERING = (identity.IdTwice, identity.ChangesWithinId)


@dataclass(frozen=True)
class Structure:
    signs: tuple[Sign, ...] = ()
    repeats: tuple[Repeats, ...] = ()  # columns that look like repeating IDs or centres
    dates: tuple[str, ...] = ()  # that the outcome cannot have set
    rows_are_misread: bool = False  # then clustering is no remedy
    pairing: str | None = field(default=None, compare=False)  # a column whose values each occur once in every arm
    totals: tuple[str, ...] = field(default=(), compare=False)  # where rows are said to be groups: their possible sizes
    visits: Visits | None = field(default=None, compare=False)

    @property
    def says_what_a_row_is(self) -> bool:
        return self.rows_are_misread or bool(self.of(identity.IdTwice))

    def of(self, kind: type[S]) -> list[S]:
        return [sign for sign in self.signs if isinstance(sign, kind)]


_read: WeakKeyDictionary[Cohort, Structure] = WeakKeyDictionary()


@np.errstate(all="ignore")
def read_structure(cohort: Cohort) -> Structure:
    """Among the eligible rows. It is read once, however many refits ask."""
    if cohort not in _read:
        _read[cohort] = _structure(StudyFile(_with_own_labels(cohort))) if cohort.eligible.any() else Structure()
    return _read[cohort]


def _with_own_labels(cohort: Cohort) -> Cohort:
    """An export numbers the groups afresh, which hides how their labels were written. No sign holds a label."""
    plan = cohort.plan
    decisions = [decision for decision in plan.decisions if not isinstance(decision, Numbering)]
    if len(decisions) == len(plan.decisions):
        return cohort
    categorical = tuple(dict.fromkeys([*plan.categorical, *plan.reference, *plan.order]))
    return select(
        cohort.file,
        plan.settled().but(
            decisions=[d for d in decisions if not d.changes_model], reference={}, order={}, categorical=categorical
        ),
    )


def _structure(file: StudyFile) -> Structure:
    if file.plan.group_size:  # the user has said what a row is, and a label that repeats in a table is no patient's
        settings = (replace(each, kind="centre") for each in file.repeats if each.column != file.plan.patient)
        return Structure(tuple(assignment.find(file)), tuple(settings), study_dates(file))
    of_rows = next(_signs_of_rows(file), None)
    misread = of_rows is not None and not isinstance(of_rows, MENDED_BY_CLUSTERING)
    signs: list[Sign] = [*filter(None, [of_rows]), *layout.blanks(file)]
    if follow_up.are_modelled_intervals(file):
        signs += () if file.plan.start else follow_up.waits(file)
    elif not isinstance(of_rows, follow_up.StartAndStop):
        waits = list(follow_up.waits(file))
        signs += waits if any(not wait.may_be_a_dose for wait in waits) else [*waits, *follow_up.late_entry(file)]
        signs += [*earlier_event.find(file), *competing.find(file)]
    are_intervals = follow_up.are_modelled_intervals(file) or isinstance(of_rows, follow_up.StartAndStop)
    if swapped := list(endings.swapped_event(file, are_intervals=are_intervals)):
        # Whatever the supposed survivors died of would pass for another event.
        signs = [*swapped, *(sign for sign in signs if not isinstance(sign, competing.CompetingEvent))]
    signs += list(endings.follow_up_as_covariate(file)) or ([] if of_rows else unused_follow_up.find(file))
    if not misread:
        signs += [sign for sign in assignment.find(file) if sign.column != file.patient]
        signs += survey_weights.find(file)
    totals, visits = aggregates.possible_totals(file), None if misread else find_visits(file)
    return Structure(tuple(signs), file.repeats, study_dates(file), misread, file.pairing, totals, visits)


def _signs_of_rows(file: StudyFile) -> Iterator[Sign]:
    for find in WHAT_A_ROW_IS:
        yield from find(file)


def clustering_mends(cohort: Cohort, column: str) -> bool:
    """Whether errors clustered by this column, as the patient's ID, are the right answer to its repeating."""
    if cohort.plan.entry and cohort.plan.row_is == "interval":  # only events that recur need it, and then get it
        return False
    plan = cohort.plan.but(patient=column, repeated=True, row_is=None)
    return not read_structure(cohort if cohort.plan == plan else replace(cohort, plan=plan)).rows_are_misread


def unique_ids(cohort: Cohort) -> list[str]:
    """Columns outside the model that look like a patient's ID, and never repeat."""
    file = StudyFile(cohort)
    return [name for name in identity.possible_ids(file) if not file.groups(name).repeating]
