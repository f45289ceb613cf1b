"""Refits, held-out predictions, and studies at the edge of what can be fitted."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from shared_studies import BIRTHS, LOW, frame

from modelreview import Plan, ReviewError, review
from modelreview.errors import UnusedEvent
from modelreview.model import analysis
from modelreview.model.variations import Replanned, WithErrors, WithoutRows
from modelreview.report.answer.stress import forest_figure


def test_a_refit_is_made_once_whatever_it_is_called(monkeypatch):
    planned, fitted, fit_model = review(frame("birth_weight"), LOW).answer.analysis, [], analysis.fit_model
    monkeypatch.setattr(analysis, "fit_model", lambda *given: fitted.append(given) or fit_model(*given))
    first, second = (planned.under(WithoutRows(frozenset([3, 4])), label=label) for label in "ab")
    planned.under(Replanned({"covariates": ("age",)}))
    planned.under(Replanned({"covariates": ("age",)}))
    assert (first.label, second.label, first.variations, len(fitted)) == ("a", "b", second.variations, 2)


def test_variations_combine():
    data = frame("birth_weight")
    refit = review(data, LOW).answer.analysis.under(WithoutRows(frozenset([1, 2])), WithErrors("robust"))
    assert refit.rows_used == 187
    assert refit.estimates[0].se == pytest.approx(review(data[2:], LOW.but(errors="robust")).fit.answers[0].se)


def test_refits_with_one_label_are_both_shown():
    data = frame("birth_weight")
    coded, slipped = list(range(0, 140, 20)), list(range(10, 150, 20))
    data.loc[coded, "lwt"], data.loc[slipped, "lwt"] = 999, data.loc[slipped, "lwt"] * 100
    found = review(data, BIRTHS)
    wanted = {(WithoutRows(frozenset(row + 1 for row in rows)),) for rows in (coded, slipped)}
    labels = {refit.label for refit in found.stress_tests if refit.variations in wanted}
    drawn = str(forest_figure(found).spec())
    assert len(labels) == 2 and all(label in drawn for label in labels)


@pytest.mark.parametrize(("outcome", "family"), [("low", "Binomial"), ("ftv", "Poisson")])
def test_held_out_predictions_of_a_small_study_are_those_of_real_refits(outcome, family):
    data, names = frame("birth_weight")[::3], ["age", "lwt", "smoke", "ui"]
    columns, y = sm.add_constant(data[names].to_numpy(float)), data[outcome].to_numpy()
    others = (np.arange(len(y)) != row for row in range(len(y)))
    exact = [
        columns[~rest][0] @ sm.GLM(y[rest], columns[rest], getattr(sm.families, family)()).fit().params
        for rest in others
    ]
    plan = Plan(
        outcome=outcome, covariates=names, purpose="prediction", family="logistic" if outcome == "low" else "poisson"
    )
    assert_allclose(review(data, plan).fit.held_out.eta, exact, atol=2e-3)


def test_many_modifiers_are_varied_one_at_a_time():
    random, names = np.random.default_rng(0), list("abcdefgh")
    data = pd.DataFrame({name: random.choice(list("wxyz"), 400) for name in names})
    data = data.assign(drug=random.integers(2, size=400), y=random.normal(size=400))
    plan = Plan(outcome="y", exposures=["drug"], covariates=names, interactions=[("drug", name) for name in names])
    fit = review(data, plan).fit
    assert len(fit.answers) == np.linalg.matrix_rank(fit.design.weights(fit.contrasts)) == 1 + 8 * 3


@pytest.mark.parametrize(("wards", "limit"), [(60, 50), (45, 25)])
def test_firth_is_neither_tried_nor_offered_beyond_its_limits(wards, limit):
    data = pd.DataFrame({"ward": [f"w{row % wards}" for row in range(300)], "y": np.arange(300) % 7 == 0})
    plan = Plan(outcome="y", exposures=["ward"])
    (separation,) = (finding for finding in review(data, plan).findings if finding.rule == "separation")
    assert separation.level.is_alarm and not separation.remedies
    with pytest.raises(ReviewError, match=f"limit for Firth's logistic regression is {limit}"):
        review(data, plan.but(penalty="firth"))


def test_firth_is_not_offered_where_redundant_columns_take_the_plan_past_its_limit():
    wards = [f"w{row % 30}" for row in range(300)]
    data = pd.DataFrame({"ward": wards, "copy": wards, "drug": np.arange(300) % 7 == 0, "y": np.arange(300) % 7 > 3})
    plan = Plan(outcome="y", exposures=["drug"], covariates=["ward", "copy"])
    (separation,) = (finding for finding in review(data, plan).findings if finding.rule == "separation")
    assert separation.level.is_alarm and not separation.remedies
    with pytest.raises(ReviewError, match="limit for Firth's logistic regression is 50"):
        review(data, plan.but(penalty="firth"))


@pytest.mark.parametrize(
    "change",
    [
        {"event": "Dead"},
        {"outcome": "ftv", "family": "poisson", "event": 6},
        {"outcome": "low", "family": "linear", "event": 0},
    ],
)
def test_an_event_that_the_model_would_ignore_is_refused(change):
    with pytest.raises(UnusedEvent):
        review(frame("birth_weight"), BIRTHS.but(**change))


def test_a_study_in_which_nothing_has_a_finite_estimate():
    data = pd.DataFrame(
        {
            "dose": [6, 7, -3, 4, 17, 11, 7, 7, -9, 10],
            "sex": list("aabaaabaaa"),
            "ward": list("abbbacbaac"),
            "age": [53, 42, 63, 52, 54, 58, 53, 36, 75, 65],
            "y": [0, 0, 0, 1, 1, 1, 0, 1, 0, 1],
            "id": [1, 0, 0, 0, 0, 1, 0, 0, 0, 1],
        }
    )
    plan = Plan(outcome="y", exposures=["dose"], covariates=["sex", "ward", "age"], patient="id")
    found = review(data, plan.but(transforms={"age": "quadratic"}))
    assert found.to_dict()["verdict_kind"] != "held" and found.fit.held_out.eta.shape == (10,)
