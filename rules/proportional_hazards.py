"""A hazard ratio that changes during follow-up.

A Cox model gives one ratio for all times. Where the exposure's ratio changes, that one number is an average that
depends on how long patients were followed, so early and late are shown apart: at the round time where they differ most
if the evidence is strong, and otherwise at half of the events. The ways out are risks or restricted means at a time
that the user names, or a ratio for each of their periods. Where a covariate's ratio changes, the
model is refitted with that covariate's effect free to vary, and it matters only if the answer moves. In a
randomised trial, such a move is no alarm.

Sources:
- Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on weighted residuals. Biometrika
  81:515-526, as summarised in R's help page survival::cox.zph. The test of a coefficient's trend over time.
- Hernán MA (2010). The hazards of hazard ratios. Epidemiology 21:13-15. One hazard ratio can mislead when it changes
  over time.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.finding import NamedTime
from modelreview.advice.horizons import at_a_horizon
from modelreview.advice.remedies import NO_CHANGE, compared
from modelreview.advice.sizes import fittable
from modelreview.checks.hazards import EarlyAndLate, Hazards, TermTrend
from modelreview.errors import CannotCheck
from modelreview.model.horizons import moment
from modelreview.model.incidence import follows_each_patient_in_one_row
from modelreview.model.score_tests import FEWEST_CLUSTERS

TOPIC = "hazards"
TITLE = "A steady hazard ratio"
SYMPTOM = True

LARGE_CHANGE = 0.75  # from early to late in the exposure's log hazard ratio, relative to its overall size
NEARLY = 0.7  # of that; with strong evidence, such a change keeps the verdict provisional
CLEAR_DRIFT = 2.0  # standard errors between early and late, for a comparison to be shown ahead of a clearer one
MOST_EVENTS = 0.75  # on one side of the split, so that the other side's ratio counts for little
ENOUGH_TO_SEE = 20  # events; with fewer, seeing no change says nothing
SURVIVORS_ONLY = "A late ratio compares only those who got that far, and who may no longer be alike."


def advise(hazards: Hazards, answer: Answer) -> Iterator[Finding]:
    tested = [term for term in hazards.terms if not math.isnan(term.test.p)]
    if not tested:
        raise CannotCheck(f"there are too few {'clusters' if hazards.clusters else 'events'}")
    overall, is_tested = words.p_value(hazards.overall.p), not math.isnan(hazards.overall.p)
    method = "a score test that allows for the clusters" if hazards.clusters else "the score test of R's cox.zph"
    details = (
        *(f"{answer.labels(term.variables)}: {words.p_value(term.test.p)}." for term in tested),
        f"All terms together: {overall if is_tested else 'not testable'} ({method}).",
    )
    changing = [term for term in tested if term.test.p < WEAK]
    exposures = [term for term in changing if len(term.variables) == 1 and term.term in answer.exposures]
    for term in exposures:
        yield _exposure(term, hazards, answer, details)
    if others := [term for term in changing if term not in exposures]:
        yield _covariates(others, hazards, answer, details)
    if changing:
        return
    if (
        has_few_clusters := 0 < hazards.clusters < FEWEST_CLUSTERS
    ) or answer.fit.design.outcome.y.sum() < ENOUGH_TO_SEE:
        saw = f"There are too few {'clusters' if has_few_clusters else 'events'} to show a change over time."
        yield Finding(Level.UNCHECKED, TITLE, saw, details=details)
        return
    during, result = (
        "within a period" if answer.plan.periods else "during follow-up",
        f" (global {overall})" if is_tested else "",
    )
    yield Finding(
        Level.CLEAR,
        f"{TITLE}, one variable at a time" if hazards.overall.p < WEAK else TITLE,
        f"No single {answer.fit.effect.name} changes visibly {during}.",
        paper=f"Schoenfeld residuals showed no change in any one hazard ratio, although the global test gave {overall}."
        if hazards.overall.p < WEAK
        else f"Schoenfeld residuals gave no evidence against proportional hazards{result}.",
        details=details,
        chart=f"hazards:{tested[0].term}",
    )


def suspects(hazards: Hazards) -> Iterator[str]:
    return (name for term in hazards.terms if term.test.p < WEAK for name in term.variables)


def _exposure(term: TermTrend, hazards: Hazards, answer: Answer, details: tuple[str, ...]) -> Finding:
    label, is_clear = answer.label(term.term), term.test.p < STRONG
    evidence = f"evidence against proportional hazards for {label} ({words.p_value(term.test.p)})"
    assumed = "within each of your periods" if answer.plan.periods else "for the whole of follow-up"
    finding = Finding(
        Level.NOTE,
        f"The effect of {label} {'changes' if is_clear else 'may change'} over time",
        f"The model assumes one {answer.fit.effect.name} {assumed} (proportional hazards). "
        f"For {label} it {'drifts' if is_clear else 'seems to drift'}.",
        paper=f"There was {'' if is_clear else 'weak '}{evidence}",
        details=details,
        variables=term.variables,
        chart=f"hazards:{term.term}",
    )
    if answer.plan.measure and answer.fit.design.variables[term.term].groups:
        return replace(
            finding,
            saw=f"The hazards of the groups of {label} do not keep one ratio throughout follow-up.",
            changes=f"No. {words.capital(answer.subject())} does not assume that they do.",
            do="Show the curves beside it, as the answer may differ at another time.",
            paper=f"{finding.paper}, which the {answer.effect.name} does not assume.",
            chart="survival",
        )
    if answer.plan.measure or not (split := hazards.early_and_late(term.term, where_it_changes=is_clear)):
        return replace(
            finding,
            level=Level.CHECK if is_clear else Level.NOTE,
            changes="It may. The answer rests on that one ratio.",
            do="Describe the effect as an average over follow-up, and declare this." if is_clear else NO_CHANGE,
            paper=f"{finding.paper}.",
            limitation=f"{finding.paper}, which the estimate did not allow for.",
        )
    return _early_and_late(finding, term, split, answer)


def _early_and_late(finding: Finding, term: TermTrend, split: EarlyAndLate, answer: Answer) -> Finding:
    which, size = _most_changed(term, split, answer)
    large, nearly = size >= 1, size >= NEARLY and term.test.p < STRONG
    level, ratio = Level.CHECK if large and term.test.p < STRONG else Level.NOTE, answer.effect.name
    early, late, overall = split.early.estimates[which], split.late.estimates[which], answer.estimates[which]
    subject = answer.subject(which)
    both = f"{answer.full(early)} {split.spans[0]}, and {answer.full(late)} {split.spans[1]}"
    # With several coefficients estimated together, both halves can lie to one side of the whole.
    is_outside = (early.estimate - overall.estimate) * (late.estimate - overall.estimate) > 0
    is_average = not is_outside or answer.value(overall) in (answer.value(early), answer.value(late))
    share = split.cut.early_share
    is_lopsided = max(share, 1 - share) >= MOST_EVENTS
    little = f"Not much, since most events came {split.spans[share < 0.5]}." if is_lopsided else "Not much."
    reply = "It could, but the evidence is weak." if large else "Somewhat." if nearly else little
    reply = "Yes." if level.is_alarm else reply
    single = "is an average of the two" if is_average else "lies outside both, so it does not sum them up"
    halves = zip(split.early.estimates, split.late.estimates, strict=True)
    can_be_cut = all(first.exists == second.exists for first, second in halves)  # a group may have no events in one
    cuts = in_periods(answer, term.term, split.cut.time) if large and can_be_cut else ()
    remedies = (*at_a_horizon(answer), *cuts) if large else ()
    if remedies:
        do = "Choose a time that matters to patients, and make the result depend on it. " + SURVIVORS_ONLY
    elif level.is_alarm:
        do = f"Declare this. The paper then gives both ratios. {SURVIVORS_ONLY}"
    elif large or nearly or not is_average:
        do = f"Give the early and late {answer.effect.plural} beside it."
    else:
        do = f"Describe the {ratio} as an average over {'its period' if answer.plan.periods else 'follow-up'}."
    paper = f"{finding.paper}: {subject} was {both}."
    has_curves = answer.plan.periods or follows_each_patient_in_one_row(answer.fit.design)
    shows_curves = level.is_alarm and has_curves and answer.fit.contrasts[0].variable == term.term
    return replace(
        finding,
        level=level,
        changes=f"{reply} {words.capital(subject)} is {both}. Your single figure of {answer.value(overall)} {single}.",
        do=do,
        paper=paper,
        limitation=f"{paper} The single {ratio} therefore depends on the length of follow-up. The time of the split "
        "was taken from the data, and the later ratio compares only those who were still at risk.",
        doubt=f"{words.capital(subject)} was {both}." if (large or nearly) and not level.is_alarm else "",
        refits=(split.early, split.late),
        remedies=remedies,
        chart="survival" if shows_curves and not answer.plan.picked_by_outcome else finding.chart,
    )


def _most_changed(term: TermTrend, split: EarlyAndLate, answer: Answer) -> tuple[int, float]:
    """Which estimate makes the best example, and the size of its change, which is large from 1."""
    # A gap counts in full where half of the events lie on each side, and less where few do.
    balance = 2 * math.sqrt(split.cut.early_share * (1 - split.cut.early_share))
    sizes, clarity = {}, {}
    for place, contrast in enumerate(answer.fit.contrasts):
        if (contrast.variable, contrast.period_end) == (term.term, split.cut.planned_end):
            early, late, overall = split.early.estimates[place], split.late.estimates[place], answer.estimates[place]
            gap = abs(early.estimate - late.estimate) if early.exists and late.exists else math.inf
            enough = max(answer.important or LARGE_CHANGE * abs(overall.estimate), 1e-300)
            sizes[place] = balance * gap / enough if overall.exists else 0
            clarity[place] = gap / math.hypot(early.se, late.se) if math.isfinite(gap) else 0
    # A small group's ratio can swing widely by chance, and would make a poor example.
    which = max(sizes, key=lambda place: (sizes[place] >= 1 and clarity[place] >= CLEAR_DRIFT, clarity[place]))
    return which, sizes[which]


def in_periods(answer: Answer, exposure: str, time: float) -> tuple[Remedy, ...]:
    """None where the plan would be refused."""
    plan, unit = answer.plan, answer.naming.time_unit or "in the unit of the follow-up"

    def cut_at(time: float) -> Remedy:
        return Remedy(
            f"Give one {answer.effect.name} before a time that I name, and one after",
            f"gave separate {answer.effect.plural} before and after {moment(answer.naming, time)}",
            {"periods": tuple(sorted({*plan.periods, time}))},
            NamedTime(f"Where should follow-up be cut ({unit})? The data suggest this time.", time, cut_at),
        )

    return fittable([cut_at(words.rough(time))], answer.cohort) if exposure in plan.exposures else ()


def _covariates(terms: list[TermTrend], hazards: Hazards, answer: Answer, details: tuple[str, ...]) -> Finding:
    plan, variables = answer.plan, answer.fit.design.variables
    names = list(dict.fromkeys(name for term in terms for name in term.variables if name not in answer.exposures))
    names = names or list(dict.fromkeys(name for term in terms for name in term.variables))
    labels, p = answer.labels(names), min(term.test.p for term in terms)
    refit = hazards.varying(names)
    level, is_randomised = answer.grade(p, refit), all(map(answer.is_balanced_by_design, names))
    if is_randomised and level.is_alarm:
        level = Level.NOTE
    doubted = None if level.is_alarm or is_randomised else answer.in_doubt(refit)
    remedies = tuple(
        Remedy(
            f"Stratify by {answer.label(name)}",
            f"stratified by {answer.label(name)}",
            plan.dropping([name]) | {"strata": (*plan.strata, name)},
        )
        for name in names
        if name not in answer.exposures and not variables[name].is_continuous and len(variables) > 1
    )
    if not (level.is_alarm or doubted):
        do = f"{NO_CHANGE} Read those hazard ratios as averages."
    elif refit.failure:
        do = "Stratify, so that each group has its own baseline hazard." if remedies else "Declare this."
    elif remedies:
        do = "Stratify, so that each group has its own baseline hazard, or report this refit too."
    else:
        do = "Declare this. The paper then gives this refit too." if level.is_alarm else "Report this refit too."
    effects, are_clear = "effects" if names[1:] else "effect", all(term.test.p < STRONG for term in terms)
    verb = "may change" if not are_clear else "change" if names[1:] else "changes"
    varying = compared(answer, refit, f"With the {effects} of {labels} allowed to vary over time")
    return Finding(
        level,
        f"The {effects} of {labels} {verb} over time",
        "The model assumes that each hazard ratio holds for the whole of follow-up (proportional hazards). "
        f"For {labels} it {'drifts' if are_clear else 'seems to drift'}.",
        answer.says(refit, level),
        do,
        varying.strip(),
        limitation=f"There was evidence against proportional hazards for {labels}, which the main model did not "
        f"allow for.{varying}",
        subject="covariates",
        doubted=doubted,
        details=details,
        variables=tuple(names),
        refits=(refit,),
        remedies=remedies,
        chart=f"hazards:{terms[0].term}",
    )
