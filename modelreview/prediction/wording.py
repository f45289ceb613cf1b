"""The words for measures and methods that both the advice and the report use."""

import math

from modelreview import words

MEASURE_NAMES = {
    "c": "C statistic",
    "r2": "R²",
    "slope": "calibration slope",
    "brier": "Brier score",
    "rmse": "root mean squared error",
    "shift": "calibration in the large",
}
PENALTY_NAMES = {"ridge": "a ridge penalty", "lasso": "a lasso penalty", "elastic_net": "an elastic net penalty"}
NO_ABSOLUTE_RISKS = (
    "Patients were picked by their outcome, so the share with the event was the investigators' choice. "
    "The model's absolute risks, and its calibration in the large, do not hold for any real group of patients."
)


def shown(name: str, value: float) -> str:
    """A measure's value, rounded as is usual for it."""
    if name == "rmse" or math.isnan(value):
        return words.number(value)
    if name in ("c", "r2"):
        return words.short_of_one(value)
    return words.fixed(value, 3 if name == "brier" else 2)
