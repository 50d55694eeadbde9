"""The result of a covariance estimator. Most supply a meat for the estimator's bread (Zeileis 2006)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimate import Estimate, parameter_count
from regpress.models.results.fit import DeferredPhrase
from regpress.models.results.inference import ContrastDf, covariance_root
from regpress.models.sample.preparation import ModelData
from regpress.notices.notice import Notice


class Test(NamedTuple):
    """A coefficient's test and interval, where they do not follow from its standard error. NaN is undefined."""

    p_value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance of an estimate's kept parameters, and how they are tested."""

    # The covariance is `root @ root.T`. That product loses digits where terms are nearly collinear, so errors and
    # tests are computed from the root. A parameter whose variance is unknown has a row of NaN.
    root: Floats
    # Degrees of freedom of the reference t; infinite for the normal.
    df: float
    # In place of `df` for single parameters, where each has its own.
    term_df: Floats | None = None
    # The same for combinations of the parameters.
    contrast_df: ContrastDf | None = None
    # The small-sample factor by which the sandwich was multiplied.
    correction: float = 1
    # False where only the variances are known.
    has_covariances: bool = True
    # Whether negative eigenvalues were set to zero.
    is_repaired: bool = False
    # How many independent pieces the meat has, which bounds the hypotheses that it can test at once.
    rank: float = math.inf
    # If the tests come from resampling, a function that returns them for positions among the kept parameters.
    tests: Callable[[list[int]], Mapping[int, Test]] | None = None
    # How many clusters each variable has, where they are not simply its distinct values.
    clusters: dict[str, int] | None = None
    lags: int | None = None
    draws: int | None = None
    # What a table's note calls these errors, if `describe_errors` does not know them by their kind.
    wording: DeferredPhrase | None = None
    warnings: tuple[Notice, ...] = ()

    @cached_property
    def variances(self) -> Floats:
        return np.vecdot(self.root, self.root)

    @property
    def matrix(self) -> Floats:
        matrix = self.root @ self.root.T
        return matrix if self.has_covariances else np.where(np.eye(len(matrix)), matrix, np.nan)


def sandwich(estimate: Estimate, meat: Floats) -> Floats:
    """Return the root of the sandwich. `meat` is made from the estimate's scores, which are multiplied by its root."""
    return estimate.root @ covariance_root(meat)


def rows_less_parameters(data: ModelData, estimate: Estimate) -> int:
    return len(data.y) - parameter_count(data, estimate.size)
