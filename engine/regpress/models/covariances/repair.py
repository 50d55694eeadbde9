"""Repairs a two-way clustered covariance that has negative eigenvalues (Cameron, Gelbach and Miller 2011)."""

import math

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimate import CombinedEstimate, Estimate, LinearEstimate
from regpress.models.results.inference import covariance_root

# A negative eigenvalue of the meat is rounding error below this share of the largest.
_ROUNDING = 1e-12


def repaired_sandwich(estimate: Estimate, meat: Floats) -> tuple[Floats, bool]:
    """Return the root of the sandwich with its negative eigenvalues set to zero, and whether it had any.

    The result depends on which parameters the covariance is of. As in fixest, they are the fitted coefficients, before
    any averaging and without the fixed effects.
    """
    fitted = estimate.source if isinstance(estimate, CombinedEstimate) else estimate
    has_average_effect = isinstance(fitted, LinearEstimate) and fitted.spanned > 0
    basis, triangle = np.linalg.qr((fitted.root[:-1] if has_average_effect else fitted.root).T)
    reduced = basis.T @ meat @ basis
    eigenvalues = np.linalg.eigvalsh(reduced)
    negative = int((eigenvalues < -_ROUNDING * np.abs(eigenvalues).max(initial=0)).sum())
    if negative:
        values, vectors = np.linalg.eigh(triangle.T @ reduced @ triangle)
        addition = np.linalg.solve(triangle.T, vectors[:, :negative] * np.sqrt(np.abs(values[:negative])))
        reduced = reduced + addition @ addition.T
    root = basis @ covariance_root(reduced)
    return estimate.root @ (_with_average_effect(root, meat) if has_average_effect else root), negative > 0


def _with_average_effect(root: Floats, meat: Floats) -> Floats:
    """Fill in the last row of the meat's root, which is the average fixed effect's, and leave the others as they are.

    Its variance is raised to zero if it is negative, and its covariances are shrunk to what that variance allows.
    """
    variance = max(meat[-1, -1], 0.0)
    shared = np.linalg.lstsq(root[:-1], meat[:-1, -1])[0]
    if shared @ shared > variance:
        shared *= math.sqrt(variance / (shared @ shared))
    root = np.pad(root, ((0, 0), (0, 1)))
    root[-1] = [*shared, math.sqrt(max(variance - shared @ shared, 0.0))]
    return root
