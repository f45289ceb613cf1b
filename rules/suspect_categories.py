"""A category that is another one misspelt, or that means "unknown".

A misspelling splits one group in two. An "unknown" group is compared with the others as if it were a kind of
patient, and adjusting for it removes only part of the confounding. But a randomised trial has no confounding to
remove, so an unknown baseline value is rightly a category there, and no patient should be lost to it.

An unknown category of the exposure keeps the verdict provisional, since it is one of the comparisons.

Sources:
- Groenwold RHH, White IR, Donders ART, Carpenter JR, Altman DG, Moons KGM (2012). Missing covariate data in clinical
  research: when and when not to use the missing-indicator method for analysis. CMAJ 184:1265-1269. Outside randomised
  trials, a category for unknown is likely to bias the result.
- Van den Broeck J, Argeseanu Cunningham S, Eeckels R, Herbst K (2005). Data cleaning: detecting, diagnosing, and
  editing data abnormalities. PLoS Medicine 2:e267. Errors are found, corrected and reported.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level, Remedy
from modelreview.advice.remedies import compared
from modelreview.checks.data import DataCheck, SuspectLevel

TOPIC = "data"
TITLE = "Suspect categories"


def advise(data: DataCheck, answer: Answer) -> Iterator[Finding]:
    for level in data.levels:
        rows = [row for row in level.rows if answer.cohort.used[row - 1]]
        if rows and not level.resembles and _is_trial_baseline(level.column, answer):
            yield _kept_in_trial(level, rows, answer)
        elif rows:
            yield _finding(level, rows, answer)
        elif level.resembles and not any(answer.cohort.eligible[row - 1] for row in level.rows):
            yield _left_out(level, answer)


def _is_trial_baseline(name: str, answer: Answer) -> bool:
    plan = answer.plan
    is_baseline = name in (*plan.covariates, *plan.strata) and name not in (plan.measured_later or ())
    return plan.is_trial and plan.purpose == "effect" and is_baseline


def _kept_in_trial(suspect: SuspectLevel, rows: list[int], answer: Answer) -> Finding:
    label = answer.label(suspect.column)
    return Finding(
        Level.NOTE,
        f"A category of {label} seems to mean unknown",
        f"{label} is “{suspect.level}” in {words.count(len(rows), 'row')}. The model treats that as a group.",
        "No. The arms were randomised, so an unknown baseline value cannot confound their comparison.",
        "Keep these patients and their category. A trial should analyse everyone who was randomised.",
        f"Unknown baseline values of {label} formed a separate category, so that those patients were retained.",
        variables=(suspect.column,),
    )


def _left_out(suspect: SuspectLevel, answer: Answer) -> Finding:
    label, rows = answer.label(suspect.column), words.count(len(suspect.rows), "row")
    return Finding(
        Level.NOTE if set(suspect.rows) <= answer.cohort.confirmed(suspect.column) else Level.CHECK,
        f"A spelling of {label} keeps {rows} out of the study",
        f"{label} is “{suspect.level}” in {rows}, which your condition treats as different from “{suspect.resembles}”.",
        "It changes who is studied.",
        "If they mean the same, correct the spelling in the data check.",
        limitation=f"The eligibility criteria left out {words.count(len(suspect.rows), 'observation')} whose {label} "
        "may be another spelling of an eligible category.",
        subject=f"left out {suspect.level}",
        variables=(suspect.column,),
        rows=suspect.rows,
    )


def _finding(suspect: SuspectLevel, rows: list[int], answer: Answer) -> Finding:
    label, known = answer.label(suspect.column), answer.plan.missing_codes
    refit = answer.analysis.without_rows(rows, f"a doubtful category of {label}")
    central = suspect.column in (answer.plan.outcome, *answer.plan.exposures)
    settled = set(rows) <= answer.cohort.confirmed(suspect.column)
    level = (
        Level.CHECK
        if not settled and (answer.shifts_beyond_chance(refit) or (central and suspect.resembles))
        else Level.NOTE
    )
    where = f"{label} is “{suspect.level}” in {words.count(len(rows), 'row')}"
    without, some = compared(answer, refit, "Without that category"), words.count(len(rows), "observation")
    if suspect.resembles:
        return Finding(
            level,
            f"A category of {label} looks misspelt",
            f"{where}, which the model treats as different from “{suspect.resembles}”.",
            answer.says(refit, level),
            "If they mean the same, merge them in the data check.",
            limitation=f"One category of {label} ({some}) may be a misspelling of another, and was analysed apart "
            f"from it.{without}",
            subject=f"misspelt {suspect.level}",
            variables=(suspect.column,),
            rows=tuple(rows),
            refits=(refit,),
        )
    fields = {"missing_codes": {**known, suspect.column: (*known.get(suspect.column, ()), suspect.stored)}}
    doubt = ""
    if suspect.column in answer.plan.exposures and not (settled or level.is_alarm):
        doubt = "One of your estimates is for those patients, and any overall test counts them as a group."
    return Finding(
        level,
        f"A category of {label} seems to mean unknown",
        f"{where}. The model treats that as a group of patients like any other.",
        f"In part. {doubt} {answer.change(refit)}" if doubt else answer.says(refit, level),
        "Treat it as missing, or say in the paper that unknown values formed a category of their own.",
        f"Unknown values of {label} formed a separate category.{without}",
        limitation=f"Unknown values of {label} ({some}) were analysed as a separate category, which can bias the "
        f"estimates.{without}",
        subject=f"unknown {suspect.level}",
        doubt=doubt,
        variables=(suspect.column,),
        rows=tuple(rows),
        refits=(refit,),
        remedies=(Remedy(f"Treat “{suspect.level}” as missing", f"treated unknown {label} as missing", fields),),
    )
