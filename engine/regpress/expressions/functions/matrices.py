"""Matrix algebra, for deriving estimators by hand."""

import numpy as np

from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.groups import Groups
from regpress.expressions.registry import Shape, register
from regpress.expressions.syntax import Call, Name
from regpress.expressions.vector import Floats, Vector, number, text
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size


def _matrix(x: Vector) -> Floats:
    return x.numbers() if x.is_matrix else x.numbers()[:, None]


def _size(matrix: Floats) -> str:
    return " × ".join(map(str, matrix.shape))


def square(x: Vector, function: str) -> Floats:
    matrix = _matrix(x)
    if matrix.shape[0] != matrix.shape[1] or not matrix.size or not np.isfinite(matrix).all():
        raise Fault(
            "needs_square_matrix",
            "{function}() needs a square matrix without missing values, and this one is {matrix}",
            function=function,
            matrix=_size(matrix),
        )
    return matrix


@register(Shape.WHOLE, "%*%")
def product(x: Vector, y: Vector) -> Vector:
    left = _matrix(x)
    right = _matrix(y)
    if not x.is_matrix and len(left) == len(right):
        left = left.T
    elif not y.is_matrix and left.shape[1] == 1:
        right = right.T
    if left.shape[1] != len(right):
        raise Fault(
            "non_conformable",
            "%*% cannot multiply {left} by {right}; transpose one with t()",
            left=_size(left),
            right=_size(right),
        )
    check_size(len(left), right.shape[1], "the product")
    return Vector(left @ right, names=y.names if y.is_matrix else ())


@register(Shape.WHOLE, "%o%", "outer")
def outer(x: Vector, y: Vector) -> Vector:
    check_size(x.values.size, y.values.size, "the outer product")
    return Vector(np.outer(x.numbers(), y.numbers()))


@register(Shape.WHOLE, "t")
def transpose(x: Vector) -> Vector:
    return Vector(_matrix(x).T)


@register(Shape.WHOLE, "crossprod")
def crossprod(x: Vector, y: Vector | None = None) -> Vector:
    return product(transpose(x), x if y is None else y)


@register(Shape.WHOLE, "solve")
def solve(a: Vector, b: Vector | None = None) -> Vector:
    matrix = square(a, "solve")
    if b is not None and len(b) != len(matrix):
        raise Fault(
            "non_conformable",
            "solve() cannot match a {matrix} matrix with {rows} rows",
            matrix=_size(matrix),
            rows=len(b),
        )
    if not np.linalg.cond(matrix, 1) < 1 / np.finfo(float).eps:
        raise Fault(
            "singular_matrix",
            "solve() was given a singular matrix; remove a collinear column or rescale a very large one",
        )
    solution = np.linalg.solve(matrix, np.eye(len(matrix)) if b is None else b.numbers())
    return Vector(solution, names=a.names if b is None or not b.is_matrix else b.names)


@register(Shape.WHOLE, "det")
def det(x: Vector) -> Vector:
    return number(np.linalg.det(square(x, "det")))


@register(Shape.WHOLE, "chol")
def chol(x: Vector) -> Vector:
    try:
        return Vector(np.linalg.cholesky(square(x, "chol")).T, names=x.names)
    except np.linalg.LinAlgError:
        raise Fault("not_positive_definite", "chol() needs a positive definite matrix") from None


@register(Shape.WHOLE, "diag")
def diag(x: Vector) -> Vector:
    if x.is_matrix:
        return Vector(x.numbers().diagonal().copy(), names=x.names if len(x) == len(x.names) else ())
    size = x.integer("the size") if len(x) == 1 else len(x)
    check_size(size, size, "diag()")
    return Vector(np.eye(size) if len(x) == 1 else np.diag(x.numbers()))


@register(Shape.WHOLE, "cbind")
def cbind(call: Call, *values: Vector, **_: Vector) -> Vector:
    blocks = [_matrix(value) for value in values]
    height = max(map(len, blocks), default=0)
    if not blocks or any(len(block) not in (1, height) for block in blocks):
        raise Fault("bind_lengths", "{function}() needs parts of one length, or single values", function=call.function)
    check_size(height, sum(block.shape[1] for block in blocks), "the matrix")
    names: list[str] = []
    for value, block, keyword, arg in zip(values, blocks, call.keywords, call.args):
        name = keyword or (arg.name if isinstance(arg, Name) else "")
        names += value.names if value.is_matrix and value.names else [name] * block.shape[1]
    return Vector(np.hstack([np.broadcast_to(b, (height, b.shape[1])) for b in blocks]), names=tuple(names))


@register(Shape.WHOLE, "rbind")
def rbind(call: Call, *values: Vector, **_: Vector) -> Vector:
    return transpose(cbind(call, *(transpose(value) if value.is_matrix else value for value in values)))


@register(Shape.WHOLE, "matrix")
def matrix(data: Vector, nrow: Vector | None = None, ncol: Vector | None = None, byrow: Vector = NO) -> Vector:
    values = data.numbers().ravel(order="F")
    if ncol is not None:
        width = ncol.integer("ncol", 1)
    elif nrow is not None:
        width = max(len(values) // nrow.integer("nrow", 1), 1)
    else:
        width = 1
    height = len(values) // width if nrow is None else nrow.integer("nrow", 1)
    check_size(height, width, "the matrix")
    if len(values) not in (1, height * width):
        raise Fault(
            "matrix_length",
            "{length} values do not fill a {height} × {width} matrix; change nrow or ncol",
            length=len(values),
            height=height,
            width=width,
        )
    return Vector(np.resize(values, height * width).reshape(height, width, order="C" if byrow.scalar("byrow") else "F"))


@register(Shape.WHOLE, "rowsum")
def rowsum(x: Vector, group: Vector) -> Vector:
    if group.values.shape != (len(x),) or not _matrix(x).size:
        raise Fault(
            "group_length",
            "rowsum() has {rows:,} rows but {length:,} group values; use the rows that the model used",
            rows=len(x),
            length=len(group),
        )
    groups = Groups.by([group])
    return Vector(np.column_stack([groups.sum(c) for c in _matrix(x).T]), names=x.names if x.is_matrix else ())


@register(Shape.WHOLE, "rowSums", "colSums", "rowMeans", "colMeans")
def margins(call: Call, x: Vector, *, na_rm: Vector = NO) -> Vector:
    values = _matrix(x) if call.function.startswith("row") else _matrix(x).T
    is_counted = ~np.isnan(values) if na_rm.scalar("na.rm") else np.ones(values.shape, dtype=bool)
    sums = values.sum(axis=1, where=is_counted)
    return Vector(sums if call.function.endswith("Sums") else sums / is_counted.sum(axis=1))


@register(Shape.WHOLE, "drop", "as.vector")
def drop(call: Call, x: Vector) -> Vector:
    flatten = 1 in x.values.shape or call.function == "as.vector"
    return x.with_values(x.values.ravel(order="F")) if flatten and x.is_matrix else x


@register(Shape.WHOLE, "colnames", "names")
def colnames(x: Vector) -> Vector:
    if not x.names:
        raise Fault("no_names", "this value has no names; take them from model.matrix() or coef()")
    return text(x.names)


register(Shape.WHOLE, "as.matrix")(lambda x: Vector(_matrix(x), names=x.names if x.is_matrix else ()))
register(Shape.WHOLE, "nrow")(lambda x: number(len(x)))
register(Shape.WHOLE, "ncol")(lambda x: number(x.values.shape[1] if x.is_matrix else 1))
