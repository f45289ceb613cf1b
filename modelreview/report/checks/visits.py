"""The outcome in each group at each visit, and the effect there."""

import math
from collections.abc import Iterator

import numpy as np

from modelreview import words
from modelreview.arrays import Mask
from modelreview.checks.visits import ByVisit
from modelreview.model.outcome import Binary, LogContinuous
from modelreview.report.answer import scale
from modelreview.report.blocks import Block, Figure, Fold, Grid
from modelreview.report.charts import Axis, Entry, Spec, draw, layer
from modelreview.report.groups import exposure_names
from modelreview.report.paper.suppression import hidden_levels
from modelreview.report.paper.table_lines import summary_decimals
from modelreview.report.presentation import Panel, Passage, Presentation, run
from modelreview.report.view import View, sentences
from modelreview.small_counts import WITHHELD, WITHHELD_NOTE

FEWEST_SHOWN = 3  # in a group at a visit; for a journal, a mean of fewer would give away their own values


def _summary(view: View) -> str:
    outcome, title = view.design.outcome, words.lower(scale.outcome_title(view.answer))
    if isinstance(outcome, Binary):
        return f"Share with {view.naming.event}"
    if outcome.time is not None:
        return f"Rate of {title}"
    return f"{'Geometric mean' if isinstance(outcome, LogContinuous) else 'Mean'} {title}"


def _hidden(view: View, by_visit: ByVisit) -> Mask:
    """For each visit. A share of a known number is a count, and the totals over all visits are printed too."""
    means, sizes = (np.array([getattr(visit, field) for visit in by_visit.visits]) for field in ("means", "sizes"))
    events = np.nan_to_num(means * sizes).round()
    counts = np.hstack([events, sizes - events]) if isinstance(view.design.outcome, Binary) else sizes
    return hidden_levels(counts, view.counts.below)


def _means(view: View, by_visit: ByVisit) -> list[list[float]]:
    """For each visit, each group's."""
    means, sizes = (np.array([getattr(visit, field) for visit in by_visit.visits]) for field in ("means", "sizes"))
    means = np.exp(means) if isinstance(view.design.outcome, LogContinuous) else means
    return list(np.where(view.public & (sizes < FEWEST_SHOWN), np.nan, means).tolist())


def _shown(view: View, mean: float) -> str:
    if math.isnan(mean):
        return ""
    outcome = view.design.outcome
    if isinstance(outcome, Binary):
        return words.percent(mean)
    if isinstance(outcome, LogContinuous) or outcome.time is not None:
        return words.number(mean)
    return words.fixed(mean, summary_decimals(float(outcome.y.std())))  # as in the table of results


def _means_figure(view: View, by_visit: ByVisit) -> Iterator[Figure]:
    groups, label = exposure_names(view.design), view.answer.column(by_visit.column).title
    if not groups or _hidden(view, by_visit).any():  # a line with gaps would mislead
        return

    def spec() -> Spec:
        names, means = [visit.name for visit in by_visit.visits], np.array(_means(view, by_visit))
        places = by_visit.times or range(len(names))
        lines = [
            layer(
                "group lines",
                x=places,
                y=own,
                group=group,
                tip=[f"{group}, {name}: {_shown(view, mean)}" for name, mean in zip(names, own, strict=True)],
            )
            for group, own in zip(groups, means.T, strict=True)
        ]
        up = Axis(_summary(view), percent=isinstance(view.design.outcome, Binary))
        if by_visit.times:
            return draw(Axis(label, ticks=by_visit.times), up, *lines, groups=groups)
        low, high = np.nan_to_num([np.fmin.reduce(means, axis=None), np.fmax.reduce(means, axis=None)])
        named = layer("text", x=places, y=low - (high - low or 1) / 8, text=names)
        return draw(Axis(limits=(-0.5, len(names) - 0.5)), up, *lines, named, groups=groups)

    fewest = view.counts.sum(min(min(visit.sizes) for visit in by_visit.visits), noun="observation")
    yield Figure(
        "visits:means",
        f"{_summary(view)} by {view.answer.label(by_visit.column)}",
        spec,
        "Each line follows one group. The values are as observed, with no adjustment.",
        f"Each point rests on at least {fewest}.",
    )


def _contrasts(view: View, by_visit: ByVisit) -> list[int]:
    return view.answer.of_first_exposure if all(visit.estimates for visit in by_visit.visits) else []


def _test(by_visit: ByVisit) -> str:
    if math.isnan(by_visit.interaction_p):
        return "The interaction could not be tested."
    return f"Wald's test of interaction gives {words.p_value(by_visit.interaction_p)}."


def _effects_figure(view: View, by_visit: ByVisit) -> Iterator[Figure]:
    answer, contrasts, column = view.answer, _contrasts(view, by_visit), view.answer.column(by_visit.column)
    if not contrasts:
        return

    def spec() -> Spec:
        entries = []
        for place, which in enumerate(contrasts):
            if len(contrasts) > 1:
                entries.append(Entry(answer.fit.contrasts[which].title, style="heading"))
            entries.append(scale.entry(answer, "Overall", answer.estimates[which], "main"))
            entries += [scale.entry(answer, f"{column.label}: {v.name}", v.estimates[place]) for v in by_visit.visits]
        return scale.plot(answer, entries)

    title = f"{words.capital(answer.effect.plural)} for {answer.label(view.plan.exposures[0])}, by {column.phrase}"
    reading = "Each point is an estimate, and its bar the 95% confidence interval. The dashed line is the overall one."
    yield Figure("visits:effects", title, spec, reading, _test(by_visit))


def _grid(view: View, by_visit: ByVisit) -> Iterator[Grid]:
    answer, contrasts, column = view.answer, _contrasts(view, by_visit), view.answer.column(by_visit.column)
    if not (contrasts or exposure_names(view.design)):
        return
    rows, hidden = [], _hidden(view, by_visit)
    for visit, means, is_hidden in zip(by_visit.visits, _means(view, by_visit), hidden, strict=True):
        cells = [f"{_shown(view, mean)} (n = {n:,})".strip() for mean, n in zip(means, visit.sizes, strict=True)]
        cells += scale.cells(answer, visit.estimates if contrasts else ())
        rows.append((visit.name, *([WITHHELD] * len(cells) if is_hidden else cells)))
    effects = (f"{scale.effect_title(answer)}, {answer.fit.contrasts[c].comparison} (95% CI)" for c in contrasts)
    note = f"The groups' values are as observed; the {answer.effect.plural} are from the model. {_test(by_visit)}"
    headers = (*map(words.capital, (column.title, *exposure_names(view.design))), *effects)
    note = sentences(note if contrasts else "", WITHHELD_NOTE if hidden.any() else "")
    yield Grid(f"{_summary(view)} by {column.phrase}", headers, tuple(rows), note, "visits")


def _on_screen(view: View, by_visit: ByVisit) -> Iterator[Block]:
    yield from _means_figure(view, by_visit)
    blocks: tuple[Block, ...] = (*_effects_figure(view, by_visit), *_grid(view, by_visit))
    if blocks:
        yield Fold(f"Each {view.answer.label(by_visit.column)} by itself", blocks)


def _methods(view: View, by_visit: ByVisit) -> Iterator[str]:
    if _contrasts(view, by_visit):
        label = view.answer.label(by_visit.column)
        yield f"A further model, with the interaction of exposure and {label}, gave an estimate for each {label}."


def _results(view: View, by_visit: ByVisit) -> Iterator[str]:
    if places := [view.cited[key] for key in ("visits:means", "visits") if key in view.cited]:
        yield f"The results by {view.answer.label(by_visit.column)} are in {words.listing(places)}."


def _for_a_card(view: View, which: str) -> Figure | None:
    figures = {"means": _means_figure, "effects": _effects_figure}[which]
    return next(iter(run(figures, view)), None)


PRESENTATION = Presentation(
    ByVisit,
    blocks={Panel.AFTER_ESTIMATES: _on_screen, Panel.MAIN: _means_figure, Panel.SUPPLEMENT: _grid},
    sentences={Passage.METHODS: _methods, Passage.RESULTS: _results},
    is_extra=lambda _: True,
    charts={"visits": _for_a_card},
    rank=150,
)
