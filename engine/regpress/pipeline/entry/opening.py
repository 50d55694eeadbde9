"""One entry's spec, graph and reader, which need each other."""

from regpress.pipeline.entry.previous import Previous
from regpress.pipeline.entry.reader import Reader
from regpress.pipeline.graph.graph import Graph, GraphOptions, Shared
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.spec import Spec
from regpress.pipeline.publish.history import History


def open_reader(project: Project, spec: Spec, shared: Shared, history: History, options: GraphOptions) -> Reader:
    """The reader gives the graph its live values, and holds the graph as `graph`."""
    graph = Graph(spec, project.files, shared, options, lambda expression: reader.live_value(expression))
    reader: Reader = Reader(project, graph, Previous(history, graph, project.name))
    return reader
