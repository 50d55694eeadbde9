"""The size of a page, and the sections that turn it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from regpress.formats.page_fit import Page
from regpress.formats.word.xml import TWIPS_IN_A_POINT, TWIPS_IN_AN_INCH, Element, w

# The size of the running text, for which tables are fitted.
POINTS = 11
# Word sets Times New Roman a little wider than the PDF's type, and other fonts are wider still.
_LETTERS_OF_TIMES = 1.06
_LETTERS_OF_OTHER_FONTS = 1.2
_DIGITS_OF_OTHER_FONTS = 1.15


@dataclass(frozen=True, kw_only=True)
class PageSetup:
    """A page's size and margins, in twips."""

    width: int
    height: int
    top: int = TWIPS_IN_AN_INCH
    right: int = TWIPS_IN_AN_INCH
    bottom: int = TWIPS_IN_AN_INCH
    left: int = TWIPS_IN_AN_INCH

    @property
    def text_width(self) -> int:
        return self.width - self.left - self.right

    def turned(self) -> "PageSetup":
        """Return the same page turned on its side, with its margins."""
        return replace(
            self,
            width=self.height,
            height=self.width,
            top=self.left,
            bottom=self.right,
            left=self.top,
            right=self.bottom,
        )

    def for_tables(self, *, in_times: bool) -> Page:
        em = POINTS * TWIPS_IN_A_POINT
        page = Page(self.text_width / em, (self.height - self.top - self.bottom) / em, letters=_LETTERS_OF_TIMES)
        return page if in_times else replace(page, letters=_LETTERS_OF_OTHER_FONTS, digits=_DIGITS_OF_OTHER_FONTS)

    def section(self, headers_and_footers: Iterable[Element] = (), *, has_title_page: bool = False) -> Element:
        """Return the properties of a section. Without `headers_and_footers`, it has those of the section before it."""
        sides = {"top": self.top, "right": self.right, "bottom": self.bottom, "left": self.left}
        half_inch = TWIPS_IN_AN_INCH // 2
        return w(
            "sectPr",
            headers_and_footers,
            w("pgSz", w=self.width, h=self.height, orient="landscape" if self.width > self.height else None),
            w("pgMar", **sides, header=half_inch, footer=half_inch, gutter=0),
            w("titlePg") if has_title_page else None,
        )


PAPERS = {"letter": PageSetup(width=12240, height=15840), "a4": PageSetup(width=11906, height=16838)}
