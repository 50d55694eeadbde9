"""Computes, caches and writes the targets of the `figures` section."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from regpress.figures.picture import Picture
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.graph.rebuild_reasons import CacheKeyInputs
from regpress.pipeline.handlers.base import File, Handler, WriteContext
from regpress.pipeline.plan.sections import Target

if TYPE_CHECKING:
    from regpress.figures.base import FigureSpec


def _formats_wanted(part: FigureSpec, graph: Graph) -> list[str]:
    if graph.options.is_check_only:
        return []
    published = part.formats if graph.options.is_publishing else ()
    return sorted({*graph.options.picture_formats, *published})


class FigureHandler(Handler["FigureSpec", Picture]):
    is_cached_last = True

    def key_inputs(self, target: Target[FigureSpec, Picture], graph: Graph) -> CacheKeyInputs:
        return {
            "the formats wanted": " ".join(_formats_wanted(graph.part(target), graph)),
            "`for_each`": str(graph.spec.has_roster),
        }

    def compute(self, part: FigureSpec, inputs: TargetInputs) -> Picture:
        from regpress.figures.drawing import drawn

        wanted = _formats_wanted(part, inputs.graph)
        # The document's PDF can start once it has the figure's, and the other files are saved meanwhile.
        first = ["pdf"] if "pdf" in inputs.graph.options.picture_formats.intersection(wanted) else wanted
        return drawn(part, inputs, first, later=set(wanted) - set(first))

    def to_bytes(self, value: Picture) -> bytes:
        return value.to_bytes()

    def from_bytes(self, data: bytes) -> Picture:
        return Picture.from_bytes(data)

    def files(self, target: Target[FigureSpec, Picture], context: WriteContext) -> Iterator[File]:
        asked_for = context.graph.part(target).formats
        for extension, data in context.graph.value(target).files.items():
            if extension in asked_for or extension in context.linked_figures:
                yield f"{target.section.folder}/{target.name}.{extension}", data
