"""One entry's spec, graph and reader, which need each other."""

from regpress.pipeline.entry.previous import Previous
from regpress.pipeline.entry.reader import Reader
from regpress.pipeline.graph.graph import Graph, Shared
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.spec import Spec
from regpress.pipeline.publish.history import History


def open_reader(
    project: Project,
    spec: Spec,
    shared: Shared,
    history: History,
    *,
    entry_folder: str = "",
    picture_formats: frozenset[str] = frozenset(),
    is_publishing: bool = False,
    is_rehearsal: bool = False,
) -> Reader:
    """The reader gives the graph its live values, and holds the graph as `graph`. The keywords are the graph's."""
    graph = Graph(
        spec,
        project.files,
        shared,
        live_value=lambda expression: reader.live_value(expression),
        entry_folder=entry_folder,
        picture_formats=picture_formats,
        is_publishing=is_publishing,
        is_rehearsal=is_rehearsal,
    )
    reader: Reader = Reader(project, graph, Previous(history, graph, project.name))
    return reader
