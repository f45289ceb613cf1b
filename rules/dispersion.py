"""Counts that vary more, or less, than the model assumes.

Poisson regression takes the variance to equal the mean. Patients usually differ more than that, and the interval
is then too narrow by the square root of the dispersion. It is refitted with quasi-Poisson errors and as a negative
binomial model. If either widens the interval or shifts the estimate, the verdict is provisional whatever the test says.

Sources:
- Gelman A, Hill J (2007). Data Analysis Using Regression and Multilevel/Hierarchical Models. Cambridge University
  Press, as summarised in R's help page performance::check_overdispersion. The dispersion ratio and its test; that
  page suggests the negative binomial model as a remedy.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.remedies import NO_CHANGE, ROBUST_ERRORS, compared, robust_errors_disagree
from modelreview.checks.dispersion import Dispersion
from modelreview.estimators.negative_binomial import NegativeBinomial
from modelreview.model.variations import WithEstimator

TOPIC = "dispersion"
TITLE = "Variation of the counts"
SYMPTOM = True

ROBUST_AGREES = 1.05  # for an alarm, robust errors too must be this many times the planned ones
ENOUGH_TO_SEE = 10  # residual degrees of freedom; with fewer, seeing no extra variation says nothing

IN_A_TABLE = (
    "In a table of groups, an effect that differs between them looks just like this, so first look at the effect in "
    "each. If they are alike, the interval is what needs mending."
)
NEGATIVE_BINOMIAL = Remedy(
    "Use negative binomial regression", "used negative binomial regression", {"family": "negbin", "errors": "classical"}
)
QUASI = Remedy("Use quasi-Poisson errors", "used quasi-Poisson standard errors", {"errors": "quasi"})


def advise(dispersion: Dispersion, answer: Answer) -> Iterator[Finding]:
    fit, over = answer.fit, dispersion.ratio > 1
    main = dispersion.quasi or dispersion.robust
    allowed_for = fit.uses_sandwich or fit.errors == "quasi"
    refits = tuple(filter(None, [None if allowed_for else main, dispersion.overdispersed]))
    saw = f"The counts vary {words.number(dispersion.ratio)} times as much as the model assumes."
    root = f" Its root, {words.number(dispersion.error_factor)}, is the factor on the standard errors."
    details = (
        f"Pearson chi-square over its degrees of freedom: {words.number(dispersion.ratio)} "
        f"({words.p_value(dispersion.p)})." + ("" if fit.uses_sandwich else root),
    )
    doubted = None if allowed_for else next(filter(None, map(answer.in_doubt, refits)), None)
    if dispersion.is_yes_no and answer.plan.time and not allowed_for:
        saw = "Each row has one event or none, so the spread of the counts cannot be judged."
        if answer.matters(main):
            yield robust_errors_disagree(saw, main, answer)
        else:
            yield Finding(Level.CLEAR, TITLE, saw, answer.says(main, Level.CLEAR), refits=refits)
        return
    if doubted and not dispersion.quasi and not (over and dispersion.p < STRONG):
        yield replace(robust_errors_disagree(saw, main, answer), details=details, chart="counts")
        return
    is_small_table = answer.plan.row_is == "group" and fit.residual_df < ENOUGH_TO_SEE
    if allowed_for and is_small_table and over and dispersion.p < WEAK:
        yield Finding(
            Level.NOTE,
            "The groups vary more than the model explains",
            f"{saw} Your errors take that for noise.",
            "It may. In so small a table, an effect that differs between the groups looks just like this.",
            "Go back to classical errors to see the effect in each group. If it differs, report each.",
            "The counts varied more than the model explained, which may be because the effect differed between groups.",
            details=details,
            refits=refits,
            chart="counts",
            doubt="The effect may differ between them, which your errors would hide.",
        )
        return
    level = Level.CLEAR if allowed_for else answer.grade(dispersion.p, main, Level.FIX if over else Level.CHECK)
    if doubted and not level.is_alarm:
        level, main = Level.NOTE, doubted
    # Pearson's statistic can be carried by a few rows with tiny expected counts, which robust errors see through.
    if level.is_alarm and over and answer.error_factor(dispersion.robust) < ROBUST_AGREES:
        level, refits = Level.NOTE, (*refits, dispersion.robust)
    # A negative binomial model has fitted its own dispersion, and the test is then only a rough guide.
    if level is Level.CLEAR or (level is Level.NOTE and not dispersion.quasi and not answer.matters(main)):
        if fit.residual_df < ENOUGH_TO_SEE and not allowed_for:
            yield Finding(Level.UNCHECKED, TITLE, "There are too few rows to judge how much the counts vary.")
            return
        saw += " Your standard errors already allow for that." if allowed_for else " That leaves the interval as it is."
        yield Finding(Level.CLEAR, TITLE, saw, details=details, refits=refits, chart="counts", allowed_for=allowed_for)
        return
    changes = answer.says(main, level)
    if level.is_alarm and dispersion.quasi:
        factor = dispersion.error_factor if over else 1 / dispersion.error_factor
        yes = f"Yes. The interval is {words.number(factor, 2)} times too {'narrow' if over else 'wide'}."
        changes = answer.says(main, level, yes=yes)
    remedies: tuple[Remedy, ...]
    if doubted and dispersion.quasi and dispersion.overdispersed and not answer.in_doubt(dispersion.overdispersed):
        do, remedies = "Keep the estimate, and use quasi-Poisson errors.", (QUASI,)
    elif (over or doubted) and dispersion.quasi:
        do, remedies = (
            "Use negative binomial regression, or keep the estimate and use quasi-Poisson errors.",
            (NEGATIVE_BINOMIAL, QUASI),
        )
    else:
        do, remedies = "Use robust errors, which assume nothing about the variance.", (ROBUST_ERRORS,)
    if over and answer.plan.row_is == "group" and answer.plan.exposures and answer.plan.covariates:
        do = f"{IN_A_TABLE} {do}"
    yield Finding(
        level,
        f"The counts {'vary' if dispersion.p < STRONG else 'may vary'} {'more' if over else 'less'} than the model "
        "allows",
        f"{saw} This is called {'over' if over else 'under'}dispersion.",
        changes,
        do if level.is_alarm or doubted else f"{NO_CHANGE} Mention the check.",
        f"The dispersion statistic was {words.number(dispersion.ratio)}. {main.label}, {answer.reported(main)}.",
        limitation=f"The counts were {'over' if over else 'under'}dispersed (dispersion statistic "
        f"{words.number(dispersion.ratio)}), so the confidence intervals are probably too "
        f"{'narrow' if answer.error_factor(main) > 1 else 'wide'}." + compared(answer, main, main.label),
        details=details,
        variables=(answer.plan.outcome,),
        refits=refits,
        remedies=remedies if dispersion.p < STRONG or doubted else (),
        chart="counts",
        hides_errors=dispersion.p < STRONG or bool(doubted),
        doubted=None if level.is_alarm else doubted,
        resolved=WithEstimator(NegativeBinomial()) if level.is_alarm and over else None,
        p=dispersion.p,
    )
