"""From Markdown to the blocks of a document."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from mdit_py_plugins.footnote import footnote_plugin

from regpress.document.macros import Macros, as_formulas, write_out
from regpress.document.pandoc import pandoc_plugin
from regpress.document.unread import refuse_front_matter, unread_markup
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Place
from regpress.tables.table import Block, Cell, Row, Table
from regpress.text.inline import Text
from regpress.text.markup import Element, Parsed, Shelf, elements_of, parser, shelve_math, words

_STANDING_ALONE = ("table", "figure", "equation", "listing", "appendix", "page_break", "open", "close")
_ATTRIBUTES = re.compile(r"\s*\{((?:\s*(?:#[\w:-]+|-|\.unnumbered|width=\d+%))+)\s*\}\s*$")
_NUMBER = re.compile(r"[(\[]?[-−]?(\d[\d,]*\.?\d*|\.\d+)[)\]%]?")


def _take_attributes(elements: list[Element]) -> dict[str, object]:
    """Remove a trailing `{#label}`, `{-}` or `{width=50%}` and say what it held."""
    found = _ATTRIBUTES.search(elements[-1].text) if elements and elements[-1].kind == "text" else None
    if not found:
        return {"label": None, "numbered": True, "width": None}
    elements[-1].text = elements[-1].text[: found.start()]
    label, width = re.search(r"#([\w:-]+)", found[1]), re.search(r"width=(\d+)", found[1])
    numbered = not {"-", ".unnumbered"} & set(found[1].split())
    return {"label": label and label[1], "numbered": numbered, "width": width and min(int(width[1]), 100) / 100}


def _trimmed(elements: list[Element]) -> list[Element]:
    if elements and elements[0].kind == "text":
        elements[0].text = elements[0].text.lstrip()
    return [element for element in elements if element.kind != "text" or element.text]


def _paragraph(paragraph: Element) -> list[Element]:
    """A table or an equation in the middle of a paragraph divides it."""
    inside = paragraph.children
    if inside and inside[0].kind == "image" and not _ATTRIBUTES.sub("", words(inside[1:])).strip() and len(inside) < 3:
        about = inside[0].about | _take_attributes(inside) | {"numbered": bool(inside[0].children)}
        return [replace(inside[0], kind="figure", about=about)]
    blocks: list[Element] = []
    for element in inside:
        if element.kind in _STANDING_ALONE:
            blocks.append(element)
        elif blocks and blocks[-1].kind == "paragraph":
            blocks[-1].children.append(element)
        elif _trimmed([element]):
            blocks.append(replace(paragraph, children=[element], about=paragraph.about | {"continued": bool(blocks)}))
    return blocks


def _pipe_table(grid: Element) -> Element:
    notes: list[Text] = []

    def cell(box: Element, is_head: bool) -> Cell:
        for mark in [part for part in box.walk() if part.kind == "footnote"]:
            letter = ascii_lowercase[len(notes) % 26]
            notes.append(Parsed.of([Element("superscript", letter), *mark.children]))
            mark.kind, mark.text, mark.children = "superscript", letter, []
        side, text = str(box.about.get("style", "")).partition(":")[2], words(box.children)
        if (
            side in ("", "right")
            and not is_head
            and _NUMBER.fullmatch(text)
            and all(e.kind == "text" for e in box.children)
        ):
            return Cell(number=text.replace("−", "-"), align="decimal")
        return Cell(
            Parsed.of(box.children), align="center" if side == "center" else "right" if side == "right" else "left"
        )

    rows: list[Row] = [
        tuple(cell(box, box.kind == "th") for box in row.children) for row in grid.walk() if row.kind == "tr"
    ]
    numeric = [all(cell.number or not cell for cell in column[1:]) and len(column) > 1 for column in zip(*rows)]

    def settled(own: Cell, is_numeric: bool) -> Cell:
        if is_numeric:
            return own if own.number else replace(own, align="center")
        return Cell(Text.literal(own.number.replace("-", "−")), align="left") if own.number else own

    head, *body = (tuple(map(settled, row, numeric)) for row in rows)
    table = Table((head,), tuple(Block((row,)) for row in body), notes=tuple(notes))
    return Element("table", about={"table": table, "label": None, "numbered": False}, place=grid.place)


def _captioned(table: Element, paragraph: Element) -> bool:
    """Pandoc's convention: a paragraph that starts with `Table:` is the caption of the pipe table before it."""
    first = paragraph.children[0]
    if table.kind != "table" or table.about["numbered"] or not (start := re.match(r"(Table)?: ", first.text)):
        return False
    first.text = first.text[start.end() :]
    table.about |= _take_attributes(paragraph.children)
    table.about["table"] = replace(table.about["table"], caption=Parsed.of(paragraph.children))
    return True


def _arranged(elements: Sequence[Element]) -> list[Element]:
    stack = [Element("")]
    for element in (part for own in elements for part in (_paragraph(own) if own.kind == "paragraph" else [own])):
        siblings = stack[-1].children
        if element.kind == "open":
            siblings.append(replace(element, kind=element.text, text="", children=[]))
            stack.append(siblings[-1])
        elif element.kind == "close" and len(stack) > 1:
            stack.pop()
        elif element.kind == "close":
            raise Fault(
                "block_ends_in_list",
                "this block ends inside a list or a quotation that it did not start in; check the indentation",
                at=element,
            )
        elif element.kind == "table" and "table" not in element.about:
            siblings.append(_pipe_table(element))
        elif not (element.kind == "paragraph" and siblings and _captioned(siblings[-1], element)):
            if element.kind == "heading":
                element.about |= _take_attributes(element.children) | {"level": int(element.about["tag"][1])}
            elif element.kind in ("bullet_list", "ordered_list", "item", "quotation"):
                element.children = _arranged(element.children)
            siblings.append(element)
    return stack[0].children


def _merge_texts(element: Element) -> None:
    merged: list[Element] = []
    for child in element.children:
        _merge_texts(child)
        if merged and child.kind == merged[-1].kind == "text":
            merged[-1].text += child.text
        else:
            merged.append(child)
    element.children = merged


def _attach_footnotes(root: Element) -> None:
    ending = [block for block in root.children if block.kind == "footnote_block"]
    notes = {note.about["id"]: note for block in ending for note in block.children}
    root.children = [block for block in root.children if block.kind != "footnote_block"]
    for mark in [element for element in root.walk() if element.kind == "footnote_ref"]:
        parts = [part for block in notes[mark.about["id"]].children for part in (*block.children, Element("text", " "))]
        mark.kind, mark.children = "footnote", [part for part in parts[:-1] if not part.kind.startswith("footnote")]
    for block in root.walk():
        for text in (child for child in block.children if child.kind == "text"):
            # One that is not in the Markdown as it stands came from data, and is literal.
            for name in (name for name in re.findall(r"\[\^[\w-]+\]", text.text) if name in root.text):
                raise Fault(
                    "footnote_without_text",
                    "the footnote {name:quoted} has no text; add a line that starts with {name}:",
                    name=name,
                    at=block,
                )


def parse_body(markdown: str, places: list[Place | None], shelf: Shelf) -> tuple[list[Element], list[Notice]]:
    """The blocks, and warnings."""
    refuse_front_matter(markdown, places)
    source, places = shelve_math(as_formulas(markdown), shelf, places)
    macros: Macros = {}
    for formula in (element for element in shelf.elements if "written" in element.about):
        with blame(formula):
            write_out(formula, macros)
    tokens = parser(typeset=True).use(footnote_plugin).use(pandoc_plugin).parse(source)
    root = Element("", source, elements_of(tokens, shelf, places, typeset=True))
    _merge_texts(root)
    _attach_footnotes(root)
    warnings = list(unread_markup(root))
    return _arranged(root.children), warnings
