import numpy as np
import pandas as pd
import pytest
import shared_studies
from predicting import predicting, rows_of
from scipy.stats import norm, t

from modelreview import Plan, review
from modelreview.screening import suspect_values


def example(name):
    frame = shared_studies.frame(name).select_dtypes("number")
    return {column: frame[column].to_numpy(float, copy=True) for column in frame}


def screen(values):
    return suspect_values({"x": np.asarray(values, dtype=float)})


def found(suspects):
    return {(s.column, s.kind, s.strong, int(at)) for s in suspects for at in s.positions}


@pytest.fixture
def rng():
    return np.random.default_rng(7)


SHAPES = {
    "age": lambda rng, n: rng.normal(58, 11, n).clip(18, 97).round(),
    "weight": lambda rng, n: rng.normal(78, 13, n).round(1),
    "glucose": lambda rng, n: rng.lognormal(1.7, 0.2, n).round(1),
    "temperature": lambda rng, n: rng.normal(37, 0.6, n).round(1),
    "height": lambda rng, n: rng.normal(170, 9, n).round(),
    "laboratory": lambda rng, n: rng.lognormal(2, 1.2, n).round(1),
    "detection limit": lambda rng, n: rng.lognormal(1, 1.2, n).clip(3).round(1),
    "overdispersed": lambda rng, n: rng.negative_binomial(0.5, 0.1, n) * 1.0,
    "survival": lambda rng, n: rng.exponential(300, n).round(),
    "censored at a year": lambda rng, n: rng.exponential(3000, n).clip(max=365).round(),
    "zero-inflated": lambda rng, n: rng.lognormal(3, 0.7, n).round() * (rng.random(n) < 0.6),
    "two peaks": lambda rng, n: rng.normal(50, 5, n) + 30 * (rng.random(n) < 0.4),
    "heavy tails": lambda rng, n: rng.standard_t(2, n),
    "change": lambda rng, n: rng.normal(2, 3, n).round(),
    "yes or no": lambda rng, n: rng.integers(0, 2, n) * 1.0,
    "rating": lambda rng, n: rng.integers(1, 6, n) * 1.0,
}


def test_sound_columns_seldom_raise_an_alarm(rng):
    columns = [draw(rng, n) for draw in SHAPES.values() for n in (15, 40, 200, 5000) for _ in range(30)]
    assert sum(any(suspect.strong for suspect in screen(column)) for column in columns) <= len(columns) / 500


@pytest.mark.parametrize("name", ["birthwt", "pima", "lung", "veteran", "quine", "epilepsy_visits"])
def test_the_examples_raise_no_alarm(name):
    assert not [suspect for suspect in suspect_values(example(name)) if suspect.strong]


@pytest.mark.parametrize(("factor", "guess", "alarms"), [(10, "too large", 185), (0.1, "too small", 150)])
def test_a_slip_in_any_birth_weight_is_caught(factor, guess, alarms):
    weights = example("birthwt")["bwt"]
    strong = 0
    for at, weight in enumerate(weights):
        (suspect,) = screen(np.where(np.arange(len(weights)) == at, weight * factor, weights))
        assert (suspect.kind, suspect.guess, list(suspect.positions)) == ("slip", f"ten times {guess}", [at])
        assert suspect.likely == pytest.approx([weight])
        strong += suspect.strong
    assert strong >= alarms


def test_a_suspect_is_set_beside_the_ordinary_values():
    bmi = example("pima")["bmi"]
    ordinary = (np.nanmin(bmi), np.nanmax(bmi))
    (suspect,) = screen([np.nan, 340, *bmi])
    assert (suspect.strong, list(suspect.positions), list(suspect.values)) == (True, [1], [340])
    assert (suspect.nearest, suspect.ordinary) == (ordinary[1], ordinary)


def test_a_very_heavy_patient_is_no_alarm(rng):
    for n in (100, 300, 1000) * 20:
        assert not any(suspect.strong for suspect in screen([52.3, *rng.lognormal(np.log(27), 0.15, n).round(1)]))


@pytest.mark.parametrize("rows", [3, 30, 150])
@pytest.mark.parametrize(
    ("shape", "code"),
    [("age", 999), ("age", -1), ("height", 0), ("yes or no", 9), ("rating", 88), ("laboratory", -99), ("change", 99)],
)
def test_codes(rng, shape, code, rows):
    values = SHAPES[shape](rng, 300)
    values[:rows] = code
    assert found(screen(values)) == {("x", "code", True, at) for at in range(rows)}


@pytest.mark.parametrize("values", [[-1, 0, 1], [-1, 1], list(range(10)), [0, 10], list(range(90, 100))])
def test_a_code_among_its_neighbours_is_a_value(values):
    assert screen(values * 20) == []


@pytest.mark.parametrize(
    ("shape", "convert", "units"),
    [
        ("weight", lambda kg: kg * 2.2046, "pounds for kilograms"),
        ("height", lambda cm: cm / 100, "metres for centimetres"),
        ("glucose", lambda mmol: (mmol * 18).round(), "mg/dL of glucose for mmol/L"),
        ("temperature", lambda celsius: celsius * 1.8 + 32, "Fahrenheit for Celsius"),
    ],
)
def test_a_third_of_the_rows_in_another_unit(rng, shape, convert, units):
    true = SHAPES[shape](rng, 300)
    suspect = screen([*convert(true[:100]), *true[100:]])[0]
    assert (suspect.kind, suspect.strong, suspect.guess) == ("unit", True, f"another unit, such as {units}")
    # Pounds and kilograms overlap, so a few rows can fall on the wrong side.
    assert len(set(suspect.positions) ^ set(range(100))) <= 5
    assert np.median(suspect.likely / true[suspect.positions]) == pytest.approx(1, abs=0.01)


@pytest.fixture
def faulty(rng):
    columns = {name: SHAPES[name](rng, 200) for name in ("age", "weight", "height")}
    columns["age"][:8] = [999, 999, 998, 610, 570, 6400, -45, np.nan]
    columns["weight"][10], columns["height"][10] = 171, 64
    return columns


def test_faults_do_not_hide_each_other(faulty):
    strong = [suspect for suspect in suspect_values(faulty) if suspect.strong]
    assert found(strong) == {
        *(("age", "code", True, at) for at in (0, 1, 2)),
        *(("age", "slip", True, at) for at in (3, 4, 5, 6)),
        ("weight", "swap", True, 10),
        ("height", "swap", True, 10),
    }
    assert {(s.column, s.partner, *s.likely) for s in strong if s.partner} == {
        ("weight", "height", 64),
        ("height", "weight", 171),
    }


def test_row_order_does_not_matter(faulty, rng):
    order = rng.permutation(200)
    shuffled = found(suspect_values({name: values[order] for name, values in faulty.items()}))
    assert {(*rest, order[at]) for *rest, at in shuffled} == found(suspect_values(faulty))


@pytest.mark.parametrize("scale", [1e-9, 0.4536, 1e7])
def test_units_do_not_matter(scale):
    weights = example("birthwt")["bwt"]
    weights[:3] *= [10, 0.1, -1]
    assert found(screen(weights * scale)) == found(screen(weights)) != set()


@pytest.mark.parametrize("values", [[], [np.nan] * 9, [5] * 20, [0] * 20, [1, 2], [-3, -2, -1] * 5, [np.inf, 1, 2, 3]])
def test_columns_with_nothing_to_judge(values):
    assert screen(values) == []


def test_any_mixture_of_awkward_values_is_screened(rng):
    awkward = np.array([np.nan, 0, 0, 1, 1, 2, -1, 9, 7, 99, 999, -99, 0.5, 1e-12, 1e15, -1e15, 40, 41, 42, 43])
    for _ in range(1500):
        pool = np.concatenate([rng.choice(awkward, rng.integers(1, 7)), rng.normal(50, 9, rng.choice([0, 2, 30]))])
        columns = {name: rng.choice(pool, 60, p=rng.dirichlet(np.full(len(pool), 0.5))) for name in "ab"}
        cells = [(s.column, at) for s in suspect_values(columns) for at in s.positions]
        assert len(cells) == len(set(cells))


def test_the_top_of_a_long_tailed_laboratory_value_is_shown_but_raises_no_alarm():
    creatinine = np.append(np.random.default_rng(0).lognormal(0, 0.22, 300).round(1), [2.2, 2.6, 3.4, 12.8])
    assert [(s.values.max(), s.strong) for s in suspect_values({"a": creatinine})] == [(12.8, False)]


def test_a_negative_birth_weight_is_suspect():
    assert [list(s.values) for s in screen([-5, *example("birthwt")["bwt"]])] == [[-5]]


def test_a_logarithm_below_zero_has_no_wrong_sign(rng):
    def guesses(values):
        return [(each.kind, each.strong) for each in suspect_values({"x": values})]

    logs = np.append(norm.ppf(np.arange(1, 100) / 100, 1.5, 0.4), np.log(0.25))
    assert guesses(logs) == [("far", False)]
    assert guesses(logs.round(1)) == [("slip", True)]  # somebody may have typed these
    assert guesses(np.append(rng.normal(27, 4, 200), -26.123456)) == [("slip", True)]


def test_seven_and_nine_are_codes_in_a_column_of_one_and_two():
    (suspect,) = screen([7, 7, 9, 9, *[1] * 90, *[2] * 200])
    assert (suspect.kind, suspect.strong, list(suspect.positions)) == ("code", True, [0, 1, 2, 3])


def test_doubling_doses_are_not_codes():
    assert screen([1, 2, 4, 8] * 40) == []


@pytest.mark.parametrize("mean", [-20, 60])
def test_a_run_of_codes_is_one_finding_that_one_remedy_settles(rng, mean):
    data = pd.DataFrame({"x": rng.normal(mean, 20, 200).round().clip(-85), "y": rng.normal(size=200)})
    data.loc[:9, "x"] = [-95, -96, -97, -98, -99] * 2
    (finding,) = (f for f in review(data, Plan(outcome="y", exposures=["x"])).findings if f.level == "fix")
    assert finding.rows == tuple(range(1, 11))
    assert [remedy.fields for remedy in finding.remedies] == [{"missing_codes": {"x": (-99, -98, -97, -96, -95)}}]


def test_a_heap_at_a_detection_limit_is_no_other_unit(rng):
    for _ in range(20):
        assert screen([*[0.3, 0.4, 0.6] * 20, *[0.5] * 270, *rng.lognormal(0.3, 0.3, 1000).round(1)]) == []


@pytest.mark.parametrize("ratio", [12, 25, 60])
def test_a_value_that_is_ordinary_in_its_own_group_raises_no_alarm(rng, ratio):
    ill = pd.Series(np.arange(200) < 12)
    hours = (rng.lognormal(1, 0.3, 200) * np.where(ill, ratio, 1)).round(2)
    assert suspect_values({"hours": hours})
    hours[100] *= 1000
    assert [list(s.positions) for s in suspect_values({"hours": hours}, [ill]) if s.strong] == [[100]]


def test_in_a_prediction_model_a_slip_is_weighed_against_the_model_as_it_stands():
    data = rows_of("linear")
    data.loc[30, "lwt"] *= 100
    reviewed = predicting("linear", data)
    (card,) = (f for f in reviewed.findings if f.rule == "suspect_values" and f.level.is_alarm)
    assert card.refits[0].planned == reviewed.answer.estimates and card.changes.startswith("Yes")


def test_a_small_group_just_beyond_the_rest_is_not_called_mistyped(rng):
    wage = np.append(rng.normal(110, 28, 298).clip(25, 200), [190, 200, 272, 277, 274])
    reviewed = review(pd.DataFrame({"wage": wage, "arm": np.arange(303) % 2}), Plan(outcome="wage", exposures=["arm"]))
    assert [(s.kind, s.strong) for s in screen(wage) if 302 in s.positions] == [("far", False)]
    assert not [f for f in reviewed.findings if f.topic == "data" and f.level.is_alarm]


def test_the_same_gap_is_a_slip_beyond_a_short_tail_and_only_far_beyond_a_long_one():
    usual = np.exp(0.25 * norm.ppf(np.linspace(0.01, 0.99, 200))).round(2)
    assert [s.kind for s in screen([*usual, 2.5 * usual.max()])] == ["slip"]
    assert [s.kind for s in screen([*usual, *np.linspace(2, 3.2, 8), 2.5 * 3.2])] == ["far"]


def test_a_low_value_is_strong_beside_a_short_tail_and_not_at_the_end_of_a_long_one():
    ranks = np.linspace(0.002, 0.998, 400)
    assert [s.strong for s in screen([27.3, *(130 + 12 * norm.ppf(ranks))])] == [True]
    assert [s.strong for s in screen([27.3, *(130 + 7 * t.ppf(ranks, 4))])] == [False]


def test_no_schooling_is_real_though_some_years_are_fractions(rng):
    years = [*rng.normal(13, 2.5, 300).round().clip(6, 20), *rng.uniform(10, 18, 60).round(1)]
    assert screen([0, *years]) == []
