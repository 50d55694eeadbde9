"""Negative binomial regression, where a count's variance is mu + mu² / theta.

The errors take theta as known, as those of MASS::glm.nb do. With absorbed effects they come from the observed
information of the coefficients and theta together, as those of fixest::fenegbin do.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, factorize
from regpress.models.estimate import (
    Estimate,
    LinearEstimate,
    information_criteria,
    pseudo_r_squared,
    residual_df,
)
from regpress.models.estimators.failures import no_convergence
from regpress.models.estimators.glm import are_whole, reweighted, without_terms
from regpress.models.estimators.poisson import CountModel, PoissonDistribution
from regpress.models.numerics.newton import MAX_STEPS, inverse_root
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice

_MIN_THETA = 1e-9
# Beyond this the likelihood cannot be told from Poisson's.
_MAX_THETA = 1e7


@dataclass(frozen=True)
class _NegativeBinomialDistribution(PoissonDistribution):
    theta: float
    # Weights from the observed information make each step Newton's. Those from the expected give glm's errors.
    is_observed: bool = True

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(np.clip(eta, -300, 300))
        weights = mean / (1 + mean / self.theta)
        residuals = (y - mean) / mean
        if not self.is_observed:
            return weights, residuals
        ratio = (self.theta + y) / (self.theta + mean)
        return weights * ratio, residuals / ratio

    def log_likelihood(self, y: Floats, eta: Floats) -> Floats:
        """Return each row's log-likelihood, without the terms that depend only on y and theta."""
        return y * eta - (y + self.theta) * np.log1p(np.exp(eta) / self.theta)

    def saturated(self, y: Floats) -> Floats:
        from scipy.special import xlogy

        return xlogy(y, y) - (y + self.theta) * np.log1p(y / self.theta)


def _log_likelihood(data: ModelData, eta: Floats, theta: float) -> float:
    from scipy.special import gammaln

    y = data.y
    constant = gammaln(y + theta) - gammaln(theta) - gammaln(y + 1) - y * math.log(theta)
    return float(data.case_weights @ (constant + _NegativeBinomialDistribution(theta).log_likelihood(y, eta)))


def _theta_derivatives(data: ModelData, mean: Floats, theta: float) -> tuple[Floats, float]:
    """Return each row's score for theta, and the information about it."""
    from scipy.special import digamma, polygamma

    y = data.y
    # Counts repeat, and these functions are slow.
    counts, places = data.workspace.shared("counts", (data.outcome, data.rows_key), lambda: factorize(y))
    scores = (digamma(counts + theta) - digamma(theta))[places] - np.log1p(mean / theta) + (mean - y) / (theta + mean)
    curvatures = (polygamma(1, theta) - polygamma(1, counts + theta))[places]
    curvatures += (mean - y) / (theta + mean) ** 2 - mean / (theta * (theta + mean))
    return data.case_weights * scores, float(data.case_weights @ curvatures)


def _unbounded_theta(data: ModelData) -> Fault:
    return InsufficientDataError(
        "theta_unbounded",
        "theta has no finite estimate, because {outcome} varies no more than a Poisson count with these terms; "
        "use `family: poisson`",
        outcome=data.outcome,
    )


def _best_theta(data: ModelData, mean: Floats, theta: float) -> float:
    """Return the best theta for these means, starting from `theta`.

    It uses Newton's method on log theta, with bisection wherever a step would leave the bracket.
    """
    low = _MIN_THETA
    high = _MAX_THETA
    for _ in range(MAX_STEPS):
        scores, information = _theta_derivatives(data, mean, theta)
        score = float(scores.sum())
        if score > 0:
            low = theta
        else:
            high = theta
        step = score / (theta * information) if information > 0 else math.inf
        if _is_negligible(step, theta) or _is_negligible(math.log(high / low), theta):
            break
        is_inside = math.log(low / theta) < step < math.log(high / theta)
        theta = theta * math.exp(step) if is_inside else math.sqrt(low * high)
    if theta > _MAX_THETA / 2:
        raise _unbounded_theta(data)
    return theta


def _is_negligible(log_change: float, theta: float) -> bool:
    """Return whether a change in log theta is negligible.

    The larger theta is, the fewer of its digits the data and the arithmetic fix.
    """
    return abs(log_change) < 1e-10 * (1 + theta)


def _maximum(data: ModelData) -> tuple[LinearEstimate, float]:
    """Return the maximum-likelihood estimate and theta.

    The search alternates between the coefficients and theta, which are nearly orthogonal (Venables and Ripley 2002,
    7.4).
    """
    estimate = reweighted(data, PoissonDistribution())
    theta = 1.0
    for iteration in range(MAX_STEPS):
        before = theta
        theta = _best_theta(data, np.exp(estimate.predictor), before)
        if iteration and _is_negligible(math.log(theta / before) / 10, theta):
            return estimate, theta
        estimate = reweighted(data, _NegativeBinomialDistribution(theta), estimate.predictor)
    raise no_convergence(data, MAX_STEPS)


@dataclass(frozen=True, eq=False, kw_only=True)
class _WithThetaEstimated(LinearEstimate):
    """An estimate that allows for theta being estimated.

    Each row's scores are reduced by its influence on theta times `with_theta`.
    """

    theta_influence: Floats
    # The information between each coefficient and theta.
    with_theta: Floats

    def score_blocks(self, rows: int) -> Iterator[tuple[slice, Floats]]:
        taken = self.with_theta @ self.root[: len(self.with_theta)]
        for block, scores in super().score_blocks(rows):
            yield block, scores - np.outer(self.theta_influence[block], taken)

    def summed_scores(self, groups: Groups) -> Floats:
        taken = self.with_theta @ self.root[: len(self.with_theta)]
        return super().summed_scores(groups) - np.outer(groups.sum(self.theta_influence), taken)


def _with_theta_estimated(data: ModelData, estimate: LinearEstimate, theta: float) -> LinearEstimate:
    """Return the estimate with errors that allow for theta being estimated.

    The fixed effects are partialled out of the information about theta, and then theta out of the coefficients.
    """
    assert estimate.absorber is not None and estimate.weights is not None
    mean = np.exp(estimate.predictor)
    roots = np.sqrt(estimate.weights)
    scores, information = _theta_derivatives(data, mean, theta)
    # The information between each row's predictor and theta, as if theta were a regressor.
    regressor = (mean - data.y) / (theta * (theta + data.y))
    (within,) = estimate.absorber.demean([regressor])
    absorbed = (regressor - within) * roots
    information -= float(absorbed @ absorbed)
    with_theta = np.array([column @ (within * roots) for column in estimate.x])
    whitened = with_theta @ estimate.root
    correction = inverse_root(np.eye(len(whitened)) - np.outer(whitened, whitened) / information)
    if correction is None or information <= 0:
        raise _unbounded_theta(data)
    return _WithThetaEstimated(
        **vars(replace(estimate, root=estimate.root @ correction)),
        theta_influence=scores / information,
        with_theta=with_theta,
    )


def _warnings(data: ModelData) -> tuple[Notice, ...]:
    if are_whole(data.y):
        return ()
    wording = (
        "{outcome} is not a count, so the estimates depend on its units; for a rate, model the count with "
        "offset(log(exposure)), or use `family: poisson` with `se: robust`"
    )
    return (Notice("not_counts", wording, outcome=data.outcome),)


class NegativeBinomial(CountModel):
    name = "negative_binomial"
    special_case = "poisson"
    title = "models.negative_binomial"
    usual_statistics = ("theta", "aic", "bic", "log_likelihood", "nobs")

    def fit(self, data: ModelData) -> Estimate:
        estimate, theta = _maximum(data)
        rows = len(data.y)
        likelihood = _log_likelihood(data, estimate.predictor, theta)
        statistics = information_criteria(likelihood, rows - residual_df(data, estimate.size + 1), rows)
        if data.effects:
            estimate = _with_theta_estimated(data, estimate, theta)
        else:
            estimate = reweighted(data, _NegativeBinomialDistribution(theta, is_observed=False), estimate.predictor)

        def null() -> float:
            constant, null_theta = _maximum(without_terms(data))
            return _log_likelihood(data, constant.predictor, null_theta)

        statistics |= {"theta": theta, "pseudo_r_squared": pseudo_r_squared(likelihood, null)}
        return replace(estimate, statistics=statistics | estimate.statistics, warnings=_warnings(data))
