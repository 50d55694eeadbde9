"""`check` composes each entry's mail, so that it finds the faults that `--deliver` would."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from regpress.formats.registry import FORMATS
from regpress.pipeline.deliver.delivery import Report, compose_letter, documents_among
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.sections import FIGURES, AnyTarget
from regpress.pipeline.publish.built import Built
from regpress.spec.optional import Skipped


def _files_of_a_build(graph: Graph, built: Built, targets: Sequence[AnyTarget]) -> Iterator[str]:
    """The names that a build would publish. A check draws no figure, and writes an HTML page in place of a PDF."""
    document = graph.spec.outline.document
    formats = document.formats if document else ()
    written = documents_among(built.files).values()
    yield from (f"{Path(name).stem}.{kind}" for name in written for kind in formats)
    yield from (name for name in built.files if name not in written)
    linked = [kind for name in formats if FORMATS[name].linked_files for kind in FORMATS[name].figures]
    for target in targets:
        if target.section == FIGURES:
            with suppress(Skipped):
                graph.value(target)
                yield from (f"{FIGURES.folder}/{target.name}.{kind}" for kind in (*graph.part(target).formats, *linked))


def check_mail(graph: Graph, built: Built, targets: Sequence[AnyTarget]) -> None:
    """Raises the fault that would keep this entry from being sent. `targets` are those that it publishes."""
    deliver = graph.spec.outline.deliver
    entry = built.entry
    if deliver is not None and deliver.email.sends(entry.edition.name):
        files = list(dict.fromkeys(_files_of_a_build(graph, built, targets)))
        compose_letter(
            deliver.email,
            Report(
                entry.folder,
                entry.edition.name,
                Path(),
                entry.params,
                files,
                built.title,
                shows_solutions=built.shows_solutions,
            ),
        )
