"""Intervals of one patient's follow-up that do not fit together.

A patient is in only one interval at a time, so several rows need no allowance in themselves. Overlaps break that, and
count the same time twice. A gap is time that the model takes as not at risk. Where events recur, the errors are
clustered by patient. An event at the very moment of entry has no time at risk, and is left out.

Sources:
- R's vignette survival::timedep (Therneau, Crowson and Atkinson). Several rows for one patient need no clustering,
  unless events recur or the intervals overlap.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import cluster_by, compared
from modelreview.checks.intervals import Intervals

TOPIC = "design"
TITLE = "Intervals of follow-up"

FEW_REPEATS = 0.05  # of the patients with an event; where so few go on after it, that may be a slip


def advise(intervals: Intervals, answer: Answer) -> Iterator[Finding]:
    if intervals.lost_events:
        yield _lost_events(intervals.lost_events, answer)
    if not intervals.are_intervals:
        return
    if intervals.patients is None:
        yield Finding(
            Level.UNCHECKED,
            TITLE,
            "With no patient ID, we cannot see whether intervals overlap, or whether anyone has several events.",
            do="Name the column that identifies patients in the study step.",
            doubt="We assumed that no intervals overlap, and that nobody has more than one event.",
        )
        return
    if intervals.overlapping:
        yield _overlaps(intervals, answer)
    if intervals.with_gaps:
        yield _gaps(intervals, answer)
    if not (intervals.overlapping or intervals.with_gaps):
        yield Finding(Level.CLEAR, TITLE, "Each patient's intervals follow on, with no gap and no overlap.")
    if intervals.after_an_event and not intervals.overlapping:
        yield _after_an_event(intervals, answer)


def _overlaps(intervals: Intervals, answer: Answer) -> Finding:
    plan, rows = answer.plan, intervals.overlapping_rows
    assert plan.entry and plan.time and plan.patient
    are_most = intervals.overlapping > answer.fit.design.size / 4
    is_allowed_for = are_most and answer.fit.design.clusters is not None and plan.row_is != "interval"
    if is_allowed_for:
        return Finding(Level.CLEAR, TITLE, "A patient's rows are at risk side by side, and the errors allow for that.")
    refit = answer.analysis.without_rows(intervals.rows_of_overlapping_patients, "those whose intervals overlap")
    return Finding(
        Level.FIX if are_most or answer.matters(refit) else Level.CHECK,
        "Some patients' intervals overlap",
        f"In {words.rows(rows)}, {answer.label(plan.entry)} comes before another interval of the same patient has "
        "ended. That time is counted twice.",
        answer.says(refit),
        "Check these times against the source record. If the rows are different eyes, joints or lesions, say so in "
        "the study step and cluster by patient.",
        compared(answer, refit, "Without those whose intervals overlapped").strip(),
        limitation=f"{words.count(len(rows), 'interval')} of follow-up overlapped with another of the same "
        "individual, so some time at risk was counted twice.",
        variables=(plan.entry, plan.time),
        rows=() if are_most else rows,
        refits=(refit,),
        remedies=(cluster_by(answer, plan.patient),) if are_most and plan.row_is != "interval" else (),
        subject="overlaps",
    )


def _gaps(intervals: Intervals, answer: Answer) -> Finding:
    assert answer.plan.entry
    rows, cohort = intervals.rows_after_a_gap, answer.cohort
    cause = " Rows that were left out can cause this." if not cohort.used.all() else ""
    return Finding(
        Level.NOTE,
        "There are gaps between some patients' intervals",
        f"For {words.count(intervals.with_gaps, 'patient')}, an interval begins after the last one ended "
        f"({words.rows(rows)}).{cause}",
        "Not if they could not have had the event, or it would not have been recorded, during the gap.",
        "If they were at risk then, each interval should begin exactly where the last one ended.",
        f"Follow-up had gaps in {intervals.with_gaps:,} of the {answer.naming.people}, which did not count as time at "
        "risk.",
        variables=(answer.plan.entry,),
        subject="gaps",
    )


def _after_an_event(intervals: Intervals, answer: Answer) -> Finding:
    rows, events = intervals.rows_after_an_event, answer.fit.design.outcome.events
    refit = answer.analysis.without_rows(rows, "the time after each first event")
    first_only = compared(answer, refit, "For the first event alone").strip()
    if intervals.with_several_events and len(rows) > FEW_REPEATS * events:
        return Finding(
            Level.NOTE,
            "Patients can have the event more than once",
            f"{words.count(intervals.with_several_events, 'patient')} had it more than once. The model counts every "
            "event, and its intervals allow for one patient's events resembling each other.",
            f"The first event alone is another question. {answer.change(refit)}" if not refit.failure else "",
            "Say that the ratio is for all events. If the event can happen only once, mark it on the last row alone.",
            first_only,
            variables=(answer.plan.outcome,),
            refits=(refit,),
            subject="recurrent",
        )
    return Finding(
        Level.CHECK if answer.matters(refit) else Level.NOTE,
        "Follow-up goes on after some events",
        f"In {words.rows(rows)}, the patient is still followed after having had the event.",
        answer.says(refit),
        "If the event can happen only once, check these rows against the source record.",
        first_only,
        limitation="Follow-up went on after some events, and counted as time at risk.",
        variables=(answer.plan.outcome,),
        rows=rows,
        refits=(refit,),
        subject="after",
    )


def _lost_events(rows: tuple[int, ...], answer: Answer) -> Finding:
    assert answer.plan.entry and answer.plan.time
    if answer.plan.time in answer.plan.lineage(answer.plan.entry):  # the start was moved on purpose, past these
        before = f"{words.count(len(rows), 'event')} came no later than the start of time at risk, and did not count."
        changes = "It is for those who were still free of the event at that time."
        return Finding(
            Level.NOTE, "Some events come before time at risk", before, changes, "Say so.", before, subject="lost"
        )
    are_many = len(rows) > FEW_REPEATS * answer.fit.design.outcome.events
    left_out = f"{words.count(len(rows), 'event')} at the moment of entry had no time at risk, and did not count."
    return Finding(
        Level.CHECK if are_many else Level.NOTE,
        "Some events have no time at risk",
        f"In {words.rows(rows)}, the event came at the very time that the row began, so the row was left out.",
        "It may, as they are many." if are_many else "Hardly, as they are few.",
        f"If it came later on the same day, add half a day to {answer.label(answer.plan.time)} in those rows.",
        left_out,
        limitation=left_out,
        variables=(answer.plan.entry, answer.plan.time),
        subject="lost",
    )
