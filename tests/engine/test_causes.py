"""The advice names the cause that survives, describes it truly, and withholds green while a refit is in doubt."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rule_cases import CASES
from scipy.special import expit, ndtri
from shared_studies import alarms, found
from shown import example, figures, records

from modelreview import Plan, review
from modelreview.decisions import RowDecision
from modelreview.model.variations import WithInteraction, WithoutTerms
from modelreview.report.answer.scale import cell
from modelreview.report.steps.diagnostics import diagnostics_blocks

STATED = {
    "selection": "prespecified",
    "repeated": False,
    "sampling": "cohort",
    "measured_later": [],
    "family": "linear",
}


def reviewed(data, **fields):
    outcome, exposure, *covariates = data
    plan = Plan(outcome=outcome, exposures=[exposure], covariates=covariates, **STATED | fields)
    return review(pd.DataFrame(data), plan)


def bell(rows):
    """Normal scores, with no chance in their mean, spread or shape."""
    return ndtri((np.arange(rows) + 0.5) / rows)


def noise(rows, seed=0):
    return np.random.default_rng(seed).permutation(bell(rows))


def in_doubt(result):
    assert result.verdict.kind == "provisional"
    (card,) = (card for card in result.cards if card.id in [doubt.finding for doubt in result.verdict.doubts])
    return card


def remedied(result, card):
    return review(result.table, result.plan.changing(card.remedies[0].summary, card.remedies[0].fields, "advised"))


def two_arms(small, large, ratio):
    return {"y": np.r_[ratio * bell(small), bell(large)], "arm": np.repeat([1, 0], [small, large])}


def test_a_wider_robust_interval_is_in_doubt_whatever_the_test_says():
    result = reviewed(two_arms(8, 40, 1.5))
    card = in_doubt(result)
    assert card.title == "The interval may be too narrow"
    assert remedied(result, card).verdict.kind == "held"


def test_a_narrower_robust_interval_is_no_doubt():
    result = reviewed(two_arms(8, 40, 0.5))
    assert (result.verdict.kind, found(result, "uneven_spread").level) == ("held", "note")


def test_extra_variation_in_a_few_counts_is_in_doubt():
    counts = [0, 1, 1, 1, 2, 3, 3, 4, 5, 6, 7, 7]
    result = reviewed({"y": counts * 2, "arm": np.repeat([0, 1], 12)}, family="poisson")
    card = in_doubt(result)
    assert card.rule == "dispersion"
    assert remedied(result, card).verdict.kind == "held"


def bent_confounder(bend):
    age = bell(120)
    arm = (age**2 + noise(120, 1) > 1) * 1
    return {"y": bend * age**2 + np.tile([1, -1, -1, 1], 30), "arm": arm, "age": age}


def test_a_faint_curve_that_shifts_the_answer_is_in_doubt():
    results = [reviewed(bent_confounder(bend)) for bend in np.arange(0, 0.4, 0.02)]
    faint = [result for result in results if 0.05 < found(result, "curvature").p < 0.1]
    assert faint and results[0].verdict.kind == "held" and alarms(results[-1]) == ["curvature"]
    assert remedied(faint[0], in_doubt(faint[0])).verdict.kind == "held"


def test_in_a_trial_a_baseline_curve_is_chance():
    age = np.exp(bell(200) / 2)
    data = {"y": 8 * np.log(age) + noise(200), "arm": np.arange(200) % 2, "age": age}
    assert alarms(reviewed(data)) == ["curvature"]
    assert reviewed(data, sampling="trial").verdict.kind == "held"


def test_a_confirmed_row_that_the_answer_leans_on_keeps_the_verdict_provisional():
    data = two_arms(30, 30, 1)
    data["y"][0] = 9
    result = reviewed(data, decisions=[RowDecision(row=1, status="confirmed")])
    assert result.verdict.kind == "provisional"
    assert found(result, "influential_rows").doubted.rows_used == 59


def test_one_ordinary_row_with_a_long_pull_is_in_doubt():
    x = np.r_[bell(29), 3.5]
    result = reviewed({"y": np.r_[np.tile([1, -1], 15)[:29], 2.0], "x": x})
    card = found(result, "influential_rows")
    assert (card.level, card.rows, bool(card.doubted)) == ("note", (30,), True)
    assert card.changes.startswith("Yes.")


def test_the_tail_of_a_skewed_outcome_is_no_alarm_but_a_value_beyond_it_is():
    def with_highest(value):
        return reviewed({"y": np.r_[value, np.exp(0.35 * noise(99))], "arm": np.arange(100) % 2})

    assert found(with_highest(3.8), "influential_rows").level == "note"
    assert any(card.level.is_alarm and card.rows == (1,) for card in with_highest(9).cards)


@pytest.mark.parametrize("curved", ["waist", "bmi"])
def test_of_two_correlated_numbers_the_one_that_bends_is_named(curved):
    rng = np.random.default_rng(0)
    numbers = {"bmi": rng.normal(size=1500)}
    numbers = {"waist": 0.85 * numbers["bmi"] + 0.5 * rng.normal(size=1500), **numbers}
    died = rng.binomial(1, expit(0.6 * numbers[curved] ** 2 + 0.2 * numbers["waist"] - 1))
    result = reviewed({"died": died, **numbers}, family="logistic")
    (card,) = (card for card in result.cards if card.level.is_alarm)
    assert (card.topic, card.variables) == ("curvature", (curved,))
    assert alarms(remedied(result, card)) == []


def test_an_interaction_does_not_pass_for_a_curve():
    x = bell(600)
    z = 0.6 * x + 0.8 * noise(600)
    assert alarms(reviewed({"y": 0.2 * x + x * z + noise(600, 1), "x": x, "z": z})) == ["interaction"]


def test_a_curve_on_weak_evidence_takes_the_alarm_of_the_row_at_its_end():
    x = np.r_[np.exp(0.7 * bell(199)), 20]
    result = reviewed({"y": 0.8 * np.log(x) + 1.6 * np.tile([1, -1, -1, 1], 50), "x": x})
    (card,) = (card for card in result.cards if card.level.is_alarm)
    assert (card.rule, card.rows) == ("curvature", ())
    assert found(result, "influential_rows").is_part_of(card)


def test_rows_that_stand_apart_in_the_exposure_are_not_taken_for_a_curve():
    x, y = np.r_[5.4, 5.5, 5.6, 5.7, bell(76)], np.r_[3.2, 2, 3.6, 2.4, np.tile([1, -1, -1, 1], 19)]
    (card,) = (card for card in reviewed({"y": y, "x": x}).cards if card.level.is_alarm)
    assert (card.rule, card.rows) == ("influential_rows", (1, 2, 3, 4))


def test_a_few_extreme_values_do_not_make_an_interaction():
    marker, arm = np.r_[np.exp(bell(196) / 2), 14, 15, 16, 17], np.arange(200) % 2
    y = np.r_[noise(196), -3, 3, -3, 3]
    result = reviewed({"y": y, "arm": arm, "marker": marker})
    assert result.to_dict()["checks"]["interaction"]["modifiers"][0]["corrected_p"] < 0.001
    assert found(result, "interaction").p > 0.005


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (lambda x: np.abs(np.log(x / 0.7)), "falls and then rises again"),
        (lambda x: -np.abs(np.log(x / 1.6)), "rises and then falls again"),
        (lambda x: np.minimum(x, 1), "rises and then levels off"),
        (lambda x: -np.minimum(x, 1), "falls and then levels off"),
        (lambda x: np.sqrt(x), "rises quickly at first, and then more slowly"),
        (lambda x: x**2, "turns upward at the highest values"),
    ],
)
def test_the_shape_of_a_skewed_number_is_described_as_it_is(shape, words):
    x = np.exp(bell(500) / 2)
    assert f"y {words}." in found(reviewed({"y": shape(x) + 0.1 * noise(500), "x": x}), "curvature").saw


def test_a_wave_is_not_called_a_u():
    x = np.linspace(-2, 2, 300)
    assert "more than once" in found(reviewed({"y": x**3 - 3 * x + noise(300), "x": x}), "curvature").saw


def test_a_row_that_shifts_the_answer_is_drawn_outside_the_band():
    result = example("altered")
    chart = figures(diagnostics_blocks(result))["dfbetas"]
    (band,) = {(point["y"], point["y2"]) for point in records(chart, having="y2")}
    without = found(result, "suspect_values").refits[0]
    assert result.answer.shifts(without) != (band[0] < without.estimates[0].estimate < band[1])


def test_the_refit_with_a_curved_exposure_is_the_slope_between_its_quartiles():
    x = bell(300)
    result = reviewed({"y": x + 0.3 * x**2 + 0.1 * noise(300), "x": x}, steps={"x": 1})
    assert found(result, "curvature").refits[0].estimates[0].estimate == pytest.approx(1, abs=0.05)


def test_a_u_shaped_exposure_is_compared_at_each_end():
    x = bell(1000)
    result = reviewed({"y": x**2 + 0.01 * noise(1000), "x": x}, transforms={"x": "quadratic"})
    height = ndtri(0.9) ** 2
    assert [each.estimate for each in result.answer.estimates] == pytest.approx([0, height, height], abs=0.01)
    assert "already allows for no effect" not in found(result, "confounding").saw


def test_a_u_shape_that_a_covariate_makes_is_not_green():
    x = bell(2000)
    z = 0.8 * x + 0.6 * noise(2000, 1)
    result = reviewed({"y": z**2 + noise(2000, 2), "x": x, "z": z}, transforms={"x": "spline"})
    assert abs(result.answer.estimates[0].estimate) < 0.3 < result.answer.estimates[1].estimate
    assert found(result, "curvature").level.is_alarm and found(result, "curvature").variables == ("z",)


def test_an_overall_figure_outside_the_groups_is_not_called_their_average():
    rng = np.random.default_rng(0)
    arm, z = rng.integers(0, 2, 3000), rng.lognormal(0, 1, 3000).clip(max=6) ** 2 / 6
    result = reviewed({"y": arm * (2 + 0.3 * z) + rng.normal(size=3000), "arm": arm, "z": z})
    assert "lies outside" in found(result, "interaction").changes


@pytest.mark.parametrize(
    "rule", ["influential_rows", "influential_patients", "dispersion", "uneven_spread", "interaction"]
)
def test_a_limitation_gives_a_figure_and_no_row(rule):
    limitation = found(CASES[rule][2](), rule).limitation
    assert re.search(r"95% CI|p [<=]", limitation) and not re.search(r"\brows? \d|\[", limitation)


@pytest.mark.parametrize("logged", ["y", "dose"])
def test_a_stress_test_that_is_refused_does_not_end_the_review(logged):
    rng = np.random.default_rng(0)
    y, dose = np.exp(rng.normal(size=(2, 300)))
    data = pd.DataFrame({"y": y, "arm": np.arange(300) % 2, "dose": dose, "age": noise(300)})
    data.loc[:80, "age"], data.loc[3, logged] = np.nan, 0  # only imputation would bring the zero in
    card = found(reviewed(data, transforms={logged: "log"}), "missing_rows")
    assert card.level.is_alarm
    assert not [remedy for remedy in card.remedies if remedy.fields.get("missing") == "impute"]


def test_an_interaction_leaves_with_its_variable():
    result = reviewed({"y": noise(100), "x": noise(100, 1), "z": noise(100, 2), "w": noise(100, 3)})
    dropped = WithoutTerms(frozenset(["z"]))
    both = result.answer.analysis.under(dropped, WithInteraction(("x", "z")))
    assert both.estimates[0].estimate == pytest.approx(result.answer.analysis.under(dropped).estimates[0].estimate)


def test_a_real_curve_keeps_its_card_while_a_code_for_unknown_bends_another_variable():
    dose, age = noise(600, 1), 60 + 10 * noise(600, 2)
    y = dose + dose**2 + 0.3 * age + noise(600, 3)
    age[:6] = 999
    result = reviewed({"y": y, "dose": dose, "age": age})
    assert [card.variables for card in result.cards if card.rule == "curvature"] == [("dose",)]
    assert {"suspect_values", "curvature"} <= {card.rule for card in result.cards if card.level.is_alarm}


def test_a_ratio_whose_interval_says_nothing_is_not_printed():
    answer = example("birth_weight", outcome="low", family="logistic", covariates=["age"]).answer
    vague = replace(answer.estimates[0], estimate=12.0, ci_low=-1.0, ci_high=25.0)
    assert answer.full(vague) == cell(answer, vague) == "too uncertain to state"


def test_a_number_that_parts_the_outcome_by_itself_is_named_alone():
    dose = noise(200)
    data = {"y": (dose > 0) * 1, "arm": np.arange(200) % 2, "age": noise(200, 1), "dose": dose}
    result = reviewed(data, family="logistic", event=1)
    assert found(result, "separation").variables == ("dose",)
    for remedy in found(result, "separation").remedies:
        assert review(result.table, remedy.applied(result.plan, "Advised")).verdict
