"""A model other than the logistic, in patients who were chosen as cases and controls.

Such a study sets its own share of cases. An odds ratio survives that. A ratio of hazards, rates or risks is
biased, and the rates are too high, unless weights restore those who were not sampled, as in a case-cohort study.
Another outcome of the same patients is biased too, if it and the exposure both go with being a case.

Sources:
- R's help page survival::cch. A case-cohort sample needs an estimator of its own, and not the ordinary Cox model.
"""

from collections.abc import Iterator

from modelreview.advice import Answer, Finding, Level, Remedy
from modelreview.advice.sizes import fittable
from modelreview.model.outcome import Binary
from modelreview.plan import strata_as_covariates

TOPIC = "design"
TITLE = "Patients chosen by their outcome"


def advise(answer: Answer) -> Iterator[Finding]:
    plan, outcome = answer.plan, answer.fit.design.outcome
    if plan.sampling != "case_control" or plan.weights or not answer.fit.contrasts or isinstance(outcome, Binary):
        return
    is_yes_or_no = outcome.event is not None or answer.cohort.cells(plan.outcome).nunique() == 2
    yield _of_the_cases(answer) if is_yes_or_no else _of_another_outcome(answer)


def _of_the_cases(answer: Answer) -> Finding:
    effect = answer.effect.name
    return Finding(
        Level.FIX,
        f"Cases and controls cannot give a {effect}",
        "You said that patients were chosen by their outcome. The study then sets how often the event happens, and "
        f"a {effect} rests on that.",
        f"Yes, if this is the outcome by which they were chosen. The {effect} is biased, and any rates or risks "
        "are too high.",
        "Use logistic regression, whose odds ratio still holds. If the controls are a known share of a cohort, "
        "describe the study as a survey instead, with a weight of 1 for a case and 10 for a control if one in ten was "
        "sampled. If each case has its own controls, say that the study is matched.",
        limitation=f"Patients were sampled by outcome, and the analysis did not allow for that. The {effect} may be "
        "biased, and the rates or risks do not describe any population.",
        variables=(answer.plan.outcome,),
        remedies=fittable([_as_odds(answer)], answer.cohort),
    )


def _as_odds(answer: Answer) -> Remedy:
    plan = answer.plan
    fields = plan.without_outcome() | {"family": "logistic", "event": plan.event}
    fields |= strata_as_covariates(dict(plan), plan.strata)
    changed = {name: value for name, value in fields.items() if value != getattr(plan, name)}
    return Remedy("Compare cases with controls by odds ratios", "used logistic regression", changed)


def _of_another_outcome(answer: Answer) -> Finding:
    """To compare a measurement between the cases and the controls is sound."""
    variables = answer.fit.design.variables
    pairs = [name for name in answer.plan.exposures if name in variables and len(variables[name].groups) == 2]
    unless = f"Not if {answer.labels(pairs)} is what makes a patient a case. Otherwise it" if pairs else "It"
    limitation = "Patients were sampled as cases and controls, so the association may not hold in the population."
    return Finding(
        Level.NOTE,
        "Cases are commoner here than in the population",
        f"You said that patients were chosen as cases and controls, but the model is of {answer.outcome}.",
        f"{unless} may, if both the exposure and {answer.outcome} go with being a case.",
        "Unless you are comparing cases with controls, repeat the analysis in the controls alone.",
        "" if pairs else limitation,
        variables=(answer.plan.outcome,),
        doubt="" if pairs else "We assumed that the association is the same as in the population.",
    )
