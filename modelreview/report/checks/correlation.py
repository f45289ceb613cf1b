"""How alike the rows of a cluster are, and what each cluster does to the answer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from modelreview import words
from modelreview.checks.correlation import Likeness
from modelreview.checks.influence import largest
from modelreview.report.answer import scale
from modelreview.report.blocks import Figure, Paragraph
from modelreview.report.charts import Axis, Spec, draw, layer, level
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View, sentences

MOST_DRAWN = 2000  # clusters; those that move the answer least are left out


def _correlation(view: View, likeness: Likeness) -> Iterator[str]:
    icc, parts, unit = words.fixed(likeness.icc, 2), likeness.parts, view.naming.cluster
    if not parts:
        if likeness.icc:
            yield f"The working correlation between two observations of one {unit} was {icc}."
        return
    interval = f"95% CI {words.fixed(parts.icc_low, 2)} to {words.fixed(parts.icc_high, 2)}"
    yield f"The adjusted intraclass correlation within each {unit} was {icc} ({interval})."
    if not likeness.icc:
        yield "The variance of the random intercept was estimated as zero (a singular fit)."
        return
    between, within = (
        words.with_unit(words.number(sd), view.answer.unit) for sd in (parts.sd_between, parts.sd_within)
    )
    logged = ", on the log scale" if view.answer.effect.is_ratio else ""
    yield f"The standard deviation was {between} for the random intercept and {within} for the residuals{logged}."


def _on_screen(view: View, likeness: Likeness) -> Iterator[Paragraph]:
    meaning = f"At 0, the rows of one {view.naming.cluster} would be no more alike than any others; at 1, copies."
    if said := list(_correlation(view, likeness)):
        yield Paragraph(sentences(said[0], meaning, *said[1:]), "quiet")


def _methods(view: View, likeness: Likeness) -> Iterator[str]:
    if likeness.parts:
        yield "The interval of the intraclass correlation came from the profile of the restricted likelihood."


def _sizes(view: View, likeness: Likeness) -> Iterator[str]:
    fewest, most = likeness.fewest_rows, words.count(likeness.most_rows, "observation")
    yield f"Each {view.naming.cluster} contributed {f'{fewest:,} to {most}' if fewest < likeness.most_rows else most}."


def _limitations(view: View, likeness: Likeness) -> Iterator[str]:
    if view.plan.cluster == view.plan.patient and likeness.fewest_rows < likeness.most_rows:
        given = "the covariates and the outcomes that were observed" if likeness.parts else "the covariates"
        yield (
            f"Some {view.naming.people} had fewer observations than others. The analysis assumes that this was "
            f"unrelated to the outcome, given {given}."
        )


def _figure(view: View, likeness: Likeness) -> Iterator[Figure]:
    answer, unit = view.answer, view.naming.cluster
    if not answer.estimates[0].exists or view.plan.missing == "impute":
        return
    planned, shifts = answer.estimates[0], likeness.shifts

    def spec() -> Spec:
        values = [
            answer.effect.shown(planned.estimate + each)
            for each in np.sort(shifts[largest(np.abs(shifts), MOST_DRAWN)])
        ]
        ranks = np.arange(1, len(values) + 1)
        lines = (level(answer.effect.shown(y), ranks) for y in (planned.ci_low, planned.estimate, planned.ci_high))
        points = layer("points", x=ranks, y=values, tip=[words.number(value) for value in values])
        return draw(Axis(f"Each {unit}, in order of the result"), scale.effect_axis(answer), *lines, points)

    low, high = (
        answer.value(replace(planned, estimate=planned.estimate + end)) for end in (shifts.min(), shifts.max())
    )
    yield Figure(
        "clusters",
        f"{words.capital(answer.quantity())} without each {unit}",
        spec,
        f"Each point is the estimate with one {unit} left out, by one step from the full fit. The dashed lines are "
        f"the estimate and the 95% confidence limits of {view.model}. A point far from the rest carries the answer.",
        f"They run from {low} to {high}.",
    )


def _reply(view: View, likeness: Likeness) -> Iterator[str]:
    fit = view.review.evidence.fit
    yield from fit.estimator.methods(fit)
    yield from fit.estimator.error_methods(fit)
    yield from _correlation(view, likeness)
    yield from view.doubts("independence")


PRESENTATION = Presentation(
    Likeness,
    topic="independence",
    blocks={Panel.AFTER_ESTIMATES: _on_screen, Panel.ROWS: _figure},
    is_extra=lambda _: True,
    sentences={
        Passage.METHODS: _methods,
        Passage.PATIENTS: _sizes,
        Passage.RESULTS: _correlation,
        Passage.LIMITATIONS: _limitations,
    },
    reply=Reply("Did the analysis allow for correlated observations?", _reply),
    rank=160,
)
