"""Every identifying cell of this file is a canary, and none may reach what is meant for a journal."""

import io
import json
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import modelreview
from modelreview import provenance
from modelreview.decisions import CarryToRows, Derive, Merge, OneRowEach, Replacement, Restriction, VisitsToRows
from modelreview.provenance.undo import undo
from modelreview.report.blocks import Figure
from modelreview.report.documents.audit import audit_blocks
from modelreview.report.paper import paper_blocks, paper_title
from modelreview.report.prediction import validate_external
from modelreview.report.scripts import python_script, r_script
from modelreview.report.writers.flat import flatten
from modelreview.report.writers.terminal import to_text
from modelreview.report.writers.word import to_word

CANARY = re.compile(r"(?i)canary|(?<![\d.])7,?31\d,?\d{3}(?!\d)|1931-0")
SAID = "Dr Canaryson asked"  # a name that is nowhere in the file


def visits(patients, seed=1):
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(patients), 4)
    frame = pd.DataFrame(
        {
            "mrn": 7_310_001 + 37 * who,
            "name": [f"Canary {chr(65 + n % 26)}{'xyzw'[n // 26]}" for n in who],
            "born": pd.Timestamp("1931-01-01") + pd.to_timedelta(who, "D"),
            "dose": random.integers(0, 2, len(who)),
            "crp": random.gamma(9, 2, len(who)).round(1).astype(object),
        }
    )
    frame["pain"] = (50 + 4 * frame.dose + random.normal(0, 5, patients)[who] + random.normal(0, 5, len(who))).round(1)
    frame.loc[[5, 9], "crp"] = "ask Dr Canary"
    frame.loc[13, "crp"] = "Canary has it"
    frame.loc[2, "name"] = frame.name[2].upper()
    frame.loc[20:27, "pain"] = np.nan
    return frame


def decided(table, plan):
    """Every kind of decision, on every identifying column: in force, withdrawn and revoked."""
    mrn, name = table.frame.mrn.unique().tolist(), table.frame.name.unique().tolist()
    first = Restriction(column="mrn", comparison="is not", values=mrn[7:8], reason=SAID)
    tried = [
        Restriction(column="name", comparison="is", values=name[:9], reason=SAID, after_results=True),
        Merge(column="mrn", levels=mrn[3:5], into=f"{mrn[3]:.0f} or {mrn[4]:.0f}", reason=SAID, after_results=True),
    ]
    plan = plan.but(missing_codes={"crp": ["Canary has it", "Canary lost it"], "name": name[10:11], "mrn": mrn[10:11]})
    plan = plan.deciding(
        first,
        Replacement(column="crp", text="ask Dr Canary", value=18, reason=SAID),
        Restriction(column="mrn", comparison="at least", values=mrn[1:2], reason=f"A reviewer asked for it: {SAID}"),
        Restriction(column="name", comparison="is not", values=[name[8], "Canary Nobody"], reason=SAID),
        Restriction(column="born", comparison="is not", values=["1931-01-10"]),
        Merge(column="name", levels=name[1:3], into=" or ".join(name[1:3]), reason=SAID),
        *tried,
    )
    for decision in (*reversed(tried), first):
        plan = undo(table, plan, decision, SAID)
    for row, status, fields in [
        (17, "corrected", {"column": "name", "value": name[3]}),
        (18, "corrected", {"column": "mrn", "value": mrn[3]}),
        (19, "corrected", {"column": "pain", "value": 61}),
        (20, "unknown", {"column": "crp"}),
        (45, "excluded", {"whole_patient": bool(plan.patient)}),
        ([14, 15], "confirmed", {}),
        (16, "unchecked", {}),
    ]:
        plan = provenance.decide(table, plan, row, status, **fields, reason=SAID, after_results=True)
    return plan.changing("used robust errors", {"errors": "classical" if plan.cluster else "robust"}, SAID)


def for_the_journal(review, **more):
    blocks = paper_blocks(review, **more)
    charts = [json.dumps(block.spec()) for block in flatten(blocks) if isinstance(block, Figure)]
    return "\n".join([paper_title(review), to_text(blocks), *charts, r_script(review), python_script(review)])


PLANS = {
    "declared ID, clustered": {"patient": "mrn", "cluster": "mrn", "repeated": True},
    "declared ID, names as a term": {
        "patient": "mrn",
        "covariates": ["crp", "name"],
        "reference": {"name": "Canary Dx"},
    },
    "record numbers as a term": {"covariates": ["crp", "mrn"], "categorical": ["mrn"]},
    "names as a term": {"covariates": ["crp", "name"], "cluster": "name"},
    "exploring both": {"exposures": [], "covariates": ["dose", "crp", "name"], "purpose": "exploration"},
    "record numbers as the exposure": {"exposures": ["mrn"], "categorical": ["mrn"]},
}


@pytest.mark.parametrize("patients", [14, 40])
@pytest.mark.parametrize("fields", PLANS.values(), ids=PLANS)
def test_no_canary_reaches_a_journal_and_the_script_still_reproduces(fields, patients, tmp_path):
    visits(patients).to_csv(path := tmp_path / "visits.csv", index=False)
    table = modelreview.read(path)
    plan = modelreview.Plan(**{"outcome": "pain", "exposures": ["dose"], "covariates": ["crp"]} | fields)
    review = modelreview.review(table, decided(table, plan))
    assert CANARY.findall(for_the_journal(review)) == []
    assert SAID in " ".join(to_text(audit_blocks(review)).split())
    if patients == 14:
        (script := tmp_path / "script.py").write_text(python_script(review), encoding="utf-8")
        assert subprocess.run([sys.executable, script, path], capture_output=True, text=True).stderr == ""


DERIVED = {
    "an ID from two columns": {"patient": "person", "cluster": "person", "covariates": ["age", "flag"]},
    "made from names, as terms": {"covariates": ["initial", "who"]},
    "made from record numbers, as terms": {"covariates": ["copy", "called"], "categorical": ["copy"]},
    "a source that is a term too": {"covariates": ["name", "late"], "cluster": "mrn"},
}


@pytest.mark.parametrize("fields", DERIVED.values(), ids=DERIVED)
def test_no_canary_comes_through_a_formula(fields, tmp_path):
    visits(24).to_csv(path := tmp_path / "visits.csv", index=False)
    table = modelreview.read(path)
    formulas = {
        "person": '[name] & "-" & [mrn]',
        "age": "(DATE(2020, 1, 1) - [born]) / 365.25",
        "flag": 'OR([name] = "Canary Bx", [mrn] = 7310112, [born] = "1931-01-09")',
        "initial": 'COALESCE([name], "Canary Nobody")',
        "who": 'IF([crp] > 20, "Canary Cx", "other")',
        "copy": "[mrn] + 0",
        "called": 'IF(AND([mrn] = 7310001, [dose] = 1), "Mrs Canaryson", "other")',
        "late": '[dose] * ([name] = "Canary Ex") + [crp]',
    }
    tried = Derive(name="tried", formula='[name] = "Canary Fx"', words="whether it was Canary Fx", after_results=True)
    plan = modelreview.Plan(outcome="pain", exposures=["dose"], **fields, withdrawn=[tried])
    plan = plan.deciding(*(Derive(name=name, formula=formula, reason=SAID) for name, formula in formulas.items()))
    plan = plan.but(missing_codes={"crp": ["ask Dr Canary", "Canary has it"], "name": ["Canary Kx"]})
    for row, column, value in [(1, "name", "Canary Zed"), (18, "mrn", 7_310_999), (30, "born", "1931-02-17")]:
        plan = provenance.decide(
            table, plan, row, "corrected", column=column, value=value, reason=SAID, after_results=False
        )
    review = modelreview.review(table, plan)
    assert CANARY.findall(for_the_journal(review)) == []
    assert not re.search("-14(198|237)", python_script(review))  # those two birthdays, in days since 1970
    assert "Canary Bx" in " ".join(to_text(audit_blocks(review)).split())
    for program, name, text in [(sys.executable, "s.py", python_script), (shutil.which("Rscript"), "s.R", r_script)]:
        (script := tmp_path / name).write_text(text(review), encoding="utf-8")
        if program:
            done = subprocess.run([program, script, path], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


def test_a_word_report_holds_no_canary_and_the_audit_trail_holds_the_key():
    review = modelreview.review(
        visits(14).dropna(), modelreview.Plan(outcome="pain", exposures=["dose"], covariates=["name"])
    )
    document = ZipFile(io.BytesIO(to_word(paper_blocks(review), paper_title(review))))
    text = "".join(document.read(part).decode() for part in document.namelist() if part.endswith(".xml"))
    assert "no. 2" in text and not CANARY.search(text)
    assert re.search(r"no\. 2\s+Canary Bx", to_text(audit_blocks(review)))


def test_a_record_number_as_an_amount_and_a_second_file_give_no_canary():
    plan = modelreview.Plan(outcome="pain", exposures=["dose"], covariates=["mrn"])
    assert not re.search(r"7,?31\d,?\d{3}", to_text(paper_blocks(modelreview.review(visits(41), plan))))
    review = modelreview.review(visits(30), plan.but(exposures=[], covariates=["dose", "name"], purpose="prediction"))
    external = validate_external(review, modelreview.read(visits(40, seed=2)))
    assert external.unscored and CANARY.findall(for_the_journal(review, external=external)) == []


def test_ordinary_groups_limits_and_usual_reasons_are_printed(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # a cell that wraps is parted by its neighbours
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"feed": np.repeat(list("ABCDEF"), 12), "site": ["North", "South", "West"] * 24})
    frame = frame.assign(gain=random.normal(200, 30, 72), age=random.integers(20, 70, 72))
    adults = Restriction(column="age", comparison="at least", values=[25], reason=f"A reviewer asked for it: {SAID}")
    plan = modelreview.Plan(outcome="gain", exposures=["feed"], covariates=["site"], decisions=[adults])
    text = " ".join(to_text(paper_blocks(modelreview.review(frame, plan))).split())
    assert "age at least 25. Reason: A reviewer asked for it." in text and "South" in text and "no. 1" not in text


def side_by_side():
    """Each patient also names a carer at each visit, and one name is spelt in two ways."""
    frame = visits(24).assign(visit=[1, 2, 3, 4] * 24, carer=lambda d: d.name.str.title() + " senior")
    frame.loc[4 * 3, "carer"] = frame.carer[0].upper()
    columns = frame.pivot(index="mrn", columns="visit", values=["pain", "dose", "carer"])
    columns.columns = [f"{name}_{visit}" for name, visit in columns]
    measurements = {name: tuple(f"{name}_{visit}" for visit in "1234") for name in ("pain", "dose", "carer")}
    decision = VisitsToRows(patient="mrn", visits=tuple("1234"), measurements=measurements, reason=SAID)
    return frame[::4][["mrn", "name", "born"]].join(columns, on="mrn"), "carer", [decision]


def on_the_first_row():
    frame = visits(24)
    frame.loc[frame.index % 4 > 0, ["mrn", "name", "born"]] = None
    frame.loc[4 * 3, "name"] = frame.name[0].upper()
    return frame, "name", [CarryToRows(patient="mrn", columns=("name", "born"), fill_down=True, reason=SAID)]


def one_row_each():
    first = OneRowEach(patient="name", keep="last", column="born", reason=SAID)
    return visits(40), "mrn", [first]


@pytest.mark.parametrize("as_term", [False, True], ids=["clustered", "as a term"])
@pytest.mark.parametrize("layout", [side_by_side, on_the_first_row, one_row_each])
def test_no_canary_comes_through_a_reshaping(layout, as_term, tmp_path):
    frame, name, decisions = layout()
    frame.to_csv(path := tmp_path / "visits.csv", index=False)
    table, patient = modelreview.read(path), decisions[0].patient
    role = {"covariates": [name]} if as_term and layout is not one_row_each else {"cluster": name}
    plan = modelreview.Plan(outcome="pain", exposures=["dose"], patient=patient, decisions=decisions, **role)
    cells = modelreview.review(table, plan).cohort.table.frame
    for row, status, fields in [
        (17, "corrected", {"column": name, "value": cells[name][5]}),
        (37, "corrected", {"column": patient, "value": "Canary New" if patient == "name" else 7_319_999}),
        (46, "excluded", {"whole_patient": True}),
        (50, "excluded", {}),
    ]:
        plan = provenance.decide(table, plan, row, status, **fields, reason=SAID, after_results=True)
    tried = OneRowEach(patient=patient, keep="visit", column=name, value=cells[name][9], after_results=True)
    review = modelreview.review(table, plan.but(withdrawn=[tried]))
    assert CANARY.findall(for_the_journal(review)) == []
    (script := tmp_path / "script.py").write_text(python_script(review), encoding="utf-8")
    assert subprocess.run([sys.executable, script, path], capture_output=True, text=True).stderr == ""


REMARK = "ask Mrs Canary"


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"missing_codes": {"ward": [REMARK]}},
        {"decisions": [Merge(column="ward", levels=[REMARK, "East"], into=f"{REMARK} or East")]},
        {"decisions": [Restriction(column="ward", comparison="is not", values=[REMARK])]},
        {
            "covariates": ["east"],
            "decisions": [Derive(name="east", formula=f'IF(OR([ward] = "East", [ward] = "{REMARK}"), 1, 0)')],
        },
    ],
)
def test_a_remark_among_categories_is_a_canary_too(fields, tmp_path):
    frame = visits(40).dropna().assign(ward=lambda d: np.where(d.index % 3, "East", "West"))
    frame.loc[30, "ward"] = REMARK
    frame.to_csv(path := tmp_path / "visits.csv", index=False)
    plan = modelreview.Plan(**{"outcome": "pain", "exposures": ["dose"], "covariates": ["ward"]} | fields)
    review = modelreview.review(path, plan)
    written = for_the_journal(review)
    assert CANARY.findall(written) == [] and review.answer.full(review.answer.estimates[0])[:4] in written
    (script := tmp_path / "script.py").write_text(python_script(review), encoding="utf-8")
    assert subprocess.run([sys.executable, script, path], capture_output=True, text=True).stderr == ""
