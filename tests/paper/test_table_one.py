"""Table 1 and the outcome by group, held to R and to arithmetic."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from shared_studies import frame

from modelreview import Plan, ReviewError, review
from modelreview.examples import EXAMPLES
from modelreview.report.anonymity import anonymous
from modelreview.report.paper.suppression import hidden_levels
from modelreview.report.paper.table_one import table_one
from modelreview.report.paper.tables import estimates

R = json.loads((Path(__file__).parents[1] / "reference" / "table_one.json").read_text())
BIRTHS = EXAMPLES["birth_weight"].plan
AGE, WEIGHT = "Mother's age (years), mean (SD)", "Mother's weight (lb), median (IQR)"


def lines(data, plan, table=table_one):
    grid = table(anonymous(review(data, plan)))
    return {row[0].strip(): row[1:] for row in (grid.headers, *grid.rows)}


def test_standardised_differences_agree_with_r():
    rows = lines(frame("birth_weight"), BIRTHS)
    assert rows["Characteristic"][-1] == "SMD"
    assert (rows[AGE][-1], rows["Race, n (%)"][-1]) == (f"{R['smd_age'][0]:.2f}", f"{R['smd_race'][0]:.2f}")


def test_a_trial_has_no_differences_and_no_outcome():
    rows = lines(frame("birth_weight"), BIRTHS.but(sampling="trial"))
    assert len(rows["Characteristic"]) == 3 and not any("Birth weight" in label for label in rows)


def test_a_survey_has_weighted_summaries_and_plain_counts():
    data = frame("birth_weight").assign(w=lambda d: 1 + d["age"] % 4 * 1.37)
    rows = lines(data, BIRTHS.but(weights="w", sampling="survey"))
    assert rows[AGE][2] == "{:.1f} ({:.1f})".format(*R["age"])
    assert rows[WEIGHT][2] == "{} ({} to {})".format(*R["lwt"])
    assert rows["White"][2] == f"52 ({R['race'][0]:.1f})"


@pytest.mark.parametrize("table", [table_one, estimates])
def test_a_frequency_counts_as_that_many_patients(table):
    data = frame("birth_weight").assign(n=lambda d: 1 + d["age"] % 3)
    plan = BIRTHS.but(outcome="low", family="logistic")
    grouped = lines(data, plan.but(frequency="n", row_is="group"), table)
    assert list(grouped.values())[1:] == list(lines(data.loc[data.index.repeat(data["n"])], plan, table).values())[1:]


def test_overlap_weights_balance_every_covariate_exactly():
    rows = lines(frame("birth_weight"), BIRTHS.but(adjustment="overlap"))
    assert rows[AGE][-2:] == (f"{R['smd_age'][0]:.2f}", "0.00")
    shares = np.array([44 / 115, 52 / 74])
    assert rows["White"][-2:] == (f"{np.ptp(shares) / np.sqrt(np.mean(shares * (1 - shares))):.2f}", "0.00")


def test_any_column_is_described_by_its_recorded_values():
    data = frame("birth_weight")
    data.loc[:19, "preterm"] = np.nan
    known = data["preterm"].dropna()
    rows = lines(data, BIRTHS.but(table_one=["preterm"]))
    assert list(rows)[1:] == ["Any previous premature labour, n (%)", "Missing, n"]
    assert rows["Any previous premature labour, n (%)"][0] == f"{known.sum():.0f} ({100 * known.mean():.1f})"
    assert rows["Missing, n"][0] == "20"
    with pytest.raises(ReviewError, match="no column 'nothing'"):
        review(data, BIRTHS.but(table_one=["nothing"]))


def test_calendar_years_have_no_thousands_mark():
    data = frame("birth_weight").assign(enrolled=lambda d: 1980 + d.index % 21, platelets=lambda d: 1900 + 3 * d.index)
    rows = lines(data, BIRTHS.but(table_one=["enrolled", "platelets"]))
    assert rows["Enrolled, mean (SD)"][0] == "1990.0 (6.1)"
    assert rows["Platelets, mean (SD)"][0].startswith("2,18")


def test_a_column_outside_the_model_is_screened_and_masked():
    data = frame("birth_weight").assign(height=lambda d: 150.0 + d.index % 30, ward=["east", "west", "north"] * 63)
    data.loc[:2, "height"], data.loc[5, "ward"] = 999, "ask Mrs Byron"
    text = str(lines(data, BIRTHS.but(table_one=["height", "ward"])))
    assert "Height [check this column" in text and "Byron" not in text


def test_intervals_are_described_as_each_patient_began():
    first = pd.DataFrame({"id": range(40), "arm": ["a", "b"] * 20, "start": 0, "died": 0})
    first = first.assign(stop=5 + first["id"] % 7, score=10 + first["id"] % 9)
    later = first.assign(
        start=first["stop"], stop=20 + first["id"], died=(first["id"] % 3 > 0) * 1, score=first["score"] * 2
    )
    plan = Plan(outcome="died", exposures=["arm"], covariates=["score"], time="stop", entry="start", patient="id")
    rows = lines(pd.concat([later, first]), plan.but(row_is="interval", event=1))
    assert rows["Score, mean (SD)"][0] == f"{first['score'].mean():.1f} ({first['score'].std():.1f})"


@pytest.mark.parametrize("seed", range(5))
def test_no_small_count_can_be_worked_out(seed):
    """From the totals, a reader knows the sum of each group's hidden cells. It must be 0, or have several solutions."""
    random = np.random.default_rng(seed)
    for levels, groups in product(range(2, 6), range(1, 4)):
        counts = random.choice([0, 1, 3, 4, 5, 9, 40], (levels, groups))
        counts[0] += 5 * (counts.sum(axis=0) < 5)
        hidden = hidden_levels(counts, 5)
        left = np.vstack([counts[~hidden], counts[hidden].sum(axis=0)])
        assert ((left == 0) | (left >= 5)).all() and hidden.sum() != 1


def test_withheld_counts_take_their_differences_and_percentages_with_them():
    data = frame("birth_weight")
    data.loc[0, "ftv"] = np.nan
    plan = BIRTHS.but(table_one=["ht", "ui", "ftv"], categorical=["race", "ftv"], suppress_below=6)
    rows = lines(data, plan)
    assert rows["Hypertension, n (%)"] == rows["Missing, n"] == ("*", "*", "*", "")
    assert rows["Uterine irritability, n (%)"][0] == "28 (14.8)"
    assert rows["0"][0] == str((data["ftv"] == 0).sum()) and rows["First-trimester visits, n"][-1] == ""


def test_a_small_group_or_number_of_events_is_withheld_too():
    data, plan = frame("birth_weight"), EXAMPLES["low_birth_weight"].plan.but(exposures=["ht"], covariates=["age"])
    assert len(lines(data, plan.but(suppress_below=13))["Characteristic"]) == 1
    rows = lines(data, plan.but(suppress_below=6), estimates)
    assert rows["Yes"][0] == rows["No"][0] == "*"


def test_counts_of_cases_and_controls_are_described_as_single_patients_would_be():
    data = frame("esoph").assign(size=lambda d: d["ncases"] + d["ncontrols"], age=lambda d: d["agegp"].str[:2])
    study = {"exposures": ["alcgp"], "covariates": ["age"], "steps": {"age": 10}, "sampling": "case_control"}
    cases, controls = (data.loc[data.index.repeat(data[n])].assign(case=n == "ncases") for n in ("ncases", "ncontrols"))
    single = lines(pd.concat([cases, controls]), Plan(outcome="case", row_is="patient", **study))
    assert lines(data, Plan(outcome="ncases", trials="size", family="logistic", **study)) == single
    assert single["Characteristic"][1:3] == ("Cases (n\u00a0=\u00a0200)", "Controls (n\u00a0=\u00a0775)")
