"""The user describes rows that repeat, and the model follows."""

import pytest
from clustered_studies import MIXED, hospital_trial, pressure_trial
from layouts import STACK, wide
from shared_studies import found
from shown import text
from wizard.screen import Screen

from modelreview import review, secondary
from modelreview.checks.visits import ByVisit
from modelreview.provenance.undo import undo
from modelreview.report.paper import paper_blocks
from modelreview.structure import Structure
from modelreview.ui import steps


def described(data):
    screen = Screen().upload(data).ask("sbp", "arm", "age").go_to(steps.STUDY)
    return screen.choose("What is one row", "One of a patient's").choose("How did patients", "A randomised")


def test_visits_bring_a_mixed_model_a_baseline_and_an_effect_for_each():
    screen = described(pressure_trial())
    assert screen.work.plan.correlation == "random_intercept" and "a higher or lower level" in screen.text
    screen.choose("Was the first visit", "Yes").choose("Which answer", "The effect for each")
    plan = screen.work.plan
    assert (plan.covariates, plan.interactions) == (("age", "baseline sbp", "week"), (("arm", "week"),))
    assert len(screen.work.analysis.review.fit.answers) == 3
    screen.choose("Which answer", "One effect").choose("Was the first visit", "No")
    plan = screen.work.plan
    assert (plan.decisions, plan.interactions, "baseline sbp" in plan.covariates) == ((), (), False)
    assert screen.choose("What is one row", "One patient").work.plan.correlation == "independent"


def test_the_model_follows_the_outcome():
    screen = described(pressure_trial().assign(high=lambda d: (d["sbp"] > 140).map({True: "Yes", False: "No"})))
    assert screen.go_to(steps.QUESTION).set("selectbox", "Outcome", "high").work.plan.correlation == "exchangeable"
    assert screen.set("selectbox", "Outcome", "sbp").work.plan.correlation == "random_intercept"


def test_hospitals_that_fix_the_treatment_get_a_random_intercept():
    screen = Screen().upload(hospital_trial()[0]).ask("sbp", "arm", "age").go_to(steps.STUDY)
    plan = screen.set("selectbox", "several hospitals", "hospital").work.plan
    assert (plan.cluster, plan.correlation) == ("hospital", "random_intercept")


def test_the_baseline_follows_a_change_of_outcome():
    screen = described(pressure_trial().assign(dbp=lambda d: d["sbp"] * 0.6 + d.index % 7))
    screen.choose("Was the first visit", "Yes").go_to(steps.QUESTION).set("selectbox", "Outcome", "dbp")
    plan = screen.work.plan
    assert set(plan.covariates) == {"age", "baseline dbp", "week"} and plan.first_visit_is_baseline
    assert [decision.measurement for decision in plan.decisions] == ["dbp"]


def with_baseline():
    screen = described(pressure_trial().assign(dbp=lambda d: d["sbp"] * 0.6 + d.index % 7))
    return screen.choose("Was the first visit", "Yes")


def test_after_the_results_the_old_baseline_goes_and_a_card_offers_the_new():
    work = with_baseline().go_to(steps.MODEL).go_to(steps.QUESTION).set("selectbox", "Outcome", "dbp").work
    work.record_change("A reviewer asked for it")
    assert set(work.plan.current().covariates) == {"age", "week"}
    result = review(work.table, found(work.analysis.review, "own_baseline").remedies[0].applied(work.plan, "x"))
    frame = result.cohort.table.frame
    assert set(result.cohort.plan.covariates) == {"age", "week", "baseline dbp"} and result.cohort.used.sum() == 240
    assert frame["baseline dbp"].tolist() == frame["dbp"][::4].repeat(4).tolist()
    assert "baseline sbp" in result.first_planned.cohort.plan.covariates


def test_a_secondary_outcome_has_its_own_baseline():
    screen = with_baseline()
    work = screen.work
    assert secondary.plan_at(secondary.adding(work.whole, "B", outcome="dbp"), 1).covariates == ("age", "week")
    work.open_analysis(1, secondary.adding(work.whole, "Diastolic"))
    whole = screen.go_to(steps.QUESTION).set("selectbox", "Outcome", "dbp").work.whole
    assert set(secondary.plan_at(whole, 1).current().covariates) == {"age", "week", "baseline dbp"}
    assert set(whole.current().covariates) == {"age", "week", "baseline sbp"}


def named_visits():
    return pressure_trial().assign(week=lambda d: d["week"].map({0: "start", 4: "week 4", 8: "month 2", 12: "end"}))


@pytest.mark.parametrize("has_a_row", [True, False])
def test_named_visits_keep_their_order_though_the_first_patient_missed_one(has_a_row):
    data = named_visits().assign(sbp=lambda d: d["sbp"].mask(d.index == 1))
    screen = described(data if has_a_row else data.dropna())
    in_time = ("start", "week 4", "month 2", "end")
    assert tuple(visit.name for visit in screen.work.analysis.review.evidence.get(ByVisit).visits) == in_time
    assert screen.choose("Which answer", "The effect for each").work.plan.order == {"week": in_time}


def test_the_order_that_comes_with_the_visits_is_no_change_of_the_users():
    screen = described(named_visits()).go_to(steps.MODEL).go_to(steps.STUDY)
    text = screen.choose("Which answer", "The effect for each").go_to(steps.MODEL).text
    assert "added week to the model and added an interaction of arm with week, and" in text


def test_a_baseline_that_kept_its_column_is_not_asked_for_again():
    for is_kept in (True, False):
        plan = MIXED.but(decisions=[STACK.but(baseline=is_kept)])
        assert (review(wide(), plan).evidence.get(Structure).visits.first_row is None) == is_kept


def test_a_baseline_leaves_the_answer_on_later_measurements_standing():
    screen = described(pressure_trial()).choose("Was any predictor", "No").choose("Was the first visit", "Yes")
    assert screen.work.plan.measured_later == ()


def test_restoring_a_baseline_adjusts_for_it_again():
    work = with_baseline().go_to(steps.ADVICE).work
    first = work.plan
    work.withdraw(undo(work.table, work.plan, work.plan.decisions[0], "It was made by mistake"))
    assert "baseline sbp" not in work.plan.current().covariates
    work.withdraw(undo(work.table, work.plan, work.plan.decisions[0], ""))
    assert work.plan.but(withdrawn=()) == first


def test_a_baseline_that_left_the_model_is_not_said_to_be_adjusted_for():
    work = with_baseline().work
    work.answer(covariates=("age", "week"))
    sentences = text(paper_blocks(work.analysis.review)).split(". ")
    assert [said for said in sentences if "baseline visit" in said]
    assert not [said for said in sentences if "baseline visit" in said and "adjusted" in said]


def test_an_effect_for_each_visit_leaves_the_baseline_to_be_asked_about():
    screen = described(pressure_trial()).choose("Which answer", "The effect for each")
    plan = screen.choose("Was the first visit", "Yes").work.plan
    assert "baseline sbp" in plan.covariates and len(screen.work.analysis.review.fit.answers) == 3
