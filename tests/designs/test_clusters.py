"""Mixed models and GEE: held to R and to arithmetic, and reached from their alarms."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rule_cases
from clustered_studies import (
    LUNGS,
    MIXED,
    PRESSURE,
    RATES,
    TEETH,
    hospital_trial,
    pressure_trial,
    ragged_lungs,
    ragged_seizures,
    ragged_teeth,
)
from engine import test_families as contract
from numpy.testing import assert_allclose
from scipy import stats
from shared_studies import alarms, found, frame

from modelreview import Plan, ReviewError, provenance, read, review, saved, stepwise_demo
from modelreview.checks.correlation import Likeness
from modelreview.checks.curvature import Curvature
from modelreview.checks.risks import Risks
from modelreview.checks.visits import ByVisit
from modelreview.estimators.clustering import BEST, suited_correlation
from modelreview.model.variations import ClusteredBy
from modelreview.provenance.undo import undo

R = json.loads((Path(__file__).parents[1] / "reference" / "clusters.json").read_text())
MIXED_STUDIES = {
    "balanced": lambda: (frame("orthodont"), TEETH),
    "ragged": lambda: (ragged_teeth(), TEETH.but(categorical=["age"], interactions=[("Sex", "age")])),
    "logged": lambda: (ragged_teeth(), TEETH.but(transforms={"distance": "log"})),
    "singular": lambda: (frame("orthodont").assign(batch=lambda d: (d.index + 1) % 5), TEETH.but(cluster="batch")),
}
LUNGS_AS_IN_R = LUNGS.but(reference={LUNGS.exposures[0]: "active"})
GEE_STUDIES = {
    "binomial": lambda: (ragged_lungs(), LUNGS_AS_IN_R),
    "poisson": lambda: (ragged_lungs(), LUNGS_AS_IN_R.but(family="poisson")),
    "gaussian": lambda: (ragged_lungs(), LUNGS_AS_IN_R.but(family="linear")),
    "rates": lambda: (ragged_seizures(), RATES),
}


def coefficients(fit):
    return np.array([astuple(each) for each in (fit.intercept, *fit.coefficients)]).T


def taking(result, rule):
    remedy = next(f for f in result.findings if f.rule == rule and f.remedies).remedies[0]
    return review(result.table, remedy.applied(result.plan, "A check of the model showed the need"))


@pytest.mark.parametrize("name", MIXED_STUDIES)
def test_a_mixed_model_is_lmers(name):
    result, theirs = review(*MIXED_STUDIES[name]()), R[name]
    fit, likeness = result.evidence.fit, result.evidence.get(Likeness)
    b, se, low, _, p = coefficients(fit)
    assert_allclose([b, se], [theirs["b"], theirs["se"]], rtol=1e-6)
    assert_allclose((b - low) / se, stats.t.ppf(0.975, theirs["df"]), rtol=1e-6)
    assert_allclose(p, theirs["p"], rtol=1e-3)
    assert_allclose([likeness.parts.sd_between, likeness.parts.sd_within], theirs["sd"], atol=1e-6)
    assert_allclose([likeness.icc, likeness.parts.icc_low, likeness.parts.icc_high], theirs["icc"], atol=1e-6)
    assert_allclose(fit.joint_test(fit.design.spans[-1][1]).p, theirs["last_term_p"], rtol=1e-3)


@pytest.mark.parametrize("name", GEE_STUDIES)
def test_gee_is_geepacks(name):
    fit = review(*GEE_STUDIES[name]()).evidence.fit
    assert_allclose(coefficients(fit)[:2], [R[name]["b"], R[name]["se"]], rtol=1e-5)
    assert_allclose(fit.correlation.rho, R[name]["rho"], rtol=1e-5)


def test_a_balanced_cluster_trial_is_the_t_test_of_the_hospitals_means():
    data, plan = hospital_trial(8)
    means = data.groupby(["arm", "hospital"])["sbp"].mean()
    test = stats.ttest_ind(means[1], means[0])
    (answer,) = review(data, plan.but(covariates=[], cluster="hospital", correlation="random_intercept")).fit.answers
    assert_allclose([answer.ci_low, answer.ci_high, answer.p], [*test.confidence_interval(), test.pvalue], rtol=1e-6)


def generalised_least_squares(fit, kept, extra=()):
    """By the full matrices, at the fit's own correlation: the coefficients and the residual sum of squares."""
    clusters, rho = fit.design.clusters[kept], fit.correlation.rho
    root = np.linalg.cholesky(rho * (clusters[:, None] == clusters) + (1 - rho) * np.eye(len(clusters)))
    columns = np.column_stack([fit.design.matrix(spare=1), *extra])[kept]
    return np.linalg.lstsq(*(np.linalg.solve(root, each) for each in (columns, fit.design.outcome.y[kept])))[:2]


def test_leaving_out_a_row_or_a_patient_is_exact_at_the_fitted_correlation():
    data = ragged_teeth()
    result = review(data, TEETH)
    fit, places = result.evidence.fit, np.arange(len(data))
    without_rows, without_patients = (
        np.array([generalised_least_squares(fit, groups != one)[0][1] for one in np.unique(groups)])
        for groups in (places, fit.design.clusters)
    )
    estimate, count = fit.answers[0].estimate, fit.cluster_count
    assert_allclose(estimate - fit.deletion.dfbeta(fit.contrast_directions)[:, 0], without_rows)
    assert_allclose(estimate + result.evidence.get(Likeness).shifts, without_patients)
    robust = review(data, TEETH.but(errors="robust")).fit.answers[0]
    assert robust.se == pytest.approx(np.sqrt((count - 1) / count * ((without_patients - estimate) ** 2).sum()))
    assert robust.ci_high - estimate == pytest.approx(stats.t.ppf(0.975, count - 1) * robust.se)


def test_the_test_of_a_curve_is_the_f_test_at_the_fitted_correlation():
    result = review(ragged_teeth(), TEETH)
    fit, every = result.evidence.fit, slice(None)
    straight, curved = (generalised_least_squares(fit, every, e)[1][0] for e in ((), [fit.design.values["age"] ** 2]))
    df = fit.design.size - 4
    assert result.evidence.get(Curvature).bends[0].square.p == pytest.approx(
        stats.f.sf((straight - curved) / (curved / df), 1, df)
    )


def test_with_few_clusters_gee_takes_the_jackknife_unasked():
    data, plan = hospital_trial()
    plan = plan.but(outcome="high", cluster="hospital", correlation="exchangeable")
    data = data.assign(high=data["sbp"] > 140)
    usual, robust = (review(data, plan.but(errors=errors)).fit for errors in ("classical", "robust"))
    assert usual.answers == robust.answers and usual.df == 11


@pytest.mark.parametrize("study", [MIXED_STUDIES["logged"], GEE_STUDIES["binomial"], GEE_STUDIES["rates"]])
def test_the_order_of_the_rows_and_the_units_do_not_matter(study):
    data, plan = study()
    shuffled = data.sample(frac=1, random_state=0).assign(age=lambda d: d["age"] * 1e9)
    assert_allclose(*(astuple(review(each, plan).fit.answers[0]) for each in (data, shuffled)), rtol=1e-6)


@pytest.mark.parametrize("study", [MIXED_STUDIES["logged"], GEE_STUDIES["binomial"], GEE_STUDIES["rates"]])
def test_the_contract_of_every_family_holds(study):
    data, plan = study()
    contract.test_the_result_has_one_shape((data, plan))
    contract.test_the_answer_without_a_row_is_the_review_of_the_other_rows((data.reset_index(drop=True), plan))


def test_other_clusters_mean_another_fit():
    data = ragged_teeth().assign(family=lambda d: pd.factorize(d["Subject"])[0] // 2)
    refit = review(data, TEETH).evidence.analysis.under(ClusteredBy("family"))
    assert_allclose(astuple(refit.estimates[0]), astuple(review(data, TEETH.but(cluster="family")).fit.answers[0]))


def test_an_impossible_working_correlation_gives_way_to_independence():
    """Pairs that mirror each other make it about -1, which a cluster of six cannot have."""
    data = pd.DataFrame(
        {"id": [*np.arange(50).repeat(2), *[50] * 6], "y": [*[0, 1] * 53], "x": np.arange(106) // 2 % 7}
    )
    plan = Plan(outcome="y", exposures=["x"], cluster="id", correlation="exchangeable")
    fit = review(data, plan).evidence.fit
    assert fit.correlation.rho == 0 and "independence" in " ".join(fit.estimator.methods(fit))


def test_separation_is_found_under_gee():
    data = ragged_lungs().assign(status=lambda d: d["status"] * (d["treatment"] == "Active"))
    assert taking(review(data, LUNGS), "separation").fit.answers[0].exists


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"cluster": None}, "Name the column"),
        ({"outcome": "tall"}, "cannot use a random intercept. Choose an exchangeable"),
        ({"outcome": "tall", "time": "distance", "correlation": "exchangeable"}, "Cox.*Remove it"),
        ({"outcome": "tall", "penalty": "firth", "correlation": "exchangeable"}, "Firth"),
        ({"purpose": "prediction"}, "prediction model cannot use a random intercept"),
        ({"cluster": "Sex"}, "cannot separate it from 'Sex'"),
        ({"cluster": "row", "patient": None}, "No value of 'row' repeats"),
        ({"outcome": "copied"}, "'copied' is the same in all the rows of each 'Subject'"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(fields, refusal):
    data = frame("orthodont").assign(
        tall=lambda d: (d["distance"] > 24).astype(int),
        row=lambda d: d.index,
        copied=lambda d: d.groupby("Subject")["distance"].transform("mean"),
    )
    with pytest.raises(ReviewError, match=refusal):
        review(data, TEETH.but(**fields))


def test_the_stepwise_demonstration_is_refused_by_name():
    with pytest.raises(ReviewError, match="not available with linear mixed-effects"):
        stepwise_demo(pressure_trial(), MIXED)


def test_a_trial_with_a_baseline_visit_is_led_to_green():
    data = pressure_trial()
    mixed = taking(review(data, PRESSURE), "repeated_rows")
    assert (mixed.cohort.plan.correlation, mixed.verdict.kind) == ("random_intercept", "provisional")
    result = taking(mixed, "visits")
    start = data[data["week"] == 0].set_index("id")["sbp"]
    later = data[data["week"] > 0].assign(start=lambda d: d["id"].map(start))
    by_hand = MIXED.but(covariates=["age", "start", "week"], categorical=["week"])
    assert result.verdict.kind == "held"
    assert_allclose(astuple(result.fit.answers[0]), astuple(review(later, by_hand).fit.answers[0]))
    each = review(later, by_hand.but(interactions=[("arm", "week")])).fit.answers
    assert_allclose([astuple(v.estimates[0]) for v in result.evidence.get(ByVisit).visits], list(map(astuple, each)))
    assert undo(result.table, result.plan, result.plan.decisions[-2], "").current().covariates == ("age",)


def test_the_users_word_settles_the_first_visit():
    before, after = (review(pressure_trial(), MIXED.but(first_visit_is_baseline=said)) for said in (True, False))
    assert alarms(before) == ["visits"] and after.verdict.kind == "held"


def test_a_baseline_and_one_later_visit_make_an_analysis_of_covariance():
    result = taking(review(pressure_trial(weeks=(0, 12)), MIXED), "visits")
    assert (result.fit.estimator.title, result.fit.design.size) == ("linear regression", 80)
    assert result.verdict.kind == "held"


def test_a_baseline_is_corrected_where_it_was_recorded(tmp_path):
    pressure_trial().to_csv(path := tmp_path / "trial.csv", index=False)
    result = taking(review(path, MIXED), "visits")
    plan = provenance.decide(
        read(path), result.plan, 3, "corrected", column="baseline sbp", value=150, reason="x", after_results=True
    )
    table = review(path, plan).cohort.table.frame
    assert table["baseline sbp"][:4].tolist() == [150] * 4 and table["sbp"][1] == 150 != table["sbp"][3]
    assert saved.load(saved.save(read(path), plan)).plan.current().covariates == plan.current().covariates


def test_a_baseline_visit_that_comes_twice_is_refused():
    data, remedy = pressure_trial(), found(review(pressure_trial(), MIXED), "visits").remedies[0]
    with pytest.raises(ReviewError, match="baseline visit more than once: see lines 2 and 3"):
        review(data.assign(week=data["week"].mask(data.index == 1, 0)), remedy.applied(MIXED, "x"))


def test_treatment_by_hospital_is_led_to_green():
    kinds = [taking(review(*hospital_trial(seed=seed)), "assigned_by_group").verdict.kind for seed in range(10)]
    assert kinds.count("held") >= 8 and set(kinds) <= {"held", "provisional"}  # by chance, one hospital can stand out


def test_few_clusters_have_a_remedy_and_a_handful_have_none():
    few, handful = (review(data, plan.but(cluster="hospital")) for data, plan in map(hospital_trial, (8, 4)))
    assert "few_clusters" not in alarms(taking(few, "few_clusters"))
    assert taking(handful, "few_clusters").verdict.kind == "unanswerable"


def test_patients_with_slopes_of_their_own_need_robust_errors():
    data = pressure_trial(weeks=range(1, 9))
    data["sbp"] += np.random.default_rng(0).normal(0, 3, 80).repeat(8) * data["week"]
    result = review(data, MIXED.but(exposures=["week"], covariates=["arm"]))
    assert alarms(result) == ["within_clusters"] and not alarms(taking(result, "within_clusters"))


def test_visits_within_patients_within_hospitals_need_more_than_one_intercept():
    data = pressure_trial(patients=300).assign(hospital=lambda d: d["id"] // 10)
    plan = MIXED.but(cluster="hospital", first_visit_is_baseline=False)
    assert "within_clusters" in alarms(review(data, plan))
    assert suited_correlation(review(data, plan).cohort, plan, BEST) == "exchangeable"


def test_a_remedy_with_no_mixed_form_keeps_the_clusters_in_its_errors():
    data = pressure_trial().assign(grade=lambda d: pd.qcut(d["sbp"], 4, labels=False))
    result = taking(review(data, MIXED.but(outcome="grade", family="linear")), "ordered_outcome")
    assert (result.fit.estimator.name, result.fit.cluster_count) == ("ordinal", 80)


def test_an_id_such_as_207a_is_a_patient_of_its_own(tmp_path):
    data = pressure_trial()
    data.assign(id=data["id"].astype(str).replace({"107": "106a"})).to_csv(path := tmp_path / "ids.csv", index=False)
    result = review(path, MIXED)
    assert result.cohort.patient(25) == "106a"
    assert_allclose(astuple(result.fit.answers[0]), astuple(review(data, MIXED).fit.answers[0]))
    data.assign(id=data["id"].astype(str).replace({"107": "lost form"})).to_csv(path, index=False)
    with pytest.raises(ReviewError, match="'lost form' on line 26"):
        review(path, MIXED)


def test_an_effect_that_turns_round_within_clusters_is_never_green():
    for seed in range(10):
        rng, centre = np.random.default_rng(seed), np.arange(30).repeat(5)
        level, own = rng.normal(size=30)[centre], rng.normal(0, 0.3, 150)
        data = pd.DataFrame({"centre": centre, "x": level + own})
        data["y"] = rng.poisson(np.exp(2 + 0.3 * (own - level) + rng.normal(0, 0.3, 30)[centre]))
        plan = Plan(outcome="y", family="poisson", exposures=["x"], cluster="centre", correlation="exchangeable")
        done = review(data, plan)
        card = next(finding for finding in done.findings if finding.rule == "within_clusters")
        assert card.level.is_alarm or card.doubted or card.part_of, seed


def test_the_card_on_a_baseline_shows_what_its_remedy_will_give():
    data, plan = rule_cases.visits()
    card = next(finding for finding in review(data, plan).findings if finding.rule == "visits")
    mended = card.remedies[0].applied(plan, "Advised")
    (estimate,) = review(data, mended).answer.estimates
    assert card.refits[0].estimates[0].estimate == pytest.approx(estimate.estimate, rel=1e-4)
    half = review(data, mended.undoing(mended.decisions[-1]))
    (note,) = (finding for finding in half.findings if finding.rule == "own_baseline")
    assert note.refits[0].estimates[0].estimate == pytest.approx(estimate.estimate, rel=0.02)


def test_within_clusters_an_interaction_carries_no_difference_between_them():
    rng = np.random.default_rng(0)
    patient, habit = np.arange(4000) // 4, rng.random(1000).repeat(4)
    x, sex = (rng.random(4000) < habit).astype(int), patient % 2
    # The habit, and not the exposure, raises the outcome in one sex and lowers it in the other.
    y = 4 * habit * (2 * sex - 1) + rng.normal(size=4000)
    data = pd.DataFrame({"id": patient, "x": x, "sex": sex, "y": y})
    plan = Plan(outcome="y", exposures=["x"], covariates=["sex"], interactions=[("x", "sex")], cluster="id")
    within = review(data, plan.but(correlation="random_intercept")).evidence.get(Likeness).within_only("x")
    demeaned = data[["x", "y"]] - data.groupby("id")[["x", "y"]].transform("mean")
    fixed = [(own.x @ own.y) / (own.x @ own.x) for _, own in demeaned.groupby(data.sex)]
    assert [each.estimate for each in within.estimates] == pytest.approx(fixed, abs=1e-6)


def test_a_risk_keeps_its_error_where_the_cluster_is_a_covariate_too():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"site": np.arange(3000) % 30, "x": rng.random(3000) < 0.9, "y": rng.random(3000) < 0.5}) * 1
    plan = Plan(outcome="y", event=1, exposures=["x"], covariates=["site"], categorical=["site"], cluster="site")
    (risk,) = review(data, plan).evidence.get(Risks).comparisons
    assert risk.at_high.se == pytest.approx((0.25 / 2700) ** 0.5, rel=0.05)
