"""Rearranging the table in step 1."""

import pytest
from layouts import CARRY, STACK, long, on_first_rows, wide
from wizard.screen import Screen, births

from modelreview import Plan, ReviewError, read, review, secondary
from modelreview.decisions import Derive, OneRowEach
from modelreview.provenance import undo
from modelreview.ui import steps
from modelreview.ui.work import Work


def test_visits_in_columns_are_offered_read_back_kept_and_undone():
    screen = Screen().upload(wide()).click("Give each visit its own row")
    assert "120 rows: 40 patients, with 3 rows each" in screen.text and not screen.work.decisions
    screen.click("Keep this layout")
    assert screen.work.decisions == (STACK,) and "side by side" not in screen.text
    screen.ask("sbp", "arm")
    assert (screen.work.plan.cluster, screen.work.plan.row_is) == ("id", "visit")
    screen.go_to(steps.DATA).click("Undo")
    assert not screen.work.decisions and "side by side" in screen.text
    assert [screen.work.draft[field] for field in ("outcome", "exposures", "cluster")] == [None, ("arm",), None]


def test_a_refusal_leaves_the_form_intact():
    screen = Screen().upload(wide()).click("Give each visit its own row").set("text_input", "The visits", "0, 6, 12")
    screen.set("text_input", "Measurement 1", "age")
    assert "'age' is in use" in screen.text and screen.widget("text_input", "The visits").value == "0, 6, 12"
    screen.set("text_input", "Measurement 1", "pressure").set("toggle", "Keep the first visit", True)
    frame = screen.click("Keep this layout").work.edited.frame
    assert frame.visit.tolist()[:2] == [6, 12] and {"pressure", "sbp_1"} <= set(frame)


def test_a_baseline_that_is_kept_to_adjust_for_is_adjusted_for():
    screen = Screen().upload(wide()).click("Give each visit its own row").set("toggle", "Keep the first visit", True)
    screen.click("Keep this layout").click("Next").set("selectbox", "Outcome", "sbp").set(
        "selectbox", "Exposure", "arm"
    )
    assert set(screen.work.plan.covariates) == {"visit", "sbp_1"}
    screen.set("selectbox", "Outcome", "age")
    assert "sbp_1" not in screen.work.draft["covariates"]


def test_a_kept_baseline_that_the_model_lacks_gets_a_refit():
    plan = Plan(outcome="sbp", exposures=["arm"], family="linear", decisions=[STACK.but(baseline=True)])
    (card,) = (card for card in review(wide(), plan).findings if card.rule == "own_baseline")
    adjusted = review(wide(), plan.but(covariates=["sbp_1"]))
    assert card.refits[0].estimates[0].estimate == pytest.approx(adjusted.answer.estimates[0].estimate)


def test_the_preparation_is_kept_for_a_newer_file():
    screen = Screen().upload(on_first_rows("arm", "age")).click("Carry").click("Keep this layout")
    assert screen.upload(on_first_rows("arm", "age")[:60]).work.decisions == (CARRY,)


def test_an_ordinary_file_has_only_the_fold():
    screen = births().go_to(steps.DATA)
    assert "callout caution" not in screen.html
    screen.unfold("Rearrange the rows")
    for title in ("Give each", "Carry", "Keep one"):
        screen.choose("What does the table need?", title)
    assert not screen.work.decisions


def test_after_the_results_it_needs_a_reason_and_the_first_plan_stands():
    screen = Screen().upload(long()).ask("sbp", "arm")
    screen.work.answer(patient="id", cluster="id", row_is="visit", repeated=True)
    first = screen.go_to(steps.MODEL).work.plan
    screen.go_to(steps.DATA).unfold("Rearrange the rows").choose("What does the table need?", "Keep one")
    screen.choose("Which row?", "That of one visit").set("selectbox", "Visit", "3 (40 rows)").click("Keep this layout")
    assert "give a reason" in screen.text and screen.work.plan == first
    screen.set("selectbox", "Why is it needed now?", "A reviewer asked for it").click("Keep this layout")
    review = screen.work.analysis.review
    assert (review.fit.design.size, review.cohort.plan.cluster, review.first_planned.plan) == (40, None, first)
    assert "after the results were seen. Reason: A reviewer asked for it" in screen.go_to(steps.PAPER).text
    screen.go_to(steps.DATA).click("Undo").click("Go on")
    assert screen.work.plan.but(withdrawn=()) == first


def questions(work):
    plans = (secondary.plan_at(work.whole, place).current() for place in (0, 1))
    return [(plan.outcome, plan.cluster, plan.correlation) for plan in plans]


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("place", [0, 1])
def test_every_analysis_follows_a_reshaping(seen, place):
    work = Work(table=read(wide()))
    work.adopt(secondary.adding(Plan(outcome="sbp_3", exposures=["arm"], family="linear"), "Pulse", outcome="hr_3"))
    if seen:
        work.see_results()
    work.open_analysis(place)
    before = questions(work)
    work.reshape(STACK.but(reason="It follows the protocol"))
    assert questions(work) == [(name, "id", "random_intercept") for name in ("sbp", "hr")]
    assert review(work.table, secondary.plan_at(work.whole, 1)).cohort.used.sum() == 80
    if seen:
        work.withdraw(undo.undo(work.table, work.plan, work.decisions[0], "It was made by mistake"))
        assert questions(work) == before


@pytest.mark.parametrize("seen", [False, True])
def test_the_visits_after_a_baseline_enter_the_model(seen):
    work = Work(table=read(wide()))
    work.adopt(Plan(outcome="sbp_3", exposures=["arm"], covariates=["sbp_1"], family="linear"))
    if seen:
        work.see_results()
    work.reshape(STACK.but(baseline=True, reason="It follows the protocol"))
    plan = work.plan.current()
    assert (plan.covariates, plan.categorical) == (("sbp_1", "visit"), ("visit",))
    if not seen:
        work.redecide(())
        assert work.draft["covariates"] == ("sbp_1",)


BY_VISIT = Plan(outcome="sbp", exposures=["arm"], covariates=["visit"], categorical=["visit"], family="linear").but(
    interactions=[("arm", "visit")], patient="id", cluster="id", row_is="visit", decisions=[STACK]
)


@pytest.mark.parametrize("seen", [False, True])
def test_the_only_visit_that_is_kept_leaves_the_model(seen):
    work = Work(table=read(wide()))
    work.adopt(BY_VISIT)
    if seen:
        work.see_results()
    work.reshape(OneRowEach(patient="id", keep="visit", column="visit", value=3, reason="It follows the protocol"))
    plan = work.plan.current()
    assert (plan.covariates, plan.interactions) == ((), ())
    assert not seen or "took visit out of the model" in work.plan.decisions[-1].summary


def test_a_layout_that_the_outcome_needs_points_to_the_way_to_one_visit():
    work = Work(table=read(wide()))
    work.adopt(BY_VISIT)
    work.see_results()
    with pytest.raises(ReviewError, match="choose “Keep one row for each patient” in step 1"):
        work.withdraw(undo.undo(work.table, work.plan, STACK, "It was made by mistake"))


def test_restoring_a_column_restores_the_decisions_that_went_with_it_and_no_others():
    made = [Derive(name=name, formula="[age] * 2") for name in ("a", "b")]
    made += [Derive(name=f"{name} again", formula=f"[{name}] * 2") for name in ("a", "b")]
    table, plan = read(wide()), Plan(outcome="sbp_3", exposures=["arm"], decisions=made)
    for decision in made[:2]:
        plan = undo.undo(table, plan, decision, "It was made by mistake")
    plan = undo.undo(table, plan, plan.decisions[0], "")
    assert [decision.name for decision in plan.decisions if decision.is_applied] == ["a", "a again"]
