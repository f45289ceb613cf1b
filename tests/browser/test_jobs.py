"""Whole jobs, from a file as a clinician saves it to the report."""

import io
import json
from zipfile import ZipFile

import docx
from browser import studies
from browser.driver import TABLET, Wizard
from playwright.sync_api import expect

from modelreview.advice.verdict import HEADLINES
from modelreview.examples import EXAMPLES

MOST_INTERACTIONS = 15
OVERFLOWS = "main => main.scrollWidth > main.clientWidth"


def on_to_the_verdict(user: Wizard, steps: int) -> None:
    for _ in range(steps):
        user.next()
        user.wait_for_charts()
        assert not user.page.get_by_test_id("stMain").evaluate(OVERFLOWS)
    assert any(headline in user.text for headline in HEADLINES.values())
    assert user.interactions <= MOST_INTERACTIONS


def report(user: Wizard) -> str:
    user.go_to("Paper")
    return user.download("Web page").decode()


def test_the_birth_weight_file_from_upload_to_advice(start):
    user = start()
    user.upload(EXAMPLES["birth_weight"].path)
    user.next()
    user.select("Outcome", "bwt")
    user.select("Exposure", "smoke")
    user.select("Adjust for", "age", "lwt", "race", "ht", "ui")
    user.next()
    user.choose("One patient")
    user.choose("A cohort")
    user.choose("Beforehand")
    user.choose("No", "measured after")
    user.click("Skip to the verdict")
    assert user.interactions <= MOST_INTERACTIONS
    assert "The answer held" in user.text and "−361 (95% CI −566 to −155)" in user.text
    term = user.page.locator(".term", has_text="confounder").first
    term.hover()
    assert term.get_attribute("data-meaning")[:20] in term.evaluate("t => getComputedStyle(t, '::after').content")


def test_a_trial_from_excel(start, tmp_path):
    user = start()
    user.upload(studies.trial(tmp_path))
    assert "160 rows" in user.text and "999 = did not attend" in user.text
    user.next()
    user.select("Outcome", "Final pressure")
    user.select("Exposure", "Arm")
    user.select("Adjust for", "Baseline pressure")
    user.next()
    user.choose("A randomised trial")
    user.next()
    assert "line 15, patient T012" in user.text
    user.click("999 means unknown")
    on_to_the_verdict(user, 3)
    assert "157 of 160 rows used" in user.text and "mmHg" in user.text
    assert "T012" not in report(user)


def test_a_case_control_study_from_spss(start, tmp_path):
    user = start(dark=True)
    user.upload(studies.case_control(tmp_path))
    user.next()
    user.select("Outcome", "Thrombosis")
    user.select("Exposure", "Oral contraceptive")
    user.select("Adjust for", "Age", "Smoking")
    assert user.button("Next:").is_disabled()
    user.choose("Case", "event happened")
    user.next()
    user.choose("Cases and controls")
    on_to_the_verdict(user, 4)
    assert "odds ratio" in user.text and "ocp" not in user.text
    user.go_to("Model")
    assert "Risk difference" not in user.text
    assert "Oral contraceptive" in report(user)


def test_a_survival_cohort_with_gaps(start, tmp_path):
    user = start(TABLET, dark=True)
    user.upload(studies.survival(tmp_path))
    user.next()
    user.select("Outcome", "Status")
    user.select("Follow-up", "Last seen")
    user.select("follow-up began", "Diagnosed")
    user.select("Exposure", "Surgery")
    user.select("Adjust for", "Albumin")
    user.choose("2", "event happened")
    assert "165 had the event" in user.text
    on_to_the_verdict(user, 5)
    assert "282 of 300 rows used" in user.text and "hazard ratio" in user.text
    assert "Cox" in report(user)


def test_counts_with_repeated_visits(start, tmp_path):
    user = start(TABLET)
    user.upload(studies.visits(tmp_path))
    user.next()
    user.select("Outcome", "Attacks")
    user.select("Exposure", "Inhaler")
    user.choose("A count")
    user.choose("Usual", "compared with")
    assert "Poisson regression" in user.text
    user.next()
    assert "240 rows, but 60 different values of patient" in user.text
    user.choose("One of a patient")
    on_to_the_verdict(user, 4)
    assert "new vs usual" in user.text
    assert json.loads(user.download("Save review"))["plan"]["cluster"] == "Patient"
    assert "cluster" in report(user)


def test_a_prediction_model_with_external_validation(start, tmp_path):
    user = start()
    user.upload(studies.admissions(tmp_path))
    user.next()
    user.choose("Predict")
    user.select("Outcome", "Readmitted")
    user.select("Predictors", "Age", "Urea", "Pulse")
    user.next()
    assert "Riley" in user.text
    on_to_the_verdict(user, 4)
    user.go_to("Model")
    user.upload(studies.admissions(tmp_path, "elsewhere", 400, shift=0.8))
    assert "frozen" in user.text
    paper = report(user)
    assert "TRIPOD" in paper and "frozen" in paper


def test_an_exploration_says_so_in_its_report(start):
    user = start()
    user.example("Low birth weight")
    user.next()
    user.choose("Explore")
    on_to_the_verdict(user, 5)
    assert "Exploratory" in user.text and "exploratory analysis" in report(user)


def test_the_altered_example_from_its_alarm_to_word(start):
    user = start()
    user.click("altered for teaching")
    user.click("Skip to the verdict")
    assert "Look into this first" in user.text
    user.page.get_by_role("link", name="See what to do").click()
    expect(user.button("Check row 60")).to_be_in_viewport()
    user.click("Check row 60")
    user.choose("It is wrong, and I have the true value")
    user.write("The true value", "3225")
    user.select("Reason", "Typing error; the source record has the true value")
    user.click("Record this")
    user.click("out of the model")
    user.select("Why?", "It is the same measurement in another unit")
    user.click("Apply")
    assert "The answer held" in user.text and "As first planned" in user.text
    user.next()
    paper = "\n".join(part.text for part in docx.Document(io.BytesIO(user.download("Word report"))).paragraphs)
    assert "−361 g" in paper and "M060" not in paper
    user.unfold("Figures, scripts")
    assert b"M060" in ZipFile(io.BytesIO(user.download("Audit trail"))).read("word/document.xml")
    assert b"3225" in user.download("R script") and b"3225" in user.download("Python script")
    assert ZipFile(io.BytesIO(user.download("Query list"))).testzip() is None
    assert ZipFile(io.BytesIO(user.download("Figures at print"))).namelist()[0].endswith(".png")


def test_a_point_on_a_chart_opens_its_record_every_time(start):
    user = start()
    user.click("altered for teaching")
    user.go_to("Diagnostics")
    for _ in range(2):
        user.wait_for_charts()
        chart = user.page.get_by_test_id("stVegaLiteChart").first
        points = chart.locator("g.rows_marks path")
        expect(points).to_have_count(189)
        heights = points.evaluate_all("all => all.map(point => point.getBoundingClientRect().top)")
        with user.acting():
            points.nth(heights.index(min(heights))).click()
        assert "Row 60 (patient M060)" in user.page.get_by_role("dialog").inner_text()
        with user.acting():
            user.page.keyboard.press("Escape")


def test_what_is_typed_just_before_a_click_is_not_lost(start):
    user = start()
    user.example("Seizures")
    user.go_to("Study")
    user.page.get_by_role("spinbutton").fill("1.3")
    user.button("Skip to the verdict").click()
    user.page.get_by_role("link", name="See what to do").wait_for()
    user.settle()
    user.click("negative binomial")
    user.page.get_by_role("textbox", name="In your own words").fill("The counts vary too much")
    user.button("Apply").click()
    user.page.get_by_text("As first planned", exact=True).wait_for()
    user.settle()
    plan = json.loads(user.download("Save review"))["plan"]
    assert (plan["important_difference"], plan["decisions"][0]["reason"]) == (1.3, "The counts vary too much")
