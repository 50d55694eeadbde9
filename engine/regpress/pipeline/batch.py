"""Builds all of a spec's entries, sharing the work that they have in common."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from regpress.data.frame import Frame
from regpress.notices.faults import Fault, Faults
from regpress.pipeline.entry_build import Built, EntryBuild, Purpose
from regpress.pipeline.graph.cache import Cache
from regpress.pipeline.graph.graph import Graph, Shared
from regpress.pipeline.graph.reader import EarlierRun
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.entries import Entry, entries_of
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.archive import archived_runs, output_of
from regpress.spec.parts import FilePath

# matplotlib's settings belong to the process, and a Dask worker runs several threads.
_ONE_AT_A_TIME = threading.RLock()

Task = tuple[Entry, EarlierRun | None]


def list_entries(project: Project, shared: Shared) -> list[Entry]:
    def frame(name: str) -> Frame:
        spec = load_spec(project, project.params)
        try:
            return Graph(spec, project.files, shared).value(spec.node("data", name))
        except Fault as fault:
            raise Fault.of(fault.notices or spec.notices) from None

    try:
        return entries_of(project, frame)
    except Fault as fault:
        others = load_spec(project, project.params).notices if "for_each" not in project.tree else project.notices
        raise Fault.of([*fault.notices, *others]) from None


def with_earlier_runs(project: Project, entries: list[Entry]) -> list[Task]:
    site = project.request.site
    runs = [run for run in archived_runs(site) if run.spec == project.name][::-1]

    def earlier(entry: Entry) -> EarlierRun | None:
        run = next((run for run in runs if run.has(entry.folder)), None)
        if run is None:
            return None
        return EarlierRun(run.id, datetime.fromisoformat(run.started).date(), output_of(site, run) / entry.folder)

    return [(entry, earlier(entry)) for entry in entries]


@dataclass
class _Builder:
    """Builds an entry wherever it is sent."""

    project: Project
    shared: Shared
    purpose: Purpose

    def __call__(self, task: Task, printer: Printer | None = None) -> Built:
        with _ONE_AT_A_TIME:
            built = EntryBuild(self.project, task[0], self.shared, self.purpose, task[1]).run(printer or Printer())
            self.shared.keep_only(built.keys)
        return built


def _read_ahead(project: Project, entries: list[Entry]) -> None:
    """A cluster's workers may not see the spec's folder, so the files that it names travel with the work."""
    for entry in entries:
        spec = load_spec(project, entry.params)
        for path in (path for part in (*spec.parts.values(), spec.outline) for path in part.find(FilePath)):
            with Faults().catching():  # The entry reports it.
                if project.files.sizes.get(path, 0) < 20_000_000:
                    project.files.read(path)


def build_entries(
    project: Project, entries: list[Entry], shared: Shared, purpose: Purpose, printer: Printer
) -> Iterator[Built]:
    first, *others = with_earlier_runs(project, entries)
    builder, workers = _Builder(project, shared, purpose), shared.workers
    # The first entry computes what all of them share, before any worker starts.
    yield builder(first, printer)
    if len(others) == 1 and not workers.scheduler:
        yield builder(others[0], printer)
    elif others:
        printer.close()
        if workers.scheduler:
            _read_ahead(project, entries)
        cache = Cache() if workers.scheduler else shared.cache
        yield from workers.map(
            _Builder(project, replace(shared, cache=cache, workers=Workers()), purpose), others, "Reports"
        )
