"""Censoring that differs by group, and proportional hazards in clusters. Figures: reference/censoring_groups.R."""

import numpy as np
import pandas as pd
import pytest
from shared_studies import found, frame
from timed_studies import INFECTIONS, PROGRESSION, men_followed_briefly

from modelreview import Plan, review
from modelreview.checks.hazards import Hazards
from modelreview.report.paper import paper_blocks
from modelreview.report.writers.terminal import to_text


def test_a_censoring_curve_for_each_group_is_that_of_crr():
    result = review(*men_followed_briefly())
    (estimate,) = found(result, "uneven_censoring").doubted.estimates
    assert estimate.estimate == pytest.approx(-0.1676912812, rel=1e-7)
    # In allowing for a group's curve, crr counts only that group's events, although its weights bear on every event.
    assert estimate.se == pytest.approx(0.2922198990, rel=0.005)
    assert result.verdict.kind != "held"


def test_even_censoring_raises_nothing():
    result = review(frame("mgus2"), PROGRESSION)
    assert [f.level for f in result.findings if f.rule == "uneven_censoring"] == ["clear"]


def test_a_measured_exposure_gets_a_curve_for_each_third():
    result = review(frame("mgus2"), PROGRESSION.but(exposures=["age"], covariates=[]))
    assert found(result, "uneven_censoring").doubted.estimates[0].estimate == pytest.approx(10 * -0.01293849041)


def test_the_test_of_proportional_hazards_allows_for_a_patients_several_events():
    hazards = review(frame("cgd"), INFECTIONS.but(exposures=["age"], covariates=[])).evidence.get(Hazards)
    assert hazards.overall.statistic == pytest.approx(0.007816656065, rel=1e-4)


def test_with_few_clusters_it_is_a_t_test_of_their_scores():
    plan = INFECTIONS.but(exposures=["age"], covariates=[], cluster="ward")
    hazards = review(frame("cgd").assign(ward=lambda d: d["id"] % 13), plan).evidence.get(Hazards)
    assert (hazards.clusters, hazards.overall.p) == (13, pytest.approx(0.943987337, rel=1e-4))


def hospitals_with_their_own_timing(count):
    rng, hospital = np.random.default_rng(3), np.arange(count * 150) % count
    days = rng.exponential(size=len(hospital)) ** np.resize([0.5, 0.7, 1, 2, 1.4, 1], count)[hospital]
    data = pd.DataFrame({"hospital": hospital, "arm": hospital % 2, "days": days.clip(max=2), "died": (days < 2) * 1})
    return data, Plan(outcome="died", time="days", family="cox", exposures=["arm"], cluster="hospital")


def test_hospitals_that_differ_in_timing_are_no_evidence_that_the_arms_do():
    data, plan = hospitals_with_their_own_timing(12)
    assert review(data, plan.but(cluster=None)).evidence.get(Hazards).overall.p < 0.005
    assert found(review(data, plan), "proportional_hazards").level == "clear"


@pytest.mark.parametrize("count", [2, 6])
def test_a_handful_of_clusters_cannot_clear_the_hazards(count):
    result = review(*hospitals_with_their_own_timing(count))
    card = found(result, "proportional_hazards")
    assert card.level == "unchecked" and "too few clusters" in card.saw
    assert "nan" not in to_text(paper_blocks(result)).split()
