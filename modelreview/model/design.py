"""The rows used and how each column is coded. A stress test is a fit to a slightly different Design."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd

from modelreview import words
from modelreview.arrays import Floats, Ints, Mask
from modelreview.cohort import Cohort, is_categorical
from modelreview.errors import ReviewError
from modelreview.model.contrasts import Contrast, contrasts_of
from modelreview.model.family import Family
from modelreview.model.response import Response
from modelreview.model.terms import Term, Variable, category, number

MAX_COEFFICIENTS = 200
ID_LIKE_LEVELS = 20  # with more levels than this, and few rows in each, a category is a list of names
ID_LIKE_ROWS_PER_LEVEL = 3


@dataclass(frozen=True, eq=False)
class _Taken(Mapping[str, Floats]):
    """Some rows of each column, copied when asked for. Most refits ask once, and need not keep a second table."""

    columns: Mapping[str, Floats]
    places: Ints

    def __getitem__(self, name: str) -> Floats:
        return _part(self.columns, name, self.places)

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)


def _part(values: Mapping[str, Floats], name: str, rows: slice | Ints) -> Floats:
    return _part(values.columns, name, values.places[rows]) if isinstance(values, _Taken) else values[name][rows]


@dataclass(frozen=True, eq=False)
class Design:
    cohort: Cohort
    terms: tuple[Term, ...]
    values: Mapping[str, Floats]
    response: Response
    rows: Ints  # each row's identity; the order is the solver's, not the file's
    clusters: Ints | None  # for cluster-robust errors
    patients: Ints | None  # where an ID repeats; a patient's rows are held out together

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for term in self.terms for variable in term.variables}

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

    def contrasts(self, names: Collection[str]) -> tuple[Contrast, ...]:
        steps = self.cohort.plan.steps
        present = [self.variables[name] for name in names if name in self.variables]
        return tuple(c for variable in present for c in contrasts_of(variable, self.terms, steps.get(variable.name)))

    def weights(self, contrasts: Collection[Contrast]) -> Floats:
        """One row for each contrast: its weights on the coefficients."""
        weights = np.zeros((len(contrasts), self.width))
        for row, contrast in zip(weights, contrasts, strict=True):
            within = dict(contrast.within)
            for term, span in self.spans:
                if contrast.variable in term.names:
                    pair = {v.name: np.full(2, float(within.get(v.name, v.typical))) for v in term.variables}
                    pair[contrast.variable] = np.array([contrast.low, contrast.high], dtype=float)
                    row[span] = [contrast.factor * (high - low) for low, high in term.encode(pair)]
        return weights

    def take(self, rows: Mask | Ints) -> "Design":
        """Some of the rows, or with positions, a resample. Their order must stay the solver's."""
        return replace(
            self,
            values=_Taken(self.values, np.arange(self.size)[rows]),
            response=self.response.take(rows),
            rows=self.rows[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            patients=None if self.patients is None else self.patients[rows],
        )

    def part(self, name: str, rows: slice) -> Floats:
        """`values[name][rows]`, with no copy of the rest."""
        return _part(self.values, name, rows)

    def without_rows(self, rows: Collection[int]) -> "Design":
        gone = np.zeros(len(self.cohort.used) + 1, dtype=bool)
        gone[list(rows)] = True
        return self.take(~gone[self.rows])

    def without(self, names: Collection[str]) -> "Design":
        return replace(self, terms=tuple(term for term in self.terms if not set(term.names) & set(names)))

    def curving(self, names: Collection[str]) -> "Design":
        """With the most flexible curve that each of these numbers allows."""
        new = {name: variable.curved() if name in names else variable for name, variable in self.variables.items()}
        return replace(self, terms=tuple(Term(tuple(new[name] for name in term.names)) for term in self.terms))

    def adding(self, *terms: Term, values: Mapping[str, Floats] | None = None) -> "Design":
        return replace(self, terms=self.terms + terms, values=ChainMap(dict(values or {}), self.values))  # type: ignore[arg-type]

    def unstratified(self, family: Family) -> "Design":
        if self.response.strata is None:
            return self
        return replace(self, response=replace(self.response, strata=None)).in_order(family)

    def in_order(self, family: Family) -> "Design":
        order = family.order(self.response)
        if order is None:
            return self
        ordered = self.take(order)
        return replace(ordered, values=dict(ordered.values))  # copied now, as it will be read many times

    def cells(self, name: str) -> pd.Series:
        """Any column of the table, for these rows and in their order."""
        return self.cohort.table.frame[name].take(self.rows - 1)

    def groups(self, name: str) -> Ints:
        return _group_numbers(self.cells(name))

    def clustered_by(self, groups: Ints) -> "Design":
        return replace(self, clusters=groups, patients=groups)


def build_design(cohort: Cohort, family: Family, coded_as: Mapping[str, Variable] | None = None) -> Design:
    """`coded_as` keeps another design's levels and knots, so that its contrasts mean the same here."""
    plan = cohort.plan
    if not cohort.used.any():
        causes = words.listing(f"{words.count(step.rows, 'row')}: {step.reason}" for step in cohort.flow)
        raise ReviewError(f"No row is left to analyse ({causes}). Take out the column that empties it.")
    response = family.respond(cohort)
    used = {name: cohort.cells(name) for name in filter(None, (*plan.predictors, plan.cluster, plan.patient))}
    rows = np.flatnonzero(cohort.used) + 1
    known = coded_as or {}
    variables = {n: known[n].admitting(used[n]) if n in known else _variable(cohort, used[n]) for n in plan.predictors}
    pairs = {frozenset(pair): pair for pair in plan.interactions}.values()
    terms = [Term((v,)) for v in variables.values()] + [Term((variables[a], variables[b])) for a, b in pairs]
    _require_room(terms, len(rows), family)
    clusters = _group_numbers(used[plan.cluster]) if plan.cluster else None
    if clusters is not None and clusters.max() == 0:
        raise ReviewError(f"'{plan.cluster}' has one value, so there are no clusters. Choose another column.")
    patients = _group_numbers(used[plan.patient]) if plan.patient else clusters
    design = Design(
        cohort,
        tuple(terms),
        {name: variable.values_in(used[name]) for name, variable in variables.items()},
        response,
        rows,
        clusters,
        patients if patients is not None and patients.max() + 1 < len(rows) else None,
    )
    return design.in_order(family)


def _group_numbers(cells: pd.Series) -> Ints:
    """0, 1, 2 ... for each value. A row with no value is a group of its own."""
    groups: Ints = pd.factorize(cells)[0].astype(np.int64)
    unknown = groups < 0
    groups[unknown] = groups.max() + 1 + np.arange(unknown.sum())
    return groups


def _variable(cohort: Cohort, cells: pd.Series) -> Variable:
    plan, column = cohort.plan, cohort.table.column(cells.name)
    if column.kind == "date":
        raise ReviewError(
            f"'{column.name}' holds dates, which cannot enter the model as they are. "
            "Use a column of numbers made from it, such as the year or the age."
        )
    if not is_categorical(cohort.table, plan, column.name):
        return number(column, cells, plan.transforms.get(column.name))
    if column.name in plan.transforms:
        raise ReviewError(f"'{column.name}' holds categories, so it cannot have a curve or a log scale. Remove that.")
    levels = cells.nunique()
    if levels > MAX_COEFFICIENTS or (levels > ID_LIKE_LEVELS and len(cells) < ID_LIKE_ROWS_PER_LEVEL * levels):
        raise ReviewError(
            f"'{column.name}' has {levels:,} different values in {len(cells):,} rows, so it looks like an ID or free "
            "text. Take it out of the model. If it identifies patients, name it as the patient ID instead."
        )
    return category(column, cells, plan.reference.get(column.name))


def _require_room(terms: list[Term], rows: int, family: Family) -> None:
    widths = {term.name: int(np.prod([len(v.parts) for v in term.variables])) for term in terms}
    coefficients = sum(widths.values()) + family.has_intercept
    widest = max(widths, key=widths.__getitem__)
    advice = f"'{widest}' takes {widths[widest]}: merge its categories, or" if widths[widest] > 1 else "Please"
    if coefficients > MAX_COEFFICIENTS:
        raise ReviewError(
            f"The model has {coefficients:,} coefficients, and the limit is {MAX_COEFFICIENTS}. "
            f"{advice} use fewer variables."
        )
    if rows <= coefficients:
        raise ReviewError(
            f"The model has {coefficients} coefficients and only {words.count(rows, 'complete row')}. "
            f"It needs many more rows than coefficients. {advice} use fewer variables."
        )
