"""The order in which rows are imputed. It rests on what they hold, and not on their places or their levels' names."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from modelreview.arrays import Ints
from modelreview.cohort import Cohort, is_categorical
from modelreview.model.outcome import Outcome, Survival
from modelreview.stats.ordering import renumbered, row_ranks


def outcome_ranks(outcome: Outcome) -> Ints:
    follow_up = (outcome.entered, outcome.ends_in_competing) if isinstance(outcome, Survival) else ()
    return row_ranks([key for key in (*follow_up, outcome.time, outcome.y) if key is not None])


def imputing_order(cohort: Cohort, outcome: Outcome, names: Collection[str], groupings: Collection[str]) -> Ints:
    """Places among the rows used, for which this is the outcome."""
    labels = [name for name in names if is_categorical(cohort.table, cohort.plan, name)]
    amounts = [cohort.cells(name).to_numpy(float) for name in names if name not in labels]
    ranks = row_ranks([*amounts, outcome_ranks(outcome)])
    for name in (*labels, *groupings):
        levels = pd.factorize(cohort.cells(name), sort=True, use_na_sentinel=False)[0]
        ranks = row_ranks([renumbered(levels, ranks), ranks])
    # Rows that still tie are alike to the imputation, but a stress test may bring in any other column.
    tied, whole_rows = np.flatnonzero(np.bincount(ranks)[ranks] > 1), np.zeros(len(ranks), dtype=np.uint64)
    whole_rows[tied] = pd.util.hash_pandas_object(cohort.table.frame.iloc[np.flatnonzero(cohort.used)[tied]], False)
    return np.lexsort((whole_rows, ranks))
