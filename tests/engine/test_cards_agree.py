"""What a card or a table says agrees with what stands beside it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from shared_studies import frame

from modelreview import Plan, review
from modelreview.report.paper.outcomes import observed

PLAN = Plan(outcome="y", exposures=["arm"], row_is="patient", sampling="cohort", selection="prespecified")


def arms(n=20):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"arm": np.repeat([0, 1], n), "y": rng.normal(0, 1, 2 * n).round(2)})


def rules_of(result):
    return {finding.rule: finding for finding in result.findings}


def test_a_range_holds_every_estimate_as_it_is_printed():
    answer = review(arms(), PLAN).answer

    def around(value, margin):
        return replace(answer.estimates[0], estimate=value, ci_low=value - margin, ci_high=value + margin)

    estimates = [around(-0.11, 0.8), around(0.246, 0.8), around(0.249, 1.2)]
    assert [answer.value(each) for each in estimates] == ["−0.11", "0.25", "0.2"]
    assert [answer.value(each) for each in answer.extremes(estimates)] == ["−0.11", "0.25"]


def test_serial_numbers_that_start_again_in_each_arm_are_left_out_together_only_if_they_may_be_patients():
    data = arms().assign(number=[*range(1, 21)] * 2)
    assert "influential_patients" not in rules_of(review(data, PLAN))
    assert "influential_patients" in rules_of(review(data, PLAN.but(row_is=None, repeated=None)))


def test_spread_that_follows_a_covariate_is_not_shown_by_halves_that_are_alike():
    rng, n = np.random.default_rng(0), 300
    data = pd.DataFrame({"x": rng.normal(0, 1, n), "z": rng.uniform(1, 4, n)})
    data["y"] = 5 * data["x"] + rng.normal(0, data["z"])
    data = pd.concat([data.assign(arm=0), data.assign(arm=1, y=data["y"] + 1)], ignore_index=True)
    finding = rules_of(review(data, PLAN.but(covariates=["x", "z"])))["uneven_spread"]
    assert finding.level.is_raised and "varies with the model's variables" in finding.saw


def test_firth_is_no_remedy_for_a_predictor_made_from_the_outcome():
    data = frame("birth_weight").assign(low=lambda d: (d["bwt"] < 2500) * 1)
    found = rules_of(review(data, Plan(outcome="low", event=1, exposures=["smoke"], covariates=["bwt"])))
    assert found["separation"].is_part_of(found["outcome_in_predictor"]) and not found["separation"].remedies


def test_a_mean_that_is_not_given_is_explained():
    notes = [observed(review(arms().iloc[first:], PLAN)).note for first in (0, 17)]
    assert ["fewer than 5" in note for note in notes] == [False, True]
