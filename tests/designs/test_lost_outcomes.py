"""Where there is no tipping point, a large loss of outcomes is said, and is never green."""

import pytest
from clustered_studies import MIXED, pressure_trial
from gappy import imputed, whole
from shared_studies import found
from shown import text

from modelreview import review
from modelreview.advice.lost_outcomes import NO_TIPPING_POINT
from modelreview.checks.attendance import Attendance, Turnout
from modelreview.checks.missing import Missing
from modelreview.report.paper import paper_blocks

COX = {"outcome": "died", "time": "days", "family": "cox"}
WARDS = {"cluster": "ward", "repeated": None}


def with_loss(lost, **fields):
    data, outcome = whole(600), fields.get("outcome", "score")
    return imputed(data.assign(**{outcome: data[outcome].mask(lost(data))}), missing="complete", **fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"adjustment": "ipw", "covariates": ["age"]},
        {"weights": "height", "sampling": "survey"},
        {**WARDS, "correlation": "exchangeable"},
        {**WARDS, "correlation": "random_intercept"},
        {**COX, "entry": "entered"},
        {**COX, "outcome": "cause", "event": 1, "competing": [2]},
        {"outcome": "grade", "family": "ordinal"},
        {"outcome": "ill", "penalty": "firth"},
        {"exposures": ["age"], "covariates": []},
    ],
    ids=str,
)
def test_an_even_loss_short_of_an_alarm_is_provisional(fields):
    result = with_loss(lambda data: data.index % 13 == 0, **fields)
    card = found(result, "missing_rows")
    assert card.level == "note" and NO_TIPPING_POINT in card.doubt
    assert result.verdict.kind != "held"
    assert "no tipping-point analysis" in text(paper_blocks(result))


def test_a_small_groups_loss_counts_though_the_whole_is_small():
    def lost(data):
        return data.index.isin([*data.index[data.age < 80][::26], *data.index[data.age >= 80][::9]])

    old = {"kind": "derive", "name": "old", "formula": 'IF([age] >= 80, "yes", "no")'}
    result = with_loss(lost, outcome="grade", family="ordinal", exposures=["old"], covariates=[], decisions=[old])
    missing = result.evidence.get(Missing)
    assert missing.without_outcome < 0.05 * missing.eligible and missing.worst_loss > 0.1
    assert NO_TIPPING_POINT in found(result, "missing_rows").doubt


def test_a_slight_loss_is_said_and_a_tipping_point_needs_no_excuse():
    slight = found(with_loss(lambda data: data.index % 27 == 0, outcome="grade", family="ordinal"), "missing_rows")
    assert NO_TIPPING_POINT in slight.changes and not slight.doubt
    plain = found(with_loss(lambda data: data.index % 13 == 0), "missing_rows")
    assert NO_TIPPING_POINT not in plain.changes and not plain.doubt


def test_patients_who_stop_coming_are_counted_though_they_leave_no_blank():
    data, plan = pressure_trial(weeks=(4, 8, 12)), MIXED.but(first_visit_is_baseline=False)
    assert review(data, plan).verdict.kind == "held"
    result = review(data[~((data["id"] % 4 == 0) & (data["week"] > 4))], plan)
    assert list(result.evidence.get(Attendance).by_group.values()) == [Turnout(40, 120, 0), Turnout(40, 120, 40)]
    assert result.verdict.kind == "provisional" and NO_TIPPING_POINT in result.verdict.text
    assert "40 of 120 (33%) in the drug group" in text(paper_blocks(result))


def test_a_diary_has_no_schedule_to_miss():
    data, plan = pressure_trial(weeks=tuple(range(1, 31))), MIXED.but(first_visit_is_baseline=False)
    assert review(data[data["week"] <= 24 + data["id"] % 7], plan).evidence.get(Attendance)
    assert not review(data[data["week"] <= 2 + data["id"] % 7 + 22 * (data["id"] % 4 == 0)], plan).evidence.get(
        Attendance
    )


def test_with_an_effect_for_each_level_the_tipping_point_is_that_of_the_frailest():
    data = whole(600)
    data["score"] = (data.score + 20 * data.treated * (data.stage != "II")).mask(data.index % 7 == 0)
    result = imputed(data, missing="complete", covariates=["stage"], interactions=[("treated", "stage")])
    which = result.evidence.get(Missing).tipping.which
    assert result.fit.contrasts[which].comparison.endswith("where stage is II")


def test_a_surveys_table_of_those_left_out_says_that_it_is_unweighted():
    for fields in ({}, {"weights": "height", "sampling": "survey"}):
        paper = text(paper_blocks(with_loss(lambda data: data.index % 13 == 0, **fields)))
        assert ("describe the sample, and are not weighted" in paper) == bool(fields)
