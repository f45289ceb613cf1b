"""The model in full, so that a reader can score a patient from the page alone."""

from itertools import product

import numpy as np

from modelreview import words
from modelreview.cohort.outcome import time_unit
from modelreview.model.horizons import round_times
from modelreview.model.outcome import Continuous, Count, LogContinuous
from modelreview.model.terms import Variable
from modelreview.prediction.baseline import strata_cells
from modelreview.prediction.equation import Equation
from modelreview.prediction.wording import NO_ABSOLUTE_RISKS
from modelreview.report.blocks import Block, Bullets, Grid, Paragraph

ROUNDING_ALLOWED = 1e-3  # in any patient's score, as a share of the scores' standard deviation


def quantity(equation: Equation) -> str:
    """What the model predicts, on the scale on which it is checked."""
    cohort = equation.design.cohort
    column = cohort.table.column(cohort.plan.outcome)
    if isinstance(outcome := equation.design.outcome, Continuous):
        title = words.lower(column.title)
        return f"log of {title}" if isinstance(outcome, LogContinuous) else title
    if isinstance(outcome, Count):
        per = cohort.naming.denominator or f"follow-up ({cohort.naming.time_unit})"
        return f"{column.phrase} per unit of {per}" if cohort.plan.time else column.phrase
    when = "" if equation.horizon is None else f" by {moment(equation, equation.horizon)}"
    return f"risk of {cohort.naming.event}{when}"


def moment(equation: Equation, time: float) -> str:
    cohort = equation.design.cohort
    return words.amount(time, time_unit(cohort.table, cohort.plan) or "time units")


def equation_blocks(equation: Equation) -> list[Block]:
    names = ["Constant", *_column_names(equation)]
    values = np.concatenate([[equation.constant], equation.coefficients])
    digits = _digits_needed(equation)
    texts = [words.number(value, digits) for value in values]
    terms = [
        f" {'−' if value < 0 else '+'} {words.number(abs(value), digits)} × {name}"
        for name, value in zip(names[1:], values[1:], strict=True)
        if value
    ]
    columns, headers = [names, texts], ["Term", "Coefficient"]
    note = ""
    if equation.tuning:
        unpenalised = [equation.fit.intercept, *equation.fit.coefficients]
        columns.append([words.number(estimate.estimate, digits) if estimate else "" for estimate in unpenalised])
        headers = ["Term", "Penalised coefficient", "Without the penalty (not used)"]
        note = "Penalised coefficients are shrunk on purpose, so they have no intervals or p-values. "
    return [
        Paragraph(f"score = {texts[0]}{''.join(terms)}"),
        Paragraph(_use(equation)),
        Bullets(tuple(_coding(variable) for variable in equation.design.variables.values())),
        *_baseline(equation),
        Grid(
            "Coefficients of the prediction model",
            tuple(headers),
            tuple(zip(*columns, strict=True)),
            note + "A coefficient serves the prediction, and is not the effect of changing that predictor.",
        ),
    ]


def _digits_needed(equation: Equation) -> int:
    """Large terms that nearly cancel, as a year and its square do, need more digits than usual."""
    matrix, values = equation.design.matrix(spare=1), np.concatenate([[equation.constant], equation.coefficients])
    allowed = ROUNDING_ALLOWED * (matrix @ values).std()
    for digits in range(4, 15):
        rounded = np.array([float(f"{value:.{digits}g}") for value in values])
        if not equation.coefficients.any() or np.abs(matrix @ (values - rounded)).max() <= allowed:
            break
    return digits


def _column_names(equation: Equation) -> list[str]:
    return [" × ".join(parts) for term in equation.design.terms for parts in product(*map(_parts, term.variables))]


def _parts(variable: Variable) -> list[str]:
    label = variable.label
    if variable.spread is None:
        return [f"({label} is {level})" for level in variable.parts]
    if variable.transform == "log":
        return [f"ln({label})"]
    if variable.transform == "quadratic":
        return [label, f"({label})²"]
    return [label, *(f"bend{number}({label})" for number in range(1, len(variable.parts)))]


def _coding(variable: Variable) -> str:
    label, column = variable.label, variable.column
    if variable.spread is None:
        return (
            f"{label}: each bracket is 1 if it is true and 0 if not. "
            f"For {variable.show(variable.reference)}, the reference, all are 0."
        )
    codes = words.listing(f"{code} for {name}" for code, name in column.value_labels.items())
    how = f"in {column.unit}" if column.unit else "as recorded"
    text = f"{label}: entered {how} ({codes})" if codes else f"{label}: entered {how}"
    if variable.transform == "log":
        return f"{text}; ln is the natural logarithm."
    if variable.transform != "spline":
        return f"{text}."
    knots = variable.spread.knots
    *inner, before_last, last = knots

    def cube(knot: float) -> str:
        return f"max(x {'+' if knot < 0 else '−'} {abs(knot):.10g}, 0)³"

    gap = last - before_last
    bends = [
        f"bend{number}(x) = ({cube(knot)} − {(last - knot) / gap:.10g} × {cube(before_last)} "
        f"+ {(before_last - knot) / gap:.10g} × {cube(last)}) / {(last - knots[0]) ** 2:.10g}"
        for number, knot in enumerate(inner, 1)
    ]
    where = words.listing(f"{knot:.10g}" for knot in knots)
    return f"{text}, as a restricted cubic spline with knots at {where}: {'; '.join(bends)}."


def _use(equation: Equation) -> str:
    cohort, formula = equation.design.cohort, equation.scale.formula
    column = cohort.table.column(cohort.plan.outcome)
    if cohort.plan.picked_by_outcome:
        return f"Use the score only to rank patients. {NO_ABSOLUTE_RISKS}"
    if isinstance(equation.design.outcome, LogContinuous):
        return f"Predicted {words.lower(column.title)}, as a geometric mean = exp(score)"
    if not equation.scale.is_risk:
        return f"Predicted {quantity(equation)} = {formula}"
    risk = f"Risk of {cohort.naming.event}"
    if equation.baseline:
        return f"{risk} by a given time = {formula}, where S is the baseline survival at that time, given below."
    return f"{risk} = {formula}"


def _baseline(equation: Equation) -> list[Block]:
    design, baseline = equation.design, equation.baseline
    if baseline is None or equation.horizon is None or design.cohort.plan.picked_by_outcome:
        return []
    assert design.outcome.time is not None
    others = (time for time in round_times(design) if not np.isclose(time, equation.horizon, rtol=0.01, atol=0))
    times = np.array(sorted([*others, equation.horizon]))
    columns, rows = [design.cohort.table.column(name) for name in design.cohort.plan.strata], []
    for stratum, cells in strata_cells(design).items():
        name = ", ".join(f"{column.label} {column.show(cell)}" for column, cell in zip(columns, cells, strict=True))
        inside = slice(None) if design.outcome.strata is None else design.outcome.strata == stratum
        last, surviving = design.outcome.time[inside].max(), np.exp(-baseline.hazard(stratum, times))
        texts = (words.fixed(s, 5) if t <= last else "beyond follow-up" for t, s in zip(times, surviving, strict=True))
        rows.append((name or "All patients", *texts))
    headers = ("Group", *(moment(equation, time) for time in times))
    return [Grid("Baseline survival S, for a patient whose score is 0", headers, tuple(rows))]
