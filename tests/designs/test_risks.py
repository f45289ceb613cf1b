"""Risks and restricted means as the answer, risks at a horizon, and competing events."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from risk_studies import RISKS_HELD_TO_R, STATED, early_harm, one_group_cut_short, progression, veterans
from shared_studies import BIRTHS, LOW, alarms, found, frame
from timed_studies import INFECTIONS
from weighted_studies import cancer

from modelreview import Plan, ReviewError, review
from modelreview.checks.competing import Competition
from modelreview.checks.influence import Influence
from modelreview.checks.risks import Risks
from modelreview.checks.survival import FollowUp
from modelreview.cohort import prepared
from modelreview.model.incidence import curve_of
from modelreview.model.variations import WithoutRows
from modelreview.prediction.equation import Equation
from modelreview.recipes import fill
from modelreview.report.blocks import Grid, Paragraph
from modelreview.report.paper import paper_blocks
from modelreview.report.steps.model import model_blocks
from modelreview.stats.decays import Decay, double_sums
from modelreview.structure.competing import FILLED
from modelreview.tables import read

R = json.loads((Path(__file__).parents[1] / "reference" / "risks.json").read_text())
# On paper. In a, 1 of 4 has the event at 1, 1 of 3 a rival at 2, and 1 of 2 the event at 3: 1/4 + 2/4 * 1/2 = 1/2.
# In b, one is censored at 1, and 1 of 3 has the event at 2.
TINY = pd.DataFrame({"arm": list("aaaabbbb"), "time": [1, 2, 3, 5, 1, 2, 4, 6], "end": [1, 2, 1, 0, 0, 1, 2, 0]})
ON_TINY = Plan(outcome="end", event=1, time="time", exposures=["arm"], family="cox", horizon=4)


def said(blocks):
    parts = (b.text if isinstance(b, Paragraph) else str(b) for b in blocks)
    return " ".join(parts)


def assert_as_in_r(estimate, wanted):
    assert_allclose(estimate.estimate, wanted["estimate"], rtol=1e-6)
    assert_allclose(estimate.se, wanted["se"], rtol=1e-4)


@pytest.mark.parametrize("name", RISKS_HELD_TO_R)
def test_the_answer_is_rs(name):
    data, plan = RISKS_HELD_TO_R[name]()
    measures = (
        {plan.measure: "difference"} if plan.measure else {"risk_difference": "difference", "risk_ratio": "ratio"}
    )
    for measure, key in measures.items():
        assert_as_in_r(review(data, plan.but(measure=measure)).answer.estimates[0], R[name][key])


@pytest.mark.parametrize("name", [name for name in RISKS_HELD_TO_R if "step" not in name])
def test_each_groups_own_figure_is_rs_whatever_the_answer(name):
    (risk,) = review(*RISKS_HELD_TO_R[name]()).evidence.get(Risks).comparisons
    for estimate, side in zip(risk.mean_times or (risk.at_low, risk.at_high), ("low", "high"), strict=True):
        assert_as_in_r(estimate, R[name][side])


def test_adjusted_incidence_is_that_of_rs_multi_state_model():
    data, plan = progression(150, horizon=120)
    (risk,) = review(data.assign(ptime=data["ptime"] + data["id"] / 1000), plan).evidence.get(Risks).comparisons
    assert_allclose([risk.at_low.estimate, risk.at_high.estimate], R["adjusted_incidence"], rtol=1e-6)


def test_its_influence_is_what_leaving_out_a_row_does():
    result = review(*progression(400, horizon=120, measure="risk_ratio"))
    analysis, rows = result.evidence.analysis, result.fit.design.rows
    dfbeta = result.evidence.get(Influence).dfbeta[:, 0]
    places = np.argsort(dfbeta)[[0, 5, 100, 300, -5, -1]]
    refits = (analysis.under(WithoutRows(frozenset([rows[place]]))) for place in places)
    changes = [analysis.estimates[0].estimate - refit.estimates[0].estimate for refit in refits]
    assert_allclose(dfbeta[places], changes, rtol=0.12, atol=2e-4)


def test_the_band_of_cumulative_incidence_is_rs():
    design = review(*progression()).fit.design
    for group in (0, 1):
        _, low, high = curve_of(design.outcome, design.values["sex"] == group).risk_at(np.array([240]))
        assert_allclose([*low, *high], [R["band"]["low"][group], R["band"]["high"][group]], rtol=1e-6)


@pytest.mark.parametrize("family", ["cox", "fine_gray"])
def test_either_model_gives_all_three_ratios_and_the_same_risks(family):
    result = review(*progression(family=family, covariates=["age"]))
    for name, wanted in R["ratios"].items():
        assert_as_in_r(getattr(result.evidence.get(Competition), name)[0], wanted)
    (own,), (usual,) = (each.evidence.get(Risks).comparisons for each in (result, review(*progression())))
    for name in ("at_low", "at_high", "difference", "ratio"):
        assert_allclose(astuple(getattr(own, name)), astuple(getattr(usual, name)), rtol=1e-9)


def test_concordance_allows_for_late_entry():
    result = review(*veterans(entry="entry", strata=["prior"]))
    assert_allclose(result.evidence.get(FollowUp).concordance, R["concordance"], rtol=1e-8)


def test_the_fast_sums_are_the_plain_ones():
    random = np.random.default_rng(0)
    scores, hazards = random.normal(0, 2, (2, 500)), random.exponential(0.01, (2, 400)).cumsum(axis=1)
    per_time, per_patient = random.random((1, 400)), random.random((1, 500))
    plain = np.exp(-np.exp(scores).T @ hazards)
    by_patient, by_time = double_sums(*map(Decay, scores, hazards), per_time, per_patient)
    assert_allclose(by_patient, per_time @ plain.T, atol=1e-6)
    assert_allclose(by_time, per_patient @ plain, atol=1e-6)


@pytest.mark.parametrize(
    ("changes", "wanted"),
    [
        ({"competing": [2], "measure": "risk_difference"}, 1 / 3 - 1 / 2),
        ({"measure": "risk_difference"}, 1 / 3 - 5 / 8),  # one less Kaplan-Meier
        ({"measure": "risk_ratio", "horizon": 2}, np.log(4 / 3)),  # an event at the horizon counts
        ({"measure": "rmst_difference"}, (2 + 2 * 2 / 3) - (1 + 2 * 3 / 4 + 3 / 8)),
    ],
)
def test_eight_patients_on_paper(changes, wanted):
    assert review(TINY, ON_TINY.but(**changes)).answer.estimates[0].estimate == pytest.approx(wanted)


def test_a_lone_competing_event_with_no_finite_coefficients_changes_little():
    data, plan = progression(300, measure="risk_difference", horizon=100)
    lone = data.assign(status=data["status"].mask((data["status"] == "death") & (data.index > 0), "alive"))
    none = lone.replace({"status": {"death": "alive"}})
    with_it, without = (review(*each).answer.estimates[0] for each in [(lone, plan), (none, plan.but(competing=[]))])
    assert (with_it.estimate, with_it.se) == pytest.approx((without.estimate, without.se), rel=0.05)
    with pytest.raises(ReviewError, match="too rare"):
        review(lone, plan.but(transforms={"age": "spline"}))


def test_a_group_with_no_events_has_a_risk_difference_but_no_green_verdict():
    data, plan = veterans(measure="risk_difference", covariates=[], **STATED)
    result = review(data.drop(columns="entry").assign(status=data["status"] * (data["trt"] == 1)), plan)
    assert result.answer.estimates[0].estimate == pytest.approx(-R["curves"]["low"]["estimate"])
    assert result.verdict.kind == "depends"


def test_a_crude_logistic_risk_ratio_is_the_tables():
    data, plan = cancer(exposures=["tobgp"], covariates=[], measure="risk_ratio")
    totals = data.groupby("tobgp")[["ncases", "ncontrols"]].sum()
    risks = totals["ncases"] / totals.sum(axis=1)
    estimates = review(data, plan).answer.estimates
    assert_allclose([each.estimate for each in estimates], np.log(risks.iloc[1:] / risks.iloc[0]))
    variances = 1 / totals["ncases"] - 1 / totals.sum(axis=1)
    assert_allclose([each.se**2 for each in estimates], variances.iloc[1:] + variances.iloc[0], rtol=1e-6)


def test_a_frequency_is_that_many_patients():
    data, plan = veterans(measure="rmst_difference")
    counted = review(data.assign(count=2), plan.but(frequency="count")).answer.estimates[0]
    written = review(pd.concat([data, data]), plan).answer.estimates[0]
    assert (counted.estimate, counted.se) == pytest.approx((written.estimate, written.se))


def test_with_an_interaction_each_group_is_standardised_to_its_own_patients():
    data = frame("birth_weight")
    plan = LOW.but(covariates=["race"], interactions=[("smoke", "race")], measure="risk_difference")
    shares = data.groupby(["race", "smoke"])["low"].mean().unstack()
    assert_allclose([each.estimate for each in review(data, plan).answer.estimates], shares[1] - shares[0])


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (lambda: (frame("birth_weight"), BIRTHS.but(measure="risk_ratio")), "cannot use standardised risks"),
        (lambda: (frame("birth_weight"), LOW.but(measure="rmst_difference")), "restricted mean"),
        (lambda: (frame("birth_weight"), LOW.but(horizon=5)), "a time at which"),
        (lambda: (frame("birth_weight"), LOW.but(measure="risk_ratio", sampling="case_control")), "by their outcome"),
        (lambda: (frame("birth_weight"), LOW.but(measure="risk_ratio", purpose="prediction")), "prediction"),
        (lambda: veterans(measure="risk_ratio", horizon=None), "horizon"),
        (lambda: veterans(horizon=2000), "Nobody was followed"),
        (lambda: veterans(sampling="case_control"), "by their outcome"),
        (lambda: veterans(measure="risk_ratio", periods=[30]), "periods"),
        (lambda: veterans(measure="risk_ratio", exposures=["karno"], covariates=[]), "'karno' is an amount"),
        (lambda: veterans(measure="risk_ratio", entry="entry", row_is="interval"), "intervals"),
        (lambda: progression(measure="rmst_difference", horizon=60), "competing events"),
        (lambda: progression(purpose="prediction"), "competing events"),
        (lambda: (TINY, ON_TINY.but(measure="risk_difference", horizon=5.5)), "arm is a was followed"),
        (lambda: (TINY, ON_TINY.but(measure="risk_ratio", horizon=1)), "no events"),
        (
            lambda: (TINY.assign(entry=[0, 0, 0, 0, 0, 1.5, 3, 3]), ON_TINY.but(measure="risk_ratio", entry="entry")),
            "under observation",
        ),
    ],
)
def test_what_cannot_be_had_is_refused(study, words):
    with pytest.raises(ReviewError, match=words):
        review(*study())


def test_everything_is_on_the_answers_scale_but_the_covariates():
    result = review(frame("birth_weight"), LOW.but(measure="risk_difference", event=1, **STATED))
    estimate, json_ = result.answer.estimates[0], result.to_dict()
    assert (json_["effect"], json_["answers"][0]["estimate"]) == ("risk difference", estimate.estimate)
    assert json_["answers"][0]["crude"]["estimate"] == pytest.approx(30 / 74 - 29 / 115)
    assert all(abs(refit.estimates[0].estimate - estimate.estimate) < 0.1 for refit in result.stress_tests)
    headline, *_, covariates = model_blocks(result)
    assert f"{100 * estimate.estimate:.0f} percentage points higher" in headline.headline
    assert "Odds ratio" in covariates.blocks[0].headers[1]
    assert "percentage points" in result.verdict.text
    assert review(result.table, result.plan.but(important_difference=5)).answer.important == 0.05


def test_a_unit_stays_text():
    result = review(*veterans(measure="rmst_difference", units={"time": "{0}"}))
    assert "up to 90 {0} is" in model_blocks(result)[0].headline


def test_a_time_that_the_user_names_closes_the_alarm_of_crossing_hazards():
    result = review(*early_harm())
    assert alarms(result) == ["proportional_hazards"]
    remedies = [each for each in found(result, "proportional_hazards").remedies if each.fields.get("measure")]
    assert len(remedies) == 2
    for remedy in remedies:
        after = review(result.table, remedy.time.remedy_at(3).applied(result.plan, "It matters to patients"))
        assert after.verdict.kind == "held" and after.cohort.plan.horizon == 3
        # Up to then, surgery is the worse.
        assert (after.answer.estimates[0].estimate > 0) == (remedy.fields["measure"] == "risk_difference")


def test_every_cox_review_gives_risks_and_says_what_they_assume():
    def sources(**changes):
        risks = review(*veterans(**{"horizon": None} | changes)).evidence.get(Risks)
        return risks and [risk.source for risk in risks.comparisons]

    assert sources() == sources(periods=[30]) == ["own_baselines"]
    assert sources(covariates=[]) == ["curves"]
    assert sources(exposures=["karno"], covariates=["age"]) == ["proportional"]
    assert sources(entry="entry", row_is="interval") == []
    assert sources(sampling="case_control") is None


def test_a_group_that_ends_early_leaves_the_reference_with_one_risk():
    result = review(*one_group_cut_short())
    comparisons = result.evidence.require(Risks).comparisons
    assert [risk.source for risk in comparisons] == ["proportional"] * 3
    assert len({round(risk.at_low.estimate, 10) for risk in comparisons}) == 1
    paper = said(paper_blocks(result))
    assert "Some are extrapolated, because no patient whose" in paper and "separate baseline" not in paper


def test_a_comparison_that_follow_up_cannot_give_is_an_alarm_with_a_way_out():
    data, plan = one_group_cut_short(measure="risk_difference")
    before = review(data, plan)
    (finding,) = (f for f in before.findings if f.rule == "short_follow_up")
    assert finding.level.is_alarm and "is adeno was followed as far as 180 days" in finding.paper
    after = review(data, finding.remedies[0].applied(plan, "Clinical judgement"))
    assert all(estimate.exists for estimate in after.answer.estimates)
    assert not any(f.rule == "short_follow_up" for f in after.findings)
    sentence = next(s for s in said(paper_blocks(after)).split(". ") if "standardised risk of" in s)
    assert [sentence.count(cell) for cell in ("adeno", "large", "smallcell", "squamous")] == [1] * 4


def test_an_event_that_recurs_is_not_described_as_a_first_one():
    data = frame("cgd")
    is_last = ~data["id"].duplicated(keep="last")
    data["status"] = data["status"].mask(is_last & (data["id"] % 4 == 0), 2)
    result = review(data, INFECTIONS.but(event=1, competing=[2]))
    text = said([*model_blocks(result), *paper_blocks(result)])
    assert "Repeats count too" in text and "still free of any competing event" in text
    assert not any(claim in text for claim in ("Aalen-Johansen", "see the risks", "had neither"))


def test_case_control_data_get_no_curve_and_no_risk():
    blocks = model_blocks(review(*veterans(horizon=None, sampling="case_control")))
    assert "Kaplan-Meier curves" not in said(blocks) and "Risk by" not in said(blocks)


def test_intervals_of_one_patient_are_joined_for_the_curves():
    data, plan = veterans(horizon=100)
    data = data.assign(id=data.index, entry=0)
    first, second = data.assign(time=data["time"] / 2, status=0), data.assign(entry=data["time"] / 2)
    split = review(pd.concat([first, second]), plan.but(entry="entry", patient="id", row_is="interval"))
    tables = [
        next(b for b in model_blocks(each) if isinstance(b, Grid) and b.caption == "Events and follow-up")
        for each in (split, review(data, plan))
    ]
    assert tables[0] == tables[1]


def test_prediction_uses_the_plans_horizon():
    assert review(*veterans(purpose="prediction", horizon=45)).evidence.get(Equation).horizon == 45


def test_where_events_compete_nothing_rests_on_kaplan_meier():
    result = review(*progression(horizon=240))
    assert result.verdict.kind == "held" and "cause-specific hazard ratio" in result.verdict.text
    paper = said(paper_blocks(result))
    for text in (said(model_blocks(result)), paper):
        assert "edian time to" not in text and "Kaplan-Meier curve" not in text
        assert f"{R['incidence']['low']['estimate']:.1%}" in text and "ubdistribution hazard ratio" in text
    assert "Aalen-Johansen" in paper


def test_a_death_in_another_column_becomes_the_competing_event_in_one_click():
    plan = Plan(outcome="pstat", event=1, time="ptime", exposures=["sex"], covariates=["age"], **STATED)
    result = review(frame("mgus2"), plan)
    remedy, _ = found(result, "competing_events").remedies
    after = review(result.table, remedy.applied(plan, "A check showed the need"))
    assert not alarms(after)
    assert_as_in_r(after.evidence.get(Competition).subdistribution[0], R["ratios"]["subdistribution"])


def test_a_third_status_is_offered_as_competing_but_not_the_living():
    result = review(*progression(competing=[]))
    assert [each.fields for each in found(result, "competing_events").remedies] == [
        {"competing": ("death",)},
        {},  # that neither competes
    ]


def test_the_recipes_name_the_competing_event():
    dates = {"began": ["2020-01-01"] * 3, "relapse": ["2020-03-01", "", ""], "death": ["2020-05-01", "2020-02-01", ""]}
    data = pd.DataFrame(dates | {"seen": ["2021-01-01"] * 3, "back": [1, 0, 0]})
    table = read(data.astype(dict.fromkeys([*dates, "seen"], "datetime64[s]")))
    answers = {"start": "began", "events": ["relapse", "death"], "last_seen": "seen"}
    assert fill("follow_up", table, answers | {"competes": True}).outline.plan["competing"] == (2,)
    assert fill("follow_up", table, answers).outline.plan["competing"] == ()


@pytest.mark.parametrize(
    ("other", "marks", "wanted"),
    [
        ([0, 1, 1, 0, None], [1.0], [1, 1, 2, 0, None]),
        ([None, "stroke", "stroke", None, None], ["stroke"], [1, 1, 2, 0, 0]),  # a blank is then a no
        ([None, "stroke", "cancer", None, None], [FILLED], [1, 1, 2, 0, 0]),
    ],
)
def test_one_status_from_two_columns(other, marks, wanted):
    table = read(pd.DataFrame({"relapse": [1, 1, 0, 0, 0], "died": other}))
    outline = fill("first_event", table, {"status": "relapse", "event": [1.0], "other": "died", "marks": marks}).outline
    made = prepared(table, [outline.decision], None)[0].table.frame[outline.plan["outcome"]]
    assert_allclose(made, np.array(wanted, dtype=float))
