"""The review in three sentences. There is no score, and nothing says that assumptions are met."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from modelreview import words
from modelreview.advice.answer import Answer
from modelreview.advice.assumptions import Doubt, assumptions
from modelreview.advice.finding import Finding, Level
from modelreview.model.analysis import Refit
from modelreview.model.contrasts import count_asked

Kind = Literal["fix", "unanswerable", "depends", "provisional", "held"]
HEADLINES: dict[Kind, str] = {
    "fix": "Fix this first.",
    "unanswerable": "These data cannot answer this.",
    "depends": "The answer depends on a choice.",
    "provisional": "No alarm is open, but the answer is provisional.",
    "held": "The answer held in our checks.",
}
LOOK_FIRST = "Look into this first."  # for an alarm with no certain fault, and no choice that moves the answer
MOST_STATED = 4  # estimates
BLIND_SPOTS = {
    "effect": "No check can see a confounder that was not measured, a biased choice of patients, or poor measurement.",
    "trial": "No check can see a flaw in the randomisation or the blinding, or poor measurement.",
    "prediction": "No check on these data can show how the model will do in another hospital or another year.",
    "exploration": "This is an exploration: it suggests questions for new data, and no check can turn it into a test.",
}


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    headline: str
    reason: str
    blind_spots: str
    doubts: tuple[Doubt, ...] = ()  # why it is provisional

    @property
    def text(self) -> str:
        return " ".join(
            [self.headline, self.reason, *(f"{d.text} {d.settled_by}" for d in self.doubts), self.blind_spots]
        )


def conclude(answer: Answer, findings: tuple[Finding, ...], refits: tuple[Refit, ...]) -> Verdict:
    alarms = [finding for finding in findings if finding.level.is_alarm]
    grounds: dict[Kind, list[Finding]] = {
        "fix": [finding for finding in alarms if finding.topic == "data"],
        "unanswerable": [finding for finding in alarms if finding.unanswerable],
    }
    if not any(grounds.values()):
        grounds = {"fix": [finding for finding in alarms if finding.level is Level.FIX], "depends": alarms}
    for kind, found in grounds.items():
        if found:
            others = words.count(len(alarms) - 1, "other finding needs", "other findings need")
            more = f", and {others} attention" if len(alarms) > 1 else ""
            return Verdict(kind, _headline(kind, found[0], answer), f"{found[0].title}{more}.", _blind_spots(answer))
    doubts = (*_declared(findings), *_stress_tests_in_doubt(answer, findings), *assumptions(answer))
    reason = _summary(answer, findings, refits, bool(doubts))
    kind = "provisional" if doubts else "held"
    return Verdict(kind, HEADLINES[kind], reason, _blind_spots(answer), doubts)


def _blind_spots(answer: Answer) -> str:
    return BLIND_SPOTS["trial" if answer.compares_randomised_arms else answer.plan.purpose]


def _headline(kind: Kind, first: Finding, answer: Answer) -> str:
    """It says no more than the card that it points to."""
    hangs_on_a_choice = first.remedies and not (first.refits and all(map(answer.holds, first.refits)))
    overstates = (kind == "fix" and first.level is not Level.FIX) or (kind == "depends" and not hangs_on_a_choice)
    return LOOK_FIRST if overstates else HEADLINES[kind]


def _declared(findings: tuple[Finding, ...]) -> Iterator[Doubt]:
    for finding in findings:
        if finding.declared:
            settled_by = "Only mending it would settle this."
            yield Doubt("declared", f"You declared a limitation: “{finding.title}”.", settled_by, finding=finding.id)


def _stress_tests_in_doubt(answer: Answer, findings: tuple[Finding, ...]) -> Iterator[Doubt]:
    """A refit's own label may name a row, and the paper prints the verdict."""
    doubted = {f.doubted.variations: (f, f.doubted) for f in findings if f.doubted and not (f.declared or f.part_of)}
    for finding, refit in doubted.values():
        text = f"{finding.title}. In its stress test, {answer.reported(refit)}."
        settled_by = "Report both, or take the remedy on its card." if finding.remedies else "Report both."
        yield Doubt("stress_test", text, settled_by, finding=finding.id)
    for finding in findings:
        if finding.doubt and not (finding.declared or finding.part_of):
            yield Doubt("stress_test", f"{finding.title}. {finding.doubt}", "Report this too.", finding=finding.id)


def rivals(refits: Iterable[Refit]) -> list[Refit]:
    """What every summary counts as a stress test: a refit that asks the planned question again."""
    return [refit for refit in refits if not refit.failure and not refit.is_of_a_part]


def _summary(answer: Answer, findings: tuple[Finding, ...], refits: tuple[Refit, ...], is_in_doubt: bool) -> str:
    """The answer, and how it fared in every stress test that could be fitted."""
    tried = rivals(refits)
    if not all(estimate.exists for estimate in answer.estimates):
        text = "The model has no finite estimate for some of what you asked"
    elif not tried:
        text = _stated(answer)
    elif len(answer.estimates) == 1 and not _curve(answer) and any(refit.estimates[0].exists for refit in tried):
        text = f"{_stated(answer)}, and in {words.count(len(tried), 'stress test')} it {_range(answer, tried)}"
    else:
        text = f"{_stated(answer)}. {words.capital(_fared(answer, tried, is_in_doubt))}"
    if any(answer.shifts(r) for f in findings if f.level.is_raised and not f.part_of for r in rivals(f.refits)):
        text += " (the notes say why)" if is_in_doubt else " (see the notes)"
    unchecked = dict.fromkeys(re.sub("^A ", "a ", words.lower(f.title)) for f in findings if f.level is Level.UNCHECKED)
    return f"{text}; not checked: {words.listing(unchecked, 3)}." if unchecked else f"{text}."


def _curve(answer: Answer) -> str:
    """Where the estimates are all points on the curves of one exposure."""
    for term, span in answer.fit.design.spans if len(answer.exposures) == 1 else ():
        if term.name in answer.exposures and term.variables[0].is_curved:
            if (curves := count_asked(answer.fit.contrasts)) > 1:
                return f"{words.spelt(curves)} curves for {words.lower(term.label)}, which no one number describes"
            whole = words.p_value(answer.fit.joint_test(span).p)
            return f"the curve for {words.lower(term.label)} ({whole} as a whole), which no one number describes"
    return ""


def _stated(answer: Answer) -> str:
    if curve := _curve(answer):
        return f"Your answer is {curve}"
    if len(answer.estimates) == 1:
        return f"{words.capital(answer.subject())} is {answer.full(answer.estimates[0])}"
    if answer.plan.purpose == "exploration" and len(answer.estimates) > MOST_STATED:  # to pick some would rank them
        return f"The table of results has all {len(answer.estimates):,} estimates"
    pairs = zip(answer.fit.contrasts, answer.estimates, strict=True)
    said = [f"{answer.full(estimate)} for {contrast.phrase}" for contrast, estimate in pairs]
    if len(said) > MOST_STATED:
        rest = f", and the table of results has {len(said) - MOST_STATED + 1:,} more"
        return f"The {answer.effect.name} is {words.listing(said[: MOST_STATED - 1])}{rest}"
    return f"The {answer.effect.name} is {words.listing(said)}"


def _range(answer: Answer, tried: list[Refit]) -> str:
    low, high = map(answer.value, answer.extremes(r.estimates[0] for r in tried if r.estimates[0].exists))
    return "did not move" if low == high == answer.value(answer.estimates[0]) else words.span(low, high, "ran")


def _fared(answer: Answer, tried: list[Refit], is_in_doubt: bool) -> str:
    """A move that casts no doubt is measured against the interval, and is not called noticeable."""
    tests, shifting = words.count(len(tried), "stress test"), [refit for refit in tried if answer.shifts(refit)]
    made = "" if all(each.exists for refit in tried for each in refit.estimates) else " that could be made"
    if not shifting:
        return f"in {tests}, no estimate{made} moved noticeably"
    some = f"{len(shifting)} of {tests}" if tried[1:] else "the one stress test"
    if is_in_doubt:
        return f"{some} moved an estimate noticeably"
    if not any(replace(refit, planned=answer.estimates).leaves_the_interval for refit in shifting):
        return f"in {tests}, every estimate{made} stayed within its confidence interval"
    return f"{some} gave another figure, but the checks found no fault that calls for that refit"
