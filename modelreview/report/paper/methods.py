"""The methods, made only from what was done and what the user stated."""

import math
from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain

from modelreview import words
from modelreview.advice import Level
from modelreview.advice.finding import TOPICS
from modelreview.checks.matched_sets import SetCounts
from modelreview.model.conditional_likelihood import Matched
from modelreview.model.counted import from_counts
from modelreview.model.estimator import symmetric_intervals
from modelreview.model.outcome import Survival
from modelreview.model.planned import Aliases
from modelreview.model.unadjusted import borrows_dispersion
from modelreview.report.answer.estimates import adjusted_for, is_adjusted
from modelreview.report.answer.method import is_at_horizon, is_from_curves, method_title
from modelreview.report.answer.scale import event_name
from modelreview.report.checks import missing
from modelreview.report.checks.adjustment import selection
from modelreview.report.paper import software
from modelreview.report.paper.disclosure import withheld_estimates
from modelreview.report.paper.prose import named, paragraphs
from modelreview.report.paper.sensitivity import analyses
from modelreview.report.prediction import External, prediction_methods
from modelreview.report.presentation import Passage, presentations, written_in
from modelreview.report.study.decisions import decisions_in_methods, unknown_codes
from modelreview.report.view import View
from modelreview.reviewing import Review

DESIGNS = {
    "trial": "[Describe the trial: its design, setting, dates, eligibility, randomisation, blinding and sample size.]",
    "cohort": "[Describe the cohort: its setting, dates and eligibility, and how the study size was arrived at.]",
    "case_control": "This was a case-control study [say how, where and when cases and controls were chosen].",
    "matched": "This was a matched study [say how it was sampled, and what was matched on].",
    "survey": "[Describe the survey: its population, dates, sampling and response rate.]",
    None: "[Describe the design, the setting, the dates, who was eligible and how the study size was arrived at.]",
}
CASES_MATCHED = "This was a matched case-control study [say how each was chosen, and what was matched on]."


def methods(view: View, external: External | None) -> list[str]:
    return paragraphs(*method_sentences(view, external).values())


def method_sentences(view: View, external: External | None = None) -> dict[str, list[str]]:
    """Paragraph by paragraph."""
    review = view.review
    inference = _inference(review) if review.fit.contrasts else prediction_methods(view, external)
    had_a_choice = len(view.plan.predictors) > 1 or view.plan.selected_by_results or view.plan.arrows
    parts = {
        "study": _study(review),
        "model": chain(_question(review), _coding(review), selection(view) if had_a_choice else ()),
        "inference": chain(inference, written_in(Passage.METHODS, view)),
        "data": _data(view),
        "checks": _checking(view),
    }
    return {name: list(sentences) for name, sentences in parts.items()}


def _has_one_case_in_each_set(review: Review) -> bool:
    """Sets that were matched by their exposure, as in a cohort, would also have none or several."""
    cohort, outcome = review.cohort, review.fit.design.outcome
    if not (isinstance(outcome, Matched) and cohort.plan.picked_by_outcome):
        return False
    counts = review.evidence.get(SetCounts)
    return counts is not None and counts.most_events == 1 and counts.informative + counts.broken == counts.sets


def _study(review: Review) -> Iterator[str]:
    plan, answer = review.cohort.plan, review.answer
    yield CASES_MATCHED if _has_one_case_in_each_set(review) else DESIGNS[plan.sampling]
    if plan.sampling == "survey" and not plan.is_survey:
        yield "The analysis did not use the survey's weights."
    yield review.fit.design.outcome.methods(review.cohort)
    if plan.start and plan.time:
        yield f"Follow-up ran from {plan.time_origin or answer.label(plan.start)} to {answer.label(plan.time)}."
    elif answer.naming.denominator:
        yield f"The denominator of the rates was {answer.naming.denominator}."
    elif plan.time and not isinstance(review.fit.design.outcome, Survival):
        yield "Counts were related to the time for which each was observed."
    elif plan.time and (plan.time_origin or plan.time not in plan.derived):
        yield f"Time was counted from {plan.time_origin or '[say when follow-up began]'}."
    if answer.compares_randomised_arms:
        yield f"We compared {answer.naming.people} by their recorded group [confirm that this is as randomised]."


def _data(view: View) -> Iterator[str]:
    yield from unknown_codes(view.review.cohort)
    yield from missing.handling(view)
    yield from decisions_in_methods(view)


def _question(review: Review) -> Iterator[str]:
    plan, fit, answer = review.cohort.plan, review.fit, review.answer
    title, kept, outcome = method_title(answer), list(fit.design.variables), event_name(answer)
    if plan.purpose == "effect":
        covariates, exposures = adjusted_for(review), named(review, plan.exposures)
        adjusted = f"adjusted for {named(review, covariates)}" if covariates else "with no covariates"
        is_causal = answer.compares_randomised_arms
        subject = f"effect of {exposures} on" if is_causal else f"association of {exposures} with"
        yield f"We used {title} to estimate the {subject} {outcome}, {adjusted}."
    elif plan.purpose == "exploration":
        yield f"In an exploratory analysis, we used {title} to relate {outcome} to {named(review, kept)}."
        yield "No hypothesis was tested, and p-values were not corrected for multiple comparisons."
    else:
        yield f"We used {title} to develop a model that predicts {outcome} from {named(review, kept)}."
    aliases = review.evidence.get(Aliases) if plan.matched else None
    constant = {alias.variables for alias in aliases.found if alias.whole and not alias.partners} if aliases else set()
    if matched := [name for name in plan.predictors if name not in kept and (name,) in constant]:
        yield f"The matching allowed for {named(review, matched)}, which did not vary within any set."
    if dropped := [name for name in plan.predictors if name not in (*kept, *matched)]:
        yield f"We left out {named(review, dropped)}, which added no information to the other variables."
    if not (is_from_curves(answer) or answer.is_from_counts):
        yield from fit.estimator.methods(review.evidence.fit)


def _coding(review: Review) -> Iterator[str]:
    design = review.fit.design
    variables = list(design.variables.values())
    straight = [v.name for v in variables if v.is_continuous and not v.transform]
    if len(straight) > 2 and not any(variable.transform for variable in variables):
        yield "All continuous variables entered the model as linear terms."
    elif straight:
        yield f"{named(review, straight)} entered the model as {'linear terms' if straight[1:] else 'a linear term'}."
    if logged := [v.name for v in variables if v.transform == "log"]:
        yield f"{named(review, logged)} entered on a logarithmic scale."
    for variable in variables:
        if variable.transform == "quadratic":
            yield f"{variable.label} entered with its square."
        elif variable.transform == "spline" and variable.spread:
            places = (words.amount(at) if at == round(at) else words.number(at) for at in variable.spread.knots)
            knots = words.with_unit(words.listing(places), variable.column.unit)
            yield f"{variable.label} was modelled by a restricted cubic spline with knots at {knots}."
    in_sentence = review.cohort.naming.in_sentence
    if grouped := [
        f"{v.phrase} (reference: {in_sentence(v.name, v.show(v.reference))})" for v in variables if len(v.levels) > 2
    ]:
        yield f"{words.listing(grouped, len(grouped))} entered as categories."
    if products := [" × ".join(v.phrase for v in term.variables) for term in design.terms if len(term.variables) > 1]:
        noun = "interactions" if len(products) > 1 else "interaction"
        yield f"The model included the {noun} {words.listing(products, len(products))}."
    if any(design.variables[contrast.variable].transform for contrast in review.fit.contrasts):
        yield "For a variable that did not enter linearly, the estimate compares its upper quartile with its lower."
    if any(contrast.is_to_an_end for contrast in review.fit.contrasts):
        yield "On a curve, the 10th and 90th centiles were also compared with the median."


def _inference(review: Review) -> Iterator[str]:
    fit, effects = review.fit, review.answer.effect.plural
    if review.answer.is_from_counts:
        yield (
            f"Since a logistic model has no finite estimate here, we report the {review.answer.effect.name}, with "
            "Newcombe's hybrid score 95% confidence interval (CI)."
        )
        return
    if is_adjusted(review):
        effects = f"unadjusted and adjusted {effects}, from the same observations,"
    one = review.evidence.fit
    kind = symmetric_intervals(one.df) if review.cohort.plan.measure else fit.estimator.interval_methods(one)
    yield f"We report {effects} with {kind} 95% confidence intervals (CI) and two-sided p-values."
    # A model's own interval comes with a p-value, which spares the usual paper a slow import.
    may_be_counted = is_adjusted(review) and review.cohort.plan.measure and math.isnan(review.crude[0].p)
    if may_be_counted and review.crude == (from_counts(fit.design),):
        yield "The unadjusted difference is that of the counts, with Newcombe's interval."
    if (
        review.cohort.plan.measure
        and any(len(span) > 1 or len(term.names) > 1 for term, span in fit.design.spans)
        and not is_at_horizon(review.answer)
    ):
        yield f"Tests of the model's own terms were on the scale of the {fit.effect.name}."
    yield from fit.estimator.error_methods(one)
    if is_adjusted(review) and borrows_dispersion(review.evidence.analysis):
        yield "Unadjusted standard errors were multiplied by the same factor as the adjusted ones."


def _checking(view: View) -> Iterator[str]:
    review = view.review
    unchecked = {finding.topic for finding in review.findings if finding.level is Level.UNCHECKED}
    judged = {finding.topic for finding in review.findings if finding.level.is_raised or finding.topic not in unchecked}
    stated = [each for each in presentations() if each.clause and each.topic in judged]
    done = [each for each in stated if (evidence := review.evidence.get(each.evidence)) and each.applies(evidence)]
    if clauses := [each.clause for each in sorted(done, key=lambda each: TOPICS.index(each.topic))]:
        yield f"We examined {words.listing(clauses, len(clauses))}."
    if analyses(review) and not withheld_estimates(review):
        yield "Sensitivity analyses were set by the software, and not by a protocol; all are reported."
    used = words.listing(f"{name} {release}" for name, release in software.credited(review).items())
    yield f"Analyses were run in modelreview {version('modelreview')}, with {used}{view.see('software')}."
