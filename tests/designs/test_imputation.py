import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gappy import BMI, OBESE, imputed, whole, with_gaps
from numpy.testing import assert_allclose
from shared_studies import frame

from modelreview import Plan, ReviewError, progress, review
from modelreview.checks.imputation import Imputation
from modelreview.checks.missing import Missing
from modelreview.imputation import draws
from modelreview.imputation.pooling import PooledFit
from modelreview.imputation.scheme import nelson_aalen
from modelreview.model.outcome import Survival
from modelreview.model.variations import WithoutRows
from modelreview.recipes import fill
from modelreview.report.paper import paper_blocks
from modelreview.report.steps.diagnostics import figure_for
from modelreview.report.writers.terminal import to_text

R = json.loads((Path(__file__).parents[1] / "reference" / "pooling.json").read_text())
GAPS = with_gaps()


def finding(result, rule):
    (found,) = (each for each in result.findings if each.rule == rule)
    return found


def tables(result, name):
    return np.array([fit.design.values[name] for fit in result.evidence.analysis.fits])


@pytest.fixture(scope="module")
def main():
    return imputed(GAPS, covariates=["age", "albumin", "stage"])


def test_pooling_is_that_of_mice():
    births, plan = (
        frame("birth_weight"),
        Plan(outcome="bwt", exposures=["lwt"], covariates=["smoke", "race"], categorical=["race"]),
    )
    completions = (births.assign(lwt=births.lwt + 30 * np.sin(k * np.arange(1, 190))) for k in range(1, 6))
    pooled = PooledFit([review(each, plan).evidence.fit for each in completions])
    assert_allclose(astuple(pooled.coefficients[0]), R["lwt"], rtol=1e-7)
    assert pooled.joint_test([2, 3]).statistic == pytest.approx(R["race"])


def test_the_hazard_is_nelson_aalens():
    lung = frame("lung_cancer")
    died = (lung.status == lung.status.max()).to_numpy(float)
    assert_allclose(nelson_aalen(Survival(died, lung.time.to_numpy(float)), died)[:12], R["hazard"])
    # Two are at risk at time 2, and two at time 4: the third entered at 3.
    late = Survival(np.array([1.0, 1, 0]), np.array([2.0, 4, 5]), entry=np.array([0.0, 0, 3]))
    assert_allclose(nelson_aalen(late, late.y), [0.5, 1, 0.5])


def test_donors_are_the_five_nearest_of_a_resample_and_ties_are_shared():
    known = np.random.default_rng(1).permutation(40)[None] ** 1.1
    pool = np.random.default_rng(0).integers(40, size=40)
    for wanted in (2.4, 30.3, 99.0):
        nearest = pool[np.argsort(np.abs(known[0, pool] - wanted))[:5]]
        assert set(draws.donors(known, np.full((1, 300), wanted), np.random.default_rng(0))) == set(nearest)
    tied = draws.donors(np.repeat([[0.0, 1]], 50, axis=1), np.full((1, 2000), 0.1), np.random.default_rng(0))
    assert tied.max() < 50 and len(set(tied)) > 20


def test_tables_differ_by_the_uncertainty_of_the_donors_own_spread():
    """The variance of n normal values is uncertain by √(2 / n) of itself, which no coefficient's draw carries."""
    rng = np.random.default_rng(0)
    known, wanted = (np.array([np.ones(rows), rng.normal(size=rows)]) for rows in (100, 5000))
    y = 0.3 * known[1] + rng.normal(size=100)
    spreads = [y[draws.donors(*draws.predicted_means(known, y[None], wanted, rng), rng)].var() for _ in range(100)]
    assert np.std(spreads) / np.mean(spreads) == pytest.approx(np.sqrt(2 / 100), rel=0.3)


def test_categories_are_drawn_in_their_shares_even_if_perfectly_predicted():
    rng, level = np.random.default_rng(0), np.repeat([0, 1, 2, 2], [600, 300, 100, 1000])
    columns = np.array([np.ones(2000), (np.arange(2000) >= 1000) - 0.5])
    drawn = draws.categories(columns, (level == [[1], [2]]) * 1.0, columns, None, rng)[0]
    assert_allclose(np.bincount(drawn[:1000]) / 1000, [0.6, 0.3, 0.1], atol=0.06)
    assert np.mean(drawn[1000:] == 2) > 0.98


def test_imputation_recovers_what_the_complete_rows_lose():
    truth = imputed(whole(1500)).answer.estimates[0]
    complete = imputed(with_gaps(1500), missing="complete")
    card = finding(complete, "missing_rows")
    assert abs(complete.answer.estimates[0].estimate - truth.estimate) > 4 * truth.se
    assert card.level == "check" and card.changes.startswith("Yes.")
    mended = review(complete.table, card.remedies[0].applied(complete.plan, "The gaps follow the outcome"))
    assert mended.answer.estimates[0].estimate == pytest.approx(truth.estimate, abs=1.5 * truth.se)
    assert_allclose(astuple(mended.answer.estimates[0]), astuple(card.refits[0].estimates[0]))
    assert not any(f.level.is_alarm for f in mended.findings if f.topic == "missing")
    assert_allclose(
        astuple(finding(mended, "imputed_values").refits[0].estimates[0]), astuple(complete.answer.estimates[0])
    )


def test_many_gaps_that_change_nothing_are_a_note():
    data = whole(1500)
    result = imputed(data.assign(age=data.age.mask(data.index % 5 == 0)), missing="complete")
    card = finding(result, "missing_rows")
    assert (card.level, card.changes[:3], card.doubt, card.doubted) == ("note", "No.", "", None)


def test_the_seed_alone_decides_the_draws(main):
    renamed = GAPS.assign(stage=GAPS.stage.map({"I": "z", "II": "y", "III": "x"}))
    same = imputed(renamed, covariates=["stage", "albumin", "age"], reference={"stage": "y"})
    assert_allclose(astuple(same.answer.estimates[0]), astuple(main.answer.estimates[0]))
    other = imputed(GAPS, covariates=["age", "albumin", "stage"], seed=2).answer.estimates[0]
    assert 0 < abs(other.estimate - main.answer.estimates[0].estimate) < other.se / 2


@pytest.mark.parametrize(
    "fields",
    [
        {"covariates": ["age", "albumin", "stage"], "subgroups": ["smoker"]},
        {"outcome": "ill", "covariates": ["stage", "smoker"]},
        {"outcome": "died", "time": "days", "entry": "entered", "family": "cox", "strata": ["clinic"]},
        {"outcome": "ill", "covariates": ["beds", "smoker"], "cluster": "ward", "repeated": None},
        {"covariates": ["bmi"], "decisions": [BMI], "auxiliary": ["earlier"]},
    ],
    ids=["linear", "tied rows", "survival", "clusters", "derived"],
)
def test_sorting_the_file_changes_no_imputed_value(fields):
    def found(data):
        result = imputed(data, imputations=3, **fields)
        patients = data.index[result.fit.design.rows - 1].argsort()
        return result.answer.estimates[0], tables(result, result.cohort.imputed[0])[:, patients]

    (answer, values), (other, shuffled) = found(GAPS), found(GAPS.sample(frac=1, random_state=1))
    assert_allclose(astuple(other), astuple(answer), rtol=1e-7)
    assert_allclose(shuffled, values)


@pytest.mark.parametrize("fields", [{"outcome": "ill"}, {"outcome": "died", "time": "days", "family": "cox"}])
def test_sorting_the_file_changes_no_tipping_point(fields):
    data = GAPS.assign(**{fields["outcome"]: GAPS[fields["outcome"]].mask(GAPS.index % 6 == 0)})
    first, second = (
        imputed(rows, missing="complete", **fields).evidence.get(Missing).tipping.points
        for rows in (data, data.sample(frac=1, random_state=1))
    )
    assert_allclose(list(map(astuple, first)), list(map(astuple, second)), rtol=1e-6)


def test_more_missing_information_gets_more_tables(main):
    scarce = imputed(GAPS.assign(albumin=GAPS.albumin.mask(GAPS.index % 3 > 0)), exposures=["albumin"], covariates=[])
    assert len(scarce.evidence.analysis.fits) >= 50 > len(main.evidence.analysis.fits) >= 20


def test_every_number_is_pooled(main):
    analysis, found = main.evidence.analysis, main.to_dict()
    each = np.array([[c.estimate for c in (fit.intercept, *fit.coefficients)] for fit in analysis.fits])
    assert_allclose([c["estimate"] for c in found["coefficients"]], each.mean(axis=0))
    assert found["answers"][0]["estimate"] == pytest.approx(each[:, 1].mean())
    assert found["answers"][0]["se"] > 1.05 * analysis.fit.answers[0].se
    assert found["checks"]["terms"][0]["p"] != pytest.approx(analysis.fit.joint_test([3, 4]).p)
    without = WithoutRows(frozenset(range(1, 40)))
    refitted = [fit.answers[0].estimate for fit in analysis.varied(without).fits]
    assert len(refitted) == len(each)
    assert analysis.under(without).estimates[0].estimate == pytest.approx(np.mean(refitted))


def test_it_imputes_once_and_says_how_far_it_is():
    heard = []
    with progress.reported_to(lambda doing, share: heard.append((doing, share))):
        to_text(paper_blocks(imputed(GAPS, imputations=6)))
    assert [share for doing, share in heard if "Imputing" in doing] == [0, 0.2, 0.4, 0.6, 0.8, 1]


def test_no_imputed_value_is_shown_as_a_patients(main):
    gaps = set(GAPS.index[GAPS.albumin.isna()] + 1)
    assert set(main.cohort.table.frame.index[main.cohort.table.frame.albumin.isna()]) == gaps
    layers = figure_for(main, "residuals:albumin").spec()["layer"]
    drawn = {point["row"] for layer in layers for point in layer["data"]["values"] if "row" in point}
    assert drawn == set(range(1, 401)) - gaps


def test_a_wild_value_is_blamed_on_its_own_row_and_on_no_row_that_it_was_lent_to():
    data = GAPS.copy()
    wild = int(data.score.where(data.albumin.notna()).idxmax())
    data.loc[wild, "albumin"] = 400
    result = imputed(data, exposures=["albumin"], covariates=["age"])
    assert (tables(result, "albumin") == 400).sum() > len(result.evidence.analysis.fits)
    assert finding(result, "influential_rows").rows == (wild + 1,)
    assert [card.rule for card in result.cards if card.level.is_alarm] == ["suspect_values"]
    without = imputed(data.drop(wild), exposures=["albumin"], covariates=["age"]).answer.estimates[0]
    assert finding(result, "suspect_values").refits[0].estimates[0].estimate == pytest.approx(without.estimate)


def test_table_one_counts_only_recorded_values(main):
    recorded = GAPS.stage.dropna()
    assert f"{(recorded == 'II').sum()} ({100 * (recorded == 'II').mean():.1f})" in to_text(paper_blocks(main))


def test_derived_columns_follow_their_sources():
    result = imputed(GAPS, covariates=["bmi", "obese", "weight", "height"], decisions=[BMI, OBESE], imputations=2)
    bmi, levels = tables(result, "bmi"), result.fit.design.variables["obese"].levels
    assert_allclose(bmi, tables(result, "weight") / (tables(result, "height") / 100) ** 2)
    assert ((tables(result, "obese") == levels.index("yes")) == (bmi >= 28)).all()


def test_an_interaction_survives_imputation():
    data, rng = whole(3000), np.random.default_rng(1)
    data["score"] += 2 * (data.albumin - 39) * (1 - 2 * data.treated)
    fields = {"interactions": [("treated", "albumin")], "imputations": 5}
    truth = imputed(data, **fields).fit.coefficients[-1]
    found = imputed(data.assign(albumin=data.albumin.mask(rng.random(3000) < 0.4)), **fields).fit.coefficients[-1]
    assert found.estimate == pytest.approx(truth.estimate, rel=0.04)


def test_an_auxiliary_column_restores_information():
    results = (imputed(GAPS, exposures=["albumin"], covariates=[], auxiliary=names) for names in ([], ["earlier"]))
    plain, helped = (result.evidence.get(Imputation).tables.missing_information[0] for result in results)
    assert helped < plain / 2


def test_a_value_of_the_cluster_is_imputed_once_for_it():
    result = imputed(GAPS, covariates=["beds"], cluster="ward", repeated=None, imputations=3)
    beds, known = tables(result, "beds").reshape(3, 100, 4), GAPS.groupby("ward").beds.first().to_numpy()
    assert (beds == beds[:, :, :1]).all()
    assert (beds[:, ~np.isnan(known), 0] == known[~np.isnan(known)]).all()


def test_rows_without_an_outcome_stay_out():
    result = imputed(GAPS.assign(score=GAPS.score.mask(GAPS.index < 60)), imputations=3)
    assert result.fit.design.size == 340
    assert (finding(result, "missing_rows").level, finding(result, "missing_rows").variables) == ("check", ("score",))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"purpose": "prediction", "exposures": []}, "prediction model"),
        ({"outcome": "ill", "penalty": "firth"}, "Firth"),
        ({"weights": "age", "covariates": ["albumin"], "sampling": "survey"}, "survey"),
        ({"frequency": "age", "covariates": ["albumin"]}, "many patients"),
        ({"outcome": "died", "time": "days", "family": "cox", "periods": [200]}, "split"),
        ({"covariates": ["scarce"]}, "'scarce' is known for only 8 rows"),
        ({"covariates": ["blank"]}, "'blank'"),
        ({"covariates": ["site"]}, "'site' has 20 categories"),
        ({"auxiliary": ["seen"]}, "'seen' holds dates"),
        ({"auxiliary": ["absent"]}, "no column 'absent'"),
        ({"covariates": ["dose"]}, "'dose' is blank wherever 'treated' is 0"),
    ],
)
def test_what_cannot_be_imputed_soundly_is_refused(fields, named):
    data = GAPS.assign(
        scarce=GAPS.age.where(GAPS.index < 8),
        blank=np.nan,
        site=pd.Series([f"site {row % 20}" for row in GAPS.index]).mask(GAPS.index < 9),
        seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(GAPS.days, "D"),
        dose=GAPS.age.where(GAPS.treated == 1),
    )
    with pytest.raises(ReviewError, match=named):
        imputed(data, **fields)


def test_a_remedy_that_cannot_go_with_imputation_returns_to_the_complete_rows():
    result = imputed(GAPS.assign(ill=GAPS.ill.mask(GAPS.treated == 1, 1)), outcome="ill", imputations=3)
    (remedy,) = finding(result, "separation").remedies
    assert review(result.table, remedy.applied(result.plan, "Separation")).fit.design.size == GAPS.albumin.count()


def test_a_question_that_does_not_apply_is_filled_in_and_not_imputed():
    data = whole().assign(packs=lambda d: (d.weight % 30 + 1).where(d.smoker == 1))
    result = imputed(data, covariates=["packs"], missing="complete")
    card = finding(result, "does_not_apply")
    assert card.level == "check" and finding(result, "missing_rows").remedies == ()
    outline = fill(card.offers[0].recipe, result.table, card.offers[0].answers).outline
    mended = review(result.table, result.plan.deciding(outline.decision).but(covariates=[outline.replaces["packs"]]))
    assert_allclose(mended.fit.design.values[outline.replaces["packs"]], data.packs.fillna(0))
    assert [f.level for f in mended.findings if f.topic == "missing"] == ["clear"]


def dropped_out(outcome, **fields):
    data = whole(600)
    lost = (data.index % 4 == 0) & (data.treated == 1)
    result = imputed(data.assign(**{outcome: data[outcome].mask(lost)}), outcome=outcome, covariates=[], **fields)
    (point,) = result.evidence.get(Missing).tipping.points
    assert point.tips and point.lost == lost.sum()
    return data[~lost], result.answer.estimates[0], point


def test_the_tipping_point_of_a_mean_is_the_limit_over_the_share_lost():
    kept, answer, point = dropped_out("score")
    assert point.shift == pytest.approx(-answer.ci_low * (1 + kept.treated.sum() / point.lost), rel=1e-2)


def test_the_tipping_point_of_a_risk_takes_the_limit_of_the_odds_ratio_to_one():
    kept, answer, point = dropped_out("ill")
    treated = kept.ill[kept.treated == 1]
    risks = np.array([treated.mean(), (treated.sum() + point.needed * point.lost) / (len(treated) + point.lost)])
    assert np.diff(np.log(risks / (1 - risks)))[0] == pytest.approx(-answer.ci_low, abs=0.03)


def test_the_tipping_point_of_a_hazard_is_met_by_patients_with_that_hazard():
    rng, arm = np.random.default_rng(0), np.arange(6000) % 2
    lost, plan = (arm == 1) & (rng.random(6000) < 0.3), {"outcome": "died", "time": "days", "family": "cox"}

    def followed(log_rate):
        days = np.random.default_rng(1).exponential(np.exp(-log_rate))
        return pd.DataFrame({"treated": arm, "died": (days < 1) * 1.0, "days": np.minimum(days, 1)})

    seen = imputed(followed(0.3 * arm).pipe(lambda d: d.assign(died=d.died.mask(lost))), covariates=[], **plan)
    answer, (point,) = seen.answer.estimates[0], seen.evidence.get(Missing).tipping.points
    tipped = imputed(followed(0.3 * arm + point.shift * lost), covariates=[], **plan).answer.estimates[0]
    assert tipped.estimate == pytest.approx(answer.estimate - answer.ci_low, abs=0.05)
    assert "times as high" in finding(seen, "missing_rows").changes
