"""Results that another program computed: a tidy table of estimates, or a fitted Python object."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.vector import Floats
from regpress.models.formula.design import INTERCEPT, Design, Piece, Term
from regpress.models.results.fit import Coefficient, Errors, Fit, defined
from regpress.models.results.inference import infer
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed

# Column names of broom, Stata's regsave and parmest, and R's coef(summary(fit)), without case or punctuation.
_SPELLINGS = {
    "term": ("term", "var", "variable", "parm", "parameter", "name", "x"),
    "estimate": ("estimate", "coef", "coefficient", "b"),
    "std_error": ("stderror", "stderr", "se", "standarderror"),
    "df": ("df", "dof", "dfresidual"),
    "p_value": ("pvalue", "pval", "p", "prt", "prz"),
    "conf_low": ("conflow", "cilower", "ll", "min95"),
    "conf_high": ("confhigh", "ciupper", "ul", "max95"),
    "nobs": ("nobs", "n"),
    "r_squared": ("rsquared", "r2"),
    "adj_r_squared": ("adjrsquared", "r2a"),
}
_PATSY_LEVEL = re.compile(r"(?:C\((\w+)[^\[]*\)|(\w+))\[(?:T\.)?(.*)\]")


def _term(name: str) -> Term:
    if name in ("_cons", "Intercept", "const", INTERCEPT):
        return Term(INTERCEPT)
    parts = re.split(r"(?<!:):(?![^\[(]*[\])]|:)", name.replace(" ** ", "^").replace("**", "^"))
    levels = [_PATSY_LEVEL.fullmatch(part) for part in parts]
    pieces = tuple(Piece(m[1] or m[2], m[3]) if m else Piece(part) for part, m in zip(parts, levels))
    return Term(":".join(piece.variable + (piece.level or "") for piece in pieces), pieces)


def _fit(
    name: str, terms: Sequence[str], numbers: Mapping[str, Floats], statistics: Mapping[str, Any], confidence: float
) -> Fit:
    """Keeps the numbers that were given, and derives the others."""
    design = Design(tuple(map(_term, terms)))
    if len({term.name for term in design.terms}) < len(terms):
        raise Fault("results_repeat_term", "a term appears twice in the results; give one model to a file")
    df = np.where(np.isnan(numbers.get("df", np.nan)), np.inf, numbers.get("df", np.nan)) + np.zeros(len(terms))
    derived = infer(numbers["estimate"], numbers["std_error"], df, confidence)._asdict()
    columns = [{**derived, **numbers, "df": df}[field] for field in Coefficient._fields[1:8]]
    rows = tuple(Coefficient(term.name, *map(defined, row)) for term, row in zip(design.terms, zip(*columns)))
    known = {key: defined(value) for key, value in statistics.items() if defined(value) is not None}
    return Fit(name, rows, design, Errors("supplied", df=defined(df.min())), known, confidence=confidence)


def from_tidy(name: str, frame: Frame, confidence: float, warn: Warn) -> Fit:
    plain = {re.sub(r"[\W_]", "", column).casefold(): column for column in frame.columns}
    found = {
        key: plain[hits[0]] for key, spellings in _SPELLINGS.items() if (hits := [s for s in spellings if s in plain])
    }
    if absent := [key for key in ("term", "estimate", "std_error") if key not in found]:
        raise Fault(
            "results_lack_column",
            "the results have no column for {absent}, only {columns}; add or rename it",
            absent=listed(absent),
            columns=listed(frame.columns),
        )
    terms = frame[found.pop("term")].texts()
    if not terms or None in terms:
        raise Fault("results_lack_term", "every row of the results needs a term; fill in or remove the empty ones")
    numbers = {key: frame[column].numbers() for key, column in found.items()}
    if (numbers["std_error"] < 0).any():
        raise Fault(
            "negative_standard_error", "a standard error in the results is negative; write them without brackets"
        )
    statistics: dict[str, float] = {
        key: numbers.pop(key)[0] for key in ("nobs", "r_squared", "adj_r_squared") if key in numbers
    }
    if "df" not in numbers and "p_value" not in numbers:
        warn(
            Notice(
                "normal_p_values",
                "the results give no `p_value` or `df` column, so p-values come from the normal distribution",
            )
        )
    return _fit(name, list(map(str, terms)), numbers, statistics, confidence)


def _attribute(result: Any, *names: str) -> Any:
    for name in names:
        with suppress(AttributeError, NotImplementedError, ValueError):
            value = result
            for step in name.split("."):
                value = getattr(value, step)
            return value() if callable(value) else value
    return None


def _errors(result: Any) -> Errors:
    """What the object says of its standard errors."""
    kind = str(_attribute(result, "_vcov_type_detail", "cov_type", "_cov_type") or "")
    if kind.startswith("CRV"):
        return Errors("cluster" if kind == "CRV1" else kind, dict(zip(result._clustervar, map(int, result._G))))
    if kind == "cluster" and np.ndim(groups := result.cov_kwds["groups"]) == 1:
        return Errors("cluster", {str(getattr(groups, "name", None) or "group"): len(np.unique(groups))})
    return Errors(
        {"nonrobust": "iid", "unadjusted": "iid", "hetero": "HC1"}.get(kind.lower(), kind.lower().replace("hc", "HC"))
    )


def from_result(name: str, result: Any) -> Fit:
    """A statsmodels, pyfixest or linearmodels result, with the numbers that it reports itself."""
    estimates, intervals = _attribute(result, "params", "coef"), _attribute(result, "conf_int", "confint")
    errors, p_values = _attribute(result, "bse", "std_errors", "se"), _attribute(result, "pvalues", "pvalue")
    if any(part is None for part in (estimates, intervals, errors, p_values)) or np.ndim(estimates) != 1:
        raise Fault(
            "not_a_fitted_model",
            "{name:quoted} is not a fitted model; "
            "pass what .fit() of statsmodels or linearmodels, or feols() of pyfixest, returns",
            name=type(result).__name__,
        )
    terms = list(map(str, estimates.index)) if hasattr(estimates, "index") else result.model.exog_names
    low, high = np.asarray(intervals, dtype=float).T
    numbers = {"estimate": estimates, "std_error": errors, "p_value": p_values, "conf_low": low, "conf_high": high}
    sources = {
        "nobs": ("nobs", "_N"),
        "r_squared": ("rsquared", "_r2"),
        "adj_r_squared": ("rsquared_adj", "_adj_r2"),
        "within_r_squared": ("rsquared_within", "_r2_within"),
        "pseudo_r_squared": ("prsquared",),
        "log_likelihood": ("llf", "loglik"),
        "aic": ("aic",),
        "bic": ("bic_llf", "bic"),
        "f_statistic": ("fvalue",),
    }
    statistics = {key: _attribute(result, *names) for key, names in sources.items()}
    fit = _fit(name, terms, {key: np.asarray(value, dtype=float) for key, value in numbers.items()}, statistics, 0.95)
    effects = [effect.strip() for effect in str(_attribute(result, "_fixef") or "").split("+") if effect.strip()]
    for position, attribute in enumerate(("model.entity_effects", "model.time_effects")):
        if _attribute(result, attribute):
            effects.append(str(result.model.dependent.dataframe.index.names[position]))
    outcome = _attribute(result, "_depvar", "model.endog_names", "model.dependent.vars", "model.dependent.cols") or ""
    described = _errors(result)
    return replace(
        fit,
        errors=described,
        effects=dict.fromkeys(effects, 0),
        outcome=str(outcome if isinstance(outcome, str) else outcome[0]),
        statistics=fit.statistics | ({"clusters": min(described.clusters.values())} if described.clusters else {}),
    )
