"""One look for a document, its tables and its figures."""

import re
from typing import Any, Literal

from pydantic import field_validator

from regpress.notices.faults import Fault
from regpress.spec.loader import Located
from regpress.spec.params import Params, fill
from regpress.spec.parts import FilePath, Many, Part, Prose, Word, key
from regpress.text.inline import Text

GENERIC_FONTS = ("serif", "sans-serif", "monospace")
_LOGO_TYPES = (".png", ".jpg", ".jpeg", ".svg")
LegendPlace = Literal["bottom", "top", "right", "direct", "none"]
GridLines = Literal["both", "x", "y", "none"]
MIN_FONT_SIZE = 4
MAX_FONT_SIZE = 72


def hex_color(written: str) -> str | None:
    """Return a CSS colour name or a hex code as `#rrggbb`, or None for anything else."""
    from PIL import ImageColor

    try:
        channels = ImageColor.getrgb(f"#{written}" if re.fullmatch("[0-9a-fA-F]{6}", written) else str(written))
    except ValueError:
        return None
    return "#" + bytes(min(channel, 255) for channel in channels[:3]).hex()


class Color(Word):
    """A colour by its CSS name or its hex code. It validates to `#rrggbb`, which is safe in any markup."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        written = fill(value, params).strip()
        color = hex_color(written)
        if color is None:
            raise Fault(
                "unknown_color",
                "{color:quoted} is not a colour; give a name such as navy, or a code in quotes such as '#1b4b7a'",
                color=written,
                at=value,
            )
        return cls(color, value.place)


class FontName(Word):
    """A font's family. It has only letters, digits, spaces, dots and hyphens, which are safe in any markup."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        name = fill(value, params).strip()
        if not re.fullmatch(r"(?:[^\W_]|[ .-]){1,80}", name) or name.lower().endswith((".ttf", ".otf")):
            raise Fault(
                "invalid_font",
                "{font:quoted} is not a font's name; give one installed family, such as Lato, or serif or sans-serif",
                font=name,
                at=value,
            )
        return cls("sans-serif" if name.lower() in ("sans", "sans serif", "sans-serif") else name, value.place)


class Theme(Part):
    """One look for the document, its tables and its figures."""

    font: FontName | None = key(None, "An installed font's family, or serif, sans-serif or monospace.")
    colors: Many[Color] = key(
        (),
        "Colours, by name or as '#1b4b7a'. Series take them in order, and headings and rules take the first.",
        max_length=24,
    )
    logo: FilePath | None = key(None, "A PNG, JPEG or SVG file, shown above the document's title.")
    footer: Prose = key(Text(), "A line at the foot of every page.")
    font_size: float | None = key(
        None,
        "The size of type in figures, in points; by default it follows their size.",
        ge=MIN_FONT_SIZE,
        le=MAX_FONT_SIZE,
    )
    grid: bool | GridLines | None = key(None, "The axes of figures that have grid lines; false for none.")
    legend: LegendPlace | None = key(None, "Where figures have their legends; `direct` labels lines at their ends.")
    notes: Many[Prose] = key((), "Notes at the foot of each figure that has none of its own, such as the source.")

    @field_validator("colors", mode="before")
    @classmethod
    def _refuse_comments(cls, colors: Any) -> Any:
        if isinstance(colors, list) and None in colors:
            raise Fault("color_read_as_comment", "a colour is empty, as # starts a comment; write it as '#1b4b7a'")
        return colors

    def check(self) -> None:
        if self.logo and not self.logo.lower().endswith(_LOGO_TYPES):
            raise Fault(
                "logo_type",
                "the logo {logo:quoted} is not a PNG, JPEG or SVG file; save it as one",
                logo=self.logo,
                at=self.logo,
            )

    @property
    def accent(self) -> str | None:
        """The colour of headings and rules."""
        return str(self.colors[0]) if self.colors else None
