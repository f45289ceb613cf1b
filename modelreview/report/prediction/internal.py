"""A prediction model's size, penalty, bootstrap validation and equation."""

from itertools import compress

from modelreview import words
from modelreview.errors import CannotCheck
from modelreview.prediction.equation import Equation
from modelreview.prediction.riley import Riley
from modelreview.prediction.validation import Validation
from modelreview.prediction.wording import MEASURE_NAMES, PENALTY_NAMES, shown
from modelreview.report.blocks import Block, Callout, Figure, Grid, Heading, Paragraph
from modelreview.report.prediction.calibration import (
    MEANINGS,
    calibration_chart,
    largest_gap,
    measure_row,
    reportable,
    with_interval,
)
from modelreview.report.prediction.equation import equation_blocks
from modelreview.report.prediction.size import size_blocks
from modelreview.reviewing import Review


def prediction_blocks(review: Review) -> list[Block]:
    """Nothing here points at a patient, so the paper shows it as it is."""
    if review.cohort.plan.purpose != "prediction":
        return []
    blocks: list[Block] = [Heading("Is the study large enough?"), *size_blocks(review.evidence.get(Riley))]
    try:
        equation = review.evidence.require(Equation)
    except CannotCheck as failure:
        return [*blocks, Callout("There is no usable prediction model", f"This is because {failure}.", "danger")]
    assert equation is not None
    return [
        *_headline(review, equation),
        *blocks,
        *_penalty(review, equation),
        Heading("How well will it predict in new patients?"),
        *_validation(review, equation),
        Heading("The full model"),
        *equation_blocks(equation),
    ]


def _headline(review: Review, equation: Equation) -> list[Block]:
    validation, key = review.evidence.get(Validation), equation.scale.measures[0]
    if validation is None:
        return []
    value, slope = (shown(name, validation.corrected[name].value) for name in (key, "slope"))
    more = f"The calibration slope should be about {slope}, where 1 is ideal. Both allow"
    if validation.corrected["slope"].ci_low <= 0:
        more = "The calibration slope is too uncertain to state. This figure allows"
    text = f"That is {MEANINGS[key]} {more} for the model flattering itself."
    return [Callout(f"In similar new patients, expect the {MEASURE_NAMES[key]} to be about {value}.", text)]


def validation_figure(review: Review) -> Figure | None:
    equation, validation = review.evidence.get(Equation), review.evidence.get(Validation)
    if not (equation and validation and validation.corrected_curve):
        return None
    curves = {"Corrected for optimism": validation.corrected_curve, "Apparent": validation.apparent_curve}
    return Figure(
        "validation",
        "Calibration, corrected for optimism",
        lambda: calibration_chart(equation, curves),
        "On the grey diagonal, predictions come true. A corrected curve that is flatter than the diagonal means "
        "that predictions will be too extreme in new patients.",
        largest_gap(equation, validation.corrected_curve),
    )


def _penalty(review: Review, equation: Equation) -> list[Block]:
    if not (tuning := equation.tuning):
        return []
    alpha = f" (alpha {tuning.lasso_share:g})" if 0 < tuning.lasso_share < 1 else ""
    grouped = "" if review.fit.design.patients is None else ", with all of a patient's rows in one fold"
    text = (
        f"The coefficients were shrunk with {PENALTY_NAMES[tuning.penalty]} on standardised predictors{alpha}. "
        f"Of {len(tuning.strengths)} strengths, lambda {words.number(tuning.strength)} predicted best in "
        f"{tuning.folds}-fold cross-validation{grouped}."
    )
    if tuning.lasso_share and not equation.coefficients.all():
        text += (
            f" It set {int((equation.coefficients == 0).sum())} of {len(equation.coefficients)} coefficients to zero. "
            "Another sample would keep others, so this is no list of the predictors that matter."
        )
    aside = "The diagnostic plots and stress tests look at the same model without the penalty."
    return [Heading("The penalty"), Paragraph(text), Paragraph(aside, "quiet")]


def _validation(review: Review, equation: Equation) -> list[Block]:
    try:
        validation = review.evidence.require(Validation)
    except CannotCheck as failure:
        return [Callout("The model could not be validated", f"This is because {failure}.", "caution")]
    assert validation is not None
    plan = review.cohort.plan
    splines = any(variable.transform == "spline" for variable in equation.design.variables.values())
    repeated = list(compress(["the placing of knots", "the tuning of the penalty"], [splines, equation.tuning]))
    text = f"The model was refitted in {validation.resamples} bootstrap resamples"
    if review.fit.design.patients is not None:
        text += f" of whole {'patients' if plan.patient else 'clusters'}"
    if repeated:
        text += f", repeating {words.listing(repeated)}"
    text += ". How much better each refit did in its own resample than in the original rows is the optimism."
    if validation.failed:
        text += f" {words.count(validation.failed, 'resample')} gave no finite estimates and could not be used."
    note = "This is internal validation: it says nothing about another hospital or year."
    if plan.selected_by_results or any(d.after_results and d.alters_analysis for d in plan.decisions):
        note += " Choices made after looking at results could not be repeated, so the corrected figures are too kind."
    rows = []
    for name, corrected in reportable(equation, validation.corrected).items():
        apparent = validation.apparent[name]
        cells = shown(name, apparent), shown(name, apparent - corrected.value), with_interval(name, corrected)
        rows.append(measure_row(equation, name, *cells))
    headers = ("Measure", "Apparent", "Optimism", "Corrected", "How to read it")
    grid = Grid("Performance, refitted in resamples", headers, tuple(rows), note, "performance")
    return [Paragraph(text), grid, *filter(None, [validation_figure(review)])]
