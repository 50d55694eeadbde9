"""The value of a syntax tree in a scope."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np

from regpress.expressions.calls import (
    IF_ELSE,
    MODEL_FUNCTIONS,
    apply,
    as_column,
    conformed,
    is_vectorised,
    literal,
    reads_refusal_codes,
    value_of,
)
from regpress.expressions.durations import is_time
from regpress.expressions.mistakes import CONNECTIVES, check_written_conditions, is_condition
from regpress.expressions.registry import FUNCTIONS, Shape, bind
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Blank, Call, Name, Tree, call_to
from regpress.expressions.vector import Mask, Vector
from regpress.notices import habits, limits
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import ignore
from regpress.notices.phrases import quoted
from regpress.registry import with_plugin_hint
from regpress.spec.params import Params, is_parameter, parameter_value

__all__ = [
    "MODEL_FUNCTIONS",
    "as_column",
    "check_calls",
    "check_refusal_codes",
    "column",
    "condition",
    "evaluate",
    "warn_of_ranked_refusals",
]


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
    joined = {id(arg) for node in tree.walk() if (call := call_to(node, *CONNECTIVES)) for arg in call.args}
    for node in tree.walk():
        with faults.catching():
            if isinstance(node, Name) and params is not None and is_parameter(node.name, params):
                parameter_value(node.name, params)
            if isinstance(node, Call) and not (id(node) in cases and node.function == "~"):
                _check_call(node)
            if isinstance(node, Call) and node.function in CONNECTIVES and id(node) not in joined:
                check_written_conditions(node)
    faults.check()


def _check_call(call: Call) -> None:
    if call.function == "=":
        operator = "!=" if call.args[1].text.startswith("!") else "=="
        wording = "{call:quoted} uses `=`; to compare, write `{operator}`"
        raise Fault("assignment_for_comparison", wording, call=call.text, operator=operator)
    if call.function == "~" and len(call.args) == 1:
        raise _leading_tilde(call)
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
    elif not FUNCTIONS.find(call.function):
        close = _misspelt_function(call.function)
        cure = f"did you mean {close}()?" if close else "the manual's page on expressions lists the functions"
        cure = habits.FUNCTIONS.get(call.function, cure)
        # A plug-in may well have a name such as winsorize, but not np.log or C.
        is_foreign = call.function in habits.FUNCTIONS and ("." in call.function or call.function.isupper())
        raise Fault(
            "unknown_function",
            "there is no function {function:quoted}; {functions}",
            function=call.function,
            functions=cure if is_foreign else with_plugin_hint(cure),
        )
    else:
        bind(call.function, call.keywords)


def _leading_tilde(call: Call) -> Fault:
    """Return the fault for an expression that starts with `~`.

    `~` is "not" in Stata and pandas, and starts a one-sided formula in R, as in `cluster = ~firm`.
    """
    operand = call.args[0].text
    cure = f'for "not", write !{operand}'
    if not operand.startswith("("):
        cure += f"; for R's one-sided formula, write {operand} alone"
    return Fault("leading_tilde", "{call:quoted} starts with `~`; {cure}", call=call.text, cure=cure)


def _misspelt_function(name: str) -> str | None:
    """Return the function whose name this is but for case, punctuation or one typing mistake after its first letter.

    A name that is merely similar is usually another function, as is.infinite is beside is.finite.
    """
    names = (known for known in (*sorted(FUNCTIONS), *MODEL_FUNCTIONS) if known[0].isalpha())
    plain = {re.sub(r"[._]", "", known).lower(): known for known in names}
    wanted = re.sub(r"[._]", "", name).lower()[:40]
    if wanted in plain:
        return plain[wanted]
    shortened = _without_one_letter(wanted)
    near_misses = (known for word, known in plain.items() if len(word) > 2 and shortened & _without_one_letter(word))
    return next(near_misses, None)


def _without_one_letter(word: str) -> set[str]:
    """Return the word, and each that it becomes by losing a letter other than its first."""
    return {word[:position] + word[position + 1 :] for position in range(1, len(word) + 1)}


@np.errstate(all="ignore")
def evaluate(tree: Tree, scope: Scope) -> Vector:
    """Return the value of an expression: one value, one for each row or group, or a matrix."""
    if scope.compiled is None:
        warn_of_ranked_refusals(tree, scope)
    if scope.wants_summary and _summarizes_an_extreme(tree):
        scope = replace(scope, wants_summary=False)
    if scope.groups is not None and not is_vectorised(tree, scope):
        from regpress.expressions.grouped import evaluate_by_group

        return evaluate_by_group(tree, scope, scope.groups)
    if scope.compiled is not None and scope.groups is None:
        if tree not in scope.compiled:
            scope.compiled[tree] = _compiled(tree)
        return scope.compiled[tree](scope)
    return value_of(tree, scope)


def _summarizes_an_extreme(tree: Tree) -> bool:
    """Return whether min() or max() is inside another summary that expects a column, as in sum(max(x, 0))."""
    calls = (node for node in tree.walk() if isinstance(node, Call) and node.function in FUNCTIONS)
    summarized = (arg for call in calls if FUNCTIONS[call.function].shape is Shape.SUMMARY for arg in call.args)
    return any(call_to(node, "min", "max") for arg in summarized for node in arg.walk())


def warn_of_ranked_refusals(tree: Tree, scope: Scope) -> None:
    """Warn if an ordering comparison is true for a refusal code.

    `agreement >= 4` holds for 8 = "Don't know". An expression that names the column again may allow for that.
    """
    if not isinstance(tree, Call) or not reads_refusal_codes(tree, scope):
        return
    mentions = Counter(node.name for node in tree.walk() if isinstance(node, Name))
    for call in tree.walk():
        if not isinstance(call, Call) or call.function not in ("<", "<=", ">", ">="):
            continue
        names = [arg.name for arg in call.args if isinstance(arg, Name) and reads_refusal_codes(arg, scope)]
        if len(names) != 1 or mentions[names[0]] > 1 or call.names() != names:
            continue
        ungrouped = replace(scope, groups=None, warn=ignore)
        coded = ungrouped.lookup(names[0]).as_codes()
        holds = value_of(call, ungrouped).values == 1
        if coded.value_labels is None or len(holds) != len(coded):
            continue
        is_refusal = np.isin(coded.values, coded.value_labels.refusals)
        counted = holds & is_refusal & (True if scope.rows_used is None else scope.rows_used)
        if counted.any() and (holds & ~is_refusal).any():
            scope.warn(coded.value_labels.ranking(call.text, np.unique(coded.values[counted]).tolist()))


def _compiled(node: Tree) -> Callable[[Scope], Vector]:
    """Compile an expression that runs many times. Its calls are bound once, and redone only when an argument is new."""
    if isinstance(node, Name):
        return methodcaller("lookup", node.name)
    if not isinstance(node, Call):
        constant = literal(node)
        return lambda scope: constant
    function = FUNCTIONS.get(node.function)
    if function is None or function.variadic or function.context not in ((), ("scope",)):
        return partial(value_of, node)
    operands = [_compiled(arg) for arg in node.args]
    parameters = bind(node.function, node.keywords)
    run = function.load()
    is_elementwise = function.shape is Shape.ELEMENTWISE
    is_random = bool(function.context)
    is_choice = node.function in IF_ELSE
    last: list[Vector] | None = None
    result = literal(Blank())

    def call(scope: Scope) -> Vector:
        nonlocal last, result
        if is_choice and reads_refusal_codes(node, scope):
            return value_of(node, scope)
        args = [operand(scope) for operand in operands]
        # Vectors compare by identity.
        if is_random or args != last:
            if any(map(is_time, args)):
                return apply(function, node, args, scope)
            named = dict(zip(parameters, conformed(args, node) if is_elementwise else args))
            result = run(scope, **named) if is_random else run(**named)
            last = args
        return result

    return call


def column(tree: Tree, scope: Scope) -> Vector:
    return as_column(evaluate(tree, scope), scope, quoted(tree.text))


def condition(tree: Tree, scope: Scope) -> Mask:
    """Return the rows where a condition is true; missing counts as not."""
    value = column(tree, scope).as_codes()
    if not is_condition(value):
        raise Fault(
            "not_a_condition",
            "{tree:quoted} is not true or false; compare it with something, as in `x > 0`",
            tree=tree.text,
        )
    return value.values == 1


def check_refusal_codes(tree: Tree, scope: Scope, rows_used: Mask) -> None:
    """Refuse an expression that gives a number computed from a refusal code in one of these rows.

    This is for callers that learn their rows only after evaluating, in a scope whose `rows_used` is false throughout.
    """
    if not reads_refusal_codes(tree, scope):
        return
    value = evaluate(tree, replace(scope, rows_used=rows_used, warn=ignore))
    if value.kind == "number" and len(value) == len(rows_used):
        value.take(rows_used).numbers()
