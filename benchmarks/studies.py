"""Simulated studies of any size, for timing."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

FAMILIES = ("linear", "logistic", "poisson", "cox")
Study = tuple[pd.DataFrame, dict[str, Any]]


def simulate(family: str, rows: int, predictors: int = 12, *, faulty: bool = False, seed: int = 0) -> Study:
    """A binary exposure; a quarter of the predictors are binary and the rest continuous, one of them skewed.

    A faulty study has a curved confounder, a code of 999, a slipped decimal and gaps, so that more refits run.
    """
    rng = np.random.default_rng([seed, rows, predictors])
    z = rng.normal(size=(predictors, rows))
    z[1:] += 0.3 * z[0]
    binary = max(predictors // 4, 1)
    z[:binary] = z[:binary] > 0.3
    data = pd.DataFrame(
        {f"x{i}": z[i] if i < binary else (50 + 10 * z[i]).clip(12, 95).round(1) for i in range(predictors)}
    )
    data[f"x{predictors - 1}"] = np.exp(2 + z[-1] / 2).round(2)
    z[-1] = (data[f"x{predictors - 1}"] - 8) / 5
    eta = 0.4 * z[0] + np.resize([0.5, -0.5], predictors - 1) @ z[1:] / np.sqrt(predictors)
    if faulty:
        eta += 0.15 * (z[binary] ** 2 - 1)
    plan: dict[str, Any] = {"outcome": "y", "exposures": ["x0"], "covariates": list(data)[1:], "family": family}
    if family == "linear":
        data["y"] = (130 + 10 * (eta + rng.normal(size=rows))).round(1)
    elif family == "logistic":
        data["y"] = rng.binomial(1, 1 / (1 + np.exp(0.4 - eta)))
    elif family == "poisson":
        data["y"] = rng.poisson(np.exp(1 + eta / 2))
    else:
        failure, censoring = rng.exponential(700 * np.exp(-eta)), rng.uniform(300, 1800, rows)
        data["days"], data["y"] = np.ceil(np.minimum(failure, censoring)), (failure <= censoring).astype(int)
        plan["time"] = "days"
    if faulty:
        data.loc[rng.choice(rows, max(rows // 100, 3), replace=False), f"x{binary + 1}"] = 999
        data.loc[rng.integers(rows), f"x{binary + 2}"] *= 10
        data.loc[rng.choice(rows, rows // 20, replace=False), f"x{binary + 3}"] = np.nan
    return data, plan | {"selection": "prespecified"}


def as_exported(data: pd.DataFrame, plan: dict[str, Any]) -> Study:
    """With text categories, an ID, a centre, a date, and follow-up times that never tie."""
    rng, rows = np.random.default_rng(0), len(data)
    data = data.assign(
        x1=np.where(data["x1"] > 0, "Female", "Male"),
        x2=rng.choice(["I", "II", "III", "IV"], rows),
        id=[f"P{number:07}" for number in range(rows)],
        site=rng.choice(list("ABCDEFGHIJKL"), rows),
        seen=pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(2000, size=rows), "D"),
    )
    return data.assign(days=data["days"] + rng.random(rows)) if "time" in plan else data, plan


def repeated(data: pd.DataFrame, plan: dict[str, Any]) -> Study:
    return data.assign(id=np.arange(len(data)) // 3), plan | {"patient": "id", "cluster": "id"}


def separated(data: pd.DataFrame, plan: dict[str, Any]) -> Study:
    return data.assign(x2=data.index.isin(data.index[data["y"] == 0][:30]).astype(int)), plan


VARIANTS: dict[str, tuple[tuple[str, ...], Callable[..., Study]]] = {
    "text, IDs and dates": (FAMILIES, as_exported),
    "three rows a patient, clustered": (FAMILIES, repeated),
    "a category with no events": (FAMILIES[1:], separated),
    "Firth's method": (("logistic",), lambda data, plan: (data, plan | {"penalty": "firth"})),
}
