"""A spec's targets as R code, in an order in which each comes after what it rests on."""

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter

from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.plan.sections import ANALYSES, DATA, MODELS, TABLES, AnyTarget
from regpress.pipeline.plan.spec import Spec
from regpress.r_export.analyses import analysis_chunk
from regpress.r_export.chunk import Chunk
from regpress.r_export.datasets import dataset_chunk
from regpress.r_export.figures import figure_chunk
from regpress.r_export.models import model_chunk
from regpress.r_export.tables import table_chunk
from regpress.r_export.translation import Translation


def translation_of(graph: Graph) -> Translation:
    spec = graph.spec
    translation = Translation(TargetInputs(graph, next(iter(spec.trees))))
    # Claimed first, so that the script's other variables give way to the spec's names.
    for name in spec.names(DATA, ANALYSES):
        translation.variable("data", name)
    for name in spec.names(MODELS):
        translation.variable("model", name)
    return translation


def in_order(spec: Spec, targets: Iterable[AnyTarget]) -> Iterator[AnyTarget]:
    """Each target once, straight after whatever it still needs."""
    done: set[AnyTarget] = set()
    for target in targets:
        needs = {need: spec.needs.get(need, []) for need in spec.with_needs([target]) if need not in done}
        for need in TopologicalSorter(needs).static_order():
            if need not in done:
                done.add(need)
                yield need


def chunk_of(target: AnyTarget, graph: Graph, translation: Translation) -> Chunk:
    """Raises `Unrepeatable` where R has no counterpart."""
    graph.value(target)
    part = graph.part(target)
    if target.section == DATA:
        rests_on_estimates = any(need.section.is_answer for need in graph.spec.with_needs([target]))
        return dataset_chunk(target.name, part, translation, rests_on_estimates=rests_on_estimates)
    if target.section == MODELS:
        return model_chunk(target.name, translation)
    if target.section == ANALYSES:
        return analysis_chunk(target.name, part, translation)
    if target.section == TABLES:
        return table_chunk(part, translation)
    return figure_chunk(target.name, part, translation)
