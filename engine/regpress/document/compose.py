"""One parse of a document, and its HTML and LaTeX."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from regpress.document.attachments import attach_image, check_link, data_address, highlighted
from regpress.document.body import Body
from regpress.document.directives import Directives
from regpress.document.numbering import everything, number_elements, resolve_references
from regpress.document.results import Results
from regpress.document.schema import DocumentSpec, TitleBlock
from regpress.formats.formulas import check_formula
from regpress.formats.latex_text import unset_characters
from regpress.formats.page_fit import Page, fitted, unfitted
from regpress.formats.templates import Templates
from regpress.notices.faults import Faults
from regpress.notices.notice import Notice, Warn
from regpress.text.decoding import decode
from regpress.text.markup import Element, Shelf, inline

# The text block in inches, inside margins of one inch, and the size of the type in points.
_TEXT_BLOCKS = {"letter": (6.5, 9.0), "a4": (6.27, 9.69)}
_POINTS = 11
_SECTIONS_FOR_CONTENTS = 4
_LINES_KEPT_TOGETHER = 12


def _flow(block: Element) -> str:
    """How a block behaves at the foot of a printed page."""
    about = block.about
    if block.kind in ("table", "figure"):
        if any(piece.long or piece.landscape or not piece.last for piece in about.get("pieces", ())):
            return "barrier"
        return "float" if about["floats"] and about["number"] else "solid"
    if block.kind == "equation" or about.get("continued"):
        return "tied"
    if block.kind == "heading" and about["level"] > 1:
        return "heading"
    if block.kind in ("heading", "appendix", "page_break", "exercise", "solution"):
        return "barrier"
    return "solid" if block.kind == "box" or about.get("is_short") else "text"


@dataclass
class Document:
    spec: DocumentSpec
    heading: TitleBlock
    blocks: list[Element]
    references: list[Element] = field(default_factory=list)
    # The images that the .tex includes, by path.
    images: dict[str, bytes] = field(default_factory=dict)
    hid_a_solution: bool = False
    warnings: list[Notice] = field(default_factory=list)

    def _values(self, medium: str, params: Mapping[str, Any]) -> dict[str, Any]:
        """Prepares the elements for a medium (screen, print or latex), and gives the templates their variables."""
        spec, elements = self.spec, list(everything(self.blocks))
        width, height = (inches * 72 / _POINTS for inches in _TEXT_BLOCKS[spec.paper])
        boxed = {id(part) for e in elements if e.kind in ("box", "exercise", "solution", "item") for part in e.walk()}
        for element in elements:
            floats = spec.layout != "handout" and spec.body is not None and id(element) not in boxed
            element.about |= {"medium": medium, "floats": floats}
            if table := element.about.get("table"):
                page = Page(width - 2.5 * (id(element) in boxed), height, in_digits=medium == "latex")
                element.about["pieces"] = [unfitted(table)] if medium == "screen" else fitted(table, page)
        for block in self.blocks:
            block.about["flow"] = _flow(block)
        sections = [e for e in self.blocks if e.kind == "heading" and e.about["level"] <= 2]
        is_long = spec.layout == "handout" and len(sections) >= _SECTIONS_FOR_CONTENTS
        return {
            **vars(self.heading),
            **{name: getattr(spec, name) for name in ("layout", "paper", "abstract", "language")},
            "running_head": self.heading.title if spec.running_head is None else spec.running_head,
            "contents": sections if (is_long if spec.contents is None else spec.contents) else [],
            "body": self.blocks,
            "footnotes": [element for element in elements if element.kind == "footnote"],
            "references": self.references,
            "kinds": {element.kind for element in elements},
            "params": params,
            "medium": medium,
        }

    def html(self, templates: Templates, params: Mapping[str, Any], for_print: bool = False) -> str:
        return templates.render("document.html", **self._values("print" if for_print else "screen", params))

    def latex(self, templates: Templates, params: Mapping[str, Any], warn: Warn) -> str:
        latex = templates.render("document.tex", **self._values("latex", params))
        if warning := unset_characters(latex):
            warn(warning)
        return latex


def _everything_in_order(directives: Directives, results: Results) -> list[Element]:
    functions = directives.functions()
    for section, function in (("tables", "table"), ("figures", "figure")):
        for name in results.declared(section):
            functions[function](name)
    return directives.shelf.elements


def _complete(element: Element, document: Document, read: Callable[[str], bytes]) -> None:
    about = element.about
    check_formula(element)
    for part in (
        (part for own in inline(about["title"]) for part in own.walk()) if element.kind in ("box", "exercise") else ()
    ):
        check_formula(part)
    if picture := about.get("picture"):
        about |= {"caption": picture.caption, "alt": picture.description, "inches": picture.width}
        about["address"] = data_address(picture.files.get("svg", b""), "image/svg+xml")
    elif element.kind in ("figure", "image"):
        file, data = attach_image(element, read, _TEXT_BLOCKS[document.spec.paper][0])
        document.images[file] = data
    elif element.kind == "link":
        check_link(element)
    elif element.kind == "listing":
        about["lines"] = highlighted(element.text, about["info"].strip("{}. ").split(" ")[0].split(",")[0])
        about["is_short"] = len(about["lines"]) <= _LINES_KEPT_TOGETHER


def compose(spec: DocumentSpec, heading: TitleBlock, results: Results) -> Document:
    faults, shelf, document = Faults(), Shelf(), Document(spec, heading, [])
    directives, body = Directives(results, shelf, faults), Body(spec.body or "", results.read, faults)
    with faults.catching(spec.body):
        if spec.body is None:
            document.blocks = _everything_in_order(directives, results)
        else:
            from regpress.document.blocks import parse_body

            document.blocks, document.warnings = parse_body(*body.run(results.names() | directives.functions()), shelf)
    document.hid_a_solution, is_whole = directives.hid_a_solution, not faults.failed
    if spec.bibliography:
        from regpress.document.citations import Bibliography

        with faults.catching(spec.bibliography):
            bibliography = Bibliography(decode(results.read(spec.bibliography)), spec.bibliography)
            document.references = bibliography.cite(document.blocks)
    labelled = number_elements(document.blocks, spec.numbered_sections, faults)
    declared = [
        f"{short}:{name}"
        for short, section in (("tab", "tables"), ("fig", "figures"))
        for name in results.declared(section)
    ]
    # A table that failed is not placed, and a reference to it is no second mistake.
    resolve_references(
        document.blocks, labelled if is_whole else dict.fromkeys(declared, _UNKNOWN) | labelled, declared, faults
    )
    for element in everything([*document.blocks, *document.references]):
        with faults.catching(element):
            _complete(element, document, lambda path: results.read(body.beside(path)))
    faults.check()
    return document


_UNKNOWN = Element("table", about={"noun": "", "number": "", "anchor": ""})
