"""Builds one entry: composes its document, computes its targets, checks them and writes its files."""

from __future__ import annotations

from regpress.notices.faults import Fault
from regpress.pipeline.entry.checking import enforce_assertions, warn_of_misspelt_labels, warn_of_unused_names
from regpress.pipeline.entry.composing import compose_document
from regpress.pipeline.entry.computing import compute_targets, saved_datasets
from regpress.pipeline.entry.default_terms import warn_of_unmatched_default_terms
from regpress.pipeline.entry.drawing import draw_in_parallel
from regpress.pipeline.entry.hiding import shown_exhibits
from regpress.pipeline.entry.state import EntryState, Purpose
from regpress.pipeline.entry.writing import (
    archive_record,
    manifest_of,
    write_files,
    write_numbers,
)
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.output_folder import MANIFEST
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.pipeline.publish.history import History
from regpress.text.language import in_language


def _run_stages(state: EntryState, pdf_worker: PdfWorker) -> None:
    if not state.result.hides_solutions:
        draw_in_parallel(state.graph)
    document = compose_document(state, pdf_worker)
    datasets = saved_datasets(state)
    warn_of_unused_names(state, list(state.graph.key_inputs))
    used = compute_targets(state, datasets)
    warn_of_misspelt_labels(state, used)
    warn_of_unmatched_default_terms(state, used)
    write_numbers(state)
    enforce_assertions(state)
    shown = shown_exhibits(state.reader.placed, document)
    published = state.reader.visibility.published_targets(shown, datasets)
    with state.faults.catching(state.project.tree.key("document")):
        write_files(state, document, published, pdf_worker)
    state.faults.check()
    state.add_file(MANIFEST, manifest_of(state, used))
    if state.purpose == "check":
        from regpress.pipeline.entry.mail_check import check_mail

        check_mail(state.graph, state.result, published)
    if state.project.request.archive:
        state.result.record = archive_record(state)


def build_entry(
    project: Project, entry: Entry, history: History, shared: Shared, purpose: Purpose, pdf_worker: PdfWorker
) -> EntryResult:
    """Return the entry's files, or all the faults that could be found."""
    state = EntryState(project, entry, history, shared, purpose)
    result = state.result
    graph = state.graph
    try:
        with in_language(state.spec.language), state.spec.plugins.active():
            _run_stages(state, pdf_worker)
    except Fault as fault:
        result.files = {}
        result.faults = fault.notices
        result.status = fault.status
    if state.purpose == "build":
        with in_language(state.spec.language):
            graph.finish()
    result.reasons = graph.reasons.by_part
    result.cache_keys = graph.keys_used
    result.inputs = state.project.files.digests | state.spec.plugins.files
    result.is_volatile |= bool(graph.fetched) or state.reader.previous.was_read or bool(result.accepted)
    return result
