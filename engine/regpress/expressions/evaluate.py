"""The value of a syntax tree in a scope."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest
from operator import methodcaller

import numpy as np

from regpress.expressions import functions  # noqa: F401 (fills the registry)
from regpress.expressions.comparison import COMPARISONS, Side, check_can_hold
from regpress.expressions.functions.factors import FACTOR_FUNCTIONS
from regpress.expressions.groups import Groups
from regpress.expressions.registry import FUNCTIONS, Function, Shape, bind
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import Blank, Call, Name, Number, String, Tree, call_to
from regpress.expressions.vector import Mask, Vector, concatenate, logical, number, text
from regpress.notices import habits, limits
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import ignore
from regpress.notices.phrases import nearest, quoted
from regpress.spec.params import Params, is_parameter, parameter_value

MODEL_FUNCTIONS = ("model.matrix", "coef", "vcov", "residuals", "resid", "fitted", "nobs", "hatvalues")
_IF_ELSE = ("ifelse", "if_else")
_ROW_NUMBERS = {"1:n()", "seq_len(n())"}


def check_calls(tree: Tree, params: Params | None = None) -> None:
    """Refuse unknown functions, arguments and parameters without evaluating anything."""
    if tree.depth > limits.OPERATIONS_IN_A_ROW:
        raise Fault(
            "expression_too_long",
            "the expression passes the limit of {limit} operations in a row; split it",
            limit=limits.OPERATIONS_IN_A_ROW,
        )
    faults = Faults()
    cases = {id(arg) for node in tree.walk() if (call := call_to(node, "case_when")) for arg in call.args}
    for node in tree.walk():
        with faults.catching():
            if isinstance(node, Name) and params is not None and is_parameter(node.name, params):
                parameter_value(node.name, params)
            if isinstance(node, Call) and not (id(node) in cases and node.function == "~"):
                _check_call(node)
    faults.check()


def _check_call(call: Call) -> None:
    if call.function == "=":
        raise Fault("assignment_for_comparison", "{call:quoted} uses `=`; to compare, write `==`", call=call.text)
    if call.function == "~" and len(call.args) == 1:
        raise Fault(
            "needless_tilde", "{call:quoted} needs no `~`; write {args}", call=call.text, args=call.args[0].text
        )
    if call.function == "~":
        raise Fault(
            "misplaced_tilde", "{call:quoted} uses `~`, which belongs in a formula or in case_when()", call=call.text
        )
    if call.function in MODEL_FUNCTIONS:
        if len(call.args) != 1 or not isinstance(call.args[0], Name):
            raise Fault(
                "needs_model_name",
                "{function}() takes the name of a model, as in {function}(m)",
                function=call.function,
            )
    elif call.function not in FUNCTIONS:
        close = nearest(call.function, [*FUNCTIONS, *MODEL_FUNCTIONS])
        remedy = f"did you mean {close}()?" if close else "the manual's page on expressions lists the functions"
        raise Fault(
            "unknown_function",
            "there is no function {function:quoted}; {functions}",
            function=call.function,
            functions=habits.FUNCTIONS.get(call.function, remedy),
        )
    else:
        bind(call.function, call.keywords)


@np.errstate(all="ignore")
def evaluate(tree: Tree, scope: Scope) -> Vector:
    """The value of an expression: one value, one for each row or group, or a matrix."""
    if scope.groups is not None and not _is_vectorised(tree, scope):
        return _group_by_group(tree, scope, scope.groups)
    if scope.settled is not None and scope.groups is None:
        if tree not in scope.settled:
            scope.settled[tree] = _compiled(tree)
        return scope.settled[tree](scope)
    return _value(tree, scope)


def _compiled(node: Tree) -> Callable[[Scope], Vector]:
    """For an expression that runs many times: calls are bound once, and redone only when an argument is new."""
    if isinstance(node, Name):
        return methodcaller("lookup", node.name)
    if not isinstance(node, Call):
        constant = _literal(node)
        return lambda scope: constant
    function = FUNCTIONS.get(node.function)
    if function is None or function.variadic or function.context not in ((), ("scope",)):
        return partial(_value, node)
    operands = [_compiled(arg) for arg in node.args]
    parameters = bind(node.function, node.keywords)
    run = function.run
    is_elementwise = function.shape is Shape.ELEMENTWISE
    is_random = bool(function.context)
    is_choice = node.function in _IF_ELSE
    last: list[Vector] | None = None
    result = _literal(Blank())

    def call(scope: Scope) -> Vector:
        nonlocal last, result
        if is_choice and _reads_refusal_codes(node, scope):
            return _value(node, scope)
        args = [operand(scope) for operand in operands]
        # Vectors compare by identity.
        if is_random or args != last:
            named = dict(zip(parameters, _conformed(args, node) if is_elementwise else args))
            result = run(scope, **named) if is_random else run(**named)
            last = args
        return result

    return call


def as_column(value: Vector, scope: Scope, what: str) -> Vector:
    """One value for each row of the scope."""
    if value.is_matrix:
        if value.values.shape[1] != 1:
            raise Fault(
                "several_columns",
                "{what} gives {shape} columns; pick one with [, 1] or name them all, as `a, b:`",
                what=what,
                shape=value.values.shape[1],
            )
        value = value.with_values(value.values[:, 0])
    if value.per_group and scope.groups is not None:
        return value.take(scope.groups.codes)
    if len(value) == scope.rows or scope.rows is None:
        return value.with_values(value.values) if value.names or value.per_group else value
    if len(value) != 1:
        raise Fault(
            "wrong_length",
            "{what} gives {value_count:,} values for {rows:,} rows; give one, or one for each row",
            what=what,
            value_count=len(value),
            rows=scope.rows,
        )
    return value.with_values(np.repeat(value.values, scope.rows))


def column(tree: Tree, scope: Scope) -> Vector:
    return as_column(evaluate(tree, scope), scope, quoted(tree.text))


def condition(tree: Tree, scope: Scope) -> Mask:
    """The rows where a condition is true; missing counts as not."""
    value = column(tree, scope).as_codes()
    if value.kind != "logical" and (value.kind != "number" or not np.isin(value.values[~value.missing], (0, 1)).all()):
        raise Fault(
            "not_a_condition",
            "{tree:quoted} is not true or false; compare it with something, as in `x > 0`",
            tree=tree.text,
        )
    return value.values == 1


def check_refusal_codes(tree: Tree, scope: Scope, rows_used: Mask) -> None:
    """Refuse an expression that gives a number which rests on a refusal code in one of these rows.

    For callers that learn their rows only after evaluating, in a scope whose `rows_used` is false throughout.
    """
    if not _reads_refusal_codes(tree, scope):
        return
    value = evaluate(tree, replace(scope, rows_used=rows_used, warn=ignore))
    if value.kind == "number" and len(value) == len(rows_used):
        value.take(rows_used).numbers()


def _reads_refusal_codes(tree: Tree, scope: Scope) -> bool:
    names = filter(None, (match_column(name, scope.columns) for name in tree.names()))
    label_sets = (scope.columns[name].value_labels for name in names)
    return any(labels and labels.refusals for labels in label_sets)


def _excused(value: Vector, rows_used: Mask) -> Vector:
    """The value without its refusal codes' guard, if none of them is in a row that counts."""
    labels = value.value_labels
    if not labels or not labels.refusals or len(value) != len(rows_used):
        return value
    if np.isin(value.as_codes().values[rows_used], labels.refusals).any():
        return value
    return replace(value, value_labels=replace(labels, refusals=()))


@lru_cache(maxsize=4096)
def _literal(node: Tree) -> Vector:
    if isinstance(node, Number):
        return number(node.value)
    return text([node.value]) if isinstance(node, String) else logical(True)


def _value(node: Tree, scope: Scope) -> Vector:
    if isinstance(node, Name):
        return scope.lookup(node.name)
    if not isinstance(node, Call):
        assert isinstance(node, Number | String | Blank)
        return _literal(node)
    if scope.memory is not None and node.text in scope.memory:
        return scope.memory[node.text]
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
    if node.function in COMPARISONS and scope.has_all_values:
        _check_comparison(node, args, scope)
    result = _apply(function, node, args, scope)
    if scope.memory is not None and function.shape is Shape.SUMMARY:
        scope.memory[node.text] = result
    return result


def _arguments(function: Function, call: Call, scope: Scope) -> list[Vector]:
    """The values of a call's operands. Refusal codes are let through in the rows where they cannot reach a result."""
    operands = _operands(call)
    if call.function in (*_IF_ELSE, "case_when") and _reads_refusal_codes(call, scope):
        return _branches(call, scope)
    if scope.rows_used is None or call.function == "cut":
        return [_value(operand, scope) for operand in operands]
    if function.shape in (Shape.ELEMENTWISE, Shape.FIRST_ELEMENTWISE) or call.function == "cbind":
        return [_excused(_value(operand, scope), scope.rows_used) for operand in operands]
    # A mean or a lag carries one row's value into others.
    all_rows = replace(scope, rows_used=None)
    return [_value(operand, all_rows) for operand in operands]


def _branches(call: Call, scope: Scope) -> list[Vector]:
    """The operands of ifelse() or case_when(), each evaluated for the rows that take it."""
    operands = _operands(call)
    undecided = np.ones(scope.rows or 0, dtype=bool) if scope.rows_used is None else scope.rows_used

    def value_for(operand: Tree, rows: Mask) -> Vector:
        return _value(operand, replace(scope, rows_used=rows))

    def may_be(truth: bool, test: Vector) -> Mask:
        if test.values.shape != undecided.shape or test.per_group:
            return np.ones_like(undecided)
        return ~test.missing & ((test.as_codes().values != 0) == truth)

    if call.function in _IF_ELSE:
        parameters = bind(call.function, call.keywords)
        test = value_for(operands[parameters.index("test")], undecided)
        rows = {"yes": undecided & may_be(True, test), "no": undecided & may_be(False, test)}
        return [
            test if parameter == "test" else value_for(operand, rows.get(parameter, undecided))
            for parameter, operand in zip(parameters, operands)
        ]
    values = []
    for case, outcome in zip(operands[::2], operands[1::2]):
        test = value_for(case, undecided)
        values += [test, value_for(outcome, undecided & may_be(True, test))]
        undecided = undecided & (may_be(False, test) | ~may_be(True, test))
    return values


def _check_comparison(call: Call, args: Sequence[Vector], scope: Scope) -> None:
    if all(arg.kind in ("number", "logical") for arg in args):
        return
    sides = [Side(tree, value, is_constant=not _reads_rows(tree, scope)) for tree, value in zip(call.args, args)]
    for other in sides[1:]:
        check_can_hold(sides[0], other, call, scope.warn)


def _operands(call: Call) -> Sequence[Tree]:
    if call.function != "case_when":
        return call.args
    operands: list[Tree] = []
    default: list[Tree] = []
    for keyword, arg in zip(call.keywords, call.args):
        case = call_to(arg, "~")
        if keyword == ".default":
            default = [Name("TRUE"), arg]
        elif case and len(case.args) == 2:
            operands += case.args
        else:
            raise Fault("case_shape", "case_when() takes cases such as x > 0 ~ 'high', not {arg:quoted}", arg=arg.text)
    return operands + default


def _apply(function: Function, call: Call, args: list[Vector], scope: Scope) -> Vector:
    """Run a function on its arguments, which under `by` may have one value for each group or for each row."""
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
        args = _conformed(args, call)
    elif shape in (Shape.SUMMARY, Shape.WINDOW):
        groups = groups or Groups.single(args[0].values.size if args else scope.rows or 0)
        per_group = per_group or (scope.groups is not None and shape is Shape.SUMMARY)
        if scope.groups is not None and args and len(args[0]) == 1 != len(groups.codes):
            groups = Groups(np.arange(groups.count), groups.count)
            args[0] = args[0].with_values(np.repeat(args[0].values, groups.count))
    supplied: dict[str, object] = {"scope": scope, "groups": groups, "call": call}
    leading = [supplied[name] for name in function.context]
    named = {}
    for parameter, arg in zip_longest(bind(call.function, call.keywords), args):
        if parameter:
            named[parameter] = arg
        else:
            leading.append(arg)
    result = function.run(*leading, **named)
    return result.with_values(result.values, per_group) if per_group or result.per_group else result


def _conformed(args: list[Vector], call: Call) -> list[Vector]:
    """Arguments whose shapes broadcast. A vector beside a matrix runs down its rows."""
    if len(args) == 1 or (len(args) == 2 and args[0].values.shape == args[1].values.shape):
        return args
    shapes = {arg.values.shape for arg in args if arg.values.size != 1}
    widest = max(shapes, key=len, default=(1,))
    if len(shapes) > 1 and not (len(widest) == 2 and shapes == {widest, widest[:1]}):
        sizes = " and ".join(" × ".join(map(str, shape)) for shape in sorted(shapes))
        raise Fault(
            "lengths_differ",
            "{call:quoted} combines lengths {sizes}; only a single value is recycled, so use rep()",
            call=call.text,
            sizes=sizes,
        )
    if not any(arg.is_matrix for arg in args):
        return args
    if len(widest) == 1 and shapes:
        return [arg.with_values(arg.values.ravel()) for arg in args]
    return [arg if arg.is_matrix else replace(arg, values=arg.values[:, None], names=()) for arg in args]


def _reads_rows(node: Tree, scope: Scope) -> bool:
    return any(
        (isinstance(part, Name) and match_column(part.name, scope.columns))
        or (isinstance(part, Call) and (not part.args or _needs_scope(part)))
        for part in node.walk()
    )


def _needs_scope(call: Call) -> bool:
    """Whether a call can differ from row to row though its arguments do not, as a draw does."""
    is_conversion = call.function in FACTOR_FUNCTIONS
    return call.function in FUNCTIONS and "scope" in FUNCTIONS[call.function].context and not is_conversion


def _is_vectorised(node: Tree, scope: Scope) -> bool:
    """Whether all groups can be computed at once."""
    if not isinstance(node, Call) or node.text in _ROW_NUMBERS:
        return True
    if node.function not in FUNCTIONS:
        return False
    shape = FUNCTIONS[node.function].shape
    operands = _operands(node)
    if shape is Shape.WHOLE or _finds_levels(node):
        return False
    if shape is Shape.FIRST_ELEMENTWISE:
        return _is_vectorised(operands[0], scope) and not any(_reads_rows(arg, scope) for arg in operands[1:])
    return all(_is_vectorised(arg, scope) or _is_one_constant(arg, scope) for arg in operands)


def _finds_levels(call: Call) -> bool:
    """Whether a call makes a factor of the values that it meets, which differ from group to group."""
    if call.function in ("factor", "as.factor", "ordered"):
        return "levels" not in bind(call.function, call.keywords)
    return call.function == "interaction"


def _is_one_constant(node: Tree, scope: Scope) -> bool:
    return not _reads_rows(node, scope) and len(_value(node, replace(scope, groups=None))) == 1


def _check_plain_comparisons(tree: Tree, scope: Scope) -> None:
    """Check the comparisons of columns with constants over all rows, as no one group can tell what the data lack."""
    ungrouped = replace(scope, groups=None)
    for node in tree.walk():
        call = call_to(node, *COMPARISONS)
        if call and all(isinstance(arg, Name) or not _reads_rows(arg, scope) for arg in call.args):
            _check_comparison(call, [_value(arg, ungrouped) for arg in call.args], scope)


def _group_by_group(tree: Tree, scope: Scope, groups: Groups) -> Vector:
    used = [name for wanted in tree.names() if (name := match_column(wanted, scope.columns))]
    _check_plain_comparisons(tree, scope)
    members = groups.rows()
    pieces = []
    for group, rows in enumerate(members):
        own = {name: scope.columns[name] for name in used}
        columns = {name: value.take(np.array([group]) if value.per_group else rows) for name, value in own.items()}
        group_scope = replace(
            scope, columns=columns, rows=len(rows), groups=None, earlier=None, rows_used=None, is_one_group=True
        )
        pieces.append(_value(tree, group_scope))
    if all(piece.values.size == 1 for piece in pieces):
        return replace(concatenate(pieces), per_group=True)
    filled = [as_column(piece, Scope(rows=len(rows)), quoted(tree.text)) for piece, rows in zip(pieces, members)]
    return concatenate(filled).take(np.argsort(groups.order))
