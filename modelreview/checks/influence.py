"""What each row, and each patient with several rows, does to the model and to the answer."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelreview.arrays import Floats, Ints, row_dots
from modelreview.checks.independence import Independence
from modelreview.errors import CannotCheck
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.deletion import LEVERAGE_ONE
from modelreview.model.fit import Fit
from modelreview.model.held_out import held_out_eta
from modelreview.model.variations import WithoutOnePatient, WithoutRows

KEY = "influence"
ROWS_SHOWN = 5  # by Cook's D, and again by DFBETAS
GROUPS_SHOWN = 2  # patients or clusters
# A row below both of these is one among thousands like it, and is refitted only if it is shown.
SLIGHT_DFBETAS, SLIGHT_LEVERAGE = 0.2, 0.01


class Dfbetas:
    """The largest change in an answer, in standard errors, from leaving out a row or a patient.

    Where the others show the planned error to be too small, theirs is used: √Σ dfbeta² over the others. So
    overdispersion or uneven spread is not blamed on one patient.
    """

    def __init__(self, analysis: Analysis, dfbeta: Floats) -> None:
        fit = analysis.fit
        self.analysis, self.answers = analysis, analysis.estimates if fit.contrasts else ()
        self.dfbeta = dfbeta  # (rows or patients, m): the answer with each, less the answer without it
        self._total = np.einsum("ij,ij->j", dfbeta, dfbeta)
        planned = np.array([answer.se if answer.exists else np.inf for answer in self.answers])
        # A sandwich error already includes each row's own change.
        self._floor = 1e-300 if fit.uses_sandwich else np.fmax(planned**2, 1e-300)

    def of(self, places: Ints | slice, changes: Floats | None = None) -> Floats:
        """From one Newton step, or from other changes."""
        own = self.dfbeta[places]
        sizes = np.abs(own if changes is None else changes) / np.sqrt(np.maximum(self._total - own**2, self._floor))
        return np.asarray(np.fmax.reduce(sizes, axis=1, initial=0))

    def of_refit(self, place: int, without: Refit) -> float:
        pairs = zip(self.answers, without.estimates, strict=False)
        return float(self.of(slice(place, place + 1), np.array([[a.estimate - b.estimate for a, b in pairs]]))[0])


@dataclass(frozen=True)
class RowInfluence:
    row: int
    leverage: float
    residual: float  # standardised
    cook: float
    one_step_dfbetas: float
    observed: float
    expected: float  # from the other rows
    extrapolates: bool  # no other row has so unusual a mix of values
    _all: Dfbetas
    _place: int

    @cached_property
    def without(self) -> Refit:
        analysis, variation = self._all.analysis, WithoutRows(frozenset([self.row]))
        plan = analysis.fit.design.cohort.plan
        label, public = f"Leaving out row {self.row}", f"Leaving out one influential {plan.row_noun}"
        if plan.frequency:
            label, variation = f"Leaving out one patient of row {self.row}", WithoutOnePatient(variation.rows)
        return analysis.under(variation, label=label, public_label=public)

    @property
    def dfbetas(self) -> float:
        """By the refit."""
        return self._all.of_refit(self._place, self.without)

    @property
    def move(self) -> float:
        """The largest by the refit, in the planned standard errors. Rounding keeps rows that are alike in order."""
        pairs = zip(self._all.answers, self.without.estimates, strict=False)
        moves = (
            abs(old.estimate - new.estimate) / old.se if new.exists else np.inf for old, new in pairs if old.se > 0
        )
        return round(max(moves, default=0), 6)

    @property
    def may_be_decisive(self) -> bool:
        is_slight = self.one_step_dfbetas < SLIGHT_DFBETAS and self.leverage < SLIGHT_LEVERAGE
        return bool(self._all.analysis.fit.contrasts) and not is_slight


@dataclass(frozen=True)
class GroupInfluence:
    column: str
    noun: str
    rows: tuple[int, ...]
    dfbetas: float
    without: Refit


@dataclass(frozen=True)
class Influence:
    fit: Fit
    rows: tuple[RowInfluence, ...]
    by_cook: tuple[int, ...]
    by_dfbetas: tuple[int, ...]
    cook_above_1: int
    cook_above_half: int
    cook_above_4_over_n: int
    leverage_one: tuple[int, ...]  # rows fitted by a coefficient of their own
    patients: tuple[GroupInfluence, ...]
    cooks: Floats
    leverages: Floats
    _all: Dfbetas

    @property
    def dfbeta(self) -> Floats:
        return self._all.dfbeta

    @cached_property
    def strongest(self) -> RowInfluence:
        """The row that moves the answer most. One step can misrank those that are refitted anyway."""
        shown = {row.row: row for row in self.rows}
        first, *others = (shown[row] for row in self.by_dfbetas or self.by_cook)
        return max([first, *(row for row in others if row.may_be_decisive)], key=lambda row: row.move)

    @cached_property
    def cluster(self) -> GroupInfluence | None:
        """Of the planned clusters, the one with most pull."""
        name, members = self.fit.design.cohort.plan.cluster, self.fit.design.clusters
        if name is None or members is None:
            return None
        return max(_groups(self._all.analysis, name, members, "cluster"), key=lambda cluster: cluster.dfbetas)

    def weightiest(self, rows: Collection[int]) -> RowInfluence:
        """Of any rows that the fit used, the one with the largest Cook's D."""
        places = np.flatnonzero(np.isin(self.fit.design.rows, list(rows)))
        return _rows(self._all, [int(places[self.cooks[places].argmax()])], self.leverages, self.cooks)[0]


def measure(fit: Fit, analysis: Analysis, independence: Independence) -> Influence:
    analysis.require_answer()
    if not fit.residual_df:
        raise CannotCheck("the model has a coefficient for every row, so none can be left out")
    design, cooks = fit.design, analysis.typical(lambda each: each.deletion.distance / each.rank)
    dfbetas, leverage = Dfbetas(analysis, analysis.typical(analysis.estimand.dfbeta)), analysis.typical(leverages)
    # The patients of one row are alike, so one stands for them all.
    places = np.unique(design.rows, return_index=True)[1] if design.cohort.plan.frequency else np.arange(design.size)
    by_cook = places[largest(cooks[places], ROWS_SHOWN)]
    by_dfbetas = places[largest(dfbetas.of(slice(None))[places], ROWS_SHOWN)] if fit.contrasts else by_cook[:0]
    return Influence(
        fit,
        _rows(dfbetas, list(dict.fromkeys([*by_cook.tolist(), *by_dfbetas.tolist()])), leverage, cooks),
        tuple(design.rows[by_cook].tolist()),
        tuple(design.rows[by_dfbetas].tolist()),
        int(np.count_nonzero(cooks > 1)),
        int(np.count_nonzero(cooks > 0.5)),
        int(np.count_nonzero(cooks > 4 / design.outcome.is_last_piece.sum())),
        tuple(sorted(design.rows[leverage > LEVERAGE_ONE].tolist())),
        _patients(analysis, independence),
        cooks,
        leverage,
        dfbetas,
    )


def leverages(fit: Fit) -> Floats:
    """The model's own, or where it has no hat matrix, those of its columns."""
    if fit.deletion.has_hat_matrix:
        return fit.deletion.leverage
    return (row_dots(fit.basis.columns, fit.basis.columns) + 1) / fit.design.size


def largest(values: Floats, count: int) -> Ints:
    """Positions of the largest values, the largest first."""
    top = np.argpartition(values, -count)[-count:] if 0 < count < len(values) else np.arange(len(values))[:count]
    return top[np.argsort(-values[top], kind="stable")]


def _rows(dfbetas: Dfbetas, places: list[int], leverages: Floats, cooks: Floats) -> tuple[RowInfluence, ...]:
    fit, runner_up = dfbetas.analysis.fit, leverages[largest(leverages, 2)[-1]]
    expected = fit.estimator.at(fit.design.outcome, held_out_eta(fit, np.array(places)), fit.likelihood).expected
    return tuple(
        RowInfluence(
            row=int(fit.design.rows[place]),
            leverage=float(leverages[place]),
            residual=float(fit.deletion.standardised[place]),
            cook=float(cooks[place]),
            one_step_dfbetas=float(dfbetas.of(slice(place, place + 1))[0]),
            observed=float(fit.design.outcome.y[place]),
            expected=np.nan if fit.deletion.has_leverage_one[place] else float(expected[place]),
            extrapolates=bool(leverages[place] / max(1 - leverages[place], 1e-12) > 2 * runner_up),
            _all=dfbetas,
            _place=place,
        )
        for place in places
    )


def _patients(analysis: Analysis, independence: Independence) -> tuple[GroupInfluence, ...]:
    grouping = next((g for g in independence.groupings if g.kind == "patient" and g.groups > 2), None)
    if grouping is None:
        return ()
    plan = analysis.fit.design.cohort.plan
    is_denied = grouping.noun == "patient" and not grouping.stated and plan.repeated is False
    return _groups(analysis, grouping.column, grouping.members, "group" if is_denied else grouping.noun)


def _groups(analysis: Analysis, column: str, members: Ints, noun: str) -> tuple[GroupInfluence, ...]:
    """Those with most pull by one step, each refitted."""
    fit, table, found = analysis.fit, analysis.fit.design.cohort.table, []
    named = table.column(column)
    public = f"Leaving out one influential {noun}" + (f" (by {named.phrase})" if noun == "group" else "")
    changes = fit.deletion.group_dfbeta(members)
    dfbetas = Dfbetas(analysis, analysis.typical(lambda each: analysis.estimand.group_dfbeta(each, members)))
    for group in largest(dfbetas.of(slice(None)) if fit.contrasts else row_dots(changes, changes), GROUPS_SHOWN):
        rows = tuple(sorted(fit.design.rows[members == group].tolist()))
        which = f"in row {rows[0]}"
        if noun == "cluster":  # unlike a patient, it can be named
            which = f"where {named.phrase} is {named.level_name(table.frame.at[rows[0], column])}"
        label = f"Leaving out the {noun} {which}"
        without = analysis.under(WithoutRows(frozenset(rows)), label=label, public_label=public)
        found.append(GroupInfluence(column, noun, rows, dfbetas.of_refit(int(group), without), without))
    return tuple(found)
