"""What the translation of any expression into R needs to know."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from regpress.data.frame import Frame
from regpress.expressions.evaluate import evaluate
from regpress.expressions.scope import Scope
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault
from regpress.r_export.chunk import Chunk
from regpress.spec.params import Params


@dataclass(frozen=True)
class BaseTranslator:
    """Translates expressions over one frame, and notes in `chunk` what they need.

    In R a labelled column holds its codes. `haven_columns` are those that still carry haven's labels there.
    """

    chunk: Chunk
    params: Params
    frame: Frame = field(default_factory=lambda: Frame({}))
    haven_columns: frozenset[str] = frozenset()
    constants: Mapping[str, Vector] = field(default_factory=dict)
    # Names that stand for other R code, such as a model's name or `n()` outside dplyr.
    replacements: Mapping[str, str] = field(default_factory=dict)

    def over(self, frame: Frame) -> Self:
        return replace(self, frame=frame)

    def __call__(self, tree: Tree) -> str:
        """Return the expression as R code."""
        raise NotImplementedError

    def value_of(self, tree: Tree) -> Vector | None:
        """Return the expression's value in regpress, to learn its type, or None if it has none."""
        scope: Scope = self.frame.scope(self.params, constants=self.constants, stream=Stream.seeded(0))
        scope.wants_summary = True
        try:
            return evaluate(tree, scope)
        except Fault:
            return None
