"""A page as WeasyPrint's tree of elements, which can fetch nothing but what the page embeds and our fonts."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from regpress.document.addresses import FIGURE_TYPE
from regpress.formats.pdf_figures import PdfFigures

# The fonts that come with matplotlib, which print.css names as `font:NAME`.
_FONT = re.compile(r"font:(STIXGeneral\w*|DejaVuSans[\w-]*)")
# A run of a very long table's rows, as `table.html` writes it.
_ROWS = re.compile(r'<tbody class="rows">.*?</tbody>', re.DOTALL)
# A number with no zero before its decimal mark, as APA style writes .001.
_BARE_DECIMAL = re.compile(r"(?<![\w.,)\]])(−?[.,]\d+)")
_NOT_PROSE = frozenset({"head", "style", "script", "pre", "table"})


def _fetcher(figures: PdfFigures) -> Any:
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    matplotlib = find_spec("matplotlib")
    fonts = Path(str(matplotlib and matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"

    class Embedded(URLFetcher):
        def fetch(self, url: str, headers: Any = None) -> Any:
            if font := _FONT.fullmatch(url):
                return URLFetcherResponse(url, (fonts / f"{font[1]}.ttf").read_bytes())
            response = super().fetch(url, headers)
            if response.content_type == FIGURE_TYPE:
                return URLFetcherResponse(url, figures.placeholder(response.read()))
            return response

    return Embedded(allowed_protocols=["data"])


def _split_at_decimals(text: str | None) -> tuple[str, list[ElementTree.Element]]:
    """Return the text before its first bare decimal, and an unbreakable span for each, followed by the rest."""
    first, *rest = _BARE_DECIMAL.split(text or "")
    spans = []
    for number, after in zip(rest[::2], rest[1::2]):
        span = ElementTree.Element("span", style="white-space:nowrap")
        span.text, span.tail = number, after
        spans.append(span)
    return first, spans


def _keep_decimals_whole(element: ElementTree.Element) -> None:
    """Keep each number such as .001 on one line. Pango takes its mark for punctuation, and would break after it."""
    if element.tag in _NOT_PROSE or not isinstance(element.tag, str):
        return
    element.text, children = _split_at_decimals(element.text)
    for child in element:
        _keep_decimals_whole(child)
        child.tail, spans = _split_at_decimals(child.tail)
        children += [child, *spans]
    element[:] = children


def parse_html(html: str, figures: PdfFigures) -> Any:
    """Parse a page as a `weasyprint.HTML`.

    Its parser is written in Python, so long runs of rows that are also XML go to a compiled parser instead.
    """
    from weasyprint import HTML

    runs: list[ElementTree.Element] = []

    def set_aside(rows: re.Match[str]) -> str:
        try:
            runs.append(ElementTree.fromstring(rows[0].replace("&nbsp;", "\u00a0")))
        except ElementTree.ParseError:
            return rows[0]
        return f'<tbody class="rows" data-run="{len(runs) - 1}"></tbody>'

    page = HTML(string=_ROWS.sub(set_aside, html), url_fetcher=_fetcher(figures))
    for body in page.etree_element.findall(".//tbody[@data-run]"):
        body.extend(runs[int(body.attrib.pop("data-run"))])
    _keep_decimals_whole(page.etree_element)
    return page
