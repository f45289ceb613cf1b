"""The columns of a DataFrame, whatever its index, names and dtypes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelreview import words
from modelreview.arrays import Floats
from modelreview.reading import Reading
from modelreview.tables import headers, limits
from modelreview.tables.cells import Cells, as_text, tidy
from modelreview.tables.columns import RawColumn, RawTable
from modelreview.tables.table import Notation

EXACT_INTEGERS = 2**53
SINGLE_PRECISION = 2.0**-24


def from_frame(frame: pd.DataFrame, choices: Reading) -> RawTable:
    limits.check_shape(*frame.shape)
    # A named index, such as the patient's ID, is data.
    named = [(name, frame.index.get_level_values(level)) for level, name in enumerate(frame.index.names) if name]
    held = [*((name, values) for name, values in named if name not in frame.columns), *frame.items()]
    columns = [
        raw_column(_header(name) or headers.unnamed(position), values, position)
        for position, (name, values) in enumerate(held)
    ]
    return RawTable(
        columns, np.arange(2, len(frame) + 2), Reading(decimal=choices.decimal, day_first=choices.day_first)
    )


def raw_column(header: str, series: pd.Series | pd.Index, place: int) -> RawColumn:
    values, kind, notation = series.array, series.dtype.kind, Notation(place)
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = [words.code(level) if isinstance(level, float) else as_text(level) for level in values.categories]
        texts = pa.array(levels, pa.large_string()).take(pa.array(values.codes, mask=values.codes < 0))
        return RawColumn(header, Cells.of(texts), notation, levels=[tidy(level) for level in levels])
    if kind in "iuf":
        numbers = values.to_numpy(np.float64, na_value=np.nan, copy=True)
        if kind == "f" or not (np.abs(numbers) >= EXACT_INTEGERS).any():
            return RawColumn(
                header, numbers, Notation(place, precision=SINGLE_PRECISION if _are_single(numbers) else 0)
            )
    if kind == "M":
        instants = pd.DatetimeIndex(values).tz_localize(None).to_numpy("datetime64[us]", copy=True)
        return RawColumn(header, instants, notation)
    if kind == "m":
        return RawColumn(header, (pd.TimedeltaIndex(values) / pd.Timedelta(days=1)).to_numpy(), notation, unit="days")
    if isinstance(series.dtype, pd.StringDtype):
        return RawColumn(header, Cells.of(pa.array(values)), notation)
    objects = values.to_numpy(object)
    texts = pa.array(map(as_text, objects), pa.large_string(), size=len(objects))
    return RawColumn(header, Cells.of(pc.if_else(pd.isna(objects), "", texts)), notation)


def _are_single(numbers: Floats) -> bool:
    """Whether they have ever been stored in 32 bits, as 6.1 was to become 6.0999999. Halves and quarters are exact."""
    numbers = numbers[np.abs(numbers) < np.finfo(np.float32).max]
    return bool((numbers.astype(np.float32) == numbers).all() and (np.rint(numbers * 16) != numbers * 16).any())


def _header(name: object) -> str:
    """A name stays exactly as the caller will spell it."""
    return " ".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
