"""Rebuilds one entry's HTML page in memory, for `regpress preview`."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.entry.build import build_entry
from regpress.pipeline.graph.cache import Cache
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.request import Request
from regpress.pipeline.session import choose_entry, history_of


class PreviewPage(NamedTuple):
    # None after a fault.
    html: str | None
    faults: list[Notice]
    warnings: list[Notice]


class PreviewBuilder:
    """Keeps the last build's results, so that the next redoes only what changed."""

    def __init__(self, request: Request, entry: str | None) -> None:
        self.request = request
        self.entry = entry
        cache = request.output.cache
        self.shared = Shared(Cache(cache if cache.is_dir() else None))

    def build(self, files: Files) -> PreviewPage:
        """Build the page. `files` records which files were asked for, so that the caller can watch them."""
        files.asked.update(str(Path(path).absolute()) for path in self.request.plugins)
        try:
            # A copy of the request loads the plug-ins again, in case one was edited.
            project = open_project(replace(self.request), files)
            entry = choose_entry(project, self.shared, self.entry)
            result = build_entry(project, entry, history_of(project, entry), self.shared, "preview", PdfWorker())
        except Fault as fault:
            return PreviewPage(None, fault.notices, [])
        if result.faults:
            return PreviewPage(None, result.faults, result.warnings)
        self.shared.keep_only(result.cache_keys)
        (page,) = (data for name, data in result.files.items() if name.endswith(".html"))
        return PreviewPage(page.decode(), [], result.warnings)
