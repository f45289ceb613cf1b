"""Sentences that must agree with each other, from one screen to the next and into the paper."""

import pandas as pd
import pytest
from shared_studies import BIRTHS, LOW, frame
from shown import example, figures, grids, records, text

from modelreview import Plan, review
from modelreview.decisions import RowDecision
from modelreview.prediction.riley import Riley
from modelreview.report.paper import paper_blocks
from modelreview.report.steps.advice import quiet_blocks
from modelreview.report.steps.diagnostics import figure_for
from modelreview.report.steps.model import model_blocks
from modelreview.tables import read_bytes


def test_a_reason_that_several_checks_share_is_given_once():
    data = frame("birth_weight")
    data.loc[data.smoke == 0, "low"] = 0
    said = text(quiet_blocks(review(data, LOW)))
    assert said.count("no finite answer") == 1 and "Straight lines" in said


def test_a_curved_exposure_is_not_reduced_to_two_points():
    found = example("birth_weight", exposures=("lwt",), covariates=("age",), transforms={"lwt": "spline"})
    assert "just two points" in text(model_blocks(found))
    assert "(its 90th centile and its median)" in text(model_blocks(found))
    paper = paper_blocks(found)
    assert figures(paper)["curve:lwt"].title == "Figure 2. Birth weight across the range of mother's weight"
    assert "whole range is shown in Figure 2" in text(paper) and "test of non-linearity" in text(paper)


def test_a_number_given_for_a_limit_is_not_called_a_correction():
    data = frame("birth_weight").astype({"lwt": object})
    data.loc[3, "lwt"] = "<90"
    decision = RowDecision(row=4, status="corrected", column="lwt", value=85, reason="Just under the limit")
    plan = Plan(outcome="bwt", exposures=("smoke",), covariates=("lwt",), decisions=(decision,))
    said = text(paper_blocks(review(read_bytes(data.to_csv(index=False).encode(), "births.csv"), plan)))
    assert "1 result was given a number in place of a reporting limit" in said
    assert "was corrected" not in said and "We corrected" not in said and "<90" not in said


def test_the_model_step_gives_the_study_size_that_the_advice_quotes():
    found = example("diabetes", penalty="lasso")
    said = text(model_blocks(found))
    assert f"or {found.evidence.get(Riley).seen.rows} if they are as strong as they look" in said
    assert "ranks two patients" in model_blocks(found)[0].text and "patient's rows in one fold" not in said


def test_survival_sentences_agree_with_their_charts(request):
    data = pd.read_csv(request.config.rootpath / "tests/data/veteran.csv")
    found = review(data, Plan(outcome="status", event=1, time="time", exposures=("karno",)))
    note = grids(model_blocks(found))[-1].note
    assert "Median follow-up is not reached where" in note and "above 50%" not in note
    assert "0.72, which is −0.33 on the log scale" in figure_for(found, "hazards:karno").shows
    assert "median time to the event was 80." in text(paper_blocks(found))


def test_a_trial_gives_the_median_of_each_arm(request):
    """R: survfit(Surv(time, status) ~ trt, veteran)."""
    data = pd.read_csv(request.config.rootpath / "tests/data/veteran.csv")
    data["arm"] = data.trt.map({1: "standard", 2: "test"})
    found = review(data, Plan(outcome="status", event=1, time="time", exposures=("arm",), sampling="trial"))
    assert "event was 52.5 in the test group and 103 in the standard group." in text(paper_blocks(found))


def test_a_reply_quotes_the_robust_refit_once():
    paper = paper_blocks(example("birth_weight", transforms={"bwt": "log"}))
    reply = next(block.text for block in paper if "concerns the residuals" in getattr(block, "text", ""))
    assert reply.count("robust") == 1


def test_readers_are_told_of_the_main_model_and_labels_are_left_alone():
    label = "Smoking in your model"
    paper = paper_blocks(example("birth_weight", labels={"smoke": label}))
    drawn = [record["text"] for record in records(figures(paper)["forest"], "text")]
    assert "Main analysis" in drawn and label in grids(paper)[1].rows[0]
    assert "your model" not in text(paper).lower().replace(label.lower(), "")


@pytest.mark.parametrize(("name", "credited"), [("birth_weight", True), ("lung_cancer", False)])
def test_statsmodels_is_credited_only_where_it_fits_the_model(name, credited):
    assert ("statsmodels" in text(paper_blocks(example(name)))) == credited


def test_two_findings_with_one_title_each_explain_only_their_own_symptoms():
    data = frame("birth_weight")
    data.loc[5, "bwt"] *= 10
    data.loc[90, "lwt"] *= 10
    found = review(data, BIRTHS.but(labels={"lwt": "Weight", "bwt": "Weight"}))
    first, second = (finding for finding in found.findings if finding.rule == "suspect_values")
    assert first.title == second.title and first.explains
    assert len(first.explains + second.explains) == sum(bool(finding.part_of) for finding in found.findings)


def test_the_methods_claim_calibration_only_where_there_was_any_to_examine():
    assert "calibration (observed" in text(paper_blocks(example("low_birth_weight")))
    assert "calibration (observed" not in text(paper_blocks(example("low_birth_weight", covariates=(), categorical=())))


def test_penalised_risks_are_not_passed_off_as_the_observed_ones():
    # Firth adds a half to each cell, for odds of 0.5/1131.5 and 18.5/1111.5, which FLIC scales to give 18 events.
    data = pd.DataFrame({"arm": ["vaccine"] * 1131 + ["placebo"] * 1129, "ill": [0] * 2242 + [1] * 18})
    said = text(paper_blocks(review(data, Plan(outcome="ill", exposures=["arm"], sampling="trial", penalty="firth"))))
    assert "Absolute risks were standardised" in said
    assert "0.042% in the vaccine group and 1.552% in the placebo group, a difference of −1.511" in said


def test_straight_lines_are_cleared_only_for_the_variables_that_are_straight():
    data = frame("birth_weight").assign(bwt=lambda d: d["bwt"] + 12 * (d["age"] - 23) ** 2)
    findings = review(data, Plan(outcome="bwt", exposures=["smoke"], covariates=["age", "lwt"])).findings
    cleared = [f.title for f in findings if f.topic == "curvature" and not f.level.is_raised]
    assert cleared == ["A straight line for lwt"]
