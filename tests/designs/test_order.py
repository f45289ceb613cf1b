"""The order of a column's levels, and the reference that follows from it."""

import numpy as np
import pandas as pd
import pytest

from modelreview import Plan, ReviewError, review

DOSES = ["none", "low", "medium", "high"]
PLAN = Plan(outcome="y", exposures=["dose"], order={"dose": DOSES})


def study(levels=DOSES):
    steps = np.arange(120) % len(levels)
    return pd.DataFrame({"dose": np.array(levels)[steps], "y": steps + np.random.default_rng(0).normal(0, 0.1, 120)})


def comparisons(done):
    return [contrast.comparison for contrast in done.fit.contrasts]


def test_the_first_level_is_the_reference_and_the_others_follow_in_order():
    done = review(study(), PLAN)
    assert comparisons(done) == ["low vs none", "medium vs none", "high vs none"]
    assert [each.estimate for each in done.answer.estimates] == pytest.approx([1, 2, 3], abs=0.1)
    assert comparisons(review(study(), PLAN.but(reference={"dose": "low"})))[0] == "none vs low"


def test_codes_with_an_order_are_categories():
    assert comparisons(review(study([3, 1, 2]), PLAN.but(order={"dose": [3, 1, 2]}))) == ["1 vs 3", "2 vs 3"]


def test_the_order_follows_its_levels_into_a_merge():
    merge = {"kind": "merge", "column": "dose", "levels": ["low", "medium"], "into": "some", "reason": "Few"}
    assert comparisons(review(study(), PLAN.but(decisions=[merge]))) == ["some vs none", "high vs none"]


def test_a_mistyped_level_is_pointed_out_and_one_that_nobody_has_is_not():
    assert review(study(), PLAN.but(order={"dose": ["none", "lwo"]})).cohort.unmatched == (("dose", "lwo"),)
    assert not review(study(), PLAN.but(order={"dose": [*DOSES, "highest"]})).cohort.unmatched
    with pytest.raises(ReviewError, match="'low' twice"):
        review(study(), PLAN.but(order={"dose": ["low", "low"]}))


@pytest.mark.parametrize(
    ("levels", "fields", "first"),
    [
        (["999", "female", "male"], {}, "999 vs female"),
        ([-9, 1, 2], {"categorical": ["dose"]}, "-9 vs 1"),
        ([1, 2], {"value_labels": {"dose": {"1": "Yes", "2": "No"}}}, "Yes vs No"),
        (["don't know", "no", "yes"], {}, "don't know vs no"),
        (["Active", "Placebo"], {}, "Active vs Placebo"),
    ],
)
def test_the_usual_reference_is_neither_yes_nor_unknown(levels, fields, first):
    assert comparisons(review(study(levels), PLAN.but(order={}, **fields)))[0] == first
