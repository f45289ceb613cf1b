"""Exposed and unexposed patients who are too unlike to compare.

The propensity is each patient's chance of the exposure, given the covariates. Where it is near 0 or 1, nobody in the
other group resembles the patient, and a regression fills the gap from its own assumptions. The alarm goes by the share
of patients who could have had either, whatever a refit shows, since no refit can check an extrapolation. Walker and
others ask for half before comparing two drugs. Ordinary cohorts often have less, so the limits here are lower.
A propensity model can miss a rule such as "never given without positive nodes", so each covariate's range is compared
too. If a quarter of patients lie beyond the other group's range, or in a category that it lacks, the model is
refitted without them.

Weighting by the propensity is the stress test. An odds or hazard ratio from weights describes the whole group and not
patients who are alike, and differs from the regression's even with no confounding, so it is shown but not graded.

Sources:
- Walker AM, Patrick AR, Lauer MS, et al. (2013). A tool for assessing the feasibility of comparative effectiveness
  research. Comparative Effectiveness Research 3:11-20. The preference score, and its range of 0.3 to 0.7.
- Li F, Morgan KL, Zaslavsky AM (2018). Balancing covariates via propensity score weighting. Journal of the American
  Statistical Association 113:390-400. Overlap weights.
- Austin PC, Stuart EA (2015). Moving towards best practice when using inverse probability of treatment weighting (IPTW)
  using the propensity score to estimate causal treatment effects in observational studies. Statistics in Medicine
  34:3661-3679. Check the balance of the weighted groups, by standardised differences.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import Answer, Finding, Level, Remedy
from modelreview.advice.grading import BEYOND_CHANCE, STRONG
from modelreview.advice.remedies import NO_CHANGE, compared
from modelreview.advice.weighting import POPULATION, WEIGHTS, compares_like_with_like
from modelreview.checks.positivity import Positivity, Unshared, error_of_gap, propensity_test
from modelreview.model.analysis import Analysis, Refit
from modelreview.model.variations import AdjustedBy, Curved, OnAnotherScale, WithoutRows
from modelreview.plan import Adjustment

TOPIC = "positivity"
TITLE = "Patients in both groups who are alike"

HARDLY = 0.2  # of patients in equipoise
THINLY = 0.35
IMBALANCED = 0.1  # a standardised difference
BADLY_IMBALANCED = 0.25
LITTLE_LEFT = 0.25  # of a group's size, as its effective size after weighting
PER_COEFFICIENT = 5  # patients in the smaller group, for each coefficient of the propensity model


def advise(positivity: Positivity, answer: Answer) -> Iterator[Finding]:
    yield _overlap(positivity, answer)
    if answer.plan.adjustment != "regression":
        yield _balance(positivity, answer)
        variables = answer.fit.design.variables.values()
        if straight := frozenset(v.name for v in variables if v.is_continuous and v.transform != "spline"):
            yield _shape(straight, answer)


def _variation(target: Adjustment, answer: Answer) -> AdjustedBy:
    mixes_scales = "regression" in (target, answer.plan.adjustment) and not compares_like_with_like(answer)
    return OnAnotherScale(target) if mixes_scales else AdjustedBy(target)


def _adjusted_by(target: Adjustment, answer: Answer) -> Refit:
    return answer.analysis.under(_variation(target, answer), label=f"Adjusting by {WEIGHTS[target]}")


def _has_extreme_weights(positivity: Positivity) -> bool:
    sizes = zip(positivity.effective_sizes("ipw"), positivity.sizes, strict=True)
    return any(effective < LITTLE_LEFT * size for effective, size in sizes)


def _overlap(positivity: Positivity, answer: Answer) -> Finding:
    plan, share = answer.plan, positivity.in_equipoise
    exposure, people = answer.label(plan.exposures[0]), answer.naming.people
    is_thin, is_mended = share < THINLY, plan.adjustment == "overlap"
    # Weights that would be an alarm in the main analysis make no fair stress test of a regression.
    is_unfit = plan.adjustment == "regression" and _has_extreme_weights(positivity)
    other: Adjustment = "overlap" if is_thin or is_unfit else "ipw"
    has_enough = min(positivity.sizes) >= PER_COEFFICIENT * positivity.coefficients
    refit = varied = None
    if positivity.can_weight and (is_thin or has_enough or plan.adjustment != "regression"):
        target: Adjustment = "regression" if plan.adjustment == other or is_mended else other
        varied = answer.analysis.tried(_variation(target, answer))
        refit = _adjusted_by(target, answer)
    saw = (
        f"Going by what you adjusted for, {words.percent(share)} of the {people} are of a kind that is well "
        f"represented in both groups of {exposure}."
    )
    finding = Finding(
        Level.CLEAR,
        TITLE,
        saw,
        details=("That is the share with a preference score between 0.3 and 0.7, averaged over the two groups.",),
        variables=plan.exposures,
        refits=(refit,) if refit else (),
        chart="propensity",
    )
    if not is_thin:
        card = _in_one_group_only(finding, positivity.unshared, answer) if positivity.unshared else finding
        if not card.doubted and refit and varied and not is_unfit and _is_beyond_chance(refit, varied, answer):
            return _disagreement(finding, refit, answer)
        return card
    is_alarm = share < HARDLY and not is_mended
    described = f"The groups of {exposure} overlapped little in their propensity scores"
    if is_mended:
        return replace(
            finding,
            level=Level.NOTE,
            title="The answer is for patients who could have been in either group",
            changes=f"It changes whom the answer is for. Your weights give the effect in {POPULATION['overlap']}.",
            do="Describe those patients, as the weighted columns of Table 1 do, and claim nothing about the others.",
            paper=f"{described}, so the estimate applies to {people} who could have been in either.",
        )
    remedy = Remedy(
        "Compare patients who could have had either", "adjusted by overlap weighting", {"adjustment": "overlap"}
    )
    do = f"Give the effect in {POPULATION['overlap']}, and say so. Or restrict the study to them, in step 4."
    if refit and refit.failure:
        do = "If a covariate is the exposure in another form, take it out. If not, declare that the groups differ."
    return replace(
        finding,
        level=Level.CHECK if is_alarm else Level.NOTE,
        title=f"The groups of {exposure} {'hardly overlap' if share < HARDLY else 'overlap only in part'}",
        saw=f"{saw} Few in the other group resemble the rest.",
        changes=_changes(refit, answer),
        do=do if is_alarm else f"{NO_CHANGE} Claim nothing about {people} who were nearly always in one group.",
        paper=f"{described}.{compared(answer, refit, 'With overlap weights')}",
        limitation=f"{described}, so the estimate rests partly on extrapolation."
        + compared(answer, refit, "With overlap weights"),
        remedies=(remedy,) if refit and not refit.failure else (),
    )


def _in_one_group_only(finding: Finding, end: Unshared, answer: Answer) -> Finding:
    design, people = answer.fit.design, answer.naming.people
    label, exposure = answer.label(end.variable), answer.label(answer.plan.exposures[0])
    share, limit = words.percent(end.beyond.mean()), design.variables[end.variable].show(end.limit)
    if end.side == "at":
        extreme, value, kept = f"{label} “{limit}”", f"“{limit}”", "categories"
    else:
        extreme = f"the {'lowest' if end.side == 'below' else 'highest'} {label}"
        value, kept = f"{end.side} {limit}", "range"
    without = WithoutRows(frozenset(design.rows[end.beyond].tolist()))
    refit = answer.analysis.under(without, label=f"Keeping only the {kept} of {label} that both groups share")
    is_doubt = not refit.failure and answer.shifts_beyond_chance(refit)
    # The limit may be one patient's value, so the paper does not give it.
    said = f"The {share} of {people} with {extreme} were all in one group of {exposure}."
    paper = said + compared(answer, refit, "Without them")
    return replace(
        finding,
        level=Level.NOTE,
        title=f"Only one group of {exposure} has {extreme}",
        saw=f"In {share} of the {people}, {label} is {value}. All of them are in one group of {exposure}.",
        changes=f"It changes whom the answer is for. {answer.change(refit)}"
        if not refit.failure
        else _changes(refit, answer),
        do=f"Claim nothing about those {people}. If they could not have been in the other group, restrict the study "
        "to the rest, in step 4.",
        paper=paper,
        limitation=paper,
        variables=(*finding.variables, end.variable),
        refits=(*finding.refits, refit),
        doubted=refit if is_doubt else None,
    )


def _is_beyond_chance(refit: Refit, varied: Analysis, answer: Answer) -> bool:
    if refit.is_of_a_part or answer.plan.adjustment == "overlap" or not answer.shifts(refit):
        return False
    gap = refit.estimates[0].estimate - refit.planned[0].estimate
    return abs(gap) > BEYOND_CHANCE * error_of_gap(answer.analysis, varied)


def _disagreement(finding: Finding, refit: Refit, answer: Answer) -> Finding:
    remedy = Remedy("Use weights", f"adjusted by {WEIGHTS['ipw']}", {"adjustment": "ipw"})
    return replace(
        finding,
        level=Level.NOTE,
        title="Weighting and regression disagree",
        saw="The two ways to adjust differ by more than chance. The effect may vary between patients, or one of the "
        "models may have the wrong shape.",
        changes=f"It could. {answer.change(refit)}",
        do=f"Report both. Weights give the effect in {POPULATION['ipw']}.",
        paper=compared(answer, refit, refit.label).strip(),
        remedies=(remedy,) if answer.plan.adjustment == "regression" else (),
        doubted=refit,
    )


def _changes(refit: Refit | None, answer: Answer) -> str:
    extrapolates = "For the rest, the answer is an extrapolation that the data cannot check."
    if not refit or refit.failure:
        return f"It may. {extrapolates}"
    said = f"It changes whom the answer is for. {extrapolates} {answer.change(refit)}"
    return f"{said} A weighted ratio is on another scale, so it can differ anyway." if refit.is_of_a_part else said


def _balance(positivity: Positivity, answer: Answer) -> Finding:
    weights = positivity.weights(answer.plan.adjustment)
    worst = max(weights.balance, key=lambda each: each.after)
    gap, label = words.fixed(worst.after, 2), answer.label(worst.variable)
    effective = words.listing(f"{size:,.0f}" for size in weights.effective_sizes)
    finding = Finding(
        Level.CLEAR,
        "Balance after weighting",
        f"After weighting, the largest standardised difference is {gap}, in {label}. The groups of "
        f"{positivity.sizes[0]:,} and {positivity.sizes[1]:,} then count for as much as {effective}.",
        variables=(worst.variable,),
        statistics={"weights": weights},
        chart="balance",
    )
    are_extreme = weights.target == "ipw" and _has_extreme_weights(positivity)
    if are_extreme or worst.after > IMBALANCED:
        is_alarm = are_extreme or worst.after > BADLY_IMBALANCED
        said = f"After weighting, the groups still differed in {label} (standardised difference {gap})."
        if are_extreme:
            said = f"Some weights were large, and the effective sizes of the groups were {effective}."
        finding = replace(
            finding,
            level=Level.CHECK if is_alarm else Level.NOTE,
            title="A few patients carry most of the weight" if are_extreme else f"The weights leave {label} unbalanced",
            paper=said,
            limitation=said,
        )
        if weights.target == "overlap":
            is_logged = answer.plan.transforms.get(worst.variable) == "log"
            return _beyond_overlap_weights(finding, worst.variable, answer) if is_logged else finding
        other = _adjusted_by("overlap", answer)
        return replace(
            finding,
            changes=answer.says(other, finding.level),
            do="Try overlap weights. They balance each covariate in the form that the model has, and none is large.",
            paper=said + compared(answer, other, "With overlap weights"),
            limitation=said + compared(answer, other, "With overlap weights"),
            refits=(other,),
            remedies=(Remedy("Use overlap weights", "adjusted by overlap weighting", {"adjustment": "overlap"}),),
            doubted=answer.in_doubt(other),
        )
    return finding


def _beyond_overlap_weights(finding: Finding, name: str, answer: Answer) -> Finding:
    """They balance each term of the propensity model exactly, so only a column that it holds as a logarithm is left."""
    label = answer.label(name)
    straight = {each: curve for each, curve in answer.plan.transforms.items() if each != name}
    return replace(
        finding,
        changes="It may. Part of the answer may be the effect of that difference.",
        do=f"The weights balance only its logarithm. To balance {label} itself, take it off the log scale.",
        remedies=(Remedy(f"Balance {label} itself", f"took {label} off the log scale", {"transforms": straight}),),
    )


def _shape(names: frozenset[str], answer: Answer) -> Finding:
    """Weights can balance a covariate's mean and leave its spread apart, so this is judged whatever the balance."""
    curved = answer.analysis.tried(Curved(names))
    refit = answer.analysis.under(Curved(names), label="Allowing curves in the propensity model")
    finding = Finding(Level.CLEAR, "Curves in the propensity model", answer.says(refit, Level.NOTE), refits=(refit,))
    if not curved:
        return replace(finding, level=Level.UNCHECKED)
    if not answer.shifts(refit):
        return finding
    p = propensity_test(answer.analysis, curved).p
    old, new = refit.planned[0], refit.estimates[0]
    # A curve that bears on the exposure alone moves the estimate too, but only by the noise that it adds.
    is_alarm = p < STRONG and (new.estimate - old.estimate) ** 2 > BEYOND_CHANCE**2 * abs(new.se**2 - old.se**2)
    level, labels = Level.CHECK if is_alarm else Level.NOTE, answer.labels(sorted(names))
    paper = compared(answer, refit, "With splines in the propensity model")
    return Finding(
        level,
        "The answer leans on straight lines in the propensity model",
        f"The weights assume that the chance of the exposure rises or falls steadily with {labels}. "
        + ("The data show that it does not." if p < STRONG else "It may not."),
        answer.says(refit, level),
        "Allow curves in the propensity model, or report both results.",
        paper.strip(),
        limitation=f"The propensity model did not allow for curves, which may have left confounding.{paper}",
        details=(f"Likelihood-ratio test of the curves: {words.p_value(p)}.",),
        variables=tuple(sorted(names)),
        refits=(refit,),
        remedies=(_curves(names, answer),),
        doubted=None if is_alarm else refit,
        p=p,
    )


def _curves(names: frozenset[str], answer: Answer) -> Remedy:
    curves = {name: answer.fit.design.variables[name].curved().transform for name in sorted(names)}
    summary = "allowed curves in the propensity model"
    return Remedy("Allow curves", summary, {"transforms": answer.plan.transforms | curves})
