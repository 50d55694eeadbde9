"""The value of a syntax tree in a scope."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest
from operator import methodcaller

import numpy as np

from regpress.expressions import functions  # noqa: F401 (fills the registry)
from regpress.expressions.groups import Groups
from regpress.expressions.registry import FUNCTIONS, Function, Shape, bind
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import Blank, Call, Name, Node, Number, String, call_to
from regpress.expressions.vector import Mask, Vector, concatenate, logical, number, text
from regpress.notices import habits, limits
from regpress.notices.faults import Fault, Faults, unknown_parameter
from regpress.notices.notice import Notice, ignore
from regpress.notices.phrases import nearest, quoted
from regpress.spec.params import Params

MODEL_FUNCTIONS = ("model.matrix", "coef", "vcov", "residuals", "resid", "fitted", "nobs", "hatvalues")
_ROW_NUMBERS = {"1:n()", "seq_len(n())"}


def check_calls(tree: Node, params: Params | None = None) -> None:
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
            is_parameter = isinstance(node, Name) and node.name.startswith("params.")
            if is_parameter and params is not None and node.text[7:] not in params:
                raise unknown_parameter(node.text[7:], params)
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
def evaluate(tree: Node, scope: Scope) -> Vector:
    if scope.groups is not None and not _is_vectorised(tree, scope):
        return _group_by_group(tree, scope, scope.groups)
    if scope.settled is not None and scope.groups is None:
        if tree not in scope.settled:
            scope.settled[tree] = _compiled(tree)
        return scope.settled[tree](scope)
    return _value(tree, scope)


def _compiled(node: Node) -> Callable[[Scope], Vector]:
    """For an expression that runs many times: calls are bound once, and redone only when an argument is new."""
    if isinstance(node, Name):
        return methodcaller("lookup", node.name)
    if not isinstance(node, Call):
        constant = _literal(node)
        return lambda scope: constant
    function = FUNCTIONS.get(node.function)
    if function is None or function.variadic or function.context not in ((), ("scope",)):
        return partial(_value, node)
    operands, parameters = [_compiled(arg) for arg in node.args], bind(node.function, node.keywords)
    run, is_elementwise, is_random = function.run, function.shape is Shape.ELEMENTWISE, bool(function.context)
    last: list[Vector] | None = None
    result = _literal(Blank())

    def call(scope: Scope) -> Vector:
        nonlocal last, result
        args = [operand(scope) for operand in operands]
        # Vectors compare by identity.
        if is_random or args != last:
            named = dict(zip(parameters, _conformed(args, node) if is_elementwise else args))
            result, last = run(scope, **named) if is_random else run(**named), args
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


def column(tree: Node, scope: Scope) -> Vector:
    return as_column(evaluate(tree, scope), scope, quoted(tree.text))


def condition(tree: Node, scope: Scope) -> Mask:
    """The rows where a condition is true; missing counts as not."""
    value = column(tree, scope)
    if value.kind != "logical" and (value.kind != "number" or not np.isin(value.values[~value.missing], (0, 1)).all()):
        raise Fault(
            "not_a_condition",
            "{tree:quoted} is not true or false; compare it with something, as in `x > 0`",
            tree=tree.text,
        )
    _warn_of_near_misses(tree, scope)
    return value.values == 1


def check_refusal_codes(tree: Node, scope: Scope, rows_used: Mask) -> None:
    """Refuse an expression that gives a number which rests on a refusal code in one of these rows.

    For callers that learn their rows only after evaluating, in a scope whose `rows_used` is false throughout.
    """
    if not _reads_refusal_codes(tree, scope):
        return
    value = evaluate(tree, replace(scope, rows_used=rows_used, warn=ignore))
    if value.kind == "number" and len(value) == len(rows_used):
        value.take(rows_used).numbers()


def _reads_refusal_codes(tree: Node, scope: Scope) -> bool:
    names = filter(None, (match_column(name, scope.columns) for name in tree.names()))
    label_sets = (scope.columns[name].value_labels for name in names)
    return any(labels and labels.refusals for labels in label_sets)


def _warn_of_near_misses(tree: Node, scope: Scope) -> None:
    """A value that no row has, a letter away from one that some do, is most likely a typo."""
    for test in filter(None, (call_to(node, "==", "!=", "%in%") for node in tree.walk())):
        name = test.args[0].text.strip("`")
        levels = scope.columns[name].levels if name in scope.columns else ()
        for wanted in (node.value for node in test.args[1].walk() if isinstance(node, String)):
            if wanted not in levels and (close := nearest(wanted, levels)):
                scope.warn(
                    Notice(
                        "no_such_value",
                        "no row of {name} is {wanted:quoted}; did you mean {close:quoted}?",
                        name=name,
                        wanted=wanted,
                        close=close,
                    )
                )


@lru_cache(maxsize=4096)
def _literal(node: Node) -> Vector:
    if isinstance(node, Number):
        return number(node.value)
    return text([node.value]) if isinstance(node, String) else logical(True)


def _value(node: Node, scope: Scope) -> Vector:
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
                "{function}() reads a model, which only an analysis of `kind: compute` can do",
                function=node.function,
            )
        return scope.models(node.args[0].names()[0], node.function)
    function = FUNCTIONS[node.function]
    args = [_value(arg, scope) for arg in _operands(node)]
    result = _apply(function, node, args, scope)
    if scope.memory is not None and function.shape is Shape.SUMMARY:
        scope.memory[node.text] = result
    return result


def _operands(call: Call) -> Sequence[Node]:
    if call.function != "case_when":
        return call.args
    operands: list[Node] = []
    for keyword, arg in zip(call.keywords, call.args):
        case = call_to(arg, "~")
        if keyword == ".default":
            operands += [Name("TRUE"), arg]
        elif case and len(case.args) == 2:
            operands += case.args
        else:
            raise Fault("case_shape", "case_when() takes cases such as x > 0 ~ 'high', not {arg:quoted}", arg=arg.text)
    return operands


def _apply(function: Function, call: Call, args: list[Vector], scope: Scope) -> Vector:
    groups, shape = scope.groups, function.shape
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
    leading, named = [supplied[name] for name in function.context], {}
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
    return [arg if arg.is_matrix else Vector(arg.values[:, None], arg.kind, arg.levels) for arg in args]


def _reads_rows(node: Node, scope: Scope) -> bool:
    return any(
        (isinstance(part, Name) and match_column(part.name, scope.columns))
        or (isinstance(part, Call) and (not part.args or _needs_scope(part)))
        for part in node.walk()
    )


def _needs_scope(call: Call) -> bool:
    return call.function in FUNCTIONS and "scope" in FUNCTIONS[call.function].context


def _is_vectorised(node: Node, scope: Scope) -> bool:
    """Whether all groups can be computed at once."""
    if not isinstance(node, Call) or node.text in _ROW_NUMBERS:
        return True
    if node.function not in FUNCTIONS:
        return False
    shape, operands = FUNCTIONS[node.function].shape, _operands(node)
    if shape is Shape.WHOLE:
        return False
    if shape is Shape.FIRST_ELEMENTWISE:
        return _is_vectorised(operands[0], scope) and not any(_reads_rows(arg, scope) for arg in operands[1:])
    return all(_is_vectorised(arg, scope) or _is_one_constant(arg, scope) for arg in operands)


def _is_one_constant(node: Node, scope: Scope) -> bool:
    return not _reads_rows(node, scope) and len(_value(node, replace(scope, groups=None))) == 1


def _group_by_group(tree: Node, scope: Scope, groups: Groups) -> Vector:
    used = [name for wanted in tree.names() if (name := match_column(wanted, scope.columns))]
    members, pieces = groups.rows(), []
    for group, rows in enumerate(members):
        own = {name: scope.columns[name] for name in used}
        columns = {name: value.take(np.array([group]) if value.per_group else rows) for name, value in own.items()}
        pieces.append(_value(tree, replace(scope, columns=columns, rows=len(rows), groups=None, earlier=None)))
    if all(piece.values.size == 1 for piece in pieces):
        return replace(concatenate(pieces), per_group=True)
    filled = [as_column(piece, Scope(rows=len(rows)), quoted(tree.text)) for piece, rows in zip(pieces, members)]
    return concatenate(filled).take(np.argsort(groups.order))
