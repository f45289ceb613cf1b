"""The flow diagram: from the data set to the analysis, and by arm in a trial."""

from collections.abc import Iterator

import numpy as np

from modelreview import words
from modelreview.arrays import Mask
from modelreview.report.blocks import Figure
from modelreview.report.charts.flow import Stage, flow_chart
from modelreview.report.paper.table_one import MOST_GROUPS, table_groups, table_sizes
from modelreview.report.paper.units import HeadCount
from modelreview.reviewing import Review


def flow_figure(review: Review) -> Figure:
    cohort, counter, groups = review.cohort, HeadCount(review), exposure_groups(review)
    everyone = np.ones(len(cohort.used), dtype=bool)
    start = ["In the data set", counter.tally(everyone)]
    if is_by_arm(review):
        unplaced = everyone & ~np.logical_or.reduce(list(groups.values()))
        trunk = [Stage(["Allocated to a group", counter.tally(~unplaced)])]
        if unplaced.any():
            trunk.insert(0, Stage(start, [f"In no group that was compared: {counter.tally(unplaced)}"]))
        branches = [
            [Stage([name, counter.tally(rows)], _lost(counter, rows)), _analysed(counter, rows)]
            for name, rows in groups.items()
        ]
    else:
        trunk = [Stage(start, _lost(counter, everyone)), _analysed(counter, everyone)]
        branches = [[Stage([name, counter.tally(rows & cohort.used)])] for name, rows in groups.items()]
        if cohort.plan.picked_by_outcome and counter.are_patients:
            _, *kinds = table_groups(review)[1].items()
            branches = [[Stage([name, counter.people(int(table_sizes(review) @ rows))])] for name, rows in kinds]
    counted = counter.plural if counter.hides_people else cohort.naming.people
    title = f"Flow of {counted} through the {'trial' if is_by_arm(review) else 'study'}"
    legend = "The diagram starts from the data set [add the numbers who were screened, and why any did not take part]."
    return Figure("flow", title, lambda: flow_chart(trunk, branches), legend, " ".join(_overlap(review)))


def exposure_groups(review: Review) -> dict[str, Mask]:
    """The table's rows in each group of the exposure, the reference first, if there are few and nobody is in two."""
    cohort, ids = review.cohort, HeadCount(review).ids
    plan = cohort.plan
    variable = review.fit.design.variables.get(plan.exposures[0]) if plan.purpose == "effect" else None
    if variable is None or not 2 <= len(variable.groups) <= MOST_GROUPS or plan.picked_by_outcome or plan.exposed_from:
        return {}
    cells = cohort.table.frame[variable.name]
    if variable.name in cohort.imputed or (ids is not None and cells.groupby(ids, observed=True).nunique().max() > 1):
        return {}
    levels = map(variable.level, variable.groups)
    groups = {cohort.naming.heading(variable.name, level): (cells == level).to_numpy() for level in levels}
    return groups if all(cohort.count(r & cohort.used) >= (plan.suppress_below or 0) for r in groups.values()) else {}


def is_by_arm(review: Review) -> bool:
    return review.answer.compares_randomised_arms and bool(exposure_groups(review))


def _analysed(counter: HeadCount, rows: Mask) -> Stage:
    cohort = counter.cohort
    lacking = cohort.table.frame[list(cohort.imputed)].isna().any(axis=1).to_numpy()
    imputed = cohort.count(rows & cohort.used & lacking)
    return Stage(
        [
            "Analysed",
            counter.tally(rows & cohort.used),
            *([f"With an imputed value: {cohort.counts.sum(imputed)}"] if imputed else []),
        ]
    )


def _lost(counter: HeadCount, rows: Mask) -> list[str]:
    cohort = counter.cohort
    counts = [(step.reason, cohort.losses(step.lost & rows)) for step in cohort.flow]
    reasons = [f"{words.capital(reason)}: {cohort.counts.sum(*parts)}" for reason, parts in counts if parts]
    total = f"Excluded: {counter.units(*cohort.losses(rows))}"
    if counter.ids is not None and (wholly := counter.size(rows) - counter.size(rows & cohort.used)):
        total += f", with all those of {counter.people(wholly)}"
    return [total, *reasons] if reasons else []


def _overlap(review: Review) -> Iterator[str]:
    cohort = review.cohort
    gaps = {name: n for name, n in cohort.gaps.items() if name not in cohort.imputed}
    lost = cohort.losses(kind="missing")
    if sum(gaps.values()) > sum(lost) and not cohort.counts.hides(
        *lost, *gaps.values(), sum(gaps.values()) - sum(lost)
    ):
        counts = words.listing((f"{review.answer.label(name)} for {n:,}" for name, n in gaps.items()), len(gaps))
        yield f"Each exclusion is counted once, under its first reason. In all, values were missing of {counts}."
