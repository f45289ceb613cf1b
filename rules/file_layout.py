"""A table stacked on itself, baseline values on a patient's first row only, and one variable kept in two columns.

Imputed copies of a table are meant to be analysed one by one and pooled. Analysed together, they multiply the sample.
The refit keeps one block: the original table, if it is among them. Where two columns are blank by turns, such as days
to death and days to last contact, a model that reads one of them loses a whole kind of patient.

Sources:
- Sarracino F, Mikucka M (2017). Bias and efficiency loss in regression estimates due to duplicated observations: a
  Monte Carlo simulation. Survey Research Methods 11:17-44. Duplicates bias coefficients and their standard errors.
"""

from collections.abc import Iterator

import numpy as np

from modelreview.advice import Answer, Finding, Level, sizes
from modelreview.advice.signs import card, each_row_a_patient
from modelreview.model.variations import WithoutRows
from modelreview.structure import Structure
from modelreview.structure.layout import BlankByTurns, OnFirstRowsOnly, RepeatedBlocks

TOPIC = "data"
TITLE = "The layout of the file"
DISPUTES = "rows"


def advise(structure: Structure, answer: Answer) -> Iterator[Finding]:
    yield from (_blocks(sign, answer) for sign in structure.of(RepeatedBlocks))
    yield from (_first_rows(sign, answer) for sign in structure.of(OnFirstRowsOnly))
    yield from (_by_turns(sign, answer) for sign in structure.of(BlankByTurns))


def _blocks(sign: RepeatedBlocks, answer: Answer) -> Finding:
    one_block = WithoutRows(frozenset(np.setdiff1d(answer.fit.design.rows, sign.kept).tolist()))
    refit = answer.analysis.under(one_block, label="Keeping one block")
    return card(
        sign,
        answer,
        Level.FIX,
        despite=each_row_a_patient(answer),
        changes=answer.says(refit),
        do="Keep one copy. If the blocks are imputations, use the original table, and impute its gaps in the data "
        "check: one imputed copy hides what was unknown.",
        paper=f"In one of the {sign.blocks} copies of the data, {answer.reported(refit)}.",
        limitation=f"The file held {sign.blocks} near-identical copies of the data, which were analysed as "
        "independent, so the confidence interval is too narrow.",
        refits=(refit,),
        remedies=sizes.remedies_for(sign, answer.cohort),
        resolved=one_block,
    )


def _first_rows(sign: OnFirstRowsOnly, answer: Answer) -> Finding:
    return card(
        sign,
        answer,
        Level.CHECK,
        changes="It may: the answer now describes the first visit alone.",
        do="If these values hold for all of a patient's visits, as sex, arm or age at entry do, carry them to the "
        "other rows.",
        limitation=f"Later visits lacked {answer.labels(sign.predictors)}, so only first visits were analysed.",
    )


def _by_turns(sign: BlankByTurns, answer: Answer) -> Finding:
    both = answer.labels([sign.used, sign.column])
    return card(
        sign,
        answer,
        Level.FIX if sign.used == answer.plan.time else Level.CHECK,
        changes=f"It may: {sign.filled:,} rows are left out, and not by chance.",
        do=f"If {both} hold the same thing in the same unit, combine them into one column and use that.",
        limitation=f"{answer.cohort.counts.sum(sign.filled)} patients with {answer.label(sign.column)} "
        f"in place of {answer.label(sign.used)} "
        "were left out.",
    )
