"""The rows of a tall matrix, a piece at a time: whole temporary matrices are slow and large."""

import numpy as np

from modelreview.arrays import Floats

PART_ROWS = 16_384  # enough to make Python's overhead small, where each part takes many calls


def parts(size: int) -> list[slice]:
    return [slice(start, start + PART_ROWS) for start in range(0, size, PART_ROWS)]


def weighted_gram(columns: Floats, weight: Floats) -> Floats:
    """X'WX (k, k)."""
    if (weight == 1).all():
        return columns.T @ columns
    root = np.sqrt(np.maximum(weight, 0))
    total = np.zeros((columns.shape[1],) * 2)
    for rows in parts(len(columns)):
        block = columns[rows] * root[rows, None]
        total += block.T @ block
    return total
