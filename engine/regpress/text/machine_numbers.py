"""Numbers for a file that a program reads, which has a decimal point in every language."""

import re

from regpress.text.number_formats import decimal_mark, thousands_mark


def with_english_marks(text: str) -> str:
    """A number or an interval that was written with the reader's marks, as it is written in English."""
    if decimal_mark() == ".":
        return re.sub(r"\s%", "%", text)
    marks = {",": ".", thousands_mark(): ","}
    remarked = re.sub(r"[.,'\u202f](?=\d)", lambda mark: marks.get(mark[0], mark[0]), text)
    return re.sub(r"\s%", "%", remarked).replace("; ", ", ")
