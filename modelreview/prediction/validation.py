"""How much a prediction model flatters itself: the bootstrap estimate of optimism, as in R's rms::validate.

The model is developed again in each resample. How much better it does there than in the original rows is the
optimism, and the average of that is taken off the model's apparent performance.
"""

from dataclasses import dataclass

import numpy as np

from modelreview.arrays import Floats
from modelreview.errors import CannotCheck
from modelreview.model.fit import Fit
from modelreview.prediction.equation import Equation
from modelreview.prediction.forecast import Forecast, Measure, Point
from modelreview.prediction.resampling import patients_of, resample, resample_count
from modelreview.progress import tracked

KEY = "validation"
FEWEST_PATIENTS = 10
COLUMNS_TUNED = 5_000  # over all resamples, since each tunes the penalty again
USABLE_SHARE = 0.25  # of resamples; with fewer, those that could be fitted are too unlike the rest


@dataclass(frozen=True)
class Validation:
    resamples: int
    failed: int  # of them, in which the model had no finite estimates
    apparent: dict[str, float]
    corrected: dict[str, Measure]
    apparent_curve: tuple[Point, ...]
    corrected_curve: tuple[Point, ...]


def measure(fit: Fit, equation: Equation) -> Validation:
    resamples = resample_count(fit.design.size)
    if equation.tuning:
        resamples = min(resamples // 2, COLUMNS_TUNED // max(fit.design.width, 1))
    return validate(equation, resamples)


def validate(equation: Equation, resamples: int) -> Validation:
    design, names, patients = equation.design, equation.scale.measures, patients_of(equation.design)
    if patients.max() + 1 < FEWEST_PATIENTS:
        raise CannotCheck(f"resampling needs at least {FEWEST_PATIENTS} patients or clusters")
    own = Forecast(equation, design)
    basis = own.curve_basis()

    def results(forecast: Forecast) -> Floats:
        return np.concatenate([forecast.performance(names), forecast.curve(basis) if basis else []])

    random, optimisms, own_slopes = np.random.default_rng(0), [], []
    for _ in tracked(range(resamples), "Validating the model in resamples"):
        rows = design.take(resample(patients, random))
        try:
            model = equation.redeveloped(rows)
        except (CannotCheck, np.linalg.LinAlgError):
            continue
        optimisms.append(results(Forecast(model, rows)) - results(Forecast(model, design)))
        if equation.tuning and "slope" in names:
            own_slopes.append(Forecast(equation, rows).performance(("slope",))[0])
    if len(optimisms) < USABLE_SHARE * resamples:
        raise CannotCheck("the model has no finite estimates in most resamples, which itself points to overfitting")

    apparent, by_result = results(own), np.array(optimisms).T
    # A penalty can leave a resample's score almost flat, and its slope then runs to any size.
    skewed = [bool(equation.tuning) and name == "slope" for name in names] + [False] * (len(apparent) - len(names))
    corrected = apparent - [_average(each, median) for each, median in zip(by_result, skewed, strict=True)]
    curves = [own.points(basis, c[len(names) :]) if basis else () for c in (apparent, corrected)]
    spreads = dict(zip(names, by_result, strict=False))
    if np.isfinite(own_slopes).any():  # a model that is shrunk harder than its refits has a less certain slope
        spreads["slope"] = max(spreads["slope"], np.array(own_slopes), key=_spread)
    return Validation(
        resamples,
        resamples - len(optimisms),
        {name: float(apparent[i]) for i, name in enumerate(names)},
        {name: Measure.of(name, corrected[i], spreads[name]) for i, name in enumerate(names)},
        *curves,
    )


def _spread(resampled: Floats) -> float:
    finite = resampled[np.isfinite(resampled)]
    return float(finite.std()) if len(finite) else 0.0


def _average(optimisms: Floats, median: bool) -> float:
    finite = optimisms[np.isfinite(optimisms)]
    if len(finite) < USABLE_SHARE * len(optimisms):
        return np.nan
    return float(np.median(finite) if median else finite.mean())
