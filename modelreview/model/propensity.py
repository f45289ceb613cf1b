"""Each patient's propensity for the exposure, the weights made from it, and what estimating them does to an error."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from modelreview.arrays import Floats, row_dots
from modelreview.errors import CannotCheck, Unidentified
from modelreview.model.basis import orthogonalise
from modelreview.model.bernoulli import Bernoulli
from modelreview.model.design import Design
from modelreview.model.outcome import Binary
from modelreview.model.solver import maximise
from modelreview.plan import Adjustment

SUREST = 1e-10  # a propensity nearer than this to 0 or 1 is separation, and would make a weight vanish
MOST_SELF_CORRECTION = 0.5  # of a row's influence, that its own part in fitting its weight may cancel
NO_DOUBT = 1e-3  # the gap between the exposure and its propensity, in every row


@dataclass(frozen=True, eq=False)
class Propensity:
    """The logistic regression of the exposure A on the covariates' columns Z (n, k), with fitted values p."""

    likelihood: Bernoulli
    columns: Floats

    @classmethod
    def of(cls, design: Design) -> "Propensity":
        exposure = design.exposure
        exposed = Binary((design.values[exposure.name] != exposure.groups[0]).astype(float))
        if exposed.y.min() == exposed.y.max():
            raise CannotCheck("only one group of the exposure is left")
        covariates = replace(design, terms=design.covariate_terms, outcome=exposed, weighting=None)
        columns = orthogonalise(covariates, True).columns
        found = maximise(partial(Bernoulli, exposed), columns, np.zeros(columns.shape[1]))
        if not (found.converged or found.levelled):
            raise CannotCheck("the model of who was exposed did not converge")
        return cls(Bernoulli(exposed, found.likelihood.eta), columns)

    @property
    def exposed(self) -> Floats:
        return self.likelihood.outcome.y

    @cached_property
    def scores(self) -> Floats:
        return self.likelihood.expected.clip(SUREST, 1 - SUREST)

    def weights(self, target: Adjustment) -> Floats:
        """With a mean of 1. Inverse probabilities are stabilised by each group's share."""
        exposed, share = self.exposed, self.exposed.mean()
        if target == "overlap":
            weights = np.abs(exposed - self.scores)
        else:
            weights = np.where(exposed, share / self.scores, (1 - share) / (1 - self.scores))
        return weights / weights.mean()

    def allowing_for_estimation(self, influence: Floats, target: Adjustment) -> Floats:
        """φ + Z (A - p) I⁻¹ Σ z (d log w / d eta) φ', for the rows' influence φ (n, m) with the weights w fixed.

        Its cross-product is the sandwich of the two models' estimating equations, stacked. The sum leaves out
        the row itself where that would cancel most of its influence, as for the only exposed patient of her kind:
        the outcome that she stands for is no surer because she set her own weight.
        """
        residual = self.exposed - self.scores
        slope = 1 - self.exposed - self.scores if target == "overlap" else -residual
        pull = self._covariance @ (self.columns.T @ (influence * slope[:, None]))
        own = -residual * slope * self._eta_variance
        restored = 1 + own * (own > MOST_SELF_CORRECTION)
        return influence * restored[:, None] + (self.columns @ pull) * residual[:, None]

    @cached_property
    def _covariance(self) -> Floats:
        return np.linalg.pinv(self.likelihood.information(self.columns), hermitian=True).astype(float)

    @cached_property
    def _eta_variance(self) -> Floats:
        """z' I⁻¹ z (n,)."""
        return row_dots((self._covariance @ self.columns.T).T, self.columns)


def weighted(design: Design, known: Propensity | None = None) -> Design:
    """With any propensity weights estimated afresh from its rows. A model without the exposure keeps its weights."""
    if not (design.weighting and design.terms):
        return design
    propensity = known or Propensity.of(design)
    if np.abs(propensity.likelihood.residual).max() < NO_DOUBT:  # the weights would be equal, and adjust for nothing
        raise Unidentified(
            "the covariates decide who was exposed",
            f"The columns that you adjust for tell the groups of '{design.exposure.name}' apart without fail, so no "
            "weights can make them alike. If one is the exposure in another form, take it out. If not, these data "
            "cannot separate the exposure from them.",
        )
    outcome = replace(design.outcome, weights=propensity.weights(design.weighting.target))
    return replace(design, outcome=outcome, weighting=replace(design.weighting, propensity=propensity))
