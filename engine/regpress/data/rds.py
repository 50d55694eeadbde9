"""Writes a data frame in R's serialisation format (R Internals, 1.8).

The rdata package writes a corrupt factor when it holds NA, and cannot write dates.
"""

import gzip
import struct
from collections.abc import Iterable, Mapping

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, Vector, milliseconds

# R's numbers for its types.
_SYMBOL = 1
_PAIRLIST = 2
_CHARACTERS = 9
_LOGICAL = 10
_INTEGER = 13
_REAL = 14
_STRINGS = 16
_LIST = 19
_END = 254
# The flags that go with a type.
_IS_OBJECT = 1 << 8
_HAS_ATTRIBUTES = 1 << 9
_HAS_TAG = 1 << 10
_UTF8 = 1 << 15
_ASCII = 1 << 18
_NA_INTEGER = -(2**31)
_NA_REAL = 0x7FF00000000007A2


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def _characters(text: str | None) -> bytes:
    if text is None:
        return _integers(_CHARACTERS, -1)
    return _integers(_CHARACTERS | (_ASCII if text.isascii() else _UTF8), len(text.encode())) + text.encode()


def _vector(kind: int, length: int, body: bytes, attributes: Mapping[str, bytes]) -> bytes:
    if not attributes:
        return _integers(kind, length) + body
    flags = kind | _HAS_ATTRIBUTES
    if "class" in attributes:
        flags |= _IS_OBJECT
    pairs = [_integers(_PAIRLIST | _HAS_TAG, _SYMBOL) + _characters(tag) + value for tag, value in attributes.items()]
    return b"".join([_integers(flags, length), body, *pairs, _integers(_END)])


def _strings(texts: Iterable[str | None], attributes: Mapping[str, bytes] | None = None) -> bytes:
    items = [_characters(text) for text in texts]
    return _vector(_STRINGS, len(items), b"".join(items), attributes or {})


def _whole(values: Floats) -> bytes:
    return np.where(np.isnan(values), _NA_INTEGER, values).astype(">i4").tobytes()


def _reals(values: Floats, attributes: Mapping[str, bytes]) -> bytes:
    bits = np.where(np.isnan(values), np.uint64(_NA_REAL), np.ascontiguousarray(values).view(np.uint64))
    return _vector(_REAL, len(values), bits.astype(">u8").tobytes(), attributes)


def _column(column: Vector, label: str | None) -> bytes:
    """Return one column in R's serialisation format.

    A labelled column is a factor or a number, as it is in a model here, with haven's `labels` attribute.

    Periods that are text become a factor, which keeps their order.
    """
    values = column.values
    attributes = {"label": _strings([label])} if label else {}
    if column.value_labels:
        codes, labels = zip(*column.value_labels.pairs)
        attributes["labels"] = _reals(np.array(codes, dtype=float), {"names": _strings(labels)})
    if column.kind == "text" and not column.notation:
        return _strings(column.texts(), attributes)
    if column.kind == "logical":
        return _vector(_LOGICAL, len(column), _whole(values), attributes)
    if column.is_categorical:
        attributes |= {"levels": _strings(column.levels), "class": _strings(["factor"])}
        return _vector(_INTEGER, len(column), _whole(values + 1), attributes)
    if column.kind == "date" and (column.has_clock or (column.values[np.isfinite(values)] % 1).any()):
        attributes |= {"class": _strings(["POSIXct", "POSIXt"]), "tzone": _strings(["UTC"])}
        values = milliseconds(values) / 1000
    elif column.kind == "date":
        attributes["class"] = _strings(["Date"])
    return _reals(values, attributes)


def to_rds(frame: Frame) -> bytes:
    attributes = {
        "names": _strings(frame.columns),
        "class": _strings(["data.frame"]),
        "row.names": _vector(_INTEGER, 2, _integers(_NA_INTEGER, -frame.rows), {}),
    }
    body = b"".join(_column(column, frame.labels.get(name)) for name, column in frame.columns.items())
    header = b"X\n" + _integers(2, 0x040000, 0x020300)
    return gzip.compress(header + _vector(_LIST, len(frame.columns), body, attributes), 6, mtime=0)
