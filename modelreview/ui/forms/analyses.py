"""The review's further analyses and its subgroups: adding one, turning to it, and removing it."""

from functools import partial
from itertools import count

import streamlit as st

from modelreview import secondary
from modelreview.checks.subgroups import can_divide
from modelreview.decisions.base import REASONS_TO_WITHDRAW
from modelreview.errors import ReviewError
from modelreview.plan import Secondary
from modelreview.ui import steps, text, widgets
from modelreview.ui.forms import clock, weighting
from modelreview.ui.work import Work

TITLE = "Subgroups and further analyses"
KINDS = {
    "adjustment": ("Another adjustment set", "As in “Model 1, 2, 3”", "Model"),
    "outcome": ("Another outcome", "Such as a secondary endpoint", "Secondary outcome"),
    "exposure": ("Another exposure", "Such as a second risk factor", "Secondary exposure"),
    "population": ("Fewer patients", "Such as per protocol", "Population"),
    "weights": ("Propensity weights", "As reviewers often ask", "Weighted analysis"),
}
PLANNED = {True: "Yes", False: "No", None: "Not sure"}


def switch(work: Work) -> None:
    """Shown only once there is more than one analysis."""

    def turn_to(place: int) -> None:
        if question := clock.unanswered(work):
            raise ReviewError(f"Finish this analysis first. {question}")
        work.open_analysis(place)

    if len(names := secondary.names(work.whole)) > 1:
        widgets.Field("analysis", work.place, turn_to).choose(
            "Analysis", names, horizontal=True, label_visibility="collapsed"
        )


def invite(work: Work) -> None:
    widgets.folded(TITLE, f"analyses:{work.place}", lambda: _ask(work))


def guide(work: Work) -> None:
    """With a way back, since an analysis whose question is unfinished has no list to remove it from."""
    if work.is_being_set_up:
        text.callout(
            f"You are setting up “{secondary.names(work.whole)[work.place]}”",
            "It began as a copy of the primary analysis. Change its outcome, exposure or adjustment in step 2, or its "
            "patients in step 4. Corrections to the data reach every analysis.",
        )
        widgets.action("Do not add it", partial(_remove, work, work.place, ""), "cancel_analysis", type="tertiary")


def _remove(work: Work, place: int, reason: str) -> None:
    work.open_analysis(0, secondary.removing(work.whole, place, reason))
    work.forget("remove")


def _ask(work: Work) -> None:
    if work.draft["purpose"] == "effect":
        _ask_subgroups(work)
    text.heading("Further analyses", 4)
    for place, each in secondary.numbered(work.whole):
        with st.container(border=True):
            _listed(work, place, each)
    _ask_for_another(work)


def _ask_subgroups(work: Work) -> None:
    def store(names: tuple[str, ...]) -> None:
        work.answer(subgroups=names, planned_subgroups=tuple(n for n in work.draft["planned_subgroups"] if n in names))

    cohort, chosen = work.analysis.cohort, work.draft["subgroups"]
    suited = work.analysis.once("dividers", lambda: [name for name in cohort.table.columns if can_divide(cohort, name)])
    widgets.Field("subgroups", chosen, store).select_many(
        "Give the effect within the groups of",
        widgets.columns(cohort.table, dict.fromkeys([*suited, *chosen])),
        placeholder="Nothing, or choose columns",
        help="To divide by a measurement such as age, first make its groups under “It is not a column yet”.",
    )
    if chosen:
        widgets.planned(work, "planned_subgroups").select_many(
            "Which of these did your protocol name?", widgets.columns(cohort.table, chosen), placeholder="None of them"
        )


def _listed(work: Work, place: int, each: Secondary) -> None:
    def revise(**fields: object) -> None:
        work.revise_analyses(secondary.revising(work.whole, place, **fields))

    def ask_why() -> None:
        reason = widgets.reason(work, f"remove:{each.name}", "Why remove it?", REASONS_TO_WITHDRAW)
        widgets.action(
            "Remove it, and report that", partial(_remove, work, place, reason), f"remove_{key}", type="primary"
        )

    key = widgets.key_of(each.name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if each.dropped is not None:
            text.say(f"You removed “{each.name}”. The paper says that it was run.")
            widgets.action("Restore", partial(revise, dropped=None), f"restore_{key}")
            return
        widgets.Field(f"name:{key}", each.name, lambda name: revise(name=name.strip() or each.name)).write(
            "Its name in the paper", max_chars=80
        )
        widgets.Field(f"planned:{key}", each.planned, lambda planned: revise(planned=planned)).choose(
            "In your protocol?", PLANNED, horizontal=True
        )
        if each.seen:
            widgets.popup("Remove", f"remove:{key}", ask_why)
        else:
            widgets.action("Remove", partial(_remove, work, place, ""), f"remove_{key}")


def _ask_for_another(work: Work) -> None:
    # The new analysis is a copy of the primary, so only there is it known whether weights would suit.
    may_weight = not work.place and work.draft["adjustment"] == "regression" and weighting.suits(work)
    suits = {"weights": may_weight, "exposure": work.whole.current().purpose == "effect"}
    kinds = {kind: said for kind, said in KINDS.items() if suits.get(kind, True)}
    kind = widgets.aside(work, "another:kind").choose(
        "Add an analysis of the same file, with",
        {kind: said for kind, (said, _, _) in kinds.items()},
        captions=[example for _, example, _ in kinds.values()],
        horizontal=True,
    )
    if not kind:
        return
    question = "Was it in your protocol, with the outcome and the measure that it will have?"
    planned = widgets.aside(work, "another:planned").choose(question, PLANNED, horizontal=True)

    def add() -> None:
        if question := work.unfinished or clock.unanswered(work):
            raise ReviewError(f"Finish this analysis first. {question}")
        taken = {each.name for each in work.whole.secondary}
        names = (f"{KINDS[kind][2]} {number}" for number in count(2 if kind in ("adjustment", "population") else 1))
        name = next(name for name in names if name not in taken)
        whole = secondary.adding(work.whole, name, planned=planned, after_results=work.seen)
        work.open_analysis(len(whole.secondary), whole)
        if kind == "weights":
            work.answer(adjustment="ipw")
        work.forget("another")
        st.session_state["fold:ask_restriction"] = kind == "population"
        steps.go(steps.DATA_CHECK if kind == "population" else steps.QUESTION)

    widgets.action("Add it, and set it up", add, "add_analysis", type="primary")
