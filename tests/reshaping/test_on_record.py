"""A reshaping is a decision like any other, and decisions on rows stay on their patient and cell."""

import numpy as np
import pandas as pd
import pytest
from layouts import CARRY, FILL_DOWN, STACK, long, on_first_rows, wide

import modelreview
from modelreview import Plan, provenance, saved
from modelreview.cohort import select
from modelreview.decisions import OneRowEach, Replacement, Restriction
from modelreview.errors import ReviewError
from modelreview.provenance.undo import resting_on, undo
from modelreview.report.documents.audit import audit_blocks
from modelreview.report.documents.record import record_blocks
from modelreview.report.paper import paper_blocks
from modelreview.report.prediction import validate_external
from modelreview.report.study.flow import flow_blocks
from modelreview.report.writers.terminal import to_text
from modelreview.tables import read_bytes

PLAN = Plan(outcome="sbp", exposures=["arm"], covariates=["age"], patient="id", cluster="id", row_is="visit")


def table(frame):
    return read_bytes(frame.to_csv(index=False).encode(), "study.csv")


def said(blocks):
    return " ".join(to_text(blocks).split())


def decide(read, plan, row, status, **fields):
    return provenance.decide(read, plan, row, status, reason="Checked", after_results=False, **fields)


def analysed(read, plan):
    cohort = select(read, plan)
    return cohort.table.frame[cohort.eligible].astype({"id": str}).set_index(["id", "visit"]).sort_index()


LAYOUTS = {
    "wide": (wide(), STACK),
    "baseline on the first row": (on_first_rows("arm", "age"), CARRY),
    "ID on the first row": (on_first_rows("id", "arm", "age"), FILL_DOWN),
}


@pytest.mark.parametrize(("frame", "decision"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_review_is_that_of_a_file_in_the_right_layout(frame, decision):
    found, expected = modelreview.review(table(frame), PLAN.deciding(decision)), modelreview.review(table(long()), PLAN)
    assert found.answer.estimates == expected.answer.estimates
    assert [(f.rule, f.level, f.rows) for f in found.findings] == [(f.rule, f.level, f.rows) for f in expected.findings]
    assert found.cohort.record[0].text(public=True) in said(paper_blocks(found))
    assert found.cohort.record[0].text() in said(audit_blocks(found))


@pytest.mark.parametrize(("frame", "decision"), LAYOUTS.values(), ids=LAYOUTS)
def test_row_decisions_follow_their_patient_into_a_file_sorted_otherwise(frame, decision):
    read, plan = table(frame), PLAN.deciding(decision)
    plan = decide(read, plan, 6, "corrected", column="sbp", value=101)
    plan = decide(read, plan, 9, "corrected", column="age", value=33)
    plan = decide(read, plan, 14, "excluded")
    plan = decide(read, plan, 17, "excluded", whole_patient=True)
    expected = long().astype({"visit": float}).set_index(["id", "visit"])
    expected.loc[("P002", 3), "sbp"], expected.loc["P003", "age"] = 101, 33
    expected = expected.drop([("P005", 2)]).drop("P006", level="id")

    per_patient = len(frame) // 40
    backwards = table(frame.iloc[np.arange(len(frame)).reshape(-1, per_patient)[::-1].ravel()])
    reopened = saved.reopen(saved.load(saved.save(read, plan)), backwards).plan
    for found in (analysed(read, plan), analysed(backwards, reopened)):
        assert found.index.tolist() == expected.index.tolist()
        np.testing.assert_array_equal(found[["sbp", "age"]], expected[["sbp", "age"]])


def test_a_correction_is_recorded_against_the_files_own_cell_and_outlives_the_reshaping():
    read = table(wide())
    plan = decide(read, PLAN.deciding(STACK), 6, "corrected", column="sbp", value=101)
    plan = decide(read, decide(read, plan, 14, "excluded"), 17, "excluded", whole_patient=True)
    _, corrected, one_visit, _ = plan.decisions
    assert (corrected.row, corrected.column, corrected.patient) == (2, "sbp_3", "P002")
    review = modelreview.review(read, plan)
    assert "We excluded row 5 of the file (patient P005) at visit 2" in said(audit_blocks(review))
    assert "line 3 of study.csv" in said(record_blocks(review, 6)) and "sbp_3" in said(record_blocks(review, 6))
    assert resting_on(read, plan, STACK) == [one_visit]
    cohort = select(read, undo(read, plan, STACK).but(outcome="sbp_3"))
    assert cohort.table.frame.sbp_3[2] == 101 and np.flatnonzero(cohort.excluded).tolist() == [5]


def test_a_cell_that_the_file_lacks_cannot_be_corrected():
    for column in ("hr", "visit"):
        with pytest.raises(ReviewError, match=f"no cell for '{column}'"):
            decide(table(wide()), PLAN.deciding(STACK), 2, "corrected", column=column, value=3)


def test_a_confirmation_covers_just_what_was_checked():
    read = table(wide())
    plan = decide(read, PLAN.deciding(STACK), [2, 6], "confirmed", column="sbp")
    cohort = select(read, decide(read, decide(read, plan, 8, "confirmed"), 11, "confirmed", column="age"))
    assert (cohort.confirmed("sbp"), cohort.confirmed("age")) == ({2, 6, 8}, {8, 10, 11, 12})


def test_a_patient_excluded_before_the_ids_were_carried_stays_out_whole():
    read = table(on_first_rows("id", "arm", "age"))
    plan = decide(read, PLAN, 4, "excluded", whole_patient=True).deciding(FILL_DOWN)
    assert np.flatnonzero(select(read, plan).excluded).tolist() == [3, 4, 5]


def test_rows_that_differ_only_in_their_patient_are_told_apart():
    frame = on_first_rows("id", "arm", "age")
    frame.loc[[1, 4], "sbp"] = 150
    read = table(frame)
    plan = decide(read, PLAN, 2, "corrected", column="sbp", value=105).deciding(FILL_DOWN)
    swapped = table(frame.iloc[[3, 4, 5, 0, 1, 2, *range(6, 120)]])
    found = analysed(swapped, saved.reopen(saved.load(saved.save(read, plan)), swapped).plan).sbp
    assert (found["P001", 2], found["P002", 2]) == (105, 150)


def test_codes_and_replacements_reach_a_stacked_column_and_its_parts():
    frame = wide().astype({"sbp_1": object})
    frame.loc[0, ["sbp_1", "sbp_2", "sbp_3"]] = "<90", 999, 888
    plan = PLAN.but(missing_codes={"sbp": [999], "sbp_3": [888]}, labels={"sbp": "Pressure"})
    plan = plan.deciding(STACK, Replacement(column="sbp", text="<90", value=85, reason="The limit itself"))
    review = modelreview.review(table(frame), plan)
    np.testing.assert_array_equal(review.cohort.table.frame.sbp[:3], [85, np.nan, np.nan])
    paper = said(paper_blocks(review))
    assert "In pressure, 999 stood for a missing value. In sbp_3, 888 stood for a missing value." in paper


def test_the_flow_adds_up():
    old = Restriction(column="age", comparison="at least", values=(50,))
    last = OneRowEach(patient="id", keep="last", column="visit")
    review = modelreview.review(
        table(wide()), PLAN.but(cluster=None, row_is="patient", repeated=False).deciding(old, STACK, last)
    )
    kept = int((wide().age >= 50).sum())
    assert [(step.kind, step.rows) for step in review.cohort.flow] == [
        ("restriction", 120 - 3 * kept),
        ("repeat", 2 * kept),
    ]
    assert "Rows in the file 40 With a row for each of 3 visits 120" in said(flow_blocks(review.cohort))
    assert "Of 40 patients (120 observations), we excluded" in said(paper_blocks(review))


@pytest.mark.parametrize(
    ("first", "second", "decisions"),
    [
        (wide(), wide(30, seed=2).drop(columns=["hr_1", "hr_3"]), [STACK]),
        (on_first_rows("id", "arm", "age"), on_first_rows("id", "arm", "age")[:90], [FILL_DOWN]),
    ],
    ids=["wide", "carried"],
)
def test_a_validation_file_is_reshaped_in_the_same_way(first, second, decisions):
    plan = PLAN.but(exposures=[], covariates=["arm", "age"], purpose="prediction", decisions=decisions)
    review = modelreview.review(table(first), plan)
    assert validate_external(review, table(second)).design.size == 88
    with pytest.raises(ReviewError, match=r"no column '(sbp_2|visit)'"):
        validate_external(review, table(second.drop(columns=["sbp_2", "visit"], errors="ignore")))


def test_a_newer_file_is_reshaped_too():
    newer = table(pd.concat([wide(), wide(45, seed=3)[40:]]))
    plan = saved.reopen(saved.load(saved.save(table(wide()), PLAN.deciding(STACK))), newer).plan
    assert select(newer, plan).used.sum() == 45 * 3 - 2


def test_an_outcome_of_one_visit_brings_the_offer_to_keep_that_visit():
    def offers(frame):
        findings = modelreview.review(table(frame), PLAN).findings
        return [offer.recipe for finding in findings if finding.topic == "missing" for offer in finding.offers]

    assert offers(long().assign(sbp=lambda frame: frame.sbp.where(frame.visit == 3))) == ["one_row_each"]
    assert offers(long()) == []
