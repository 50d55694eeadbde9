"""A fit made of numbers that another program computed."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.formula.design import INTERCEPT, Design, Term, TermPiece
from regpress.models.results.fit import COEFFICIENT_NUMBERS, Errors, Fit, coefficient_of, defined
from regpress.models.results.inference import infer
from regpress.models.results.parameter import Parameter
from regpress.models.results.supplied import Supplied
from regpress.notices.faults import Fault

# A colon that joins an interaction: not one of `::`, and not inside brackets.
_INTERACTION = re.compile(r"(?<!:):(?![^\[(]*[\])]|:)")
# statsmodels' `C(g)[T.a]` and `g[T.a]`, and fixest's `g::a`.
_PATSY_LEVEL = re.compile(r"(?:C\((\w+)[^\[]*\)|(\w+))\[(?:T\.)?(.*)\]")
_INDEXED_LEVEL = re.compile(r"([\w.]+)::([^(]+)")


def _piece(name: str) -> TermPiece:
    if patsy := _PATSY_LEVEL.fullmatch(name):
        return TermPiece(patsy[1] or patsy[2], patsy[3])
    if indexed := _INDEXED_LEVEL.fullmatch(name):
        return TermPiece(indexed[1], indexed[2])
    return TermPiece(name)


def term_named(name: str) -> Term:
    """Return the term that another program's name stands for, named as regpress would name it."""
    if name in ("_cons", "Intercept", "const", INTERCEPT):
        return Term(INTERCEPT)
    parts = _INTERACTION.split(name.replace(" ** ", "^").replace("**", "^"))
    pieces = tuple(map(_piece, parts))
    if _INDEXED_LEVEL.fullmatch(parts[0]):
        return Term(name, pieces, indexed=True)
    return Term(":".join(piece.variable + (piece.level or "") for piece in pieces), pieces)


def supplied_fit(
    name: str,
    parameters: Sequence[Parameter],
    numbers: Mapping[str, Floats],
    statistics: Mapping[str, float | None],
    confidence: float,
) -> Fit:
    """Return a fit with the given `numbers`, keyed by the fields of `Coefficient`, deriving those that are absent."""
    names = [parameter.name for parameter in parameters]
    if len(set(names)) < len(names):
        raise Fault(
            "results_repeat_term",
            "the term {term:quoted} appears twice in the results; give one model to a file",
            term=next(name for name in names if names.count(name) > 1),
        )
    p_values = numbers.get("p_value", np.zeros(0))
    if len(impossible := p_values[(p_values < 0) | (p_values > 1 + 1e-9)]):
        wording = "the results have the p-value {value:g}; give probabilities, from 0 to 1"
        raise Fault("impossible_p_value", wording, value=impossible[0])
    df = np.nan_to_num(numbers.get("df", np.full(len(names), np.inf)), nan=np.inf, posinf=np.inf)
    derived = infer(numbers["estimate"], numbers["std_error"], df, confidence)._asdict()
    columns = {**derived, **numbers, "df": df}
    rows = np.column_stack([columns[field] for field in COEFFICIENT_NUMBERS])
    terms = dict.fromkeys(parameter.term for parameter in parameters if parameter.role == "coefficient")
    others = dict.fromkeys(parameter.term for parameter in parameters if parameter.term not in terms)
    return Fit(
        name=name,
        coefficients=tuple(map(coefficient_of, parameters, rows.tolist())),
        design=Design(tuple(terms), derived_terms=tuple(others)),
        errors=Errors("supplied", df=defined(df.min())),
        statistics={key: defined(value) for key, value in statistics.items() if defined(value) is not None},
        estimator=Supplied.model_construct(),
        confidence=confidence,
    )
