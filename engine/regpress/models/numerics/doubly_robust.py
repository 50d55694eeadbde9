"""The doubly robust difference in differences of two periods of a panel (Sant'Anna and Zhao 2020)."""

from typing import Literal, NamedTuple

import numpy as np

from regpress.expressions.vector import Floats, Mask
from regpress.models.numerics.newton import Derivatives, maximize

# As in R's did and DRDID: a propensity above the first shows a lack of overlap, and a comparison unit above the second
# gets no weight.
_NO_OVERLAP = 0.999
_TRIMMED = 0.995

Obstacle = Literal["no_units", "no_overlap", "collinear"]


class Difference(NamedTuple):
    effect: float
    # Each unit's part in the estimate's error, so that the sum of their squares is its variance.
    influence: Floats


def _propensities(x: Floats, is_treated: Mask, weights: Floats) -> Floats:
    """Return the propensity scores from a logit.

    Covariates that no treated unit has drive some towards 0, which does no harm.
    """

    def derivatives(point: Floats) -> Derivatives:
        eta = x @ point
        log_normaliser = np.logaddexp(0, eta)
        p = np.exp(eta - log_normaliser)
        value = float(weights @ (is_treated * eta - log_normaliser))
        return Derivatives(value, (weights * (is_treated - p)) @ x, (x.T * (weights * p * (1 - p))) @ x)

    share = weights @ is_treated / weights.sum()
    if x.shape[1] == 1:
        return np.full(len(x), share)
    start = np.zeros(x.shape[1])
    start[0] = np.log(share / (1 - share))
    eta = x @ maximize(derivatives, start).point
    return np.exp(eta - np.logaddexp(0, eta))


def doubly_robust(change: Floats, is_treated: Mask, covariates: Floats, weights: Floats) -> Difference | Obstacle:
    """Return the effect on the treated from each unit's `change` in the outcome, or why there is none.

    `covariates` have no constant.
    """
    if is_treated.all() or not is_treated.any():
        return "no_units"
    x = np.column_stack([np.ones(len(change)), covariates - covariates.mean(axis=0)])
    comparison_weights = weights * ~is_treated
    gram = (x.T * comparison_weights) @ x
    if np.linalg.matrix_rank(gram, rtol=1e-13, hermitian=True) < len(gram):
        return "collinear"
    p = _propensities(x, is_treated, weights)
    if p.max() >= _NO_OVERLAP:
        return "no_overlap"
    residuals = change - x @ np.linalg.solve(gram, (comparison_weights * change) @ x)

    treated_shares = weights * is_treated / (weights @ is_treated)
    odds = comparison_weights * (p < _TRIMMED) * p / (1 - p)
    if not odds.any():
        return "no_overlap"
    comparison_shares = odds / odds.sum()
    treated_mean = treated_shares @ residuals
    comparison_mean = comparison_shares @ residuals

    comparison_part = comparison_shares * (residuals - comparison_mean)
    influence = treated_shares * (residuals - treated_mean) - comparison_part
    # What the errors of the outcome regression and of the propensity score add.
    imbalance = (treated_shares - comparison_shares) @ x
    influence -= comparison_weights * residuals * (x @ np.linalg.solve(gram, imbalance))
    information = (x.T * (weights * p * (1 - p))) @ x
    influence -= (
        weights * (is_treated - p) * (x @ (np.linalg.pinv(information, hermitian=True) @ (comparison_part @ x)))
    )
    return Difference(float(treated_mean - comparison_mean), influence)
