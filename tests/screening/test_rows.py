import numpy as np
import pandas as pd
import pytest
import shared_studies

from modelreview.screening import Repeats, duplicate_rows, repeating_ids


def example(name):
    return shared_studies.frame(name)


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_identical_rows_are_those_that_pandas_finds():
    births = example("birthwt")
    found = duplicate_rows(births)
    assert list(found.copies) == list(np.flatnonzero(births.duplicated()))
    assert len(found.copies) == 5
    assert (births.iloc[found.copies].to_numpy() == births.iloc[found.originals].to_numpy()).all()


def test_copies_are_found_behind_running_numbers_and_missing_cells():
    frame = example("lung").iloc[[*range(100), 0, 7, 0]].assign(seen=pd.Timestamp("2020-01-01"), line=range(103))
    found = duplicate_rows(frame.assign(code=[f"P{line}" for line in frame["line"]]))
    assert (list(found.copies), list(found.originals)) == ([100, 101, 102], [0, 7, 0])
    assert found.beyond_chance


def test_zero_has_no_sign():
    assert list(duplicate_rows(pd.DataFrame({"value": [0.0, -0.0, 1.5]})).copies) == [1]


def test_mostly_empty_rows_are_not_copies():
    frame = pd.DataFrame({"a": [1.0, 1.0, 2.0], "b": [np.nan, np.nan, 3], "c": [np.nan, np.nan, 4]})
    assert len(duplicate_rows(frame).copies) == 0


@pytest.mark.parametrize("levels", [(2,), (2, 2, 2), (2, 3, 60), (2, 2, 50, 100)])
def test_chance_explains_the_copies_in_coarse_columns(rng, levels):
    frame = pd.DataFrame({f"c{at}": rng.integers(0, size, 2000) for at, size in enumerate(levels)})
    found = duplicate_rows(frame.assign(log=np.log1p(frame.iloc[:, -1])))
    assert found.expected == pytest.approx(len(found.copies), rel=0.25)
    assert not found.beyond_chance


def test_a_table_pasted_twice_is_beyond_chance():
    found = duplicate_rows(pd.concat([example("pima")] * 2))
    assert len(found.copies) == 300
    assert found.beyond_chance


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame({"a": []}), pd.DataFrame({"a": [np.nan] * 9})])
def test_empty_tables(frame):
    assert len(duplicate_rows(frame).copies) == 0
    assert repeating_ids(frame) == []


def test_visits_are_found_whatever_the_names_and_the_order():
    visits = example("epilepsy_visits").sample(frac=1, random_state=0)
    assert repeating_ids(visits) == [Repeats("subject", 59, 236, 4, "patient", ("trt", "base", "age"))]
    assert [found.column for found in repeating_ids(visits.set_axis(list("abcdef"), axis=1))] == ["a"]
    assert repeating_ids(visits.drop(columns="subject")) == []


def test_an_institution_is_a_centre_even_without_its_name():
    for name in ("inst", "v1"):
        found = repeating_ids(example("lung").rename(columns={"inst": name}))
        assert [(each.column, each.kind, each.distinct) for each in found] == [(name, "centre", 18)]


@pytest.mark.parametrize("name", ["birthwt", "pima", "veteran", "quine", "epilepsy_totals"])
def test_one_row_per_patient(name):
    assert repeating_ids(example(name)) == []


@pytest.mark.parametrize(
    "label",
    [lambda i: i + 1.0, lambda i: f"P{i:04}", lambda i: f"{i % 7:02}-{i:03}", lambda i: 1e6 + i * 7919 % 900_001],
    ids=["serial", "text", "site and number", "record number"],
)
@pytest.mark.parametrize(
    "sizes",
    [[2] * 130, [1] * 117 + [2] * 13, [1, 5, 2, 7, 3, 3, 1, 6, 4, 2] * 13],
    ids=["eyes", "a tenth", "unbalanced"],
)
def test_ids_are_found_when_everything_else_varies(rng, label, sizes):
    patients = rng.permutation(np.arange(130).repeat(rng.permutation(sizes)))
    frame = pd.DataFrame({"x": [label(i) for i in patients], "y": rng.normal(size=len(patients))})
    assert repeating_ids(frame) == [Repeats("x", 130, sum(sizes), max(sizes), "patient", ())]
    assert repeating_ids(frame, measurements=["x"]) == []


@pytest.mark.parametrize("n", [40, 300, 3000])
def test_measurements_are_not_accused(rng, n):
    diagnoses = rng.integers(0, 40, n)
    columns = [
        rng.normal(58, 11, n).round(),
        rng.integers(18, 81, n),
        rng.normal(3300, 500, n).round(),
        rng.lognormal(12.4, 0.3, n).round(),
        rng.geometric(0.1, n),
        rng.integers(1, 101, n),
        rng.integers(1990, 2024, n),
        pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 200, n), unit="D"),
        [f"2020-03-{day:02}" for day in rng.integers(1, 29, n)],
        [f"disease of type {code}" for code in diagnoses],
        [f"I{code + 10}.9" for code in diagnoses],
        diagnoses % 3,
    ]
    frame = pd.DataFrame({f"v{at}": column for at, column in enumerate(columns)})
    assert repeating_ids(frame.assign(decade=frame["v0"] // 10)) == []


def test_an_id_is_found_among_thousands_of_columns(rng):
    visits = example("epilepsy_visits").set_axis(list("abcdef"), axis=1)
    unused = pd.DataFrame(rng.integers(1, 60, (len(visits), 2000))).add_prefix("v")
    assert [found.column for found in repeating_ids(pd.concat([unused, visits], axis=1))] == ["a"]


def test_days_of_the_month_are_no_patients_but_31_patients_are():
    dates = pd.date_range("2021-05-01", "2021-09-30")
    assert repeating_ids(pd.DataFrame({"a": dates.month, "b": dates.day})) == []
    visits = pd.DataFrame({"a": np.repeat(np.arange(5, 10), 31), "b": np.tile(np.arange(1, 32), 5)})
    assert [found.column for found in repeating_ids(visits) if found.kind == "patient"] == ["b"]


def test_units_transfused_are_no_centres():
    patients = {1: 30, 2: 175, 3: 25, 4: 50, 5: 12, 6: 14, 7: 4, 8: 1, 9: 1, 10: 1, 11: 1, 13: 1, 19: 1}
    units = np.random.default_rng(0).permutation(np.repeat(list(patients), list(patients.values())))
    assert repeating_ids(pd.DataFrame({"units": units.astype(float)})) == []


@pytest.mark.parametrize(("copied", "is_beyond_chance"), [(0, False), (50, True)])
def test_a_total_of_the_items_makes_no_coincidence_of_equal_rows(copied, is_beyond_chance):
    rng = np.random.default_rng(1)
    items = pd.DataFrame({name: rng.integers(1, 8, 100) for name in ("eyes", "voice", "motor")})
    items = items.assign(total=items.sum(axis=1), arm=rng.integers(2, size=100))
    found = duplicate_rows(pd.concat([items, items[:copied]], ignore_index=True).astype(float))
    assert len(found.copies) > 3 and found.beyond_chance == is_beyond_chance


def test_centres_numbered_without_a_gap_are_told_from_a_rating(rng):
    def kinds(counts):
        column = rng.permutation(np.repeat(np.arange(1, len(counts) + 1), counts))
        return [each.kind for each in repeating_ids(pd.DataFrame({"x": column, "y": rng.normal(size=len(column))}))]

    assert kinds([20, 150, 530, 180, 410, 140, 60, 210, 130, 90, 150, 450, 200, 370]) == ["centre"]
    assert kinds([20, 60, 90, 130, 400, 150, 170, 380, 60, 90]) == []  # with favourites at 5 and 8


def test_a_register_of_long_numbers_with_a_few_returning_patients_is_an_id(rng):
    ids = np.concatenate([1_000_000 + rng.choice(300_000, 600, replace=False), [61_634, 8_233_704, 13_454_352]])
    frame = pd.DataFrame({"x": rng.permutation([*ids, *ids[:45]]), "y": rng.normal(size=648)})
    assert [(each.column, each.kind) for each in repeating_ids(frame)] == [("x", "patient")]


def test_bunched_numbers_that_fix_two_traits_are_an_id(rng):
    ids = np.unique(rng.normal(5000, 900, 220).round())
    patients = pd.DataFrame({"x": ids, "sex": rng.choice(["f", "m"], len(ids)), "age": rng.integers(20, 80, len(ids))})
    rows = patients.loc[rng.permutation(patients.index.repeat(rng.integers(1, 4, len(ids))))]
    assert repeating_ids(rows.assign(y=rng.normal(size=len(rows))))[0].column == "x"
