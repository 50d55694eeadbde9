"""`let`: named constants, lists and matrices."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import place_of
from regpress.spec.loader import Located
from regpress.spec.params import Params
from regpress.spec.parts import SCALAR_SCHEMA, Structured, Word


class Constant(Structured, tuple[Any, ...]):
    """Expressions nested to depth 1 (a value or a list) or 2 (a matrix by rows)."""

    @classmethod
    def read(cls, raw: Any, params: Params, depth: int = 1) -> "Constant":
        items = raw if isinstance(raw, list) else [raw]
        if depth == 1 and items and all(isinstance(item, list) for item in items):
            if len({len(row) for row in items}) > 1:
                raise Fault(
                    "ragged_matrix", "the rows of this matrix differ in length; give each the same number of values"
                )
            return cls(cls.read(row, params, 2) for row in items)
        if not items or not all(isinstance(item, str) for item in items):
            raise Fault(
                "constant_shape", "a constant is an expression, a list of them, or a list of lists for a matrix"
            )
        return cls(Expression.read(Located(item, place_of(item)), params) for item in items)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": [*SCALAR_SCHEMA["type"], "array"]}

    def value(self, scope: Scope) -> Vector:
        if isinstance(self[0], Constant):
            rows = [row.value(scope).numbers().ravel() for row in self]
            if len({len(row) for row in rows}) > 1:
                raise Fault(
                    "ragged_matrix", "the rows of this matrix differ in length; give each the same number of values"
                )
            return Vector(np.array(rows))
        values = [evaluate(expression.tree, scope) for expression in self]
        return values[0] if len(values) == 1 else concatenate(values)


Let = dict[Word, Constant]


def evaluate_let(let: Let, scope: Scope, overrides: Mapping[str, Vector]) -> dict[str, Vector]:
    constants: dict[str, Vector] = {}
    scope.constants = constants
    for name, constant in let.items():
        with blame(name):
            if name in scope.columns:
                raise Fault(
                    "constant_hides_column",
                    "{name} is also a column of the data; give the constant another name",
                    name=name,
                )
            constants[name] = overrides[name] if name in overrides else constant.value(scope.for_column(name))
    return constants
