"""The base class of the sections' handlers."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from regpress.data.frame import Frame
from regpress.document.schema import Overrides
from regpress.notices.notice import Warn
from regpress.pipeline.graph.graph import Columns, Computed, Graph, SectionEvaluator
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.plan.sections import P, Target, V
from regpress.spec.audience import Audience

# A path inside the entry's folder, and its content.
File = tuple[str, bytes]


class WriteContext(NamedTuple):
    """What a handler needs in order to write a target's files."""

    graph: Graph
    overrides: Overrides
    warn: Warn
    audience: Audience
    # Gives a dataset's rows as that audience may have them.
    rows: Callable[[Target[Any, Frame]], Frame]
    # The extensions of the figures' files that the document points to, as the .tex does to their PDFs.
    linked_figures: frozenset[str]


class Handler(SectionEvaluator[P, V]):
    """Computes the values of one section's targets, and writes their files."""

    def evaluate(self, target: Target[P, V], graph: Graph, columns: Columns) -> Computed[V]:
        inputs = TargetInputs(graph, target, columns)
        return Computed(self.compute(graph.part(target), inputs), inputs.warnings)

    @abstractmethod
    def compute(self, part: P, inputs: TargetInputs) -> V: ...

    @abstractmethod
    def files(self, target: Target[P, V], context: WriteContext) -> Iterator[File]:
        """Return the files that the target publishes."""

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        """Return the text for `regpress show`."""
        return []
