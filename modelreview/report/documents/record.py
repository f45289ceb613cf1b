"""One patient's record, with what a statistician would want to know before deciding anything about it."""

import math
from collections.abc import Iterator

import pandas as pd

from modelreview import provenance, words
from modelreview.advice.answer import ORDINARY_MOVE
from modelreview.checks.data import DataCheck
from modelreview.checks.influence import Influence
from modelreview.cohort import Cohort, is_categorical
from modelreview.model.analysis import Refit
from modelreview.provenance import recorded
from modelreview.report.answer import scale
from modelreview.report.blocks import Blocks, Bullets, Grid, Heading, Paragraph
from modelreview.reviewing import Review

QUESTIONS = (
    "Does it match the source record?",
    "Are the units right?",
    "Was the patient eligible for the study?",
)
TAIL = 0.025  # a value with no more than this share of the others at or beyond it is unusual
RARE = 0.05


def record_blocks(review: Review, row: int) -> Blocks:
    cohort, table = review.cohort, review.table
    provenance.require_row(cohort.table, row)
    sheet = f", on the sheet “{table.choices.sheet}”" if table.choices.sheet else ""
    unit = "line" if table.choices.header_row else "record"
    place = (
        f"This is {unit} {cohort.table.line(row):,} of {table.name}{sheet}."
        if table.sha256
        else "This is a row of your table."
    )
    values = tuple(
        (cohort.cell_label(row, name), *_value(review, row, name))
        for name in cohort.columns_in_use
        if name != cohort.plan.patient
    )
    made = provenance.row_decisions(cohort.plan, held=False)
    own = [decision for decision in made if any(place.row == row for place in cohort.places_of(decision))]
    decided = [entry.text() for entry in cohort.record if entry.decision in own]
    return [
        Heading(words.capital(review.answer.row(row)), 3),
        Paragraph(" ".join([place, *_other_rows(cohort, row), *decided])),
        Grid("This row's values", ("Variable", "Recorded", "The other rows", "Unusual?"), values),
        *_consequence(review, row),
        Paragraph("Before you decide, ask three things. What the row does to the answer is not one of them."),
        Bullets(QUESTIONS),
    ]


def why_left_out(cohort: Cohort, row: int) -> str:
    if cohort.eligible[row - 1]:
        lacking = [name for name in cohort.gaps if pd.isna(cohort.table.frame.at[row, name])]
        return f"it has no value for {words.listing(cohort.table.column(name).phrase for name in lacking)}"
    if cohort.excluded[row - 1]:
        return "you excluded it"
    if any(step.kind == "baseline" and step.lost[row - 1] for step in cohort.flow):
        return "it is a baseline visit, which is no outcome"
    if any(step.kind == "repeat" for step in cohort.flow):
        return "it is not an eligible patient's one chosen row"
    return "it does not meet the conditions for eligibility"


def _other_rows(cohort: Cohort, row: int) -> Iterator[str]:
    if others := [other for other in cohort.rows_of_patient(row) if other != row]:
        yield f"The same patient is in {words.rows(others)}."


def _value(review: Review, row: int, name: str) -> tuple[str, str, str]:
    """The cell, what the other eligible rows hold, and whether it stands out."""
    cohort, column = review.cohort, review.answer.column(name)
    cells = cohort.table.frame[name]
    cell, others = cells[row], cells[cohort.eligible].drop(row, errors="ignore").dropna()
    source, at, there = cohort.file, *cohort.origins.in_file(row, name)[:2]
    if not there or there not in source.columns:  # a decision made this cell
        source, at, there = cohort.table, row, name
    now, was, filed = recorded(cohort.table, row, name), recorded(source, at, there), source.frame.at[at, there]
    changed = now != was if pd.isna(cell) else cell != filed
    shown = f"{now} (the file says {was})" if changed else now
    if pd.isna(cell) or others.empty:
        return shown, "", ""
    if is_categorical(cohort.table, cohort.plan, name) or others.nunique() <= 2:
        share = float((others == cell).mean())
        return shown, f"{words.percent(share)} have this value", "Rare" if share < RARE else ""
    low, median, high = map(column.show, (others.min(), others.median(), others.max()))
    above, below = float((others >= cell).mean()), float((others <= cell).mean())
    remark = ""
    if min(above, below) <= TAIL:
        beyond = "all the others" if min(above, below) == 0 else words.percent(1 - min(above, below))
        remark = f"{'Higher' if above < below else 'Lower'} than {beyond}"
    data = review.evidence.get(DataCheck)
    for suspect in data.suspects if data and row not in cohort.confirmed(name) else ():
        if suspect.column == name and row in suspect.rows and suspect.kind != "far":
            remark = ". ".join(filter(None, [remark, f"Our guess: {suspect.guess}"]))
    return shown, f"{low} to {high}; median {median}", remark


def _reply(review: Review, row: int, without: Refit) -> str:
    """As the row's card says. In a small study, many a row that no card blames moves the answer."""
    is_blamed = any(row in f.rows and (f.is_fault or f.doubted or f.resolved or f.part_of) for f in review.findings)
    return review.answer.says(without, yes="Yes." if is_blamed or review.answer.leans_on(without) else ORDINARY_MOVE)


def _consequence(review: Review, row: int) -> Blocks:
    cohort, answer, fit = review.cohort, review.answer, review.fit
    if not cohort.used[row - 1]:
        return [Paragraph(f"This row is not in the analysis, because {why_left_out(cohort, row)}.")]
    if not (influence := review.evidence.get(Influence)):
        return [Paragraph("The model has no finite answer, so we cannot say what this row does to it.")]
    own = influence.weightiest([row])
    if math.isnan(own.expected):
        text = "The other rows cannot predict this one, because none shares its category."
    else:
        text = f"Here {fit.design.outcome.against_expected(cohort, row, own.observed, own.expected)}."
        if own.extrapolates:
            text += " No other row has such values, so that is an extrapolation."
    blocks: Blocks = [Paragraph(text), Paragraph(f"Does it change your answer? {_reply(review, row, own.without)}")]
    if own.without.failure:
        return blocks
    rows = tuple(
        (words.capital(answer.quantity(which)), scale.cell(answer, old), scale.cell(answer, new))
        for which, (old, new) in enumerate(zip(answer.estimates, own.without.estimates, strict=True))
    )
    caption = "The answer with and without this row" + (" (95% CI)" if fit.contrasts else "")
    return [*blocks, Grid(caption, ("Estimate", "With it", "Without it"), rows)]
