"""Composes each entry's email during `check`, to find the faults that `--deliver` would raise."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from regpress.formats.registry import FORMATS
from regpress.pipeline.deliver.delivery import Report, compose_email, documents_among
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.sections import FIGURES, AnyTarget
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.spec.optional import Skipped


def _files_of_a_build(graph: Graph, result: EntryResult, targets: Sequence[AnyTarget]) -> Iterator[str]:
    """Yield the names of the files that a real build would publish.

    They differ from a check's, which draws no figure and writes an HTML page in place of a PDF.
    """
    document = graph.spec.outline.document
    formats = document.formats if document else ()
    written = documents_among(result.files).values()
    yield from (f"{Path(name).stem}.{kind}" for name in written for kind in formats)
    yield from (name for name in result.files if name not in written)
    linked = [kind for name in formats if FORMATS[name].linked_files for kind in FORMATS[name].figures]
    for target in targets:
        if target.section == FIGURES:
            with suppress(Skipped):
                graph.value(target)
                yield from (f"{FIGURES.folder}/{target.name}.{kind}" for kind in (*graph.part(target).formats, *linked))


def check_mail(graph: Graph, result: EntryResult, targets: Sequence[AnyTarget]) -> None:
    """Raise the fault that would keep this entry from being sent. `targets` are those that it publishes."""
    deliver = graph.spec.outline.deliver
    entry = result.entry
    if deliver is not None and deliver.email.sends(entry.edition.name):
        files = list(dict.fromkeys(_files_of_a_build(graph, result, targets)))
        compose_email(
            deliver.email,
            Report(
                entry.folder,
                entry.edition.name,
                Path(),
                entry.params,
                files,
                result.title,
                shows_solutions=result.shows_solutions,
            ),
        )
