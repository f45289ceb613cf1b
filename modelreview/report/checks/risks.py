"""Absolute risks beside an odds ratio or a hazard ratio, and how a standardised answer was made."""

import math
from collections.abc import Iterator
from itertools import groupby

from modelreview import words
from modelreview.advice.weighting import POPULATION
from modelreview.checks.risks import Risk, Risks
from modelreview.model.contrasts import Estimate
from modelreview.model.horizons import moment
from modelreview.model.outcome import Survival
from modelreview.report.answer.method import curve_name, is_at_horizon
from modelreview.report.answer.scale import event_name
from modelreview.report.blocks import Blocks, Grid, Heading, Paragraph
from modelreview.report.paper.disclosure import has_few_by, withheld_estimates
from modelreview.report.presentation import Panel, Passage, Presentation
from modelreview.report.view import View, sentences

SMALL_DIFFERENCE = 0.05
MOST_IN_TEXT = 3  # comparisons; the table has them all
LATE = 0.1  # of the horizon; if nobody joined earlier, a risk is not from time zero
OWN_BASELINES = "Each group has its own baseline hazard here, so the ratio of risks can be far from the hazard ratio."


def _blocks(view: View, risks: Risks | None) -> Blocks:
    if risks is None:
        has_risks = view.design.outcome.event is not None and view.review.fit.contrasts
        text = "Absolute risks are not shown: where patients are picked by their outcome, the study sets the risk."
        return [Paragraph(text, "quiet")] if has_risks and view.plan.picked_by_outcome else []
    if not risks.comparisons:
        return [Paragraph(f"Absolute risks are not shown, because {risks.obstacle}.", "quiet")]
    first, effect = risks.comparisons[0], view.review.fit.effect.name
    (low, high), share = _groups(view, first), view.plan.risk_name
    # Whole percentages would double a difference of half a point.
    is_small = abs(first.difference.estimate) < SMALL_DIFFERENCE
    at_low, at_high = (
        _figures(each, 100, _decimals(first), "%")[0] if is_small else words.percent(each.estimate)
        for each in (first.at_low, first.at_high)
    )
    summary = sentences(
        "" if view.plan.measure else f"{'An' if first.source == 'odds' else 'A'} {effect} is not a ratio of {share}s.",
        f"The {share} of {event_name(view.answer)}{_by(view, risks)} is {at_high} {high}, and {at_low} {low}.",
        "We chose that time. You can name your own in step 2." if risks.horizon and not view.plan.horizon else "",
        "This assumes that patients were not sampled by outcome: in a case-control study, ignore it."
        if view.plan.sampling is None
        else "",
    )
    return [Heading(words.capital(_absolute(view)), 3), Paragraph(summary), _grid(view, risks, "")]


def _absolute(view: View) -> str:
    return "absolute risks" if view.plan.risk_name == "risk" else f"{view.plan.risk_name}s"


def _for_the_paper(view: View, risks: Risks) -> Iterator[Grid]:
    mean_time = ", and restricted mean survival" if view.plan.measure == "rmst_difference" else ""
    if _published(view, risks) and (view.plan.measure or risks.comparisons[1:]):
        yield _grid(
            view,
            risks,
            f"{words.capital(view.plan.risk_name)} of {event_name(view.answer)}{_by(view, risks)}{mean_time}",
        )


def _published(view: View, risks: Risks) -> tuple[Risk, ...]:
    is_withheld = withheld_estimates(view.review) or has_few_by(view.review, view.design, risks.horizon)
    return () if is_withheld else risks.comparisons


def _by(view: View, risks: Risks) -> str:
    return f" by {moment(view.naming, risks.horizon)}" if risks.horizon else ""


def _groups(view: View, risk: Risk) -> tuple[str, str]:
    """To follow a risk: "in the placebo group", "with age at 56 years"."""
    variable = view.design.variables[risk.variable]
    low, high = (
        f"in {view.naming.group(variable.name, variable.level(value))}"
        if variable.groups
        else f"with {variable.phrase} at {variable.roughly(value)}"
        for value in (risk.contrast.low, risk.contrast.high)
    )
    return low, high


def _grid(view: View, risks: Risks, caption: str) -> Grid:
    rows = tuple(dict.fromkeys(row for risk in risks.comparisons for row in _rows(view, risks, risk)))
    sources = {risk.source for risk in risks.comparisons}
    fate = "extrapolated" if "proportional" in sources else "not given"
    note = sentences(
        f"The figures come from {curve_name(view.answer)} curves." if "curves" in sources else "",
        "" if _is_observed(view) else f"Each is the average predicted for {_population(view)}, if all had that value.",
        "They assume proportional hazards for the exposure." if "proportional" in sources else "",
        OWN_BASELINES if "own_baselines" in sources and not view.plan.measure else "",
        f"Some are {fate}, because {risks.obstacle}." if risks.obstacle else "",
        "They allow for competing events." if view.plan.competing else "",
    )
    return Grid(caption, ("Measure", "Estimate", "95% CI"), rows, note, "risks")


def _versus(view: View, risk: Risk) -> str:
    return f"{view.answer.label(risk.variable)} ({words.lower(risk.high)} vs {words.lower(risk.low)})"


def _rows(view: View, risks: Risks, risk: Risk) -> Iterator[tuple[str, str, str]]:
    groups, by, decimals = _groups(view, risk), _by(view, risks), _decimals(risk)
    versus, title = _versus(view, risk), words.capital(view.plan.risk_name)
    for group, time in zip(groups, risk.mean_times, strict=False):
        assert risks.horizon
        name = f"Mean time free of the event up to {moment(view.naming, risks.horizon)} {group}"
        yield name, view.answer.value(time), view.answer.interval(time)
    for group, share in zip(groups, (risk.at_low, risk.at_high), strict=True):
        yield f"{title}{by} {group}", *_figures(share, 100, decimals, "%")
    yield f"{title} difference for {versus}", *_figures(risk.difference, 100, decimals, "percentage points")
    yield f"{title} ratio for {versus}", *_figures(risk.ratio, 1, None)


def _decimals(risk: Risk) -> int:
    smallest = min(filter(None, [risk.at_low.estimate, risk.at_high.estimate]), default=0)
    return max(1, min(words.decimals_for(100 * smallest, 2), 4))


def _figures(estimate: Estimate, factor: float, places: int | None, unit: str = "") -> tuple[str, str]:
    """The value and its interval. A risk of none or all has no interval, and none has no ratio."""
    if not estimate.exists:
        return "not estimable", ""
    figures = (factor * x for x in (estimate.estimate, estimate.ci_low, estimate.ci_high))
    value, low, high = (
        words.number(x, 3 if x >= 0.99 else 2) if places is None else words.fixed(x, places) for x in figures
    )
    return words.with_unit(value, unit), f"{low} to {high}" if math.isfinite(estimate.ci_low) else ""


def _population(view: View) -> str:
    """To which risks are standardised."""
    if view.design.weighting:
        return POPULATION[view.plan.adjustment]
    if view.plan.is_survey:
        return "the population that the survey represents"
    return f"the {view.naming.followed} analysed"


def _is_observed(view: View) -> bool:
    """With nothing to standardise over, a risk is simply each group's own, unless the fit shrinks or reweights it."""
    first, *others = view.design.variables.values()
    is_altered = view.plan.penalty or view.plan.correlation == "exchangeable"
    is_from_curves = isinstance(view.design.outcome, Survival)
    return bool(first.groups) and not (others or view.plan.strata) and (is_from_curves or not is_altered)


def _methods(view: View, risks: Risks) -> Iterator[str]:
    yield from _how_found(view, risks)
    if any(risk.is_from_limits for risk in _published(view, risks)):
        yield "Near 0 or 100%, the interval of a difference combined the two groups' own limits, by Newcombe's method."


def _how_found(view: View, risks: Risks) -> Iterator[str]:
    described = risks.comparisons if view.plan.measure else _published(view, risks)
    sources, population = {risk.source for risk in described}, _population(view)
    if "odds" in sources and _is_observed(view):
        yield f"Intervals for {_absolute(view)}, their difference and their ratio were by the delta method."
    elif "odds" in sources:
        yield f"{words.capital(_absolute(view))} were standardised to {population}, with intervals by the delta method."
    if not (sources and risks.horizon):
        return
    when, outcome = moment(view.naming, risks.horizon), view.design.outcome
    what = f"Risks at {when}"
    if view.plan.measure == "rmst_difference":
        what = f"Restricted mean survival up to {when} (the area under the survival curve) and the risks at that time"
    if not view.plan.horizon:
        what += ", a time that the software chose from the times of follow-up and of the events,"
    if "curves" in sources:
        within = f" within each stratum, and averaged over {population}" if view.plan.strata else ""
        weighted = "" if outcome.weights is None else "weighted "
        yield f"{what} were taken from each group's {weighted}{curve_name(view.answer)} curve{within}."
    models = "cause-specific Cox models for the event and its competitors" if view.plan.competing else "a Cox model"
    if "own_baselines" in sources:
        yield (
            f"{what} were standardised to {population}, from {models} with a separate baseline hazard for each "
            "group, so that proportional hazards were assumed for the covariates only."
        )
    if "proportional" in sources:
        yield f"{what} were standardised to {population}, from {models} that assumed proportional hazards."
        if risks.obstacle:
            yield f"That was needed because {risks.obstacle}."
    if isinstance(outcome, Survival) and outcome.entry is not None:
        yield "They allow for delayed entry, and hold for those who were free of the event when observation began."
    yield "Their standard errors came from influence functions (the infinitesimal jackknife)."


def _in_each_group(view: View, risks: Risks, *compared: Risk, mean_time: bool = False) -> str:
    """Without its full stop. The comparisons share their reference group, which comes last."""
    kind, decimals = "" if _is_observed(view) else "standardised ", max(map(_decimals, compared))
    if mean_time and risks.horizon:
        what = f"restricted mean survival up to {moment(view.naming, risks.horizon)}"
        values = [[*map(view.answer.value, risk.mean_times)] for risk in compared]
    else:
        what = f"{view.plan.risk_name} of {event_name(view.answer)}{_by(view, risks)}"
        values = [[_figures(share, 100, decimals, "%")[0] for share in (r.at_low, r.at_high)] for r in compared]
    others = (f"{high} {_groups(view, risk)[1]}" for risk, (_, high) in zip(compared, values, strict=True))
    return f"The {kind}{what} was {words.listing([*others, f'{values[0][0]} {_groups(view, compared[0])[0]}'])}"


def _behind_the_answer(view: View, risks: Risks) -> Iterator[str]:
    """At a horizon, these say more than rates do."""
    given = _published(view, risks)[:MOST_IN_TEXT] if is_at_horizon(view.answer) else ()
    for _, compared in groupby(given, lambda risk: (risk.variable, risk.low)):
        text = _in_each_group(view, risks, *compared, mean_time=view.plan.measure == "rmst_difference")
        yield f"{text}{view.see('risks', 'survival')}."


def _results(view: View, risks: Risks) -> Iterator[str]:
    # The sentences before the estimate have given each group's risk if it was observed, or is the answer.
    is_given = _is_observed(view) and (not risks.horizon or bool(view.plan.competing))
    is_given = (is_given or is_at_horizon(view.answer)) and view.plan.measure != "rmst_difference"
    cited = f"; {view.cited['risks']}" if "risks" in view.cited and not is_at_horizon(view.answer) else ""
    other = "ratio" if view.plan.measure == "risk_difference" else "difference"
    for risk in _published(view, risks)[:MOST_IN_TEXT]:
        value, interval = _figures(risk.difference, 100, _decimals(risk), "percentage points")
        if view.plan.measure == "risk_difference":
            value, interval = _figures(risk.ratio, 1, None)
        if not is_given:
            beside = f", a {other} of {value} (95% CI {interval}{cited})" if interval else ""
            yield f"{_in_each_group(view, risks, risk)}{beside}."
        elif interval:
            versus = f" for {_versus(view, risk)}" if risks.comparisons[1:] else ""
            yield f"The {view.plan.risk_name} {other}{_by(view, risks)}{versus} was {value} (95% CI {interval}{cited})."
    outcome = view.design.outcome
    first = float(outcome.entry.min()) if isinstance(outcome, Survival) and outcome.entry is not None else 0
    if risks.horizon and first > LATE * risks.horizon and _published(view, risks):
        since = moment(view.naming, round(first, words.decimals_for(first, 2)))  # it is one patient's, so roughly
        yield f"Risks and medians are for those who were free of the event at about {since}, when observation began."
    if risks.horizon and not view.plan.horizon and _published(view, risks):  # or it would pass for a planned test
        yield "That time was not chosen in advance."


PRESENTATION = Presentation(
    Risks,
    blocks={Panel.AFTER_ESTIMATES: _blocks, Panel.MAIN: _for_the_paper},
    sentences={Passage.METHODS: _methods, Passage.GROUPS: _behind_the_answer, Passage.RESULTS: _results},
    is_extra=lambda view: not view.plan.measure,
)
