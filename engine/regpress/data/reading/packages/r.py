"""R's .rds and .RData files, with the attributes that haven gives to columns.

This walks the rdata package's parse tree, as its own conversion drops labels and does not know dates.
"""

import warnings
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading.cells import typed_column, unique_names
from regpress.data.reading.options import Reading
from regpress.data.reading.packages.columns import Calendar, StoredColumn, frame_of, names_to_read
from regpress.data.reading.workbook import choose
from regpress.expressions.value_labels import ValueLabel, ValueLabels
from regpress.expressions.vector import SECONDS_A_DAY, Floats, Vector, factor, factorize, number
from regpress.notices.notice import Notice
from regpress.text.decoding import decode

_NA_INTEGER64 = -(2**63)
# The seconds from 1970 between which Python can ask a zone for its offset: the years 2 to 9998.
_ZONE_RANGE = (-62_104_060_800, 253_370_764_799)


@dataclass(frozen=True)
class _RObject:
    """One object of the parse tree."""

    parsed: Any
    encoding: str | None

    @property
    def type(self) -> str:
        return self.parsed.info.type.name

    @property
    def attributes(self) -> dict[str, "_RObject"]:
        return _RObject(self.parsed.attributes, self.encoding).pairs()

    def items(self) -> list["_RObject"]:
        return [_RObject(item, self.encoding) for item in self.parsed.value]

    def pairs(self) -> dict[str, "_RObject"]:
        """Return the elements of a pairlist, by name."""
        pairs = {}
        link = self.parsed
        while link is not None and link.info.type.name == "LIST":
            name = _RObject(link.tag, self.encoding).string() or ""
            element, link = link.value
            pairs[name] = _RObject(element, self.encoding)
        return pairs

    def string(self) -> str | None:
        parsed = self.parsed.referenced_object or self.parsed
        if parsed.info.type.name == "SYM":
            return _RObject(parsed.value, self.encoding).string()
        if parsed.value is None:
            return None
        return parsed.value.decode("ascii") if parsed.value.isascii() else decode(parsed.value, self.encoding)

    def strings(self) -> list[str | None]:
        return [item.string() for item in self.items()]

    def numbers(self) -> Floats:
        values = np.ma.filled(np.ma.asarray(self.parsed.value).astype(float), np.nan)
        # R's NA is a signalling NaN, at which NumPy's arithmetic warns.
        return np.where(np.isnan(values), np.nan, values)

    def tolist(self) -> list[Any]:
        return self.strings() if self.type == "STR" else self.numbers().tolist()

    def text_attribute(self, name: str) -> list[str | None]:
        attribute = self.attributes.get(name)
        return attribute.strings() if attribute and attribute.type == "STR" else []

    def inherits(self, class_name: str) -> bool:
        return class_name in self.text_attribute("class")


def read_r_data(data: bytes, reading: Reading) -> Frame:
    from rdata.parser import parse_data

    with warnings.catch_warnings(action="ignore"):
        root = _RObject(parse_data(data).object, reading.options.encoding)
    objects = root.pairs() if data.startswith(b"RDX") else {"data": root}
    frames = [name for name, candidate in objects.items() if candidate.inherits("data.frame")]
    table = objects[choose(frames, frames, reading, "data frame")]
    names = unique_names(table.text_attribute("names"), reading.warn)
    columns = dict(zip(names, table.items()))
    stored = {}
    for name in names_to_read(names, reading):
        if _is_plain(columns[name]):
            stored[name] = _stored(name, columns[name], reading)
        else:
            reading.warn(
                Notice(
                    "column_left_out",
                    "left out {name}, which is a list or a matrix; in R, make plain columns of it",
                    name=name,
                )
            )
    return frame_of(stored, names, reading)


def _is_plain(column: _RObject) -> bool:
    dimensions = column.attributes.get("dim")
    is_matrix = dimensions is not None and np.prod(dimensions.numbers()[1:]) != 1
    return column.type in ("STR", "INT", "REAL", "LGL") and not is_matrix


def _stored(name: str, column: _RObject, reading: Reading) -> StoredColumn:
    label = next(iter(column.text_attribute("label")), None)
    value_labels = _value_labels(column)
    if column.inherits("factor"):
        positions = np.nan_to_num(column.numbers()).astype(np.intp) - 1
        levels = factor(column.text_attribute("levels")).take_or_missing(positions)
        levels = replace(levels, is_ordered=column.inherits("ordered"))
        return _factor_with_codes(name, StoredColumn(levels, label), value_labels)
    calendar = None
    if column.inherits("Date"):
        calendar = Calendar(np.floor)
    elif column.inherits("POSIXct"):
        calendar = Calendar(lambda seconds: _clock_times(name, column, seconds, reading))
    return StoredColumn(_values(name, column), label, value_labels, calendar)


def _values(name: str, column: _RObject) -> Vector:
    """Return a column without the values that SPSS called user-missing, which haven lists in two attributes."""
    attributes = column.attributes
    user_missing = attributes["na_values"].tolist() if "na_values" in attributes else []
    if column.type == "STR":
        return typed_column(name, [None if word in user_missing else word for word in column.strings()])
    if column.inherits("integer64"):
        integers = np.asarray(column.parsed.value, dtype=float).view(np.int64).tolist()
        return typed_column(name, [None if integer == _NA_INTEGER64 else integer for integer in integers])
    values = column.numbers().ravel()
    is_missing = np.isin(values, user_missing)
    if "na_range" in attributes:
        low, high = attributes["na_range"].numbers()
        is_missing |= (values >= low) & (values <= high)
    return Vector(np.where(is_missing, np.nan, values), "logical" if column.type == "LGL" else "number")


def _value_labels(column: _RObject) -> dict[Any, str]:
    codes = column.attributes.get("labels")
    if codes is None or codes.type not in ("STR", "INT", "REAL"):
        return {}
    pairs = zip(codes.tolist(), codes.text_attribute("names"))
    return {code: label for code, label in pairs if code is not None and label is not None}


def _factor_with_codes(name: str, stored: StoredColumn, value_labels: dict[Any, str]) -> StoredColumn:
    """Restore a labelled column that regpress saved: a factor, with its levels' codes in a `labels` attribute."""
    if not value_labels or any(isinstance(code, str) for code in value_labels):
        return stored
    known = ValueLabels(name, tuple(ValueLabel(*pair) for pair in value_labels.items())).pair_of
    column = stored.values
    if not set(column.levels) <= set(known):
        return stored
    codes = number([known[level].code for level in column.levels]).take_or_missing(column.codes)
    return replace(stored, values=codes, value_labels=value_labels, level_order=column.levels)


def _clock_times(name: str, column: _RObject, seconds: Floats, reading: Reading) -> Floats:
    """Return the times as days since 1970 by the clock of the column's own zone, which is what R shows."""
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    zone_name = next(iter(column.text_attribute("tzone")), None) or ""
    if zone_name in ("UTC", "GMT"):
        return seconds / SECONDS_A_DAY
    try:
        zone = ZoneInfo(zone_name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        reading.warn(
            Notice(
                "no_time_zone",
                "the times of {name} have no known zone, so they are read as UTC, where R shows its computer's time; "
                'before saving, set attr(x, "tzone") to a zone such as "Europe/Berlin"',
                name=name,
            )
        )
        return seconds / SECONDS_A_DAY
    # Offsets change on a whole minute, so one look-up serves every time in it.
    minutes, positions = factorize(np.clip(seconds, *_ZONE_RANGE) // 60)
    shifts = [datetime.fromtimestamp(60 * minute, zone).utcoffset() for minute in minutes.tolist()]
    offsets = number([shift.total_seconds() if shift else 0 for shift in shifts]).take_or_missing(positions)
    return (seconds + offsets.values) / SECONDS_A_DAY
