"""The formats in which a document can be written. A new one has a module, a line here and a `FormatName`."""

from collections.abc import Callable
from dataclasses import dataclass

from regpress.document.document import Document
from regpress.formats.templates import Templates
from regpress.notices.notice import Warn
from regpress.registry import Registry, RegistryEntry


@dataclass(frozen=True)
class Format(RegistryEntry[Callable[[Document, Templates, Warn], bytes]]):
    """A function that writes a document, and what it needs."""

    # The extensions in which the writer needs figures drawn, if it shows them.
    figures: tuple[str, ...] = ()
    # For a file that points to images: the function that returns them by name, for publishing beside it.
    linked_files: RegistryEntry[Callable[[Document], dict[str, bytes]]] | None = None
    # Whether the writer's bytes are HTML, from which another process makes the PDF.
    is_printed: bool = False


# By the name in `document.formats`, which is also the file's extension.
FORMATS = Registry(
    "format",
    {
        "html": Format("regpress.formats.html:write", figures=("svg",)),
        "pdf": Format("regpress.formats.printed_html:write", figures=("pdf", "svg"), is_printed=True),
        "tex": Format(
            "regpress.formats.latex:write",
            figures=("pdf",),
            linked_files=RegistryEntry("regpress.formats.latex:linked_files"),
        ),
        "docx": Format("regpress.formats.word:write", figures=("png",)),
    },
)
