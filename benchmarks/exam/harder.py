"""Scenarios closer to real files: real covariates with simulated outcomes, skew, ties, rare levels and sorted rows."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.random import Generator
from scenarios import Study, age_z, cohort, events, expit, follow_up, pressure, rate, risk, scenario, study

from modelreview.examples import EXAMPLES


@cache
def _real(example: str) -> pd.DataFrame:
    return pd.read_csv(EXAMPLES[example].path)


def real(rng: Generator, example: str, columns: list[str], n: int) -> pd.DataFrame:
    """Complete rows of a real study, drawn without replacement."""
    return _real(example)[columns].dropna().sample(n, random_state=rng).reset_index(drop=True)


def planned(data: pd.DataFrame, family: str, exposure: str, rows=(), **plan) -> Study:
    covariates = [name for name in data if name not in (exposure, "y", "years")]
    fields = {"outcome": "y", "exposures": [exposure], "covariates": covariates, "family": family}
    return Study(data, fields | {"selection": "prespecified", **plan}, None, [int(row) + 1 for row in rows])


def mothers(rng: Generator, n: int) -> pd.DataFrame:
    data = real(rng, "birth_weight", ["smoke", "age", "lwt", "race", "ht", "ui", "ptl", "ftv"], n)
    mean = 2900 - 350 * data["smoke"] + 4.4 * data["lwt"] - 400 * (data["race"] > 1) - 550 * (data["ht"] + data["ui"])
    return data.assign(y=(mean + rng.normal(0, 640, n)).round())


# Sound


@scenario("sound", "linear", (140, 189))
def real_mothers(rng, n):
    return planned(mothers(rng, n), "linear", "smoke", categorical=["race"])


@scenario("sound", "logistic", (240, 297))
def real_skewed_predictors(rng, n):
    data = real(rng, "diabetes", ["bmi", "glu", "ped", "age", "npreg"], n)
    data["y"] = rng.binomial(
        1, expit(-8.3 + 0.08 * data["bmi"] + 0.03 * data["glu"] + 1.2 * data["ped"] + data["age"] / 40)
    )
    return planned(data, "logistic", "bmi")


@scenario("sound", "cox", (160, 210))
def real_patients_with_tied_times(rng, n):
    data = real(rng, "lung_cancer", ["sex", "age", "ph.ecog", "wt.loss"], n)
    failure = rng.weibull(1.3, n) * 2 * np.exp((0.55 * (data["sex"] - 1) - 0.45 * data["ph.ecog"]) / 1.3)
    follow_up(rng, data, failure.to_numpy())
    data["years"] = np.ceil(data["years"] * 12) / 12
    return planned(data, "cox", "sex", time="years")


@scenario("sound", "linear", (120, 500, 3000))
def skewed_laboratory_covariate(rng, n):
    data = cohort(rng, n)
    data["crp"] = rng.lognormal(1.5, 1.1, n).round(1)
    data["y"] = pressure(data, 0.05 * data["crp"] + rng.normal(0, 10, n))
    return study(data, "linear", -5, extra=["crp"])


@scenario("sound", "logistic", (300, 1000, 3000))
def sorted_by_outcome(rng, n):
    data = cohort(rng, n)
    data["y"] = events(rng, data)
    data = data.sort_values(["y", "treated"], ignore_index=True).assign(number=np.arange(1, n + 1))
    return study(data, "logistic", 0.5)


@scenario("sound", "linear", (100, 400, 2000))
def rare_level_in_covariate(rng, n):
    data = cohort(rng, n)
    data.loc[rng.choice(n, 3, replace=False), "site"] = "island"
    data["y"] = pressure(data, rng.normal(0, 10, n))
    return study(data, "linear", -5)


@scenario("sound", "negbin", (120, 500, 2000))
def negative_binomial_with_person_time(rng, n):
    data = cohort(rng, n)
    data["years"] = rng.uniform(0.2, 3, n).round(2)
    data["y"] = rng.poisson(rate(data) * data["years"] * rng.gamma(1.5, 1 / 1.5, n))
    return study(data, "negbin", -0.3, time="years")


@scenario("sound", "linear", (200, 600, 2000))
def visits_already_clustered(rng, n):
    data = cohort(rng, n // 4).assign(own=rng.normal(0, 9, n // 4))
    data = data.loc[data.index.repeat(4)].reset_index(drop=True)
    data["y"] = pressure(data, data.pop("own") + rng.normal(0, 6, len(data)))
    return study(data, "linear", -5, patient="patient_id", cluster="patient_id")


@scenario("sound", "poisson", (500, 1500, 4000))
def rare_counts(rng, n):
    data = cohort(rng, n)
    data["y"] = rng.poisson(rate(data) / 12)
    return study(data, "poisson", -0.3)


# Harmless


@scenario("harmless", "linear", (400, 1000, 3000), "normality")
def length_of_stay(rng, n):
    data = cohort(rng, n)
    data["y"] = (3 - data["treated"] + 0.3 * risk(data) + rng.lognormal(1.5, 0.8, n)).round().clip(lower=1)
    return study(data, "linear", -1)


@scenario("harmless", "linear", (400, 1000, 3000), "normality")
def heavy_tails(rng, n):
    data = cohort(rng, n)
    data["y"] = pressure(data, 7 * rng.standard_t(4, n))
    return study(data, "linear", -5)


@scenario("harmless", "cox", (600, 1500, 3000), "hazards")
def bystander_fades_over_time(rng, n):
    data = cohort(rng, n)
    data["frail"] = rng.binomial(1, 0.4, n)
    base = 0.35 * np.exp(-0.4 * data["treated"].to_numpy() + 0.5 * risk(data))
    early = rng.exponential(1 / (base * np.exp(1.1 * data["frail"].to_numpy())))
    follow_up(rng, data, np.where(early < 0.7, early, 0.7 + rng.exponential(1 / base)))
    return study(data, "cox", -0.4, time="years", extra=["frail"])


@scenario("harmless", "linear", (300, 1000, 3000), "missing")
def a_few_gaps(rng, n):
    data = cohort(rng, n)
    data["y"] = pressure(data, rng.normal(0, 10, n))
    data.loc[rng.choice(n, n // 30, replace=False), "bmi"] = np.nan
    return study(data, "linear", -5)


@scenario("harmless", "linear", (3000, 8000), "curvature")
def slightly_curved_exposure(rng, n):
    data = cohort(rng, n)
    data["sodium"] = rng.normal(139, 4, n).round()
    z = (data["sodium"] - 139) / 4
    data["y"] = pressure(data, 8 * z + 0.8 * z**2 + rng.normal(0, 10, n))
    return study(data, "linear", 2, exposure="sodium", extra=["treated"])


# Harmful


@scenario("harmful", "linear", (140, 189), "data", "influence")
def real_mothers_weight_slipped(rng, n):
    data = mothers(rng, n)
    row = rng.integers(n)
    data.loc[row, "lwt"] *= 10
    return planned(data, "linear", "lwt", rows=[row], categorical=["race"])


@scenario("harmful", "linear", (150, 500, 2000), "data")
def exposure_in_two_units(rng, n):
    data = cohort(rng, n)
    data["glucose"] = rng.lognormal(np.log(5.8), 0.2, n).round(1)
    data["y"] = pressure(data, 2 * (data["glucose"] - 6) + rng.normal(0, 10, n))
    rows = rng.choice(n, n // 8, replace=False)
    data.loc[rows, "glucose"] = (data.loc[rows, "glucose"] * 18).round()
    return study(data, "linear", 2, exposure="glucose", extra=["treated"], rows=rows)


@scenario("harmful", "logistic", (400, 1000, 3000), "data")
def nine_for_unknown_exposure(rng, n):
    data = cohort(rng, n)
    data["y"] = events(rng, data)
    rows = rng.choice(n, n // 25, replace=False)
    data.loc[rows, "treated"] = 9
    return study(data, "logistic", 0.5, rows=rows)


@scenario("harmful", "linear", (100, 300, 1000), "data", "independence")
def file_pasted_twice(rng, n):
    data = cohort(rng, n).drop(columns="patient_id")
    data["y"] = pressure(data, rng.normal(0, 10, n))
    return study(pd.concat([data, data], ignore_index=True), "linear", -5)


@scenario("harmful", "logistic", (400, 1000, 3000), "independence")
def two_eyes_with_numbered_patients(rng, n):
    data = cohort(rng, n // 2).assign(patient_id=np.arange(101, 101 + n // 2), own=rng.normal(0, 5, n // 2))
    data = data.loc[data.index.repeat(2)].reset_index(drop=True).assign(eye=["left", "right"] * (n // 2))
    data["y"] = events(rng, data, data.pop("own"))
    return study(data, "logistic", None)


@scenario("harmful", "cox", (600, 1500, 3000), "curvature")
def curved_confounder_in_survival(rng, n):
    data = cohort(rng, n)
    bend = age_z(data) ** 2 - 1
    data["treated"] = rng.binomial(1, expit(0.9 * bend))
    hazard = 0.35 * np.exp(-0.4 * data["treated"].to_numpy() + 0.5 * risk(data) + 0.4 * bend)
    follow_up(rng, data, rng.exponential(1 / hazard))
    return study(data, "cox", -0.4, time="years")


@scenario("harmful", "linear", (300, 1000, 3000), "curvature")
def skewed_exposure_acts_on_log_scale(rng, n):
    data = cohort(rng, n)
    data["crp"] = rng.lognormal(1.5, 1, n).round(1).clip(min=0.1)
    data["y"] = pressure(data, 7 * np.log(data["crp"]) + rng.normal(0, 10, n))
    return study(data, "linear", None, exposure="crp", extra=["treated"])


@scenario("harmful", "poisson", (200, 600, 2000), "dispersion")
def many_patients_not_at_risk(rng, n):
    data = cohort(rng, n)
    data["y"] = rng.poisson(1.5 * rate(data)) * rng.binomial(1, 0.6, n)
    return study(data, "poisson", -0.3)


@scenario("harmful", "cox", (200, 500, 1500), "separation")
def no_deaths_in_one_arm(rng, n):
    data = cohort(rng, n)
    data["treated"] = rng.binomial(1, 0.1, n)
    follow_up(rng, data, rng.exponential(1 / (0.35 * np.exp(0.5 * risk(data)))) + 99 * data["treated"].to_numpy())
    return study(data, "cox", None, time="years")


@scenario("harmful", "linear", (400, 1000, 3000), "interaction")
def opposite_effects_by_sex(rng, n):
    data = cohort(rng, n)
    data["y"] = pressure(data, 14 * data["treated"] * (data["sex"] == "male") + rng.normal(0, 10, n))
    return study(data, "linear", None)
