"""Chained equations: each column with gaps is drawn from the others in turn. Each table has a chain of its own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelreview.arrays import Floats, Ints
from modelreview.formula.evaluation import evaluate
from modelreview.imputation import draws
from modelreview.imputation.scheme import Scheme, Target, scheme_of
from modelreview.model.design import Design
from modelreview.model.terms import Variable

FEWEST_DONORS = 20  # in each group of a partner, for donors to be sought within the group
APART = 1e3  # residual standard deviations, by which such groups' predictions are kept apart


class Imputer:
    """Values are in the scheme's order, and coded as its variables code them."""

    def __init__(self, design: Design) -> None:
        self.design, self.scheme = design, scheme_of(design)
        scheme, cohort = self.scheme, self.scheme.cohort
        self.recorded = {name: v.values_in(scheme.cells[name]) for name, v in scheme.variables.items()}
        self.gaps = {name: np.flatnonzero(np.isnan(values)) for name, values in self.recorded.items()}
        self.known = {name: np.flatnonzero(~np.isnan(values)) for name, values in self.recorded.items()}
        self.outcome = np.array([_scaled(column, column) for column in np.vstack(list(scheme.outcome.values()))])
        self.coded = {name: _columns(v, self.recorded[name], self.known[name]) for name, v in scheme.variables.items()}
        self.places = pd.Index(scheme.rows).get_indexer(design.rows)
        self.levels = {name: pd.Index(variable.levels) for name, variable in scheme.variables.items()}
        self.sources = {  # of each derived column, in the rows that lack it
            name: {
                source: cohort.table.frame[source].values[scheme.rows[self.gaps[name]] - 1]
                for source in cohort.plan.derived[name].sources
            }
            for name in scheme.passive
        }

    def completed(self, number: int) -> Design:
        """The design with the gaps of one table filled. The same seed and number always give the same table."""
        values = _Chain(self, np.random.default_rng([self.design.cohort.plan.seed, number])).run()
        filled = dict(self.design.values)
        for name in self.design.variables.keys() & set(self.design.cohort.imputed):
            own = values[name][self.places]
            if levels := self.scheme.variables[name].levels:
                own = self.design.variables[name].values_in(pd.Series(levels))[own.astype(int)]
            filled[name] = own
        return replace(self.design, values=filled)


class _Chain:
    def __init__(self, imputer: Imputer, rng: np.random.Generator) -> None:
        self.imputer, self.rng = imputer, rng
        self.scheme: Scheme = imputer.scheme
        self.values, self.coded = dict(imputer.recorded), dict(imputer.coded)
        self.slopes: dict[str, Floats] = {}
        for name, gaps in imputer.gaps.items():
            if len(gaps):
                self.values[name], self.coded[name] = self.values[name].copy(), self.coded[name].copy()
                self._copy(name, gaps, rng.choice(imputer.known[name], len(gaps)))

    def run(self) -> dict[str, Floats]:
        passive = self.scheme.passive
        stale = set(passive)  # a formula is dear, and so is worked out only when it is needed
        for _ in range(self.scheme.cycles):
            for target in self.scheme.targets:
                self._derive(*(name for name in passive if name in stale and name in target.predictors))
                self._draw(target)
                stale = set(passive) - set(target.predictors)
        self._derive(*(name for name in passive if name in stale))
        return self.values

    def _copy(self, name: str, rows: Ints, donors: Ints) -> None:
        self.values[name][rows] = self.values[name][donors]
        self.coded[name][:, rows] = self.coded[name][:, donors]

    def _draw(self, target: Target) -> None:
        name, groups = target.name, self.scheme.groups
        known, gaps, columns = self.imputer.known[name], self.imputer.gaps[name], self._predictors(target)
        if groups is None or not target.per_group:
            self._copy(name, gaps, self._donors(target, columns, known, gaps))
            return
        donor = np.full(groups.max() + 1, -1)  # for each group, a row that holds its value
        donor[groups[known]] = known
        firsts, unknown = np.unique(groups, return_index=True)[1], donor < 0
        if unknown.any():
            donor[unknown] = self._donors(target, _group_means(columns, groups), donor[~unknown], firsts[unknown])
        self._copy(name, gaps, donor[groups[gaps]])

    def _donors(self, target: Target, columns: Floats, known: Ints, gaps: Ints) -> Ints:
        """For each gap, a known row whose value it takes."""
        name = target.name
        given, wanted, y = columns.take(known, axis=1), columns.take(gaps, axis=1), self.coded[name].take(known, axis=1)
        if not len(y):  # it has one value
            return known[np.zeros(len(gaps), dtype=int)]
        if target.method != "matching":
            levels, self.slopes[name] = draws.categories(
                given, (y > 0).astype(float), wanted, self.slopes.get(name), self.rng
            )
            example = np.zeros(len(y) + 1, dtype=int)
            example[self.values[name][known].astype(int)] = known
            return example[levels]
        fitted, predicted = draws.predicted_means(given, y, wanted, self.rng)
        # An interaction gives each of a partner's groups its own spread, which donors from that group carry.
        for partner in target.partners[:1]:
            if levels_of_partner := self.scheme.variables[partner].levels:
                codes = self.values[partner].astype(int)
                if np.bincount(codes[known], minlength=len(levels_of_partner)).min() >= FEWEST_DONORS:
                    fitted, predicted = fitted + APART * codes[known], predicted + APART * codes[gaps]
        return known[draws.donors(fitted, predicted, self.rng)]

    def _predictors(self, target: Target) -> Floats:
        """(k, rows), with ones first."""
        scheme, coded, outcome = self.scheme, self.coded, self.imputer.outcome
        blocks = [outcome, *(coded[name] for name in target.predictors)]
        blocks += [_products(coded[a], coded[b]) for a, b in target.products]
        for partner in target.partners:
            others = [coded[name] for name in target.predictors if name != partner and target.multiplies_all]
            blocks.append(_products(coded[partner], np.concatenate([outcome, *others])))
        if scheme.groups is not None and not target.per_group:
            if scheme.has_few_groups:
                blocks.append(_indicators(scheme.groups))
            else:
                blocks += [
                    _group_means(np.concatenate(blocks), scheme.groups),
                    _mates(coded[target.name], scheme.groups),
                ]
        if scheme.strata is not None:
            blocks.append(_indicators(scheme.strata))
        return np.concatenate([np.ones((1, outcome.shape[1])), *blocks])

    def _derive(self, *names: str) -> None:
        """A row in which the formula gives no usable value keeps its last one."""
        imputer = self.imputer
        for name in names:
            gaps, variable = imputer.gaps[name], self.scheme.variables[name]
            inputs = {source: self._cells(source, gaps, cells) for source, cells in imputer.sources[name].items()}
            made = evaluate(self.scheme.cohort.derivations[name].tree, pd.DataFrame(inputs, copy=False))[0]
            values = imputer.levels[name].get_indexer(np.asarray(made)) if variable.levels else made
            is_usable = (
                values >= 0 if variable.levels else values > 0 if variable.transform == "log" else ~np.isnan(values)
            )
            self.values[name][gaps[is_usable]] = values[is_usable]
            self.coded[name] = _columns(variable, self.values[name], imputer.known[name])

    def _cells(self, name: str, rows: Ints, recorded: Any) -> Any:
        """As the table holds them, with the gaps filled."""
        if name not in self.values or not len(self.imputer.gaps[name]):
            return recorded
        values = self.values[name][rows]
        if not self.scheme.variables[name].levels:
            return values
        levels = self.imputer.levels[name]
        if isinstance(recorded, pd.Categorical):
            return pd.Categorical.from_codes(values.astype(int), levels, validate=False)
        return levels.to_numpy()[values.astype(int)]


def _columns(variable: Variable, values: Floats, known: Ints) -> Floats:
    """(parts, rows), scaled by the known rows."""
    return np.array([_scaled(column, column[known]) for column in variable.encode(values)]).reshape(-1, len(values))


def _scaled(column: Floats, known: Floats) -> Floats:
    """Centred. An indicator keeps its scale, on which the prior for a log odds ratio is meant."""
    is_indicator = ((known == 0) | (known == 1)).all()
    return np.asarray((column - known.mean()) / (1 if is_indicator else known.std() or 1))


def _products(first: Floats, second: Floats) -> Floats:
    return (first[:, None] * second).reshape(-1, first.shape[1])


def _indicators(groups: Ints) -> Floats:
    return (groups == np.arange(1, groups.max() + 1)[:, None]).astype(float)


def _group_sums(columns: Floats, groups: Ints) -> Floats:
    return np.array([np.bincount(groups, column)[groups] for column in columns], float).reshape(columns.shape)


def _group_means(columns: Floats, groups: Ints) -> Floats:
    return _group_sums(columns, groups) / np.bincount(groups)[groups]


def _mates(columns: Floats, groups: Ints) -> Floats:
    """The mean of the other rows in each row's group. With none, it is the mean of all, which is zero."""
    return np.asarray((_group_sums(columns, groups) - columns) / np.maximum(np.bincount(groups)[groups] - 1, 1))
