"""A fitted model's equations in TeX."""

from typing import NamedTuple, Protocol


class ModelEquation(NamedTuple):
    """One line of a model in TeX, all but the sum of its coefficients: `left = before + sum + after`."""

    left: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    # The sum is subtracted from what comes before it.
    is_negated: bool = False
    # Which equation's coefficients give the estimates, and what tells their symbols from the other equations'.
    name: str = ""
    subscript: str = ""


class EquationNotation(Protocol):
    """Sets a formula's variables and their levels in TeX, under their labels."""

    def variable(self, source: str) -> str: ...

    def level(self, variable: str, level: str) -> str: ...


def linear_equation(outcome: str, *, estimates: bool) -> ModelEquation:
    if estimates:
        return ModelEquation(rf"\widehat{{{outcome}}}")
    return ModelEquation(outcome, after=(r"\varepsilon",))
