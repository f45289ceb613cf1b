"""Several analyses in one review."""

import json

import pytest
from shared_studies import frame
from shown import grids, text

from modelreview import Plan, ReviewError, cli, provenance, read, review, saved, secondary
from modelreview.decisions import Merge, Restriction
from modelreview.report.paper import paper_blocks

TABLE = read(frame("birthwt"))
PRIMARY = Plan(outcome="bwt", exposures=["smoke"], covariates=["age", "lwt"], transforms={"age": "spline"})
YOUNG = Restriction(column="age", comparison="below", values=[30])


def three():
    plan = secondary.adding(PRIMARY, "Model 1", covariates=["lwt"], planned=True)
    plan = secondary.adding(plan, "Low weight", outcome="low")
    return secondary.adding(plan, "Under 30", decisions=[YOUNG])


def answers(plan):
    return [each.review.answer.estimates for each in review(TABLE, plan).secondary]


def alone(*decisions, **shared):
    plans = [
        PRIMARY.but(covariates=["lwt"], transforms={}).deciding(*decisions),
        PRIMARY.but(outcome="low").deciding(*decisions),
        PRIMARY.deciding(YOUNG, *decisions),
    ]
    return [review(TABLE, plan.but(**shared)).answer.estimates for plan in plans]


def test_each_analysis_is_the_review_that_it_would_be_alone():
    assert answers(three()) == alone()
    assert review(TABLE, three()).fit.design.size == 189
    assert [each["name"] for each in review(TABLE, three()).to_dict()["secondary"]] == [
        "Model 1",
        "Low weight",
        "Under 30",
    ]


@pytest.mark.parametrize("place", [0, 2])
def test_a_correction_made_in_any_analysis_reaches_all(place):
    own = secondary.plan_at(three(), place)
    own = provenance.decide(
        TABLE, own, 3, "corrected", column="lwt", value=230, reason="Typed wrong", after_results=True
    )
    whole = secondary.holding(three(), place, own)
    assert answers(whole) == alone(own.decisions[-1]) != alone()
    assert whole.decisions == own.decisions
    assert answers(secondary.holding(whole, 0, whole.undoing(whole.decisions[0], ""))) == alone()


def test_a_code_for_unknown_is_shared_and_a_change_of_model_is_not():
    own = secondary.plan_at(three(), 2).changing("took 120 as unknown", {"missing_codes": {"lwt": [120]}}, "A code")
    whole = secondary.holding(three(), 2, own.changing("used robust errors", {"errors": "robust"}, "Asked"))
    plans = [secondary.plan_at(whole, place).current() for place in range(4)]
    assert [plan.missing_codes for plan in plans] == [{"lwt": (120,)}] * 4
    assert [plan.errors for plan in plans] == ["classical", "classical", "robust", "classical"]


def test_an_analysiss_own_restriction_keeps_its_place_before_a_later_merge():
    plan = secondary.adding(PRIMARY, "One race", decisions=[Restriction(column="race", comparison="is", values=[2])])
    merged = plan.deciding(Merge(column="race", levels=[2, 3], into="Other"))
    assert review(TABLE, merged).secondary[0].review.fit.design.size == 26


def test_an_analysis_whose_result_was_seen_cannot_be_hidden():
    assert len(secondary.removing(three(), 1).secondary) == 2
    seen = secondary.all_seen(three())
    with pytest.raises(ReviewError, match="give a reason"):
        secondary.removing(seen, 1)
    removed = secondary.removing(seen, 1, "It was made by mistake")
    assert (len(removed.secondary), len(review(TABLE, removed).secondary)) == (3, 2)


def test_one_that_cannot_be_fitted_says_why_and_needs_action():
    result = review(TABLE, secondary.adding(PRIMARY, "Gone", covariates=["height"]))
    assert "height" in result.secondary[0].refusal
    assert result.any_needs_action


def test_they_are_saved_and_reach_the_command_line(tmp_path, capsys):
    frame("birthwt").to_csv(data := tmp_path / "births.csv", index=False)
    (kept := tmp_path / "review.json").write_text(saved.save(read(data), three()))
    assert saved.load(kept.read_text()).plan == three()
    cli.main(["check", str(data), "--plan", str(kept)])
    assert "All your analyses" in capsys.readouterr().out
    cli.main(["check", str(data), "--plan", str(kept), "--analysis", "Low weight", "--json"])
    assert json.loads(capsys.readouterr().out)["family"] == "logistic"


def test_the_paper_has_one_table_of_results_and_says_what_was_removed():
    plan = secondary.removing(secondary.all_seen(three()), 1, "It was made by mistake")
    paper = paper_blocks(review(TABLE, plan))
    (table,) = [grid for grid in grids(paper) if grid.key == "secondary"]
    assert [row[0].partition(":")[0] for row in table.rows] == ["Primary analysis", "Low weight", "Under 30"]
    assert table.rows[1][1:4] == ("30/74 (40.5)", "29/115 (25.2)", "Odds ratio")
    said = text(paper)
    assert said.count("We used linear regression") == said.count("We used logistic regression") == 1
    assert "One further analysis was run, and then left out" in said
    assert "no correction for multiple comparisons" in said


def test_the_methods_of_a_further_analysis_describe_only_what_is_reported():
    plan = secondary.adding(PRIMARY.but(sampling="cohort"), "Odds", outcome="low")
    plan = secondary.adding(plan, "Risks", outcome="low", measure="risk_difference")
    paper = text(paper_blocks(review(TABLE, plan)))
    assert paper.count("expressed by E-values") == 1
    assert paper.count("Absolute risks were standardised") == 1
    assert "In Odds, the adjusted" in paper and "In Risks, the adjusted" in paper


def test_a_curve_in_a_further_analysis_has_its_overall_test():
    plan = secondary.adding(PRIMARY, "Age", exposures=["age"], covariates=["lwt"])
    assert "The overall test of the association with age gave" in text(paper_blocks(review(TABLE, plan)))


def test_a_further_analysis_gives_no_overall_test_beside_a_withheld_estimate():
    data = frame("birthwt").assign(clinic=lambda d: ["A"] * 3 + ["B", "C"] * 93)
    plan = secondary.adding(PRIMARY.but(suppress_below=5), "Clinic", exposures=["clinic"], covariates=["lwt"])
    paper = text(paper_blocks(review(data, plan)))
    assert "withheld (to protect" in paper and "overall test of a difference by clinic" not in paper


def test_an_analysis_that_came_with_its_own_column_was_first_planned_with_it():
    kilograms = {"kind": "derive", "name": "kg", "formula": "[bwt] / 1000", "after_results": True}
    plan = secondary.adding(PRIMARY.but(decisions=[kilograms]), "In kilograms", outcome="kg", after_results=True)
    assert review(TABLE, plan).secondary[0].review.first_planned is None
    changed = secondary.plan_at(plan, 1).changing("dropped lwt", {"covariates": ["age"]}, "A reviewer asked for it")
    assert review(TABLE, changed).first_planned.cohort.plan.covariates == ("age", "lwt")
