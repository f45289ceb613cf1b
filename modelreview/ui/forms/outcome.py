"""Step 2: the outcome, its follow-up and its event, and the kind of model that suits them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from modelreview import words
from modelreview.cohort import Cohort, matching, recognises
from modelreview.cohort.outcome import event_level, follow_up
from modelreview.cohort.outcome_kind import (
    COUNTS_START_BY,
    LONGEST_SCALE,
    MEANINGS,
    MOST_STATUSES,
    OutcomeKind,
    dates_as_outcome,
    possible_kinds,
    suggest_family,
)
from modelreview.cohort.sizes import noun_of
from modelreview.decisions import Value
from modelreview.decisions.derive import own_follow_ups
from modelreview.errors import ReviewError
from modelreview.estimators import FAMILIES, estimator_of
from modelreview.model.cumulative_logit import Ordinal
from modelreview.model.estimands import planned_effect
from modelreview.model.estimator import Estimator
from modelreview.model.outcome import Count
from modelreview.plan import OF_THE_OUTCOME, FamilyName, Plan
from modelreview.screening.serials import date_numbering
from modelreview.screening.spellings import similar_spellings, unknown_levels
from modelreview.tables import Table
from modelreview.ui import text, widgets
from modelreview.ui.forms import clock, levels, order, recipes
from modelreview.ui.forms.visits import moving_baseline
from modelreview.ui.work import Work

FOLLOW_UP = ("time", "start", "entry", "exposed_from", "strata", "time_origin")


def _defaults(*fields: str) -> dict[str, Any]:
    return {name: Plan.model_fields[name].default for name in fields}


def family(work: Work) -> Estimator | None:
    if not work.unfinished:
        with suppress(ReviewError):
            return estimator_of(work.analysis.cohort)
    return None


def suits(work: Work, **fields: Any) -> bool:
    """Whether the model could take this option."""
    cohort = work.analysis.cohort
    try:
        # Not validated as a plan: the option's column is only a stand-in. A correlation gives way to any option.
        estimator_of(replace(cohort, plan=cohort.plan.model_copy(update=fields | {"correlation": "independent"})))
    except ReviewError:
        return False
    return True


def remember(work: Work) -> None:
    """Before the question changes. A follow-up that is still being queried is no answer to come back to."""
    if not clock.unanswered(work):
        work.memory = work.memory.with_question(work.place, work.draft)


def ask_outcome(work: Work) -> None:
    def said_before(fields: dict[str, Any]) -> dict[str, Any]:
        return work.memory.of_outcome(work.place, work.draft | fields, work.edited.columns)

    def store(name: str | None) -> None:
        remember(work)
        with moving_baseline(work, name), clock.watching(work):
            change_to(name)
        if name in own_follow_ups(work.decisions) or said_before({}):  # the two go together
            work.forget("carried_time")

    def change_to(name: str | None) -> None:
        draft = work.draft
        fields = _defaults(*OF_THE_OUTCOME)
        if name and _may_have_follow_up(work, name) and name not in (draft[field] for field in FOLLOW_UP):
            fields |= {field: draft[field] for field in FOLLOW_UP}
        if name and (own := own_follow_ups(work.decisions).get(name)) and own.name != fields["time"]:
            fields |= _defaults("start", "entry", "exposed_from", "time_origin") | {"time": own.name}
        if not name or len(levels.counts(work, name)) != 2:
            fields["matched"] = None
        elif not draft["time"]:  # another yes or no has risks too
            fields["measure"] = draft["measure"]
        fields["transforms"] = {other: kind for other, kind in draft["transforms"].items() if other != name}
        fields["categorical"] = tuple(other for other in draft["categorical"] if other not in (name, draft["outcome"]))
        work.answer(outcome=name, **fields | said_before(fields | {"outcome": name}))

    table, outcome = work.edited, work.draft["outcome"]
    widgets.Field("outcome", outcome, store).select(
        "Outcome: what happened to the patient",
        widgets.columns(table),
        placeholder="Choose a column",
        help="For survival, choose the column that says whether the event happened. Follow-up time comes next.",
    )
    if outcome and table.column(outcome).kind == "date":
        refusal = dates_as_outcome(table.column(outcome))
        text.callout("", str(refusal), "caution")
        recipes.offer(work, refusal.offers, "outcome")
    elif outcome and (work.draft["time"] or _may_have_follow_up(work, outcome)):
        _ask_follow_up(work)


def _may_have_follow_up(work: Work, name: str) -> bool:
    """Events and counts can; measurements cannot."""
    cells = work.edited.frame[name].dropna()
    if 0 < len(levels.counts(work, name)) <= MOST_STATUSES:
        return True
    counted = FAMILIES.get(work.draft["family"] or "")
    if work.edited.column(name).kind != "number" or cells.empty:
        return False
    is_count = cells.min() <= COUNTS_START_BY or (counted and counted.outcome_type is Count)
    return bool(is_count and cells.min() >= 0 and (cells.head(1000) % 1 == 0).all())


def _ask_follow_up(work: Work) -> None:
    def store(name: str | None) -> None:
        start = draft["start"]
        keeps_start = name and start and name != start and table.column(name).kind == table.column(start).kind
        # A time, or its loss, can turn one kind of model into another.
        is_other_model = bool(name) != bool(draft["time"])
        other_model = _defaults("family", "penalty", "strata", "matched") if is_other_model else {}
        if (model := family(work)) and model.outcome_type is Count:
            other_model = {}
        with clock.watching(work):
            work.answer(time=name, start=start if keeps_start else None, **other_model)

    table, draft = work.edited, work.draft
    timed = [name for name, column in table.columns.items() if column.kind != "text" and name != draft["outcome"]]
    with st.container(horizontal=True):
        widgets.Field("time", draft["time"], store).select(
            "Follow-up time, if it varied",
            widgets.columns(table, timed),
            placeholder="None: all were followed alike",
            help="A column with the length of follow-up, or with the date on which it ended. For a count, it can "
            "be another denominator, such as a population.",
        )
        kind = draft["time"] and table.column(draft["time"]).kind
        if kind and (kind == "date" or draft["start"] or _may_be_dates(table, draft["time"])):
            dates = [name for name in timed if table.column(name).kind == kind and name != draft["time"]]
            widgets.planned(work, "start").select(
                "Date on which follow-up began" if kind == "date" else "When follow-up began",
                widgets.columns(table, dates),
                placeholder="Choose a column",
            )
    clock.ask(work, lambda: store(None))


def _may_be_dates(table: Table, name: str) -> bool:
    return table.column(name).kind == "number" and bool(date_numbering(table.frame[name].to_numpy()))


def unanswered(work: Work) -> str:
    """What the user still has to say about the outcome, if anything."""
    if of_the_clock := clock.unanswered(work):
        return of_the_clock
    if not (model := family(work)):
        may_be_ordered = _is_several_words(work) and work.aside.get("unordered") != work.draft["outcome"]
        is_asked = _kinds(work) or (may_be_ordered and not _strays(work))
        return "Say what kind of outcome it is." if is_asked and not work.draft["family"] else ""
    if model.outcome_type is Ordinal and not order.is_settled(work):
        return "Put the outcome's categories in order."
    is_open = _event(work) is None and _assumed_event(work) is None
    needs_event = model.has_event and len(levels.counts(work, work.draft["outcome"])) > 1
    return "Say which value is the event." if needs_event and is_open else ""


def _kinds(work: Work) -> list[OutcomeKind]:
    cohort = work.analysis.cohort
    made = cohort.plan.derived.get(cohort.plan.outcome)
    if made and made.value_labels and cohort.plan.time and cohort.plan.event is not None:
        return []  # a recipe made the codes, and named the event
    return work.analysis.once("kinds", lambda: possible_kinds(cohort.table, cohort.plan.but(event=None)))


def _event(work: Work) -> Value | None:
    cohort = work.analysis.cohort
    column, stated = cohort.table.column(cohort.plan.outcome), cohort.plan.event
    found = (
        level for level in levels.counts(work, column.name) if stated is not None and recognises(column, level, stated)
    )
    return next(found, None)


def _assumed_event(work: Work) -> Value | None:
    """The usual reading of 0 and 1, or no and yes. With follow-up the event is always asked for."""
    cohort = work.analysis.cohort
    column, cells = cohort.table.column(cohort.plan.outcome), cohort.table.frame[cohort.plan.outcome]
    # Results cannot have been seen without an event, so here it is that of a saved review.
    if cohort.plan.event is None and (not cohort.plan.time or (work.seen and not work.unrecorded)):
        with suppress(ReviewError):
            return work.analysis.once("event", lambda: event_level(column, cells[cohort.eligible], None))
    return None


def read_back(work: Work) -> None:
    """The outcome's kind, the model and why it suits, and the event with its counts."""
    cohort = work.analysis.cohort
    plan, model, why = cohort.plan, family(work), ""
    if kinds := _kinds(work):
        _ask_kind(work, kinds)
    elif _is_several_words(work):
        _ask_if_ordered(work)
    else:
        with suppress(ReviewError):
            suggested, why = work.analysis.once("suggestion", lambda: suggest_family(cohort.table, plan))
            if plan.family and suggested != plan.family and not plan.competing:
                why = f"We would have suggested {FAMILIES[suggested].title}. {why}"
    if model and model.outcome_type is Ordinal:
        why = "It uses only the order of the categories, and does not take their steps to be equal."
    if model:
        effect = planned_effect(cohort, model.effect)
        gives = "" if plan.purpose == "prediction" else f" The model will give the {effect.name}."
        text.callout(words.capital(model.title), (why + gives).strip())
    if model and model.has_event:
        _ask_event(work)
    if model and model.outcome_type is Ordinal:
        order.read_back(work)


def _as_kind(work: Work, family: FamilyName | None, *, keeps_follow_up: bool = False) -> None:
    draft = work.draft
    kept = ("time", "start") if keeps_follow_up else ()
    work.answer(
        **_defaults(*(name for name in OF_THE_OUTCOME if name not in kept)) | {"family": family},
        categorical=tuple(name for name in draft["categorical"] if name != draft["outcome"]),
        order={name: stated for name, stated in draft["order"].items() if name != draft["outcome"]},
    )


def _is_several_words(work: Work) -> bool:
    plan = work.analysis.cohort.plan
    is_text = work.edited.column(plan.outcome).kind == "text"
    return is_text and not plan.time and 2 < len(levels.counts(work, plan.outcome)) <= LONGEST_SCALE


def _strays(work: Work) -> list[str]:
    """The slips of spelling and the words for unknown, if two values would be left without them."""
    counts = {str(level): rows for level, rows in levels.counts(work, work.analysis.cohort.plan.outcome).items()}
    slips = similar_spellings(list(counts), np.array(list(counts.values())))
    found = list(dict.fromkeys([*(slip.variant for slip in slips), *unknown_levels(list(counts))]))
    return found if len(counts) - len(found) == 2 else []


def _ask_if_ordered(work: Work) -> None:
    def store(is_ordered: bool) -> None:
        work.aside["unordered"] = None if is_ordered else plan.outcome
        _as_kind(work, "ordinal" if is_ordered else None)

    plan = work.analysis.cohort.plan
    if not plan.family and (strays := _strays(work)):
        named = words.listing(f"“{level}”" for level in strays)
        text.say(f"But for {named}, the outcome has two values. If it should, go on: step 4 will ask about that.")
    said = False if work.aside.get("unordered") == plan.outcome else None
    widgets.Field("is_ordered", plan.family == "ordinal" or said, store).choose(
        f"Do the categories of {work.edited.column(plan.outcome).phrase} have an order?",
        {True: "Yes, from lowest to highest", False: "No"},
        captions=["Such as mild, moderate, severe", "Such as the cause of death"],
        horizontal=True,
    )


def _ask_kind(work: Work, kinds: list[OutcomeKind]) -> None:
    def store(kind: OutcomeKind) -> None:
        _as_kind(work, MEANINGS[kind].family, keeps_follow_up=kind in ("count", "status"))

    plan = work.analysis.cohort.plan
    model = FAMILIES.get(plan.family or "")
    alike = [kind for kind in kinds if model and FAMILIES[MEANINGS[kind].family].outcome_type is model.outcome_type]
    stated = next(iter(alike), None)
    widgets.Field("outcome_is", stated, store).choose(
        f"What is {work.edited.column(plan.outcome).label}? Its values cannot tell us, and each needs another model.",
        {kind: words.capital(MEANINGS[kind].said) for kind in kinds},
        captions=[f"Such as {MEANINGS[kind].example}" for kind in kinds],
    )
    if stated == "scale" and plan.purpose == "prediction":
        text.say("To predict it, take it as a measurement, or make a yes/no outcome from it.", "quiet")
    if stated == "status" and not plan.time:
        text.say("Choose the follow-up time above. If there is none, merge the codes into two in step 4.", "quiet")


def _ask_event(work: Work) -> None:
    cohort = work.analysis.cohort
    plan, column = cohort.plan, cohort.table.column(cohort.plan.outcome)
    if not (choices := levels.options(work, plan.outcome)):
        return
    field = widgets.Field("event", _event(work), lambda v: work.answer(event=cohort.as_recorded(plan.outcome, v)[0]))
    event = field.choose(f"Which value of {column.label} means that the event happened?", choices, horizontal=True)
    if event is not None:
        _read_back_event(cohort, event)
    elif (assumed := _assumed_event(work)) is not None:
        said = f"Until you say, we assume “{column.level_name(assumed)}”, and the verdict stays provisional."
        text.say(f"{said} The wrong one would turn the answer upside down.", "quiet")
    else:
        text.say("We never guess this: the wrong one would turn the answer upside down.", "quiet")


def _read_back_event(cohort: Cohort, event: Value) -> None:
    """With follow-up, the wrong value spoils the whole model, so it is said in words that a slip would jar with."""
    plan, column = cohort.plan, cohort.table.column(cohort.plan.outcome)
    is_event = (cohort.table.frame[plan.outcome] == event).to_numpy()
    happened, others = (cohort.count(cohort.used & rows) for rows in (is_event, ~is_event))
    rest = "had not by the end of their follow-up" if plan.time else "did not"
    counts = f"Of the {noun_of(plan)}s used, {happened:,} had the event and {others:,} {rest}."
    if not (plan.time and happened and others):
        text.say(counts)
        return
    with suppress(ReviewError):  # the step says why there is no follow-up
        lengths = follow_up(cohort.table, plan)[cohort.used]
        until, followed = (cohort.naming.time(lengths[rows[cohort.used]].median()) for rows in (is_event, ~is_event))
        counts += f" Half of the events had come by {until}, and half of the others' follow-up had ended by {followed}."
    share = words.percent(happened / (happened + others))
    if plan.competing:
        rivals = cohort.count(cohort.used & matching(cohort.table, plan.outcome, plan.competing))
        counts += f" For {rivals:,} of them, a competing event ended it."
    elif cohort.table.frame[plan.outcome].nunique() == 2:
        counts += (
            f" If the event is death, these {happened:,} are the ones who died. In a column that says who survived, "
            "or who was censored, the event is the other value."
        )
    text.callout(f"{words.capital(column.label)} = “{column.level_name(event)}” is the event: {share} had it", counts)


def ask_family(work: Work) -> None:
    titles = {None: "As suggested"} | {name: words.capital(model.title) for name, model in FAMILIES.items()}
    meanings = text.explain(*(model.title for model in FAMILIES.values()))
    widgets.planned(work, "family").select("Kind of model", titles, help=meanings)
