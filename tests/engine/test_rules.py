"""Each rule speaks where it should, keeps quiet where it should, and is documented as it is."""

import re
import runpy
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from rule_cases import CASES, births
from shared_studies import VETERANS, alarms, found, frame

from modelreview import Plan, review
from modelreview.advice.denials import Denial
from modelreview.advice.rulebook import rules
from modelreview.examples import EXAMPLES

ROOT = Path(__file__).parents[2]
NAMES = [rule.name for rule in rules()]
TRIAL = EXAMPLES["birth_weight"].plan.but(sampling="trial")
COUNTED = EXAMPLES["birth_weight"].plan.but(family="negbin")


@cache
def sound(name):
    return review(frame(name), EXAMPLES[name].plan)


@pytest.mark.parametrize("rule", NAMES)
def test_it_speaks_on_its_own_case(rule):
    level, _, run = CASES[rule]
    finding = found(run(), rule)
    assert (finding.level, finding.part_of) == (level, None)
    assert finding.saw and finding.changes and finding.do


# These rules offer no remedy in the study that the docs quote.
TWICE_IMPUTED = EXAMPLES["birth_weight"].plan.but(exposures=["lwt"], covariates=[], missing="impute", imputations=2)
BOTH_EYES = VETERANS.but(entry="entered", patient="id")
ONE_EVENT_EACH = {"id": lambda d: d.index // 2, "entered": 0.5, "status": lambda d: d["status"] * (d.index % 2)}
REMEDIED = {
    "few_clusters": lambda: (frame("birth_weight").assign(ward=lambda d: d.index % 8), TRIAL.but(cluster="ward")),
    "suspect_values": lambda: births(lwt=lambda d: d["lwt"].mask(d.index % 30 == 0, 999)),
    "suspect_categories": lambda: births(race=lambda d: d["race"].mask(d.index % 30 == 0, 99)),
    "missing_rows": lambda: (frame("birth_weight").assign(lwt=lambda d: d["lwt"][d.index % 5 > 0]), TRIAL),
    "grouped_rows": lambda: (
        frame("low_birth_weight").groupby(["smoke", "race"])["low"].agg(["sum", "size"]).reset_index(),
        Plan(outcome="sum", exposures=["smoke"], covariates=["race"], family="poisson", row_is="group"),
    ),
    "intervals": lambda: (frame("veteran").assign(**ONE_EVENT_EACH), BOTH_EYES),
    "normality": lambda: births(bwt=lambda d: 2 ** (d["bwt"] / 600)),
    "file_layout": lambda: (pd.concat([births()[0].assign(copy=at) for at in range(3)]), births()[1]),
    "imputed_values": lambda: (births(lwt=lambda d: d["lwt"].mask(d.index % 2 > 0))[0], TWICE_IMPUTED),
    "excess_zeros": lambda: (births(bwt=lambda d: d["bwt"] // 100 * (d.index % 5 > 0))[0], COUNTED),
    "proportional_hazards": lambda: (frame("veteran"), VETERANS.but(exposures=["trt"], covariates=["celltype"])),
}
WITH_REMEDIES = [rule.name for rule in rules() if re.search("remedies=|tried_without", rule.path.read_text("utf-8"))]


@pytest.mark.parametrize("rule", WITH_REMEDIES)
def test_its_remedies_can_be_applied_and_end_the_alarm(rule):
    result = review(*REMEDIED[rule]()) if rule in REMEDIED else CASES[rule][2]()
    finding = found(result, rule)
    assert finding.remedies
    for remedy in finding.remedies:
        after = review(result.table, remedy.applied(result.plan, "advised"))
        assert finding.title not in [f.title for f in after.findings if f.level.is_alarm]
        assert remedy not in [offered for f in after.findings for offered in f.remedies]
        first = after if isinstance(remedy, Denial) else after.first_planned  # a denial changes no estimate
        assert first.fit.answers == result.fit.answers or not result.fit.answers[0].exists


@pytest.mark.parametrize("name", ["birth_weight", "low_birth_weight", "lung_cancer"])
def test_no_rule_raises_an_alarm_on_a_sound_study(name):
    assert alarms(sound(name)) == []
    assert sound(name).verdict.kind == "held"


@pytest.mark.parametrize("rule", rules(), ids=NAMES)
def test_it_gives_its_reason_and_a_source(rule):
    assert "\nSources:\n- " in rule.path.read_text("utf-8")


def test_the_page_of_rules_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "make_rules.py"))["page"]()
    assert page == (ROOT / "docs" / "rules.md").read_text("utf-8"), "Run: python docs/make_rules.py"
