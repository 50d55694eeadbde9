"""What a fit that is pooled over imputations keeps of them, and the tests that need it.

It is kept in the fit's `details`, so a pooled fit is saved, cached and archived as any other is.
"""

import math
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.results.fit import Fit
from regpress.models.results.inference import covariance_root, wald
from regpress.models.rubin import joint_df, pool
from regpress.notices.faults import Fault

# The keys in `details` of a pooled fit's record, and of the value that one imputation's fit is for.
POOLED = "pooled"
IMPUTATION = "imputation"


def pooling_record(fit: Fit) -> dict[str, Any]:
    """Return a pooled fit's `fits`, its `fmi` for each parameter and the condition for its `first` imputation."""
    return dict(fit.details.get(POOLED, {}))


def imputation_count(fit: Fit) -> int:
    """Return how many imputations a fit is pooled over, or 0 if it is not pooled."""
    return len(pooling_record(fit).get("fits", ()))


def imputed_fits(fit: Fit) -> list[Fit]:
    """Return the fit of each imputation, or none if the fit is not pooled."""
    from regpress.models.results.saved import from_record

    return [from_record(record) for record in pooling_record(fit).get("fits", ())]


def missing_information(fit: Fit) -> list[float | None]:
    """Return each parameter's fraction of missing information, or none if the fit is not pooled."""
    return list(pooling_record(fit).get("fmi", ()))


def cannot_pool(what: str, model: str, first: str) -> Fault:
    """Return the fault that `what` needs one sample. `first` is the condition that chooses an imputation."""
    return Fault(
        "cannot_pool",
        "{model} is pooled over imputations, and {what} cannot be; give it a model of one imputation, with "
        "`where: {first}` and without `imputations`",
        what=what,
        model=model,
        first=first,
    )


def check_not_pooled(fit: Fit, what: str) -> None:
    if record := pooling_record(fit):
        raise cannot_pool(what, fit.name, record["first"])


def large_sample_df(fit: Fit) -> float:
    """Return the degrees of freedom to pool with, for a fit whose own tests use the normal distribution.

    They are those of mice, the residual ones or the events less the terms, unless the errors are clustered.
    """
    if fit.errors.clusters:
        return max(min(fit.errors.clusters.values()) - 1, 1)
    if events := fit.statistics.get("events"):
        return max(events - np.isfinite(fit.estimates).sum(), 1)
    residual = fit.statistics.get("df_residual")
    return math.inf if residual is None else max(residual, 1)


def complete_df(fit: Fit, df: Floats) -> Floats:
    """Return the degrees of freedom to pool with, given those of some results of one imputation's fit."""
    return np.where(np.isinf(df), large_sample_df(fit), df)


def term_df(fit: Fit) -> Floats:
    """Return the degrees of freedom to pool each parameter of one imputation's fit with."""
    return complete_df(fit, np.array([math.inf if row.df is None else row.df for row in fit.coefficients]))


class PooledContrasts:
    """Degrees of freedom and the test D1 for linear combinations of the parameters of several imputations' fits.

    `gradients` are as in `Contrasts`, with a column for the predictor at the centre if the fits have one.
    """

    def __init__(self, fits: list[Fit]) -> None:
        self._fits = fits
        self._estimates = np.nan_to_num([[*fit.estimates, *fit.centre[-1:]] for fit in fits])
        self._roots = [
            covariance_root(np.nan_to_num(fit.covariance_with_centre()))
            if fit.vcov_root is None
            else np.nan_to_num(fit.vcov_root)
            for fit in fits
        ]
        self._term_df = np.mean([term_df(fit) for fit in fits], axis=0)

    def _least_term_df(self, gradients: Floats) -> Floats:
        """Return, for each combination, the fewest degrees of freedom that one of its terms has."""
        is_used = (gradients[:, : len(self._term_df)] != 0) & np.isfinite(self._fits[0].estimates)
        return np.asarray(np.where(is_used, self._term_df, self._term_df.max()).min(axis=1))

    def df(self, gradients: Floats) -> Floats:
        variances = np.array([np.square(gradients @ root).sum(axis=1) for root in self._roots])
        return pool(self._estimates @ gradients.T, variances, self._least_term_df(gradients)).df

    def wald(self, values: Floats, gradients: Floats) -> tuple[float, float] | None:
        """Return the F statistic that all `values` are zero and its denominator's degrees of freedom, if it has one."""
        count = len(self._fits)
        root = np.hstack([gradients @ root for root in self._roots]) / math.sqrt(count)
        # A square root of the same covariance keeps the tests below cheap.
        root = np.linalg.qr(root.T).R.T
        statistic = wald(values, root)
        if statistic is None:
            return None
        deviations = (self._estimates - self._estimates.mean(axis=0)) @ gradients.T
        increase = (1 + 1 / count) * sum(wald(deviation, root) or 0 for deviation in deviations) / (count - 1)
        df = joint_df(count, len(values), increase, float(self._least_term_df(gradients).min()))
        return statistic / (1 + increase), df
