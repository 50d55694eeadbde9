"""What a model estimates."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from regpress.models.formula.design import Term

Role = Literal["coefficient", "threshold", "scale", "variance"]


class Parameter(NamedTuple):
    """One estimated quantity. Only those whose role is "coefficient" get stars or are exponentiated."""

    term: Term
    # Which of several equations it is in, such as a multinomial outcome's level; empty where there is one.
    equation: str = ""
    role: Role = "coefficient"

    @property
    def name(self) -> str:
        return parameter_name(self.term.name, self.equation)


def parameter_name(term: str, equation: str) -> str:
    return f"{equation}:{term}" if equation else term


def coefficients_of(terms: Iterable[Term], equation: str = "") -> tuple[Parameter, ...]:
    return tuple(Parameter(term, equation) for term in terms)
