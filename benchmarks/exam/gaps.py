"""Studies with missing predictors."""

from scenarios import age_z, cohort, events, expit, pressure, scenario, study


@scenario("sound", "logistic", (300, 1500))
def gaps_at_random(rng, n):
    data = cohort(rng, n)
    data["y"] = events(rng, data)
    return study(data.assign(bmi=data["bmi"].mask(rng.random(n) < 0.08)), "logistic", 0.5)


@scenario("harmless", "linear", (300, 1500), "missing")
def many_gaps_that_follow_age(rng, n):
    data = cohort(rng, n)
    data["y"] = pressure(data, rng.normal(0, 10, n))
    return study(data.assign(bmi=data["bmi"].mask(rng.random(n) < expit(age_z(data) - 1.5))), "linear", -5)


def _lost_when_high_and_treated(rng, n):
    data = cohort(rng, n)
    data["y"] = pressure(data, rng.normal(0, 10, n))
    lost = rng.random(n) < expit(-1.5 + data["treated"] * (data["y"] - 120) / 6)
    return data.assign(bmi=data["bmi"].mask(lost), sex=data["sex"].mask(rng.random(n) < 0.05))


@scenario("harmful", "linear", (400, 1500), "missing")
def gaps_that_follow_the_outcome(rng, n):
    return study(_lost_when_high_and_treated(rng, n), "linear", -5)


@scenario("sound", "linear", (400, 1500))
def gaps_that_were_imputed(rng, n):
    return study(_lost_when_high_and_treated(rng, n), "linear", -5, missing="impute")


def lost_when_high(rng, n):
    """Complete rows take the effect about a seventh too low, at any size."""
    data = cohort(rng, n)
    data["y"] = pressure(data, rng.normal(0, 10, n))
    return data.assign(bmi=data["bmi"].mask(rng.random(n) < expit((data["y"] - 136) / 10)))


@scenario("harmful", "linear", (8000, 16000), "missing")  # slight_bias.py judges smaller studies
def a_third_of_a_covariate_missing(rng, n):
    return study(lost_when_high(rng, n), "linear", -5)
