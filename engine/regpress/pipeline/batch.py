"""Builds all of a spec's entries, sharing the work that they have in common."""

import gc
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from regpress.data.frame import Frame
from regpress.notices.faults import Fault
from regpress.pipeline.entry.build import build_entry
from regpress.pipeline.entry.opening import open_reader_for
from regpress.pipeline.entry.state import Purpose
from regpress.pipeline.graph.cache import Cache
from regpress.pipeline.graph.graph import GraphOptions, Shared
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.entries import Entry, Plan, plan_entries
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.archive import Run
from regpress.pipeline.publish.built import Built
from regpress.pipeline.publish.history import History, histories
from regpress.spec.audience import Audience
from regpress.spec.parts import FilePath

# matplotlib's settings belong to the process, and a Dask worker runs several threads.
_ONE_AT_A_TIME = threading.RLock()
_LARGEST_FILE_TO_SEND = 20_000_000


class _Task(NamedTuple):
    entry: Entry
    history: History


def make_plan(project: Project, shared: Shared) -> Plan:
    """The entries to build. A dataset that `for_each` names is made with the parameters' defaults."""

    def frame_named(name: str) -> Frame:
        spec = load_spec(project, project.params)
        entry = Entry.unplanned(project)
        try:
            return open_reader_for(Audience.GENERAL, project, entry, spec, shared, History(), GraphOptions()).frame(
                name
            )
        except Fault as fault:
            raise Fault.of(fault.notices or spec.notices) from None

    try:
        return plan_entries(project, frame_named)
    except Fault as fault:
        # Without the values of `for_each`, the rest of the spec would seem to lack parameters.
        others = project.notices if "for_each" in project.tree else load_spec(project, project.params).notices
        raise Fault.of([*fault.notices, *others]) from None


@dataclass
class _Builder:
    """Builds an entry wherever it is sent."""

    project: Project
    shared: Shared
    purpose: Purpose
    printer: Printer
    has_built: bool = False

    def __call__(self, task: _Task) -> Built:
        with _ONE_AT_A_TIME:
            if self.has_built:
                # An entry's figures and pages are large, and only the garbage collector can free them.
                gc.collect(1)
            self.has_built = True
            built = build_entry(self.project, task.entry, task.history, self.shared, self.purpose, self.printer)
            self.shared.keep_only(built.cache_keys)
        return built


def _read_ahead(project: Project, entries: Sequence[Entry]) -> None:
    """A cluster's workers may not see the spec's folder, so the files that it names travel with the work."""
    for entry in entries:
        spec = load_spec(project, entry.params)
        for part in (*spec.parts.values(), spec.outline):
            for path in part.find(FilePath):
                if project.files.sizes.get(path, 0) < _LARGEST_FILE_TO_SEND:
                    with suppress(Fault):  # The entry reports it.
                        project.files.read(path)


def build_entries(
    project: Project, entries: Sequence[Entry], runs: Sequence[Run], shared: Shared, purpose: Purpose, printer: Printer
) -> Iterator[Built]:
    """In the order of the entries. `runs` are the spec's archived runs."""
    first, *others = map(_Task, entries, histories(project, entries, runs))
    builder = _Builder(project, shared, purpose, printer)
    workers = shared.workers
    # The first entry computes what all of them share, before any worker starts.
    yield builder(first)
    if len(others) == 1 and not workers.scheduler:
        yield builder(others[0])
    elif others:
        # Each worker prints its own reports.
        printer.close()
        for_workers = replace(shared, workers=Workers())
        if workers.scheduler:
            _read_ahead(project, entries)
            for_workers.cache = Cache()
        yield from workers.map(_Builder(project, for_workers, purpose, printer), others, "Reports")
