"""Adding, changing and removing a further analysis in the wizard."""

import pytest
from clustered_studies import hospital_trial, pressure_trial
from shared_studies import frame
from shown import text
from wizard.screen import Screen, births

from modelreview import review, saved, secondary
from modelreview.provenance.undo import undo
from modelreview.report.paper import paper_blocks
from modelreview.ui.steps import ADVICE, DATA_CHECK, MODEL, PAPER, QUESTION, STUDY


def adding(screen, kind):
    screen.unfold("Subgroups and further").choose("Add an analysis", kind).choose("in your protocol", "Yes")
    return screen.click("Add it")


def test_an_analysis_added_after_the_results_is_set_up_freely_and_then_fixed():
    screen = adding(births().go_to(MODEL).go_to(ADVICE), "Another adjustment")
    assert "You are setting up “Model 2”" in screen.text
    screen.set("multiselect", "Adjust for", ["age"])
    assert not screen.work.unrecorded
    assert "−278" in screen.go_to(MODEL).text
    screen.go_to(QUESTION).set("multiselect", "Adjust for", ["lwt"])
    assert "You changed the model after seeing its results" in screen.text
    assert "First give a reason" in screen.choose("Analysis", "Primary").text
    screen.click("Keep the model as it was").choose("Analysis", "Primary").go_to(ADVICE)
    assert all(said in screen.text for said in ("All your analyses", "−361", "−278"))


def test_the_open_analysis_and_its_population_survive_saving():
    screen = adding(births(), "Fewer patients")
    screen.open_folds.add("fold:ask_restriction")
    screen.run().set("selectbox", "Include only", "ui").set("selectbox", "Condition", "at most")
    work = screen.set("text_input", "Value", "0").click("Restrict the analysis").work
    assert (work.analysis.cohort.used.sum(), work.whole.decisions) == (161, ())
    content = saved.save(work.table, work.whole, work.progress)
    again = Screen().upload(content.encode(), "review.json")
    assert again.work.whole == work.whole
    assert "161" in again.go_to(PAPER).text


def test_a_code_for_unknown_given_while_setting_up_still_needs_a_reason():
    screen = adding(births().go_to(MODEL).go_to(QUESTION), "Another outcome").set("selectbox", "Outcome", "low")
    work = screen.go_to(DATA_CHECK).work
    work.answer_for("missing_codes", "lwt", (120.0,))
    assert list(work.unrecorded) == ["missing_codes"]
    work.record_change("A reviewer asked for it")
    assert secondary.plan_at(work.whole, 0).current().missing_codes == {"lwt": (120,)}
    assert work.whole.first_planned().current().missing_codes == {}


def test_an_analysis_can_be_given_up_before_its_result():
    screen = adding(births(), "Another outcome").set("selectbox", "Outcome", None).click("Do not add it")
    assert (screen.work.place, screen.work.whole.secondary, screen.work.plan.outcome) == (0, (), "bwt")


def test_what_is_said_of_the_study_reaches_an_analysis_that_was_added_first():
    screen = adding(births(), "Another adjustment").set("multiselect", "Adjust for", ["age"])
    screen = adding(screen.choose("Analysis", "Primary"), "Another adjustment")
    screen.set("multiselect", "Adjust for", ["age", "ftv"]).choose("Analysis", "Primary").go_to(STUDY)
    screen.choose("How were the variables", "Beforehand").choose("Was any predictor", "No")
    plans = [each.plan for each in screen.work.whole.secondary]
    assert [(plan.selection, plan.measured_later) for plan in plans] == [("prespecified", ()), ("prespecified", None)]
    assert "provisional. We assumed" in screen.go_to(ADVICE).text
    screen.go_to(STUDY).choose("Analysis", "Model 3").choose("How were the variables", "Those that")
    screen.choose("Analysis", "Primary").choose("How were the variables", "By stepwise")
    assert [each.plan.selection for each in screen.work.whole.secondary] == ["stepwise", "univariable"]


def test_visits_reach_an_analysis_of_another_outcome_with_the_model_that_suits_it():
    data = pressure_trial().assign(high=lambda d: (d["sbp"] > 140).map({True: "Yes", False: "No"}))
    screen = adding(Screen().upload(data).ask("sbp", "arm", "age"), "Another outcome")
    screen.set("selectbox", "Outcome", "high").choose("Analysis", "Primary").go_to(STUDY)
    whole = screen.choose("What is one row", "One of a patient's").work.whole
    own = secondary.plan_at(whole, 1)
    assert (own.cluster, own.correlation, whole.correlation) == (whole.patient, "exchangeable", "random_intercept")
    assert secondary.plan_at(screen.choose("What is one row", "One patient").work.whole, 1).cluster is None


def test_matching_reaches_another_adjustment_set_and_the_paper_credits_it():
    screen = Screen().upload(frame("infertility")).ask("case", "spontaneous", "induced", "age")
    screen = adding(screen.choose("What is spontaneous", "An amount"), "Another adjustment")
    screen.set("multiselect", "Adjust for", []).choose("Analysis", "Primary").go_to(STUDY)
    own = secondary.plan_at(screen.choose("How did patients come", "Matched").work.whole, 1)
    assert (own.matched, own.covariates) == ("stratum", ())
    assert "The matching allowed for age, which did not vary" in screen.go_to(PAPER).text


def test_propensity_weights_are_added_by_name_and_named_beside_their_result():
    screen = adding(births().go_to(ADVICE), "Propensity weights").choose("Analysis", "Primary")
    assert [screen.work.whole.adjustment, secondary.plan_at(screen.work.whole, 1).adjustment] == ["regression", "ipw"]
    assert "ui, by inverse probability weighting" in screen.go_to(ADVICE).text
    assert "In the analysis with inverse probability weighting" in screen.go_to(PAPER).text


@pytest.mark.parametrize("seen", [False, True])
def test_another_reference_group_turns_every_analysis_round(seen):
    screen = adding(births(), "Another outcome").set("selectbox", "Outcome", "low").choose("Analysis", "Primary")
    work = screen.work

    def comparisons():
        done = review(work.table, work.whole)
        return {each.fit.contrasts[0].comparison for each in (done, done.secondary[0].review)}

    first = comparisons()
    (screen.go_to(ADVICE) if seen else screen).go_to(QUESTION).choose("which group", "1")
    if seen:
        assert "needs a reason" not in screen.text
        screen.click("Record the change")
    assert len(comparisons()) == 1 and comparisons() != first
    if seen:
        work.withdraw(undo(work.table, work.plan, work.plan.decisions[-1], ""))
        assert comparisons() == first


@pytest.mark.parametrize(("planned", "is_seen"), [("No", True), ("No", False), ("Yes", True)])
def test_an_unplanned_analysis_that_came_after_the_results_says_so(planned, is_seen):
    screen = births().go_to(STUDY).choose("How were the variables", "Beforehand").go_to(ADVICE if is_seen else QUESTION)
    screen.unfold("Subgroups and further").choose("Add an analysis", "Another outcome")
    work = screen.choose("in your protocol", planned).click("Add it").set("selectbox", "Outcome", "low").work
    written = text(paper_blocks(review(work.table, work.whole)))
    said = ["(not planned, and added after the results were seen)", "[Say on what grounds its variables were chosen.]"]
    assert [each in written for each in said] == [planned == "No" and is_seen] * 2


def test_the_centre_that_is_adjusted_for_survives_saving():
    data = hospital_trial()[0].assign(arm=lambda d: d.index % 2)
    screen = (
        Screen().upload(data).ask("sbp", "arm", "age").go_to(STUDY).set("selectbox", "several hospitals", "hospital")
    )
    content = saved.save(screen.work.table, screen.work.whole, screen.work.progress)
    again = Screen().upload(content.encode(), "review.json").upload(data).go_to(STUDY)
    assert again.widget("selectbox", "several hospitals").value == "hospital"
    assert again.set("selectbox", "several hospitals", None).work.plan.covariates == ("age",)
