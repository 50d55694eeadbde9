"""Work that the models of one dataset share."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from regpress.data.frame import Frame
from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.syntax import Name, Node
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.notices.phrases import quoted
from regpress.spec.params import Params

T = TypeVar("T")


class Workspace:
    def __init__(self, frame: Frame, params: Params) -> None:
        self.frame = frame
        self.scope = frame.scope(params, memory={})
        self._shelves: dict[str, dict[Hashable, Any]] = {}

    def shared(self, shelf: str, key: Hashable, make: Callable[[], T], keep: int = 1) -> T:
        """Remember the last `keep` things of a kind; they are as large as the data."""
        kept = self._shelves.setdefault(shelf, {})
        if key not in kept:
            while len(kept) >= keep:
                del kept[next(iter(kept))]
            kept[key] = make()
        return kept[key]

    def variable(self, node: Node, warn: Warn) -> Vector:
        """An expression over all rows, as R computes terms before it takes a subset."""
        if isinstance(node, Name) and node.name in self.frame.columns:
            return self.frame.columns[node.name]
        value = evaluate(node, replace(self.scope, warn=warn))
        if not value.is_matrix or value.values.shape[1] == 1:
            return as_column(value, self.scope, quoted(node.text))
        if len(value) != self.frame.rows:
            raise Fault(
                "variable_length",
                "{node:quoted} has {value_count:,} rows and the dataset {rows:,}",
                node=node.text,
                value_count=len(value),
                rows=self.frame.rows,
            )
        return Vector(value.numbers(), names=value.names)
