"""Names for the kinds of array that the engine passes around, and small things done to them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def sorted_quantiles(ordered: Floats, shares: ArrayLike) -> Floats:
    """As np.quantile, which takes ten times as long to find that the values are in order."""
    places = (len(ordered) - 1) * np.asarray(shares)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return np.asarray(below + (above - below) * (places % 1))


def row_dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second))
