"""The paper claims no more than the plan and the fit bear out."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from rule_cases import CASES
from shared_studies import ABSENCE, BIRTHS, LOW, SEIZURES, VETERANS, found, frame
from shown import example, figures, text

from modelreview import Plan, provenance, read, review, secondary
from modelreview.advice.answer import ORDINARY_MOVE
from modelreview.advice.lost_outcomes import tipping_points
from modelreview.advice.time_at_risk import starting_at
from modelreview.checks.influence import Influence
from modelreview.checks.missing import Missing
from modelreview.checks.subgroups import Subgroups
from modelreview.decisions import Restriction
from modelreview.decisions.row import DIFFERENT_PATIENTS
from modelreview.report.documents.record import record_blocks
from modelreview.report.paper import paper_blocks
from modelreview.report.paper.tables import estimates
from modelreview.report.steps.diagnostics import diagnostics_blocks

NOT_RANDOMISED = "This comparison was not the randomised one"
TRIAL = Plan(outcome="bwt", exposures=["smoke"], sampling="trial")


def paper(data, plan):
    return text(paper_blocks(review(data, plan)))


@pytest.mark.parametrize(
    ("fields", "said", "unsaid"),
    [
        ({"measured_later": []}, "[confirm that this is as randomised]", NOT_RANDOMISED),
        ({"measured_later": ["smoke"]}, NOT_RANDOMISED, "effect of smoke on"),
        ({"exposures": ["lwt"]}, "[Unless the trial assigned lwt at random", NOT_RANDOMISED),
    ],
)
def test_what_a_trial_randomised_is_not_guessed(fields, said, unsaid):
    written = paper(frame("birth_weight"), TRIAL.but(**fields))
    assert said in written and unsaid not in written


def test_separation_in_one_category_leaves_the_others_their_ratios():
    data = frame("veteran")
    data.loc[data.index[data["status"] == 0][:2], "celltype"] = "mixed"
    card = found(review(data, VETERANS), "separation")
    assert "for comparisons with one category of celltype could not be estimated" in card.paper


def test_the_row_with_most_pull_is_not_claimed_for_every_comparison():
    written = paper(frame("birth_weight"), BIRTHS.but(exposures=["race"], covariates=["age", "smoke"]))
    assert "moves any one of the estimates most" in written and "moves the estimate most" not in written


def test_robust_errors_are_no_stress_test_of_themselves():
    data = frame("birth_weight").assign(bwt=lambda d: np.exp(d["bwt"] / 1000))
    results = (review(data, BIRTHS.but(errors=errors)) for errors in ("classical", "robust"))
    assert [any("robust" in refit.label for refit in result.stress_tests) for result in results] == [True, False]


def test_a_reply_waits_for_the_alarm_that_explains_its_finding():
    written = paper(frame("seizures"), SEIZURES)
    assert "exceeded 0.5. [Settle this before you reply: The counts vary more" in written


def test_an_interaction_is_reported_with_its_estimates_unless_counts_are_withheld():
    result = CASES["interaction"][2]()
    assert found(result, "interaction").paper.count("95% CI") == 3
    assert "CI" not in found(review(result.table, result.plan.but(suppress_below=5)), "interaction").paper


def test_cases_have_no_percentage_beside_a_measurement():
    plan = LOW.but(exposures=["lwt"], covariates=["age"], sampling="case_control")
    assert estimates(review(frame("birth_weight"), plan)).rows[0][1:3] == ("59", "130")


def test_cooks_distance_allows_for_the_dispersion_that_the_errors_do():
    result = review(frame("quine"), ABSENCE.but(family="poisson", errors="quasi"))
    # From R's cooks.distance and rstandard, on a glm with the family quasipoisson.
    assert result.evidence.get(Influence).cooks.max() == pytest.approx(0.15378287, rel=1e-4)
    assert result.evidence.fit.deletion.standardised.max() == pytest.approx(2.82686495, rel=1e-4)
    assert found(result, "dispersion").status == "Allowed for"


def test_one_test_of_interaction_is_not_called_corrected():
    result = CASES["interaction"][2]()
    alone = review(result.table, result.plan.but(covariates=["race"]))
    assert ", corrected for" in found(result, "interaction").paper
    assert "score test" in found(alone, "interaction").paper and "corrected" not in found(alone, "interaction").paper


@pytest.mark.parametrize(("bend", "verdict"), [(0.15, "held"), (0.55, "provisional"), (1.2, "depends")])
def test_a_slope_that_differs_twofold_along_the_exposure_is_not_green(bend, verdict):
    rng = np.random.default_rng(0)
    dose = rng.uniform(-1, 1, 2000)
    data = pd.DataFrame({"dose": dose, "response": dose + bend * dose**2 + rng.normal(0, 0.3, 2000)})
    stated = {"selection": "prespecified", "row_is": "patient", "sampling": "cohort", "measured_later": []}
    assert review(data, Plan(outcome="response", exposures=["dose"], **stated)).verdict.kind == verdict


def test_an_abstract_does_not_let_two_points_stand_for_a_curve():
    plan = BIRTHS.but(exposures=["age"], covariates=["lwt"], transforms={"age": "spline"})
    written = paper(frame("birth_weight"), plan)
    assert "for 31 vs 23. The estimates for age compare points on a curve. The overall test of the" in written


def test_matched_pairs_that_were_followed_are_not_taken_for_cases_and_controls():
    data = frame("veteran").head(136).sort_values("trt").assign(pair=[*range(68)] * 2)
    written = paper(data, VETERANS.but(covariates=[], strata=["pair"], sampling="matched"))
    assert "[unless randomised]" in written
    assert not any(said in written for said in ("For cohorts.", "Cases and controls", "was observational"))


def test_a_weight_of_zero_is_no_rule_of_eligibility():
    data = frame("birth_weight").assign(weight=lambda d: d.index % 10 * 1.5)
    written = paper(data, LOW.but(weights="weight", sampling="survey"))
    assert "19 for a weight or a size of zero" in written and "ineligible" not in written and ", unweighted)" in written


def test_two_eyes_are_neither_two_patients_nor_twice_the_person_time():
    rng = np.random.default_rng(2)
    eyes = pd.DataFrame({"id": np.arange(100).repeat(2), "laser": [0, 1] * 100, "blind": rng.integers(2, size=200)})
    eyes["months"] = rng.uniform(1, 60, 200).round(1)
    plan = Plan(outcome="blind", time="months", exposures=["laser"], patient="id", cluster="id", row_is="visit")
    written = paper(eyes, plan.but(units={"months": "months"}))
    assert f"Follow-up totalled {eyes['months'].sum() / 12:.0f} observation-years" in written
    assert "person-years" not in written and "200 patients" not in written
    counts = plan.but(family="poisson", units={"months": "months"})
    assert "person-years" in paper(eyes.assign(blind=rng.poisson(eyes["months"] / 10)), counts)


@pytest.mark.parametrize(("correlation", "is_said"), [("random_intercept", True), ("exchangeable", False)])
def test_only_a_mixed_model_learns_from_the_outcomes_that_were_observed(correlation, is_said):
    data = frame("orthodont")
    data["distance"] = data["distance"].mask(data.index % 8 == 3)
    plan = Plan(outcome="distance", exposures=["Sex"], covariates=["age"], patient="Subject", cluster="Subject")
    said = found(review(data, plan.but(row_is="visit", correlation=correlation)), "missing_rows").paper
    assert ("and the outcomes that were observed, missingness" in said) == is_said


def test_an_outcome_that_was_switched_is_neither_confirmatory_nor_planned():
    plan = secondary.adding(TRIAL.but(subgroups=["ui"], planned_subgroups=["ui"]), "Low", outcome="low", planned=True)
    claims = ["only the primary analysis is confirmatory", "as planned in the protocol."]
    switched = plan.changing("changed the outcome to lwt", {"outcome": "lwt"}, "A reviewer asked for it")
    back = switched.changing("changed the outcome to bwt", {"outcome": "bwt"}, "A reviewer asked for it")
    for each, is_as_planned in ((plan, True), (switched, False), (back, True)):
        written = paper(frame("birth_weight"), each)
        assert [claim in written for claim in claims] == [is_as_planned] * 2
        assert ("The outcome had been changed after results were seen." in written) != is_as_planned


@pytest.mark.parametrize("fields", [{"outcome": "bwt"}, {"outcome": "low"}, {"outcome": "low", "time": "lwt"}])
def test_a_few_doses_that_a_trial_assigned_are_its_arms(fields):
    data = frame("birth_weight").assign(dose=lambda d: np.resize([0, 2.5, 5, 10, 20], len(d)))
    written = paper(data, Plan(exposures=["dose"], covariates=["age"], sampling="trial", **fields))
    assert "CONSORT 2025 items" in written and "confounding" not in written and "E-value" not in written
    assert written.count("Treat it as categories to get each group's figures") == 2


def test_a_further_analysis_is_not_said_to_share_the_subgroups():
    plan = secondary.adding(TRIAL.but(subgroups=["ui"]), "Low", outcome="low")
    assert "It did not use the subgroups." in paper(frame("birth_weight"), plan)


@pytest.mark.parametrize("adjustment", ["regression", "ipw"])
def test_a_weighted_median_is_called_one(adjustment):
    written = paper(frame("veteran"), VETERANS.but(adjustment=adjustment, time="time", event=0))
    assert ("Weighted median follow-up" in written) == (adjustment == "ipw") and "edian follow-up" in written


@pytest.mark.parametrize("fields", [{"trials": "n"}, {"family": "poisson", "time": "n", "row_is": "group"}])
def test_an_arm_that_fills_one_row_of_a_table_keeps_its_name(fields):
    table = pd.DataFrame({"arm": ["Vaccinated", "Placebo"], "ill": [33, 115], "n": [200_745, 201_229]})
    written = paper(table, Plan(outcome="ill", exposures=["arm"], **fields))
    assert "vaccinated vs placebo" in written and "rare value" not in written


def test_one_patients_remark_in_a_table_of_counts_is_still_withheld():
    table = pd.DataFrame({"arm": ["Vaccinated", "Placebo", "ask Mrs Byron"], "ill": [33, 115, 1], "n": [900, 900, 1]})
    assert "Byron" not in paper(table, Plan(outcome="ill", exposures=["arm"], trials="n"))


def test_a_slope_within_a_subgroup_is_not_given_everybodys_counts():
    result = review(frame("birth_weight"), Plan(outcome="low", exposures=["lwt"], covariates=["smoke"]))
    within = review(result.table, result.plan.but(interactions=[("lwt", "smoke")]))
    assert [row[1] for row in estimates(within).rows] == [estimates(result).rows[0][1], "", ""]


@pytest.mark.parametrize("horizon", [None, 90])
def test_risks_at_a_time_that_nobody_planned_say_so_in_the_results(horizon):
    assert ("That time was not chosen in advance." in paper(frame("veteran"), VETERANS.but(horizon=horizon))) != bool(
        horizon
    )


@pytest.mark.parametrize("unit", [None, "expected deaths", "years"])
def test_a_denominator_is_called_time_only_if_its_unit_is_one(unit):
    table = pd.DataFrame(
        {"teaching": ["yes", "no"] * 3, "deaths": [9, 14, 20, 31, 7, 12], "due": [11, 13, 26, 30, 9, 12]}
    )
    plan = Plan(outcome="deaths", exposures=["teaching"], family="poisson", time="due", row_is="group")
    written = paper(table, plan.but(units={"due": unit} if unit else {}))
    of_time = ["Follow-up totalled", "person-", "time under observation", "time for which"]
    assert [phrase in written for phrase in of_time] == [unit == "years"] * 4
    assert ("The denominator totalled 101 expected deaths" in written) == (unit == "expected deaths")


def test_a_trial_of_eyes_describes_what_differs_between_a_patients_two():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"id": np.arange(200) // 2, "laser": [0, 1] * 100, "grade": random.normal(9, 1, 200).round(1)})
    data = data.assign(months=random.exponential(30, 200).round(1) + 1, blind=random.binomial(1, 0.5, 200))
    plan = Plan(outcome="blind", event=1, time="months", exposures=["laser"], covariates=["grade"], sampling="trial")
    written = paper(data, plan.but(patient="id", cluster="id", row_is="visit", repeated=True))
    assert "For grade, the figures are of observations." in written


def test_a_limit_on_labelled_codes_names_the_groups_that_it_kept():
    plan = TRIAL.but(value_labels={"race": {"1": "20-29", "2": "30-39", "3": "40-49"}})
    written = paper(frame("birthwt"), plan.deciding(Restriction(column="race", comparison="at most", values=[39])))
    assert "race is 20-29, 30-39 or 40-49" in written


def test_a_further_analysis_reports_the_tipping_point_and_subgroups_that_its_methods_announce():
    data = frame("birthwt").assign(later=lambda d: d["bwt"].mask(d.index % 5 == 0))
    own = {"outcome": "later", "subgroups": ["ui"]}
    alone = review(data, TRIAL.but(**own))
    tipping = list(tipping_points(alone.evidence.get(Missing).tipping, alone.answer))
    written = paper(data, secondary.adding(TRIAL, "Later weight", **own))
    assert tipping and all(sentence in written for sentence in tipping)
    assert "Subgroup analyses (Later weight)" in written


def test_a_cause_of_death_is_named_as_a_noun():
    plan = VETERANS.but(event=1, value_labels={"status": {"0": "Alive", "1": "Died of lung cancer"}})
    assert "time to death from lung cancer" in paper(frame("veteran"), plan)


def test_those_who_never_smoked_do_not_lack_a_smoking_status():
    plan = LOW.but(labels={"smoke": "Smoking status"}, value_labels={"smoke": {"0": "Never", "1": "Current"}})
    assert "no smoking status" not in paper(frame("birth_weight"), plan).lower()


def test_a_place_keeps_its_capital_beside_another():
    data = frame("birth_weight").assign(town=lambda d: d["race"].map({1: "Leeds", 2: "London", 3: "Other"}))
    written = paper(data, Plan(outcome="bwt", exposures=["town"]))
    assert "Compared with the Leeds group" in written and "(reference: Leeds)" in written
    assert "the other group" in written


def test_those_in_a_survey_are_not_called_patients():
    survey = Plan(outcome="bwt", exposures=["smoke"], sampling="survey", row_is="patient")
    assert "We analysed 189 participants." in paper(frame("birth_weight"), survey)


def test_a_further_analysis_cites_its_subgroups_and_repeats_no_shared_decision():
    made = {"kind": "derive", "name": "kg", "formula": "[lwt] * 0.454", "reason": "Clinical judgement"}
    own = Restriction(column="age", comparison="at least", values=[18], reason="Clinical judgement")
    plan = secondary.adding(TRIAL.but(decisions=[made]), "Adults", subgroups=["ui"], decisions=[own])
    written = paper(frame("birth_weight"), plan)
    adults = next(line for line in written.splitlines() if line.startswith("Adults ["))
    assert "age" in adults and "kg" not in adults
    cited = re.search(r"Further results of these analyses are in the supplement \((Table S\d)", written)[1]
    assert f"{cited}. Subgroup analyses (Adults)" in written


def test_the_record_of_an_ordinary_row_agrees_with_its_card():
    done = review(frame("birth_weight").iloc[::7], Plan(outcome="bwt", exposures=["smoke"]))
    card = found(done, "influential_rows")
    assert card.changes.startswith(ORDINARY_MOVE) and ORDINARY_MOVE in text(record_blocks(done, card.rows[0]))
    altered = example("altered")
    assert "Does it change your answer? Yes." in text(record_blocks(altered, 60))


def test_a_second_modifier_is_quoted_within_one_group_of_the_first():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"arm": rng.integers(2, size=900), "sex": rng.choice(["F", "M"], 900)})
    data["site"] = rng.choice(["AA", "BB", "CC"], 900)
    gain = data["site"].map({"AA": 0, "BB": 5, "CC": 10}) + 2 * (data["sex"] == "M")
    data["y"] = data["arm"] * gain + rng.normal(size=900)
    done = review(
        data, Plan(outcome="y", exposures=["arm"], covariates=["site", "sex"], interactions=[("arm", "site")])
    )
    card = found(done, "interaction")
    (site,) = re.findall("site is (..)", card.saw)
    effects = [float(each.replace("−", "-")) for each in re.findall(r"(\S+) \(95% CI", card.saw)]
    assert effects == pytest.approx(np.array([0, 2]) + 5 * "ABC".index(site[0]), abs=0.5)
    assert "overall" not in card.changes


def test_a_refit_on_fewer_rows_is_quoted_beside_the_main_model_on_those_rows():
    plan = Plan(outcome="bwt", covariates=["smoke", "ui", "lwt"], purpose="prediction")
    done = review(frame("birth_weight")[::4], plan)
    refit = done.answer.analysis.without_rows(range(40, 49), "the last")
    own, main = (done.answer.value(each[0]) for each in (refit.estimates, refit.planned))
    assert done.answer.reported(refit).endswith(
        f"was {own}, against {main} for the main model in the same observations"
    )


@pytest.mark.parametrize(("name", "unit"), [("Days on the list", "days"), ("fu_months", "months"), ("d_time", None)])
def test_a_unit_of_time_is_taken_from_a_label_that_spells_it_out(name, unit):
    plan = Plan(outcome="status", event=1, time=name, exposures=["trt"])
    assert review(frame("veteran").rename(columns={"time": name}), plan).cohort.naming.time_unit == unit


def test_those_left_out_are_described_by_the_event():
    data = frame("birth_weight").assign(fate=lambda d: d["low"].map({1: "dead", 0: "live"}))
    data["age"] = data["age"].mask((data["low"] == 1) & (data.index % 2 == 0))
    done = review(data, Plan(outcome="fate", event="dead", exposures=["smoke"], covariates=["age"]))
    assert "fate: dead (100%" in found(done, "missing_rows").saw


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ({"row_is": "patient"}, "We analysed 60 patients (1,200 observations)."),
        ({"row_is": "visit", "patient": "id"}, "We analysed 30 patients (1,200 observations)."),
        ({"row_is": "visit"}, "We analysed 1,200 observations. [Give the number of patients"),
        ({"row_is": "group"}, "We analysed 1,200 patients."),
    ],
)
def test_a_total_within_a_patient_is_no_number_of_patients(rows, said):
    data = pd.DataFrame({"id": np.arange(60) // 2, "teeth": 20, "lost": np.arange(60) % 7})
    data = data.assign(smoker=data["id"] % 2, age=30 + data["id"])
    written = paper(data, Plan(outcome="lost", trials="teeth", exposures=["smoker"], covariates=["age"], **rows))
    assert said in written and f"Total (n\u00a0=\u00a0{said.split()[2]})" in written


def test_eyes_of_one_patient_are_not_two_groups_of_patients():
    data = frame("veteran")[:136].assign(id=np.arange(136) // 2, trt=np.arange(136) % 2)
    plan = Plan(outcome="status", event=1, time="time", exposures=["trt"], patient="id", cluster="id", row_is="visit")
    assert "in observations with trt = 1" in paper(data, plan)


def test_a_subgroup_that_is_an_interaction_too_has_no_second_table():
    plan = Plan(outcome="bwt", exposures=["smoke"], covariates=["ui"], interactions=[("smoke", "ui")])
    assert "Subgroup analyses" not in paper(frame("birth_weight"), plan.but(subgroups=["ui"]))
    done = review(frame("birth_weight"), plan.but(subgroups=["ui", "ht"]))
    assert [each.column for each in done.evidence.get(Subgroups).divisions] == ["ht"]


def test_a_later_start_of_time_at_risk_blames_no_record():
    data = frame("mgus2").assign(end=lambda d: d["age"] + d["futime"] / 12)
    plan = Plan(outcome="death", event=1, time="end", entry="age", exposures=["sex"])
    later = starting_at(review(data, plan).cohort, 70, "70 years").applied(plan, "Advised")
    written, early = paper(data, later), ((data["end"] <= 70) & (data["death"] == 1)).sum()
    assert f"{early} events came no later than the start of time at risk" in written and "moment of" not in written
    assert "free of the event at about time 70" in written
    chart = figures(diagnostics_blocks(review(data, later)))["survival"].spec()
    assert '"domain": [70' in json.dumps(chart)


def test_a_crude_ratio_in_a_table_is_widened_only_as_the_adjusted_one_is():
    data = frame("esoph").assign(n=lambda d: d["ncases"] + d["ncontrols"], heavy=lambda d: d["alcgp"] == "120+")
    plan = Plan(outcome="ncases", trials="n", exposures=["heavy"], covariates=["agegp"], row_is="group")
    plain, quasi = review(data, plan), review(data, plan.but(errors="quasi"))
    assert quasi.crude[0].se == pytest.approx(plain.crude[0].se * quasi.evidence.fit.dispersion**0.5)
    assert "multiplied by the same factor" in text(paper_blocks(quasi))


def test_a_period_with_no_events_is_named_by_its_counts():
    data = frame("veteran")
    data.loc[(data["celltype"] == "adeno") & (data["time"] > 100), "status"] = 0
    plan = Plan(outcome="status", event=1, time="time", exposures=["celltype"], reference={"celltype": "large"})
    card = found(review(data, plan.but(periods=[100])), "separation")
    assert re.search(r"0 events in \d+ rows where celltype is adeno, after time 100", card.saw)
    assert "for 1 comparison of celltype within a period could not" in card.paper


def test_a_declaration_that_outlives_its_warning_says_so():
    done, gone = example("altered"), "That warning does not arise"
    plan = done.declaring(next(card for card in done.cards if card.level.is_alarm), "It is real")
    mended = frame("altered").replace({"bwt": {32250: 3225}})
    assert gone not in paper(frame("altered"), plan) and gone in paper(mended, plan)


def test_calling_two_rows_different_patients_claims_no_look_at_the_source():
    data = frame("birth_weight")
    data = pd.concat([data, data[:40]], ignore_index=True)
    rows = list(range(190, 230))
    plan = provenance.decide(read(data), BIRTHS, rows, "confirmed", reason=DIFFERENT_PATIENTS, after_results=False)
    done, written = review(data, plan), paper(data, plan)
    assert "40 observations were queried as a possible double entry, and kept" in written
    assert "against the source record" not in written
    assert done.cohort.no_double_entries == set(rows) and not done.cohort.confirmed()
