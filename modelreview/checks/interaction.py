"""Whether the exposure's effect differs with a covariate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from modelreview.arrays import Floats
from modelreview.checks.regression import Regression
from modelreview.model.analysis import Analysis
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.design import Design
from modelreview.model.fit import Fit, Test
from modelreview.model.score_tests import Block, added_tests
from modelreview.model.terms import Term
from modelreview.model.variations import WithErrors, WithInteraction

KEY = "interaction"
MOST_COLUMNS = 24  # a product of two large categories is too sparse to test
BATCH_COLUMNS = 24  # tested in one pass over the rows, or as many as the model has; the cost grows as its square


@dataclass(frozen=True)
class Modifier:
    exposure: str
    covariate: str
    test: Test
    corrected_p: float  # Bonferroni, over all the pairs tested
    is_robust: bool = False


@dataclass(frozen=True)
class Interaction:
    analysis: Analysis
    modifiers: tuple[Modifier, ...]

    def broadly(self, modifier: Modifier) -> Modifier:
        """With the weaker of its test and a robust one, which neither a few rows nor uneven spread can carry."""

        def tests(fit: Fit) -> list[Test]:
            first, second = (_tamed(fit, name) for name in (modifier.exposure, modifier.covariate))
            return added_tests(fit, [lambda rows: np.array([a[rows] * b[rows] for a in first for b in second])])

        (test,) = self.analysis.varied(WithErrors("robust")).typical_tests(tests)
        if not test.p > modifier.test.p:
            return modifier
        return replace(modifier, test=test, corrected_p=min(test.p * len(self.modifiers), 1), is_robust=True)

    def by_group(self, modifier: Modifier) -> list[tuple[Contrast, Estimate]]:
        varied = self.analysis.varied(WithInteraction((modifier.exposure, modifier.covariate)))
        design = varied.fit.design
        contrasts = [c for c in design.contrasts([modifier.exposure], ends=True) if _is_observed(design, c)]
        if not contrasts:
            return []
        return list(zip(contrasts, varied.pool(lambda fit: varied.estimand.between(fit, contrasts)), strict=True))


def measure(fit: Fit, analysis: Analysis, regression: Regression) -> Interaction | None:
    design, plan = fit.design, fit.design.cohort.plan
    present = {frozenset(term.names) for term in design.terms}
    exposures = [name for name in plan.exposures if name in design.variables and plan.purpose == "effect"]
    pairs = {frozenset((a, b)): (a, b) for a in reversed(exposures) for b in design.variables if a != b}
    terms = [Term((design.variables[a], design.variables[b])) for key, (a, b) in pairs.items() if key not in present]
    terms = [term for term in terms if len(term.parts) <= MOST_COLUMNS]
    if not terms:
        return None
    analysis.require_answer()
    tests = analysis.typical_tests(
        lambda own: [test for batch in _batches(own, terms) for test in added_tests(own, batch)]
    )
    tested = [(term, test) for term, test in zip(terms, tests, strict=True) if np.isfinite(test.p)]
    return Interaction(
        analysis, tuple(Modifier(t.names[0], t.names[1], test, min(test.p * len(tested), 1)) for t, test in tested)
    )


def _is_observed(design: Design, contrast: Contrast) -> bool:
    """Whether both of the groups that it compares reach the values at which it compares them."""
    exposure = design.values[contrast.variable]
    groups = (contrast.low, contrast.high) if design.variables[contrast.variable].groups else ()
    numbers = [(design.values[name], at) for name, at in contrast.within if design.variables[name].is_continuous]
    spans = ((values[exposure == group], at) for group in groups for values, at in numbers)
    return all(own.min(initial=np.inf) <= at <= own.max(initial=-np.inf) for own, at in spans)


def _tamed(fit: Fit, name: str) -> list[Floats]:
    """Its columns with extreme values drawn in, and centred so that a product holds none of its own curve."""
    variable, values = fit.design.variables[name], fit.design.values[name]
    if variable.spread and variable.is_continuous:
        values = values.clip(variable.spread.knots[0], variable.spread.knots[-1])
    return [column - column.mean() for column in variable.encode(values)]


def _batches(fit: Fit, terms: list[Term]) -> Iterator[list[Block]]:
    def columns(term: Term, rows: slice) -> Floats:
        return np.array(term.encode({name: fit.design.part(name, rows) for name in term.names}))

    batch: list[Block] = []
    width = 0
    for term in terms:
        batch.append(partial(columns, term))
        width += len(term.parts)
        if width >= max(BATCH_COLUMNS, fit.rank) or term is terms[-1]:
            yield batch
            batch, width = [], 0
