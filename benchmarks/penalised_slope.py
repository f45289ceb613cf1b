"""The corrected calibration slope of a penalised model, against its slope in new patients.

python benchmarks/penalised_slope.py [--draws 100] [--resamples 10]

The slope in new patients is not 1: cross-validation often shrinks a small study's model too far. It fails if the median
error is over 0.1 by more than the simulation's own error.
"""

import argparse
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import expit

from modelreview import Plan, review
from modelreview.errors import CannotCheck
from modelreview.prediction.equation import Equation
from modelreview.prediction.validation import validate

MOST_ERROR = 0.1
EFFECTS = np.array([0.65, 0.5, 0.4, 0.25, 0, 0, 0, 0, 0, 0])
NAMES = [f"x{place}" for place in range(len(EFFECTS))]
STUDIES = [("linear", "ridge", 80), ("linear", "lasso", 80), ("logistic", "ridge", 150)]


def slopes(family: str, penalty: str, rows: int, resamples: int, rng: np.random.Generator) -> list[float]:
    """Apparent, corrected and in new patients."""
    x, new = rng.normal(size=(rows, len(NAMES))), rng.normal(size=(5000, len(NAMES)))
    y = rng.binomial(1, expit(x @ EFFECTS - 0.7)) if family == "logistic" else rng.normal(x @ EFFECTS, 1.5)
    plan = Plan(outcome="y", covariates=NAMES, purpose="prediction", family=family, penalty=penalty)
    equation = review(pd.DataFrame(x, columns=NAMES).assign(y=y), plan).evidence.require(Equation)
    if not equation.coefficients.any():
        raise CannotCheck("the model predicts the same for everyone")
    found, score = validate(equation, resamples), new @ equation.coefficients
    columns = np.array([np.ones(len(new)), score])
    true = (
        np.linalg.lstsq(columns.T, new @ EFFECTS)[0]
        if family == "linear"
        else logistic(columns, expit(new @ EFFECTS - 0.7))
    )
    return [found.apparent["slope"], found.corrected["slope"].value, true[1]]


def logistic(columns: np.ndarray, risks: np.ndarray) -> np.ndarray:
    params = np.zeros(len(columns))
    for _ in range(10):
        fitted = expit(params @ columns)
        params += np.linalg.solve(columns * (fitted * (1 - fitted)) @ columns.T, columns @ (risks - fitted))
    return params


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--resamples", type=int, default=10)
    args, failed = parser.parse_args(), False
    print("Medians: apparent, corrected, in new patients; the corrected slope's error (95% CI), and its size")
    for study in STUDIES:
        found = []
        for draw in range(args.draws):
            with suppress(CannotCheck):
                found.append(slopes(*study, args.resamples, np.random.default_rng([1, draw])))
        usable = np.array(found)[np.isfinite(found).all(axis=1)]
        errors, margin = usable[:, 1] - usable[:, 2], 0.98 / np.sqrt(len(usable))
        low, middle, high = np.quantile(errors, [0.5 - margin, 0.5, 0.5 + margin])
        medians = " ".join(f"{median:.2f}" for median in np.median(usable, axis=0))
        print(*study, f"{medians}; {middle:+.2f} ({low:+.2f} to {high:+.2f}), {np.median(abs(errors)):.2f}", flush=True)
        failed |= low > MOST_ERROR or high < -MOST_ERROR
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
