"""The plot of residuals that several checks share, in the form that suits the outcome."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.checks.curvature import Curvature
from modelreview.checks.influence import Influence
from modelreview.model.conditional_likelihood import Matched
from modelreview.model.cumulative_logit import Ordinal
from modelreview.model.outcome import Binary, Binomial, Continuous, Count, LogContinuous, Survival
from modelreview.report.answer.scale import event_name
from modelreview.report.blocks import Figure
from modelreview.report.charts import Axis, Spec, draw
from modelreview.report.charts.binned import binned_layers
from modelreview.report.view import View, sentences

BINNED = (
    "Each point is a group of similar patients: the share who had the event, less the share predicted for them. "
    "About 19 in 20 should lie in the shaded band, with no pattern. Triangles lie outside it."
)
FLAT = "The solid curve should stay near the dashed line"


def is_binned(view: View) -> bool:
    """The residual of a yes/no outcome has two values, and means something only as an average."""
    return isinstance(view.design.outcome, Binary | Matched) and not isinstance(view.design.outcome, Binomial)


def can_be_drawn(view: View) -> bool:
    """Without a finite answer, the residuals would mislead."""
    return view.review.evidence.get(Influence) is not None


def against_fitted(view: View, axis: Axis, size: str) -> Iterator[Figure]:
    """`size` is that of a typical residual."""
    if not can_be_drawn(view):
        return
    curvature = view.review.evidence.get(Curvature)
    shows = f"The typical residual is {size}."
    if curvature and not np.isnan(curvature.tukey.p):
        shows += f" Tukey's test for an overall bend gives {words.p_value(curvature.tukey.p)}."
    bent = [f for f in view.review.findings if f.topic == "curvature" and f.variables and view.raised(f.chart or "")]
    if names := dict.fromkeys(name for finding in bent for name in finding.variables):
        shows += f" This plot can hide a single curved variable: see the one for {view.answer.labels(names)}."
    yield against(
        view,
        "residuals",
        "Residuals against predicted values",
        axis,
        lambda: view.residuals.expected,
        f"{FLAT}. A bend suggests a missing curve, and a funnel uneven spread.",
        shows,
    )


def against(
    view: View,
    key: str,
    title: str,
    x_axis: Axis,
    x: Callable[[], Floats],
    reading: str,
    shows: str,
    imputed: Collection[int] = (),
) -> Figure:
    """`imputed` are the rows whose x is."""
    if is_binned(view):

        def binned() -> Spec:
            weights = view.design.outcome.sampling_weights
            layers = binned_layers(x(), weights * view.residuals.residual, weights**2 * view.residuals.variance)
            return draw(x_axis, Axis(f"Observed less predicted {view.naming.risk}", percent=True), *layers)

        return Figure(key, view.named(title), binned, sentences(BINNED, reading), shows)
    name, meaning = _kind(view)
    if imputed and not view.public:
        shows = sentences(shows, "Rows in which it is imputed count in the curve, but have no point.")

    def spec() -> Spec:
        values = (
            view.residuals.residual
            if isinstance(view.design.outcome, Continuous | Survival)
            else view.residuals.pearson
        )
        return replace(view.scatter, hidden=imputed).chart(view.design.rows, x(), values, (x_axis, Axis(name)), about=0)

    return view.points(key, view.named(title), spec, sentences(meaning, reading), shows)


def _kind(view: View) -> tuple[str, str]:
    """The name of this outcome's kind of residual, and what it is."""
    outcome, unit = view.design.outcome, view.answer.unit
    if isinstance(outcome, Continuous):
        measure = "log scale" if isinstance(outcome, LogContinuous) else unit
        name = f"Residual ({measure})" if measure else "Residual"
        return name, "A residual is the observed value less the predicted one."
    if isinstance(outcome, Survival):
        meaning = f"A martingale residual is near 1 where {event_name(view.answer)} came unexpectedly early, "
        return "Martingale residual", meaning + "and far below 0 for an unexpectedly long time without it."
    if isinstance(outcome, Ordinal):
        return "Standardised residual", "A residual is above 0 for a higher category than the model expects."
    observed = "count" if isinstance(outcome, Count | Binomial) else "value"
    return "Pearson residual", f"A Pearson residual is the observed {observed} less the predicted one, in SDs."
