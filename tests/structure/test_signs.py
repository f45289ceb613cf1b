"""Each sign is found under any names and in any order of columns, and its look-alikes raise nothing."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from rule_cases import CASES
from scipy import stats
from shared_studies import alarms, found

from modelreview import Plan, read, review
from modelreview.cohort import select
from modelreview.report.anonymity import anonymous
from modelreview.structure import clustering_mends, read_structure, unique_ids

COX = {"family": "cox", "outcome": "died", "time": "days", "event": 1}
LOGISTIC = {"family": "logistic", "outcome": "died"}
START = pd.Timestamp("2019-01-01")


def patients(n=240, seed=0):
    rng = np.random.default_rng(seed)
    death, closing = np.ceil(rng.exponential(700, n)), rng.integers(700, 1800, n)
    columns = {"arm": rng.integers(0, 2, n), "age": rng.normal(60, 10, n).round(), "sex": rng.integers(0, 2, n)}
    columns |= {
        "sbp": rng.normal(130, 15, n).round(1),
        "days": np.minimum(death, closing),
        "died": (death <= closing) * 1,
    }
    return pd.DataFrame(columns).assign(id=np.arange(n) + 1)


def visits(each=3):
    frame = patients().loc[lambda d: d.index.repeat(each)].reset_index(drop=True)
    noise = np.random.default_rng(1).normal(0, 8, len(frame))
    return frame.assign(visit=frame.groupby("id").cumcount() + 1, sbp=(frame["sbp"] + noise).round(1))


def plan(**fields):
    return Plan(**{"family": "linear", "outcome": "sbp", "exposures": ["arm"], "covariates": ["age"], **fields})


def cohort(frame, **fields):
    return select(read(frame), plan(**fields))


def signs(frame, **fields):
    return [(sign.kind, sign.column) for sign in read_structure(cohort(frame, **fields)).signs]


def by_hospital(label=lambda site: site + 1, arm=lambda site: site % 2):
    return patients().assign(hospital=[label(at // 20) for at in range(240)], arm=arm(np.arange(240) // 20))


def waiting(n=240):
    wait = pd.Series(np.random.default_rng(2).integers(1, 500, n)).where(lambda w: w < patients(n)["days"])
    return patients(n).assign(wait=wait, arm=wait.notna() * 1)


def intervals():
    frame = patients().assign(start=0.0, cut=lambda d: d["days"] // 2).query("cut > 0")
    halves = frame.assign(days=frame["cut"], died=0), frame.assign(start=frame["cut"])
    return pd.concat(halves).sort_values(["id", "start"]).drop(columns="cut")


def other_deaths():
    other = np.random.default_rng(3).exponential(1500, 240).round() + 1
    frame = patients().assign(other=lambda d: (other < d["days"]) * 1)
    return frame.assign(days=np.minimum(other, frame["days"]), died=frame["died"] * (1 - frame["other"]))


def matched():
    return patients().assign(set=np.arange(240) // 3 + 1, died=(np.arange(240) % 3 == 0) * 1)


def table():
    return patients(2000).assign(band=lambda d: d["age"] // 30).groupby(["arm", "sex", "band"])["died"]


def imputations(interleaved=False):
    frames = [patients().assign(copy=at, age=lambda d, at=at: d["age"] + at * (d.index % 5 == 0)) for at in range(5)]
    return pd.concat(frames).sort_values("id", kind="stable") if interleaved else pd.concat(frames)


TRAPS = {
    "hospital": (by_hospital(), {}, "AssignedByGroup", "hospital"),
    "hospital's name": (by_hospital(lambda site: "ABCDEFGHIJKL"[site]), {}, "AssignedByGroup", "hospital"),
    "the first six hospitals": (by_hospital(arm=lambda site: (site < 6) * 1), {}, "AssignedByGroup", "hospital"),
    "mostly by hospital": (
        by_hospital(arm=lambda site: (site + (np.arange(240) % 10 == 0)) % 2),
        {},
        "AssignedByGroup",
        "hospital",
    ),
    "matched": (matched(), LOGISTIC, "MatchedSets", "set"),
    "restarted": (
        visits().assign(site=lambda d: (d["id"] - 1) // 80 + 1, id=lambda d: (d["id"] - 1) % 80 + 1),
        {"patient": "id"},
        "SharedId",
        "id",
    ),
    "restarted with no site": (visits().assign(id=lambda d: d["id"] % 80), {"patient": "id"}, "SharedId", "id"),
    "one sex changes": (
        visits().assign(sex=lambda d: d["sex"].mask(d.index == 7, 1 - d["sex"])),
        {"patient": "id", "covariates": ["sex"]},
        "ChangesWithinId",
        "id",
    ),
    "typed once": (visits().assign(id=lambda d: d["id"].where(d["visit"] == 1)), {}, "IdOnFirstRow", "id"),
    "twice": (patients().assign(id=lambda d: d["id"].replace(9, 8)), {}, "IdTwice", "id"),
    "copies": (visits(), LOGISTIC, "CopiedPatients", "id"),
    "a death at every visit": (visits(), {**COX, "exposures": ["sbp"]}, "CopiedPatients", "id"),
    "intervals": (intervals(), COX, "StartAndStop", "start"),
    "shuffled intervals": (intervals().sample(frac=1, random_state=0), COX, "StartAndStop", "start"),
    "intervals with no ID": (intervals().drop(columns="id"), COX, "StartAndStop", "start"),
    "intervals as lengths": (intervals().assign(days=lambda d: d["days"] - d["start"]), COX, "StartAndStop", "start"),
    "intervals with no start": (intervals().drop(columns="start"), COX, "StartAndStop", "id"),
    "wait": (waiting(), COX, "WaitForExposure", "wait"),
    "wait of zero": (waiting().fillna(0), COX, "WaitForExposure", "wait"),
    "wait in another unit": (waiting().assign(days=lambda d: d["days"] / 365.25), COX, "WaitForExposure", "wait"),
    "wait as a date": (
        waiting().assign(wait=lambda d: START + pd.to_timedelta(d["wait"], "D")).drop(columns="days"),
        LOGISTIC,
        "WaitForExposure",
        "wait",
    ),
    "other deaths": (other_deaths(), COX, "CompetingEvent", "other"),
    "frequencies": (table().value_counts().reset_index(), {**LOGISTIC, "covariates": []}, "FrequencyColumn", "count"),
    "cases": (
        table().agg(["sum", "size"]).reset_index(),
        {"family": "poisson", "outcome": "sum", "covariates": []},
        "CasesAmongOthers",
        "size",
    ),
    "ratio": (
        table().agg(["sum", "size", "mean"]).reset_index(),
        {"outcome": "mean", "covariates": []},
        "RatioOutcome",
        "size",
    ),
    "by turns": (
        patients().assign(
            seen=lambda d: d["days"].mask(d["died"] == 1), days=lambda d: d["days"].where(d["died"] == 1)
        ),
        COX,
        "BlankByTurns",
        "seen",
    ),
    "imputations": (imputations(), {}, "RepeatedBlocks", "copy"),
    "shuffled imputations": (imputations().sample(frac=1, random_state=0), {}, "RepeatedBlocks", "copy"),
    "interleaved imputations": (imputations(interleaved=True), {}, "RepeatedBlocks", "copy"),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_a_sign_is_read_from_the_values(trap):
    frame, fields, kind, column = TRAPS[trap]
    new = {name: f"v{at}" for at, name in enumerate(frame.columns[::-1])}
    stated = plan(**fields).model_dump(exclude_defaults=True)
    renamed = {k: [new[n] for n in v] if isinstance(v, tuple) else new.get(v, v) for k, v in stated.items()}
    assert signs(frame[list(new)].rename(columns=new), **{"covariates": [], **renamed}) == [(kind, new[column])]


@pytest.mark.parametrize("trap", [name for name in TRAPS if TRAPS[name][2] != "AssignedByGroup"])
def test_a_sign_is_an_alarm_that_can_be_declared_whatever_the_user_said(trap):
    frame, fields, kind, column = TRAPS[trap]
    result = review(frame, plan(**fields, repeated=False, sampling="cohort", exposure_varies=False))
    (finding,) = (finding for finding in result.findings if finding.subject == kind)
    assert finding.level.is_alarm and column in finding.variables and finding.limitation and finding.do
    assert not any(refit.failure for refit in finding.refits)
    if kind != "ChangesWithinId":
        assert not [remedy for each in result.findings for remedy in each.remedies if "cluster" in remedy.fields]


SOUND = {
    "plain": (patients(), COX),
    "an age band": (patients().assign(arm=lambda d: (d["age"] >= 65) * 1), {"covariates": []}),
    "a score cut in two": (
        patients().assign(score=lambda d: d["age"] // 5 - 5, arm=lambda d: (d["age"] >= 60) * 1),
        {},
    ),
    "randomised within hospitals": (patients().assign(hospital=np.arange(240) // 20 + 1), {}),
    "a dose for the treated": (patients().assign(dose=lambda d: (20 + d["age"] * 3).where(d["arm"] == 1)), COX),
    "a second time that ends with the first": (patients().assign(other=lambda d: d["days"] // 2), COX),
    "visits": (visits(), {"patient": "id", "cluster": "id"}),
    "a crossover": (
        visits(4).assign(period=lambda d: d["visit"] > 2, arm=lambda d: (d["arm"] + (d["visit"] > 2)) % 2)[
            ["id", "period", "arm", "sbp"]
        ],
        {"patient": "id", "covariates": []},
    ),
    "a birthday": (visits().assign(age=lambda d: d["age"] + (d.index % 90 == 2)), {"patient": "id"}),
    "waist over hip": (
        patients().assign(
            waist=lambda d: d["age"] + 25, hip=lambda d: d["sbp"] // 1, whr=lambda d: d["waist"] / d["hip"]
        ),
        {"outcome": "whr", "covariates": []},
    ),
    "one imputation": (
        imputations(),
        {"decisions": [{"kind": "restriction", "column": "copy", "comparison": "is", "values": [1]}]},
    ),
}


@pytest.mark.parametrize("study", SOUND)
def test_a_look_alike_is_no_sign(study):
    frame, fields = SOUND[study]
    assert signs(frame, **fields) == []


def refitted(trap, rule):
    frame, fields, *_ = TRAPS[trap]
    return found(review(frame, plan(**fields)), rule).refits[0].estimates[0]


def same(estimate, frame, **fields):
    right = review(frame, plan(**fields)).answer.estimates[0]
    return (estimate.estimate, estimate.se) == pytest.approx((right.estimate, right.se), rel=1e-6)


def test_each_refit_is_the_analysis_of_the_file_as_it_should_have_been():
    assert same(refitted("copies", "patient_identity"), patients(), **LOGISTIC)
    assert same(refitted("frequencies", "grouped_rows"), patients(2000), **LOGISTIC, covariates=[])
    assert same(refitted("imputations", "file_layout"), patients())
    for trap in ("restarted", "restarted with no site", "typed once"):
        assert same(refitted(trap, "patient_identity"), visits(), cluster="id")
    assert same(refitted("wait", "follow_up_structure"), waiting(), **COX, exposed_from="wait")


def test_the_odds_ratio_within_pairs_is_the_ratio_of_the_discordant_pairs():
    pairs = [(1, 0)] * 18 + [(0, 1)] * 6 + [(1, 1)] * 10 + [(0, 0)] * 11
    frame = pd.DataFrame({"arm": np.ravel(pairs), "died": [1, 0] * 45, "pair": np.arange(90) // 2 + 1})
    within = found(review(frame, plan(**LOGISTIC, covariates=[])), "matched_sets").refits[0].estimates[0]
    assert (within.estimate, within.se) == pytest.approx((np.log(18 / 6), (1 / 18 + 1 / 6) ** 0.5))


def test_an_exposure_that_largely_follows_unlike_hospitals_is_an_alarm():
    frame = TRAPS["mostly by hospital"][0]
    finding = found(review(frame.assign(sbp=frame["sbp"] + 8 * (frame["hospital"] % 5)), plan()), "assigned_by_group")
    assert finding.level.is_alarm and finding.remedies[0].fields["cluster"] == "hospital"


def test_a_sign_is_found_among_a_thousand_unused_columns():
    frame = visits().sample(frac=1, random_state=0).reset_index(drop=True)
    unused = pd.DataFrame(np.random.default_rng(0).integers(1, 60, (len(frame), 1000))).add_prefix("v")
    assert signs(pd.concat([unused, frame], axis=1), **COX, exposures=["sbp"]) == [("CopiedPatients", "id")]


def test_clustering_mends_visits_and_not_copies():
    assert clustering_mends(cohort(visits()), "id")
    assert not clustering_mends(cohort(visits(), **LOGISTIC), "id")
    assert not clustering_mends(cohort(visits(), **COX, exposures=["sbp"]), "id")
    assert not clustering_mends(cohort(intervals(), **COX), "id")


def test_an_id_is_suggested_by_its_values():
    assert unique_ids(cohort(patients().rename(columns={"id": "x", "days": "patient id"}))) == ["x"]


@pytest.mark.parametrize(
    ("frame", "fields", "rule"),
    [
        (visits(), {"repeated": False}, "repeated_rows"),
        (patients(), {"row_is": "visit", "patient": "id"}, "repeated_rows"),
        (patients(), {"row_is": "group"}, "grouped_rows"),
        (patients(), {**COX, "row_is": "interval"}, "follow_up_structure"),
    ],
)
def test_an_answer_that_the_file_or_the_model_does_not_bear_out_is_an_alarm(frame, fields, rule):
    finding = found(review(frame, plan(**fields)), rule)
    assert finding.level.is_alarm and finding.limitation


def dated():
    entered = START + pd.to_timedelta(np.random.default_rng(4).integers(0, 700, 240), "D")
    frame = patients().assign(entered=entered, born=lambda d: entered - pd.to_timedelta(d["age"] * 365, "D"))
    return frame.assign(seen=entered + pd.to_timedelta(frame["days"], "D"))


@pytest.mark.parametrize("fields", [COX, LOGISTIC], ids=["cox", "logistic"])
@pytest.mark.parametrize(
    "dates", [["born", "entered", "seen"], ["born", "seen"], ["seen"], ["born"], ["born", "entered"]]
)
def test_order_is_tested_only_along_the_date_of_entry(dates, fields):
    frame = dated()[["arm", "age", "days", "died", *dates]]
    assert read_structure(cohort(frame, **fields)).dates == (("entered",) if "entered" in dates else ())


def test_a_real_drift_is_still_found():
    frame = dated().assign(sbp=lambda d: d["sbp"] + 25 * (d["entered"] > d["entered"].median()))
    assert [f.variables for f in review(frame, plan()).cards if f.rule == "repeated_rows"] == [("entered",)]


@pytest.mark.parametrize(
    "run",
    [
        lambda: review(matched().assign(days=1, pool=lambda d: d["set"] // 2), plan(**COX, strata=["set"])),
        lambda: review(
            visits().assign(id=lambda d: d["id"] * 7919 % 1009), plan(**COX, strata=["id"], exposures=["sbp"])
        ),
        CASES["assigned_by_group"][2],
    ],
)
def test_the_paper_is_written_from_the_same_findings(run):
    result = run()
    assert [(f.rule, f.level) for f in anonymous(result).findings] == [(f.rule, f.level) for f in result.findings]


STATED = {"sampling": "trial", "selection": "prespecified", "measured_later": []}
PAIRED = Plan(outcome="extra", exposures=["group"], categorical=["group"], **STATED)
COUNTS = Plan(outcome="r", exposures=["age"], family="poisson")


def paired(pairs=10):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"group": np.repeat([1, 2], pairs), "ID": np.tile(np.arange(pairs) + 1, 2)})
    extra = np.tile(rng.normal(0, 3, pairs), 2) + frame["group"] + rng.uniform(-1, 1, 2 * pairs)
    return frame.assign(extra=extra.round(1))


def births():
    """Fewer at each later age, and at a higher risk, so that the cases stay level."""
    rng, age = np.random.default_rng(0), np.arange(17, 47) + 0.5
    total = np.rint(20_000 * np.exp(-0.14 * (age - 17)) * rng.uniform(0.6, 1.4, 30))
    return pd.DataFrame({"age": age, "m": total, "r": rng.poisson(total * 0.0015 * np.exp(0.14 * (age - 17)))})


def rules(result):
    return [finding.rule for finding in result.findings]


def rate_ratio(frame):
    """Per ten years, on the log scale."""
    model = sm.GLM(frame["r"], sm.add_constant(frame["age"] / 10), sm.families.Poisson(), exposure=frame["m"])
    return model.fit().params["age"]


def taking(remedy, frame, plan):
    return review(frame, plan.changing(remedy.summary, remedy.fields, "A check showed the need"))


@pytest.mark.parametrize("pairs", [6, 10])
def test_a_column_with_each_value_once_in_every_arm_is_a_pairing(pairs):
    result = review(paired(pairs), PAIRED)
    finding = found(result, "repeated_rows")
    assert finding.level.is_alarm and finding.remedies[0].fields["cluster"] == "ID"
    assert "grouped_rows" not in rules(result)


def test_a_column_with_a_role_is_no_frequency():
    result = review(paired().drop([0, 11]), PAIRED.but(patient="ID", cluster="ID"))
    assert "grouped_rows" not in rules(result)


@pytest.mark.parametrize("patient", ["ID", None])
def test_the_paired_t_test_is_left_alone(patient):
    frame = paired()
    plan = PAIRED.but(covariates=["ID"], categorical=["group", "ID"], patient=patient, repeated=True)
    result = review(frame, plan)
    exact = stats.ttest_rel(frame["extra"][10:], frame["extra"][:10]).confidence_interval()
    assert (result.answer.estimates[0].ci_low, result.answer.estimates[0].ci_high) == pytest.approx(exact)
    assert not alarms(result) and not [remedy for card in result.cards for remedy in card.remedies]
    assert "rare_category" not in [card.rule for card in result.cards]


def test_a_level_for_each_patient_does_not_excuse_their_different_slopes():
    rng, frame = np.random.default_rng(0), pd.DataFrame({"ID": np.arange(180) // 10 + 1, "day": np.arange(180) % 10})
    frame["y"] = rng.normal(1, 1, 18).repeat(10) * frame["day"] + rng.normal(0, 1, 180)
    stated = Plan(outcome="y", exposures=["day"], covariates=["ID"], categorical=["ID"], patient="ID")
    assert found(review(frame, stated), "repeated_rows").level == "fix"


@pytest.mark.parametrize("fields", [{}, {"errors": "quasi"}, {"row_is": "group"}])
def test_a_total_that_shrinks_as_the_risk_rises_is_offered_as_the_denominator(fields):
    frame, plan = births(), COUNTS.but(steps={"age": 10}, **fields)
    as_rate, out_of = found(review(frame, plan), "grouped_rows").remedies
    mended = taking(as_rate, frame, plan)
    assert mended.answer.estimates[0].estimate == pytest.approx(rate_ratio(frame))
    assert out_of.fields["trials"] == as_rate.fields["time"]
    assert "grouped_rows" not in rules(mended)


def test_an_unused_age_that_follows_the_exposure_is_no_total():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 1, 80)
    frame = pd.DataFrame({"dose": dose, "age": np.rint(15 + 60 * dose + rng.uniform(0, 10, 80))})
    result = review(frame.assign(r=rng.poisson(np.exp(1.5 * dose))), COUNTS.but(exposures=["dose"]))
    assert "grouped_rows" not in rules(result)


def test_person_time_is_offered_where_rows_are_said_to_be_groups():
    frame = births().assign(m=lambda d: d["m"] / 1000)
    finding = found(review(frame, COUNTS.but(row_is="group")), "grouped_rows")
    assert [remedy.fields for remedy in finding.remedies] == [{"time": "m"}]


def test_a_ratio_can_be_modelled_as_its_count_and_total():
    frame = births().assign(share=lambda d: 1000 * d["r"] / d["m"])
    plan = Plan(outcome="share", exposures=["age"])
    mended = taking(found(review(frame, plan), "grouped_rows").remedies[0], frame, plan)
    assert mended.answer.estimates[0].estimate == pytest.approx(rate_ratio(frame))


def test_a_matched_set_is_not_called_a_patient():
    frame = matched().assign(age=lambda d: d.groupby("set")["age"].transform("first"), sex=lambda d: d["set"] * 7 % 5)
    result = review(frame, plan(**LOGISTIC))
    assert "matched set" in found(result, "influential_patients").paper
    assert not [refit for refit in result.stress_tests if "patient " in f"{refit.public_label} {refit.label} "]


def test_a_baseline_visit_keeps_the_verdict_provisional_until_it_is_left_out():
    frame = patients().loc[lambda d: d.index.repeat(3)].reset_index(drop=True).assign(month=[0, 1, 2] * 240)
    frame["sbp"] += np.random.default_rng(1).normal(0, 5, 720).round() - 12 * frame["arm"] * (frame["month"] > 0)
    stated = plan(patient="id", cluster="id", row_is="visit", **STATED)
    result = review(frame, stated)
    later = review(
        frame, stated.but(decisions=[{"kind": "restriction", "column": "month", "comparison": "is not", "values": [0]}])
    )
    assert (result.verdict.kind, later.verdict.kind) == ("provisional", "held")
    doubted = found(result, "visits").doubted
    assert doubted.estimates[0].estimate == pytest.approx(later.answer.estimates[0].estimate)


def test_a_competing_event_is_named_by_its_value():
    died = {"kind": "derive", "name": "died", "formula": "[status] = 1"}
    frame = other_deaths().assign(status=lambda d: 2 - d["died"] + d["other"]).drop(columns=["died", "other"])
    assert "“3” in status" in found(review(frame, plan(**COX, decisions=[died])), "competing_events").title


def test_the_living_are_not_named_as_a_competing_event_where_time_is_an_age():
    data = patients(600).assign(died=lambda d: (d.index % 5 == 0) * 1)
    cause = np.where(data["died"] == 1, "accident", np.where(data["days"] < 400, "alive", "illness"))
    finding = found(review(data.assign(cause=cause), plan(**COX)), "competing_events")
    assert finding.title.casefold() == "cause may be a competing event"
    assert [offer.answers["marks"] for offer in finding.offers] == [()]


@pytest.mark.parametrize("controls", [6, 8, 30])
def test_the_time_to_a_later_event_is_no_wait_however_few_the_controls(controls):
    data = patients(60).assign(arm=lambda d: (d.index >= controls) * 1)
    data["survival"] = data["days"] + np.random.default_rng(3).integers(0, 300, 60)
    assert "survival" not in [column for _, column in signs(data, **COX)]


def test_a_stated_scale_is_not_guessed_at():
    frame = pd.DataFrame({"arm": np.arange(60) % 2, "grade": np.arange(60) % 5})
    plan = Plan(outcome="grade", exposures=["arm"], family="linear", categorical=["grade"])
    assert "may be" not in found(review(frame, plan), "ordered_outcome").title


@pytest.mark.parametrize(
    ("frame", "fields", "rule"),
    [
        (
            waiting(1000).assign(arm=lambda d: d["arm"] * (d["id"] % 2), wait=lambda d: d["wait"].where(d["arm"] == 1)),
            COX,
            "proportional_hazards",
        ),
        (TRAPS["frequencies"][0], {**LOGISTIC, "covariates": ["sex", "band"]}, "information_per_coefficient"),
        (births(), {"family": "poisson", "outcome": "r", "exposures": ["age"], "covariates": []}, "dispersion"),
    ],
)
def test_what_a_sign_sets_off_is_part_of_its_card(frame, fields, rule):
    symptom = found(review(frame, plan(**fields)), rule)
    assert symptom.part_of.topic == "design" and not symptom.level.is_alarm and not symptom.remedies
