"""Link functions (McCullagh and Nelder 1989). Each takes arrays of any shape."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats

Function = Callable[[Floats], Floats]


class LinkFunction(NamedTuple):
    link: Function
    # The link's inverse, and its first and second derivatives with respect to the linear predictor.
    mean: Function
    slope: Function
    curvature: Function
    # The range of the mean.
    bounds: tuple[float, float]
    tex: str


def _logit(p: Floats) -> Floats:
    return np.log(p) - np.log1p(-p)


@np.errstate(over="ignore")
def _logistic(eta: Floats) -> Floats:
    return 1 / (1 + np.exp(-eta))


def _logistic_density(eta: Floats) -> Floats:
    tail = np.exp(-np.abs(eta))
    return tail / (1 + tail) ** 2


def _logistic_curvature(eta: Floats) -> Floats:
    return -np.tanh(eta / 2) * _logistic_density(eta)


def _normal_quantile(p: Floats) -> Floats:
    from scipy.special import ndtri

    return ndtri(p)


def _normal(eta: Floats) -> Floats:
    from scipy.special import ndtr

    return ndtr(eta)


def _normal_density(eta: Floats) -> Floats:
    return np.exp(-eta * eta / 2) / math.sqrt(2 * math.pi)


def _normal_curvature(eta: Floats) -> Floats:
    # At an infinite threshold the product would be infinity times zero.
    return -np.clip(eta, -40, 40) * _normal_density(eta)


IDENTITY = LinkFunction(np.positive, np.positive, np.ones_like, np.zeros_like, (-math.inf, math.inf), "")
LOG = LinkFunction(np.log, np.exp, np.exp, np.exp, (0, math.inf), r"\log")
LOGIT = LinkFunction(_logit, _logistic, _logistic_density, _logistic_curvature, (0, 1), r"\operatorname{logit}")
PROBIT = LinkFunction(_normal_quantile, _normal, _normal_density, _normal_curvature, (0, 1), r"\Phi^{-1}")
