"""What the estimators that maximise a likelihood by Newton's method share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints, Vector
from regpress.models.estimate import (
    information_criteria,
    pseudo_r_squared,
    residual_df,
    scaled,
    weighted_mean,
)
from regpress.models.estimators.collinearity import absorbed_floors, tolerances
from regpress.models.estimators.failures import no_convergence, separation
from regpress.models.numerics.absorption import Absorber, Effect
from regpress.models.numerics.least_squares import solve
from regpress.models.numerics.newton import MAX_STEPS, Derivatives, Maximum, maximize
from regpress.models.rows.outcome import Outcome, constant_outcome, one_column
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed, quoted

MAX_CATEGORIES = 100


class Basis(NamedTuple):
    """A model's independent columns, turned so that they are uncorrelated and each has a mean square of 1.

    A search in these coordinates does not depend on the units of the data or on how alike its columns are.
    """

    kept: Ints
    # A row for each row of the sample.
    matrix: Floats
    # `to_terms @ g` gives the kept terms' coefficients, where g are those of `matrix`.
    to_terms: Floats
    # The kept terms' names, means and ranges.
    names: list[str]
    means: Floats
    ranges: Floats

    def movement(self, step: Floats) -> Floats:
        """Return how far a step in these coordinates moves the predictor across each term's range."""
        return np.abs(self.to_terms @ step) * self.ranges

    def projection(self, column: Floats | float, weights: Floats) -> Floats:
        """Return the coefficients of a column's weighted regression on the basis."""
        return (weights * column) @ self.matrix / weights.sum()


def basis_of(data: ModelData, within: Groups | None = None) -> Basis:
    """Return the model's basis.

    Where constants by group have no effect on the likelihood, it is centred `within` them.
    """
    rows = len(data.y)
    if not data.terms:
        return Basis(np.arange(0), np.empty((rows, 0)), np.empty((0, 0)), [], np.empty(0), np.empty(0))
    weights = None if data.weights is None else data.weights / data.weights.mean()
    columns = data.columns(data.terms)
    means = np.array([weighted_mean(column, weights) for column in columns])
    shares = tolerances(data.terms)
    floors = None
    if within is not None:
        floors = absorbed_floors(columns, weights)
        columns = Absorber([Effect(within)], weights).demean(columns)
    solution = solve(scaled(columns, weights), np.zeros(rows), shares, floors)
    kept = np.array([columns[index] for index in solution.kept])
    to_terms = solution.root * np.sqrt(rows)
    names = [data.terms[index].name for index in solution.kept]
    return Basis(solution.kept, (to_terms.T @ kept).T, to_terms, names, means[solution.kept], np.ptp(kept, axis=1))


def maximum_likelihood(
    data: ModelData,
    derivatives_at: Callable[[Floats], Derivatives],
    start: Floats,
    names: Sequence[str],
    movement: Callable[[Floats], Floats],
) -> Maximum:
    """Return the maximum of the likelihood, or raise a fault if there is none.

    `movement` of the last step then says which of `names` are to blame.
    """
    residual_df(data, len(start))
    maximum = maximize(derivatives_at, start)
    if maximum.status == "unbounded":
        raise separation(data, names, movement(maximum.step))
    if maximum.status == "unfinished":
        raise no_convergence(data, MAX_STEPS)
    return maximum


def likelihood_statistics(data: ModelData, maximum: Maximum, null: Callable[[], float]) -> dict[str, float | None]:
    """Return the information criteria and the pseudo R². `null` gives the log-likelihood without the terms."""
    statistics = information_criteria(maximum.value, len(maximum.point), len(data.y))
    return statistics | {"pseudo_r_squared": pseudo_r_squared(maximum.value, null)}


def categories(name: str, value: Vector) -> Outcome:
    """Return a categorical outcome as positions among the levels that the sample has."""
    if one_column(name, value).value_labels:
        # This raises a fault if the outcome holds a refusal code, which must not become a level.
        value.numbers()
    factor = value.as_labels().as_factor()
    levels = factor.used_levels()
    if len(levels) == 1:
        raise constant_outcome(name, quoted(levels[0]))
    if len(levels) > MAX_CATEGORIES:
        raise Fault(
            "too_many_categories",
            "the outcome {name} has {count:,} levels and the limit is {limit}; group them with cut(), or use "
            "least squares",
            name=name,
            count=len(levels),
            limit=MAX_CATEGORIES,
        )
    return Outcome(factor.relevelled(levels).values, tuple(levels))


def empty_categories(data: ModelData) -> tuple[Notice, ...]:
    """Return a warning if some levels of the outcome have no row in the sample."""
    outcome = data.values[data.outcome]
    if outcome.kind != "factor":
        return ()
    empty = [level for level in outcome.levels if level not in data.outcome_levels]
    if not empty:
        return ()
    warning = Notice(
        "empty_category",
        "no row used has {outcome} at {levels}, so the model leaves that out; merge it with another level, or "
        "remove it from `factors`",
        outcome=data.outcome,
        levels=listed(map(quoted, empty), last="or"),
    )
    return (warning,)


def check_parameter_count(count: int) -> None:
    if count > limits.TERMS:
        raise Fault(
            "too_many_parameters",
            "the model has {count:,} parameters and the limit is {limit:,}; use fewer terms, or merge some of the "
            "outcome's levels",
            count=count,
            limit=limits.TERMS,
        )
