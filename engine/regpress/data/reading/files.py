"""Tells a file's format by its first bytes, unpacks it and hands it to its reader."""

import io
import re
from collections.abc import Callable
from importlib import import_module
from typing import IO

from regpress.data.frame import Frame
from regpress.data.reading.options import LAYOUT_KEYS, Reading
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.text.decoding import as_utf8

_CHUNK_BYTES = 1 << 24
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_OTHER_DOCUMENTS = ("<!doctype", "<!--", "<html", "<head>", "<body", "<div", "<table", "<?xml", "%pdf", '{"', "[{")
# What the World Bank, INSEE and others pack beside the data.
_COMPANION = re.compile(r"metadata|.*[-_ ]metadata\.|read_?me|licen[cs]e|caract.{1,3}ristiques|characteristics", re.I)


def _too_large() -> Fault:
    return Fault(
        "unpacked_too_large",
        "unpacked, the file is over the limit of {limit:,} bytes; unpack it or split it",
        limit=limits.UNPACKED_BYTES,
    )


def _decompressed(data: bytes, module: str) -> bytes:
    """Return the unpacked bytes. Their size is checked first, so that a decompression bomb costs no memory."""

    def open_stream() -> IO[bytes]:
        stream: IO[bytes] = import_module(module).open(io.BytesIO(data))
        return stream

    with open_stream() as stream:
        size = 0
        while chunk := stream.read(_CHUNK_BYTES):
            size += len(chunk)
            if size > limits.UNPACKED_BYTES:
                raise _too_large()
            if size < _CHUNK_BYTES:
                return chunk
    with open_stream() as stream:
        return stream.read()


def _unzipped(data: bytes, reading: Reading) -> bytes | None:
    """Return the one file in a zip archive, or None for a workbook."""
    import zipfile

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise _too_large()
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if "[Content_Types].xml" in names or "content.xml" in names:
        return None
    tables = [name for name in names if not _COMPANION.match(name.rpartition("/")[2])]
    if reading.options.sheet is None and len(tables) == 1:
        return archive.read(tables[0])
    if len(names) != 1 and reading.options.sheet not in names:
        raise Fault(
            "unclear_archive_member",
            "the archive holds {names}; name one with `sheet`",
            names=listed(names) or "nothing",
        )
    return archive.read(names[0] if len(names) == 1 else str(reading.options.sheet))


def _read_binary(data: bytes, reading: Reading) -> Frame | bytes:
    """Return a frame, or the unpacked bytes if they are text."""
    from regpress.data.reading import packages

    for magic, module in _COMPRESSIONS.items():
        if data.startswith(magic):
            data = _decompressed(data, module)
    if data.startswith(b"PK\x03\x04"):
        data = _unzipped(data, reading) or data
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from regpress.data.reading.workbook import read_workbook

        reading.refuse_keys("a workbook", "separator", "widths")
        return read_workbook(data, reading)
    if reader := packages.reader_for(data):
        reading.refuse_keys("neither text nor a workbook", *LAYOUT_KEYS)
        return reader(data, reading)
    return data


def read_file(read_bytes: Callable[[], bytes], reading: Reading) -> Frame:
    """Read a data file of any format as a frame.

    It takes a function rather than bytes so that a large file's bytes are freed once decoded.
    """
    from regpress.data.reading.delimited import read_utf8

    try:
        content = _read_binary(read_bytes(), reading)
    except (Fault, MemoryError):
        raise
    except Exception as error:
        raise Fault(
            "damaged_file",
            "{file} is damaged or of an unknown kind ({error}); save or download it again",
            file=reading.name,
            error=error,
        ) from None
    if isinstance(content, Frame):
        return content
    content = as_utf8(content, reading.options.encoding)
    if b"\x00" in content[:4096]:
        raise Fault(
            "binary_file",
            "{file} holds NUL bytes, so it is not text or is damaged; save it as CSV or a workbook",
            file=reading.name,
        )
    opening = content[:200].decode(errors="ignore")
    if opening.lstrip().lower().startswith(_OTHER_DOCUMENTS):
        raise Fault(
            "not_a_table",
            "{file} is not a table of data (it starts {opening}); save it as CSV or a workbook",
            file=reading.name,
            opening=repr(opening[:20]),
        )
    return read_utf8(content, reading)
