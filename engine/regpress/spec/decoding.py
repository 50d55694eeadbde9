"""Bytes to text."""

from regpress.spec.faults import Fault, quoted


def decode(data: bytes, encoding: str | None = None) -> str:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            raise Fault(f"the file is not in the encoding {quoted(encoding)}; correct or remove `encoding`") from None
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
