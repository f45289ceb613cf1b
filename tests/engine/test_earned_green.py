"""Doubts that real studies raised: each withholds green where it should, and only there."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from shared_studies import found, frame

from modelreview import Plan, review
from modelreview.checks.confounding import Confounding, as_log_risk_ratio, e_value


def test_no_cluster_is_left_unchecked_where_there_are_none():
    data = pd.DataFrame({"arm": [0, 1] * 30, "died": [1, 0] * 8 + [0] * 44})
    done = review(data, Plan(outcome="died", exposures=["arm"], measure="risk_difference"))
    assert "influential_clusters" not in {finding.rule for finding in done.findings}


@pytest.mark.parametrize("fields", [{"time": "time"}, {"family": "poisson"}, {"family": "linear", "event": None}])
def test_cases_and_controls_give_only_an_odds_ratio(fields):
    plan = Plan(outcome="status", event=1, exposures=["trt"], sampling="case_control").but(**fields)
    card = found(review(frame("veteran"), plan), "sampled_by_outcome")
    mended = review(frame("veteran"), card.remedies[0].applied(plan, "Advised"))
    assert card.level.is_alarm and mended.answer.effect.name == "odds ratio"
    assert "sampled_by_outcome" not in {finding.rule for finding in mended.findings}


@pytest.mark.parametrize(("exposure", "is_in_doubt"), [("low", False), ("lwt", True)])
def test_another_outcome_of_cases_and_controls_is_in_doubt_unless_it_may_compare_them(exposure, is_in_doubt):
    done = review(
        frame("birth_weight"), Plan(outcome="age", family="linear", exposures=[exposure], sampling="case_control")
    )
    assert bool(found(done, "sampled_by_outcome").doubt) == is_in_doubt


def test_cuts_that_differ_widely_on_weak_evidence_are_not_green():
    counts = {0: [74, 4, 15, 12, 8, 1, 2], 1: [95, 16, 3, 2, 1, 0, 0]}  # throat pain in the licorice trial
    rows = [(arm, grade) for arm, each in counts.items() for grade, n in enumerate(each) for _ in range(n)]
    plan = Plan(outcome="pain", family="ordinal", exposures=["arm"], sampling="trial", row_is="patient")
    done = review(pd.DataFrame(rows, columns=["arm", "pain"]), plan.but(measured_later=[]))
    card = found(done, "proportional_odds")
    assert 0.005 < card.p < 0.05 and [doubt.finding for doubt in done.verdict.doubts] == [card.id]


def test_a_prediction_model_that_is_short_of_patients_is_not_green():
    plan = Plan(outcome="low", event=1, covariates=["lwt", "smoke", "ht"], purpose="prediction")
    done = review(frame("birth_weight"), plan)
    assert found(done, "prediction_size").id in [doubt.finding for doubt in done.verdict.doubts]


@pytest.mark.parametrize("few", [6, 30])
def test_a_robust_interval_that_is_narrower_than_welchs_is_not_green(few):
    rng = np.random.default_rng(0)
    small, large = rng.normal(0, 10, few), rng.normal(0, 1, 80)
    data = pd.DataFrame({"y": [*small, *large], "ill": [1] * few + [0] * 80})
    done = review(data, Plan(outcome="y", exposures=["ill"], errors="robust"))
    (own,), welch = done.answer.estimates, ttest_ind(small, large, equal_var=False).confidence_interval()
    factor = (welch.high - welch.low) / (own.ci_high - own.ci_low)
    doubts = " ".join(finding.doubt for finding in done.findings if finding.rule == "uneven_spread")
    assert (f"about {factor - 1:.0%} wider" in doubts) if few == 6 else (factor < 1.1 and not doubts)


def test_hospitals_with_long_codes_keep_the_verdict_provisional():
    rng = np.random.default_rng(0)
    hospital = rng.permutation(np.arange(40).repeat(rng.integers(3, 90, 40)))
    data = pd.DataFrame({"code": np.r_[30001:30037, 32000:32004][hospital], "arm": rng.integers(2, size=len(hospital))})
    data["y"] = rng.normal(size=len(data)) + rng.normal(size=40)[hospital] * data["arm"]
    done = review(data, Plan(outcome="y", exposures=["arm"], row_is="patient"))
    (card,) = (each for each in done.findings if "may be a centre" in each.title)
    assert card.doubted and card.variables == ("code",)


@pytest.mark.parametrize("others", [[], ["prior"]])
def test_a_stratum_can_be_the_strongest_confounder(others):
    plan = Plan(outcome="status", event=1, time="time", exposures=["trt"], covariates=["age"], strata=others)
    crude, done = (review(frame("veteran"), each) for each in (plan, plan.but(strata=["celltype", *others])))
    move = abs(
        np.diff([as_log_risk_ratio(each.answer.estimates[0].estimate, "common hazard") for each in (crude, done)])
    )
    strongest = done.evidence.get(Confounding).strongest
    assert (strongest.variable, strongest.strength) == ("celltype", pytest.approx(e_value(move[0])))


def test_robust_errors_do_not_pass_an_interaction_in_a_small_table_for_noise():
    # Coronary deaths in the British doctors' study, by ten years of age.
    deaths = [2, 12, 28, 28, 31, 32, 104, 206, 186, 102]
    years = [18790, 10673, 5710, 2585, 1462, 52407, 43248, 28612, 12663, 5317]
    data = pd.DataFrame({"deaths": deaths, "years": years, "smoke": [0] * 5 + [1] * 5, "age": [*"abcde"] * 2})
    plan = Plan(outcome="deaths", family="poisson", time="years", exposures=["smoke"], covariates=["age"])
    assert found(review(data, plan.but(row_is="group", errors="robust")), "dispersion").doubt


def test_a_row_that_spoils_the_score_of_a_prediction_is_named():
    plan = Plan(outcome="death", event=1, time="futime", covariates=["age", "creat"], purpose="prediction")
    cards = [each for each in review(frame("mgus2"), plan).findings if each.title == "One row is predicted very badly"]
    assert [frame("mgus2")["creat"].iloc[card.rows[0] - 1] for card in cards] == [22]


def test_patients_with_many_events_make_no_drift():
    data, drifts = frame("cgd"), 0
    plan = Plan(outcome="status", event=1, time="tstop", entry="tstart", exposures=["treat"], patient="id")
    for seed in range(60):
        days = pd.to_timedelta(np.random.default_rng(seed).integers(300, size=200)[data["id"]], "D")
        done = review(data.assign(joined=pd.Timestamp("1989-01-01") + days), plan.but(row_is="interval"))
        drifts += any("drifts with" in finding.title for finding in done.findings)
    assert drifts <= 6


def test_gee_is_in_doubt_where_a_few_of_many_clusters_carry_the_interval():
    def is_doubted(heaviest):
        rng, patient = np.random.default_rng(1), np.arange(60).repeat(4)
        size = np.r_[heaviest, heaviest, heaviest, np.ones(57)] * rng.gamma(8, 1 / 8, 60)
        data = pd.DataFrame({"id": patient, "arm": patient % 2, "weeks": size[patient].round(0).clip(1)})
        data["y"] = rng.poisson(4 * data["weeks"] * rng.gamma(4, 1 / 4, 60)[patient])
        plan = Plan(outcome="y", family="poisson", time="weeks", exposures=["arm"], cluster="id")
        return bool(found(review(data, plan.but(correlation="exchangeable")), "few_clusters").doubted)

    assert is_doubted(100) and not is_doubted(1)
