"""Intervals, late entry, a later exposure and periods, reached without the method's name."""

import pytest
from shared_studies import frame
from timed_studies import INTERVALS, WAITING, by_age, early_harm
from wizard.screen import Screen

from modelreview import Plan, read, review
from modelreview.ui import changes, steps


def answers(result):
    return [estimate.estimate for estimate in result.answer.estimates]


def asked(data, time, *question):
    screen = Screen().upload(data).ask(*question).set("selectbox", "Follow-up time", time)
    return screen.choose("Which value", "1")


def transplants():
    screen = asked(frame("jasa"), "fu.date", "fustat", "transplant", "age", "surgery")
    return screen.set("selectbox", "Date on which follow-up began", "accept.dt")


def test_intervals_are_asked_for_and_forgotten():
    screen = asked(frame("heart"), "stop", "event", "transplant", "age", "surgery").go_to(steps.STUDY)
    screen.choose("What is one row", "An interval").set("selectbox", "Which column identifies", "id")
    assert screen.widget("selectbox", "when each interval starts").options[0] == "start"
    screen.set("selectbox", "when each interval starts", "start")
    assert "start and stop times" in screen.text and "look like intervals" not in screen.text
    assert screen.work.plan.cluster is None
    assert answers(screen.work.analysis.review) == pytest.approx(answers(review(frame("heart"), INTERVALS)))
    assert screen.choose("What is one row", "One patient").work.plan.entry is None


def test_the_start_of_the_exposure_is_asked_for_and_forgotten():
    screen = transplants().go_to(steps.STUDY).choose("start or change after", "Yes")
    assert screen.widget("selectbox", "when transplant began").options[0] == "tx.date"
    screen.set("selectbox", "when transplant began", "tx.date")
    assert answers(screen.work.analysis.review) == pytest.approx(answers(review(frame("jasa"), WAITING)))
    assert screen.choose("start or change after", "No").work.plan.exposed_from is None


@pytest.mark.parametrize(
    ("began", "time"), [("wait.time", "futime"), ("tx.date", "futime"), ("tx.date", "fu.date")], ids=str
)
def test_a_file_may_say_only_when_the_exposure_began(began, time):
    data = frame("jasa").drop(columns="transplant")
    screen = asked(data, time, "fustat", began, "age", "surgery")
    if time == "fu.date":
        screen.set("selectbox", "Date on which follow-up began", "accept.dt")
    if began == "wait.time":
        screen.go_to(steps.STUDY).choose("start or change after", "Yes")
    screen.click("It says when the exposure began")
    if (began, time) == ("tx.date", "futime"):
        screen.set("selectbox", "Date from which", "accept.dt").set("selectbox", "That follow-up is in", "Days")
    screen.click("Keep th")
    assert answers(screen.work.analysis.review) == pytest.approx(answers(review(frame("jasa"), WAITING)))


def test_the_sign_of_late_entry_has_its_remedy():
    screen = asked(by_age()[0], "exit_age", "status", "trt").go_to(steps.STUDY).click("Count patients as at risk only")
    assert screen.work.plan.entry == "age" and "delayed entry" in screen.text
    assert screen.go_to(steps.QUESTION).set("selectbox", "Follow-up time", "karno").work.plan.entry is None


def test_the_card_cuts_follow_up_at_the_users_time():
    screen = asked(early_harm()[0], "months", "death", "trt").go_to(steps.ADVICE).unfold("Give one hazard ratio before")
    assert "Kaplan-Meier curves by trt" in screen.text
    assert screen.widget("number_input", "Where should follow-up be cut").value == 1
    screen.set("number_input", "Where should follow-up be cut", 1.5)
    screen.set("selectbox", "Why?", screen.widget("selectbox", "Why?").options[0]).click("Apply")
    assert screen.work.analysis.cohort.plan.periods == (1.5,)
    assert "up to 1.5 months" in screen.go_to(steps.MODEL).text


def test_a_change_of_times_is_recorded_with_their_unit():
    table, plan = read(early_harm()[0]), Plan(outcome="death", event=1, time="months", exposures=["trt"])
    said = changes.summary(table, plan, plan.but(periods=[1.5], horizon=18))
    assert said == "split follow-up at 1.5 months and gave risks at 18 months"


def test_planned_periods_are_typed_among_the_options():
    screen = asked(early_harm()[0], "months", "death", "trt").unfold("Another model")
    assert screen.set("text_input", "Times that cut", "6; 0.5").work.plan.periods == (0.5, 6)
    assert "a point for decimals" in screen.set("text_input", "Times that cut", "1,5").text
