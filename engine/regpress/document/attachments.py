"""What a body points to: images and links."""

import hashlib
import io
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from regpress.document.nodes import Image
from regpress.notices.faults import Fault

_EXTENSIONS = {"PNG": "png", "JPEG": "jpg"}
_PIXELS_PER_INCH = 96


def raster_shape(data: bytes, path: str) -> tuple[str, int, int]:
    """Return the extension of a PNG or JPEG file, and its width and height in pixels."""
    import PIL.Image

    try:
        with PIL.Image.open(io.BytesIO(data), formats=list(_EXTENSIONS)) as opened:
            return _EXTENSIONS[opened.format or ""], opened.width, opened.height
    except (OSError, KeyError, PIL.Image.DecompressionBombError):
        raise Fault(
            "image_format", "{path} is not a PNG or JPEG image, which every format can show; save it as one", path=path
        ) from None


class Images:
    """Reads an author's images. `files` gathers them, by the path at which the .tex finds each."""

    def __init__(self, read: Callable[[str], bytes], text_inches: float) -> None:
        self._read = read
        self._text_inches = text_inches
        self.files: dict[str, bytes] = {}

    def load(self, address: str, alt: str, share: float | None = None) -> Image:
        """Read the image at `address` and return its node.

        `share` is the part of the text's width that the image takes; by default its pixels decide.
        """
        path = unquote(address)
        if re.match(r"\w{2,}:", path):
            raise Fault(
                "remote_image",
                "a document is built offline, so it cannot fetch {path:quoted}; save the image beside the body",
                path=path,
            )
        data = self._read(path)
        extension, width, _ = raster_shape(data, path)
        file = f"images/{hashlib.sha256(data).hexdigest()[:12]}.{extension}"
        self.files[file] = data
        inches = self._text_inches * share if share else width / _PIXELS_PER_INCH
        return Image(files={extension: data}, file=file, alt=alt, inches=inches)


def checked_address(address: str) -> str:
    """Return a link's address, with anything unsafe in it percent-encoded."""
    address = address.strip()
    scheme = re.match(r"([^/:#?]*):", address)
    if scheme and scheme[1].lower() not in ("http", "https", "mailto"):
        raise Fault(
            "link_scheme", "a link may lead to http, https or mailto, not {address:quoted}; correct it", address=address
        )
    return quote(address, safe="%/:=&?#+!,;@()*")
