"""Propensity weights, positivity and E-values."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from risk_studies import progression, veterans
from scipy.special import expit
from shared_studies import found, frame
from shown import example, figures, text

from modelreview import Plan, ReviewError, review
from modelreview.checks.confounding import Confounding, as_log_risk_ratio, e_value
from modelreview.checks.positivity import Positivity
from modelreview.model.variations import WithoutRows
from modelreview.report.paper import paper_blocks
from modelreview.report.steps.diagnostics import diagnostics_blocks
from modelreview.report.steps.model import model_blocks

R = json.loads((Path(__file__).parents[1] / "reference" / "propensity.json").read_text())
BIRTHS = Plan(outcome="bwt", exposures=["smoke"], covariates=["age", "lwt", "race", "ht", "ui"], categorical=["race"])
SCALES = {
    "difference": {},
    "odds_ratio": {"outcome": "low"},
    "risk_ratio": {"outcome": "low", "measure": "risk_ratio"},
    "risk_difference": {"outcome": "low", "measure": "risk_difference"},
}
COHORT = Plan(outcome="y", exposures=["treated"], covariates=["x", "z"], sampling="cohort")


def cohort(strength, size=600, share=0.5, modified=0):
    rng = np.random.default_rng(1)
    x, z = rng.normal(size=(2, size))
    treated = rng.binomial(1, expit(math.log(share / (1 - share)) + strength * x))
    return pd.DataFrame(
        {"x": x, "z": z, "treated": treated, "y": x + treated * (1 + modified * x) + rng.normal(size=size)}
    )


@pytest.mark.parametrize("target", ["ipw", "overlap"])
@pytest.mark.parametrize("scale", SCALES)
def test_weighted_answers_and_their_errors_are_those_of_the_stacked_equations(target, scale):
    (answer,) = review(frame("birthwt"), BIRTHS.but(adjustment=target, **SCALES[scale])).answer.estimates
    assert [answer.estimate, answer.se] == pytest.approx(R[target][scale], rel=1e-5)


def test_a_refit_estimates_its_weights_afresh():
    births, plan = frame("birthwt"), BIRTHS.but(adjustment="ipw")
    refit = review(births, plan).evidence.analysis.under(WithoutRows(frozenset(range(1, 31))))
    alone = review(births[30:], plan).answer.estimates[0]
    assert (refit.estimates[0].estimate, refit.estimates[0].se) == pytest.approx((alone.estimate, alone.se))


def test_the_crude_estimate_beside_a_weighted_one_has_no_weights():
    means = frame("birthwt").groupby("smoke").bwt.mean()
    assert review(frame("birthwt"), BIRTHS.but(adjustment="ipw")).crude[0].estimate == pytest.approx(
        means[1] - means[0]
    )


def test_overlap_weights_balance_every_covariate_exactly():
    weights = review(frame("birthwt"), BIRTHS).evidence.require(Positivity).weights("overlap")
    assert max(each.before for each in weights.balance) > 0.6
    assert max(each.after for each in weights.balance) < 1e-6


def test_groups_that_hardly_overlap_are_an_alarm_that_overlap_weights_close():
    alarm = found(review(cohort(5), COHORT), "positivity")
    assert alarm.level == "check"
    assert not review(cohort(5), alarm.remedies[0].applied(COHORT, "Advised")).needs_action


def test_weights_are_not_offered_where_they_would_be_refused():
    study = cohort(1).assign(treated=lambda d: (d["z"] > 0).astype(int))
    (alarm,) = (f for f in review(study, COHORT).findings if f.chart == "propensity")
    assert alarm.level.is_alarm and not alarm.remedies


def test_overlap_weights_balance_a_logarithm_and_can_be_made_to_balance_the_number():
    study = cohort(1).assign(z=lambda d: np.exp(d["z"] * (1.2 - d["treated"])))
    plan = COHORT.but(adjustment="overlap", transforms={"z": "log"})
    (card,) = (f for f in review(study, plan).cards if f.chart == "balance")
    after = review(study, card.remedies[0].applied(plan, "Advised"))
    assert [f.level for f in after.findings if f.chart == "balance"] == ["clear"]


@pytest.mark.parametrize(
    "study", [cohort(1), cohort(1, 3000, share=0.03), cohort(0, 24)], ids=["usual", "rare", "tiny"]
)
def test_ordinary_cohorts_are_left_in_peace(study):
    assert found(review(study, COHORT), "positivity").level == "clear"


def test_an_effect_that_regression_averages_unevenly_is_doubted():
    assert found(review(cohort(1, 4000, share=0.15, modified=1), COHORT), "positivity").doubted


def test_a_gap_that_chance_explains_is_no_doubt():
    births = review(frame("birthwt"), BIRTHS)
    assert births.answer.shifts(found(births, "positivity").refits[0])
    assert not found(births, "positivity").doubted


def test_e_values_are_the_published_ones():
    """VanderWeele and Ding (2017) give 7.2 for a risk ratio of 3.9, and 3.0 for its limit of 1.8."""
    assert [e_value(math.log(ratio)) for ratio in (3.9, 1.8, 1 / 1.8)] == pytest.approx([7.263, 3, 3], abs=1e-3)
    assert math.exp(as_log_risk_ratio(math.log(4), "common hazard")) == pytest.approx(0.75 / (1 - 0.5**0.5))
    assert math.exp(as_log_risk_ratio(math.log(4), "common odds")) == pytest.approx(2)


@pytest.mark.parametrize(
    "study", [progression(horizon=120), (frame("birthwt"), BIRTHS.but(outcome="low"))], ids=["competing", "yes or no"]
)
def test_a_risk_difference_has_the_e_value_of_the_same_risks_ratio(study):
    data, plan = study
    (ratio,) = review(data, plan.but(measure="risk_ratio")).answer.estimates
    difference = review(data, plan.but(measure="risk_difference"))
    (own,), risk_ratio = difference.evidence.require(Confounding).e_values, math.exp(abs(ratio.estimate))
    assert own.estimate == pytest.approx(risk_ratio + math.sqrt(risk_ratio * (risk_ratio - 1)))
    assert "E-values, from the ratio of the risks" in text(paper_blocks(difference))


def test_the_e_value_of_a_restricted_mean_is_that_of_the_time_lost():
    # Nobody is censored before day 10. One group loses 8, 6, 2 and 0 days of it, and the other 4, 0, 0 and 0.
    data = pd.DataFrame({"x": [1] * 4 + [0] * 4, "days": [2, 4, 8, 12, 6, 11, 13, 14], "y": [1, 1, 1, 0, 1, 1, 0, 0]})
    plan = Plan(outcome="y", event=1, time="days", exposures=["x"], family="cox", measure="rmst_difference", horizon=10)
    (own,) = review(pd.concat([data] * 5), plan).evidence.require(Confounding).e_values
    assert own.estimate == pytest.approx(4 + math.sqrt(4 * 3))


def test_the_strongest_confounder_is_the_one_whose_loss_moves_the_answer_most():
    births = frame("birthwt")
    own = review(births, BIRTHS)
    moves = {
        name: review(births, BIRTHS.but(**BIRTHS.dropping([name]))).answer.estimates[0].estimate
        - own.answer.estimates[0].estimate
        for name in BIRTHS.covariates
    }
    strongest = own.evidence.require(Confounding).strongest
    assert strongest.variable == max(moves, key=lambda name: abs(moves[name])) == "race"
    assert strongest.strength == pytest.approx(e_value(0.91 * moves["race"] / births.bwt.std()))


def test_the_card_leads_with_the_comparison_that_shows_an_effect():
    by_cell = {"exposures": ["celltype"], "reference": {"celltype": "large"}, "sampling": "cohort"}
    result = review(*veterans(**by_cell, order={"celltype": ["large", "squamous", "adeno", "smallcell"]}))
    limits = [each.limit for each in result.evidence.require(Confounding).e_values]
    assert limits[0] == 1 and limits[1] == max(limits) > 1
    (card,) = (finding for finding in result.findings if finding.rule == "confounding")
    assert "(adeno vs large)" in card.saw and "already allows" not in card.saw


def test_a_trial_hears_nothing_of_confounding():
    trial = review(cohort(0), COHORT.but(sampling="trial"))
    assert not {"positivity", "confounding"} & {finding.topic for finding in trial.findings}
    assert "confound" not in trial.verdict.text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"exposures": ["ftv"]}, "two groups"),
        ({"covariates": []}, "there are none"),
        ({"interactions": [("smoke", "age")]}, "subgroups"),
        ({"outcome": "low", "sampling": "case_control"}, "picked by their outcome"),
        ({"outcome": "low", "penalty": "firth"}, "Firth"),
    ],
)
def test_weights_that_do_not_suit_are_refused(changes, cause):
    with pytest.raises(ReviewError, match=cause):
        review(frame("birthwt"), BIRTHS.but(adjustment="ipw", **changes))


@pytest.mark.parametrize("name", ["birth_weight", "low_birth_weight", "lung_cancer"])
def test_a_weighted_analysis_says_whose_effect_it_gives(name):
    weighted = example(name, adjustment="overlap")
    paper = paper_blocks(weighted)
    assert all("overlap population" in text(blocks) for blocks in (paper, model_blocks(weighted)))
    assert all(figures(diagnostics_blocks(weighted))[key].spec() for key in ("propensity", "balance"))
    assert not {"spread", "calibration", "curvature"} & {finding.topic for finding in weighted.findings}


@pytest.mark.parametrize("skew", [0, 0.5], ids=["means balanced", "means apart"])
def test_a_curve_that_the_weights_miss_is_an_alarm(skew):
    rng = np.random.default_rng(3)
    x, z = rng.normal(size=(2, 1500))
    treated = rng.binomial(1, expit(0.7 * x**2 + skew * x - 1))
    data = pd.DataFrame({"x": x, "z": z, "treated": treated, "y": x**2 + rng.normal(size=1500)})
    plan = COHORT.but(adjustment="ipw")
    (alarm,) = (card for card in review(data, plan).cards if card.level.is_alarm and "x" in card.variables[:1])
    (mended,) = review(data, alarm.remedies[0].applied(plan, "Advised")).answer.estimates
    assert mended.ci_low < 0 < mended.ci_high


def test_weights_in_a_trial_are_described_and_the_replies_suit_them():
    paper = text(paper_blocks(review(cohort(0), COHORT.but(sampling="trial", adjustment="ipw"))))
    assert "logistic model of the exposure" in paper and "With splines there" in paper
    assert "could not be examined" not in paper


@pytest.mark.parametrize(
    ("design", "conversion"),
    [({"matched": "pair"}, "common odds"), ({"time": "t", "strata": ["pair"]}, "common hazard")],
)
def test_a_matched_cohort_does_not_take_a_common_outcome_for_a_rare_one(design, conversion):
    rng, row = np.random.default_rng(0), np.arange(300)
    data = pd.DataFrame({"pair": row // 2, "treated": row % 2, "y": rng.integers(0, 2, 300), "t": rng.random(300)})
    result = review(data, Plan(outcome="y", exposures=["treated"], sampling="matched", **design))
    assert result.evidence.require(Confounding).conversion == conversion


def test_a_refusal_suggests_only_a_model_that_suits_the_outcome():
    with pytest.raises(ReviewError, match=r"Remove it, or choose logistic regression\.$"):
        review(frame("birthwt"), BIRTHS.but(outcome="low", penalty="firth", weights="bwt"))


def by_nodes(effect, *, treats_all=False):
    """Half have no positive nodes, and are never treated. Risk jumps with the first node."""
    rng = np.random.default_rng(3)
    nodes = rng.binomial(1, 0.5, 1200) * rng.geometric(0.2, 1200)
    treated = rng.binomial(1, 0.25, 1200) * (treats_all | (nodes > 0))
    return pd.DataFrame({"x": nodes, "treated": treated, "y": effect * (nodes > 0) + treated + rng.normal(size=1200)})


@pytest.mark.parametrize(("sign", "extreme"), [(1, "lowest"), (-1, "highest")])
@pytest.mark.parametrize("effect", [0, 2])
def test_an_end_of_a_covariate_that_one_group_lacks_is_named_and_left_out(sign, extreme, effect):
    data = by_nodes(effect).assign(x=lambda rows: sign * rows["x"])
    (finding,) = [f for f in review(data, COHORT.but(covariates=["x"])).findings if f.topic == "positivity"]
    assert finding.title == f"Only one group of treated has the {extreme} x"
    rest = data[data["x"] != 0]
    slope = np.linalg.lstsq(np.c_[rest["treated"], rest["x"], np.ones(len(rest))], rest["y"])[0][0]
    assert finding.refits[-1].estimates[0].estimate == pytest.approx(slope)
    assert bool(finding.doubted) == bool(effect)


def test_groups_with_the_same_range_have_no_such_end():
    done = review(by_nodes(2, treats_all=True), COHORT.but(covariates=["x"]))
    assert done.evidence.get(Positivity).unshared is None


def test_an_unshared_end_that_moves_nothing_does_not_hide_a_disagreement_with_the_weights():
    rng = np.random.default_rng(4)
    x, z = rng.binomial(1, 0.7, 6000) * rng.geometric(0.2, 6000), rng.normal(size=6000)
    treated = rng.binomial(1, expit(0.8 * z - 1)) * (x > 0)
    data = pd.DataFrame({"x": x, "z": z, "treated": treated, "y": treated * (1 + z) + rng.normal(size=6000)})
    done = review(data, COHORT)
    (finding,) = [f for f in done.findings if f.topic == "positivity"]
    assert done.evidence.get(Positivity).unshared
    assert finding.title == "Weighting and regression disagree" and finding.doubted


def test_the_only_exposed_patient_of_her_kind_does_not_narrow_a_weighted_interval():
    rng = np.random.default_rng(0)
    kind = np.repeat(["common", "rare"], [900, 100])
    exposed = np.concatenate([rng.random(900) < 0.3, np.arange(100) == 0])
    data = pd.DataFrame({"kind": kind, "x": exposed.astype(int), "y": rng.normal(size=1000)})
    data.loc[900, "y"] = 2.0
    plan = Plan(outcome="y", exposures=["x"], covariates=["kind"], family="linear", adjustment="ipw")
    # She stands for a tenth of the population, so an outcome with an SD of 1 alone gives an error of 0.1.
    assert review(data, plan).answer.estimates[0].se > math.hypot(0.1, 0.9 * math.sqrt(1 / 270 + 1 / 630))


def test_an_unknown_category_of_the_exposure_is_not_green():
    data = frame("birthwt").assign(habit=np.resize(["no", "yes", "unknown"], 189))
    card = found(review(data, BIRTHS.but(exposures=["habit"])), "suspect_categories")
    assert card.doubt or card.level.is_alarm
