"""One entry of a spec, opened to be looked at rather than published."""

from regpress.data.describe import structure
from regpress.formats.templates import Templates
from regpress.formats.text_tables import as_text
from regpress.models.results.summary import summarise
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.pipeline.batch import list_entries
from regpress.pipeline.graph.graph import Graph, Shared
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project


def choose_entry(project: Project, shared: Shared, name: str | None) -> Entry:
    entries = {entry.folder: entry for entry in list_entries(project, shared)}
    if name is not None and name not in entries:
        raise unknown("edition or `for_each` entry", name, filter(None, entries))
    return entries[name] if name is not None else next(iter(entries.values()))


def open_graph(project: Project, shared: Shared, entry: Entry) -> Graph:
    spec = load_spec(project, entry.params)
    if spec.notices:
        raise Fault.of(spec.notices)
    return Graph(spec, project.files, shared, entry.folder)


def shown(graph: Graph, name: str | None) -> tuple[list[str], list[Notice]]:
    """Text for a terminal, and its warnings. Without a name: every table, or failing that every model or dataset."""
    from regpress.pipeline.graph.inputs import NodeInputs
    from regpress.tables.descriptive.listing import Listing

    spec = graph.spec
    showable = [node for node in spec.trees if node.section != "figures"]
    if name is None:
        nodes = next(
            (own for section in ("tables", "models", "data") if (own := [n for n in showable if n.section == section])),
            [],
        )
    elif not (
        nodes := [
            node
            for node in showable
            if name in (node.name, f"{node.section}.{node.name}")
            or (node.section == "models" and name.startswith(f"{node.name}."))
        ]
    ):
        raise unknown("table, model, dataset or analysis", name, dict.fromkeys(node.name for node in showable))
    texts = []
    for node in nodes:
        inputs = NodeInputs(graph, node)
        if node.section == "tables":
            texts.append(as_text(graph.value(node).table, Templates()).rstrip())
        elif node.section == "models":
            fits = inputs.fits(name.removeprefix("models.") if name else node.name)
            texts += [f"Model {fit.name}\n{summarise(fit)}" for fit in fits]
        elif node.section == "analyses":
            texts.append(
                as_text(Listing.model_construct(data=node.name, digits=4).content(inputs), Templates()).rstrip()
            )
        else:
            texts.append(structure(graph.value(node), node.name))
    needed = spec.with_needs(set(nodes))
    return texts, [warning.prefixed(f"{node}: ") for node in needed for warning in graph.warnings(node)]
