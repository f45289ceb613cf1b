"""An exposure that changes during follow-up: the events and the time in each state, in place of survival curves."""

from collections.abc import Iterator

from modelreview import words
from modelreview.checks.changing_exposure import ChangingExposure, State
from modelreview.model.horizons import moment
from modelreview.report.blocks import Grid
from modelreview.report.presentation import Panel, Passage, Presentation, Reply
from modelreview.report.view import View

MOST_IN_TEXT = 4  # groups; more are left to the table


def _rate(state: State, divisor: float) -> str:
    return words.number(100 * state.events * divisor / state.time_at_risk) if state.time_at_risk else "none"


def _grid(view: View, changing: ChangingExposure) -> Iterator[Grid]:
    if not (states := changing.states):
        return
    variable = view.design.variables[changing.exposure]
    divisor, unit = view.naming.person_time_unit(sum(state.time_at_risk for state in states))
    columns = {
        f"{variable.label} at the time": [variable.show(state.value) for state in states],
        "Events": [f"{state.events:,}" for state in states],
        words.capital(unit): [words.number(state.time_at_risk / divisor) for state in states],
        f"Events per 100 {unit}": [_rate(state, divisor) for state in states],
    }
    note = (
        "One patient can add time to more than one line. These rates allow neither for the covariates nor for how the "
        "risk changes over follow-up, as the model does."
    )
    yield Grid.of_columns(f"Events and time at risk by {variable.phrase}", columns, note)


def _methods(view: View, changing: ChangingExposure) -> Iterator[str]:
    label = view.answer.label(changing.exposure)
    if view.plan.exposed_from:
        began = view.answer.label(view.plan.exposed_from)
        yield f"We modelled {label} as a time-varying exposure: time up to {began} counted as unexposed."
    else:
        yield f"We modelled {label} as a time-varying exposure."
    if changing.states:
        yield "Events and time at risk were counted in the group that a person was in at the time."


def _changes(view: View, changing: ChangingExposure) -> Iterator[str]:
    variable, naming = view.design.variables[changing.exposure], view.naming
    if changing.changed >= (view.plan.suppress_below or 1):
        wait = round(changing.median_wait, words.decimals_for(changing.median_wait))
        yield (
            f"During follow-up, {variable.phrase} {'began' if view.plan.exposed_from else 'changed'} in "
            f"{changing.changed:,} {naming.people}, at a median of {moment(naming, wait)}."
        )
    if not (starts := changing.starts) or view.plan.row_is == "interval":
        return
    if starts.from_the_start >= (view.plan.suppress_below or 1):
        yield f"In {starts.from_the_start:,}, it had begun by the start of follow-up."
    if starts.never_at_risk >= (view.plan.suppress_below or 1):
        yield f"For {starts.never_at_risk:,} who had it, no follow-up is known to have come after it began."


def _events(view: View, changing: ChangingExposure) -> Iterator[str]:
    """In place of crude rates. Where the risk is highest early, those bring back the bias that the model removes."""
    variable, naming = view.design.variables[changing.exposure], view.naming
    if 2 <= len(changing.states) <= MOST_IN_TEXT:
        reference, *others = (
            f"{words.count(state.events, 'event')} in {naming.group(variable.name, variable.level(state.value))}"
            for state in changing.states
        )
        yield f"Counted by {variable.phrase} at the time, there were {words.listing([*others, reference])}."


def _reply(view: View, changing: ChangingExposure) -> Iterator[str]:
    yield from _methods(view, changing)
    yield from view.found("design")


PRESENTATION = Presentation(
    ChangingExposure,
    topic="design",
    blocks={Panel.AFTER_ESTIMATES: _grid},
    sentences={Passage.METHODS: _methods, Passage.PATIENTS: _changes, Passage.GROUPS: _events},
    reply=Reply("Could immortal time explain the result?", _reply),
)
