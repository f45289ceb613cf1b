"""Plans and decisions: what they do to the data, and the refusals for those that cannot be carried out."""

import numpy as np
import pandas as pd
import pytest
from shared_studies import BIRTHS, LOW, SEIZURES, VETERANS, found, frame

from modelreview import Plan, ReviewError, review
from modelreview.decisions import Merge, Restriction, RowDecision
from modelreview.report.paper import paper_blocks
from modelreview.report.steps.model import model_blocks
from modelreview.report.writers.terminal import to_text

DATA = frame("birth_weight")


def answer(data, plan):
    return review(data, plan).fit.answers[0].estimate


REFUSALS = {
    "a misspelt column": (DATA, BIRTHS.but(exposures=["smok"]), ["'smok'", "'smoke'"]),
    "a copied exposure": (DATA.assign(ht=DATA["smoke"]), BIRTHS, ["'smoke'", "'ht'"]),
    "a constant exposure": (DATA.assign(smoke=1), BIRTHS, ["'smoke'", "same"]),
    "a constant outcome": (DATA.assign(low=0), LOW, ["'low'"]),
    "an exact outcome": (DATA.assign(bwt=3 * DATA["lwt"]), BIRTHS, ["'bwt'", "'lwt'"]),
    "too few rows": (DATA[:3], BIRTHS.but(covariates=["age"]), ["3 complete rows"]),
    "no complete row": (DATA.assign(age=np.nan), BIRTHS, ["No row", "age"]),
    "an ID as covariate": (DATA.assign(ht=[f"P{i}" for i in range(189)]), BIRTHS, ["'ht'", "ID"]),
    "a fractional count": (DATA.assign(ftv=DATA["ftv"] + 0.5), BIRTHS.but(outcome="ftv", family="poisson"), ["row 1"]),
    "an event coded 1 and 2": (DATA.assign(low=DATA["low"] + 1), LOW, ["'low'", "1 or 2"]),
    "a third outcome value": (DATA, LOW.but(outcome="ptl", family="logistic", event=1), ["'ptl'", "4 different"]),
    "an absent reference": (DATA, BIRTHS.but(reference={"race": 7}), ["'race'", "1, 2 or 3"]),
    "the log of zero": (DATA, BIRTHS.but(covariates=["ftv"], transforms={"ftv": "log"}), ["'ftv'", "rows 1,"]),
    "a remark among numbers": (DATA.astype({"age": str}).replace({"age": {"45": "about 45"}}), BIRTHS, ["row 130"]),
    "a censoring flag": (
        frame("veteran").rename(columns={"status": "CNSR"}),
        VETERANS.but(outcome="CNSR"),
        ["'CNSR'", "0 or 1"],
    ),
    "negative follow-up": (frame("veteran").replace({"time": {411: -411}}), VETERANS, ["'time'", "row 2"]),
    "no follow-up": (frame("veteran"), VETERANS.but(family="cox", time=None), ["follow-up"]),
    "Firth for counts": (frame("seizures"), SEIZURES.but(penalty="firth"), ["Firth", "logistic"]),
    "a penalty for an effect": (DATA, BIRTHS.but(penalty="lasso"), ["prediction"]),
    "too many coefficients": (
        pd.DataFrame({"y": np.arange(3000.0), "a": np.arange(3000) % 150, "b": np.arange(3000) % 77}),
        Plan(outcome="y", exposures=["a"], covariates=["b"], categorical=["a", "b"]),
        ["226", "200", "'a'"],
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_its_cause(name):
    data, plan, words = REFUSALS[name]
    with pytest.raises(ReviewError) as refusal:
        review(data, plan)
    assert [word for word in words if word not in str(refusal.value)] == []


@pytest.mark.parametrize(
    "fields",
    [{"family": "probit"}, {"covariates": ["smoke"]}, {"exposures": []}, {"colour": 1}, {"transforms": {"x": "log"}}],
)
def test_an_impossible_plan_is_a_refusal(fields):
    with pytest.raises(ReviewError):
        BIRTHS.but(**fields)


@pytest.mark.parametrize("status", ["corrected", "excluded"])
def test_a_correction_or_exclusion_needs_a_reason(status):
    with pytest.raises(ReviewError, match="reason"):
        RowDecision(row=1, status=status, column="bwt", value=1)


@pytest.mark.parametrize(
    ("outcome", "time", "family"),
    [("bwt", None, "linear"), ("low", None, "logistic"), ("low", "lwt", "cox")],
)
def test_the_family_follows_from_the_outcome(outcome, time, family):
    assert review(DATA, Plan(outcome=outcome, time=time, exposures=["smoke"])).fit.estimator.name == family


def test_the_event_decides_the_direction():
    words = DATA.assign(low=DATA["low"].map({0: "No", 1: "Yes"}))
    assert answer(words, LOW) == pytest.approx(answer(DATA, LOW))
    assert answer(words, LOW.but(event="no")) == pytest.approx(-answer(DATA, LOW))


def test_a_restriction_equals_a_filtered_file():
    result = review(DATA, BIRTHS.deciding(Restriction(column="age", comparison="at least", values=[18])))
    assert result.fit.answers[0].estimate == pytest.approx(answer(DATA[DATA["age"] >= 18], BIRTHS))
    assert [(step.kind, step.rows) for step in result.cohort.flow] == [("restriction", 25)]
    assert found(result, "missing_rows").level == "clear"


@pytest.mark.parametrize("names", [{1: 1, 2: 2, 3: 3}, {1: "white", 2: "black", 3: "other"}])
def test_a_merge_equals_a_recoded_file(names):
    plan = BIRTHS.deciding(Merge(column="race", levels=[names[2], names[3]], into="rest"))
    merged = answer(DATA.assign(race=DATA["race"].map(names)), plan)
    assert merged == pytest.approx(answer(DATA.assign(race=DATA["race"].clip(upper=2)), BIRTHS))


def test_missing_codes_and_unknown_cells_leave_rows_out_and_keep_row_numbers():
    data = DATA.astype({"age": object})
    data.loc[[0, 1], "lwt"], data.loc[2, "age"] = 999, "<20"
    plan = BIRTHS.but(missing_codes={"lwt": [999]}).deciding(RowDecision(row=3, column="age", status="unknown"))
    result = review(data, plan)
    assert result.fit.design.rows[0] == 4
    assert result.fit.answers[0].estimate == pytest.approx(answer(DATA[3:], BIRTHS))
    assert result.table.frame.at[1, "lwt"] == 999


def test_follow_up_between_two_dates():
    data = frame("veteran")
    began = pd.Timestamp("2001-01-01") + pd.to_timedelta(data.index * 3, "D")
    dated = data.assign(began=began, time=began + pd.to_timedelta(data["time"], "D"))
    assert answer(dated, VETERANS.but(start="began")) == pytest.approx(answer(data, VETERANS))


def test_each_change_can_be_undone_alone():
    plan = BIRTHS.changing("curved age", {"transforms": {"age": "spline"}}, "advised")
    plan = plan.changing("logged weight", {"transforms": {"age": "spline", "lwt": "log"}}, "advised")
    plan = plan.changing("dropped ui", plan.current().dropping(["ui"]), "advised")
    assert plan.undoing(plan.decisions[0]).current().transforms == {"lwt": "log"}
    assert plan.current().covariates == ("age", "lwt", "race", "ht")
    assert plan.first_planned() == BIRTHS


def test_numbers_are_reported_per_a_sensible_step_and_curves_between_quartiles():
    plan = BIRTHS.but(exposures=["lwt", "age"], covariates=["smoke"], transforms={"age": "spline"}, units={"lwt": "lb"})
    result = review(DATA, plan)
    assert [contrast.comparison for contrast in result.fit.contrasts] == [
        "per 10 lb",
        "26 vs 19",
        "17 vs 23",
        "31 vs 23",
    ]
    assert result.fit.answers[0].estimate == pytest.approx(10 * result.fit.coefficients[0].estimate)


def test_an_interaction_gives_the_effect_in_each_group():
    result = review(DATA, BIRTHS.but(covariates=["ui"], interactions=[("smoke", "ui")]))
    means = DATA.groupby(["ui", "smoke"])["bwt"].mean()
    assert [a.estimate for a in result.fit.answers] == pytest.approx([means[ui, 1] - means[ui, 0] for ui in (0, 1)])


def test_a_variant_that_was_tried_and_undone_is_still_reported():
    tried = BIRTHS.changing("curved age", {"transforms": {"age": "spline"}}, "advised")
    result = review(DATA, tried.undoing(tried.decisions[0]))
    assert result.fit.answers == review(DATA, BIRTHS).fit.answers and result.first_planned is None
    assert "Tried, and later undone: We curved age" in " ".join(to_text(paper_blocks(result)).split())


def test_two_codes_may_share_a_label():
    plan = BIRTHS.but(value_labels={"race": {"1": "White", "2": "Other", "3": "Other"}})
    assert not review(DATA, plan).needs_action


def test_a_yes_no_outcome_in_poisson_regression_gives_a_risk_ratio():
    result = review(DATA, Plan(outcome="low", exposures=["smoke"], family="poisson", errors="robust"))
    assert np.exp(result.fit.answers[0].estimate) == pytest.approx((30 / 74) / (29 / 115))
    assert "risk ratio" in to_text(paper_blocks(result)) and "the risk of low" in to_text(model_blocks(result))


def test_a_fit_that_does_not_converge_says_so_and_names_the_likely_column(monkeypatch):
    monkeypatch.setattr("modelreview.model.solver.MAX_ITERATIONS", 1)
    data = frame("veteran").replace({"age": {81: 810}})
    with pytest.raises(ReviewError, match=r"did not converge.*'age'"):
        review(data, VETERANS)
