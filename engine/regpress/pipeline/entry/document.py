"""An entry's document: its title block, the name of its files, and its printing."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from regpress.document.schema import DocumentSpec, Overrides, TitleBlock
from regpress.expressions.names_read import names_in_placeholders, parameters_among
from regpress.installation import engine_digest
from regpress.pipeline.file_names import plain_name
from regpress.pipeline.graph.cache import Record
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.hashing import digest, digest_of
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.live_text import with_live_values
from regpress.pipeline.plan.outline import LIVE_KEYS
from regpress.pipeline.plan.project import Project
from regpress.spec.audience import Audience
from regpress.spec.loader import Mapping
from regpress.spec.validation import validate
from regpress.text.catalogue import word

if TYPE_CHECKING:
    from regpress.formats.pdf import Printed
    from regpress.pipeline.entry.reader import Reader

_LONGEST_NAME = 100


def title_block(reader: Reader) -> TitleBlock:
    """With its live values filled in."""
    outline = reader.spec.outline
    fields = {name: getattr(outline, name) for name in TitleBlock.model_fields}
    written = Mapping({name: value for name, value in reader.project.tree.items() if name in LIVE_KEYS})
    filled = with_live_values(written, LIVE_KEYS, reader.live_value)
    if filled != written:
        live = validate(TitleBlock, filled, reader.params)
        fields |= {name: getattr(live, name) for name in LIVE_KEYS}
    return TitleBlock.model_construct(**fields)


def file_stem(spec: DocumentSpec, project: Project, entry: Entry, *, is_key: bool) -> str:
    """The name of the document's files. A key's says so, unless `file_name` already tells the editions apart."""
    if not spec.file_name:
        return project.request.spec.stem
    name = re.sub(r"\.(pdf|html|tex|docx)$", "", spec.file_name)
    read = names_in_placeholders(project.tree["document"]["file_name"])
    names_the_edition = bool(parameters_among(read, entry.edition.params))
    name = plain_name(name, _LONGEST_NAME) or project.request.spec.stem
    if is_key and not names_the_edition:
        return plain_name(word("files.key", name=name), 2 * _LONGEST_NAME)
    return name


def page_of_styles(spec: DocumentSpec, reader: Reader, overrides: Overrides) -> str:
    """What the printer can start on before anything is computed."""
    from regpress.document.document import Document
    from regpress.formats.printed_html import specimen_page
    from regpress.formats.templates import Templates

    empty = Document(
        spec=spec,
        heading=TitleBlock.model_construct(),
        params=reader.params,
        theme=reader.theme,
        blocks=(),
        is_key=reader.audience is Audience.INSTRUCTOR,
    )
    return specimen_page(empty, Templates(overrides))


def start_printing(html: str, graph: Graph, printer: Printer) -> Callable[[], Printed]:
    """Returns a function that waits for the PDF, which may come from the cache."""
    from regpress.formats.pdf import Printed

    ingredients = {"regpress or a package": engine_digest(), "its pages": digest(html.encode())}
    key = digest_of(ingredients)
    graph.reasons.note("PDF", ingredients)
    graph.keys_used.add(key)
    if record := graph.cache.get(key):
        return lambda: Printed(record.data, record.warnings)
    wait = printer.start(html)

    def printed() -> Printed:
        result = wait()
        if result.data:
            graph.reasons.explain("PDF")
            graph.cache.put(key, Record(result.data, result.warnings))
        return result

    return printed
