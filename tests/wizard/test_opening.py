"""Files, saved reviews and refusals on the first step."""

from types import SimpleNamespace
from unittest.mock import Mock

import pandas as pd
import pytest
from wizard.screen import ALTERED, BIRTHS, Screen, births

from modelreview import read, saved
from modelreview.examples import EXAMPLES
from modelreview.ui import session
from modelreview.ui.steps import ADVICE, DATA, DATA_CHECK, MODEL, PAPER, QUESTION, STUDY
from modelreview.ui.work import Upload, Work


def corrected() -> Screen:
    screen = births(ALTERED).go_to(STUDY).go_to(DATA_CHECK).click("line 61, patient M060")
    screen.choose("What did you find", "It is wrong, and I have").set("text_input", "true value", "3225")
    return screen.set("selectbox", "Reason", "Recorded in another unit").click("Record this")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("a.csv", b"", "empty"), ("a.xlsx", b"%PDF-1.7", "PDF"), ("a.json", b"{", "damaged")],
)
def test_a_refused_file_leaves_the_review_as_it_was(name, data, cause):
    screen = births().go_to(DATA)
    plan = screen.work.plan
    assert cause in screen.upload(data, name).text
    assert screen.work.plan == plan
    assert "−361" in screen.go_to(MODEL).text


def test_the_header_line_can_be_changed_beside_the_preview():
    screen = Screen().upload(b"a,b\nweight,height\n" + b"70,180\n60,170\n" * 5).unfold("Not right")
    screen.set("number_input", "Line of column names", 1).set("number_input", "Line of column names", 2)
    assert list(screen.work.table.columns) == ["weight", "height"]
    assert "The top of the file" in screen.text
    assert screen.ask("weight", "height").work.plan.reading.header_row == 2


def test_a_new_file_halfway_keeps_the_question_and_finds_the_patient_again():
    screen = corrected().go_to(DATA).upload(pd.read_csv(ALTERED).iloc[::-1], "sorted.csv")
    assert "matched by patient ID" in screen.text
    assert screen.work.plan.decisions[0].row == 130
    assert "−361" in screen.go_to(MODEL).text


def test_a_decision_that_cannot_be_placed_is_held_until_the_user_places_it():
    frame = pd.read_csv(ALTERED)
    screen = corrected().go_to(DATA).upload(frame.assign(mother=frame.mother.str.replace("M", "X"))).go_to(DATA_CHECK)
    assert "Not applied" in screen.text and "32,250 may be mistyped" in screen.text
    assert "In the earlier file" in screen.text and "It differs in mother" in screen.text
    screen.click("This is the same patient")
    assert "may be mistyped" not in screen.text


def test_an_unrelated_file_starts_afresh_and_can_be_taken_back():
    screen = corrected().go_to(DATA).upload(b"x,y\n1,2\n3,5\n4,4\n")
    assert screen.work.plan is None and "does not suit" in screen.text
    assert screen.widget("button", "**5**").disabled
    assert len(screen.click("Go back to the review").work.plan.decisions) == 1


def test_an_example_lends_none_of_its_answers_to_the_users_file():
    assert Screen().example("birth_weight").upload(BIRTHS.read_bytes()).work.plan is None


def test_a_saved_review_waits_for_its_data_and_gives_the_same_numbers():
    frame = pd.read_csv(BIRTHS).head(150)
    first = Screen().upload(frame).ask("bwt", "smoke", "race").go_to(ADVICE)
    second = Screen().upload(saved.save(first.work.table, first.work.plan).encode(), "review.json")
    assert "Now add the data file" in second.text
    assert second.upload(frame).go_to(ADVICE).text == first.text
    assert not second.go_to(QUESTION).work.unrecorded


def test_a_review_saved_before_any_result_can_say_so():
    work = births().work
    screen = Screen().upload(saved.save(work.table, work.plan).encode(), "review.json")
    screen.set("toggle", "I had seen the results", False).click("Next").set("multiselect", "Adjust for", ["age"])
    assert screen.work.plan.covariates == ("age",) and not screen.work.plan.decisions


def test_closing_erases_the_review():
    screen = Screen().example("birth_weight")
    key = screen.app.session_state["tab_key"]
    screen.unfold("Close this review").click("Close and erase")
    assert "work" not in screen.app.session_state
    assert key not in session._shelf()


def test_the_reviews_kept_for_a_refresh_are_bounded_in_number_size_and_age(monkeypatch):
    monkeypatch.setattr(session, "MOST_REVIEWS", 3)
    monkeypatch.setattr(session, "MOST_BYTES", 100)
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(session, "time", SimpleNamespace(time=lambda: clock.now))
    monkeypatch.setattr(session, "Thread", Mock())

    def left(*sizes: int, now: float = 4) -> str:
        shelf = session._shelf.__wrapped__()
        for key, size in zip("abcd", sizes, strict=True):
            clock.now = "abcd".index(key)
            shelf[key] = session.Kept(Work(upload=Upload("", bytes(size))), "")
        clock.now = now
        return "".join(shelf)

    assert left(1, 1, 1, 500) == "d"
    assert left(1, 1, 1, 1) == "bcd"
    assert left(1, 60, 1, 60) == "cd"
    assert left(1, 1, 1, 1, now=session.KEPT_SECONDS + 2) == "d"


def test_a_change_that_awaits_its_reason_is_saved_and_asked_about_again():
    first = births().go_to(ADVICE).go_to(QUESTION).set("multiselect", "Adjust for", ["age"])
    work = first.set("text_input", "own words", "Half a thought").work
    second = Screen().upload(saved.save(work.table, work.plan, work.progress).encode(), "review.json").go_to(MODEL)
    assert "You changed the model" in second.text and "95%" not in second.text
    assert second.widget("text_input", "own words").value == "Half a thought"
    assert second.click("Record the change").work.plan.current().covariates == ("age",)


def test_a_saved_review_asks_for_its_second_file():
    patients = pd.read_csv(EXAMPLES["diabetes"].path).dropna().sample(frac=0.6, random_state=1)
    first = Screen().example("diabetes").go_to(MODEL).upload(patients, "other.csv")
    content = saved.save(first.work.table, first.work.plan, first.work.progress).encode()
    second = Screen().upload(content, "review.json")
    assert "Add other.csv again" in second.text and "Add other.csv again" in second.go_to(PAPER).text
    assert saved.save(second.work.table, second.work.plan, second.work.progress).encode() == content
    assert second.upload(patients, "other.csv").text == first.go_to(PAPER).text


@pytest.mark.parametrize("name", ["review.txt", "review", "review.json (1)", "review.xlsx"])
def test_a_saved_review_opens_whatever_its_name(name):
    example = EXAMPLES["birth_weight"]
    content = saved.save(read(example.path), example.plan).encode()
    assert Screen().upload(content, name).work.plan.covariates == example.plan.covariates
