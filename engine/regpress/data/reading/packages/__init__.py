"""Files that carry their own types and labels: Stata, SPSS, SAS, R and Parquet. A reader is imported for its files."""

from collections.abc import Callable
from importlib import import_module

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading

Reader = Callable[[bytes, Reading], Frame]

CPORT_START = b"**COMPRESSED**"
_STARTS = {
    "dta": (b"<stata_dta>",),
    "sav": (b"$FL2", b"$FL3"),
    "sas7bdat": (bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011"),),
    "xpt": (b"HEADER RECORD*******LIB", CPORT_START),
    "rdata": (b"RDX2\n", b"RDX3\n", b"X\n\x00\x00"),
}
# Each as `module:function`.
_READERS = {
    "dta": "stata:read_dta",
    "sav": "spss:read_sav",
    "por": "spss:read_por",
    "sas7bdat": "sas:read_sas7bdat",
    "xpt": "sas:read_transport",
    "rdata": "r:read_r_data",
    "parquet": "parquet:read_parquet",
}


def format_of(data: bytes) -> str | None:
    """The format that these bytes are in, if it is one of those here."""
    # Before release 13, a Stata file starts with its format number, its byte order and a 1.
    if data[1:4] in (b"\x01\x01\x00", b"\x02\x01\x00") and 102 <= data[0] <= 115:
        return "dta"
    # A portable file is text in lines of up to 80 characters. Its signature follows a banner and a character table.
    opening = data[:500].translate(None, b"\r\n")
    if b"0123456789ABCDEFGHIJ" in opening and b"SPSSPORT" in opening:
        return "por"
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return "parquet"
    return next((name for name, starts in _STARTS.items() if data.startswith(starts)), None)


def reader_for(data: bytes) -> Reader | None:
    name = format_of(data)
    if name is None:
        return None
    module, _, function = _READERS[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), function)
