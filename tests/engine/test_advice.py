"""How findings follow the question, the user's decisions and each other."""

import numpy as np
import pandas as pd
import pytest
from shared_studies import BIRTHS, LOW, SEIZURES, VETERANS, alarms, found, frame

from modelreview import Plan, review
from modelreview.decisions import RowDecision


def slipped(row, column="bwt"):
    data = frame("birth_weight")
    data.loc[row - 1, column] *= 10
    return data


def test_a_tenfold_slip_in_any_birth_weight_is_named():
    missed = [
        row
        for row in range(1, 190)
        if not any(f.level.is_alarm and f.rows == (row,) for f in review(slipped(row), BIRTHS).findings)
    ]
    assert missed == []


def test_one_cause_gets_one_card():
    result = review(slipped(60), BIRTHS)
    assert alarms(result) == ["suspect_values"]
    assert found(result, "normality").is_part_of(found(result, "suspect_values"))
    assert found(result, "normality").title in found(result, "suspect_values").explains


def test_a_confirmed_row_stays_in_and_becomes_a_note_with_both_results():
    result = review(slipped(60), BIRTHS.deciding(RowDecision(row=60, status="confirmed")))
    finding = found(result, "suspect_values")
    assert (result.fit.design.size, alarms(result), finding.level) == (189, [], "note")
    assert finding.refits[0].rows_used == 188


def test_a_correction_restores_the_answer_and_the_first_plan_stays_in_view():
    fix = RowDecision(row=60, status="corrected", column="bwt", value=3225, reason="notes", after_results=True)
    result = review(slipped(60), BIRTHS.deciding(fix))
    assert result.fit.answers[0].estimate == pytest.approx(-360.708093)
    assert alarms(result.first_planned) == ["suspect_values"]


def test_overlap_matters_only_when_the_exposure_is_involved():
    data = frame("birth_weight").assign(kg=lambda d: (d["lwt"] * 0.4536).round())
    outside = found(review(data, BIRTHS.but(covariates=["lwt", "kg"])), "overlapping_terms")
    inside = found(review(data, BIRTHS.but(exposures=["lwt"], covariates=["smoke", "kg"])), "overlapping_terms")
    assert (outside.level, inside.level) == ("note", "check")
    assert outside.variables == inside.variables == ("lwt", "kg")
    assert outside.do.startswith("Nothing needs dropping")


@pytest.mark.parametrize("made", [lambda d: d["age"] ** 2, lambda d: np.log(d["age"]), lambda d: d["age"] * d["lwt"]])
def test_a_column_made_from_others_is_no_overlap(made):
    result = review(frame("birth_weight").assign(made=made), BIRTHS.but(covariates=["age", "lwt", "made"]))
    assert {f.level for f in result.findings if f.topic == "collinearity"} == {"clear"}


def test_the_coefficient_beside_a_hand_made_square_is_not_passed_off_as_the_effect():
    data = frame("birth_weight").assign(square=lambda d: d["age"] ** 2)
    result = review(data, Plan(outcome="bwt", exposures=["age"], covariates=["square"]))
    assert [(f.topic, f.remedies[0].fields["transforms"]) for f in result.cards if f.level.is_alarm] == [
        ("curvature", {"age": "spline"})
    ]


@pytest.mark.parametrize(
    ("purpose", "instead"), [("effect", "diagram"), ("prediction", "penalty"), ("exploration", "exploratory")]
)
def test_the_alternative_to_stepwise_follows_the_purpose(purpose, instead):
    assert (
        instead
        in found(review(frame("birth_weight"), BIRTHS.but(selection="stepwise", purpose=purpose)), "selection").do
    )


def line(rows=80, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"x": rng.normal(10, 2, rows), "z": rng.normal(size=rows)})
    return data.assign(y=50 + 2 * data["x"] + rng.normal(0, 5, rows)), Plan(
        outcome="y", exposures=["x"], covariates=["z"]
    )


def test_rows_that_mask_each_other_are_found_together():
    data, plan = line()
    data.loc[:3, "x"] = [19.5, 20, 20.2, 20.6]
    data.loc[:3, "y"] = [60, 63, 61, 62]
    assert found(review(data, plan), "influential_rows").rows == (1, 2, 3, 4)


def test_leverage_alone_is_harmless():
    data, plan = line()
    data.loc[0, ["x", "y"]] = [21, 92]
    assert alarms(review(data, plan)) == []


def test_a_curve_is_not_blamed_on_the_rows_at_its_end():
    data, plan = line(300)
    data["x"] = np.exp((data["x"] - 8) / 2)
    assert alarms(review(data.assign(y=data["y"] * 1.5), plan)) == ["curvature"]


def test_robust_errors_are_not_offered_while_a_value_is_suspect():
    data = frame("seizures").astype({"age": float})
    data.loc[:2, "age"] = 999
    finding = found(review(data, SEIZURES), "dispersion")
    assert finding.level.is_alarm and not finding.remedies and finding.do.startswith("First settle")


def test_a_repeating_id_is_found_from_its_values():
    data = frame("seizure_visits").rename(columns={"subject": "q"})
    finding = found(review(data, SEIZURES.but(family="negbin")), "repeated_rows")
    assert (finding.level, finding.variables) == ("fix", ("q",))


def test_a_drift_is_looked_for_along_dates_and_not_along_the_file():
    data, plan = line(400)
    data["y"] += np.linspace(-9, 9, 400)
    assert found(review(data, plan), "repeated_rows").level == "unchecked"
    data["seen"] = pd.date_range("2020-01-01", periods=400)
    assert found(review(data, plan), "repeated_rows").variables == ("seen",)


@pytest.mark.parametrize("family", ["logistic", "poisson", "negbin", "cox"])
def test_an_empty_cell_is_separation_in_every_family(family):
    data = frame("veteran").assign(status=lambda d: d["status"] * (d["trt"] == 1))
    result = review(data, VETERANS.but(family=family, time="time" if family == "cox" else None))
    finding = found(result, "separation")
    assert (finding.level, finding.variables) == ("fix", ("trt",))
    assert "0 events in 68 rows" in finding.saw
    assert result.to_dict()["answers"][0]["estimate"] is None
    assert found(result, "influential_rows").level == "unchecked"


def test_of_many_categories_only_the_separated_are_named():
    events = {"a": 5, "b": 0, "c": 12, "d": 6, "e": 7}
    data = pd.DataFrame([{"job": job, "died": int(row < n)} for job, n in events.items() for row in range(12)])
    saw = found(review(data, Plan(outcome="died", exposures=["job"])), "separation").saw
    assert "have 0 events in 12 rows where job is b; 12 events in 12 rows where job is c. " in saw


def test_separation_by_a_sum_of_two_numbers_is_found_and_a_near_miss_is_not():
    data, plan = line(60)
    data["y"] = (data["x"] + 2 * data["z"] > 10).astype(int)
    assert found(review(data, plan), "separation").variables == ("x", "z")
    data.loc[(data["x"] + 2 * data["z"]).idxmax(), "y"] = 0
    assert found(review(data, plan), "separation").level == "clear"


def test_a_third_status_raises_competing_risks():
    data = frame("veteran").assign(status=lambda d: d["status"].mask(d.index % 7 == 0, 2))
    assert found(review(data, VETERANS.but(event=1)), "competing_events").title == "There may be competing risks"


def test_under_ten_clusters_the_remedy_is_a_model_that_allows_for_them():
    finding = found(review(frame("birth_weight"), BIRTHS.but(cluster="ftv")), "few_clusters")
    assert finding.level == "fix" and finding.remedies[0].fields["correlation"] == "random_intercept"


def test_six_rows_prove_nothing():
    data = pd.DataFrame({"x": [-1, -1, 0, 0, 1, 1], "y": [-5, 3, -2, 2, -3, 5]})
    result = review(data, Plan(outcome="y", exposures=["x"], family="linear"))
    assert {found(result, rule).level for rule in ("normality", "curvature")} == {"unchecked"}
    assert found(result, "uneven_spread").doubted


def test_a_stated_important_difference_replaces_the_tenth():
    plan = BIRTHS.but(covariates=["age"], arrows=[("race", "smoke"), ("race", "bwt")])
    levels = [
        found(review(frame("birth_weight"), plan.but(important_difference=d)), "adjustment").level for d in (100, 300)
    ]
    assert levels == ["check", "note"]  # the shift is 148 g


def test_no_absolute_risks_for_case_control_data():
    checks = [
        review(frame("birth_weight"), LOW.but(sampling=s)).to_dict()["checks"] for s in ("cohort", "case_control")
    ]
    assert ["risks" in found for found in checks] == [True, False]


def test_a_sandwich_never_narrows_a_firth_interval():
    data = frame("birth_weight").assign(low=lambda d: d["low"] * (1 - d["ht"]))
    plan = Plan(outcome="low", exposures=["ht"], covariates=["age"], penalty="firth")
    plain, robust = (review(data, plan.but(errors=errors)).fit.answers[0] for errors in ("classical", "robust"))
    assert robust.ci_low <= plain.ci_low + 1e-9 and robust.ci_high >= plain.ci_high - 1e-9


def test_one_event_or_none_over_person_time_is_not_called_overdispersed():
    result = review(frame("veteran"), VETERANS.but(family="poisson"))
    assert found(result, "dispersion").level in ("clear", "note")


def test_an_exposure_confined_to_one_cluster_is_an_alarm():
    data = frame("birth_weight").assign(ward=lambda d: d.index % 40, smoke=lambda d: (d["ward"] == 0) * 1)
    assert found(review(data, BIRTHS.but(cluster="ward")), "few_clusters").level == "fix"


def test_follow_up_time_as_a_covariate_is_a_leak():
    data = frame("veteran").assign(months=lambda d: d["time"] // 30)
    assert "outcome_in_predictor" in alarms(review(data, VETERANS.but(covariates=["months"])))


def test_what_a_rule_works_out_is_among_the_checks():
    data = frame("birth_weight").assign(bwt=lambda d: d["bwt"] + 8 * (d["age"] - 25) ** 2)
    result = review(data, BIRTHS)
    (curve,) = (each["curve"] for each in result.to_dict()["checks"]["follow_ups"] if each["rule"] == "curvature")
    gain = 1 - curve["curved_error"] / curve["straight_error"]
    assert curve["variable"] == "age" and f"error {gain:.0%} lower" in found(result, "curvature").saw


def test_a_firth_limit_that_cannot_be_found_is_withheld(monkeypatch):
    def fail(*given, **named):
        raise np.linalg.LinAlgError

    monkeypatch.setattr("firthmodels.FirthLogisticRegression.conf_int", fail)
    (answer,) = review(frame("birth_weight"), LOW.but(penalty="firth")).to_dict()["answers"]
    assert answer["estimate"] > 0 and answer["p"] < 0.05 and answer["ci_low"] is answer["ci_high"] is None
