"""A table alone on a page of its own size, as a PDF or a PNG, in the styles of the document's PDF."""

import io
import math
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any

import lxml.html
from markupsafe import Markup

from regpress.document.document import Document
from regpress.document.schema import DocumentSpec, TitleBlock
from regpress.formats.layout import POINTS, FittedTable
from regpress.formats.measure import Font, measured
from regpress.formats.page_fit import SIZES, Page, Piece, fitted
from regpress.formats.pdf import PdfRenderer, RenderedPdf
from regpress.formats.pdf_styles import css_of
from regpress.formats.printed_html import font_sample_page, measured_page
from regpress.formats.templates import Templates
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.tables.table import Table
from regpress.text.language import current_language

_ANCHOR = "cropped-table"
_DOTS_PER_INCH = 300
# In points: the longest side of a page that Acrobat shows (ISO 32000-1, C.2).
_LONGEST_PAGE = 14_400
# In ems: what a table wider than the document's page gets beyond its least width, so that its text wraps less.
_ROOM_FOR_TEXT = 15
# A table's real size is taken to be at least this share of its estimate.
_MIN_SHARE_OF_ESTIMATE = 0.8


class _CroppingRenderer(PdfRenderer):
    """Cuts the page down to the table, with the same margin on the right and below as on the left and above."""

    def _write(self, document: Any, **options: Any) -> bytes:
        page = next(page for page in document.pages if _ANCHOR in page.anchors)
        left, top, right, bottom = page.anchors[_ANCHOR]
        page.width = right + left
        page.height = bottom + top
        # A CSS pixel is three quarters of a point. A page that is too long is measured in a larger unit.
        unit = math.ceil(0.75 * max(page.width, page.height) / _LONGEST_PAGE)

        def finish(document: Any, pdf: Any) -> None:
            options["finisher"](document, pdf)
            for item in pdf.objects:
                if unit > 1 and isinstance(item, dict) and item.get("Type") == "/Page":
                    item["UserUnit"] = unit

        return super()._write(document.copy([page]), zoom=1 / unit, finisher=finish)


def _in_one_piece(table: Table, page: Page) -> Piece:
    """Return the table fitted to the page, which is made as long and as wide as the table needs."""
    size = table.font_size or page.sizes[0]
    columns = measured(table, Font(page.letters, page.digits))
    least = Piece(table, columns, []).least(0, table.width, size) * SIZES[size]
    width = page.width if least < page.width else least + _ROOM_FOR_TEXT
    (piece,) = fitted(replace(table, landscape=False, font_size=size), replace(page, width=width, height=math.inf))
    return piece


class _TablePage:
    """A table and the styles of a document that holds nothing else."""

    def __init__(self, table: Table, templates: Templates, warn: Warn) -> None:
        self._templates = templates
        self._warn = warn
        self._document = Document(
            spec=DocumentSpec.model_construct(language=current_language().tag),
            heading=TitleBlock.model_construct(),
            params={},
            theme=templates.theme,
            blocks=(),
        )
        self._page = measured_page(self._document, templates, warn)
        self.piece = _in_one_piece(table, self._page)

    def pdf(self) -> bytes:
        # A user's document.html may add to the styles, and may also add things that do not belong around a table.
        css = css_of(lxml.html.fromstring(font_sample_page(self._document, self._templates)))
        exhibit = FittedTable(
            table=self.piece.table, anchor=_ANCHOR, pieces=(self.piece,), in_usual_font=self._page.digits == 1
        )
        html = self._templates.for_print().render(
            "cropped-table.html", css=Markup(css), exhibit=exhibit, language=current_language().tag
        )
        data, warnings = _rendered(html)
        if data is None:
            raise Fault.of(warnings)
        for warning in warnings:
            self._warn(warning)
        return data


# A table's PNG is drawn from its PDF, which is often wanted too.
@lru_cache(maxsize=1)
def _rendered(html: str) -> RenderedPdf:
    with closing(_CroppingRenderer()) as renderer:
        return renderer.render(html)


def write_pdf(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    return _TablePage(table, templates, warn).pdf()


def _check_png_size(*sides_in_points: float) -> None:
    sides = [side * _DOTS_PER_INCH / 72 for side in sides_in_points]
    if max(sides) > limits.PNG_SIDE or math.prod(sides) > limits.PNG_PIXELS:
        raise Fault(
            "table_too_large_for_png",
            "the table is too large for a PNG, which may have {pixels:,} pixels, and {side:,} along one side; "
            "write it as pdf, or show fewer rows or columns",
            pixels=limits.PNG_PIXELS,
            side=limits.PNG_SIDE,
        )


def write_png(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    import pypdfium2

    table_page = _TablePage(table, templates, warn)
    piece = table_page.piece
    # Laying out a long table is slow, so one that is clearly too large is refused first.
    em = POINTS * _MIN_SHARE_OF_ESTIMATE
    _check_png_size(piece.width * piece.scale * em, piece.height() * em)
    buffer = io.BytesIO()
    with closing(pypdfium2.PdfDocument(table_page.pdf())) as pdf:
        page = pdf[0]
        _check_png_size(*page.get_size())
        image = page.render(scale=_DOTS_PER_INCH / 72).to_pil()
        image.save(buffer, "png", dpi=(_DOTS_PER_INCH, _DOTS_PER_INCH))
    return buffer.getvalue()
