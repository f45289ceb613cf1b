"""A column that a count grows in proportion to, as it does with time at risk or a population, and that is no offset."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import ndtr

from modelreview.arrays import Floats
from modelreview.model.fit import Fit
from modelreview.model.outcome import Count

KEY = "person_time"

MOST_ROWS = 5_000  # are looked at, evenly spaced
MOST_DATES = 6
FILLED = 0.9  # the share of rows that need a value above zero
STEPS = 8  # of Newton's method, which starts from the fit
PROMISING = 0.05  # the p-value of the first step, beyond which a column is not fitted


@dataclass(frozen=True)
class Proportion:
    """With the model's terms held fixed, the count goes as this column to some power. Time at risk has a power of 1."""

    column: str
    start: str | None  # the earlier of two dates
    power: float
    se: float
    p: float  # one-sided, against a power of 0


@dataclass(frozen=True)
class PersonTime:
    tried: int  # columns, and pairs of dates
    proportions: tuple[Proportion, ...]  # those that the count grows with, plainest first


def measure(_: Count, fit: Fit) -> PersonTime | None:
    """A covariate keeps its straight line, since any risk factor, such as age, would pass without it."""
    design = fit.design
    if design.cohort.plan.time:
        return None
    places = np.arange(0, design.size, 1 + design.size // MOST_ROWS)
    found, lengths = [], list(_lengths(fit, design.rows[places] - 1))
    for name, start, values in lengths:
        known = places[values > 0]
        power, se = _power(fit, known, np.log(values[values > 0]))
        if (p := float(ndtr(-power / se))) < PROMISING:
            found.append(Proportion(name, start, power, se, p))
    return PersonTime(len(lengths), tuple(sorted(found, key=lambda each: -each.power / each.se)))


def _lengths(fit: Fit, rows: np.ndarray) -> Iterator[tuple[str, str | None, Floats]]:
    """Unused columns, covariates with a rising straight line, and the time between two dates."""
    design = fit.design
    table, plan = design.cohort.table, design.cohort.plan
    rising = {term.name for term, span in design.spans if span and fit.coefficients[span[0]].estimate > 0}
    straight = {n for n in rising & set(plan.covariates) if (v := design.variables[n]).spread and not v.transform}
    taken = {*plan.lineage(plan.outcome, *plan.exposures), *plan.variables, plan.patient} - straight
    free = [name for name in table.columns if name not in {*taken, *plan.not_times}]
    free = [name for name in free if plan.outcome not in plan.lineage(name)]
    dates = [name for name in free if table.column(name).kind == "date"][:MOST_DATES]
    cells = {name: table.frame[name].to_numpy()[rows] for name in free if table.column(name).kind != "text"}
    numbers = ((name, None, cells[name].astype(float)) for name in cells if table.column(name).kind == "number")
    spans = (
        (end, start, (cells[end] - cells[start]) / np.timedelta64(1, "D")) for start, end in permutations(dates, 2)
    )
    for name, start, values in (*numbers, *spans):
        if (values > 0).mean() >= FILLED and not (values < 0).any() and len(np.unique(values[values > 0])) > 2:
            yield name, start, values


def _power(fit: Fit, places: np.ndarray, logs: Floats) -> tuple[float, float]:
    """By Poisson's estimating equations, with sandwich errors, so that it holds however the counts are dispersed."""
    counts, eta = fit.design.outcome.y[places], fit.likelihood.eta[places]
    columns = np.column_stack([fit.basis.columns[places], logs - logs.mean()])
    clusters, power = fit.design.clusters, 0.0
    for step in range(STEPS):
        expected = np.exp(eta)
        bread = np.linalg.pinv(columns.T @ (columns * expected[:, None]), hermitian=True)
        change = bread @ (columns.T @ (counts - expected))
        change /= max(1, np.abs(columns @ change).max() / 3)
        pulls = columns @ bread[-1] * (counts - expected)
        se = float(np.linalg.norm(pulls if clusters is None else np.bincount(clusters[places], pulls)))
        se, power, eta = max(se, float(np.sqrt(bread[-1, -1]))), power + float(change[-1]), eta + columns @ change
        if step == 0 and power < se / 2:
            break
    return power, se or np.nan
