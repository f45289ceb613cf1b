"""The frozen model in a second file."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from modelreview import words
from modelreview.advice.suspects import grounds, said, seems, serials_seen, unfilled_seen
from modelreview.checks.data import SuspectCells
from modelreview.cohort.remarks import stand_ins
from modelreview.errors import CannotCheck, ReviewError
from modelreview.model.design import Design
from modelreview.model.terms import Variable
from modelreview.prediction.equation import Equation
from modelreview.prediction.external import External, validate_frozen
from modelreview.prediction.second_file import describe
from modelreview.prediction.validation import Validation
from modelreview.prediction.wording import MEASURE_NAMES, NO_ABSOLUTE_RISKS
from modelreview.report.blocks import Block, Bullets, Callout, Figure, Grid, Heading, Paragraph
from modelreview.report.prediction.calibration import (
    calibration_chart,
    largest_gap,
    measure_row,
    on_scale,
    reportable,
    with_interval,
)
from modelreview.report.prediction.equation import quantity
from modelreview.reviewing import Review, Source
from modelreview.tables import read

THIN = 100  # rows or events; with fewer, finding no fault says little


def validate_external(review: Review, table: Source) -> External:
    """Score a second file with the model frozen, or raise a ReviewError that says what differs."""
    try:
        equation = review.evidence.require(Equation)
    except CannotCheck as failure:
        raise ReviewError(f"The model cannot be tried on a second file, because {failure}.") from None
    if equation is None:
        raise ReviewError("Only a prediction model can be tried on a second file. Set the purpose to prediction.")
    return validate_frozen(equation, review.evidence.get(Validation), read(table))


def external_blocks(external: External, *, public: bool = True) -> list[Block]:
    """In public, no row of the second file is named."""
    if not external.is_external:
        return [Heading("The second file is no independent test"), _overlap(external, public)]
    equation = external.equation
    hazard = ", and its baseline hazard," if equation.baseline else ""
    corrected = external.internal.corrected if external.internal else {}
    internal = {name: with_interval(name, measure) for name, measure in corrected.items()}
    rows = tuple(
        measure_row(equation, name, internal.get(name, ""), with_interval(name, measure))
        for name, measure in reportable(equation, external.measures).items()
    )
    headers = ("Measure", "First file, refitted and corrected", "Second file, frozen", "How to read it")
    return [
        Heading("External validation, with the model frozen"),
        _conclusion(external),
        *([] if public else _queries(external)),
        Paragraph(
            f"Nothing was refitted. The model's coefficients, knots and categories{hazard} are those of the first file."
        ),
        Bullets(_accounts(external, public)),
        Grid("Performance of the frozen model", headers, rows, key="performance"),
        *_figure(external),
        _comparison(external, public),
    ]


def doubted_labels(external: External) -> str:
    """The second file's columns in which the data check would raise an alarm, whatever the answer."""
    check, cohort = external.data_check, external.design.cohort
    names = [each.column for each in check.suspects if each.strong and cohort.used[np.array(each.rows) - 1].any()]
    names += [form.column for form in check.unfilled if form.by_status]
    names += [check.serials.column] if check.serials else []
    return words.listing(cohort.table.column(name).phrase for name in dict.fromkeys(names))


def miscalibration(external: External) -> str:
    """What the predictions are in the second file, where an interval rules out the ideal. Otherwise nothing."""
    shift, slope = external.measures["shift"], external.measures["slope"]
    has_risks = not external.equation.design.cohort.plan.picked_by_outcome
    faults = {
        "too low on the whole": shift.ci_low > 0 and has_risks,
        "too high on the whole": shift.ci_high < 0 and has_risks,
        "too extreme": slope.ci_high < 1,
        "too close to the average": slope.ci_low > 1,
    }
    return words.listing(fault for fault, seen in faults.items() if seen)


def external_verdict(external: External) -> Callout:
    """For the author, beside the verdict, which rests on the first file alone."""
    return _conclusion(external) if external.is_external else _overlap(external, public=False)


def _overlap(external: External, public: bool) -> Callout:
    why = "A model always does better in the patients whom it was built on, so we give no performance for this file."
    if external.is_first_file:
        return Callout("These are the patients that the model was built on", why, "danger")
    which = "" if public else f" They are {words.rows(external.shared)}."
    return Callout(
        "The second file holds some of the patients that the model was built on",
        f"{len(external.shared):,} of its {external.rows_used:,} scored rows match the first file, which is more than "
        f"chance explains.{which} {why} Take the shared patients out of one file, and try again.",
        "danger",
    )


def _queries(external: External) -> list[Block]:
    check, table = external.data_check, external.design.cohort.table

    def cells(suspect: SuspectCells) -> str:
        column = table.column(suspect.column)
        lines = words.listing(map(table.line, suspect.rows))
        return (
            f"{column.label}, on {'lines' if suspect.rows[1:] else 'line'} {lines}: {said(column, suspect.values)} "
            f"{seems(suspect, column)}. {grounds(suspect, table, suspect.rows)}"
        )

    found = [*map(cells, check.suspects), *(unfilled_seen(form, table) for form in check.unfilled)]
    found += [serials_seen(check.serials, table)] if check.serials else []
    if copies := check.copies.rows:
        found.append(f"{words.count(len(copies), 'row repeats', 'rows repeat')} an earlier one: {words.rows(copies)}.")
    if not found:
        return [Paragraph("The data check found no suspect value in the second file.", "quiet")]
    return [Paragraph("The data check found these in the second file:"), Bullets(tuple(found))]


def _conclusion(external: External) -> Callout:
    equation, measures, overall = external.equation, external.measures, external.overall
    key, has_risks = equation.scale.measures[0], not equation.design.cohort.plan.picked_by_outcome
    text = f"In the second file the {MEASURE_NAMES[key]} is {with_interval(key, measures[key])}. "
    if not has_risks:
        text += NO_ABSOLUTE_RISKS
    elif np.isfinite(overall.observed):
        text += (
            f"On average the predicted {quantity(equation)} is {on_scale(equation, overall.predicted)}, "
            f"and the observed {on_scale(equation, overall.observed)}."
        )
    else:
        text += f"Its follow-up is too short to observe the {quantity(equation)}."
    if doubted := doubted_labels(external):
        text += " Wrong values distort these figures. Correct or blank them in that file, and add it again."
        return Callout(f"The second file has doubtful values of {doubted}", text, "caution")
    if faults := miscalibration(external):
        advice = " Check that both files use the same units and definitions. If so, the model needs updating here."
        return Callout(f"The frozen model's predictions are {faults}", text + advice, "caution")
    count, counted = external.design.outcome.effective_size
    if count < THIN or not np.isfinite(measures["slope"].ci_low):
        text += f" With {words.count(count, counted)}, a real fault could be missed."
        return Callout("The second file is too small to judge the frozen model's calibration", text, "neutral")
    return Callout("No overall shift or wrong slope was detected in the frozen model", text, "good")


def _accounts(external: External, public: bool) -> tuple[str, ...]:
    cohort = external.design.cohort

    def label(name: str) -> str:
        return external.equation.design.cohort.table.column(name).label

    lines = [f"{external.rows_used:,} of {words.count(external.rows_read, 'row')} were scored."]
    lines += [f"Left out, {words.count(step.rows, 'row')}: {step.reason}." for step in cohort.flow]
    for each in external.unscored:
        # An unseen category can be somebody's remark.
        why = describe(replace(each, levels=("a category",)) if public and each.levels else each, label(each.variable))
        lines.append(f"Left out, {words.count(each.rows, 'row')}: {why}.")
    if not external.rows_outside:
        return (*lines, "No row lies outside the range that the model was fitted to.")
    which = words.listing(f"{label(name)} in {rows:,}" for name, rows in external.outside.items())
    return (
        *lines,
        f"Outside the range that the model was fitted to, {words.count(external.rows_outside, 'row')} ({which}): "
        "scored all the same, by extrapolation.",
    )


def _figure(external: External) -> list[Block]:
    if not external.curve:
        return []
    return [
        Figure(
            "external_calibration",
            "Calibration of the frozen model in the second file",
            lambda: calibration_chart(external.equation, {"Second file, smoothed": external.curve}, external.groups),
            "On the grey diagonal, predictions come true. Above it they are too low, and below it too high. "
            "Each point is a group of patients with similar predictions.",
            largest_gap(external.equation, external.curve),
        )
    ]


def _comparison(external: External, public: bool) -> Grid:
    designs = external.equation.design, external.design
    variables = [
        variable
        for name, variable in external.design.variables.items()
        if not any(design.cohort.identifies(name, as_amount=variable.is_continuous) for design in designs)
    ]
    masks = stand_ins(external.equation.design.cohort) if public else {}
    pairs = zip(*(_summary(design, variables, masks) for design in designs), strict=True)
    rows = tuple((name, first, second) for (name, first), (_, second) in pairs)
    note = "Numbers are given as median (lower to upper quartile)."
    return Grid("The patients in the two files", ("", "First file", "Second file"), rows, note)


def _summary(design: Design, variables: list[Variable], masks: Mapping[str, str]) -> list[tuple[str, str]]:
    def middle(values: np.ndarray) -> str:
        return "{} ({} to {})".format(*map(words.number, np.quantile(values, [0.5, 0.25, 0.75])))

    def share(rows: np.ndarray, *others: np.ndarray) -> str:
        """A small count in another category would follow by subtraction."""
        if design.cohort.counts.hides(*(each.sum() for each in (rows, *others))):
            return "withheld"
        return f"{int(rows.sum()):,} ({words.percent(float(rows.mean()))})"

    outcome, column = design.outcome, design.cohort.table.column(design.cohort.plan.outcome)
    lines = [("Rows", f"{design.size:,}")]
    if outcome.event:
        lines.append((f"{column.label}: {outcome.event}", share(outcome.y, 1 - outcome.y)))
    else:
        lines.append((column.title, middle(design.cells(column.name).to_numpy())))
    if outcome.time is not None:
        lines.append(("Follow-up", middle(outcome.time)))
    for variable in variables:
        values = design.values[variable.name]
        if variable.is_continuous:
            lines.append((variable.column.title, middle(values)))
        members = {level: values == level for level in variable.groups}
        for level, rows in members.items():
            name = variable.show(level)
            lines.append((f"{variable.label}: {masks.get(name, name)}", share(rows, *members.values())))
    return lines
