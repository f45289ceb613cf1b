"""A reader who tries to get a withheld count back from the rest of the paper. Each try works without suppression."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from modelreview import Plan, review
from modelreview.report.blocks import Figure, Grid
from modelreview.report.paper import paper_blocks
from modelreview.report.writers.terminal import to_text

ARMS, EVENTS = (60, 90), 30
TRIAL = Plan(outcome="died", exposures=["arm"], reference={"arm": "Placebo"}, sampling="trial", repeated=False)
RATIO = re.compile(r"(\d+\.\d+) \((?:95% CI )?(\d+\.\d+) to (\d+\.\d+)")


def trial(treated_events):
    """The arms' sizes, the total of events and the times are the same, whatever the split."""
    random, died = np.random.default_rng(1), np.zeros(sum(ARMS), dtype=int)
    died[:treated_events] = died[ARMS[0] : ARMS[0] + EVENTS - treated_events] = 1
    columns = {
        "arm": np.repeat(["Drug", "Placebo"], ARMS),
        "died": died,
        "age": random.normal(60, 9, len(died)).round(),
    }
    return pd.DataFrame(columns | {"days": random.integers(20, 900, len(died))})


def paper(data, plan, below=5):
    return paper_blocks(review(data, plan.but(suppress_below=below)))


def text(blocks):
    return " ".join(to_text(blocks).split())


def drawn(blocks):
    return {block.key: block.spec() for block in blocks if isinstance(block, Figure)}


def grid(blocks, key):
    return next(block for block in blocks if isinstance(block, Grid) and block.key == key)


def guess(document):
    """The count whose odds ratio and interval come nearest to any that is printed, if one comes near."""
    printed = np.log(np.array(RATIO.findall(document), dtype=float).reshape(-1, 3) + 1e-9)
    distances = {}
    for a in range(1, 5):
        cells = np.array([a, ARMS[0] - a, EVENTS - a, ARMS[1] - EVENTS + a])
        expected = np.log(cells) @ [1, -1, -1, 1] + np.array([0, -1.96, 1.96]) * np.sqrt((1 / cells).sum())
        distances[a] = np.abs(printed - expected).mean(axis=1).min(initial=np.inf)
    return min(distances, key=distances.get) if min(distances.values()) < 0.5 else None


@pytest.mark.parametrize("count", [2, 4])
def test_no_ratio_gives_the_count(count):
    plan = TRIAL.but(covariates=["age"])
    exact = paper(trial(count), plan, None)
    adjusted = re.search(r"the adjusted odds ratio.*?\d\.\d+ \(95% CI[^)]*", text(exact), re.IGNORECASE)[0]
    assert guess(text(exact)) == guess(adjusted) == count
    hidden = text(paper(trial(count), plan))
    assert guess(hidden) is None and "An estimate is withheld" in hidden


@pytest.mark.parametrize(
    "fields",
    [{}, {"measure": "risk_difference"}, {"sampling": "case_control"}, {"sampling": "cohort"}, {"time": "days"}],
    ids=str,
)
def test_the_paper_is_the_same_whether_three_or_four_had_the_event(fields):
    three, four = (paper(trial(count), TRIAL.but(**fields)) for count in (3, 4))
    # The medians of all the patients move with which of them died, and say nothing of the arms.
    sentences = ([s for s in text(each).split(". ") if "edian" not in s] for each in (three, four))
    assert [pair for pair in zip(*sentences, strict=True) if pair[0] != pair[1]] == []
    assert json.dumps(drawn(three)) == json.dumps(drawn(four))


def test_comparisons_that_rest_on_no_withheld_count_are_kept():
    counts = {"None": (100, 30), "Low": (80, 20), "High": (40, 12), "Top": (30, 2)}
    data = pd.DataFrame(
        [(dose, int(i < d)) for dose, (n, d) in counts.items() for i in range(n)], columns=["arm", "died"]
    )
    blocks = paper(data, TRIAL.but(reference={"arm": "None"}))
    rows = {row[0].strip(): row[1:] for row in grid(blocks, "").rows}
    assert rows["Low"][0] == "20/80 (25.0)" and rows["Low"][1].startswith("0.78 (")
    assert set(rows["High"]) == set(rows["Top"]) == {"*"}


def test_two_tables_do_not_fill_each_others_gaps():
    """Table 1 withholds A and B, for A's size. The results must not give B's size while withholding A and C."""
    counts = {"A": (3, 0), "B": (20, 8), "C": (60, 2), "D": (90, 30), "E": (95, 30)}
    data = pd.DataFrame(
        [(arm, int(i < d)) for arm, (n, d) in counts.items() for i in range(n)], columns=["arm", "died"]
    )
    blocks = paper(data, TRIAL.but(reference={"arm": "E"}, sampling="cohort"))
    first, second = ({r[0].split()[-1] for r in grid(blocks, key).rows if r[1] == "*"} for key in ("patients", ""))
    assert first == {"A", "B"} and first <= second


def records(spec):
    if isinstance(spec, dict):
        yield from [spec] if "x" in spec and "y" in spec else ()
        yield from (record for each in spec.values() for record in records(each))
    elif isinstance(spec, list):
        yield from (record for each in spec for record in records(each))


def test_no_step_of_a_curve_is_of_a_few_patients():
    data = trial(13)
    data.loc[data["died"] == 0, "days"] = 1000  # with nobody censored early, each step is exactly a count

    def falls(below):
        points = list(records(drawn(paper(data, TRIAL.but(time="days"), below))["survival"]))
        for arm, size, events in zip(("Drug", "Placebo"), ARMS, (13, EVENTS - 13), strict=True):
            heights = {round(size * p["y"]) for p in points if p.get("tip") == arm} | {size - events}
            assert len(heights) > 2
            yield from np.diff(sorted(heights))
        numbers = pd.DataFrame([p for p in points if str(p.get("text")).isdigit() and p["x"]])
        yield from -numbers["text"].astype(int).groupby(numbers["y"]).diff().dropna()

    assert any(0 < fall < 5 for fall in falls(None)) and not any(0 < fall < 5 for fall in falls(5))


def test_no_percentage_at_a_visit_gives_a_count():
    random, events = np.random.default_rng(2), {"Drug": (12, 3, 15, 9), "Placebo": (20, 18, 22, 21)}
    data = pd.DataFrame(
        [
            (f"{arm}{patient}", arm, visit + 1, int(place < count))
            for arm, counts in events.items()
            for visit, count in enumerate(counts)
            for patient, place in enumerate(random.permutation(40))
        ],
        columns=["id", "arm", "visit", "died"],
    ).sort_values(["id", "visit"])
    plan = TRIAL.but(repeated=True, patient="id", cluster="id", row_is="visit", first_visit_is_baseline=False)

    def known(below):
        blocks = paper(data, plan, below)
        cells = re.findall(r"(\d+)% \(n = (\d+)\)", " ".join(row[2] for row in grid(blocks, "visits").rows))
        estimates = [row[3] for row in grid(blocks, "visits").rows if row[3] != "*"]
        assert len(estimates) == len(cells) and ("visits:means" in drawn(blocks)) == (len(cells) == 4)
        counts = [round(int(percent) * int(size) / 100) for percent, size in cells]
        return [*counts, sum(events["Drug"]) - sum(counts)]

    assert 3 in known(None) and len(known(5)) > 1 and min(known(5)) >= 5


def test_a_subgroups_estimate_and_test_go_with_its_counts():
    data = trial(12)
    data["sex"] = np.where((data.index < 2) | ((data.index > 11) & (data.index % 2 == 0)), "Male", "Female")
    exact, hidden = (paper(data, TRIAL.but(subgroups=["sex"]), below) for below in (None, 5))
    overall, heading, *groups = grid(exact, "subgroup table").rows
    assert any(row[1].startswith("2/") for row in groups) and grid(hidden, "subgroup table").rows[0] == overall
    everything = text(hidden) + json.dumps(drawn(hidden), ensure_ascii=False)
    assert not any(RATIO.search(row[3])[3] in everything for row in groups) and f"p = {heading[-1]}" not in everything


def test_the_cuts_of_a_scale_do_not_give_a_rare_grade():
    counts = {"Drug": (30, 25, 2, 20, 23), "Placebo": (15, 20, 20, 22, 23)}
    rows = [(arm, grade) for arm, each in counts.items() for grade, n in enumerate(each) for _ in range(n)]
    plan = TRIAL.but(outcome="grade", family="ordinal")
    exact, hidden = (paper(pd.DataFrame(rows, columns=["arm", "grade"]), plan, below) for below in (None, 5))
    everything = text(hidden) + json.dumps(drawn(hidden), ensure_ascii=False)
    intervals = [row[2].partition("(")[2] for row in grid(exact, "cut_table").rows]
    assert len(intervals) == 4 and not any(interval in everything for interval in intervals)
    assert "withheld (" not in everything
