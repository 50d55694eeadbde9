"""Expressions under `by` whose parts have lengths of their own in each group, as `sum(x[x > 0])` does.

Subsets, sorts and the functions applied to them are computed for all groups at once. Anything else, such as a random
draw, runs once for each group, which is slower and defines what the result must be.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions import calls
from regpress.expressions.combining import concatenate
from regpress.expressions.comparison import COMPARISONS
from regpress.expressions.functions.sequences import subset
from regpress.expressions.functions.windows import PANEL_FUNCTIONS
from regpress.expressions.groups import Groups
from regpress.expressions.periods import in_time_order
from regpress.expressions.registry import FUNCTIONS, Shape, bind
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.expressions.vector import Ints, Mask, Vector, number
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.phrases import quoted


class _NeedsEachGroup(Exception):
    """The expression cannot be computed for all groups at once."""


@dataclass(frozen=True)
class Ragged:
    """Any number of values for each group. `groups` has each value's group, and within a group they are in order."""

    values: Vector
    groups: Groups

    @classmethod
    def one_each(cls, values: Vector) -> "Ragged":
        return cls(replace(values, per_group=False), Groups(np.arange(len(values)), len(values)))

    @property
    def has_one_each(self) -> bool:
        return bool((self.groups.sizes == 1).all())

    def take(self, rows: Ints | Mask) -> "Ragged":
        return Ragged(self.values.take(rows), Groups(self.groups.codes[rows], self.groups.count))

    def laid_out_as(self, groups: Groups) -> Vector:
        """Return the values arranged like those of `groups`.

        A group's single value is repeated; other sizes must agree.
        """
        if groups is self.groups or np.array_equal(groups.codes, self.groups.codes):
            return self.values
        if self.has_one_each:
            return self.values.take(self.groups.first_rows[groups.codes])
        if not np.array_equal(groups.sizes, self.groups.sizes):
            raise _NeedsEachGroup
        return self.values.take(self.groups.order[self.groups.starts[groups.codes] + groups.position])


def evaluate_by_group(tree: Tree, scope: Scope, groups: Groups) -> Vector:
    """Evaluate an expression under `by`, and return one value for each group or one for each row."""
    scope = replace(scope, rows_used=None)
    try:
        result = _ragged(tree, scope, groups)
        if result.has_one_each:
            return replace(result.values.take(result.groups.first_rows), per_group=True)
        return result.laid_out_as(groups)
    except (_NeedsEachGroup, Fault):
        # Some calls are refused only for all groups at once, as several quantiles are. A true mistake is raised again.
        return _group_by_group(tree, scope, groups)


def _ragged(tree: Tree, scope: Scope, groups: Groups) -> Ragged:
    if not calls.reads_rows(tree, scope):
        return _in_every_group(_constant(tree, scope), groups)
    if calls.is_vectorised(tree, scope):
        value = calls.value_of(tree, scope)
        if value.per_group:
            return Ragged.one_each(value)
        if value.values.shape != groups.codes.shape:
            raise _NeedsEachGroup
        return Ragged(value, groups)
    assert isinstance(tree, Call)
    if tree.function == "[" and len(tree.args) == 2:
        return _subset(tree, scope, groups)
    if tree.function == "sort":
        return _sort(tree, scope, groups)
    if tree.function in _REARRANGEMENTS:
        return _REARRANGEMENTS[tree.function](_ragged(tree.args[0], scope, groups))
    if tree.function in ("as.integer", "as.numeric"):
        factor = call_to(tree.args[0], "factor", "as.factor")
        if factor and len(factor.args) == 1:
            return _level_numbers(_ragged(factor.args[0], scope, groups))
    return _applied(tree, scope, groups)


def _constant(tree: Tree, scope: Scope) -> Vector:
    if calls.reads_rows(tree, scope):
        raise _NeedsEachGroup
    return calls.value_of(tree, replace(scope, groups=None))


def _in_every_group(constant: Vector, groups: Groups) -> Ragged:
    if constant.is_matrix or constant.names:
        raise _NeedsEachGroup
    check_size(len(constant) * groups.count, 1, "the grouped value")
    codes, positions = np.divmod(np.arange(len(constant) * groups.count), len(constant))
    return Ragged(constant.take(positions), Groups(codes, groups.count))


def _applied(call: Call, scope: Scope, groups: Groups) -> Ragged:
    """Apply a function that takes groups, or needs none, to ragged arguments."""
    function = FUNCTIONS.get(call.function)
    if function is None or function.shape is Shape.WHOLE or call.function in PANEL_FUNCTIONS:
        raise _NeedsEachGroup
    if calls.finds_levels(call) or calls.guards_refusal_codes(call, scope):
        raise _NeedsEachGroup
    args: list[Ragged | Vector] = []
    for position, operand in enumerate(calls.operands(call)):
        is_setting = position > 0 and function.shape is Shape.FIRST_ELEMENTWISE
        if is_setting or calls.is_one_constant(operand, scope):
            args.append(_constant(operand, scope))
        else:
            args.append(_ragged(operand, scope, groups))
    ragged = [arg for arg in args if isinstance(arg, Ragged)]
    layout = next((arg.groups for arg in ragged if not arg.has_one_each), ragged[0].groups)
    if function.shape is not Shape.ELEMENTWISE and len({arg.has_one_each for arg in ragged}) > 1:
        raise _NeedsEachGroup
    values = [arg.laid_out_as(layout) if isinstance(arg, Ragged) else arg for arg in args]
    result = calls.apply(function, call, values, replace(scope, groups=layout, rows=len(layout.codes)))
    if result.per_group:
        return Ragged.one_each(result)
    if result.values.shape != layout.codes.shape:
        raise _NeedsEachGroup
    return Ragged(result, layout)


def _subset(call: Call, scope: Scope, groups: Groups) -> Ragged:
    source, index_tree = call.args
    index = _ragged(index_tree, scope, groups)
    if index.values.kind not in ("number", "logical"):
        raise _NeedsEachGroup
    if index.values.kind == "logical":
        return _where(_ragged(source, scope, groups), index)
    positions = np.trunc(index.values.as_codes().values)
    if (positions < 1).any():
        return _without(_ragged(source, scope, groups), _constant(index_tree, scope))
    if not calls.reads_rows(source, scope):
        return Ragged(subset(_constant(source, scope), index.values), index.groups)
    x = _ragged(source, scope, groups)
    owners = index.groups.codes
    inside = positions <= x.groups.sizes[owners]
    places = np.where(inside, x.groups.starts[owners] + positions - 1, -1).astype(np.intp)
    return Ragged(x.values.take_or_missing(np.append(x.groups.order, -1)[places]), index.groups)


def _where(x: Ragged, condition: Ragged) -> Ragged:
    """Return the values for which the condition holds. As in R, a missing condition gives a missing value."""
    truth = condition.laid_out_as(x.groups).values
    masked = x.values.with_values(np.where(np.isnan(truth), np.nan, x.values.values))
    return Ragged(masked, x.groups).take(truth != 0)


def _without(x: Ragged, negative_positions: Vector) -> Ragged:
    if not (negative_positions.values <= -1).all():
        raise _NeedsEachGroup
    return x.take(~np.isin(x.groups.position + 1, -np.trunc(negative_positions.values)))


def _sort(call: Call, scope: Scope, groups: Groups) -> Ragged:
    operands = dict(zip(bind(call.function, call.keywords), call.args))
    x = _ragged(operands["x"], scope, groups)
    present = x.take(~x.values.missing)
    ordered = present.take(np.argsort(in_time_order(present.values).values))
    is_decreasing = "decreasing" in operands and _constant(operands["decreasing"], scope).scalar("decreasing")
    return _rev(ordered) if is_decreasing else ordered


def _rev(x: Ragged) -> Ragged:
    return x.take(np.arange(len(x.values))[::-1])


def _unique(x: Ragged) -> Ragged:
    return x.take(np.sort(x.groups.crossed(Groups.of_values(x.values.values)).first_rows))


def _seq_along(x: Ragged) -> Ragged:
    return Ragged(number(x.groups.position + 1), x.groups)


def _which(x: Ragged) -> Ragged:
    return _seq_along(x).take(x.values.numbers() == 1)


_REARRANGEMENTS: dict[str, Callable[[Ragged], Ragged]] = {
    "rev": _rev,
    "unique": _unique,
    "seq_along": _seq_along,
    "which": _which,
}


def _level_numbers(x: Ragged) -> Ragged:
    """Return each value's place among the distinct values of its group."""
    cells = x.groups.crossed(Groups.of_values(x.values.as_factor().values))
    places = Groups(x.groups.codes[cells.first_rows], x.groups.count).position + 1
    return Ragged(Vector(np.where(x.values.missing, np.nan, places[cells.codes])), x.groups)


def _group_by_group(tree: Tree, scope: Scope, groups: Groups) -> Vector:
    _check_plain_comparisons(tree, scope)
    names = filter(None, (match_column(name, scope.columns) for name in tree.names()))
    used = {name: scope.columns[name] for name in names}
    members = groups.rows()
    pieces = []
    for group, rows in enumerate(members):
        columns = {name: _part(value, np.array([group]) if value.per_group else rows) for name, value in used.items()}
        group_scope = replace(scope, columns=columns, rows=len(rows), groups=None, earlier=None, is_one_group=True)
        group_scope.keyed_draws = scope.keyed_draws and scope.keyed_draws.within(rows)
        pieces.append(calls.value_of(tree, group_scope))
    if all(piece.values.size == 1 for piece in pieces):
        return replace(_joined(pieces), per_group=True)
    what = quoted(tree.text) + " in a group"
    filled = [calls.as_column(piece, Scope(rows=len(rows)), what) for piece, rows in zip(pieces, members)]
    return _joined(filled).take(np.argsort(groups.order))


def _check_plain_comparisons(tree: Tree, scope: Scope) -> None:
    """Check the comparisons of columns with constants over all rows, as no one group can tell what the data lack."""
    ungrouped = replace(scope, groups=None)
    for node in tree.walk():
        call = call_to(node, *COMPARISONS)
        if call and all(isinstance(arg, Name) or not calls.reads_rows(arg, scope) for arg in call.args):
            calls.check_comparison(call, [calls.value_of(arg, ungrouped) for arg in call.args], scope)


def _part(column: Vector, rows: Ints) -> Vector:
    """Return one group's rows. Text keeps only that group's levels, or each group would be slowed by all of them."""
    part = column.take(rows)
    if part.kind != "text":
        return part
    codes = np.unique(part.values[~part.missing])
    levels = tuple(part.levels[int(code)] for code in codes)
    return replace(part, values=np.where(part.missing, np.nan, np.searchsorted(codes, part.values)), levels=levels)


def _joined(pieces: list[Vector]) -> Vector:
    """Concatenate the groups' results. Pieces of one factor share its levels, which then need no merging."""
    if pieces and pieces[0].levels and all(piece.levels is pieces[0].levels for piece in pieces):
        return pieces[0].with_values(np.concatenate([piece.values.ravel() for piece in pieces]))
    return concatenate(pieces)
