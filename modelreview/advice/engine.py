"""Runs every rule, and gives each cause one card."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import TypeVar, get_args

import numpy as np

from modelreview.advice.answer import Answer
from modelreview.advice.declaring import closed, marked
from modelreview.advice.finding import TOPICS, Earlier, Finding, Level, Remedy
from modelreview.advice.grading import STRONG, WEAK
from modelreview.advice.remedies import with_suited_correlation
from modelreview.advice.rulebook import Rule, rules
from modelreview.advice.signs import under_its_cause
from modelreview.errors import CannotCheck
from modelreview.evidence import TOO_SPARSE, Evidence, needs
from modelreview.imputation.limits import obstacle
from modelreview.plan import Plan

T = TypeVar("T")
MASKABLE = ("data", "separation")
CAN_PASS_FOR_EACH_OTHER = ("influence", "curvature", "interaction")
CONTESTABLE = (*CAN_PASS_FOR_EACH_OTHER, "dispersion")  # what a model misses also looks like extra variation
LEVELS = list(Level)


@np.errstate(all="ignore")
def advise(evidence: Evidence) -> tuple[Finding, ...]:
    """All the findings, gravest first."""
    findings: list[Finding] = []
    relief = _Relief(evidence)
    for rule in rules():
        earlier = Earlier(tuple(findings), partial(relief.without_errors, _causes(findings)))
        found = [under_its_cause(finding, findings) for finding in _run(rule, evidence, earlier)]
        findings += relief.folded(rule, found, findings)
        if rule.topic in CONTESTABLE:
            findings = _contested(findings, rule, relief)
    answer = Answer(evidence.analysis)
    findings = [closed(f, answer) if f.declared else f for f in _blaming_later_causes(findings, relief)]
    findings = [replace(f, remedies=with_suited_correlation(f.remedies, answer.cohort)) for f in findings]
    alarms = [finding for finding in findings if finding.level.is_alarm]
    findings = [_held_back(_with_symptoms(finding, findings), alarms) for finding in findings]
    return tuple(sorted(findings, key=lambda finding: (LEVELS.index(finding.level), TOPICS.index(finding.topic))))


def _call(function: Callable[..., Iterable[T]], evidence: Evidence, earlier: Earlier) -> Iterable[T]:
    """With what its parameter types ask for. It gives nothing where that evidence does not apply."""
    given, arguments = {Answer: Answer(evidence.analysis), Earlier: earlier}, []
    for need in needs(function):
        if optional := get_args(need):
            arguments.append(evidence.get(optional[0]))
        elif (argument := given.get(need) or evidence.require(need)) is None:
            return ()
        else:
            arguments.append(argument)
    return function(*arguments)


def _run(rule: Rule, evidence: Evidence, earlier: Earlier) -> list[Finding]:
    found: list[Finding] = []
    try:
        found.extend(_call(rule.advise, evidence, earlier))
    except (CannotCheck, np.linalg.LinAlgError) as failure:
        reason = str(failure) if isinstance(failure, CannotCheck) else TOO_SPARSE
        found.append(
            Finding(Level.UNCHECKED, rule.title, f"This could not be checked, because {reason}.", obstacle=reason)
        )
    named = (
        replace(
            finding,
            id=f"{rule.name}:{place}",
            rule=rule.name,
            topic=finding.topic or rule.topic,
            disputes=rule.disputes,
        )
        for place, finding in enumerate(found)
    )
    cohort = evidence.fit.design.cohort
    return [marked(_within_reach(finding, cohort.plan), cohort) for finding in named]


def _within_reach(finding: Finding, plan: Plan) -> Finding:
    """A remedy that cannot go with imputation goes back to the complete rows, and says so."""

    def reachable(remedy: Remedy) -> Remedy:
        if not obstacle(plan.model_copy(update=remedy.fields)):
            return remedy
        label, summary = f"{remedy.label}, on the complete rows", f"{remedy.summary}, on the complete cases"
        return replace(remedy, label=label, summary=summary, fields=remedy.fields | {"missing": "complete"})

    return replace(finding, remedies=tuple(map(reachable, finding.remedies))) if plan.missing == "impute" else finding


def _is_kept(finding: Finding) -> bool:
    """A cause that stays in the analysis, such as a declared alarm or a row that the user confirmed."""
    return finding.declared or (finding.level is Level.NOTE and finding.resolved is not None)


def _can_fold(finding: Finding) -> bool:
    return finding.level.is_raised and not (finding.part_of or _is_kept(finding))


def _causes(findings: list[Finding]) -> list[Finding]:
    """One that was kept will not be dealt with, and so explains nothing away."""
    return [finding for finding in findings if finding.resolved and not (finding.part_of or _is_kept(finding))]


def _told_once(finding: Finding, others: list[Finding]) -> Finding:
    """Rows that were kept have their card, which gives the result without them."""
    if finding.topic == "influence" and finding.rows and _can_fold(finding):
        for kept in others:
            if _is_kept(kept) and kept.resolved and not kept.part_of and set(finding.rows) <= set(kept.rows):
                return replace(_part_of(finding, kept), changes=f"These are the rows of “{kept.title}”.", do="")
    return finding


class _Relief:
    """Runs a rule again on the fit with the known causes dealt with."""

    def __init__(self, evidence: Evidence) -> None:
        self.analysis = evidence.analysis
        self._latest: tuple[list[Finding], Evidence | None] = ([], None)

    def folded(
        self, rule: Rule, found: list[Finding], others: list[Finding], blame: list[Finding] | None = None
    ) -> list[Finding]:
        causes, found = _causes(others), [_told_once(finding, others) for finding in found]
        if not (rule.is_symptom and causes and any(map(_can_fold, found))):
            return found
        are_notes = not any(_gravity(finding) for finding in found if _can_fold(finding))
        remaining = (self._suspected if are_notes and rule.suspects else self.remaining)(rule, causes, others)
        return found if remaining is None else [_folded(f, remaining, _causes(blame or causes)) for f in found]

    def remaining(self, rule: Rule, causes: list[Finding], earlier: list[Finding]) -> list[Finding] | None:
        """What the rule still finds, or None if the model cannot be fitted that way."""
        evidence = self._without(causes)
        return None if evidence is None else _run(rule, evidence, Earlier(tuple(earlier)))

    def _suspected(self, rule: Rule, causes: list[Finding], earlier: list[Finding]) -> list[Finding] | None:
        """The notes that the rule would still make at least, without their refits or their words."""
        if (evidence := self._without(causes)) is None or rule.suspects is None:
            return None
        try:
            names = _call(rule.suspects, evidence, Earlier(tuple(earlier)))
            return [Finding(Level.NOTE, rule.title, "", variables=(name,)) for name in names]
        except (CannotCheck, np.linalg.LinAlgError):
            return None

    def without_errors(self, causes: list[Finding]) -> Evidence | None:
        return self._without(causes) if {cause.topic for cause in causes} == {"data"} else None

    def _without(self, causes: list[Finding]) -> Evidence | None:
        if causes != self._latest[0]:
            self._latest = (causes, self._refitted(causes))
        return self._latest[1]

    def _refitted(self, causes: list[Finding]) -> Evidence | None:
        try:
            return Evidence(self.analysis.varied(*(cause.resolved for cause in causes if cause.resolved)))
        except (CannotCheck, np.linalg.LinAlgError):
            return None


def _contested(findings: list[Finding], latest: Rule, relief: _Relief) -> list[Finding]:
    """Where two causes compete for an alarm, each is tried with the other mended, and the survivor takes it."""
    known = [finding for finding in findings if finding.topic not in CAN_PASS_FOR_EACH_OTHER]
    by_name, current = {rule.name: rule for rule in rules()}, {finding.id: finding for finding in findings}

    def left_of(finding: Finding, mended: Finding) -> list[Finding]:
        others = [other for other in known if other.id not in (finding.id, mended.id)]
        remaining = relief.remaining(by_name[finding.rule], [*_causes(others), mended], others)
        return [finding] if remaining is None else [f for f in remaining if _is_about_the_same(f, finding)]

    for ours, theirs in permutations([f.id for f in reversed(findings) if f.level.is_raised], 2):
        alarm, rival = current[ours], current[theirs]
        if alarm.part_of or rival.part_of or latest.name not in (alarm.rule, rival.rule):
            continue
        if not (alarm.level.is_alarm and alarm.topic in CONTESTABLE and rival.if_blamed):
            continue
        heir = replace(rival.if_blamed, id=rival.id, rule=rival.rule, topic=rival.topic, if_blamed=rival.if_blamed)
        heir = marked(heir, relief.analysis.fit.design.cohort)
        own = left_of(alarm, heir)
        if any(_gravity(other) >= _gravity(alarm) for other in own):
            continue
        own_p, rival_p = (
            min((f.p for f in left), default=1) for left in (own, left_of(heir, alarm.if_blamed or alarm))
        )
        # Evidence that was strong only with the odd rows is their doing.
        needed = STRONG if alarm.topic == "influence" and rival.p < STRONG else WEAK
        if rival_p <= own_p and (rival_p < needed or (rival.level.is_alarm and rival.topic == alarm.topic)):
            if heir.declared:
                current[theirs] = heir
            elif not alarm.declared:
                current = {key: _part_of(f, heir) if f.is_part_of(alarm) else f for key, f in current.items()}
                current |= {ours: _part_of(alarm, heir, lingers=bool(own)), theirs: heir}
    return list(current.values())


def _is_about_the_same(other: Finding, finding: Finding) -> bool:
    if other.level is Level.UNCHECKED:
        return True
    return other.level.is_raised and (not finding.variables or bool(set(other.variables) & set(finding.variables)))


def _blaming_later_causes(findings: list[Finding], relief: _Relief) -> list[Finding]:
    """Outlying rows can also be the symptom of a later alarm that outlasts them, such as a curve."""
    by_name, findings = {rule.name: rule for rule in rules()}, list(findings)
    for place in range(len(findings)):
        finding = findings[place]
        if finding.topic != "influence" or finding.part_of:
            continue
        later = [other for other in findings[place + 1 :] if other.topic != finding.topic]
        if _causes(later):
            others = [*findings[:place], *later]
            (findings[place],) = relief.folded(by_name[finding.rule], [finding], others, blame=later)
            if heir := findings[place].part_of:
                findings = [_part_of(f, heir) if f.is_part_of(finding) else f for f in findings]
    return findings


def _folded(finding: Finding, remaining: list[Finding], causes: list[Finding]) -> Finding:
    """A finding that loses its level once the earlier causes are dealt with was only their symptom."""
    if not _can_fold(finding):
        return finding
    same_rows = [cause for cause in causes if finding.topic == "influence" and set(finding.rows) & set(cause.rows)]
    persists = any(_is_about_the_same(other, finding) and _gravity(other) >= _gravity(finding) for other in remaining)
    if persists and not (same_rows and set(finding.rows) <= {row for cause in same_rows for row in cause.rows}):
        return finding
    lingers = not same_rows and any(_is_about_the_same(other, finding) for other in remaining)
    return _part_of(finding, (same_rows or causes)[0], lingers=lingers)


def _gravity(finding: Finding) -> int:
    """What could not be checked is taken to be as grave as an alarm."""
    return 2 if finding.level.is_alarm or finding.level is Level.UNCHECKED else 1 if finding.doubted else 0


def _part_of(finding: Finding, cause: Finding, *, lingers: bool = False) -> Finding:
    then = "It matters less, but is still there," if lingers else "Not by itself. It stops mattering"
    return replace(
        finding,
        level=Level.NOTE,
        part_of=cause,
        lingers=lingers,
        changes=f"{then} once this is dealt with: “{cause.title}”.",
        do="Deal with that first.",
        paper="",
        remedies=(),
        doubted=None,
    )


def _with_symptoms(finding: Finding, findings: list[Finding]) -> Finding:
    parts = (other for other in findings if other.is_part_of(finding))
    symptoms = tuple(f"{part.title} (only in part)" if part.lingers else part.title for part in parts)
    return replace(finding, explains=symptoms) if symptoms else finding


def _held_back(finding: Finding, alarms: list[Finding]) -> Finding:
    # One wild row also makes the spread uneven, and robust errors would pass it off as that.
    masked = (*MASKABLE, "influence") if finding.topic == "spread" else MASKABLE
    open_faults = [alarm for alarm in alarms if alarm.topic in masked]
    if not (finding.hides_errors and open_faults and finding.level.is_raised) or finding.part_of or finding.declared:
        return finding
    do = f"First settle “{open_faults[0].title}”. The usual remedy for this would hide that problem."
    level = max(finding.level, open_faults[0].level, key=LEVELS.index)  # what comes first is listed first
    return replace(finding, level=level, do=do, paper="", remedies=())
