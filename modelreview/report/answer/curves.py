"""An exposure that is not a straight line, as a curve with its band."""

from dataclasses import replace

import numpy as np

from modelreview import words
from modelreview.advice import Answer
from modelreview.model.contrasts import Contrast
from modelreview.report.answer import scale
from modelreview.report.answer.plain import period, where
from modelreview.report.blocks import Blocks, Figure
from modelreview.report.charts import Axis, Spec, draw, layer, level
from modelreview.report.charts.marks import GROUP_COLOURS
from modelreview.reviewing import Review
from modelreview.stats.grouping import Groups

POINTS = 60
TWENTIETHS = 20


def curve_figures(review: Review, *, public: bool = False) -> Blocks:
    answer, fit, figures = review.answer, review.fit, Blocks()
    for name, variable in fit.design.variables.items():
        pairs = zip(fit.contrasts, answer.estimates, strict=True)
        # The last comparison in each setting, which for a curve is with its median.
        own = list({(c.within, c.period_end): c for c, e in pairs if c.variable == name and e.exists}.values())
        if variable.transform and variable.is_continuous:
            most = len(GROUP_COLOURS)
            figures += [_figure(review, own[at : at + most], at, public) for at in range(0, len(own), most)]
    return figures


def _figure(review: Review, contrasts: list[Contrast], place: int, public: bool) -> Figure:
    answer, first = review.answer, contrasts[0]
    variable = review.fit.design.variables[first.variable]
    reference, point = first.landmarks
    reading = (
        f"The curve compares each value of {variable.phrase} with {variable.roughly(first.low)}, its {reference}, "
        "and the band is the 95% confidence interval. The dashed line is no difference. The ticks along the bottom "
        f"each stand for about as many {answer.plan.row_noun}s: trust the curve least where they are far apart."
    )
    estimates = dict(zip(review.fit.contrasts, answer.estimates, strict=True))
    results = words.listing(
        f"{answer.full(estimates[c])} {'where ' if c.within else ''}{_setting(answer, c)}".strip() for c in contrasts
    )
    shows = (
        f"At the {point}, {variable.roughly(first.high)}, the {review.answer.effect.name} is {results}. "
        "The curve says nothing about values outside the range drawn."
    )
    key = f"curve:{variable.name}:{place}" if place else f"curve:{variable.name}"
    title = f"{words.capital(scale.event_name(answer))} across the range of {variable.phrase}"
    return Figure(key, title, lambda: _spec(review, contrasts, public), reading, shows)


def _setting(answer: Answer, contrast: Contrast) -> str:
    return ", ".join(filter(None, [where(answer, contrast), period(answer, contrast)]))


def _spec(review: Review, contrasts: list[Contrast], public: bool) -> Spec:
    answer, fit, first = review.answer, review.fit, contrasts[0]
    values = fit.design.values[first.variable]
    ticks = Groups.of(values, TWENTIETHS).mean(values)
    low, high = (ticks[0], ticks[-1]) if public else (values.min(), values.max())
    at = np.unique(np.append(np.linspace(low, high, POINTS), first.low))
    layers, bottom = [level(scale.no_effect(answer), at)], scale.no_effect(answer)
    names = [words.capital(_setting(answer, contrast)) for contrast in contrasts]
    for contrast, name in zip(contrasts, names, strict=True):
        estimates = answer.between([replace(contrast, high=x) for x in at.tolist()], profile=False)
        link = np.array([(e.estimate, e.ci_low, e.ci_high) for e in estimates])
        link[at == first.low] = 0
        y, lower, upper = np.vectorize(answer.effect.shown)(link).T
        bottom = min(bottom, np.nanmin(lower))
        if name:
            layers.append(layer("group bands", x=at, y=lower, y2=upper, group=name))
            layers.append(layer("group lines", x=at, y=y, group=name, tip=name))
        else:
            layers += [layer("band", x=at, y=lower, y2=upper), layer("line", x=at, y=y)]
    layers.append(layer("text", x=ticks, y=bottom, text="|"))
    x = Axis(answer.column(first.variable).title)
    return draw(x, scale.effect_axis(answer), *layers, groups=list(filter(None, names)))
