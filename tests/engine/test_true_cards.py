"""What a card says of size, hazards, calibration and missing rows is true of its study, declared or not."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from rule_cases import CASES, births, example, influential_clusters
from scipy.special import expit
from scipy.stats import fisher_exact
from shared_studies import VETERANS, alarms, found, frame
from shown import text

from modelreview import Plan, review
from modelreview.checks.calibration import Calibration
from modelreview.checks.confounding import Confounding
from modelreview.checks.independence import Independence
from modelreview.checks.interaction import Interaction
from modelreview.checks.missing import Missing
from modelreview.checks.risks import Risks
from modelreview.decisions import Merge
from modelreview.errors import ReviewError
from modelreview.model.held_out import held_out_eta
from modelreview.prediction.equation import Equation
from modelreview.prediction.riley import Riley
from modelreview.prediction.validation import Validation
from modelreview.prediction.wording import shown
from modelreview.recipes import fill
from modelreview.report.answer.stress import sensitivity_grid
from modelreview.report.paper import paper_blocks

STATED = {"selection": "prespecified", "repeated": False, "sampling": "cohort", "measured_later": []}
# Coronary deaths among British doctors, by age and smoking (Doll and Hill), as in R's boot::breslow.
DOCTORS = pd.DataFrame(
    {
        "age": [40, 50, 60, 70, 80] * 2,
        "smoke": [0] * 5 + [1] * 5,
        "years": [18790, 10673, 5710, 2585, 1462, 52407, 43248, 28612, 12663, 5317],
        "deaths": [2, 12, 28, 28, 31, 32, 104, 206, 186, 102],
    }
)
RATES = Plan(
    family="poisson", outcome="deaths", exposures=["smoke"], covariates=["age"], time="years", categorical=["age"]
)


def levels(result, topic):
    return {finding.level.value for finding in result.findings if finding.topic == topic}


def declared(result, rule):
    return review(result.table, result.declaring(found(result, rule), "It is the analysis in our protocol"))


@pytest.mark.parametrize("row_is", [None, "group"])
def test_a_table_of_person_years_is_as_large_as_its_events(row_is):
    result = review(DOCTORS, RATES.but(row_is=row_is))
    assert levels(result, "sample_size") == {"clear"}
    assert "731 events, in 10 rows, for 5 coefficients" in found(result, "information_per_coefficient").saw


def test_two_rows_of_person_years_give_the_ratio_of_their_rates():
    data = pd.DataFrame({"smoke": [0, 1], "deaths": [12, 30], "years": [1000, 1100]})
    plan = RATES.but(covariates=[], categorical=[], **STATED)
    result = review(data, plan)
    (ratio,) = result.answer.estimates
    assert (ratio.estimate, ratio.se) == pytest.approx((np.log(30 / 1100 / (12 / 1000)), (1 / 12 + 1 / 30) ** 0.5))
    assert result.verdict.kind == "provisional" and "nan" not in text(paper_blocks(result)).split()
    for needs_spare_rows in ({"errors": "quasi"}, {"errors": "robust"}, {"family": "negbin"}):
        with pytest.raises(ReviewError, match="only 2 complete rows"):
            review(data, plan.but(**needs_spare_rows))


def test_few_events_in_person_years_are_still_few():
    result = review(DOCTORS.assign(deaths=[0, 0, 1, 0, 1, 1, 2, 4, 4, 2]), RATES)
    assert found(result, "information_per_coefficient").level == found(result, "sparse_events").level == "check"


def test_counts_of_a_few_patients_are_not_a_table():
    result = review(DOCTORS[1:], RATES.but(row_is="patient"))
    assert found(result, "information_per_coefficient").title == "There are too few rows for this model"


@pytest.mark.parametrize(("rows", "level"), [(40, "note"), (20, "note"), (19, "check")])
def test_least_squares_needs_two_rows_for_each_coefficient(rows, level):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 11)), columns=list("yxabcdefghi"))
    result = review(data, Plan(outcome="y", exposures=["x"], covariates=list("abcdefghi")))
    finding = found(result, "information_per_coefficient")
    assert finding.level == level
    assert re.search("Drop no confounder|Keep the confounders", finding.do)


def test_calibration_credits_each_test_with_what_it_saw():
    seen = set()
    for seed in range(12):
        random = np.random.default_rng(seed)
        x = random.normal(size=300)
        data = pd.DataFrame({"x": x, "y": random.binomial(1, 1 / (1 + np.exp(1 - x - 0.35 * x**2)))})
        result = review(data, Plan(outcome="y", event=1, exposures=["x"]))
        tests, saw = result.evidence.get(Calibration), found(result, "calibration").saw
        if tests.p < 0.05:
            seen.add(by_groups := tests.hosmer_lemeshow.p < 0.05)
            assert ("on average, more than chance" in saw) == by_groups
            assert ("smooth curve" in saw) == (tests.curve.p < 0.05)
    assert seen == {True, False}


def test_a_hazard_ratio_outside_its_halves_is_not_called_their_average():
    seen = set()
    for seed in range(8):
        random = np.random.default_rng(seed)
        x = random.normal(size=400)
        time = random.exponential(np.exp(-0.5 * x)) ** np.where(x > 1, 3, 1)  # only the highest values drift
        plan = Plan(family="cox", outcome="y", event=1, time="time", exposures=["x"], transforms={"x": "spline"})
        result = review(pd.DataFrame({"x": x, "time": time, "y": np.arange(400) % 10 > 0}).astype(float), plan)
        finding = found(result, "proportional_hazards")
        if finding.refits and not finding.part_of:
            early, late, single = map(float, re.findall(r"(?:is|and|figure of) (\d+\.\d+)", finding.changes))
            seen.add(is_between := min(early, late) <= single <= max(early, late))
            assert ("average" in finding.changes + finding.do) == is_between
    assert seen == {True, False}


def test_a_large_drift_on_weak_evidence_is_provisional_and_gives_both_halves():
    result = review(frame("veteran"), VETERANS.but(exposures=["celltype"], covariates=["age"]))
    finding = found(result, "proportional_hazards")
    (doubt,) = (doubt for doubt in result.verdict.doubts if doubt.finding == finding.id)
    assert finding.level == "note" and "up to" in doubt.text and "after" in doubt.text


def test_a_model_that_lacks_a_curve_is_not_told_that_it_lacks_predictors():
    random = np.random.default_rng(1)
    x = random.normal(size=200)
    data = pd.DataFrame({"x": [*x, *-x], "y": np.tile(random.binomial(1, 1 / (1 + np.exp(1.3 - x**2))), 2)})
    result = review(data, Plan(outcome="y", event=1, covariates=["x"], purpose="prediction"))
    assert found(result, "discrimination").part_of.topic == "curvature"
    assert "curve" in found(result, "overfitting").do
    assert not any("stronger predictors" in finding.do.lower() for finding in result.findings)


def test_riley_counts_the_candidates():
    data, plan = example("diabetes", covariates=["glu", "bmi"], selection="stepwise")
    data = data.assign(type=data["type"].mask(data["glu"] < 150, "No"))  # a rarer event, whose risk is known closely
    unknown, known = review(data, plan), review(data, plan.but(candidates=60))
    assert found(review(data, plan.but(selection="prespecified", candidates=40)), "prediction_size").level == "clear"
    assert found(unknown, "prediction_size").level == "unchecked"
    assert "criteria are met" not in text(paper_blocks(unknown))
    assert found(known, "prediction_size").title == "The study is too small for this prediction model"
    riley = known.evidence.get(Riley)
    assert riley.cautious.shrinkage == np.ceil(60 / (-0.1 * np.log(1 - riley.cautious.r2 / 0.9)))
    assert riley.seen.r2 < unknown.evidence.get(Riley).seen.r2


def test_a_trial_keeps_patients_whose_baseline_is_unknown():
    data, plan = births(
        race=lambda d: d["race"].map({1: "White", 2: "Black", 3: "Other"}).mask(d.index % 9 == 0, "Unknown")
    )
    cohort, trial = (found(review(data, plan.but(sampling=s)), "suspect_categories") for s in ("cohort", "trial"))
    assert cohort.remedies
    assert (trial.level, trial.remedies, trial.refits) == ("note", (), ()) and trial.do.startswith("Keep")


def trial(lost_treated, lost_controls):
    random = np.random.default_rng(3)
    data = pd.DataFrame({"arm": [1, 0] * 100, "y": random.normal(size=200)})
    data.loc[[*range(0, 2 * lost_treated, 2), *range(1, 2 * lost_controls, 2)], "y"] = np.nan
    return review(data, Plan(outcome="y", exposures=["arm"], **STATED | {"sampling": "trial"}))


@pytest.mark.parametrize(("lost", "verdict"), [((9, 0), "depends"), ((6, 0), "provisional"), ((3, 3), "held")])
def test_dropout_is_judged_arm_by_arm(lost, verdict):
    result = trial(*lost)
    assert result.verdict.kind == verdict
    assert found(result, "missing_rows").changes.startswith("Unlikely") == (verdict == "held")
    assert result.evidence.get(Missing).dropout.p == pytest.approx(fisher_exact([[n, 100 - n] for n in lost]).pvalue)


def test_a_trial_can_drop_the_covariate_that_costs_it_patients():
    data, plan = births(lwt=lambda d: d["lwt"].mask(d.index % 5 == 0))
    assert not any("covariates" in remedy.fields for remedy in found(review(data, plan), "missing_rows").remedies)
    result = review(data, plan.but(sampling="trial"))
    remedy = next(each for each in found(result, "missing_rows").remedies if "covariates" in each.fields)
    assert review(data, result.plan.changing(remedy.summary, remedy.fields, "advised")).fit.design.size == len(data)


def test_overlapping_measures_can_be_combined():
    data, _ = births(later=lambda d: d["lwt"] + 14 * (-1) ** d.index)
    result = review(data, Plan(outcome="bwt", exposures=["lwt"], covariates=["later"]))
    finding = found(result, "overlapping_terms")
    assert "make one measure" in finding.do
    assert fill(finding.offers[0].recipe, result.table, finding.offers[0].answers).outline.columns


@pytest.mark.parametrize("rule", [rule for rule, (level, *_) in CASES.items() if level != "note"])
def test_every_alarm_has_a_limitation_fit_for_a_journal(rule):
    for finding in (f for f in CASES[rule][2]().findings if f.level.is_alarm):
        assert finding.limitation.endswith(".")
        assert not re.search(r"\b(your?|rows? \d|nan)\b", finding.limitation, re.IGNORECASE)


@pytest.mark.parametrize(
    ("rule", "method"), [("missing_rows", "We analysed complete cases"), ("selection", "chosen by stepwise selection")]
)
def test_a_declared_alarm_stays_in_the_methods_and_reaches_the_replies(rule, method):
    result = declared(CASES[rule][2](), rule)
    paper = text(paper_blocks(result))
    assert method in paper and "See also the limitations" in paper
    assert paper.count(found(result, rule).limitation) == 2  # the discussion, and the reply


def test_declaring_does_not_clear_the_refit_that_raised_the_alarm():
    result = declared(CASES["adjustment"][2](), "adjustment")
    table = text([sensitivity_grid(result)])
    assert "Yes, it changes the answer" in table and "no fault" not in table
    assert "[Report any correction or exclusion" in text(paper_blocks(result))


def test_a_table_that_an_interaction_saturates_is_tested_for_homogeneity():
    result = review(DOCTORS, RATES.but(row_is="group"))
    assert found(result, "interaction").p == pytest.approx(0.024872, rel=1e-4)  # R: anova(test = "Rao")
    card = found(result, "dispersion")
    assert "an effect that differs between them looks just like this" in card.do
    assert [remedy.fields for remedy in card.remedies] == [{"errors": "quasi"}]  # negative binomial changes nothing
    assert found(review(DOCTORS, RATES.but(row_is="group", errors="quasi")), "interaction").level == "unchecked"


def test_a_refit_that_holds_the_cure_of_an_alarm_is_not_said_to_show_no_fault():
    rng = np.random.default_rng(4)
    age, weight = rng.normal(60, 10, 800), rng.normal(75, 12, 800)
    bend = ((age - 60) / 10) ** 2
    treated = (bend + rng.normal(size=800) > 1).astype(int)
    data = pd.DataFrame({"age": age, "weight": weight, "treated": treated, "y": bend + treated + rng.normal(size=800)})
    result = review(data, Plan(outcome="y", exposures=["treated"], covariates=["age", "weight"]))
    replies = {row[0]: row[-1] for row in sensitivity_grid(result).rows}
    assert replies["Allowing a curve in every numeric covariate"] == "Yes, it changes the answer"


@pytest.mark.parametrize("fields", [{"trials": "n"}, {"family": "poisson", "time": "n"}])
def test_the_quartiles_of_a_table_are_those_of_its_patients(fields):
    ages, sizes = np.arange(18, 48, 2.0), np.array([9, 20, 24, 20, 16, 12, 8, 6, 4, 3, 2, 2, 1, 1, 1]) * 100
    table = pd.DataFrame({"age": ages, "n": sizes, "cases": (sizes * 0.01 * np.exp(((ages - 24) / 14) ** 2)).round()})
    plan = Plan(outcome="cases", exposures=["age"], transforms={"age": "spline"}, row_is="group", **fields)
    fit = review(table, plan).fit
    assert (fit.contrasts[0].low, fit.contrasts[0].high) == tuple(np.quantile(ages.repeat(sizes), (0.25, 0.75)))
    assert fit.design.variables["age"].spread.knots == tuple(np.quantile(ages.repeat(sizes), (0.05, 0.35, 0.65, 0.95)))


def test_the_cluster_with_most_pull_is_left_out_whole():
    data, plan = influential_clusters()
    card = found(review(data, plan), "influential_clusters")
    without = review(data[data["hospital"] != 4], plan).answer.estimates[0]
    assert "hospital is 4" in card.saw and card.refits[0].estimates[0].estimate == pytest.approx(without.estimate)


def test_one_zero_is_no_excess_of_zeros():
    counts = np.random.default_rng(0).poisson(30, 60)
    data = pd.DataFrame({"arm": [0, 1] * 30, "young": np.where(np.arange(60) == 7, 0, counts)})
    plan = Plan(outcome="young", exposures=["arm"], family="poisson")
    assert found(review(data, plan), "excess_zeros").level == "clear"


def test_a_survival_model_is_not_said_to_explain_a_share_of_variation():
    verdict = review(frame("veteran"), VETERANS.but(purpose="prediction", exposures=[])).answer.subject()
    assert "share of randomness explained" in verdict


@pytest.mark.parametrize(
    ("plan", "role"), [(VETERANS, "strata"), (Plan(outcome="karno", exposures=["trt"], family="linear"), "cluster")]
)
def test_matched_sets_with_another_outcome_are_pointed_to_a_model_that_fits(plan, role):
    data = frame("veteran").assign(pair=lambda d: d.index % 69)
    with pytest.raises(ReviewError, match=f"Name 'pair' as the {role}"):
        review(data, plan.but(matched="pair"))
    named = {"strata": ["pair"]} if role == "strata" else {"cluster": "pair"}
    assert "matched_sets" not in alarms(review(data, plan.but(sampling="matched", **named)))


def doses(highest):
    """One arm's doses stop at `highest`, and the response is curved."""
    rng, arm = np.random.default_rng(5), np.arange(400) % 2
    dose = rng.uniform(0, np.where(arm, highest, 100)).round(1)
    data = pd.DataFrame({"arm": arm, "dose": dose, "y": 4 * np.sqrt(dose) + rng.normal(size=400)})
    return review(data, Plan(outcome="y", exposures=["arm"], covariates=["dose"], **STATED).but(sampling="trial"))


def test_randomisation_is_no_excuse_for_a_covariate_that_it_plainly_did_not_balance():
    assert "curvature" in alarms(doses(highest=20)) and "curvature" not in alarms(doses(highest=100))


def test_no_effect_is_given_at_a_value_that_one_group_never_had():
    interaction = doses(highest=20).evidence.get(Interaction)
    assert [at < 20 for contrast, _ in interaction.by_group(interaction.modifiers[0]) for _, at in contrast.within] == [
        True
    ]


def test_a_finer_coding_of_the_exposure_is_no_centre():
    rng = np.random.default_rng(3)
    quit_since = [*(f"{'very ' * n}long ago" for n in range(10)), "never smoked"]
    when = rng.choice(quit_since, 400, p=[0.03, 0.07] * 5 + [0.5])
    data = pd.DataFrame({"when": when, "smoked": (when != "never smoked").astype(int), "y": rng.normal(size=400)})
    assert found(review(data, Plan(outcome="y", exposures=["smoked"], **STATED)), "assigned_by_group") is None


def test_numbered_grades_keep_their_order_when_neighbours_are_merged():
    data = frame("stroke").assign(grade=lambda d: d["mRS"].map("{}_grade".format))
    plan = Plan(outcome="grade", exposures=["drug"], family="ordinal")
    merges = [Merge(column="grade", levels=["2_grade", "3_grade"], into="Moderate")]
    merges += [Merge(column="grade", levels=["Moderate", "4_grade"], into="Middling")]
    levels = review(data, plan.deciding(*merges)).fit.design.outcome.levels
    assert levels == ("0_grade", "1_grade", "Middling", "5_grade", "6_grade")
    with pytest.raises(ReviewError, match="Give the order"):
        review(data, plan.deciding(Merge(column="grade", levels=["0_grade", "4_grade"], into="Odd")))


def test_curves_that_predict_worse_are_no_reason_to_doubt_the_model():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(90, 8)).round(2), columns=list("abcdefgh"))
    data["y"] = (data["a"] + rng.normal(size=90)).round(2)
    result = review(data, Plan(outcome="y", covariates=list("abcdefgh"), purpose="prediction"))
    (curved,) = [refit for refit in result.stress_tests if "every numeric" in refit.label]
    assert curved.estimates[0].estimate < curved.planned[0].estimate - 0.1
    assert not (result.answer.matters(curved) or result.answer.in_doubt(curved))
    assert {row[0]: row[-1] for row in sensitivity_grid(result).rows}[curved.label] == "No"


def test_firths_refit_of_a_gee_says_that_it_is_another_model():
    data = frame("birth_weight").assign(ward=lambda d: d.index % 45, rare=lambda d: (d.index % 20 == 0).astype(int))
    plan = Plan(outcome="low", exposures=["rare"], cluster="ward", correlation="exchangeable")
    assert "in place of the model for correlated rows" in found(review(data, plan), "sparse_events").changes


def test_a_hard_shrunk_slope_is_no_more_certain_than_its_own_regression():
    rng = np.random.default_rng(10)
    data = pd.DataFrame(rng.normal(size=(130, 7)).round(2), columns=list("abcdefg"))
    data["y"] = rng.binomial(1, 1 / (1 + np.exp(-0.45 * data["a"])))
    result = review(data, Plan(outcome="y", covariates=list("abcdefg"), purpose="prediction", penalty="lasso"))
    score = data[list("abcdefg")] @ result.evidence.get(Equation).coefficients
    error = sm.Logit(data["y"], sm.add_constant(score)).fit(disp=False).bse.iloc[1]
    slope = result.evidence.get(Validation).corrected["slope"]
    assert slope.ci_high - slope.value == pytest.approx(1.96 * error, rel=0.15)


def test_held_out_patients_are_refitted_though_a_direction_has_no_information():
    """The last column differs only in a patient who left before the first event, and so is in no risk set."""
    random = np.random.default_rng(0)
    data = pd.DataFrame(
        {"time": np.arange(1.0, 41), "died": [0, 0, *[1, 1, 0] * 12, 1, 1], "x": random.normal(size=40)}
    )
    data = data.assign(z=random.lognormal(size=40), ward=["a", "a"] + ["b"] * 38)
    fit = review(
        data, Plan(outcome="died", event=1, time="time", exposures=["x"], covariates=["z", "ward"])
    ).evidence.fit
    assert fit.root.shape == (3, 2)
    assert np.isfinite(held_out_eta(fit)).all()


@pytest.mark.parametrize(("exposed_events", "conversion"), [(14, "rare"), (40, "common odds")])
def test_an_outcome_that_is_common_in_a_small_group_is_not_taken_for_rare(exposed_events, conversion):
    ill = [1] * exposed_events + [0] * (100 - exposed_events) + [1] * 45 + [0] * 855
    data = pd.DataFrame({"ill": ill, "exposed": [1] * 100 + [0] * 900})
    assert review(data, Plan(outcome="ill", exposures=["exposed"])).evidence.get(Confounding).conversion == conversion


def test_a_count_that_cannot_be_zero_is_not_passed_in_silence():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"days": 1 + random.poisson(1.2, 300), "arm": ["a", "b"] * 150})
    findings = review(data, Plan(outcome="days", exposures=["arm"], family="poisson")).findings
    assert [each.title for each in findings if each.rule == "excess_zeros"] == ["The count is never zero"]


def test_an_interaction_with_three_groups_quotes_all_three():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": [0, 1] * 300, "stage": np.repeat(["early", "middle", "late"], 200)})
    data["y"] = data["x"] * np.repeat([1, 2, 3], 200) + random.normal(size=600)
    card = found(review(data, Plan(outcome="y", exposures=["x"], covariates=["stage"])), "interaction")
    assert re.findall(r"where stage is (\w+)", card.saw) == ["early", "middle", "late"]


@pytest.mark.parametrize("adjustment", ["ipw", "overlap"])
def test_weights_are_refused_where_the_covariates_decide_the_group(adjustment):
    data = frame("birthwt").assign(treated=lambda d: d["age"] > 23)
    with pytest.raises(ReviewError, match="no weights can make them alike"):
        review(data, Plan(outcome="bwt", exposures=["treated"], covariates=["age"], adjustment=adjustment))


@pytest.mark.parametrize("adjustment", ["ipw", "overlap"])
def test_the_crude_ratio_is_the_same_however_the_model_adjusts(adjustment):
    plan = VETERANS.but(exposures=["prior"], covariates=["age", "karno"], reference={})
    plain, weighted = (
        review(frame("veteran"), plan.but(adjustment=way)).crude[0] for way in ("regression", adjustment)
    )
    assert (weighted.estimate, weighted.se) == pytest.approx((plain.estimate, plain.se))


def test_a_slope_within_one_cluster_has_no_clustered_interval():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"region": np.arange(400) // 10, "x": random.normal(size=400), "y": random.normal(size=400)})
    data["nation"] = np.where(data["region"] == 0, "small", "large")
    plan = Plan(outcome="y", exposures=["x"], covariates=["nation"], cluster="region", interactions=[("x", "nation")])
    assert [estimate.exists for estimate in review(data, plan).answer.estimates] == [True, False]


def test_competing_risks_are_queried_though_follow_up_is_split():
    data = frame("veteran").assign(status=lambda d: d["status"].mask(d.index % 7 == 0, 2))
    titles = [card.title for card in review(data, VETERANS.but(event=1, periods=[90])).cards]
    assert "There may be competing risks" in titles


def test_the_deciles_that_an_exposure_was_cut_from_are_no_wait_for_it():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"decile": random.integers(1, 11, 3000), "days": 10 + random.exponential(900, 3000).round()})
    data = data.assign(top=data["decile"] == 10, died=random.binomial(1, 0.6, 3000))
    data.loc[:29, ["days", "decile", "top"]] = [4, 2, False]
    result = review(data, Plan(outcome="died", event=1, time="days", exposures=["top"], exposure_varies=False))
    assert not [card for card in result.cards if "decile" in card.variables]


def test_competing_events_without_a_follow_up_ask_for_one():
    data = frame("veteran").assign(status=lambda d: d["status"].mask(d.index % 7 == 0, 2))
    with pytest.raises(ReviewError, match="follow-up"):
        review(data, Plan(outcome="status", event=1, competing=[2], exposures=["trt"], categorical=["status"]))


def test_a_risk_difference_from_an_empty_cell_has_newcombes_interval():
    """Wilson's limits are 0.0387 to 0.1926 for 5/56, and 0 to 0.1170 for 0/29. So 0.0893 − √(0.0506² + 0.1170²)."""
    data = pd.DataFrame({"ill": [1] * 5 + [0] * 80, "arm": [1] * 56 + [0] * 29, "age": np.arange(85) % 17})
    plan = Plan(outcome="ill", exposures=["arm"], measure="risk_difference", penalty="firth", **STATED)
    result = review(data, plan.but(covariates=["age"]))
    (counted,) = result.crude
    assert review(data, plan).answer.estimates == result.crude
    assert "The unadjusted difference is that of the counts" in text(paper_blocks(result))
    assert (counted.estimate, counted.ci_low, counted.ci_high) == pytest.approx((5 / 56, -0.0381, 0.1926), abs=1e-4)
    assert result.verdict.kind == "provisional" and "(95% CI −4 to 19)" in text(paper_blocks(result))


def test_only_events_until_the_horizon_stand_behind_a_risk():
    data = pd.DataFrame({"arm": [1] * 40 + [0] * 24, "days": [*range(10, 410, 10), *range(60, 300, 10)], "died": 1})
    data.loc[[39, 63], "died"] = 0
    result = review(
        data, Plan(outcome="died", event=1, time="days", exposures=["arm"], measure="risk_difference", horizon=55)
    )
    assert "One group of arm has no events by 55 days" in [card.title for card in result.cards if card.level.is_alarm]


def test_a_category_that_one_group_lacks_is_named():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"disease": ["ALL"] * 60 + ["AML"] * 140, "graded": [0] * 130 + [1] * 70})
    result = review(
        data.assign(y=random.normal(size=200)), Plan(outcome="y", exposures=["graded"], covariates=["disease"])
    )
    assert "Only one group of graded has disease “ALL”" in [card.title for card in result.cards]


def test_the_likeness_of_a_patients_rows_is_no_drift():
    drifts = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 80), "D")
        people = pd.DataFrame({"id": range(80), "began": days, "arm": [0, 1] * 40, "own": random.normal(size=80)})
        data = people.loc[people.index.repeat(4)].reset_index(drop=True)
        data["y"] = data.pop("own") + random.normal(0, 0.5, 320)
        result = review(data, Plan(outcome="y", exposures=["arm"], patient="id", cluster="id", row_is="visit"))
        (period,) = (each for each in result.evidence.get(Independence).groupings if each.kind == "period")
        drifts += period.p < 0.05
    assert drifts <= 3


def test_the_strongest_covariate_is_the_one_whose_refit_moves_an_odds_ratio_most():
    covariates = ["age", "lwt", "race", "ht", "ui", "ptl"]
    plan = Plan(outcome="low", exposures=["smoke"], covariates=covariates)
    for seed in range(5):
        data = frame("birthwt").sample(150, random_state=seed)
        ratios = {
            name: sm.Logit(
                data["low"], sm.add_constant(data[["smoke", *covariates]].drop(columns=name, errors="ignore"))
            )
            .fit(disp=False)
            .params["smoke"]
            for name in ["none", *covariates]
        }
        strongest = max(covariates, key=lambda name, ratios=ratios: abs(ratios[name] - ratios["none"]))
        assert review(data, plan).evidence.get(Confounding).strongest.variable == strongest


def test_clusters_of_one_row_leave_the_tests_of_calibration_as_they_are():
    random = np.random.default_rng(0)
    x = random.normal(size=600)
    data = pd.DataFrame({"x": x, "y": random.random(600) < expit(4 * x - x**3 / 3), "id": np.arange(600)}).astype(float)
    plan = Plan(family="logistic", outcome="y", event=1, covariates=["x"], purpose="prediction")
    plain, clustered = (review(data, each).evidence.get(Calibration) for each in (plan, plan.but(cluster="id")))
    assert clustered.curve.p == pytest.approx(plain.curve.p)
    assert clustered.hosmer_lemeshow.p == pytest.approx(plain.hosmer_lemeshow.p)
    thrice = review(pd.concat([data] * 3), plan.but(cluster="id")).evidence.get(Calibration)
    assert thrice.curve.statistic == pytest.approx(plain.curve.statistic, rel=0.05)
    assert thrice.hosmer_lemeshow.statistic == pytest.approx(plain.hosmer_lemeshow.statistic, rel=0.05)


def test_a_model_that_separates_its_own_patients_has_no_held_out_share():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(60, 30))).add_prefix("x").assign(y=np.arange(60) % 2)
    plan = Plan(family="logistic", outcome="y", event=1, covariates=list(data)[:-1], purpose="prediction")
    result = review(data.assign(x0=data["x0"] + data["y"]), plan)
    assert result.fit.is_separated and not result.answer.estimates[0].exists
    assert "99.9%" not in str(result.to_dict())


def test_a_c_statistic_short_of_perfect_is_not_printed_as_one():
    assert [shown("c", value) for value in (0.954, 0.9954, 0.99996, 1)] == ["0.95", "0.995", "1.00", "1.00"]


def test_rileys_criteria_are_not_met_by_assuming_stronger_predictors_than_the_study_shows():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(900, 10))).add_prefix("x")
    data["y"] = data["x0"] / 5 + 10 + random.normal(size=900)
    result = review(data, Plan(outcome="y", covariates=list(data)[:-1], purpose="prediction", family="linear"))
    riley = result.evidence.get(Riley)
    assert riley.cautious.rows < 900 < riley.seen.rows
    assert found(result, "prediction_size").doubt and "criteria are met" not in text(paper_blocks(result))


def test_a_sandwich_cannot_strengthen_a_joint_test_by_firths_method():
    data = pd.DataFrame({"id": np.arange(180) // 3, "visit": np.resize(list("abc"), 180)})
    data["y"] = ((data.id % 4 == 0) & (data.visit != "c")).astype(int)
    plan = Plan(outcome="y", event=1, exposures=["visit"], penalty="firth")
    plain, clustered = (review(data, each).fit.joint_test([0, 1]).p for each in (plan, plan.but(cluster="id")))
    assert clustered >= plain * 0.999 > 0.01


def test_a_risk_near_one_gives_no_impossible_difference():
    data = pd.DataFrame({"x": [1] * 25 + [0] * 200, "y": [1] * 24 + [0] + [1, 0] * 100})
    (risk,) = review(data, Plan(outcome="y", event=1, exposures=["x"])).evidence.get(Risks).comparisons
    low, high = risk.at_low, risk.at_high
    expected = (
        0.46 - np.hypot(0.96 - high.ci_low, low.ci_high - 0.5),
        0.46 + np.hypot(high.ci_high - 0.96, 0.5 - low.ci_low),
    )
    assert (risk.difference.ci_low, risk.difference.ci_high) == pytest.approx(expected, abs=1e-6)


def test_a_trial_is_not_told_to_drop_the_baseline_that_it_needs():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"arm": np.arange(200) % 2, "before": random.normal(size=200), "age": random.normal(size=200)})
    data["y"] = 2 * data["before"] + random.normal(size=200)
    plan = Plan(outcome="y", exposures=["arm"], covariates=["before", "age"], sampling="trial")
    for name, is_offered in {"before": False, "age": True}.items():
        card = found(review(data.assign(**{name: data[name].mask(data.index < 12)}), plan), "missing_rows")
        assert ("does not need" in card.do) == is_offered


def test_a_standardised_difference_that_needs_an_interaction_is_not_green():
    # Patients and events, by group and exposure. The differences are 0.7 and 0.1, and the groups are equally large.
    cells = [(0, 0, 9000, 900), (0, 1, 1000, 800), (1, 0, 5000, 2500), (1, 1, 5000, 3000)]
    rows = [(group, x, y, n) for group, x, size, events in cells for y, n in ((1, events), (0, size - events))]
    data = pd.DataFrame(rows, columns=["group", "x", "y", "n"])
    plan = Plan(outcome="y", event=1, exposures=["x"], covariates=["group"], frequency="n", measure="risk_difference")
    card = found(review(data, plan), "interaction")
    assert card.level.is_alarm and card.refits[0].estimates[0].estimate == pytest.approx(0.4)
    assert review(data, plan.but(**card.remedies[0].fields)).answer.estimates[0].estimate == pytest.approx(0.4)


def test_the_column_that_an_exposure_was_made_from_can_be_said_to_be_no_centre():
    random = np.random.default_rng(0)
    genotype = random.choice(["E2E2", "E2E3", "E2E4", "E3E3", "E3E4", "E4E4"], 400)
    data = pd.DataFrame({"genotype": genotype, "carrier": np.char.endswith(genotype, "4") * 1})
    data["y"] = pd.factorize(genotype)[0] + random.normal(size=400)
    plan = Plan(outcome="y", exposures=["carrier"], **STATED)
    denial = found(review(data, plan), "assigned_by_group").remedies[-1]
    assert review(data, denial.applied(plan)).verdict.text == review(data.drop(columns="genotype"), plan).verdict.text
