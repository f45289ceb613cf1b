"""Groups, frequencies and surveys, described in the study step without the method's name."""

import pytest
from shared_studies import frame
from weighted_studies import cancer, cholesterol
from wizard.screen import Screen

from modelreview import review
from modelreview.ui import steps


def answers(result):
    return [estimate.estimate for estimate in result.answer.estimates]


def cases_as_a_count():
    screen = Screen().upload(frame("esoph")).ask("ncases", "alcgp", "agegp", "tobgp")
    return screen.choose("What is ncases", "A count").go_to(steps.STUDY)


def test_the_sign_of_cases_beside_controls_has_its_remedy():
    screen = cases_as_a_count().click("Model ncases out of ncases and ncontrols together")
    assert "975 patients in 88 rows" in screen.text
    assert "seems to count cases" not in screen.text
    assert screen.widget("selectbox", "counts those without").value == "ncontrols"
    assert "975 patients" in screen.go_to(steps.MODEL).text
    assert answers(screen.work.analysis.review) == pytest.approx(answers(review(*cancer())))
    assert not screen.work.analysis.review.needs_action
    for step in (steps.DIAGNOSTICS, steps.ADVICE, steps.PAPER):
        screen.go_to(step)


def test_the_card_makes_the_total_after_the_results():
    screen = cases_as_a_count().go_to(steps.ADVICE).unfold("Model ncases out of")
    screen.set("selectbox", "Why?", screen.widget("selectbox", "Why?").options[0]).click("Apply")
    assert answers(screen.work.analysis.review) == pytest.approx(answers(review(*cancer())))
    assert not screen.work.analysis.review.needs_action


def test_frequencies_are_asked_for_and_forgotten():
    table = frame("birth_weight").groupby(["low", "smoke", "race"]).size().reset_index(name="mothers")
    screen = Screen().upload(table).ask("low", "smoke", "race").go_to(steps.STUDY)
    screen.choose("What is one row", "A group").choose("How does the file say", "A column says")
    screen.set("selectbox", "Which column says how many", "mothers")
    assert screen.work.plan.frequency == "mothers"
    assert "189 patients in 12 rows" in screen.text
    screen.go_to(steps.QUESTION).choose("Which value of low", "1 (59 patients)")
    assert "Of the patients used, 59 had the event and 130 did not." in screen.text
    screen.go_to(steps.STUDY)
    assert screen.choose("What is one row", "One patient").work.plan.frequency is None


def test_a_survey_is_asked_for_and_forgotten():
    screen = Screen().upload(frame("nhanes")).ask("HI_CHOL", "RIAGENDR", "agecat").go_to(steps.STUDY)
    assert "WTMEC2YR looks like a survey's weights" in screen.text
    screen.choose("How did patients come", "A survey")
    assert screen.widget("selectbox", "Sampling weights").options[0] == "WTMEC2YR"
    for label, name in {"Sampling weights": "WTMEC2YR", "Strata": "SDMVSTRA", "Sampling units": "SDMVPSU"}.items():
        screen.set("selectbox", label, name)
    assert answers(screen.work.analysis.review) == pytest.approx(answers(review(*cholesterol(covariates=["agecat"]))))
    plan = screen.choose("How did patients come", "A cohort").work.plan
    assert (plan.weights, plan.survey_strata, plan.cluster) == (None, None, None)
    assert screen.click("Analyse it as a survey").work.plan.survey_strata == "SDMVSTRA"


def test_another_way_of_counting_keeps_the_count_and_drops_the_total_that_was_made():
    screen = cases_as_a_count().click("Model ncases out of ncases and ncontrols together")
    screen.choose("How does the file say", "ncases counts events, and a column gives the size")
    assert screen.widget("selectbox", "size of the group").value is None
    assert screen.work.draft["family"] == "poisson" and not screen.work.decisions
