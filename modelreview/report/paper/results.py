"""The results and the abstract's sentences, in the order in which they cite the tables and figures."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from modelreview import words
from modelreview.model.contrasts import Contrast, count_asked
from modelreview.model.terms import Variable
from modelreview.report.answer.estimates import is_adjusted
from modelreview.report.answer.method import is_at_horizon
from modelreview.report.answer.plain import setting
from modelreview.report.paper.captions import Captions
from modelreview.report.paper.disclosure import withheld_estimates
from modelreview.report.paper.flow import exposure_groups
from modelreview.report.paper.outcomes import MOST_IN_TEXT, observed, person_times
from modelreview.report.paper.prose import effect_name, paragraphs
from modelreview.report.paper.sensitivity import robustness
from modelreview.report.paper.tables import overall_p
from modelreview.report.paper.units import HeadCount
from modelreview.report.prediction import External, prediction_results
from modelreview.report.presentation import Passage, written_in
from modelreview.report.view import View
from modelreview.reviewing import Review

FEW_SENTENCES = 2  # too few for a paragraph of their own
LEFT_OUT = {
    "restriction": "as ineligible",
    "zero": "for a weight or a size of zero",
    "unobserved": "for having no time at risk",
    "excluded": "after a check of the source record",
    "repeat": "so as to keep one observation for each",
    "baseline": "as baseline visits",
    "missing": "for missing values",
}


def results(view: View, external: External | None, captions: Captions) -> list[str]:
    answer = _answer(view) if view.review.fit.contrasts else prediction_results(view, external)
    patients, main, further = list(_patients(view)), [*by_group(view), *answer], list(_further(view, captions))
    findings = [main, further] if len(further) > FEW_SENTENCES else [main + further]
    return paragraphs(patients, *findings, robustness(view))


def rest_of_the_supplement(captions: Captions) -> list[str]:
    """A journal wants every exhibit cited."""
    names = captions.range_of_the_rest()
    return [f"Further details of the model and its checks are in {words.listing(names, len(names))}."] if names else []


def abstract(view: View, external: External | None) -> list[str]:
    view = replace(view, cited={})
    review = view.review
    said = [f"We analysed {HeadCount(review).tally(review.cohort.used)}.", *_uncounted(view), *by_group(view)]
    if not review.fit.contrasts:
        said += prediction_results(view, external, briefly=True)
    elif view.plan.purpose == "exploration" or not fits_in_text(review):
        said.append("[Give the estimates that answer the question, each with its confidence interval.]")
    else:
        said += estimate_sentences(view, briefly=True)
        if curved := [name for name in view.plan.exposures if view.design.variables[name].is_curved]:
            said.append(f"The estimates for {review.answer.labels(curved)} compare points on a curve.")
            said += joint_tests(review)
    if changed := view.plan.changed_question:
        said.append(f"The {changed} had been changed after results were seen.")
    return paragraphs(said)


def _patients(view: View) -> Iterator[str]:
    review = view.review
    cohort, counter = review.cohort, HeadCount(review)
    lost = {kind: cohort.losses(kind=kind) for kind in LEFT_OUT}
    if parts := [f"{_excluded(counter, counts)} {LEFT_OUT[kind]}" for kind, counts in lost.items() if counts]:
        total = counter.tally(np.ones(len(cohort.used), dtype=bool))
        yield f"Of {total}, we excluded {words.listing(parts)}{view.see('flow', 'left_out')}."
    groups, arms = exposure_groups(review), ""
    if groups and review.answer.compares_randomised_arms:
        variable = view.design.exposure
        names = (_arm(view, variable, at) for at in variable.groups)
        sizes = [
            f"{counter.size(rows & cohort.used):,} {name}" for name, rows in zip(names, groups.values(), strict=True)
        ]
        arms = f": {words.listing([*sizes[1:], sizes[0]])}"
    yield f"We analysed {'' if parts else 'all '}{counter.tally(cohort.used)}{arms}{'' if parts else view.see('flow')}."
    yield f"{view.cited['patients']} gives their characteristics."
    yield from _uncounted(view)
    if (outcome := view.design.outcome).time is not None:
        what, unit = ("The denominator", "its unit") if view.naming.denominator else ("Follow-up", "the unit of time")
        gap = "" if view.naming.time_unit else f" [give {unit}]"
        yield f"{what} totalled {view.naming.person_time(float(person_times(outcome).sum()))}{gap}."
    yield from written_in(Passage.PATIENTS, view)


def _uncounted(view: View) -> Iterator[str]:
    if HeadCount(view.review).hides_people:
        how = ", or name their ID in step 3 or with --patient" if view.plan.repeated and not view.plan.patient else ""
        yield f"[Give the number of {view.naming.people}{how}.]"


def _excluded(counter: HeadCount, parts: list[int]) -> str:
    if counter.ids is not None:
        return counter.units(*parts)
    return counter.cohort.counts.sum(*parts) if counter.cohort.counts.hides(*parts) else words.spelt(sum(parts))


def by_group(view: View) -> Iterator[str]:
    """In a design's own words, unless they might give a count that the table withholds."""
    seen = observed(view.review)
    own = [] if seen.withholds() or withheld_estimates(view.review) else list(written_in(Passage.GROUPS, view))
    yield from own or seen.sentences()


def _further(view: View, captions: Captions) -> Iterator[str]:
    if view.plan.purpose == "effect" and not withheld_estimates(view.review):
        yield from written_in(Passage.RESULTS, view)
    yield from (f"{name} shows {words.lower(title)}." for name, title in captions.cite_the_rest(supplementary=False))


def _answer(view: View) -> Iterator[str]:
    review, answer = view.review, view.answer
    if answer.plan.purpose == "exploration":
        yield f"The exploratory associations are in {view.cited['estimates']}. They need confirming in new data."
        return
    if not fits_in_text(review):
        yield f"The estimates for {answer.labels(answer.plan.exposures)} are in {view.cited['estimates']}."
    else:
        yield from estimate_sentences(view)
    if "curves" in view.cited:
        yield f"The association across the whole range is shown in {view.cited['curves']}."
    yield from joint_tests(review)


def fits_in_text(review: Review) -> bool:
    return count_asked(review.fit.contrasts) <= MOST_IN_TEXT


def estimate_sentences(view: View, *, briefly: bool = False) -> Iterator[str]:
    review, answer, contrasts = view.review, view.answer, view.review.fit.contrasts
    both, effect = is_adjusted(review), effect_name(answer)
    figures, withheld = [], withheld_estimates(review)
    for which, (contrast, own) in enumerate(zip(contrasts, answer.estimates, strict=True)):
        asides = [words.p_value(own.p)] if math.isfinite(own.p) else []
        asides += [view.cited["estimates"]] if contrast is contrasts[-1] and not briefly else []
        figures.append("withheld (to protect a small count)" if which in withheld else answer.full(own, *asides))
    lead, variable = f"the {'adjusted ' if both else ''}{effect}", view.design.variables[contrasts[0].variable]
    pairs = list(zip(contrasts, figures, strict=True))
    are_of_one = all(c.variable == variable.name and not (c.within or c.period_end) for c in contrasts)
    if len(contrasts) > 1 and are_of_one and variable.groups:
        listed = words.listing(f"{figure} in {_group(view, c.variable, c.high)}" for c, figure in pairs)
        yield f"Compared with {_group(view, variable.name, contrasts[0].low)}, {lead} was {listed}."
    elif len(contrasts) == 1 and _has_named_codes(view, variable, contrasts[0]):
        high, low = (_group(view, variable.name, at) for at in (contrasts[0].high, contrasts[0].low))
        yield f"For {high}, compared with {low}, {lead} was {figures[0]}."
    else:
        for _, alike in groupby(pairs, lambda pair: (pair[0].variable, pair[0].within, pair[0].period_end)):
            yield from _of_one_variable(view, lead, list(alike))
    if len(contrasts) == 1 and both and not (briefly or withheld):
        yield f"Unadjusted, it was {answer.full(review.crude[0])}."


def _of_one_variable(view: View, lead: str, pairs: list[tuple[Contrast, str]]) -> Iterator[str]:
    if not any(contrast.is_to_an_end for contrast, _ in pairs):
        yield from (f"{words.capital(lead)} for {contrast.phrase} was {figure}." for contrast, figure in pairs)
        return
    variable = view.design.variables[pairs[0][0].variable]
    points = (f"{figure} for {variable.roughly(c.high)} vs {variable.roughly(c.low)}" for c, figure in pairs)
    yield f"For {variable.phrase}{setting(view.answer, pairs[0][0])}, {lead} was {words.listing(points)}."


def _has_named_codes(view: View, variable: Variable, contrast: Contrast) -> bool:
    """Whether the author has put words to two groups that the file only codes, as in "trt (2 vs 1)"."""
    if not variable.groups or contrast.within or contrast.period_end or variable.name not in view.plan.group_names:
        return False
    sides = (contrast.high, contrast.low)
    are_named = not any(view.naming.is_code(variable.name, variable.level(at)) for at in sides)
    return are_named and not all(variable.show(at)[:1].isalpha() for at in sides)


def _group(view: View, name: str, at: float) -> str:
    return view.naming.group(name, view.design.variables[name].level(at))


def _arm(view: View, variable: Variable, at: float) -> str:
    """To follow a number: in the placebo group, women treated early, in the group with trt = 2."""
    if not view.naming.is_code(variable.name, variable.level(at)):
        return view.naming.after_a_count(variable.name, variable.level(at))
    noun = "arm" if "group" in variable.phrase.casefold() else "group"
    return f"in the {noun} with {variable.phrase} = {variable.show(at)}"


def joint_tests(review: Review) -> Iterator[str]:
    """Estimates for groups, or for two points on a curve, say little without the test of the whole."""
    if withheld_estimates(review):
        return
    for term, span in review.fit.design.spans:
        first = term.variables[0]
        if (
            len(term.variables) > 1
            and not is_at_horizon(review.answer)
            and math.isfinite(p := review.fit.joint_test(span).p)
        ):
            yield f"The test of interaction between {review.answer.labels(term.names)} gave {words.p_value(p)}."
        elif first.name in review.answer.exposures and math.isfinite(p := overall_p(review, first.name)):
            subject = "a difference by" if first.groups else "the association with"
            yield f"The overall test of {subject} {first.phrase} gave {words.p_value(p)}."
            if first.transform and math.isfinite(bend := review.fit.joint_test(span[1:]).p):
                yield f"The test of non-linearity gave {words.p_value(bend)}."
