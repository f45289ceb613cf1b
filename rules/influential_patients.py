"""A patient with several rows on whom the answer depends.

Each of a patient's rows can look harmless while the others remain, so patients are also left out whole.

Sources:
- Altman DG, Bland JM (1997). Statistics notes: units of analysis. BMJ 314:1874. The patient is the unit of analysis,
  not the row.
- R's help page survival::residuals.coxph (collapse). Residuals are summed over a patient's rows.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import WEAK, Answer, Finding, Level
from modelreview.advice.remedies import compared
from modelreview.checks.independence import Grouping, Independence
from modelreview.checks.influence import Influence
from modelreview.errors import CannotCheck
from modelreview.model.variations import WithoutRows

TOPIC = "influence"
TITLE = "Influential patients"
SYMPTOM = True

DECISIVE_DFBETAS = 1.25  # standard errors by which one patient must move an estimate


def advise(independence: Independence, influence: Influence | None, answer: Answer) -> Iterator[Finding]:
    grouping = next((each for each in independence.groupings if each.kind == "patient"), None)
    if grouping is None or _is_only_a_numbering(grouping, answer):
        return
    if not (influence and influence.patients):
        raise CannotCheck(f"the model has no finite answer, or too few {grouping.noun}s, to leave one out")
    patient = max(influence.patients, key=lambda patient: patient.dfbetas)
    refit, noun = patient.without, patient.noun
    # Rows that the user did not call one patient's are known to a reader only by the column that they share.
    in_full = f"group of rows that share {answer.label(patient.column)}" if noun == "group" else noun
    who = answer.column(patient.column).level_name(answer.cohort.table.frame.at[patient.rows[0], patient.column])
    decisive = answer.shifts(refit) and (patient.dfbetas >= DECISIVE_DFBETAS or not answer.fit.contrasts)
    if decisive:
        level = Level.NOTE if set(patient.rows) <= answer.cohort.confirmed() else Level.CHECK
    else:
        level = Level.UNCHECKED if refit.failure else Level.NOTE if answer.shifts(refit) else Level.CLEAR
    is_card = level in (Level.CHECK, Level.NOTE)
    doubted = None if level.is_alarm else answer.in_doubt(refit) if decisive else answer.leans_on(refit)
    yield Finding(
        level,
        f"One {noun} {'sways the answer' if decisive else 'has a visible pull'}" if is_card else f"Influential {noun}s",
        f"The {noun} with most pull is in {words.rows(patient.rows)} ({answer.label(patient.column)}: {who}).",
        answer.says(refit, None if decisive or doubted else level),
        f"Do not delete this {noun}. Check the source records, and if they are right, report the result both ways."
        if is_card
        else "",
        f"Without the most influential {in_full}, {answer.reported(refit)}.",
        limitation=f"The result was sensitive to one {in_full}, {'whom' if noun == 'patient' else 'which'} we kept in "
        "the analysis." + compared(answer, refit, f"Without this {noun}"),
        rows=patient.rows if is_card else (),
        refits=(refit,),
        chart="influence",
        doubted=doubted,
        resolved=WithoutRows(frozenset(patient.rows)) if decisive else None,
    )


def _is_only_a_numbering(grouping: Grouping, answer: Answer) -> bool:
    """Such as serial numbers that start again in each arm. Neither the user nor the residuals relate those rows."""
    is_denied = answer.plan.repeated is False and grouping.column != answer.plan.cluster
    return is_denied and grouping.noun == "group" and not grouping.p < WEAK
