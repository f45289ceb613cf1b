"""A frozen model's predictions for some rows, set against what happened to them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from modelreview.arrays import Floats
from modelreview.model.count_likelihood import Counts
from modelreview.model.design import Design
from modelreview.model.likelihood import Likelihood
from modelreview.model.response import Response
from modelreview.model.solver import maximise
from modelreview.model.terms import SPLINE_NEEDS_VALUES, spline_bends
from modelreview.prediction.equation import Equation

CURVE_POINTS = 25
CURVE_RANGE = (0.025, 0.975)  # of the predictions; beyond them a curve rests on too few patients
CURVE_KNOTS = (0.1, 0.5, 0.9)
FINER_KNOTS = (0.05, 0.35, 0.65, 0.95)
FINER_FROM = 200  # rows or events
WITHIN = 1e-3  # on the last Newton step, which leaves a coefficient right to about its square
NO_HAZARD = 1e-6  # stands in for zero, before a stratum's first event


@dataclass(frozen=True)
class Ruler:
    """Where calibration curves bend and where they are read, so that those of several models can be compared."""

    knots: tuple[float, ...]
    points: Floats

    def columns(self, link: Floats) -> Floats:
        first, reach = self.points[0], self.points[-1] - self.points[0]
        bends = list(spline_bends(link, self.knots)) if len(self.knots) > 2 else []
        return np.array([np.full(len(link), reach), link - first, *bends]).T / reach


class Forecast:
    def __init__(self, equation: Equation, design: Design) -> None:
        self.equation, self.response = equation, design.response
        self.score = self.link = equation.score(design)
        self.likelihood = partial(equation.fit.family.at, self.response, like=equation.fit.likelihood)
        self.at_link: Callable[[Floats], Likelihood] = self.likelihood
        if equation.baseline and equation.horizon is not None:
            # Up to the horizon, events are counts whose expected number the frozen baseline gives.
            time = self.response.time
            assert time is not None
            moments = np.full(len(time), equation.horizon), np.minimum(time, equation.horizon)
            whole, seen = (np.maximum(equation.baseline.of_rows(self.response, t), NO_HAZARD) for t in moments)
            self.link = self.score + np.log(whole)
            self.at_link = partial(Counts, Response(self.response.y * (time <= equation.horizon), seen / whole))

    @cached_property
    def ranking(self) -> Floats:
        """The score in standard deviations and without rounding noise, so that identical patients tie."""
        if np.ptp(self.score) <= 1e-12 * np.abs(self.score).max():
            return np.zeros(len(self.score))
        return ((self.score - self.score.mean()) / self.score.std()).round(10)

    def slope(self) -> float:
        """The coefficient that the score gets as the only predictor of these rows."""
        if not self.ranking.any():
            return np.nan
        columns = [self.ranking, np.ones(len(self.score))][: 1 + self.equation.fit.family.has_intercept]
        return float(1 + self._correction(self.likelihood, self.score, np.array(columns).T)[0] / self.score.std())

    def shift(self) -> float:
        """Calibration in the large: what must be added to every prediction, on the link scale."""
        return float(self._correction(self.at_link, self.link, np.ones((len(self.link), 1)))[0])

    def ruler(self) -> Ruler | None:
        """None where nearly everyone gets the same prediction."""
        low, high = np.quantile(self.link, CURVE_RANGE)
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            return None
        count = self.equation.fit.family.information_count(self.response)[0]
        knots = np.unique(np.quantile(self.link, FINER_KNOTS if count >= FINER_FROM else CURVE_KNOTS))
        can_bend = len(np.unique(self.ranking)) >= SPLINE_NEEDS_VALUES
        return Ruler(tuple(knots.tolist()) if can_bend else (), np.linspace(low, high, CURVE_POINTS))

    def curve(self, ruler: Ruler) -> Floats:
        """What was observed at each predicted value, smoothed; NaN where this model predicts no such value."""
        correction = self._correction(self.at_link, self.link, ruler.columns(self.link))
        observed = self.equation.scale.natural(ruler.points + ruler.columns(ruler.points) @ correction)
        slack = (ruler.points[-1] - ruler.points[0]) / 2
        reached = (self.link.min() - slack <= ruler.points) & (ruler.points <= self.link.max() + slack)
        return np.where(reached & self.ranking.any(), observed, np.nan)

    def _correction(self, at: Callable[[Floats], Likelihood], offset: Floats, columns: Floats) -> Floats:
        """The coefficients of these columns when they are added to the frozen predictions."""
        start = np.zeros(columns.shape[1])
        try:
            solution = maximise(lambda eta: at(offset + eta), columns, start, WITHIN)
        except np.linalg.LinAlgError:
            return start + np.nan
        return solution.params if solution.converged or self.equation.fit.family.estimates_scale else start + np.nan
