"""The hypotheses of type II and type III tests, as combinations of a model's columns' coefficients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.auxiliary import formula_terms
from regpress.expressions.vector import Floats, number
from regpress.models.formula.design import Term, TermPiece
from regpress.models.numerics.least_squares import triangle
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault

# By each term of the formula, a matrix with a row for each restriction and a column for each of the model's.
Hypotheses = dict[str, Floats]


def containing(terms: Sequence[Term], *, with_same_numbers: bool = False) -> dict[str, list[int]]:
    """Return, for each term of the formula, the positions of the columns of the interactions that contain it.

    With `with_same_numbers`, an interaction that adds a numeric variable does not count, as in SAS and lmerTest.
    """
    positions = formula_terms(terms)
    pieces = {name: terms[columns[0]].pieces for name, columns in positions.items()}

    def contains(larger: str, smaller: str) -> bool:
        variables = {piece.variable for piece in pieces[smaller]}
        added = [piece for piece in pieces[larger] if piece.variable not in variables]
        if with_same_numbers and any(piece.level is None and piece.column is None for piece in added):
            return False
        return variables < {piece.variable for piece in pieces[larger]}

    return {
        name: [column for other in positions if contains(other, name) for column in positions[other]]
        for name in positions
    }


def uncorrelated(root: Floats, tested: list[int], others: list[int]) -> Floats:
    """Return the tested coefficients less their regression on the others, under the covariance `root @ root.T`.

    With the coefficients of the interactions that contain a term as the others, this is car's type II hypothesis.
    """
    restrictions = np.eye(len(root))[tested]
    if others:
        scale = np.linalg.norm(root[others], axis=1)
        scale[scale == 0] = 1.0
        restrictions[:, others] = -np.linalg.lstsq(root[others].T / scale, root[tested].T)[0].T / scale
    return restrictions


def lmertest_type_two(data: ModelData, terms: Sequence[Term]) -> Hypotheses:
    """Return lmerTest's type II hypotheses, which come from the unweighted columns alone.

    Their rows are also scaled as there, since the degrees of freedom of a joint test depend on that.
    """
    r = triangle(data.columns(terms))
    interactions = containing(terms, with_same_numbers=True)
    hypotheses = {}
    for name, tested in formula_terms(terms).items():
        last = [*tested, *interactions[name]]
        order = [*(index for index in range(len(terms)) if index not in last), *last]
        reordered = np.linalg.qr(r[:, order]).R
        rows = [order.index(index) for index in tested]
        hypotheses[name] = (reordered / reordered.diagonal()[:, None])[rows][:, np.argsort(order)]
    return hypotheses


def sum_coded(data: ModelData) -> ModelData:
    """Return the same model with sum contrasts: each level's indicator less that of the first level."""
    values = dict(data.values)
    terms = list(data.terms)
    for positions in formula_terms(data.terms).values():
        present = {piece for index in positions for piece in data.terms[index].pieces}
        for index in positions:
            term = data.terms[index]
            pieces = list(term.pieces)
            for place, piece in enumerate(pieces):
                if piece.level is None or term.indexed:
                    continue
                first = piece._replace(level=data.levels[piece.variable][0])
                if first not in present:
                    name = f"{piece.variable}[{piece.level} - {first.level}]"
                    level, reference = data.columns([Term("", (piece,)), Term("", (first,))])
                    values[name] = number(level - reference)
                    pieces[place] = TermPiece(name)
            if tuple(pieces) != term.pieces:
                terms[index] = Term(f"{term.name} (sum contrasts)", tuple(pieces))
    return replace(data, terms=terms, values=values)


def type_three(data: ModelData) -> Hypotheses:
    """Return the hypotheses that each term's coefficients under sum contrasts are zero.

    Each row has 1 for one of the term's own columns and 0 for its others, as in lmerTest.
    """
    count = len(data.terms)
    coded = sum_coded(data)
    columns = [*coded.columns(coded.terms), *data.columns(data.terms)]
    if data.effects:
        columns = list(data.absorber.demean(columns))
    elif not data.estimator.has_intercept:
        columns = [column - column.mean() for column in columns]
    r = triangle(columns)
    sizes = np.linalg.norm(r, axis=0)
    sizes[sizes == 0] = 1.0
    r = r / sizes
    recoding = np.linalg.lstsq(r[:, :count], r[:, count:])[0]
    if not np.allclose(r[:, :count] @ recoding, r[:, count:], atol=1e-6):
        raise Fault(
            "contrasts_change_model",
            "sum contrasts would change this model, since it has an interaction without all its parts; add those, as "
            "with a * b, or use `type: 2`",
        )
    recoding[np.abs(recoding) < 1e-9] = 0.0
    recoding *= sizes[count:] / sizes[:count, None]
    return {
        name: np.linalg.solve(recoding[np.ix_(tested, tested)], recoding[tested])
        for name, tested in formula_terms(data.terms).items()
    }
