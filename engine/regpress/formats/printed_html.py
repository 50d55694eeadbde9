"""A document as the page from which `pdf.py` makes its PDF."""

from regpress.document.document import Document
from regpress.formats.layout import on_pages, text_block
from regpress.formats.templates import Templates
from regpress.formats.variables import document_variables
from regpress.notices.notice import Warn


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    variables = document_variables(document, on_pages(document.blocks, text_block(document)))
    return templates.for_print().render("document.html", **variables).encode()
