"""A status, its time, its origin and its horizon stay on one clock when the user changes their mind."""

import numpy as np
import pandas as pd
import pytest
from shared_studies import frame
from wizard.screen import Screen

import modelreview
from modelreview import Plan
from modelreview.errors import ReviewError
from modelreview.recipes import fill
from modelreview.report.paper import paper_blocks
from modelreview.report.writers.terminal import to_text
from modelreview.ui import steps

BY_AGE = Plan(outcome="death", event=1, time="age_out", entry="age", exposures=["sex"], time_origin="birth")


def registry():
    data, start = frame("mgus2"), pd.Timestamp("1980-01-01")
    progressed, ended = ((start + pd.to_timedelta(30 * data[name], "D")).dt.date for name in ("ptime", "futime"))
    return data[["sex", "age"]].assign(
        began=start.date(),
        relapse_date=progressed.where(data.pstat == 1),
        death_date=ended.where(data.death == 1),
        seen=ended,
    )


def made(data, *events, **answers):
    answers = {"start": "began", "events": events, "last_seen": "seen", "competes": True} | answers
    return fill("follow_up", modelreview.read(data), answers).outline


def two_follow_ups(data):
    relapse, death = made(data, "relapse_date", "death_date"), made(data, "death_date", time_name="Survival")
    return Plan(**relapse.plan, exposures=["sex"], decisions=[relapse.decision, death.decision])


def by_age():
    data = frame("mgus2")
    return data[["sex", "age", "death", "futime"]].assign(age_out=data.age + data.futime / 12)


def opened(data, plan, step=steps.QUESTION):
    screen = Screen().upload(data)
    screen.work.adopt(plan)
    return screen.run().go_to(step)


def paper(data, plan):
    return " ".join(to_text(paper_blocks(modelreview.review(data, plan))).split())


def test_a_status_brings_its_own_time():
    data = registry()
    screen = opened(data, two_follow_ups(data))
    for outcome, time in (("Event", "Survival"), ("First event", "Follow-up")):
        assert screen.set("selectbox", "Outcome", outcome).work.draft["time"] == time


def test_a_status_is_refused_with_the_time_of_another():
    data = registry()
    with pytest.raises(ReviewError, match="Choose 'Follow-up' as the follow-up time"):
        modelreview.review(data, two_follow_ups(data).but(time="Survival"))


def test_the_same_follow_up_in_another_unit_is_accepted():
    data = registry()
    years, days = made(data, "death_date"), made(data, "death_date", unit="days", time_name="Days", name="Died")
    plan = Plan(**years.plan, exposures=["sex"], decisions=[years.decision, days.decision])
    first, second = (modelreview.review(data, each).answer.estimates[0] for each in (plan, plan.but(time="Days")))
    assert first.estimate == pytest.approx(second.estimate)


def test_a_status_from_dates_is_read_back_and_written_up_by_its_events():
    data = registry()
    plan = two_follow_ups(data)
    shown = opened(data, plan.but(event=2, competing=[1])).text
    assert "For 115 of them, a competing event ended it" in shown
    assert "the ones who died" not in shown and "cannot tell us" not in shown
    assert "With death as a competing event, the cumulative incidence of relapse" in paper(data, plan)


def test_the_origin_goes_with_its_time():
    screen = opened(by_age(), BY_AGE).set("selectbox", "Follow-up time", "futime")
    assert screen.work.plan.time_origin is None


def test_the_paper_says_which_clock_a_median_is_on():
    assert "counted from birth and not from entry" in paper(by_age(), BY_AGE)


@pytest.mark.parametrize("measure", [None, "risk_difference", "rmst_difference"])
def test_a_horizon_before_anyone_joined_is_refused(measure):
    with pytest.raises(ReviewError, match="Nobody had joined by time 10"):
        modelreview.review(by_age(), BY_AGE.but(horizon=10, measure=measure))


def test_an_answer_before_the_first_event_is_refused():
    plan = BY_AGE.but(time="futime", entry=None, horizon=0.5, measure="risk_difference")
    with pytest.raises(ReviewError, match="Nobody had the event"):
        modelreview.review(by_age(), plan)


def competing_cards(data, plan):
    return [f for f in modelreview.review(data, plan).findings if f.rule == "competing_events" and f.level.is_alarm]


def test_a_column_that_only_looks_like_a_competing_event_can_be_denied():
    data = frame("mgus2")[["sex", "ptime", "pstat", "futime", "death"]]
    plan = Plan(outcome="pstat", event=1, time="ptime", exposures=["sex"])
    (card,) = competing_cards(data, plan)
    assert not competing_cards(data, card.remedies[-1].applied(plan))


def test_a_rare_trait_that_some_with_the_event_have_does_not_compete():
    rows = np.arange(6000)
    died, time = rows % 3 == 0, np.random.default_rng(1).uniform(1, 100, len(rows))
    trait = np.zeros(len(rows), dtype=int)
    trait[rows[died][:16]] = trait[rows[~died & (time < 40)][:70]] = 1
    data = pd.DataFrame({"died": died.astype(int), "time": time, "arm": rows % 2, "trait": trait})
    assert not competing_cards(data, Plan(outcome="died", event=1, time="time", exposures=["arm"]))
