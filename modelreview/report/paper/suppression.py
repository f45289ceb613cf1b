"""Which counts to withhold, so that no small one can be worked out from the rest of its table."""

import numpy as np

from modelreview.arrays import Floats, Mask
from modelreview.small_counts import SmallCounts


def is_small(counts: Floats | float, below: int | None) -> bool:
    return SmallCounts(below).hides(*np.ravel(counts))


def hidden_levels(counts: Floats, below: int | None, already: Mask | None = None) -> Mask:
    """For counts (levels, groups), whose column totals are printed.

    Subtraction gives a reader the sum of the hidden levels in each group, so levels join them, rarest first, until
    no such sum is small. What is left is a table with those levels merged, and with no small count in it.
    """
    hidden = np.array([is_small(level, below) for level in counts])
    if already is not None:
        hidden |= already
    for level in np.argsort(counts.sum(axis=1), kind="stable"):
        if is_small(counts[hidden].sum(axis=0), below) and counts[level].any():
            hidden[level] = True
    return hidden
