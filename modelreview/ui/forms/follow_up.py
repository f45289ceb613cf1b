"""When patients came under observation, when the exposure began, and where follow-up is cut."""

from collections.abc import Iterable

import streamlit as st

from modelreview import words
from modelreview.advice.time_at_risk import given_up
from modelreview.cohort import is_categorical
from modelreview.cohort.offers import for_a_start
from modelreview.errors import ReviewError
from modelreview.model.outcome import Survival
from modelreview.structure import Sign, read_structure
from modelreview.structure.follow_up import LateEntry, StartAndStop, WaitForExposure
from modelreview.ui import draft as drafts
from modelreview.ui import text, widgets
from modelreview.ui.forms import outcome, question, recipes
from modelreview.ui.work import Work


def _is_asked(work: Work) -> bool:
    """A refused plan has no model, and must still show the answers that may be the cause."""
    plan, model = work.analysis.cohort.plan, outcome.family(work)
    if plan.entry or plan.exposed_from or plan.periods:
        return True
    return bool(plan.time and model and model.outcome_type is Survival and plan.purpose != "prediction")


def _suggested(work: Work, *kinds: type[Sign]) -> list[str]:
    return [sign.column for sign in read_structure(work.analysis.cohort).signs if isinstance(sign, kinds)]


def _moments(work: Work, first: Iterable[str | None]) -> dict[str, str]:
    """The free columns of the follow-up's kind, after these."""
    table, draft = work.edited, work.draft
    taken = {*drafts.taken(draft), *draft["exposures"], draft["patient"]}
    free = (name for name in table.columns if name not in taken)
    names = dict.fromkeys([*filter(None, first), *free])
    kind = table.column(draft["time"]).kind
    return widgets.columns(
        table, [name for name in names if table.column(name).kind == kind and name != draft["start"]]
    )


def ask_entry(work: Work) -> None:
    """Step 3, for intervals or where the file suggests that patients joined late."""
    if not _is_asked(work):
        return
    draft, suggested = work.draft, _suggested(work, StartAndStop, LateEntry)
    are_intervals = draft["row_is"] == "interval"
    if not (are_intervals or draft["entry"] or _suggested(work, LateEntry)):
        return
    _choose_entry(work, [name for name in suggested if name != draft["patient"]])
    if draft["entry"]:
        why = (
            "Each row will be at risk only between its start and its stop, with the values that it holds."
            if are_intervals
            else "Patients will be at risk only from the time that they joined."
        )
        text.callout(f"Cox regression with {'start and stop times' if are_intervals else 'delayed entry'}", why)
        question.show_obstacle(work)


def _choose_entry(work: Work, suggested: list[str]) -> None:
    draft, plan = work.draft, work.analysis.cohort.plan
    are_intervals, end = draft["row_is"] == "interval", work.edited.column(draft["time"]).phrase

    def store(name: str | None) -> None:
        fields = given_up(plan, splits_rows=are_intervals) if name else {}
        if name and are_intervals and not work.seen and draft["cluster"] == draft["patient"]:
            fields["cluster"] = None  # a patient is in one interval at a time
        work.answer(entry=name, **fields)

    widgets.Field("entry", draft["entry"], store).select(
        "Which column says when each interval starts?"
        if are_intervals
        else "If patients joined after the clock had started, which column says when?",
        _moments(work, [draft["entry"], *suggested]),
        placeholder="Choose a column" if are_intervals else "None: all were followed from time zero",
        help=f"It is counted in the same way as {text.label(end)}: if that is an age, this is the age at the start.",
    )


def ask_exposure_start(work: Work) -> None:
    """Step 3, once the user has said that the exposure could start later. Intervals already say when it did."""
    draft, plan, suggested = work.draft, work.analysis.cohort.plan, _suggested(work, WaitForExposure)
    is_open = draft["exposure_varies"] and (draft["row_is"] != "interval" or suggested)
    if not (draft["exposed_from"] or (is_open and draft["exposures"] and _is_asked(work))):
        return
    label = work.edited.column(exposure := plan.exposures[0]).phrase

    def store(name: str | None) -> None:
        work.answer(exposed_from=name, **(given_up(plan, splits_rows=True) if name else {}))

    widgets.Field("exposed_from", draft["exposed_from"], store).select(
        f"Which column says when {label} began?",
        _moments(work, [draft["exposed_from"], *suggested]),
        placeholder="Choose a column",
        help="It is counted in the same way as the follow-up, and is blank for those who were never exposed.",
    )
    if draft["exposed_from"]:
        why = f"Each patient will count as unexposed until {label} began, so the wait is not put to its credit."
        text.callout("Cox regression with a time-varying exposure", why)
        question.show_obstacle(work)
    elif not is_categorical(work.edited, plan, exposure) and work.edited.frame[exposure].hasnans:
        text.say(f"Or does {label} itself hold that time, with a blank for those who were never exposed?", "quiet")
        recipes.offer(work, [for_a_start(exposure, plan)], "exposed_from")


def ask_options(work: Work) -> None:
    """Among the options of step 2, for a protocol that names them."""
    if not _is_asked(work):
        return
    draft, unit = work.draft, work.analysis.cohort.naming.time_unit
    with st.container(horizontal=True):
        if draft["time"] and (draft["entry"] or outcome.suits(work, entry=draft["outcome"])):
            _choose_entry(work, [])
        if draft["exposures"]:
            shown = "; ".join(map(words.code, draft["periods"]))
            widgets.Field("periods", shown, lambda typed: work.answer(periods=_times(typed))).write(
                f"Times that cut follow-up into periods{f' ({unit})' if unit else ''}",
                placeholder="None, or such as 30; 365",
                help="Each period gets its own answer. A late one compares only those who got that far.",
            )


def _times(typed: str) -> tuple[float, ...]:
    """A comma could be a decimal mark or a separator, so it is not guessed at."""
    try:
        times = sorted({float(part) for part in typed.replace(";", " ").split()})
    except ValueError:
        times = [0]
    if not all(0 < time < float("inf") for time in times):
        raise ReviewError("Give times above zero, with a point for decimals and a semicolon between them: 0.5; 12.")
    return tuple(times)
