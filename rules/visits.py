"""A trial's first visit, and an effect that changes from visit to visit.

Treatment cannot act on a value that was taken before it began, so counting a baseline as an outcome dilutes the
effect. As a covariate, it removes chance imbalance and narrows the interval. Only the user knows whether the first
visit was one; until they say, the model is refitted without it. One effect averaged over the visits is a fair answer
even where it changes between them, so that is only a note.

Sources:
- Vickers AJ, Altman DG (2001). Analysing controlled trials with baseline and follow up measurements. BMJ 323:1123-1124.
  The baseline belongs in the model, as a covariate.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import WEAK, Answer, Finding, Level
from modelreview.advice.visits import as_baseline, at_each_visit
from modelreview.checks.visits import ByVisit
from modelreview.model.variations import Replanned, WithoutRows
from modelreview.structure import Structure
from modelreview.structure.visits import Visits

TOPIC = "design"
TITLE = "The first visit"


def advise(structure: Structure, by_visit: ByVisit | None, answer: Answer) -> Iterator[Finding]:
    if not (visits := structure.visits):
        return
    # With an effect for each visit, a baseline dilutes no other. It is a fault only once it is known to be one.
    is_open = visits.column not in answer.plan.modifiers or answer.plan.first_visit_is_baseline
    first = _first_visit(visits, visits.first_row, answer) if visits.first_row and is_open else None
    yield from filter(None, [first])
    # A baseline has no effect, which would pass for a change. With visit in the model, another rule tests it.
    is_apt = not (first and first.level.is_raised) and visits.column not in answer.fit.design.variables
    if by_visit and by_visit.interaction_p < WEAK and is_apt:
        yield _changing(visits, by_visit, answer)


def _first_visit(visits: Visits, row: int, answer: Answer) -> Finding:
    design, label, stated = answer.fit.design, answer.label(visits.column), answer.plan.first_visit_is_baseline
    if stated is False:
        return Finding(Level.CLEAR, TITLE, "You said that treatment had begun by the first visit.")
    first = answer.cohort.table.frame.at[row, visits.column]
    rows = design.rows[(design.cells(visits.column) == first).to_numpy(bool, na_value=False)].tolist()
    refit, remedy = answer.analysis.without_rows(rows, "the first visit"), as_baseline(answer.cohort, visits)
    how = "Without the first visit"
    if stated and remedy.makes:  # the remedy also adjusts for it, which can move the answer much further
        mended = Replanned(remedy.fields | {"decisions": (*answer.plan.settled().decisions, remedy.makes)})
        if not (adjusted := answer.analysis.under(mended, label="Using the first visit as the baseline")).failure:
            refit, how = adjusted, "With the first visit as the baseline"
    if not stated and (refit.failure or not answer.shifts(refit)):
        level = Level.UNCHECKED if refit.failure else Level.CLEAR
        saw = f"{label} seems to number the visits."
        return Finding(level, TITLE, saw, answer.says(refit, Level.NOTE), refits=(refit,))
    if_so = "Use it as the baseline: each patient's own starting value is then adjusted for."
    changes = answer.says(refit, yes="Yes." if stated else "If it did, yes.")
    if stated and answer.holds(refit):
        changes = f"Only a little here, but this is not yet the effect of treatment. {answer.change(refit)}"
    return Finding(
        Level.FIX if stated else Level.NOTE,
        "The baseline is counted as an outcome" if stated else "The first visit may have come before treatment",
        ("You said that the first visit came before treatment" if stated else f"{label} seems to number the visits")
        + f", and the model counts the first ({label}: {answer.column(visits.column).level_name(first)}) as an "
        "outcome. Treatment cannot act on a baseline value, so counting one dilutes its effect.",
        changes,
        if_so
        if stated
        else f"Was that visit before treatment began? If not, say so in the study step. If so, {words.lower(if_so)}",
        f"{how}, {answer.reported(refit)}.",
        limitation="Baseline values were counted among the outcomes, which dilutes the effect of treatment.",
        variables=(visits.column,),
        refits=(refit,),
        remedies=(remedy,),
        chart="visits:means",
        doubted=None if stated else refit,
        resolved=WithoutRows(frozenset(rows)) if stated else None,
    )


def _changing(visits: Visits, by_visit: ByVisit, answer: Answer) -> Finding:
    label, p = answer.label(visits.column), words.p_value(by_visit.interaction_p)
    known = [visit for visit in by_visit.visits if visit.estimates and visit.estimates[0].exists]
    ends = (pick(known, key=lambda visit: visit.estimates[0].estimate) for pick in (min, max))
    both = " to ".join(f"{answer.value(visit.estimates[0])} ({label}: {visit.name})" for visit in ends)
    return Finding(
        Level.NOTE,
        f"The effect changes with {label}",
        f"{answer.subject()} runs from {both}.",
        f"No. Your figure of {answer.value(answer.estimates[0])} stands as the average of them all.",
        "Say that it is an average. If your protocol names one visit, give the effect for each.",
        f"The association differed by {label} ({p} for interaction), and the overall estimate is an average.",
        details=(f"Wald test of the interaction: {p}.",),
        variables=(visits.column,),
        remedies=(at_each_visit(answer.cohort, visits),),
        chart="visits:effects",
    )
