"""Under delayed entry, events that came while only a few patients were yet under observation.

A curve is a product over its events, so one death among two at risk halves everything after it, however many join
later. The hazard ratio is hardly touched. The usual cure is to give risks for those still free of the event at a later
time.

Sources:
- R's boot::channing, whose men show it: their Kaplan-Meier curve on the scale of age reaches zero at its second death.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.sizes import fittable
from modelreview.advice.time_at_risk import starting_at
from modelreview.checks.survival import FollowUp
from modelreview.model.horizons import moment, rounded_up
from modelreview.model.incidence import curve_of
from modelreview.model.outcome import Survival

TOPIC = "design"
TITLE = "Patients at risk at the start"

FEW = 10  # at risk
LOST = 0.15  # of a curve, while so few were


def advise(follow_up: FollowUp, answer: Answer) -> Iterator[Finding]:
    design, plan = follow_up.patients, answer.plan
    outcome = design.outcome
    assert isinstance(outcome, Survival)
    if outcome.entry is None or plan.picked_by_outcome or not answer.fit.contrasts:
        return
    exposure = design.variables[answer.fit.contrasts[0].variable]
    groups = [design.values[exposure.name] == value for value in exposure.groups]
    curves = [curve_of(outcome, rows) for rows in groups if rows.any()] or [curve_of(outcome)]
    times, losses = zip(*(curve.thin_start(FEW) for curve in curves), strict=True)
    if max(losses) < LOST:
        return
    later = moment(answer.naming, start := rounded_up(max(times)))
    is_too_late = any(time <= start for time in (*filter(None, [plan.horizon]), *plan.periods))
    paper = (
        f"Because of delayed entry, some events before {later} occurred when {FEW} or fewer in a group were at risk. "
        "The curves and absolute risks depend heavily on those events, and are unreliable."
    )
    yield Finding(
        Level.CHECK if plan.measure else Level.NOTE,
        "The curves and risks rest on a few early patients",
        f"Before {later}, few had come under observation. Events among {FEW} or fewer take "
        f"{words.percent(max(losses))} off one curve, and every later risk inherits that.",
        "Yes, since your answer is taken from those curves."
        if plan.measure
        else f"Not the {answer.effect.name}, but it does change the curves and the absolute risks.",
        ("Choose a later time for the risks or periods in step 2. Then start" if is_too_late else "Start")
        + f" the clock at {later}. Risks then hold for those still free of the event at that time.",
        paper,
        limitation=paper,
        doubt=f"The curves and absolute risks rest on the few patients who were observed before {later}.",
        variables=(plan.entry or plan.outcome,),
        remedies=() if is_too_late else fittable([starting_at(answer.cohort, start, later)], answer.cohort),
    )
