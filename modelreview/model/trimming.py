"""Least trimmed squares, and for counts the trimmed likelihood: a fit that a quarter of the rows cannot move.

It minimises the sum of the h smallest deviances, h = (3n + p + 1) // 4, by the concentration steps of FAST-LTS.
The starts are not random, so the result does not depend on a seed or on the order of the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtr, chdtri

from modelreview.arrays import Floats, Ints, Mask, row_dots, sorted_quantiles
from modelreview.model.fit import Fit

SEARCH_ROWS = 1500  # as in FAST-LTS, a larger file is searched on a sample
RIDGE = 1e-9  # a coefficient whose rows are all trimmed stays where it was


@dataclass(frozen=True)
class TrimmedFit:
    params: Floats  # of the fit's basis
    objective: float
    scale: float  # consistent for normal errors


def trimmed_fit(fit: Fit) -> TrimmedFit:
    sample = _sample(fit)
    h = (3 * len(sample) + fit.rank + 1) // 4
    params, objective = min((_concentrate(fit, sample, s, h) for s in _starts(fit, sample, h)), key=lambda f: f[1])
    consistency = chdtr(3, chdtri(1, 1 - h / len(sample)))  # the share of a normal variance in its central h rows
    return TrimmedFit(params, objective, float(np.sqrt(objective / consistency / (len(sample) - fit.rank))))


def _sample(fit: Fit) -> Ints:
    """Evenly spaced among the residuals."""
    stride = max(1, fit.design.size // max(SEARCH_ROWS, 10 * fit.rank))
    return fit.likelihood.residual.argsort()[stride // 2 :: stride]


def _starts(fit: Fit, sample: Ints, h: int) -> Iterator[Mask]:
    """The rows that fit best, that have least leverage, and that are central in the outcome or the predictors."""
    columns = fit.basis.columns[sample]
    yield _smallest(fit.likelihood.deviance[sample], h)
    yield _smallest(row_dots(columns, columns), h)
    numbers = [fit.design.values[name][sample] for name, v in fit.design.variables.items() if v.is_continuous]
    measured = (fit.design.outcome.y[sample], *numbers)
    distances = np.array(
        [robust_z(values, sorted_quantiles(np.sort(values), [0.25, 0.5, 0.75]).tolist()) for values in measured]
    )
    yield _smallest(distances[0], h)
    yield _smallest(distances.max(axis=0), len(sample) // 2)
    if numbers:
        yield _smallest(distances[1:].max(axis=0), h)


def robust_z(values: Floats, quartiles: Sequence[float]) -> Floats:
    """Distances from the median, in standard deviations as estimated from the quartiles."""
    lower, median, upper = quartiles
    return np.asarray(np.abs(values - median) / ((upper - lower) / 1.349 or np.inf))


def _smallest(values: Floats, count: int) -> Mask:
    """With every row that ties with the last, whatever the rounding."""
    return np.asarray(values <= np.partition(values, count - 1)[count - 1] * (1 + 1e-9))


@np.errstate(all="ignore")
def _concentrate(fit: Fit, sample: Ints, kept: Mask, h: int) -> tuple[Floats, float]:
    """Fit the kept rows by a scoring step, keep the h that then fit best, and repeat while their deviance falls."""
    columns, response = fit.basis.columns[sample], fit.design.outcome.take(sample)
    if response.has_sampling_weights:  # they make no row more outlying
        response = replace(response, weights=None)
    params, objective = fit.params, np.inf
    likelihood = fit.estimator.at(response, columns @ params, fit.likelihood)
    while True:
        information = columns.T @ (columns * (likelihood.weight * kept)[:, None])
        information += RIDGE * information.diagonal().max() * np.eye(fit.rank)
        proposed = params + np.linalg.solve(information, (likelihood.residual * kept) @ columns)
        likelihood = fit.estimator.at(response, columns @ proposed, fit.likelihood)
        deviance = np.maximum(likelihood.deviance, 0)
        trimmed = float(np.partition(deviance, h - 1)[:h].sum())
        if not trimmed < objective * (1 - 1e-3):
            return (proposed, trimmed) if trimmed < objective else (params, objective)
        params, objective, kept = proposed, trimmed, _smallest(deviance, h)
