"""The changes to a plan that give a study's visits their proper part. The wizard and the cards both make them."""

from dataclasses import replace
from typing import Any

from modelreview.advice.finding import Remedy
from modelreview.cohort import Cohort, is_categorical
from modelreview.decisions import BaselineVisit
from modelreview.structure.visits import Visits, in_order_of_time
from modelreview.worksheet.values import as_planned


def as_baseline(cohort: Cohort, visits: Visits) -> Remedy:
    """With one later visit, each patient is left with one row, and the model is an analysis of covariance."""
    assert visits.first_row
    plan, table, patient = cohort.plan, cohort.table, visits.patient
    name = _baseline_name(cohort)
    value = as_planned(table.frame.at[visits.first_row, visits.column])
    decision = BaselineVisit(patient=patient, visit=visits.column, value=value, measurement=plan.outcome, name=name)
    fields = _adjusting(cohort, name)
    if visits.count == 2:
        fields = plan.dropping([visits.column]) | fields
        fields["covariates"] = tuple(each for each in fields["covariates"] if each != visits.column)
        fields |= {"repeated": False, "row_is": "patient"}
        fields |= {"cluster": None, "correlation": "independent"} if plan.cluster == patient else {}
    elif visits.column not in plan.predictors:
        fields["covariates"] += (visits.column,)
        fields |= _as_categories(cohort, visits)
    summary = f"adjusted for baseline {table.column(plan.outcome).phrase}"
    if visits.column in fields["covariates"] and visits.column not in plan.covariates:
        summary += f" and for {table.column(visits.column).phrase}"
    return Remedy("Use the first visit as the baseline", summary, fields, makes=decision)


def own_baseline(cohort: Cohort) -> Remedy | None:
    """Where the baseline visit was set aside for another outcome, and this one was measured there too."""
    plan, frame = cohort.plan, cohort.table.frame
    other = next((d for d in plan.decisions if isinstance(d, BaselineVisit) and d.is_applied), None)
    if not other or plan.time or plan.baselines_of(plan.outcome) or other.patient not in frame:
        return None
    recorded = any(frame[plan.outcome][step.lost].notna().any() for step in cohort.flow if step.kind == "baseline")
    if not recorded or frame[plan.outcome].groupby(frame[other.patient], observed=True).nunique().max() < 2:
        return None
    decision = other.but(measurement=plan.outcome, name=_baseline_name(cohort), reason="", after_results=False)
    return replace(_adjusted_for(cohort, decision.name), makes=decision)


def unused_baseline(cohort: Cohort) -> Remedy | None:
    """Where this outcome's baseline has its column, and that is not in the model."""
    own = cohort.plan.baselines.get(cohort.plan.outcome)
    if not own or own in cohort.plan.predictors:
        return None
    return _adjusted_for(cohort, own)


def _adjusted_for(cohort: Cohort, baseline: str) -> Remedy:
    said = f"for baseline {cohort.table.column(cohort.plan.outcome).phrase}"
    return Remedy(f"Adjust {said}", f"adjusted {said}", _adjusting(cohort, baseline))


def _baseline_name(cohort: Cohort) -> str:
    return cohort.table.unused_name(f"baseline {cohort.plan.outcome}", "{} ({})")


def _adjusting(cohort: Cohort, baseline: str) -> dict[str, Any]:
    plan = cohort.plan
    logged = {"transforms": plan.transforms | {baseline: "log"}} if plan.outcome in plan.transforms else {}
    return {"covariates": (*plan.covariates, baseline), **logged}


def at_each_visit(cohort: Cohort, visits: Visits) -> Remedy:
    plan, name, label = cohort.plan, visits.column, cohort.table.column(visits.column).phrase
    fields = _as_categories(cohort, visits) | {
        "covariates": tuple(dict.fromkeys([*plan.covariates, name])),
        "interactions": (*plan.interactions, (plan.exposures[0], name)),
        "transforms": {each: kind for each, kind in plan.transforms.items() if each != name},
    }
    return Remedy(f"Give the effect for each {label}", f"estimated the effect separately for each {label}", fields)


def _as_categories(cohort: Cohort, visits: Visits) -> dict[str, Any]:
    """Named visits keep their order in time, or week 12 would come before week 4."""
    plan, name = cohort.plan, visits.column
    if cohort.table.column(name).kind == "text" and name not in plan.order:
        return {"order": plan.order | {name: tuple(in_order_of_time(cohort, visits))}}
    return {} if is_categorical(cohort.table, plan, name) else {"categorical": (*plan.categorical, name)}
