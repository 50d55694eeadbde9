"""Creates the graph and the reader for one entry, and decides who the entry is for."""

from regpress.pipeline.entry.hiding import Visibility
from regpress.pipeline.entry.previous import Previous
from regpress.pipeline.entry.reader import Reader
from regpress.pipeline.graph.graph import Graph, GraphOptions, Shared
from regpress.pipeline.handlers import HANDLERS
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.spec import Spec
from regpress.pipeline.publish.history import History
from regpress.spec.audience import Audience
from regpress.text.language import in_language


def create_reader_for(
    audience: Audience,
    project: Project,
    entry: Entry,
    spec: Spec,
    shared: Shared,
    history: History,
    options: GraphOptions,
) -> Reader:
    """Create the graph and the reader of one entry for a given audience.

    The reader evaluates the graph's live values, and holds the graph as `graph`.
    """
    graph = Graph(spec, project.files, shared, options, lambda expression: reader.live_value(expression), HANDLERS)
    reader: Reader = Reader(project, graph, Previous(history, graph, project.name), Visibility(graph, entry, audience))
    return reader


def create_reader(
    project: Project, entry: Entry, spec: Spec, shared: Shared, history: History, options: GraphOptions
) -> Reader:
    """Decide an entry's audience, and create its reader.

    The parameter `solutions` gives the audience. Without that parameter, a body that has solutions is for a student.
    """

    def reader_for(audience: Audience) -> Reader:
        return create_reader_for(audience, project, entry, spec, shared, history, options)

    if "solutions" in entry.params:
        return reader_for(Audience.INSTRUCTOR if entry.params["solutions"] is True else Audience.STUDENT)
    reader = reader_for(Audience.GENERAL)
    document = spec.outline.document
    if document is None or document.body is None:
        return reader
    from regpress.document.compose import has_solutions

    with in_language(spec.language):
        return reader_for(Audience.STUDENT) if has_solutions(document.body, reader) else reader
