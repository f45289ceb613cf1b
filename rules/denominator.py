"""A count that does not grow in proportion to its time at risk, or to another denominator.

A rate takes twice the time to bring twice the events. That fails where events come early, where the sickest leave
first, or where the column is no length of time, as an age is not. The answer is then biased if the groups' denominators
differ. The refit lets the count follow any power of the denominator. Follow-up may itself depend on the exposure, so
the refit is no better answer, and this is never an alarm. In a table, the denominator can follow a variable such as
age so closely that it stands in for a missing curve, so any curve that was seen is allowed for first.

Sources:
- R's help page stats::offset. An offset is a term whose coefficient is taken to be 1, and is not estimated.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Earlier, Finding, Level
from modelreview.advice.remedies import NO_CHANGE, compared
from modelreview.checks.denominator import Denominator

TOPIC = "dispersion"
TITLE = "Counts in proportion to their denominator"
SYMPTOM = True


def advise(denominator: Denominator, answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    assert answer.plan.time
    label, p = "the length of follow-up" if answer.plan.start else answer.label(answer.plan.time), denominator.test.p
    details = (f"Score test of the log of {label}, beside the offset: {words.p_value(p)}.",)
    if p >= WEAK:
        yield Finding(Level.CLEAR, TITLE, f"The rate does not visibly depend on {label}.", details=details)
        return
    curves = (finding for finding in earlier.findings if finding.topic == "curvature" and finding.level.is_raised)
    bent = [name for finding in curves for name in finding.variables]
    if bent and not denominator.beside_curves(bent).p < WEAK:
        saw = f"With a curve for {answer.labels(bent)}, the rate does not visibly depend on {label}."
        yield Finding(Level.CLEAR, TITLE, saw, details=details)
        return
    refit = denominator.freed(label)
    doubted = refit if answer.shifts(refit) else None
    yield Finding(
        Level.NOTE,
        f"The count {'does' if p < STRONG else 'may'} not grow in proportion to {label}",
        f"The model assumes that doubling {label} doubles the count. Here the rate itself changes with it.",
        answer.says(refit, None if p < STRONG else Level.NOTE)
        if doubted
        else f"Not the estimate. {answer.change(refit)}",
        f"Check that {label} is the right denominator, and report the result both ways." if doubted else NO_CHANGE,
        f"The rate varied with {label}.{compared(answer, refit, 'Allowing for that')}",
        details=details,
        variables=(answer.plan.time,),
        refits=(refit,),
        doubted=doubted,
        p=p,
    )
