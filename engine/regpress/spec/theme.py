"""One look for a document, its tables and its figures."""

import re
from typing import Any, Literal

from regpress.notices.faults import Fault
from regpress.spec.colors import Colors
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
    colors: Colors = key(
        Colors(),
        "Colours, by name or as '#1b4b7a'. Series take a list in order, and headings and rules take its first. "
        "As {female: orange}, they go to those levels in every figure.",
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
        return next(iter(self.colors.in_order), None)
