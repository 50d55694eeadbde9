"""Derivatives of expressions, by the chain rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions.evaluate import evaluate
from regpress.expressions.registry import bind
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Call, Name, Tree
from regpress.expressions.vector import Floats

# The derivative of an expression. It is None for a constant or a step function.
Rate = Floats | None

_IDENTITY_FUNCTIONS = ("(", "I", "offset", "as.numeric", "as.double")
_STEP_FUNCTIONS = ("floor", "ceiling", "trunc", "round", "signif", "sign", "%/%", "as.integer")


def _normal_density(x: Floats) -> Floats:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


# The derivative of each function of one argument, from that argument and the function's value there.
_ONE_ARGUMENT: dict[str, Callable[[Floats, Floats], Floats]] = {
    "exp": lambda x, y: y,
    "expm1": lambda x, y: np.exp(x),
    "log": lambda x, y: 1 / x,
    "log1p": lambda x, y: 1 / (1 + x),
    "log2": lambda x, y: 1 / (x * np.log(2)),
    "log10": lambda x, y: 1 / (x * np.log(10)),
    "sqrt": lambda x, y: 1 / (2 * y),
    "abs": lambda x, y: np.sign(x),
    "sin": lambda x, y: np.cos(x),
    "cos": lambda x, y: -np.sin(x),
    "tan": lambda x, y: 1 + y * y,
    "sinh": lambda x, y: np.cosh(x),
    "cosh": lambda x, y: np.sinh(x),
    "tanh": lambda x, y: 1 / np.cosh(x) ** 2,
    "asin": lambda x, y: 1 / np.sqrt(1 - x * x),
    "acos": lambda x, y: -1 / np.sqrt(1 - x * x),
    "atan": lambda x, y: 1 / (1 + x * x),
    "asinh": lambda x, y: 1 / np.sqrt(x * x + 1),
    "acosh": lambda x, y: 1 / np.sqrt(x * x - 1),
    "atanh": lambda x, y: 1 / (1 - x * x),
    "plogis": lambda x, y: 1 / (2 + 2 * np.cosh(x)),
    "qlogis": lambda x, y: 1 / (x * (1 - x)),
    "pnorm": lambda x, y: _normal_density(x),
    "qnorm": lambda x, y: 1 / _normal_density(y),
    "dnorm": lambda x, y: -x * y,
}

# The two partial derivatives of each function of two arguments.
_TWO_ARGUMENTS: dict[str, Callable[[Floats, Floats], tuple[Floats, Floats]]] = {
    "*": lambda a, b: (b, a),
    "/": lambda a, b: (1 / b, -a / (b * b)),
    "^": lambda a, b: (b * a ** (b - 1), a**b * np.log(a)),
    "%%": lambda a, b: (np.ones(1), -np.floor(a / b)),
    "log": lambda a, b: (1 / (a * np.log(b)), -np.log(a) / (b * np.log(b) ** 2)),
}


@np.errstate(all="ignore")
def derivative(tree: Tree, scope: Scope, name: str, spread: float) -> Rate:
    """Return the derivative of `tree` with respect to the scope's column `name`, treating step functions as constant.

    `spread` is a usual distance between that column's values. It sizes the differences that are taken for a function
    with no rule here, such as a spline basis.
    """
    return _Differentiator(scope, name, spread).rate(tree)


def _chain_rule(partials: list[Floats], rates: list[Rate]) -> Floats:
    """Apply the chain rule.

    An argument that does not move adds nothing, even where its partial derivative is undefined.
    """
    total = np.zeros(1)
    for partial, rate in zip(partials, rates):
        if rate is not None:
            total = total + np.where((rate == 0) | (partial == 0), 0.0, partial * rate)
    return total


@dataclass(frozen=True)
class _Differentiator:
    scope: Scope
    name: str
    spread: float

    def numbers(self, node: Tree) -> Floats:
        return evaluate(node, self.scope).numbers()

    def rate(self, node: Tree) -> Rate:
        if (node.name if isinstance(node, Name) else node.text) == self.name:
            return np.ones(1)
        is_remembered = self.scope.memory is not None and node.text in self.scope.memory
        if not isinstance(node, Call) or is_remembered or node.function in _STEP_FUNCTIONS:
            return None
        if node.function in ("ifelse", "if_else", "case_when"):
            return self.of_choice(node)
        rates = [self.rate(argument) for argument in node.args]
        if all(rate is None for rate in rates):
            return None
        if node.function in _IDENTITY_FUNCTIONS:
            return rates[0]
        if evaluate(node, self.scope).kind not in ("number", "date"):
            return None
        has_matrix = any(rate is not None and rate.ndim == 2 for rate in rates)
        partials = None if has_matrix else self.partials(node)
        return self.by_differences(node) if partials is None else _chain_rule(partials, rates)

    def partials(self, call: Call) -> list[Floats] | None:
        """Return the derivative with respect to each argument, if there is a rule for it."""
        function, count = call.function, len(call.args)
        if function == "+":
            return [np.ones(1)] * count
        if function == "-":
            return [-np.ones(1)] if count == 1 else [np.ones(1), -np.ones(1)]
        if function in ("pmin", "pmax", "min", "max") and not any(call.keywords):
            # At a kink the tied arguments share the slope, as they do in a central difference.
            chosen = [self.numbers(argument) == self.numbers(call) for argument in call.args]
            return [is_chosen / sum(chosen) for is_chosen in chosen]
        if call.keywords[0]:
            return None
        if count == 1 and function in _ONE_ARGUMENT:
            return [_ONE_ARGUMENT[function](self.numbers(call.args[0]), self.numbers(call))]
        if count == 2 and function in _TWO_ARGUMENTS:
            return list(_TWO_ARGUMENTS[function](*map(self.numbers, call.args)))
        return None

    def of_choice(self, call: Call) -> Rate:
        """Return the derivative of a conditional call, which in each row is that of the branch taken."""
        cases = _cases(call)
        rates = [self.rate(branch) for _, branch in cases]
        if all(rate is None for rate in rates) or evaluate(call, self.scope).kind not in ("number", "date"):
            return None
        result = np.full(1, np.nan)
        for (test, _), rate in reversed(list(zip(cases, rates))):
            holds = True if test is None else np.nan_to_num(self.numbers(test)) != 0
            result = np.where(holds, 0.0 if rate is None else rate, result)
        return result

    def by_differences(self, call: Call) -> Rate:
        """Return the derivative by a five-point difference.

        Apart from rounding, it is exact for polynomials up to the fourth degree.
        """
        column = self.scope.columns[self.name]
        start = column.numbers()
        # A power of two, so that adding it to the column loses nothing.
        step = 2.0 ** np.round(np.log2(max(1e-4 * self.spread, 1e-12 * np.nanmax(np.abs(start)))))

        def moved(steps: int) -> Floats:
            changed = {self.name: replace(column.with_values(start + steps * step), single_precision=False)}
            memory = None if self.scope.memory is None else self.scope.memory | changed
            scope = replace(self.scope, columns={**self.scope.columns, **changed}, memory=memory)
            return evaluate(call, scope).numbers()

        here, above, below = moved(0), moved(1), moved(-1)
        rate = (8 * (above - below) - (moved(2) - moved(-2))) / (12 * step)
        # A function that is flat on one side of a row, such as month(), makes steps.
        rate[(above == here) | (below == here)] = 0.0
        return rate if rate.any() else None


def _cases(call: Call) -> list[tuple[Tree | None, Tree]]:
    """Return the conditions and branches of a conditional call, in order. The default branch has no condition."""
    if call.function == "case_when":
        return [
            (None, case) if keyword or not isinstance(case, Call) else (case.args[0], case.args[1])
            for keyword, case in zip(call.keywords, call.args)
        ]
    arguments = dict(zip(bind(call.function, call.keywords), call.args))
    return [(arguments["test"], arguments["yes"]), (None, arguments["no"])]
