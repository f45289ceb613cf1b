"""Whether each number follows a straight line: by Tukey's test, an added square and an added spline."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from modelreview.arrays import Floats, sorted_quantiles
from modelreview.checks.influence import largest
from modelreview.checks.regression import Regression
from modelreview.errors import CannotCheck
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.contrasts import Contrast
from modelreview.model.estimands import Standardised
from modelreview.model.fit import Fit, Test
from modelreview.model.held_out import is_too_separated
from modelreview.model.least_squares import with_columns
from modelreview.model.score_tests import UNTESTABLE, Block, Extension
from modelreview.model.terms import Variable
from modelreview.model.variations import Curved, WithoutRows

KEY = "curvature"
MOST_SUPPORTING_ROWS = 5
SHAPE_QUANTILES = np.linspace(0.01, 0.99, 21)
SMALL_TURN = 0.2  # of the curve's whole rise or fall; a move against it this large is a turn, if it is beyond chance
LARGE_TURN = 0.33  # and one this large that follows it is never called levelling off
LEVEL = 0.15  # of the steepest slope
Shape = Literal[
    "U",
    "arch",
    "waves",
    "turns up",
    "turns down",
    "rises to a plateau",
    "falls to a plateau",
    "rises more slowly",
    "falls more slowly",
    "rises in the middle",
    "falls in the middle",
]


@dataclass(frozen=True)
class Bend:
    variable: str
    square: Test
    spline: Test

    @property
    def tries(self) -> int:
        """How many different curves were tested."""
        return len({test.df for test in (self.square, self.spline) if test.df})

    @property
    def p(self) -> float:
        """The smaller p-value, corrected for the tries."""
        return float(np.minimum(np.fmin(self.square.p, self.spline.p) * self.tries, 1))


@dataclass(frozen=True)
class Curve:
    variable: str
    refit: Refit
    shape: Shape | None
    departure: float  # the curve's distance from the straight line, over the straight line's own size
    straight_error: float  # leave-one-out, or leave-one-patient-out, prediction error
    curved_error: float


@dataclass(frozen=True)
class Curvature:
    analysis: Analysis
    tukey: Test
    bends: tuple[Bend, ...]
    _added: Extension  # a block for each bend: the square, then the curve's columns

    def _places(self, name: str) -> range:
        return self._added.spans[[bend.variable for bend in self.bends].index(name)]

    def curved(self, names: list[str]) -> Refit:
        design, variation = self.analysis.fit.design, Curved(frozenset(names))
        # A curve only adds columns, unless it replaces another, enters an interaction or is part of the answer.
        compared = {contrast.variable for contrast in self.analysis.fit.contrasts}
        is_bystander = not any(design.variables[name].transform or name in compared for name in names)
        if is_bystander and len(design.terms) == len(design.variables):
            places = [place for name in names for place in self._places(name)[1:]]
            self.analysis.remember_closed_form(variation, with_columns(self._added, places), design.size)
        what = "every numeric covariate" if len(names) > 1 else design.variables[names[0]].phrase
        variable = design.variables[names[0]]
        if len(names) == 1 and variable.name in compared and variable.spread and not variable.transform:
            low, _, high = map(variable.roughly, variable.spread.quartiles)  # a curve has no one slope
            is_by_patient = isinstance(self.analysis.estimand, Standardised)  # each takes a step from their own value
            what += (
                " (averaged over everyone's own value)"
                if is_by_patient
                else f" (averaged between its quartiles, {low} and {high})"
            )
        return self.analysis.under(variation, label=f"Allowing a curve in {what}")

    def curve(self, name: str) -> Curve:
        try:
            varied = self.analysis.varied(Curved(frozenset([name])))
        except CannotCheck:
            return Curve(name, self.curved([name]), None, np.nan, np.nan, np.nan)
        self.analysis.remember(varied)
        fit, curved = self.analysis.fit, varied.fit
        term, span = next((term, span) for term, span in fit.design.spans if term.names == (name,))
        slopes = fit.basis.scales[span] * (fit.basis.to_design[span] @ fit.params)
        straight = fit.basis.columns @ (fit.basis.from_design[:, span] @ slopes)  # its part of the linear predictor
        has_one_shape = not term.periods and sum(name in each.names for each in fit.design.terms) == 1
        return Curve(
            name,
            self.curved([name]),
            _shape(varied, curved.design.variables[name]) if has_one_shape else None,
            float(np.std(curved.likelihood.eta - fit.likelihood.eta) / max(straight.std(), 1e-300)),
            *(
                np.nan
                if is_too_separated(model)
                else float(model.estimator.at(fit.design.outcome, model.held_out.eta, fit.likelihood).loss.mean())
                for model in (fit, curved)
            ),
        )

    def closeness(self, name: str, others: Collection[str]) -> float:
        """Its largest correlation with a column of the other variables."""
        design = self.analysis.fit.design
        columns = [c for other in others for c in design.variables[other].encode(design.values[other])]
        correlations = [abs(np.corrcoef(design.values[name], column)[0, 1]) for column in columns]
        return float(np.fmax.reduce(correlations, initial=0))

    def has_at_an_end(self, name: str, rows: Collection[int]) -> bool:
        """Whether any of these rows lies beyond its outer knots, where a wrong line misses most."""
        design = self.analysis.fit.design
        values, spread = design.values[name][np.isin(design.rows, list(rows))], design.variables[name].spread
        return spread is not None and bool(((values < spread.knots[0]) | (values > spread.knots[-1])).any())

    def supporting_rows(self, bend: Bend, p: float) -> tuple[int, ...]:
        """The fewest rows without which the evidence for the bend is weaker than p; none if it is broad."""
        fit, design = self.analysis.fit, self.analysis.fit.design
        variable, places = design.variables[bend.variable], self._places(bend.variable)
        by_square = not bend.spline.p < bend.square.p
        test = bend.square if by_square else bend.spline
        change = self._added.change(places[:1] if by_square else places[1:])
        support, information = change * fit.likelihood.residual, change**2 * fit.likelihood.weight
        top = largest(support, min(MOST_SUPPORTING_ROWS, design.size // 10))
        # The statistic that would be left says where to start; a refit decides.
        left = np.maximum(1 - support[top].cumsum() / support.sum(), 0) ** 2
        left /= np.maximum(1 - information[top].cumsum() / information.sum(), 1e-9)
        for count in np.flatnonzero(bend.tries * chdtrc(test.df, left * test.statistic) >= p / 2)[:2] + 1:
            rows = design.rows[top[:count]].tolist()
            try:
                others = self.analysis.varied(WithoutRows(frozenset(rows)))
                tests = others.typical_tests(lambda own: _bend_tests(Extension(own, [_block(own, variable)]), 1))
                if not Bend(bend.variable, *tests).p < p:
                    return tuple(sorted(rows))
            except CannotCheck:
                break
        return ()


def measure(fit: Fit, analysis: Analysis, regression: Regression) -> Curvature | None:
    straight = [v for v in fit.design.variables.values() if v.is_continuous and v.transform != "spline"]
    if not straight:
        return None
    analysis.require_answer()
    added = _with_curves(fit, straight)

    def tests(own: Fit) -> list[Test]:
        extension, eta = added if own is fit else _with_curves(own, straight), own.likelihood.eta
        tukey = UNTESTABLE if eta.std() <= 1e-10 * np.abs(eta).max() else extension.test(extension.spans[-1])
        return [tukey, *_bend_tests(extension, len(straight))]

    tukey, *found = analysis.typical_tests(tests)
    bends = map(Bend, (variable.name for variable in straight), found[::2], found[1::2])
    return Curvature(analysis, tukey, tuple(bends), added)


def _with_curves(fit: Fit, straight: list[Variable]) -> Extension:
    """The last block is Tukey's."""
    eta = fit.likelihood.eta
    middle = eta.mean()
    return Extension(fit, [*(_block(fit, v) for v in straight), lambda rows: (eta[None, rows] - middle) ** 2])


def _block(fit: Fit, variable: Variable) -> Block:
    curved, middle = variable.curved(), variable.encode(np.array([variable.typical]))[0]

    def columns(rows: slice) -> Floats:
        values = fit.design.part(variable.name, rows)
        square, curve = (variable.encode(values)[0] - middle) ** 2, curved.encode(values)
        return np.array([square, *(curve if variable.transform else curve[1:])])

    return columns


def _bend_tests(added: Extension, variables: int) -> list[Test]:
    """Of each variable's square, and then of its curve."""
    return [added.test(places) for span in added.spans[:variables] for places in (span[:1], span[1:])]


def _shape(curved: Analysis, variable: Variable) -> Shape:
    """Read off the fitted curve, over all but the outermost values."""
    assert variable.spread is not None
    fit = curved.fit
    grid = np.unique(sorted_quantiles(np.sort(fit.design.values[variable.name]), SHAPE_QUANTILES))
    if len(grid) < 3:
        grid = np.linspace(variable.spread.low, variable.spread.high, len(SHAPE_QUANTILES))
    contrasts = [Contrast(variable.name, "", "", grid[0], value) for value in grid]
    weights = fit.design.weights(contrasts)
    directions = weights @ fit.basis.to_design
    heights = weights @ np.mean([each.basis.to_design @ each.params for each in curved.fits], axis=0)
    is_rising = bool(heights.argmin() <= heights.argmax())
    heights = heights if is_rising else -heights  # so that from here on, the main move is upward
    falls = np.triu(heights[:, None] - heights)
    start, end = np.unravel_index(falls.argmax(), falls.shape)
    turn, share = directions[start] - directions[end], falls.max() / max(np.ptp(heights), 1e-300)
    is_clear = share >= SMALL_TURN and falls.max() ** 2 > 4 * turn @ fit.covariance @ turn
    if is_clear or (share >= LARGE_TURN and start > heights.argmin()):
        before, after = falls[:, heights.argmin()].max(), falls[heights.argmax()].max()
        if max(before, after) < falls.max() or min(before, after) > falls.max() / 2:
            return "waves"
        return "U" if (before > after) == is_rising else "arch"
    slopes = np.diff(heights) / np.diff(grid)
    if max(slopes[0], slopes[-1]) < slopes.max() / 2:
        return "rises in the middle" if is_rising else "falls in the middle"
    if slopes[-1] > slopes[0]:
        return "turns up" if is_rising else "turns down"
    if slopes[-1] < LEVEL * slopes.max():
        return "rises to a plateau" if is_rising else "falls to a plateau"
    return "rises more slowly" if is_rising else "falls more slowly"
