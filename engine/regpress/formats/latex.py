"""A document as a .tex file."""

from dataclasses import replace
from typing import NamedTuple

from regpress.document.addresses import image_address
from regpress.document.document import Document
from regpress.document.logo import svg_shape
from regpress.document.nodes import Block, Exhibit, Heading, Image
from regpress.formats.latex_text import unset_characters
from regpress.formats.layout import holds_fixed_exhibit, on_pages, text_block
from regpress.formats.pdf import render_pdf
from regpress.formats.templates import Templates
from regpress.formats.variables import document_variables
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.text.language import Language, current_language
from regpress.text.nodes import Node, Nodes, walk

# The compiler picks a theme's font, so tables' text is planned for one this much wider than Times.
_OTHER_FONT = 1.2
_BABEL_NAMES = {"es": "spanish", "de": "ngerman", "fr": "french", "pt": "portuguese"}


class _Babel(NamedTuple):
    """A language as babel's own .ini file has it, which unlike its .ldf file changes no character's meaning."""

    code: str
    name: str
    # The first of these patterns that is installed is used. English ones would break other words in wrong places.
    patterns: str


def _babel(language: Language) -> _Babel | None:
    """Return babel's settings for the language, or None for the English that LaTeX has without babel."""
    if language.tag == "en-GB":
        return _Babel("en-GB", "british", "british english")
    if language.code == "en":
        return None
    name = _BABEL_NAMES.get(language.code)
    return _Babel(language.code, name or "readers", f"{name} nohyphenation" if name else "")


class FloatBarrier(Block):
    """The point by which every earlier float must have been printed."""

    kind = "float_barrier"


def _with_float_barriers(blocks: Nodes) -> Nodes:
    """Return the blocks with a barrier before each fixed table or figure that could overtake a float.

    LaTeX keeps floats in order among themselves, but lets a table or figure that stays in place overtake them.
    """
    result: list[Node] = []
    may_be_waiting = False
    for block in blocks:
        if may_be_waiting and holds_fixed_exhibit(block):
            # The barrier may end the page, so it goes above the block's headings.
            position = len(result)
            while isinstance(result[position - 1], Heading):
                position -= 1
            result.insert(position, FloatBarrier())
            may_be_waiting = False
        result.append(block)
        may_be_waiting |= any(isinstance(node, Exhibit) and node.floats for node in walk([block]))
    return tuple(result)


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    page = replace(text_block(document), in_digits=True)
    if document.theme.font not in (None, "serif"):
        page = replace(page, letters=_OTHER_FONT)
    variables = document_variables(document, _with_float_barriers(on_pages(document.blocks, page)))
    babel = _babel(current_language())
    latex = templates.render("document.tex", babel=babel, **variables)
    if warning := unset_characters(latex):
        warn(warning)
    return latex.encode()


def _svg_as_pdf(image: Image) -> bytes:
    height = image.inches / svg_shape(image.files["svg"], image.file)
    rendered = render_pdf(
        f'<html lang="en"><style>@page {{ size: {image.inches:.4f}in {height:.4f}in; margin: 0 }}</style>'
        f'<img alt="logo" style="position: fixed; top: 0; left: 0; width: 100%" src="{image_address(image)}">'
    )
    if rendered.data is None:
        raise Fault("logo_needs_pango", "without Pango, the .tex cannot show a logo in SVG; save the logo as a PNG")
    return rendered.data


def linked_files(document: Document) -> dict[str, bytes]:
    """Return the author's images and the logo. Drawn figures are published as plots."""
    files = dict(document.images)
    if document.logo and "svg" in document.logo.files:
        files[document.logo.file] = _svg_as_pdf(document.logo)
    return files
