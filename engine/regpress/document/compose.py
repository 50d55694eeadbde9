"""Builds the tree of a spec's `document`: runs the body, parses it, then cites, numbers and resolves references."""

from contextlib import suppress
from dataclasses import replace

from regpress.document.attachments import Images
from regpress.document.body import Body, Markdown
from regpress.document.cross_references import PREFIXES, with_references_resolved
from regpress.document.directives import Directives, placed_in_key
from regpress.document.document import TEXT_BLOCKS, Document
from regpress.document.exercises import points_in_words
from regpress.document.formulas import check_formulas
from regpress.document.logo import logo
from regpress.document.numbering import numbered
from regpress.document.results import DocumentResults
from regpress.document.schema import DocumentSpec, TitleBlock
from regpress.notices.faults import Fault, Faults
from regpress.spec.audience import Audience
from regpress.text.catalogue import word


def _with_every_exhibit(document: Document, results: DocumentResults, faults: Faults) -> Document:
    directives = Directives(results, faults)
    functions = directives.functions()
    for name in results.showable("tables", directives.warnings.append):
        functions["table"](name)
    for name in results.showable("figures", directives.warnings.append):
        functions["figure"](name)
    return replace(document, blocks=tuple(directives.placeholders.nodes), warnings=tuple(directives.warnings))


def _run(body: Body, results: DocumentResults, faults: Faults) -> tuple[Markdown, Directives]:
    """Run the body, and return its Markdown and the directives that it called.

    `total_points` may be read above the exercises, so a body that reads it is run again once they are added up.
    """

    def run(total_points: float) -> tuple[Markdown, Directives]:
        directives = Directives(results, faults)
        names = {**results.names(), **directives.functions(), "total_points": total_points}
        return body.run(names, faults, is_apa=results.is_apa), directives

    # The first guess is one that a body can divide by.
    markdown, directives = run(total_points=1)
    if body.reads_total_points:
        return run(directives.total_points)
    return markdown, directives


def has_solutions(path: str, results: DocumentResults) -> bool:
    """Return whether a body or a file that it includes has a solution, even in a branch that this entry skips.

    A body that computes the name of a file is run to find that file, and its text is discarded.
    """
    body = Body(path, results.read)
    if not body.parse() and not body.has_solution:
        with suppress(Fault):  # Composing the document reports it.
            _run(body, results, Faults())
    return body.has_solution


def _with_body(document: Document, body: Body, results: DocumentResults, faults: Faults) -> Document:
    from regpress.document.blocks import BodyReader

    read_citations = None
    if document.spec.bibliography:
        from regpress.document.citations import with_citations

        read_citations = with_citations

    markdown, directives = _run(body, results, faults)
    directives.placeholders.change(markdown.only_in_key, placed_in_key)
    text_inches, _ = TEXT_BLOCKS[document.spec.paper]
    images = Images(lambda path: results.read(body.beside(path)), text_inches)
    reader = BodyReader(directives.placeholders, images, faults, read_citations)
    blocks, warnings = reader.read(markdown.text, markdown.places)
    total = ""
    if directives.total_points and not body.reads_total_points:
        total = word("document.total_points", points=points_in_words(directives.total_points))
    return replace(
        document,
        blocks=blocks,
        images=images.files,
        total_points=total,
        warnings=(*directives.warnings, *warnings),
    )


def _with_references(document: Document, results: DocumentResults) -> Document:
    from regpress.document.citations import cite

    blocks, references = cite(document.blocks, document.spec, results)
    return replace(document, blocks=blocks, references=references)


def _with_logo(document: Document, path: str, data: bytes) -> Document:
    image = logo(path, data)
    if "svg" in image.files:
        return replace(document, logo=image)
    return replace(document, logo=image, images={**document.images, image.file: data})


def compose(spec: DocumentSpec, heading: TitleBlock, results: DocumentResults) -> Document:
    """Return the finished document, or raise one fault with all of its mistakes."""
    faults = Faults()
    is_key = results.audience is Audience.INSTRUCTOR
    document = Document(
        spec=spec, heading=heading, params=results.params, theme=results.theme, blocks=(), is_key=is_key
    )
    with faults.catching(spec.body):
        if spec.body is None:
            document = _with_every_exhibit(document, results, faults)
        else:
            document = _with_body(document, Body(spec.body, results.read), results, faults)
    if logo_path := document.theme.logo:
        with faults.catching(logo_path):
            document = _with_logo(document, logo_path, results.read(logo_path))
    if spec.reference_docx:
        with faults.catching(spec.reference_docx):
            document = replace(document, reference_docx=results.read(spec.reference_docx))
    if spec.bibliography:
        with faults.catching(spec.bibliography):
            document = _with_references(document, results)
    declared = [prefix + name for section, prefix in PREFIXES.items() for name in results.declared(section)]
    blocks = with_references_resolved(numbered(document.blocks, spec), declared, faults)
    with faults.catching():
        check_formulas([*blocks, *document.references])
    faults.check()
    return replace(document, blocks=blocks)
