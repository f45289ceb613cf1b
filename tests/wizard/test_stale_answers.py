"""An answer given for some variables is not taken to hold for others."""

import pytest
from shared_studies import frame
from shown import text
from wizard.screen import births
from wizard.test_analyses import adding
from wizard.test_clocks import opened

from modelreview import Plan, review
from modelreview.provenance.undo import undo
from modelreview.report.paper import paper_blocks
from modelreview.tables import read
from modelreview.ui.steps import ADVICE, QUESTION, STUDY

STATED = {"selection": "prespecified", "row_is": "patient", "sampling": "cohort", "measured_later": ()}
DEATH = Plan(outcome="death", event=1, time="futime", exposures=["sex"], covariates=["age"], **STATED).but(
    exposure_varies=False, time_origin="diagnosis"
)


@pytest.mark.parametrize(
    ("kind", "label", "value", "answers"),
    [
        ("multiselect", "Adjust for", [], ((), False)),
        ("multiselect", "Adjust for", ["age", "hgb"], (None, False)),
        ("selectbox", "Exposure", "hgb", (None, None)),
        ("radio", "What is the model for", "Predict", (None, False)),
    ],
)
def test_when_a_variable_was_measured_is_asked_of_each_new_one(kind, label, value, answers):
    plan = opened(frame("mgus2"), DEATH).set(kind, label, value).work.plan
    assert (plan.measured_later, plan.exposure_varies) == answers


def test_a_variable_that_was_measured_later_is_not_forgotten():
    screen = opened(frame("mgus2"), DEATH.but(measured_later=["age"])).set("multiselect", "Adjust for", ["age", "hgb"])
    assert screen.work.plan.measured_later == ("age",)


def test_a_covariate_added_after_the_results_leaves_the_verdict_provisional():
    screen = births().go_to(STUDY).choose("Was any predictor", "No").go_to(ADVICE).go_to(QUESTION)
    screen.set("multiselect", "Adjust for", ["age", "ftv"]).work.record_change("A reviewer asked for it")
    assert "measured_later" in [doubt.field for doubt in screen.work.analysis.review.verdict.doubts]


@pytest.mark.parametrize(("answer", "kept"), [("Yes", ("futime", "diagnosis")), ("No", (None, None))])
def test_another_outcome_takes_the_old_follow_up_only_when_told_to(answer, kept):
    screen = opened(frame("mgus2"), DEATH).set("selectbox", "Outcome", "pstat")
    assert screen.widget("button", "Next").disabled and "belongs to this outcome" in screen.text
    screen.choose("Is it also the follow-up time for pstat", answer)
    assert (screen.work.draft["time"], screen.work.draft["time_origin"]) == kept
    assert "belongs to this outcome" not in screen.text


def test_a_column_that_did_not_time_one_outcome_may_time_another():
    screen = opened(frame("mgus2"), DEATH.but(not_times=["ptime"])).set("selectbox", "Outcome", "pstat")
    assert screen.work.draft["not_times"] == ()


def test_choosing_its_own_time_settles_it():
    screen = opened(frame("mgus2"), DEATH).set("selectbox", "Outcome", "pstat").set("selectbox", "Follow-up", "ptime")
    assert "belongs to this outcome" not in screen.text


def test_the_first_plan_is_given_with_its_own_outcome_and_returns_with_its_own_time():
    table = read(frame("mgus2"))
    plan = DEATH.changing("changed the outcome to pstat", {"outcome": "pstat"}, "A reviewer asked for it")
    plan = plan.changing("changed the follow-up time to ptime", {"time": "ptime"}, "It is this outcome's")
    paper = text(paper_blocks(review(table, plan)))
    assert "were seen, the outcome was death, and the hazard ratio" in paper
    assert undo(table, plan, plan.decisions[0], "").current().time == "futime"


def test_an_answer_given_in_a_further_analysis_reaches_a_primary_with_the_same_variables():
    screen = adding(births(), "Another outcome").set("selectbox", "Outcome", "low").go_to(STUDY)
    assert screen.choose("Was any predictor", "No").work.whole.measured_later == ()
    screen.go_to(QUESTION).set("multiselect", "Adjust for", ["ftv"]).go_to(STUDY)
    assert screen.choose("How were the variables", "By stepwise").work.whole.selection is None
    assert (screen.work.plan.measured_later, screen.work.whole.measured_later) == (None, ())
