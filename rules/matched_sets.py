"""Matched sets that the model ignores.

Groups with exactly one case each are refitted by conditional logistic regression, whatever the user said about
sampling, and that model is the remedy. Clustering is none: it mends the interval, but not the bias of the odds ratio.

Sources:
- Pearce N (2016). Analysis of matched case-control studies. BMJ 352:i969. Matching has to be allowed for in the
  analysis, though adjusting for the matching factors can be enough.
- R's help page survival::clogit. Conditional logistic regression is a Cox model with a stratum for each set.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import compared
from modelreview.advice.signs import card
from modelreview.advice.sizes import as_matched, fittable, remedies_for
from modelreview.checks.matched_sets import WithinSets
from modelreview.estimators.matching import sets_followed
from modelreview.model.outcome import Binary
from modelreview.structure import Structure
from modelreview.structure.matched_sets import MatchedSets

TOPIC = "design"
TITLE = "Matched sets"

LARGE_SET = 12  # rows, on average; larger groups may be something else than the sets
MOST_OFFERED = 3  # columns that could hold the sets

UNMATCHED = "The analysis did not allow for the matched sets, which can bias the estimate."
UNTIL_MATCHED = "It may. We cannot say by how much until the model follows the sets."


def advise(structure: Structure, answer: Answer) -> Iterator[Finding]:
    yield from (_found(sign, answer) for sign in structure.of(MatchedSets))
    if answer.plan.sampling == "matched" and not (answer.plan.matched or structure.of(MatchedSets)):
        yield _said_to_be_matched(structure, answer)


def _found(sign: MatchedSets, answer: Answer) -> Finding:
    plan, label = answer.plan, answer.label(sign.column)
    remedies = remedies_for(sign, answer.cohort)
    do = "If they are matched sets, compare each case only with its own controls (conditional logistic regression)."
    if not remedies:
        do += " That model estimates effects and cannot predict, and takes no weights, frequencies or follow-up."
    despite = {"cohort": "this is a cohort", "trial": "this is a randomised trial"}.get(plan.sampling or "", "")
    finding = card(
        sign, answer, Level.FIX, despite=despite, changes=UNTIL_MATCHED, do=do, limitation=UNMATCHED, remedies=remedies
    )
    if not (remedies and isinstance(answer.fit.design.outcome, Binary) and plan.measure is None):
        return finding
    refit = answer.analysis.under(WithinSets(sign.column), label=f"Comparing patients only within {label}")
    within = compared(answer, refit, f"By conditional logistic regression within {label}")
    return replace(
        finding,
        changes=answer.says(refit),
        paper=within.strip() or UNMATCHED,
        limitation=UNMATCHED + within,
        refits=(refit,),
    )


def _said_to_be_matched(structure: Structure, answer: Answer) -> Finding:
    design, outcome = answer.fit.design, type(answer.fit.design.outcome)
    sets = sets_followed(answer.plan, outcome)
    small = (each.column for each in structure.repeats if each.rows <= LARGE_SET * each.distinct)
    possible = [name for name in small if name not in (*sets, answer.plan.patient)][:MOST_OFFERED]
    remedies = fittable([as_matched(answer.cohort, outcome, name) for name in possible], answer.cohort)
    if sets:
        saw = f"You said that patients were matched, and the model groups them by {answer.labels(sets)}."
        if any(design.size <= LARGE_SET * design.cells(name).nunique() for name in sets):
            return Finding(Level.CLEAR, TITLE, saw)
        return Finding(
            Level.NOTE,
            "Check that the model follows the matching",
            f"{saw} Those groups are large for matched sets.",
            "Not if they are the matched sets. Otherwise it may, and we cannot say by how much.",
            "If the sets are in another column, name that one in the study step.",
            variables=sets,
            remedies=remedies,
        )
    return Finding(
        Level.FIX,
        "Matched sets need a matched analysis",
        "You said that patients were matched. This model ignores the sets, which can bias the estimate.",
        UNTIL_MATCHED,
        "In the study step, name the column that says which set each patient is in, and the model will follow. If "
        "patients were matched only in broad groups, adjust for the matching variables, and say there that they were "
        "cases and controls, or a cohort.",
        limitation=UNMATCHED,
        remedies=remedies,
        subject="matched",
    )
