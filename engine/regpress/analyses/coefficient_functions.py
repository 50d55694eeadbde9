"""Expressions in a model's coefficients: their values, their derivatives, and the values that they can take."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from regpress.analyses.derivatives import derivative
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import BUILT_IN, Scope
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.expressions.vector import Floats, number
from regpress.models.formula.design import INTERCEPT
from regpress.models.results.fit import Fit
from regpress.models.results.terms import term_key
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import quoted
from regpress.spec.params import Params, is_parameter
from regpress.spec.parts import Word

# In standard errors: how far the coefficients are moved, to see whether an expression can pass a value.
_DISTANCES = 4.0 ** np.arange(13)

_MAX_DEPTH = 100


class _TermFinder:
    """Rewrites an expression so that each part which spells a term, such as I(x^2) or a:b, is a plain name."""

    def __init__(self, fit: Fit, params: Params) -> None:
        self.fit = fit
        self.params = params
        self.positions = {term_key(row.name): index for index, row in enumerate(fit.coefficients)}
        if term_key(INTERCEPT) in self.positions:
            self.positions.setdefault(term_key("Intercept"), self.positions[term_key(INTERCEPT)])
        # The position of the coefficient that each new name stands for.
        self.used: dict[str, int] = {}

    def rewritten(self, node: Tree) -> Tree:
        if term_key(node.text) in self.positions:
            return self._name_for(self.positions[term_key(node.text)], node)
        if isinstance(node, Name) and node.name not in BUILT_IN and not is_parameter(node.name, self.params):
            return self._name_for(self.fit.position(node.name), node)
        if isinstance(node, Call):
            return Call(node.function, tuple(map(self.rewritten, node.args)), node.keywords)
        return node

    def _name_for(self, index: int, node: Tree) -> Name:
        if self.fit.coefficients[index].estimate is None:
            raise Fault(
                "term_without_estimate",
                "{term} has no estimate in {fit}, being collinear; leave it out",
                term=node.text,
                fit=self.fit.name,
            )
        self.used[f"b{index}"] = index
        return Name(f"b{index}")


def in_coefficients(source: Word, fit: Fit, params: Params) -> tuple[Tree, dict[str, int]]:
    """Return the parsed expression, and the position of the coefficient for each name in it.

    An equation `a = b` becomes a - b.
    """
    finder = _TermFinder(fit, params)
    tree = Name(str(source)) if term_key(source) in finder.positions else parse(str(source))
    if equation := call_to(tree, "=", "=="):
        if any(call_to(side, "=", "==") for side in equation.args):
            sides = [side.strip() for side in re.split("==?", source)]
            raise Fault(
                "chained_hypothesis",
                "a hypothesis has one equals sign; write a list, [{equations}]",
                equations=", ".join(f"{first} = {second}" for first, second in pairwise(sides)),
            )
        tree = Call("-", equation.args)
    if tree.depth > _MAX_DEPTH:
        raise Fault(
            "hypothesis_too_long",
            "the expression passes the limit of {limit} operations in a row; shorten it",
            limit=_MAX_DEPTH,
        )
    tree = finder.rewritten(tree)
    check_calls(tree, params)
    if not finder.used:
        raise Fault(
            "hypothesis_without_term",
            "{source:quoted} names no term of {fit}; use one, in `backticks` if it has odd characters",
            source=source,
            fit=fit.name,
        )
    return tree, finder.used


class CoefficientFunction:
    """An expression in one fit's coefficients, with its `value` and its `gradient` at the estimates."""

    def __init__(self, source: Word, fit: Fit, params: Params) -> None:
        self.source = source
        self._fit = fit
        self._params = params
        with blame(source):
            self._tree, self._positions = in_coefficients(source, fit, params)
            self.value = self._at(fit.estimates)
            self.gradient = self._gradient()

    def _scope(self, coefficients: Floats) -> Scope:
        columns = {name: number(coefficients[index]) for name, index in self._positions.items()}
        return Scope(columns, params=self._params)

    def _at(self, coefficients: Floats) -> float:
        return evaluate(self._tree, self._scope(coefficients)).scalar(quoted(self.source))

    def _std_error(self, index: int) -> float:
        return self._fit.coefficients[index].std_error or 1.0

    def _gradient(self) -> Floats:
        scope = self._scope(self._fit.estimates)
        rates = {
            index: derivative(self._tree, scope, name, spread=self._std_error(index))
            for name, index in self._positions.items()
        }
        gradient = np.zeros(len(self._fit.coefficients))
        for index, rate in rates.items():
            gradient[index] = 0.0 if rate is None else rate.item()
        if all(rate is None for rate in rates.values()) or not np.isfinite([self.value, *gradient]).all():
            raise Fault(
                "no_derivative",
                "{source:quoted} has no derivative at the estimates of {fit}, so it has no standard error; "
                "use a smooth function of the terms",
                source=self.source,
                fit=self._fit.name,
            )
        return gradient

    def can_reach(self, null: float) -> bool:
        """Return whether some coefficients put the expression beyond `null`. For exp(b) and 0, none do."""
        gap = self.value - null
        for coefficients in self._trial_coefficients():
            (value,) = evaluate(self._tree, self._scope(coefficients)).numbers().ravel()
            # The margin keeps rounding error, as in 1 - p - q, from counting as a negative value.
            if gap == 0 or (value - null) / gap < -1e-9:
                return True
        return False

    def is_linear(self) -> bool:
        """Return whether the expression lies on its tangent at the estimates, wherever the coefficients are moved."""
        for coefficients in self._trial_coefficients():
            (value,) = evaluate(self._tree, self._scope(coefficients)).numbers().ravel()
            changes = self.gradient * np.nan_to_num(coefficients - self._fit.estimates)
            size = abs(self.value) + np.abs(changes).sum() + np.abs(self.gradient * np.nan_to_num(coefficients)).sum()
            if not abs(value - self.value - changes.sum()) <= 1e-9 * size:
                return False
        return True

    def _trial_coefficients(self) -> Iterator[Floats]:
        """Yield the estimates with their signs turned, and then moved ever further, all together and one by one."""
        estimates = self._fit.estimates
        yield -estimates
        steps = [
            np.eye(1, len(estimates), index)[0] * self._std_error(index) * (np.sign(self.gradient[index]) or 1)
            for index in self._positions.values()
        ]
        for step in (np.sum(steps, axis=0), *steps):
            for distance in _DISTANCES:
                yield estimates - distance * step
                yield estimates + distance * step
