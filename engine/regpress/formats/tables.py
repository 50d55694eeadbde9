"""A table as a file of each format."""

from regpress.formats.latex_tables import as_latex
from regpress.formats.look import ThemeLook
from regpress.formats.page_fit import for_browser
from regpress.formats.registry import TABLE_FORMATS
from regpress.formats.templates import Templates
from regpress.formats.text_tables import as_csv, as_markdown, as_text
from regpress.notices.notice import Warn
from regpress.tables.table import Table


def table_file(table: Table, name: str, extension: str, templates: Templates, warn: Warn) -> bytes:
    """Return the table as a file with this extension. `name` becomes its label, or the name of its worksheet."""
    return TABLE_FORMATS[extension].load()(table, name, templates, warn)


def write_text(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    return as_text(table, templates).encode()


def write_latex(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    return as_latex(table, name, templates, warn).encode()


def write_html(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    # Programs read this file too, so it holds each cell once, and a wide table only shrinks in print.
    whole, _ = for_browser(table)
    return templates.render("fragment.html", piece=whole, label=f"tab:{name}").encode()


def write_markdown(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    return as_markdown(table, templates).encode()


def write_csv(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    return as_csv(table)


def write_word(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    from regpress.formats.word import as_word

    return as_word(table, ThemeLook.of(templates.theme))
