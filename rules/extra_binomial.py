"""Groups whose risks differ by more than the model and chance explain.

Events out of a total are binomial only if the patients in a row are independent and share one risk. Litters, wards
and one patient's teeth seldom do, and the interval is then too narrow. A missing interaction looks the same. The refit
scales the errors by Pearson's dispersion. That statistic can be carried by a few rows that expect almost no events,
so an alarm also needs robust errors to be wider. Less variation than binomial is usual in a sparse table, and is safe.

Sources:
- R's help page stats::family. The quasibinomial family estimates the dispersion, where the binomial fixes it at one.
- R's help page sandwich::vcovHC. Errors that assume nothing about each row's variance.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level, Remedy
from modelreview.advice.grading import FAINT
from modelreview.advice.remedies import NO_CHANGE, ROBUST_ERRORS, compared, robust_errors_disagree
from modelreview.checks.groups import GroupVariation
from modelreview.errors import CannotCheck
from modelreview.model.variations import WithErrors

TOPIC = "dispersion"
TITLE = "Variation between the groups"
SYMPTOM = True

ROBUST_AGREES = 1.05  # for an alarm, robust errors too must be this many times the planned ones
ENOUGH_TO_SEE = 10  # residual degrees of freedom; with fewer, seeing no extra variation says nothing
ENOUGH_FOR_ROBUST = 30  # with fewer, robust errors are too unsteady to judge the others by

QUASI = Remedy("Allow for the extra variation", "used quasi-binomial standard errors", {"errors": "quasi"})


def advise(groups: GroupVariation, answer: Answer) -> Iterator[Finding]:
    fit, ratio = answer.fit, words.number(groups.ratio)
    saw = f"The groups' risks vary {ratio} times as much as the model and chance explain."
    details = (f"Pearson chi-square over its {groups.df:,} degrees of freedom: {ratio} ({words.p_value(groups.p)}).",)
    clear = Finding(Level.CLEAR, TITLE, saw, details=details, chart="groups")
    # One dispersion for all will not do if it grows with the size of the group.
    needs_robust = groups.p < FAINT and groups.df >= ENOUGH_FOR_ROBUST and not fit.uses_sandwich
    robust = (groups.robust,) if needs_robust else ()
    if fit.uses_sandwich or fit.errors == "quasi" or groups.p >= WEAK:
        if robust and answer.in_doubt(groups.robust):
            yield replace(robust_errors_disagree(saw, groups.robust, answer), details=details, chart="groups")
        elif fit.uses_sandwich or fit.errors == "quasi":
            yield replace(
                clear, saw=f"{saw} Your standard errors already allow for that.", refits=robust, allowed_for=True
            )
        elif groups.df < ENOUGH_TO_SEE:
            raise CannotCheck("there are too few rows to judge how much the groups vary")
        else:
            yield replace(clear, saw=f"{saw} That is no sign of extra variation.", refits=robust)
        return
    refit = groups.quasi or groups.robust
    is_borne_out = not robust or answer.error_factor(groups.robust) >= ROBUST_AGREES
    level = answer.grade(groups.p, refit, Level.FIX) if is_borne_out else Level.NOTE
    doubted = answer.in_doubt(refit) if is_borne_out and not level.is_alarm else None
    needs_remedy = bool(level.is_alarm or doubted)
    changes = answer.says(refit, level, yes="Yes. The interval is too narrow.")
    if not is_borne_out:
        changes = f"No. The excess comes from rows that say little about your answer. {answer.change(groups.robust)}"
    yield Finding(
        level,
        f"The groups {'vary' if groups.p < STRONG else 'may vary'} more than the model allows",
        f"{saw} Patients in one group may resemble each other, or a curve or an interaction may be missing.",
        changes,
        "Widen the interval to match the variation seen. The estimate stays as it is." if needs_remedy else NO_CHANGE,
        f"The dispersion statistic was {ratio}. {refit.label}, {answer.reported(refit)}.",
        limitation=f"There was extra-binomial variation (dispersion statistic {ratio}), so the confidence intervals "
        "are probably too narrow." + compared(answer, refit, refit.label),
        details=details,
        variables=(answer.plan.outcome,),
        refits=tuple(dict.fromkeys([refit, *robust])),
        remedies=_remedies(groups) if needs_remedy else (),
        chart="groups",
        hides_errors=needs_remedy,
        doubted=doubted,
        resolved=WithErrors("quasi" if groups.quasi else "robust") if level.is_alarm else None,
    )


def _remedies(groups: GroupVariation) -> tuple[Remedy, ...]:
    if not groups.quasi:
        return (ROBUST_ERRORS,)
    return (QUASI, ROBUST_ERRORS) if groups.df >= ENOUGH_FOR_ROBUST else (QUASI,)
