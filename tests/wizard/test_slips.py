"""The questions that settle a suspected slip, and the ways out of dead ends."""

import numpy as np
import pytest
from layouts import wide
from rule_cases import person_time
from shared_studies import frame
from timed_studies import INFECTIONS, INTERVALS
from wizard.screen import Screen

import modelreview
from modelreview import Plan, provenance
from modelreview.decisions import Derive
from modelreview.errors import ReviewError
from modelreview.ui import steps

DEATHS = Plan(outcome="death", event=1, time="futime", exposures=["sex"], covariates=["age"])


def opened(data, plan, step):
    screen = Screen().upload(data)
    screen.work.adopt(plan)
    return screen.run().go_to(step)


def test_step_2_reads_the_event_back_and_queries_the_wrong_one():
    screen = opened(frame("mgus2")[["death", "futime", "sex", "age"]], DEATHS.but(event=0), steps.QUESTION)
    assert "these 421 are the ones who died" in screen.text and "may mean that the event did not" in screen.text
    screen.click("as the event")
    assert "these 963 are the ones who died" in screen.text and "may mean" not in screen.text


def test_a_card_is_settled_with_no_reason_and_no_change_on_record():
    screen = opened(frame("mgus2")[["death", "futime", "sex", "age"]], DEATHS.but(event=0), steps.ADVICE)
    assert "may mean that the event did not" in screen.text
    screen.click("I have checked")
    assert "may mean that" not in screen.text and not (screen.work.unrecorded or screen.work.decisions)
    assert "You checked that the event is right" in screen.text
    assert "may mean that the event did not" in screen.click("Undo").text and not screen.work.unrecorded


def test_a_column_that_was_said_to_be_no_time_can_be_queried_again():
    screen = opened(*person_time(), steps.ADVICE).click("I have checked")
    assert "may be the time at risk" not in screen.text
    assert "may be the time at risk" in screen.click("Undo").text and not screen.work.unrecorded


def test_matched_sets_have_their_button_in_step_3():
    screen = opened(frame("infertility"), Plan(outcome="case", exposures=["induced"]), steps.STUDY)
    plan = screen.click("Compare each case").work.plan
    assert (plan.matched, plan.sampling) == ("stratum", "matched")


def unknown_rows(data, plan):
    return [f.rows for f in modelreview.review(data, plan).findings if f.rule == "undated_events"]


@pytest.mark.parametrize("through_a_date", [False, True])
def test_an_unknown_time_of_death_is_queried_where_it_is_a_number(through_a_date):
    data = frame("mgus2")[:200]
    died = data["futime"].where(data["death"] == 1).astype(object)
    died[0], died[1] = "unknown", -99
    data = data[["sex", "age", "futime"]].assign(died=died)
    dated = [Derive(name="on", formula="DATE(2000, 1, 1) + [died]")] if through_a_date else []
    status = Derive(name="death", formula=f"IF(ISBLANK([{'on' if dated else 'died'}]), 0, 1)")
    plan, table = DEATHS.but(decisions=[*dated, status], missing_codes={"died": [-99]}), modelreview.read(data)
    assert unknown_rows(table, plan) == [(1, 2)]
    denied = provenance.decide(table, plan, 1, "unknown", column="died", after_results=False, no_event=True)
    assert unknown_rows(table, denied) == [(2,)]


def test_an_unknown_reading_that_another_stands_in_for_is_no_event():
    data = wide().astype({"sbp_2": object})
    data.loc[0, "sbp_2"] = "unknown"
    high = Derive(name="high", formula="IF(COALESCE([sbp_2], [sbp_1]) > 135, 1, 0)")
    assert not unknown_rows(data, Plan(outcome="high", exposures=["arm"], decisions=[high]))


@pytest.mark.parametrize("patient", ["number", None])
def test_an_id_cannot_help_to_impute(patient):
    data = wide().assign(number=np.arange(40) + 101)
    plan = Plan(outcome="sbp_3", exposures=["arm"], covariates=["sbp_2"], missing="impute", patient=patient)
    with pytest.raises(ReviewError, match="'number' only says who"):
        modelreview.review(data, plan.but(auxiliary=["number"], family="linear"))


def test_a_horizon_is_refused_where_no_curve_could_use_it():
    for name, plan in {"heart": INTERVALS, "cgd": INFECTIONS}.items():
        with pytest.raises(ReviewError, match="no one risk at a horizon"):
            modelreview.review(frame(name), plan.but(horizon=100))
    steady = modelreview.review(frame("heart"), INTERVALS.but(exposures=["surgery"], covariates=["age"], horizon=100))
    assert steady.to_dict()["checks"]["survival"]["horizon"] == 100
