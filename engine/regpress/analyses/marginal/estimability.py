"""Finds the results that are not estimable, because they depend on which collinear term was dropped."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from regpress.analyses.marginal.rows import variables_reading
from regpress.expressions.vector import Floats, Mask
from regpress.models.fitting import linear_estimate
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData


class Estimability:
    def __init__(self, fit: Fit, sample: Callable[[], ModelData | None]) -> None:
        """`sample` gives the fit's rows, or None for saved results. It is called only where they are needed."""
        self.fit = fit
        self.sample = sample
        self.dropped = [index for index, row in enumerate(fit.coefficients) if row.estimate is None]

    def dropped_terms(self, inputs: Iterable[str]) -> list[int]:
        """Return the positions of the parameters that have no estimate and whose terms use these inputs."""
        if not self.dropped:
            return []
        variables = {variable for name in inputs for variable in variables_reading(self.fit.design, name)}
        return [
            index
            for index in self.dropped
            if any(piece.variable in variables for piece in self.fit.terms[index].pieces)
        ]

    def is_inestimable(self, gradients: Floats, inputs: Iterable[str]) -> Mask:
        """Return, for each result, whether it depends on a dropped term of these inputs.

        Other terms count as zero, as in R.
        """
        terms = self.dropped_terms(inputs)
        if not terms:
            return np.zeros(len(gradients), dtype=bool)
        directions = np.column_stack([self._flat_directions[index] for index in terms])
        gradients = gradients[:, : len(directions)]
        return (np.abs(gradients @ directions) > 1e-6 * (np.abs(gradients) @ np.abs(directions))).any(axis=1)

    @cached_property
    def _flat_directions(self) -> dict[int, Floats]:
        """For each dropped parameter, the direction in which it and the others can move without changing the fit."""
        fit = self.fit
        directions = {index: np.eye(1, len(fit.terms), index)[0] for index in self.dropped}
        data = self.sample()
        if data is None:
            return directions
        for equation in dict.fromkeys(fit.coefficients[index].equation for index in self.dropped):
            in_equation = [
                i for i, row in enumerate(fit.coefficients) if (row.equation, row.role) == (equation, "coefficient")
            ]
            kept = [index for index in in_equation if index not in directions]
            dropped = [index for index in in_equation if index in directions]
            columns = data.columns([fit.terms[index] for index in kept + dropped])
            sizes = np.array([np.linalg.norm(column) or 1.0 for column in columns])
            absorber = linear_estimate(data, "predictions").absorber if data.effects else None
            matrix = np.column_stack(absorber.demean(columns) if absorber else columns) / sizes
            aliases = np.linalg.lstsq(matrix[:, : len(kept)], matrix[:, len(kept) :])[0]
            aliases[np.abs(aliases) < 1e-7] = 0.0
            for position, index in enumerate(dropped):
                directions[index][kept] = -aliases[:, position] * sizes[len(kept) + position] / sizes[: len(kept)]
        return directions
