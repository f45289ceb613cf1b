"""Risks standardised over the patients: what a fit predicts, on average, if all had one value of the exposure."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from modelreview.arrays import Floats, Ints
from modelreview.errors import CannotCheck
from modelreview.model.contrasts import Contrast, Estimate
from modelreview.model.fit import Fit


@dataclass(frozen=True, eq=False)
class Linearised:
    """A value, with the derivatives from which its standardiser takes its error."""

    value: float
    slope: Floats

    def less(self, other: "Linearised") -> "Linearised":
        return Linearised(self.value - other.value, self.slope - other.slope)

    def log(self) -> "Linearised":
        if not self.value > 0:
            raise CannotCheck("a group has no events, so its risk has no ratio")
        return Linearised(float(np.log(self.value)), self.slope / self.value)

    def logit(self) -> "Linearised":
        return self.log().less(Linearised(1 - self.value, -self.slope).log())


@dataclass(frozen=True, eq=False)
class Setting:
    """One side of a contrast, for every row."""

    variable: str
    values: Mapping[str, Floats]
    shares: Floats  # (n,) of the population to which risks are standardised; they add up to 1


class Standardiser(ABC):
    def __init__(self, fit: Fit) -> None:
        self.fit = fit

    @abstractmethod
    def mean(self, setting: Setting) -> Linearised: ...

    @abstractmethod
    def variance(self, slope: Floats) -> float: ...

    @abstractmethod
    def dfbeta(self, slopes: Floats, groups: Ints | None) -> Floats:
        """For slopes (m, ...): each value with a row or a group, less that without it (rows or groups, m)."""

    def both(self, contrast: Contrast) -> tuple[Linearised, Linearised]:
        """At its low value and its high one. Raises CannotCheck where the fit cannot give them."""
        low, high = map(self.mean, self.settings(contrast))
        return low, high

    def wald(self, quantity: Linearised) -> Estimate:
        return Estimate.wald(quantity.value, max(self.variance(quantity.slope), 0) ** 0.5, self.fit.df)

    def level(self, quantity: Linearised) -> Estimate:
        """As `wald`, for one risk by itself."""
        return self.wald(quantity)

    def settings(self, contrast: Contrast) -> list[Setting]:
        """A step is taken from each patient's own value. A contrast within a group is for that group's patients."""
        design, name = self.fit.design, contrast.variable
        if name not in design.variables or not contrast.factor:
            raise CannotCheck("the refit does not make this comparison")
        values, weights = dict(design.values), design.outcome.weighted(np.ones(design.size))
        for other, value in contrast.within:
            if other in design.variables and design.variables[other].groups:
                weights = weights * (values[other] == value)
            values[other] = np.full(design.size, float(value))
        if not weights.any():
            raise CannotCheck("no patient is left in that group")
        if contrast.step:
            sides = [values[name], values[name] + contrast.step]
        else:
            sides = [np.full(design.size, float(value)) for value in (contrast.low, contrast.high)]
        return [Setting(name, values | {name: side}, weights / weights.sum()) for side in sides]


class FromOdds(Standardiser):
    """For a logistic model. Slopes are along its params, so errors are the delta method's, of whatever kind it has."""

    def both(self, contrast: Contrast) -> tuple[Linearised, Linearised]:
        if not self.fit.is_finite(self.fit.directions([contrast]))[0]:
            raise CannotCheck("the model has no finite estimate for the exposure")
        return super().both(contrast)

    def mean(self, setting: Setting) -> Linearised:
        basis, params = self.fit.basis, self.fit.params
        matrix, coefficients = self.fit.design.matrix(setting.values), basis.to_design @ params
        risk = expit(matrix @ coefficients - basis.means @ coefficients + params[0])
        weight = risk * (1 - risk) * setting.shares
        slope = (weight @ matrix - weight.sum() * basis.means) @ basis.to_design
        slope[0] = weight.sum()
        return Linearised(float(risk @ setting.shares), slope)

    def variance(self, slope: Floats) -> float:
        return float(slope @ self.fit.covariance @ slope)

    def level(self, quantity: Linearised) -> Estimate:
        """With a coefficient for each cluster, their residuals add up to zero, and a sandwich misses the level."""
        fit, found = self.fit, self.wald(quantity)
        if fit.design.clusters is None or fit.design.cohort.plan.cluster not in fit.design.variables:
            return found
        return Estimate.wald(found.estimate, max(found.se, float(np.linalg.norm(quantity.slope @ fit.root))), fit.df)

    def dfbeta(self, slopes: Floats, groups: Ints | None) -> Floats:
        return dfbeta_along(self.fit, slopes, groups)


def dfbeta_along(fit: Fit, directions: Floats, groups: Ints | None) -> Floats:
    """Of c' params, for each row c of the directions (m, k)."""
    if groups is None:
        return fit.deletion.dfbeta(directions)
    return fit.deletion.group_dfbeta(groups) @ (directions @ fit.root).T
