"""A group of the exposure with very few events, or very few patients without one.

However large the study, the comparison then rests on those few. The ratio tends to be exaggerated, and its usual
interval is unreliable. Where Firth's method applies, it is the refit. A standardised risk is not mended by that, since
the method pulls the risks together. So its verdict is not green, and a risk difference is also given from the counts,
with Newcombe's interval. Where that is the answer itself, this rule is silent. For a risk by some time, only the events
until then count.

Sources:
- Heinze G, Schemper M (2002). A solution to the problem of separation in logistic regression. Statistics in Medicine
  21:2409-2419, as summarised in R's help pages for logistf. Firth's method, with profile intervals.
- statsmodels' help page for confint_proportions_2indep. Newcombe's interval is its default for a difference.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import FIRTH, compared
from modelreview.checks.sample_size import Arm, SampleSize
from modelreview.cohort.sizes import noun_of
from modelreview.model.counted import from_counts
from modelreview.model.horizons import moment

TOPIC = "sample_size"
TITLE = "Events in each group"

SPARSE = 5  # fewer events than this in a group is a note, and an alarm if the refit moves the estimate
VERY_SPARSE = 3  # fewer than this is an alarm by itself, unless Firth's method is in use


def advise(size: SampleSize, answer: Answer) -> Iterator[Finding]:
    if answer.is_from_counts:  # its interval holds with so few
        return
    # For a ratio, a group with none at all is separation. A group with few rows is a rare category.
    arms = [arm for arm in size.arms if arm.counted != "row" and (size.is_grouped or arm.size >= SPARSE)]
    sparse = [arm for arm in arms if arm.count < SPARSE]
    if sparse and answer.plan.measure and any(estimate.exists for estimate in answer.estimates):
        yield _of_risks(min(sparse, key=lambda arm: arm.count), size, answer)
    elif answer.fit.contrasts and (with_some := [arm for arm in sparse if arm.count]):
        yield _of_a_ratio(min(sparse if answer.plan.penalty else with_some, key=lambda arm: arm.count), size, answer)


def _described(arm: Arm, answer: Answer) -> Finding:
    label, horizon = answer.label(arm.variable), answer.plan.measure and answer.plan.horizon
    by = f" by {moment(answer.naming, horizon)}" if horizon else ""
    few = f"only {words.count(arm.count, arm.counted)}" if arm.count else f"no {arm.counted}s"
    published = f"very few {arm.counted}s" if answer.cohort.counts.hides(arm.count) else few
    return Finding(
        Level.NOTE,
        f"One group of {label} has {'very few' if arm.count else 'no'} {arm.counted}s{by}",
        f"Where {label} is {arm.level} ({words.count(arm.size, noun_of(answer.plan))}), the data hold {few}{by}.",
        paper=f"One group of {label} had {published}{by}",
        variables=(arm.variable,),
    )


def _of_risks(arm: Arm, size: SampleSize, answer: Answer) -> Finding:
    finding = _described(arm, answer)
    counted = from_counts(answer.fit.design) if len(answer.estimates) == 1 else None
    doubt = f"With so few, the usual interval of a {answer.effect.name} may be too narrow."
    plain = (
        f" From the counts alone, with Newcombe's interval, the difference was {answer.full(counted)}."
        if counted
        else ""
    )
    is_hidden = answer.cohort.counts.hides(*(each.count for each in size.arms))
    paper = f"{finding.paper}, so the confidence interval may be too narrow.{'' if is_hidden else plain}"
    return replace(
        finding,
        level=Level.CHECK if arm.count < VERY_SPARSE and not answer.plan.penalty else Level.NOTE,
        changes=f"It could. {doubt}{plain}",
        do="Report the raw counts" + (", and that interval beside your own" if counted else "") + ". Do not rely on p.",
        paper=paper,
        limitation=paper,
        doubt=doubt,
    )


def _of_a_ratio(arm: Arm, size: SampleSize, answer: Answer) -> Finding:
    finding, refit = _described(arm, answer), size.bias_reduced()
    grave = (refit is not None and answer.shifts(refit)) or (arm.count < VERY_SPARSE and not answer.plan.penalty)
    changes = f"{'Yes' if grave else 'A little'}. One more or fewer would visibly change the {answer.effect.name}."
    paper = f"{finding.paper}, so its estimate is imprecise and may be exaggerated."
    return replace(
        finding,
        level=Level.CHECK if grave else Level.NOTE,
        changes=f"{changes} {answer.change(refit)}" if refit and not refit.failure else changes,
        do="Report the raw counts, and stress the interval over the estimate."
        + (" Firth's method gives a more reliable one." if refit else ""),
        paper=paper,
        limitation=paper + compared(answer, refit, "With Firth's penalised likelihood"),
        refits=(refit,) if refit else (),
        remedies=(FIRTH,) if refit else (),
    )
