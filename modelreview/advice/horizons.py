"""The remedies that make the answer a risk or a restricted mean, which need no steady hazard ratio."""

from functools import partial

from modelreview.advice.answer import Answer
from modelreview.advice.finding import NamedTime, Remedy
from modelreview.model.horizons import moment, usual_horizon
from modelreview.model.incidence import ToHorizon, follows_each_patient_in_one_row
from modelreview.plan import Measure

OFFERED: dict[Measure, tuple[str, str]] = {  # on the button, and in the paper
    "risk_difference": ("Compare the risks at a time that I name", "the risks at"),
    "rmst_difference": ("Compare the average time free of the event", "restricted mean survival up to"),
}


def at_a_horizon(answer: Answer) -> tuple[Remedy, ...]:
    """They suggest the plan's horizon, or a round one. There are none where the plan would be refused."""
    plan, design = answer.plan, answer.fit.design
    compares_groups = plan.purpose == "effect" and all(design.variables[name].groups for name in plan.exposures)
    if plan.measure or plan.picked_by_outcome or not (compares_groups and follows_each_patient_in_one_row(design)):
        return ()
    horizon = plan.horizon or usual_horizon(design)
    if all(map(ToHorizon(answer.analysis.fit, horizon).obstacle, answer.fit.contrasts)):
        return ()
    suited = (measure for measure in OFFERED if not (plan.competing and measure == "rmst_difference"))
    return tuple(_remedy(answer, measure, horizon) for measure in suited)


def earlier_horizon(answer: Answer, horizon: float) -> Remedy:
    asked = NamedTime(_question(answer), horizon, partial(earlier_horizon, answer))
    return Remedy(
        "Choose an earlier time", f"gave risks at {moment(answer.naming, horizon)}", {"horizon": horizon}, asked
    )


def _question(answer: Answer) -> str:
    unit = answer.naming.time_unit or "in the unit of the follow-up"
    return f"Up to what time ({unit})? Choose one that matters to patients."


def _remedy(answer: Answer, measure: Measure, horizon: float) -> Remedy:
    label, compared = OFFERED[measure]
    by_cause = {"family": "cox"} if answer.plan.competing else {}
    return Remedy(
        label,
        f"compared {compared} {moment(answer.naming, horizon)} in place of the hazards",
        {"measure": measure, "horizon": horizon, "important_difference": None} | by_cause,
        NamedTime(_question(answer), horizon, partial(_remedy, answer, measure)),
    )
