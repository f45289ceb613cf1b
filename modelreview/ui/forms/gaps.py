"""Step 4: what to do with rows that lack a predictor."""

from functools import partial

import streamlit as st

from modelreview import words
from modelreview.checks.imputation import imputable
from modelreview.imputation.limits import obstacle
from modelreview.imputation.patterns import not_asked, patterns
from modelreview.imputation.scheme import is_an_id
from modelreview.plan import MOST_IMPUTATIONS, Plan
from modelreview.report.study.gaps import pattern_grid
from modelreview.ui import blocks, text, widgets
from modelreview.ui.forms import recipes
from modelreview.ui.work import Work

CHOICES = {
    "complete": "Leave them out",
    "impute": "Keep them, and fill each gap with a range of plausible values (multiple imputation)",
}


def ask_about_gaps(work: Work) -> None:
    cohort = work.analysis.cohort
    rows, is_imputed = imputable(cohort), work.draft["missing"] == "impute"
    if not (rows or is_imputed):
        return
    text.heading("Missing values", 3)
    if len(found := patterns(cohort)) > 2:
        blocks.show(work, "gaps", lambda: [pattern_grid(cohort, found)])
    for gap in not_asked(cohort):
        by = cohort.table.column(gap.by)
        levels = words.listing(map(by.level_name, gap.levels), last="or")
        text.say(
            f"{cohort.table.column(gap.variable).label} is blank wherever {by.phrase} is {levels}. If it does not "
            "apply to them, those blanks are not missing values, and should be neither left out nor imputed."
        )
        recipes.offer(work, [gap.offer], f"gaps:{widgets.key_of(gap.variable)}")
    if (reason := obstacle(cohort.plan)) and not is_imputed:
        text.say(f"Incomplete rows are left out. They cannot be imputed soundly, because {reason}.", "quiet")
        return
    lacking = words.count(rows, "row has", "rows have")
    widgets.Field("missing", work.draft["missing"], partial(_store, work)).choose(
        f"{lacking} the outcome, and gaps that could be filled in. What should be done?", CHOICES
    )
    if not is_imputed:
        text.say("If enough are left out to matter, the advice tries imputation too.", "quiet")
        return
    others = [
        name
        for name, column in cohort.table.columns.items()
        if name not in cohort.plan.variables
        and column.kind != "date"
        and (name in cohort.plan.auxiliary or not is_an_id(cohort, name))
    ]
    widgets.planned(work, "auxiliary").select_many(
        "Other columns that predict the missing values, or who has a gap",
        widgets.columns(cohort.table, others),
        placeholder="None",
        help="The outcome and every variable in the model are used already. These help to fill the gaps, and are not "
        "adjusted for. An earlier measurement of the same thing is the best kind.",
    )
    widgets.folded("Number of imputations and seed", "imputations", lambda: _ask_how_many(work))


def _store(work: Work, missing: str) -> None:
    settings = {name: Plan.model_fields[name].default for name in ("auxiliary", "imputations", "seed")}
    work.answer(missing=missing, **(settings if missing == "complete" else {}))


def _ask_how_many(work: Work) -> None:
    with st.container(horizontal=True):
        widgets.planned(work, "imputations").number(
            "Imputations", min_value=2, max_value=MOST_IMPUTATIONS, step=1, placeholder="As many as the gaps need"
        )
        seed = widgets.Field("seed", work.draft["seed"], lambda seed: work.answer(seed=1 if seed is None else seed))
        seed.number("Seed", min_value=0, step=1, help="The same seed always gives the same numbers.")
