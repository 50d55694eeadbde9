"""The argument and the result of a diagnostic test."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from regpress.analyses.diagnostics.confidence_sets import ConfidenceSet
from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate
from regpress.models.fitting import linear_estimate
from regpress.models.results.fit import Fit
from regpress.models.results.inference import f_p_value, wald
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn

# The `term` of a test of all the terms together, as in R's cox.zph.
GLOBAL = "GLOBAL"


class Result(NamedTuple):
    """One row of a test's results. A number that the test does not have is NaN."""

    statistic: float
    df1: float = math.nan
    df2: float = math.nan
    p_value: float = math.nan
    # For a test that has a row for each term.
    term: str | None = None
    # For a test that is inverted: the values that it does not reject.
    confidence_set: ConfidenceSet | None = None
    # What prose calls the statistic.
    symbol: str = ""

    @classmethod
    def chi_squared(cls, statistic: float, df: int) -> "Result":
        return cls(statistic, df1=df, p_value=f_p_value(statistic / df, df, math.inf), symbol="χ²")

    @classmethod
    def f(cls, statistic: float, df1: int, df2: float) -> "Result":
        return cls(statistic, df1, df2, f_p_value(statistic, df1, df2), symbol="F")


@dataclass(frozen=True)
class DiagnosticContext:
    """The fit that a diagnostic test examines, with its data and the test's name and options."""

    test: str
    fit: Fit
    data: ModelData
    # The analysis's `lags`.
    lags: int
    warn: Warn

    def least_squares(self) -> LinearEstimate:
        """Return the least-squares estimate. Raise a fault if the model has another estimator or fits perfectly."""
        if not self.fit.estimator.is_least_squares:
            raise Fault(
                "test_needs_least_squares",
                "{test} tests least squares, and {fit} is {estimator}; leave the test out",
                test=self.test,
                fit=self.fit.name,
                estimator=self.fit.estimator.name,
            )
        estimate = linear_estimate(self.data, self.test)
        if not estimate.residuals.any():
            raise self.undefined("its fit is perfect")
        return estimate

    def wald(self, values: Floats, root: Floats, rank: float) -> float:
        """Return the F statistic that all `values` are zero, under a covariance that can test `rank` restrictions."""
        statistic = wald(values, root) if len(values) <= rank else None
        if statistic is None:
            raise self.undefined("it has too few clusters, or a singular covariance")
        return statistic

    def undefined(self, why: str) -> Fault:
        return Fault(
            "test_undefined",
            "{test} is undefined for {fit}, because {why}; leave the test out",
            test=self.test,
            fit=self.fit.name,
            why=why,
        )
