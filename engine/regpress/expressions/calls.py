"""The value of a call and of its operands, for all rows and groups at once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from regpress.expressions.comparison import COMPARISONS, Side, check_can_hold
from regpress.expressions.durations import is_time, run_on_times
from regpress.expressions.functions.factors import FACTOR_FUNCTIONS
from regpress.expressions.groups import Groups
from regpress.expressions.mistakes import (
    CONNECTIVES,
    ORDERINGS,
    check_conditions,
    check_not_chained,
    extreme_of_columns,
)
from regpress.expressions.registry import FUNCTIONS, Function, Shape, bind
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import Blank, Call, Name, Number, String, Tree, call_to
from regpress.expressions.vector import Mask, Vector, logical, number, text
from regpress.notices.faults import Fault

MODEL_FUNCTIONS = ("model.matrix", "coef", "vcov", "residuals", "resid", "fitted", "nobs", "hatvalues")
IF_ELSE = ("ifelse", "if_else")
_ROW_NUMBERS = {"1:n()", "seq_len(n())"}


def reads_refusal_codes(tree: Tree, scope: Scope) -> bool:
    names = filter(None, (match_column(name, scope.columns) for name in tree.names()))
    label_sets = (scope.columns[name].value_labels for name in names)
    return any(labels and labels.refusals for labels in label_sets)


def guards_refusal_codes(call: Call, scope: Scope) -> bool:
    """Return whether a call chooses among branches, which may keep refusal codes from its result."""
    return call.function in (*IF_ELSE, "case_when") and reads_refusal_codes(call, scope)


def _allow_unused_refusals(value: Vector, rows_used: Mask) -> Vector:
    """Return the value with its refusal codes allowed as numbers, if none of them is in a row that is used."""
    labels = value.value_labels
    if not labels or not labels.refusals or len(value) != len(rows_used):
        return value
    if np.isin(value.as_codes().values[rows_used], labels.refusals).any():
        return value
    return replace(value, value_labels=replace(labels, refusals=()))


@lru_cache(maxsize=4096)
def literal(node: Tree) -> Vector:
    if isinstance(node, Number):
        return number(node.value)
    return text([node.value]) if isinstance(node, String) else logical(True)


def value_of(node: Tree, scope: Scope) -> Vector:
    if isinstance(node, Name):
        return scope.lookup(node.name)
    if not isinstance(node, Call):
        assert isinstance(node, Number | String | Blank)
        return literal(node)
    if scope.memory is not None and node.text in scope.memory:
        return scope.memory[node.text]
    if scope.groups is not None and not reads_rows(node, scope):
        return value_of(node, replace(scope, groups=None))
    if scope.groups is not None and node.text in _ROW_NUMBERS:
        return number(scope.groups.position + 1)
    if node.function in MODEL_FUNCTIONS:
        if scope.models is None:
            raise Fault(
                "model_outside_compute",
                "{function}() reads a model, which only an analysis of `kind: compute` or a figure's layer can do",
                function=node.function,
            )
        return scope.models(node.args[0].names()[0], node.function)
    function = FUNCTIONS[node.function]
    args = _arguments(function, node, scope)
    if scope.keyed_draws and (drawn := scope.keyed_draws.value(node, args, scope)) is not None:
        return drawn
    if node.function in COMPARISONS and scope.has_all_values:
        check_comparison(node, args, scope)
    result = apply(function, node, args, scope)
    if scope.memory is not None and function.shape is Shape.SUMMARY:
        scope.memory[node.text] = result
    return result


def _arguments(function: Function, call: Call, scope: Scope) -> list[Vector]:
    """Return the values of a call's operands.

    Refusal codes are let through in the rows where they cannot reach a result.
    """
    trees = operands(call)
    if guards_refusal_codes(call, scope):
        return _branches(call, scope)
    if scope.rows_used is None or call.function == "cut":
        return [value_of(operand, scope) for operand in trees]
    if function.shape in (Shape.ELEMENTWISE, Shape.FIRST_ELEMENTWISE) or call.function == "cbind":
        return [_allow_unused_refusals(value_of(operand, scope), scope.rows_used) for operand in trees]
    # A mean or a lag carries one row's value into others.
    all_rows = replace(scope, rows_used=None)
    return [value_of(operand, all_rows) for operand in trees]


def _branches(call: Call, scope: Scope) -> list[Vector]:
    """Return the operands of ifelse() or case_when(), each evaluated for the rows that take it."""
    trees = operands(call)
    undecided = np.ones(scope.rows or 0, dtype=bool) if scope.rows_used is None else scope.rows_used

    def value_for(operand: Tree, rows: Mask) -> Vector:
        return value_of(operand, replace(scope, rows_used=rows))

    def may_be(truth: bool, test: Vector) -> Mask:
        if test.values.shape != undecided.shape or test.per_group:
            return np.ones_like(undecided)
        return ~test.missing & ((test.as_codes().values != 0) == truth)

    if call.function in IF_ELSE:
        parameters = bind(call.function, call.keywords)
        test = value_for(trees[parameters.index("test")], undecided)
        rows = {"yes": undecided & may_be(True, test), "no": undecided & may_be(False, test)}
        return [
            test if parameter == "test" else value_for(operand, rows.get(parameter, undecided))
            for parameter, operand in zip(parameters, trees)
        ]
    values = []
    for case, outcome in zip(trees[::2], trees[1::2]):
        test = value_for(case, undecided)
        values += [test, value_for(outcome, undecided & may_be(True, test))]
        undecided = undecided & (may_be(False, test) | ~may_be(True, test))
    return values


def check_comparison(call: Call, args: Sequence[Vector], scope: Scope) -> None:
    if all(arg.kind in ("number", "logical") for arg in args):
        return
    sides = [Side(tree, value, is_constant=not reads_rows(tree, scope)) for tree, value in zip(call.args, args)]
    for other in sides[1:]:
        check_can_hold(sides[0], other, call, scope.warn)


def operands(call: Call) -> Sequence[Tree]:
    if call.function != "case_when":
        return call.args
    trees: list[Tree] = []
    default: list[Tree] = []
    for keyword, arg in zip(call.keywords, call.args):
        case = call_to(arg, "~")
        if keyword == ".default":
            default = [Name("TRUE"), arg]
        elif case and len(case.args) == 2:
            trees += case.args
        else:
            raise Fault("case_shape", "case_when() takes cases such as x > 0 ~ 'high', not {arg:quoted}", arg=arg.text)
    return trees + default


def apply(function: Function, call: Call, args: list[Vector], scope: Scope) -> Vector:
    """Run a function on its arguments, which under `by` may have one value for each group or for each row."""
    _check_meaning(call, args, scope)
    if function.may_read_other_rows and scope.is_new_data:
        raise Fault(
            "function_on_new_rows",
            "the plug-in function {name}() may depend on all the rows, so it cannot be applied to new values; if each "
            "row's result is its own, write @plugin.function(elementwise=True), or else make the column with `mutate`",
            name=call.function,
        )
    groups = scope.groups
    shape = function.shape
    per_group = False
    if groups is not None and any(arg.per_group for arg in args):
        per_group = all(arg.per_group or len(arg) == 1 != scope.rows for arg in args)
        if shape is Shape.FIRST_ELEMENTWISE:
            per_group = args[0].per_group
        if per_group:
            groups = Groups(np.arange(groups.count), groups.count)
        else:
            args = [arg.take(groups.codes) if arg.per_group else arg for arg in args]
    if shape is Shape.ELEMENTWISE:
        args = conformed(args, call)
    elif shape in (Shape.SUMMARY, Shape.WINDOW):
        groups = groups or Groups.single(args[0].values.size if args else scope.rows or 0)
        per_group = per_group or (scope.groups is not None and shape is Shape.SUMMARY)
        are_constants = bool(args) and all(len(arg) == 1 for arg in args)
        if scope.groups is not None and are_constants and len(groups.codes) != 1:
            groups = Groups(np.arange(groups.count), groups.count)
            args[0] = args[0].with_values(np.repeat(args[0].values, groups.count))
            per_group = True
    supplied: dict[str, object] = {"scope": scope, "groups": groups, "call": call}
    parameters = bind(call.function, call.keywords)
    # Each case of case_when() is two operands.
    parameters += ("",) * (len(args) - len(parameters))

    def run(values: list[Vector]) -> Vector:
        leading = [supplied[name] for name in function.context]
        named = {}
        for parameter, value in zip(parameters, values):
            if parameter:
                named[parameter] = value
            else:
                leading.append(value)
        return function.load()(*leading, **named)

    result = run_on_times(call, parameters, args, run) if any(map(is_time, args)) else run(args)
    return result.with_values(result.values, per_group) if per_group or result.per_group else result


def _check_meaning(call: Call, args: Sequence[Vector], scope: Scope) -> None:
    """Refuse the mistakes that only the operands' values show. Made-up rows, such as means, would mislead."""
    if scope.is_new_data:
        return
    if call.function in CONNECTIVES and any(arg.kind != "logical" for arg in args):
        are_constants = [len(value) == 1 and not reads_rows(tree, scope) for tree, value in zip(call.args, args)]
        check_conditions(call, args, are_constants)
    elif call.function in ORDERINGS:
        check_not_chained(call, args)
    elif call.function in ("min", "max") and not scope.wants_summary:
        has_several = call.keywords.count("") > 1
        if has_several and any(_is_column(tree, value, scope) for tree, value in zip(call.args, args)):
            raise extreme_of_columns(call)


def _is_column(tree: Tree, value: Vector, scope: Scope) -> bool:
    """Return whether a value differs among the rows that one summary of it would cover."""
    is_one_each = value.per_group or (scope.groups is not None and scope.groups.sizes.max(initial=0) <= 1)
    return len(value) > 1 and not is_one_each and (len(value) == scope.rows or reads_rows(tree, scope))


def conformed(args: list[Vector], call: Call) -> list[Vector]:
    """Return the arguments in shapes that broadcast. A vector beside a matrix runs down its rows."""
    if len(args) == 1 or (len(args) == 2 and args[0].values.shape == args[1].values.shape):
        return args
    shapes = {arg.values.shape for arg in args if arg.values.size != 1}
    widest = max(shapes, key=len, default=(1,))
    if len(shapes) > 1 and not (len(widest) == 2 and shapes == {widest, widest[:1]}):
        sizes = " and ".join(" × ".join(map(str, shape)) for shape in sorted(shapes))
        cure = "only a single value is recycled, so repeat the shorter with rep() if that is meant"
        if call.function in ("==", "!="):
            longer, shorter = call.args if len(args[0]) > len(args[1]) else call.args[::-1]
            match = f"{longer.text} %in% {shorter.text}"
            cure = f"to match any of the values, write {match}"
            if call.function == "!=":
                cure = f"to leave out all of the values, write !({match}) & !is.na({longer.text})"
        raise Fault(
            "lengths_differ",
            "{call:quoted} combines lengths {sizes}; {cure}",
            call=call.text,
            sizes=sizes,
            cure=cure,
        )
    if not any(arg.is_matrix for arg in args):
        return args
    if len(widest) == 1 and shapes:
        return [arg.with_values(arg.values.ravel()) for arg in args]
    return [arg if arg.is_matrix else replace(arg, values=arg.values[:, None], names=()) for arg in args]


def reads_rows(node: Tree, scope: Scope) -> bool:
    return any(
        (isinstance(part, Name) and match_column(part.name, scope.columns))
        or (isinstance(part, Call) and (not part.args or _needs_scope(part)))
        for part in node.walk()
    )


def _needs_scope(call: Call) -> bool:
    """Return whether a call can differ from row to row though its arguments do not, as a draw does."""
    function = FUNCTIONS.get(call.function)
    if function is None or function.shape is Shape.SUMMARY or call.function in FACTOR_FUNCTIONS:
        return False
    return "scope" in function.context


def is_vectorised(node: Tree, scope: Scope) -> bool:
    """Return whether all groups can be computed at once."""
    if not isinstance(node, Call) or node.text in _ROW_NUMBERS:
        return True
    if node.function not in FUNCTIONS:
        return False
    shape = FUNCTIONS[node.function].shape
    trees = operands(node)
    if shape is Shape.WHOLE or finds_levels(node):
        return False
    if shape is Shape.FIRST_ELEMENTWISE:
        return is_vectorised(trees[0], scope) and not any(reads_rows(arg, scope) for arg in trees[1:])
    return all(is_vectorised(arg, scope) or is_one_constant(arg, scope) for arg in trees)


def finds_levels(call: Call) -> bool:
    """Return whether a call makes a factor of the values that it meets, which differ from group to group."""
    if call.function in ("factor", "as.factor", "ordered"):
        return "levels" not in bind(call.function, call.keywords)
    return call.function == "interaction"


def is_one_constant(node: Tree, scope: Scope) -> bool:
    return not reads_rows(node, scope) and len(value_of(node, replace(scope, groups=None))) == 1


def as_column(value: Vector, scope: Scope, what: str) -> Vector:
    """Return one value for each row of the scope."""
    if value.is_matrix:
        if value.values.shape[1] != 1:
            raise Fault(
                "several_columns",
                "{what} gives {columns} columns; pick one with [, 1] or name them all, as `a, b:`",
                what=what,
                columns=value.values.shape[1],
            )
        value = value.with_values(value.values[:, 0])
    if value.per_group and scope.groups is not None:
        return value.take(scope.groups.codes)
    if len(value) == scope.rows or scope.rows is None:
        return value.with_values(value.values) if value.names or value.per_group else value
    if len(value) != 1:
        raise Fault(
            "wrong_length",
            "{what} gives {length:,} values for {rows:,} rows; give one, or one for each row",
            what=what,
            length=len(value),
            rows=scope.rows,
        )
    return value.with_values(np.repeat(value.values, scope.rows))
