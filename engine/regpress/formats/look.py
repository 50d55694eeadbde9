"""A theme's font and colours, as the templates need them."""

import re
from typing import NamedTuple

from regpress.spec.theme import GENERIC_FONTS, Theme
from regpress.text.inline import Text

_SANS_SERIF = re.compile(r"sans|arial|helvet|calibri|aptos|segoe|verdana|tahoma|lato|roboto|^inter$|gothic", re.I)
# WCAG 2 asks for a contrast of 4.5 between text and its background, whose luminance is 0.9 at the darkest.
_LIGHTEST_TEXT = (0.9 + 0.05) / 4.5 - 0.05


def _luminance(channels: list[int]) -> float:
    """Return a colour's relative luminance, as WCAG 2 defines it."""
    shares = [channel / 255 for channel in channels]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def readable(color: str) -> str:
    """Return the colour `#rrggbb`, darkened if text in it could not be read on the page or in a box."""
    channels = list(bytes.fromhex(color.removeprefix("#")))
    while _luminance(channels) > _LIGHTEST_TEXT:
        channels = [int(channel * 0.97) for channel in channels]
    return "#" + bytes(channels).hex()


class ThemeLook(NamedTuple):
    """A theme's font, colours and footer. A field is empty where the theme does not set it."""

    # An installed font's name.
    family: str = ""
    # serif, sans-serif or monospace: the theme's font, or what stands in where that is not installed.
    generic: str = ""
    rules: str = ""
    headings: str = ""
    footer: Text = Text()

    @classmethod
    def of(cls, theme: Theme) -> "ThemeLook":
        family = str(theme.font or "")
        generic = ""
        if family in GENERIC_FONTS:
            generic = family
            family = ""
        elif family:
            generic = "sans-serif" if _SANS_SERIF.search(family) else "serif"
        return cls(
            family=family,
            generic=generic,
            rules=theme.accent or "",
            headings=readable(theme.accent) if theme.accent else "",
            footer=theme.footer,
        )
