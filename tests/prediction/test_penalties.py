import numpy as np
import pandas as pd
import pytest
from predicting import predicting, reference, rows_of
from scipy.stats import zscore
from shared_studies import found

from modelreview import Plan, review
from modelreview.prediction.equation import Equation
from modelreview.prediction.penalties import LASSO_SHARES, PenalisedModel
from modelreview.prediction.resampling import canonical, folds, resample


@pytest.mark.parametrize("case", reference("penalties"), ids=lambda case: "{outcome}-{every}-{alpha}".format(**case))
def test_held_out_errors_strength_and_coefficients_as_glmnet_on_the_same_folds(case):
    data = rows_of("linear")[:: case["every"]].reset_index(drop=True)
    fit = predicting("linear", data, outcome=case["outcome"]).fit
    model, strengths = PenalisedModel(fit, fit.design, case["alpha"]), np.array(case["strengths"])
    errors = model.held_out_errors(fit.design.rows % 5 != np.arange(5)[:, None], strengths)
    assert errors == pytest.approx(case["errors"], rel=1e-5)
    assert strengths[errors.argmin()] == case["best"]
    constant, coefficients = model.solve(case["best"])
    assert [constant, *coefficients] == pytest.approx(case["coefficients"], rel=1e-4, abs=1e-6)


def test_a_lasso_with_more_columns_than_training_rows_meets_its_optimality_conditions():
    random = np.random.default_rng(0)
    x = random.normal(size=(45, 40)) + 2 * random.normal(size=(45, 1))
    data = pd.DataFrame(x).add_prefix("x").assign(y=x[:, 0] + random.normal(size=45))
    fit = review(data, Plan(outcome="y", covariates=list(data)[:-1], purpose="prediction", penalty="lasso")).fit
    model, training = PenalisedModel(fit, fit.design, 1), np.arange(45) % 3 != np.arange(3)[:, None]
    for strength, (params, fitted) in zip(model.strengths(), model._path(training, model.strengths()), strict=True):
        for rows, slopes, residual in zip(training, params[:, 1:], fitted.residual, strict=True):
            score = model.unit * residual[rows] @ zscore(x[rows]) / rows.sum() / strength
            assert np.abs(score).max() < 1.001 and score[slopes != 0] == pytest.approx(
                np.sign(slopes[slopes != 0]), 1e-3
            )


@pytest.mark.parametrize("penalty", LASSO_SHARES)
@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_results_give_the_shrunken_coefficients_without_inference(family, penalty):
    review = predicting(family, penalty=penalty)
    equation, result = review.evidence.get(Equation), review.to_dict()
    assert [row["estimate"] for row in result["coefficients"]] == [equation.constant, *equation.coefficients]
    assert {row[key] for row in result["coefficients"] for key in ("se", "ci_low", "ci_high", "p")} == {None}
    assert result["checks"]["terms"] == []
    assert equation.score(review.fit.design).std() < review.fit.likelihood.eta.std()


def test_the_units_of_the_columns_do_not_matter():
    data = rows_of("linear")
    first, second = (
        predicting("linear", rows, penalty="elastic_net").evidence.get(Equation)
        for rows in (data, data.assign(bwt=data.bwt / 1000, lwt=data.lwt * 1e6))
    )
    assert first.score(first.design) == pytest.approx(1000 * second.score(second.design))


def test_a_penalty_gives_an_equation_under_separation():
    data = rows_of("logistic").assign(ui=lambda rows: rows.ui * rows.low)
    assert found(predicting("logistic", data), "overfitting").level == "unchecked"
    assert np.abs(predicting("logistic", data, penalty="ridge").evidence.get(Equation).coefficients).max() < 10


def test_folds_and_resamples_keep_a_patients_rows_together():
    data = pd.concat([rows_of("logistic").reset_index(names="mother")] * 2)
    fit = predicting("logistic", data, patient="mother").fit
    design = canonical(fit.design, fit.estimator)
    mothers = design.cells("mother").to_numpy()
    assert (pd.Series(folds(design, 10)).groupby(mothers).nunique() == 1).all()
    drawn = np.bincount(resample(design.patients, np.random.default_rng(0)), minlength=design.size)
    assert drawn.max() > 1 and (pd.Series(drawn).groupby(mothers).nunique() == 1).all()


def test_each_resample_tunes_its_own_penalty_with_a_patients_copies_in_one_fold():
    equation = predicting("logistic", rows_of("logistic"), penalty="ridge").evidence.get(Equation)
    random, design = np.random.default_rng(0), equation.design
    resamples = [design.take(resample(design.patients, random)) for _ in range(4)]
    assert len({equation.redeveloped(rows).tuning.strength for rows in resamples}) > 1
    assert all((pd.Series(folds(rows, 10)).groupby(rows.rows).nunique() == 1).all() for rows in resamples)
