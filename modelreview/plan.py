"""The question and the model, as the author states them."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from modelreview.decisions import AnyDecision, Change, Decision, NewColumn, derive
from modelreview.decisions.baseline import baselines_after
from modelreview.errors import ReviewError
from modelreview.frozen import Frozen, Value
from modelreview.reading import Reading

FamilyName = Literal["linear", "logistic", "ordinal", "poisson", "negbin", "cox", "fine_gray"]
Purpose = Literal["effect", "prediction", "exploration"]
Selection = Literal["prespecified", "stepwise", "univariable"]
Transform = Literal["log", "quadratic", "spline"]
Errors = Literal["classical", "robust", "quasi"]
Penalty = Literal["firth", "ridge", "lasso", "elastic_net"]
RowKind = Literal["patient", "visit", "interval", "group"]
REPEATING_ROWS = ("visit", "interval")
MOST_CANDIDATES = 100_000
Sampling = Literal["cohort", "trial", "case_control", "matched", "survey"]
PICKED_BY_OUTCOME = ("case_control", "matched")
Correlation = Literal["independent", "exchangeable", "random_intercept"]
Measure = Literal["risk_ratio", "risk_difference", "rmst_difference"]
Adjustment = Literal["regression", "ipw", "overlap"]
Missing = Literal["complete", "impute"]
MOST_IMPUTATIONS = 200

# The fields that name one column. A column in a sole role can be nothing else in the model.
SOLE_ROLES = {
    "outcome": "outcome",
    "time": "follow-up",
    "start": "start of follow-up",
    "entry": "time of entry",
    "exposed_from": "start of the exposure",
    "matched": "matched sets",
    "trials": "denominator",
    "frequency": "frequencies",
    "weights": "sampling weights",
}
RECORD = ("decisions", "withdrawn", "secondary")  # the fields that no form or flag sets
ONE_COLUMN = (*SOLE_ROLES, "patient", "cluster", "survey_strata")
SEVERAL_COLUMNS = (
    *("exposures", "covariates", "strata", "categorical", "measured_later"),
    *("auxiliary", "table_one", "subgroups", "planned_subgroups", "not_times", "not_competing", "not_groups"),
)

OF_THE_OUTCOME = (
    *(
        "family",
        "event",
        "event_confirmed",
        "competing",
        "not_competing",
        "not_times",
        "trials",
        "measure",
        "prevalence",
        "penalty",
        "errors",
        "important_difference",
    ),
    *("time", "start", "entry", "exposed_from", "strata", "periods", "horizon", "time_origin"),
)


def _as_names(names: Any) -> Any:
    return (names,) if isinstance(names, str) else names


def strata_as_covariates(fields: Mapping[str, Any], strata: Collection[str]) -> dict[str, Any]:
    """For strata that a model can no longer hold. They were confounders, unless they are matched sets."""
    if not strata or fields["sampling"] == "matched":
        return {}
    return {name: tuple(dict.fromkeys([*fields[name], *strata])) for name in ("covariates", "categorical")}


class Plan(Frozen):
    outcome: str = Field(description="the column to explain or predict")
    exposures: tuple[str, ...] = Field(default=(), description="the columns whose effect is wanted")
    covariates: tuple[str, ...] = Field(default=(), description="the columns to adjust for, or the predictors")
    family: FamilyName | None = Field(
        default=None, description="the kind of model; inferred from the outcome if left out"
    )
    purpose: Purpose = Field(default="effect", description="what the model is for")
    selection: Selection | None = Field(default=None, description="how the variables were chosen")
    candidates: int | None = Field(
        default=None,
        gt=0,
        le=MOST_CANDIDATES,
        description="after selection by p-values: the coefficients of all the variables tried",
    )
    event: Value | None = Field(default=None, description="the outcome's code or label that means it happened")
    time: str | None = Field(default=None, description="follow-up time for Cox, person-time for counts")
    start: str | None = Field(
        default=None, description="the date or number at which follow-up began, which is subtracted from 'time'"
    )
    entry: str | None = Field(default=None, description="when a row comes under observation, on the scale of 'time'")
    exposed_from: str | None = Field(
        default=None, description="the time or date after which the exposure applies; blank if never"
    )
    competing: tuple[Value, ...] = Field(default=(), description="the outcome's values that rule the event out")
    periods: tuple[PositiveFloat, ...] = Field(
        default=(), description="times that cut follow-up, with one answer for each period"
    )
    horizon: float | None = Field(default=None, gt=0, description="the time at which risks are given")
    strata: tuple[str, ...] = Field(default=(), description="columns whose groups each get their own baseline hazard")
    matched: str | None = Field(default=None, description="the column of matched sets")
    trials: str | None = Field(default=None, description="the outcome counts events out of this column")
    frequency: str | None = Field(default=None, description="the column that says how many patients a row stands for")
    weights: str | None = Field(default=None, description="the column of a survey's sampling weights")
    survey_strata: str | None = Field(default=None, description="the column of a survey's strata")
    order: dict[str, tuple[Value, ...]] = Field(default={}, description="a column's levels, lowest first")
    categorical: tuple[str, ...] = Field(default=(), description="columns of numbers that are codes for categories")
    reference: dict[str, Value] = Field(default={}, description="the level that the others are compared with")
    transforms: dict[str, Transform] = Field(
        default={}, description="log, quadratic or spline, for a column of numbers"
    )
    interactions: tuple[tuple[str, str], ...] = Field(default=(), description="pairs of columns that modify each other")
    patient: str | None = Field(default=None, description="the column of patient IDs")
    cluster: str | None = Field(default=None, description="the column whose rows are related: a patient or a centre")
    correlation: Correlation = Field(
        default="independent", description="within 'cluster': exchangeable is GEE, random_intercept a mixed model"
    )
    measure: Measure | None = Field(
        default=None, description="the answer's scale, standardised over the patients, in place of the model's own"
    )
    adjustment: Adjustment = Field(
        default="regression", description="ipw and overlap weight patients by their propensity for the exposure"
    )
    missing: Missing = Field(default="complete", description="analyse the complete rows, or impute the gaps")
    imputations: int | None = Field(
        default=None, ge=2, le=MOST_IMPUTATIONS, description="how many; chosen from the missing information if left out"
    )
    auxiliary: tuple[str, ...] = Field(default=(), description="further columns that help to impute")
    seed: int = Field(default=1, ge=0, description="of the imputations' random numbers")
    table_one: tuple[str, ...] = Field(default=(), description="the baseline table's columns; the model's if left out")
    subgroups: tuple[str, ...] = Field(default=(), description="columns to give the effect within")
    planned_subgroups: tuple[str, ...] = Field(default=(), description="those of them that the protocol named")
    errors: Errors = Field(
        default="classical", description="robust is HC3; quasi scales Poisson errors by the dispersion"
    )
    penalty: Penalty | None = Field(default=None, description="firth for sparse data; the others for prediction")
    missing_codes: dict[str, tuple[Value, ...]] = Field(default={}, description="values that mean unknown")
    repeated: bool | None = Field(default=None, description="whether a patient can appear in more than one row")
    row_is: RowKind | None = Field(
        default=None, description="a patient; one of several visits, eyes or lesions; an interval; a group of patients"
    )
    measured_later: tuple[str, ...] | None = Field(
        default=None, description="predictors measured after the exposure or follow-up began; name none if none was"
    )
    sampling: Sampling | None = Field(default=None, description="how patients came to be in the study")
    randomised: dict[str, bool] | None = Field(
        default=None, description="whether a trial assigned each column; if left out, it assigned the exposures"
    )
    exposure_varies: bool | None = Field(
        default=None, description="whether the exposure could start after follow-up began"
    )
    first_visit_is_baseline: bool | None = Field(
        default=None, description="in a trial with a row for each visit: whether the first came before treatment"
    )
    event_confirmed: Value | None = Field(
        default=None, description="the event again, once checked, where the values suggest that it is the wrong one"
    )
    not_times: tuple[str, ...] = Field(
        default=(), description="columns that were queried, and hold neither a time nor the size of a population"
    )
    not_competing: tuple[str, ...] = Field(
        default=(), description="columns that were queried, and mark nothing that rules out the event"
    )
    not_groups: tuple[str, ...] = Field(
        default=(), description="columns that were queried, and are no centres, families or other groups of patients"
    )
    important_difference: float | None = Field(
        default=None,
        gt=0,
        description="the smallest effect that matters: in the outcome's units, or a ratio such as 1.2",
    )
    steps: dict[str, float] = Field(default={}, description="report a number's effect per this many units")
    labels: dict[str, str] = Field(default={}, description="what to call a column")
    units: dict[str, str] = Field(default={}, description="a column's unit")
    value_labels: dict[str, dict[str, str]] = Field(default={}, description="what to call a column's codes")
    event_names: dict[str, dict[str, str]] = Field(
        default={}, description="what the paper calls the event that an outcome's code stands for, such as death"
    )
    group_names: dict[str, dict[str, str]] = Field(
        default={}, description="what the paper calls those with a column's code, such as smokers"
    )
    participants: str | None = Field(default=None, description="what the paper calls them, if not patients")
    prevalence: bool = Field(
        default=False, description="the outcome was present when people were seen, so its risk is called a prevalence"
    )
    time_origin: str | None = Field(default=None, description="when follow-up began, such as diagnosis")
    suppress_below: int | None = Field(
        default=None, ge=2, le=100, description="the paper withholds counts of patients below this"
    )
    arrows: tuple[tuple[str, str], ...] = Field(
        default=(), description="the causal diagram, as pairs of cause and effect"
    )
    reading: Reading = Reading()
    decisions: tuple[AnyDecision, ...] = ()
    withdrawn: tuple[AnyDecision, ...] = ()  # tried after the results were seen, and undone; reported, never applied
    secondary: tuple["Secondary", ...] = ()  # the review's other analyses

    @field_validator(*SEVERAL_COLUMNS, "competing", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, names: object) -> object:
        return _as_names(names)

    @model_validator(mode="before")
    @classmethod
    def _rows_say_whether_patients_repeat(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and fields.get("row_is") and fields.get("repeated") is None:
            return fields | {"repeated": fields["row_is"] in REPEATING_ROWS}
        return fields

    @model_validator(mode="before")
    @classmethod
    def _a_trial_is_of_its_first_exposures(cls, fields: Any) -> Any:
        """Written down at once, so that an exposure which is chosen later is not taken for randomised."""
        if isinstance(fields, dict) and fields.get("sampling") == "trial" and fields.get("randomised") is None:
            return fields | {"randomised": dict.fromkeys(_as_names(fields.get("exposures")) or (), True)}
        return fields

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.row_is and self.repeated != (self.row_is in REPEATING_ROWS):
            raise ReviewError(f"'repeated' contradicts 'row_is', which is {self.row_is}. Leave one of them out.")
        roles = Counter([*self.predictors, *self.strata, *filter(None, (getattr(self, role) for role in SOLE_ROLES))])
        for name, times in roles.items():
            if times > 1:
                raise ReviewError(f"'{name}' is in the model twice. Give each column one role.")
        if not self.predictors:
            raise ReviewError(f"Choose at least one column to relate to '{self.outcome}'.")
        if self.purpose == "effect" and not self.exposures:
            raise ReviewError(
                f"Choose the exposure whose effect on '{self.outcome}' you want, "
                "or set the purpose to prediction or exploration."
            )
        if self.transforms.get(self.outcome, "log") != "log":
            raise ReviewError(f"The outcome '{self.outcome}' can be put on a log scale, but cannot be given a curve.")
        for name in [*self.curves, *(name for pair in self.interactions for name in pair)]:
            if name not in self.predictors:
                raise ReviewError(f"'{name}' has a curve or an interaction but is not in the model. Add it first.")
        for first, second in self.interactions:
            if first == second:
                raise ReviewError(f"'{first}' cannot interact with itself. Give it a quadratic curve instead.")
        for name, step in self.steps.items():
            if step <= 0:
                raise ReviewError(f"The step for '{name}' must be above zero.")
        if any(each.plan.secondary for each in self.secondary):
            raise ReviewError("A secondary analysis cannot hold further ones. Add them to the primary plan.")
        for name, times in Counter(each.name for each in self.secondary).items():
            if times > 1:
                raise ReviewError(f"Two analyses are called '{name}'. Give each its own name.")
        if self.start and not self.time:
            raise ReviewError(f"Follow-up starts on '{self.start}'. Also choose the date on which it ended.")
        return self

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.exposures + self.covariates

    @property
    def variables(self) -> tuple[str, ...]:
        """Every column in which a row needs a value to be analysed."""
        groups = [self.cluster, self.matched, self.survey_strata]
        others = filter(None, [self.time, self.start, self.entry, self.trials, self.frequency, self.weights, *groups])
        return tuple(dict.fromkeys([self.outcome, *self.predictors, *self.strata, *others]))

    @property
    def curves(self) -> dict[str, Transform]:
        """The transforms of the predictors, without any of the outcome."""
        return {name: kind for name, kind in self.transforms.items() if name != self.outcome}

    @property
    def modifiers(self) -> set[str]:
        """The columns by which the model gives the first exposure's effect."""
        first = set(self.exposures[:1])
        return {name for pair in self.interactions if first & set(pair) for name in pair} - first

    @property
    def compared_within(self) -> tuple[str, ...]:
        """The columns that rows must share to be compared."""
        return (*self.strata, self.matched) if self.matched else self.strata

    @property
    def selectors(self) -> tuple[str, ...]:
        """The columns whose values decide who is eligible."""
        return tuple(dict.fromkeys(name for d in self.decisions if d.is_applied for name in d.selects_by))

    @property
    def derived(self) -> dict[str, NewColumn]:
        """The columns that formulas make, in the order made."""
        return derive.new_columns(self.decisions)

    def lineage(self, *names: str) -> tuple[str, ...]:
        """These columns, and then all that they were made from."""
        return derive.lineage(self.derived, names)

    def recorded_for(self, *names: str) -> tuple[str, ...]:
        """The columns behind these that no formula made, and whose cells can therefore be corrected."""
        made = self.derived
        return tuple(name for name in derive.lineage(made, names) if name not in made)

    @property
    def shows_results_were_seen(self) -> bool:
        made_later = (d.after_results or d.changes_model or d.revoked is not None for d in self.decisions)
        return bool(self.withdrawn) or any(made_later) or any(each.seen for each in self.secondary)

    @property
    def changed_question(self) -> str:
        """Of `current()`: the outcome, the exposure or both, if another than when results were first seen."""
        changes = [d for d in self.decisions if isinstance(d, Change) and d.is_applied and not d.follows]
        first = {name: value for change in reversed(changes) for name, value in change.before.items()}
        is_new = {
            "outcome": first.get("outcome", self.outcome) != self.outcome,
            "exposure": not set(self.exposures) <= set(first.get("exposures", self.exposures)),
        }
        return " and the ".join(part for part, is_so in is_new.items() if is_so)

    @property
    def selected_by_results(self) -> bool:
        return self.selection in ("stepwise", "univariable")

    @property
    def is_trial(self) -> bool:
        """Of this analysis. One that uses a trial's data, with an exposure that it did not assign, is observational."""
        return self.sampling == "trial" and all(map((self.randomised or {}).get, self.exposures))

    @property
    def unsaid_if_randomised(self) -> list[str]:
        """The exposures that were chosen since the study was called a trial."""
        return [name for name in self.exposures if self.sampling == "trial" and name not in (self.randomised or {})]

    @property
    def may_be_randomised(self) -> bool:
        """Of the exposure. One that was recorded later, such as the treatment received, was not."""
        is_later = not set(self.exposures).isdisjoint(self.measured_later or ())
        return self.is_trial and self.purpose == "effect" and not is_later

    @property
    def compares_arms_alone(self) -> bool:
        """A trial with only its treatment in the model: no variable was chosen, and nothing needs adjusting for."""
        return self.is_trial and self.purpose == "effect" and len(self.predictors + self.strata) == 1

    @property
    def group_size(self) -> str | None:
        """The column that says how many patients each row stands for, if there is one."""
        return self.frequency or self.trials

    @property
    def has_totals_within_patients(self) -> bool:
        """Such as the teeth that were examined. Any other total is of patients."""
        return bool(self.trials) and self.row_is in ("patient", "visit")

    @property
    def has_groups_of_unknown_size(self) -> bool:
        """As in a table of events and person-time. A count of such rows says nothing about the patients."""
        return self.row_is == "group" and not self.group_size

    @property
    def row_noun(self) -> str:
        """What a paper calls one row, as when it is left out."""
        return "group" if self.trials or self.has_groups_of_unknown_size else "observation"

    @property
    def can_give_prevalence(self) -> bool:
        return not (self.time or self.picked_by_outcome)

    @property
    def risk_name(self) -> str:
        """What the share with the event is called."""
        return "prevalence" if self.prevalence and self.can_give_prevalence else "risk"

    @property
    def is_survey(self) -> bool:
        """Whether the analysis follows a survey's design."""
        return bool(self.weights or self.survey_strata)

    @property
    def picked_by_outcome(self) -> bool:
        """If so, the share with the event was the investigator's choice, and no absolute risk holds."""
        return self.sampling in PICKED_BY_OUTCOME

    def current(self) -> Self:
        """The plan with its changes to the model carried out. Its decisions stay listed."""
        changes = [decision for decision in self.decisions if decision.changes_model and decision.is_applied]
        if not changes:
            return self
        fields = self.model_dump(mode="json", exclude=set(RECORD))
        for change in changes:
            fields |= change.revise(fields)
        return self.but(**fields)

    def changing(self, summary: str, fields: Mapping[str, Any], reason: str, *, follows: bool = False) -> Self:
        """With a recorded change to the model. `fields` are new values for those of the current plan."""
        now = self.current()
        before, after = (plan.model_dump(mode="json", include=set(fields)) for plan in (now, now.but(**fields)))
        return self.deciding(Change(summary=summary, fields=after, before=before, reason=reason, follows=follows))

    def describing(self, fields: Mapping[str, Any]) -> Self:
        """With new descriptions, which no recorded change may overrule."""
        decisions, stated = list(self.decisions), dict(fields)
        for place, change in reversed(list(enumerate(decisions))):
            if isinstance(change, Change):
                kept = {name: value for name, value in change.fields.items() if name not in stated}
                if "outcome" in kept and "event" in stated:  # it is the new outcome's event, and not the first one's
                    kept["event"] = stated.pop("event")
                decisions[place] = change.but(fields=kept)
        return self.but(**stated, decisions=decisions)

    def settled(self) -> Self:
        """`current()` without its list of changes, so that it can be varied further."""
        return self.current().but(decisions=[d for d in self.decisions if not d.changes_model])

    def dropping(self, names: Collection[str]) -> dict[str, Any]:
        """The fields that change when these predictors leave the model."""
        fields = {
            "exposures": tuple(name for name in self.exposures if name not in names),
            "covariates": tuple(name for name in self.covariates if name not in names),
            "transforms": {name: kind for name, kind in self.transforms.items() if name not in names},
            "interactions": tuple(pair for pair in self.interactions if not set(pair) & set(names)),
        }
        return {name: value for name, value in fields.items() if value != getattr(self, name)}

    @property
    def baselines(self) -> dict[str, str]:
        return baselines_after(self.decisions)

    def baselines_of(self, outcome: str | None) -> list[str]:
        """The columns that hold the starting value of this outcome, or of what it is worked out from."""
        parts = self.lineage(outcome) if outcome else ()
        return [column for measurement, column in self.baselines.items() if measurement in parts]

    def covariates_for(self, outcome: str | None) -> tuple[str, ...]:
        """With another outcome's baseline in place of this one's."""
        old, new = self.baselines_of(self.outcome), self.baselines_of(outcome)
        kept = tuple(name for name in self.covariates if name in new or name not in old)
        own = self.baselines.get(outcome or "")
        return (*kept, own) if own and outcome != self.outcome and own not in self.predictors else kept

    def without_outcome(self) -> dict[str, Any]:
        """The fields that mean nothing for another outcome, at their defaults."""
        return {name: Plan.model_fields[name].default for name in OF_THE_OUTCOME} | {"transforms": self.curves}

    def first_planned(self) -> Self:
        """The analysis as it stood before any result was seen. Call it on the stated plan, not on `current()`."""
        first = [d.but(revoked=None) for d in self.decisions if not d.after_results]
        return self.but(decisions=first, patient=None if self.patient in self.made_after_results else self.patient)

    @property
    def made_after_results(self) -> set[str]:
        """The columns that did not exist before."""
        made = [(name, d) for d in self.decisions for name, parts in d.makes.items() if name not in parts]
        return {name for name, _ in made} - {name for name, d in made if not d.after_results}

    def deciding(self, *decisions: Decision) -> Self:
        return self.but(decisions=(*self.decisions, *decisions))

    def place_of(self, decision: Decision) -> int:
        """A change can be made twice, word for word. So it is this very one, or else the latest like it."""
        alike = [place for place, each in enumerate(self.decisions) if each == decision]
        return next((place for place in alike if self.decisions[place] is decision), alike[-1])

    def undoing(self, decision: Decision, reason: str | None = None) -> Self:
        """A variant whose result was seen stays on record, so that none can be tried and hidden.

        Give a reason once results have been seen. A part of the first plan then keeps its place, revoked.
        """
        if decision not in self.decisions:
            return self
        place = self.place_of(decision)
        instead: list[Decision] = []
        if decision.revoked is not None:
            instead = [decision.but(revoked=None)]
        elif reason is not None and decision.alters_analysis and not decision.after_results:
            instead = [decision.but(revoked=reason)]
        was_tried = decision.revoked is not None or (decision.after_results and decision.alters_analysis)
        return self.but(
            decisions=(*self.decisions[:place], *instead, *self.decisions[place + 1 :]),
            withdrawn=(*self.withdrawn, decision) if was_tried else self.withdrawn,
        )


class Secondary(Frozen):
    """A further analysis. `modelreview.secondary` adds one, and keeps what it shares with the primary in step."""

    name: str = Field(min_length=1, max_length=80)
    plan: Plan
    planned: bool | None = None  # whether the protocol named it
    after_results: bool = False  # it was added once an estimate had been seen
    seen: bool = False  # until its result is shown, it can be changed without a reason
    dropped: str | None = None  # why it is no longer reported
