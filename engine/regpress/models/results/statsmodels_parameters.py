"""The parameters of statsmodels' results that are not plain coefficients."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.formula.design import Term
from regpress.models.results.inference import infer
from regpress.models.results.parameter import Parameter, coefficients_of
from regpress.models.results.supplied_fit import term_named
from regpress.notices.faults import Fault

# A value for each parameter, by the names of a `Coefficient`'s fields.
Numbers = Mapping[str, Floats]
Parameters = tuple[Parameter, ...]


def _after_coefficients(
    names: list[str], numbers: Numbers, others: list[Parameter], estimates: Floats, errors: Floats
) -> tuple[Parameters, Numbers]:
    """Return the leading coefficients, which `names` names, with the other parameters in place of the rest."""
    inference = infer(estimates, errors, np.inf, 0.95)._asdict()
    other_numbers = {**inference, "estimate": estimates, "std_error": errors}
    joined = {field: np.append(values[: len(names)], other_numbers[field]) for field, values in numbers.items()}
    return (*coefficients_of(map(term_named, names)), *others), joined


def _multinomial(result: Any, names: list[str], numbers: Numbers) -> tuple[Parameters, Numbers]:
    _, *levels = result.model._ynames_map.values()
    terms = list(map(term_named, names))
    return tuple(parameter for level in levels for parameter in coefficients_of(terms, str(level))), numbers


def _ordered(result: Any, names: list[str], numbers: Numbers) -> tuple[Parameters, Numbers]:
    """Return an ordered model's parameters.

    statsmodels reports the first threshold, and then the logarithm of each step to the next.
    """
    count = result.model.k_vars
    first, *log_steps = numbers["estimate"][count:]
    steps = np.exp(log_steps)
    jacobian = np.tril(np.tile([1, *steps], (len(steps) + 1, 1)))
    covariance = jacobian @ np.asarray(result.cov_params())[count:, count:] @ jacobian.T
    levels = result.model.labels
    thresholds = [Parameter(Term(f"{low}|{high}"), role="threshold") for low, high in pairwise(levels)]
    estimates = np.cumsum([first, *steps])
    return _after_coefficients(names[:count], numbers, thresholds, estimates, np.sqrt(covariance.diagonal()))


def _mixed(result: Any, names: list[str], numbers: Numbers) -> tuple[Parameters, Numbers]:
    """Return a mixed model's parameters. statsmodels reports the variances as multiples of the residual variance."""
    count = result.model.k_fe
    variances = [Parameter(Term(name), role="variance") for name in (*names[count:], "Var: Residual")]
    estimates = result.scale * np.append(numbers["estimate"][count:], 1)
    return _after_coefficients(names[:count], numbers, variances, estimates, np.full(len(estimates), np.nan))


def _dispersed(result: Any, names: list[str], numbers: Numbers) -> tuple[Parameters, Numbers]:
    *terms, scale = names
    return (*coefficients_of(map(term_named, terms)), Parameter(Term(scale), role="scale")), numbers


def marginal_effects(margins: Any) -> tuple[Parameters, Numbers]:
    """Return the rows of what `get_margeff()` gives. A multinomial model has an equation for each level."""
    if margins.margeff_options["at"] == "all":
        raise Fault(
            "marginal_effects_by_row",
            "these marginal effects are one for each row, with no standard errors; use get_margeff(at='overall')",
        )
    rows = margins.summary_frame()
    fields = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")
    numbers = dict(zip(fields, rows.to_numpy(float).T))
    if rows.index.nlevels == 1:
        return coefficients_of(term_named(str(name)) for name in rows.index), numbers
    prefix = f"{margins.results.model.endog_names}="
    parameters = (Parameter(term_named(str(name)), str(level).removeprefix(prefix)) for level, name in rows.index)
    return tuple(parameters), numbers


# The reader for each of statsmodels' models, by the name of its class.
READERS = {
    "MNLogit": _multinomial,
    "OrderedModel": _ordered,
    "MixedLM": _mixed,
    "NegativeBinomial": _dispersed,
    "NegativeBinomialP": _dispersed,
    "ZeroInflatedNegativeBinomialP": _dispersed,
}
