"""A theme's logo, at the size that it has above a title."""

import re
from xml.etree import ElementTree

from regpress.document.attachments import raster_shape
from regpress.document.nodes import Image
from regpress.formats.addresses import data_address
from regpress.formats.pdf import print_pdf
from regpress.notices.faults import Fault
from regpress.text.catalogue import word

# In inches.
_HEIGHT = 0.45
_WIDEST = 2.2


def _svg_shape(data: bytes, path: str) -> float:
    """The width over the height."""
    try:
        root = ElementTree.fromstring(data)
        sizes = root.get("viewBox") or f"{root.attrib['width']} {root.attrib['height']}"
        *_, width, height = map(float, re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", sizes))
        return width / height
    except (ElementTree.ParseError, KeyError, ValueError, ZeroDivisionError):
        raise Fault(
            "logo_unreadable", "{path} is not an SVG file with a size; export it again, or as a PNG", path=path
        ) from None


def _svg_as_pdf(data: bytes, inches: float, shape: float) -> bytes:
    """LaTeX cannot include SVG."""
    height = inches / shape
    printed = print_pdf(
        f'<html lang="en"><style>@page {{ size: {inches:.4f}in {height:.4f}in; margin: 0 }}</style>'
        f'<img alt="logo" style="position: fixed; top: 0; left: 0; width: 100%" src="{data_address(data, "svg")}">'
    )
    if printed.data is None:
        raise Fault("logo_needs_pango", "without Pango, the .tex cannot show a logo in SVG; save the logo as a PNG")
    return printed.data


def logo(path: str, data: bytes, *, for_latex: bool) -> tuple[Image, dict[str, bytes]]:
    """The image, and the file that the .tex includes."""
    alt = word("document.logo")
    if path.lower().endswith(".svg"):
        shape = _svg_shape(data, path)
        image = Image(files={"svg": data}, file="images/logo.pdf", alt=alt, inches=min(_HEIGHT * shape, _WIDEST))
        return image, {image.file: _svg_as_pdf(data, image.inches, shape)} if for_latex else {}
    extension, width, height = raster_shape(data, path)
    inches = min(_HEIGHT * width / height, _WIDEST)
    image = Image(files={extension: data}, file=f"images/logo.{extension}", alt=alt, inches=inches)
    return image, {image.file: data}
