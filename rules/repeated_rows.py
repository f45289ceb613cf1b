"""Rows that are not independent: several from one patient, one centre or one period.

This comes from the design and cannot be read off a plot. Treating five visits as five patients makes the interval
too narrow. A repeating patient ID is refitted with cluster-robust errors, whether or not it is in the model.
The user's answer is checked against the file, both ways. A centre that the exposure does not follow is a question,
not an alarm, though the verdict is provisional if clustering by it widens the interval beyond chance.
Order is tested only along a date that the outcome cannot have set.

Sources:
- Altman DG, Bland JM (1997). Statistics notes: units of analysis. BMJ 314:1874. Counting several rows from one
  patient inflates the sample and gives spurious significance.
- R's help page sandwich::vcovCL. Errors that allow for correlation within clusters.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from scipy.special import chdtrc

from modelreview import words
from modelreview.advice import STRONG, WEAK, Answer, Finding, Level
from modelreview.advice.denials import no_groups
from modelreview.advice.grading import WIDER
from modelreview.advice.remedies import cluster_by
from modelreview.checks.independence import Grouping, Independence
from modelreview.checks.intervals import Intervals
from modelreview.model.outcome import Binary
from modelreview.model.variations import ClusteredBy
from modelreview.structure import Structure

TOPIC = "independence"
TITLE = "Independent rows"
DISPUTES = "rows"

UNCLUSTERED = (
    "Several rows from one patient were analysed as independent, so the confidence interval may be too narrow."
)


def advise(
    independence: Independence, structure: Structure, intervals: Intervals | None, answer: Answer
) -> Iterator[Finding]:
    plan = answer.plan
    if structure.says_what_a_row_is:
        return  # their own cards say what the rows are, and clustering would not mend them
    patients = [each for each in independence.groupings if each.kind == "patient" and each.column != plan.matched]
    inferred = [each.column for each in structure.repeats if each.kind == "patient" and not plan.patient]
    if intervals and intervals.are_intervals and not plan.cluster:  # overlaps have a card of their own
        if intervals.patients and not intervals.overlapping:
            yield Finding(Level.CLEAR, TITLE, "At any one time, each patient is at risk in only one row.")
    elif plan.matched and not patients:
        yield _allowed_for(plan.matched, answer)
    elif compared_within := [name for name in inferred if _is_compared_within(name, answer) and not plan.cluster]:
        yield _allowed_for(compared_within[0], answer)
    elif plan.repeated and not patients and (plan.patient or not plan.cluster):
        yield _no_id_repeats(answer)
    elif plan.cluster:
        split = [grouping for grouping in patients if independence.crosses_clusters(grouping) and grouping.stated]
        yield from (_patients(grouping, independence, structure, answer) for grouping in split)
        if not split:
            saw = f"Your intervals allow for rows that share a value of {answer.label(plan.cluster)}."
            yield Finding(Level.CLEAR, TITLE, saw)
    elif patients:
        yield from (_patients(grouping, independence, structure, answer) for grouping in patients)
    elif plan.patient:
        yield Finding(Level.CLEAR, TITLE, f"Each value of {answer.label(plan.patient)} appears once.")
    elif plan.repeated is False:
        said = "each row is a group of its own" if plan.row_is == "group" else "no patient appears twice"
        yield Finding(Level.CLEAR, TITLE, f"You said that {said}, and no ID suggests otherwise.")
    else:
        yield Finding(
            Level.UNCHECKED,
            TITLE,
            "No column looks like a repeating patient ID, but only you know whether a patient can appear twice.",
            do="Answer this in the study step.",
        )
    spoken_for = {sign.column for sign in structure.signs}
    for grouping in independence.groupings if not plan.cluster else ():
        if grouping.kind != "patient" and grouping.p < WEAK and grouping.column not in spoken_for:
            yield _setting(grouping, independence, answer)


def _no_id_repeats(answer: Answer) -> Finding:
    if not (name := answer.plan.patient):
        return Finding(
            Level.FIX,
            "Patients appear more than once, and the model cannot tell who is who",
            "You said that a patient can have several rows, but no column identifies patients.",
            "Very likely. Rows from one patient count as separate patients, so the interval is usually too narrow.",
            "Add a patient ID to the file and name it in the study step, or keep one row for each patient.",
            limitation=UNCLUSTERED,
        )
    label = answer.label(name)
    if answer.cohort.table.frame[name].dropna().duplicated().any():
        return Finding(Level.CLEAR, TITLE, f"Each value of {label} appears once among the rows analysed.")
    return Finding(
        Level.CHECK,
        f"No value of {label} repeats",
        f"You said that a patient can have several rows, but each value of {label} appears once. It may number the "
        "rows or the visits, and not the patients.",
        "It may. If patients do repeat, they count as separate patients, and the interval is usually too narrow.",
        "In the study step, name the column that identifies patients, or say that each row is a patient.",
        limitation=UNCLUSTERED,
        variables=(name,),
    )


def _likeness(grouping: Grouping) -> tuple[str, ...]:
    if math.isnan(grouping.p):
        return ()
    return (
        f"Correlation of residuals within a group: {words.fixed(grouping.correlation, 2)} "
        f"({words.p_value(grouping.p)}).",
    )


def _has_own_levels(name: str, answer: Answer) -> bool:
    variables = answer.fit.design.variables
    return name in answer.plan.strata or (name in variables and bool(variables[name].groups))


def _is_compared_within(name: str, answer: Answer) -> bool:
    """An odds ratio is biased by a coefficient for each patient, so there it does not count."""
    return _has_own_levels(name, answer) and not isinstance(answer.fit.design.outcome, Binary)


def _allowed_for(name: str, answer: Answer) -> Finding:
    saw = f"The model compares rows only within {answer.label(name)}, as a paired analysis does."
    return Finding(Level.CLEAR, TITLE, saw)


def _patients(grouping: Grouping, independence: Independence, structure: Structure, answer: Answer) -> Finding:
    plan, label, refit = answer.plan, answer.label(grouping.column), independence.refit(grouping)
    found = next((each for each in structure.repeats if each.column == grouping.column), None)
    rows, is_within = answer.fit.design.size, _is_compared_within(grouping.column, answer)
    # A coefficient for each patient widens clustered errors by this much even where the planned ones are exact.
    inflation = math.sqrt(rows / (rows - grouping.groups)) if grouping.column in plan.predictors else 1
    if is_within and not answer.error_factor(refit) > WIDER * inflation:
        return _allowed_for(grouping.column, answer)
    is_pairing = grouping.column == structure.pairing and grouping.noun != "patient"
    is_certain = grouping.noun == "patient" or is_pairing
    fixes_exposure = found is not None and bool(set(found.constant) & set(plan.exposures))
    # Any other ID that was only inferred from its values must also show in the residuals.
    believed = is_certain or fixes_exposure or plan.repeated or grouping.p < STRONG
    contradicts = plan.repeated is False and (grouping.stated or (is_certain and grouping.p < STRONG))
    too_narrow = answer.error_factor(refit) > 1
    if believed and (answer.matters(refit) or refit.failure) and (too_narrow or is_certain or plan.repeated):
        level = Level.FIX if too_narrow else Level.CHECK
    else:
        level = Level.CHECK if contradicts else Level.NOTE
    said = "You said that no patient appears twice. " if plan.repeated is False and plan.row_is != "group" else ""
    title, condition = (
        f"{label} looks like a patient ID, and it repeats",
        "If it does identify patients, allow",
    )
    saw = (
        f"There are {rows:,} rows but only {grouping.groups:,} different values of {label}, with up to "
        f"{grouping.most_rows:,} rows each."
    )
    remedies = [cluster_by(answer, grouping.column, is_patient=True)]
    if plan.repeated is False and not is_certain and not grouping.stated:
        title, condition = f"{label} repeats, as a patient's ID or a centre's would", "Either way, allow"
        remedies = [
            replace(remedies[0], label=f"They are patients: allow for rows that share {label}"),
            replace(cluster_by(answer, grouping.column), label=f"They are groups of patients: allow for {label}"),
        ]
    elif grouping.stated:
        title, condition = "Some patients have several rows", "Allow"
    elif is_pairing:
        title, condition = f"{label} seems to pair the rows", "If it identifies patients or pairs, allow"
        saw += " No value occurs twice in one of the groups that you compare. If the numbers merely start again in"
        saw += " each group, declare that."
    assumes = (
        "The model allows for each patient's own level, but takes their rows to be unrelated beyond that."
        if _has_own_levels(grouping.column, answer)
        else "The model counts every row as a different patient."
    )
    return Finding(
        level,
        title,
        f"{said}{saw} {assumes}",
        answer.says(refit, level),
        f"{condition} for the rows that share it. They then count only for what they add.",
        f"With standard errors clustered by {label}, {answer.reported(refit)}.",
        limitation=UNCLUSTERED,
        details=_likeness(grouping),
        variables=(grouping.column,),
        refits=(refit,),
        remedies=tuple(remedies),
        doubted=answer.in_doubt(refit) if believed and not level.is_alarm else None,
        resolved=ClusteredBy(grouping.column) if level.is_alarm else None,
    )


def _setting(grouping: Grouping, independence: Independence, answer: Answer) -> Finding:
    label, refit = answer.label(grouping.column), independence.refit(grouping)
    if grouping.kind == "period":
        level = answer.grade(grouping.p, refit) if answer.error_factor(refit) > 1 else Level.NOTE
        return Finding(
            level,
            f"The outcome drifts with {label}",
            f"Rows close in {label} miss their predictions in the same direction, as if something changed over time.",
            answer.says(refit, level),
            "Ask what changed: a protocol, an assay or the referrals. Consider adjusting for calendar period.",
            f"With standard errors clustered by calendar period, {answer.reported(refit)}.",
            limitation=f"The outcome drifted with {label}, which the analysis did not allow for.",
            details=_likeness(grouping),
            variables=(grouping.column,),
            refits=(refit,),
            chart=f"residuals:{grouping.column}",
            doubted=None if level.is_alarm else answer.in_doubt(refit),
        )
    # A variance from a few groups is unsteady: it is about chi-square, even where the planned one is right.
    chance = chdtrc(grouping.groups - 1, (grouping.groups - 1) * answer.error_factor(refit) ** 2)
    doubted = answer.in_doubt(refit) if chance < STRONG else None
    return Finding(
        Level.NOTE,
        f"{label} may be a centre, a ward or a surgeon",
        f"It has {grouping.groups:,} groups, and rows in one group resemble each other more than the model expects.",
        answer.says(refit, yes="If it is, yes."),
        "If patients were recruited or treated in these groups, adjust for it or cluster by it. If not, ignore this.",
        f"[Keep the next sentence only if {label} names a centre, a ward or a surgeon.] "
        f"With standard errors clustered by {label}, {answer.reported(refit)}.",
        details=_likeness(grouping),
        variables=(grouping.column,),
        refits=(refit,),
        remedies=(
            cluster_by(answer, grouping.column),
            *([no_groups(answer.cohort, grouping.column)] if doubted else []),
        ),
        doubted=doubted,
    )
