"""Step 3: rows that stand for more than one patient, as a group or by a survey's weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import streamlit as st

from modelreview import words
from modelreview.advice import Remedy, sizes, time_at_risk
from modelreview.cohort import Cohort
from modelreview.decisions import derive
from modelreview.errors import ReviewError
from modelreview.model.estimands import planned_effect
from modelreview.structure import Sign
from modelreview.structure.study_file import StudyFile
from modelreview.structure.survey_weights import possible_weights
from modelreview.ui import draft as drafts
from modelreview.ui import text, widgets
from modelreview.ui.forms import outcome, question
from modelreview.ui.work import Work

WAYS: dict[str, Callable[[Cohort, str, str], Remedy]] = {
    "frequency": lambda cohort, _, name: sizes.as_frequency(cohort, name),
    "trials": sizes.out_of,
    "others": sizes.beside_others,
    "time": sizes.as_rate,
}
COLUMNS = {
    "frequency": "Which column says how many?",
    "trials": "Which column gives the size of the group?",
    "others": "Which column counts those without the event?",
    "time": "Which column gives the person-time, or other denominator?",
}


def offer(work: Work, sign: Sign) -> None:
    """Under what the file suggests. Once results are seen, the sign's card offers the same, and asks why."""
    cohort = work.analysis.cohort
    remedies = work.analysis.once(
        f"remedies:{sign.kind}:{sign.column}",
        lambda: (*sizes.remedies_for(sign, cohort), *time_at_risk.remedies_for(sign, cohort)),
    )
    for place, remedy in enumerate(() if work.seen else remedies):
        widgets.action(remedy.label, partial(_take, work, remedy), f"sign:{sign.kind}:{sign.column}:remedy:{place}")


def _take(work: Work, remedy: Remedy) -> None:
    if remedy.makes:
        work.prepare(remedy.makes.but(reason=derive.REASONS[1]) if work.seen else remedy.makes)
    work.answer(**remedy.fields)


def after_answer(work: Work, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that go when a row is no longer a group, or the study no longer a survey."""
    draft, gone = work.draft, dict[str, Any]()
    if work.seen:  # an answer about the study then never changes the model by itself
        return gone
    if fields.get("row_is", "group") != "group" and draft["row_is"] == "group":
        gone |= _ungrouped(work)
    if fields.get("sampling", "survey") != "survey" and (draft["sampling"] == "survey" or draft["weights"]):
        by_patient = draft["patient"] if draft["repeated"] else None
        gone |= {"weights": None, "survey_strata": None, "cluster": by_patient}
    return gone


def _ungrouped(work: Work) -> dict[str, Any]:
    if work.draft["trials"]:  # its outcome was said to be a count, and stays one
        family = "poisson" if work.edited.frame[work.draft["outcome"]].nunique() > 2 else None
        return {"trials": None, "family": family, "errors": "classical", "penalty": None}
    return {"frequency": None}


@contextmanager
def dropping_made_total(work: Work) -> Iterator[None]:
    """A total that was made only to say how large the groups are goes with that answer."""
    plan = work.analysis.cohort.plan
    total = plan.trials if plan.trials and sizes.others_in(plan, plan.trials) else None
    yield
    if total and not work.seen and total not in drafts.in_model(work.draft):
        with suppress(ReviewError):  # something else has come to rest on it
            work.redecide([decision for decision in work.decisions if [*decision.makes] != [total]])


def ask_group_size(work: Work) -> None:
    draft, cohort = work.draft, work.analysis.cohort
    plan, label = cohort.plan, cohort.table.column(cohort.plan.outcome).label
    if draft["row_is"] != "group" and not plan.group_size:
        return
    way, column = _as_answered(work)

    def store_way(chosen: str) -> None:
        work.aside["group_way"] = chosen
        with dropping_made_total(work):
            work.answer(**_ungrouped(work), **({"time": None} if way == "time" else {}))

    def store_column(name: str | None) -> None:
        assert way
        if name:
            with dropping_made_total(work):
                _take(work, WAYS[way](work.analysis.cohort, plan.outcome, name))
        else:
            store_way(way)

    ways = {
        "frequency": "A column says how many patients have just this row's values",
        "trials": f"{label} counts events, and a column gives the size of the group",
        "others": f"{label} counts events, and a column counts those without",
        "time": f"{label} counts events, and a column gives the person-time, population or expected number",
    }
    widgets.Field("group_way", way, store_way).choose("How does the file say how many a row stands for?", ways)
    if way:
        taken = {plan.outcome, *plan.predictors}
        widgets.Field("group_column", column, store_column).select(
            COLUMNS[way], _numbers(work, taken), placeholder="Choose a column"
        )
    if column and (model := outcome.family(work)):
        patients = f"{cohort.count(cohort.used):,} patients in {words.count(int(cohort.used.sum()), 'row')}"
        why = {
            "frequency": f"The file holds {patients}, and each patient will count once.",
            "time": "Events and their denominator add up over a group, so the rows can be compared by their rates.",
        }.get(way or "", f"The file holds {patients}, and a large group will count for more than a small one.")
        text.callout(
            words.capital(model.title), f"{why} The model will give the {planned_effect(cohort, model.effect).name}."
        )
    if column:
        question.show_obstacle(work)


def _as_answered(work: Work) -> tuple[str | None, str | None]:
    plan, model = work.analysis.cohort.plan, outcome.family(work)
    if plan.frequency:
        return "frequency", plan.frequency
    if plan.trials:
        others = sizes.others_in(plan, plan.trials)
        return ("others", others) if others else ("trials", plan.trials)
    if plan.time and model and not model.has_event and work.aside.get("group_way", "time") == "time":
        return "time", plan.time
    return work.aside.get("group_way"), None


def ask_total(work: Work) -> None:
    """Among the options of step 2, for a count within one patient, such as teeth lost out of those examined."""
    plan = work.analysis.cohort.plan
    cells = work.edited.frame[plan.outcome].dropna()
    if plan.time or work.edited.column(plan.outcome).kind != "number" or ((cells < 0) | (cells % 1 != 0)).any():
        return

    def store(name: str | None) -> None:
        fields = sizes.out_of(work.analysis.cohort, plan.outcome, name).fields if name else _ungrouped(work)
        work.answer(**{field: value for field, value in fields.items() if field not in sizes.A_GROUP})

    widgets.Field("trials", plan.trials, store).select(
        f"If {work.edited.column(plan.outcome).phrase} counts events out of a total, which column is the total?",
        _numbers(work, {plan.outcome, *plan.predictors}),
        placeholder="None",
    )


def is_survey(work: Work) -> bool:
    return work.draft["sampling"] == "survey" or work.analysis.cohort.plan.is_survey


def ask_survey(work: Work) -> None:
    if not is_survey(work):
        return
    cohort = work.analysis.cohort
    plan, taken = cohort.plan, drafts.taken(work.draft)
    likeliest = work.analysis.once("possible weights", lambda: possible_weights(StudyFile(cohort)))
    numbers = _numbers(work, {*taken, *plan.predictors} - {plan.weights})
    groupings = widgets.columns_except(work.edited, taken)
    with st.container(horizontal=True):
        widgets.planned(work, "weights").select(
            "Sampling weights",
            {name: numbers[name] for name in (plan.weights, *likeliest) if name in numbers} | numbers,
            placeholder="Choose a column",
            help="How many people each one stands for. The survey's guide says which weight suits your variables.",
        )
        widgets.planned(work, "survey_strata").select(
            "Strata", groupings, placeholder="None", help="The parts of the population that were sampled separately."
        )
        widgets.Field("survey_units", work.draft["cluster"], lambda name: work.answer(cluster=name)).select(
            "Sampling units (PSU)",
            groupings,
            placeholder="None: people were sampled singly",
            help="The areas, schools or households that were drawn first. Their numbers may restart in each stratum.",
        )
    if plan.is_survey and (model := outcome.family(work)):
        why = (
            "The answer will describe the population, and its interval will allow for how the sample was drawn. "
            "To study a part of it, keep the whole file and restrict it in step 4."
        )
        text.callout(f"{words.capital(model.title)}, for a survey", why)
    if plan.is_survey:
        question.show_obstacle(work)


def _numbers(work: Work, taken: set[str | None] | set[str]) -> dict[str, str]:
    table = work.edited
    return widgets.columns(
        table, [n for n, column in table.columns.items() if column.kind == "number" and n not in taken]
    )
