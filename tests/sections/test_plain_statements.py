"""Summaries agree with what they summarise, and no sentence says what the study cannot."""

import json
import re

import pandas as pd
import pytest
from shared_studies import BIRTHS, LOW, VETERANS, found, frame
from shown import example, text, unfolded

from modelreview import Plan, review, words
from modelreview.checks.subgroups import Subgroups
from modelreview.model.horizons import moment, usual_horizon
from modelreview.report.answer.stress import forest_figure
from modelreview.report.blocks import Figure
from modelreview.report.groups import exposure_names
from modelreview.report.paper import paper_blocks
from modelreview.report.paper.methods import method_sentences
from modelreview.report.paper.tables import estimates
from modelreview.report.presentation import Panel, shown_in
from modelreview.report.view import View


def test_the_verdict_gives_each_estimate():
    plan = BIRTHS.but(exposures=["race"], covariates=["smoke"])
    result = review(frame("birth_weight"), plan)
    assert len(result.answer.estimates) == 2
    assert all(result.answer.full(each) in result.verdict.reason for each in result.answer.estimates)


def test_the_cuts_of_a_scale_are_told_apart_from_the_stress_tests():
    result = example("stroke")
    counts = re.findall(r"(\d+) (?:stress test|related estimate)", forest_figure(result).shows)
    assert len(counts) == 2 and sum(map(int, counts)) == len(result.stress_tests)
    assert f"{counts[0]} stress test" in result.verdict.reason


@pytest.mark.parametrize(("step", "lost", "reply"), [(3, 20, "It moves"), (3, 18, "It could"), (1, 14, "Yes.")])
def test_the_summary_counts_the_refit_that_moves_the_card_on_gaps(step, lost, reply):
    data = frame("birth_weight").astype({"lwt": float})
    data.loc[data[data["smoke"] == 1].sort_values("bwt").index[::step][:lost], "lwt"] = None
    result = review(data, BIRTHS)
    card = found(result, "missing_rows")
    assert card.changes.startswith(reply) and f"“{card.refits[0].label}”" in forest_figure(result).shows


def test_the_paper_cites_the_rest_of_the_supplement_as_a_range():
    assert re.search(r"Further details [^.]* Figures S\d (and|to) S\d\.", text(paper_blocks(example("birth_weight"))))


def test_a_case_control_study_is_given_no_predicted_risk():
    def said(sampling):
        result = review(frame("birth_weight"), LOW.but(sampling=sampling))
        blocks = [*shown_in(Panel.OVERALL_FIT, View(result)), *shown_in(Panel.EACH_VARIABLE, View(result))]
        charts = [block.spec() for block in unfolded(blocks) if isinstance(block, Figure)]
        cards = [(each.title, each.saw, each.do) for each in result.findings]
        return text([*blocks, *paper_blocks(result)]) + json.dumps([charts, cards])

    risks = re.compile(r"predicted risk|rising risk|its risk at|risk predicted", re.IGNORECASE)
    assert risks.search(said("cohort")) and not risks.search(said("case_control"))


def test_subgroups_of_grouped_rows_have_their_events():
    rows = [("Drug", "Men", 12, 80), ("Drug", "Women", 9, 70), ("Placebo", "Men", 20, 75), ("Placebo", "Women", 25, 90)]
    plan = Plan(outcome="died", trials="n", exposures=["arm"], reference={"arm": "Placebo"}, subgroups=["sex"])
    subgroups = review(pd.DataFrame(rows, columns=["arm", "sex", "died", "n"]), plan).evidence.get(Subgroups)
    assert [(arm.events, arm.size) for arm in subgroups.divisions[0].groups[0].arms] == [(20, 75), (12, 80)]


def test_a_bare_code_carries_its_variables_name_unless_it_stands_under_it():
    def rows(**names):
        return [row[0].strip() for row in estimates(review(frame("veteran"), VETERANS.but(**names))).rows[1:]]

    assert exposure_names(review(frame("veteran"), VETERANS).fit.design) == ["Trt: 1", "Trt: 2"]
    assert rows() == ["1", "2"]
    assert rows(group_names={"trt": {"1": "the standard arm", "2": "the test arm"}}) == ["Standard arm", "Test arm"]
    assert rows(value_labels={"trt": {"1": "Standard", "2": "Test"}}) == ["Standard", "Test"]


def test_one_of_a_unit_is_singular():
    assert [words.with_unit(n, "days") for n in ("−1", "1", "1.0", "2")] == ["−1 day", "1 day", "1.0 days", "2 days"]


def test_a_long_time_is_given_in_years():
    data = frame("veteran").assign(time=lambda data: 900 + data["time"] / 3)
    result = review(data, VETERANS.but(units={"time": "months"}))
    naming = result.cohort.naming
    assert re.fullmatch(r"\d+ years", moment(naming, usual_horizon(result.fit.design)))
    assert moment(naming, 1100) == "1,100 months (91.7 years)"


def test_no_button_offers_being_alive_as_a_competing_event():
    data = frame("veteran")
    data["status"] = data["status"].map({0: "Alive", 1: "Died"}).mask(data.index % 7 == 0, "Transplant")
    labels = [each.label for each in found(review(data, VETERANS.but(event="Died")), "competing_events").remedies]
    assert [each for each in labels if "“" in each] == ["Treat “Transplant” as competing, and “Alive” as censored"]


def test_the_methods_give_a_shared_reason_once():
    plan = BIRTHS.changing("modelled age with a spline", {"transforms": {"age": "spline"}}, "A reviewer asked for it")
    plan = plan.changing("used robust standard errors", {"errors": "robust"}, "A reviewer asked for it")
    assert (
        "After the results were seen, we modelled age with a spline; we used robust standard errors "
        "(a reviewer asked for it)."
    ) in method_sentences(View(review(frame("birth_weight"), plan), public=True))["data"]
