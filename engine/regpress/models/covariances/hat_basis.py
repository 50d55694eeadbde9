"""The hat matrix of a least-squares fit, as an orthonormal basis, for the methods that work cluster by cluster."""

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate, scaled
from regpress.models.numerics.absorption import Absorber, Effect, orthogonal_dummies
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits
from regpress.notices.faults import Fault


def hat_basis(data: ModelData, estimate: LinearEstimate, swept_within: Groups | None) -> Floats:
    """Return an orthonormal basis of the weighted regressors and the effects that are not nested in `swept_within`."""
    basis = np.array(estimate.x).T @ estimate.root[:, : estimate.size]
    swept: list[Effect] = []
    carried: list[Effect] = []
    for effect in data.absorbed:
        is_nested = swept_within is not None and effect.groups.is_nested_in(swept_within)
        (swept if is_nested else carried).append(effect)
    if not carried:
        return basis
    levels = sum(effect.width for effect in carried)
    if levels > limits.TERMS or levels * len(basis) > limits.CELLS // 5:
        raise Fault(
            "too_many_effect_levels",
            "{kind} errors are not supported with {levels:,} fixed-effect levels to carry across {rows:,} "
            "rows; use plain clusters",
            kind=data.model.se.kind,
            levels=levels,
            rows=len(basis),
        )
    columns = [
        dummies.combined(unit * dummies.squares**-0.5)
        for effect in carried
        for dummies in orthogonal_dummies(effect, data.weights)
        for unit in np.eye(effect.groups.count)
    ]
    if swept:
        columns = Absorber(swept, data.weights).demean(columns)
    matrix = np.array(scaled(columns, data.weights)).T
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    independent = values > 1e-10
    return np.hstack([basis, matrix @ (vectors[:, independent] / np.sqrt(values[independent]))])
