"""Rows that repeat another in every column, apart from any ID or running number.

A patient entered twice counts twice, and narrows the interval. But different patients can have identical
values, so copies raise an alarm only if there are more than chance would give and the answer changes without them.

Sources:
- Sarracino F, Mikucka M (2017). Bias and efficiency loss in regression estimates due to duplicated observations: a
  Monte Carlo simulation. Survey Research Methods 11:17-44. Duplicates bias coefficients and their standard errors.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import compared
from modelreview.checks.data import DataCheck
from modelreview.model.variations import WithoutRows

TOPIC = "data"
TITLE = "Duplicated rows"
DISPUTES = "rows"


def advise(data: DataCheck, answer: Answer) -> Iterator[Finding]:
    copies = data.copies
    pairs = [pair for pair in zip(copies.rows, copies.originals, strict=True) if answer.cohort.used[pair[0] - 1]]
    if not pairs:
        saw = (
            "Identical rows are no more common than chance would make them."
            if copies.count
            else "No row repeats another."
        )
        yield Finding(Level.CLEAR, TITLE, saw)
        return
    rows = [row for row, _ in pairs]
    refit = answer.analysis.without_rows(rows, "repeats of an earlier row")
    # Where a patient has several rows by design, two visits can well give the same values.
    expected = answer.plan.repeated or answer.plan.cluster
    confirmed = set(rows) <= answer.cohort.no_double_entries
    is_open = answer.matters(refit) and not expected and not confirmed
    same = f"{words.count(len(rows), 'observation')} repeated the values of an earlier one"
    without = compared(answer, refit, "Without the repeats")
    examples = words.listing((f"row {row} repeats row {original}" for row, original in pairs[:5]), 5)
    yield Finding(
        Level.CHECK if is_open else Level.NOTE,
        f"{words.count(len(rows), 'row repeats', 'rows repeat')} an earlier one",
        f"{'For example, ' + examples if len(pairs) > 5 else words.capital(examples)}, with every measurement the "
        "same. "
        "They may be different patients, or one patient entered twice.",
        answer.says(refit, yes=f"{'Only' if confirmed else 'Yes,'} if they are double entries."),
        "You confirmed that they are no double entries, so keep them."
        if confirmed
        else "Check in the source records whether they were entered twice. Exclude only those, in the data check.",
        f"{same}.{without}",
        limitation=f"{same}. If these are double entries, the confidence intervals are too narrow.{without}",
        doubted=None if confirmed or is_open else answer.in_doubt(refit),
        rows=tuple(rows),
        refits=(refit,),
        resolved=WithoutRows(frozenset(rows)) if is_open else None,
    )
