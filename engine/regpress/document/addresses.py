"""Files embedded in a page, as `data:` addresses."""

from __future__ import annotations

import re
from base64 import b64encode
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regpress.document.nodes import Image

# A figure's PDF, which only our printer reads. Another PDF in a template is an attachment.
FIGURE_TYPE = "image/x-figure-pdf"
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg", "pdf": FIGURE_TYPE}
# PDF/UA keeps a font's code 0 for a missing character, and matplotlib gives it to a glyph of several characters.
# Journals refuse Type 3 fonts. A figure with either is printed from its SVG, whose letters are outlines.
_UNFIT_FONT = re.compile(rb"obj\n\[ 0 \[|/Subtype /Type3")


def data_address(data: bytes, extension: str) -> str:
    return f"data:{_MEDIA_TYPES[extension]};base64,{b64encode(data).decode()}"


def image_address(image: Image, medium: str = "screen") -> str:
    """Return the image as a `data:` address, or "" for a figure that was only checked and not drawn."""
    if medium == "print" and "pdf" in image.files and not _UNFIT_FONT.search(image.files["pdf"]):
        return data_address(image.files["pdf"], "pdf")
    for extension in ("svg", "png", "jpg"):
        if extension in image.files:
            return data_address(image.files[extension], extension)
    return ""
