"""How alike the rows of a cluster are, and the two things that a mixed model or GEE takes on trust."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from modelreview.arrays import Floats, Ints
from modelreview.estimators.mixed import MixedFit
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.deletion import group_sums
from modelreview.model.design import Design
from modelreview.model.exchangeable import CorrelatedFit
from modelreview.model.fit import Fit, Model, Test
from modelreview.model.score_tests import UNTESTABLE, Block, added_tests
from modelreview.model.variations import Variation

KEY = "correlation"
SOME_OF_EACH = 0.01  # of a column's variance lies within clusters, and as much between them


@dataclass(frozen=True)
class VarianceParts:
    sd_between: float
    sd_within: float
    icc_low: float  # 95% profile-likelihood limits
    icc_high: float


@dataclass(frozen=True)
class WithinClusters(Variation):
    """With each cluster's mean of the exposure, so that only comparisons within a cluster inform the answer."""

    exposure: str

    def apply(self, model: Model) -> Model:
        means = {
            f"{self.exposure}\nmean {place}": each for place, each in enumerate(_means(model.design, self.exposure))
        }
        return replace(model, design=model.design.adding_numbers(means))


@dataclass(frozen=True)
class Likeness:
    analysis: Analysis
    clusters: int
    fewest_rows: int
    most_rows: int
    icc: float  # the working correlation, in GEE
    parts: VarianceParts | None  # of a mixed model
    excess_variation_p: float  # that the clusters' pulls on the answer vary no more than a mixed model implies
    between_p: dict[str, float]  # for an exposure that varies both ways: that its effect is the same between clusters
    sizes: Ints  # (G,)
    shifts: Floats  # (G,): the first answer without each cluster, less that with it, by one step

    def within_only(self, exposure: str) -> Refit:
        label = f"Comparing only within each {self.analysis.fit.design.cohort.naming.cluster}"
        return self.analysis.under(WithinClusters(exposure), label=label)


def measure(fit: Fit, analysis: Analysis) -> Likeness | None:
    if not isinstance(fit, CorrelatedFit):
        return None
    correlation, parts = fit.correlation, None
    is_present = correlation.sizes > 0
    sizes = correlation.sizes[is_present]
    if isinstance(fit, MixedFit):
        reml = fit.likelihood.reml
        parts = VarianceParts(reml.between_variance**0.5, reml.within_variance**0.5, *reml.icc_interval())
    return Likeness(
        analysis,
        len(sizes),
        int(sizes.min()),
        int(sizes.max()),
        correlation.rho,
        parts,
        math.nan if fit.uses_sandwich else _excess_variation_p(fit),
        _between_p(analysis),
        sizes,
        -analysis.estimand.group_dfbeta(fit, correlation.clusters)[is_present, 0],
    )


def _excess_variation_p(fit: CorrelatedFit) -> float:
    """For an answer c'b, with z = X I⁻¹ c, a cluster's pull u = z'R⁻¹e has variance v = scale z'R⁻¹z at most.

    Σ u² / Σ v is about chi-square over its (Σ v)² / Σ v² degrees of freedom. It grows with patients' own slopes,
    with an effect that differs between centres, and with a correlation that fades over time.
    """
    directions = fit.contrast_directions[fit.is_finite(fit.contrast_directions)]
    if not len(directions):
        return math.nan
    z, clusters = fit.basis.columns @ (fit.root @ (directions @ fit.root).T), fit.correlation.clusters
    pulls = group_sums(fit.likelihood.scores(z), clusters)
    variances = fit.likelihood.scale * group_sums(z * fit.correlation.solve(z), clusters)
    df = variances.sum(axis=0) ** 2 / (variances**2).sum(axis=0)
    each = chdtrc(df, df * (pulls**2).sum(axis=0) / variances.sum(axis=0))
    return min(float(each.min()) * len(each), 1)


def _between_p(analysis: Analysis) -> dict[str, float]:
    names = [name for name in analysis.fit.design.cohort.plan.exposures if _means(analysis.fit.design, name)]

    def tests(fit: Fit) -> list[Test]:
        means = (_means(fit.design, name) for name in names)
        return [added_tests(fit, [_block(columns)])[0] if columns else UNTESTABLE for columns in means]

    return {name: test.p for name, test in zip(names, analysis.typical_tests(tests), strict=True)}


def _block(columns: list[Floats]) -> Block:
    return lambda rows: np.array([column[rows] for column in columns])


def _means(design: Design, name: str) -> list[Floats]:
    """Of the exposure, and of its products and their other variables, which would carry the differences instead."""
    own = _varying_means(design, design.variables[name].encode(design.values[name])) if name in design.variables else []
    products = [term.names for term in design.terms if name in term.names and term.names[1:]]
    others = {*products, *((other,) for names in products for other in names if other != name)}
    columns = (column for term in design.terms if term.names in others for column in term.encode(design.values))
    return own + _varying_means(design, columns) if own else []


def _varying_means(design: Design, columns: Iterable[Floats]) -> list[Floats]:
    """For each column that varies both within clusters and between them, each row's cluster's mean."""
    assert design.clusters is not None
    sizes, found = np.maximum(np.bincount(design.clusters), 1), []
    for column in columns:
        means = (np.bincount(design.clusters, column) / sizes)[design.clusters]
        if SOME_OF_EACH * column.var() < means.var() < (1 - SOME_OF_EACH) * column.var():
            found.append(means)
    return found
