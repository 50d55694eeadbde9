"""What every estimator hands to every covariance: scores and a bread."""

from dataclasses import dataclass, field

import numpy as np

from regpress.expressions.vector import Floats, Ints
from regpress.models.numerics.absorption import Absorber
from regpress.models.numerics.least_squares import blocks
from regpress.models.sample.preparation import ModelData

# After absorption a column that the effects span is left as noise, which a test on its own length would keep.
_ABSORBED = 1e-6


@dataclass(frozen=True, eq=False)
class Estimate:
    """Row i's score is x[i] * errors[i], and the bread is root @ root.T."""

    kept: Ints
    coefficients: Floats
    root: Floats
    # The kept columns and the residuals, after absorbing, instrumenting and scaling by the root of the weights.
    x: list[Floats]
    errors: Floats
    # The outcome less its fitted value.
    residuals: Floats
    dispersion: float
    statistics: dict[str, float | None]
    weights: Floats | None = None
    absorber: Absorber | None = None
    first_stages: list[tuple[ModelData, "Estimate"]] = field(default_factory=list)
    # The F statistic from sums of squares, which stays accurate where the covariance is too ill-conditioned to invert.
    classical_f: float | None = None

    def leverage(self) -> Floats:
        leverage = self.absorber.leverage() if self.absorber else np.zeros(len(self.errors))
        for rows, block in blocks(self.x):
            leverage[rows] += ((block @ self.root) ** 2).sum(axis=1)
        return leverage


def parameter_count(data: ModelData, slopes: int, discount_nested: bool = False) -> int:
    """K: the slopes, plus 1, plus levels - 1 for each fixed effect (that is not nested in a cluster variable)."""
    if not data.effects:
        return slopes
    clusters = data.clusters.values() if discount_nested else ()
    counted = [g for g in data.effects.values() if not any(g.is_nested_in(cluster) for cluster in clusters)]
    return slopes + 1 + sum(groups.count - 1 for groups in counted)


def weighted_mean(column: Floats, weights: Floats | None) -> float:
    return float(column.sum() / len(column) if weights is None else column @ weights / weights.sum())


def sum_of_squares(column: Floats, weights: Floats | None, centred: bool = True) -> float:
    deviations = column - weighted_mean(column, weights) if centred else column
    return float(deviations @ (deviations if weights is None else deviations * weights))


def absorbed_floors(columns: list[Floats], weights: Floats | None) -> Floats:
    centred = np.sqrt([sum_of_squares(column, weights) for column in columns])
    return _ABSORBED * centred + 1e-13 * np.sqrt([sum_of_squares(column, weights, False) for column in columns])


def scaled(columns: list[Floats], weights: Floats | None) -> list[Floats]:
    if weights is None:
        return columns
    root = np.sqrt(weights)
    return [column * root for column in columns]
