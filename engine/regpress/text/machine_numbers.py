"""Converts numbers between the decimal point that programs write and the reader's marks."""

import re

from regpress.text.number_formats import decimal_mark, thousands_mark


def with_readers_mark(number: str) -> str:
    """Rewrite a number that has a decimal point with the reader's decimal mark."""
    return number.replace(".", decimal_mark())


def with_english_marks(text: str) -> str:
    """Rewrite a number or an interval that has the reader's marks as it is written in English."""
    if decimal_mark() == ".":
        return re.sub(r"\s%", "%", text)
    marks = {",": ".", thousands_mark(): ","}
    remarked = re.sub(r"[.,'\u202f](?=\d)", lambda mark: marks.get(mark[0], mark[0]), text)
    return re.sub(r"(?<=\d); (?=-?[\d.])", ", ", re.sub(r"\s%", "%", remarked))
