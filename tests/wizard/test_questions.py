"""The question, the study and the data check."""

import numpy as np
import pandas as pd
from wizard.screen import ALTERED, BIRTHS, Screen, births

from modelreview.examples import EXAMPLES
from modelreview.ui.steps import DATA_CHECK, MODEL, STUDY


def uploaded(example: str) -> Screen:
    return Screen().upload(EXAMPLES[example].path.read_bytes())


def births_with(**columns) -> pd.DataFrame:
    return pd.read_csv(BIRTHS).assign(**columns)


def test_codes_start_as_categories_and_can_be_made_a_number():
    screen = births()
    assert screen.work.plan.categorical == ("race",)
    screen.set("toggle", "Treat race as categories", False).set("multiselect", "Adjust for", ["race", "ftv"])
    assert screen.work.plan.categorical == ()


def test_labelled_codes_can_be_made_a_number():
    screen = Screen().example("birth_weight").click("Next").set("toggle", "Treat Race", False).go_to(MODEL)
    assert screen.work.analysis.review.fit.design.variables["race"].is_continuous


def test_the_family_and_the_event_are_read_back():
    screen = births().set("selectbox", "Outcome", "low")
    assert "Logistic regression" in screen.text and "Until you say, we assume “1”" in screen.text
    assert "59 had the event and 130 did not" in screen.choose("event happened", "1").text
    assert "130 had the event" in screen.choose("event happened", "0").text


def test_a_cox_event_is_confirmed_even_where_it_looks_obvious():
    frame = pd.read_csv(EXAMPLES["lung_cancer"].path)
    screen = Screen().upload(frame.assign(status=frame.status - 1)).ask("status", "sex")
    screen.set("selectbox", "Follow-up", "time")
    assert "Cox regression" in screen.text
    assert screen.widget("radio", "event happened").value is None and screen.widget("button", "Next").disabled
    assert "165 had the event and 63 had not" in screen.choose("event happened", "1").text
    assert "0.59" in screen.go_to(MODEL).text


def test_a_status_with_three_codes_can_be_told_from_a_count():
    frame = pd.read_csv(EXAMPLES["lung_cancer"].path)
    frame.loc[::9, "status"] = 0
    screen = Screen().upload(frame).ask("status", "sex").set("selectbox", "Follow-up", "time")
    screen.choose("What is status", "A code").choose("event happened", "2")
    assert (screen.work.plan.family, screen.work.plan.event) == ("cox", 2)


def test_an_id_as_a_covariate_is_explained_with_the_answers_intact():
    screen = births(ALTERED).set("multiselect", "Adjust for", ["age", "mother"])
    assert "looks like an ID" in screen.text
    assert "looks like an ID" in screen.go_to(MODEL).text and not screen.work.seen
    assert screen.click("Back to the question").widget("multiselect", "Adjust for").value == ["age", "mother"]


def test_the_folded_options_reach_the_plan_and_leave_with_their_variable():
    screen = births()
    assert len(screen.app.selectbox) == 2
    screen.unfold("Another model").set("selectbox", "age", "A spline").set("toggle", "log scale", True)
    screen.set("multiselect", "Interactions", ["smoke × age"]).set("selectbox", "Standard errors", "Robust")
    plan = screen.work.plan
    assert plan.transforms == {"age": "spline", "bwt": "log"}
    assert (plan.interactions, plan.errors) == ((("smoke", "age"),), "robust")
    plan = screen.set("multiselect", "Adjust for", ["lwt"]).work.plan
    assert (plan.transforms, plan.interactions) == ({"bwt": "log"}, ())


def test_repeated_patients_are_suggested_and_clustered_only_when_confirmed():
    screen = uploaded("seizure_visits").ask("seizures", "trt")
    assert screen.widget("button", "Next").disabled and screen.widget("radio", "What is seizures").value is None
    screen.choose("What is seizures", "A count").click("Next")
    assert "236 rows, but 59 different values of subject" in screen.text and screen.work.plan.cluster is None
    assert screen.choose("one row", "One of a").work.plan.cluster == "subject"
    assert screen.choose("one row", "One patient").work.plan.cluster is None


def test_copies_of_a_patient_are_shown_before_any_estimate_and_are_not_clustered():
    mothers = births_with(mother=np.arange(189) + 1)
    screen = Screen().upload(mothers.loc[mothers.index.repeat(1 + mothers["ftv"])]).ask("bwt", "smoke").click("Next")
    assert "The rows copy each patient several times" in screen.text and not screen.work.seen
    plan = screen.choose("one row", "One of a").work.plan
    assert (plan.patient, plan.cluster) == ("mother", None)


def test_a_centre_that_fixes_the_exposure_is_clustered_by():
    frame = births_with(site=lambda d: 1 + d["smoke"] + 2 * (d.index % 6))
    screen = Screen().upload(frame).ask("bwt", "smoke").click("Next")
    assert "seems to go by site" in screen.text
    assert screen.set("selectbox", "several hospitals", "site").work.plan.cluster == "site"


def test_a_centre_is_adjusted_for_or_clustered_by():
    screen = Screen().upload(births_with(site=np.resize([3, 1, 2, 4], 189))).ask("bwt", "smoke", "age").click("Next")
    plan = screen.set("selectbox", "several hospitals", "site").work.plan
    assert (plan.covariates, plan.categorical, plan.cluster) == (("age", "site"), ("site",), None)
    plan = screen.choose("How should the model allow", "Allow for it").work.plan
    assert (plan.covariates, plan.cluster) == (("age",), "site")
    plan = screen.set("selectbox", "several hospitals", None).work.plan
    assert (plan.covariates, plan.cluster) == (("age",), None)


def test_the_diagram_explains_a_contradiction_and_advises_a_set():
    screen = Screen().upload(BIRTHS.read_bytes()).ask("bwt", "smoke", "ui").go_to(STUDY).unfold("causal diagram")
    screen.set("selectbox", "link with smoke", "May be caused by it").set(
        "selectbox", "link with bwt", "May influence it"
    )
    assert "Mediator" in screen.text
    assert "cannot be settled before" in screen.set("selectbox", "Settled before", "Yes, before").text
    screen.set("selectbox", "Settled before", "No, afterwards").click("Adjust for nothing")
    assert screen.work.plan.covariates == () and ("smoke", "ui") in screen.work.plan.arrows


def test_a_code_for_unknown_is_named_by_line_and_can_be_taken_back():
    frame = births_with()
    frame.loc[[4, 9], "age"] = 999
    screen = Screen().upload(frame).ask("bwt", "smoke", "age").go_to(DATA_CHECK)
    assert screen.widget("button", "row 5 (line 6): 999") and screen.widget("button", "row 10 (line 11): 999")
    assert "187 of 189 rows used" in screen.click("999 means unknown").text
    assert "189 of 189 rows used" in screen.click("Undo").text


def test_a_cell_that_is_no_number_stops_the_model_until_it_is_decided():
    frame = births_with().astype({"lwt": str})
    frame.loc[[0, 1], "lwt"] = "<80"
    screen = Screen().upload(frame).ask("bwt", "smoke", "lwt").go_to(MODEL)
    assert "'<80' on line 2" in screen.text
    screen.click("Back to the data check").unfold("Give all 2").set("text_input", "Value", "79")
    assert "Give a reason" in screen.click("Apply").text
    screen.set("selectbox", "Reason", "A value just beyond the limit").click("Apply")
    assert screen.go_to(MODEL).work.analysis.review.fit.design.size == 189


def test_dates_that_read_both_ways_are_asked_about():
    days = np.resize(np.arange(1, 13), 189)
    frame = births_with(began="01/01/2020", ended=[f"{day:02}/02/2021" for day in days])
    screen = Screen().upload(frame).ask("low", "smoke").set("selectbox", "Follow-up", "ended")
    screen.set("selectbox", "follow-up began", "began").choose("event happened", "1").go_to(DATA_CHECK)
    assert "ended can be read in two ways" in screen.text
    assert "two ways" not in screen.choose("01/02/2024", "1 February").text
    assert screen.work.plan.reading.day_first and screen.work.plan.event == 1


def test_a_misspelt_category_is_merged_by_one_click():
    habit = np.where(pd.read_csv(BIRTHS).smoke, "Smoker", "Never")
    habit[np.flatnonzero(habit == "Smoker")[0]] = "Smokre"
    screen = Screen().upload(births_with(habit=habit)).ask("bwt", "habit").go_to(DATA_CHECK).click("Yes, merge them")
    assert set(screen.work.edited.frame.habit) == {"Smoker", "Never"}


def test_restrictions_and_merges_are_decisions_that_can_be_undone():
    screen = births().go_to(DATA_CHECK).unfold("Restrict").set("selectbox", "Include only", "age")
    assert "is not one" in screen.set("text_input", "Value", "adult").click("Restrict the analysis").text
    assert "164 of 189 rows used" in screen.set("text_input", "Value", "18").click("Restrict the analysis").text
    screen.unfold("Merge").set("selectbox", "In the column", "race")
    screen.set("multiselect", "Merge these", ["2 (19 rows)", "3 (56 rows)"]).click("Merge")
    assert screen.work.edited.frame.race.nunique() == 2
    assert "189 of 189 rows used" in screen.click("Undo").text
    assert [decision.kind for decision in screen.work.plan.decisions] == ["merge"]


def test_two_codes_cannot_be_given_one_name():
    screen = births().unfold("Names").set("text_input", "0 means", "No").set("text_input", "1 means", "No")
    assert "Another code is called “No”" in screen.text
    assert screen.work.plan.value_labels == {"smoke": {"0": "No"}}


def test_labelled_codes_are_restricted_by_their_labels():
    screen = (
        births().unfold("Names").set("text_input", "0 means", "Under 10").set("text_input", "1 means", "10 or more")
    )
    screen.go_to(DATA_CHECK).unfold("Restrict").set("selectbox", "Include only", "smoke")
    assert screen.widget("selectbox", "Condition").options == ["is", "is not"]
