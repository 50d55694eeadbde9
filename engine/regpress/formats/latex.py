"""A document as a .tex file."""

from dataclasses import replace

from regpress.document.document import Document
from regpress.formats.latex_text import unset_characters
from regpress.formats.layout import on_pages, text_block
from regpress.formats.templates import Templates
from regpress.formats.variables import document_variables
from regpress.notices.notice import Warn

# The compiler picks a theme's font, so tables' text is planned for one this much wider than Times.
_OTHER_FONT = 1.2


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    page = replace(text_block(document), in_digits=True)
    if document.theme.font not in (None, "serif"):
        page = replace(page, letters=_OTHER_FONT)
    latex = templates.render("document.tex", **document_variables(document, on_pages(document.blocks, page)))
    if warning := unset_characters(latex):
        warn(warning)
    return latex.encode()
