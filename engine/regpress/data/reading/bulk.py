"""Converts the ordinary cells of a long column all at once, with Arrow.

Only buffers and options cross to and from Arrow here: its conversions of Python and NumPy values import pandas.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regpress.data.reading.grid import Cells
from regpress.expressions.vector import Floats, Ints, Mask

# A column of an Arrow table.
Column = Any

_ISO_TIME = r"^[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?(Z| UTC|[-+]\d\d(:?\d\d)?)?)?)?$"
_EXAMPLES = 200


def _values_of(column: Column, dtype: type) -> Any:
    """Return the values as they lie in memory, whatever stands in the place of a null."""
    parts: list[Any] = [np.empty(0, dtype)]
    for chunk in filter(len, column.chunks):
        _validity, values = chunk.buffers()
        parts.append(np.frombuffer(values, dtype, chunk.offset + len(chunk))[chunk.offset :])
    return np.concatenate(parts)


def mask_of(truths: Column) -> Mask:
    return np.asarray(_values_of(truths.cast(pa.uint8()), np.bool_))


def has_letters(strings: Column) -> Mask:
    return mask_of(pc.match_substring_regex(strings, r"\pL"))


def has_point_or_comma(strings: Column) -> bool:
    """Return whether any cell has a point or a comma. Searching the raw bytes is much quicker than a pattern."""
    texts = (chunk.buffers()[2].to_pybytes() for chunk in filter(len, strings.chunks))
    return any(b"." in text or b"," in text for text in texts)


def has_nan(column: Column) -> bool:
    return bool(pc.any(pc.is_nan(column)).as_py())


def floats_of(column: Column) -> Floats:
    values: Floats = _values_of(column, np.float64)
    if column.null_count:
        values[mask_of(column.is_null())] = np.nan
    return values


def rows_of(data: Any, rows: Ints) -> Any:
    """Return these rows of a column or table."""
    positions = np.ascontiguousarray(rows, dtype=np.int64)
    return data.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(positions)]))


def cells_of(strings: Column) -> Cells:
    encoded = strings.dictionary_encode().combine_chunks()
    distinct = Cells.of(encoded.dictionary.to_pylist())
    return Cells(distinct.distinct, distinct.codes[_values_of(pa.chunked_array([encoded.indices]), np.int32)])


@dataclass(frozen=True)
class Converted:
    """A column whose ordinary cells are converted, and the cells that the general reader must still judge."""

    values: Floats
    # The rows for the general reader, and their cells: all that are not ordinary, and the first few that are.
    rows: Ints
    cells: Cells
    is_ordinary: Mask


def _converted(strings: Column, is_ordinary: Mask, ordinary_values: Floats) -> Converted:
    values = ordinary_values
    if not is_ordinary.all():
        values = np.full(len(is_ordinary), np.nan)
        values[is_ordinary] = ordinary_values
    is_judged = ~is_ordinary
    is_judged[np.flatnonzero(is_ordinary)[:_EXAMPLES]] = True
    rows = np.flatnonzero(is_judged)
    return Converted(values, rows, cells_of(rows_of(strings, rows)), is_ordinary[rows])


def _are_short_integers(strings: Column) -> Mask:
    """Return a mask of the cells that are up to 15 digits with no leading zero.

    This is several times quicker than a pattern.
    """
    lengths = _values_of(pc.binary_length(strings), np.int32)
    has_leading_zero = mask_of(pc.starts_with(strings, "0")) & (lengths > 1)
    return np.asarray(mask_of(pc.ascii_is_decimal(strings)) & (lengths <= 15) & ~has_leading_zero)


def _where(strings: Column, keep: Mask) -> Column:
    return strings if keep.all() else rows_of(strings, np.flatnonzero(keep))


def numbers_in(strings: Column, decimal: str, currency: str) -> Converted:
    """Convert the cells that are numbers, with or without thousands separators.

    With a `currency`, the ordinary ones start with its sign.
    """
    is_ordinary = _are_short_integers(strings)
    if is_ordinary.mean() > 0.99 and not currency:
        return _converted(strings, is_ordinary, floats_of(_where(strings, is_ordinary).cast(pa.float64())))
    thousands = "," if decimal == "." else "."
    whole = rf"0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+"
    pattern = rf"^ *-?{re.escape(currency)}({whole})([{decimal}]\d{{1,40}})?([eE][-+]?\d\d?)? *$"
    is_ordinary = mask_of(pc.match_substring_regex(strings, pattern))
    plain = pc.replace_substring(pc.ascii_trim_whitespace(_where(strings, is_ordinary)), thousands, "")
    if currency:
        plain = pc.replace_substring(plain, currency, "")
    if decimal == ",":
        plain = pc.replace_substring(plain, ",", ".")
    return _converted(strings, is_ordinary, floats_of(plain.cast(pa.float64())))


def times_in(strings: Column) -> Converted:
    """Convert the cells that are ISO dates and times, up to the second and without their zone.

    Raises ArrowInvalid for an impossible one.
    """
    is_ordinary = mask_of(pc.match_substring_regex(strings, _ISO_TIME))
    clock_times = pc.utf8_slice_codeunits(_where(strings, is_ordinary), 0, len("2020-01-31T09:00:00"))
    seconds = _values_of(clock_times.cast(pa.timestamp("s")), np.int64)
    return _converted(strings, is_ordinary, seconds / 86400)
