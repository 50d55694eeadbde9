"""Results that regpress did not fit in this build: files named by `results`, and fitted Python objects."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.vector import Floats
from regpress.models.registry import extractor_of
from regpress.models.results.fit import Errors, Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.saved import from_json
from regpress.models.results.statsmodels_parameters import READERS, marginal_effects
from regpress.models.results.supplied import SuppliedEffects
from regpress.models.results.supplied_fit import supplied_fit, term_named
from regpress.models.results.systems import SYSTEMS
from regpress.models.results.tidy import from_tidy, is_glance
from regpress.models.schema import Model
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Warn
from regpress.text.decoding import decode

# Where statsmodels, pyfixest and linearmodels keep each number.
_STATISTICS = {
    "nobs": ("nobs", "_N", "model.surv.n_obs"),
    "r_squared": ("rsquared", "_r2"),
    "adj_r_squared": ("rsquared_adj", "_adj_r2"),
    "within_r_squared": ("rsquared_within", "_r2_within"),
    "pseudo_r_squared": ("prsquared",),
    "log_likelihood": ("llf", "loglik"),
    "aic": ("aic",),
    "bic": ("bic_llf", "bic"),
    "f_statistic": ("fvalue",),
}
_NUMBERS = {
    "estimate": ("params", "coef"),
    "std_error": ("bse", "std_errors", "se"),
    "p_value": ("pvalues", "pvalue"),
    "intervals": ("conf_int", "confint"),
}
_COVARIANCES = {"nonrobust": "iid", "unadjusted": "iid", "hetero": "HC1"}


def _saved(name: str, model: Model, fit: Fit) -> Fit:
    if model.exponentiated is not None:
        raise Fault("scale_of_saved_model", "a saved model knows the scale of its estimates; remove `exponentiated`")
    if model.given("confidence") and model.confidence != fit.confidence:
        raise Fault(
            "confidence_of_saved_model",
            "the model was saved with `confidence: {saved:g}`, and is read as it is; remove the key, or fit it again",
            saved=fit.confidence,
        )
    return replace(fit, name=name, level="")


def _read_table(path: str, read: Callable[[str], bytes], warn: Warn) -> Frame:
    """Read a file whose first row is its header, though it may hold numbers, such as R's "2.5 %"."""
    from regpress.data.reading.files import read_file
    from regpress.data.reading.options import Reading, ReadOptions

    is_text = path.lower().endswith((".csv", ".tsv", ".txt"))
    options = ReadOptions.model_construct(header_rows=1) if is_text else ReadOptions.model_construct()
    return read_file(partial(read, path), Reading(path, options, warn))


def read_results(name: str, model: Model, read: Callable[[str], bytes], warn: Warn) -> Fit:
    """Return the fit in a model's `results`: a saved model, or a table of estimates with perhaps one of statistics."""

    paths = model.results
    frames = []
    for path in paths:
        with blame(path):
            if path.lower().endswith(".json"):
                if len(paths) > 1:
                    raise Fault("saved_model_with_more", "a saved model is whole; give {file} alone", file=path)
                return _saved(name, model, from_json(decode(read(path)), path))
            frames.append(_read_table(path, read, warn))
    tidy, *others = sorted(frames, key=is_glance)
    with blame(paths[0]):
        if not all(map(is_glance, others)):
            raise Fault(
                "results_of_two_models",
                "two files of `results` are one model's estimates and its statistics, as broom's tidy() and glance() "
                "give them; give each model its own entry",
            )
        return from_tidy(name, tidy, model.confidence, warn, *others, exponentiated=model.exponentiated)


def _attribute(result: Any, *names: str) -> Any:
    """Return the first of these attributes that the object has, calling it if it is a method, or else None."""
    for name in names:
        with suppress(AttributeError, NotImplementedError, ValueError):
            value = result
            for step in name.split("."):
                value = getattr(value, step)
            return value() if callable(value) else value
    return None


def _errors(result: Any) -> Errors:
    """Return the kind of standard errors that a result object reports."""
    kind = str(_attribute(result, "_vcov_type_detail", "cov_type", "_cov_type") or "")
    if kind.startswith("CRV"):
        return Errors("cluster" if kind == "CRV1" else kind, dict(zip(result._clustervar, map(int, result._G))))
    if kind == "cluster" and np.ndim(groups := result.cov_kwds["groups"]) == 1:
        return Errors("cluster", {str(getattr(groups, "name", None) or "group"): len(np.unique(groups))})
    return Errors(_COVARIANCES.get(kind.lower(), kind.lower().replace("hc", "HC")))


def _effects(result: Any) -> list[str]:
    effects = [effect.strip() for effect in str(_attribute(result, "_fixef") or "").split("+") if effect.strip()]
    for position, attribute in enumerate(("model.entity_effects", "model.time_effects")):
        if _attribute(result, attribute):
            effects.append(str(result.model.dependent.dataframe.index.names[position]))
    return effects


def _outcome(result: Any) -> str:
    outcome = _attribute(result, "_depvar", "model.endog_names", "model.dependent.vars", "model.dependent.cols") or ""
    return str(outcome if isinstance(outcome, str) else outcome[0])


def is_result(value: object) -> bool:
    """Return whether a value looks like a result that `from_result` reads."""
    if extractor_of(value):
        return True
    return any(hasattr(value, name) for name in (*_NUMBERS["estimate"], "margeff_options"))


def _with_model_facts(fit: Fit, result: Any) -> Fit:
    """Return a fit with the kind of errors, the fixed effects and the outcome of a result."""
    errors = _errors(result)
    statistics = fit.statistics | ({"clusters": float(min(errors.clusters.values()))} if errors.clusters else {})
    effects = dict.fromkeys(_effects(result), 0)
    # pyfixest names all of a model's effects, and statsmodels absorbs none.
    details = {"lists_effects": bool(effects) or hasattr(result, "_fixef") or hasattr(result, "cov_kwds")}
    return replace(
        fit, errors=errors, statistics=statistics, effects=effects, outcome=_outcome(result), details=details
    )


def _statistics(result: Any) -> dict[str, Any]:
    return {key: _attribute(result, *attributes) for key, attributes in _STATISTICS.items()}


def _from_marginal_effects(name: str, margins: Any) -> Fit:
    fit = supplied_fit(name, *marginal_effects(margins), _statistics(margins.results), 0.95)
    fit = _with_model_facts(fit, margins.results)
    options = margins.margeff_options
    # statsmodels does not keep `atexog`, which shows only in effects that differ from those without it.
    usual = margins.results.get_margeff(
        **options, dummy=margins.dummy_idx is not None, count=margins.count_idx is not None
    )
    is_usual = np.allclose(usual.margeff, margins.margeff, rtol=1e-10, atol=0, equal_nan=True)
    at = options["at"] if is_usual else f"{options['at']}, atexog"
    return replace(fit, estimator=SuppliedEffects.model_construct(method=options["method"], at=at))


def from_result(name: str, result: Any) -> Fit:
    """Convert a statsmodels, pyfixest or linearmodels result to a fit, keeping the numbers that it reports."""
    if extractor := extractor_of(result):
        return extractor(name, result)
    if hasattr(result, "margeff_options"):
        return _from_marginal_effects(name, result)
    if system := SYSTEMS.get(type(result).__name__):
        return replace(supplied_fit(name, *system(result), 0.95), errors=_errors(result))
    found = {key: _attribute(result, *names) for key, names in _NUMBERS.items()}
    estimates = found["estimate"]
    reader = READERS.get(type(getattr(result, "model", None)).__name__)
    if any(value is None for value in found.values()) or (np.ndim(estimates) != 1 and reader is None):
        raise Fault(
            "not_a_fitted_model",
            "{name:quoted} is not a fitted model; "
            "pass what regpress.fit(), .fit() of statsmodels or linearmodels, or feols() of pyfixest returns, "
            "or write a @plugin.extractor for its class",
            name=type(result).__name__,
        )
    index = estimates.index if hasattr(estimates, "index") else _attribute(result, "param_names", "model.exog_names")
    names = list(map(str, index))
    intervals = np.asarray(found.pop("intervals"), dtype=float).reshape(-1, 2)
    # Where there are several equations, each is a column.
    numbers: Mapping[str, Floats] = {
        **{key: np.asarray(value, dtype=float).ravel(order="F") for key, value in found.items()},
        "conf_low": intervals[:, 0],
        "conf_high": intervals[:, 1],
    }
    parameters = coefficients_of(map(term_named, names))
    if reader:
        parameters, numbers = reader(result, names, numbers)
    return _with_model_facts(supplied_fit(name, parameters, numbers, _statistics(result), 0.95), result)
