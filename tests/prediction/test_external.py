import numpy as np
import pytest
from predicting import MODELS, as_if_new, predicting, reference, rows_of
from shared_studies import BIRTHS, frame

from modelreview import ReviewError, review
from modelreview.decisions import Merge, Restriction, RowDecision
from modelreview.report.paper import paper_blocks
from modelreview.report.prediction import external_blocks, validate_external
from modelreview.report.writers.html import to_html

EXPECTED = reference("validation")


def values(external):
    return {name: measure.value for name, measure in external.measures.items()}


def headline(external):
    return external_blocks(external)[1].headline


def test_a_frozen_logistic_model_as_r():
    data = rows_of("logistic")
    found = validate_external(predicting("logistic", data[::2]), data[1::2])
    assert values(found) == pytest.approx(EXPECTED["frozen"]["logistic"], abs=1e-5)


def test_a_frozen_stratified_cox_model_as_r():
    data = rows_of("cox").dropna(subset="ph.ecog")
    found = validate_external(predicting("cox", data[::2], covariates=["age", "ph.ecog"], strata=["sex"]), data[1::2])
    assert found.equation.horizon == 180
    assert values(found) == pytest.approx(EXPECTED["frozen"]["cox"], abs=1e-4)
    assert vars(found.overall) == pytest.approx(EXPECTED["risks"], abs=1e-5)


def test_a_shift_that_refitting_would_absorb_shows():
    shifted = validate_external(predicting("linear"), rows_of("linear").eval("bwt = bwt + 300"))
    assert [values(shifted)[name] for name in ("shift", "slope")] == pytest.approx([300, 1])
    assert values(shifted)["r2"] < 0.1
    assert "too low on the whole" in headline(as_if_new(shifted))
    doubled = validate_external(predicting("poisson"), rows_of("poisson").eval("Days = 2 * Days"))
    assert values(doubled)["shift"] == pytest.approx(np.log(2))


def test_the_baseline_hazard_is_frozen_too():
    reviewed = predicting("cox")
    later = validate_external(reviewed, rows_of("cox").eval("time = 2 * time"))
    assert values(later)["c"] == values(validate_external(reviewed, rows_of("cox")))["c"]
    assert "too high on the whole" in headline(as_if_new(later))


@pytest.mark.parametrize("family", MODELS)
def test_the_first_file_is_not_taken_for_a_second(family):
    assert "built on" in headline(validate_external(predicting(family), rows_of(family)))


def test_rows_outside_the_range_and_unseen_categories_are_counted():
    data = rows_of("linear").astype(float)
    data.loc[:2, "age"], data.loc[2:3, "lwt"], data.loc[10:14, "race"] = 60, 400, 4
    data.loc[20, "lwt"], data.loc[21, "age"] = 0, np.nan
    found = validate_external(predicting("linear", transforms={"lwt": "log"}), data)
    assert (found.outside, found.rows_outside, found.rows_used) == ({"age": 3, "lwt": 2}, 4, 182)
    assert [(u.variable, u.rows, u.levels) for u in found.unscored] == [("lwt", 1, ()), ("race", 5, ("4",))]


def test_eligibility_and_merges_carry_over_and_row_decisions_do_not():
    decisions = [
        Restriction(column="age", comparison="at least", values=[18]),
        Merge(column="race", levels=[2, 3], into="Not white"),
        RowDecision(row=1, status="excluded", reason="withdrew"),
    ]
    data = rows_of("linear")
    found = validate_external(predicting("linear", decisions=decisions), data)
    assert (found.rows_used, found.unscored) == ((data.age >= 18).sum(), ())


def test_labels_stand_for_their_codes():
    reviewed, data = predicting("cox"), rows_of("cox")
    worded = data.assign(sex=data.sex.map({1: "male", 2: "female"}), status=data.status.map({1: "Alive", 2: "Died"}))
    assert values(validate_external(reviewed, worded)) == pytest.approx(values(validate_external(reviewed, data)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.drop(columns=["age", "time"]), "no column 'age' or 'time'"),
        (lambda data: data.eval("status = status - 1"), "is coded 0 and .*with Died as the event"),
        (lambda data: data.assign(status=1), "No row has Died"),
        (lambda data: data.assign(age=np.where(data.age > 60, "old", "young")), "'age' holds text"),
        (lambda data: data.eval("sex = sex + 5"), "Only 0 rows can be scored.*has not seen"),
        (lambda data: data[:3], "Only 3 rows"),
    ],
)
def test_refusals_name_the_difference(change, message):
    with pytest.raises(ReviewError, match=message):
        validate_external(predicting("cox"), change(rows_of("cox")))


def test_only_a_prediction_model_is_validated():
    with pytest.raises(ReviewError, match="purpose to prediction"):
        validate_external(review(frame("birthwt"), BIRTHS), frame("birthwt"))


def test_a_fault_in_the_second_file_is_a_limitation():
    reviewed = predicting("linear")
    for shift, is_said in {300: True, 0: False}.items():
        found = as_if_new(validate_external(reviewed, rows_of("linear").eval(f"bwt = bwt + {shift}")))
        paper = to_html(paper_blocks(reviewed, external=found), "")
        assert ("second data set the predictions were too low on the whole" in paper) == is_said


def test_the_paper_prints_no_remark_beside_the_second_file():
    data = rows_of("linear").assign(ui=lambda d: d.ui.map({0: "calm", 1: "irritable"}))
    data.loc[4, "ui"] = "ask the midwife"
    reviewed = predicting("linear", data[::2], covariates=["lwt", "ui"], categorical=[])
    found = as_if_new(validate_external(reviewed, data[1::2]))
    paper = to_html(paper_blocks(reviewed, external=found), "")
    assert "ui: rare value 1" in paper and "midwife" not in paper
    assert "midwife" in to_html(external_blocks(found, public=False), "")
