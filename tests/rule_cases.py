"""For each rule, a study in which it speaks. The tests check them, and docs/rules.md quotes them.

Each is a shipped example, as it is or with one planted change. None uses random numbers, so the wording is stable.
"""

import numpy as np
import pandas as pd
from clustered_studies import hospital_trial
from risk_studies import one_group_cut_short
from shared_studies import VETERANS, frame
from timed_studies import INTERVALS, WAITING, men_followed_briefly, progression_by_age
from weighted_studies import cholesterol

from modelreview import Plan, review
from modelreview.decisions import Derive, RowDecision
from modelreview.examples import EXAMPLES

CASES = {}


def case(level, about):
    def register(study):
        CASES[study.__name__] = (level, about, lambda: review(*study()))
        return study

    return register


def example(name, **changes):
    return frame(name), EXAMPLES[name].plan.but(**changes)


def births(name="birth_weight", extra=(), **columns):
    data, plan = example(name)
    return data.assign(**columns), plan.but(covariates=(*plan.covariates, *extra))


@case("check", "birth weight, with one value multiplied by ten")
def suspect_values():
    return example("altered")


@case("fix", "the veterans' trial, with the day of the last contact as a spreadsheet stores it")
def dates_as_follow_up():
    data = frame("veteran")
    entry = 43_000 + 11 * (data.index * 37 % len(data))
    return data.assign(entry=entry, time=entry + data["time"]), VETERANS


@case("check", "birth weight, with two checkboxes left at 0 on every fourth form")
def unfilled_forms():
    data, plan = births()
    filled = data.index % 4 > 0
    boxes = {name: data.pop(name) * filled for name in ("ht", "ui")}
    return data.assign(**boxes, history_complete=2 * filled), plan


@case("note", "progression of gammopathy, with most of the men followed for under five years")
def uneven_censoring():
    return men_followed_briefly()


@case("check", "progression of gammopathy, with those who survived named as the event")
def swapped_event():
    return frame("mgus2"), Plan(outcome="death", event=0, time="futime", exposures=["sex"], covariates=["age"])


@case("check", "deaths after gammopathy as a yes or no, adjusted for the months of follow-up")
def follow_up_as_covariate():
    return frame("mgus2"), Plan(outcome="death", event=1, exposures=["sex"], covariates=["age", "futime"])


@case("check", "the months from gammopathy to death or last contact, as a measurement")
def unused_follow_up():
    return frame("mgus2"), Plan(outcome="futime", family="linear", exposures=["sex"], units={"futime": "months"})


@case("check", "birth weight, with a count of visits that grows with the weeks of follow-up")
def person_time():
    data = frame("birth_weight")
    weeks = (4 + data.index * 7 % 23) * (1 + data["smoke"])
    visits = (weeks / 6 + data.index * 5 % 3 - 1).round().clip(0)
    plan = Plan(outcome="ftv", family="poisson", exposures=["smoke"], covariates=["age"])
    return data.assign(weeks=weeks, ftv=visits), plan


@case("note", "visits to the doctor, divided by weeks that have nothing to do with them")
def denominator():
    data, plan = person_time()
    return data.assign(ftv=frame("birth_weight")["ftv"]), plan.but(time="weeks")


@case("check", "the heart transplant study, with one date of death written as unknown")
def undated_events():
    data = frame("jasa")
    died = data["fu.date"].astype(str).where(data["fustat"] == 1).mask(data.index == 3, "unknown")
    dead = {"name": "dead", "formula": "IF(ISBLANK([died]), 0, 1)"}
    days = Derive(name="days", formula="DURATION([accept.dt], COALESCE([died], [fu.date])) + 1", more=[dead])
    plan = Plan(outcome="dead", event=1, time="days", exposures=["surgery"], decisions=[days])
    return data.drop(columns="fustat").assign(died=died), plan


@case("check", "the respiratory trial, with its outcome changed to a score")
def own_baseline():
    data, plan = example("respiratory")
    fields = plan.without_outcome() | {"outcome": "score", "covariates": plan.covariates_for("score")}
    return data.assign(score=10 + data.index * 7 % 11), plan.but(**fields | {"correlation": "independent"})


@case("check", "birth weight, with one smoker misspelt")
def suspect_categories():
    return births(smoke=lambda d: d["smoke"].map({0: "Non-smoker", 1: "Smoker"}).mask(d.index == 2, "Smokre"))


@case("check", "birth weight, with every row entered twice")
def duplicated_rows():
    data, plan = births()
    return pd.concat([data, data]), plan


@case("fix", "birth weight, adjusted for low birth weight")
def outcome_in_predictor():
    return births(extra=["low"])


@case("fix", "the infertility study, analysed without its matched sets")
def matched_sets():
    return example("infertility", matched=None, sampling="case_control")


@case("check", "the infertility study, cut down to its first 12 sets")
def informative_sets():
    data, plan = example("infertility", covariates=[], categorical=[], steps={"spontaneous": 1})
    return data[data["stratum"] <= 12], plan


@case("check", "the stroke trial, with one grade typed twice")
def unusual_grade():
    data, plan = example("stroke")
    return data.assign(mRS=data["mRS"].mask(data.index == 4, 44)), plan


@case("check", "the stroke trial, with its scale taken as a measurement")
def ordered_outcome():
    return example("stroke", family="linear", categorical=["mRS"])


@case("check", "the stroke trial, with a fifth of the treated patients moved to the highest category")
def proportional_odds():
    data, plan = example("stroke")
    return data.assign(mRS=data["mRS"].mask((data["drug"] == 1) & (data.index % 5 == 0), 6)), plan


@case("fix", "cholesterol in the NHANES survey, analysed as a simple sample")
def unused_weights():
    return cholesterol(weights=None, survey_strata=None, cluster=None, sampling="survey")


@case("check", "cholesterol in the NHANES survey, with one weight multiplied by a thousand")
def extreme_weights():
    data, plan = cholesterol()
    data.loc[data["HI_CHOL"].idxmax(), "WTMEC2YR"] *= 1000
    return data, plan


@case("check", "cholesterol in the NHANES survey, with its strata left out")
def sampling_units():
    return cholesterol(survey_strata=None)


@case("fix", "infections in 40 wards, whose risks differ within each arm")
def extra_binomial():
    ward = np.arange(40)
    data = pd.DataFrame({"arm": ward % 2, "patients": 90 + ward, "infected": 10 + 5 * (ward % 2) + ward * 7 % 23})
    return data, Plan(outcome="infected", trials="patients", exposures=["arm"])


@case("fix", "low birth weight, as a table of counts by smoking and race")
def grouped_rows():
    data, plan = example("low_birth_weight", covariates=["race"])
    return data.groupby(["smoke", "race", "low"]).size().rename("mothers").reset_index(), plan


@case("fix", "birth weight, in twelve clinics that differ and that take either smokers or others")
def assigned_by_group():
    data, plan = births(clinic=lambda d: 1 + d["smoke"] + 2 * (d.index % 6))
    return data.assign(bwt=data["bwt"] + 250 * (data["clinic"] % 5)), plan


@case("fix", "low birth weight, with a row for each of the mother's visits")
def patient_identity():
    data, plan = births("low_birth_weight", mother=lambda d: d.index + 1)
    visits = data.loc[data.index.repeat(1 + 2 * data["ftv"])]
    return visits.assign(visit=visits.groupby("mother").cumcount() + 1), plan


@case("fix", "the veterans' lung cancer trial, with a second treatment for some of those who lived to receive it")
def follow_up_structure():
    data = frame("veteran")
    day = pd.Series(20 + data.index * 37 % 90, data.index).where(
        lambda day: (day < data["time"]) & (data.index % 3 > 0)
    )
    plan = VETERANS.but(exposures=["retreated"], covariates=["karno"], units={"time": "days"})
    return data.assign(day=day, retreated=day.notna() * 1), plan


@case("check", "birth weight, with a quarter of the mothers' weights in a column of their own")
def file_layout():
    return births(clinic_lwt=lambda d: d["lwt"].where(d.index % 4 == 0), lwt=lambda d: d["lwt"].mask(d.index % 4 == 0))


@case("fix", "low birth weight, with the smokers' events removed")
def separation():
    return births("low_birth_weight", low=lambda d: d["low"] * (1 - d["smoke"]))


@case("check", "low birth weight, in every third row")
def information_per_coefficient():
    data, plan = example("low_birth_weight")
    return data[::3], plan


@case("note", "birth weight, with one mother given a race code of her own")
def rare_category():
    return births(race=lambda d: d["race"].mask(d.index == 76, 4))


@case("note", "lung cancer, clustered by institution")
def few_clusters():
    return example("lung_cancer", cluster="inst")


@case("note", "a simulated trial in twelve hospitals, one of which is unlike the rest")
def influential_clusters():
    data, plan = hospital_trial()
    return data.assign(sbp=data["sbp"] + 40 * (data["hospital"] == 4)), plan.but(
        cluster="hospital", correlation="random_intercept"
    )


@case("note", "birth weight, with the mother's weight also in ounces")
def exact_copies():
    return births(extra=["ounces"], ounces=lambda d: d["lwt"] * 16)


@case("check", "birth weight against the mother's weight, adjusted for the same weight in kilograms")
def overlapping_terms():
    data, plan = births(lwt_kg=lambda d: (d["lwt"] * 0.4536).round())
    return data, plan.but(exposures=["lwt"], covariates=["smoke", "race", "lwt_kg"])


@case("fix", "seizures at each visit, without clustering")
def repeated_rows():
    return example("seizure_visits", cluster=None)


@case("check", "birth weight, with the mother's weight blank for the lighter babies of smokers")
def missing_rows():
    return births(lwt=lambda d: d["lwt"].mask((d["smoke"] == 1) & (d["bwt"] < 2700) & (d.index % 4 > 0)))


@case("note", "seizures at each visit, where every third patient misses the last two")
def missed_visits():
    data, plan = example("seizure_visits")
    return data[(data["subject"] % 3 > 0) | (data["period"] < 3)], plan


@case("note", "diabetes against body mass index, adjusted for skinfold, whose gaps are imputed")
def imputed_values():
    return example("diabetes", purpose="effect", exposures=["bmi"], covariates=["age", "skin"], missing="impute")


@case("check", "birth weight, adjusted for a number of cigarettes that only smokers were asked for")
def does_not_apply():
    data, plan = example("birth_weight")
    return data.assign(cigarettes=(5 + data["age"] * 7 % 20).where(data["smoke"] == 1)), plan.but(
        exposures=["lwt"], covariates=["age", "cigarettes"], categorical=[], reference={}
    )


@case("check", "birth weight without adjusting for race, which the diagram has as a confounder")
def adjustment():
    return example("birth_weight", covariates=["age"], arrows=[("race", "smoke"), ("race", "bwt")])


@case("fix", "birth weight, described as chosen stepwise")
def selection():
    return example("birth_weight", selection="stepwise")


@case("check", "birth weight against age, with the oldest mother made 60 and her baby 5,600 g")
def influential_rows():
    data, plan = births(age=lambda d: d["age"].replace(45, 60), bwt=lambda d: d["bwt"].replace(4990, 5600))
    return data, plan.but(exposures=["age"], covariates=["smoke", "lwt", "race"])


@case("check", "seizures at each visit")
def influential_patients():
    return example("seizure_visits")


@case("note", "birth weight")
def curvature():
    return births()


@case("check", "survival against performance score, in the veterans' lung cancer trial")
def proportional_hazards():
    labels, units = {"karno": "Performance score", "status": "Death"}, {"time": "days", "karno": "points"}
    return frame("veteran"), VETERANS.but(exposures=["karno"], covariates=["trt", "age"], labels=labels, units=units)


@case("fix", "seizures")
def dispersion():
    return example("seizures")


@case("note", "seizures at each visit")
def excess_zeros():
    return example("seizure_visits")


@case("fix", "birth weight, with the weights of the hypertensive mothers' babies spread out")
def uneven_spread():
    data, plan = births(bwt=lambda d: d["bwt"].mask(d["ht"] == 1, 2900 + 1500 * (-1.0) ** d.index))
    return data, plan.but(exposures=["ht"], covariates=["smoke", "race"])


@case("note", "plasma glucose against age, in the diabetes data")
def normality():
    return example(
        "diabetes", outcome="glu", family="linear", event=None, purpose="effect", exposures=["age"], covariates=["bmi"]
    )


@case("note", "diabetes against glucose, with the outcome removed in the middle of the range")
def calibration():
    data, plan = example("diabetes", purpose="effect", exposures=["bmi"], covariates=["glu"])
    return data.assign(type=data["type"].mask(data["glu"].between(125, 140), "No")), plan


@case("note", "low birth weight, predicted from age and visits")
def discrimination():
    return example("low_birth_weight", purpose="prediction", exposures=[], covariates=["age", "ftv"])


@case("check", "birth weight, with 1,200 g added for smokers who are not white")
def interaction():
    return births(bwt=lambda d: d["bwt"] + 1200 * np.logical_and(d["smoke"], d["race"] > 1))


@case("note", "low birth weight against uterine irritability")
def fragility():
    return example("low_birth_weight", exposures=["ui"], covariates=["age", "lwt", "race", "ht", "smoke"])


@case("check", "low birth weight against hypertension, with all but one of those babies made small")
def sparse_events():
    data, plan = births("low_birth_weight", low=lambda d: d["low"].mask((d["ht"] == 1) & (d.index > 12), 1))
    return data, plan.but(exposures=["ht"], covariates=["age", "smoke"])


@case("fix", "the veterans' trial, described as a case-control study")
def sampled_by_outcome():
    return frame("veteran"), VETERANS.but(sampling="case_control")


@case("check", "diabetes, described as a case-control study")
def absolute_risks():
    return example("diabetes", sampling="case_control")


@case("check", "birth weight, predicted from six variables in every third row")
def prediction_size():
    data, plan = births()
    return data[::3], plan.but(purpose="prediction")


@case("check", "low birth weight, predicted from nine variables")
def overfitting():
    predictors = ["age", "lwt", "race", "smoke", "ptl", "ht", "ui", "ftv", "preterm"]
    return example("low_birth_weight", purpose="prediction", exposures=[], covariates=predictors)


@case("check", "birth weight, reopened with a changed file")
def held_decisions():
    return example("birth_weight", decisions=[RowDecision(row=60, status="excluded", reason="twin", held=True)])


@case("check", "lung cancer, as if weight loss had been measured later")
def measured_later():
    return example("lung_cancer", covariates=["age", "wt.loss"], measured_later=["wt.loss"])


@case("note", "birth weight, with a mistyped code for unknown")
def unmatched_values():
    return example("birth_weight", missing_codes={"lwt": [9999]})


@case("check", "birth weight, adjusted for the mother's number")
def id_in_model():
    return births(extra=["number"], number=lambda d: d.index + 1)


@case("note", "birth weight, with the mother's weight cut at 120 lb")
def cut_measurement():
    heavy = Derive(name="Heavy mother", formula="IF([lwt] >= 120, 1, 0)")
    return example("birth_weight", covariates=("age", "Heavy mother", "race", "ht", "ui"), decisions=[heavy])


@case("note", "the epilepsy trial, with the change in the count as the outcome")
def change_score():
    change = Derive(name="Change in seizures", formula="[seizures] - [base]")
    fields = {"family": "linear", "covariates": ("age",), "transforms": {}, "decisions": [change]}
    data, plan = example("seizures", outcome=change.name, **fields)
    return data[data["base"] < 60], plan


@case("check", "birth weight, with an exposure that nearly all the heavier mothers had")
def positivity():
    data, plan = births(heavy=lambda d: (d["lwt"] + 3 * (d.index % 7) > 130).astype(int))
    return data, plan.but(exposures=["heavy"])


@case("note", "birth weight")
def confounding():
    return example("birth_weight")


@case("check", "progression of a gammopathy, with the deaths before it not named as competing")
def competing_events():
    return example("progression", competing=())


@case("fix", "the respiratory trial, with its baseline visit counted as an outcome")
def visits():
    return example("respiratory", covariates=["centre"], categorical=["centre"], decisions=[])


@case("fix", "children's jaw growth, with every other child made to grow faster")
def within_clusters():
    data = frame("orthodont")
    data["distance"] += 3 * (data["age"] - 11) * (data.index // 4 % 2)
    fields = {"patient": "Subject", "cluster": "Subject", "correlation": "random_intercept", "steps": {"age": 1}}
    return data, Plan(outcome="distance", exposures=["age"], covariates=["Sex"], **fields)


@case("check", "the Stanford heart transplant study, with one interval that starts too early")
def intervals():
    data = frame("heart")
    data.loc[3, "start"] = 0
    return data, INTERVALS


@case("check", "the veterans' lung cancer trial, with one type of cell followed only briefly")
def short_follow_up():
    return one_group_cut_short(measure="risk_difference")


@case("note", "progression of monoclonal gammopathy, on the scale of age")
def thin_start():
    return progression_by_age()


@case("note", "the Stanford heart transplant study, counting the transplant from its date")
def changing_exposure():
    return frame("jasa"), WAITING
