"""Which rows weigh most on the model, and on the answer."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from modelreview import words
from modelreview.advice.grading import SHIFT_IN_ERRORS, shift_needed
from modelreview.arrays import Floats
from modelreview.checks.influence import Influence, RowInfluence
from modelreview.model.outcome import Continuous
from modelreview.model.residuals import Residuals
from modelreview.report.answer import scale
from modelreview.report.blocks import Block, Deferred, Figure, Grid
from modelreview.report.charts import Axis, Entry, Layer, Spec, bars, draw, layer, level
from modelreview.report.charts.marks import LINE_HEIGHT
from modelreview.report.charts.scatter import Scatter, row_names
from modelreview.report.presentation import NOT_DONE, Panel, Presentation, Reply
from modelreview.report.study.decisions import row_work
from modelreview.report.view import View, sentences
from modelreview.stats.plots import cook_contour

CONTOURS = (0.5, 1.0)
MOST_VALUES = 12


def _blocks(view: View, influence: Influence) -> Iterator[Block]:
    if influence.by_dfbetas and not view.public:
        yield _answer_figure(view, influence)
    yield _model_figure(view, influence)
    if not view.public:
        yield Deferred(lambda: _grids(view, influence))  # each of their rows takes a refit


def _model_figure(view: View, influence: Influence) -> Figure:
    """Leverage against residual, with Cook's contours where the model has a hat matrix."""
    largest = next(row for row in influence.rows if row.row == influence.by_cook[0])
    shows = sentences(
        view.judged("influence", "influence"),
        "" if view.public else f"The largest Cook's D is {words.number(largest.cook, 2)}, in row {largest.row}.",
        f"{'Observations' if view.public else 'Rows'} with a Cook's D above 1: {influence.cook_above_1:,}; "
        f"above 0.5: {influence.cook_above_half:,}; "
        f"above 4/n, a mark that some pass in any study: {influence.cook_above_4_over_n:,}.",
    )
    if influence.leverage_one:
        shows += f" Not drawn: {words.count(len(influence.leverage_one), 'row')} fitted by a coefficient of its own."
    if view.public:
        reading = "Cook's D measures how far the whole model moves when one observation is left out."
        return Figure("influence", "Influence of single observations", lambda: _bands(influence), reading, shows)
    has_contours = view.residuals.standardised_pearson is not None
    reading = sentences(
        "Leverage is how unusual a row's mix of values is, and the residual is how far its outcome is from the "
        "prediction. Only both together move the model, which Cook's D measures.",
        "The dashed curves, where they come into view, are a Cook's D of 0.5 and 1." if has_contours else "",
    )
    title = "Influence of single rows (leverage against residual)"
    return view.points("influence", title, lambda: _leverage(view, influence), reading, shows)


def _answer_figure(view: View, influence: Influence) -> Figure:
    answer = view.answer
    top = influence.strongest
    which = _most_moved(view, top)
    reading = (
        "The dashed line is your answer, and a point's height is the answer without that row. Moves inside the "
        "shaded band are too small to count as a shift. A row can also change the width of the interval."
    )
    part = "one patient of " if view.plan.frequency else ""
    reading += " Only one of a row's patients is left out at a time." if part else ""
    shows = (
        f"The answer moves most without {part}{answer.row(top.row)}: {answer.subject(which)} goes from "
        f"{answer.full(answer.estimates[which])} to {answer.full(top.without.estimates[which])}."
    )
    return view.points(
        "dfbetas", "The answer without each row", lambda: _without_each(view, influence, which), reading, shows
    )


def _grids(view: View, influence: Influence) -> Iterator[Grid]:
    known = {row.row: row for row in influence.rows}
    rankings = {
        "The rows that move the answer most": influence.by_dfbetas,
        "The rows that move the whole model most (Cook's D)": influence.by_cook,
    }
    answer = view.answer
    headers = ("Row", "Its values", "Leverage", _residual_name(view, "deviance"), "Cook's D", "Answer without it")
    note = "Some rows must head such a list. Check them against the source record, and never delete one for being here."
    if len(answer.estimates) == 1:
        note = f"With every row, {answer.subject()} is {answer.full(answer.estimates[0])}. {note}"
    for caption, rows in rankings.items():
        if rows:
            yield Grid(caption, headers, tuple(_cells(view, known[row]) for row in rows), note)


def _cells(view: View, row: RowInfluence) -> tuple[str, ...]:
    answer, table = view.answer, view.review.cohort.table
    values = [
        f"{table.column(n).label}: {table.column(n).show(table.frame.at[row.row, n])}" for n in answer.plan.variables
    ]
    if len(values) > MOST_VALUES:
        values[MOST_VALUES:] = [f"and {len(values) - MOST_VALUES} more"]
    which = _most_moved(view, row)
    without = scale.cell(answer, row.without.estimates[which])
    if len(answer.estimates) > 1:
        without = f"{answer.fit.contrasts[which].title}: {without}, from {answer.value(answer.estimates[which])}"
    name = row_names(view.review.cohort, np.array([row.row]), lead="")[0]
    numbers = words.number(row.leverage, 2), words.fixed(row.residual, 2), words.number(row.cook, 2)
    return (name, "; ".join(values), *numbers, without)


def _most_moved(view: View, row: RowInfluence) -> int:
    """The comparison that moves furthest, in standard errors."""
    pairs = zip(view.answer.estimates, row.without.estimates, strict=True)
    moves = [abs(old.estimate - new.estimate) / (old.se or 1) if old.exists else -1 for old, new in pairs]
    return int(np.argmax(np.nan_to_num(moves)))


def _whole(influence: Influence, values: Floats) -> Floats:
    return influence.fit.design.outcome.of_whole_rows(values)


def _scatter(view: View, influence: Influence, named: tuple[int, ...]) -> Scatter:
    return replace(view.scatter, kept={*view.scatter.kept, *(row.row for row in influence.rows)}, labelled=named)


def _without_each(view: View, influence: Influence, which: int) -> Spec:
    answer, axis = view.answer, scale.effect_axis(view.answer)
    planned, rows = answer.estimates[which], view.design.rows
    without = planned.estimate - _whole(influence, influence.dfbeta)[:, which]
    refitted = [row for row in influence.rows if row.may_be_decisive or row.row == influence.by_dfbetas[0]]
    for row in refitted:
        without[rows == row.row] = row.without.estimates[which].estimate
    shown = np.exp(np.clip(without, -700, 700)) if answer.effect.is_ratio else without * answer.effect.per
    axes = Axis("Row", whole=True), replace(axis, title=f"{scale.effect_title(view.answer)} without the row")
    stands_out = (np.abs(without - planned.estimate) > SHIFT_IN_ERRORS * planned.se / 3).any()
    scatter = _scatter(view, influence, influence.by_dfbetas[:1] if stands_out else ())
    points = scatter.layers(rows, rows.astype(float), shown, axes, smoothed=False)
    # An outlier inflates the planned error, so the advice measures its influence by the error without it.
    margin = min(shift_needed(planned, row.without.estimates[which], answer.important) for row in refitted)
    low, middle, high = (answer.effect.shown(planned.estimate + side * margin) for side in (-1, 0, 1))
    return draw(*axes, layer("band", x=[rows.min(), rows.max()], y=low, y2=high), level(middle, rows), *points)


def _residual_name(view: View, kind: str) -> str:
    return "Standardised residual" if isinstance(view.design.outcome, Continuous) else f"Standardised {kind} residual"


def _leverage(view: View, influence: Influence) -> Spec:
    fit = view.review.fit
    drawn = ~np.isin(fit.design.rows, influence.leverage_one)
    # Cook's D is made of Pearson residuals, so only with those are the contours exact.
    pearson = view.residuals.standardised_pearson
    residual, kind = (Residuals(influence.fit).standardised, "deviance") if pearson is None else (pearson, "Pearson")
    x, y = _whole(influence, influence.leverages)[drawn], residual[drawn]
    right, furthest = min(1.08 * x.max(), 1), 1.15 * max(np.abs(y).max(), 1)
    low, high = min(1.15 * y.min(), -0.25 * furthest), max(1.15 * y.max(), 0.25 * furthest)
    axes = Axis("Leverage", (0, right)), Axis(_residual_name(view, kind), (low, high))
    scatter = _scatter(view, influence, influence.by_cook[:1])
    layers = scatter.layers(fit.design.rows[drawn], x, y, axes, smoothed=isinstance(fit.design.outcome, Continuous))
    contours = () if pearson is None else _contours(fit.rank, right, (low, high))
    return draw(*axes, layer("segments", x=0, x2=right, y=0, y2=0), *contours, *layers, height=320)


def _contours(coefficients: int, right: float, limits: tuple[float, float]) -> Iterator[Layer]:
    leverage = right * np.linspace(0.02, 1, 80) ** 2
    for cook in CONTOURS:
        for limit in limits:
            residual = np.copysign(cook_contour(leverage, cook, coefficients), limit)
            yield layer("guide", x=leverage, y=residual)
            if abs(residual[-1]) < abs(limit) and limit == max(limits, key=abs):
                away = LINE_HEIGHT / 3 * np.sign(limit) * (1 if cook == CONTOURS[0] else -1)
                yield layer("text", x=right, y=residual[-1], text=f"D = {cook:g}", align="left", dx=6, dy=away)


def _bands(influence: Influence) -> Spec:
    cooks = _whole(influence, influence.cooks)
    size = len(cooks)
    limits = sorted({min(4 / size, CONTOURS[0]), *CONTOURS})
    counts = np.bincount(np.searchsorted(limits, cooks), minlength=len(limits) + 1)
    names = [f"{limit:g}" if limit in CONTOURS else "4/n" for limit in limits]
    bands = [f"up to {names[0]}", *(f"from {a} to {b}" for a, b in pairwise(names)), f"above {names[-1]}"]
    entries = [Entry(f"Cook's D {band}", int(n), text=f"{n:,}") for band, n in zip(bands, counts, strict=True)]
    return bars(entries, Axis("Observations", whole=True))


def _reply(view: View, influence: Influence | None) -> Iterator[str]:
    if influence:
        count = influence.cook_above_half
        above = f"{words.count(count, view.plan.row_noun) if count else 'none'} exceeded"
        yield f"The largest Cook's distance was {words.number(influence.cooks.max(), 2)}, and {above} 0.5."
        yield from view.found("influence")
    else:
        yield NOT_DONE
    yield from (
        card.paper for card in view.review.cards if card.topic == "data" and card.resolved and not card.level.is_alarm
    )
    yield from row_work(view.review.cohort, view.see("decisions"))


PRESENTATION = Presentation(
    Influence,
    topic="influence",
    clause="influential observations (Cook's distance, and refits without them)",
    blocks={Panel.ROWS: _blocks},
    reply=Reply("Do outliers drive the result?", _reply, other_topics=("data",)),
    leads=True,
    rank=20,
)
