"""Resolves a spec's names to the values that `regpress export` and `code()` hand to `r_export`."""

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter

from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.plan.sections import ANALYSES, DATA, MODELS, AnyTarget
from regpress.pipeline.plan.spec import Spec
from regpress.r_export.parts import ResolvedPart, new_translation
from regpress.r_export.translation import Translation


def translation_of(graph: Graph) -> Translation:
    """Return an empty translation that reads its values from the graph."""
    spec = graph.spec
    return new_translation(TargetInputs(graph, next(iter(spec.trees))), spec.names(DATA, ANALYSES), spec.names(MODELS))


def in_order(spec: Spec, targets: Iterable[AnyTarget]) -> Iterator[AnyTarget]:
    """Yield each target once, straight after those that it needs and that have not come yet."""
    done: set[AnyTarget] = set()
    for target in targets:
        needs = {need: spec.needs.get(need, []) for need in spec.with_needs([target]) if need not in done}
        for need in TopologicalSorter(needs).static_order():
            if need not in done:
                done.add(need)
                yield need


def resolved_part(target: AnyTarget, graph: Graph, *, is_skipped: bool = False) -> ResolvedPart:
    """Return the target's keys and the names of its needs. One that `is_skipped` has no keys."""
    spec = graph.spec
    return ResolvedPart(
        noun=target.section.noun,
        name=target.name,
        definition=None if is_skipped else graph.part(target),
        needs=tuple(need.name for need in spec.needs.get(target, [])),
        depends_on_estimates=any(need.section.is_answer for need in spec.with_needs([target])),
    )
