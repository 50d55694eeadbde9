"""The state that the stages of one entry's build share."""

from __future__ import annotations

import sys
from typing import Literal

from regpress.document.schema import DocumentSpec, Overrides
from regpress.formats.registry import FORMATS
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Notice
from regpress.pipeline.entry.reader_factory import create_reader
from regpress.pipeline.file_names import is_device
from regpress.pipeline.graph.graph import GraphOptions, Shared
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import AnyTarget
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.pipeline.publish.history import History

# `check` looks for faults and makes nothing; `preview` makes only the HTML page.
Purpose = Literal["build", "check", "preview"]


class EntryState:
    """An entry's spec, graph and reader, and the files, warnings and faults that its build has given so far."""

    def __init__(self, project: Project, entry: Entry, history: History, shared: Shared, purpose: Purpose) -> None:
        self.project = project
        self.entry = entry
        self.history = history
        self.purpose = purpose
        self.spec = load_spec(project, entry.params)
        self.document_spec = self.spec.outline.document
        self.formats: list[str] = list(dict.fromkeys(self.document_spec.formats)) if self.document_spec else []
        if purpose == "preview":
            self.document_spec = self.document_spec or DocumentSpec.model_construct()
            self.formats = ["html"]
        elif purpose == "check" and self.formats:
            # No PDF is rendered, and the HTML page runs the same templates.
            self.formats = list(dict.fromkeys("html" if FORMATS[name].is_printed else name for name in self.formats))
        options = GraphOptions(
            entry_folder=entry.folder,
            picture_formats=frozenset(extension for name in self.formats for extension in FORMATS[name].figures),
            is_publishing=purpose == "build",
            is_check_only=purpose == "check" or bool(self.spec.notices),
        )
        self.reader = create_reader(project, entry, self.spec, shared, history, options)
        self.graph = self.reader.graph
        self.result = EntryResult(entry, self.reader.audience, language=self.spec.language, is_apa=self.spec.is_apa)
        self.overrides: Overrides = {}
        self.faults = Faults()
        if self.spec.notices:
            self.faults.include(Fault.of(self.spec.notices))

    def warn(self, warning: Notice) -> None:
        self.result.is_volatile |= warning.code == "font_missing"
        if warning not in self.result.warnings:
            self.result.warnings.append(warning)

    def warn_of_target(self, target: AnyTarget, warning: Notice) -> None:
        self.warn(warning.prefixed(f"{target}: ").placed(self.spec.parts[target]))

    def warn_of_document(self, warning: Notice) -> None:
        self.warn(warning.prefixed("document: ").placed(self.project.tree.key("document")))

    def add_file(self, name: str, data: bytes) -> None:
        if name in self.result.files:
            raise Fault(
                "file_name_taken",
                "two outputs would both be {name}; rename one, or set `document.file_name`",
                name=name,
            )
        if is_device(name.rpartition("/")[2]):
            notice = Notice(
                "device_name",
                "Windows takes the name {name} for a device, and cannot hold such a file; rename it in the spec",
                name=name,
            )
            if sys.platform == "win32":
                raise Fault.of([notice])
            self.warn(notice)
        self.result.files[name] = data
