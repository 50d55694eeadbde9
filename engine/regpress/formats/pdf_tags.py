"""Corrections to the tags that WeasyPrint gives a PDF, so that it meets PDF/UA-1."""

import re
from typing import Any

import pydyf


def _renumber_headings(elements: list[Any]) -> None:
    """Renumber the levels of the heading tags.

    The first heading must be at level 1, even with no title above it, and no level may be skipped.
    """
    open_levels: list[int] = []
    for element in elements:
        if heading := re.fullmatch(r"/H(\d)", element["S"]):
            level = int(heading[1])
            open_levels = [*(outer for outer in open_levels if outer < level), level]
            element["S"] = f"/H{len(open_levels)}"


def _enclose(kids: list[Any], tag: str, parent: Any, pdf: Any) -> Any:
    """Return a new element that holds these kids of `parent`."""
    element = pydyf.Dictionary({"Type": "/StructElem", "S": tag, "P": parent.reference, "Pg": parent["Pg"]})
    element["K"] = pydyf.Array(kid.reference for kid in kids)
    pdf.add_object(element)
    for kid in kids:
        kid["P"] = element.reference
    return element


def _give_a_body(item: Any, kids: list[Any], pdf: Any) -> None:
    """Wrap a list item's content in a body element, if it has none.

    A list item holds only labels and bodies, but WeasyPrint puts an item's paragraphs straight into it.
    """
    labels = [kid for kid in kids if kid["S"] == "/Lbl"]
    content = [kid for kid in kids if kid["S"] != "/Lbl"]
    if any(kid["S"] != "/LBody" for kid in content):
        body = _enclose(content, "/LBody", item, pdf)
        item["K"][:] = [kid.reference for kid in (*labels, body)]


def correct_tags(pdf: Any) -> None:
    """Correct the tags of a `pydyf.PDF` that is about to be written. Its objects are in reading order."""
    objects = {item.reference: item for item in pdf.objects if isinstance(item, dict)}  # type: ignore[attr-defined]
    elements = [item for item in objects.values() if item.get("Type") == "/StructElem"]
    _renumber_headings(elements)
    for element in elements:
        kids = [objects[kid] for kid in element["K"] if kid in objects]
        if element["S"] == "/LI":
            _give_a_body(element, kids, pdf)
        elif element["S"] != "/Form" and any(kid["Type"] == "/OBJR" for kid in kids):
            # A box inside a link has a link annotation of its own.
            element["S"] = "/Link"
