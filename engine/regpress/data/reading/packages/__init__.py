"""Files that carry their own types and labels: Stata, SPSS, SAS, R and Parquet. A reader is imported for its files."""

from collections.abc import Callable
from dataclasses import dataclass

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.registry import Registry, RegistryEntry

Reader = Callable[[bytes, Reading], Frame]

CPORT_START = b"**COMPRESSED**"


@dataclass(frozen=True)
class FileFormat(RegistryEntry[Reader]):
    # A file that starts with any of these is in this format.
    starts: tuple[bytes, ...] = ()


_SAS_START = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
_FORMATS = Registry(
    "file format",
    {
        "dta": FileFormat(f"{__name__}.stata:read_dta", (b"<stata_dta>",)),
        "sav": FileFormat(f"{__name__}.spss:read_sav", (b"$FL2", b"$FL3")),
        "por": FileFormat(f"{__name__}.spss:read_por"),
        "sas7bdat": FileFormat(f"{__name__}.sas:read_sas7bdat", (_SAS_START,)),
        "xpt": FileFormat(f"{__name__}.sas:read_transport", (b"HEADER RECORD*******LIB", CPORT_START)),
        "rdata": FileFormat(f"{__name__}.r:read_r_data", (b"RDX2\n", b"RDX3\n", b"X\n\x00\x00")),
        "parquet": FileFormat(f"{__name__}.parquet:read_parquet"),
    },
)


def format_of(data: bytes) -> str | None:
    """Return the format that these bytes are in, if it is one of those here."""
    # Before release 13, a Stata file starts with its format number, its byte order and a 1.
    if data[1:4] in (b"\x01\x01\x00", b"\x02\x01\x00") and 102 <= data[0] <= 115:
        return "dta"
    # A portable file is text in lines of up to 80 characters. Its signature follows a banner and a character table.
    opening = data[:500].translate(None, b"\r\n")
    if b"0123456789ABCDEFGHIJ" in opening and b"SPSSPORT" in opening:
        return "por"
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return "parquet"
    return next((name for name, known in _FORMATS.items() if data.startswith(known.starts)), None)


def reader_for(data: bytes) -> Reader | None:
    name = format_of(data)
    return _FORMATS[name].load() if name else None
