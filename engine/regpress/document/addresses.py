"""Files embedded in a page, as `data:` addresses."""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING

from regpress.figures.picture import OUTLINED_SVG, can_be_embedded

if TYPE_CHECKING:
    from regpress.document.nodes import Image

# A figure's PDF, which only our printer reads. Another PDF in a template is an attachment.
FIGURE_TYPE = "image/x-figure-pdf"
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg", "pdf": FIGURE_TYPE}


def data_address(data: bytes, extension: str) -> str:
    return f"data:{_MEDIA_TYPES[extension]};base64,{b64encode(data).decode()}"


def image_address(image: Image, medium: str = "screen") -> str:
    """Return the image as a `data:` address, or "" for a figure that was only checked and not drawn."""
    if medium == "print" and "pdf" in image.files and can_be_embedded(image.files["pdf"]):
        return data_address(image.files["pdf"], "pdf")
    if medium == "print" and OUTLINED_SVG in image.files:
        return data_address(image.files[OUTLINED_SVG], "svg")
    for extension in ("svg", "png", "jpg"):
        if extension in image.files:
            return data_address(image.files[extension], extension)
    return ""
