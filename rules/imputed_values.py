"""Missing predictors that were imputed for the main analysis.

Imputation is unbiased if, among patients who are alike in the recorded values, those with a gap are like those
without. The complete rows are unbiased under another assumption. Neither can be tested, so where the two answers differ
by more than chance, or where most of the information is imputed, the verdict is provisional.

Sources:
- White IR, Royston P, Wood AM (2011). Multiple imputation using chained equations: issues and guidance for practice.
  Statistics in Medicine 30:377-399. The imputation model, and the number of imputations.
- Sterne JAC, White IR, Carlin JB, Spratt M, Royston P, Kenward MG, Wood AM, Carpenter JR (2009). Multiple imputation
  for missing data in epidemiological and clinical research: potential and pitfalls. BMJ 338:b2393. Report the
  complete cases beside it.
"""

import math
from collections.abc import Iterator

from modelreview import words
from modelreview.advice import WEAK, Answer, Finding, Level, Remedy
from modelreview.checks.imputation import Imputation
from modelreview.plan import MOST_IMPUTATIONS

TOPIC = "missing"
TITLE = "Imputed values"

MOSTLY_IMPUTED = 0.5  # with more of an answer's information missing, the verdict is provisional
NOISY = 0.15  # and so it is if another seed would move an answer by this many standard errors


def advise(imputation: Imputation, answer: Answer) -> Iterator[Finding]:
    if not (imputation.is_main and (tables := imputation.tables)):
        return
    complete, gaps = (
        imputation.other,
        {name: int(answer.cohort.cells(name).isna().sum()) for name in answer.cohort.imputed},
    )
    which = answer.most_moved(complete)
    incomplete = answer.cohort.counts.share([imputation.incomplete], tables.rows, "observation")
    lacking = words.listing(f"{answer.label(name)} ({rows:,})" for name, rows in gaps.items())
    share = words.percent(imputation.incomplete / tables.rows)
    information = tables.most_missing_information
    errors = (error / each.se for error, each in zip(tables.simulation_errors, answer.estimates, strict=True))
    noise = max(filter(math.isfinite, errors), default=0)
    differs = any(imputation.chance(each) < WEAK for each in answer.shifted(complete))
    if complete.failure or not complete.estimates[which].exists:
        changes = "We cannot say, because the complete rows alone give no estimate."
    else:
        reply = "It could." if differs else "No more than chance would." if answer.shifts(complete) else "No."
        changes = f"{reply} {answer.change(complete)}"
    do = "Report the complete cases beside your answer."
    if differs:
        do += " Say why values were missing: imputation is right if the recorded values explain who has a gap."
    if not answer.plan.auxiliary and (differs or information > MOSTLY_IMPUTED):
        do += " If other columns predict the missing values, let them help, in the data check."
    if helping := [name for name in answer.plan.subgroups if name not in answer.plan.predictors]:
        changes += f" The subgroups by {answer.labels(helping)} helped to fill the gaps, which can move the answer too."
    doubt, remedies = "", []
    if noise > NOISY and tables.count < MOST_IMPUTATIONS:
        doubt = f"With only {tables.count} imputations, another seed would give a noticeably different answer."
        more = min(max(5 * tables.count, 100), MOST_IMPUTATIONS)
        remedies.append(Remedy(f"Use {more} imputations", f"used {more} imputations", {"imputations": more}))
    if information > MOSTLY_IMPUTED:
        doubt = f"The gaps hold {words.percent(information)} of the information, so much rests on the imputation."
    if differs:
        doubt = f"In the complete cases alone, {answer.reported(complete)}."
    yield Finding(
        Level.NOTE,
        f"Missing values are imputed for {answer.cohort.counts.sum(imputation.incomplete, noun='observation')}",
        f"{imputation.incomplete:,} of {tables.rows:,} rows ({share}) lack a value: {lacking}. We filled each gap "
        f"{tables.count} times with a plausible value, and the interval allows for not knowing it. The gaps account "
        f"for {words.percent(information)} of the answer's variance.",
        changes,
        do,
        f"We used multiple imputation for the {incomplete} that "
        "lacked a predictor, assuming that values were missing at random.",
        variables=tuple(gaps),
        refits=(complete,),
        remedies=tuple(remedies),
        chart="imputed",
        doubt=doubt,
    )
