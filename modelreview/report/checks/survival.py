"""Follow-up as it was observed: Kaplan-Meier or cumulative incidence curves, events, medians and risks."""

import math
from collections.abc import Iterator

import numpy as np

from modelreview import words
from modelreview.advice import Answer
from modelreview.advice.weighting import WEIGHTS
from modelreview.checks.risks import Risks
from modelreview.checks.survival import FollowUp
from modelreview.model.horizons import moment
from modelreview.model.incidence import curve_of
from modelreview.model.outcome import Survival
from modelreview.model.terms import Variable
from modelreview.report.answer.method import curve_name
from modelreview.report.answer.scale import event_name
from modelreview.report.blocks import Blocks, Figure, Grid, Paragraph
from modelreview.report.charts import Spec
from modelreview.report.charts.survival import BANDS_UP_TO, survival_chart
from modelreview.report.groups import EVERYONE, groups_of
from modelreview.report.paper.disclosure import has_few_by
from modelreview.report.presentation import Panel, Passage, Presentation
from modelreview.report.view import View, sentences
from modelreview.stats.survival import SAME_TIME, SurvivalCurve

YEARS_ON_AXIS, MOST_ON_AXIS = 2, 120  # follow-up beyond both of these, in years and in its own unit, is drawn in years
NO_CURVES = (
    "There are no survival curves: where patients change group, have several events or cannot be told apart, no "
    "curve gives a patient's risk."
)


def _blocks(view: View, survival: FollowUp | None) -> Blocks:
    if survival is None:
        return [Paragraph(NO_CURVES, "quiet")] if isinstance(view.design.outcome, Survival) else []
    return [*_figures(view, survival), _grid(view, survival)]


def _grid(view: View, survival: FollowUp) -> Grid:
    groups, plan = _curves(view, survival), view.plan
    lines = (groups if len(groups) > 1 else {}) | {EVERYONE: curve_of(_outcome(survival))}
    curves = lines.values()
    columns = {"Group": list(lines), words.capital(view.naming.followed): [f"{len(curve.time):,}" for curve in curves]}
    columns["Events"] = [f"{int(curve.event.sum()):,}" for curve in curves]
    notes = [f"Median follow-up is by the reverse Kaplan-Meier method{', from entry' if _is_entry_late(view) else ''}."]
    if _outcome(survival).weights is not None:
        notes.append("The medians are weighted, and the counts are not.")
    if plan.competing:
        columns["Competing events"] = [f"{_competing(curve):,}" for curve in curves]
    has_risks = not (plan.picked_by_outcome or _are_risks_given(view))
    if has_risks:
        lacking = "too few at risk" if plan.entry else "not followed that far"  # with late entry, more may follow
        risks = [_risk(view, curve, survival.horizon) or lacking for curve in curves]
        columns[f"Risk by {moment(view.naming, survival.horizon)}, {_adjustment(view)}"] = risks
    if not (plan.competing or plan.picked_by_outcome):
        columns["Median time to the event"] = [_median(view, curve) for curve in curves]
        if any(math.isnan(curve.median) for curve in curves):
            notes.append("The median time to the event is not reached where the curve stays above 50%.")
    follow_up = [curve.median_follow_up for curve in curves]
    columns["Median follow-up"] = list(map(view.naming.time, follow_up))
    if any(map(math.isnan, follow_up)):
        notes.append("Median follow-up is not reached where events ended most patients' follow-up.")
    if _has_intervals(view) and has_risks:
        notes.append("Brackets hold the 95% confidence interval.")
    return Grid.of_columns("Events and follow-up", columns, sentences(*notes))


def _are_risks_given(view: View) -> bool:
    """Whether the absolute risks are read off these same curves. One risk must not be shown with two intervals."""
    risks = view.review.evidence.get(Risks)
    is_plain = len(view.design.terms) == 1 and not view.plan.strata
    return is_plain and risks is not None and any(risk.source == "curves" for risk in risks.comparisons)


def _competing(curve: SurvivalCurve) -> int:
    return 0 if curve.competing is None else int(curve.competing.sum())


def _has_intervals(view: View) -> bool:
    """Those of a curve take every patient as independent, and as one patient."""
    plan = view.plan
    return view.design.outcome.weights is None and (plan.cluster in (None, plan.patient) and plan.row_is != "visit")


def _risk(view: View, curve: SurvivalCurve, horizon: float, lead: str = "") -> str:
    """Empty where the curve cannot say."""
    if not curve.reaches(horizon) or curve.empties_at < horizon:
        return ""
    risk, low, high = (words.fixed(100 * each[0], 1) for each in curve.risk_at(np.array([horizon * (1 + SAME_TIME)])))
    return f"{risk}% ({lead}{low} to {high})" if _has_intervals(view) and low != high else f"{risk}%"


def _median(view: View, curve: SurvivalCurve) -> str:
    return "not estimable" if curve.median >= curve.empties_at else view.naming.time(curve.median)


def _counted_from(view: View) -> str:
    """With late entry, a time to the event is on another clock than the follow-up beside it."""
    if not view.plan.entry or view.plan.row_is == "interval":
        return ""
    return f", counted from {view.plan.time_origin or 'time zero'} and not from entry"


def _figures(view: View, survival: FollowUp) -> Iterator[Figure]:
    if view.plan.picked_by_outcome:  # the curves would show risks that the study itself set
        return
    if view.counts.below and view.counts.hides(*(int(curve.event.sum()) for curve in _curves(view, survival).values())):
        return
    naming, event, variable = view.naming, event_name(view.answer), _split_by(view, survival)
    kind = f"Cumulative incidence of {event}" if view.plan.competing else "Kaplan-Meier curves"

    def spec() -> Spec:
        curves, title = _curves(view, survival), time_title(view.answer)
        if naming.per_year and survival.longest > max(YEARS_ON_AXIS * naming.per_year, MOST_ON_AXIS):
            curves = {name: curve.in_units_of(naming.per_year) for name, curve in curves.items()}
            title = time_title(view.answer, "years")
        share = kind if view.plan.competing else "Survival" if event == "death" else f"Free of {event}"
        return survival_chart(
            curves, title, share, public=view.public, counts=view.counts, with_bands=_has_intervals(view)
        )

    title = f"{kind} by {variable.phrase if variable else 'predicted risk'}"
    yield Figure("survival", title, spec, _reading(view, survival), _shows(view, survival))


def _reading(view: View, survival: FollowUp) -> str:
    outcome, is_banded = _outcome(survival), _has_intervals(view) and len(_curves(view, survival)) <= BANDS_UP_TO
    if view.public:
        return sentences(
            f"{curve_name(view.answer)} estimates, {_adjustment(view)}, with the numbers at risk.",
            "Shading is the pointwise 95% confidence interval." if is_banded else "",
            f"To protect small counts, each step holds at least {below} events, the curves stop early, and the numbers "
            f"at risk after the start are rounded to the nearest {below}."
            if (below := view.counts.below)
            else "",
            "Entry was delayed." if outcome.entry is not None else "",
            "The numbers at risk are not weighted." if outcome.weights is not None else "",
        )
    return sentences(
        "Each curve is the share of the group that has had the event by that time (the Aalen-Johansen estimate). "
        "Those with a competing event can never have it, so the curves need not rise to 100%."
        if view.plan.competing
        else "Each curve steps down as events happen, so a higher curve is a group with later events.",
        "Shading is the 95% confidence interval." if is_banded else "",
        f"The curves are {_adjustment(view)}, and are unsteady where few remain at risk.",
        "Each patient counts only from the time of entry." if outcome.entry is not None else "",
        "The numbers at risk are not weighted." if outcome.weights is not None else "",
        "A tick marks a patient whose follow-up ended with no event (censored), where there is room.",
    )


def _adjustment(view: View) -> str:
    if view.design.weighting:
        return f"adjusted by {WEIGHTS[view.plan.adjustment]}"
    return "unadjusted" if view.design.outcome.weights is None else "weighted but unadjusted"


def _shows(view: View, survival: FollowUp) -> str:
    rivals = f", and {survival.competing:,} a competing event" if view.plan.competing else ""
    counts = f"Of {survival.patients.size:,} {view.naming.followed}, {survival.events:,} had the event{rivals}."
    if _has_few(view, survival):
        counts = ""
    if (variable := _split_by(view, survival)) and (imputed := int(survival.patients.is_imputed(variable.name).sum())):
        counts += f" The curves leave out the {view.counts.sum(imputed)} with no recorded value of {variable.phrase}."
    if view.public:
        return counts.strip()
    median = "" if view.plan.competing else _median(view, curve_of(_outcome(survival)))
    follow_up, ranks = survival.median_follow_up, not (math.isnan(survival.concordance) or view.plan.measure)
    middle = "The median" if _outcome(survival).weights is None else "The weighted median"
    return sentences(
        counts,
        f"{middle} time to it was {median}{_counted_from(view)}." if median else "",
        "" if math.isnan(follow_up) else f"{middle} follow-up was {view.naming.time(follow_up)}.",
        "Of two patients, the model gives the higher risk to the one with the earlier event "
        f"{words.percent(survival.concordance)} of the time (concordance {words.short_of_one(survival.concordance)})."
        if ranks
        else "",
        f"{words.listing(survival.other_statuses)} count alike, as censored." if survival.other_statuses[1:] else "",
    )


def _has_few(view: View, survival: FollowUp) -> bool:
    """With the event, with a competing one, or with neither."""
    ended = survival.events, survival.competing
    return view.counts.hides(*ended, survival.patients.size - sum(ended))


def time_title(answer: Answer, unit: str | None = None) -> str:
    name = unit or answer.naming.time_unit or answer.label(answer.plan.time or "")
    return f"{'Time' if answer.plan.entry else 'Follow-up'} ({name})"


def _outcome(survival: FollowUp) -> Survival:
    outcome = survival.patients.outcome
    assert isinstance(outcome, Survival)
    return outcome


def _split_by(view: View, survival: FollowUp) -> Variable | None:
    contrasts = view.review.fit.contrasts
    return survival.patients.variables[contrasts[0].variable] if contrasts else None


def _curves(view: View, survival: FollowUp) -> dict[str, SurvivalCurve]:
    """A patient whose group was imputed is in none."""
    design, variable = survival.patients, _split_by(view, survival)
    values = design.values[variable.name] if variable else view.review.fit.ranking
    recorded = np.flatnonzero(design.cells(variable.name).notna()) if variable else np.arange(design.size)
    groups = groups_of(view.naming, variable, values[recorded]).items()
    return {name: curve_of(_outcome(survival), recorded[rows]) for name, rows in groups if rows.any()}


def _in_groups(view: View, survival: FollowUp) -> dict[str, SurvivalCurve]:
    """By the words that follow a group's figure, the reference last. Empty if the exposure has no groups."""
    variable, curves = _split_by(view, survival), _curves(view, survival)
    if not variable or len(curves) != len(variable.groups):
        return {}
    names = (f" in {view.naming.group(variable.name, variable.level(group))}" for group in variable.groups)
    reference, *others = zip(names, curves.values(), strict=True)
    return dict([*others, reference])


def _median_of_each_arm(view: View, survival: FollowUp) -> Iterator[str]:
    if not view.answer.compares_randomised_arms or view.plan.competing or view.plan.entry or view.design.weighting:
        return
    arms = _in_groups(view, survival)
    if view.counts.hides(*(int(curve.event.sum()) for curve in arms.values())):
        return
    if any(curve.median < curve.empties_at for curve in arms.values()):
        medians = words.listing((_median(view, curve) + arm for arm, curve in arms.items()), len(arms))
        yield f"The median time to {event_name(view.answer)} was {medians}."


def _is_entry_late(view: View) -> bool:
    return bool(view.plan.entry) and view.plan.row_is != "interval"


def _medians(view: View, survival: FollowUp) -> Iterator[str]:
    median = "median" if _outcome(survival).weights is None else "weighted median"
    if not math.isnan(length := survival.median_follow_up):
        what = f"{words.capital(median)} follow-up{' from entry' if _is_entry_late(view) else ''}"
        yield f"{what}, by the reverse Kaplan-Meier method, was {view.naming.time(length)}."
    curve, event = curve_of(_outcome(survival)), event_name(view.answer)
    if by_arm := list(_median_of_each_arm(view, survival)):
        yield from by_arm
    elif survival.median_survival < curve.empties_at and not (view.plan.picked_by_outcome or view.design.weighting):
        yield f"The {median} time to {event} was {view.naming.time(survival.median_survival)}{_counted_from(view)}."
    if view.plan.competing and not _has_few(view, survival):
        rivals = rival_names(view)
        yield f"Follow-up ended in {event} for {survival.events:,}, and in {rivals} for {survival.competing:,}."


def rival_names(view: View) -> str:
    return words.listing(dict.fromkeys(map(view.naming.status, view.plan.competing)), last="or")


def _incidence(view: View, survival: FollowUp) -> Iterator[str]:
    """In each group, the reference last. Where the answer is a risk, its own sentence gives them."""
    if not view.plan.competing or view.plan.picked_by_outcome or view.plan.measure:
        return
    if has_few_by(view.review, survival.patients, survival.horizon):
        return
    variable, named = _split_by(view, survival), _in_groups(view, survival) or {"": curve_of(_outcome(survival))}
    risks = {group: _risk(view, curve, survival.horizon, "95% CI ") for group, curve in named.items()}
    if figures := words.listing(risk + group for group, risk in risks.items() if risk):
        weighted = "" if view.design.outcome.weights is None else "weighted "
        yield (
            f"With {rival_names(view)} as a competing event, the {weighted}cumulative incidence of "
            f"{event_name(view.answer)} at {moment(view.naming, survival.horizon)} was {figures}{view.see('survival')}."
        )
        if variable and len(named) > 1 and (imputed := int(survival.patients.is_imputed(variable.name).sum())):
            yield f"These figures leave out the {view.counts.sum(imputed)} with no recorded value of {variable.phrase}."


PRESENTATION = Presentation(
    FollowUp,
    blocks={Panel.AFTER_ESTIMATES: _blocks, Panel.MAIN: _figures, Panel.OVERALL_FIT: _figures},
    sentences={Passage.PATIENTS: _medians, Passage.GROUPS: _incidence},
)
