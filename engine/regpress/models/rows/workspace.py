"""Evaluates variables and caches the work that the models of one dataset share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Name, Tree
from regpress.expressions.vector import Mask, Vector
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn, ignore
from regpress.notices.phrases import quoted
from regpress.spec.params import Params

T = TypeVar("T")


class Workspace:
    def __init__(self, frame: Frame, params: Params, memory: Mapping[str, Vector] | None = None) -> None:
        """`memory` holds what functions such as poly() learnt from other rows, to be used for these too."""
        self.frame = frame
        # Terms are computed before the rows are known, so refusal codes are looked for afterwards.
        self.scope = frame.scope(params, memory=dict(memory or {}), rows_used=np.zeros(frame.rows, dtype=bool))
        self._caches: dict[str, dict[Hashable, Any]] = {}

    def shared(self, kind: str, key: Hashable, make: Callable[[], T], keep: int = 1) -> T:
        """Return the cached value for `key`, calling `make` if there is none.

        Only the last `keep` values of a kind are kept, since they are as large as the data.
        """
        cache = self._caches.setdefault(kind, {})
        if key not in cache:
            while len(cache) >= keep:
                del cache[next(iter(cache))]
            cache[key] = make()
        return cache[key]

    def variable(self, node: Tree, warn: Warn) -> Vector:
        """Evaluate an expression over all rows, as R computes terms before it takes a subset."""
        if isinstance(node, Name) and node.name in self.frame.columns:
            return self.frame.columns[node.name]
        value = evaluate(node, replace(self.scope, warn=warn))
        if not value.is_matrix or value.values.shape[1] == 1:
            return as_column(value, self.scope, quoted(node.text))
        if len(value) != self.frame.rows:
            raise Fault(
                "variable_length",
                "{variable:quoted} has {length:,} rows and the dataset {rows:,}; give one for each row",
                variable=node.text,
                length=len(value),
                rows=self.frame.rows,
            )
        return Vector(value.numbers(), names=value.names)

    def groups(self, nodes: Sequence[Tree], rows: Mask | slice = slice(None), fingerprint: Hashable = "all") -> Groups:
        """Return the groups that these variables form in some rows.

        `fingerprint` identifies those rows in the cache.
        """

        def make() -> Groups:
            columns = [self.variable(node, ignore) for node in nodes]
            for node, column in zip(nodes, columns):
                if column.is_matrix:
                    raise Fault(
                        "group_columns",
                        "{variable} has several columns, so it cannot define groups; use one column",
                        variable=node.text,
                    )
            return Groups.by([column.take(rows) for column in columns])

        return self.shared("groups", (*(node.text for node in nodes), fingerprint), make, keep=6)
