import json
from pathlib import Path

import pandas as pd
import pytest

import modelreview
from modelreview import provenance, saved
from modelreview.errors import ReviewError
from modelreview.examples import EXAMPLES
from modelreview.tables import read_bytes

VERSION_1 = Path(__file__).with_name("review-version-1.json")  # never rewrite it: users hold files like it


def rewritten(name, change):
    frame = change(pd.read_csv(EXAMPLES[name].path))
    return read_bytes(frame.to_csv(index=False).encode(), "changed.csv")


def reopened(table, plan, other):
    result = saved.reopen(saved.load(saved.save(table, plan)), other)
    return result.plan.decisions[0], " ".join(result.notes)


def test_a_review_reopens_unchanged(corrected):
    table, plan = corrected
    plan = plan.changing("modelled age with a spline", {"transforms": {"age": "spline"}}, "It bends")
    text = saved.save(table, plan)
    assert saved.reopen(saved.load(text), table) == saved.Reopened(plan)
    assert table.sha256 in text and "M001" not in text and "32250" not in text


def test_new_data_after_the_results_are_on_record(altered):
    table, plan = altered
    other = rewritten("altered", lambda frame: frame[10:])

    def record(data, *, seen):
        kept = saved.load(saved.save(table, plan, saved.Progress(seen=seen)))
        return modelreview.review(data, saved.reopen(kept, data).plan).cohort.record

    sorted_otherwise = rewritten("altered", lambda frame: frame[::-1])
    assert record(other, seen=False) == record(table, seen=True) == record(sorted_otherwise, seen=True) == ()
    (entry,) = record(other, seen=True)
    assert table.sha256 in entry.text() and table.name in entry.text()
    assert "revised data file" in entry.text(public=True) and table.name not in entry.text(public=True)


def test_version_1_still_gives_the_same_numbers(altered):
    table, _ = altered
    result = saved.reopen(saved.load(VERSION_1.read_bytes()), table)
    fit = modelreview.review(table, result.plan).fit
    # Its decisions undo the alterations, so the answer is R's for the published data.
    assert not result.notes and fit.design.size == 189
    assert (fit.answers[0].estimate, fit.answers[0].se) == pytest.approx((-360.708093, 104.027301))
    moved = saved.reopen(saved.load(VERSION_1.read_bytes()), rewritten("altered", lambda frame: frame[::-1]))
    assert (moved.plan.decisions[0].row, moved.plan.decisions[0].held) == (130, False)


@pytest.mark.parametrize(
    "change", [lambda f: f[::-1], lambda f: f[10:].assign(extra=1), lambda f: f.drop(columns="ftv")[::-1]]
)
def test_a_decision_follows_its_patient(corrected, change):
    other = rewritten("altered", change)
    decision, notes = reopened(*corrected, other)
    assert not decision.held and other.frame.at[decision.row, "bwt"] == 32250
    assert "matched by patient ID" in notes


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda f: f.drop(index=59), "no such patient"),
        (lambda f: f.replace({"bwt": {32250: 3250}}), "values under that ID have changed"),
        (lambda f: f.assign(mother=f["mother"][::-1].to_numpy()), "values under that ID have changed"),
        (lambda f: pd.concat([f, f[59:60]]), "several rows"),
        (lambda f: f.drop(columns="mother"), "no patient ID"),
    ],
)
def test_a_doubtful_decision_is_held(corrected, change, why):
    decision, notes = reopened(*corrected, rewritten("altered", change))
    assert decision.held and why in notes


def test_without_an_id_column_nothing_is_applied_to_a_changed_file(altered):
    table, plan = altered
    plan = provenance.decide(table, plan.but(patient=None), 189, "excluded", reason="Ineligible", after_results=False)
    other = rewritten("altered", lambda frame: frame[:100])
    kept = saved.reopen(saved.load(saved.save(table, plan)), other).plan
    assert kept.decisions[0].held and modelreview.review(other, kept).fit.design.size == 100
    assert saved.reopen(saved.load(saved.save(other, kept)), other).plan == kept
    released = provenance.release(other, kept, kept.decisions[0], 7)
    assert not modelreview.review(other, released).cohort.used[6] and len(released.decisions) == 1


def test_among_a_patients_visits_the_same_one_is_found():
    example = EXAMPLES["seizure_visits"]
    table = modelreview.read(example.path)
    plan = provenance.decide(table, example.plan, 7, "unknown", column="seizures", after_results=True)
    other = rewritten("seizure_visits", lambda frame: frame[::-1])
    decision, _ = reopened(table, plan, other)
    assert not decision.held and other.frame.loc[decision.row, ["subject", "period"]].tolist() == [2, 3]
    assert reopened(table, plan, rewritten("seizure_visits", lambda frame: frame.drop(index=6)))[0].held


def test_excluding_a_double_entry_does_not_take_the_original_once_the_file_is_mended(altered):
    table, plan = altered
    doubled = rewritten("altered", lambda frame: pd.concat([frame, frame[:1]]))
    plan = provenance.decide(doubled, plan, 190, "excluded", reason="Entered twice", after_results=False)
    assert reopened(doubled, plan, table)[0].held


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not complete JSON"),
        (lambda text: b"\xff\x00\x81", "not complete JSON"),
        (lambda text: "[1]", "not a saved review"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer modelreview"),
        (lambda text: text.replace('"version": 1', '"version": "1"'), "no version"),
        (lambda text: text.replace('"linear"', '"magic"'), "damaged.*family"),
        (lambda text: json.dumps(json.loads(text) | {"plan": None}), "plan .* is missing"),
    ],
)
def test_a_spoilt_file_is_refused(spoil, message):
    with pytest.raises(ReviewError, match=message):
        saved.load(spoil(VERSION_1.read_text()))


def test_version_1_keeps_a_reference_that_is_no_longer_the_usual_one(altered):
    table, content = altered[0], json.loads(VERSION_1.read_bytes())
    content["plan"]["value_labels"]["smoke"] = {"0": "Yes", "1": "No"}
    fit = modelreview.review(table, saved.reopen(saved.load(json.dumps(content)), table).plan).fit
    assert fit.answers[0].estimate == pytest.approx(-360.708093)


def test_a_file_that_was_only_saved_again_is_the_same_file(corrected):
    table, plan = corrected
    plan, text = plan.but(patient=None), pd.read_csv(EXAMPLES["altered"].path).to_csv(index=False, quoting=1)
    again, titled = (read_bytes(f"{top}{text}".encode(), "again.csv") for top in ("", "Births\n\n"))
    assert again.sha256 != table.sha256
    decision, notes = reopened(table, plan, again)
    assert decision.is_applied and not notes
    decision, notes = reopened(table, plan, titled)
    assert decision.held and notes.startswith(saved.REARRANGED)
