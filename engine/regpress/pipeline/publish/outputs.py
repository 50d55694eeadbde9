"""The files that each node publishes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regpress.data.writing import WRITERS
from regpress.document.schema import Overrides
from regpress.models.results.fit import Fit
from regpress.models.results.saved import to_json
from regpress.notices.notice import Warn
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.entries import safe_names
from regpress.pipeline.plan.loading import Node


def _model_files(name: str, fits: Sequence[Fit]) -> Iterator[tuple[str, bytes]]:
    for fit, level in zip(fits, safe_names([fit.level for fit in fits])):
        yield f"models/{name}.{level}.json" if fit.level else f"models/{name}.json", to_json(fit)


def files_of(graph: Graph, node: Node, overrides: Overrides, warn: Warn) -> Iterator[tuple[str, bytes]]:
    part, name = graph.part(node), node.name
    if node.section in ("data", "analyses"):
        for extension in getattr(part.save, "formats", part.save or ()) if node.section == "data" else ("csv",):
            yield f"data/{name}.{extension}", WRITERS[extension](graph.value(node))
    elif node.section == "models":
        yield from _model_files(name, graph.value(node))
    elif node.section == "tables":
        from regpress.formats.tables import table_file
        from regpress.formats.templates import Templates

        table, refits = graph.value(node)
        for extension in part.formats:
            yield f"tables/{name}.{extension}", table_file(table, name, extension, Templates(overrides), warn)
        for model, fits in refits.items():
            yield from _model_files(f"{name}.{model}", [replace(fit, name=f"{name}.{fit.name}") for fit in fits])
    else:
        for extension, data in graph.value(node).files.items():
            if extension in part.formats or extension == "pdf":
                yield f"plots/{name}.{extension}", data
