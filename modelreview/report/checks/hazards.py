"""Whether each hazard ratio holds throughout follow-up: scaled Schoenfeld plots, and their tests."""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import WEAK
from modelreview.checks.hazards import Hazards, Schoenfeld, TermTrend
from modelreview.model.pieces import periods_at
from modelreview.report.blocks import Block, Figure, Grid, Paragraph
from modelreview.report.charts import Axis, Spec
from modelreview.report.checks.survival import time_title
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View, sentences


def _blocks(view: View, hazards: Hazards) -> Iterator[Block]:
    yield _grid(view, hazards)
    for trend in hazards.terms:
        if comparisons := hazards.comparisons(trend):
            drawn = max(comparisons, key=lambda each: each.drift) if len(comparisons) > 1 else comparisons[0]
            yield _figure(view, trend, drawn, len(comparisons))


def _figure(view: View, trend: TermTrend, drawn: Schoenfeld, comparisons: int) -> Figure:
    key, overall = f"hazards:{trend.term}", drawn.overall.estimate

    def spec() -> Spec:
        axes = Axis(time_title(view.answer)), Axis(f"Log {view.review.fit.effect.name}")
        return view.scatter.chart(drawn.rows, *drawn.points(), axes, about=overall)

    source = "the first imputed data set" if view.review.cohort.imputed else view.model
    reading = sentences(
        f"The solid curve is the effect at each time, and the dashed line is the single figure that {source} "
        "gives. If one hazard ratio holds throughout (proportional hazards), the curve stays near the line.",
        view.scatter.reading(len(drawn.rows), "event"),
    )
    shows = sentences(
        view.judged(key, "hazards", trend.term),
        f"The dashed line is a {view.review.fit.effect.name} of {view.answer.of_coefficients.value(drawn.overall)}, "
        f"which is {words.fixed(overall, 2)} on the log scale of this chart.",
        "" if math.isnan(trend.test.p) else f"The test for a change over time gives {words.p_value(trend.test.p)}.",
        f"Of this term's {comparisons} comparisons, this one drifts most." if comparisons > 1 else "",
    )
    title = f"{drawn.title} over time (scaled Schoenfeld residuals)"
    return Figure(key, title, spec, reading, shows, not view.public)


def _grid(view: View, hazards: Hazards) -> Grid:
    labels = {term.name: term.label for term in view.design.terms}
    tests = [*((labels[trend.term], trend.test) for trend in hazards.terms), ("All together", hazards.overall)]
    rows = tuple(
        (words.capital(name), words.number(test.statistic), str(test.df), words.p_number(test.p))
        if test.df
        else (words.capital(name), "", "", "not testable")
        for name, test in tests
    )
    left_out = ", without the coefficients that are infinite" if view.review.fit.is_separated else ""
    source = f"This is the test of R's cox.zph{left_out}."
    if hazards.clusters:
        source = (
            f"This is a score test whose variance comes from how the {hazards.clusters:,} clusters differ. Its "
            "p-value allows for their number (Hotelling's test)."
        )
    elif view.design.outcome.has_sampling_weights:
        source = "This is a score test with a robust variance, which allows for the weights as R's cox.zph does not."
    elif view.plan.family == "fine_gray":
        source = "This is a score test of the subdistribution hazard, of the same kind as R's cox.zph."
    if hazards.analysis.is_pooled:
        source += " Each line is that of the imputed data set with the median p-value."
    note = f"A small p-value suggests an effect that changes over time. {source}"
    return Grid("Tests of proportional hazards", ("Term", "Chi-square", "Degrees of freedom", "p-value"), rows, note)


def _reply(view: View, hazards: Hazards) -> Iterator[str]:
    if math.isfinite(hazards.overall.p):
        tests = "; ".join(
            f"{' × '.join(map(view.answer.label, term.variables))}, {words.p_value(term.test.p)}"
            for term in hazards.terms
            if math.isfinite(term.test.p)
        )
        yield f"We tested the Schoenfeld residuals against time: overall, {words.p_value(hazards.overall.p)}; {tests}."
        yield from view.found("hazards") if hazards.overall.p < WEAK else view.doubts("hazards")


def _methods(view: View) -> Iterator[str]:
    if view.plan.periods:
        periods, effects = periods_at(view.design, view.plan.periods).names, view.review.fit.effect.plural
        yield (
            f"We estimated separate {effects} for {view.answer.labels(view.plan.exposures)} "
            f"{words.listing(periods, len(periods))}, with an event at a boundary in the earlier period."
        )
        if view.plan.subgroups or any(term.periods and term.names[1:] for term in view.design.terms):
            yield "A variable that interacted with it, and their product, also had separate effects in each period."


def _survivors(view: View) -> Iterator[str]:
    if view.plan.periods:
        yield (
            "The ratio for a later period compares only those who were still at risk when it began. They may no longer "
            "be alike, even after randomisation, so it is not the effect of the exposure in that period."
        )


def _caveat(view: View) -> Iterator[Block]:
    return (Paragraph(sentence, "quiet") for sentence in _survivors(view))


PRESENTATION = Presentation(
    Hazards,
    topic="hazards",
    clause="proportional hazards (scaled Schoenfeld residuals)",
    blocks={Panel.OVER_TIME: _blocks, Panel.AFTER_ESTIMATES: _caveat},
    sentences={Passage.METHODS: _methods, Passage.LIMITATIONS: _survivors},
    reply=Reply("Are the hazards proportional?", _reply),
    leads=True,
    rank=70,
)
