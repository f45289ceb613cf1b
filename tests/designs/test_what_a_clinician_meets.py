"""Whole jobs: no question or doubt that does not apply, and no two figures that contradict each other."""

import numpy as np
import pytest
from shared_studies import frame
from shown import grids, text
from timed_studies import EVER_TRANSPLANTED, KARNOFSKY, PROGRESSION, WAITING, early_harm
from wizard.screen import Screen

from modelreview import Plan, ReviewError, review
from modelreview.advice import Level
from modelreview.checks.survival import FollowUp
from modelreview.report.checks.survival import PRESENTATION
from modelreview.report.paper import paper_blocks
from modelreview.report.presentation import Panel
from modelreview.report.study.decisions import planned_beside_current
from modelreview.report.view import View
from modelreview.ui import derived, steps

TRIAL = Plan(outcome="status", event=1, exposures=["trt"], sampling="trial", repeated=False, measured_later=[])
ARMS = KARNOFSKY.but(exposures=["trt"], covariates=[], sampling="trial")


def unchecked(plan):
    return {f.rule for f in review(frame("veteran"), plan).findings if f.level is Level.UNCHECKED}


def test_a_trial_of_arms_alone_has_no_choice_of_variables_to_doubt():
    done = review(frame("veteran"), TRIAL)
    assert not done.verdict.doubts and "[Say how the variables" not in text(paper_blocks(done))
    assert not unchecked(TRIAL) & {"selection", "adjustment", "calibration"}


@pytest.mark.parametrize("change", [{"covariates": ["age"]}, {"sampling": "cohort"}])
def test_any_other_study_has(change):
    assert unchecked(TRIAL.but(**change)) >= {"selection", "adjustment"}


def test_such_a_trial_is_asked_only_whether_its_groups_are_as_randomised():
    screen = Screen().upload(frame("veteran")).ask("status", "trt").choose("Which value", "1").go_to(steps.STUDY)
    assert any("variables chosen" in radio.label for radio in screen.app.radio)
    screen.choose("How did patients come", "A randomised")
    assert not any("variables chosen" in radio.label or "any predictor" in radio.label for radio in screen.app.radio)
    assert screen.choose("was randomised", "No,").work.plan.measured_later == ("trt",)
    assert screen.choose("was randomised", "Yes").work.plan.measured_later == ()


def test_a_later_exposure_is_not_summed_up_by_crude_rates_and_its_patients_add_up():
    data = frame("jasa")
    paper = text(paper_blocks(review(data, WAITING)))
    assert "The rate of" not in paper and "their ratio does not estimate the effect" in paper
    assert "44 events in patients with transplant = 1 and 31 events in" in paper
    assert data["transplant"].sum() == 66 + 2 + 1
    assert all(said in paper for said in ("began in 66 patients", "In 2, it had begun", "For 1 who had it"))


def test_incidences_by_an_imputed_exposure_say_whom_they_leave_out():
    data = frame("mgus2").head(400).assign(sex=lambda d: d["sex"].where(d.index % 4 > 0))
    plan = PROGRESSION.but(family="cox", missing="impute", imputations=2)
    assert "These figures leave out the 100 with no recorded value of sex" in text(paper_blocks(review(data, plan)))


@pytest.mark.parametrize(("covariates", "is_shown"), [([], False), (["karno"], True)])
def test_a_curves_risk_is_not_given_with_two_intervals(covariates, is_shown):
    done = review(frame("veteran"), ARMS.but(covariates=covariates))
    (grid,) = grids(PRESENTATION.blocks[Panel.AFTER_ESTIMATES](View(done), done.evidence.require(FollowUp)))
    assert any(header.startswith("Risk by") for header in grid.headers) == is_shown


def test_the_changed_analysis_is_named_for_its_own_method():
    plan = ARMS.changing("compared means", {"measure": "rmst_difference", "horizon": 200}, "It follows the protocol")
    (grid,) = planned_beside_current(review(frame("veteran"), plan))
    assert grid.rows[0] == ("Model", "Cox regression", "Kaplan-Meier curves")


@pytest.mark.parametrize("codes", [(0, 2, 1), ("Alive", "Moved away", "Died")])
def test_several_codes_for_censoring_are_settled_on_their_card(codes):
    data = frame("veteran")
    data = data.assign(status=np.where(data["status"] == 1, codes[2], np.where(data.index % 2, codes[0], codes[1])))
    plan = ARMS.but(event=codes[2])
    before = review(data, plan)
    (card,) = (f for f in before.findings if f.rule == "competing_events")
    after = review(data, card.remedies[-1].applied(plan, "They are alike clinically"))
    assert not [f for f in after.findings if f.rule == "competing_events"]
    assert after.answer.estimates[0].estimate == pytest.approx(before.answer.estimates[0].estimate)
    assert "Reason: They are alike clinically." in text(paper_blocks(after))
    with pytest.raises(ReviewError, match="Give a reason"):
        card.remedies[-1].applied(plan, "")


def test_a_remedy_is_fitted_once(monkeypatch):
    screen = Screen().upload(early_harm()[0]).ask("death", "trt").set("selectbox", "Follow-up time", "months")
    screen.choose("Which value", "1").go_to(steps.ADVICE).unfold("Give one hazard ratio before")
    fitted = []
    monkeypatch.setattr(derived, "review", lambda table, plan: fitted.append(plan) or review(table, plan))
    screen.set("selectbox", "Why?", screen.widget("selectbox", "Why?").options[0]).click("Apply")
    assert fitted == [screen.work.plan] and screen.work.plan.current().periods


def test_the_e_value_of_a_faulty_estimate_does_not_reassure():
    def said(plan):
        return next(f.changes for f in review(frame("jasa"), plan).findings if "E-value" in f.saw)

    assert "no reassurance" in said(EVER_TRANSPLANTED) and "strongest measured confounder" in said(WAITING)


def test_the_main_result_uses_the_authors_words_for_coded_groups():
    named = TRIAL.but(group_names={"trt": {"1": "the standard arm", "2": "the test arm"}})
    said = "For the test arm, compared with the standard arm, the odds ratio was"
    assert said in text(paper_blocks(review(frame("veteran"), named)))
    assert "The odds ratio for trt (2 vs 1) was" in text(paper_blocks(review(frame("veteran"), TRIAL)))
