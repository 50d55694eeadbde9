"""Generalised linear models by iteratively reweighted least squares (McCullagh and Nelder 1989)."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimate import (
    LinearEstimate,
    information_criteria,
    pseudo_r_squared,
    residual_df,
    scaled,
    weighted_mean,
)
from regpress.models.estimators.collinearity import absorbed_floors, tolerances
from regpress.models.estimators.failures import no_convergence, separation
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.links import LinkFunction
from regpress.models.numerics.absorption import Absorber
from regpress.models.numerics.least_squares import combination, solve
from regpress.models.results.parameter import coefficients_of
from regpress.models.sample.preparation import ModelData

USUAL_STATISTICS = ("aic", "bic", "log_likelihood", "deviance", "nobs")
_MAX_STEPS = 100


class Distribution(Protocol):
    """An exponential family with its link. Each method gives one number for each row, before any weights."""

    @property
    def link(self) -> LinkFunction: ...

    def start(self, y: Floats) -> Floats:
        """Return a linear predictor near the outcome."""

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Return the working weights and residuals."""

    def log_likelihood(self, y: Floats, eta: Floats) -> Floats: ...

    def saturated(self, y: Floats) -> Floats:
        """Return the log-likelihood where each mean equals its outcome."""


@dataclass(frozen=True)
class _Progress:
    deviance: float = np.inf
    # How far the last step moved any row's predictor, and how many steps in a row have left the deviance as it was.
    moved: float = np.inf
    stalls: int = 0

    @property
    def has_converged(self) -> bool:
        return self.moved < 1e-8 or (self.stalls >= 3 and self.moved < 1e-4)

    @property
    def is_diverging(self) -> bool:
        return self.stalls >= 3 and self.moved > 0.02

    def after(self, deviance: float, change: Floats) -> "_Progress":
        has_stalled = abs(self.deviance - deviance) < 1e-10 * (abs(deviance) + 0.1)
        return _Progress(deviance, float(np.abs(change).max()), self.stalls + 1 if has_stalled else 0)


def reweighted(data: ModelData, distribution: Distribution, start: Floats | None = None) -> LinearEstimate:
    """Return the maximum-likelihood estimate, with the deviance as its only statistic.

    `start` may be an earlier fit's linear predictor.
    """
    y = data.y
    prior = data.case_weights
    eta = distribution.start(y) if start is None else start
    saturated = float(prior @ distribution.saturated(y))
    # The tests of convergence then do not depend on the units of the weights.
    unit = float(prior.mean())
    columns = data.columns(data.terms)
    kept = np.arange(len(columns))
    coefficients: Floats = np.zeros(len(columns))

    def deviance_at(eta: Floats) -> float:
        with np.errstate(all="ignore"):
            return 2 * (saturated - float(prior @ distribution.log_likelihood(y, eta))) / unit

    # The usual start is no point of the model, so the first step from it need not improve on it.
    progress = _Progress() if start is None else _Progress(deviance_at(start))

    for iteration in range(_MAX_STEPS):
        weights, working = distribution.working(y, eta)
        weights = prior * weights
        absorber = Absorber(data.absorbed, weights) if data.effects else None
        target = eta - data.offset + working
        *x, z = absorber.demean([*columns, target]) if absorber else [*columns, target]
        *weighted_x, weighted_z = scaled([*x, z], weights)
        if iteration == 0:
            floors = absorbed_floors(columns, weights) if absorber else None
            solution = solve(weighted_x, weighted_z, tolerances(data.terms), floors)
        else:
            # A column that only the weights make small is a sign of separation, not of collinearity.
            solution = solve(weighted_x, weighted_z, np.zeros(len(x)))
        columns = [columns[index] for index in solution.kept]
        kept = kept[solution.kept]
        step = solution.coefficients - coefficients[solution.kept]
        coefficients = solution.coefficients
        residual_df(data, len(kept))
        if progress.has_converged:
            break
        if progress.is_diverging:
            movement = np.abs(step) * [np.ptp(column) for column in columns]
            raise separation(data, [data.terms[index].name for index in kept], movement)

        explained = combination([x[index] for index in solution.kept], coefficients) if len(kept) else 0.0
        change = working - (z - explained)
        for _ in range(30):
            deviance = deviance_at(eta + change)
            if deviance <= progress.deviance + 1e-7 * (abs(progress.deviance) + 1):
                break
            change = change / 2
        eta = eta + change
        progress = progress.after(deviance, change)
    else:
        raise no_convergence(data, _MAX_STEPS)

    return LinearEstimate(
        parameters=coefficients_of(data.terms),
        kept=kept,
        coefficients=coefficients,
        root=solution.root,
        statistics={"deviance": progress.deviance * unit},
        x=[weighted_x[index] for index in solution.kept],
        pearson=working * np.sqrt(weights),
        residuals=y - distribution.link.mean(eta),
        predictor=eta,
        weights=weights,
        absorber=absorber,
    )


def without_terms(data: ModelData) -> ModelData:
    """Return the data of the null model, which has only a constant and the offset."""
    return replace(data, terms=[Term(INTERCEPT)], effects={}, trends={})


def _null_predictor(data: ModelData, distribution: Distribution) -> Floats:
    if data.offsets:
        return reweighted(without_terms(data), distribution).predictor
    return distribution.link.link(np.full(len(data.y), weighted_mean(data.y, data.weights)))


def generalized(data: ModelData, distribution: Distribution, constant: float = 0.0) -> LinearEstimate:
    """Fit the model, and return the estimate with its statistics.

    `constant` is the part of the log-likelihood that no parameter changes.
    """
    estimate = reweighted(data, distribution)

    def likelihood_at(eta: Floats) -> float:
        return constant + float(data.case_weights @ distribution.log_likelihood(data.y, eta))

    likelihood = likelihood_at(estimate.predictor)
    rows = len(data.y)
    statistics = information_criteria(likelihood, rows - residual_df(data, estimate.size), rows)
    statistics |= estimate.statistics
    statistics["pseudo_r_squared"] = pseudo_r_squared(
        likelihood, lambda: likelihood_at(_null_predictor(data, distribution))
    )
    return replace(estimate, statistics=statistics)


def are_whole(values: Floats) -> bool:
    """Return whether the values are whole numbers, allowing for a share that was stored to a few decimals."""
    return bool((np.abs(values - np.round(values)) < 1e-3).all())
