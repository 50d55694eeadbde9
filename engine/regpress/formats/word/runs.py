"""Inline text as Word's runs, with its links, pictures, footnotes and cross-references."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from regpress.document import nodes
from regpress.document.formulas import as_spans
from regpress.formats.word.equations import equation
from regpress.formats.word.package import Package, Relationships
from regpress.formats.word.styles import Styles
from regpress.formats.word.xml import NAMESPACES, Element, element, flag, w
from regpress.notices.faults import blame
from regpress.text import nodes as inline_nodes
from regpress.text.catalogue import word
from regpress.text.inline import Text
from regpress.text.markup import inline
from regpress.text.nodes import Node

_EMUS_IN_AN_INCH = 914_400
_INLINE_IMAGE_INCHES = 0.18
_wp = partial(element, "wp")
_a = partial(element, "a")
_pic = partial(element, "pic")


@dataclass(frozen=True, kw_only=True)
class RunFormat:
    """The formatting that a run has beyond its paragraph's style."""

    style: str | None = None
    is_bold: bool = False
    is_italic: bool = False
    is_struck: bool = False
    color: str | None = None
    points: float | None = None
    # superscript or subscript.
    script: str | None = None


PLAIN = RunFormat()


@dataclass
class SharedParts:
    """The parts and counters that the body, the footnotes, the headers and the footers share."""

    package: Package
    styles: Styles
    footnotes: list[Element] = field(default_factory=list)
    footnote_links: Relationships = field(default_factory=Relationships)
    bookmarks: dict[str, int] = field(default_factory=dict)
    # The anchors of headings that Word numbers itself.
    counted_headings: set[str] = field(default_factory=set)
    picture_numbers: "count[int]" = field(default_factory=lambda: count(1))


class RunWriter:
    """Writes the inline text of one part, to which `relationships` belong."""

    def __init__(self, shared: SharedParts, relationships: Relationships) -> None:
        self.shared = shared
        self.relationships = relationships

    def _properties(self, font: RunFormat) -> Element | None:
        if font == PLAIN:
            return None
        return w(
            "rPr",
            w("rStyle", val=self.shared.styles[font.style]) if font.style else None,
            flag("b", font.is_bold),
            flag("i", font.is_italic),
            flag("strike", font.is_struck),
            w("color", val=font.color) if font.color else None,
            w("sz", val=round(2 * font.points)) if font.points else None,
            w("vertAlign", val=font.script) if font.script else None,
        )

    def run(self, content: str | Element, font: RunFormat = PLAIN) -> Element:
        if isinstance(content, str):
            content = w("t", content.replace("\n", " "))
        return w("r", self._properties(font), content)

    def paragraph(self, style: str, content: Iterable[Element] = (), *properties: Element | None) -> Element:
        return w("p", w("pPr", w("pStyle", val=self.shared.styles[style]), properties), content)

    def field(self, instruction: str, shown: str, font: RunFormat = PLAIN) -> list[Element]:
        """Return a field: text that Word can work out again, such as a number that moves when a table is added."""
        begin, separate, end = (self.run(w("fldChar", fldCharType=kind), font) for kind in ("begin", "separate", "end"))
        return [begin, self.run(w("instrText", f" {instruction} "), font), separate, self.run(shown, font), end]

    def bookmark_name(self, anchor: str) -> str:
        """Return the name of an anchor's bookmark.

        Word's names are short, and one that starts with an underscore is hidden.
        """
        return f"_Ref{self.shared.bookmarks.setdefault(anchor, len(self.shared.bookmarks) + 1)}"

    def bookmarked(self, anchor: str, content: Iterable[Element]) -> list[Element]:
        if not anchor:
            return list(content)
        name = self.bookmark_name(anchor)
        identifier = self.shared.bookmarks[anchor]
        return [w("bookmarkStart", id=identifier, name=name), *content, w("bookmarkEnd", id=identifier)]

    def number(self, target: nodes.Referable, font: RunFormat = PLAIN) -> list[Element]:
        """Return a target's number, as a sequence that Word continues. S1 and A1 are sequences of their own."""
        parts = re.fullmatch(r"([A-Z]?)(\.?)(\d+)", target.number)
        if parts is None:
            return self.bookmarked(target.anchor, [self.run(target.number, font)])
        letter, dot, digits = parts.groups()
        sequence = re.sub(r"\W", "", target.noun or target.kind) + (f"_{letter}" if letter else "")
        prefix = [self.run(letter + dot, font)] if letter else []
        # A simple field keeps its instruction out of the text, so a search of the file finds "Table 1".
        counter = w("fldSimple", self.run(digits, font), instr=rf" SEQ {sequence} \* ARABIC ")
        return self.bookmarked(target.anchor, [*prefix, counter])

    def picture(self, image: nodes.Image, widest_inches: float, tallest_inches: float) -> list[Element]:
        from PIL import Image

        extension = next((extension for extension in ("png", "jpg") if extension in image.files), None)
        if extension is None:
            # A check draws no figure.
            return []
        data = image.files[extension]
        across, down = Image.open(io.BytesIO(data)).size
        inches = min(image.inches, widest_inches, tallest_inches * across / down)
        size = {"cx": round(inches * _EMUS_IN_AN_INCH), "cy": round(inches * down / across * _EMUS_IN_AN_INCH)}
        link = self.relationships.add("image", self.shared.package.add_image(data, extension))
        number = next(self.shared.picture_numbers)
        names = {"id": number, "name": f"Picture {number}", "descr": image.alt}
        picture = _pic(
            "pic",
            _pic("nvPicPr", _pic("cNvPr", **names), _pic("cNvPicPr")),
            _pic("blipFill", _a("blip", r_embed=link), _a("stretch", _a("fillRect"))),
            _pic("spPr", _a("xfrm", _a("off", x=0, y=0), _a("ext", **size)), _a("prstGeom", prst="rect")),
        )
        graphic = _a("graphic", _a("graphicData", picture, uri=NAMESPACES["pic"]))
        return [self.run(w("drawing", _wp("inline", _wp("extent", **size), _wp("docPr", **names), graphic)))]

    def of_text(self, text: Text, font: RunFormat = PLAIN) -> list[Element]:
        return self.of_nodes(inline(text), font)

    def of_nodes(self, children: Iterable[Node], font: RunFormat = PLAIN) -> list[Element]:
        return [run for child in children for run in self._node(child, font)]

    def _node(self, node: Node, font: RunFormat) -> list[Element]:
        match node:
            case inline_nodes.Emphasis():
                return self.of_nodes(node.children, replace(font, is_italic=not font.is_italic))
            case inline_nodes.Strong():
                return self.of_nodes(node.children, replace(font, is_bold=True))
            case inline_nodes.Struck():
                return self.of_nodes(node.children, replace(font, is_struck=True))
            case inline_nodes.Code():
                return [self.run(node.text, replace(font, style="Verbatim Char"))]
            case inline_nodes.Superscript():
                return [self.run(node.text, replace(font, script="superscript"))]
            case inline_nodes.LineBreak():
                return [self.run(w("br"))]
            case nodes.Equation() if node.number:
                number = [self.run("\u00a0(", font), *self.number(node, font), self.run(")", font)]
                return [*self._formula(node.text, node, font), *number]
            case inline_nodes.Math() | nodes.Equation():
                return self._formula(node.text, node, font)
            case inline_nodes.Link():
                return self._link(node, font)
            case nodes.Citation():
                return [w("hyperlink", self.run(node.text, font), anchor=self.bookmark_name(node.anchor))]
            case nodes.CrossReference():
                return self._reference(node, font)
            case nodes.Footnote():
                return self._footnote(node)
            case nodes.Image():
                return self.picture(node, widest_inches=node.inches, tallest_inches=_INLINE_IMAGE_INCHES)
            case inline_nodes.Leaf():
                return [self.run(node.text, font)]
        return self.of_nodes(node.children, font)

    def _formula(self, tex: str, node: Node, font: RunFormat) -> list[Element]:
        """Return the elements of a formula within a line.

        In a table, whose runs have a size, something as simple as R² is set in the table's own type.
        """
        spans = as_spans(tex) if font.points else None
        if spans is None:
            with blame(node):
                return [equation(tex, is_display=False)]
        scripts = {"^": "superscript", "_": "subscript", "": None}
        return [
            self.run(span.text, replace(font, is_italic=span.italic, script=scripts[span.script])) for span in spans
        ]

    def _link(self, link: inline_nodes.Link, font: RunFormat) -> list[Element]:
        # Word's links do not nest.
        inside = self.of_nodes(link.children, replace(font, style="Hyperlink"))
        runs = [run for part in inside for run in (part if part.tag.endswith("}hyperlink") else [part])]
        if link.href.startswith("#"):
            return [w("hyperlink", runs, anchor=self.bookmark_name(link.href[1:]))]
        return [w("hyperlink", runs, r_id=self.relationships.add("hyperlink", link.href))]

    def _reference(self, reference: nodes.CrossReference, font: RunFormat) -> list[Element]:
        name = self.bookmark_name(reference.anchor)
        if not reference.number:
            return [w("hyperlink", self.run(word("document.quoted", title=reference.title), font), anchor=name)]
        # \r asks for the number that Word gave the paragraph, and \h makes a link.
        switches = r"\r \h" if reference.anchor in self.shared.counted_headings else r"\h \* MERGEFORMAT"
        number = self.field(f"REF {name} {switches}", reference.number, font)
        if reference.target_kind == "equation":
            return [self.run(f"{reference.noun}\u00a0(", font), *number, self.run(")", font)]
        return [self.run(f"{reference.noun}\u00a0", font), *number]

    def _footnote(self, note: nodes.Footnote) -> list[Element]:
        mark = RunFormat(style="footnote reference")
        if note.is_repeat:
            return self.field(rf"NOTEREF {self.bookmark_name(note.anchor)} \f \h", note.number, mark)
        inside = RunWriter(self.shared, self.shared.footnote_links)
        content = [inside.run(w("footnoteRef"), mark), inside.run(" "), *inside.of_nodes(note.children)]
        identifier = len(self.shared.footnotes) + 1
        self.shared.footnotes.append(w("footnote", inside.paragraph("footnote text", content), id=identifier))
        return self.bookmarked(note.anchor, [self.run(w("footnoteReference", id=identifier), mark)])
