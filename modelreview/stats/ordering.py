"""Rows ranked by what they hold, so that random draws fall on the same rows however a file is sorted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modelreview.arrays import Floats, Ints


def row_ranks(keys: Sequence[Floats | Ints]) -> Ints:
    """From 1, and by the last key first. Rows that agree in every key tie, and a gap comes after every value."""
    filled = [np.where(np.isnan(key), np.inf, key) for key in keys]
    order = np.lexsort(filled)
    differs = np.any([in_order[1:] != in_order[:-1] for in_order in (key[order] for key in filled)], axis=0)
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.cumsum(np.append(True, differs))
    return ranks


def renumbered(groups: Ints, ranks: Ints) -> Ints:
    """Each row's group, numbered by the ranks of its rows. Only groups that are alike keep their order."""
    digests = np.zeros(groups.max() + 1, dtype=np.uint64)
    np.add.at(digests, groups, pd.util.hash_array(ranks))
    return np.argsort(np.argsort(digests, kind="stable"))[groups]
