"""Whether each numeric variable has the right shape: the residuals against it, and the tests of a curve."""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.checks.curvature import Curvature
from modelreview.model.variations import Curved
from modelreview.report import residuals
from modelreview.report.blocks import Blocks, Figure
from modelreview.report.charts import Axis
from modelreview.report.presentation import NOT_DONE, Panel, Presentation, Reply
from modelreview.report.view import View, sentences


def _figures(view: View, curvature: Curvature | None) -> Blocks:
    numeric = [name for name, variable in view.design.variables.items() if variable.is_continuous]
    return [_figure(view, name, curvature) for name in numeric] if residuals.can_be_drawn(view) else []


def _figure(view: View, name: str, curvature: Curvature | None) -> Figure:
    design, column, key = view.design, view.answer.column(name), f"residuals:{name}"
    reading = f"A U or an arch means that the model has the wrong shape for {column.phrase}."
    if not residuals.is_binned(view):
        reading = f"{residuals.FLAT}. {reading}"
    bend = next((bend for bend in curvature.bends if bend.variable == name), None) if curvature else None
    if design.variables[name].is_curved:
        shows = f"{words.capital(view.model)} already gives it a curve."
    elif bend is None or math.isnan(bend.p):
        shows = "Its shape could not be tested."
    else:
        tests = {"Adding its square gives": bend.square.p, "a flexible curve (a spline) gives": bend.spline.p}
        found = ", and ".join(f"{test} {words.p_value(p)}" for test, p in tests.items() if not math.isnan(p))
        shows = sentences(view.judged(key, "curvature", name), words.capital(found) + ".")
    title = f"Residuals against {column.phrase}"
    imputed = design.rows[design.is_imputed(name)].tolist()
    return residuals.against(view, key, title, Axis(column.title), lambda: design.values[name], reading, shows, imputed)


def _reply(view: View, curvature: Curvature | None) -> Iterator[str]:
    variables = view.design.variables.values()
    bends = [bend for bend in curvature.bends if math.isfinite(bend.p)] if curvature else []
    if curved := [v.name for v in variables if v.is_curved]:
        yield f"The model already allows a curve in {view.answer.labels(curved)}."
    if bends:
        tests = "; ".join(f"{view.answer.label(bend.variable)}, {words.p_value(bend.p)}" for bend in bends)
        yield f"We tested for a curve by adding a square or a spline, and allowed for trying both: {tests}."
        yield from view.found("curvature")
    elif not any(variable.is_continuous for variable in variables):
        yield "The model has no continuous variable, so linearity does not arise."
    elif view.design.weighting:
        yield "The outcome model holds the exposure alone, so the question concerns the propensity model."
        for refit in (refit for finding in view.review.findings for refit in finding.refits):
            if not refit.failure and any(isinstance(each, Curved) for each in refit.variations):
                yield f"With splines there, {view.answer.reported(refit)}."
    elif not curved:
        yield NOT_DONE


PRESENTATION = Presentation(
    Curvature,
    topic="curvature",
    clause="non-linearity (added squares and splines)",
    blocks={Panel.EACH_VARIABLE: _figures},
    reply=Reply("Is a straight line adequate?", _reply),
    rank=40,
)
