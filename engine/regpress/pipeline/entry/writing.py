"""Turns an entry's document and targets into the bytes of its files."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from regpress.document.schema import DocumentSpec
from regpress.expressions.names_read import names_in_placeholders, parameters_among
from regpress.formats.registry import FORMATS
from regpress.installation import engine_digest
from regpress.models.results import saved
from regpress.pipeline.entry.hiding import public_parameters
from regpress.pipeline.entry.previous import fits_by_name
from regpress.pipeline.entry.state import EntryState
from regpress.pipeline.file_names import plain_name
from regpress.pipeline.graph.cache import CacheRecord
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.handlers import HANDLERS
from regpress.pipeline.handlers.base import WriteContext
from regpress.pipeline.hashing import digest, digest_of
from regpress.pipeline.manifest import Manifest, recorded
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import AnyTarget
from regpress.pipeline.publish.records import EntryRecord
from regpress.spec.optional import Skipped
from regpress.text.catalogue import word
from regpress.text.language import in_language

if TYPE_CHECKING:
    from regpress.document.document import Document
    from regpress.formats.pdf import RenderedPdf


_LONGEST_NAME = 100


def file_stem(spec: DocumentSpec, project: Project, entry: Entry, *, is_key: bool) -> str:
    """Return the name of the document's files, without an extension.

    An answer key's name says that it is the key, unless `file_name` already tells the editions apart.
    """
    if not spec.file_name:
        return project.request.spec.stem
    name = re.sub(r"\.(pdf|html|tex|docx)$", "", spec.file_name)
    read = names_in_placeholders(project.tree["document"]["file_name"])
    names_the_edition = bool(parameters_among(read, entry.edition.params))
    name = plain_name(name, _LONGEST_NAME) or project.request.spec.stem
    if is_key and not names_the_edition:
        return plain_name(word("files.key", name=name), 2 * _LONGEST_NAME)
    return name


def start_pdf(html: str, graph: Graph, pdf_worker: PdfWorker) -> Callable[[], RenderedPdf]:
    """Start rendering a PDF unless it is cached, and return a function that waits for it."""
    from regpress.formats.pdf import RenderedPdf

    key_inputs = {"regpress or a package": engine_digest(), "its pages": digest(html.encode())}
    key = digest_of(key_inputs)
    graph.reasons.record_inputs("PDF", key_inputs)
    graph.keys_used.add(key)
    if record := graph.cache.get(key):
        return lambda: RenderedPdf(record.data, record.warnings)
    wait = pdf_worker.start(html)

    def wait_and_cache() -> RenderedPdf:
        pdf = wait()
        if pdf.data:
            graph.reasons.record_rebuild("PDF")
            graph.cache.put(key, CacheRecord(pdf.data, pdf.warnings))
        return pdf

    return wait_and_cache


def write_numbers(state: EntryState) -> None:
    if not state.spec.outline.numbers or state.result.hides_solutions:
        return
    from regpress.formats.templates import Templates
    from regpress.pipeline.entry.numbers import evaluate_numbers
    from regpress.text.inline import StyledString, Text
    from regpress.text.markup import inline

    with state.faults.catching():
        state.result.numbers = evaluate_numbers(state.spec.outline.numbers, state.reader.sandbox)
        texts = {
            name: inline(Text(number.text.source)) if isinstance(number.text, StyledString) else number.text
            for name, number in state.result.numbers.items()
        }
        state.add_file("numbers.tex", Templates(state.overrides).render("numbers.tex", numbers=texts).encode())


def _write_target(state: EntryState, target: AnyTarget) -> None:
    warn = partial(state.warn_of_target, target)
    linking_formats = [FORMATS[name] for name in state.formats if FORMATS[name].linked_files]
    context = WriteContext(
        state.graph,
        state.overrides,
        warn,
        audience=state.result.audience,
        rows=state.reader.visibility.rows,
        linked_figures=frozenset(extension for file_format in linking_formats for extension in file_format.figures),
    )
    language = state.spec.language_of(target)
    with state.faults.catching(state.spec.parts[target]), suppress(Skipped), in_language(language):
        for name, data in HANDLERS[target.section].files(target, context):
            state.add_file(name, data)


def _document_file(state: EntryState, document: Document, extension: str) -> bytes:
    from regpress.formats.templates import Templates

    return FORMATS[extension].load()(document, Templates(state.overrides), state.warn_of_document)


def _add_pdf(state: EntryState, name: str, printed: RenderedPdf) -> None:
    state.result.is_volatile |= bool(printed.warnings)
    for warning in printed.warnings:
        state.warn_of_document(warning)
    if printed.data is None:
        state.result.missing_pdf_warning = printed.warnings[0]
    else:
        state.add_file(name, printed.data)


def write_files(state: EntryState, document: Document | None, targets: list[AnyTarget], pdf_worker: PdfWorker) -> None:
    """Add the files of the document and the targets to the entry's result.

    The PDF is started first, since another process may render it while the rest is written.
    """
    pending_pdfs = {}
    for extension in state.formats:
        if document and FORMATS[extension].is_printed:
            page = _document_file(state, document, extension).decode()
            pending_pdfs[extension] = start_pdf(page, state.graph, pdf_worker)
    if state.purpose != "preview":
        for target in targets:
            _write_target(state, target)
    if document is None or state.document_spec is None:
        return
    stem = file_stem(state.document_spec, state.project, state.entry, is_key=document.is_key)
    for extension in state.formats:
        if extension not in pending_pdfs:
            state.add_file(f"{stem}.{extension}", _document_file(state, document, extension))
        if linked_files := FORMATS[extension].linked_files:
            state.result.files.update(linked_files.load()(document))
    for extension, wait in pending_pdfs.items():
        _add_pdf(state, f"{stem}.{extension}", wait())


def manifest_of(state: EntryState, used: list[AnyTarget]) -> bytes:
    result = state.result
    params = state.spec.params
    warnings = [warning.message for warning in result.warnings]
    if result.hides_solutions:
        params = public_parameters(state.project, params)
        # A warning can quote an estimate, or say which term was dropped.
        warnings = []
    result.public_params = recorded(params)
    files_read = (state.project.name, *sorted(state.reader.files_read))
    manifest = Manifest(
        spec=state.project.name,
        files={name: digest(data) for name, data in result.files.items()},
        parameters=result.public_params,
        inputs={name: state.project.files.digests[name] for name in files_read} | state.graph.inputs(used),
        warnings=warnings,
    )
    # The name of a plug-in's file can give a solution away.
    return manifest.with_versions({} if result.hides_solutions else state.spec.plugins.versions).to_bytes()


def archive_record(state: EntryState) -> EntryRecord:
    previous = state.reader.previous
    compared_with = previous.run if previous.was_read else None
    withheld = {}
    if state.result.hides_solutions and previous.was_read:
        withheld = fits_by_name(state.graph, state.spec.trees)
    return EntryRecord(
        parameters=recorded(state.spec.params),
        inputs=previous.inputs(),
        definitions=previous.definitions(),
        numbers=state.result.numbers,
        models=[saved.to_record(fit) for fit in withheld.values()],
        period=state.history.period,
        compared_with=compared_with.id if compared_with else None,
    )
