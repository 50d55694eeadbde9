"""A table as a file of each format."""

from dataclasses import replace

from regpress.formats.latex_text import unset_characters
from regpress.formats.page_fit import Page, Piece, fitted, unfitted
from regpress.formats.templates import Templates
from regpress.formats.text_tables import as_csv, as_markdown, as_text
from regpress.notices.notice import Warn
from regpress.tables.table import Table

# A fragment cannot know its page. One that fits on a page is planned for one-inch margins and scales itself down on
# a narrower one; one that breaks across pages cannot be scaled, so it is planned for LaTeX's plain article.
_USUAL_PAGE = Page(width=43, height=45, sizes=("normal", "small", "footnote"), letters=1.13, in_digits=True)
_NARROW_PAGE = replace(_USUAL_PAGE, width=32)


def _fragment_pieces(table: Table) -> list[Piece]:
    if not table.floats:
        # The author's own float decides the page, so the table stays in one piece.
        pieces = fitted(replace(table, landscape=False), replace(_USUAL_PAGE, height=1e9))
        return pieces if len(pieces) == 1 else [unfitted(table, in_digits=True)]
    pieces = fitted(table, _USUAL_PAGE)
    return fitted(table, _NARROW_PAGE) if any(piece.long for piece in pieces) else pieces


def as_latex(table: Table, name: str, templates: Templates, warn: Warn) -> str:
    latex = templates.render("fragment.tex", pieces=_fragment_pieces(table), label=f"tab:{name}")
    packages = {
        "booktabs": "",
        "dcolumn": "",
        "longtable": "{longtable}",
        "pdflscape": "{landscape}",
        "graphicx": "\\resizebox",
        "float": "{table}[H]",
        "amsmath": "\\text{",
        "amssymb": "\\mathbb",
        "hyperref": "\\href",
        "ulem": "\\sout",
    }
    lines = [f"% \\usepackage{{{', '.join(package for package, use in packages.items() if use in latex)}}}"]
    if any(
        command in latex
        for command in ("\\k{", "\\k ", "\\guil", "{\\DH", "{\\dh", "{\\TH", "{\\th}", "{\\DJ", "{\\dj")
    ):
        lines.append("% \\usepackage[T1]{fontenc}")
    if warning := unset_characters(latex):
        warn(warning)
    return "\n".join(["% Made by regpress. Its preamble needs:", *lines, latex])


def as_html(table: Table, name: str, templates: Templates) -> str:
    return templates.render("fragment.html", piece=unfitted(table), label=f"tab:{name}")


def table_file(table: Table, name: str, extension: str, templates: Templates, warn: Warn) -> bytes:
    if extension == "docx":
        from regpress.formats.word import as_word

        return as_word(table)
    if extension == "csv":
        return as_csv(table)
    if extension == "tex":
        return as_latex(table, name, templates, warn).encode()
    if extension == "html":
        return as_html(table, name, templates).encode()
    return (as_text if extension == "txt" else as_markdown)(table, templates).encode()
