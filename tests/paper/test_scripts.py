"""Both scripts are run on the original file, and what they print is compared with the review."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from layouts import CARRY, FILL_DOWN, STACK, long, on_first_rows, wide

import modelreview
from modelreview import Plan, provenance
from modelreview.decisions import Derive, Merge, OneRowEach, Restriction
from modelreview.decisions.one_copy import OneCopy
from modelreview.examples import EXAMPLES
from modelreview.prediction.equation import Equation
from modelreview.report.scripts import python_script, r_script

PRINTED = re.compile(r": (\S+) \(95% CI (\S+) to (\S+)\)$", re.MULTILINE)
SPLINE_BY_GROUP = {"exposures": ["age", "smoke"], "covariates": ["lwt", "race"], "interactions": [("age", "smoke")]}
LONE_ROW = {"exposures": ["ptl"], "covariates": ["smoke"], "categorical": ["ptl"]}
VARIANTS = {
    "linear": ("birth_weight", {}),
    "curves": ("birth_weight", SPLINE_BY_GROUP | {"transforms": {"age": "spline", "lwt": "quadratic", "bwt": "log"}}),
    "weighted": ("birth_weight", {"adjustment": "ipw", "transforms": {"age": "spline"}}),
    "weighted risks": ("low_birth_weight", {"adjustment": "overlap", "measure": "risk_ratio", "cluster": "age"}),
    "weighted cox": ("lung_cancer", {"adjustment": "ipw", "measure": "rmst_difference", "horizon": 365}),
    "linear, robust": ("birth_weight", {"errors": "robust"}),
    "linear, clustered": ("birth_weight", {"cluster": "age", "exposures": ["lwt"], "covariates": ["race"]}),
    "empty cell": ("birth_weight", {"interactions": [("ht", "ui")]}),
    "exploration": ("birth_weight", {"purpose": "exploration", "reference": {"race": "Other"}}),
    "logistic, robust": ("low_birth_weight", {"errors": "robust", "event": 0}),
    "firth": ("low_birth_weight", {"penalty": "firth", "interactions": [("smoke", "race")]}),
    "firth, clustered": ("low_birth_weight", {"penalty": "firth", "cluster": "ftv"}),
    "firth, robust": ("low_birth_weight", {"penalty": "firth", "errors": "robust"}),
    "a lone row, robust": ("birth_weight", LONE_ROW | {"errors": "robust"}),
    "a lone row, clustered": ("birth_weight", LONE_ROW | {"cluster": "age", "outcome": "lwt", "family": "poisson"}),
    "a lone row, firth": ("low_birth_weight", LONE_ROW | {"errors": "robust", "penalty": "firth"}),
    "risk ratio": ("low_birth_weight", {"family": "poisson", "errors": "robust"}),
    "quasi-poisson": ("seizures", {"errors": "quasi"}),
    "person-time": ("seizures", {"time": "base", "covariates": ["age"], "transforms": {}}),
    "poisson, clustered": ("seizure_visits", {}),
    "negbin": ("seizures", {"family": "negbin", "time": "base", "covariates": ["age"], "transforms": {}}),
    "negbin, robust": ("seizures", {"family": "negbin", "errors": "robust"}),
    "cox": ("lung_cancer", {"transforms": {"age": "spline"}}),
    "cox, strata, robust": ("lung_cancer", {"covariates": ["age"], "strata": ["ph.ecog"], "errors": "robust"}),
    "cox, clustered": ("lung_cancer", {"cluster": "inst"}),
    "ordinal": ("stroke", {"transforms": {"age": "spline"}}),
    "ordinal, curved exposure": (
        "birth_weight",
        {
            "outcome": "ftv",
            "family": "ordinal",
            "exposures": ["lwt"],
            "covariates": [],
            "transforms": {"lwt": "spline"},
        },
    ),
    "ordinal, clustered": ("stroke", {"cluster": "age", "order": {"mRS": [6, 5, 4, 3, 2, 1, 0]}}),
    "ordinal, robust": ("stroke", {"errors": "robust"}),
    "matched": ("infertility", {"covariates": ["induced", "age"]}),
    "matched, several cases, clustered": ("infertility", {"matched": "age", "cluster": "parity"}),
    "prediction": ("diabetes", {}),
    "follow-up from dates": ("three_dates", {}),
}


def rscript_with_logistf():
    """Debian has no logistf, so .ci/run takes a second R from conda-forge where it can."""
    program = os.environ.get("RSCRIPT_WITH_LOGISTF")
    if not program and subprocess.run(["Rscript", "-e", "library(logistf)"], capture_output=True).returncode:
        pytest.skip("R lacks the package logistf")
    return program or "Rscript"


@pytest.fixture(params=["R", "Python"])
def run(request, tmp_path, monkeypatch, capsys):
    """Runs a review's script on a file, and gives whether it finished and what it printed."""

    def run_r(review, path):
        (script := tmp_path / "script.R").write_text(r_script(review), encoding="utf-8")
        program = rscript_with_logistf() if review.plan.penalty == "firth" else "Rscript"
        done = subprocess.run([program, script, path], capture_output=True, text=True, errors="replace", cwd=tmp_path)
        return done.returncode == 0, done.stdout + done.stderr

    def run_python(review, path):
        (script := tmp_path / "script.py").write_text(text := python_script(review), encoding="utf-8")
        assert not re.search("(import|from) modelreview", text)
        monkeypatch.setattr(sys, "argv", [str(script), str(path)])
        monkeypatch.chdir(tmp_path)
        try:
            runpy.run_path(str(script))
        except SystemExit as stopped:
            return False, capsys.readouterr().out + str(stopped)
        return True, capsys.readouterr().out

    if request.param == "R" and not shutil.which("Rscript") and "CI" not in os.environ:
        pytest.skip("Rscript is not on the PATH")
    return run_r if request.param == "R" else run_python


def assert_reproduced(run, path, plan):
    review = modelreview.review(path, plan)
    finished, output = run(review, path)
    assert finished, output
    fit = review.fit
    answers = fit.answers or fit.estimates(fit.design.contrasts(plan.predictors))
    expected = [[fit.effect.shown(x) for x in (a.estimate, a.ci_low, a.ci_high)] for a in answers if a.exists]
    if plan.measure:
        expected[:0] = [
            [review.answer.effect.shown(x) for x in (a.estimate, a.ci_low, a.ci_high)] for a in review.answer.estimates
        ]
    np.testing.assert_allclose(np.array(PRINTED.findall(output), dtype=float), expected, rtol=2e-4)
    assert f"Rows used: {fit.design.size}" in output
    return output


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_model_is_reproduced(run, variant):
    name, changes = VARIANTS[variant]
    assert_reproduced(run, EXAMPLES[name].path, EXAMPLES[name].plan.but(**changes))


def test_derived_columns_follow_corrections_merges_and_codes(run):
    example = EXAMPLES["birth_weight"]
    plan = example.plan.deciding(
        Merge(column="race", levels=["Black", "Other"], into="Not white"),
        Derive(name="kg", formula="[bwt] / 1000"),
        Derive(name='a "{group}" \\', formula="""IF([race] = "Not white", "it's {0}", "\\") & [ui]"""),
        Derive(name="per year", formula="[lwt] / ([age] - 14)", more=[{"name": "twice", "formula": "2 * [per year]"}]),
        Restriction(column="age", comparison="above", values=[14]),
        Derive(name="adult", formula="[age] >= 18"),
        Restriction(column="adult", comparison="is", values=[1]),
    ).but(
        outcome="kg",
        covariates=['a "{group}" \\', "twice"],
        categorical=[],
        missing_codes={"kg": [2.495], "lwt": [120]},
    )
    table = modelreview.read(example.path)
    plan = provenance.decide(table, plan, 3, "corrected", column="bwt", value=4000, reason="x", after_results=False)
    assert_reproduced(run, example.path, plan)


def test_a_start_that_is_a_number_is_subtracted(run, tmp_path):
    example = EXAMPLES["lung_cancer"]
    frame = pd.read_csv(example.path).assign(began=lambda d: 42_000 + 7 * d.index)
    frame.assign(time=frame["time"] + frame["began"]).to_csv(path := tmp_path / "serial.csv", index=False)
    plain = assert_reproduced(run, example.path, example.plan)
    assert assert_reproduced(run, path, example.plan.but(start="began")) == plain


def test_every_kind_of_decision_is_applied(run):
    example = EXAMPLES["altered"]
    table, plan = modelreview.read(example.path), example.plan.but(missing_codes={"age": [14, 45]})
    for row, status, cell in [
        (60, "corrected", {"column": "bwt", "value": "3225"}),
        (5, "corrected", {"column": "race", "value": "Black"}),
        (7, "unknown", {"column": "lwt"}),
        (9, "excluded", {}),
    ]:
        plan = provenance.decide(table, plan, row, status, **cell, reason="notes\nstop('no')", after_results=True)
    plan = plan.deciding(
        Merge(column="race", levels=("Black", "Other"), into="Not white"),
        Restriction(column="lwt", comparison="at least", values=(95,)),
        Restriction(column="ftv", comparison="is not", values=(4, 6)),
        Restriction(column="mother", comparison="is not", values=("M100",)),
        Restriction(column="ptl", comparison="is", values=(0, 1)),
    ).changing("modelled age with a spline", {"transforms": {"age": "spline"}}, "It bends")
    assert_reproduced(run, example.path, plan)


@pytest.fixture
def stays():
    lung = pd.read_csv(EXAMPLES["lung_cancer"].path).dropna(subset="wt.loss").reset_index(drop=True)
    began = pd.Timestamp("2019-01-03") + pd.to_timedelta(lung.index * 3, unit="D")
    return pd.DataFrame(
        {
            "began": began,
            "ended": began + pd.to_timedelta(lung["time"].to_numpy(), unit="D"),
            "died": lung["status"] == 2,
            "sex": lung["sex"].map({1: "männlich", 2: "weiblich"}).mask(lung.index % 9 == 0, "Weiblich "),
            "loss": lung["wt.loss"] / 8 + 0.05,
        }
    )


STAYS = modelreview.Plan(outcome="died", time="ended", start="began", exposures=["sex"], covariates=["loss"])


@pytest.mark.parametrize("kind", ["csv", "utf-16", "xlsx", "sav", "dta", "xpt"])
def test_every_format_is_read(run, stays, tmp_path, kind):
    path = tmp_path / f"stays.{'txt' if kind == 'utf-16' else kind}"
    if kind == "csv":
        lines = stays.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y", index=False).splitlines()
        untidy = ["Export of the ward's list", "", *lines[:50], "", *lines[50:], "", "Source: the registry"]
        path.write_bytes("\r\n".join(untidy).encode("cp1252"))
    elif kind == "utf-16":
        stays.to_csv(path, sep="\t", encoding="utf-16", index=False)
    elif kind == "xlsx":
        with pd.ExcelWriter(path) as book:
            stays.head(2).to_excel(book, sheet_name="Cover")
            stays.to_excel(book, sheet_name="The data", startrow=3, startcol=2, index=False)
    else:
        write = getattr(pyreadstat, f"write_{'xport' if kind == 'xpt' else kind}")
        write(stays.astype({"died": float}), str(path))
    assert_reproduced(run, path, STAYS.deciding(Restriction(column="began", comparison="above", values=["2019-02-02"])))


def test_names_and_levels_stay_text(run, hostile):
    path, plan = hostile
    assert_reproduced(run, path, plan)
    assert not (path.parent / "ran").exists()


def test_a_changed_file_stops_the_script(run, tmp_path):
    example = EXAMPLES["birth_weight"]
    (changed := tmp_path / "changed.csv").write_text(example.path.read_text().replace(",2523,", ",2623,"))
    finished, output = run(modelreview.review(example.path, example.plan), changed)
    assert not finished and "does not reproduce" in output and not PRINTED.search(output)


@pytest.mark.parametrize(
    ("name", "penalty"), [("diabetes", "lasso"), ("diabetes", "ridge"), ("birth_weight", "elastic_net")]
)
def test_a_penalised_model_is_reproduced_at_its_chosen_strength(run, name, penalty):
    example = EXAMPLES[name]
    review = modelreview.review(example.path, example.plan.but(purpose="prediction", penalty=penalty))
    finished, output = run(review, example.path)
    assert finished and "does not repeat the choice of its penalty's strength" in output
    equation = review.evidence.get(Equation)
    printed = re.findall(r"^\S+ +(-?[\d.]+(?:e.\d+)?)$", output, re.MULTILINE)
    expected = sorted([equation.constant, *equation.coefficients])
    np.testing.assert_allclose(sorted(map(float, printed)), expected, rtol=1e-3, atol=1e-5)


def test_a_dataframe_is_reproduced_once_saved_as_the_script_says(run, stays, tmp_path):
    review = modelreview.review(stays, STAYS)
    stays.to_csv(path := tmp_path / "data.csv", index=False)
    finished, output = run(review, path)
    assert finished and f"Rows used: {len(stays)}" in output


@pytest.mark.parametrize("kind", ["xlsx", "xls", "csv", "sav", "dta", "xpt"])
def test_values_are_read_as_they_are_shown(run, tmp_path, kind):
    random, path = np.random.default_rng(0), tmp_path / f"ward.{kind}"
    share, minutes = random.integers(35, 70, 40), random.integers(60, 2000, 40)
    ward = pd.DataFrame({"y": random.normal(size=40), "share": share / 100, "stay": minutes * 60.0})
    plan = modelreview.Plan(outcome="y", exposures=["share"], covariates=["stay"])
    if kind == "xls":
        path = Path(__file__).parents[1] / "tables" / "shown" / "ward.xls"
        plan = modelreview.Plan(outcome="lvef", exposures=["stay"], family="linear")
    elif kind == "xlsx":
        with pd.ExcelWriter(path, engine="openpyxl") as book:
            ward.assign(stay=minutes / 1440).to_excel(book, index=False)
            for _, percent, stay in book.book.active[2:41]:
                percent.number_format, stay.number_format = "0%", "[h]:mm"
    elif kind == "csv":
        ward["stay"] = [f"{each // 60}:{each % 60:02}" for each in minutes]
        ward["arm"], ward["note"] = ["żółty", "biały"] * 20, ["x" * 140_000, *[""] * 39]
        ward["born"] = [f"{day % 12 + 1}/{day % 28 + 1}/{day + 40} 1:05 PM" for day in range(40)]
        ward.to_csv(path, index=False, encoding="cp1250")
        plan = plan.but(covariates=["stay", "arm"], reading={"encoding": "cp1250", "first_row": 4, "last_row": 40})
        plan = plan.deciding(Restriction(column="born", comparison="below", values=["1975-01-01"]))
    else:
        ward["share"] = (share / 10).astype(np.float32).astype(float)
        ward["stay"] *= 500 if kind == "dta" else 1  # milliseconds, within a day
        write = getattr(pyreadstat, f"write_{'xport' if kind == 'xpt' else kind}")
        write(ward, str(path), variable_format={"stay": {"sav": "TIME8", "dta": "%tcHH:MM", "xpt": "TIME8."}[kind]})
        plan = plan.deciding(Restriction(column="share", comparison="at least", values=[4.1]))
        assert 41 in share  # which is stored as 4.0999999
    assert_reproduced(run, path, plan)


RESHAPED = {
    "visits": (wide, [STACK]),
    "baseline and numbered rows": (wide, [STACK.but(baseline=True, patient="no", numbered=True)]),
    "formulas and conditions on both sides": (
        wide,
        [
            Derive(name="decades", formula="[age] / 10 + [hr_1] / 100"),
            Restriction(column="sbp_1", comparison="above", values=(120,)),
            STACK,
            Derive(name="product", formula="[hr] * [decades]"),
            Restriction(column="product", comparison="above", values=(350,)),
        ],
    ),
    "carried": (lambda: on_first_rows("arm", "age").sample(frac=1, random_state=1)[:100], [CARRY]),
    "a baseline worked out and carried": (
        lambda: on_first_rows("arm", "age"),
        [
            CARRY,
            Derive(name="first", formula='IF([visit] = 1, [hr], "")'),
            CARRY.but(columns=("first",)),
            Restriction(column="first", comparison="above", values=(65,)),
        ],
    ),
    "filled down": (lambda: on_first_rows("id", "arm", "age"), [FILL_DOWN]),
    "first in the file": (lambda: long().sample(frac=1, random_state=1), [OneRowEach(patient="id")]),
    "last, with ties and blanks": (long, [OneRowEach(patient="id", keep="last", column="hr")]),
    "one visit": (wide, [STACK, OneRowEach(patient="id", keep="visit", column="visit", value=3)]),
}


@pytest.mark.parametrize(("layout", "decisions"), RESHAPED.values(), ids=RESHAPED)
def test_every_reshaping_is_applied(run, tmp_path, layout, decisions):
    layout().to_csv(path := tmp_path / "study.csv", index=False)
    table, patient = modelreview.read(path), decisions[0].patient if decisions[0].reshapes else "id"
    plan = Plan(outcome="sbp", exposures=["arm"], covariates=["age"], patient=patient, cluster=patient)
    plan = plan.but(missing_codes={"sbp": [140]}, decisions=decisions)
    for row, status, column in [(6, "corrected", "sbp"), (12, "corrected", "age"), (14, "excluded", None)]:
        plan = provenance.decide(table, plan, row, status, column=column, value=99, reason="Slip", after_results=False)
    assert_reproduced(run, path, plan)


def test_one_copy_of_a_stacked_table(run, tmp_path):
    pd.concat([wide(seed=seed) for seed in (1, 2, 3)]).to_csv(path := tmp_path / "copies.csv", index=False)
    plan = Plan(outcome="sbp_3", exposures=["arm"], family="linear", decisions=[OneCopy(copies=3, size=40, kept=2)])
    assert_reproduced(run, path, plan)


@pytest.mark.parametrize(("is_grouped", "penalty"), [(False, None), (True, None), (False, "firth"), (True, "firth")])
def test_a_risk_difference_with_an_empty_cell_is_that_of_the_counts(run, tmp_path, is_grouped, penalty):
    patients = pd.DataFrame({"ill": [1] * 5 + [0] * 80, "arm": ["new"] * 56 + ["control"] * 29})
    groups = patients.groupby([patients.index % 2, "arm"])["ill"].agg(ill="sum", n="size").reset_index("arm")
    (groups if is_grouped else patients).to_csv(path := tmp_path / "trial.csv", index=False)
    plan = Plan(outcome="ill", exposures=["arm"], measure="risk_difference", trials="n" if is_grouped else None)
    assert "8.92857 (95% CI -3.81" in assert_reproduced(run, path, plan.but(penalty=penalty))
