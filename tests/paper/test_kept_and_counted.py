"""What the paper says once a cause is kept, and what it calls the rows."""

import numpy as np
import pandas as pd
import pytest

from modelreview import Plan, provenance, read, review
from modelreview.advice import Level
from modelreview.checks.data import screen
from modelreview.cohort import select
from modelreview.examples import EXAMPLES
from modelreview.report.paper import paper_blocks, tables
from modelreview.report.paper.flow import flow_figure
from modelreview.report.paper.outcomes import observed
from modelreview.report.paper.table_one import table_one
from modelreview.report.study.decisions import decisions_grid
from modelreview.report.study.distribution import distribution_figure
from modelreview.report.writers.terminal import to_text

REASON = "It is the analysis in our protocol"


def paper(result):
    return " ".join(to_text(paper_blocks(result)).split())


def declared(result):
    return review(result.table, result.declaring(result.cards[0], REASON))


def visits():
    random = np.random.default_rng(1)
    people = pd.DataFrame({"id": range(1, 61), "arm": ["a", "b"] * 30, "age": random.integers(30, 70, 60)})
    people["level"] = random.normal(0, 3, 60)
    rows = people.loc[people.index.repeat(np.where(people.age > 50, 6, 2))].reset_index(drop=True)
    return people, rows.assign(y=rows.level + random.normal(size=len(rows))).drop(columns="level")


@pytest.mark.parametrize("how", ["declared", "confirmed"])
def test_a_cause_that_is_kept_hides_only_its_own_rows(how):
    example = EXAMPLES["altered"]
    first = review(example.path, example.plan)
    hidden = {finding.rule for finding in first.findings if finding.part_of}
    assert hidden > {"influential_rows"}
    assert sum(status.startswith("Part of") for *_, status in tables.checks(first).rows) >= len(hidden)
    if how == "declared":
        kept = declared(first)
    else:
        plan = provenance.decide(first.table, first.plan, 60, "confirmed", reason="It matches", after_results=True)
        kept = review(first.table, plan)
    assert hidden - {"influential_rows"} <= {card.rule for card in kept.cards}
    assert all(finding.rows == (60,) for finding in kept.findings if finding.part_of)


def test_a_declared_alarm_is_named_and_keeps_its_corrected_result():
    plan = Plan(outcome="y", exposures=["arm"], covariates=["age"], row_is="patient")
    first = review(visits()[1], plan)
    clustered = review(first.table, plan.but(cluster="id", row_is="visit", repeated=True)).answer
    text = paper(declared(first))
    assert clustered.full(clustered.estimates[0]) in text.partition("Limitations, for the discussion")[2][:400]
    assert f"in spite of the warning “{first.cards[0].title}”" in decisions_grid(declared(first)).rows[0][0]
    assert f"We analysed all {first.fit.design.size} observations" in text


def test_groups_are_not_called_patients():
    counts = pd.DataFrame({"n": [32, 104, 206, 186, 2, 12, 28, 28], "smokes": [1] * 4 + [0] * 4})
    counts["years"] = [52407, 43248, 28612, 12663, 18790, 10673, 5710, 2585]
    plan = Plan(outcome="n", exposures=["smokes"], time="years", family="poisson", row_is="group")
    assert "We analysed all 8 groups" in paper(review(counts, plan))


def test_what_is_constant_within_a_patient_is_described_by_patient():
    people, rows = visits()
    plan = Plan(outcome="y", exposures=["arm"], covariates=["age"], row_is="visit", patient="id", cluster="id")
    result = review(rows, plan)
    grid = table_one(result)
    assert [header.split()[-1] for header in grid.headers[1:4]] == ["60)", "30)", "30)"]
    assert grid.rows[0][:2] == ("Observations, n", str(len(rows)))
    assert grid.rows[1][1] == f"{people.age.mean():.1f} ({people.age.std():.1f})"
    assert f"We analysed all 60 patients ({len(rows)} observations)" in paper(result)


def test_a_score_on_a_scale_is_described_as_an_amount():
    frame = pd.DataFrame({"score": np.arange(90) % 45, "arm": [0, 1] * 45})
    result = review(frame, Plan(outcome="score", exposures=["arm"], family="linear", categorical=["score"]))
    assert "The mean score was 22.0 (SD 13.1) in patients with arm = 1" in paper(result)
    assert "from 0 to 44" in distribution_figure(result.cohort, "score").shows


@pytest.mark.parametrize(
    ("labels", "identifies"),
    [
        (["<25", "25-29", "30-34", "35-39", "40-44", "45+"], False),
        ([f"{age} to {age + 9} years" for age in range(20, 80, 10)], False),
        ([f"01-{number}" for number in range(11, 17)], True),
        ([f"{number} {name}" for number, name in enumerate(["Ash", "Elm", "Fir", "Oak", "Yew", "Box"])], True),
    ],
)
def test_bands_name_nobody(labels, identifies):
    table = read(pd.DataFrame({"y": np.arange(24.0), "x": [0, 1] * 12, "band": np.repeat(labels, 4)}))
    assert select(table, Plan(outcome="y", exposures=["x"], covariates=["band"])).identifies("band") == identifies


def test_a_changing_hazard_ratio_is_shown_by_the_comparison_that_drifts_clearly():
    random = np.random.default_rng(3)
    group = np.repeat(["a", "b", "c"], [300, 300, 20])
    time = np.where(group == "b", 1.5 * random.weibull(2, 620), random.exponential(size=620))
    plan = Plan(outcome="died", exposures=["group"], time="time", event=1)
    result = review(pd.DataFrame({"group": group, "time": time.clip(max=2), "died": (time < 2) * 1}), plan)
    assert "(b vs a)" in next(f for f in result.findings if f.topic == "hazards").changes


def test_the_headline_says_no_more_than_its_card():
    example = EXAMPLES["altered"]
    frame = pd.read_csv(EXAMPLES["birth_weight"].path)
    frame.loc[::3, "bwt"] = np.nan
    for result in (review(example.path, example.plan), review(frame, EXAMPLES["birth_weight"].plan)):
        assert (result.cards[0].level, result.verdict.headline) == (Level.CHECK, "Look into this first.")


def test_visits_with_no_id_ask_for_the_patients_and_make_no_baseline_table():
    plan = Plan(outcome="y", exposures=["arm"], covariates=["age"], cluster="id", row_is="visit", sampling="trial")
    nameless, named = (paper(review(visits()[1], each)) for each in (plan, plan.but(patient="id")))
    assert nameless.count("[Give the number of patients, or name their ID") == 2
    assert "Table 1. Characteristics of the observations" in nameless
    assert flow_figure(review(visits()[1], plan)).title == "Flow of observations through the trial"
    assert "[Give the number of" not in named
    assert "Baseline characteristics of the patients" in named


def test_visits_are_not_counted_or_averaged_as_patients():
    rows = visits()[1].assign(grade=lambda d: pd.qcut(d.y, 3, labels=False), high=lambda d: (d.y > 0).astype(int))
    plan = Plan(outcome="high", exposures=["arm"], covariates=["age"], patient="id", cluster="id", row_is="visit")
    assert "standardised to the observations analysed" in paper(review(rows, plan.but(sampling="cohort")))
    assert observed(review(rows, plan.but(outcome="grade", family="ordinal"))).headers == ("Observations",)


@pytest.mark.parametrize("size", ["trials", "time"])
def test_a_row_of_a_table_is_called_a_group(size):
    cells = pd.DataFrame({"arm": ["a", "b"] * 6, "band": np.repeat(list("uvwxyz"), 2), "size": range(200, 440, 20)})
    cells["deaths"] = [11, 19, 15, 31, 14, 22, 25, 30, 21, 44, 30, 41]
    plan = Plan(outcome="deaths", exposures=["arm"], covariates=["band"], row_is="group", **{size: "size"})
    text = paper(review(cells, plan.but(family="poisson") if size == "time" else plan))
    assert "Without the group that moved the result most" in text
    assert "most influential observation" not in text
    assert ("We analysed 12 groups. [Give the number of patients.]" in text) == (size == "time")


@pytest.mark.parametrize("planned", [[], ["site"]])
@pytest.mark.parametrize("gap", [0.6, 3])
def test_a_subgroup_is_not_found_again_as_an_unplanned_interaction(planned, gap):
    rows = pd.DataFrame({"arm": ["a", "b"] * 100, "site": np.repeat(["x", "z"], 100)})
    noise = np.tile(np.random.default_rng(2).normal(size=50).repeat(2), 2)  # the same in every cell
    rows["y"] = noise + (rows.arm == "b") * (1 + gap * (rows.site == "z"))
    plan = Plan(outcome="y", exposures=["arm"], covariates=["site"], subgroups=["site"], planned_subgroups=planned)
    result = review(rows, plan)
    (card,) = (finding for finding in result.findings if finding.rule == "interaction")
    assert card.level is (Level.CHECK if gap == 3 else Level.NOTE)
    assert bool(card.paper) == card.level.is_alarm
    assert ("unplanned" in card.limitation) == (not planned)
    assert "varied with site" in paper(result)


def test_numbering_the_groups_is_no_correction():
    random = np.random.default_rng(3)
    rows = pd.DataFrame({"pair": np.arange(40).repeat(2), "arm": ["a", "b"] * 40, "died": random.binomial(1, 0.8, 80)})
    plan = Plan(outcome="died", time="weeks", exposures=["arm"], strata=["pair"], row_is="patient")
    text = paper(review(rows.assign(weeks=random.exponential(10, 80)), plan))
    assert "so this report numbers them. [Report any correction" in text
    assert "Every correction, exclusion and change" not in text


def test_the_codes_of_a_status_are_not_screened_as_amounts():
    random = np.random.default_rng(4)
    cause = np.r_[[2] * 4, [160] * 60, random.integers(140, 900, 336)]
    rows = pd.DataFrame({"cause": cause, "arm": ["a", "b"] * 200, "years": random.exponential(10, 400)})
    table, plan = read(rows), Plan(outcome="cause", exposures=["arm"])
    assert [each.column for each in screen(select(table, plan)).suspects].count("cause")
    assert "cause" not in [each.column for each in screen(select(table, plan.but(time="years", event=160))).suspects]
