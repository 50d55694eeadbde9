"""A table as a file of each format."""

from regpress.formats.latex_tables import as_latex
from regpress.formats.look import ThemeLook
from regpress.formats.page_fit import for_browser
from regpress.formats.templates import Templates
from regpress.formats.text_tables import as_csv, as_markdown, as_text
from regpress.notices.notice import Warn
from regpress.tables.table import Table


def as_html(table: Table, name: str, templates: Templates) -> str:
    # Programs read this file too, so it holds each cell once, and a wide table only shrinks in print.
    whole, _ = for_browser(table)
    return templates.render("fragment.html", piece=whole, label=f"tab:{name}")


def table_file(table: Table, name: str, extension: str, templates: Templates, warn: Warn) -> bytes:
    match extension:
        case "docx":
            from regpress.formats.word import as_word

            return as_word(table, ThemeLook.of(templates.theme))
        case "csv":
            return as_csv(table)
        case "tex":
            return as_latex(table, name, templates, warn).encode()
        case "html":
            return as_html(table, name, templates).encode()
        case "md":
            return as_markdown(table, templates).encode()
    return as_text(table, templates).encode()
