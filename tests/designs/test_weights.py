"""Events out of a total, tables of frequencies and surveys: against R, and against a row for each patient."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from shared_studies import BIRTHS, LOW, ONE_OF_EACH_FAMILY, VETERANS, alarms, found, frame
from weighted_studies import HELD_TO_R, cancer, cholesterol, designed, tabulated

from modelreview import Plan, ReviewError, review, saved
from modelreview.advice import Level
from modelreview.checks.calibration import Calibration
from modelreview.checks.groups import GroupVariation
from modelreview.checks.influence import Influence
from modelreview.checks.missing import Missing
from modelreview.checks.survey import SurveyDesign
from modelreview.decisions import RowDecision
from modelreview.structure import read_structure
from modelreview.structure.survey_weights import SamplingWeights

R = json.loads((Path(__file__).parents[1] / "reference" / "weights.json").read_text())
STATED = {"selection": "prespecified", "sampling": "cohort", "measured_later": [], "row_is": "group"}
TWO_ARMS = pd.DataFrame({"arm": ["a", "b"], "died": [10, 20], "n": [100, 80]})
BY_ARM = Plan(outcome="died", trials="n", exposures=["arm"])


def figures(estimates):
    return [astuple(estimate) for estimate in estimates]


def remedied(result, rule, which=0):
    return review(result.table, found(result, rule).remedies[which].applied(result.plan, "The check showed it"))


@pytest.mark.parametrize("name", HELD_TO_R)
def test_the_fit_is_rs(name):
    fit = review(*HELD_TO_R[name]()).fit
    ours = [*filter(None, [fit.intercept]), *fit.coefficients]
    assert_allclose([each.estimate for each in ours], R[name]["estimate"], rtol=1e-5)
    assert_allclose([each.se for each in ours], R[name]["se"], rtol=1e-5)
    assert fit.df == R[name].get("df", np.inf)


# Events out of a total


def test_each_groups_influence_is_rs():
    result, expected = review(*cancer()), R["group_rows"]
    influence = result.evidence.get(Influence)
    assert_allclose(influence.leverages, expected["leverage"], rtol=1e-5)
    assert_allclose(influence.cooks, expected["cook"], rtol=1e-4)
    assert_allclose(result.fit.deletion.standardised, expected["residual"], rtol=1e-5)
    assert result.evidence.get(GroupVariation).ratio == pytest.approx(expected["dispersion"])
    assert result.fit.likelihood.deviance.sum() == pytest.approx(expected["deviance"])


@pytest.mark.parametrize("changes", [{}, {"penalty": "firth"}, {"measure": "risk_difference"}])
def test_groups_give_the_answer_of_their_patients(changes):
    data, plan = cancer(**changes)
    cases, controls = (data.loc[data.index.repeat(data[name])] for name in ("ncases", "ncontrols"))
    patients = pd.concat([cases.assign(ill=1), controls.assign(ill=0)], ignore_index=True)
    ours, theirs = review(data, plan), review(patients, plan.but(outcome="ill", trials=None))
    assert_allclose(figures(ours.answer.estimates), figures(theirs.answer.estimates), rtol=1e-4, atol=1e-9)
    assert (ours.fit.design.observations, ours.fit.design.outcome.events) == (975, 200)
    for rule in ("information_per_coefficient", "rare_category"):
        assert found(ours, rule).saw == found(theirs, rule).saw.replace("rows", "patients")


@pytest.mark.parametrize("times", [1, 10**7])
def test_two_rows_are_a_two_by_two_table_of_any_size(times):
    result = review(TWO_ARMS.assign(died=TWO_ARMS["died"] * times, n=TWO_ARMS["n"] * times), BY_ARM)
    (answer,) = result.answer.estimates
    assert answer.estimate == pytest.approx(np.log(20 * 90 / (60 * 10)))
    assert answer.se == pytest.approx(np.sqrt((1 / 10 + 1 / 90 + 1 / 20 + 1 / 60) / times))
    assert not alarms(result)


def test_a_two_by_two_table_reaches_green():
    assert review(TWO_ARMS, BY_ARM.but(**STATED)).verdict.kind == "held"


def test_an_arm_without_events_is_separation_in_patients():
    result = review(TWO_ARMS.assign(died=[0, 20]), BY_ARM)
    assert "0 events in 100 patients" in found(result, "separation").saw
    assert remedied(result, "separation").answer.estimates[0].exists


def wards(spread, seed=1):
    random = np.random.default_rng(seed)
    treated, n = np.arange(60) % 2, random.integers(30, 200, 60)
    risk = 1 / (1 + np.exp(1 - 0.5 * treated - random.normal(0, spread, 60)))
    data = pd.DataFrame({"treated": treated, "n": n, "infected": random.binomial(n, risk)})
    return data, Plan(outcome="infected", trials="n", exposures=["treated"], **STATED)


def test_sound_groups_reach_green():
    assert review(*wards(0)).verdict.kind == "held"


def test_extra_variation_is_an_alarm_that_its_remedy_closes():
    result = review(*wards(0.6))
    assert alarms(result) == ["extra_binomial"]
    mended = remedied(result, "extra_binomial")
    assert not alarms(mended)
    assert mended.answer.estimates[0].se > 2 * result.answer.estimates[0].se


def test_a_mistyped_count_is_found_in_its_row():
    data, plan = wards(0)
    row = data["n"].idxmax()
    data.loc[row, "infected"] = data.loc[row, "n"] - 3
    finding = found(review(data, plan), "influential_rows")
    assert (finding.level, finding.rows) == (Level.CHECK, (row + 1,))


def test_cases_beside_controls_are_mended_in_one_step():
    data, plan = cancer()
    mended = remedied(review(data, plan.but(trials=None, family="poisson", decisions=[])), "grouped_rows")
    assert figures(mended.answer.estimates) == figures(review(data, plan).answer.estimates)
    assert not alarms(mended)
    assert mended.first_planned.fit.estimator.name == "poisson"


# Frequencies


@pytest.mark.parametrize("family", ["linear", "logistic", "firth", "poisson", "negbin", "cox"])
def test_frequencies_give_the_review_of_a_row_for_each_patient(family):
    data, plan = tabulated(*ONE_OF_EACH_FAMILY[family])
    plan = plan.but(errors="robust")
    patients = data.loc[data.index.repeat(data["count"])].drop(columns="count")
    ours, theirs = review(data, plan), review(patients, plan.but(frequency=None))
    assert_allclose(figures(ours.fit.coefficients), figures(theirs.fit.coefficients), rtol=1e-5)
    assert ours.fit.design.observations == len(patients)
    assert ours.cohort.flow[0].rows == (data["count"] == 0).sum()
    own, other = (each.evidence.get(Influence) for each in (ours, theirs))
    assert len(set(own.by_cook)) == len(own.by_cook)
    assert own.rows[0].row == patients.index[other.rows[0].row - 1] + 1
    assert_allclose(figures(own.rows[0].without.estimates), figures(other.rows[0].without.estimates), rtol=1e-4)


def test_missing_values_are_counted_in_patients():
    data, plan = tabulated("birth_weight", LOW)
    data = data.assign(lwt=data["lwt"].mask(data.index % 7 == 0))
    patients = data.loc[data.index.repeat(data["count"])].drop(columns="count")
    ours, theirs = (review(*study).evidence.get(Missing) for study in ((data, plan), (patients, LOW)))
    assert (ours.eligible, ours.lost, ours.gaps) == (theirs.eligible, theirs.lost, theirs.gaps)
    assert_allclose(*([astuple(each)[2:] for each in missing.comparisons] for missing in (ours, theirs)))


def test_patients_split_in_time_count_once():
    data, plan = tabulated("veteran", VETERANS.but(periods=[60]))
    assert max(refit.rows_used for refit in review(data, plan).stress_tests) == data["count"].sum()


def test_a_category_of_few_rows_and_many_patients_identifies_nobody():
    table = frame("birth_weight").assign(ward=lambda d: ["ABCDEF"[row % 6] for row in d.index])
    table = table.groupby(["low", "smoke", "ward"]).size().reset_index(name="count")
    plan = Plan(outcome="low", exposures=["smoke"], covariates=["ward"])
    assert review(table, plan).cohort.identifies("ward")
    assert not review(table, plan.but(frequency="count")).cohort.identifies("ward")


def test_a_table_of_frequencies_is_mended_in_one_step():
    births = frame("birth_weight")
    table = births.groupby(["low", "smoke", "race", "ui"]).size().reset_index(name="count")
    plan = LOW.but(covariates=["race", "ui"])
    mended = remedied(review(table, plan), "grouped_rows")
    assert_allclose(figures(mended.answer.estimates), figures(review(births, plan).answer.estimates))
    assert not alarms(mended)


def test_excluding_a_row_excludes_all_its_patients():
    data, plan = tabulated("birth_weight", BIRTHS)
    result = review(data, plan.deciding(RowDecision(row=4, status="excluded", reason="not eligible")))
    assert result.fit.design.observations == data["count"].sum() - 3


# Surveys


def test_the_joint_test_is_rs():
    fit = review(*cholesterol()).fit
    span = next(span for term, span in fit.design.spans if term.name == "race")
    assert fit.joint_test(span).p == pytest.approx(R["nhanes_race_p"], rel=1e-5)


def test_a_sound_survey_reaches_green():
    data, plan = cholesterol(event=1, selection="prespecified", measured_later=[], row_is="patient")
    assert review(data.dropna(subset=plan.outcome), plan).verdict.kind == "held"
    result = review(data, plan)  # a survey has no tipping point for the 9% without an outcome
    assert [f.rule for f in result.findings if f.doubt or f.doubted or f.level.is_alarm] == ["missing_rows"]
    survey = result.evidence.get(SurveyDesign)
    assert (survey.strata, survey.units, survey.design_df, survey.outside_domain) == (15, 31, 16, 745)


def test_the_scale_of_the_weights_does_not_matter():
    data, plan = designed("birth_weight", BIRTHS)
    first, second = (review(data.assign(weight=data["weight"] * factor), plan) for factor in (1e-6, 1e6))
    assert_allclose(figures(first.fit.coefficients), figures(second.fit.coefficients))
    assert [f.level for f in first.findings] == [f.level for f in second.findings]


def test_calibration_is_that_of_the_population():
    data, plan = designed("birth_weight", LOW)
    population = data.loc[data.index.repeat(data["weight"])]
    ours, theirs = (review(*study).evidence.get(Calibration) for study in ((data, plan), (population, LOW)))
    assert ours.auc == pytest.approx(theirs.auc)
    assert sum(group.events for group in ours.groups) == pytest.approx(population["low"].mean() * len(data))


def test_a_lonely_unit_is_noted():
    titles = [finding.title for finding in review(*designed("birth_weight", BIRTHS)).cards]
    assert "A stratum has only one sampling unit" in titles


def test_a_model_that_would_use_up_the_degrees_of_freedom_takes_the_designs():
    data, plan = cholesterol(interactions=[("race", "agecat"), ("RIAGENDR", "race")])
    assert review(data, plan).fit.df == 16


def test_a_mistyped_weight_is_an_alarm():
    data, plan = cholesterol()
    row = data.index[data["HI_CHOL"] == 1][0]
    data.loc[row, "WTMEC2YR"] *= 1000
    result = review(data, plan)
    assert alarms(result) == ["extreme_weights"]
    assert row + 1 in found(result, "extreme_weights").rows


def test_unused_weights_are_found_and_mended_in_one_step():
    data, plan = cholesterol()
    mended = remedied(review(data, plan.but(weights=None, survey_strata=None, cluster=None)), "unused_weights")
    assert figures(mended.answer.estimates) == figures(review(data, plan).answer.estimates)
    assert not alarms(mended)


def test_a_stated_survey_without_weights_is_an_alarm():
    assert alarms(review(frame("birth_weight"), LOW.but(sampling="survey"))) == ["unused_weights"]


@pytest.mark.parametrize("is_scaled", [True, False])
def test_a_measurement_near_one_is_not_taken_for_scaled_weights(is_scaled):
    data = frame("birth_weight")
    ratio = np.random.default_rng(0).gamma(4, 1 / 4, len(data))
    data["ratio"] = (ratio / ratio.mean() if is_scaled else ratio).round(5)
    assert bool(read_structure(review(data, BIRTHS).cohort).of(SamplingWeights)) == is_scaled


@pytest.mark.parametrize("study", [cancer, cholesterol, lambda: tabulated("birth_weight", LOW)])
def test_it_is_saved_and_reopened(study):
    result = review(*study())
    reopened = review(result.table, saved.load(saved.save(result.table, result.plan)).plan)
    assert json.dumps(reopened.to_dict(), allow_nan=False) == json.dumps(result.to_dict())


REFUSED = {
    "larger than 'n' in row 2": (TWO_ARMS.assign(died=[10, 81]), BY_ARM),
    "'n' is 80.5 in row 2": (TWO_ARMS.assign(n=[100, 80.5]), BY_ARM),
    "'died' is -1 in row 1": (TWO_ARMS.assign(died=[-1, 3]), BY_ARM),
    "'died' is 0 in every row": (TWO_ARMS.assign(died=0), BY_ARM),
    "'n' does not hold numbers": (TWO_ARMS.assign(n=["many", "few"]), BY_ARM),
    "cannot use events out of 'n'": (TWO_ARMS, BY_ARM.but(family="poisson")),
    "as the event": (TWO_ARMS, BY_ARM.but(event=10)),
    "prediction model cannot use": (TWO_ARMS, BY_ARM.but(purpose="prediction")),
    "limit for frequencies": (TWO_ARMS.assign(n=10**9, died=[0, 1]), BY_ARM.but(trials=None, frequency="n")),
    "one patient's ID": tabulated("birth_weight", BIRTHS.but(patient="ftv")),
    "Firth's logistic regression, which cannot use a survey": designed("birth_weight", LOW.but(penalty="firth")),
    "weight cannot be negative": (frame("birth_weight").assign(w=-1), BIRTHS.but(weights="w")),
    "other way round": (frame("birth_weight"), BIRTHS.but(survey_strata="ftv", cluster="ftv")),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_their_cause(message):
    with pytest.raises(ReviewError, match=message):
        review(*REFUSED[message])
