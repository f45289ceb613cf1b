"""The few groups of patients that a chart compares."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from modelreview.arrays import Floats, Mask
from modelreview.cohort.naming import Naming
from modelreview.model.design import Design
from modelreview.model.terms import Variable
from modelreview.report.charts.marks import GROUP_COLOURS
from modelreview.reviewing import Review
from modelreview.stats.grouping import Groups

EVERYONE = "All patients"
THIRDS = {2: ("Lower", "Higher"), 3: ("Lowest", "Middle", "Highest")}


def unrecorded_note(review: Review, variables: Iterable[Variable]) -> str:
    """Why the groups' counts fall short of the number analysed, if they do."""
    gaps = {each.phrase: int(review.fit.design.is_imputed(each.name).sum()) for each in variables if each.groups}
    return " ".join(
        f"The groups' counts leave out the {review.cohort.counts.sum(count)} with no recorded value of {name}."
        for name, count in gaps.items()
        if count
    )


def group_name(naming: Naming, variable: Variable, at: float, *, under_name: bool = False) -> str:
    is_amount = variable.column.unit and variable.spread
    return variable.show(at) if is_amount else naming.short(variable.name, variable.level(at), under_name=under_name)


def exposure_names(design: Design) -> list[str]:
    """The reference first, and none for an amount."""
    return [group_name(design.cohort.naming, design.exposure, at) for at in design.exposure.groups]


def groups_of(naming: Naming, variable: Variable | None, values: Floats) -> dict[str, Mask]:
    """By its own levels, or by thirds of a measurement. With no variable, the values are predicted risks."""
    if variable and variable.groups:
        members: dict[str, Mask] = {}
        for level in variable.groups:  # two codes can share a label
            name = group_name(naming, variable, level)
            members[name] = (values == level) | members.get(name, False)
        if len(members) <= len(GROUP_COLOURS):
            return members
        commonest = sorted(members, key=lambda name: -int(members[name].sum()))[: len(GROUP_COLOURS) - 1]
        shown = {name: rows for name, rows in members.items() if name in commonest}
        return shown | {f"The other {len(members) - len(shown)} groups": ~np.logical_or.reduce(list(shown.values()))}
    thirds = Groups.of(values, 3)
    masks = [thirds.member == group for group in range(len(thirds.sizes))]
    if len(masks) == 1:
        return {EVERYONE: masks[0]}
    if variable is None:
        return {f"{name} predicted risk": rows for name, rows in zip(THIRDS[len(masks)], masks, strict=True)}
    cuts = [variable.roughly(float(values[rows].max())) for rows in masks[:-1]]
    names = [f"Up to {cuts[0]}", *(f"Over {a}, up to {b}" for a, b in pairwise(cuts)), f"Over {cuts[-1]}"]
    return dict(zip(names, masks, strict=True))
