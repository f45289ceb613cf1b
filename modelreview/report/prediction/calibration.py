"""What the two kinds of validation share: the calibration chart, and how each measure is put."""

import math
from collections.abc import Mapping, Sequence

from modelreview import words
from modelreview.model.outcome import Count
from modelreview.prediction.equation import Equation
from modelreview.prediction.forecast import Measure, Point
from modelreview.prediction.wording import MEASURE_NAMES, NO_ABSOLUTE_RISKS, shown
from modelreview.report.charts import Axis, Spec, draw, layer
from modelreview.report.prediction.equation import quantity

MEANINGS = {
    "c": "how often the model ranks two patients in the right order. A coin scores 0.5, and a perfect model 1.",
    "r2": "the share of the outcome's variation that the predictions account for.",
    "slope": "1 is ideal. Below 1, predictions are too extreme; above 1, too timid.",
    "brier": "The mean squared gap between risk and outcome. Lower is better.",
    "rmse": "How far a prediction usually is from the truth, on the outcome's scale.",
    "shift": "0 is ideal. Above 0, predictions are too low on the whole; below 0, too high. On the score's scale.",
}


def reportable(equation: Equation, measures: Mapping[str, Measure]) -> dict[str, Measure]:
    """Where patients were picked by their outcome, measures of absolute risk mean nothing."""
    hidden = ("brier", "shift") if equation.design.cohort.plan.picked_by_outcome else ()
    return {name: measure for name, measure in measures.items() if name not in hidden}


def measure_name(equation: Equation, name: str) -> str:
    of_what = " (of deviance)" if name == "r2" and isinstance(equation.design.outcome, Count) else ""
    return words.capital(MEASURE_NAMES[name]) + of_what


def measure_row(equation: Equation, name: str, *cells: str) -> tuple[str, ...]:
    return measure_name(equation, name), *cells, words.capital(MEANINGS[name])


def with_interval(name: str, measure: Measure) -> str:
    value, low, high = (shown(name, number) for number in (measure.value, measure.ci_low, measure.ci_high))
    return value if math.isnan(measure.ci_low) else f"{value} (95% CI {low} to {high})"


def on_scale(equation: Equation, value: float) -> str:
    return words.percent(value) if equation.scale.is_risk and not math.isnan(value) else words.number(value)


def largest_gap(equation: Equation, curve: Sequence[Point]) -> str:
    if equation.design.cohort.plan.picked_by_outcome:
        return NO_ABSOLUTE_RISKS
    worst = max(curve, key=lambda point: abs(point.observed - point.predicted))
    predicted, observed = on_scale(equation, worst.predicted), on_scale(equation, worst.observed)
    if predicted == observed:
        return "The curve follows the diagonal throughout."
    return (
        f"The curve is furthest from the diagonal where the model predicts {predicted}: "
        f"there the observed figure is about {observed}."
    )


def calibration_chart(equation: Equation, curves: Mapping[str, Sequence[Point]], groups: Sequence[Point] = ()) -> Spec:
    if equation.design.cohort.plan.suppress_below and equation.scale.is_risk:
        groups = ()  # a share of a tenth of the patients is a count
    named = [(name, point) for name, curve in curves.items() for point in curve]
    values = [value for point in [*groups, *(p for _, p in named)] for value in (point.predicted, point.observed)]
    names, ends = [name for name, _ in named], [min(values), max(values)]
    x, y = (Axis(f"{side} {quantity(equation)}", percent=equation.scale.is_risk) for side in ("Predicted", "Observed"))
    tips = [f"Predicted {on_scale(equation, p.predicted)}, observed {on_scale(equation, p.observed)}" for p in groups]
    return draw(
        x,
        y,
        layer("guide", x=ends, y=ends),
        layer(
            "group lines", x=[p.predicted for _, p in named], y=[p.observed for _, p in named], group=names, tip=names
        ),
        layer("points", x=[p.predicted for p in groups], y=[p.observed for p in groups], tip=tips),
        height=340,
        groups=list(curves),
    )
