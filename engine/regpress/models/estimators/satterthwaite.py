"""Satterthwaite's degrees of freedom for a linear mixed model (Kuznetsova, Brockhoff and Christensen 2017)."""

from typing import Any, NamedTuple, Self

import numpy as np

from regpress.expressions.vector import Floats

# A fit saves at most this many rates, which add megabytes to its file. A larger model's are recomputed from its rows.
MAX_SAVED_RATES = 50_000


class Satterthwaite(NamedTuple):
    """How uncertain the covariance of the coefficients is. `gradients` may have more columns, for the variances."""

    # A root of the coefficients' covariance.
    root: Floats
    # For each independent standard error of the relative variances: how much that covariance changes, in the
    # coordinates where it is the identity.
    rates: Floats
    # The degrees of freedom of the residual variance.
    residual_df: float

    def to_record(self) -> dict[str, Any]:
        return {"root": self.root.tolist(), "rates": self.rates.tolist(), "residual_df": self.residual_df}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        root = np.array(record["root"])
        return cls(root, np.reshape(record["rates"], (-1, *root.shape)), record["residual_df"])

    def single(self, gradients: Floats) -> Floats:
        """Return, for each row, 2 over the variance of the logarithm of its estimated variance.

        That has a part from the relative variances, by the delta method, and an independent part from the residual
        variance. The sum equals what lmerTest gets from the unprofiled deviance.
        """
        directions = gradients[:, : len(self.root)] @ self.root
        lengths = np.vecdot(directions, directions)
        variance = np.full(len(gradients), 2 / self.residual_df)
        for rate in self.rates:
            variance += (np.vecdot(directions @ rate, directions) / np.where(lengths > 0, lengths, 1)) ** 2
        return 2 / variance

    def joint(self, gradients: Floats) -> tuple[float, float]:
        """Combine the degrees of freedom of uncorrelated contrasts, by Fai and Cornelius's (1996) rule."""
        rotation = np.linalg.svd(gradients[:, : len(self.root)] @ self.root, full_matrices=False).U
        each = self.single(rotation.T @ gradients)
        if np.ptp(each) < 1e-8:
            return 1.0, float(each.mean())
        if (each <= 2).any():
            return 1.0, 2.0
        mean = float((each / (each - 2)).sum())
        return 1.0, 2 * mean / (mean - len(each))
