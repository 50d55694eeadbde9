"""SPSS's .sav, .zsav and portable .por files. ReadStat reads their user-missing values as missing."""

import re
from datetime import date
from typing import Any

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.reading.packages.columns import Calendar
from regpress.data.reading.packages.readstat import read_with
from regpress.expressions.vector import SECONDS_A_DAY, days_of

_EPOCH_SECOND = days_of(date(1582, 10, 14)) * SECONDS_A_DAY
# TIME, MTIME and DTIME are durations, which stay a number of seconds. WKDAY and MONTH are small whole numbers.
_DAY_FORMAT = re.compile(r"([AEJS]?DATE|QYR|MOYR|WKYR)[\d.]*")
_INSTANT_FORMAT = re.compile(r"(DATETIME|YMDHMS)[\d.]*")


def read_sav(data: bytes, reading: Reading) -> Frame:
    import pyreadstat

    return read_with(pyreadstat.read_sav, _calendar_of, data, reading)


def read_por(data: bytes, reading: Reading) -> Frame:
    import pyreadstat

    def read(path: str, encoding: str | None, **options: Any) -> Any:
        # A portable file carries its own table of characters, so pyreadstat takes no encoding for it.
        return pyreadstat.read_por(path, **options)

    return read_with(read, _calendar_of, data, reading)


def _calendar_of(display_format: str) -> Calendar | None:
    if _DAY_FORMAT.fullmatch(display_format):
        return Calendar(lambda seconds: (seconds + _EPOCH_SECOND) // SECONDS_A_DAY)
    if _INSTANT_FORMAT.fullmatch(display_format):
        return Calendar(lambda seconds: (seconds + _EPOCH_SECOND) / SECONDS_A_DAY)
    return None
