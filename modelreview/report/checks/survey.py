"""A survey: its design in the methods, the spread of its weights, and what they do to the answer."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from modelreview import words
from modelreview.checks.survey import SurveyDesign
from modelreview.report.answer import scale
from modelreview.report.blocks import Block, Figure, Grid
from modelreview.report.charts import Axis, Entry, Spec, bars
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View, sentences

BANDS = (0.25, 0.5, 2, 4, 8, 16)  # times the median weight
POPULATION_WEIGHT = 2  # with a smaller mean, the weights were scaled, and their total is no population


def _blocks(view: View, survey: SurveyDesign) -> Iterator[Block]:
    if view.plan.weights:
        yield _figure(view, survey)
        yield _grid(view, survey)


def _figure(view: View, survey: SurveyDesign) -> Figure:
    def spec() -> Spec:
        bands = np.searchsorted(BANDS, survey.weights / survey.median)
        names = [f"Up to {BANDS[0]:g}", *(f"From {a:g} to {b:g}" for a, b in pairwise(BANDS)), f"Above {BANDS[-1]:g}"]
        counts, shares = np.bincount(bands), np.bincount(bands, survey.weights) / survey.population
        entries = [
            Entry(
                f"{name} times the median", share, text=f"{words.percent(share)}, from {view.counts.sum(count)} sampled"
            )
            for name, count, share in zip(names, counts.tolist(), shares.tolist(), strict=False)
            if count
        ]
        return bars(entries, Axis("Share of the total weight", percent=True))

    reading = (
        "Each bar is the share of the population that is represented by people with weights of that size. A long bar "
        "from few people means that they count for much of the answer."
    )
    shows = f"The weights leave an effective sample size of {survey.effective_size:,.0f} (Kish)."
    return Figure("weights", "Sampling weights", spec, reading, sentences(view.judged("weights", ""), shows))


def _grid(view: View, survey: SurveyDesign) -> Grid:
    answer, refit = view.answer, survey.unweighted()
    titles = [contrast.title for contrast in answer.fit.contrasts]
    columns = {
        "Comparison": titles,
        "With the weights": [scale.cell(answer, estimate) for estimate in answer.estimates],
        "Without them": [scale.cell(answer, estimate) for estimate in refit.estimates],
    }
    note = (
        "The weighted estimate describes the population, and the other only those sampled. They differ where the "
        "association is not the same in the groups that were oversampled, which is no fault."
    )
    return Grid.of_columns(f"{scale.effect_title(answer)} (95% CI), with and without the weights", columns, note)


def _methods(view: View, survey: SurveyDesign) -> Iterator[str]:
    plan, label = view.plan, view.answer.label
    parts = [f"sampling weights ({label(plan.weights)})"] if plan.weights else []
    if plan.survey_strata:
        parts.append(f"{words.count(survey.strata, 'stratum', 'strata')} ({label(plan.survey_strata)})")
    if plan.cluster:
        parts.append(f"{words.count(survey.units, 'primary sampling unit')} ({label(plan.cluster)})")
    yield f"The analysis followed the survey's design, with {words.listing(parts)}."
    yield f"{'Units' if plan.cluster else 'Individuals'} were taken to be sampled with replacement."
    if survey.residual_df > 0:
        degrees = words.count(survey.residual_df, "degree")
        yield (
            f"The main model's intervals had {degrees} of freedom: what its coefficients left of the design's "
            f"{survey.design_df:,}."
        )
    else:
        yield f"Intervals had the design's {words.count(survey.design_df, 'degree')} of freedom."
    if survey.outside_domain:
        yield "Those analysed were treated as a subpopulation (domain), so that the errors reflect the whole design."


def _patients(view: View, survey: SurveyDesign) -> Iterator[str]:
    if view.plan.weights:
        yield f"The effective sample size under the weights was {survey.effective_size:,.0f}."
        if survey.population > POPULATION_WEIGHT * view.design.observations:
            yield f"The weights added up to {survey.population:,.0f}."


def _reply(view: View, survey: SurveyDesign) -> Iterator[str]:
    yield from _methods(view, survey)
    if view.plan.weights and not (refit := survey.unweighted()).failure:
        yield f"Without the weights, {view.answer.reported(refit)}."


PRESENTATION = Presentation(
    SurveyDesign,
    blocks={Panel.OVERALL_FIT: _blocks},
    sentences={Passage.METHODS: _methods, Passage.PATIENTS: _patients},
    reply=Reply("Was the survey's design allowed for?", _reply),
    leads=True,
    rank=10,
)
