"""What a body points to or quotes: images, links and code."""

import hashlib
import io
import re
from base64 import b64encode
from collections.abc import Callable
from urllib.parse import quote, unquote

from regpress.notices.faults import Fault
from regpress.text.markup import Element, Parsed, words

_MEDIA = {"PNG": ("png", "image/png"), "JPEG": ("jpg", "image/jpeg")}
_PIXELS_PER_INCH = 96
Line = list[tuple[str, str]]


def data_address(data: bytes, media: str) -> str:
    return f"data:{media};base64,{b64encode(data).decode()}"


def attach_image(image: Element, read: Callable[[str], bytes], text_inches: float) -> tuple[str, bytes]:
    """Embeds the image, and returns the file that the .tex includes."""
    from PIL import Image

    path = unquote(image.about["src"])
    if re.match(r"\w{2,}:", path):
        raise Fault(
            "remote_image",
            "a document is built offline, so it cannot fetch {path:quoted}; save the image beside the body",
            path=path,
        )
    data = read(path)
    try:
        with Image.open(io.BytesIO(data), formats=list(_MEDIA)) as opened:
            (extension, media), inches = _MEDIA[opened.format or ""], opened.width / _PIXELS_PER_INCH
    except (OSError, KeyError, Image.DecompressionBombError):
        raise Fault(
            "image_format", "{path} is not a PNG or JPEG image, which every format can show; save it as one", path=path
        ) from None
    file = f"images/{hashlib.sha256(data).hexdigest()[:12]}.{extension}"
    image.about |= {
        "address": data_address(data, media),
        "file": file,
        "inches": text_inches * share if (share := image.about.get("width")) else inches,
        "alt": words(image.children),
        "caption": Parsed.of(image.children),
    }
    return file, data


def check_link(link: Element) -> None:
    address = link.about["href"].strip()
    if (scheme := re.match(r"([^/:#?]*):", address)) and scheme[1].lower() not in ("http", "https", "mailto"):
        raise Fault(
            "link_scheme", "a link may lead to http, https or mailto, not {address:quoted}; correct it", address=address
        )
    link.about["href"] = quote(address, safe="%/:=&?#+!,;@()*")


def highlighted(code: str, language: str) -> list[Line]:
    """Each line as pieces of text with their styles."""
    code = code.expandtabs(4).rstrip("\n")
    if language in ("", "output", "text"):
        return [[("", line)] for line in code.split("\n")]
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Keyword, Name, Number, String
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return highlighted(code, "")
    styles = {"comment": Comment, "string": String, "number": Number, "keyword": Keyword, "name": Name.Tag}
    lines: list[Line] = [[]]
    for token, text in lexer.get_tokens(code):
        style = next((name for name, family in styles.items() if token in family), "name" * (token in Name.Function))
        for index, piece in enumerate(text.split("\n")):
            lines += [[]] if index else []
            lines[-1] += [(style, piece)] if piece else []
    return lines
