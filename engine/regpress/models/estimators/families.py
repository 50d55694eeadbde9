"""Link functions and likelihoods (McCullagh and Nelder 1989)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from regpress.expressions.vector import Floats


@dataclass(frozen=True)
class Family:
    link: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    # The mean's first and second derivatives with respect to the linear predictor.
    slope: Callable[[Floats], Floats]
    curvature: Callable[[Floats], Floats]
    is_binary: bool = False

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta) * self.mean(-eta) if self.is_binary else self.mean(eta)

    def residual(self, y: Floats, eta: Floats) -> Floats:
        # Both links are symmetric; this form keeps its digits where the mean is within rounding of 1.
        return y * self.mean(-eta) - (1 - y) * self.mean(eta) if self.is_binary else y - self.mean(eta)

    def log_likelihood(self, y: Floats, eta: Floats) -> Floats:
        if self.is_binary:
            return special.xlogy(y, self.mean(eta)) + special.xlogy(1 - y, self.mean(-eta))
        return y * eta - np.exp(eta) - special.gammaln(y + 1)

    def saturated(self, y: Floats) -> Floats:
        if self.is_binary:
            return special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)
        return special.xlogy(y, y) - y - special.gammaln(y + 1)


def _logistic_density(eta: Floats) -> Floats:
    return special.expit(eta) * special.expit(-eta)


def _normal_density(eta: Floats) -> Floats:
    return np.exp(-eta * eta / 2) / np.sqrt(2 * np.pi)


FAMILIES = {
    "gaussian": Family(np.positive, np.positive, np.ones_like, np.zeros_like),
    "logit": Family(
        special.logit, special.expit, _logistic_density, lambda eta: -np.tanh(eta / 2) * _logistic_density(eta), True
    ),
    "probit": Family(special.ndtri, special.ndtr, _normal_density, lambda eta: -eta * _normal_density(eta), True),
    "poisson": Family(np.log, np.exp, np.exp, np.exp),
}
