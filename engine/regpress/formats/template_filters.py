"""The filters that the templates of every format can use.

What only a document needs is imported where it is used, so that a table alone starts quickly.
"""

import re
from collections.abc import Callable
from typing import Any

import jinja2
from markupsafe import Markup

from regpress.document import formulas
from regpress.document.addresses import image_address
from regpress.formats import latex_text
from regpress.formats.cells import marked_text, raised, with_minus_signs
from regpress.formats.copied_text import script_runs
from regpress.formats.html_tables import TableLayout, in_cell, unseen_label, with_hyphens_as_minus
from regpress.formats.latex_numbers import tex_aligned, tex_centred, tex_number, tex_stars
from regpress.formats.mathml import as_mathml
from regpress.tables.table import placed
from regpress.text.inline import Text
from regpress.text.markup import label_lines, plain, with_breaks, words
from regpress.text.nodes import Link, Math, Node, Nodes, Plain, rewritten, walk
from regpress.text.widths import extent, line_extents

# In ems: a formula within a line cannot wrap, and one wider than this may not fit a phone.
_WIDE_FORMULA = 14


def _plain(text: Text | Nodes) -> str:
    return plain(text) if isinstance(text, Text) else words(text)


def _unlinked(nodes: Nodes) -> Nodes:
    """Return a heading's words for the table of contents, where they are a link themselves."""
    from regpress.document.nodes import Citation, CrossReference, Footnote

    def change(node: Node) -> Node | Nodes:
        match node:
            case Footnote():
                return ()
            case Link():
                return _unlinked(node.children)
            case Citation():
                return Plain(node.text)
            case CrossReference():
                return Plain(f"{node.noun}\u00a0{node.number}" if node.number else node.title)
        return node

    return rewritten(nodes, change)


def _holds_footnote(node: Node) -> bool:
    return any(part.kind == "footnote" for part in walk([node]))


def _holds_wide_formula(node: Node) -> bool:
    texts = (part.text for part in walk(node.children) if isinstance(part, Math))
    return any(formulas.as_spans(tex) is None and formulas.drawn(tex).width > _WIDE_FORMULA for tex in texts)


@jinja2.pass_environment
def _address(environment: Any, image: Any) -> str:
    return image_address(image, environment.globals.get("medium", "screen"))


def _flow(block: Node) -> str:
    from regpress.formats.layout import flow

    return flow(block)


def _em(length: float) -> str:
    return f"{length:.2f}".rstrip("0").rstrip(".") + "em"


FILTERS: dict[str, Callable[..., Any]] = {
    "plain": _plain,
    "unlinked": _unlinked,
    "holds_footnote": _holds_footnote,
    "holds_wide_formula": _holds_wide_formula,
    "placed": lambda row: list(placed(row)),
    "width": lambda text: extent(text)[1],
    "label_width": lambda text: max(line.whole for line in line_extents(text)),
    "marked_text": marked_text,
    "raised": raised,
    "label_lines": label_lines,
    "label": lambda text: with_breaks(label_lines(text)),
    "unseen_label": unseen_label,
    "em": _em,
    "minus": with_minus_signs,
    "address": _address,
    "flow": _flow,
    "hyphens_as_minus": with_hyphens_as_minus,
    "in_cell": in_cell,
    "table_layout": TableLayout,
    "mathml": as_mathml,
    "spans": formulas.as_spans,
    "script_runs": script_runs,
    "drawn": formulas.drawn,
    "tex_pdf_string": lambda text: Markup(latex_text.pdf_string(text)),
    "tex_math": lambda tex: Markup(latex_text.math(tex)),
    "tex_number": lambda number, decimal: Markup(tex_number(number, decimal)),
    "tex_aligned": lambda cell, table: Markup(tex_aligned(cell, table)),
    "tex_centred": lambda cell: Markup(tex_centred(cell)),
    "tex_stars": lambda symbol: Markup(tex_stars(symbol)),
    "tex_spaced": lambda text: Markup("\\ ".join(map(latex_text.escape, text.split(" ")))),
    "tex_address": lambda address: Markup(re.sub(r"([%#&])", r"\\\1", address)),
}
