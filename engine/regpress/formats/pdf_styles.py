"""A page's style sheet and fonts as WeasyPrint holds them. Reading them is two fifths of printing a short report."""

import gc
import re
import weakref
from typing import Any
from xml.etree.ElementTree import Element, SubElement

# As `table.html` writes it, in hundredths of a digit's width.
_INDENT = re.compile(r"\bindent-(-?\d+)\b")
_SVG_STYLE = "{http://www.w3.org/2000/svg}style"


def css_of(root: Element) -> str:
    return "\n".join(sheet.text or "" for sheet in root.iter("style"))


def _has_one_plain_sheet(root: Element) -> bool:
    """Return whether the page's styles can be parsed once and reused without changing their effect.

    WeasyPrint takes a parsed sheet only as a user style sheet, which ranks differently against the page's other styles.
    """
    sheets = [*root.iter("style"), *root.iter(_SVG_STYLE)]
    links = [link for link in root.iter("link") if "stylesheet" in link.get("rel", "").lower()]
    is_any_important = any("!" in element.get("style", "") for element in root.iter())
    return len(sheets) == 1 and not sheets[0].attrib and not links and not is_any_important


def _add_indents(root: Element) -> None:
    """Add a style rule for each indent class that the page's cells use.

    WeasyPrint computes one style for all the cells with the same classes, but one for each that has a `style`.
    """
    indents = {indent for cell in root.iter("td") for indent in _INDENT.findall(cell.get("class", ""))}
    if indents:
        rules = (f".indent-{indent} {{ text-indent: {int(indent) / 100}ch !important }}" for indent in sorted(indents))
        SubElement(root[0], "style").text = "\n".join(rules)


class PageStyles:
    """Lays out pages that have the same CSS. It must be closed."""

    def __init__(self, css: str) -> None:
        from weasyprint.css.counters import CounterStyle
        from weasyprint.text.fonts import FontConfiguration

        self.css = css
        self._fonts: Any = FontConfiguration()
        self._counters = CounterStyle()
        self._sheet: Any = None

    def _parsed_sheet(self, page: Any) -> Any:
        from weasyprint import CSS

        if self._sheet is None:
            self._sheet = CSS(
                string=self.css, url_fetcher=page.url_fetcher, font_config=self._fonts, counter_style=self._counters
            )
        return self._sheet

    def lay_out(self, page: Any, images: dict[str, Any]) -> Any:
        """Lay out a `weasyprint.HTML` and return its document.

        WeasyPrint keeps the images that it reads in `images`.
        """
        root = page.etree_element
        sheets = []
        if _has_one_plain_sheet(root):
            sheets.append(self._parsed_sheet(page))
            for sheet in root.iter("style"):
                sheet.text = ""
        _add_indents(root)
        return page.render(self._fonts, self._counters, stylesheets=sheets, cache=images)

    def close(self) -> None:
        """Let go of the fonts, whose temporary copies WeasyPrint deletes when its object is collected."""
        fonts = weakref.ref(self._fonts)
        self._fonts = self._sheet = None
        if fonts() is not None:
            # Laid-out pages refer to each other and to the fonts, and the process may end before they are collected.
            gc.collect()
