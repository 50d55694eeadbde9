"""A fit's predictions and slopes at any rows, with their exact derivatives in the parameters."""

from typing import Literal, NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.results.fit import Fit
from regpress.models.results.plugin_results import check_plugin_code
from regpress.models.results.response import Response

# How many derivatives are held at once while rows are averaged.
_BLOCK_CELLS = 1_000_000


class Predicted(NamedTuple):
    """Predictions or slopes with their derivatives. An average counts as one row."""

    # `value` is indexed by row and outcome, and `jacobian` by row, outcome and parameter.
    value: Floats
    jacobian: Floats
    # For the first outcome: the derivative in each given row's offset.
    by_offset: Floats


class _LinkScale(Response):
    """The linear predictors themselves."""

    quantity = "link"
    uses_auxiliary = False

    def __init__(self, equations: tuple[str, ...], origin: Floats | None) -> None:
        self.outcomes = equations if any(equations) else ()
        self.origin = origin

    def mean(self, predictors: Floats, auxiliary: Floats) -> Floats:
        return predictors

    def gradient(self, predictors: Floats, auxiliary: Floats) -> Floats:
        count = predictors.shape[-1]
        return np.broadcast_to(np.eye(count), (*predictors.shape, count))

    def curvature(self, predictors: Floats, auxiliary: Floats, rates: Floats) -> Floats:
        return np.zeros((*predictors.shape, predictors.shape[-1]))


class Predictor:
    """Predictions from a fit alone, so that a saved one serves as well as a fresh one.

    `values` are the fit's estimates, with zero for a term that has none, as in R's predict. With absorbed effects
    there is one more: the linear predictor at the terms' means, with the effects averaged.
    A `matrix` has a row for each prediction: the design's columns, then the offset. `change` is the rate at which
    that matrix changes with some variable. With `weights`, the rows are averaged.
    """

    def __init__(self, fit: Fit, scale: Literal["response", "link"] = "response") -> None:
        response = fit.estimator.response(fit)
        check_plugin_code(fit)
        if scale == "link":
            response = _LinkScale(fit.equations, response.origin)
        self._response = response
        self.outcomes = response.outcomes
        self.quantity = response.quantity
        self.bounds = response.bounds
        self.link = response.link

        rows = fit.coefficients
        position = {(row.term, row.equation): index for index, row in enumerate(rows) if row.role == "coefficient"}
        # Among the values: the coefficient of each column in each equation, and the auxiliary parameters.
        self._coefficients = np.array(
            [[position[term.name, equation] for equation in fit.equations] for term in fit.design.terms], dtype=np.intp
        ).reshape(len(fit.design.terms), len(fit.equations))
        roles = ("threshold", "scale") if response.uses_auxiliary else ()
        self._auxiliary = np.array([index for index, row in enumerate(rows) if row.role in roles], dtype=np.intp)

        self.values = np.nan_to_num(fit.estimates)
        self._origin = np.zeros(len(fit.design.terms)) if response.origin is None else response.origin
        self._has_level = bool(fit.centre)
        if self._has_level:
            self._origin = np.array(fit.centre[:-1])
            self.values = np.append(self.values, fit.centre[-1])

    def level(self, values: Floats, matrix: Floats, weights: Floats | None = None) -> Predicted:
        return self._predicted(values, matrix, None, weights)

    def slope(self, values: Floats, matrix: Floats, change: Floats, weights: Floats | None = None) -> Predicted:
        return self._predicted(values, matrix, change, weights)

    def drawn(
        self, draws: Floats, matrix: Floats, change: Floats | None = None, weights: Floats | None = None
    ) -> Floats:
        """Return predictions or slopes for many draws of the values, indexed by draw, row and outcome."""
        predictors = self._predictors(draws, matrix)
        auxiliary = draws[:, None, self._auxiliary]
        if change is None:
            result = self._response.mean(predictors, auxiliary)
        else:
            result = self._slopes(self._response.gradient(predictors, auxiliary), self._combined(draws, change))
        return result if weights is None else (weights / weights.sum() @ result)[:, None]

    def _combined(self, draws: Floats, matrix: Floats) -> Floats:
        """Return the columns times their coefficients plus the offset, indexed by draw, row and equation."""
        coefficients = draws[:, self._coefficients.T]
        count, equations, terms = coefficients.shape
        sums = coefficients.reshape(count * equations, terms) @ matrix[:, :-1].T
        sums += matrix[:, -1]
        return sums.reshape(count, equations, len(matrix)).mT

    def _predictors(self, draws: Floats, matrix: Floats) -> Floats:
        predictors = self._combined(draws, matrix)
        if self._has_level or self._origin.any():
            level = draws[:, -1:] if self._has_level else 0.0
            predictors += (level - draws[:, self._coefficients.T] @ self._origin)[:, None]
        return predictors

    @staticmethod
    def _slopes(gradient: Floats, rates: Floats) -> Floats:
        return np.einsum("...je,...e->...j", gradient[..., : rates.shape[-1]], rates)

    def _predicted(self, values: Floats, matrix: Floats, change: Floats | None, weights: Floats | None) -> Predicted:
        if weights is None:
            return self._of_rows(values, matrix, change, None)
        shares = weights / weights.sum()
        width = max(len(self.outcomes), 1) * (self._coefficients.shape[1] + len(self._auxiliary))
        height = max(_BLOCK_CELLS // width, 1)
        parts = []
        for start in range(0, len(matrix), height):
            rows = slice(start, start + height)
            parts.append(self._of_rows(values, matrix[rows], None if change is None else change[rows], shares[rows]))
        sums, jacobians, by_offset = zip(*parts)
        return Predicted(np.sum(sums, axis=0), np.sum(jacobians, axis=0), np.concatenate(by_offset))

    def _of_rows(self, values: Floats, matrix: Floats, change: Floats | None, shares: Floats | None) -> Predicted:
        """Return the results for each row or, if `shares` is given, their weighted sum."""
        (predictors,) = self._predictors(values[None], matrix)
        auxiliary = values[self._auxiliary]
        equations = predictors.shape[1]
        gradient = self._response.gradient(predictors, auxiliary)
        if change is None:
            value = self._response.mean(predictors, auxiliary)
            derivatives = gradient
        else:
            (rates,) = self._combined(values[None], change)
            value = self._slopes(gradient, rates)
            derivatives = self._response.curvature(predictors, auxiliary, rates)

        def through(columns: Floats, by_predictor: Floats) -> Floats:
            """Apply the chain rule from predictors to coefficients. The axes are row, outcome, column and equation."""
            if shares is None:
                return columns[:, None, :, None] * by_predictor[:, :, None, :]
            return np.tensordot(by_predictor * shares[:, None, None], columns, axes=(0, 0)).mT[None]

        by_coefficient = through(matrix[:, :-1], derivatives[..., :equations])
        if change is not None:
            by_coefficient += through(change[:, :-1], gradient[..., :equations])
        by_offset = derivatives[:, 0, 0]
        if shares is not None:
            value = (shares @ value)[None]
            by_offset = by_offset * shares
            derivatives = np.tensordot(shares, derivatives, axes=1)[None]

        jacobian = np.zeros((*value.shape, len(values)))
        at_origin = self._origin[:, None] * derivatives[:, :, None, :equations]
        jacobian[..., self._coefficients] = by_coefficient - at_origin
        jacobian[..., self._auxiliary] = derivatives[..., equations:]
        if self._has_level:
            jacobian[..., -1] = derivatives[..., 0]
        return Predicted(value, jacobian, by_offset)
