"""Tobit (Tobin 1958): a normal linear model whose outcome is seen only between two limits."""

import math
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator

from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats, Vector
from regpress.models.estimate import Estimate, weighted_mean
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.glm import without_terms
from regpress.models.estimators.likelihood import Basis, basis_of, likelihood_statistics, maximum_likelihood
from regpress.models.formula.design import Term
from regpress.models.links import PROBIT
from regpress.models.numerics.newton import Derivatives, Maximum
from regpress.models.results.equations import EquationNotation, ModelEquation, linear_equation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import Parameter, coefficients_of
from regpress.models.results.response import Response
from regpress.models.results.statistics import Statistic
from regpress.models.results.terms import Labels
from regpress.models.rows.outcome import Outcome, numeric_outcome
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined
from regpress.text.machine_numbers import with_readers_mark

_LOG_ROOT_2_PI = math.log(2 * math.pi) / 2


def _none_if_infinite(written: Any) -> Any:
    return None if str(written).lower().lstrip("+-.") in ("inf", "none") else written


Limit = Annotated[float | None, BeforeValidator(_none_if_infinite)]


class _TobitLikelihood:
    """In Olsen's (1978) parameters, b / sigma and 1 / sigma, where it is concave.

    The outcome is replaced by its standardised least-squares residual, so the search starts at (0, ..., 0, 1).
    """

    def __init__(self, data: ModelData, basis: Basis, bounds: tuple[float, float]) -> None:
        self.data = data
        self.basis = basis
        self.weights = data.case_weights
        # 1 where the latent outcome is at most what is seen, -1 where it is at least that, and otherwise 0.
        self.side = 1.0 * (data.y <= bounds[0]) - (data.y >= bounds[1])
        self.is_uncensored = self.side == 0
        y = np.clip(data.y, *bounds) - data.offset
        self.least_squares = basis.projection(y, self.weights)
        residuals = y - basis.matrix @ self.least_squares
        self.spread = math.sqrt(weighted_mean(residuals**2, self.weights))
        if not self.spread > 1e-12 * np.abs(y).max():
            raise InsufficientDataError(
                "perfect_fit",
                "the terms fit {outcome} perfectly, so the likelihood has no maximum; check that it varies and is "
                "not among the terms",
                outcome=data.outcome,
            )
        # Times a point, these give each row's standardised error.
        self.columns = np.column_stack([-basis.matrix, residuals / self.spread])

    def _rows(self, point: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each row's log-likelihood, and its first and minus its second derivative.

        The derivatives are with respect to the standardised error.
        """
        from scipy.special import log_ndtr

        z = self.columns @ point
        log_density = -z * z / 2 - _LOG_ROOT_2_PI
        log_tail = log_ndtr(self.side * z)
        mills = np.exp(log_density - log_tail)
        return (
            np.where(self.is_uncensored, log_density + np.log(point[-1] / self.spread), log_tail),
            np.where(self.is_uncensored, -z, self.side * mills),
            np.where(self.is_uncensored, 1, mills * (mills + self.side * z)),
        )

    def derivatives(self, point: Floats) -> Derivatives:
        values, slopes, curvatures = self._rows(point)
        seen = self.weights @ self.is_uncensored
        gradient = (self.weights * slopes) @ self.columns
        gradient[-1] += seen / point[-1]
        information = (self.columns.T * (self.weights * curvatures)) @ self.columns
        information[-1, -1] += seen / point[-1] ** 2
        return Derivatives(float(self.weights @ values), gradient, information)

    def scores(self, point: Floats) -> Floats:
        _, slopes, _ = self._rows(point)
        scores = self.columns * slopes[:, None]
        scores[:, -1] += self.is_uncensored / point[-1]
        return scores * self.weights[:, None]

    def maximum(self) -> Maximum:
        start = np.append(np.zeros(len(self.basis.kept)), 1.0)
        return maximum_likelihood(
            self.data, self.derivatives, start, self.basis.names, lambda step: self.basis.movement(step[:-1])
        )


class _CensoredMean(Response):
    """The mean of the outcome as it is seen (McDonald and Moffitt 1980). The auxiliary parameter is log sigma."""

    def __init__(self, bounds: tuple[float, float]) -> None:
        self.bounds = bounds

    def _standardised(self, predictors: Floats, auxiliary: Floats) -> tuple[Floats, Floats, Floats]:
        sigma = np.exp(auxiliary)
        return (self.bounds[0] - predictors) / sigma, (self.bounds[1] - predictors) / sigma, sigma

    def mean(self, predictors: Floats, auxiliary: Floats) -> Floats:
        low, high, sigma = self._standardised(predictors, auxiliary)
        left, right = np.nan_to_num(self.bounds, posinf=0, neginf=0)
        between = predictors * (PROBIT.mean(high) - PROBIT.mean(low)) + sigma * (PROBIT.slope(low) - PROBIT.slope(high))
        return left * PROBIT.mean(low) + between + right * PROBIT.mean(-high)

    def gradient(self, predictors: Floats, auxiliary: Floats) -> Floats:
        low, high, sigma = self._standardised(predictors, auxiliary)
        by_predictor = PROBIT.mean(high) - PROBIT.mean(low)
        by_scale = sigma * (PROBIT.slope(low) - PROBIT.slope(high))
        return np.stack([by_predictor, by_scale], axis=-1)

    def curvature(self, predictors: Floats, auxiliary: Floats, rates: Floats) -> Floats:
        low, high, sigma = self._standardised(predictors, auxiliary)
        by_predictor = (PROBIT.slope(low) - PROBIT.slope(high)) / sigma
        by_scale = PROBIT.curvature(high) - PROBIT.curvature(low)
        return np.stack([by_predictor * rates, by_scale * rates], axis=-1)


class Tobit(Estimator):
    name = "tobit"
    usual_statistics = ("sigma", "aic", "bic", "log_likelihood", "left_censored", "right_censored", "nobs")
    own_statistics: ClassVar = {
        "sigma": Statistic("models.latent_sigma"),
        "left_censored": Statistic("models.left_censored", "count"),
        "right_censored": Statistic("models.right_censored", "count"),
    }

    left: Limit = key(0.0, "For tobit: the outcome is censored at or below this; -Inf for no such limit.")
    right: Limit = key(None, "For tobit: the outcome is censored at or above this.")

    @property
    def bounds(self) -> tuple[float, float]:
        return (-math.inf if self.left is None else self.left, math.inf if self.right is None else self.right)

    def check(self) -> None:
        if self.left is None and self.right is None:
            raise Fault("tobit_without_limits", "a tobit needs a limit; give `left` or `right`, or remove `family`")
        if self.bounds[0] >= self.bounds[1]:
            raise Fault(
                "tobit_limits_crossed",
                "`left` ({left:g}) must be below `right` ({right:g}); for no lower limit, write `left: -Inf`",
                left=self.left,
                right=self.right,
            )

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        y = numeric_outcome(name, value)
        if value.single_precision:
            # A limit such as 0.1 is stored as the nearest four-byte number, which must count as the limit.
            for limit in self.bounds:
                y = np.where(y == float(np.float32(limit)), limit, y)
        if not self.given("left") and (y < 0).any():
            raise Fault(
                "tobit_below_default_limit",
                "{name} has negative values, and a tobit is censored at 0 unless told otherwise; give `left`, "
                "or write `left: -Inf` for no lower limit",
                name=name,
            )
        if not ((self.bounds[0] < y) & (y < self.bounds[1])).any():
            raise InsufficientDataError(
                "outcome_constant",
                "{name} is censored in every row used; check `left` and `right`, or widen the sample",
                name=name,
            )
        return Outcome(y)

    def fit(self, data: ModelData) -> Estimate:
        basis = basis_of(data)
        likelihood = _TobitLikelihood(data, basis, self.bounds)
        maximum = likelihood.maximum()
        sigma = likelihood.spread / maximum.point[-1]
        slopes = basis.to_terms @ (sigma * maximum.point[:-1])
        # The derivatives of the coefficients and of log sigma in Olsen's parameters.
        jacobian = np.pad(sigma * basis.to_terms, (0, 1))
        jacobian[:, -1] = -np.append(slopes, 1) / maximum.point[-1]

        def null() -> float:
            constant = basis_of(without_terms(data))
            return _TobitLikelihood(data, constant, self.bounds).maximum().value

        statistics = likelihood_statistics(data, maximum, null) | {"sigma": sigma}
        if self.left is not None:
            statistics["left_censored"] = int((likelihood.side > 0).sum())
        if self.right is not None:
            statistics["right_censored"] = int((likelihood.side < 0).sum())
        scores = cache(lambda: likelihood.scores(maximum.point))
        return Estimate(
            parameters=(*coefficients_of(data.terms), Parameter(Term("Log(scale)"), role="scale")),
            kept=np.append(basis.kept, len(data.terms)),
            coefficients=np.append(basis.to_terms @ likelihood.least_squares + slopes, math.log(sigma)),
            root=jacobian @ maximum.root,
            scores=lambda rows: scores()[rows] @ maximum.root,
            statistics=statistics,
        )

    def response(self, fit: Fit) -> Response:
        return _CensoredMean(self.bounds)

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        left, right = (with_readers_mark(number_text(bound)) for bound in self.bounds)
        if self.right is None:
            limits = phrase("models.censored_left", left=left)
        elif self.left is None:
            limits = phrase("models.censored_right", right=right)
        else:
            limits = phrase("models.censored_both", left=left, right=right)
        return {"estimator": phrase("models.tobit"), "limits": limits}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return joined(", ", self.facts(fit, labels).values())

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        return [linear_equation(f"{{{tex.variable(fit.outcome)}}}^{{*}}", estimates=estimates)]
