"""How the model changes once its results have been seen, and the words that put each change on record."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from modelreview import words
from modelreview.cohort import is_categorical, select
from modelreview.cohort.naming import Naming
from modelreview.cohort.outcome import event_level
from modelreview.decisions import Reshaping, VisitsToRows
from modelreview.errors import ReviewError
from modelreview.estimators import FAMILIES
from modelreview.model.horizons import moment
from modelreview.plan import OF_THE_OUTCOME, SOLE_ROLES, Plan
from modelreview.provenance.undo import RESTED_ON_IT
from modelreview.tables import Table
from modelreview.ui import draft as drafts
from modelreview.ui.draft import Draft
from modelreview.worksheet import Worksheet

PURPOSES = {"effect": "estimating an effect", "prediction": "prediction", "exploration": "exploration"}
OF_THE_QUESTION = {"purpose", "outcome", "time", "exposures", "covariates"}
ASKED_AGAIN = (*OF_THE_OUTCOME, "measured_later", "exposure_varies")
ANOTHER_COLUMN = "Put another column in its place in step 2, and then undo this."
ONE_VISIT = "To analyse a single visit, keep this layout and choose “Keep one row for each patient” in step 1."
CURVES = {None: "a straight line", "spline": "a spline", "quadratic": "a quadratic curve", "log": "a log scale"}
CHOICES: dict[str, dict[str | None, str]] = {
    "correlation": {
        "independent": "allowed for any clusters in the standard errors alone",
        "exchangeable": "used generalised estimating equations",
        "random_intercept": "used a mixed model with a random intercept",
    },
    "measure": {
        None: "gave the model's own measure as the answer",
        "risk_ratio": "gave the ratio of {shares} as the answer",
        "risk_difference": "gave the difference in {shares} as the answer",
        "rmst_difference": "gave the difference in restricted mean survival as the answer",
    },
    "adjustment": {
        "regression": "adjusted by regression",
        "ipw": "adjusted by inverse probability weighting",
        "overlap": "adjusted by overlap weighting",
    },
    "missing": {"complete": "analysed the complete rows", "impute": "used multiple imputation"},
}


def differences(table: Table, old: Plan, new: Plan) -> tuple[Draft, Draft]:
    """The fields that differ: those that describe the study, and those that change the model."""
    changed = {
        name: value
        for name, value in drafts.draft_of(new).items()
        if _compared(name, value) != _compared(name, getattr(old, name))
    }
    free = set(drafts.DESCRIPTIONS)
    if "event" in changed and old.event is None:  # to confirm the event that was assumed changes nothing
        cohort = select(table, old)
        column, cells = cohort.table.column(old.outcome), cohort.cells(old.outcome)
        with suppress(ReviewError):
            if new.outcome == old.outcome and event_level(column, cells, None) == event_level(column, cells, new.event):
                free.add("event")
    if "steps" in changed:  # a step also turns labelled codes into a number
        labelled, restepped = select(table, old).table, old.but(steps=new.steps)
        if any(is_categorical(labelled, old, n) != is_categorical(labelled, restepped, n) for n in old.predictors):
            free.remove("steps")
    if changed.keys() & OF_THE_QUESTION:  # a blank or a "no" goes with the change, and so is undone with it
        free -= {name for name, value in changed.items() if name in ASKED_AGAIN and not value}
    return {n: v for n, v in changed.items() if n in free}, {n: v for n, v in changed.items() if n not in free}


def restates(old: Plan, new: Plan) -> bool:
    """Whether the new references only turn comparisons round. A penalty shrinks towards the reference."""
    names = {name for name, _ in old.reference.items() ^ new.reference.items()}
    is_coded_alike = all((name in old.categorical) == (name in new.categorical) for name in names)
    return is_coded_alike and names <= {*old.predictors} & {*new.predictors} and new.penalty in (None, "firth")


def summary(table: Table, old: Plan, new: Plan) -> str:
    """The change of model, to be read after "we"."""

    def label(name: str) -> str:
        return table.column(name).phrase

    def gained(field: str, first: Plan = old, second: Plan = new) -> list[Any]:
        return [item for item in getattr(second, field) if item not in getattr(first, field)]

    def altered(field: str) -> Mapping[str, Any]:
        before, after = getattr(old, field), getattr(new, field)
        return {name: after.get(name) for name in before | after if before.get(name) != after.get(name)}

    said = []
    kept = [name for name in new.variables if name in old.variables]
    if new.purpose != old.purpose:
        said.append(f"changed the purpose to {PURPOSES[new.purpose]}")
    for field, role in (SOLE_ROLES | {"survey_strata": "survey's strata"}).items():
        if (name := getattr(new, field)) != getattr(old, field):
            said.append(f"changed the {role} to {label(name)}" if name else f"used no {role}")
    if new.exposures and set(new.exposures) != set(old.exposures):
        said.append(f"changed the exposure to {words.listing(map(label, new.exposures))}")
    elif new.exposures and new.exposures[0] != old.exposures[0]:
        said.append(f"made {label(new.exposures[0])} the first exposure")
    if added := [name for name in gained("predictors") if name not in new.exposures]:
        said.append(f"added {words.listing(map(label, added))} to the model")
    if adjusted := [name for name in gained("covariates") if name in old.exposures and new.exposures]:
        said.append(f"adjusted for {words.listing(map(label, adjusted))}")
    if removed := gained("predictors", new, old):
        said.append(f"took {words.listing(map(label, removed))} out of the model")
    if new.family and new.family != old.family:
        said.append(f"used {FAMILIES[new.family].title}")
    if new.event is not None and new.event != old.event:
        said.append(f"counted “{table.column(new.outcome).level_name(new.event)}” as the event")
    for name in kept:
        if (grouped := is_categorical(table, new, name)) != is_categorical(table, old, name):
            said.append(f"treated {label(name)} as {'categories' if grouped else 'a number'}")
        if name in altered("reference"):
            said.append(f"changed the reference group of {label(name)}")
    for name, curve in altered("transforms").items():
        if name == new.outcome and (curve or name == old.outcome):
            said.append(f"analysed {label(name)} on {'a log' if curve else 'its own'} scale")
        elif name in new.predictors:
            said.append(f"modelled {label(name)} with {CURVES[curve]}")
    for verb, pairs in {"added": gained("interactions"), "removed": gained("interactions", new, old)}.items():
        said += [f"{verb} an interaction of {label(first)} with {label(second)}" for first, second in pairs]
    if set(new.strata) != set(old.strata):
        said.append(f"stratified by {words.listing(map(label, new.strata))}" if new.strata else "removed the strata")
    if new.cluster != old.cluster:
        said.append(f"allowed for clustering by {label(new.cluster)}" if new.cluster else "removed the clustering")
    if new.errors != old.errors:
        quasi = "quasi-binomial" if new.trials else "quasi-Poisson"
        said.append(f"used {quasi if new.errors == 'quasi' else new.errors} standard errors")
    if new.penalty != old.penalty:
        said.append(f"used the {new.penalty.replace('_', ' ')} penalty" if new.penalty else "used no penalty")
    shares = "proportions" if new.can_give_prevalence else "risks"  # still true if they are later called prevalences
    said += [
        does[value].format(shares=shares)
        for field, does in CHOICES.items()
        if (value := getattr(new, field)) != getattr(old, field)
    ]
    if new.competing != old.competing:
        rivals = words.listing(f"“{table.column(new.outcome).level_name(value)}”" for value in new.competing)
        said.append(f"treated {rivals} as competing with the event" if rivals else "allowed for no competing event")
    when = partial(moment, Naming(table, new))
    if new.periods != old.periods:
        cuts = words.listing(map(when, new.periods))
        said.append(f"split follow-up at {cuts}" if cuts else "no longer split follow-up")
    if new.horizon != old.horizon:
        said.append(f"gave risks at {when(new.horizon)}" if new.horizon else "named no time for risks")
    is_reset = (new.imputations, new.auxiliary, new.seed) != (old.imputations, old.auxiliary, old.seed)
    if is_reset and new.missing == old.missing:
        said.append("changed the settings of the imputation")
    for verb, names in {"added": gained("subgroups"), "removed": gained("subgroups", new, old)}.items():
        said += [f"{verb} subgroups by {words.listing(map(label, names), len(names))}"] if names else []
    shown_before, shown = ({*plan.variables, *plan.subgroups, *plan.table_one} for plan in (old, new))
    reordered = (name for name in altered("order") if name in shown_before & shown and is_categorical(table, new, name))
    said += [f"changed the order of {label(name)}" for name in reordered]
    said += [f"changed which values of {label(name)} mean unknown" for name in altered("missing_codes")]
    return words.listing(said, len(said)) or "changed how the variables are coded"


def without_columns(plan: Plan, lost: Collection[str], table: Table) -> Plan:
    """With the change on record that takes these columns out. `table` still has them."""
    now, labels = plan.current(), {name: table.column(name).label for name in lost if name in table.columns}
    essential = (*(getattr(now, role) for role in SOLE_ROLES), *now.exposures)
    if needed := [labels.get(name, name) for name in essential if name in lost]:
        is_stacked = any(
            isinstance(d, VisitsToRows) and now.outcome in d.makes for d in plan.decisions + plan.withdrawn
        )
        way = ONE_VISIT if is_stacked and now.outcome in lost else ANOTHER_COLUMN
        raise ReviewError(f"The model uses {words.listing(needed)}, and you have seen its results. {way}")
    old = drafts.draft_of(plan)
    changed = {name: value for name, value in drafts.without(old, lost).items() if value != old[name]}
    plan = plan.describing({name: changed.pop(name) for name in drafts.DESCRIPTIONS if name in changed})
    if not changed:
        return plan
    dropped = words.listing(labels.get(name, name) for name in now.variables if name in lost)
    return plan.changing(f"took {dropped or 'what rested on it'} out of the model", changed, RESTED_ON_IT)


def reshaped(table: Table, plan: Plan, decision: Reshaping, sheet: Worksheet) -> Plan:
    """With the change of model that follows from this decision, which is its last. `sheet` has the new layout."""
    old, moved = drafts.draft_of(plan), drafts.moved_by(decision)
    new = drafts.following(old, decision, sheet)
    stated = drafts.draft_of(drafts.suited_to(table, drafts.plan_from(new, plan)))
    if fields := {name: value for name, value in stated.items() if value != old[name]}:
        return plan.changing(_summary_of_layout(old, stated, moved), fields, decision.reason, follows=True)
    return plan


def _summary_of_layout(old: Draft, new: Draft, moved: Mapping[str, str]) -> str:
    """As `summary`, for the change that a reshaping calls for."""
    said = [f"used {name} in place of {source}" for source, name in moved.items() if source in drafts.in_model(old)]
    said += [f"adjusted for {name}" for name in new["covariates"] if name not in (*old["covariates"], *moved.values())]
    said += [f"took {name} out of the model" for name in old["covariates"] if name not in (*new["covariates"], *moved)]
    if new["cluster"] != old["cluster"]:
        said.append(f"allowed for clustering by {new['cluster']}" if new["cluster"] else "removed the clustering")
    return f"then {words.listing(said, len(said))}" if said else f"then counted each row as one {new['row_is']}"


def _compared(field: str, value: object) -> object:
    """Order means nothing, except that subgroups, tables and a late start are of the first exposure."""
    if not isinstance(value, tuple):
        return value
    return set(value), value[:1] if field == "exposures" else ()
