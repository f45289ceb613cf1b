"""Decisions apply in the order made, find their patient again, and can be undone."""

import numpy as np
import pandas as pd
import pytest

import modelreview
from modelreview import Plan, provenance, saved
from modelreview.cohort import select
from modelreview.decisions import Merge, Replacement, Restriction
from modelreview.errors import ReviewError
from modelreview.examples import EXAMPLES
from modelreview.provenance.plausibility import query
from modelreview.provenance.undo import resting_on, undo
from modelreview.report.paper import paper_blocks
from modelreview.report.writers.terminal import to_text
from modelreview.tables import read_bytes

LUNG = modelreview.read(EXAMPLES["altered"].path.with_name("lung.csv"))
SURVIVAL = Plan(outcome="status", event=2, time="time", exposures=["sex"], covariates=["age"])
UNFIT = Restriction(column="ph.ecog", comparison="at least", values=[1])
GOOD = Merge(column="ph.ecog", levels=[0, 1], into="Good")


def as_file(frame):
    return read_bytes(frame.to_csv(index=False).encode(), "file.csv")


def paper(table, plan):
    return " ".join(to_text(paper_blocks(modelreview.review(table, plan))).split())


def test_a_merge_does_not_reach_back_into_a_restriction():
    assert select(LUNG, SURVIVAL.deciding(UNFIT, GOOD)).used.sum() == 164
    not_zero = Restriction(column="ph.ecog", comparison="is not", values=[1])
    assert select(LUNG, SURVIVAL.deciding(not_zero, GOOD)).used.sum() == 63 + 50 + 1


def test_a_limit_on_merged_codes_is_reported_by_the_groups_that_it_kept():
    cohort = select(LUNG, SURVIVAL.deciding(GOOD, UNFIT))
    assert cohort.used.sum() == 51 and "ph.ecog is 2 or 3" in cohort.record[1].text(public=True)


def test_a_correction_is_seen_by_an_earlier_restriction():
    row = int(LUNG.frame.index[LUNG.frame["ph.ecog"] == 2][0])
    plan = provenance.decide(
        LUNG,
        SURVIVAL.deciding(UNFIT, GOOD),
        row,
        "corrected",
        column="ph.ecog",
        value=0,
        reason="Notes",
        after_results=False,
    )
    assert select(LUNG, plan).used.sum() == 163


def test_the_reference_and_the_event_follow_merges_and_restrictions():
    plan = SURVIVAL.but(exposures=["ph.ecog"], reference={"ph.ecog": 1})
    assert all("Good" in a["comparison"] for a in modelreview.review(LUNG, plan.deciding(GOOD)).to_dict()["answers"])
    assert select(LUNG, plan.but(reference={"ph.ecog": 0}).deciding(UNFIT)).plan.reference == {"ph.ecog": 1}
    frail = Merge(column="ph.ecog", levels=[2, 3], into="Frail")
    plan = Plan(outcome="ph.ecog", event=3, exposures=["age"], decisions=[GOOD, frail])
    assert modelreview.review(LUNG, plan).to_dict()["event"] == "Frail"


def test_undoing_takes_along_the_decisions_that_rest_on_it():
    only_good = Restriction(column="ph.ecog", comparison="is", values=["Good"])
    older = Restriction(column="age", comparison="above", values=[50])
    plan = SURVIVAL.deciding(GOOD, only_good, older)
    assert resting_on(LUNG, plan, GOOD) == [only_good] and resting_on(LUNG, plan, only_good) == []
    assert undo(LUNG, plan, GOOD).decisions == (older,)
    assert undo(LUNG, plan, GOOD, "It was made by mistake").first_planned() == plan

    plan = SURVIVAL.changing("added weight loss", {"covariates": ["age", "wt.loss"]}, "Why not")
    plan = plan.changing("gave it a spline", {"transforms": {"wt.loss": "spline"}}, "It bends")
    undone = undo(LUNG, plan, plan.decisions[0], "")
    assert not undone.decisions and set(map(repr, undone.withdrawn)) == set(map(repr, plan.decisions))


def test_one_of_two_equal_decisions_is_undone():
    assert SURVIVAL.deciding(UNFIT, UNFIT).undoing(UNFIT).decisions == (UNFIT,)


def test_a_value_that_a_file_lacks_is_said_and_not_refused():
    plan = SURVIVAL.but(missing_codes={"age": [999]}).deciding(
        Restriction(column="sex", comparison="is not", values=[3])
    )
    review = modelreview.review(LUNG, plan)
    assert review.cohort.used.all() and "stood for a missing value" not in paper(LUNG, plan)
    assert {f.variables for f in review.findings if f.rule == "unmatched_values"} == {("age",), ("sex",)}


@pytest.mark.parametrize(
    ("comparison", "value", "rows"),
    [
        ("at most", "2020-12-31", 3),
        ("above", "31/12/2020", 1),
        ("is", "2020-12-31", 2),
        ("below", "2020-12-31 09:00", 2),
    ],
)
def test_a_date_means_its_whole_day(comparison, value, rows):
    times = ["30/12/2020 23:00", "31/12/2020 08:00", "31/12/2020 17:30", "01/01/2021 00:00"]
    table = as_file(pd.DataFrame({"y": [1, 2, 4, 3], "x": [1, 3, 2, 5], "admitted": times}))
    plan = Plan(
        outcome="y", exposures=["x"], decisions=[Restriction(column="admitted", comparison=comparison, values=[value])]
    )
    assert select(table, plan).used.sum() == rows


def test_a_code_is_found_as_the_file_writes_it():
    table = read_bytes(b"y;x;seen\n1;9,5;13-01-2020\n2;-99,9;14-01-2020\n3;1,5;01-01-2999\n", "file.csv")
    cohort = select(table, Plan(outcome="y", exposures=["x"], missing_codes={"seen": ["01-01-2999"], "x": ["-99,9"]}))
    assert cohort.table.frame[["x", "seen"]].isna().sum().tolist() == [1, 1] and not cohort.unmatched


def test_a_patient_is_excluded_with_every_visit_in_this_file_and_a_later_one():
    example = EXAMPLES["seizure_visits"]
    table, frame = modelreview.read(example.path), pd.read_csv(example.path)
    fields = {"reason": "Withdrew consent", "after_results": False}
    plan = provenance.decide(table, example.plan, 193, "excluded", whole_patient=True, **fields)
    assert select(table, plan).used.sum() == 232 and "one patient, with 4 observations" in paper(table, plan)
    assert select(table, provenance.decide(table, example.plan, 193, "excluded", **fields)).used.sum() == 235
    later = as_file(pd.concat([frame[192:193].assign(period=5), frame[::-1]]))
    assert select(later, saved.reopen(saved.load(saved.save(table, plan)), later).plan).used.sum() == 232


def test_many_cells_are_one_decision():
    random = np.random.default_rng(0)
    crp = np.where(np.arange(3000) % 3, random.gamma(9, 2, 3000).round(1).astype(str), "<5")
    frame = pd.DataFrame({"id": range(3000), "y": random.normal(size=3000).round(3), "crp": crp})
    table, plan = as_file(frame), Plan(outcome="y", exposures=["crp"], patient="id")
    plan = plan.deciding(Replacement(column="crp", text="<5", value="2,5", reason="Half the limit of detection"))
    plan = provenance.decide(table, plan, range(1, 1001), "confirmed", after_results=False)
    assert len(plan.decisions) == 2 and "counted 1,000 results recorded as “<5” as 2.5" in paper(table, plan)
    later = as_file(frame[::-1].assign(y=frame.y.mask(frame.id == 7, 9)))
    kept = saved.reopen(saved.load(saved.save(table, plan)), later).plan
    assert [(len(d.rows), d.held) for d in kept.decisions[1:]] == [(999, False), (1, True)]


def test_a_renumbered_list_sends_no_decision_to_a_stranger():
    """The stranger who gets ID 1 has the same values in the model, and differs only outside it."""
    frame = pd.DataFrame({"died": [1, 1, 0, 0] * 5, "drug": list("AABB") * 5, "weight": np.arange(60, 80)})
    table = as_file(frame.assign(id=range(1, 21)))
    plan = Plan(outcome="died", exposures=["drug"], patient="id")
    plan = provenance.decide(table, plan, 1, "excluded", reason="Withdrew consent", after_results=False)
    later = as_file(frame.iloc[np.roll(np.arange(20), -4)].assign(id=range(1, 21)))
    kept = saved.reopen(saved.load(saved.save(table, plan)), later).plan
    (match,) = provenance.best_matches(later, kept, kept.decisions[0])
    assert kept.decisions[0].held and later.frame.weight[match.row] == 60 and match.differing == ("id",)
    assert match.original.cells == {"died": "1", "drug": "A"}
    without_weight = as_file(pd.DataFrame(later.frame).drop(columns="weight"))
    assert saved.reopen(saved.load(saved.save(table, plan)), without_weight).plan.decisions[0].held


def test_a_decision_keeps_its_line_when_the_same_file_is_read_otherwise():
    data = b"y,x\n" + b"".join(b"%d,%d\n" % (n, n * n) for n in range(20))
    table, shorter = read_bytes(data, "a.csv"), read_bytes(data, "a.csv", first_row=5)
    plan = provenance.decide(table, Plan(outcome="y", exposures=["x"]), 10, "unknown", column="x", after_results=False)
    (decision,) = saved.reopen(saved.load(saved.save(table, plan)), shorter).plan.decisions
    assert not decision.held and shorter.frame.y[decision.row] == table.frame.y[10] and decision.row != 10


@pytest.mark.parametrize(
    ("column", "value", "is_odd"),
    [("bwt", 3225, False), ("bwt", -5, True), ("bwt", 32251, True), ("race", "Black", False), ("race", 4, True)],
)
def test_an_implausible_true_value_is_queried(altered, column, value, is_odd):
    table, plan = altered
    decided = provenance.decide(
        table, plan, 60, "corrected", column=column, value=value, reason="Notes", after_results=False
    )
    assert bool(query(select(table, plan), select(table, decided), 60, column)) == is_odd


def test_an_unchanged_true_value_is_refused(altered):
    table, plan = altered
    decided = provenance.decide(
        table, plan, 60, "corrected", column="bwt", value="32,250 g", reason="Notes", after_results=False
    )
    with pytest.raises(ReviewError, match="already recorded"):
        query(select(table, plan), select(table, decided), 60, "bwt")


def test_a_value_that_was_confirmed_is_no_code_for_unknown(altered):
    frame = pd.read_csv(EXAMPLES["altered"].path)
    frame.loc[[7, 90], "lwt"] = 999
    table, plan = as_file(frame), altered[1].but(missing_codes={"lwt": [999]})
    kept = provenance.decide(table, altered[1], 8, "confirmed", column="lwt", after_results=False)
    assert select(table, plan.but(decisions=kept.decisions)).table.frame.lwt[[8, 91]].fillna(0).tolist() == [999, 0]
    with_others = provenance.decide(table, plan, [7, 8], "confirmed", column="lwt", after_results=False)
    assert select(table, with_others).used.sum() == 187


def test_a_correction_that_a_newer_file_holds_keeps_its_old_value(corrected):
    newer = as_file(pd.read_csv(EXAMPLES["altered"].path).replace({"bwt": {32250: 3225}}))
    plan = saved.reopen(saved.load(saved.save(*corrected)), newer).plan
    (entry,) = select(newer, provenance.release(newer, plan, plan.decisions[0], 60)).record
    assert "from 32,250 to 3,225 g" in entry.text() and "now holds the true value" in entry.text(public=True)


def test_a_year_is_written_with_no_thousands_mark():
    table = modelreview.read(pd.DataFrame({"year": [2020], "weight (g)": [2020]}))
    assert [column.show(2020.0) for column in table.columns.values()] == ["2020", "2,020 g"]
