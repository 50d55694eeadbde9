"""A theme's logo, at the size that it has above a title."""

import re
from xml.etree import ElementTree

from regpress.document.attachments import raster_shape
from regpress.document.nodes import Image
from regpress.notices.faults import Fault
from regpress.text.catalogue import word

# In inches.
_HEIGHT = 0.45
_WIDEST = 2.2


def svg_shape(data: bytes, path: str) -> float:
    """Return an SVG image's width divided by its height."""
    try:
        root = ElementTree.fromstring(data)
        sizes = root.get("viewBox") or f"{root.attrib['width']} {root.attrib['height']}"
        *_, width, height = map(float, re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", sizes))
        return width / height
    except (ElementTree.ParseError, KeyError, ValueError, ZeroDivisionError):
        raise Fault(
            "logo_unreadable", "{path} is not an SVG file with a size; export it again, or as a PNG", path=path
        ) from None


def logo(path: str, data: bytes) -> Image:
    if path.lower().endswith(".svg"):
        extension = "svg"
        # LaTeX cannot include SVG.
        file = "images/logo.pdf"
        shape = svg_shape(data, path)
    else:
        extension, width, height = raster_shape(data, path)
        file = f"images/logo.{extension}"
        shape = width / height
    return Image(files={extension: data}, file=file, alt=word("document.logo"), inches=min(_HEIGHT * shape, _WIDEST))
