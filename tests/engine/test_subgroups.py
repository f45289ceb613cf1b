"""The effect within subgroups, held to R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from shared_studies import frame
from shown import figures, grids, text

from modelreview import Plan, ReviewError, review
from modelreview.checks.subgroups import Subgroups
from modelreview.report.paper import paper_blocks

R = json.loads((Path(__file__).parents[1] / "reference" / "subgroups.json").read_text())
BIRTHS = Plan(outcome="bwt", exposures=["smoke"], covariates=["age"], subgroups=["race"])
LUNG = Plan(outcome="status", event=2, time="time", exposures=["sex"], covariates=["age"], subgroups=["ph.ecog"])


def division(data, plan):
    return review(data, plan).evidence.require(Subgroups).divisions[0]


def effects(found):
    return [[group.estimates[0].estimate, group.estimates[0].se] for group in found.groups]


@pytest.mark.parametrize(
    "role",
    [{}, {"covariates": ["age", "race"]}, {"covariates": ["age", "race"], "categorical": ["race"]}],
    ids=["outside the model", "as an amount", "as categories"],
)
def test_a_linear_models_subgroups_are_rs(role):
    found = division(frame("birthwt"), BIRTHS.but(**role))
    np.testing.assert_allclose(effects(found), R["linear"]["effects"], rtol=1e-6)
    assert found.interaction_p == pytest.approx(R["linear"]["p"], rel=1e-6)
    assert [[arm.size for arm in group.arms] for group in found.groups] == [[44, 52], [16, 10], [55, 12]]


def test_a_cox_models_subgroups_leave_out_only_those_with_no_group():
    lung = frame("lung")
    found = division(lung[lung["ph.ecog"] != 3], LUNG)
    np.testing.assert_allclose(effects(found), R["cox"]["effects"], rtol=1e-5)
    assert found.interaction_p == pytest.approx(R["cox"]["p"], rel=1e-5)
    assert found.unknown == 1


def test_a_group_of_one_has_no_estimate_and_spares_the_others():
    found = division(frame("lung"), LUNG)
    assert [group.estimates[0].exists for group in found.groups] == [True, True, True, False]


def test_risk_differences_are_compared_on_their_own_scale():
    births = frame("birthwt")
    found = division(births, Plan(outcome="low", exposures=["smoke"], measure="risk_difference", subgroups=["ui"]))
    cells = births.groupby(["ui", "smoke"]).low.agg(["mean", "size"])
    gaps = cells["mean"].unstack().diff(axis=1)[1].to_numpy()
    variances = (cells["mean"] * (1 - cells["mean"]) / cells["size"]).groupby("ui").sum().to_numpy()
    np.testing.assert_allclose([each[0] for each in effects(found)], gaps, rtol=1e-6)
    assert found.interaction_p == pytest.approx(stats.chi2.sf(np.diff(gaps)[0] ** 2 / variances.sum(), 1), rel=1e-3)


@pytest.mark.parametrize("column", ["lwt", "smoke", "bwt"])
def test_a_column_that_cannot_make_groups_is_refused(column):
    with pytest.raises(ReviewError, match=f"'{column}' cannot make subgroups"):
        review(frame("birthwt"), BIRTHS.but(subgroups=[column]))


def test_the_paper_says_which_subgroups_were_planned():
    plan = BIRTHS.but(outcome="low", subgroups=["race", "ui"], planned_subgroups=["race"])
    paper = paper_blocks(review(frame("birthwt"), plan))
    table = next(grid for grid in grids(paper) if "Subgroup analyses" in grid.caption)
    assert table.rows[0][:3] == ("Overall", "30/74", "29/115")
    assert {"Race (planned)", "Ui (not planned)"} <= {row[0] for row in table.rows}
    assert "subgroups of race, as planned in the protocol" in text(paper)
    assert figures(paper)["subgroups"].spec()


def eight_centres():
    rng, centre = np.random.default_rng(0), np.arange(1200) % 8
    columns = {"centre": centre, "abroad": (centre < 1) * 1, "north": (centre < 3) * 1, "x": rng.normal(size=1200)}
    return pd.DataFrame(columns | {"arm": rng.integers(0, 2, 1200), "y": rng.binomial(1, 0.3, 1200)})


CENTRES = Plan(outcome="y", exposures=["arm"], covariates=["x"], cluster="centre")


@pytest.mark.parametrize(
    "model",
    [
        {},
        {"correlation": "exchangeable"},
        {"correlation": "exchangeable", "measure": "risk_ratio"},
        {"outcome": "x", "covariates": [], "correlation": "random_intercept"},
    ],
)
def test_within_each_centre_the_patients_are_independent(model):
    plan = CENTRES.but(subgroups=["centre"], **model)
    found, plain = (division(eight_centres(), p) for p in (plan, plan.but(cluster=None, correlation="independent")))
    assert np.array(effects(found)) == pytest.approx(np.array(effects(plain)), abs=1e-6)
    assert found.interaction_p == pytest.approx(plain.interaction_p, abs=1e-6)


def test_a_subgroup_has_only_the_degrees_of_freedom_of_its_own_clusters():
    result = review(eight_centres(), CENTRES.but(subgroups=["abroad", "north"]))
    abroad, north = result.evidence.require(Subgroups).divisions
    assert not abroad.groups[1].estimates[0].exists and np.isnan(abroad.interaction_p)
    three = north.groups[1].estimates[0]
    assert three.ci_high - three.estimate == pytest.approx(stats.t.ppf(0.975, 2) * three.se, rel=0.01)
    assert "lay in few clusters" in text(paper_blocks(result))


def twelve_clusters(arm, group):
    row = np.arange(288)
    cluster = row // 24
    given = {"clusters": cluster, "patients": row}
    y = np.sin(row**2) + np.sin(cluster**2 * (1 + row % 2))
    return pd.DataFrame({"centre": cluster, "arm": given[arm] % 2, "group": given[group] // 2 % 3, "y": y})


TWELVE = CENTRES.but(covariates=[], subgroups=["group"])


def first_interval_and_p(found):
    return [found.groups[0].estimates[0].ci_low, found.groups[0].estimates[0].ci_high, found.interaction_p]


@pytest.mark.parametrize(
    ("arm", "group", "expected"),  # from reference/subgroups_in_clusters.R
    [
        ("clusters", "clusters", [-2.83222408, 3.37713481, 0.39568312]),
        ("clusters", "patients", [-0.84343199, 0.63002022, 0.39200842]),
        ("patients", "clusters", [0.19594047, 1.03473843, 0.25668307]),
        ("patients", "patients", [-0.46830572, 0.86692547, 0.66127031]),
    ],
)
def test_with_few_clusters_the_interval_and_test_are_club_sandwichs(arm, group, expected):
    assert first_interval_and_p(division(twelve_clusters(arm, group), TWELVE)) == pytest.approx(expected, rel=1e-5)


def test_risk_differences_are_compared_where_clusters_span_the_groups():
    data = twelve_clusters("clusters", "patients")
    result = review(data.assign(y=(data.y > 0) * 1), TWELVE.but(measure="risk_difference"))
    (found,) = result.evidence.require(Subgroups).divisions
    assert first_interval_and_p(found) == pytest.approx([-0.32944486, 0.28777820, 0.23024598], rel=1e-4)
    assert "the clusters that they shared" in text(paper_blocks(result))


@pytest.mark.parametrize(
    "model",
    [
        {"correlation": "exchangeable", "measure": "risk_ratio"},
        {"adjustment": "overlap"},
        {"measure": "risk_difference", "weights": "weight", "sampling": "survey"},
        {"measure": "risk_difference", "missing": "impute", "imputations": 3},
        {"measure": "rmst_difference", "family": "cox", "time": "weight", "horizon": 1.5},
    ],
)
def test_every_design_has_a_test_where_clusters_span_the_groups(model):
    data = eight_centres().assign(old=lambda d: d.index // 8 % 2, weight=lambda d: 1 + d.index % 97 / 97)
    data["x"] = data.x.mask(data.index % 11 == 0)
    plan = CENTRES.but(subgroups=["old"], **model)
    assert division(data, plan).interaction_p > 0.05
    harmed = data.y.mask((data.arm == 1) & (data.old == 1) & (data.index % 3 > 0), 1)
    assert division(data.assign(y=harmed), plan).interaction_p < 0.005


def test_the_methods_claim_no_test_that_was_not_made():
    plan = CENTRES.but(subgroups=["abroad"], measure="risk_ratio")
    paper = text(paper_blocks(review(eight_centres(), plan)))
    assert "could not be tested" in paper and "Cochran" not in paper


def test_an_interaction_with_a_group_that_lies_in_one_cluster_is_an_alarm():
    plan = CENTRES.but(covariates=["abroad"], interactions=[("arm", "abroad")], correlation="exchangeable")
    assert any(card.rule == "few_clusters" and card.level.is_alarm for card in review(eight_centres(), plan).cards)


def test_a_handful_of_centres_that_each_make_the_comparison_can_be_adjusted_for():
    data, plan = eight_centres().query("centre < 4"), CENTRES.but(correlation="exchangeable", sampling="trial")
    result = review(data, plan)
    (card,) = (card for card in result.cards if card.rule == "few_clusters")
    assert result.verdict.kind == "depends"
    assert not review(data, card.remedies[0].applied(plan, "Advised")).needs_action


def test_several_risk_differences_are_compared_together_as_in_a_linear_model_of_the_risk():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"arm": rng.choice(list("abc"), 3000), "sex": rng.choice(["f", "m"], 3000)})
    data["y"] = (rng.random(3000) < 0.3 + 0.08 * (data.arm == "c") * (data.sex == "m")).astype(int)
    plan = Plan(outcome="y", event=1, exposures=["arm"], subgroups=["sex"], measure="risk_difference")
    wald = smf.ols("y ~ arm * sex", data).fit(cov_type="HC0").wald_test_terms(scalar=True).table
    assert division(data, plan).interaction_p == pytest.approx(wald.pvalue["arm:sex"], rel=1e-3)


def test_one_test_of_several_comparisons_is_not_printed_beside_each():
    plan = BIRTHS.but(exposures=["lwt"], subgroups=["smoke"], transforms={"lwt": "spline"})
    drawn = json.dumps(figures(paper_blocks(review(frame("birthwt"), plan)))["subgroups"].spec())
    assert 0 < drawn.index("The whole curve") < drawn.index("Interaction: p")


def test_the_subgroups_and_table_one_are_screened_for_unknowns():
    data = frame("birthwt")
    data = data.assign(site=np.resize(["north", "south", "unknown"], len(data)), lwt=data.lwt.mask(data.index < 9, 999))
    cards = review(data, BIRTHS.but(subgroups=["site"], table_one=["lwt"])).cards
    assert {"site", "lwt"} <= {name for card in cards if card.topic == "data" for name in card.variables}
