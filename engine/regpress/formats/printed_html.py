"""A document as the page from which `pdf.py` makes its PDF."""

import math
from dataclasses import dataclass, replace

from regpress.document.document import Document
from regpress.document.nodes import Block
from regpress.document.schema import TitleBlock
from regpress.formats.layout import on_pages, text_block
from regpress.formats.look import ThemeLook
from regpress.formats.page_fit import Page
from regpress.formats.pdf import widths_by_id
from regpress.formats.templates import Templates
from regpress.formats.variables import document_variables
from regpress.notices.notice import Notice, Warn
from regpress.text.nodes import Nodes
from regpress.text.widths import width_of

# In an unusual font, numbers are lined up with unseen characters, such as a bracket beside a minus sign.
_ROOM_FOR_PADDING = 1.15


@dataclass(frozen=True, kw_only=True)
class FontSample(Block):
    """Samples of a table's text, which are laid out only to be measured."""

    kind = "specimen"
    # The theme's font, which is set beside its fallback to see whether it is installed.
    family: str
    letters: str = "Standard errors of log income per person, Model Observations"
    digits: str = "(1,234.567) −0.890"


def _page_html(document: Document, body: Nodes, templates: Templates) -> str:
    return templates.for_print().render("document.html", **document_variables(document, body))


def font_sample_page(document: Document, templates: Templates) -> str:
    """Return a page with the document's styles, and none of its content."""
    blank = replace(document, heading=TitleBlock.model_construct(), blocks=(), references=(), logo=None)
    return _page_html(blank, (FontSample(family=ThemeLook.of(document.theme).family),), templates)


def measured_page(document: Document, templates: Templates, warn: Warn) -> Page:
    """Return the text block and the widths of its type, as the theme and the user's styles leave them."""
    usual = text_block(document)
    if not document.theme.font and not templates.overrides:
        return usual
    family = ThemeLook.of(document.theme).family
    widths = widths_by_id(font_sample_page(document, templates))
    if not widths.get("specimen-em"):
        return usual
    if family and widths["specimen-theme"] == widths["specimen-fallback"]:
        warn(
            Notice(
                "font_missing",
                "the font {font:quoted} is not installed, so another stands in; install it, or name another",
                font=family,
            )
        )
    em = widths["specimen-em"]
    width = widths["specimen-line"] / em
    digits = widths["specimen-digits"] / em / width_of(FontSample.digits)
    return replace(
        usual,
        width=width,
        height=usual.height * width / usual.width,
        letters=usual.letters * widths["specimen-letters"] / em / width_of(FontSample.letters),
        digits=1 if math.isclose(digits, 1, abs_tol=0.005) else digits * _ROOM_FOR_PADDING,
    )


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    body = on_pages(document.blocks, measured_page(document, templates, warn))
    return _page_html(document, body, templates).encode()
