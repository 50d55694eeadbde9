"""Minimising a smooth deviance that need not be convex, with derivatives by central differences."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats

MAX_STEPS = 60
_DIFFERENCE = 1e-3
_LONGEST_STEP = 2.0
# A Hessian costs the square of the parameters in evaluations. With more than these, a quasi-Newton search goes first.
_FEW_PARAMETERS = 3
# Curvature below this is no more than the differences' error.
_FLAT = 1e-4

Deviance = Callable[[Floats], float]


class Minimum(NamedTuple):
    """Where the search ended, and the Hessian there."""

    has_converged: bool
    point: Floats
    hessian: Floats

    @property
    def is_flat(self) -> bool:
        """Whether the point could move in some direction without changing the deviance."""
        return bool(np.linalg.eigvalsh(self.hessian)[0] < _FLAT)

    def covariance_root(self) -> Floats:
        """Return a root of twice the inverse Hessian, without its flat directions."""
        curvatures, directions = np.linalg.eigh(self.hessian)
        is_curved = curvatures >= _FLAT
        return directions[:, is_curved] * np.sqrt(2 / curvatures[is_curved])


def _on_both_sides(function: Callable[[Floats], Floats | float], point: Floats) -> tuple[Floats, Floats]:
    shifts = _DIFFERENCE * np.eye(len(point))
    ahead = np.array([function(point + shift) for shift in shifts])
    behind = np.array([function(point - shift) for shift in shifts])
    return ahead, behind


def slopes(function: Callable[[Floats], Floats | float], point: Floats) -> Floats:
    """Return the function's derivatives, with a row for each parameter."""
    ahead, behind = _on_both_sides(function, point)
    return (ahead - behind) / (2 * _DIFFERENCE)


def _derivatives(deviance: Deviance, point: Floats, value: float) -> tuple[Floats, Floats]:
    ahead, behind = _on_both_sides(deviance, point)
    bends = ahead + behind - 2 * value
    hessian = np.diag(bends)
    shifts = _DIFFERENCE * np.eye(len(point))
    for first, second in combinations(range(len(point)), 2):
        shift = shifts[first] + shifts[second]
        together = deviance(point + shift) + deviance(point - shift) - 2 * value
        hessian[first, second] = (together - bends[first] - bends[second]) / 2
        hessian[second, first] = hessian[first, second]
    return (ahead - behind) / (2 * _DIFFERENCE), hessian / _DIFFERENCE**2


def _approach(deviance: Deviance, start: Floats) -> Floats:
    """Return a point near the minimum, found by BFGS in units of each parameter's curvature at the start."""
    from scipy.optimize import minimize

    value = deviance(start)
    ahead, behind = _on_both_sides(deviance, start)
    units = np.fmax(np.abs(ahead + behind - 2 * value) / _DIFFERENCE**2, 1) ** -0.5
    found = minimize(
        lambda scaled: deviance(start + units * scaled) - value,
        np.zeros(len(start)),
        jac=lambda scaled: units * slopes(deviance, start + units * scaled),
        method="BFGS",
        options={"gtol": 1e-4, "xrtol": 1e-7, "maxiter": 200},
    )
    return start + units * found.x if found.fun < 0 else start


@np.errstate(all="ignore")
def minimum_of(deviance: Deviance, start: Floats) -> Minimum:
    """Minimise the deviance by Newton's method, going downhill along any direction that curves downwards.

    Outside its domain a deviance is inf. The parameters must be in units where a change of 1 is a large one.
    """
    point = _approach(deviance, start) if len(start) > _FEW_PARAMETERS else start
    value = deviance(point)
    for _ in range(MAX_STEPS):
        gradient, hessian = _derivatives(deviance, point, value)
        if not np.isfinite(hessian).all():
            break
        curvatures, directions = np.linalg.eigh(hessian)
        along = -(gradient @ directions) / np.maximum(np.abs(curvatures), _FLAT)
        is_saddle = curvatures[0] < -100 * _FLAT
        if is_saddle:
            # A variance of zero always has a slope of zero, even where a larger one is better.
            along[0] = np.copysign(max(abs(along[0]), 0.3), along[0])
        step = directions @ along
        length = np.abs(step).max()
        gain = -gradient @ step
        if not is_saddle and length < 1e-4:
            return Minimum(True, point + step, hessian)
        step *= min(1, _LONGEST_STEP / length)
        for _ in range(20):
            lower = deviance(point + step)
            if lower < value:
                break
            step /= 2
        else:
            return Minimum(bool(gain < 1e-4), point, hessian)
        if value - lower < 1e-9 and gain < 1e-6:
            return Minimum(True, point + step, hessian)
        point = point + step
        value = lower
    return Minimum(False, point, np.empty((0, 0)))
