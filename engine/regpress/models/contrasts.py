"""Errors, degrees of freedom and Wald tests for linear combinations of a fit's parameters."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.fitting import covariance_with_centre, estimated
from regpress.models.pooled import PooledContrasts, imputation_count, imputed_fits
from regpress.models.results.fit import Fit
from regpress.models.results.inference import ContrastDf, covariance_root, f_p_value, wald
from regpress.models.sample.preparation import ModelData
from regpress.notices.notice import Notice, Warn


class WaldResult(NamedTuple):
    """An F test. `df2` and `p_value` are missing if the degrees of freedom are unknown."""

    statistic: float
    df1: int
    df2: float
    p_value: float


class Contrasts:
    """Inference for combinations of one fit's parameters, under the fit's own covariance and reference distribution.

    `gradients` has a row for each combination and a column for each parameter. With absorbed effects it may have one
    more, for the linear predictor at the fit's `centre`. A term without an estimate counts as zero, as in R's predict.
    """

    def __init__(self, fit: Fit, sample: Callable[[], ModelData | None], warn: Warn) -> None:
        """`sample` gives the fit's rows, or None for saved results. It is called only if they are needed."""
        self.fit = fit
        self._sample = sample
        self._warn = warn
        covariance = fit.covariance_with_centre()
        self._is_kept = np.append(~np.isnan(fit.estimates), [True] * bool(fit.centre)).astype(bool)
        self._is_unknown = np.isnan(covariance) & np.outer(self._is_kept, self._is_kept)
        root = covariance_root(np.nan_to_num(covariance)) if fit.vcov_root is None else fit.vcov_root
        # A root of the covariance, with zeros where that is unknown.
        self.root: Floats = np.nan_to_num(root)
        self._pooled = PooledContrasts(imputed_fits(fit)) if imputation_count(fit) else None

    def _padded(self, gradients: Floats) -> Floats:
        return np.pad(gradients, ((0, 0), (0, len(self.root) - gradients.shape[1])))

    def variances(self, gradients: Floats) -> Floats:
        """Return each combination's variance, or NaN if the covariance lacks an entry that it needs."""
        gradients = self._padded(gradients)
        spread = gradients @ self.root
        variances = np.vecdot(spread, spread)
        if self._is_unknown.any():
            is_used = gradients != 0
            variances[((1.0 * is_used @ self._is_unknown > 0) & is_used).any(axis=1)] = np.nan
        return variances

    def df(self, gradients: Floats) -> Floats:
        """Return each combination's degrees of freedom: infinite for the normal distribution, and NaN if unknown."""
        if self._pooled:
            return self._pooled.df(np.nan_to_num(self._padded(gradients)))
        if self._common_df is not None:
            return np.full(len(gradients), self._common_df)
        gradients = np.nan_to_num(self._padded(gradients))
        if self._contrast_df:
            return self._contrast_df.single(gradients[:, self._is_kept])
        is_used = (gradients != 0) & self._is_kept
        by_term = np.array([*(row.df for row in self.fit.coefficients), None], dtype=float)
        df = np.where(is_used.sum(axis=1) == 1, by_term[is_used.argmax(axis=1)], np.nan)
        if np.isnan(df).any():
            self._warn_of_unknown_df()
        return df

    def wald(self, values: Floats, gradients: Floats) -> WaldResult | None:
        """Test that all `values` are zero. Returns None if their covariance is singular or unknown."""
        gradients = self._padded(gradients)
        is_used = gradients.any(axis=0)
        statistic = wald(values, gradients @ self.root)
        if statistic is None or self._is_unknown[np.ix_(is_used, is_used)].any():
            return None
        if self._pooled:
            statistic, df = self._pooled.wald(values, gradients) or (math.nan, 0)
        elif len(values) == 1 or self._common_df is not None:
            df = float(self.df(gradients[:1])[0])
        elif self._contrast_df:
            factor, df = self._contrast_df.joint(gradients[:, self._is_kept])
            statistic *= factor
        else:
            self._warn_of_unknown_df()
            df = math.nan
        if df <= 0:
            return None
        return WaldResult(statistic, len(values), df, f_p_value(statistic, len(values), df))

    @cached_property
    def _common_df(self) -> float | None:
        """The degrees of freedom of every combination, or None if each has its own."""
        by_term = {row.df for row in self.fit.coefficients if row.role == "coefficient" and row.estimate is not None}
        if by_term - {self.fit.errors.df}:
            return None
        return math.inf if self.fit.errors.df is None else self.fit.errors.df

    @cached_property
    def _contrast_df(self) -> ContrastDf | None:
        if stored := self.fit.estimator.contrast_df(self.fit):
            return stored
        data = self._sample()
        return None if data is None else covariance_with_centre(data, estimated(data))[0].contrast_df

    def _warn_of_unknown_df(self) -> None:
        self._warn(
            Notice(
                "unknown_contrast_df",
                "{fit} was saved without what gives a combination of its terms its degrees of freedom, so these "
                "results have no p-value or interval; fit the model in this spec, from its `formula`",
                fit=self.fit.name,
            )
        )
