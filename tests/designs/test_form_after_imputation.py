"""Tests of a model's form speak for all the imputed tables. Each is held to reviews of those tables, one by one."""

import numpy as np
import pytest
from gappy import imputed, with_gaps

from modelreview.checks import positivity
from modelreview.checks.calibration import Calibration
from modelreview.checks.curvature import Curvature
from modelreview.checks.hazards import Hazards
from modelreview.checks.interaction import Interaction
from modelreview.model.analysis import Analysis
from modelreview.model.variations import AdjustedBy
from modelreview.report.paper import paper_blocks

GAPS = with_gaps()
COX = {"outcome": "died", "time": "days", "family": "cox"}


def pooled_and_each(**fields):
    result = imputed(GAPS, imputations=5, **fields)
    filled = (fit.design.values["albumin"][fit.design.rows.argsort()] for fit in result.evidence.analysis.fits)
    return result, [imputed(GAPS.assign(albumin=values), **fields) for values in filled]


@pytest.mark.parametrize(
    ("fields", "p_values"),
    [
        (
            {},
            lambda found: [
                test.p for b in found.get(Curvature).bends for test in (b.square, found.get(Curvature).tukey)
            ],
        ),
        ({}, lambda found: [modifier.test.p for modifier in found.get(Interaction).modifiers]),
        (COX, lambda found: [term.test.p for term in found.get(Hazards).terms] + [found.get(Hazards).overall.p]),
        ({"outcome": "ill"}, lambda found: [found.get(Calibration).curve.p, found.get(Calibration).hosmer_lemeshow.p]),
    ],
    ids=["curves", "interactions", "hazards", "calibration"],
)
def test_a_test_has_the_median_p_value_of_the_tables(fields, p_values):
    result, each = pooled_and_each(**fields)
    by_table = np.array([p_values(table.evidence) for table in each])
    assert p_values(result.evidence) == pytest.approx(np.median(by_table, axis=0), rel=1e-4)
    assert p_values(result.evidence) != pytest.approx(by_table[0], rel=1e-4)


def test_the_effects_within_groups_are_pooled():
    def effects(result):
        found = result.evidence.get(Interaction)
        (modifier,) = (modifier for modifier in found.modifiers if modifier.covariate == "age")
        return [estimate.estimate for _, estimate in found.by_group(modifier)]

    result, each = pooled_and_each()
    assert effects(result) == pytest.approx(np.mean(list(map(effects, each)), axis=0))


def test_weights_are_fitted_and_balanced_once(monkeypatch):
    data = GAPS.assign(treated=(GAPS.age + np.random.default_rng(0).normal(0, 22, len(GAPS)) > 68) * 1)
    data = data.assign(score=data.score + 3 * data.treated * (data.age - 60))
    fitted, balanced = [], []
    varied, compared = Analysis.varied, positivity._compared
    monkeypatch.setattr(Analysis, "varied", lambda own, *ways: fitted.append(ways) or varied(own, *ways))
    monkeypatch.setattr(positivity, "_compared", lambda design: balanced.append(design) or compared(design))
    result = imputed(data, covariates=["age"], missing="complete")
    assert any(finding.title == "Weighting and regression disagree" for finding in result.findings)
    assert fitted.count((AdjustedBy("ipw"),)) == 1
    balanced.clear()
    paper_blocks(imputed(data, covariates=["age"], missing="complete", adjustment="ipw"))
    assert len(balanced) == 1
