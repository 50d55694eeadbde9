"""The `regpress export` command."""

from pathlib import Path

from regpress.document.compose import compose
from regpress.pipeline.entry.composing import title_block
from regpress.pipeline.entry.export_rows import without_other_students
from regpress.pipeline.export import Export, export, write_export
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.plan.sections import FIGURES, TABLES
from regpress.pipeline.request import Request
from regpress.pipeline.session import choose_entry, open_entry
from regpress.text.language import in_language


def export_spec(request: Request, entry: str | None, folder: Path) -> Export:
    project = open_project(request)
    shared = Shared()
    # A check does few replications, and the script needs none of their results.
    reader = open_entry(project, shared, choose_entry(project, shared, entry), is_check_only=True)
    spec = reader.spec
    with in_language(spec.language), spec.plugins.active():
        if spec.outline.document is not None:
            compose(spec.outline.document, title_block(reader), reader)
        graph, caveats = without_other_students(reader.graph, reader.visibility)
        exhibits = list(dict.fromkeys([*reader.placed, *graph.spec.targets(TABLES), *graph.spec.targets(FIGURES)]))
        exported = export(project, graph, exhibits, caveats)
    write_export(exported.files, folder, force=request.force)
    return exported
