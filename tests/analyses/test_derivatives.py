"""Derivatives, against the calculus."""

import numpy as np
import pytest
from scipy import special

from regpress.analyses.derivatives import _ONE_ARGUMENT, derivative
from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from regpress.expressions.vector import number

X = np.array([0.2, 0.5, 0.9])


def rate(text, x=X):
    return derivative(parse(text), Scope({"x": number(x)}, len(x), memory={}), "x", spread=0.25)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 / (0.90000001 - x)", 1 / (0.90000001 - X) ** 2),
        ("-x^3 + 2^x", -3 * X**2 + np.log(2) * 2**X),
        ("x^x", X**X * (np.log(X) + 1)),
        ("log(x, base = 3) * x", (np.log(X) + 1) / np.log(3)),
        ("x * (x > 0.5) + floor(4 * x)", [0, 0, 1]),
        ("ifelse(x > 0.3, sqrt(x - 0.3), -x)", [-1, 0.5 / 0.2**0.5, 0.5 / 0.6**0.5]),
        ("case_when(x < 0.3 ~ 1, x < 0.6 ~ x^2, .default = 3 * x)", [0, 1, 3]),
        ("pmax(x - 0.5, 0)", [0, 0.5, 1]),
        ("(x - 0.5)^2", 2 * X - 1),
    ],
)
def test_the_chain_rule_is_exact(text, expected):
    assert rate(text) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("function", _ONE_ARGUMENT)
def test_each_rule_agrees_with_a_difference(function):
    x = X + (function == "acosh")
    above, below = (evaluate(parse(f"{function}(x)"), Scope({"x": number(x + step)})).values for step in (1e-6, -1e-6))
    assert rate(f"{function}(x)", x) == pytest.approx((above - below) / 2e-6, rel=1e-7)


def test_a_function_without_a_rule_is_differenced():
    assert rate("lgamma(x)") == pytest.approx(special.digamma(X), rel=1e-10)


@pytest.mark.parametrize("text", ["x > 0.5", "round(x, 1)", "cut(x, 2)", "ifelse(x > 0.5, 1, 2)", "exp(x %/% 0.5)"])
def test_a_step_has_no_derivative(text):
    assert rate(text) is None
