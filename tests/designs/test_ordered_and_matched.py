"""Proportional odds and conditional logistic regression, held to R and to arithmetic."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from shared_studies import alarms, found, frame

from modelreview import Plan, ReviewError, review, saved, stepwise_demo
from modelreview.checks.matched_sets import SetCounts
from modelreview.checks.proportional_odds import ProportionalOddsEvidence
from modelreview.examples import EXAMPLES

R = json.loads((Path(__file__).parents[1] / "reference/ordered_and_matched.json").read_text())
VISITS = Plan(
    outcome="ftv", family="ordinal", exposures=["smoke"], covariates=["age", "lwt", "race"], categorical=["race"]
)
STROKE = EXAMPLES["stroke"].plan
SETS = Plan(outcome="case", exposures=["induced"], covariates=["spontaneous"], matched="stratum")
PAIRS = Plan(outcome="case", exposures=["exposed"], matched="pair")
WORDS = ["none", "slight", "some", "moderate", "marked", "severe", "dead"]


def assert_as_in_r(estimates, expected):
    estimates = [each for each in estimates if each.exists]
    assert_allclose([each.estimate for each in estimates], expected["estimate"], rtol=1e-6)
    assert_allclose([each.se for each in estimates], expected["se"], rtol=1e-5)


def pairs(case_only, control_only, both=0, neither=0):
    kinds = np.repeat([[1, 0], [0, 1], [1, 1], [0, 0]], [case_only, control_only, both, neither], axis=0)
    return pd.DataFrame({"pair": np.arange(kinds.size) // 2, "case": [1, 0] * len(kinds), "exposed": kinds.ravel()})


@pytest.mark.parametrize(
    ("name", "fields"), [("ordinal", {}), ("robust", {"errors": "robust"}), ("clustered", {"cluster": "age"})]
)
def test_the_ordinal_fit_is_that_of_clm(name, fields):
    done = review(frame("birth_weight"), VISITS.but(**fields))
    assert_as_in_r(done.evidence.fit.coefficients, R[name])
    assert_allclose(done.evidence.get(ProportionalOddsEvidence).thresholds, R["ordinal"]["thresholds"], rtol=1e-6)


def test_each_cut_is_a_logistic_model():
    odds = review(frame("stroke"), STROKE).evidence.get(ProportionalOddsEvidence)
    assert [cut.name for cut in odds.cuts] == [f"{grade} or higher" for grade in range(1, 6)]  # 8 patients have 6
    assert_as_in_r([cut.refit.estimates[0] for cut in odds.cuts], R["cuts"])
    assert odds.agreements[0].test.statistic == pytest.approx(R["cuts"]["statistic"], rel=1e-5)


def test_two_grades_give_logistic_regression():
    plan = VISITS.but(outcome="low")
    ordinal, logistic = (review(frame("birth_weight"), each) for each in (plan, plan.but(family="logistic")))
    assert ordinal.answer.estimates[0].estimate == pytest.approx(logistic.answer.estimates[0].estimate)
    assert ordinal.answer.estimates[0].se == pytest.approx(logistic.answer.estimates[0].se)


def test_words_need_their_order_which_sets_the_direction():
    data = frame("stroke")
    usual = review(data, STROKE).answer.estimates[0].estimate
    data["mRS"] = data["mRS"].map(dict(enumerate(WORDS)))
    with pytest.raises(ReviewError, match="Give the order of 'mRS'"):
        review(data, STROKE)
    with pytest.raises(ReviewError, match="a place for 'dead'"):
        review(data, STROKE.but(order={"mRS": WORDS[:-1]}))
    upward, downward = (review(data, STROKE.but(family=None, order={"mRS": each})) for each in (WORDS, WORDS[::-1]))
    assert [upward.answer.estimates[0].estimate, -downward.answer.estimates[0].estimate] == pytest.approx([usual] * 2)


def test_a_table_of_frequencies_gives_the_answer_of_its_patients():
    data, plan = frame("stroke"), STROKE.but(covariates=[], row_is=None, repeated=None)
    table = data.groupby(["drug", "mRS"]).size().reset_index(name="n")
    ours, theirs = review(table, plan.but(frequency="n")).answer.estimates[0], review(data, plan).answer.estimates[0]
    assert (ours.estimate, ours.se) == pytest.approx((theirs.estimate, theirs.se))


@pytest.mark.parametrize("treated", [[3, 4], [2, 3], [4, 4]])
def test_groups_that_do_not_overlap_on_the_scale_have_no_odds_ratio(treated):
    data = pd.DataFrame({"arm": [0] * 30 + [1] * 30, "grade": [0, 1, 2] * 10 + treated * 15})
    done = review(data, Plan(outcome="grade", family="ordinal", exposures=["arm"]))
    assert not done.answer.estimates[0].exists
    assert "0 to 2 in the 30 rows where arm is 0" in found(done, "separation").saw


def test_a_covariate_that_fixes_the_grade_leaves_the_answer_of_the_others():
    data = frame("stroke").assign(coma=lambda d: (d["mRS"] == 6) & (d.index % 2 == 0))
    ours = review(data, STROKE.but(covariates=["age", "coma"])).answer.estimates[0]
    theirs = review(data[~data["coma"]], STROKE).answer.estimates[0]
    assert (ours.estimate, ours.se) == pytest.approx((theirs.estimate, theirs.se), rel=1e-4)


@pytest.mark.parametrize(("name", "plan"), [("stroke", STROKE), ("infertility", SETS)])
def test_held_out_predictions_are_those_of_a_refit(name, plan):
    fit = review(frame(name), plan).evidence.fit
    place = np.abs(fit.held_out.eta - fit.likelihood.eta).argmax()
    groups = np.arange(fit.design.size) if fit.design.patients is None else fit.design.patients
    params = fit.solve_on(groups != groups[place]).params
    assert fit.held_out.eta[place] == pytest.approx(fit.basis.columns[place] @ params, abs=1e-5)


@pytest.mark.parametrize("sets", ["stratum", "age", "parity"])
def test_the_conditional_fit_is_that_of_clogit_with_any_number_of_cases(sets):
    assert_as_in_r(review(frame("infertility"), SETS.but(matched=sets)).evidence.fit.coefficients, R[sets])


def test_a_matching_variable_has_no_coefficient_but_can_modify_the_effect():
    done = review(frame("infertility"), SETS.but(covariates=["age"], interactions=[("induced", "age")]))
    assert_as_in_r(done.evidence.fit.coefficients, R["modified"])
    assert not found(done, "exact_copies")
    adjusted = review(frame("infertility"), SETS.but(covariates=["age"]))
    assert found(adjusted, "exact_copies").title == "The matching already allows for age"
    with pytest.raises(ReviewError, match="'parity' is the same within each group of 'stratum'"):
        review(frame("infertility"), SETS.but(exposures=["parity"]))


def test_pairs_give_the_ratio_of_the_discordant_ones_whatever_else_is_there():
    idle = pd.DataFrame({"pair": [900, 900, 901, 902, 902], "case": [0, 0, 1, 1, 0], "exposed": [0, 1, 1, None, 0]})
    done = review(pd.concat([pairs(30, 10, 25, 40), idle]).sample(frac=1, random_state=0), PAIRS)
    answer, counts = done.answer.estimates[0], done.evidence.get(SetCounts)
    assert (answer.estimate, answer.se) == pytest.approx((np.log(3), np.sqrt(1 / 30 + 1 / 10)))
    assert (counts.sets, counts.without_event, counts.only_events, counts.broken) == (108, 2, 1, 1)
    assert counts.discordant == {"exposed": 40}


def test_pairs_that_all_differ_one_way_have_no_odds_ratio():
    done = review(pairs(12, 0, 10, 10), PAIRS)
    assert not done.answer.estimates[0].exists and "separation" in alarms(done)


def test_the_remedy_closes_the_alarm_and_survives_saving():
    data, plan = frame("infertility"), SETS.but(matched=None, sampling="case_control", errors="robust")
    (remedy,) = found(review(data, plan), "matched_sets").remedies
    done = review(data, remedy.applied(plan, "They were matched"))
    assert not alarms(done)
    assert_as_in_r(done.evidence.fit.coefficients, R["stratum"])
    assert saved.load(saved.save(done.table, done.plan)).plan == done.plan


def test_a_scale_that_was_averaged_is_led_to_its_order():
    data, plan = frame("stroke"), STROKE.but(family="linear", categorical=["mRS"])
    (remedy,) = found(review(data, plan), "ordered_outcome").remedies
    done = review(data, remedy.applied(plan, "Its steps are not equal"))
    assert not alarms(done) and done.answer.estimates == review(data, STROKE).answer.estimates


@pytest.mark.parametrize(
    ("name", "plan", "said"),
    [
        ("stroke", STROKE.but(purpose="prediction"), "Prediction is not available"),
        ("stroke", STROKE.but(penalty="firth"), "cannot use Firth"),
        ("stroke", STROKE.but(measure="risk_ratio"), "cannot use standardised risks"),
        ("stroke", STROKE.but(weights="age", covariates=[]), "cannot use a survey"),
        ("stroke", STROKE.but(matched="age", covariates=[]), "as the cluster, and not as the matched sets"),
        ("infertility", SETS.but(purpose="prediction"), "Prediction is not available"),
        ("infertility", SETS.but(errors="robust"), "cluster by 'stratum'"),
        ("infertility", SETS.but(measure="risk_difference"), "cannot use standardised risks"),
        ("infertility", SETS.but(frequency="parity"), "cannot use the frequencies"),
        ("infertility", SETS.but(cluster="age", correlation="exchangeable"), "matched sets"),
    ],
)
def test_what_is_not_fitted_is_refused_by_name(name, plan, said):
    with pytest.raises(ReviewError, match=said):
        review(frame(name), plan)


def test_a_column_that_cannot_be_the_sets_is_refused():
    with pytest.raises(ReviewError, match="both with and without the event"):
        review(pairs(9, 9).assign(pair=lambda d: d.index), PAIRS)
    with pytest.raises(ReviewError, match="adjust for it as categories"):
        review(pairs(150, 150).assign(pair=lambda d: d["pair"] % 2), PAIRS)


def test_the_stepwise_demonstration_says_that_it_does_not_apply():
    with pytest.raises(ReviewError, match="not available with ordinal"):
        stepwise_demo(frame("stroke"), STROKE)


@pytest.mark.parametrize(("value", "level"), [(44, "check"), (-20, "check"), (9, "note"), (7, None)])
def test_a_value_off_the_scale_is_queried(value, level):
    data = frame("stroke").assign(mRS=lambda d: d["mRS"].mask(d.index == 4, value))
    finding = found(review(data, STROKE), "unusual_grade")
    assert (finding and (finding.level, finding.rows)) == (level and (level, (5,)))
