"""Counts: how often each was seen and expected, and what their dispersion does to the interval."""

from collections.abc import Iterator

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.checks.dispersion import Dispersion
from modelreview.model.residuals import root_mean_square
from modelreview.report import residuals
from modelreview.report.answer import scale
from modelreview.report.blocks import Block, Figure, Grid
from modelreview.report.charts import Axis, Entry, Spec, bars
from modelreview.report.charts.canvas import round_ticks
from modelreview.report.presentation import Panel, Presentation, Reply
from modelreview.report.view import View, sentences
from modelreview.stats.plots import count_frequencies

RANGES = 10


def _blocks(view: View, dispersion: Dispersion) -> Iterator[Block]:
    yield _figure(view, dispersion)
    if view.answer.fit.contrasts:
        yield _grid(view, dispersion)
    typical = f"{words.number(root_mean_square(view.residuals.pearson))} SDs, where the model expects about 1"
    yield from residuals.against_fitted(view, Axis(f"Predicted count of {view.answer.outcome}"), typical)


def _figure(view: View, dispersion: Dispersion) -> Figure:
    def spec() -> Spec:
        counts, alpha = view.design.outcome.y, 1 / dispersion.theta if dispersion.theta else 0
        tops = _tops(counts)
        observed, expected = count_frequencies(counts, view.residuals.expected, alpha, tops)
        lows = np.append(0, tops + 1)
        names = [f"{a:,.0f}" if a == b else f"{a:,.0f} to {b:,.0f}" for a, b in zip(lows, tops, strict=False)]
        entries = [
            Entry(f"Count of {name}", seen, text=f"{seen:,.0f} seen, {_due(due)}")
            for name, seen, due in zip([*names, f"{lows[-1]:,.0f} or more"], observed, expected, strict=True)
        ]
        return bars(entries, Axis("Rows", whole=True), targets=expected.tolist())

    reading = (
        f"Each bar is the number of rows with that count of {view.answer.outcome}, and its diamond the number that "
        "the model expects. Bars that overshoot at both ends mean that counts vary more than it allows."
    )
    shows = f"The counts vary {words.number(dispersion.ratio)} times as much as the model assumes (the dispersion)."
    if dispersion.quasi and view.review.fit.errors != "quasi":
        shows += f" Allowing for that multiplies the standard errors by {words.number(dispersion.error_factor)}."
    elif view.review.fit.errors == "quasi" or view.review.fit.uses_sandwich:
        shows += " The standard errors already allow for that."
    rows = view.counts.sum(dispersion.zeros, noun="row")
    zeros = f"The count is zero in {rows}, against {_due(dispersion.expected_zeros)}."
    shows = sentences(view.judged("counts", "dispersion"), shows, zeros)
    return Figure("counts", view.named("Observed against expected counts"), spec, reading, shows)


def _grid(view: View, dispersion: Dispersion) -> Grid:
    answer = view.answer
    refits = [r for r in (dispersion.quasi, dispersion.overdispersed, dispersion.robust) if r and not r.failure]
    which = answer.most_moved(refits[0]) if refits else 0
    planned = answer.estimates[which]
    rows = [(view.model_label, scale.cell(answer, planned), "1")]
    for refit in refits:
        estimate = refit.estimates[which]
        factor = words.number(estimate.se / planned.se) if planned.se else ""
        rows.append((refit.label, scale.cell(answer, estimate), factor))
    headers = ("Analysis", f"{scale.effect_title(answer)} (95% CI)", "Relative standard error")
    note = f"Pearson's chi-square over its degrees of freedom is {words.number(dispersion.ratio)}."
    return Grid(f"What the variation of the counts does to {answer.subject(which)}", headers, tuple(rows), note)


def _due(rows: float) -> str:
    return f"{words.fixed(rows, 0 if rows >= 10 else 1)} expected"


def _tops(y: Floats) -> Floats:
    """The top of each range of counts but the last, which is open. Zero keeps a range of its own."""
    top = max(np.quantile(y, 0.95, method="lower"), 1)
    if top < RANGES + 2:
        return np.arange(top + 1)
    ticks = np.floor(round_ticks(float(y.min()), float(top), RANGES + 2))
    return np.unique(np.append(ticks, 0) if y.min() == 0 else ticks)


def _reply(view: View, dispersion: Dispersion) -> Iterator[str]:
    fit = view.review.fit
    yield (
        f"Under {fit.estimator.title}, Pearson's chi-square was {words.number(dispersion.ratio)} times its "
        f"degrees of freedom. The count was zero in {view.counts.sum(dispersion.zeros, noun='observation')}, against "
        f"{words.fixed(dispersion.expected_zeros, 1)} expected."
    )
    yield from what_was_done(view)


def what_was_done(view: View) -> Iterator[str]:
    """About extra variation, to end a reply."""
    fit = view.review.fit
    if fit.uses_sandwich or fit.errors == "quasi":
        yield "The standard errors that we report allow for extra variation."
    yield from view.doubts("dispersion")


PRESENTATION = Presentation(
    Dispersion,
    topic="dispersion",
    clause="overdispersion (Pearson's chi-square, and the number of zeros)",
    blocks={Panel.OVERALL_FIT: _blocks},
    reply=Reply("Were the counts overdispersed?", _reply),
    leads=True,
    rank=80,
)
