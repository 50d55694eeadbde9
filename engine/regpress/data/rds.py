"""Writes a data frame in R's serialisation format (R Internals, 1.8).

The rdata package writes a corrupt factor when it holds NA, and cannot write dates.
"""

import gzip
import struct
from collections.abc import Iterable, Mapping

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, Vector

_SYMBOL, _PAIRLIST, _CHARACTERS, _LOGICAL, _INTEGER, _REAL, _STRINGS, _LIST, _END = 1, 2, 9, 10, 13, 14, 16, 19, 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8, _ASCII = 1 << 8, 1 << 9, 1 << 10, 1 << 15, 1 << 18
_NA_INTEGER = -(2**31)
_NA_REAL = 0x7FF00000000007A2


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def _characters(text: str | None) -> bytes:
    if text is None:
        return _integers(_CHARACTERS, -1)
    return _integers(_CHARACTERS | (_ASCII if text.isascii() else _UTF8), len(text.encode())) + text.encode()


def _vector(kind: int, length: int, body: bytes, attributes: Mapping[str, bytes]) -> bytes:
    flags = kind | _HAS_ATTRIBUTES * bool(attributes) | _IS_OBJECT * ("class" in attributes)
    pairs = [_integers(_PAIRLIST | _HAS_TAG, _SYMBOL) + _characters(tag) + value for tag, value in attributes.items()]
    return b"".join([_integers(flags, length), body, *pairs, _integers(_END) if pairs else b""])


def _strings(texts: Iterable[str | None], attributes: Mapping[str, bytes] | None = None) -> bytes:
    items = [_characters(text) for text in texts]
    return _vector(_STRINGS, len(items), b"".join(items), attributes or {})


def _whole(values: Floats) -> bytes:
    return np.where(np.isnan(values), _NA_INTEGER, values).astype(">i4").tobytes()


def _column(column: Vector, label: str | None) -> bytes:
    attributes, values = {"label": _strings([label])} if label else {}, column.values
    if column.kind == "text":
        return _strings(column.texts(), attributes)
    if column.kind == "logical":
        return _vector(_LOGICAL, len(column), _whole(values), attributes)
    if column.kind == "factor":
        attributes |= {"levels": _strings(column.levels), "class": _strings(["factor"])}
        return _vector(_INTEGER, len(column), _whole(values + 1), attributes)
    if column.kind == "date" and (column.values[np.isfinite(values)] % 1).any():
        attributes |= {"class": _strings(["POSIXct", "POSIXt"]), "tzone": _strings(["UTC"])}
        values = np.rint(values * 86400)
    elif column.kind == "date":
        attributes["class"] = _strings(["Date"])
    bits = np.where(column.missing, np.uint64(_NA_REAL), np.ascontiguousarray(values).view(np.uint64))
    return _vector(_REAL, len(column), bits.astype(">u8").tobytes(), attributes)


def to_rds(frame: Frame) -> bytes:
    attributes = {
        "names": _strings(frame.columns),
        "class": _strings(["data.frame"]),
        "row.names": _vector(_INTEGER, 2, _integers(_NA_INTEGER, -frame.rows), {}),
    }
    body = b"".join(_column(column, frame.labels.get(name)) for name, column in frame.columns.items())
    header = b"X\n" + _integers(2, 0x040000, 0x020300)
    return gzip.compress(header + _vector(_LIST, len(frame.columns), body, attributes), 6, mtime=0)
