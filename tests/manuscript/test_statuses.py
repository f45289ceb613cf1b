"""The status of each number, and the claims."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from manuscript.drafts import JOURNALS, Paper, example, simulated
from shared_studies import frame

import modelreview
from modelreview import secondary
from modelreview.examples import EXAMPLES
from modelreview.manuscript import check_draft, read_text, read_word
from modelreview.manuscript.profile import profile_interval

IN_R = json.loads((Path(__file__).parents[1] / "reference" / "other_programs.json").read_text())


@cache
def reviewed(name):
    if name == "whole years":
        lung = frame("lung_cancer")
        return modelreview.review(lung.assign(time=np.ceil(lung.time / 365.25)), EXAMPLES["lung_cancer"].plan)
    return modelreview.review(EXAMPLES[name].path, EXAMPLES[name].plan)


def checked(text, name="low_birth_weight"):
    return check_draft(reviewed(name), read_text(text))


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ("OR 2.79 (95% CI 1.29–6.05; p = 0.009)", "matches", "adjusted odds ratio for smoking"),
        ("For smoking the OR was 2.8 (1.3 to 6.0)", "matches", "adjusted odds ratio for smoking"),
        ("The crude OR was 2.02 (1.08 to 3.78)", "matches", "crude odds ratio"),
        ("White vs black race: OR 0.28 (0.10 to 0.78)", "matches", "White vs Black"),
        ("Mean age was 23.24 (SD 5.30)", "matches", "mean of mother's age"),
        ("Of the mothers, 39% smoked", "matches", "Smoking: Yes"),
        ("The adjusted OR was 2.02 (1.08 to 3.78)", "differs", "calls it adjusted"),
        ("RR 2.79 (1.29 to 6.05)", "differs", "another kind of ratio"),
        ("For smoking the OR was 2.79 (1.29 to 6.15)", "differs", "upper limit"),
        ("For smoking the OR was 2.790 (1.29 to 6.05)", "differs", "first number"),
        ("OR 2.79 (95% CI 1.29–6.05; p = 0.02)", "differs", "p = 0.009"),
        ("Black vs white race: OR 0.28 (0.10 to 0.78)", "differs", "reference reversed"),
        ("Mean age was 23.2 (SD 0.4)", "differs", "standard error"),
        ("OR 3.97 (95% CI 1.29–6.05)", "inconsistent", "off the centre"),
        ("HR 0.84 (95% CI 1.10–3.07)", "inconsistent", "outside"),
        ("HR 1.84 (95% CI 1.10–3.07; p = 0.40)", "inconsistent", "rules out"),
        ("HR 1.40 (95% CI 0.80–2.45; p < 0.05)", "inconsistent", "rules out"),
        ("30 of 74 (45.0%)", "inconsistent", "40.5%"),
        ("HR 1.84 (95% CI 1.10–3.07; p = 0.02)", "not_found", ""),
        ("HR 1.7 (95% CI 1.0–2.9; p = 0.06)", "not_found", ""),
        ("OR 9.50 (95% CI 1.62–180.3)", "not_found", ""),  # a profile interval from sparse data
        ("Median survival was 14 months (95% CI 12 to 31)", "not_found", ""),
        ("About 39% of hospitals replied", "not_found", ""),
        ("Asthma was present in 26 (13.8%)", "not_found", ""),  # as many as were Black
        ("Smith et al. found an OR for smoking of 2.65 (1.21 to 5.80)", "not_found", ""),
    ],
)
def test_a_pasted_sentence_gets_its_status(text, status, said):
    (found,) = checked(text).numbers
    assert (found.status, found.needs_a_look) == (status, status in ("differs", "inconsistent"))
    assert said in found.explanation


def test_a_number_close_to_ours_gets_a_look_but_is_not_called_wrong():
    (found,) = checked("The adjusted OR for smoking was 2.65 (1.21 to 5.80).").numbers
    assert found.status == "not_found" and found.needs_a_look and "2.79 (1.29 to 6.05)" in found.explanation


def test_a_column_of_bare_codes_is_known_by_its_name():
    review = modelreview.review(frame("birth_weight"), modelreview.Plan(outcome="bwt", exposures=["smoke"]))
    found = check_draft(review, read_text("Smoking was reported by 76 (40%). There were 61% non-smokers.")).numbers
    assert [(each.status, each.needs_a_look) for each in found] == [("not_found", True), ("matches", False)]


def test_words_can_carry_the_sign_and_the_unit():
    text = "Smokers' babies were 361 g lighter (95% CI 155 to 566). The difference was -0.36 kg (-0.57 to -0.16)."
    assert [each.status for each in checked(text, "birth_weight").numbers] == ["matches", "matches"]


@pytest.mark.parametrize(
    ("case", "study", "lead", "said"),
    [
        ("breslow", "whole years", "Sex: HR", "Breslow"),
        ("breslow_covariate", "whole years", "ECOG: HR", "Breslow"),
        ("breslow_crude", "whole years", "Sex: crude HR", "Breslow"),
        ("profile", "low_birth_weight", "OR", "profile"),
        ("profile_covariate", "low_birth_weight", "Hypertension: OR", "profile"),
        ("profile_crude", "low_birth_weight", "Smoking: crude OR", "profile"),
        ("last_white", "low_birth_weight", "White: OR", "last category"),
        ("last_black", "low_birth_weight", "Black: OR", "last category"),
        ("last_smoking", "low_birth_weight", "Smoking: OR", "last category"),
    ],
)
@pytest.mark.parametrize("decimals", [2, 3])
def test_other_programs_defaults_are_named(case, study, lead, said, decimals):
    value, low, high = (f"{number:.{decimals}f}" for number in IN_R[case])
    (found,) = checked(f"{lead} {value} (95% CI {low} to {high})", study).numbers
    assert found.status == "differs" and said in found.explanation


@pytest.mark.parametrize(("case", "study"), [("profile", "low_birth_weight"), ("profile_poisson", "seizures")])
def test_profile_limits_are_rs(case, study):
    found = profile_interval(reviewed(study).evidence.analysis, 0)
    assert np.exp([found.estimate, found.ci_low, found.ci_high]) == pytest.approx(IN_R[case], rel=1e-4)


def test_an_abstract_is_held_to_its_table():
    text = "Abstract\nFrailty raised the risk (HR {}).\nResults\n\tHR (95% CI)\nFrailty\t1.84 (1.10–3.07)"
    assert checked(text.format("1.8, 1.1 to 3.1")).remarks == ()
    abstract, table = checked(text.format("1.90, 1.15 to 3.14")).numbers
    assert (abstract.status, table.status) == ("inconsistent", "not_found") and "1.84" in abstract.explanation


def test_a_table_is_known_by_its_cells_and_its_columns():
    table = """Variable\tControls (n = 115)\tExposed (n = 74)
Years of life\t23.4 (5.5)\t22.9 (5.0)
Caucasian, n (%)\t44 (38.3)\t52 (70.3)
Hypertension, n (%)\t5 (6.8)\t7 (6.1)
Irritability, n (%)\t15 (13.0)\t13 (19.6)
Asthma, n (%)\t16 (13.9)\t31 (44.3)"""  # 16 is also the number of Black non-smokers, and 31 is of 70 with a value
    statuses = [each.slip or each.status for each in checked(table).numbers]
    assert statuses == [*["matches"] * 6, "group", "group", "matches", "inconsistent", "not_found", "not_found"]


@pytest.mark.parametrize("journal", JOURNALS)
@pytest.mark.parametrize("name", ["low_birth_weight", "lung_cancer"])
def test_planted_slips_and_nothing_else_need_a_look(name, journal):
    study = example(name)
    paper = Paper(study, JOURNALS[journal], seed=len(journal), share_of_slips=0.15)
    draft = read_word(paper.word_file)
    judged = paper.judged(check_draft(study.review, draft))
    slips = [planted for planted, _ in judged if planted.slip not in (None, "cited", "absent")]
    assert slips and [planted for planted, found in judged if any(each.needs_a_look for each in found)] == slips
    assert {each.status for planted, found in judged if not planted.slip for each in found} == {"matches"}
    assert [each for each in check_draft(simulated(1).review, draft).numbers if each.status == "matches"] == []


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Variables were chosen by backward stepwise elimination.", ["selection"]),
        ("Variables with p < 0.20 in univariable analysis were entered into the model.", ["selection"]),
        ("We did not use stepwise selection. Univariable results are in Table 2.", []),
        ("Three outliers were removed.", ["outliers"]),
        ("No outliers were removed.", []),
        ("Parity had no effect (OR 1.40, 95% CI 0.80 to 2.45).", ["no_effect"]),
        ("Parity had no effect (OR 1.01, 95% CI 0.96 to 1.06).", []),
        ("There was a trend towards harm (OR 1.60, 95% CI 0.93 to 2.75).", ["trend"]),
        ("The test for trend gave an OR of 1.60 (95% CI 0.93 to 2.75).", []),
        ("Smoking and hypertension were independent risk factors.", ["independent_factors"]),
        ("Smoking was an independent risk factor after adjustment for age and hypertension.", []),
        ("Jones et al. found hypertension to be an independent risk factor.", []),
    ],
)
def test_claims_are_read_with_their_sources(text, kinds):
    claims = checked(text).claims
    assert [claim.kind for claim in claims] == kinds and all(claim.source for claim in claims)


def test_a_claim_that_the_review_bears_out_is_let_be():
    stepwise = modelreview.review(frame("birth_weight"), EXAMPLES["birth_weight"].plan.but(selection="stepwise"))
    assert check_draft(stepwise, read_text("We used stepwise selection.")).claims == ()


def test_an_open_alarm_must_be_mentioned_in_a_whole_paper():
    paper = "We counted the seizures of each patient. " * 50
    assert "open_alarm" in [claim.kind for claim in checked(paper, "seizures").claims]
    mentioned = checked(f"{paper} The counts were overdispersed, and one patient was an outlier.", "seizures")
    assert mentioned.claims == checked("We counted the seizures.", "seizures").claims == ()


@pytest.mark.parametrize(
    ("text", "slips"),
    [
        ("Smoking (p=,009; OR: 2,79; CI95%: 1,29-6,05) and parity (OR ,707; CI95%: ,549-,911)", [None, None]),
        ("In multivariable analysis, parity (OR 1.5, 1.1 to 2.0) and smoking (OR 2.02, 1.08 to 3.78)", [None, "crude"]),
        ("The crude and adjusted ORs were 2.79 (1.29 to 6.05) and 2.02 (1.08 to 3.78), respectively", ["crude"] * 2),
        ("Table 2. Multivariate analysis\nFactor\tOR (95% CI)\nSmoking\t2.02 (1.08 to 3.78)", ["crude"]),
        ("Mean age was 23.4 (SD 5.5) with smoking and 22.9 (SD 5.0) without smoking", ["group"] * 2),
        ("Our OR of 2.79 (1.29 to 6.15) is like that of Smith et al.", ["copying"]),
    ],
)
def test_the_rest_of_a_sentence_or_table_says_what_a_number_is(text, slips):
    found = checked(text).numbers
    assert [each.slip for each in found] == slips
    assert [each.needs_a_look for each in found] == [slip is not None for slip in slips]


def test_the_authors_own_words_are_learnt_from_a_table_and_an_abbreviation():
    table = "Variable\tCrude OR\tAdjusted OR\nTobacco use\t2.02 (1.08 to 3.78)\t2.79 (1.29 to 6.05)\n"
    last = checked(f"{table}We asked about tobacco use (TU). There were 74 (42.2%) with TU.").numbers[-1]
    assert last.needs_a_look and "74 (39.2%)" in last.explanation


@cache
def trial():
    """27 events in 295 on the drug, and 52 in 307 on placebo."""
    cells = {("Drug", 1): 27, ("Drug", 0): 268, ("Placebo", 1): 52, ("Placebo", 0): 255}
    rows = pd.DataFrame([cell for cell, count in cells.items() for _ in range(count)], columns=["arm", "pancreatitis"])
    plan = modelreview.Plan(outcome="pancreatitis", exposures=["arm"], reference={"arm": "Placebo"}, sampling="trial")
    return modelreview.review(rows, plan)


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("The incidence of pancreatitis was 16.9% with the drug and 9.2% with placebo.", ["9.2%", "16.9%"]),
        ("It occurred in 52 of 307 (16.9%) in the drug group.", ["27 of 295 (9.2%)"]),
        (
            "Pancreatitis occurred in 52 (9.2%) given the drug and 27 (16.9%) given placebo.",
            ["27 (9.2%)", "52 (16.9%)"],
        ),
        ("Pancreatitis developed in 29 of 295 patients (9.8%) in the drug group.", ["27 of 295 (9.2%)"]),
    ],
)
def test_a_number_in_a_sentence_is_held_against_the_group_that_it_is_given_to(text, ours):
    found = check_draft(trial(), read_text(text)).numbers
    for each, right in zip(found, ours, strict=True):
        assert each.needs_a_look and right in each.explanation.partition("Here")[2].replace("/", " of ")


@pytest.mark.parametrize(
    "text",
    [
        "The incidence of pancreatitis was 9.2% with the drug and 16.9% with placebo.",
        "Pancreatitis occurred in 9.2% and 16.9% of the drug and placebo groups.",
        "Pancreatitis occurred in 9.2% and 16.9% of those on the drug and of controls, respectively.",
        "With the drug, pancreatitis occurred in 9.2% of patients compared with placebo.",
        "Pancreatitis occurred in 16.9% of those not given the drug.",
        "Of those with pancreatitis, 27 (34.2%) were in the drug group.",
        "Bleeding occurred in 29 of 295 patients (9.8%) in the drug group.",
    ],
)
def test_a_group_named_nearby_does_not_make_a_right_number_wrong(text):
    assert not check_draft(trial(), read_text(text)).remarks


def test_the_groups_of_a_yes_or_no_exposure_are_known_by_its_name():
    swapped = checked("Low birth weight occurred in 29 of 115 (25.2%) among smokers.").numbers
    right = checked("Low birth weight occurred in 29 of 115 (25.2%) among non-smokers.").numbers
    assert [each.slip for each in swapped] == ["group"] and [each.status for each in right] == ["matches"]


def test_a_second_slip_in_the_p_value_is_named_too():
    (number,) = checked("RR 2.79 (95% CI 1.29 to 6.05; p = 0.09)").numbers
    assert "another kind of ratio" in number.explanation
    assert "The p-value differs too" in number.explanation


def test_a_stress_test_is_not_taken_for_the_weighted_result():
    low = EXAMPLES["low_birth_weight"]
    review = modelreview.review(low.path, secondary.adding(low.plan, "Weighted", adjustment="ipw"))
    weighted = review.secondary[0].review
    refit = next(each for each in weighted.stress_tests if each.rows_used < weighted.fit.design.size)
    own, other = (weighted.answer.full(each.estimates[0]) for each in (weighted.answer, refit))

    def judged(text):
        return check_draft(review, read_text(text)).numbers[0]

    slip = judged(f"With propensity weights the odds ratio for smoking was {other}.")
    assert slip.slip == "refit"
    assert own.split()[0] in slip.explanation
    assert judged(f"With propensity weights the odds ratio for smoking was {own}.").status == "matches"
    assert judged(f"Without one mother, the weighted odds ratio for smoking was {other}.").status == "matches"
