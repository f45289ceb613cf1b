"""A paper describes what its rows and its outcome really are."""

import pandas as pd
import pytest
from shared_studies import frame
from shown import text
from wizard.screen import Screen

from modelreview import Plan, ReviewError, review
from modelreview.advice import Level
from modelreview.checks.dispersion import Dispersion
from modelreview.checks.positivity import Positivity
from modelreview.report.paper import paper_blocks
from modelreview.report.paper.table_one import table_one
from modelreview.report.steps.model import model_blocks

# Doll and Hill's British doctors.
DOCTORS = pd.DataFrame(
    {
        "age": [40, 50, 60, 70, 80] * 2,
        "smoke": [0] * 5 + [1] * 5,
        "time": [18790, 10673, 5710, 2585, 1462, 52407, 43248, 28612, 12663, 5317],
        "deaths": [2, 12, 28, 28, 31, 32, 104, 206, 186, 102],
    }
)
RATES = Plan(
    outcome="deaths",
    exposures=["smoke"],
    covariates=["age"],
    categorical=["age"],
    family="poisson",
    time="time",
    units={"time": "years"},
    row_is="group",
)
LOW = Plan(outcome="low", exposures=["smoke"], covariates=["age"], repeated=False)


def paper(data, plan):
    return text(paper_blocks(review(data, plan)))


def test_table_one_of_a_table_of_rates_describes_person_time():
    grid = table_one(review(DOCTORS, RATES))
    assert grid.headers[1] == "Total (181,467 person-years)"
    assert grid.rows[0][0] == "Age, person-years (%)" and float(grid.rows[0][-1]) > 0.2
    assert grid.rows[1][2:4] == (f"18,790 ({100 * 18790 / 39220:.1f})", f"52,407 ({100 * 52407 / 142247:.1f})")


def test_an_amount_is_averaged_over_person_time():
    data = DOCTORS.assign(age=DOCTORS["age"] + DOCTORS["smoke"])
    (line,) = table_one(review(data, RATES.but(categorical=[]))).rows
    assert line[1].startswith(f"{data['age'] @ data['time'] / data['time'].sum():.1f} (")


def test_the_cells_of_such_a_table_have_no_propensity():
    assert review(DOCTORS, RATES).evidence.get(Positivity) is None
    with pytest.raises(ReviewError, match="these rows are groups"):
        review(DOCTORS, RATES.but(adjustment="ipw"))


def test_a_risk_ratio_by_poisson_regression_is_of_events():
    plan = LOW.but(family="poisson", errors="robust")
    written = paper(frame("birth_weight"), plan)
    assert "40.5% (30 of 74)" in written and "overdispers" not in written
    assert review(frame("birth_weight"), plan.but(errors="classical")).evidence.get(Dispersion)


def test_and_its_event_is_asked_for():
    data = frame("birth_weight").assign(low=lambda d: d["low"].map({0: "Usual", 1: "Light"}))
    screen = Screen().upload(data).ask("low", "smoke")
    screen.work.answer(family="poisson")
    assert screen.choose("Which value", "Light").work.analysis.review.fit.design.outcome.events == 59


@pytest.mark.parametrize(("rows", "level"), [("group", Level.NOTE), ("patient", Level.FIX)])
def test_a_changing_exposure_gets_advice_that_counts_can_follow(rows, level):
    done = review(DOCTORS, RATES.but(exposure_varies=True, row_is=rows))
    (found,) = (f for f in done.findings if f.rule == "follow_up_structure")
    assert found.level is level and "Choose a follow-up time" not in found.do
    assert ("exposure of the moment" in done.verdict.text) == (level is Level.NOTE)


@pytest.mark.parametrize(("ids", "level"), [([*range(5)] * 2, Level.NOTE), ([1, 1, 2, 2, 2, 3, 3, 4, 4, 4], Level.FIX)])
def test_time_was_not_divided_if_no_patient_has_both_exposures(ids, level):
    plan = RATES.but(exposure_varies=True, row_is="visit", repeated=True, patient="id")
    found = [f.level for f in review(DOCTORS.assign(id=ids), plan).findings if f.rule == "follow_up_structure"]
    assert found == [level]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"measure": "risk_ratio"}, "prevalence ratio"),
        ({"measure": "risk_difference"}, "prevalence difference"),
        ({"family": "poisson"}, "prevalence ratio"),
        ({}, "odds ratio"),
    ],
)
def test_a_prevalence_changes_the_words_and_no_number(fields, name):
    data, plan = frame("birth_weight").assign(w=lambda d: 1 + d["age"] % 3), LOW.but(weights="w", **fields)
    as_risk, done = review(data, plan), review(data, plan.but(prevalence=True))
    written = text(paper_blocks(done))
    assert done.answer.effect.name == name and done.answer.estimates == as_risk.answer.estimates
    assert "The weighted prevalence of low was" in written and "risk of low" not in written.lower()
    assert "with t-based 95% confidence intervals" in written  # a survey's intervals use t, whatever the measure


def test_there_is_no_prevalence_with_follow_up_or_among_cases_and_controls():
    assert {LOW.but(prevalence=True, **f).risk_name for f in ({"time": "t"}, {"sampling": "case_control"})} == {"risk"}


def test_the_paper_has_the_e_value_of_every_comparison():
    done = review(DOCTORS, RATES.but(exposures=["age"], covariates=["smoke"]))
    (said,) = (finding.paper for finding in done.findings if finding.topic == "confounding")
    assert len(done.fit.contrasts) == 4 and all(contrast.phrase in said for contrast in done.fit.contrasts)


def test_case_is_no_name_for_an_event():
    data = frame("infert").assign(case=lambda d: d["case"].map({0: "Control", 1: "Case"}))
    plan = Plan(outcome="case", event="Case", exposures=["spontaneous"], matched="stratum", sampling="matched")
    assert "The outcome was [name the event that is recorded as “Case”" in paper(data, plan)
    assert text(model_blocks(review(data, plan))).count("Absolute risks are not shown") == 1


def test_a_curve_that_passes_for_overdispersion_takes_the_alarm():
    done = review(DOCTORS, RATES.but(categorical=[]))
    assert [(card.rule, card.variables) for card in done.cards if card.level.is_alarm] == [("curvature", ("age",))]
    assert "denominator" not in [card.rule for card in done.cards]  # its log stands in for the curve, and gives 0.18
    assert all(refit.estimates[0].estimate > 0 for refit in done.stress_tests)
