"""Patients who have no row at some of the visits.

A file with a row for each visit seldom has one for a visit that was missed, so these outcomes are lost without leaving
a blank. Only the user knows whether every patient was due at every visit. So a large loss is no alarm, as it would be
with blanks, but it keeps the verdict provisional.

Sources:
- Sterne JAC, White IR, Carlin JB, Spratt M, Royston P, Kenward MG, Wood AM, Carpenter JR (2009). Multiple imputation
  for missing data in epidemiological and clinical research: potential and pitfalls. BMJ 338:b2393. Report how much is
  missing, and what the analysis assumes about it.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.lost_outcomes import LARGE_LOSS, NO_TIPPING_POINT
from modelreview.checks.attendance import Attendance
from modelreview.checks.missing import WORTH_TIPPING

TOPIC = "missing"
TITLE = "Missed visits"


def advise(attendance: Attendance, answer: Answer) -> Iterator[Finding]:
    overall, counts, people = attendance.overall, answer.cohort.counts, answer.naming.people
    worst = max(each.share for each in (overall, *attendance.by_group.values()))
    if worst < WORTH_TIPPING:
        return
    groups = [f"{counts.share([own.absent], own.due)} in {name}" for name, own in attendance.by_group.items()]
    absent = words.listing(groups, len(groups)) or counts.share([overall.absent], overall.due)
    label, is_large = answer.label(attendance.column), worst > LARGE_LOSS
    # A likelihood carries what a patient's earlier outcomes say about the later ones, and a plain average does not.
    given = "the model's variables" + (" and earlier outcomes" if answer.plan.correlation == "random_intercept" else "")
    assumes = f"assumes that, given {given}, missing a visit was unrelated to the outcome"
    yield Finding(
        Level.NOTE,
        f"Some {people} have no row at some visits",
        f"{label} has {attendance.visits} values. If all were due at each, the visits without a row are {absent}.",
        f"{'It may' if is_large else 'Unlikely, with so few'}. Your model {assumes}.",
        "Report how many were seen at each visit, and why the others were not.",
        f"Taking all {people} to be due at each of {attendance.visits} visits, there was no record for {absent}. "
        f"The analysis {assumes}.",
        variables=(attendance.column,),
        doubt=f"The answer is biased if they fared differently. {NO_TIPPING_POINT}" if is_large else "",
    )
