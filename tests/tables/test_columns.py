import numpy as np
import pandas as pd
import pytest

from modelreview.tables import read

AGES = ["19", "23", "31", "44", "52", "67", "70", "85"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000", "12"], [1234.5, 2000, 12]),
        (["1.234,5", "2.000", "12"], [1234.5, 2000, 12]),
        (["1\xa0234,5", "1'000"], [1234.5, 1000]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["−1.5", "+2", ".5", "1E3", "１２"], [-1.5, 2, 0.5, 1000, 12]),
        (["075", "80", "102"], [75, 80, 102]),
        (["1", "NA", "n/a", ".", "#NULL!", "unknown"], [1, *[np.nan] * 5]),
    ],
)
def test_numbers_as_people_write_them(from_cells, cells, values):
    numbers, column = from_cells(*cells)
    np.testing.assert_array_equal(numbers, values)
    assert not column.unreadable
    assert column.ambiguity is None


@pytest.mark.parametrize(
    "cell", ["<5", ">8", "about 30", "3O", "None", "ND", "inf", "1e999", "#DIV/0!", "(5)", "6 months"]
)
def test_an_odd_cell_among_numbers_is_listed(from_cells, cell):
    numbers, column = from_cells(*AGES, cell)
    assert (column.kind, column.unreadable, numbers.count()) == ("number", {9: cell}, 8)


@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        (["<5", "<5", "<5", "7"], [1, 2, 3]),
        (["0", "1", "2", "3", ">8"], [5]),
        (["0", "1", "2", "<3"], [4]),
        (["0", "1", "0", "yes"], [4]),
        (["1.5", "2,5", "3.5"], [2]),
        (["negative"] * 20 + AGES, list(range(1, 21))),
    ],
)
def test_odd_cells_never_make_numbers_a_category(from_cells, cells, rows):
    _, column = from_cells(*cells)
    assert (column.kind, list(column.unreadable)) == ("number", rows)


@pytest.mark.parametrize(
    "levels",
    [
        ["0", "1", "2", "3+"],
        ["0", "<1", "1-2", "3-5", ">=6"],
        ["<18", "18-65", ">65"],
        ["1", "2", "3a", "3b", "4"],
        ["007", "012", "120"],
        ["12345678901234567", "12345678901234568"],
        ["0.25 mg", "0.5 mg", "5 mg", "10 mg"],
        ["f1", "F2", "F10", "None"],
        ["AA", "Aa", "aa"],
        ["I", "II", "III", "IV"],
        ["ALL", "CLL", "MM"],
        ["AS", "EU", "NA"],
    ],
)
def test_categories_stay_apart_and_sort_naturally(from_cells, levels):
    values, _ = from_cells(*reversed(levels))
    assert values.cat.categories.tolist() == levels
    assert values.tolist() == levels[::-1]


def test_spellings_of_one_level_are_merged_and_reported(from_text):
    table = from_text("smoker,n\nYes,1\nyes,2\nYes ,3\nNo,4\nNA,5\n")
    assert table.frame["smoker"].value_counts().to_dict() == {"Yes": 3, "No": 1}
    assert table.columns["smoker"].merged == {"Yes": ("yes", "Yes ")}
    assert table.notes == (
        "In 'smoker', 'NA' was read as missing (1 cell).",
        "Spellings in 'smoker' were merged: 'yes' or 'Yes ' as 'Yes'.",
    )


def test_true_and_false_have_one_spelling(from_cells):
    assert from_cells("TRUE", "FALSE", "true")[0].tolist() == ["True", "False", "True"]


def test_a_spreadsheet_error_is_not_a_category(from_cells):
    values, column = from_cells("mild", "#REF!", "severe")
    assert (values.cat.categories.tolist(), column.unreadable) == (["mild", "severe"], {2: "#REF!"})


def test_a_unit_beside_the_numbers_is_the_unit(from_cells):
    numbers, column = from_cells(*[f"{age} kg" for age in AGES], "154 lb")
    assert (numbers[1], column.unit, column.unreadable) == (19, "kg", {9: "154 lb"})


def test_a_doubtful_decimal_mark_is_asked_about(from_cells):
    assert "Line 3 of 'x' holds 2.523" in from_cells("709", "2.523")[1].ambiguity
    for mark, value in [(".", 2.523), (",", 2523)]:
        numbers, column = from_cells("709", "2.523", decimal=mark)
        assert (numbers[2], column.ambiguity) == (value, None)


def test_another_column_can_settle_the_decimal_mark(from_text):
    table = from_text('kg,g\n70.5,"2,523"\n')
    assert (table.frame["g"][1], table.choices.decimal) == (2523, ".")
    assert table.notes == ("In 'g', 2,523 was read as 2523.",)


@pytest.mark.parametrize(
    "cell",
    ["2021-03-25", "2021/3/25", "25/03/2021", "3/25/2021", "25.03.21", "25 March 2021", "25MAR2021", "Mar 25, 2021"],
)
def test_dates_as_people_write_them(from_cells, cell):
    dates, column = from_cells(cell)
    assert (dates[1], column.kind, column.ambiguity) == (pd.Timestamp("2021-03-25"), "date", None)


@pytest.mark.parametrize("cell", ["2021-03-25T13:05:00+01:00", "3/25/2021 1:05 PM"])
def test_a_date_keeps_its_time_of_day(from_cells, cell):
    assert from_cells(cell)[0][1] == pd.Timestamp("2021-03-25 13:05")


def test_one_date_settles_the_order_for_its_column(from_cells):
    dates, column = from_cells("01/02/2021", "02/13/2021", "02/30/2021")
    assert (dates[1], column.unreadable) == (pd.Timestamp("2021-01-02"), {3: "02/30/2021"})


def test_day_and_month_are_asked_about(from_cells):
    assert "Line 2 of 'x' holds 01/02/2021" in from_cells("01/02/2021")[1].ambiguity
    assert "mixes two date orders" in from_cells("13/02/2021", "02/13/2021")[1].ambiguity
    assert "swapped" in from_cells("2021-01-02", "13/02/2021")[1].ambiguity
    for day_first, month in [(True, 2), (False, 1)]:
        dates, column = from_cells("01/02/2021", day_first=day_first)
        assert (dates[1].month, column.ambiguity) == (month, None)


@pytest.mark.parametrize(
    ("name", "label", "unit"),
    [
        ("Birth weight (g)", "Birth weight", "g"),
        ("BMI [kg/m²]", "BMI", "kg/m²"),
        ("eGFR (mL/min/1.73 m2)", "eGFR", "mL/min/1.73 m2"),
        ("Platelets (10^9/L)", "Platelets", "10^9/L"),
        ("Age (years)", "Age", "years"),
        *[(name, name, None) for name in ["wt [pre]", "Sex (1=male)", "Sex (M)", "Death (30 days)", "Smoker (y/n)"]],
    ],
)
def test_a_unit_is_taken_from_the_header(name, label, unit):
    column = read(pd.DataFrame({name: [1]})).columns[name]
    assert (column.label, column.unit) == (label, unit)


def test_labels_stay_unique():
    table = read(pd.DataFrame({"Weight (kg)": [1], "Weight (lb)": [2], "Weight": [3]}))
    assert [column.label for column in table.columns.values()] == ["Weight (kg)", "Weight (lb)", "Weight"]
    assert [column.title for column in table.columns.values()] == ["Weight (kg)", "Weight (lb)", "Weight"]


def test_typographic_marks_and_a_full_stop_do_not_make_a_level(from_cells):
    values, _ = from_cells("18-65", "18-65", "18–65", "don't know", "don't know", "Don’t know.")
    assert values.value_counts().to_dict() == {"18-65": 3, "don't know": 3}
