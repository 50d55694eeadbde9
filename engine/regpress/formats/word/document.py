"""A whole document as a Word file: its title block, its headers and footers, and its sections."""

from collections.abc import Sequence
from itertools import groupby

from regpress.document.document import Document
from regpress.document.nodes import Footnote
from regpress.formats.layout import FittedTable, on_pages
from regpress.formats.look import ThemeLook
from regpress.formats.templates import Templates
from regpress.formats.word.blocks import BlockContext, BlockWriter
from regpress.formats.word.numbering import Numbering, numbered_as
from regpress.formats.word.package import Package, Relationships
from regpress.formats.word.pages import PAPERS, PageSetup
from regpress.formats.word.reference import read_reference
from regpress.formats.word.runs import RunFormat, RunWriter, SharedParts
from regpress.formats.word.settings import footnotes, settings
from regpress.formats.word.styles import Styles
from regpress.formats.word.xml import Element, serialised, w
from regpress.notices.faults import blame
from regpress.notices.notice import Notice, Warn
from regpress.text.catalogue import word
from regpress.text.inline import Text, joined
from regpress.text.markup import plain, words
from regpress.text.nodes import Node, rewritten


def _title_block(document: Document, blocks: BlockWriter, warn: Warn) -> list[Element]:
    runs = blocks.runs
    heading = document.heading
    elements = []
    if document.logo and "svg" in document.logo.files:
        warn(Notice("word_logo_svg", "the Word file has no logo, as it is in SVG; save the logo as a PNG"))
    elif document.logo:
        elements.append(runs.paragraph("Date", runs.picture(document.logo, widest_inches=3, tallest_inches=1)))
    lines = (
        ("Title", heading.title),
        ("Subtitle", heading.subtitle),
        ("Author", joined("\u2003\u2003", heading.author)),
        ("Date", heading.date),
        ("Date", Text.literal(document.total_points)),
    )
    elements += [runs.paragraph(style, runs.of_text(text)) for style, text in lines if text]
    if document.spec.abstract:
        elements.append(runs.paragraph("Abstract Title", [runs.run(word("document.abstract"))]))
        elements.append(runs.paragraph("Abstract", runs.of_text(document.spec.abstract)))
    return [*elements, blocks.gap(10)] if elements else []


def _contents(document: Document, runs: RunWriter) -> list[Element]:
    """Return Word's own table of contents, made of links. Only Word can know the pages, so the entries have none."""
    if not document.contents:
        return []
    entries = []
    for heading in document.contents:
        title = words(rewritten(heading.children, lambda node: () if isinstance(node, Footnote) else node))
        text = f"{heading.number}\u2003{title}" if heading.number else title
        entries.append([w("hyperlink", runs.run(text), anchor=runs.bookmark_name(heading.anchor))])
    *opening, _, closing = runs.field(r'TOC \o "1-2" \h \n', "")
    entries[0] = opening + entries[0]
    entries[-1].append(closing)
    paragraphs = [runs.paragraph(f"toc {heading.level}", entry) for heading, entry in zip(document.contents, entries)]
    title = runs.paragraph("TOC Heading", [runs.run(word("document.contents"))])
    return [title, *paragraphs, runs.paragraph("Compact")]


def _add_headers_and_footers(document: Document, shared: SharedParts, page: PageSetup) -> list[Element]:
    """Add the headers and footers of the first page and of the others, and return the references to them."""
    references = []
    for kind, tag in (("header", "hdr"), ("footer", "ftr")):
        for pages in ("default", "first"):
            runs = RunWriter(shared, Relationships())
            if kind == "footer":
                left = runs.of_text(document.theme.footer)
                right = runs.field("PAGE", "1")
            else:
                left = runs.of_text(document.running_head) if pages == "default" else []
                right = [runs.run(word("document.answer_key"), RunFormat(style="Key Mark"))] if document.is_key else []
            # A reference file's style may have stops of its own, such as one in the centre.
            stops = [
                w("tab", val="clear", pos=stop) for stop in shared.styles.tab_stops(kind) if stop != page.text_width
            ]
            tabs = w("tabs", stops, w("tab", val="right", pos=page.text_width))
            paragraph = runs.paragraph(kind, [*left, runs.run(w("tab")), *right], tabs)
            link = shared.package.add_part(f"{kind}-{pages}", kind, serialised(w(tag, paragraph)), runs.relationships)
            references.append(w(f"{kind}Reference", type=pages, r_id=link))
    return references


def _is_landscape(block: Node) -> bool:
    return isinstance(block, FittedTable) and block.pieces[0].landscape


def _sections(
    front: list[Element],
    body: Sequence[Node],
    back: list[Element],
    blocks: BlockWriter,
    headers_and_footers: list[Element],
) -> list[Element]:
    """Return the document's elements, divided into sections.

    A wide table has a section of its own, with the page turned. A section's settings stand at its end.
    """
    upright = blocks.page
    sections: list[tuple[PageSetup, list[Element]]] = [(upright, front)]
    for is_landscape, group in groupby(body, _is_landscape):
        page = upright.turned() if is_landscape else upright
        if page != sections[-1][0]:
            sections.append((page, []))
        sections[-1][1].extend(blocks.write(group, BlockContext(width=page.text_width)))
    if sections[-1][0] != upright:
        sections.append((upright, []))
    sections[-1][1].extend(back)
    sections = [section for section in sections if section[1]] or [(upright, [blocks.gap(1)])]
    elements = []
    for index, (page, content) in enumerate(sections):
        section = page.section(headers_and_footers, has_title_page=True) if index == 0 else page.section()
        elements += [*content, section if index == len(sections) - 1 else blocks.gap(1, last=section)]
    return elements


def _references(document: Document, blocks: BlockWriter) -> list[Element]:
    if not document.references:
        return []
    title = blocks.runs.paragraph("heading 1", [blocks.runs.run(word("document.references"))], numbered_as(0))
    return [title, *blocks.write(document.references, BlockContext(width=blocks.page.text_width))]


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    spec = document.spec
    with blame(spec.reference_docx):
        reference = read_reference(document.reference_docx) if spec.reference_docx else None
    look = ThemeLook.of(document.theme)
    page = (reference.page if reference else None) or PAPERS[spec.paper]
    styles = Styles(spec.layout, look, str(spec.language), reference.styles if reference else None)
    numbering = Numbering(reference.numbering if reference else None)
    package = Package()
    shared = SharedParts(package, styles)
    blocks = BlockWriter(RunWriter(shared, package.relationships), numbering, page, look.rules[1:] or "000000")
    body = on_pages(document.blocks, page.for_tables(in_times=styles.is_in_times))
    blocks.count_headings(body)

    front = [*_title_block(document, blocks, warn), *_contents(document, blocks.runs)]
    content = _sections(
        front, body, _references(document, blocks), blocks, _add_headers_and_footers(document, shared, page)
    )

    package.add_part("styles", "styles", serialised(styles.root))
    package.add_part("numbering", "numbering", serialised(numbering.root))
    package.add_part("footnotes", "footnotes", serialised(footnotes(shared.footnotes)), shared.footnote_links)
    package.add_part("settings", "settings", serialised(settings(has_footnotes=True, hyphenates=True)))
    if reference and reference.theme:
        package.add_part("theme/theme1", "theme", reference.theme)
    return package.to_bytes(
        w("document", w("body", content)),
        title=plain(document.heading.title),
        creator="; ".join(map(plain, document.heading.author)),
        language=str(spec.language),
    )
