"""SAS's .sas7bdat files and its transport files, .xpt."""

import re
from datetime import date

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.reading.packages import CPORT_START
from regpress.data.reading.packages.columns import Calendar
from regpress.data.reading.packages.readstat import read_with
from regpress.data.reading.workbook import choose
from regpress.expressions.vector import SECONDS_A_DAY, days_of
from regpress.notices.faults import Fault

_MEMBER_START = re.compile(rb"HEADER RECORD\*{7}(MEMBER|MEMBV8)  HEADER RECORD")
# A transport file is a series of records of this many bytes.
_RECORD = 80

_EPOCH_DAY = days_of(date(1960, 1, 1))
# A format's name is followed by its width. Times of day (TIME, HHMM, TOD) stay a number of seconds.
_INSTANT_FORMAT = re.compile(
    r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*|EURDFDT)[\d.]*"
)
_DAY_FORMAT = re.compile(
    r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|JULDAY|(E|B|IS)8601DA"
    r"|YEAR|QTRR?|MONTH|MONNAME|WEEK[UVW]|WEEKDAY|DOWNAME|DAY|NLDATE[A-Z]*|EURDF[A-Z]+|MINGUO|NENGO)[\d.]*"
)


def read_sas7bdat(data: bytes, reading: Reading) -> Frame:
    import pyreadstat

    return read_with(pyreadstat.read_sas7bdat, _calendar_of, data, reading)


def read_transport(data: bytes, reading: Reading) -> Frame:
    import pyreadstat

    if data.startswith(CPORT_START):
        raise Fault(
            "sas_cport",
            "{file} was made by PROC CPORT, which only SAS reads; save it with `libname xport` or as .sas7bdat",
            file=reading.name,
        )
    # The file does not say how many rows it has, so this is the only sign that its end is lost.
    if len(data) % _RECORD:
        raise Fault("file_cut_short", "{file} is cut short; save or download it again", file=reading.name)
    return read_with(pyreadstat.read_xport, _calendar_of, _with_one_member(data, reading), reading)


def _with_one_member(data: bytes, reading: Reading) -> bytes:
    """Return the file with only the chosen dataset. ReadStat would read any later ones as rows of the first."""
    headers = [header for header in _MEMBER_START.finditer(data) if header.start() % _RECORD == 0]
    if len(headers) < 2:
        return data
    ends = [header.start() for header in headers[1:]] + [len(data)]
    members = {}
    for header, end in zip(headers, ends):
        # The name follows the word SAS in the member's third record.
        name_start = header.start() + 2 * _RECORD + 8
        name_length = 8 if header[1] == b"MEMBER" else 32
        name = data[name_start : name_start + name_length].decode("latin-1").strip()
        members[name] = slice(header.start(), end)
    chosen = choose(list(members), list(members), reading, "dataset")
    return data[: headers[0].start()] + data[members[chosen]]


def _calendar_of(display_format: str) -> Calendar | None:
    if _INSTANT_FORMAT.fullmatch(display_format.upper()):
        return Calendar(lambda seconds: (seconds + _EPOCH_DAY * SECONDS_A_DAY) / SECONDS_A_DAY)
    if _DAY_FORMAT.fullmatch(display_format.upper()):
        return Calendar(lambda days: np.floor(days) + _EPOCH_DAY)
    return None
