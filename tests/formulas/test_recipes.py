"""Each recipe on a few patients who were worked out on paper."""

from pathlib import Path

import pandas as pd
import pytest

import modelreview
from modelreview.cohort import prepared
from modelreview.formula.operations import FUNCTIONS
from modelreview.recipes import RECIPES, Unanswered, fill
from modelreview.report.study.derived import read_back
from modelreview.report.writers.terminal import to_text

_ = None
DATES = {
    "surgery": ["2020-01-01"] * 6,
    "relapse": [_, "2020-01-11", "2020-01-21", _, _, _],
    "death": ["2020-01-31", "2020-03-01", "2020-01-21", _, _, "2020-04-10"],
    "seen": ["2020-01-15", _, "2020-01-21", "2020-02-20", _, "2020-04-10"],
    "born": ["2002-01-01", "2002-01-02", "1950-06-30", _, "1990-01-01", "2021-01-01"],
}
TABLE = modelreview.read(
    pd.DataFrame(
        {name: pd.to_datetime(cells) for name, cells in DATES.items()}
        | {
            "cut at": pd.to_datetime(["2020-01-31 14:30"] * 6),
            "weight (kg)": [80, 50, 100, _, 62.5, 75],
            "later (kg)": [72, 55, 100, 70, _, 0],
            "height": [200, 100, 200, 170, 125, 150],
            "q1": [1, 2, _, _, 0, 4],
            "q2": [2, 2, 3, _, 0, 1],
            "q3": [3, _, 5, 1, 0, 1],
            "site": ["N", "N", "S", "S", "W", _],
            "serial": [43831, 43832, 36526, _, 43831, 43831],
            "bp": ["142/83", "120 / 80", _, "90/60", "100/70", "refused"],
        }
    )
)
SURVIVAL = {"start": "surgery", "events": ["death"], "last_seen": "seen", "unit": "days"}
BOTH = SURVIVAL | {"events": ["relapse", "death"]}
RELAPSE = {"began": "relapse", "time": "height", "since": "surgery"}
WEIGHTS = {"baseline": "weight (kg)", "later": "later (kg)"}
ITEMS = {"items": ["q1", "q2", "q3"]}
CONDITIONS = {"column1": "q1", "way1": "at least", "value1": "2", "column2": "site", "levels2": ["N", "W"]}
CASES = [
    ("later_exposure", {"began": "q1", "time": "height"}, [1, 1, 0, 0, 1, 1]),
    ("later_exposure", {"began": "relapse", "time": "seen"}, [0, 1, 1, 0, 0, 0]),
    ("later_exposure", RELAPSE | {"unit": "weeks"}, [0, 1, 1, 0, 0, 0], [_, 10 / 7, 20 / 7, _, _, _]),
    ("later_exposure", RELAPSE | {"since": "cut at", "unit": "days"}, [0, 1, 1, 0, 0, 0], [_, -20, -10, _, _, _]),
    ("follow_up", SURVIVAL, [30, 60, 20, 50, _, 100], [1, 1, 1, 0, _, 1]),
    ("follow_up", SURVIVAL | {"closing": "2020-01-31"}, [30, 30, 20, 30, _, 30], [1, 0, 1, 0, _, 0]),
    ("follow_up", SURVIVAL | {"closing": "2020-03-01", "last_seen": _}, [30, 60, 20, 60, 60, 60], [1, 1, 1, 0, 0, 0]),
    ("follow_up", SURVIVAL | {"limit": 60}, [30, 60, 20, 50, _, 60], [1, 1, 1, 0, _, 0]),
    ("follow_up", SURVIVAL | {"limit": 4, "unit": "weeks"}, [4, 4, 20 / 7, 4, _, 4], [0, 0, 1, 0, _, 0]),
    ("follow_up", BOTH, [30, 10, 20, 50, _, 100], [1, 1, 1, 0, _, 1]),
    ("follow_up", BOTH | {"competes": True}, [30, 10, 20, 50, _, 100], [2, 1, 1, 0, _, 2]),
    ("first_event", {"status": "q1", "event": [2, 4], "other": "site", "marks": ["N"]}, [2, 1, _, _, 0, 1]),
    ("age", {"born": "born", "on": "surgery", "is_whole": True}, [18, 17, 69, _, 30, _]),
    ("age", {"born": "surgery", "on": "death"}, [30 / 365.25, 60 / 365.25, 20 / 365.25, _, _, 100 / 365.25]),
    ("interval", {"start": "cut at", "end": "death"}, [0, 30, _, _, _, 70]),
    ("interval", {"start": "cut at", "end": "death", "is_signed": True}, [0, 30, -10, _, _, 70]),
    ("year", {"date": "born"}, [2002, 2002, 1950, _, 1990, 2021]),
    ("serial_date", {"serial": "serial"}, ["2020-01-01", "2020-01-02", "2000-01-01", _, "2020-01-01", "2020-01-01"]),
    ("change", WEIGHTS, [-8, 5, 0, _, _, -75]),
    ("change", WEIGHTS | {"is_percent": True}, [-10, 10, 0, _, _, -100]),
    ("body_mass_index", {"weight": "weight (kg)", "height": "height"}, [20, 50, 25, _, 40, 100 / 3]),
    ("score", ITEMS, [6, _, _, _, 0, 6]),
    ("score", ITEMS | {"may_lack": 1}, [6, 6, 12, _, 0, 6]),
    ("score", ITEMS | {"may_lack": 2, "is_mean": True}, [2, 2, 4, 1, 0, 2]),
    ("other_unit", {"column": "q2", "conversion": "Temperature: °C to °F"}, [35.6, 35.6, 37.4, _, 32, 33.8]),
    (
        "other_unit",
        {"column": "q2", "conversion": "Temperature: °F to °C"},
        [-50 / 3, -50 / 3, -145 / 9, _, -160 / 9, -155 / 9],
    ),
    ("other_unit", {"column": "q2", "conversion": "own", "factor": 0.5, "unit": "u"}, [1, 1, 1.5, _, 0, 0.5]),
    ("yes_or_no", CONDITIONS, [0, 1, 0, 0, 0, _]),
    ("yes_or_no", CONDITIONS | {"joiner": "OR", "way2": "is not"}, [0, 1, 1, 1, 0, 1]),
    ("yes_or_no", {"column1": "death", "way1": "is not blank"}, [1, 1, 1, 0, 0, 1]),
    ("yes_or_no", {"column1": "cut at", "way1": "at most", "value1": "2020-01-31"}, [1] * 6),
    ("cut", {"column": "weight (kg)", "points": "80, 62.5"}, [3, 1, 3, _, 2, 2]),
    ("cut", {"column": "weight (kg)", "points": "62.5,80"}, [3, 1, 3, _, 2, 2]),
    ("cut", {"column": "weight (kg)", "points": "62.5 80", "goes_up": False}, [2, 1, 3, _, 1, 2]),
    ("recode", {"column": "site", "to:site:S": "Rest", "to:site:W": "Rest"}, ["N", "N", "Rest", "Rest", "Rest", _]),
    ("does_not_apply", {"column": "q1", "by": "q2", "levels": [3]}, [1, 2, 0, _, 0, 4]),
    ("either", {"first": "q1", "second": "q3"}, [1, 2, 5, 1, 0, 4]),
    ("patient_id", {"site": "site", "number": "q2"}, ["N-2", "N-2", "S-3", _, "W-0", _]),
    ("pair", {"column": "bp"}, [142, 120, _, 90, 100, _], [83, 80, _, 60, 70, _]),
    ("formula", {"formula": "[q1] * 2"}, [2, 4, _, _, 0, 8]),
]


def applied(recipe, answers):
    filled = fill(recipe, TABLE, answers)
    assert filled.problem is None
    return filled.outline, *prepared(TABLE, [filled.outline.decision])


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_it_gives_what_paper_does(case):
    recipe, answers, *expected = case
    outline, sheet, (entry,) = applied(recipe, answers)
    for new, wanted in zip(outline.columns, expected, strict=True):
        cells = sheet.table.frame[new.name]
        cells = cells.dt.strftime("%Y-%m-%d") if cells.dtype.kind == "M" else cells
        assert [None if pd.isna(cell) else cell for cell in cells] == pytest.approx(wanted)
    assert recipe == "formula" or "[" not in entry.text()
    assert "The first rows" in to_text(read_back(sheet, outline.decision))


@pytest.mark.parametrize("recipe", RECIPES)
def test_an_empty_form_waits_and_every_recipe_is_tried(recipe):
    filled = fill(recipe, TABLE, {})
    assert filled.questions and isinstance(filled.problem, Unanswered)
    assert recipe in [case[0] for case in CASES]


@pytest.mark.parametrize(
    ("recipe", "answers", "says"),
    [
        ("follow_up", SURVIVAL | {"last_seen": "death"}, "'death' is chosen twice"),
        ("follow_up", SURVIVAL | {"closing": "soon"}, "'soon' is not one"),
        (
            "body_mass_index",
            {"weight": "weight (kg)", "height": "height", "height_unit": "m"},
            "Check the columns and units",
        ),
        ("later_exposure", {"began": "q1", "time": "seen"}, "must be a date too"),
        ("later_exposure", {"began": "surgery", "time": "seen"}, "has no blank"),
        ("cut", {"column": "height", "points": "150 tall"}, "'tall' is not one"),
        ("formula", {"formula": "[q1] +"}, "value is missing"),
    ],
)
def test_a_refusal_leaves_the_questions_and_answers(recipe, answers, says):
    filled = fill(recipe, TABLE, answers)
    assert says in str(filled.problem) and not isinstance(filled.problem, Unanswered)
    assert answers.keys() <= {question.key for question in filled.questions}


def test_the_read_back_says_who_became_blank_and_why():
    outline, sheet, _ = applied("change", {"baseline": "later (kg)", "later": "weight (kg)", "is_percent": True})
    said = " ".join(to_text(read_back(sheet, outline.decision)).split())
    assert "row 6, where it divides by zero; row 4, where weight has no value; row 5, where later has no value" in said
    outline, sheet, _ = applied("follow_up", SURVIVAL)
    said = " ".join(to_text(read_back(sheet, outline.decision, outline.remarks)).split())
    assert "“No” in 1 row and “Yes” in 4 rows" in said and "In 1 row the event is later than seen" in said


def test_a_date_that_ended_follow_up_for_those_never_last_seen_is_pointed_out():
    dates = {
        "start": ["2020-01-01"] * 6,
        "relapse": ["2020-02-01", _, _, _, _, _],
        "death": ["2020-03-01", "2020-01-01", "2020-05-01", _, _, _],
        "seen": [_, _, _, _, "2021-01-01", "2021-01-01"],
        "born": ["1950-01-01"] * 6,
        "exported": ["2022-01-01"] * 6,
    }
    table = modelreview.read(pd.DataFrame({name: pd.to_datetime(cells) for name, cells in dates.items()}))
    answers = {"start": "start", "events": ["relapse"], "last_seen": "seen"}
    (remark,) = fill("follow_up", table, answers).outline.remarks
    assert remark.startswith("death is filled in 2 rows that would be blank")
    assert not fill("follow_up", table, answers | {"events": ["relapse", "death"]}).outline.remarks


def test_the_manual_lists_every_function():
    page = (Path(__file__).parents[2] / "docs" / "preparing.md").read_text("utf-8")
    assert [name for name, each in FUNCTIONS.items() if f"| `{each.usage}` | {each.meaning} |" not in page] == []
