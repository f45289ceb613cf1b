"""What a journal's statistical reviewer looks for."""

import io
import re

import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from shared_studies import VETERANS, frame

from modelreview import Plan, read, review, words
from modelreview.cohort import select
from modelreview.examples import EXAMPLES
from modelreview.model.contrasts import Estimate
from modelreview.report.blocks import Figure, Grid, Heading, Paragraph
from modelreview.report.paper import paper_blocks
from modelreview.report.paper.sensitivity import RELATED
from modelreview.report.writers.html import to_html
from modelreview.report.writers.word import to_word

LOW = EXAMPLES["low_birth_weight"].plan
TRIAL = LOW.but(sampling="trial", covariates=[], categorical=[])


def paper(name, plan=None, data=None):
    return paper_blocks(review(frame(name) if data is None else data, plan or EXAMPLES[name].plan))


def submitted(blocks):
    return blocks[: blocks.index(Heading("Notes for the author, not for submission", 1))]


def prose(blocks):
    return " ".join(block.text for block in submitted(blocks) if isinstance(block, Paragraph))


def exhibit(blocks, words_in_caption):
    return next(b for b in blocks if words_in_caption in (getattr(b, "caption", "") or getattr(b, "title", "")))


@pytest.mark.parametrize("name", ["birth_weight", "lung_cancer", "seizure_visits", "diabetes"])
def test_the_manuscript_cites_in_order_and_never_addresses_its_author(name):
    blocks = submitted(paper(name))
    names = [(getattr(b, "caption", "") or getattr(b, "title", "")).partition(".")[0] for b in blocks]
    citations = re.findall(r"(Table|Figure)s? (S?)(\d+)(?: (?:to|and) S(\d+))?", prose(paper(name)))
    each_one = (f"{kind} {s}{n}" for kind, s, low, high in citations for n in range(int(low), int(high or low) + 1))
    cited = list(dict.fromkeys(each_one))
    for series in (r"Table \d", r"Figure \d", r"Table S", r"Figure S"):
        printed, in_text = ([each for each in found if re.match(series, each)] for found in (names, cited))
        assert [int(re.sub(r"\D", "", each)) for each in printed] == list(range(1, len(printed) + 1))
        assert in_text == printed
    text = " ".join(str(block) for block in blocks[blocks.index(Heading("Methods")) :])
    assert not re.search(r"(?i)\byour?\b|stress test|the answer|worth a sentence|nothing detected", text)


def test_a_two_by_two_trial():
    data = frame("birth_weight").astype({"low": float})
    data.loc[data.index[data["smoke"] == 1][:3], "low"] = np.nan
    blocks = paper("birth_weight", TRIAL, data)
    events = int(data.loc[data["smoke"] == 1, "low"].sum())
    assert f"{100 * events / 71:.1f}% ({events} of 71) in smokers and 25.2% (29 of 115) in non-smokers" in prose(blocks)
    assert prose(blocks).index("(29 of 115)") < prose(blocks).index("odds ratio for")
    assert [block.key for block in blocks if isinstance(block, Figure) and block.key != "forest"] == ["flow"]
    boxes = [value["text"] for value in exhibit(blocks, "Flow of").spec()["layer"][1]["data"]["values"]]
    assert {"74 mothers", "Excluded: 3 mothers", "71 mothers", "115 mothers"} <= set(boxes)
    status = {row[0]: row[2] for row in exhibit(blocks, "CONSORT 2025").rows}
    assert (status["25"], status["26"]) == ("For the author", "Covered")


def test_several_groups_have_an_overall_test():
    data = frame("birth_weight")
    plan = EXAMPLES["birth_weight"].plan.but(exposures=["race"], covariates=["age"])
    p = smf.ols("bwt ~ C(race) + age", data).fit().wald_test_terms(scalar=True).table.loc["C(race)", "pvalue"]
    blocks = paper("birth_weight", plan)
    assert exhibit(blocks, "Table 2.").rows[0][-1] == words.p_number(p) and words.p_value(p) in prose(blocks)


def test_follow_up_is_in_person_years():
    data = frame("lung_cancer").dropna(subset="ph.ecog")
    women = data[data["sex"] == 2]
    deaths, years = (women["status"] == 2).sum(), women["time"].sum() / 365.25
    text = prose(paper("lung_cancer"))
    assert f"{100 * deaths / years:.1f} ({deaths} events in {years:.1f} person-years) in female patients" in text


def test_early_and_late_ratios_are_no_sensitivity_analyses():
    result = review(frame("veteran"), VETERANS.but(exposures=["karno"], covariates=["age"]))
    periods = [refit.label for refit in result.stress_tests if refit.is_of_a_part]
    blocks = paper_blocks(result)
    labels = [row[0].strip() for row in exhibit(blocks, "Sensitivity analyses").rows]
    assert len(periods) >= 2 and labels[-len(periods) - 1 :] == [RELATED, *periods]
    whole = sorted(refit.estimates[0].estimate for refit in result.stress_tests if not refit.is_of_a_part)
    assert f"ranged from {np.exp(whole[0]):.2f} to {np.exp(whole[-1]):.2f}" in prose(blocks)


def test_no_sentence_gives_a_count_that_the_table_withholds():
    data = frame("birth_weight").sort_values("low")
    data["set"] = data.groupby("low").cumcount() % 59
    plan = LOW.but(exposures=["ht"], covariates=[], categorical=[], matched="set", sampling="matched")
    assert "7 of 59" in prose(paper("birth_weight", plan, data))
    assert not re.search(r"\b[57] of (59|130)", prose(paper("birth_weight", plan.but(suppress_below=10), data)))


def test_a_gap_in_a_table_is_highlighted():
    grid = Grid("Table 1", ("Name", "n"), (("Age [say in what unit]", "3"),), "A note [complete this too].")
    assert to_html([grid], "Title").count("<mark>") == 2
    cell = docx.Document(io.BytesIO(to_word([grid], "Title"))).tables[0].cell(1, 0)
    assert [run.text for run in cell.paragraphs[0].runs if run.font.highlight_color] == ["[say in what unit]"]


def test_a_prediction_paper_gives_each_measure_once_and_defines_it():
    blocks = paper("diabetes")
    results = prose(blocks[blocks.index(Heading("Results")) :])
    assert results.count("C statistic was") == results.count("calibration slope was") == 1
    table = exhibit(blocks, "Table 2. Performance")
    assert all(f"{row[0]}: " in table.note for row in table.rows)
    assert exhibit(blocks, "Table 3. Coefficients")


@pytest.mark.parametrize(
    ("label", "in_a_sentence"),
    [("Birth weight", "birth weight"), ("Vitamin D", "vitamin D"), ("White cell count", "white cell count")]
    + [
        (kept, kept)
        for kept in ("BMI", "Lev+5FU", "HbA1c", "Na", "Apgar score", "C-reactive protein", "Glasgow Coma Scale")
    ],
)
def test_labels_in_mid_sentence(label, in_a_sentence):
    assert words.lower(label) == in_a_sentence


def test_the_start_of_a_sentence_spares_symbols():
    assert list(map(words.capital, ["age is", "eGFR is", "p53 is", "log_bili"])) == [
        "Age is",
        "eGFR is",
        "p53 is",
        "log_bili",
    ]


def test_a_name_belongs_to_its_code_and_a_bare_code_is_given_no_meaning():
    def naming(**fields):
        return select(read(frame("veteran")), VETERANS.but(**fields)).naming

    named = {"event_names": {"status": {"1": "death"}}}
    assert [naming().event, naming(**named).event, naming(**named, event=0).event] == [
        "the event",
        "death",
        "the event",
    ]
    assert naming().group("trt", 2.0) == "patients with trt = 2"
    assert naming(group_names={"trt": {"2": "the test arm"}}).group("trt", 2.0) == "the test arm"
    assert "[name the event" in prose(paper("veteran", Plan(outcome="status", time="time", exposures=["trt"])))


def test_no_word_or_number_of_a_table_breaks_in_a_broad_typeface():
    grid = Grid("Table 1", ("Analysis", "n", "SMD", "p"), (("A long description " * 9, "339", "0.12", "<0.001"),))
    _, *columns = docx.Document(io.BytesIO(to_word([grid], "Title"))).tables[0].columns
    # DejaVu Sans, in ems: three digits, SMD in bold, and <0.001. The type is of 9 points, in margins of 10.8.
    for column, ems in zip(columns, [3 * 0.636, 0.720 + 0.995 + 0.830, 0.838 + 0.318 + 4 * 0.636], strict=True):
        assert column.width.pt - 10.8 >= 9 * ems


def test_matched_sets_are_called_cases_and_controls_only_with_one_case_in_each():
    assert "a matched case-control study" in prose(paper("infertility"))
    data, plan = frame("infertility"), EXAMPLES["infertility"].plan
    merged = data.assign(stratum=data["stratum"] // 2)
    assert "This was a matched study" in prose(paper("infertility", plan, merged))


def test_a_weighted_analysis_shows_and_cites_its_balance():
    plan = EXAMPLES["birth_weight"].plan
    for changes, count in [({"adjustment": "ipw"}, 1), ({"adjustment": "ipw", "suppress_below": 5}, 0), ({}, 0)]:
        blocks = paper("birth_weight", plan.but(**changes))
        assert sum(isinstance(block, Figure) and block.key == "balance" for block in blocks) == count
        assert bool(re.search(r"standardised difference from \S+ to \S+ \(Figure S", prose(blocks))) == bool(count)


def test_an_interval_that_excludes_no_effect_is_not_rounded_onto_it():
    difference, ratio = (review(frame("birth_weight"), p).answer for p in (EXAMPLES["birth_weight"].plan, LOW))
    assert difference.numbers(Estimate(-0.102, 0.05, -0.203, -0.0011, 0.047)) == ("−0.102", "−0.203", "−0.001")
    assert difference.numbers(Estimate(-0.102, 0.05, -0.205, 0.0011, 0.053))[2] == "0.00"
    assert ratio.numbers(Estimate(np.log(1.5), 0.2, np.log(1.003), np.log(2.243), 0.048)) == ("1.500", "1.003", "2.243")


def test_an_interval_wraps_in_a_table_that_is_too_wide_for_it():
    def cell(columns):
        grid = Grid("Table 1", ("Subgroup", *"ABCDEFG"[:columns]), (("All", *["−361 (−1,566 to −155)"] * columns),))
        return docx.Document(io.BytesIO(to_word([grid], "Title"))).tables[0].cell(1, 1).text

    assert cell(2) == "−361 (−1,566\u00a0to\u00a0−155)" and cell(6) == "−361 (−1,566 to −155)"


@pytest.mark.parametrize(
    ("name", "having", "lacking"),
    [
        ("smoker", "who were smokers", "who were not smokers"),
        ("vaccinated", "who were vaccinated", "who were not vaccinated"),
        ("treated with insulin", "who were treated with insulin", "who were not treated with insulin"),
        ("smoked in pregnancy", "who smoked in pregnancy", "who did not smoke in pregnancy"),
        ("raised troponin", "with raised troponin", "without raised troponin"),
        ("bleed", "with bleed", "without bleed"),
        ("cancer", "with cancer", "without cancer"),
    ],
)
def test_a_yes_or_no_is_worded_as_a_thing_or_as_a_kind_of_patient(name, having, lacking):
    data = pd.DataFrame({"y": [1.5, 2, 4, 3, 7, 5], name: ["Yes", "No"] * 3})
    naming = review(data, Plan(outcome="y", exposures=[name], family="linear")).cohort.naming
    assert [naming.group(name, level) for level in ("Yes", "No")] == [f"patients {having}", f"patients {lacking}"]
