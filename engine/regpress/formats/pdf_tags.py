"""Corrections to the tags that WeasyPrint gives a PDF, so that it meets PDF/UA-1 whatever the author's headings."""

import re
from typing import Any


def _renumber_headings(elements: list[Any]) -> None:
    """The first heading must be at level 1, even with no title above it, and no level may be skipped."""
    open_levels: list[int] = []
    for element in elements:
        if heading := re.fullmatch(r"/H(\d)", element["S"]):
            level = int(heading[1])
            open_levels = [*(outer for outer in open_levels if outer < level), level]
            element["S"] = f"/H{len(open_levels)}"


def correct_tags(document: Any, pdf: Any) -> None:
    """A finisher for `write_pdf`. The objects of the PDF are in reading order."""
    elements = [item for item in pdf.objects if isinstance(item, dict) and item.get("Type") == "/StructElem"]
    _renumber_headings(elements)
