"""What a mixed model or GEE takes on trust.

A random intercept gives each patient or centre a level of its own, and nothing more. Where they also have their own
slopes or their own effects, where visits close in time are more alike, or where a centre's patients have several
rows, its interval can be too narrow; the refit uses the jackknife over clusters.
GEE's errors allow for that already. Both models blend comparisons within clusters
with comparisons between them. Where the two disagree, something about the clusters confounds the second; the refit
adds each cluster's mean exposure, and that of its products with other variables, which leaves only the first.
Short of an alarm, a disagreement that shifts the answer
keeps the verdict provisional.

Sources:
- R's help page sandwich::vcovJK. Jackknife intervals cover better than other robust ones.
- R's help page datawizard::demean. A predictor's mean in each group separates its effects within and between groups.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.remedies import ROBUST_ERRORS, compared
from modelreview.checks.correlation import Likeness, WithinClusters
from modelreview.model.analysis import Refit
from modelreview.model.design import ID_LIKE_LEVELS, ID_LIKE_ROWS_PER_LEVEL
from modelreview.model.outcome import Binary
from modelreview.model.variations import WithErrors

TOPIC = "independence"
TITLE = "Comparisons within and between clusters"
SYMPTOM = True

ROWS_FOR_OWN_ODDS = 50  # in a cluster, on average; with fewer, a coefficient for each exaggerates an odds ratio


def advise(likeness: Likeness, answer: Answer) -> Iterator[Finding]:
    name = answer.plan.cluster
    assert name
    is_nested = answer.plan.patient not in (None, name) and answer.fit.design.patients is not None
    if likeness.excess_variation_p < STRONG or (is_nested and not answer.fit.uses_sandwich):
        yield from _too_narrow(likeness, name, is_nested, answer)
    for exposure, p in likeness.between_p.items():
        saw = f"{answer.label(exposure)} varies within each {answer.naming.cluster}, and from one to the next."
        if p < WEAK or (p >= WEAK and _rules_out_the_answer(likeness.within_only(exposure), answer)):
            yield _disagree(likeness, exposure, name, answer)
        elif p >= WEAK:
            yield Finding(Level.CLEAR, TITLE, f"{saw} The two comparisons do not visibly disagree.")
        else:
            yield Finding(Level.UNCHECKED, TITLE, f"{saw} There are too few clusters to compare the two.")


def _rules_out_the_answer(within: Refit, answer: Answer) -> bool:
    """With robust errors the test has little power, and this can be so though it is quiet."""
    pairs = ((within.planned[which], within.estimates[which]) for which in answer.shifted(within))
    return any(old.estimate < new.ci_low or old.estimate > new.ci_high for old, new in pairs)


def _too_narrow(likeness: Likeness, name: str, is_nested: bool, answer: Answer) -> Iterator[Finding]:
    refit, label = answer.analysis.with_robust_errors(), answer.naming.cluster
    if refit.failure or not (answer.matters(refit) and answer.error_factor(refit) > 1):
        return
    more = "They seem to differ in more than that: in how they change, in how they respond, or in how much they vary."
    if is_nested:
        more = f"It takes the rows of one patient to be no more alike than any others in their {label}."
    yield Finding(
        Level.FIX,
        f"The answer varies more from {label} to {label} than the model allows",
        f"The model lets each {label} have a higher or lower level of {answer.outcome}, and nothing more. {more}",
        answer.says(refit),
        f"Use robust errors. They keep the estimate, and assume nothing about the rows of one {label}.",
        f"With robust standard errors, {answer.reported(refit)}.",
        limitation=f"A random intercept did not capture all the variation from {label} to {label}, so the confidence "
        "interval may be too narrow." + compared(answer, refit, "With robust standard errors"),
        details=(
            f"The clusters' pulls on the answer, against the model's: {words.p_value(likeness.excess_variation_p)}.",
        ),
        variables=(name,),
        refits=(refit,),
        remedies=(ROBUST_ERRORS,),
        chart="clusters",
        hides_errors=True,
        resolved=WithErrors("robust"),
    )


def _disagree(likeness: Likeness, exposure: str, name: str, answer: Answer) -> Finding:
    label, refit, p = answer.naming.cluster, likeness.within_only(exposure), likeness.between_p[exposure]
    level = answer.grade(p, refit) if answer.shifts(refit) or refit.failure else Level.NOTE
    remedies = _own_levels(likeness, name, answer)
    do = (
        f"Adjust for {label} itself, which is another way to make it"
        if remedies
        else f"Adjust for what differs from one {label} to the next"
    )
    return Finding(
        level,
        f"The effect of {answer.label(exposure)} is not the same within each {label} as between them",
        f"Your answer blends two comparisons: of rows that share a {label}, and of one {label} with another. They "
        f"disagree, as they do when something about the {label} affects both {answer.label(exposure)} and "
        f"{answer.outcome}.",
        answer.says(refit, level),
        f"The comparison within each {label} is safe from that. {do}, or report both results.",
        compared(answer, refit, f"From comparisons within each {label} alone").strip(),
        limitation=f"The association differed within each {label} and between them, so it may be confounded by what "
        "sets them apart." + compared(answer, refit, f"From comparisons within each {label} alone"),
        details=(f"Test of each cluster's mean exposure, added to the model: {words.p_value(p)}.",),
        variables=(exposure, name),
        refits=(refit,),
        remedies=remedies,
        doubted=refit if answer.shifts(refit) and not level.is_alarm else None,
        resolved=WithinClusters(exposure) if level.is_alarm else None,
        p=p,
    )


def _own_levels(likeness: Likeness, name: str, answer: Answer) -> tuple[Remedy, ...]:
    plan, design = answer.plan, answer.fit.design
    is_biased = isinstance(design.outcome, Binary) and design.size < ROWS_FOR_OWN_ODDS * likeness.clusters
    has_room = likeness.clusters + answer.fit.rank <= answer.fit.estimator.most_coefficients
    is_id_like = likeness.clusters > ID_LIKE_LEVELS and design.size < ID_LIKE_ROWS_PER_LEVEL * likeness.clusters
    if is_biased or is_id_like or not has_room:
        return ()
    fields = {
        "covariates": (name, *plan.covariates),
        "categorical": (*plan.categorical, name),
        "correlation": "independent",
    }
    label = answer.naming.cluster
    return (Remedy(f"Adjust for {label} itself", f"adjusted for {label} as a fixed effect", fields),)
