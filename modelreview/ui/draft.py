"""From the answers on the forms, which may be half finished, to a plan."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from modelreview.cohort import Cohort, select
from modelreview.cohort.outcome_kind import suggest_family
from modelreview.decisions import Decision, OneRowEach, Reshaping, VisitsToRows
from modelreview.errors import ReviewError, UnusedEvent
from modelreview.estimators import estimator_of
from modelreview.estimators.clustering import BEST, suited_correlation
from modelreview.plan import ONE_COLUMN, RECORD, SEVERAL_COLUMNS, SOLE_ROLES, Correlation, Plan
from modelreview.tables import Table
from modelreview.worksheet import Worksheet

Draft = dict[str, Any]

# These word the results or describe the study. They change no estimate, so they never need a reason.
DESCRIPTIONS = (
    *("labels", "units", "value_labels", "steps", "patient", "arrows", "candidates"),
    *("table_one", "planned_subgroups"),
    *("event_names", "group_names", "participants", "prevalence", "time_origin", "suppress_below"),
    *("selection", "sampling", "repeated", "row_is", "measured_later", "exposure_varies", "important_difference"),
    *("randomised", "first_visit_is_baseline", "event_confirmed", "not_times", "not_competing", "not_groups"),
)


def blank() -> Draft:
    fields = {name: field.default for name, field in Plan.model_fields.items() if name not in RECORD}
    return fields | {"outcome": None}


def draft_of(plan: Plan) -> Draft:
    current = plan.current()
    return {name: getattr(current, name) for name in blank()}


def _roles(draft: Draft) -> Counter[str]:
    return Counter([*filter(None, (draft[role] for role in SOLE_ROLES)), *draft["strata"]])


def taken(draft: Draft) -> set[str]:
    """The columns whose role rules out being a predictor."""
    return set(_roles(draft))


def in_two_roles(draft: Draft) -> str | None:
    return next((name for name, roles in _roles(draft).items() if roles > 1), None)


def predictors(draft: Draft) -> tuple[str, ...]:
    """A column that has since been given another role is no longer a predictor."""
    named = dict.fromkeys([*draft["exposures"], *draft["covariates"]])
    return tuple(name for name in named if name not in taken(draft))


def renamed(draft: Draft, names: Mapping[str, str | None]) -> Draft:
    """With other columns in the place of these. An answer goes if its column has None."""

    def each(old: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (names.get(name, name) for name in old))))

    new: Draft = {field: names.get(draft[field], draft[field]) for field in ONE_COLUMN}
    if draft["outcome"] and not new["outcome"]:
        new |= {"event": None, "family": None, "competing": ()}
    for field in SEVERAL_COLUMNS:
        new[field] = draft[field] and each(draft[field])
    for field in ("reference", "transforms", "steps", "order"):
        new[field] = {now: entry for name, entry in draft[field].items() for now in each([name])}
    for field in ("labels", "units", "value_labels", "event_names", "group_names"):  # these describe the column itself
        new[field] = {name: entry for name, entry in draft[field].items() if name not in names}
    if draft["randomised"]:
        new["randomised"] = {now: is_so for name, is_so in draft["randomised"].items() for now in each([name])}
    for field in ("interactions", "arrows"):
        new[field] = tuple(dict.fromkeys(pair for pair in map(each, draft[field]) if len(pair) == 2))
    return draft | new


def without(draft: Draft, lost: Collection[str]) -> Draft:
    codes = {name: codes for name, codes in draft["missing_codes"].items() if name not in lost}
    return renamed(draft, dict.fromkeys(lost)) | {"missing_codes": codes}


def in_model(draft: Draft) -> set[str]:
    return {*taken(draft), *predictors(draft)}


def moved_by(decision: Reshaping) -> dict[str, str]:
    """Each column of one visit, and the measurement that it becomes a part of."""
    stacked = decision.followed[1] if isinstance(decision, VisitsToRows) else {}
    return {source: name for name, sources in stacked.items() for source in sources if source}


def laid_out(draft: Draft, names: Mapping[str, str | None], sheet: Worksheet, patient: str | None) -> Draft:
    """The same question, put to the table in its new layout."""
    answers = renamed(draft, names)
    return answers | _about_rows(answers, sheet, patient)


def following(draft: Draft, decision: Reshaping, sheet: Worksheet) -> Draft:
    """The question after one more reshaping."""
    return with_visits(laid_out(draft, moved_by(decision), sheet, decision.patient), [decision])


def with_visits(draft: Draft, made: Iterable[Reshaping]) -> Draft:
    """A baseline enters the model, with several later visits as categories. A single visit leaves it."""
    for decision in made:
        if isinstance(decision, OneRowEach) and decision.keep == "visit":
            draft = draft | {"covariates": tuple(name for name in draft["covariates"] if name != decision.column)}
        if isinstance(decision, VisitsToRows) and decision.baseline:
            draft, (visits, measurements) = with_baseline(draft, decision.baselines), decision.followed
            if len(visits) > 1 and draft["outcome"] in (None, *measurements):
                draft = draft | {field: (*draft[field], decision.visit) for field in ("covariates", "categorical")}
    return draft


def with_baseline(draft: Draft, baselines: Mapping[str, str], former_outcome: str | None = None) -> Draft:
    """Adjusted for the outcome's own baseline, in place of the former outcome's."""
    old, new = baselines.get(former_outcome or ""), baselines.get(draft["outcome"])
    kept = [name for name in draft["covariates"] if name != old or name == new]
    return draft | {"covariates": (*kept, new) if new and new not in predictors(draft) else tuple(kept)}


def _about_rows(draft: Draft, sheet: Worksheet, patient: str | None) -> Draft:
    """The answers that follow from the table's new layout."""
    if patient not in sheet.table.columns:
        return {"row_is": None, "repeated": None}
    repeats = bool(sheet.table.frame[patient][sheet.eligible].dropna().duplicated().any())
    is_known = draft["row_is"] and draft["repeated"] == repeats
    answers: Draft = {"patient": patient, "repeated": repeats}
    if draft["cluster"] in (None, draft["patient"], patient):
        answers["cluster"] = patient if repeats else None
        answers |= following_cluster(draft, answers)
    return answers | {"row_is": draft["row_is"] if is_known else "visit" if repeats else "patient"}


def plan_from(draft: Draft, earlier: Plan | None, preparation: Sequence[Decision] = ()) -> Plan:
    """What the forms say, with the earlier plan's decisions on the data. Answers that no longer apply are left out."""
    outcome, chosen = draft["outcome"], predictors(draft)
    if outcome is None:
        raise ReviewError("Choose the outcome.")
    exposures = [name for name in chosen if name in draft["exposures"] and draft["purpose"] == "effect"]
    if draft["purpose"] == "effect" and not exposures:
        raise ReviewError("Choose the exposure.")
    if not chosen:
        raise ReviewError("Choose at least one predictor.")
    shown = {*in_model(draft), *draft["table_one"], *draft["subgroups"]}
    in_force: Draft = {
        "exposures": exposures,
        "covariates": [name for name in chosen if name not in exposures],
        "categorical": [name for name in draft["categorical"] if name in (outcome, *chosen, *draft["strata"])],
        "reference": {name: level for name, level in draft["reference"].items() if name in chosen},
        "order": {name: levels for name, levels in draft["order"].items() if name in shown},
        "transforms": {name: kind for name, kind in draft["transforms"].items() if name in (outcome, *chosen)},
        **{
            field: [name for name in draft[field] if exposures and name not in (outcome, *exposures)]
            for field in ("subgroups", "planned_subgroups")
        },
        "interactions": [pair for pair in draft["interactions"] if set(pair) <= set(chosen)],
        "decisions": [d for d in (earlier.decisions if earlier else preparation) if not d.changes_model],
        "withdrawn": earlier.withdrawn if earlier else (),
        "secondary": earlier.secondary if earlier else (),
    }
    return Plan(**draft | in_force)


def suited_to(table: Table, plan: Plan) -> Plan:
    """With the family, event and correlation that the data allow. Refuses what an earlier decision rules out."""
    cohort = select(table, plan)  # the one replay: none of those three changes the rows
    try:
        # The family is written down, so that a correction made later cannot change it unnoticed.
        plan = plan if plan.family else plan.but(family=suggest_family(cohort.table, plan)[0])
        if plan.event is not None:
            estimator_of(replace(cohort, plan=cohort.plan.but(family=plan.family, correlation="independent")))
    except UnusedEvent:
        plan = plan.but(event=None)
    except ReviewError:  # step 2 says why
        pass
    if plan.correlation != "independent":  # the draft holds what is wanted, and the outcome decides what is fitted
        with suppress(ReviewError):
            event = None if plan.event is None else cohort.plan.event
            in_force = cohort.plan.but(family=plan.family, event=event)
            plan = plan.but(correlation=suited_correlation(cohort, in_force, plan.correlation))
    return plan


def wanted_correlation(cohort: Cohort, earlier: Draft) -> Correlation:
    """A plan holds only the one that its model could fit. Another model gets the one that was wanted."""
    plan = cohort.plan
    wishes = [earlier["correlation"], BEST] if earlier["cluster"] == plan.cluster else [BEST]
    leading_here = (wish for wish in wishes if suited_correlation(cohort, plan, wish) == plan.correlation)
    return next(leading_here, plan.correlation) if plan.cluster else plan.correlation


def following_cluster(draft: Draft, fields: Draft) -> Draft:
    """A new answer to "which rows belong together?" brings the best model for such rows."""
    is_new = fields.get("cluster", draft["cluster"]) != draft["cluster"]
    return {"correlation": BEST} if is_new and "correlation" not in fields else {}
