"""Resamples and folds that keep a patient's rows together, and do not depend on the order of the file."""

from dataclasses import replace

import numpy as np

from modelreview.arrays import Floats, Ints
from modelreview.model.design import Design
from modelreview.model.estimator import Estimator
from modelreview.stats.ordering import renumbered, row_ranks

RESAMPLES, FEWEST_RESAMPLES = 200, 20
ROWS_RESAMPLED = 500_000  # in all; the more rows a study has, the less each resample differs from it


def canonical(design: Design, estimator: Estimator) -> Design:
    """Rows and patients ordered by what they hold. Where no ID repeats, each row is a patient."""
    outcome = design.outcome
    keys: list[Floats | Ints] = [design.values[name] for name in sorted(design.variables)]
    keys += [key for key in (outcome.strata, outcome.time, outcome.y) if key is not None]
    ranks = row_ranks(keys)
    if design.patients is None:
        return replace(design.take(np.argsort(ranks, kind="stable")), patients=np.arange(design.size)).in_order(
            estimator
        )
    patients = renumbered(design.patients, ranks)
    return replace(design, patients=patients).take(np.lexsort((patients, ranks))).in_order(estimator)


def patients_of(design: Design) -> Ints:
    return np.arange(design.size) if design.patients is None else design.patients


def resample_count(rows: int) -> int:
    return int(np.clip(ROWS_RESAMPLED // rows, FEWEST_RESAMPLES, RESAMPLES))


def resample(patients: Ints, random: np.random.Generator) -> Ints:
    """The positions of the rows of patients drawn with replacement, in the order in which they stand."""
    count = int(patients.max()) + 1
    draws = np.bincount(random.integers(count, size=count), minlength=count)
    return np.repeat(np.arange(len(patients)), draws[patients])


def folds(design: Design, count: int) -> Ints:
    """Each row's fold. Patients are dealt out in order of their outcome, so that every fold gets its share."""
    patients = np.unique(patients_of(design), return_inverse=True)[1]
    outcome = np.bincount(patients, design.outcome.y) / np.bincount(patients)
    order = np.lexsort((np.random.default_rng(0).random(len(outcome)), outcome))
    return (np.argsort(order) % count)[patients]
