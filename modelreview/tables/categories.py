"""Text as categories: spellings that differ in case, spacing or a full stop are one level; levels sort naturally."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelreview.arrays import Ints, Mask
from modelreview.tables.cells import FEW_TEXTS, Cells, as_mask

# AA, Aa and aa are three genotypes. Without the middle one, II is a stage and MM a diagnosis.
_HETEROZYGOUS = frozenset(letter.upper() + letter for letter in ascii_lowercase if letter != "i")


def categorise(
    cells: Cells, present: Mask, order: Sequence[str], *, keep_case: bool
) -> tuple[pd.Categorical, dict[str, tuple[str, ...]]]:
    """The column, and for each level the other spellings folded into it. Levels named in `order` come first."""
    kept = np.flatnonzero(present)
    genotypes = [text.lower() for text in cells.texts.filter(cells.among(_HETEROZYGOUS)).to_pylist()]
    folded = _folded(cells.texts.take(kept), keep_case, genotypes)
    keys = _natural(folded)
    ranking = pc.sort_indices(keys).to_numpy()
    if order:
        declared = pc.index_in(folded, _folded(pa.array(order, folded.type), keep_case, genotypes)).fill_null(
            len(order)
        )
        ranking = ranking[np.argsort(declared.to_numpy()[ranking], kind="stable")]
    kept, keys = kept[ranking], keys.take(ranking)

    starts_level = np.ones(len(kept), dtype=bool)
    starts_level[1:] = as_mask(pc.not_equal(keys[1:], keys[:-1]))
    level_of = np.full(len(present), -1, dtype=np.int32)
    level_of[kept] = np.cumsum(starts_level) - 1

    starts = np.flatnonzero(starts_level)
    sizes = np.diff(starts, append=len(kept))
    named_by, merged = kept[starts], {}
    for level in np.flatnonzero(sizes > 1):
        members = kept[starts[level] : starts[level] + sizes[level]]
        named_by[level] = _commonest(cells, members)
        name = cells.texts[named_by[level]].as_py()
        merged[name] = tuple(other for other in cells.spellings.take(members).to_pylist() if other != name)
    names = cells.texts.take(named_by)
    if not keep_case and len(names) <= 2 and set(pc.utf8_lower(names).to_pylist()) <= {"false", "true"}:
        names, merged = pc.utf8_capitalize(names), {}
    dtype = shared_dtype(tuple(names.to_pylist())) if len(names) <= FEW_TEXTS else _dtype(names)
    return pd.Categorical.from_codes(level_of[cells.codes], dtype=dtype, validate=False), merged


def _dtype(levels: Sequence[str]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(pd.array(levels, dtype="str"), copy=False))


shared_dtype = lru_cache(_dtype)  # thousands of columns can have the same levels, and a dtype is slow to make


def _folded(texts: pa.Array, keep_case: bool, genotypes: list[str]) -> pa.Array:
    if keep_case:
        return texts
    lower = pc.replace_substring(pc.replace_substring(pc.ascii_rtrim(pc.utf8_lower(texts), "."), "–", "-"), "’", "'")
    return pc.if_else(pc.is_in(lower, pa.array(genotypes, lower.type)), texts, lower) if genotypes else lower


def _commonest(cells: Cells, members: Ints) -> int:
    """The spelling that most rows use, spacing aside."""
    texts = np.array(cells.texts.take(members).to_pylist())
    _, same = np.unique(texts, return_inverse=True)
    return int(members[np.bincount(same, cells.counts[members])[same].argmax()])


def _natural(texts: pa.Array) -> pa.Array:
    """Sort keys under which 'F2' precedes 'F10': each whole number is preceded by its length."""
    if pc.any(pc.match_substring_regex(texts, r"^[<≤]=? ?[0.]*[1-9]")).as_py():  # "0" before "<1"
        texts = pc.replace_substring_regex(texts, "^0$", "\x00")
    texts = pc.replace_substring(pc.replace_substring(texts, "≤", "\x02"), "<", "\x01")  # "<18" before "18-65"
    offsets = np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1)
    characters = np.frombuffer(texts.buffers()[2], np.uint8, offsets[-1])
    digit = (characters >= ord("0")) & (characters <= ord("9"))
    joined = np.zeros(len(characters) + 1, dtype=bool)  # a digit that continues the number before it
    joined[1:-1] = digit[1:] & digit[:-1]
    joined[offsets] = False
    starts, ends = np.flatnonzero(digit & ~joined[:-1]), np.flatnonzero(digit & ~joined[1:]) + 1
    text_start = np.zeros(len(joined), dtype=bool)
    text_start[offsets] = True
    fraction = (characters[starts - 1] == ord(".")) & ~text_start[starts]
    lengths = np.where(fraction, 0, np.minimum(ends - starts, 9)) + ord("0")
    buffers = [offsets + np.searchsorted(starts, offsets), np.insert(characters, starts, lengths)]
    return pa.Array.from_buffers(pa.large_binary(), len(texts), [None, *map(pa.py_buffer, buffers)])
