"""Predicted risks that do not match the observed ones.

A model is calibrated on average in its own data by construction, so a quiet test proves little. A loud one means
that a curve or an interaction is missing. For prediction that is a fault in itself. For an effect it matters
only if the answer moves when the numeric covariates are given curves.

There are two tests: of a smooth calibration curve, and Hosmer and Lemeshow's, which reviewers still ask for. Passing
them is never reported as proof, and failing them is no alarm unless the mismatch is large or moves the answer.

Sources:
- Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW (2019). Calibration: the Achilles heel of
  predictive analytics. BMC Medicine 17:230. Poorly calibrated risks mislead clinical decisions. They advise a
  calibration curve, and advise against the Hosmer-Lemeshow test.
- Steyerberg EW, Vickers AJ, Cook NR, Gerds T, Gonen M, Obuchowski N, Pencina MJ, Kattan MW (2010). Assessing the
  performance of prediction models: a framework for traditional and novel measures. Epidemiology 21:128-138.
  Calibration compares predicted with observed risk, by the Hosmer-Lemeshow test among others.
"""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Earlier, Finding, Level
from modelreview.advice.remedies import compared
from modelreview.checks.calibration import Calibration
from modelreview.errors import CannotCheck
from modelreview.model.variations import Curved

TOPIC = "calibration"
TITLE = "Predicted against observed risk"
SYMPTOM = True

LARGE_ERROR = 0.02  # mean gap between observed and predicted risk that is an alarm in a prediction model
ENOUGH_TO_SEE = 20  # events; with fewer, seeing no mismatch says nothing


def advise(calibration: Calibration, answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    if calibration.is_saturated:  # each kind of patient is given its own observed risk, so nothing is assumed
        return
    if math.isnan(calibration.p):
        raise CannotCheck("the model predicts too few different risks, or has too few clusters, for a test")
    named = {"Hosmer-Lemeshow test": calibration.hosmer_lemeshow, "test of a smooth curve": calibration.curve}
    tests = {name: test.p for name, test in named.items() if not math.isnan(test.p)}
    details = (
        *(f"{words.capital(name)}: {words.p_value(p)}." for name, p in tests.items()),
        *([f"The smaller, allowing for two tests: {words.p_value(calibration.p)}."] if len(tests) > 1 else []),
        f"Binned residuals: {calibration.bins_outside} of {calibration.bins} outside their 95% limits.",
    )
    is_picked = answer.plan.picked_by_outcome
    saw = _seen(calibration, answer.naming.risk)
    if calibration.p >= WEAK:
        if answer.fit.design.outcome.effective_size[0] < ENOUGH_TO_SEE:
            raise CannotCheck("there are too few events to compare observed with predicted risks")
        saw += " That is no proof of calibration, least of all on the model's own data."
        yield Finding(
            Level.CLEAR,
            "The fit to cases and controls" if is_picked else TITLE,
            saw,
            details=details,
            chart="calibration",
        )
        return
    curves = [(r, v) for f in earlier.findings for r in f.refits for v in r.variations if isinstance(v, Curved)]
    refit = max(curves, key=lambda pair: len(pair[1].names))[0] if curves else None
    if not answer.fit.contrasts:
        level = Level.CHECK if calibration.p < STRONG and calibration.mean_error >= LARGE_ERROR else Level.NOTE
        changes = (
            "Yes. Some patients would be told a risk that is too high or too low."
            if level.is_alarm
            else "It may. The mismatch is small or uncertain, but some risks could be too high or too low."
        )
    elif refit:
        can_bias = answer.shifts(refit) and not answer.plan.is_trial
        level = answer.grade(calibration.p, refit) if can_bias else Level.NOTE
        changes = answer.says(refit, level)
    else:
        level, changes = Level.NOTE, "We cannot say. With no number to curve, an interaction may be missing."
    results = {f"the {name} ({words.p_value(p)})": p < WEAK for name, p in tests.items()}
    seen_by, missed_by = ([result for result, saw_it in results.items() if saw_it == side] for side in (True, False))
    though = f", though not by {words.listing(missed_by)}" if missed_by else ""
    paper = f"The model showed some lack of fit by {words.listing(seen_by)}{though}."
    meanwhile = " Until then, do not quote this model's risks for single patients."
    if not (answer.fit.contrasts or level.is_alarm):
        meanwhile = " If none does, publish the calibration curve with the model."
    yield Finding(
        level,
        "The model does not quite fit the cases and controls"
        if is_picked
        else "Predicted risks do not quite match the observed ones",
        saw,
        changes,
        "If a curve or an interaction makes clinical sense, add it under the model's options in step 2."
        + ("" if is_picked else meanwhile),
        paper,
        limitation=paper
        + ("" if is_picked else " Its predicted risks may be too high or too low for some patients.")
        + compared(answer, refit, "When a curve was allowed"),
        details=details,
        chart="calibration",
    )


def _seen(calibration: Calibration, risk: str) -> str:
    """Each test speaks only for what it looked at: the groups, or the curve."""
    groups = (
        f"In {len(calibration.groups)} groups of similar patients, the observed and predicted {risk} differ by "
        f"{words.fixed(100 * calibration.mean_error, 1)} percentage points on average"
    )
    by_groups, by_curve = calibration.hosmer_lemeshow.p, calibration.curve.p
    if calibration.p >= WEAK and (by_groups < WEAK or by_curve < WEAK):
        return f"{groups}. One of our two tests is borderline, as happens by chance."
    if math.isnan(by_groups):
        groups += "."
    else:
        groups += ", more than chance would give." if by_groups < WEAK else ", which chance can explain."
    if by_curve < WEAK:
        return f"A smooth curve of observed against predicted {risk} bends more than chance would make it. {groups}"
    return groups
