"""The ways in which a stress test departs from the planned model. Each is hashable data, and so names its refit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from modelreview.cohort import select
from modelreview.errors import CannotCheck
from modelreview.model.contrasts import Contrast
from modelreview.model.design import build_design
from modelreview.model.estimator import Estimator
from modelreview.model.fit import Model
from modelreview.model.terms import Term, number
from modelreview.model.variance import ErrorKind
from modelreview.plan import Adjustment


class Variation(ABC):
    narrows_question: ClassVar[bool] = False  # its estimate is of a part, such as one period
    adds_terms: ClassVar[bool] = False

    @abstractmethod
    def apply(self, model: Model) -> Model: ...

    def includes(self, other: "Variation") -> bool:
        """Whether it does all that the other does."""
        return self == other


@dataclass(frozen=True)
class WithoutRows(Variation):
    rows: frozenset[int]

    def apply(self, model: Model) -> Model:
        return replace(model, design=model.design.without_rows(self.rows))


@dataclass(frozen=True)
class WithoutOnePatient(WithoutRows):
    """Of those that each of these rows stands for, in a table of frequencies."""

    def apply(self, model: Model) -> Model:
        design = model.design
        firsts = [int((design.rows == row).argmax()) for row in self.rows]
        return replace(model, design=design.take(np.delete(np.arange(design.size), firsts)))


@dataclass(frozen=True)
class WithoutTerms(Variation):
    """Without these variables and their products, on the same rows."""

    names: frozenset[str]

    def apply(self, model: Model) -> Model:
        return replace(model, design=model.design.without(self.names))


@dataclass(frozen=True)
class Curved(Variation):
    """With the most flexible curve that each of these numbers allows."""

    names: frozenset[str]
    adds_terms = True

    def apply(self, model: Model) -> Model:
        curved = {name: v.curved() for name, v in model.design.variables.items() if name in self.names}
        return replace(model, design=model.design.recoded(curved))

    def includes(self, other: Variation) -> bool:
        return isinstance(other, Curved) and other.names <= self.names


@dataclass(frozen=True)
class WithInteraction(Variation):
    names: tuple[str, str]
    adds_terms = True

    def apply(self, model: Model) -> Model:
        design = model.design
        if not set(self.names) <= design.variables.keys():  # an earlier variation dropped one
            return model
        return replace(model, design=design.adding(Term(tuple(design.variables[name] for name in self.names))))


@dataclass(frozen=True)
class Unstratified(Variation):
    def apply(self, model: Model) -> Model:
        design, outcome = model.design, model.design.outcome.unstratified()
        if outcome is design.outcome:
            return model
        return replace(model, design=replace(design, outcome=outcome).in_order(model.estimator))


@dataclass(frozen=True)
class AdjustedBy(Variation):
    """With the same covariates in a regression, or in propensity weights."""

    target: Adjustment

    def apply(self, model: Model) -> Model:
        return replace(model, design=model.design.adjusted_by(self.target))


@dataclass(frozen=True)
class OnAnotherScale(AdjustedBy):
    """Where that turns a ratio among like patients into one for the whole group, or the other way round."""

    narrows_question = True


@dataclass(frozen=True)
class WithErrors(Variation):
    errors: ErrorKind

    def apply(self, model: Model) -> Model:
        return replace(model, errors=self.errors)


@dataclass(frozen=True)
class ClusteredBy(Variation):
    column: str
    periods: int | None = None  # a column of dates is cut into this many

    def apply(self, model: Model) -> Model:
        groups = model.design.groups(self.column, self.periods)
        return replace(model, design=replace(model.design, clusters=groups, patients=groups, survey=None))


@dataclass(frozen=True)
class WithEstimator(Variation):
    estimator: Estimator

    def apply(self, model: Model) -> Model:
        unsuited = model.errors == "quasi" and "quasi" not in self.estimator.options
        return replace(model, estimator=self.estimator, errors="classical" if unsuited else model.errors)


@dataclass(frozen=True)
class KeptWhole(Variation):
    """With a measurement in place of the groups cut from it. A contrast of groups becomes one of their means."""

    groups: str
    measurement: str

    def apply(self, model: Model) -> Model:
        design = model.design
        cells, values = design.cells(self.measurement), design.values[self.groups]
        if cells.isna().any():
            raise CannotCheck("some of the rows used lack the measurement")
        whole = number(design.cohort.table.column(self.measurement), cells, None)

        def mean(group: float) -> float:
            if not (values == group).any():
                raise CannotCheck("its groups have no mean to compare")
            return float(cells[values == group].mean())

        def restated(contrast: Contrast) -> Contrast:
            within = tuple((whole.name, mean(v)) if name == self.groups else (name, v) for name, v in contrast.within)
            if contrast.variable != self.groups:
                return replace(contrast, within=within)
            return replace(contrast, variable=whole.name, low=mean(contrast.low), high=mean(contrast.high))

        terms = tuple(
            replace(term, variables=tuple(whole if v.name == self.groups else v for v in term.variables))
            for term in design.terms
        )
        design = replace(design, terms=()).adding(*terms, values={whole.name: whole.values_in(cells)})
        return replace(model, design=design, contrasts=tuple(map(restated, model.contrasts)))


@dataclass(frozen=True)
class Replanned(Variation):
    """With other columns or decisions, and so perhaps on other rows. Levels and knots stay as they were."""

    fields: dict[str, Any]  # of the plan

    def __hash__(self) -> int:
        return hash(frozenset(self.fields))

    def apply(self, model: Model) -> Model:
        cohort = model.design.cohort
        cohort = select(cohort.file, cohort.plan.settled().but(**self.fields))
        cohort.require_readable()
        return replace(model, design=build_design(cohort, model.estimator, coded_as=model.design.variables))
