"""A table as a LaTeX fragment, for a manuscript whose page is unknown."""

from dataclasses import replace

from regpress.formats.latex_text import unset_characters
from regpress.formats.page_fit import Page, Piece, fitted, unfitted
from regpress.formats.templates import Templates
from regpress.notices.notice import Warn
from regpress.tables.table import Table

# These pages settle only whether to break, turn or split a table. TeX fits the rest to the page that it finds.
# A float can always be scaled, so it is planned for one-inch margins; a table that breaks across pages cannot be.
_USUAL_PAGE = Page(width=43, height=59, sizes=("normal", "small", "footnote", "script"), letters=1.13, in_digits=True)
_NARROW_PAGE = replace(_USUAL_PAGE, width=35, height=47)
_AUTHORS_FLOAT = replace(_USUAL_PAGE, height=1e9, sizes=("normal", "small", "footnote"))
# Each package, with what in a fragment calls for it.
_PACKAGES = {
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
_NEEDS_T1 = ("\\k{", "\\k ", "\\guil", "{\\DH", "{\\dh", "{\\TH", "{\\th}", "{\\DJ", "{\\dj")


def _pieces(table: Table) -> list[Piece]:
    if not table.floats:
        # The author's own float decides the page, so the table stays in one piece.
        pieces = fitted(replace(table, landscape=False), _AUTHORS_FLOAT)
        return pieces if len(pieces) == 1 else [unfitted(table, in_digits=True)]
    pieces = fitted(table, _USUAL_PAGE)
    if any(piece.long for piece in pieces):
        pieces = fitted(table, _NARROW_PAGE)
    return [replace(piece, elastic=True) for piece in pieces]


def as_latex(table: Table, name: str, templates: Templates, warn: Warn) -> str:
    latex = templates.render("fragment.tex", pieces=_pieces(table), label=f"tab:{name}")
    packages = ", ".join(package for package, use in _PACKAGES.items() if use in latex)
    lines = ["% Made by regpress. Its preamble needs:", f"% \\usepackage{{{packages}}}"]
    if any(command in latex for command in _NEEDS_T1):
        lines.append("% \\usepackage[T1]{fontenc}")
    if warning := unset_characters(latex):
        warn(warning)
    return "\n".join([*lines, latex])
