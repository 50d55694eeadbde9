"""The quantities that predictions and slopes estimate, and their values under a fit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.marginal.rows import InputRows
from regpress.expressions.vector import Floats
from regpress.models.links import IDENTITY, LinkFunction
from regpress.models.results.prediction import Predicted, Predictor

# Predictions for this many rows and draws at once stay in the processor's cache.
_BLOCK_CELLS = 65_536


@dataclass(frozen=True, eq=False)
class Estimand:
    """A prediction; its difference from the prediction at a `baseline`; or its derivative `along` an input."""

    term: str = ""
    contrast: str = ""
    # The inputs that it sets. They override those of the rows at which it is evaluated.
    level: Columns = field(default_factory=dict)
    baseline: Columns | None = None
    along: str = ""
    # The scale on which the baseline is subtracted, such as the log for a ratio.
    link: LinkFunction = IDENTITY

    @property
    def is_prediction(self) -> bool:
        return self.baseline is None and not self.along


class EstimandRows(NamedTuple):
    """The rows at which estimands are evaluated, one by one or as an average."""

    rows: InputRows
    # The inputs that are set in every row.
    changes: Columns
    # The weights of the average, or None for a result in each row.
    weights: Floats | None
    # The columns that identify these rows in the results.
    shown: Columns
    # If the rows have absorbed effects, this turns weights on them into weights on the sample's rows.
    in_sample: Callable[[Floats], Floats] | None = None

    @property
    def size(self) -> int:
        return self.rows.count if self.weights is None else 1


class MarginalTarget(NamedTuple):
    estimand: Estimand
    place: EstimandRows


class Evaluator:
    """Computes targets under one fit. A target gives a result for each row of its place and each outcome."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.outcomes = max(len(predictor.outcomes), 1)
        # The levels of a factor follow one another, and share their baseline.
        self._baseline: tuple[MarginalTarget, Predicted] | None = None

    def predicted(self, target: MarginalTarget) -> Predicted:
        """Return the target's values at the estimates, with their derivatives."""
        estimand, place = target
        values = self.predictor.values
        if estimand.along:
            change = place.rows.change(estimand.along, place.changes)
            return self.predictor.slope(values, place.rows.matrix(place.changes), change, place.weights)
        level = self._level(place, estimand.level, estimand.link)
        if estimand.baseline is None:
            return level
        last = self._baseline
        if last is None or last[0].place is not place or last[0].estimand.baseline is not estimand.baseline:
            last = self._baseline = (target, self._level(place, estimand.baseline, estimand.link))
        return Predicted(*(value - base for value, base in zip(level, last[1])))

    def _level(self, place: EstimandRows, level: Columns, link: LinkFunction) -> Predicted:
        predicted = self.predictor.level(self.predictor.values, place.rows.matrix(place.changes | level), place.weights)
        if link is IDENTITY:
            return predicted
        value = link.link(predicted.value)
        slope = link.slope(value)
        return Predicted(value, predicted.jacobian / slope[..., None], predicted.by_offset / slope[:, 0])

    def drawn(self, target: MarginalTarget, draws: Floats) -> Floats:
        """Return the target's values at each row of `draws`, with a column for each result."""
        estimand, place = target
        change = place.rows.change(estimand.along, place.changes) if estimand.along else None
        values = self._drawn(place, estimand.level, change, draws)
        if estimand.baseline is not None:
            values = estimand.link.link(values) - estimand.link.link(self._drawn(place, estimand.baseline, None, draws))
        return values.reshape(len(draws), -1)

    def _drawn(self, place: EstimandRows, level: Columns, change: Floats | None, draws: Floats) -> Floats:
        matrix = place.rows.matrix(place.changes | level)
        if place.weights is None:
            return self.predictor.drawn(draws, matrix, change)
        total = np.zeros((len(draws), 1, self.outcomes))
        height = max(_BLOCK_CELLS // (len(draws) * self.outcomes), 32)
        for start in range(0, len(matrix), height):
            rows = slice(start, start + height)
            weights = place.weights[rows]
            block_change = None if change is None else change[rows]
            total += weights.sum() * self.predictor.drawn(draws, matrix[rows], block_change, weights)
        return total / place.weights.sum()
