"""The formats in which a document can be written. A new one has a module, a line here and a `FormatName`."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from regpress.notices.notice import Warn

if TYPE_CHECKING:
    from regpress.document.document import Document
    from regpress.formats.templates import Templates


class Format(NamedTuple):
    # The module with `write(document, templates, warn) -> bytes`. It is imported only when the format is asked for.
    writer: str
    # The extensions in which the writer needs figures drawn, if it shows them.
    figures: tuple[str, ...] = ()
    # Whether the file points to images, which its writer's `linked_files(document)` gives for publishing beside it.
    links_images: bool = False
    # Whether the writer's bytes are a page for the printer, which makes the PDF in another process.
    is_printed: bool = False

    def write(self, document: "Document", templates: "Templates", warn: Warn) -> bytes:
        return import_module(self.writer).write(document, templates, warn)

    def linked_files(self, document: "Document") -> dict[str, bytes]:
        return import_module(self.writer).linked_files(document) if self.links_images else {}


# By the name in `document.formats`, which is also the file's extension.
FORMATS: dict[str, Format] = {
    "html": Format("regpress.formats.html", figures=("svg",)),
    "pdf": Format("regpress.formats.printed_html", figures=("pdf", "svg"), is_printed=True),
    "tex": Format("regpress.formats.latex", figures=("pdf",), links_images=True),
    "docx": Format("regpress.formats.word", figures=("png",)),
}
