"""review(table, plan): the one path behind the wizard, the command line and Python."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from modelreview import secondary
from modelreview.advice import Answer, Finding
from modelreview.advice.declaring import declaration
from modelreview.advice.engine import advise
from modelreview.advice.verdict import Verdict, conclude
from modelreview.checks.subgroups import require_dividers
from modelreview.cohort import Cohort, select
from modelreview.decisions import Change
from modelreview.errors import ReviewError
from modelreview.estimators import estimator_of
from modelreview.evidence import Evidence
from modelreview.model import unadjusted
from modelreview.model.analysis import Analysis, Refit, told_apart
from modelreview.model.contrasts import Estimate
from modelreview.model.fitted import Fitted
from modelreview.model.planned import fit_planned
from modelreview.model.threads import single_threaded
from modelreview.model.variations import WithErrors
from modelreview.plan import Plan
from modelreview.results import as_dict
from modelreview.tables import Table, read

Source: TypeAlias = str | Path | Table | pd.DataFrame


@single_threaded()
def review(data: Source, plan: Plan) -> "Review":
    """Fit the planned model, or raise a ReviewError. Checks and advice are worked out when first asked for."""
    table = read_for(data, plan)
    cohort = select(table, plan)
    fit, aliases = fit_planned(cohort, estimator_of(cohort))
    require_dividers(cohort)
    return Review(table, plan, Evidence(Analysis.of(fit), aliases))


def read_for(data: Source, plan: Plan) -> Table:
    return read(data, **plan.current().reading.model_dump())


@dataclass(frozen=True)
class SecondaryReview:
    name: str
    planned: bool | None  # whether the protocol named it
    review: "Review | None"
    refusal: str = ""  # why there is no review; it may name a row

    def to_dict(self) -> dict[str, Any]:
        found = self.review.to_dict() if self.review else {"refusal": self.refusal}
        return {"name": self.name, "planned": self.planned, **found}


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    table: Table  # as it was read
    plan: Plan  # as it was stated, with its decisions; `cohort.plan` is the one in force
    evidence: Evidence

    @property
    def fit(self) -> Fitted:
        return self.evidence.analysis.fitted

    @property
    def cohort(self) -> Cohort:
        return self.fit.design.cohort

    @property
    def answer(self) -> Answer:
        return Answer(self.evidence.analysis)

    @cached_property
    @single_threaded()
    def findings(self) -> tuple[Finding, ...]:
        return advise(self.evidence)

    @property
    def cards(self) -> tuple[Finding, ...]:
        """Alarms and notes, one for each cause, gravest first."""
        return tuple(f for f in self.findings if f.level.is_raised and not f.part_of)

    @property
    def needs_action(self) -> bool:
        return any(finding.level.is_alarm for finding in self.findings)

    @cached_property
    def stress_tests(self) -> tuple[Refit, ...]:
        """Every refit that a rule looked at, whatever it showed."""
        refits = {r.variations: r for finding in self.findings for r in finding.refits}
        if self.fit.uses_sandwich:  # then this refit is the planned model again
            refits.pop((WithErrors("robust"),), None)
        return told_apart(refits.values())

    @cached_property
    def verdict(self) -> Verdict:
        return conclude(self.answer, self.findings, self.stress_tests)

    @cached_property
    def crude(self) -> tuple[Estimate, ...]:
        return unadjusted.estimates(self.evidence.analysis)

    @cached_property
    def first_planned(self) -> "Review | None":
        """The analysis as it stood before any result was seen, if a decision has been made since."""
        if own := self.plan.made_after_results:  # an analysis that was added since may have come with its columns
            own &= set(self.plan.lineage(*self.plan.first_planned().current().variables))
        making = [d for d in self.plan.decisions if d.makes.keys() & own]
        restating = [d for d in self.plan.decisions if isinstance(d, Change) and d.restates and d.is_applied]
        others = (d for d in self.plan.decisions if d not in (*making, *restating))
        if not any(d.revoked is not None or (d.after_results and d.alters_analysis) for d in others):
            return None
        first = self.plan.first_planned().deciding(*making)
        if restating:  # so that both analyses compare the same way round
            with suppress(ReviewError):  # the new reference may be a group that was made since
                return review(self.table, first.deciding(*restating))
        return review(self.table, first)

    @cached_property
    def secondary(self) -> tuple[SecondaryReview, ...]:
        """The plan's other analyses. One that is refused does not stop the rest."""
        found = []
        for place, each in secondary.reported(self.plan):
            try:
                own = review(self.table, secondary.plan_at(self.plan, place))
                found.append(SecondaryReview(each.name, each.planned, own))
            except ReviewError as refusal:
                found.append(SecondaryReview(each.name, each.planned, None, str(refusal)))
        return tuple(found)

    @property
    def any_needs_action(self) -> bool:
        return self.needs_action or any(not each.review or each.review.needs_action for each in self.secondary)

    def declaring(self, finding: Finding, reason: str) -> Plan:
        """The plan with this alarm closed: the analysis is kept, and the paper gives the limitation."""
        if not finding.level.is_alarm:
            raise ReviewError(f"Only an open alarm can be declared, and “{finding.title}” is not one.")
        return self.plan.deciding(declaration(finding, self.cohort, reason))

    @single_threaded()
    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, unrounded, with no per-row arrays."""
        own = as_dict(self.evidence, self.findings, self.stress_tests, self.verdict, self.crude)
        return own | {"secondary": [each.to_dict() for each in self.secondary]} if self.secondary else own

    def __repr__(self) -> str:
        return f"<Review of {self.plan.outcome!r}: {self.verdict.text}>"
