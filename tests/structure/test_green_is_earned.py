"""Slips that no answer about the study reveals. Each is queried, and its remedy gives statsmodels' answer."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from shared_studies import frame

from modelreview import Plan, review

STATED = {"repeated": False, "sampling": "cohort", "selection": "prespecified", "measured_later": ()}
SURVIVAL = Plan(outcome="flag", event=1, time="days", exposures=["arm"], exposure_varies=False, **STATED)
COUNTS = Plan(outcome="attacks", family="poisson", exposures=["arm"], covariates=["age"], **STATED)
BEGAN = pd.Timestamp("2018-01-01")


def cohort(closes, n=400, seed=0):
    """`flag` is 1 for those who survived."""
    rng = np.random.default_rng(seed)
    arm, entered = rng.integers(0, 2, n), rng.integers(0, 1000, n)
    death = 1 + rng.exponential(900 * np.exp(0.4 * arm)).round()
    end = {"fixed": 730, "calendar": 1100 - entered, "at random": 1 + rng.exponential(900, n).round()}[closes]
    columns = {"arm": arm, "age": rng.normal(60, 10, n).round(1), "days": np.minimum(death, end)}
    return pd.DataFrame(columns | {"flag": (death > end) * 1, "entered": BEGAN + pd.to_timedelta(entered, "D")})


def last_seen(data):
    return data["entered"] + pd.to_timedelta(data["days"], "D")


def of_rule(result, rule):
    return [finding for finding in result.findings if finding.rule == rule]


def taken(data, plan, finding):
    return review(data, finding.remedies[0].applied(plan, "It was a slip"))


def estimate(result):
    return result.answer.estimates[0].estimate


def cox(data, status, *covariates, **options):
    return sm.PHReg(data["days"], data[["arm", *covariates]], status, ties="efron", **options).fit().params[0]


SWAPPED = {
    "end": lambda: cohort("fixed"),
    "closing_date": lambda: cohort("calendar"),
    "dated": lambda: cohort("at random").assign(died=lambda d: last_seen(d).where(d["flag"] == 0)),
    "order": lambda: cohort("calendar").query("entered < '2019-06-01'").drop(columns="entered"),
}


@pytest.mark.parametrize("evidence", SWAPPED)
def test_survivors_named_as_the_event_are_queried(evidence):
    data = SWAPPED[evidence]()
    result = review(data, SURVIVAL)
    (finding,) = of_rule(result, "swapped_event")
    assert finding.level.is_alarm and result.to_dict()["checks"]["structure"]["signs"][0]["evidence"] == evidence
    mended = taken(data, SURVIVAL, finding)
    assert not of_rule(mended, "swapped_event")
    assert estimate(mended) == pytest.approx(cox(data, 1 - data["flag"]), rel=1e-5)


def test_so_they_are_between_two_dates():
    data = cohort("calendar").assign(seen=last_seen).drop(columns="days")
    assert of_rule(review(data, SURVIVAL.but(time="seen", start="entered")), "swapped_event")


def test_a_confirmation_settles_only_the_value_that_was_confirmed():
    data = cohort("fixed")
    confirmed = SURVIVAL.but(**of_rule(review(data, SURVIVAL), "swapped_event")[0].remedies[-1].fields)
    assert not of_rule(review(data, confirmed), "swapped_event")
    assert of_rule(review(data.assign(flag=1 - data["flag"]), confirmed.but(event=0)), "swapped_event")


def test_a_date_of_last_contact_for_the_living_is_no_sign_beside_a_date_of_death():
    data = cohort("at random")
    data = data.assign(died=last_seen(data).where(data["flag"] == 0), seen=last_seen(data).where(data["flag"] == 1))
    assert not of_rule(review(data, SURVIVAL.but(event=0)), "swapped_event")


def attacks(longer_in_one_arm=True, n=400):
    rng = np.random.default_rng(1)
    data = cohort("fixed", n)[["arm", "age", "entered"]]
    days = (rng.uniform(60, 700, n) * (1 + data["arm"] * longer_in_one_arm)).round()
    return data.assign(days=days, attacks=rng.poisson(days / 300), weight=rng.normal(80, 12, n).round(1))


@pytest.mark.parametrize("held", ["in days", "in years", "as dates", "as a covariate"])
def test_a_count_is_offered_its_time_at_risk(held):
    data = attacks()
    expected = smf.poisson("attacks ~ arm + age", data, exposure=data["days"]).fit(disp=0).params["arm"]
    plan = COUNTS.but(covariates=["age", "days"]) if held == "as a covariate" else COUNTS
    if held == "in years":
        data["days"] /= 365.25
    elif held == "as dates":
        data = data.assign(seen=last_seen).drop(columns="days")
    elif held == "as a covariate":  # a straight line suits a wide range badly
        data["days"] **= 2
        data["attacks"] = np.random.default_rng(2).poisson(data["days"] / 50_000)
        expected = smf.poisson("attacks ~ arm + age", data, exposure=data["days"]).fit(disp=0).params["arm"]
    (finding,) = of_rule(review(data, plan), "person_time")
    assert finding.level.is_alarm and estimate(taken(data, plan, finding)) == pytest.approx(expected, rel=1e-5)
    assert not of_rule(review(data, plan.but(**finding.remedies[-1].fields)), "person_time")


def test_the_power_is_that_of_a_poisson_regression():
    data = attacks()
    (found, *_) = review(data, COUNTS).to_dict()["checks"]["person_time"]["proportions"]
    expected = smf.poisson("attacks ~ arm + age + np.log(days)", data).fit(disp=0).params.iloc[-1]
    assert found["column"] == "days" and found["power"] == pytest.approx(expected)


def test_a_count_that_goes_with_a_column_far_less_than_in_proportion_is_left_alone():
    data = attacks()
    data["attacks"] = np.random.default_rng(2).poisson(data["days"] ** 0.3)
    assert not of_rule(review(data, COUNTS), "person_time")


@pytest.mark.parametrize(("closes", "event"), [("fixed", 0), ("fixed", 1), ("calendar", 0)])
def test_follow_up_as_a_covariate_of_a_yes_or_no_leads_to_a_cox_model(closes, event):
    data = cohort(closes).query("entered < '2019-06-01'")
    plan = Plan(outcome="flag", event=event, exposures=["arm"], covariates=["age", "days"], **STATED)
    (finding,) = of_rule(review(data, plan), "follow_up_as_covariate")
    assert finding.level.is_alarm and finding.variables == ("days",)
    assert estimate(taken(data, plan, finding)) == pytest.approx(cox(data, 1 - data["flag"], "age"), rel=1e-5)


def test_where_its_spread_says_little_the_dates_that_it_lies_between_say_more():
    data = cohort("at random", 60, seed=1).assign(seen=last_seen, months=lambda d: (d["days"] / 30.4375).round())
    plan = Plan(outcome="flag", event=0, exposures=["arm"], covariates=["months", "age"], **STATED)
    assert [f.variables for f in of_rule(review(data, plan), "follow_up_as_covariate")] == [("months",)]
    assert not of_rule(review(data.drop(columns="seen"), plan), "follow_up_as_covariate")


def test_the_time_to_a_later_event_is_no_covariate_in_any_unit():
    data = frame("mgus2").assign(years=lambda d: d["futime"] / 12)
    plan = Plan(outcome="pstat", event=1, time="ptime", exposures=["sex"], covariates=["age", "years"], **STATED)
    (finding,) = of_rule(review(data, plan), "follow_up_as_covariate")
    assert finding.level.is_alarm and finding.remedies[0].fields == {"covariates": ("age",)}


def test_a_short_wait_that_is_blank_for_the_unexposed_is_queried():
    rng = np.random.default_rng(4)
    death, wait = 1 + rng.exponential(900, 140).round(), rng.integers(10, 36, 140)
    arm = (wait < death) & (np.arange(140) % 20 > 0)
    data = pd.DataFrame({"arm": arm * 1, "days": death.clip(max=900), "flag": (death < 900) * 1})
    data["wait"] = np.where(arm, wait, np.nan)
    (finding,) = of_rule(review(data, SURVIVAL), "follow_up_structure")
    assert finding.level.is_alarm and finding.remedies[0].fields["exposed_from"] == "wait"
    assert not of_rule(review(data, SURVIVAL.but(**finding.remedies[-1].fields)), "follow_up_structure")


def test_a_thin_start_leads_to_a_later_one():
    rng = np.random.default_rng(0)
    entry = np.r_[60, 60, 61, 61, rng.uniform(66, 80, 196).round(1)]
    data = pd.DataFrame({"arm": np.arange(200) % 2, "entry": entry, "flag": np.r_[1, 1, rng.integers(0, 2, 198)]})
    data["days"] = np.r_[62, 63, 75, 76, (entry[4:] + rng.uniform(1, 15, 196)).round(1)]
    plan = SURVIVAL.but(entry="entry")
    (finding,) = of_rule(review(data, plan), "thin_start")
    mended = taken(data, plan, finding)
    start = mended.fit.design.outcome.entry.min()
    kept = data[data["days"] > start]
    assert 66 < start < 72 and not of_rule(mended, "thin_start") and mended.cohort.used.sum() == len(kept)
    assert estimate(mended) == pytest.approx(cox(kept, kept["flag"], entry=kept["entry"].clip(start) + 1e-6), rel=1e-5)


def test_stacked_copies_with_no_numbering_lead_to_the_one_that_was_not_imputed():
    one = cohort("fixed", 120).drop(columns="entered")
    gaps = np.arange(120) % 6 == 0
    copies = [one.assign(age=one["age"] + at * gaps) for at in range(3)]
    copies[1].loc[gaps, "age"] = np.nan
    data, plan = pd.concat(copies, ignore_index=True), Plan(outcome="days", exposures=["arm"], covariates=["age"])
    plan = plan.but(family="linear")
    mended = taken(data, plan, of_rule(review(data, plan), "file_layout")[0])
    assert not of_rule(mended, "file_layout") and mended.cohort.used.sum() == 100
    assert estimate(mended) == pytest.approx(smf.ols("days ~ arm + age", copies[1]).fit().params["arm"])


def test_a_study_said_to_be_matched_is_offered_the_column_of_its_pairs():
    rng = np.random.default_rng(0)
    pair = np.arange(160) // 2
    data = pd.DataFrame({"pair": pair + 1, "arm": np.arange(160) % 2, "sbp": rng.normal(130, 9, 80)[pair]})
    data["sbp"] += rng.normal(0, 4, 160)
    plan = Plan(outcome="sbp", exposures=["arm"], sampling="matched")
    mended = taken(data, plan, of_rule(review(data, plan), "matched_sets")[0])
    assert mended.cohort.plan.cluster == "pair" and not any(f.level.is_alarm for f in of_rule(mended, "matched_sets"))


HALVES = {
    "the time alone": Plan(outcome="days", family="linear", exposures=["arm"], **STATED),
    "the status alone": Plan(outcome="flag", event=0, exposures=["arm"], **STATED),
}


@pytest.mark.parametrize("half", HALVES)
@pytest.mark.parametrize("unit", ["days", None])
def test_half_of_a_time_to_event_is_queried_and_made_whole(half, unit):
    data, plan = cohort("calendar", n=800), HALVES[half].but(units={"days": unit} if unit else {})
    result = review(data, plan)
    (finding,) = of_rule(result, "unused_follow_up")
    assert finding.level.is_alarm == bool(unit) and result.verdict.kind != "held"
    after = taken(data, plan, finding)
    assert estimate(after) == pytest.approx(cox(data, 1 - data["flag"]), rel=1e-4)
    assert not of_rule(after, "unused_follow_up") and not after.needs_action
    assert not of_rule(review(data, finding.remedies[-1].applied(plan)), "unused_follow_up")


def test_a_measurement_in_another_unit_is_no_follow_up():
    plan = HALVES["the time alone"].but(units={"days": "mg/L"})
    assert not of_rule(review(cohort("calendar", n=800), plan), "unused_follow_up")


def test_a_common_end_spoils_a_mean_time_but_not_a_risk():
    found = {half: of_rule(review(cohort("fixed"), plan), "unused_follow_up") for half, plan in HALVES.items()}
    assert found["the time alone"] and not found["the status alone"]


def test_a_group_that_was_cut_from_a_time_is_no_status():
    data = cohort("at random").drop(columns="flag").assign(long=lambda d: (d["days"] > 400) * 1)
    assert not of_rule(review(data, HALVES["the time alone"].but(units={"days": "days"})), "unused_follow_up")
    as_yes_or_no = Plan(outcome="long", event=0, exposures=["arm"], units={"days": "days"}, **STATED)
    assert not of_rule(review(data, as_yes_or_no), "unused_follow_up")


@pytest.mark.parametrize("seed", range(6))
def test_a_risk_factor_that_the_model_holds_is_no_denominator(seed):
    rng = np.random.default_rng(seed)
    age = rng.normal(58, 11, 600).round()
    arm = (age + rng.normal(0, 15, 600) > 58) * 1
    data = pd.DataFrame({"age": age, "arm": arm, "attacks": rng.poisson(np.exp(0.026 * age - 0.3 * arm))})
    assert not of_rule(review(data, COUNTS), "person_time")


def relapses(n=400):
    """`days` is the time to relapse, and `last` to the last contact."""
    rng = np.random.default_rng(0)
    arm, closing = rng.integers(0, 2, n), rng.integers(300, 1500, n)
    relapse = np.ceil(rng.exponential(900 + 500 * arm))
    last = np.minimum(relapse + np.ceil(rng.exponential(300 + 600 * arm)), closing)
    days = np.minimum(relapse, closing)
    return pd.DataFrame({"arm": arm, "relapsed": (relapse <= closing) * 1, "days": days, "last": last})


RUNS_ON = Plan(outcome="relapsed", event=1, time="last", exposures=["arm"], **STATED)


def earlier_events(result):
    return [finding for finding in result.findings if finding.subject == "EarlierEvent"]


@pytest.mark.parametrize("blank", [False, True])
@pytest.mark.parametrize("dated", [False, True])
def test_follow_up_that_runs_on_past_the_event_is_ended_there(blank, dated):
    true, plan = relapses(), RUNS_ON
    data = true.assign(days=true["days"].where(true["relapsed"] == 1)) if blank else true
    if dated:
        entered = pd.Timestamp("2018-01-01") + pd.to_timedelta(true.index * 7 % 400, "D")
        dates = {name: entered + pd.to_timedelta(data[name], "D") for name in ("days", "last")}
        data, plan = data.assign(entered=entered, **dates), plan.but(start="entered")
    (finding,) = earlier_events(review(data, plan))
    assert finding.level.is_alarm and finding.variables == ("days", "last")
    after = taken(data, plan, finding)
    assert estimate(after) == pytest.approx(cox(true, true["relapsed"]), rel=1e-4)
    assert not earlier_events(after)
    assert not earlier_events(review(data, finding.remedies[-1].applied(plan)))


def test_a_relapse_that_some_survive_is_not_the_time_of_death():
    data = relapses().assign(died=lambda d: d["relapsed"] * (d.index % 4 > 0)).drop(columns="relapsed")
    assert not earlier_events(review(data, RUNS_ON.but(outcome="died")))


def test_a_small_number_that_only_events_have_is_no_time():
    data = relapses().assign(code=lambda d: (d.index % 12 + 1).where(d["relapsed"] == 1)).drop(columns="days")
    assert not earlier_events(review(data, RUNS_ON))


def test_endings_of_patients_outside_the_model_do_not_compete():
    data = relapses().drop(columns="last").assign(score=lambda d: (d.index % 17).where(d["relapsed"] == 1))
    data["ending"] = np.where(data["relapsed"] == 1, 1, 2 + (data["days"] < 600))
    plan = RUNS_ON.but(time="days")
    assert of_rule(review(data, plan), "competing_events")
    assert not of_rule(review(data, plan.but(covariates=["score"])), "competing_events")


def test_late_entry_is_found_where_most_were_there_from_the_start():
    rng = np.random.default_rng(0)
    arm, life = rng.integers(2, size=3000), rng.exponential(3, 3000)
    joined = rng.exponential(3, 3000) * (rng.random(3000) < 0.2 + 0.6 * arm)
    data = pd.DataFrame({"arm": arm, "joined": joined, "years": life.clip(max=9), "died": life < 9})[
        joined < life.clip(max=9)
    ]
    plan = Plan(outcome="died", event=True, time="years", exposures=["arm"], family="cox")
    (card,) = of_rule(review(data, plan), "follow_up_structure")
    assert card.level.is_alarm and card.remedies[0].fields["entry"] == "joined"
    assert not of_rule(review(data, plan.but(**card.remedies[-1].fields)), "follow_up_structure")
    assert not of_rule(review(data.assign(relapsed=data.joined > 0), plan), "follow_up_structure")
