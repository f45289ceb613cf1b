"""An exposure that changes during follow-up, once the model allows for that.

The stress tests are landmark analyses at the median wait and its quartiles: only those still at risk then, by their
exposure as it stood then. Whoever is exposed later counts as unexposed, so the ratio is expected to be nearer 1. One
raises a doubt only if it lies outside the range from the estimate to half of it, by more than chance. The start of the
exposure is also checked against the exposure's own column.

Sources:
- R's vignette survival::timedep (Therneau, Crowson and Atkinson). A covariate may not look into the future, and a
  change on the day of the event does not count for it.
- Suissa S (2007). Immortal time bias in observational studies of drug effects. Pharmacoepidemiology and Drug Safety
  16:241-249. Time before the exposure belongs to the unexposed.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.grading import BEYOND_CHANCE
from modelreview.advice.remedies import compared
from modelreview.checks.changing_exposure import AtLandmark, ChangingExposure, Starts
from modelreview.model.contrasts import Estimate
from modelreview.model.horizons import moment

TOPIC = "design"
TITLE = "An exposure that changes"

DILUTED = 0.5  # of the log hazard ratio; ignoring the later half of the changes should leave this much
LANDMARKS = ("median", "lower quartile of the", "upper quartile of the")


def advise(changing: ChangingExposure, answer: Answer) -> Iterator[Finding]:
    if changing.starts:
        yield from _starts(changing.starts, changing.exposure, answer)
    if changing.changed and not answer.plan.periods:  # a landmark would empty the early periods
        waits = zip(LANDMARKS, (changing.median_wait, *changing.quartile_waits), strict=True)
        found = [_landmark(changing, wait, which, answer) for which, wait in waits]
        shown = next((finding for finding in found if finding.doubted), found[0])
        others = (refit for finding in found for refit in finding.refits if not refit.failure)
        yield replace(shown, refits=tuple({refit.variations: refit for refit in (*shown.refits, *others)}.values()))


def _landmark(changing: ChangingExposure, wait: float, which: str, answer: Answer) -> Finding:
    landmark, label = float(f"{wait:.2g}"), answer.label(changing.exposure)
    when = moment(answer.naming, landmark)
    refit = answer.analysis.under(
        AtLandmark(changing.exposure, landmark), label=f"Using {label} as it stood at {when} (a landmark)"
    )
    saw = f"{label} changes during follow-up in {words.count(changing.changed, 'patient')}, and the model follows that."
    paper = compared(answer, refit, f"In a landmark analysis at {when}, about the {which} time to a change in {label}")
    if not paper:
        return Finding(Level.UNCHECKED, TITLE, saw, answer.says(refit), refits=(refit,))
    if not answer.shifts(refit):
        return Finding(Level.CLEAR, TITLE, f"{saw} {answer.change(refit)}", paper=paper.strip(), refits=(refit,))
    if not any(map(_is_beyond_dilution, refit.planned, refit.estimates)):
        return Finding(
            Level.NOTE,
            "A landmark analysis gives another figure",
            f"{saw} {answer.change(refit)}",
            "Not necessarily. A landmark counts later changes as none, which with chance may explain the difference.",
            "Report both, since a reviewer may ask for it.",
            f"{paper.strip()} That analysis ignores later changes, which tends to dilute an association.",
            variables=(changing.exposure,),
            refits=(refit,),
            subject="diluted",
        )
    return Finding(
        Level.NOTE,
        f"The effect of {label} may depend on when it began",
        f"{saw} Comparing patients by where they stood at one moment gives a different picture.",
        answer.says(refit, Level.NOTE),
        "Report both. Ask whether those who changed early were unlike those who changed late.",
        paper.strip(),
        variables=(changing.exposure,),
        refits=(refit,),
        doubted=refit,
        subject="landmark",
    )


def _is_beyond_dilution(planned: Estimate, landmark: Estimate) -> bool:
    low, high = sorted((DILUTED * planned.estimate, planned.estimate))
    beyond = max(low - landmark.estimate, landmark.estimate - high)
    return math.isfinite(beyond) and beyond > BEYOND_CHANCE * landmark.se


def _starts(starts: Starts, exposure: str, answer: Answer) -> Iterator[Finding]:
    column = answer.plan.exposed_from
    assert column
    label, began = answer.label(exposure), answer.label(column)
    faults = {
        "undated": (starts.undated, f"Some who had {label} have no {began}", f"{began} is blank"),
        "late": (starts.after_the_end, f"{began} sometimes comes after follow-up ended", f"{began} is after the end"),
        "unexposed": (starts.unexposed, f"Some without {label} have a {began}", f"{began} lies within follow-up"),
    }
    for subject, (rows, title, fault) in faults.items():
        if not rows:
            continue
        refit = answer.analysis.without_rows(rows, f"those whose {label} and {began} disagree")
        some = answer.cohort.counts.sum(len(rows))
        counted = f"{some} of the {answer.naming.people} counted as never exposed, although {label} and {began} "
        is_error = subject != "late"  # follow-up may well have been cut short before the exposure
        yield Finding(
            Level.CHECK if is_error and answer.matters(refit) else Level.NOTE,
            title,
            f"In {words.rows(rows)}, {fault}, which is at odds with {label}. The model counts them as never exposed.",
            answer.says(refit) if is_error else "No, if the times are right: they were unexposed while followed.",
            f"Check {began} and {label} in these rows against the source record.",
            f"{counted}disagreed.{compared(answer, refit, 'Without them')}" if is_error else "",
            limitation=f"{counted}disagreed.",
            variables=(column, exposure),
            rows=tuple(rows),
            refits=(refit,) if is_error else (),
            subject=subject,
        )
    if rows := starts.with_the_event:
        yield Finding(
            Level.NOTE,
            f"{label} sometimes began at the time of the event",
            f"In {words.rows(rows)}, {began} is the very time of the event, which then counts as unexposed.",
            "It matters only if the exposure truly came first, as in a death during the operation.",
            f"If it did, put {began} half a day earlier in those rows.",
            f"An event at the very time that {label} began counted as unexposed.",
            variables=(column,),
            rows=tuple(rows),
            subject="tied",
        )
