"""Composes an entry's document from its body."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from regpress.document.schema import DocumentSpec, Overrides, TitleBlock
from regpress.pipeline.entry.reader import Reader
from regpress.pipeline.entry.state import EntryState
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.plan.live_text import with_live_values
from regpress.pipeline.plan.outline import LIVE_KEYS
from regpress.spec.audience import Audience
from regpress.spec.loader import Mapping
from regpress.spec.validation import validate
from regpress.text.markup import plain

if TYPE_CHECKING:
    from regpress.document.document import Document


def title_block(reader: Reader) -> TitleBlock:
    """Return the title, subtitle, authors and date, with their live values filled in."""
    outline = reader.spec.outline
    fields = {name: getattr(outline, name) for name in TitleBlock.model_fields}
    written = Mapping({name: value for name, value in reader.project.tree.items() if name in LIVE_KEYS})
    filled = with_live_values(written, LIVE_KEYS, reader.live_value)
    if filled != written:
        live = validate(TitleBlock, filled, reader.params)
        fields |= {name: getattr(live, name) for name in LIVE_KEYS}
    return TitleBlock.model_construct(**fields)


def page_of_styles(spec: DocumentSpec, reader: Reader, overrides: Overrides) -> str:
    """Return an empty page with the document's styles, which the PDF renderer can read while models are fitted."""
    from regpress.document.document import Document
    from regpress.formats.printed_html import font_sample_page
    from regpress.formats.templates import Templates

    empty = Document(
        spec=spec,
        heading=TitleBlock.model_construct(),
        params=reader.params,
        theme=reader.theme,
        blocks=(),
        is_key=reader.audience is Audience.INSTRUCTOR,
    )
    return font_sample_page(empty, Templates(overrides))


def compose_document(state: EntryState, pdf_worker: PdfWorker) -> Document | None:
    """Return the document, or None if the spec has none or the document has a fault."""
    state.result.title = state.project.request.spec.stem
    if state.document_spec is None:
        return None
    from regpress.document.compose import compose
    from regpress.document.headlines import with_remark
    from regpress.pipeline.plan.overrides import templates_in

    with state.faults.catching(state.project.tree.key("document")):
        if folder := state.document_spec.templates:
            state.overrides = templates_in(folder, state.project.files, state.reader.read, state.warn_of_document)
        pdf_worker.warm_up(partial(page_of_styles, state.document_spec, state.reader, state.overrides))
        heading = title_block(state.reader)
        document = compose(state.document_spec, heading, state.reader)
        remark = state.reader.previous.remark()
        document = with_remark(document, remark)
        state.result.warnings += document.warnings
        state.result.title = plain(heading.title) or state.result.title
        state.result.summary = list(filter(None, [plain(heading.date), remark, *document.headlines]))
        return document
    return None
