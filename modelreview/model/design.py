"""A frame with its terms: how each column is coded."""

from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats
from modelreview.cohort import Cohort, is_categorical, offers
from modelreview.cohort.sizes import one_for_each_patient
from modelreview.errors import Offer, ReviewError
from modelreview.model.contrasts import Contrast, contrasts_of
from modelreview.model.estimator import Estimator
from modelreview.model.frame import Frame, group_numbers
from modelreview.model.survey import read_survey, sampling_weights
from modelreview.model.terms import PERIOD_END, Term, Variable, category, number
from modelreview.plan import Adjustment
from modelreview.tables import Column

if TYPE_CHECKING:
    from modelreview.model.propensity import Propensity

ID_LIKE_LEVELS = 20  # with more levels than this, and few rows in each, a category is a list of names
ID_LIKE_ROWS_PER_LEVEL = 3
MOST_DOSES = 8  # the arms of a dose-ranging trial


@dataclass(frozen=True)
class Weighting:
    """Covariates that are adjusted for by weights, and so are no terms of the regression."""

    target: Adjustment
    terms: tuple[Term, ...]
    propensity: "Propensity | None" = field(default=None, compare=False)  # estimated afresh for each fit


@dataclass(frozen=True, eq=False)
class Design(Frame):
    terms: tuple[Term, ...]
    weighting: Weighting | None = field(default=None, kw_only=True)

    @property
    def every_term(self) -> tuple[Term, ...]:
        return self.terms + self.weighting.terms if self.weighting else self.terms

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for term in self.every_term for variable in term.variables}

    @property
    def covariate_terms(self) -> tuple[Term, ...]:
        return tuple(term for term in self.every_term if not set(term.names) & set(self.cohort.plan.exposures))

    @property
    def exposure(self) -> Variable:
        """The first, if there are several."""
        return self.variables[self.cohort.plan.exposures[0]]

    @property
    def compares_randomised_arms(self) -> bool:
        """Arms are groups, or a few doses. A number with many values was more likely measured than assigned."""
        plan = self.cohort.plan
        exposures = (self.variables[name] for name in plan.exposures if name in self.variables)
        are_arms = all(each.groups or (each.spread and each.spread.distinct <= MOST_DOSES) for each in exposures)
        return plan.may_be_randomised and are_arms

    def adjusted_by(self, target: Adjustment) -> "Design":
        """With its covariates in the regression, or in weights that the fit will estimate."""
        outcome = replace(self.outcome, weights=None) if self.weighting else self.outcome
        if target == "regression":
            return replace(self, terms=self.every_term, weighting=None, outcome=outcome)
        own = tuple(term for term in self.terms if term.names == self.cohort.plan.exposures)
        return replace(self, terms=own, weighting=Weighting(target, self.covariate_terms), outcome=outcome)

    def _with_terms(self, revise: Callable[[tuple[Term, ...]], Iterable[Term]]) -> "Design":
        weighting = self.weighting and Weighting(self.weighting.target, tuple(revise(self.weighting.terms)))
        return replace(self, terms=tuple(revise(self.terms)), weighting=weighting)

    @cached_property
    def spans(self) -> list[tuple[Term, range]]:
        """Each term with its columns in the matrix, which has no intercept."""
        ends = accumulate(len(term.parts) for term in self.terms)
        return [(term, range(end - len(term.parts), end)) for term, end in zip(self.terms, ends, strict=True)]

    @cached_property
    def width(self) -> int:
        return sum(len(term.parts) for term in self.terms)

    def matrix(self, values: Mapping[str, Floats] | None = None, *, spare: int = 0) -> Floats:
        """The coded columns, of these values or of the design's own, after `spare` columns of ones."""
        values = values or self.values
        size = self.size if values is self.values else len(next(iter(values.values())))
        matrix = np.empty((size, spare + self.width), order="F")
        matrix[:, :spare] = 1
        for term, span in self.spans:
            for place, column in zip(span, term.encode(values), strict=True):
                matrix[:, spare + place] = column
        return matrix

    def contrasts(self, names: Collection[str], *, ends: bool = False) -> tuple[Contrast, ...]:
        """Of those variables that have coefficients. With `ends`, a curve is also compared at each end."""
        steps = self.cohort.plan.steps
        present = [self.variables[name] for name in names if any(name in term.names for term in self.terms)]
        return tuple(c for v in present for c in contrasts_of(v, self.terms, steps.get(v.name), ends=ends))

    def weights(self, contrasts: Collection[Contrast]) -> Floats:
        """Each contrast's weights on the coefficients (m, width)."""
        weights = np.zeros((len(contrasts), self.width))
        factors = np.array([[contrast.factor] for contrast in contrasts])
        lows = [{**dict(contrast.within), contrast.variable: contrast.low} for contrast in contrasts]
        highs = [{**dict(contrast.within), contrast.variable: contrast.high} for contrast in contrasts]
        compared = {contrast.variable for contrast in contrasts}
        for term, span in self.spans:
            if span and compared & set(term.names):
                values = {
                    v.name: np.array([at.get(v.name, v.typical) for at in lows + highs], dtype=float)
                    for v in term.variables
                }
                values[PERIOD_END] = np.array([contrast.period_end for contrast in contrasts] * 2, dtype=float)
                low, high = np.split(np.column_stack(term.encode(values)), 2)
                weights[:, span] = factors * (high - low)
        return weights

    def without(self, names: Collection[str]) -> "Design":
        return self._with_terms(lambda terms: (term for term in terms if not set(term.names) & set(names)))

    def recoded(self, variables: Mapping[str, Variable]) -> "Design":
        """With these variables in place of those of the same names."""
        new = {**self.variables, **variables}
        return self._with_terms(
            lambda terms: (replace(t, variables=tuple(map(new.__getitem__, t.names))) for t in terms)
        )

    def adding(self, *terms: Term, values: Mapping[str, Floats] | None = None) -> "Design":
        return replace(self, terms=self.terms + terms, values=ChainMap(dict(values or {}), self.values))  # type: ignore[arg-type]

    def adding_numbers(self, values: Mapping[str, Floats]) -> "Design":
        """With a straight line in each of these, which are no columns of the table."""
        variables = (number(Column(name, "number", name), pd.Series(each), None) for name, each in values.items())
        return self.adding(*(Term((variable,)) for variable in variables), values=values)


def build_design(cohort: Cohort, estimator: Estimator, coded_as: Mapping[str, Variable] | None = None) -> Design:
    """`coded_as` keeps another design's levels and knots, so that its contrasts mean the same here.

    Gaps that are to be imputed are NaN in its values.
    """
    plan = cohort.plan
    if not cohort.used.any():
        causes = words.listing(f"{words.count(step.rows, 'row')}: {step.reason}" for step in cohort.flow)
        once = offers.on_first_rows(cohort.table, plan.patient, plan.predictors)
        left = f"No row is left to analyse ({causes})."
        if once:
            found = f"Only a patient's first row has {words.listing(once)}."
            raise ReviewError(f"{left} {found} Carry such values to their other rows.", Offer("carry", {}))
        raise ReviewError(f"{left} Take out the column that empties it.")
    outcome = estimator.read_outcome(cohort)
    used = {
        name: cohort.cells(name) for name in filter(None, (*plan.predictors, plan.cluster, plan.patient, plan.matched))
    }
    rows = np.flatnonzero(cohort.used) + 1
    if plan.frequency:
        each = one_for_each_patient(cohort, plan.frequency)
        outcome, rows, used = outcome.take(each), rows[each], {name: cells.take(each) for name, cells in used.items()}
    known = coded_as or {}
    recorded = {name: used[name].dropna() if name in cohort.imputed else used[name] for name in plan.predictors}
    if empty := [f"'{name}'" for name, cells in recorded.items() if cells.empty]:
        raise ReviewError(f"No row used has a value for {words.listing(empty)}. Take it out of the model.")
    variables = {n: known[n].admitting(c) if n in known else _variable(cohort, c) for n, c in recorded.items()}
    pairs = {frozenset(pair): pair for pair in plan.interactions}.values()
    terms = [Term((v,)) for v in variables.values()] + [Term((variables[a], variables[b])) for a, b in pairs]
    can_saturate = (
        estimator.can_saturate(outcome) and plan.errors == "classical" and not (plan.cluster or plan.is_survey)
    )
    _require_enough_rows(terms, len(rows), estimator, can_saturate=can_saturate)
    clusters = group_numbers(used[plan.cluster]) if plan.cluster else None
    survey = read_survey(cohort, estimator.has_intercept + sum(len(t.parts) for t in terms)) if plan.is_survey else None
    if survey and plan.cluster:  # units are numbered within their stratum
        clusters = survey.units[rows - 1]
    if clusters is not None and clusters.max() == 0:
        raise ReviewError(f"'{plan.cluster}' has one value, so there are no clusters. Choose another column.")
    together = plan.matched or plan.patient
    patients = group_numbers(used[together]) if together else clusters
    design = Design(
        cohort,
        {name: variable.values_in(used[name]) for name, variable in variables.items()},
        outcome,
        rows,
        clusters,
        patients if patients is not None and patients.max() + 1 < len(rows) else None,
        tuple(terms),
        survey=survey,
    )
    if survey:
        design = design.weighted_by(sampling_weights(cohort, design.rows))
    if plan.adjustment != "regression":
        design = design.adjusted_by(plan.adjustment)
    return estimator.arrange(design).in_order(estimator)


def _group_sizes(cohort: Cohort, rows: pd.Index) -> Floats | None:
    """The patients or the person-time in each of these rows, if they are groups. Frequencies are spelt out already."""
    plan = cohort.plan
    name = plan.trials or (plan.time if plan.has_groups_of_unknown_size and not (plan.start or plan.entry) else None)
    if name is None or plan.row_is not in (None, "group"):
        return None
    return np.asarray(cohort.table.frame[name][rows], dtype=float)


def _variable(cohort: Cohort, cells: pd.Series) -> Variable:
    plan, column = cohort.plan, cohort.table.column(cells.name)
    if column.kind == "date":
        raise ReviewError(
            f"'{column.name}' holds dates, which cannot enter the model as they are. "
            "Use a column of numbers made from it, such as the year or the age.",
            *offers.for_a_date(column.name, plan),
        )
    if not is_categorical(cohort.table, plan, column.name):
        return number(column, cells, plan.transforms.get(column.name), _group_sizes(cohort, cells.index))
    if column.name in plan.transforms:
        raise ReviewError(f"'{column.name}' holds categories, so it cannot have a curve or a log scale. Remove that.")
    levels = cells.nunique()
    if levels > ID_LIKE_LEVELS:
        offers.refuse_pairs(cohort.table, column.name)
    if levels > Estimator.most_coefficients or (
        levels > ID_LIKE_LEVELS and len(cells) < ID_LIKE_ROWS_PER_LEVEL * levels
    ):
        raise ReviewError(
            f"'{column.name}' has {levels:,} different values in {len(cells):,} rows, so it looks like an ID or free "
            "text. Take it out of the model. If it identifies patients, name it as the patient ID instead."
        )
    return category(column, cells, plan.reference.get(column.name))


def _require_enough_rows(terms: list[Term], rows: int, estimator: Estimator, *, can_saturate: bool) -> None:
    widths = {term.name: int(np.prod([len(v.parts) for v in term.variables])) for term in terms}
    coefficients = sum(widths.values()) + estimator.has_intercept
    widest = max(widths, key=widths.__getitem__)
    advice = f"'{widest}' takes {widths[widest]}: merge its categories, or" if widths[widest] > 1 else "Please"
    if coefficients > estimator.most_coefficients:
        raise ReviewError(
            f"The model has {coefficients:,} coefficients, and the limit for {estimator.title} is "
            f"{estimator.most_coefficients}. {advice} use fewer variables."
        )
    if rows < coefficients or (rows == coefficients and not can_saturate):
        raise ReviewError(
            f"The model has {coefficients} coefficients and only {words.count(rows, 'complete row')}. "
            f"It needs many more rows than coefficients. {advice} use fewer variables."
        )
