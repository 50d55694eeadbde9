"""Elements of Office Open XML. Word insists on the schema's order, so callers list children in that order."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from lxml import etree

Element = Any
_OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": f"{_OFFICE}/wordprocessingml/2006/main",
    "r": f"{_OFFICE}/officeDocument/2006/relationships",
    "m": f"{_OFFICE}/officeDocument/2006/math",
    "wp": f"{_OFFICE}/drawingml/2006/wordprocessingDrawing",
    "a": f"{_OFFICE}/drawingml/2006/main",
    "pic": f"{_OFFICE}/drawingml/2006/picture",
}
TWIPS_IN_A_POINT = 20
TWIPS_IN_AN_INCH = 1440
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The attributes of these carry the prefix too.
_QUALIFIED = ("w", "m")


def qualified(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def element(
    prefix: str, tag: str, /, *children: Element | Iterable[Element] | str | None, **attributes: object
) -> Element:
    """Return an element with these children and attributes.

    Children may be lists, and a string is the text. A child or an attribute that is None is left out.

    An attribute `r_id` stands for `r:id`.
    """
    made = etree.Element(qualified(f"{prefix}:{tag}"), nsmap={prefix: NAMESPACES[prefix]})
    for name, value in attributes.items():
        if value is None:
            continue
        if name.startswith("r_"):
            name = qualified(name.replace("_", ":"))
        elif prefix in _QUALIFIED:
            name = qualified(f"{prefix}:{name}")
        made.set(name, _NOT_IN_XML.sub(" ", str(value)))
    for child in children:
        if isinstance(child, str):
            made.text = _NOT_IN_XML.sub(" ", child)
            if child != child.strip():
                made.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        elif etree.iselement(child):
            made.append(child)
        elif child is not None:
            made.extend(item for item in child if item is not None)
    return made


w = partial(element, "w")
m = partial(element, "m")


def flag(tag: str, is_set: object) -> Element | None:
    return w(tag) if is_set else None


def border(side: str, eighths: int, color: str = "000000", space: int = 0) -> Element:
    """Return a rule whose thickness is in eighths of a point."""
    return w(side, val="single", sz=eighths, space=space, color=color)


def shading(fill: str) -> Element:
    return w("shd", val="clear", color="auto", fill=fill)


def margins(tag: str, **sides: int) -> Element:
    """Return an element of margins, given in twips. The schema's order is top, left, bottom, right."""
    return w(tag, [w(side, w=twips, type="dxa") for side, twips in sides.items()])


def serialised(root: Element) -> bytes:
    etree.cleanup_namespaces(root, top_nsmap=NAMESPACES, keep_ns_prefixes=list(filter(None, root.nsmap)))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
