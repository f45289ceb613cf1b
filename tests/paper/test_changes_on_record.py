"""What the paper says of a change to the model stays true, whatever is decided with it or after it."""

import pandas as pd
import pytest
from shared_studies import BIRTHS, LOW, frame

from modelreview import Plan, review
from modelreview.advice import Remedy
from modelreview.cohort.naming import Naming
from modelreview.decisions import Derive
from modelreview.tables import read
from modelreview.ui.changes import summary


def on_record(plan):
    return [entry.text(public=True) for entry in review(frame("birth_weight"), plan).cohort.record]


@pytest.mark.parametrize("reason", ["Clinical judgement", "The file did not hold it"])
def test_a_listed_reason_reaches_the_paper_for_both_a_recipe_and_its_change(reason):
    made = Derive(name="kg", formula="[bwt] / 1000")
    texts = on_record(Remedy("", "used kilograms", {"outcome": "kg"}, makes=made).applied(BIRTHS, reason))
    assert [text.endswith(f"Reason: {reason}.") for text in texts] == [True, True]


def test_only_a_change_that_was_overridden_is_called_superseded():
    plan = LOW.changing("used Firth's method", {"penalty": "firth"}, "Clinical judgement")
    for name in ("ptl", "ftv"):
        plan = plan.changing(f"added {name}", {"covariates": (*plan.current().covariates, name)}, "Clinical judgement")
    plan = plan.changing("used no penalty", {"penalty": None}, "Clinical judgement")
    assert ["superseded" in text for text in on_record(plan)] == [True, False, False, False]


def test_a_change_of_measure_reads_alike_for_a_risk_and_a_prevalence():
    table = read(frame("birth_weight"))
    said = {summary(table, plan, plan.but(measure="risk_ratio")) for plan in (LOW, LOW.but(prevalence=True))}
    assert said == {"gave the ratio of proportions as the answer"}


def test_stages_and_lengths_of_follow_up_are_each_worded_one_way():
    stages = ["I", "IIb", "III", "IV"]
    table = read(pd.DataFrame({"stage": stages, "Time (months)": [1, 2, 3, 4], "died": [0, 1, 0, 1]}))
    naming = Naming(table, Plan(outcome="died", time="Time (months)", exposures=["stage"]))
    assert [naming.group("stage", stage) for stage in stages] == [f"patients with stage = {s}" for s in stages]
    assert [naming.time(72), naming.time(78)] == ["72 months", "78 months"]
