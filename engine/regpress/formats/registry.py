"""The formats in which a document or a table can be written.

A spec is validated in an earlier stage, which cannot import this one. So a new format is also named in `FormatName`
for a document, or in `TableFormat` for a table.
"""

from collections.abc import Callable
from dataclasses import dataclass

from regpress.document.document import Document
from regpress.formats.templates import Templates
from regpress.notices.notice import Warn
from regpress.registry import Registry, RegistryEntry
from regpress.tables.table import Table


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


@dataclass(frozen=True)
class TableFileFormat(RegistryEntry[Callable[[Table, str, Templates, Warn], bytes]]):
    """A function that writes a table of a given name as a file."""

    # Whether the file is text in UTF-8.
    is_text: bool = False


# By the name in a table's `formats`, which is also the file's extension.
TABLE_FORMATS = Registry(
    "table format",
    {
        "txt": TableFileFormat("regpress.formats.tables:write_text", is_text=True),
        "tex": TableFileFormat("regpress.formats.tables:write_latex", is_text=True),
        "html": TableFileFormat("regpress.formats.tables:write_html", is_text=True),
        "md": TableFileFormat("regpress.formats.tables:write_markdown", is_text=True),
        "csv": TableFileFormat("regpress.formats.tables:write_csv", is_text=True),
        "docx": TableFileFormat("regpress.formats.tables:write_word"),
        "xlsx": TableFileFormat("regpress.formats.excel:write"),
        "typ": TableFileFormat("regpress.formats.typst:write", is_text=True),
        "pdf": TableFileFormat("regpress.formats.cropped_tables:write_pdf"),
        "png": TableFileFormat("regpress.formats.cropped_tables:write_png"),
    },
)
