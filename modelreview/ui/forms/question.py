"""Step 2: the purpose, the variables, and who is compared with whom."""

from functools import partial

import pandas as pd
import streamlit as st

from modelreview import words
from modelreview.cohort import is_categorical, recognises
from modelreview.cohort.categories import has_few_whole_values, usual_reference
from modelreview.decisions import Value
from modelreview.errors import ReviewError
from modelreview.estimators import estimator_of
from modelreview.model.design import build_design
from modelreview.ui import draft as drafts
from modelreview.ui import text, widgets
from modelreview.ui.forms import levels, outcome, recipes
from modelreview.ui.work import Work

FEW_CODES = 5  # with more, only numbers that run 1, 2, 3… are taken for codes

PURPOSES = {
    "effect": ("Estimate an effect", "Does one thing change the outcome?"),
    "prediction": ("Predict", "What will happen to a new patient?"),
    "exploration": ("Explore", "What goes with the outcome?"),
}


def ask_purpose(work: Work) -> None:
    def store(purpose: str) -> None:
        keeps_penalty = purpose == "prediction" or work.draft["penalty"] == "firth"
        outcome.remember(work)
        said = work.memory.of_purpose(work.place, work.draft | {"purpose": purpose}, work.edited.columns)
        fields = {"penalty": work.draft["penalty"] if keeps_penalty else None} | said
        work.answer(purpose=purpose, **fields)

    names, captions = zip(*PURPOSES.values(), strict=True)
    widgets.Field("purpose", work.draft["purpose"], store).choose(
        "What is the model for?", dict(zip(PURPOSES, names, strict=True)), captions=captions, horizontal=True
    )


def ask_predictors(work: Work) -> None:
    draft, table = work.draft, work.edited
    taken = drafts.taken(draft)
    free = [name for name in table.columns if name not in taken]
    chosen = drafts.predictors(draft)
    exposures = [name for name in draft["exposures"] if name in chosen] if draft["purpose"] == "effect" else []

    def store_exposure(name: str | None) -> None:
        set_predictors(work, exposures=(*filter(None, [name]), *exposures[1:]))

    def store_covariates(names: tuple[str, ...]) -> None:
        # While the purpose has no exposure, the former one is remembered for as long as it stays in the model.
        kept = tuple(name for name in work.draft["exposures"] if name in (*exposures, *names))
        set_predictors(work, exposures=kept, covariates=tuple(name for name in names if name not in kept))

    question, hint = "Predictors: what is known when the prediction is made", "Choose columns"
    if draft["purpose"] == "effect":
        widgets.Field("exposure", next(iter(exposures), None), store_exposure).select(
            "Exposure: the treatment or risk factor whose effect you want",
            widgets.columns(table, free),
            placeholder="Choose a column",
        )
        question, hint = "Adjust for: what else could explain the outcome", "Nothing, or choose columns"
    elif draft["purpose"] == "exploration":
        question = "Variables to explore"
    widgets.Field("covariates", [name for name in chosen if name not in exposures], store_covariates).select_many(
        question,
        widgets.columns(table, [name for name in free if name not in exposures]),
        placeholder=hint,
        help="Choose from what you know of the disease, never by p-values. For an effect, leave out anything that "
        "the exposure itself may have caused.",
    )


def set_predictors(work: Work, **fields: tuple[str, ...]) -> None:
    """Codes start as categories: that costs a little precision at worst, while codes read as amounts mislead."""
    known = work.aside.get("offered", ()) + drafts.predictors(work.draft)
    new = [name for names in fields.values() for name in names if name not in known]
    work.aside["offered"] = tuple(dict.fromkeys([*known, *new]))
    codes = [name for name in new if _looks_like_codes(work, name)]
    work.answer(**fields, categorical=tuple(dict.fromkeys([*work.draft["categorical"], *codes])))


def _few_values(work: Work, name: str) -> list[float]:
    values = pd.Series(list(levels.counts(work, name)))
    return list(values) if has_few_whole_values(values) else []


def _looks_like_codes(work: Work, name: str) -> bool:
    values = _few_values(work, name)
    serial = values[:3] == [1, 2, 3]
    return bool(values) and not work.edited.column(name).unit and (len(values) <= FEW_CODES or serial)


def ask_categories(work: Work) -> None:
    cohort = work.analysis.cohort
    coded = [name for name in cohort.plan.predictors if _few_values(work, name)]
    if coded:
        text.heading("Categories or amounts?", 4)
        text.say("These columns have few values. As a number, each step up is taken to have the same effect.", "quiet")
    for name in coded:
        column = cohort.table.column(name)
        values = words.listing(map(column.level_name, _few_values(work, name)), 6)
        grouped = is_categorical(cohort.table, cohort.plan, name)
        field = widgets.Field(f"categories:{name}", grouped, partial(_group, work, name))
        if name in cohort.plan.exposures:  # the answer itself hangs on this one, so no default stands in for it
            field.value = grouped if grouped or name in (*cohort.plan.steps, *cohort.plan.transforms) else None
            field.choose(
                f"What is {column.label} ({values})?", {True: "Categories", False: "An amount"}, horizontal=True
            )
        else:
            field.switch(f"Treat {column.label} as categories ({values})")


def _group(work: Work, name: str, on: bool) -> None:
    def without(field: str) -> dict[str, object]:
        return {other: value for other, value in work.draft[field].items() if other != name}

    others = tuple(other for other in work.draft["categorical"] if other != name)
    if on:
        work.answer(categorical=(*others, name), transforms=without("transforms"), steps=without("steps"))
    else:  # only a step makes a number of codes that have labels
        steps = without("steps") | {name: 1.0}
        work.answer(categorical=others, reference=without("reference"), order=without("order"), steps=steps)


def ask_reference(work: Work, name: str) -> None:
    cohort = work.analysis.cohort
    column, choices = cohort.table.column(name), levels.options(work, name)
    if len(choices) < 2 or not (len(choices) == 2 or is_categorical(cohort.table, cohort.plan, name)):
        return
    usual = usual_reference(column, list(choices))
    if not is_categorical(cohort.table, cohort.plan, name):  # two numbers: the higher is compared with the lower
        usual = next(iter(choices))
    stated = cohort.plan.reference.get(name, usual)
    level = next((level for level in choices if recognises(column, level, stated)), None)

    def store(chosen: Value) -> None:
        is_default = chosen == usual and name not in agreed
        work.answer_for("reference", name, None if is_default else cohort.as_recorded(name, chosen)[0])

    # After the results, going back to the group that was agreed must not count as a change.
    agreed = work.plan.current().reference if work.seen and work.plan else {}
    field = widgets.Field(f"reference:{name}", level, store)
    question = f"{column.label}: which group are the others compared with?"
    if len(choices) <= FEW_CODES:
        field.choose(question, choices, horizontal=True)
    else:
        field.select(question, choices)


def obstacle(work: Work) -> ReviewError | None:
    """Why this model cannot be fitted."""

    def attempt() -> ReviewError | None:
        try:
            build_design(cohort, estimator_of(cohort))
        except ReviewError as refusal:
            return refusal
        return None

    cohort = work.analysis.cohort
    return work.analysis.once("obstacle", attempt)


def show_obstacle(work: Work) -> None:
    """Some causes are mended in the data check, so the way on stays open."""
    cohort = work.analysis.cohort
    is_said = cohort.table.column(cohort.plan.outcome).kind == "date"  # beside the outcome
    if is_said or any(cohort.table.column(name).ambiguity for name in cohort.columns_in_use):
        return
    if found := obstacle(work):
        with st.container(gap="xsmall"):
            text.refuse(found)
            recipes.offer(work, found.offers, "obstacle")
            text.say("Values can be corrected, merged or marked as unknown in step 4, the data check.", "quiet")
