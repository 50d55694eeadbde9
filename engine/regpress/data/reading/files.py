"""Tells a file's format by its first bytes, unpacks it and hands it to its reader."""

import io
from collections.abc import Callable
from importlib import import_module
from typing import IO

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.text.decoding import decode

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}


def _too_large() -> Fault:
    return Fault(
        "unpacked_too_large",
        "unpacked, the file is over the limit of {limit:,} bytes; unpack it or split it",
        limit=limits.UNPACKED_BYTES,
    )


def _bounded(open_stream: Callable[[], IO[bytes]]) -> bytes:
    """Measure before keeping anything, so that a bomb costs no memory."""
    with open_stream() as stream:
        size = 0
        while chunk := stream.read(1 << 24):
            if (size := size + len(chunk)) > limits.UNPACKED_BYTES:
                raise _too_large()
            if size == len(chunk) < 1 << 24:
                return chunk
    with open_stream() as stream:
        return stream.read()


def _unzipped(data: bytes, reading: Reading) -> bytes | None:
    """The one file in a zip archive, or None for a workbook."""
    import zipfile

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise _too_large()
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if "[Content_Types].xml" in names or "content.xml" in names:
        return None
    if len(names) != 1 and reading.options.sheet not in names:
        raise Fault(
            "unclear_archive_member",
            "the archive holds {names}; name one with `sheet`",
            names=listed(names) or "nothing",
        )
    return archive.read(names[0] if len(names) == 1 else str(reading.options.sheet))


def _read_binary(data: bytes, reading: Reading) -> Frame | bytes:
    """A frame, or the unpacked bytes if they are text."""
    from regpress.data.reading import packages, workbook

    for magic, module in _COMPRESSIONS.items():
        if data.startswith(magic):
            data = _bounded(lambda packed=data, module=module: import_module(module).open(io.BytesIO(packed)))  # type: ignore[misc]
    if data.startswith(b"PK\x03\x04"):
        data = _unzipped(data, reading) or data
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbook.read_workbook(data, reading)
    # Before release 13 a Stata file starts with its format number, its byte order and a 1.
    if data.startswith(b"<stata_dta>") or (data[1:4] in (b"\x01\x01\x00", b"\x02\x01\x00") and 102 <= data[0] <= 115):
        return packages.read_labelled(data, reading, "read_dta")
    if data.startswith((b"$FL2", b"$FL3")):
        return packages.read_labelled(data, reading, "read_sav")
    if data.startswith((b"RDX2\n", b"RDX3\n", b"X\n\x00\x00")):
        return packages.read_r(data, reading)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return packages.read_parquet(data, reading)
    return data


def read_file(read_bytes: Callable[[], bytes], reading: Reading) -> Frame:
    """Takes a function rather than bytes so that a large file's bytes are freed once decoded."""
    from regpress.data.reading.delimited import read_delimited

    try:
        content = _read_binary(read_bytes(), reading)
    except (Fault, MemoryError):
        raise
    except Exception as error:
        raise Fault(
            "damaged_file",
            "{reading} is damaged or of an unknown kind ({error}); save or download it again",
            reading=reading.name,
            error=error,
        ) from None
    if isinstance(content, Frame):
        return content
    text = decode(content, reading.options.encoding)
    del content
    if "\x00" in text[:4096]:
        raise Fault(
            "binary_file",
            "{reading} holds NUL bytes, so it is not text or is damaged; save it as CSV or a workbook",
            reading=reading.name,
        )
    if text[:200].lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "%pdf", '{"', "[{")):
        raise Fault(
            "not_a_table",
            "{reading} is not a table of data (it starts {text}); save it as CSV or a workbook",
            reading=reading.name,
            text=repr(text[:20]),
        )
    return read_delimited(text, reading)
