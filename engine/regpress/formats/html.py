"""A document as one self-contained page for a browser."""

from regpress.document.document import Document
from regpress.formats.layout import on_screen
from regpress.formats.templates import Templates
from regpress.formats.variables import document_variables
from regpress.notices.notice import Warn


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    variables = document_variables(document, on_screen(document.blocks))
    return templates.render("document.html", **variables).encode()
