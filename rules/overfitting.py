"""A prediction model that will do worse in new patients than in its own.

A model is fitted to the chance features of its patients as well as to the real ones. The bootstrap measures how
much, by repeating every step in resamples. A corrected calibration slope below 1 means that high predictions are
too high and low ones too low. Riley's criteria aim for a slope of 0.9 or more.

Sources:
- Steyerberg EW, Harrell FE, Borsboom GJJM, Eijkemans MJC, Vergouwe Y, Habbema JDF (2001). Internal validation of
  predictive models: efficiency of some procedures for logistic regression analysis. Journal of Clinical Epidemiology
  54:774-781. Apparent performance flatters, and the bootstrap corrects it best.
- Riley RD, Snell KIE, Ensor J, Burke DL, Harrell FE, Moons KGM, Collins GS (2019). Minimum sample size for developing
  a multivariable prediction model: part II, binary and time-to-event outcomes. Statistics in Medicine 38:1276-1296.
  The aim of a shrinkage factor of 0.9 or more.
"""

from collections.abc import Iterator
from dataclasses import replace

from modelreview import words
from modelreview.advice import Answer, Earlier, Finding, Level, Remedy
from modelreview.advice.remedies import what_would_help
from modelreview.prediction.equation import Equation
from modelreview.prediction.validation import Validation
from modelreview.prediction.wording import MEASURE_NAMES, shown

TOPIC = "validation"
TITLE = "Performance in new patients"

OVERFITTED = 0.8  # a corrected calibration slope below this is an alarm
SOMEWHAT_OVERFITTED = 0.9  # and below this a note
OVER_SHRUNK = 1.4  # above this, predictions are too timid; the bootstrap puts a penalised slope somewhat high
NO_SKILL = {"c": 0.55, "r2": 0.0}  # a corrected value up to this is no better than guessing
MANY_FAILED = 0.1  # share of resamples without finite estimates from which the correction is too kind

RIDGE = Remedy("Use a ridge penalty", "shrank the coefficients with a ridge penalty", {"penalty": "ridge"})


def advise(validation: Validation, equation: Equation, answer: Answer, earlier: Earlier) -> Iterator[Finding]:
    key = equation.scale.measures[0]
    name, value, slope = MEASURE_NAMES[key], validation.corrected[key].value, validation.corrected["slope"].value
    result = f"{name} {shown(key, value)}, calibration slope {shown('slope', slope)}"
    saw = (
        f"The apparent {name} is {shown(key, validation.apparent[key])}. We refitted the model in "
        f"{validation.resamples} resamples to see how much it flatters itself. Expect in new patients: {result} "
        "(a slope of 1 is ideal)."
    )
    if equation.tuning:
        saw += " This is the penalised model; the other checks look at the fit without the penalty."
    if answer.plan.selected_by_results:
        saw += " That is too kind, since the resamples do not repeat your selection of variables."
    paper = f"After bootstrap correction for optimism, performance was: {result}."
    base = Finding(Level.CLEAR, TITLE, saw, paper=paper, chart="validation")
    can_shrink = "shrinkage" in equation.fit.estimator.options and not equation.tuning
    if value <= NO_SKILL[key] or not equation.coefficients.any():
        yield replace(
            base,
            level=Level.CHECK,
            title="The model is unlikely to predict anything in new patients",
            changes=f"Yes. It would tell hardly more about {answer.outcome} than giving everyone the average.",
            do=what_would_help(earlier),
            limitation=f"After correction for optimism the model predicted hardly better than chance ({result}), so "
            "it should not be used for individual patients.",
            subject="skill",
        )
    elif slope < SOMEWHAT_OVERFITTED:
        grave = slope < OVERFITTED
        yield replace(
            base,
            level=Level.CHECK if grave else Level.NOTE,
            title=f"Predictions will be {'too' if grave else 'a little too'} extreme in new patients",
            changes=f"{'Yes' if grave else 'Somewhat'}. Only about {words.percent(max(slope, 0))} of a predicted "
            "difference between two patients will be real.",
            do=("Shrink the coefficients with a penalty, or use" if can_shrink else "Use")
            + " fewer predictors, chosen from earlier studies. Report the corrected figures, not the apparent ones.",
            limitation=f"The model was overfitted (after correction for optimism: {result}), so its predictions will "
            "be too extreme in new patients.",
            remedies=(RIDGE,) if can_shrink else (),
        )
    elif slope > OVER_SHRUNK:
        yield replace(
            base,
            level=Level.NOTE,
            title="Predictions may be too close to the average",
            changes="Somewhat. Differences between patients may be larger than the model says.",
            do="Report the slope. In a small study the right strength of a penalty is itself uncertain.",
        )
    elif validation.failed <= MANY_FAILED * validation.resamples:
        yield base
    if validation.failed > MANY_FAILED * validation.resamples:
        yield Finding(
            Level.NOTE,
            "The model could not be refitted in many resamples",
            f"In {validation.failed} of {validation.resamples} resamples some coefficient had no finite estimate, "
            f"usually for a rare category. The others give: {result}.",
            "It may. Those were the worst resamples, so the corrected figures are too kind.",
            f"Merge rare categories in the data check{', or use a penalty' if can_shrink else ''}.",
            f"The model could not be fitted in {validation.failed} of {validation.resamples} bootstrap resamples.",
            doubt="The corrected figures are therefore too kind.",
            remedies=(RIDGE,) if can_shrink else (),
        )
