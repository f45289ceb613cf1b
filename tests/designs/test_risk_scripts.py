"""The scripts of a standardised answer, each run on its file."""

import pytest
from paper.test_scripts import assert_reproduced, run  # noqa: F401
from risk_studies import AT_90_DAYS, progression, veterans
from shared_studies import LOW, frame
from weighted_studies import cancer, designed

STUDIES = {
    "a step within groups": lambda: (
        frame("birth_weight"),
        LOW.but(
            exposures=["lwt"], covariates=["race", "age"], interactions=[("lwt", "race")], measure="risk_difference"
        ),
    ),
    "firth": lambda: (frame("birth_weight"), LOW.but(penalty="firth", measure="risk_ratio")),
    "groups": lambda: cancer(measure="risk_ratio"),
    "curves in strata": lambda: veterans(covariates=[], strata=["prior"], cluster="age", measure="rmst_difference"),
    "competing, with entry": lambda: progression(300, entry="entry", horizon=120, measure="risk_ratio"),
    "entry, robust": lambda: progression(300, entry="entry", errors="robust"),
    "entry, in centres": lambda: progression(
        300, entry="entry", horizon=120, measure="risk_difference", cluster="age", covariates=[], row_is="patient"
    ),
    "survey": lambda: designed("veteran", AT_90_DAYS.but(interactions=[("trt", "karno")], measure="risk_difference")),
}


@pytest.mark.parametrize("name", STUDIES)
def test_it_is_reproduced(run, name, tmp_path):  # noqa: F811
    data, plan = STUDIES[name]()
    data.to_csv(path := tmp_path / "study.csv", index=False)
    assert_reproduced(run, path, plan)
