import re
from dataclasses import replace

import pytest
from shared_studies import LOW, frame
from shown import example, figures, grids, records, text

from modelreview import Plan, review
from modelreview.cohort import select
from modelreview.decisions import Merge, Restriction, RowDecision
from modelreview.examples import EXAMPLES
from modelreview.model.variations import WithoutRows
from modelreview.report.answer.stress import forest_figure, sensitivity_grid
from modelreview.report.blocks import Callout, Card, Figure, Fold
from modelreview.report.glossary import GLOSSARY
from modelreview.report.steps.advice import advice_blocks
from modelreview.report.steps.diagnostics import diagnostics_blocks, figure_for
from modelreview.report.steps.model import model_blocks
from modelreview.report.study.decisions import planned_beside_current
from modelreview.report.study.diagram import diagram_blocks
from modelreview.report.study.distribution import distribution_figure
from modelreview.report.study.flow import flow_blocks
from modelreview.report.study.question import question_sentence


def separated():
    data = frame("birth_weight")
    data.loc[data.smoke == 0, "low"] = 0
    return review(data, LOW)


def test_the_answer_comes_first_in_clinical_units():
    blocks = model_blocks(example("birth_weight"))
    assert blocks[0].headline == "In smokers, compared with non-smokers, birth weight is on average 361 g lower."
    assert grids(blocks)[0].rows[0][1:3] == ("−284 g (−495 to −73)", "−361 g (−566 to −155)")
    assert isinstance(blocks[-1], Fold)
    folded = text(blocks[-1:])
    assert "Mother's weight (per 10 lb) | 44 g" in folded and "not the effects" in folded
    assert "Race, all its categories together: p < 0.001" in folded


def test_a_faulty_answer_carries_its_warning():
    assert "before you quote" in text(model_blocks(example("altered"))[:2])
    assert "before you quote" not in text(model_blocks(example("birth_weight")))


@pytest.mark.parametrize(("important", "said"), [(100, "at least as large"), (300, "may or may not"), (900, "smaller")])
def test_the_interval_is_set_against_the_difference_that_matters(important, said):
    assert said in model_blocks(example("birth_weight", important_difference=important))[0].text


def test_a_curve_and_an_interaction_show_no_basis_coefficient():
    found = example("birth_weight", transforms={"age": "spline"}, interactions=[("smoke", "race")])
    blocks = model_blocks(found)
    assert [row[0][-6:-1] for row in grids(blocks)[0].rows] == ["White", "Black", "Other"]
    assert "differs with race" in text(blocks) and "Mother's age (26 years vs 19 years)" in text(blocks)
    assert "spline" not in text(blocks)


def test_absolute_risks_depend_on_the_sampling():
    stated, unstated, by_outcome = (
        text(model_blocks(example("low_birth_weight", sampling=how))) for how in ("cohort", None, "case_control")
    )
    assert "43% in smokers, and 24% in non-smokers" in stated and "not sampled by outcome" not in stated
    assert "not sampled by outcome" in unstated
    assert "43%" not in by_outcome and "Absolute risks are not shown" in by_outcome


def test_separation_shows_counts_and_no_ratio():
    found = separated()
    blocks = model_blocks(found)
    assert "no usable number" in blocks[0].headline
    assert [row[1:] for row in grids(blocks)[0].rows] == [("115", "0"), ("74", "30")]
    assert not re.search(r"\d,\d{3}|e\+\d", text(blocks))
    assert "Firth" in records(forest_figure(found), "shape")[0]["tip"]
    assert isinstance(diagnostics_blocks(found, held_out=True)[0], Callout)


@pytest.mark.parametrize(
    "changes", [{"purpose": "exploration"}, {"purpose": "prediction"}, {"purpose": "prediction", "penalty": "ridge"}]
)
def test_only_an_effect_gets_p_values(changes):
    blocks = model_blocks(example("low_birth_weight", **changes))
    assert not re.search(r"p [=<>]", text(blocks))
    assert not any("p-value" in grid.headers for grid in grids(blocks))
    assert ("exploratory" in text(blocks)) == (changes["purpose"] == "exploration")
    assert any(isinstance(b, Fold) and "weight" in b.title for b in blocks) == (changes == {"purpose": "prediction"})


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("birth_weight", {"residuals", "spread", "qq"}),
        ("low_birth_weight", {"residuals", "calibration", "roc"}),
        ("seizures", {"residuals", "counts"}),
        ("lung_cancer", {"survival", "hazards:sex", "hazards:age", "hazards:ph.ecog"}),
    ],
)
def test_each_family_gets_its_own_plots_and_few_are_in_view(name, own):
    blocks = diagnostics_blocks(example(name))
    keys = {key for key in figures(blocks) if not key.startswith("residuals:")}
    assert keys - {"propensity", "balance"} == own | {"influence", "dfbetas", "collinearity"}
    assert "residuals:age" in figures(blocks)
    assert 2 <= sum(isinstance(block, Figure) for block in blocks) <= 4


@pytest.mark.parametrize("key", ["qq", "spread", "counts", "survival", "diagram", "hazards:age", "distribution:x", ""])
def test_a_chart_that_does_not_apply_is_none(key):
    assert figure_for(example("low_birth_weight"), key) is None


def test_a_chart_repeats_the_advices_conclusion():
    births = example("birth_weight")
    assert figure_for(births, "residuals:age").shows.startswith("Worth a sentence")
    assert figure_for(births, "residuals:lwt").shows.startswith("Nothing detected")


def test_both_rankings_of_influential_rows():
    by_pull, by_cook = (g for g in grids(diagnostics_blocks(example("birth_weight"))) if g.headers[0] == "Row")
    assert (by_pull.rows[0][0], by_cook.rows[0][0]) == ("131", "130")
    assert by_cook.rows[0][2:] == ("0.11", "2.82", "0.12", "−342 g (−543 to −140)")
    assert "Mother's age: 45 years" in by_cook.rows[0][1]


def test_the_advice_opens_with_the_verdict_and_one_forest_plot():
    found = example("altered")
    blocks = advice_blocks(found)
    assert blocks[0].headline == found.verdict.headline
    assert [block.finding for block in blocks if isinstance(block, Card)] == list(found.cards)
    (forest,) = figures(blocks).values()
    planned, *tests = records(forest, "shape")
    assert planned["tip"].startswith("Your model") and len(tests) == len(found.stress_tests)
    assert all((test["shape"] == "triangle-up") == ("changes the" in test["tip"]) for test in tests)
    assert any("row 60" in test["tip"] and "changes the answer; 188 rows, not 189" in test["tip"] for test in tests)
    assert "Could not be checked" in text(blocks) and isinstance(blocks[-1], Fold)


def test_ratios_get_a_log_axis():
    specs = (forest_figure(example(name)).spec() for name in ("lung_cancer", "birth_weight", "diabetes"))
    assert [spec["encoding"]["x"]["scale"]["type"] for spec in specs] == ["log", "linear", "linear"]


def test_a_failed_refit_is_listed():
    found = replace(example("birth_weight"))
    everyone = WithoutRows(frozenset(range(1, 190)))
    vars(found)["stress_tests"] = (found.answer.analysis.under(everyone, label="Trying something"),)
    assert "too few rows" in sensitivity_grid(found).rows[1][-1]
    assert "1 refit could not be fitted" in forest_figure(found).shows
    assert "Trying something" in [record["text"] for record in records(forest_figure(found), "text")]


def test_the_question_needs_no_fit():
    assert question_sentence(example("lung_cancer").cohort) == (
        "What is the association of sex with the time to death, after adjusting for age and ECOG score?"
    )
    assert question_sentence(example("diabetes").cohort).startswith("How well can diabetes be predicted")


def test_the_flow_adds_up_and_compares_those_left_out():
    data = frame("birth_weight")
    data.loc[:19, "lwt"] = None
    adults = Restriction(column="age", comparison="at least", values=[18])
    flow, compared = flow_blocks(review(data, LOW.deciding(adults)).cohort)
    young, lost = (data.age < 18).sum(), (data.age[:20] >= 18).sum()
    assert [row[1] for row in flow.rows[1:3]] == [str(young), str(lost)]
    assert flow.rows[-1][2].startswith(str(189 - young - lost))
    assert f"Left out ({lost})" in compared.headers


def test_a_distribution_counts_every_row_and_marks_the_suspect():
    found = example("altered")
    figure = figure_for(found, "distribution:bwt")
    assert sum(bar["y2"] for bar in records(figure, mark="rect")) == 189
    assert [point["row"] for point in records(figure, "row") if point["flagged"]] == [60]
    assert distribution_figure(found.cohort, "race").shows.startswith("White: 96 (51%)")


def test_decisions_in_words():
    fix = RowDecision(row=60, status="corrected", column="bwt", value=3225, reason="M060's chart", after_results=True)
    merge = Merge(column="race", levels=[2, 3], into="Not white")
    found = example("altered", decisions=[fix, merge])
    assert found.cohort.record[0].text() == (
        "We corrected birth weight in row 60 (patient M060) from 32,250 g to 3,225 g, after the results were seen. "
        "Reason: M060's chart."
    )
    assert not re.search(r"\d", found.cohort.record[0].text(public=True))
    assert found.cohort.record[1].text() == "In race, we merged “Black” and “Other” into “Not white”."
    (grid,) = planned_beside_current(found)
    first, now = grid.rows[-1][1:]
    assert first.startswith(found.answer.value(found.first_planned.fit.answers[0])) and first != now
    assert planned_beside_current(example("altered")) == []


def test_a_first_plan_that_cannot_be_fitted_says_so():
    data = frame("birth_weight").assign(copy=lambda rows: rows.smoke)
    plan = Plan(outcome="bwt", exposures=["smoke"], covariates=["copy"])
    mended = plan.changing("took out the copy", plan.dropping(["copy"]), "It repeated the exposure")
    assert "cannot be fitted" in text(planned_beside_current(review(data, mended)))


def test_the_diagram_gives_roles_and_sets_and_reports_a_loop():
    table, plan = example("birth_weight").table, EXAMPLES["birth_weight"].plan
    arrows = [("age", "smoke"), ("age", "bwt"), ("smoke", "ui"), ("ui", "bwt")]
    figure, roles, _, sets = diagram_blocks(select(table, plan.but(arrows=arrows)))
    assert [row[:2] for row in roles.rows] == [("Mother's age", "Confounder"), ("Uterine irritability", "Mediator")]
    assert sets.items == ("Mother's age",) and "take out Uterine irritability" in figure.shows
    assert len(records(figure, mark="rule")) == len(arrows) + 1
    assert "loop" in text(diagram_blocks(select(table, plan.but(arrows=[*arrows, ("bwt", "age")]))))
    assert diagram_blocks(select(table, plan)) == []


def test_the_glossary_explains_every_test_that_is_named():
    shown = text([block for name in EXAMPLES for block in diagnostics_blocks(example(name))])
    named = set(re.findall(r"[A-Z][a-z]+(?:-[A-Z][a-z]+|'s) test|\b(?:G?VIF|AUC|SD|CI)\b", shown))
    assert len(named) > 5 and named <= GLOSSARY.keys()


def test_a_ratio_with_a_boundless_interval_is_not_offered_as_the_answer():
    found = example("low_birth_weight", exposures=["age"], covariates=[], steps={"age": 1000})
    assert "no usable number" in model_blocks(found)[0].headline


def test_the_rows_in_a_closed_fold_are_not_refitted(monkeypatch):
    found = review(frame("birth_weight").sample(5_000, replace=True, random_state=1, ignore_index=True), LOW)
    found.to_dict()
    analysis, refitted = found.evidence.analysis, []
    varied = analysis.varied
    monkeypatch.setattr(analysis, "varied", lambda *variations: refitted.append(variations) or varied(*variations))
    blocks = diagnostics_blocks(found)
    assert all(block.spec() for block in blocks if isinstance(block, Figure))
    assert len(refitted) <= 1
    assert grids(blocks) and len(refitted) > 1


def test_a_listed_difference_has_its_limits_in_the_same_words():
    # R: confint(lm(bwt ~ factor(race) + smoke, birthwt)) gives -752.4 to -148.3 for race 2.
    plan = Plan(outcome="bwt", exposures=["race", "age"], covariates=["smoke"], categorical=["race"])
    written = text(model_blocks(review(frame("birth_weight"), plan.but(exposures=["race"]))))
    assert "450 lower (95% CI 148 to 752 lower)" in written
    assert re.search(r"CI \d+ lower to \d+ higher", text(model_blocks(review(frame("birth_weight"), plan))))
