"""Step 4 asks each thing once, and says what waits on it."""

import pandas as pd
from wizard.screen import BIRTHS, Screen, plain

from modelreview.saved import save
from modelreview.ui.steps import DATA, DATA_CHECK, QUESTION


def at_the_data_check(**columns) -> Screen:
    data = pd.read_csv(BIRTHS).drop_duplicates().assign(**columns)
    return Screen().upload(data).ask("bwt", "smoke", "lwt").go_to(DATA_CHECK)


def test_a_cell_that_stops_the_model_is_not_said_to_be_optional():
    for cell, is_limit in {"<90": True, "see notes": False}.items():
        screen = at_the_data_check(lwt=lambda data, cell=cell: data.lwt.astype(object).mask(data.index == 3, cell))
        assert "cannot be fitted until you settle" in screen.text and "raised again" not in screen.text
        assert ("A limit is information" in screen.text) == is_limit
        screen.widget("button", "Check row 4 (line 5)")


def test_the_order_of_day_and_month_is_asked_once():
    days = [f"{1 + row % 12:02}/{1 + row % 7:02}/" for row in range(60)]
    data = pd.DataFrame({"died": [0, 1, 1] * 20, "drug": ["A", "B"] * 30})
    screen = Screen().upload(data.assign(began=[f"{d}2019" for d in days], ended=[f"{d}2021" for d in days[::-1]]))
    screen.ask("died", "drug").set("selectbox", "Follow-up", "ended").set("selectbox", "follow-up began", "began")
    screen.choose("event happened", "1").go_to(DATA_CHECK)
    assert sum("2024 means" in plain(radio.label) for radio in screen.app.radio) == 1
    assert "two ways" not in screen.choose("2024 means", "1 February").text


def test_decisions_know_the_patient_when_the_study_step_was_passed_over():
    assert at_the_data_check(patient=lambda data: [f"P{row}" for row in data.index]).work.plan.patient == "patient"


def test_a_saved_review_asks_for_its_file_and_offers_no_example():
    work = at_the_data_check().work
    screen = Screen().upload(save(work.table, work.plan).encode(), "review.json")
    assert "Now add the data file" in screen.text and "try an example" not in screen.text


def test_a_reopened_review_shows_the_file_as_it_is_and_a_limit_keeps_its_value_in_a_newer_file():
    data = pd.read_csv(BIRTHS).drop_duplicates().astype({"lwt": object})
    data.loc[[2, 3], "lwt"] = "<90"
    screen = Screen().upload(data).ask("bwt", "smoke", "lwt").go_to(DATA_CHECK).unfold("Give all 2")
    screen.set("text_input", "Value", "85").set("selectbox", "Reason", "A value just beyond the limit").click("Apply")
    assert "<90" in screen.go_to(DATA).text and "missing" not in screen.text
    saved = save(screen.work.table, screen.work.plan).encode()
    screen = Screen().upload(saved, "review.json").upload(data.replace({"lwt": {100: "<90"}})).go_to(DATA_CHECK)
    limits = 2 + (data.lwt == 100).sum()
    assert f"counted {limits} results recorded as “<90” as 85" in screen.text and "cannot be fitted" not in screen.text


def test_copied_rows_are_numbered_as_the_advice_numbers_them():
    screen = Screen().example("altered").go_to(DATA_CHECK)
    assert "row 16 repeats row 15" in screen.text and "every column" not in screen.text


def test_a_true_value_is_read_as_the_card_writes_it_and_queried_if_implausible():
    screen = Screen().example("altered").go_to(DATA_CHECK).click("line 61").choose("What did you", "It is wrong, and I")
    screen.set("selectbox", "Reason", "Recorded in another unit")
    assert "already recorded" in screen.set("text_input", "true value", "32,250").click("Record this").text
    assert "looks implausible too" in screen.set("text_input", "true value", "−5 g").click("Record this").text
    assert not screen.work.plan.decisions
    assert screen.set("text_input", "true value", "3,225 g").click("Record this").work.plan.decisions[0].value == 3225


def test_a_patient_or_one_visit_is_offered():
    screen = Screen().example("seizure_visits").go_to(DATA_CHECK)
    for found, rows in {"All 4 rows": 236, "Only this row": 235, "This patient was not": 232}.items():
        screen.work.aside["record"] = (193, None)
        screen.run().choose("What did you find", found).set("text_input", "own words", "Notes").click("Record this")
        assert f"{rows} of 236 rows used" in screen.text
    assert [decision.rows for decision in screen.work.plan.decisions] == [(193, 194, 195, 196), (193,)]


def test_undoing_a_merge_says_what_rests_on_it_and_step_2_follows_the_restriction():
    screen = Screen().upload(pd.read_csv(BIRTHS)).ask("bwt", "race").go_to(DATA_CHECK)
    screen.unfold("Merge").set("selectbox", "In the column", "race")
    screen.set("multiselect", "Merge these", ["1 (96 rows)", "2 (26 rows)"]).click("Merge")
    screen.unfold("Restrict").set("selectbox", "Include only", "race")
    screen.set("multiselect", "Value", ["1 or 2 (122 rows)"]).click("Restrict the analysis").click("Undo")
    assert "1 later decision rests on this one" in screen.text
    assert not screen.click("undo that too").work.plan.decisions
    screen.set("selectbox", "Include only", "race").set("selectbox", "Condition", "is not")
    screen.set("multiselect", "Value", ["1 (96 rows)"]).click("Restrict the analysis").go_to(QUESTION)
    assert plain(screen.widget("radio", "which group").value) == "2 (26 rows)"


def test_an_unfilled_form_is_settled_by_one_click():
    data = pd.read_csv(BIRTHS).drop_duplicates()
    filled = data.index % 3 > 0
    boxes = {name: data.pop(name) * filled for name in ("ht", "ui")}
    screen = Screen().upload(data.assign(**boxes, form=2 * filled)).ask("bwt", "smoke", "ht", "ui").go_to(DATA_CHECK)
    assert "form filled in?" in screen.text and "form filled in?" not in screen.click("as unknown in these").text
    assert len(screen.work.plan.decisions) == 1 and screen.work.analysis.cohort.used.sum() == filled.sum()


def test_categories_that_mean_unknown_are_made_missing_or_kept():
    data = pd.read_csv(BIRTHS).drop_duplicates().reset_index(drop=True)
    data["race"] = data.race.map({1: "white", 2: "black", 3: "other"}).mask(data.index < 12, "unknown")
    data["ui"] = data.ui.map({0: "no", 1: "yes"}).mask(data.index >= len(data) - 9, "unspecified")
    screen = Screen().upload(data).ask("bwt", "smoke", "race", "ui").go_to(DATA_CHECK)
    assert screen.text.count("mean unknown?") == 2
    assert "mean unknown?" not in screen.click("treat it as missing").click("keep it as it is").text
    assert screen.work.analysis.cohort.used.sum() == len(data) - 12


def test_data_that_the_model_refuses_are_not_said_to_need_no_decision():
    data = pd.DataFrame({"falls": [row * 7 % 5 for row in range(60)], "drug": ["A", "B"] * 30, "months": range(60)})
    screen = Screen().upload(data).ask("falls", "drug")
    screen.work.answer(family="poisson", time="months")
    screen.run().go_to(DATA_CHECK)
    assert "zero or negative in row 1" in screen.text and "Nothing here needs" not in screen.text


def test_a_slip_in_a_yes_or_no_outcome_leads_on_to_its_card():
    data = pd.DataFrame({"died": ["N", *["No", "No", "Yes"] * 33], "drug": ["A", "B"] * 50})
    screen = Screen().upload(data).ask("died", "drug")
    assert "But for “N”, the outcome has two values" in screen.text
    screen.go_to(DATA_CHECK).click("Yes, merge them")
    assert screen.work.analysis.review.fit.design.outcome.events == 33


def test_a_double_entry_does_not_take_the_first_entry_with_it():
    data = pd.read_csv(BIRTHS).assign(id=range(1, 190))
    screen = Screen().upload(pd.concat([data, data[:1]])).ask("bwt", "smoke")
    screen.work.answer(patient="id", row_is="patient", repeated=False)
    screen.go_to(DATA_CHECK).work.aside["record"] = (190, None)
    screen.run().choose("What did you find", "This patient was not")
    screen.set("selectbox", "Reason", "The same record was entered twice").click("Record this")
    assert "the first entry too" in screen.text and not screen.work.plan.decisions
