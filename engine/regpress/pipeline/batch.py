"""Builds all of a spec's entries, sharing the work that they have in common."""

import gc
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from regpress.data.frame import Frame
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.entry.build import build_entry
from regpress.pipeline.entry.reader_factory import create_reader_for
from regpress.pipeline.entry.state import Purpose
from regpress.pipeline.graph.cache import Cache
from regpress.pipeline.graph.graph import GraphOptions, Shared
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.entries import Entry, Plan, plan_entries
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.archive import ArchivedRun
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.pipeline.publish.history import History, histories
from regpress.spec.audience import Audience
from regpress.spec.parts import FilePath

# matplotlib's settings, the warning filters and BLAS's threads belong to the process, which may run several threads.
BUILD_LOCK = threading.RLock()
_LARGEST_FILE_TO_SEND = 20_000_000


class _Task(NamedTuple):
    entry: Entry
    history: History


def make_plan(project: Project, shared: Shared) -> Plan:
    """Return the entries to build. A dataset that `for_each` names is computed with the parameters' defaults."""

    def get_frame(name: str) -> Frame:
        spec = load_spec(project, project.params)
        entry = Entry.unplanned(project)
        try:
            return create_reader_for(Audience.GENERAL, project, entry, spec, shared, History(), GraphOptions()).frame(
                name
            )
        except Fault as fault:
            raise Fault.of(fault.notices or spec.notices) from None

    plugins = project.request.loaded_plugins
    try:
        with plugins.active():
            return plan_entries(project, get_frame)
    except Fault as fault:
        # Without the values of `for_each`, the rest of the spec would seem to lack parameters.
        others = project.notices if "for_each" in project.tree else load_spec(project, project.params).notices
        raise Fault.of([*fault.notices, *others]) from None


@dataclass
class _EntryBuilder:
    """A callable that builds one entry. It can be sent to a worker process or to a cluster."""

    project: Project
    shared: Shared
    purpose: Purpose
    pdf_worker: PdfWorker
    has_built: bool = False

    def __call__(self, task: _Task) -> EntryResult:
        with BUILD_LOCK:
            if self.has_built:
                # An entry's figures and pages are large, and only the garbage collector can free them.
                gc.collect(1)
            self.has_built = True
            result = build_entry(self.project, task.entry, task.history, self.shared, self.purpose, self.pdf_worker)
            self.shared.keep_only(result.cache_keys)
        return result


def _preload_files(project: Project, entries: Sequence[Entry]) -> None:
    """Read the files that the spec names, so that they are sent with the tasks.

    A cluster's workers may not see the spec's folder.
    """
    for entry in entries:
        spec = load_spec(project, entry.params)
        for part in (*spec.parts.values(), spec.outline):
            for path in part.find(FilePath):
                if project.files.sizes.get(path, 0) < _LARGEST_FILE_TO_SEND:
                    with suppress(Fault):  # The entry reports it.
                        project.files.read(path)


def _unused_workers(project: Project, workers: Workers) -> list[Notice]:
    """Return a warning if workers were asked for, and a plug-in cannot be sent to them."""
    local = [source.name for source in project.request.loaded_plugins.sources if source.is_local]
    if not local or not (workers.scheduler or (workers.jobs or 1) > 1):
        return []
    wording = "no workers were used, since only this process has {names}; move the code to a file, and give its path"
    return [Notice("plugin_is_local", wording, names=listed(local))]


def build_entries(
    project: Project,
    entries: Sequence[Entry],
    runs: Sequence[ArchivedRun],
    shared: Shared,
    purpose: Purpose,
    pdf_worker: PdfWorker,
) -> Iterator[EntryResult]:
    """Build the entries, and yield their results in the same order. `runs` are the spec's archived runs."""
    first, *others = map(_Task, entries, histories(project, entries, runs))
    builder = _EntryBuilder(project, shared, purpose, pdf_worker)
    workers = shared.workers
    # The first entry computes what all of them share, before any worker starts.
    result = builder(first)
    result.warnings += _unused_workers(project, workers)
    yield result
    if len(others) == 1 and not workers.scheduler:
        yield builder(others[0])
    elif others:
        # Each worker renders its own PDFs.
        pdf_worker.close()
        for_workers = replace(shared, workers=Workers())
        if workers.scheduler:
            _preload_files(project, entries)
            for_workers.cache = Cache()
        with project.request.loaded_plugins.active():
            results = workers.map(_EntryBuilder(project, for_workers, purpose, pdf_worker), others, "Reports")
        yield from results
