"""What may change once an estimate has been seen, and what is recorded."""

import pytest
from wizard.screen import Screen

from modelreview.cohort import selection
from modelreview.ui.steps import ADVICE, DATA_CHECK, DIAGNOSTICS, MODEL, PAPER, QUESTION, STUDY


def advised(example: str = "birth_weight") -> Screen:
    return Screen().example(example).go_to(ADVICE)


def test_a_changed_model_shows_no_result_until_it_has_a_reason():
    screen = advised().go_to(QUESTION).set("multiselect", "Adjust for", ["Race"])
    for step in (MODEL, DIAGNOSTICS, PAPER, ADVICE):
        assert "You changed the model" in screen.go_to(step).text and "95%" not in screen.text
    assert "Give a reason" in screen.click("Record the change").text
    screen.set("selectbox", "Why did you", "A reviewer asked for it").click("Record the change")
    assert "We took mother's age, mother's weight, hypertension and uterine irritability out" in screen.text
    assert "As first planned" in screen.text and "−361" in screen.text
    assert len(screen.click("Undo").work.plan.current().covariates) == 5
    assert len(screen.go_to(QUESTION).widget("multiselect", "Adjust for").value) == 5


def test_a_change_can_be_dropped_or_reversed_without_a_trace():
    screen = advised().go_to(QUESTION).choose("which group", "Yes")
    assert "changed the reference group of smoking" in screen.text
    assert not screen.choose("which group", "No").work.unrecorded
    screen.set("selectbox", "Outcome", "Low birth weight").click("Keep the model as it was")
    assert screen.widget("selectbox", "Outcome").value == "Birth weight (g)" and not screen.work.plan.decisions


def test_labels_and_study_answers_are_no_change_of_model():
    screen = advised().go_to(QUESTION).unfold("Names").set("text_input", "Name for smoke", "Tobacco")
    screen.set("number_input", "Effect per", 2.0).go_to(STUDY).choose("chosen", "By stepwise")
    screen.choose("one row", "One of a").go_to(ADVICE)
    assert "tobacco" in screen.text and "stepwise" in screen.text and not screen.work.plan.decisions


def test_a_remedy_needs_a_reason_and_can_be_undone():
    screen = advised("seizures").unfold("negative binomial")
    assert "Give a reason" in screen.click("Apply").text
    screen.set("selectbox", "Why?", "A check of the model showed the need").click("Apply")
    assert screen.work.analysis.review.fit.estimator.name == "negbin" and "As first planned" in screen.text
    assert screen.click("Undo").work.analysis.review.fit.estimator.name == "poisson"


@pytest.mark.parametrize(
    ("found", "status", "rows"),
    [
        ("It matches", "confirmed", 189),
        ("It is wrong, and the true value is unknown", "unknown", 188),
        ("Not checked", "unchecked", 189),
    ],
)
def test_a_record_is_decided_from_its_card(found, status, rows):
    screen = advised("altered").click("row 60")
    assert "Without it" in screen.text
    screen.choose("What did you find", found).click("Record this")
    (decision,) = screen.work.plan.decisions
    assert (decision.status, decision.patient, decision.after_results) == (status, "M060", True)
    assert f"{rows} of 189 rows used" in screen.text
    assert ("Look into this first" in screen.text) == (status == "unchecked")


def test_an_exclusion_needs_a_reason_and_the_result_is_not_one():
    screen = advised("altered").click("row 60").choose("What did you find", "This patient was not")
    assert not any("result" in reason for reason in screen.widget("selectbox", "Reason").options)
    assert "Give a reason" in screen.click("Record this").text and not screen.work.plan.decisions
    assert "188 of 189" in screen.set("selectbox", "Reason", "Withdrew consent").click("Record this").text


def test_undoing_a_part_of_the_first_plan_is_reported():
    screen = Screen().example("altered").go_to(DATA_CHECK).click("line 61")
    assert "95%" not in screen.text
    screen.choose("What did you find", "It is wrong, and the true").click("Record this").go_to(ADVICE).click("Undo")
    screen.set("selectbox", "Why undo", "The source record has since been checked").click("Undo, and report it")
    assert "First planned, and withdrawn after the results were seen" in screen.text and "189 of 189" in screen.text
    assert screen.work.analysis.review.first_planned.cohort.used.sum() == 188
    assert "188 of 189" in screen.click("Restore").text and len(screen.work.plan.withdrawn) == 1


def test_the_held_out_switch_changes_the_charts():
    screen = advised().go_to(DIAGNOSTICS)
    assert "Held out:" not in screen.text
    assert "Held out:" in screen.set("toggle", "Held-out", True).text


def test_the_influential_rows_are_listed_once_their_fold_is_opened():
    screen = advised().go_to(DIAGNOSTICS)
    assert "Answer without it" not in screen.text
    assert "Answer without it" in screen.unfold("The most influential rows").text


def test_a_manuscript_is_checked():
    screen = advised().go_to(PAPER).unfold("Check my manuscript")
    screen.widget("text_area", "Or paste").set_value("With smoking, the difference was 361 g (95% CI 155 to 566).")
    assert "1 needs a look" in screen.click("Check the text").text and "reference reversed" in screen.text
    assert "1 needs a look" not in screen.click("Check another draft").text


def test_an_alarm_is_declared_from_its_card_in_the_words_that_the_paper_then_uses():
    screen = advised("seizures").unfold("Keep my analysis")
    promised = screen.text.partition("as a limitation: “")[2].partition("”")[0]
    assert "Give a reason" in screen.click("Declare it").text
    screen.set("selectbox", "Why keep it", "It is the analysis in our protocol").click("Declare it")
    assert "95% CI" in promised and promised in screen.go_to(PAPER).text


def test_an_answer_replays_the_decisions_once_and_a_redrawing_never(monkeypatch):
    work, replays, replay = Screen().example("birth_weight").work, [], selection.Replay
    monkeypatch.setattr(selection, "Replay", lambda *given: replays.append(given) or replay(*given))
    work.answer(outcome="low", family=None, event=1)
    assert len(replays) == 1 and work.plan.family == "logistic"
    work.see_results()
    assert not work.unrecorded
    replays.clear()
    assert not work.unrecorded and not replays


def test_a_new_reference_group_needs_no_reason_and_is_undone_by_itself():
    screen = advised().go_to(QUESTION).choose("which group", "Yes").set("multiselect", "Adjust for", ["Race"])
    assert "Give a reason" in screen.click("Record the change").text
    screen.set("selectbox", "Why did you", "A reviewer asked for it").click("Record the change")
    dropped, turned = screen.work.plan.decisions
    assert dropped.reason == "A reviewer asked for it" and "reference" not in dropped.fields
    assert list(turned.fields) == ["reference"] and "reviewer" not in turned.reason
    assert len(screen.choose("which group", "No").click("Record the change").work.plan.decisions) == 3
