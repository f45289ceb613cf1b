"""A variable that predicts the outcome perfectly in some rows, so that its estimate is infinite.

Other programs print a ratio of millions and call it converged. The raw counts are the honest result. Firth's
method gives a finite estimate and a usable interval. In a covariate, separation only removes the rows concerned
from the comparison.

Sources:
- Heinze G, Schemper M (2002). A solution to the problem of separation in logistic regression. Statistics in Medicine
  21:2409-2419, as summarised in R's help pages for logistf. Firth's method, with profile intervals.
- Mansournia MA, Geroldinger A, Greenland S, Heinze G (2018). Separation in logistic regression: causes, consequences,
  and control. American Journal of Epidemiology 187:864-870. Estimates are infinite, software often fails to say so,
  and a penalty mends it.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import FIRTH, compared
from modelreview.checks.separation import SeparatedTerm, Separation
from modelreview.cohort.sizes import noun_of

TOPIC = "separation"
TITLE = "Perfect prediction"

MOST_CELLS = 4  # whose counts a card gives, for each variable


def advise(separation: Separation, answer: Answer) -> Iterator[Finding]:
    if not separation.terms:
        yield Finding(Level.CLEAR, TITLE, "No variable predicts the outcome perfectly, so every estimate is finite.")
        return
    names = tuple(dict.fromkeys(name for term in separation.terms for name in term.variables))
    labels, refit, effect = answer.labels(names), separation.bias_reduced, answer.fit.effect.name
    title = f"{labels} {'predicts' if len(names) == 1 else 'predict'} the outcome perfectly in some rows"
    saw = " ".join(filter(None, (_counts(term, answer) for term in separation.terms[:3])))
    saw += f" This is called separation: ordinary fitting drives the {effect} to zero or infinity."
    if answer.is_from_counts:
        changes = (
            f"No. The {answer.effect.name} is that of the counts, and Newcombe's interval allows for an empty cell."
        )
        do = "Report the raw counts, and stress the interval. It has no p-value."
        yield Finding(Level.NOTE, title, saw, changes, do, variables=names)
        return
    if answer.plan.penalty:
        yield Finding(
            Level.NOTE,
            title,
            saw,
            "Your penalty keeps the estimates finite. The size of that effect rests partly on the penalty.",
            "Report the raw counts beside the estimate, and stress the interval.",
            f"The data showed separation in {labels}, whose estimate is finite only because of the penalty.",
            variables=names,
        )
        return
    doubt, infinite = "", words.listing(dict.fromkeys(_infinite(term, answer) for term in separation.terms))
    if separation.answer_is_infinite and answer.plan.measure and all(each.exists for each in answer.estimates):
        level, doubt = Level.NOTE, "A group with no events adds nothing to the interval, which may be too narrow."
        changes = f"The {answer.effect.name} does not need a finite {effect}. {doubt}"
    elif separation.answer_is_infinite or not answer.fit.contrasts:
        level = Level.FIX
        changes = f"Yes. The planned model has no finite {effect} for {infinite}."
        if refit and not refit.failure and answer.fit.contrasts:
            changes += f" {answer.change(refit)}"
    elif refit:
        level = Level.CHECK if answer.matters(refit) else Level.NOTE
        changes = answer.says(refit)
    else:
        level = Level.NOTE
        changes = "No. The rows that are predicted perfectly drop out, and your answer is the same as without them."
    refit = refit if refit and not refit.failure else None
    remedy = "Use Firth's method, which keeps the estimate finite. " if refit else ""
    merge = "Merge the sparse category with a similar one in the data check, if that makes clinical sense. "
    if scores := [name for name in names if _may_be_a_score(name, answer)]:
        merge += f"If the values of {answer.labels(scores)} are amounts or scores, take them as numbers in step 2. "
    paper = f"The {effect} for {infinite} could not be estimated by maximum likelihood because of separation."
    yield Finding(
        level,
        title,
        saw,
        changes,
        f"{remedy}{merge if any(len(term.cells) > 2 for term in separation.terms) else ''}Report the raw counts."
        + (
            ""
            if refit or level is Level.NOTE
            else " For an interval, ask a statistician about exact or penalised methods."
        ),
        paper,
        limitation=paper + compared(answer, refit, "With Firth's penalised likelihood"),
        variables=names,
        refits=(refit,) if refit else (),
        remedies=(FIRTH,) if refit else (),
        doubt=doubt,
        unanswerable=level is Level.FIX and not refit,
    )


def _may_be_a_score(name: str, answer: Answer) -> bool:
    column, variable = answer.column(name), answer.fit.design.variables[name]
    return column.kind == "number" and not column.value_labels and len(variable.levels) > MOST_CELLS


def _infinite(term: SeparatedTerm, answer: Answer) -> str:
    """The other categories can still be compared with each other."""
    labels, lost = answer.labels(term.variables), sum(cell.is_one_sided for cell in term.cells)
    if lost and len(term.cells) - lost >= 2:
        kind = ("category", "categories") if len(term.variables) == 1 else ("combination", "combinations")
        is_by_period = answer.plan.periods and answer.exposures & set(term.variables)
        return (
            f"{words.count(lost, 'comparison')} of {labels} within a period"
            if is_by_period
            else f"comparisons with {words.spelt(lost)} {kind[lost > 1]} of {labels}"
        )
    return labels


def _counts(term: SeparatedTerm, answer: Answer) -> str:
    if answer.plan.matched:
        labels = answer.labels(term.variables)
        return f"Wherever a matched set differs in {labels}, the event falls on the same side of it."
    if graded := sorted((cell for cell in term.cells if cell.grades), key=lambda cell: len(cell.grades))[:MOST_CELLS]:
        ends = (" to ".join(dict.fromkeys([cell.grades[0], cell.grades[-1]])) for cell in graded)
        spans = (f"{e} in the {words.count(c.rows, 'row')} where {c.name}" for e, c in zip(ends, graded, strict=True))
        return f"{words.capital(answer.outcome)} is {'; '.join(spans)}."
    if term.ranges:
        return (
            f"{answer.labels(term.variables)} runs from {term.ranges[0]} without the event, and {term.ranges[1]} with "
            "it."
        )
    cells = sorted(term.cells, key=lambda cell: (not cell.is_one_sided, cell.rows))
    # Of two groups, both are shown for comparison. Of more, an ordinary one would pass for part of the fault.
    if len(cells) > 2:
        cells = [cell for cell in cells if cell.is_one_sided] or cells
    counts = [
        f"{words.count(c.events, 'event')} in {words.count(c.rows, noun_of(answer.plan))} where {c.name}"
        for c in cells[:MOST_CELLS]
    ]
    if more := sum(cell.is_one_sided for cell in cells[MOST_CELLS:]):
        counts.append(f"and {words.count(more, 'more such group')}")
    return f"The data have {'; '.join(counts)}." if cells else ""
