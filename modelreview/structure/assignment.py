"""A grouping that the exposure follows, as when treatment is given by hospital."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from modelreview.screening.frequencies import MEASURED_VALUES
from modelreview.screening.repeats import is_list_of_names
from modelreview.structure.row_groups import CHANCE, SLIPS, RowGroups
from modelreview.structure.sign import Description, Labeller, Sign
from modelreview.structure.study_file import StudyFile

FEWEST_GROUPS = 4
ROWS_PER_GROUP = 1.5
LARGELY = 0.25  # the exposure's intraclass correlation, where it follows the groups without being fixed by them


@dataclass(frozen=True)
class AssignedByGroup(Sign):
    exposure: str
    groups: int
    correlation: float  # of the exposure, between two rows of one group
    is_fixed: bool

    def describe(self, label: Labeller) -> Description:
        column, exposure = label(self.column), label(self.exposure)
        return Description(
            f"{exposure} seems to go {'' if self.is_fixed else 'largely '}by {column}, and not patient by patient",
            f"{column} forms {self.groups:,} groups, and "
            + (
                f"within each, every row has the same {exposure}."
                if self.is_fixed
                else f"they largely decide {exposure}."
            ),
            f"If these are hospitals, wards, families or patients, the study compares {self.groups:,} groups. Counting "
            "each row as independent then makes the interval too narrow.",
        )


def find(file: StudyFile) -> Iterator[AssignedByGroup]:
    """For each exposure, the coarsest grouping that fixes it, or else the one that it follows most closely."""
    plan, named = file.plan, set()
    for exposure in plan.exposures:
        values = file[exposure]
        open_to_it = file.other_than(plan.outcome, plan.time, plan.patient, plan.cluster, *plan.exposures, *plan.strata)
        open_to_it &= file.other_than(*plan.not_groups)
        shares = file.share_differing(values)
        fixing = file.where(open_to_it & (shares <= 2 * SLIPS) & (file.distinct >= FEWEST_GROUPS), file.distinct)
        places = [each.column for each in file.repeats if each.kind == "centre"]
        places += file.where(file.is_text & (file.distinct >= MEASURED_VALUES) & (file.distinct < file.filled / 2))
        places = [name for name in places if name not in (*plan.variables, plan.patient, *plan.not_groups)]
        signs = [
            sign for name in dict.fromkeys(fixing + places) if (sign := _followed(file, name, exposure, name in places))
        ]
        best = max(signs, key=lambda s: (s.is_fixed, -s.groups if s.is_fixed else s.correlation), default=None)
        if best and best.column not in named:
            named.add(best.column)
            yield best


def _followed(file: StudyFile, name: str, exposure: str, is_place: bool) -> AssignedByGroup | None:
    labels, values, groups = file[name], file[exposure], file.groups(name)
    # A patient's visits agree on everything about the patient, so each patient counts once.
    unit = file.plan.cluster or file.patient
    if unit and unit != name and file.groups(unit).repeating:
        units = file.groups(unit)
        if units.varying(labels).mean() > SLIPS:
            return None
        labels, values = units.one_of_each(labels), units.one_of_each(values)
        groups = RowGroups.of(labels)
    filled = int(groups.sizes[: groups.labelled].sum())
    if groups.labelled < FEWEST_GROUPS or filled < max(ROWS_PER_GROUP * groups.labelled, len(labels) / 2):
        return None
    is_fixed = groups.fixes(values, tried=len(file.columns))
    correlation, ratio, between, within = groups.likeness(values)
    if is_fixed and not _is_its_source(file, name, exposure):
        return AssignedByGroup(name, exposure, groups.labelled, correlation, True)
    if is_place and not is_fixed and correlation > LARGELY and fdtrc(between, within, ratio) < CHANCE:
        return (
            None
            if _is_its_source(file, name, exposure)
            else AssignedByGroup(name, exposure, groups.labelled, correlation, False)
        )
    return None


def _is_its_source(file: StudyFile, name: str, exposure: str) -> bool:
    """Whether the exposure was made from this column, as an age band is from age, or is the same thing in words."""
    groups, cells = file.groups(name), file.columns[name]
    labels = cells.values[groups.firsts[: groups.labelled]]
    values = groups.one_of_each(file[exposure])[: groups.labelled][np.argsort(labels)]
    values = values[~np.isnan(values)]
    levels = len(np.unique(values))
    if levels == len(values) and (file.columns[exposure].levels is not None or levels < MEASURED_VALUES):
        return True
    if cells.levels is not None:
        # A few categories are the exposure's finer kinds. So are many, if other levels have one, such as "never".
        are_kinds = len(values) < MEASURED_VALUES or 2 * np.sum(np.unique(values, return_counts=True)[1] == 1) >= levels
        return bool(are_kinds and groups.runs > groups.labelled and not is_list_of_names(cells))
    is_cut = (
        np.count_nonzero(np.diff(values)) <= levels
    )  # once more than its bands need, for "outside the normal range"
    steps = np.sign(np.diff(values))
    is_formula = levels > MEASURED_VALUES and np.count_nonzero(np.diff(steps[steps != 0])) <= 1
    return bool(is_formula or ((is_cut or len(values) < MEASURED_VALUES) and not is_list_of_names(cells)))
