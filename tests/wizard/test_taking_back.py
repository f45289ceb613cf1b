"""An answer that is taken back leaves the question as it was."""

import pytest
from shared_studies import frame
from weighted_studies import cholesterol
from wizard.test_clocks import opened

from modelreview import Plan
from modelreview.ui.draft import draft_of
from modelreview.ui.steps import MODEL, QUESTION, STUDY

STATED = {"selection": "prespecified", "row_is": "patient", "sampling": "cohort", "measured_later": ()}
BIRTHS = {"exposures": ["smoke"], "covariates": ["age", "lwt"], "transforms": {"age": "spline"}, **STATED}
WEIGHT = Plan(outcome="bwt", family="linear", interactions=[("smoke", "lwt")], **BIRTHS)
RISK = Plan(outcome="low", event=1, family="logistic", measure="risk_difference", important_difference=5, **BIRTHS)
MATCHED = Plan(outcome="low", event=1, family="logistic", matched="ftv", **BIRTHS | {"sampling": "matched"})


@pytest.mark.parametrize("is_seen", [False, True])
@pytest.mark.parametrize(
    ("plan", "step", "kind", "label", "others"),
    [
        (WEIGHT, QUESTION, "selectbox", "Outcome", ["age", "lwt"]),
        (WEIGHT, QUESTION, "selectbox", "Exposure", ["lwt"]),
        (WEIGHT, QUESTION, "multiselect", "Adjust for", [["lwt"], []]),
        (WEIGHT, QUESTION, "radio", "What is the model for", ["Predict"]),
        (WEIGHT, STUDY, "selectbox", "several hospitals", ["ftv"]),
        (RISK, STUDY, "radio", "How did patients come", ["Matched pairs or sets"]),
        (RISK, QUESTION, "selectbox", "Follow-up time", ["age"]),
        (MATCHED, QUESTION, "selectbox", "Follow-up time", ["bwt"]),
    ],
)
def test_there_and_back(plan, step, kind, label, others, is_seen):
    screen = opened(frame("birthwt"), plan, MODEL if is_seen else step).go_to(step)
    first = screen.widget(kind, label).value
    for answer in (*others, first):
        screen.set(kind, label, answer)
        if screen.work.unrecorded:
            screen.work.record_change("Asked for")
            screen.run()
    assert draft_of(screen.work.plan) == draft_of(plan)


def test_nothing_returns_once_another_answer_has_been_given():
    screen = opened(frame("birthwt"), WEIGHT).set("multiselect", "Adjust for", ["lwt"])
    screen.set("selectbox", "Exposure", "ui").set("multiselect", "Adjust for", ["age", "lwt"])
    assert (screen.work.plan.exposures, screen.work.plan.measured_later) == (("ui",), None)


def test_a_second_role_for_a_column_is_refused_where_it_is_given():
    data, plan = cholesterol()
    screen = opened(data, plan).unfold("Another model").set("selectbox", "out of a total", plan.weights)
    assert "Give each column one role" in screen.text
    assert screen.widget("selectbox", "out of a total").value is None and not screen.work.unfinished


def test_a_survival_model_without_a_time_says_so():
    screen = opened(frame("birthwt"), RISK).unfold("Another model").set("selectbox", "Kind of model", "Cox regression")
    assert "follow-up" in screen.text


def test_strata_come_back_as_they_were_after_other_answers():
    plan = Plan(outcome="status", event=1, time="time", exposures=["trt"], covariates=["age"], strata=["celltype"])
    screen = opened(frame("veteran"), plan, MODEL).go_to(QUESTION).set("selectbox", "Outcome", "prior")
    screen.choose("You chose time", "No").set("selectbox", "Follow-up time", "diagtime")
    assert not screen.set("selectbox", "Outcome", "status").work.unrecorded
