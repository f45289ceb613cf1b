"""The secondary analyses in the paper: one table of all results, and what each adds to the text."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from modelreview import secondary, words
from modelreview.checks.subgroups import Subgroups
from modelreview.plan import Plan
from modelreview.report.anonymity import anonymous
from modelreview.report.answer import scale
from modelreview.report.answer.analyses import adjustment, population, weighting
from modelreview.report.answer.estimates import is_adjusted
from modelreview.report.answer.method import method_title
from modelreview.report.blocks import INDENT, Block, Blocks, Bullets, Callout, Grid
from modelreview.report.checks.subgroups import subgroup_grid
from modelreview.report.groups import unrecorded_note
from modelreview.report.paper.disclosure import can_show_first_plan, discreet, withheld_estimates
from modelreview.report.paper.methods import DESIGNS, method_sentences
from modelreview.report.paper.outcomes import observed
from modelreview.report.paper.prose import effect_name, paragraphs
from modelreview.report.paper.results import by_group, estimate_sentences, fits_in_text, joint_tests
from modelreview.report.paper.sensitivity import sensitivity_table
from modelreview.report.paper.standing import alarms, declared
from modelreview.report.paper.units import HeadCount
from modelreview.report.presentation import Passage, methods_of_extras, written_in
from modelreview.report.study.decisions import planned_beside_current, undone
from modelreview.report.view import View, sentences
from modelreview.reviewing import Review
from modelreview.small_counts import WITHHELD, WITHHELD_NOTE

WHEN = {True: "(planned in the protocol)", False: "(not planned)", None: "[say whether it was planned in the protocol]"}
BRIEF = 2  # sentences; analyses with no more share a paragraph
MEASURE = 3  # its column in the table of all analyses
# A plain analysis has no sentence that says it lacks these.
OPTIONAL = {
    "adjustment": "propensity weights",
    "weights": "the sampling weights",
    "cluster": "the clusters",
    "subgroups": "the subgroups",
    "strata": "the strata",
    "competing": "competing events",
    "penalty": "a penalty",
    "entry": "the times of entry",
    "exposed_from": "the time at which the exposure began",
    "periods": "separate periods of follow-up",
    "matched": "the matched sets",
    "missing": "imputation for its main estimate",
}


@dataclass(frozen=True)
class Reported:
    name: str
    planned: bool | None
    review: Review  # the anonymous one
    is_post_hoc: bool = False  # not planned, and added after the results

    @property
    def when(self) -> str:
        if self.is_post_hoc:
            return "(not planned, and added after the results were seen)"
        return WHEN[None if self.planned and self.review.cohort.plan.changed_question else self.planned]

    def named(self, tables: Iterable[Grid | None]) -> list[Block]:
        return [replace(table, caption=f"{table.caption} ({self.name})", key="") for table in tables if table]


@dataclass(frozen=True)
class OtherAnalyses:
    primary: Review  # the anonymous one

    @cached_property
    def fitted(self) -> list[Reported]:
        late = {each.name for each in self.primary.plan.secondary if each.after_results and each.planned is False}
        return [
            Reported(each.name, each.planned, discreet(anonymous(each.review)), each.name in late)
            for each in self.primary.secondary
            if each.review
        ]

    def warnings(self) -> Blocks:
        """What must be settled before the report is sent. A refusal's own words may name a row."""
        said = [f"{each.name} cannot be fitted, and is left out." for each in self.primary.secondary if not each.review]
        said += [f"{each.name}: {finding.title}." for each in self.fitted for finding in alarms(each.review)]
        text = "Mend each or declare it, in that analysis."
        return [Callout("Other analyses have open alarms", text, "caution"), Bullets(tuple(said))] if said else []

    def methods(self) -> list[str]:
        """Only the sentences in which an analysis departs from the primary."""
        opening, own = [], []
        shared = set(_method_sentences(View(self.primary, public=True))) if self.fitted else set()
        shared |= {DESIGNS["cohort"], DESIGNS[None]}  # the primary has asked for the study to be described
        for each in self.fitted:
            stated = _method_sentences(View(each.review, public=True, is_secondary=True, is_post_hoc=each.is_post_hoc))
            differing = [sentence for sentence in stated if sentence not in shared]
            tried = undone(each.review.cohort, public=True, shared_too=False)
            own.append([f"{each.name} {each.when}.", *differing, *tried, *self._not_used(each.review)])
        if self.fitted:
            ran = words.count(len(self.fitted), "secondary analysis", "secondary analyses")
            standing = ", so only the primary analysis is confirmatory"
            if changed := self.primary.cohort.plan.changed_question:
                standing = f" [say which analysis, if any, is confirmatory, since the {changed} changed]"
            opening += [
                f"{ran} used the same methods, except as follows.",
                f"We made no correction for multiple comparisons{standing}.",
            ]
        if removed := len(self.primary.plan.secondary) - len(self.primary.secondary):
            run = words.count(removed, "further analysis was", "further analyses were")
            opening.append(f"{run} run, and then left out of this report [say why].")
        return paragraphs(opening, *own)

    def _not_used(self, review: Review) -> Iterator[str]:
        main, own = self.primary.cohort.plan, review.cohort.plan
        unused = [said for field, said in OPTIONAL.items() if _uses(main, field) and not _uses(own, field)]
        if unused:
            yield f"It did not use {words.listing(unused, len(unused), last='or')}."

    def results(self, view: View) -> list[str]:
        found, differences = [], [self._difference(each.review) for each in self.fitted]
        for each, differs in zip(self.fitted, differences, strict=True):
            own, said = View(each.review, public=True), list[str]()
            opening = f"In the analysis {differs}" if differs and differences.count(differs) == 1 else f"In {each.name}"
            if own.plan.purpose == "effect" and fits_in_text(each.review):
                said += [f"{opening}, {words.lower(sentence)}" for sentence in estimate_sentences(own, briefly=True)]
                said += joint_tests(each.review)
                said += by_group(own) if own.plan.measure else ()
            if further := [*_beside_the_answer(Passage.RESULTS, each.review), *_doubts(each.review)]:
                said += [*([] if said else [f"The following concerns {each.name}."]), *further]
            found.append(said + [f"[Still open in {each.name}: {finding.title}.]" for finding in alarms(each.review)])
        if not found:
            return []
        found[0].insert(0, f"{view.cited['estimates']} gives the secondary analyses.")
        tables = view.see(*(f"{kind} of {each.name}" for each in self.fitted for kind in ("subgroups", "sensitivity")))
        if tables:
            found.append([f"Further results of these analyses are in the supplement{tables}."])
        is_brief = all(len(said) <= BRIEF for said in found)
        return paragraphs([sentence for said in found for sentence in said]) if is_brief else paragraphs(*found)

    def _difference(self, review: Review) -> str:
        parts = []
        if (outcome := scale.event_name(review.answer)) != scale.event_name(self.primary.answer):
            parts.append(f"of {outcome}")
        if population(review) != population(self.primary):
            who = f"a subset ({population(review)})" if population(review) else "all who were eligible"
            parts.append(f"{'in' if parts else 'of'} {who}")
        if not parts and adjustment(review) != adjustment(self.primary):
            parts.append(f"adjusted for {adjustment(review)}" if adjustment(review) else "without adjustment")
        if weighting(review) != weighting(self.primary):
            parts.append(f"with {weighting(review)}" if weighting(review) else "without propensity weights")
        return " ".join(parts)

    def limitations(self) -> list[str]:
        def of(review: Review) -> list[str]:
            return [*(f.as_limitation for f in declared(review)), *_beside_the_answer(Passage.LIMITATIONS, review)]

        shared = set(of(self.primary)) if self.fitted else set()
        own = [
            f"{each.name}: {words.lower(said)}"
            for each in self.fitted
            for said in of(each.review)
            if said not in shared
        ]
        return paragraphs([*self._not_randomised(), *own])

    def _not_randomised(self) -> Iterator[str]:
        """Unless the primary's own limitation has said it, of the same exposure or of the whole study."""
        main, plans = self.primary.cohort.plan, {each.name: each.review.cohort.plan for each in self.fitted}
        plans = {
            name: plan for name, plan in plans.items() if main.may_be_randomised or plan.exposures != main.exposures
        }
        observational = [
            name for name, plan in plans.items() if plan.purpose == "effect" and not plan.may_be_randomised
        ]
        if observational and main.sampling == "trial":
            names = words.listing(observational, len(observational))
            yield f"In {names}, the exposure was not randomised, so confounding cannot be excluded."

    def supplement(self) -> Iterator[tuple[str, list[Block]]]:
        """Each with the key by which it is cited."""
        for each in self.fitted:
            if subgroups := each.review.evidence.get(Subgroups):
                yield (
                    f"subgroups of {each.name}",
                    each.named([subgroup_grid(View(each.review, public=True), subgroups)]),
                )
            tables = [sensitivity_table(each.review)]
            was_changed = any(not d.is_shared and d.changes_model for d in each.review.plan.decisions)
            if was_changed and can_show_first_plan(each.review):
                tables += [b for b in planned_beside_current(each.review, public=True) if isinstance(b, Grid)]
            yield f"sensitivity of {each.name}", each.named(tables)

    def table(self) -> Grid | None:
        """Every analysis that estimates something, the primary first."""
        every = [
            each
            for each in (Reported(secondary.PRIMARY, None, self.primary), *self.fitted)
            if each.review.fit.contrasts
        ]
        if not self.fitted or not every:
            return None
        contrasts = {(c.variable, c.comparison): (each, c) for each in every for c in each.review.fit.contrasts}
        groups = ("Compared group", "Reference group")
        if is_one_comparison := len(contrasts) == 1:
            ((first, contrast),) = contrasts.values()
            variable = first.review.fit.design.variables[contrast.variable]
            if variable.groups:
                high, low = (
                    f"{words.capital(variable.label)}: {variable.show(at)}" for at in (contrast.high, contrast.low)
                )
                groups = high, low
        rows = [row for each in every for row in _rows(each, is_one_comparison)]
        # A measure that all share goes into the headings, which leaves the first column room for its words.
        measures = {row[MEASURE] for row in rows} - {""}
        shared = f" {words.lower(measures.pop())}" if len(measures) == 1 else ""
        estimates = (f"{kind}{shared} (95%\u00a0CI)" for kind in ("Unadjusted", "Adjusted"))
        headers = ("Analysis and outcome", *groups, "Measure", *estimates, "p")
        filled = [at for at in range(len(headers)) if any(row[at] for row in rows) and not (shared and at == MEASURE)]
        notes = [*map(_note, every), "Each p-value is for the adjusted estimate, where there is one."]
        if any(WITHHELD in cell for row in rows for cell in row[1:]):
            notes.append(WITHHELD_NOTE)
        comparison = f", for {contrast.phrase}" if is_one_comparison else ""
        return Grid(
            f"Primary and secondary analyses{comparison}",
            tuple(headers[place] for place in filled),
            tuple(tuple(row[place] for place in filled) for row in rows),
            " ".join([*notes, "CI, confidence interval."]),
            "secondary",
        )


def _beside_the_answer(passage: Passage, review: Review) -> list[str]:
    """What its methods have promised, such as a tipping point."""
    if review.cohort.plan.purpose != "effect" or withheld_estimates(review):
        return []
    return list(written_in(passage, View(review, public=True), extras=False))


def _doubts(review: Review) -> list[str]:
    """Those that keep its verdict provisional. Its table of sensitivity analyses has the rest."""
    cards = () if withheld_estimates(review) else review.cards
    return [card.paper for card in cards if (card.doubted or card.doubt) and card.paper and not card.is_fault]


def _uses(plan: Plan, field: str) -> bool:
    return bool(getattr(plan, field) != Plan.model_fields[field].default)


def _method_sentences(view: View) -> list[str]:
    parts, extras = method_sentences(view), methods_of_extras(view)
    return [each for name, part in parts.items() if name != "checks" for each in part if each not in extras]


def _rows(each: Reported, is_one_comparison: bool) -> Iterator[tuple[str, ...]]:
    review, answer, seen = each.review, each.review.answer, observed(each.review)
    variables, both = review.fit.design.variables, is_adjusted(review)
    has_groups = any(variables[c.variable].groups and not (c.within or c.period_end) for c in review.fit.contrasts)
    described = f", {'; '.join(map(words.lower, seen.headers))}" if has_groups else ""
    outcome = scale.event_name(answer)
    title = (each.name if each.name.casefold() == outcome.casefold() else f"{each.name}: {outcome}") + described
    if not is_one_comparison:
        yield title, *[""] * 6
    withheld = withheld_estimates(review)
    for which, (contrast, own) in enumerate(zip(review.fit.contrasts, answer.estimates, strict=True)):
        figures = (
            scale.cell(answer, review.crude[which] if both else own, unit=False),
            scale.cell(answer, own, unit=False) if both else "",
            words.p_number(own.p) if math.isfinite(own.p) else "",
        )
        variable, counts = variables[contrast.variable], ["", ""]
        if variable.groups and not (contrast.within or contrast.period_end):
            results = seen.by_group(variable)
            counts = ["; ".join(filter(None, results[at].cells)) for at in (contrast.high, contrast.low)]
        yield (
            title if is_one_comparison else INDENT + words.capital(contrast.title),
            *counts,
            words.capital(effect_name(answer)) + (f", {answer.unit}" if answer.unit else ""),
            *(WITHHELD if figure and which in withheld else figure for figure in figures),
        )


def _note(each: Reported) -> str:
    review = each.review
    who = f" ({population(review)})" if population(review) else ""
    adjusted = f", adjusted for {adjustment(review)}" if adjustment(review) else ""
    model = f"{method_title(review.answer)} in {HeadCount(review).tally(review.cohort.used)}{who}{adjusted}"
    compared = [variable for name, variable in review.fit.design.variables.items() if name in review.answer.exposures]
    return sentences(f"{each.name}: {model}.", unrecorded_note(review, compared))
