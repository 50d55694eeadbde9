"""Reads other libraries' systems of equations, each of which has its own outcome and terms."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from regpress.models.results.parameter import Parameter
from regpress.models.results.statsmodels_parameters import Numbers, Parameters
from regpress.models.results.supplied_fit import term_named


class System(NamedTuple):
    parameters: Parameters
    numbers: Numbers
    statistics: dict[str, float]


def _linear_system(result: Any) -> System:
    """Read linearmodels' SUR, IV3SLS or IVSystemGMM."""
    equations = {label: result.equations[label] for label in result.equation_labels}
    parameters = tuple(
        Parameter(term_named(str(name)), str(label))
        for label, equation in equations.items()
        for name in equation.params.index
    )
    low, high = result.conf_int().to_numpy().T
    numbers = {
        "estimate": result.params.to_numpy(),
        "std_error": result.std_errors.to_numpy(),
        "p_value": result.pvalues.to_numpy(),
        "conf_low": low,
        "conf_high": high,
    }
    # The system's own `nobs` counts each row once for every equation, and its R squared is that of no one equation.
    rows = next(iter(equations.values())).nobs
    return System(parameters, numbers, {"nobs": rows, "system_r_squared": result.rsquared})


def _vector_autoregression(result: Any) -> System:
    """Read statsmodels' VAR. It reports no intervals, so they follow its tests in being normal."""
    terms = [term_named(str(name)) for name in result.exog_names]
    parameters = tuple(Parameter(term, str(outcome)) for outcome in result.names for term in terms)
    columns = {"estimate": result.params, "std_error": result.stderr, "p_value": result.pvalues}
    numbers = {field: np.asarray(values, dtype=float).ravel(order="F") for field, values in columns.items()}
    # Its `aic` and `bic` are for one observation and lack a constant, so they do not compare with other models'.
    statistics = {"nobs": result.nobs, "log_likelihood": result.llf}
    return System(parameters, numbers, statistics)


# The reader for each result, by the name of its class.
SYSTEMS: dict[str, Callable[[Any], System]] = {
    "SystemResults": _linear_system,
    "GMMSystemResults": _linear_system,
    "VARResultsWrapper": _vector_autoregression,
}
