"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn, 2011).

Every method draws its parameters from their approximate posterior before it draws values, so that the imputations
differ by as much as the observed data leave unknown.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, gammaincinv, logit

from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats, Ints

Method = Literal["pmm", "multinomial", "ordered"]
# As in mice: how many near matches a value is drawn from, and the ridge that keeps least squares defined.
_DONORS = 5
_RIDGE = 1e-5
# A normal prior of standard deviation 5 on each log odds keeps it finite where a predictor separates the levels.
_PRIOR_PRECISION = 1 / 25
_MAX_STEPS = 50
# A search ends with a step of less than a tenth of a standard error, after which the error is far smaller still.
_TOLERANCE = 0.01
# Predictors are z-scores or indicators, so a variance below this is rounding error.
_NO_VARIANCE = 1e-12

# A log-likelihood, its gradient and minus its Hessian.
Derivatives = tuple[float, Floats, Floats]


class ImputedVariable(NamedTuple):
    """A column's values, with NaN where they are missing. Those of categories are 0 to `levels` - 1, all in use."""

    values: Floats
    method: Method
    levels: int = 0

    @property
    def width(self) -> int:
        return max(self.levels - 1, 0) if self.method != "pmm" else 1

    def coder(self) -> Callable[[Floats], Floats]:
        """Return the function from values to centred predictors, a row for each: a z-score, or indicators."""
        observed = self.values[~np.isnan(self.values)]
        if self.method == "pmm":
            mean, spread = observed.mean(), observed.std() or 1.0
            return lambda values: (values[None] - mean) / spread
        levels = np.arange(1, self.levels)[:, None]
        shares = (observed == levels).mean(axis=1, keepdims=True)
        return lambda values: (values == levels) - shares


def _indices(stream: Stream, sizes: Ints | int, count: int) -> Ints:
    """Return `count` whole numbers, each drawn from 0 up to its size."""
    return (stream.uniforms(count) * sizes).astype(np.intp)


def _inverse_root(information: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(information)).T)


def _matched(x: Floats, y: Floats, x_missing: Floats, stream: Stream) -> Floats:
    """Return observed values whose fitted means are near the drawn means of the missing ones."""
    products = x @ x.T
    root = _inverse_root(products + _RIDGE * np.diag(products.diagonal() + 1))
    centred = y - y.mean()
    coefficients = root @ (root.T @ (x @ centred))
    fitted = coefficients @ x
    chi_squared = 2 * gammaincinv(max(len(y) - len(x), 1) / 2, stream.uniform())
    sigma = np.sqrt(np.square(centred - fitted).sum() / chi_squared)
    wanted = (coefficients + sigma * root @ stream.normals(len(x))) @ x_missing

    order = np.argsort(fitted, kind="stable")
    fitted = fitted[order]
    donors = min(_DONORS, len(y))
    # The nearest donors are consecutive. Their window moves up while its first is further off than the one after it.
    starts = np.searchsorted((fitted[:-donors] + fitted[donors:]) / 2, wanted)
    chosen = fitted[starts + _indices(stream, donors, len(wanted))]
    # Where the predictors are categories many donors tie, and all of those are equally near.
    low, high = np.searchsorted(fitted, chosen, "left"), np.searchsorted(fitted, chosen, "right")
    return np.asarray(y[order[low + _indices(stream, high - low, len(wanted))]])


def _posterior(derivatives: Callable[[Floats], Derivatives], start: Floats) -> tuple[Floats, Floats]:
    """Return the posterior's mode and a root of its covariance, by Newton's method."""

    def with_prior(point: Floats) -> Derivatives:
        with np.errstate(all="ignore"):
            value, gradient, information = derivatives(point)
        value -= _PRIOR_PRECISION * float(point @ point) / 2
        return value, gradient - _PRIOR_PRECISION * point, information + _PRIOR_PRECISION * np.eye(len(point))

    point = start
    value, gradient, information = with_prior(point)
    for _ in range(_MAX_STEPS):
        root = _inverse_root(information)
        step = root @ (root.T @ gradient)
        while gradient @ step > _TOLERANCE and not (there := with_prior(point + step))[0] > value:
            step = step / 2
        if gradient @ step <= _TOLERANCE:
            return point + step, root
        point = point + step
        value, gradient, information = there
    return point, root


def _multinomial_shares(point: Floats, x: Floats) -> Floats:
    """Return the probabilities, with a row for each level."""
    predictors = np.vstack([np.zeros(x.shape[1]), point.reshape(-1, len(x)) @ x])
    odds = np.exp(predictors - predictors.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def _multinomial_derivatives(point: Floats, x: Floats, y: Ints) -> Derivatives:
    shares = _multinomial_shares(point, x)
    others = range(1, len(shares))
    gradient = ((y == np.array(others)[:, None]) - shares[1:]) @ x.T
    information = np.empty((len(others), len(x), len(others), len(x)))
    for first in others:
        for second in range(first, len(shares)):
            block = (x * (shares[first] * ((first == second) - shares[second]))) @ x.T
            information[first - 1, :, second - 1] = information[second - 1, :, first - 1] = block
    value = np.log(shares[y, np.arange(len(y))]).sum()
    return float(value), gradient.ravel(), information.reshape(len(point), len(point))


def _ordered_derivatives(point: Floats, x: Floats, y: Ints) -> Derivatives:
    """The parameters are the slopes of all of `x` but its first row, the constant, and then the thresholds."""
    slopes, thresholds = point[: len(x) - 1], point[len(x) - 1 :]
    bounds = np.concatenate([[-np.inf], thresholds, [np.inf]])
    predictor = slopes @ x[1:]
    upper, lower = expit(bounds[y + 1] - predictor), expit(bounds[y] - predictor)
    share = upper - lower
    # The derivatives of each row's two bounds, less its predictor, by the parameters.
    positions = np.arange(len(thresholds))[:, None]
    of_upper, of_lower = np.vstack([-x[1:], y == positions]), np.vstack([-x[1:], y - 1 == positions])
    at_upper, at_lower = upper * (1 - upper) / share, lower * (1 - lower) / share
    scores = of_upper * at_upper - of_lower * at_lower
    curvature = (of_upper * (at_upper * (1 - 2 * upper))) @ of_upper.T
    curvature -= (of_lower * (at_lower * (1 - 2 * lower))) @ of_lower.T
    return float(np.log(share).sum()), scores.sum(axis=1), scores @ scores.T - curvature


def _constant_directions(x: Floats) -> Floats:
    """Return orthonormal combinations of the predictors, a column for each, that are constant over these rows."""
    centred = x - x.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(centred @ centred.T / x.shape[1])
    return np.asarray(directions[:, variances < _NO_VARIANCE])


class _Equation:
    """One incomplete variable's regression on all the others."""

    def __init__(self, variable: ImputedVariable, rows: slice, width: int) -> None:
        """`rows` are the variable's own among the `width` rows of predictors."""
        self.variable = variable
        self.rows = rows
        self.coded = variable.coder()
        is_missing = np.isnan(variable.values)
        self.missing, self.observed = np.flatnonzero(is_missing), np.flatnonzero(~is_missing)
        self.y = variable.values[self.observed]
        self._others = np.delete(np.arange(width), rows)
        self._constant: Floats | None = None
        # The last estimates, from which the next search starts.
        self._mode: Floats = np.zeros(len(self._others) * variable.width)
        if variable.method == "ordered":
            below = np.cumsum(np.bincount(self.y.astype(np.intp)))[:-1] / len(self.y)
            self._mode = np.concatenate([np.zeros(len(self._others) - 1), logit(below)])

    def draw(self, predictors: Floats, stream: Stream) -> Floats:
        """Return new values for the missing rows."""
        others = predictors[self._others]
        x, x_missing = others.take(self.observed, axis=1), others.take(self.missing, axis=1)
        if self._constant is None:
            self._constant = _constant_directions(x[1:])
        # What does not vary among the observed rows, such as being at a site that never measured this variable, has
        # no estimate. A draw of its effect would swamp the other predictors, so it is left out, as in mice.
        if self._constant.size:
            x_missing[1:] -= self._constant @ (self._constant.T @ (x_missing[1:] - x[1:].mean(axis=1, keepdims=True)))
        if self.variable.method == "pmm":
            return _matched(x, self.y, x_missing, stream)
        is_ordered = self.variable.method == "ordered"
        derivatives = _ordered_derivatives if is_ordered else _multinomial_derivatives
        levels = self.y.astype(np.intp)
        self._mode, root = _posterior(lambda point: derivatives(point, x, levels), self._mode)
        drawn = self._mode + root @ stream.normals(len(self._mode))
        if is_ordered:
            below = expit(drawn[len(x) - 1 :, None] - drawn[: len(x) - 1] @ x_missing[1:])
        else:
            below = _multinomial_shares(drawn, x_missing).cumsum(axis=0)[:-1]
        return np.asarray((stream.uniforms(len(self.missing)) > below).sum(axis=0), dtype=float)


def imputed_values(variables: Sequence[ImputedVariable], iterations: int, stream: Stream) -> list[Floats]:
    """Return each variable's values in one imputation."""
    ends = np.cumsum([1, *(variable.width for variable in variables)]).tolist()
    # A row for the constant, and then those of each variable.
    predictors = np.ones((ends[-1], len(variables[0].values)))
    filled = [variable.values.copy() for variable in variables]
    equations = []
    for variable, values, start, end in zip(variables, filled, ends, ends[1:]):
        equation = _Equation(variable, slice(start, end), len(predictors))
        values[equation.missing] = equation.y[_indices(stream, len(equation.y), len(equation.missing))]
        predictors[equation.rows] = equation.coded(values)
        if len(equation.missing):
            equations.append((equation, values))
    # A lone equation's predictors never change, so its first draws are as good as any later ones.
    for _ in range(iterations if len(equations) > 1 else 1):
        for equation, values in equations:
            values[equation.missing] = equation.draw(predictors, stream)
            predictors[equation.rows, equation.missing] = equation.coded(values[equation.missing])
    return filled
