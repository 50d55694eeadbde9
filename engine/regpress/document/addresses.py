"""Files embedded in a page, as `data:` addresses."""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regpress.document.nodes import Image

# In the order that a page prefers them.
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg"}


def data_address(data: bytes, extension: str) -> str:
    return f"data:{_MEDIA_TYPES[extension]};base64,{b64encode(data).decode()}"


def image_address(image: Image) -> str:
    """Empty for a figure that was only checked, and not drawn."""
    for extension in _MEDIA_TYPES:
        if extension in image.files:
            return data_address(image.files[extension], extension)
    return ""
