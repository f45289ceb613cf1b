"""Step 8: the words that the data cannot supply, and what Table 1 describes. None of it changes a result."""

import streamlit as st

from modelreview import words
from modelreview.decisions import Value
from modelreview.model.outcome import Count
from modelreview.report.paper.outcomes import MOST_IN_TEXT
from modelreview.report.paper.table_one import characteristics
from modelreview.ui import text, widgets
from modelreview.ui.forms import levels, measure, options
from modelreview.ui.work import Work

SMALL_COUNTS = {None: "Show every count", 5: "Withhold counts below 5", 10: "Withhold counts below 10"}


def ask_for_words(work: Work) -> None:
    """Open at first if the paper would have a gap or a bare code."""
    is_needed = work.aside.setdefault("paper_needs_words", _lacks_words(work))
    widgets.folded("Words for the paper", "words", lambda: _words(work), expanded=is_needed)


def ask_for_table_one(work: Work) -> None:
    is_needed = work.aside.setdefault("table_one_is_empty", not characteristics(work.analysis.review))
    widgets.folded("What Table 1 describes", "table_one", lambda: _table_one(work), expanded=is_needed)


def _lacks_words(work: Work) -> bool:
    cohort = work.analysis.cohort
    naming, has_codes = cohort.naming, any(cohort.naming.is_code(name, level) for name, level in _groups(work))
    return (
        has_codes
        or bool(_events(work) and not naming.is_event_named)
        or bool(_events(work) and cohort.plan.sampling == "survey" and cohort.plan.risk_name == "risk")
        or bool(cohort.plan.time and not naming.time_unit)
    )


def _events(work: Work) -> list[Value]:
    """The event, and those that compete with it."""
    cohort, outcome = work.analysis.cohort, work.analysis.review.fit.design.outcome
    column = cohort.table.column(cohort.plan.outcome)
    wanted = [outcome.event, *map(column.level_name, cohort.plan.competing)] if outcome.event else []
    return [level for name in wanted for level in levels.counts(work, column.name) if column.level_name(level) == name]


def _groups(work: Work) -> list[tuple[str, Value]]:
    variables = work.analysis.review.fit.design.variables
    exposures = [variables[name] for name in work.analysis.cohort.plan.exposures if name in variables]
    return [(v.name, v.level(at)) for v in exposures if len(v.groups) <= MOST_IN_TEXT for at in v.groups]


def _words(work: Work) -> None:
    cohort = work.analysis.cohort
    plan, naming = cohort.plan, cohort.naming
    text.say("Write each as it would stand in the middle of a sentence. The grey words are used until you do.", "quiet")
    with st.container(horizontal=True):
        outcome = cohort.table.column(plan.outcome)
        for level in _events(work):
            question = f"The {plan.risk_name} of what? ({outcome.label} is {outcome.level_name(level)})"
            _name(work, "event_names", plan.outcome, level).write(question, placeholder=naming.status(level), width=300)
        for name, level in _groups(work):
            column = cohort.table.column(name)
            question = f"In whom? ({column.label} is {column.level_name(level)})"
            _name(work, "group_names", name, level).write(question, placeholder=naming.group(name, level), width=300)
    with st.container(horizontal=True):
        _typed(work, "participants").write("The people in the study are called", placeholder=naming.people, width=250)
        is_count = isinstance(work.analysis.review.fit.design.outcome, Count)
        if plan.time and (plan.time in plan.units or not naming.time_unit):
            units = {unit: words.capital(unit) for unit in [*words.UNITS_OF_TIME, *filter(None, [naming.time_unit])]}
            unit = widgets.planned_for(work, "units", plan.time)
            widgets.Field("time_unit", unit.value, unit.store).select(
                f"Unit of {cohort.table.column(plan.time).phrase}" if is_count else "Unit of time",
                units,
                placeholder="Choose, or type",
                help="If it is no time, type what it counts, such as admissions." if is_count else None,
                accept_new_options=True,
                width=220,
            )
        if plan.start or (plan.time and not is_count):
            _typed(work, "time_origin").write("Follow-up began at", help="Such as diagnosis, or surgery.", width=250)
    if _events(work) or plan.trials:
        measure.ask_prevalence(work)
    widgets.folded("Names and units of the columns", "paper_names", lambda: options.ask_names(work))


def _typed(work: Work, field: str) -> widgets.Field:
    return widgets.Field(field, work.draft[field], lambda typed: work.answer(**{field: typed.strip() or None}))


def _name(work: Work, field: str, column: str, level: Value) -> widgets.Field:
    known, code = work.draft[field].get(column, {}), words.code(level)

    def store(typed: str) -> None:
        names = {**known, code: typed.strip()}
        work.answer_for(field, column, {key: name for key, name in names.items() if name} or None)

    return widgets.Field(f"{field}:{column}:{code}", known.get(code), store)


def _table_one(work: Work) -> None:
    cohort = work.analysis.cohort
    offered = [
        name for name, column in cohort.table.columns.items() if column.kind != "date" and name != cohort.plan.patient
    ]
    chosen = work.draft["table_one"] or tuple(characteristics(work.analysis.review))
    widgets.Field("table_one", chosen, lambda names: work.answer(table_one=names)).select_many(
        "Characteristics, in the order of the table",
        widgets.columns(cohort.table, offered),
        placeholder="Age, sex, and whatever else readers need",
    )
    below = work.draft["suppress_below"]
    choices = SMALL_COUNTS | ({below: f"Withhold counts below {below}"} if below else {})
    widgets.planned(work, "suppress_below").select(
        "Small counts",
        choices,
        width=280,
        help="Some registries ask for this. Further cells are withheld too, so that none can be found by subtraction.",
    )
