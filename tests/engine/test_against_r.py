"""Every fit and statistic, held to the values that tests/reference/models.R produced."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shared_studies import ABSENCE, BIRTHS, LOW, SEIZURES, VETERANS, frame

from modelreview import Plan, review
from modelreview.checks.calibration import Calibration
from modelreview.checks.collinearity import Collinearity
from modelreview.checks.curvature import Curvature
from modelreview.checks.dispersion import Dispersion
from modelreview.checks.hazards import Hazards, schoenfeld
from modelreview.checks.influence import Influence
from modelreview.checks.interaction import Interaction
from modelreview.checks.normality import Normality
from modelreview.checks.risks import Risks
from modelreview.checks.spread import ResidualSpread
from modelreview.checks.survival import FollowUp
from modelreview.model import least_squares
from modelreview.model.variations import WithErrors, WithoutRows, WithoutTerms
from modelreview.prediction.equation import Equation

R = json.loads((Path(__file__).parents[1] / "reference" / "models.json").read_text())
LUNG = Plan(outcome="status", event=2, time="time", exposures=["sex"], covariates=["age", "ph.ecog"], cluster="inst")
MODELS = {
    "linear": ("birth_weight", BIRTHS),
    "linear_robust": ("birth_weight", BIRTHS.but(errors="robust")),
    "linear_log_outcome": ("birth_weight", BIRTHS.but(transforms={"bwt": "log"})),
    "linear_curves": ("birth_weight", BIRTHS.but(transforms={"age": "spline", "lwt": "quadratic"})),
    "linear_interaction": ("birth_weight", BIRTHS.but(interactions=[("smoke", "race")])),
    "linear_clustered": ("seizure_visits", SEIZURES.but(family="linear", transforms={}, cluster="subject")),
    "logistic": ("birth_weight", LOW),
    "logistic_robust": ("birth_weight", LOW.but(errors="robust")),
    "poisson": ("seizures", SEIZURES),
    "poisson_quasi": ("seizures", SEIZURES.but(errors="quasi")),
    "poisson_robust": ("seizures", SEIZURES.but(errors="robust")),
    "poisson_time": ("seizures", SEIZURES.but(covariates=["age"], transforms={}, time="base")),
    "poisson_clustered": ("seizure_visits", SEIZURES.but(cluster="subject")),
    "negbin": ("quine", ABSENCE),
    "negbin_robust": ("quine", ABSENCE.but(errors="robust")),
    "cox": ("veteran", VETERANS),
    "cox_strata": ("veteran", VETERANS.but(covariates=["karno", "age"], strata=["celltype"])),
    "cox_robust": ("veteran", VETERANS.but(errors="robust")),
    "cox_clustered": ("lung_cancer", LUNG),
}


def reviewed(model):
    name, plan = MODELS[model]
    return review(frame(name), plan)


def close(ours, theirs):
    assert_allclose(ours, theirs, rtol=1e-5, atol=1e-9)


def in_file_order(fit, values):
    return values[np.argsort(fit.design.rows)]


@pytest.mark.parametrize("model", MODELS)
def test_coefficients_and_errors(model):
    coefficients = reviewed(model).to_dict()["coefficients"]
    close([c["estimate"] for c in coefficients], R[model]["estimate"])
    close([c["se"] for c in coefficients], R[model]["se"])


@pytest.mark.parametrize("model", ["linear", "logistic", "poisson", "negbin"])
def test_leverage_residuals_and_cooks_distance(model):
    result = reviewed(model)
    influence = result.evidence.get(Influence)
    close(influence.leverages, R[model]["leverage"])
    assert_allclose(result.fit.deletion.standardised, R[model]["residual"], atol=1e-5)
    assert_allclose(influence.cooks, R[model]["cook"], rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize("model", ["linear", "logistic", "cox"])
def test_gvif(model):
    close([term.gvif for term in reviewed(model).evidence.get(Collinearity).terms], R[model]["gvif"])


def test_linear_checks():
    result, theirs = reviewed("linear"), R["linear"]
    fit, curvature, spread = result.fit, result.evidence.get(Curvature), result.evidence.get(ResidualSpread)
    close([fit.answers[0].ci_low, fit.answers[0].ci_high], theirs["interval"])
    close(result.crude[0].estimate, theirs["crude"])
    close(fit.held_out.residual, theirs["held_out"])
    close(fit.joint_test([3, 4]).p, theirs["race"])
    close(curvature.tukey.p, theirs["tukey"])
    close([curvature.bends[0].square.p, curvature.bends[0].spline.p], [theirs["square"], theirs["spline"]])
    close(result.evidence.get(Interaction).modifiers[2].test.p, theirs["interaction"])
    close(result.evidence.get(Normality).p, theirs["shapiro"])
    ours = [spread.on_fitted.p, spread.on_exposure.p, spread.on_all_terms.p]
    close(ours, [theirs["bp_fitted"], theirs["bp_exposure"], theirs["bp_all"]])


def test_closed_forms_equal_refits_in_least_squares():
    evidence = reviewed("linear").evidence
    without = evidence.get(Influence).weightiest([131]).without.estimates[0]
    close([without.estimate, without.se], R["linear"]["without_131"])
    curved = evidence.get(Curvature).curved(["age", "lwt"]).estimates[0]
    close([curved.estimate, curved.se], R["linear"]["all_curved"])


@pytest.mark.parametrize(
    "variation",
    [WithoutRows(frozenset(range(20, 90))), WithoutTerms(frozenset(["race"])), WithoutTerms(frozenset(["age", "lwt"]))],
)
def test_leaving_out_rows_or_terms_in_closed_form_equals_the_refit(variation):
    analysis = reviewed("linear").evidence.analysis
    (closed,), rows = least_squares.under(analysis.fit, variation)
    refit = analysis.varied(variation)
    assert astuple(closed) == pytest.approx(astuple(refit.estimates[0]), rel=1e-9) and rows == refit.fit.design.size


def test_rows_that_hold_a_whole_category_have_no_closed_form():
    fit = reviewed("linear").evidence.fit
    rows = fit.design.rows[fit.design.values["race"] == 1].tolist()
    assert least_squares.under(fit, WithoutRows(frozenset(rows)))[0] is None


@pytest.mark.parametrize("model", ["linear_clustered", "cox_clustered"])
def test_cluster_jackknife(model):
    close(reviewed(model).evidence.analysis.under(WithErrors("jackknife")).estimates[0].se, R[model]["jackknife"])


def test_logistic_checks():
    evidence, theirs = reviewed("logistic").evidence, R["logistic"]
    calibration, (risk,) = evidence.get(Calibration), evidence.get(Risks).comparisons
    close([calibration.auc, calibration.hosmer_lemeshow.statistic], [theirs["auc"], theirs["hosmer_lemeshow"]])
    close(evidence.get(Curvature).bends[0].square.p, theirs["square"])
    close([risk.at_low.estimate, risk.at_high.estimate], theirs["risks"])
    close(risk.difference.se, theirs["difference_se"])


def test_the_answer_without_any_row_is_within_a_hundredth_of_an_error_of_a_true_refit():
    result = reviewed("logistic")
    influence = result.evidence.get(Influence)
    ours = [influence.weightiest([row]).without.estimates[0].estimate for row in range(1, 190)]
    assert_allclose(ours, R["logistic"]["without"], atol=result.fit.answers[0].se / 100)


def separated():
    births = frame("birth_weight")
    return births.assign(low=births["low"] * (1 - births["ht"]))


def test_firth_with_profile_intervals():
    plan = Plan(outcome="low", exposures=["ht"], covariates=["age", "smoke"], penalty="firth")
    _, *coefficients = review(separated(), plan).to_dict()["coefficients"]
    close([c["estimate"] for c in coefficients], R["firth"]["estimate"][1:])
    for ours, theirs in {"ci_low": "low", "ci_high": "high", "p": "p"}.items():
        assert_allclose([c[ours] for c in coefficients], R["firth"][theirs][1:], rtol=1e-3)  # logistf stops at 1e-5


def test_firth_gives_every_risk_with_the_corrected_intercept():
    plan = Plan(outcome="low", exposures=["ht"], covariates=["age", "smoke"], penalty="firth")
    result = review(separated(), plan)
    intercept, (risk,) = result.fit.intercept, result.evidence.get(Risks).comparisons
    assert_allclose([intercept.estimate, intercept.ci_low, intercept.ci_high], R["flic"]["intercept"], rtol=1e-4)
    assert_allclose([risk.at_low.estimate, risk.at_high.estimate], R["flic"]["risks"], rtol=1e-4)
    assert_allclose(result.fit.likelihood.expected, R["flic"]["predicted"], rtol=1e-4)
    close(sum(group.expected for group in result.evidence.get(Calibration).groups), separated()["low"].sum())
    predicting = review(separated(), plan.but(purpose="prediction"))
    equation = predicting.evidence.get(Equation)
    assert_allclose(1 / (1 + np.exp(-equation.score(predicting.fit.design))), R["flic"]["predicted"], rtol=1e-4)


def test_separation_in_a_covariate_leaves_the_fit_to_the_other_rows():
    result = review(separated(), Plan(outcome="low", exposures=["smoke"], covariates=["age", "ht"]))
    smoke, age, ht = result.fit.coefficients
    close([smoke.estimate, age.estimate], R["separated_covariate"]["estimate"][1:])
    close([smoke.se, age.se], R["separated_covariate"]["se"][1:])
    assert not ht.exists


def test_dispersion():
    close(reviewed("poisson").evidence.get(Dispersion).ratio, R["poisson"]["dispersion"])
    close(reviewed("negbin").evidence.get(Dispersion).theta, R["negbin"]["theta"])


@pytest.mark.parametrize("model", ["cox", "cox_strata"])
def test_cox_residuals_and_tests(model):
    result, theirs = reviewed(model), R[model]
    fit, hazards = result.fit, result.evidence.get(Hazards)
    close(in_file_order(fit, fit.likelihood.residual), theirs["martingale"])
    close(in_file_order(fit, fit.likelihood.deviance_residual), theirs["deviance"])
    close(in_file_order(fit, result.evidence.get(Influence).dfbeta[:, 0]), theirs["dfbeta"])
    close(np.sort(schoenfeld(fit, fit.design.values["trt"])), theirs["schoenfeld"])
    close([*(term.test.p for term in hazards.terms), hazards.overall.p], theirs["zph"])
    close(result.evidence.get(FollowUp).concordance, theirs["concordance"])


def test_early_and_late_hazard_ratios():
    split = reviewed("cox").evidence.get(Hazards).early_and_late("trt")
    assert split.cut.time == 60  # half of the events come by day 61
    close([split.early.estimates[0].estimate, split.late.estimates[0].estimate], R["cox"]["early_late"])


def test_median_survival_and_follow_up():
    survival, theirs = reviewed("cox_clustered").evidence.get(FollowUp), R["cox_clustered"]
    assert survival.median_survival == theirs["median_survival"]
    assert survival.median_follow_up == theirs["median_follow_up"]
