"""Newton's method for a concave log-likelihood with analytic derivatives."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from regpress.expressions.vector import Floats

MAX_STEPS = 100
_MAX_HALVINGS = 60
# No estimate lies this far from a reasonable start, in the units that `maximize` asks for.
_FAR = 50


class Derivatives(NamedTuple):
    """A log-likelihood at one point, its gradient, and minus its Hessian."""

    value: float
    gradient: Floats
    information: Floats


class Maximum(NamedTuple):
    """Where the search ended. With "unbounded", the likelihood has no maximum and `step` points along its rise."""

    status: Literal["converged", "unbounded", "unfinished"]
    point: Floats
    value: float
    step: Floats
    # root @ root.T inverts the information at `point`.
    root: Floats


def inverse_root(information: Floats) -> Floats | None:
    """Return a root of the inverse, or None if the matrix is not positive definite to working precision."""
    diagonal = information.diagonal()
    if not (diagonal > 0).all():
        return None
    scale = diagonal**-0.5
    try:
        lower = np.linalg.cholesky(information * np.outer(scale, scale))
    except np.linalg.LinAlgError:
        return None
    return scale[:, None] * np.linalg.inv(lower).T


def _is_usable(derivatives: Derivatives) -> bool:
    return bool(np.isfinite(derivatives.value) and np.isfinite(derivatives.information).all())


@np.errstate(all="ignore")
def maximize(derivatives_at: Callable[[Floats], Derivatives], start: Floats) -> Maximum:
    """Climb from `start`, halving any step that does not rise. Outside its domain the value may be NaN.

    The parameters must be in units where a change of 1 is a large one, as coefficients of orthonormal columns are.
    """
    point = start
    here = derivatives_at(point)
    step = np.zeros(len(point))
    first_value = here.value
    flat_steps = 0
    for _ in range(MAX_STEPS):
        root = inverse_root(here.information) if _is_usable(here) else None
        if root is None:
            # Far along a direction without bound, the information in that direction underflows.
            status: Literal["unbounded", "unfinished"] = "unbounded" if step.any() else "unfinished"
            return Maximum(status, point, here.value, step, np.empty((0, 0)))
        last_length = np.abs(step).max(initial=0)
        step = root @ (root.T @ here.gradient)
        length = np.abs(step).max(initial=0)
        # Near a maximum the steps shrink quadratically. Without one they keep their length while the gain vanishes.
        is_flat = here.gradient @ step < 1e-11 * max(abs(first_value), abs(here.value))
        flat_steps = flat_steps + 1 if is_flat and length > last_length / 2 else 0
        if length < 1e-9 * max(1, np.abs(point).max(initial=0)) or (flat_steps >= 3 and length < 1e-6):
            return Maximum("converged", point + step, here.value, step, root)
        if flat_steps >= 3:
            return Maximum("unbounded", point, here.value, step, root)
        for _ in range(_MAX_HALVINGS):
            there = derivatives_at(point + step)
            if _is_usable(there) and there.value >= here.value - 1e-13 * abs(here.value):
                break
            step = step / 2
        else:
            break
        point = point + step
        here = there
    if np.abs(point - start).max(initial=0) > _FAR:
        # The arithmetic gave out before the likelihood had stopped rising.
        return Maximum("unbounded", point, here.value, point - start, np.empty((0, 0)))
    return Maximum("unfinished", point, here.value, step, np.empty((0, 0)))
