"""The two hazard ratios of an event that others can rule out, and the question that each answers."""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.checks.competing import Competition
from modelreview.checks.risks import Risks
from modelreview.checks.survival import FollowUp
from modelreview.model.contrasts import Estimate
from modelreview.model.outcome import Survival
from modelreview.report.answer import scale
from modelreview.report.answer.estimates import is_adjusted
from modelreview.report.answer.method import is_from_curves
from modelreview.report.blocks import Blocks, Bullets, Grid, Heading
from modelreview.report.checks.survival import rival_names
from modelreview.report.paper.disclosure import has_few
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View, sentences

MOST_IN_TEXT = 2  # comparisons


def _ratios(view: View, competition: Competition) -> dict[str, tuple[Estimate, ...]]:
    event = scale.event_name(view.answer)
    outcome = view.design.outcome
    assert isinstance(outcome, Survival)
    are_few = view.public and has_few(view.review, view.design, outcome.ends_in_competing)
    named = {
        f"cause-specific hazard ratio for {event}": competition.cause_specific,
        f"subdistribution hazard ratio for {event}": competition.subdistribution,
        f"cause-specific hazard ratio for {rival_names(view)}": () if are_few else competition.of_competitors,
    }
    return {name: estimates for name, estimates in named.items() if estimates}


def _grid(view: View, competition: Competition, caption: str = "") -> Grid:
    columns = {"Comparison": [words.capital(contrast.title) for contrast in view.review.fit.contrasts]}
    for name, estimates in _ratios(view, competition).items():
        columns[f"{words.capital(name)} (95% CI)"] = scale.cells(view.answer.of_coefficients, estimates)
    note = sentences(
        "All are adjusted for the same variables." if is_adjusted(view.review) else "",
        "Each is an average over follow-up." if not view.plan.periods else "",
    )
    return replace(Grid.of_columns(caption, columns, note), key="competing")


def _blocks(view: View, competition: Competition, risks: Risks | None) -> Blocks:
    event, rivals = scale.event_name(view.answer), rival_names(view)
    spared = "no competing event" if view.design.has_recurrences else "neither event"
    meanings = [
        f"The cause-specific ratio compares the rate of {event} among those who have had {spared}. Use it to ask "
        "what acts on the event itself."
    ]
    if competition.subdistribution:
        meanings.append(
            f"The subdistribution (Fine-Gray) ratio says whether more or fewer go on to have {event}, be that directly "
            f"or through {rivals} coming first. Use it for prognosis. It gives a direction, and is no ratio of risks."
        )
    else:
        see = ", so see the risks for what happens in the end" if risks and risks.comparisons else ""
        meanings.append(f"A Fine-Gray model is not fitted to this design{see}.")
    if competition.of_competitors:
        meanings.append(f"The ratio for {rivals} shows what else could lie behind a difference in risk.")
    return [Heading("Competing events: two questions", 3), _grid(view, competition), Bullets(tuple(meanings))]


def _for_the_paper(view: View, competition: Competition) -> Iterator[Grid]:
    yield _grid(view, competition, "Hazard ratios in the presence of competing events")


def _methods(view: View, competition: Competition, curves: FollowUp | None) -> Iterator[str]:
    free_of = "any competing event" if view.design.has_recurrences else "both"
    text = f"Cause-specific Cox models gave the rate of each event among those still free of {free_of}"
    if competition.subdistribution:
        event = scale.event_name(view.answer)
        text += f", and a Fine-Gray model the association with the cumulative incidence of {event}"
    yield f"{text}."
    if curves and not is_from_curves(view.answer):
        yield "Curves of cumulative incidence were estimated by the Aalen-Johansen method."


def _results(view: View, competition: Competition) -> Iterator[str]:
    contrasts, answer = view.review.fit.contrasts, view.answer.of_coefficients
    others = {name: each for name, each in _ratios(view, competition).items() if each != view.answer.estimates}
    if len(contrasts) > MOST_IN_TEXT or not others:
        return
    for place, contrast in enumerate(contrasts):
        figures = words.listing(f"the {name} was {answer.full(each[place])}" for name, each in others.items())
        yield f"For {contrast.phrase}, {figures}{view.see('competing')}."


def _reply(view: View, competition: Competition, curves: FollowUp | None) -> Iterator[str]:
    yield from _methods(view, competition, curves)
    yield from _results(view, competition)


PRESENTATION = Presentation(
    Competition,
    blocks={Panel.AFTER_ESTIMATES: _blocks, Panel.MAIN: _for_the_paper},
    sentences={Passage.METHODS: _methods, Passage.RESULTS: _results},
    reply=Reply("How were competing risks handled?", _reply),
    rank=90,
)
