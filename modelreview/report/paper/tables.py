"""The paper's tables of estimates and checks."""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Finding, Level
from modelreview.model.contrasts import Contrast
from modelreview.model.terms import Variable
from modelreview.report.answer import scale
from modelreview.report.answer.estimates import adjusted_for, is_adjusted
from modelreview.report.answer.method import is_at_horizon, method_title
from modelreview.report.answer.plain import period
from modelreview.report.blocks import INDENT, Grid
from modelreview.report.groups import group_name, unrecorded_note
from modelreview.report.paper.disclosure import withheld_estimates
from modelreview.report.paper.outcomes import Observed, ObservedRates, observed
from modelreview.report.paper.prose import effect_heading, named
from modelreview.report.paper.units import HeadCount
from modelreview.reviewing import Review
from modelreview.small_counts import WITHHELD, WITHHELD_NOTE


def overall_p(review: Review, name: str) -> float:
    """Of the Wald test that all of a variable's coefficients are 0. NaN where it has one, or is in an interaction."""
    spans = [span for term, span in review.fit.design.spans if name in term.names]
    is_testable = len(spans) == 1 and len(spans[0]) > 1 and not is_at_horizon(review.answer)
    return review.fit.joint_test(spans[0]).p if is_testable and not review.cohort.plan.periods else math.nan


def estimates(review: Review) -> Grid | None:
    answer, fit, plan = review.answer, review.fit, review.cohort.plan
    if not fit.contrasts:
        return None
    seen, both, withheld = observed(review), is_adjusted(review), withheld_estimates(review)
    variables = [fit.design.variables[name] for name in dict.fromkeys(c.variable for c in fit.contrasts)]
    rows = tuple(row for variable in variables for row in _rows(review, seen, variable, withheld))
    kinds = ["Unadjusted", "Adjusted"] if both else [""]
    headers = ("", *seen.headers, *(effect_heading(answer, kind) for kind in kinds), "p")
    notes = [f"{words.capital(method_title(answer))}, in {HeadCount(review).tally(review.cohort.used)}."]
    if both and plan.purpose == "effect":
        others = ["the other exposures"] if len(plan.exposures) > 1 else []
        if others := [*others, *map(answer.label, adjusted_for(review))]:
            notes.append(f"Adjusted for {words.listing(others, len(others))}.")
    elif both:
        notes.append("Each estimate is adjusted for all the other variables.")
    if plan.strata:
        notes.append(f"Stratified by {named(review, plan.strata)}.")
    if both:
        notes.append("The p-values are for the adjusted estimates.")
    if any(row[-1] and not any(row[1:-1]) for row in rows):
        notes.append("The p-value beside a variable's name tests all of its groups together.")
    for curved in (variable for variable in variables if variable.is_curved):
        p = math.nan if withheld else overall_p(review, curved.name)
        whole = f" ({words.p_value(p)} for the whole curve)" if math.isfinite(p) else ""
        notes.append(f"For {curved.phrase}, each estimate compares just two points on a curve{whole}.")
    notes.append(unrecorded_note(review, variables))
    if any(WITHHELD in row for row in rows):
        notes.append(WITHHELD_NOTE)
    caption = words.capital(scale.event_name(answer))
    caption += f" by {answer.labels(plan.exposures)}" if plan.purpose == "effect" else " by each variable"
    caption += f", with {answer.effect.plural}"
    return Grid(caption, headers, rows, " ".join(filter(None, [*notes, seen.note, "CI, confidence interval."])))


def _rows(review: Review, seen: Observed, variable: Variable, withheld: set[int]) -> Iterator[tuple[str, ...]]:
    """Once for each period. Their counts would give away any that the totals withhold, and so are then left out."""
    own = {which: c for which, c in enumerate(review.fit.contrasts) if c.variable == variable.name}
    for end in dict.fromkeys(contrast.period_end for contrast in own.values()):
        part = {which: c for which, c in own.items() if c.period_end == end}
        if end is None or not isinstance(seen, ObservedRates):
            yield from _compared(review, seen, variable, part, withheld)
            continue
        rows = _compared(review, seen.in_period(end), variable, part, withheld)
        blank, rest = ("",) * len(seen.headers), 1 + len(seen.headers)
        yield from ((row[0], *blank, *row[rest:]) if review.cohort.plan.suppress_below else row for row in rows)


def _compared(
    review: Review, seen: Observed, variable: Variable, own: dict[int, Contrast], withheld: set[int]
) -> Iterator[tuple[str, ...]]:
    answer, blank = review.answer, ("",) * len(seen.headers)
    kinds = [review.crude, answer.estimates] if is_adjusted(review) else [answer.estimates]

    def figures(which: int) -> tuple[str, ...]:
        if which in withheld:
            return (WITHHELD,) * (len(kinds) + 1)
        cells, p = (scale.cell(answer, kind[which], unit=False) for kind in kinds), answer.estimates[which].p
        return *cells, "" if math.isnan(p) else words.p_number(p)

    if not variable.groups and (len(own) > 1 or any(c.within for c in own.values())):  # the counts are everyone's
        yield words.capital(variable.label), *seen.overall().cells, *("",) * (len(kinds) + 1)
        yield from ((INDENT + words.capital(c.versus), *blank, *figures(which)) for which, c in own.items())
        return
    if not variable.groups:
        yield from ((words.capital(c.phrase), *seen.overall().cells, *figures(which)) for which, c in own.items())
        return
    p, nothing = math.nan if withheld & own.keys() else overall_p(review, variable.name), ("",) * len(kinds)
    title = ", ".join(filter(None, [variable.label, period(answer, next(iter(own.values())))]))
    yield words.capital(title), *blank, *nothing, words.p_number(p) if math.isfinite(p) else ""
    is_plain = len(own) == len(variable.groups) - 1 and not any(c.within for c in own.values())
    beside = {c.high: figures(which) for which, c in own.items() if is_plain}
    reference = (*["Reference"] * len(kinds), "") if is_plain else (*nothing, "")
    for at, result in seen.by_group(variable).items():
        name = group_name(answer.naming, variable, at, under_name=True)
        yield INDENT + words.capital(name), *result.cells, *beside.get(at, reference)
    if not is_plain:
        yield from ((INDENT + words.capital(c.versus), *blank, *figures(which)) for which, c in own.items())


def covariates(review: Review) -> Grid | None:
    answer, fit = review.answer.of_coefficients, review.fit
    contrasts = fit.design.contrasts(adjusted_for(review))
    if review.cohort.plan.purpose != "effect" or not contrasts:
        return None
    pairs, seen = zip(contrasts, fit.estimates(contrasts), strict=True), observed(review)
    rows = tuple(
        (words.capital(c.phrase), WITHHELD if seen.is_betrayed_by(c) else scale.cell(answer, estimate, unit=False))
        for c, estimate in pairs
    )
    note = "Given for completeness. The model was built for the exposure, so these are not the covariates' own effects."
    overlapping = [name for card in review.cards if card.topic == "collinearity" for name in card.variables]
    if unstable := [name for name in adjusted_for(review) if name in overlapping]:
        note += f" Because of collinearity, the estimates for {named(review, unstable)} cannot be read one at a time."
    if any(WITHHELD in row for row in rows):
        note += f" {WITHHELD_NOTE}"
    headers = ("Covariate", effect_heading(answer))
    return Grid("The covariates in the adjusted model", headers, rows, note)


def _status(finding: Finding) -> str:
    if finding.part_of:
        return f"Part of “{finding.part_of.title}”"
    return "Noted" if finding.level is Level.NOTE and not finding.declared else finding.status


def checks(review: Review) -> Grid:
    raised = {card.rule for card in review.cards}
    rows = tuple(
        (f.topic.replace("_", " ").capitalize(), f.title, _status(f))
        for f in review.findings
        if not (f.level is Level.CLEAR and f.rule in raised)
    )
    note = "“Nothing detected” means that the fault was looked for, and is no proof that it is absent."
    marked = " (exploratory)" if review.cohort.plan.purpose == "exploration" else ""
    return Grid(f"Every check, gravest first{marked}", ("Topic", "Check or finding", "Status"), rows, note)
