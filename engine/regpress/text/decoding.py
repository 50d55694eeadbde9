"""Decodes the bytes of a file as text."""

from regpress.notices.faults import Fault


def decode(data: bytes, encoding: str | None = None) -> str:
    """Decode the bytes as `encoding`, or else as UTF-8, UTF-16 or Windows-1252."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            raise Fault(
                "wrong_encoding",
                "the file is not in the encoding {encoding:quoted}; correct or remove `encoding`",
                encoding=encoding,
            ) from None
    if data.isascii():  # Most specs are, and the import below takes a tenth of a second.
        return data.decode()
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""


def as_utf8(data: bytes, encoding: str | None = None) -> bytes:
    """Return the same text in UTF-8. ASCII already is, which spares a large file two copies."""
    if encoding is None and data.isascii():
        return data
    return decode(data, encoding).encode(errors="replace")
