"""A binned scatter plot with controls, as in Cattaneo, Crump, Farrell and Feng (2024), "On Binscatter"."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.stats.base import Context
from regpress.figures.stats.bins import BinMeans
from regpress.figures.variables import Columns

# A combination of controls counts as constant within the bins if this share of its variation is left there.
_COLLINEAR = 1e-10


def control_name(index: int) -> str:
    return f"control_{index}"


def _indicators(values: Floats) -> Any:
    """Return a sparse matrix with a column of 0 and 1 for each distinct value."""
    from scipy import sparse

    _, codes = np.unique(values, return_inverse=True)
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


@dataclass(frozen=True)
class AdjustedBinMeans(BinMeans):
    """Regresses y on the bins and the controls together, and gives each bin's fitted value at the controls' means.

    Taking the controls out of x and y first would be right only if y were linear in x.
    """

    # For each control, whether it is categories.
    are_categories: tuple[bool, ...] = ()

    def _bins(self, x: Floats) -> np.ndarray:
        if self.width or len(np.unique(x)) <= self.bins:
            return super()._bins(x)
        # These are the bins of binsreg, which ends each at a quantile of R's type 2.
        last_rows = -(-len(x) * np.arange(1, self.bins) // self.bins) - 1
        edges = np.unique(np.sort(x)[last_rows])
        return np.searchsorted(edges[edges > x.min()], x)

    def _controls(self, columns: Columns) -> Any:
        from scipy import sparse

        blocks = []
        for index, is_categories in enumerate(self.are_categories):
            values = columns[control_name(index)]
            blocks.append(_indicators(values) if is_categories else sparse.csr_array((values - values.mean())[:, None]))
        return sparse.hstack(blocks, format="csr")

    def compute(self, columns: Columns, context: Context) -> Columns:
        means = super().compute(columns, context)
        weights = columns.get("weight", np.ones(len(columns["x"])))
        bins = _indicators(self._bins(columns["x"]))
        totals = bins.T @ weights
        controls = self._controls(columns)
        weighted = controls.multiply(weights[:, None]).tocsr()
        bin_means = (bins.T @ weighted).toarray() / totals[:, None]
        # By Frisch, Waugh and Lovell, the controls' slopes are those within the bins.
        products = (controls.T @ weighted).toarray()
        norms = np.sqrt(np.diag(products))
        norms[norms == 0] = 1
        within = (products - bin_means.T @ (totals[:, None] * bin_means)) / np.outer(norms, norms)
        eigenvalues, vectors = np.linalg.eigh(within)
        vectors = vectors[:, eigenvalues > _COLLINEAR] / np.sqrt(eigenvalues[eigenvalues > _COLLINEAR])
        slopes = vectors @ (vectors.T @ (weighted.T @ (columns["y"] - bins @ means["y"]) / norms)) / norms
        overall_means = totals @ bin_means / totals.sum()
        return {"x": means["x"], "y": means["y"] - (bin_means - overall_means) @ slopes}
