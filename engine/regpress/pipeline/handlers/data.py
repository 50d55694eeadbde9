"""Computes, caches and writes the targets of the `data` section."""

from __future__ import annotations

from collections.abc import Iterator

from regpress.data.dataset import Dataset, make_dataset
from regpress.data.describe import structure
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.data.writing import WRITERS
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.graph.rebuild_reasons import CacheKeyInputs
from regpress.pipeline.handlers.base import File, Handler, WriteContext
from regpress.pipeline.plan.sections import DATA, Target

# Below this size, reading every column once is cheaper than perhaps reading the file twice.
_LARGE_FILE = 2_000_000


def _is_large(dataset: Dataset, graph: Graph) -> bool:
    return dataset.file is not None and graph.files.sizes[dataset.file] > _LARGE_FILE


class DatasetHandler(Handler[Dataset, Frame]):
    # Rows are too large to keep. With their warnings kept, an unchanged dataset need not be read.
    is_cached = False

    def key_inputs(self, target: Target[Dataset, Frame], graph: Graph) -> CacheKeyInputs:
        dataset = graph.part(target)
        found: CacheKeyInputs = {}
        if dataset.sql is not None:
            from regpress.data.sql_text import bound_names

            found = graph.parameter_key_inputs(bound_names(dataset.sql, graph.spec.params))
        if keyed_draws := dataset.keyed_draws(graph.spec.params):
            found["the roster's key"] = repr(keyed_draws.key)
        if dataset.url is not None or dataset.sql is not None:
            found["what its source gave"] = graph.fetch(target, found).digest
        return found

    def columns_needed(self, target: Target[Dataset, Frame], graph: Graph) -> frozenset[str] | None:
        dataset = graph.part(target)
        if dataset.save or dataset.keyed_draws(graph.spec.params) or not _is_large(dataset, graph):
            return None
        from regpress.pipeline.handlers.columns_used import columns_before_steps, columns_of_file, columns_of_users

        of_users = columns_of_users(target, graph.spec)
        wanted = None if of_users is None else columns_before_steps(dataset, of_users)
        return columns_of_file(dataset, wanted, graph.spec.params)

    def compute(self, part: Dataset, inputs: TargetInputs) -> Frame:
        columns = inputs.columns
        if columns is None and _is_large(part, inputs.graph):
            from regpress.pipeline.handlers.columns_used import columns_of_file, columns_selected

            columns = columns_of_file(part, columns_selected(part), inputs.params)
        others = frames_named(part.steps, inputs.frame)
        source = inputs.read_source(Target(DATA, inputs.target.name), inputs.warn, columns)
        return make_dataset(part, source, others, inputs.params, inputs.warn)

    def to_bytes(self, value: Frame) -> bytes:
        return value.to_bytes()

    def from_bytes(self, data: bytes) -> Frame:
        return Frame.from_bytes(data)

    def files(self, target: Target[Dataset, Frame], context: WriteContext) -> Iterator[File]:
        saving = context.graph.part(target).save
        for extension in saving.formats if saving else ():
            yield f"{target.section.folder}/{target.name}.{extension}", WRITERS[extension](context.rows(target))

    def names_in(self, value: Frame) -> list[str]:
        return list(value.columns)

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        return [structure(inputs.frame(name), name)]
