"""An answer given for some variables is not taken to hold for others."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shared_studies import alarms, frame
from shown import text
from wizard.screen import births
from wizard.test_analyses import adding
from wizard.test_clocks import BY_AGE, opened

from modelreview import Plan, ReviewError, review, secondary
from modelreview.provenance.undo import undo
from modelreview.report.paper import paper_blocks
from modelreview.tables import read
from modelreview.ui.steps import ADVICE, QUESTION, STUDY

STATED = {"selection": "prespecified", "row_is": "patient", "sampling": "cohort", "measured_later": ()}
DEATH = Plan(outcome="death", event=1, time="futime", exposures=["sex"], covariates=["age"], **STATED).but(
    exposure_varies=False, time_origin="diagnosis"
)


@pytest.mark.parametrize(
    ("kind", "label", "value", "answers"),
    [
        ("multiselect", "Adjust for", [], ((), False)),
        ("multiselect", "Adjust for", ["age", "hgb"], (None, False)),
        ("selectbox", "Exposure", "hgb", (None, None)),
        ("radio", "What is the model for", "Predict", (None, False)),
    ],
)
def test_when_a_variable_was_measured_is_asked_of_each_new_one(kind, label, value, answers):
    plan = opened(frame("mgus2"), DEATH).set(kind, label, value).work.plan
    assert (plan.measured_later, plan.exposure_varies) == answers


def test_a_variable_that_was_measured_later_is_not_forgotten():
    screen = opened(frame("mgus2"), DEATH.but(measured_later=["age"])).set("multiselect", "Adjust for", ["age", "hgb"])
    assert screen.work.plan.measured_later == ("age",)


def test_a_covariate_added_after_the_results_leaves_the_verdict_provisional():
    screen = births().go_to(STUDY).choose("Was any predictor", "No").go_to(ADVICE).go_to(QUESTION)
    screen.set("multiselect", "Adjust for", ["age", "ftv"]).work.record_change("A reviewer asked for it")
    assert "measured_later" in [doubt.field for doubt in screen.work.analysis.review.verdict.doubts]


@pytest.mark.parametrize(("answer", "kept"), [("Yes", ("futime", "diagnosis")), ("No", (None, None))])
def test_another_outcome_takes_the_old_follow_up_only_when_told_to(answer, kept):
    screen = opened(frame("mgus2"), DEATH).set("selectbox", "Outcome", "pstat")
    assert screen.widget("button", "Next").disabled and "belongs to this outcome" in screen.text
    screen.choose("Is it also the follow-up time for pstat", answer)
    assert (screen.work.draft["time"], screen.work.draft["time_origin"]) == kept
    assert "belongs to this outcome" not in screen.text


def test_a_column_that_did_not_time_one_outcome_may_time_another():
    screen = opened(frame("mgus2"), DEATH.but(not_times=["ptime"])).set("selectbox", "Outcome", "pstat")
    assert screen.work.draft["not_times"] == ()


def test_choosing_its_own_time_settles_it():
    screen = opened(frame("mgus2"), DEATH).set("selectbox", "Outcome", "pstat").set("selectbox", "Follow-up", "ptime")
    assert "belongs to this outcome" not in screen.text


def test_the_first_plan_is_given_with_its_own_outcome_and_returns_with_its_own_time():
    table = read(frame("mgus2"))
    plan = DEATH.changing("changed the outcome to pstat", {"outcome": "pstat"}, "A reviewer asked for it")
    plan = plan.changing("changed the follow-up time to ptime", {"time": "ptime"}, "It is this outcome's")
    paper = text(paper_blocks(review(table, plan)))
    assert "were seen, the outcome was death, and the hazard ratio" in paper
    assert undo(table, plan, plan.decisions[0], "").current().time == "futime"


def test_an_answer_given_in_a_further_analysis_reaches_a_primary_with_the_same_variables():
    screen = adding(births(), "Another outcome").set("selectbox", "Outcome", "low").go_to(STUDY)
    assert screen.choose("Was any predictor", "No").work.whole.measured_later == ()
    screen.go_to(QUESTION).set("multiselect", "Adjust for", ["ftv"]).go_to(STUDY)
    assert screen.choose("How were the variables", "By stepwise").work.whole.selection is None
    assert (screen.work.plan.measured_later, screen.work.whole.measured_later) == (None, ())


def test_the_outcome_for_which_the_time_was_chosen_is_not_asked_about():
    screen = opened(frame("mgus2"), DEATH).set("selectbox", "Outcome", "pstat").set("selectbox", "Outcome", "death")
    assert "belongs to this outcome" not in screen.text


def by_age():
    data = frame("mgus2")
    return data.assign(age_out=data["age"] + data["futime"] / 12, age_ill=data["age"] + data["ptime"] / 12)


@pytest.mark.parametrize(("answer", "kept"), [("Yes", ("age", "birth")), ("No", (None, None))])
@pytest.mark.parametrize("is_cleared_first", [True, False])
def test_late_entry_is_not_dropped_with_the_time_unasked(answer, kept, is_cleared_first):
    screen = opened(by_age(), BY_AGE).set("selectbox", "Outcome", "pstat")
    if is_cleared_first:
        screen.choose("Is it also the follow-up", "No")
    screen.set("selectbox", "Follow-up", "age_ill").choose("Which value", "1")
    assert screen.widget("button", "Next").disabled
    screen.choose("patients were at risk only from age", answer)
    assert (screen.work.plan.entry, screen.work.plan.time_origin) == kept
    assert not screen.widget("button", "Next").disabled


def test_a_further_analysis_says_that_it_has_no_late_entry():
    whole = secondary.adding(BY_AGE, "Progression", outcome="pstat", event=1, time="ptime")
    assert "It did not use the times of entry." in text(paper_blocks(review(by_age(), whole)))


@pytest.mark.parametrize("is_recorded", [True, False])
def test_what_a_change_empties_returns_when_it_is_given_up(is_recorded):
    screen = opened(frame("mgus2"), DEATH, ADVICE).go_to(QUESTION).set("selectbox", "Outcome", "pstat")
    screen.set("selectbox", "Follow-up", "ptime").choose("Which value", "1").set("selectbox", "Exposure", "hgb")
    work = screen.work
    if is_recorded:
        work.record_change("A reviewer asked for it")
        assert (work.draft["time_origin"], work.draft["measured_later"]) == (None, None)
        work.withdraw(undo(work.table, work.plan, work.plan.decisions[-1], ""))
    else:
        screen.click("Keep the model as it was")
    assert [work.draft[name] for name in ("time_origin", "measured_later", "exposure_varies")] == [
        "diagnosis",
        (),
        False,
    ]


def test_entry_at_time_zero_is_no_code_for_unknown():
    data = frame("mgus2")
    data = data.assign(joined=(20 + data["age"] / 4).where(data.index % 3 > 0, 0), futime=data["futime"] + 50)
    assert "suspect_values" not in alarms(review(data, DEATH.but(entry="joined", covariates=[])))
    assert "suspect_values" in alarms(review(data, DEATH.but(exposures=["joined"], covariates=[])))


def test_a_review_cannot_be_saved_without_the_answer_on_its_follow_up():
    screen = opened(frame("mgus2"), DEATH, ADVICE).go_to(QUESTION).set("selectbox", "Outcome", "pstat")
    assert screen.widget("download_button", "Save review").disabled
    assert not screen.choose("Is it also the follow-up", "No").widget("download_button", "Save review").disabled


TRIAL = Plan(outcome="bwt", exposures=["smoke"], covariates=["age"], **STATED).but(sampling="trial")


def assigned(whole):
    """For each analysis, whether the trial assigned its exposure."""
    plans = [secondary.plan_at(whole, place).current() for place in secondary.names(whole)]
    assert {plan.sampling for plan in plans} == {"trial"}
    return [plan.randomised.get(plan.exposures[0]) for plan in plans]


def test_a_trial_of_one_exposure_is_not_taken_for_a_trial_of_another():
    screen = opened(frame("mgus2"), DEATH.but(sampling="cohort"), STUDY)
    screen.choose("How did patients", "A randomised trial, which assigned sex")
    assert screen.work.plan.is_trial and "Did the trial assign" not in screen.text
    screen.go_to(QUESTION).set("selectbox", "Exposure", "hgb")
    assert not screen.work.plan.is_trial
    assert screen.go_to(STUDY).choose("Did the trial assign hgb", "Yes").work.plan.is_trial


def test_a_trial_that_was_stated_without_an_exposure_says_nothing_of_one():
    predicting = TRIAL.but(purpose="prediction", exposures=[], sampling=None, randomised=None)
    screen = opened(frame("birthwt"), predicting, STUDY).choose("How did patients", "A randomised")
    screen.work.answer(purpose="effect", exposures=("ui",))
    assert assigned(screen.work.whole) == [None]


@pytest.mark.parametrize(
    "plan", [TRIAL.but(exposures=["ui"]), TRIAL.changing("changed the exposure", {"exposures": ["ui"]}, "Asked for")]
)
def test_an_exposure_that_is_swapped_in_python_is_not_randomised(plan):
    done = review(frame("birthwt"), plan)
    assert not done.answer.compares_randomised_arms
    assert "We assumed that the trial did not assign ui at random." in done.verdict.text


def test_a_further_analysis_of_what_a_trial_did_not_assign_is_not_randomised():
    plan = secondary.adding(TRIAL.but(randomised={"smoke": True, "ui": False, "ht": True}), "Unadjusted", covariates=[])
    for name, exposure in {"Unsaid": "ptl", "Observed": "ui", "Second factor": "ht"}.items():
        plan = secondary.adding(plan, name, exposures=[exposure])
    done = review(frame("birthwt"), plan)
    assert [each.review.answer.compares_randomised_arms for each in done.secondary] == [True, False, False, True]
    asked = ["randomised" in [doubt.field for doubt in each.review.verdict.doubts] for each in done.secondary]
    assert asked == [False, True, False, False]
    paper = text(paper_blocks(done))
    assert "In Unsaid and Observed, the exposure was not randomised, so confounding" in paper
    assert "Describe the cohort" not in paper
    swapped = text(paper_blocks(review(frame("birthwt"), plan.changing("x", {"exposures": ["ftv"]}, "Asked for"))))
    assert "Observed, the exposure was not randomised" in swapped


def test_an_observed_exposure_within_a_trial_is_reviewed_as_in_a_cohort():
    within, cohort = (
        review(frame("birthwt"), plan)
        for plan in (TRIAL.but(randomised={"smoke": False}), TRIAL.but(sampling="cohort"))
    )
    assert within.verdict == cohort.verdict
    assert [(f.id, f.level) for f in within.findings] == [(f.id, f.level) for f in cohort.findings]
    assert "This comparison was not the randomised one" in text(paper_blocks(within))


def test_an_analysis_cannot_be_sampled_otherwise():
    with pytest.raises(ReviewError, match="All analyses share 'sampling'"):
        secondary.adding(TRIAL, "Unadjusted", covariates=[], sampling="cohort")


def test_the_wizard_asks_a_further_analysis_whether_the_trial_assigned_its_exposure():
    screen = adding(opened(frame("birthwt"), TRIAL), "Another exposure").set("selectbox", "Exposure", "ui")
    assert assigned(screen.work.whole) == [True, None]
    screen.go_to(STUDY).choose("Did the trial assign ui", "No")
    assert assigned(screen.work.whole) == [True, False]
    screen.go_to(QUESTION).set("selectbox", "Exposure", "smoke")
    assert assigned(screen.work.whole) == [True, True]


@pytest.mark.parametrize(
    ("first", "said", "is_trial"), [("trial", "A cohort", False), ("cohort", "A randomised", True)]
)
def test_the_design_can_be_corrected_from_a_further_analysis(first, said, is_trial):
    screen = adding(opened(frame("birthwt"), TRIAL.but(sampling=first)), "Another adjustment")
    work = screen.go_to(STUDY).choose("How did patients", said).work
    assert work.whole.is_trial == work.plan.is_trial == is_trial


def seen_with_an_observed_exposure(place):
    whole = secondary.adding(TRIAL.but(randomised={"smoke": True, "ui": False}), "Observed", exposures=["ui"])
    screen = opened(frame("birthwt"), secondary.adding(whole, "Low weight", outcome="low", event=1), ADVICE)
    screen.work.open_analysis(place)
    return screen.run().go_to(QUESTION)


@pytest.mark.parametrize("is_recorded", [True, False])
@pytest.mark.parametrize(
    ("place", "exposure", "said", "changed"),
    [
        (0, "ht", False, [False, False, True]),
        (1, "smoke", None, [True, True, True]),
        (1, "ht", True, [True, True, True]),
        (2, "ht", None, [True, False, None]),
    ],
)
def test_what_was_said_of_an_exposure_stays_with_it(place, exposure, said, changed, is_recorded):
    screen = seen_with_an_observed_exposure(place).set("selectbox", "Exposure", exposure)
    work = screen.work
    if is_recorded:
        work.record_change("A reviewer asked for it")
    if said is not None:
        work.answer_for("randomised", exposure, said)
    if is_recorded:
        assert assigned(work.whole) == changed
        work.withdraw(undo(work.table, work.plan, work.plan.decisions[-1], ""))
    else:
        screen.run().click("Keep the model as it was")
    assert assigned(work.whole) == [True, False, True]


def test_the_paper_says_what_was_tried_and_undone_in_a_further_analysis():
    work = seen_with_an_observed_exposure(2).set("selectbox", "Exposure", "ht").work
    work.record_change("A reviewer asked for it")
    work.withdraw(undo(work.table, work.plan, work.plan.decisions[-1], ""))
    paper = text(paper_blocks(review(work.table, work.whole)))
    (said,) = [line for line in paper.splitlines() if "Tried, and later undone" in line]
    assert said.startswith("Low weight") and " ht" in said.partition("Tried")[2]


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_return_to_an_exposure_brings_back_what_was_said_of_it(is_recorded):
    first = DEATH.but(reference={"sex": "M"})
    screen = opened(frame("mgus2"), secondary.adding(first, "Unadjusted", covariates=[]), ADVICE).go_to(QUESTION)
    for exposure in ("hgb", "sex"):
        work = screen.set("selectbox", "Exposure", exposure).work
        if is_recorded:
            work.record_change("A reviewer asked for it")
            screen.run()
    assert not work.unrecorded
    for place in (0, 1):
        plan = secondary.plan_at(work.whole, place).current()
        assert (plan.measured_later, plan.exposure_varies, plan.reference) == ((), False, {"sex": "M"})


def test_an_answer_that_was_taken_back_is_not_brought_back():
    screen = opened(frame("mgus2"), DEATH, STUDY).choose("Was any predictor", "Not sure").go_to(QUESTION)
    assert (
        screen.set("selectbox", "Exposure", "hgb").set("selectbox", "Exposure", "sex").work.plan.measured_later is None
    )


def test_a_no_for_the_changed_model_is_not_left_with_the_old_one():
    screen = opened(frame("mgus2"), DEATH.but(measured_later=None), ADVICE).go_to(QUESTION)
    screen.set("selectbox", "Exposure", "hgb").work.answer(measured_later=())
    assert screen.run().click("Keep the model as it was").work.plan.measured_later is None


@pytest.mark.parametrize("place", [0, 1])
def test_a_column_that_was_measured_later_was_so_in_every_analysis(place):
    whole = secondary.adding(DEATH.but(measured_later=None), "More", covariates=["age", "hgb"], measured_later=[])
    work = opened(frame("mgus2"), whole, ADVICE).work
    work.open_analysis(place)
    work.answer(measured_later=("age",))
    assert [secondary.plan_at(work.whole, at).measured_later for at in (0, 1)] == [("age",)] * 2


def test_a_scale_that_is_turned_round_after_the_results_turns_the_answer_round():
    data = frame("birthwt").assign(
        size=lambda d: pd.qcut(d["bwt"], 3, labels=["small", "middling", "large"]).astype(str)
    )
    plan = Plan(outcome="size", exposures=["smoke"], order={"size": ["small", "middling", "large"]})
    work = opened(data, plan, ADVICE).work
    before = work.analysis.review.answer.estimates[0].estimate
    work.answer(order={"size": ("large", "middling", "small")})
    work.record_change("Asked for")
    assert work.analysis.review.answer.estimates[0].estimate == pytest.approx(-before)
    assert undo(work.table, work.plan, work.plan.decisions[0]).current().order == plan.order


@given(*[st.lists(st.sampled_from("abcde"), unique=True, min_size=1)] * 3)
def test_a_recorded_change_gives_just_the_list_that_was_asked_for(first, second, third):
    plan = Plan(outcome="y", exposures=first, order={"y": first})
    for names in (second, third):
        plan = plan.changing("changed it", {"exposures": names, "order": {"y": names}}, "Asked for")
        assert plan.current().exposures == plan.current().order["y"] == tuple(names)


def test_the_first_plan_is_compared_the_same_way_round():
    work = opened(frame("birthwt"), Plan(outcome="bwt", exposures=["smoke"], reference={"smoke": 0}), ADVICE).work
    planned = work.analysis.review.answer.estimates[0].estimate
    work.answer(reference={"smoke": 1})
    work.record_change("")
    assert work.analysis.review.first_planned is None
    work.answer(covariates=("age",))
    work.record_change("Asked for")
    assert work.analysis.review.first_planned.answer.estimates[0].estimate == pytest.approx(-planned)


def test_a_look_at_another_outcome_loses_no_matched_sets():
    plan = Plan(outcome="case", event=1, exposures=["spontaneous"], matched="stratum", sampling="matched")
    screen = (
        opened(frame("infert"), plan, QUESTION).set("selectbox", "Outcome", "age").set("selectbox", "Outcome", "case")
    )
    assert (screen.work.plan.matched, screen.work.plan.event) == ("stratum", 1)


def test_a_look_at_another_outcome_loses_no_person_years():
    table = pd.DataFrame({"smoke": [0, 1] * 3, "deaths": [2, 32, 12, 104, 28, 206], "years": np.arange(6) * 900.5 + 99})
    plan = Plan(outcome="deaths", exposures=["smoke"], family="poisson", time="years", row_is="group")
    screen = opened(table, plan, QUESTION).set("selectbox", "Outcome", "years").set("selectbox", "Outcome", "deaths")
    assert (screen.work.plan.time, screen.work.plan.family) == ("years", "poisson")


def test_a_second_change_of_exposure_rests_on_the_first():
    plan = Plan(outcome="bwt", exposures=["smoke"])
    for name in ("ht", "ui"):
        plan = plan.changing(f"changed the exposure to {name}", {"exposures": [name]}, "Asked for")
    assert undo(read(frame("birthwt")), plan, plan.decisions[0], "").current().exposures == ("smoke",)


def test_leaving_an_ordered_outcome_is_no_change_of_its_order():
    work = opened(
        frame("birthwt"), Plan(outcome="ftv", exposures=["smoke"], order={"ftv": [0, 1, 2, 3, 4, 6]}), ADVICE
    ).work
    work.answer(outcome="bwt", family="linear")
    assert work.change_summary == "changed the outcome to bwt and used linear regression"


def test_a_subgroup_that_becomes_the_exposure_is_no_longer_a_subgroup():
    work = opened(frame("birthwt"), Plan(outcome="bwt", exposures=["smoke"], subgroups=["ui"]), QUESTION).work
    work.answer(exposures=("ui",))
    assert work.analysis.review.cohort.plan.subgroups == ()


@pytest.mark.parametrize(
    "own", [{"outcome": "bwt", "transforms": {"bwt": "log"}}, {"outcome": "race", "order": {"race": [2, 3, 1]}}]
)
def test_an_outcome_returns_on_its_own_scale(own):
    screen = opened(frame("birthwt"), Plan(exposures=["smoke"], **own), ADVICE).go_to(QUESTION)
    first = screen.work.analysis.review.answer.estimates
    for name in ("lwt", own["outcome"]):
        screen.set("selectbox", "Outcome", name).work.record_change("Asked for")
    assert screen.work.analysis.review.answer.estimates == first


def test_undo_takes_the_change_that_was_clicked_though_a_later_one_reads_alike():
    plan = Plan(outcome="bwt", exposures=["smoke"])
    for name in ("lwt", "bwt", "lwt"):
        plan = plan.changing(f"changed the outcome to {name}", {"outcome": name}, "Asked for")
    screen = opened(frame("birthwt"), plan, ADVICE).click("Undo")
    assert "2 later decisions rest on this one" in screen.text
    assert not screen.click("undo those too").work.plan.decisions


def test_a_return_to_an_outcome_does_not_keep_what_was_undone_before_it():
    plan = DEATH.changing("split follow-up", {"periods": [60]}, "Advised")
    plan = plan.changing("changed the outcome", {"outcome": "pstat", "time": "ptime", "periods": []}, "Asked for")
    plan = plan.changing("changed it back", {"outcome": "death", "time": "futime", "periods": [60]}, "Asked for")
    assert undo(read(frame("mgus2")), plan, plan.decisions[0], "").current().periods == ()


def test_a_look_at_another_purpose_loses_no_competing_event():
    data = frame("veteran").assign(status=lambda d: d["status"].mask(d.index % 7 == 0, 2))
    plan = Plan(outcome="status", event=1, competing=[2], time="time", exposures=["trt"], family="fine_gray")
    screen = opened(data, plan, QUESTION).choose("What is the model for", "Predict")
    now = screen.choose("What is the model for", "Estimate").work.plan
    assert (now.competing, now.family) == ((2,), "fine_gray")


def test_a_look_at_a_covariate_as_the_outcome_keeps_when_it_was_measured():
    screen = opened(frame("birthwt"), Plan(outcome="bwt", exposures=["smoke"], covariates=["lwt"], measured_later=[]))
    assert screen.set("selectbox", "Outcome", "lwt").set("selectbox", "Outcome", "bwt").work.plan.measured_later == ()


def test_an_exposure_that_stays_as_a_covariate_is_on_record():
    work = opened(frame("birthwt"), Plan(outcome="bwt", exposures=["smoke"]), ADVICE).work
    work.answer(exposures=("ui",), covariates=("smoke",))
    assert work.change_summary == "changed the exposure to ui and adjusted for smoke"


def test_strata_that_go_with_an_outcome_are_adjusted_for_instead():
    plan = Plan(outcome="status", event=1, time="time", exposures=["trt"], covariates=["age"], strata=["celltype"])
    screen = opened(frame("veteran"), plan, QUESTION).set("selectbox", "Outcome", "karno")
    assert screen.work.plan.covariates == ("age", "celltype")
    back = screen.set("selectbox", "Outcome", "status").work.plan
    assert (back.covariates, back.strata) == (("age",), ("celltype",))
    assert secondary.plan_at(secondary.adding(plan, "Score", outcome="karno"), 1).covariates == ("age", "celltype")
    timed = secondary.adding(plan, "Other", outcome="prior", event=10, time="diagtime")
    assert secondary.plan_at(timed, 1).strata == ("celltype",)


def test_another_yes_or_no_keeps_the_risk_difference():
    screen = opened(frame("birthwt"), Plan(outcome="low", exposures=["smoke"], measure="risk_difference"), QUESTION)
    assert screen.set("selectbox", "Outcome", "ui").work.plan.measure == "risk_difference"
    assert screen.set("selectbox", "Outcome", "bwt").work.plan.measure is None


def test_another_first_exposure_is_a_change_on_record():
    work = opened(frame("birthwt"), Plan(outcome="bwt", exposures=["smoke", "ui"], subgroups=["ht"]), ADVICE).work
    work.answer(exposures=("ui", "smoke"))
    assert work.change_summary == "made ui the first exposure"
    work.record_change("Asked for")
    assert work.plan.current().exposures == ("ui", "smoke")


@pytest.mark.parametrize("correlation", ["random_intercept", "independent"])
def test_the_model_for_clusters_returns_after_one_that_cannot_have_it(correlation):
    plan = Plan(outcome="score", family="linear", exposures=["Sex"], cluster="Subject", correlation=correlation)
    work = opened(frame("orthodont").assign(score=lambda d: d["distance"] // 3), plan, ADVICE).work
    for family in ("ordinal", "linear"):
        work.answer(family=family)
        work.record_change("Asked for")
    assert work.plan.current().correlation == correlation
