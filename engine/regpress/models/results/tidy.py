"""Results that another program wrote as a table: broom's tidy and glance, Stata's regsave and parmest.

The rows of a dataset that stands for a model are read here too.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.vector import Floats
from regpress.models.formula.design import Term
from regpress.models.results.fit import DeferredPhrase, Errors, Fit
from regpress.models.results.inference import critical_value, infer
from regpress.models.results.parameter import Parameter, Role
from regpress.models.results.scale import USUAL_LEVELS, as_coefficients, scale_of
from regpress.models.results.supplied_fit import supplied_fit, term_named
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import listed

# Columns by their names without case or punctuation. The first spelling that a file has is taken.
_NAMES = {
    "term": ("term", "var", "variable", "parm", "parameter", "name", "x"),
    "equation": ("equation", "ylevel", "component", "response", "eq", "tau"),
    "type": ("coeftype", "coefficienttype", "effect"),
    "group": ("group",),
}
_NUMBERS = {
    "estimate": ("estimate", "coef", "coefficient", "b"),
    "std_error": ("stderror", "stderr", "se", "standarderror", "secoef"),
    "robust_error": ("robustse", "robuststderror", "robuststderr"),
    "statistic": ("statistic", "tvalue", "zvalue", "tstat", "t", "z"),
    "df": ("df", "dof", "dfresidual"),
    "p_value": ("pvalue", "pval", "p", "prt", "prz"),
    "conf_low": ("conflow", "cilower", "ll", "min95", "2.5"),
    "conf_high": ("confhigh", "ciupper", "ul", "max95", "97.5"),
}
_STATISTICS = {
    # For a Cox model, broom's `nobs` has been the events and `n` is the rows.
    "nobs": ("n", "nobs"),
    "r_squared": ("rsquared", "r2"),
    "adj_r_squared": ("adjrsquared", "r2a"),
    "within_r_squared": ("withinrsquared", "r2within"),
    "pseudo_r_squared": ("pseudorsquared", "r2p"),
    "sigma": ("sigma", "rmse"),
    "log_likelihood": ("loglik", "loglikelihood"),
    "aic": ("aic",),
    "bic": ("bic",),
    "deviance": ("deviance",),
    "df_residual": ("dfresidual",),
    "events": ("nevent",),
    "concordance": ("concordance",),
}
# A decimal point stays, so that a column of the 25% quantile is not taken for the 2.5%.
_PUNCTUATION = re.compile(r"(?!(?<=\d)\.\d)[\W_]")
# In a dataset, a column with a name of one letter is more likely a variable than a result.
_NUMBERS_OF_ROWS = {
    key: tuple(spelling for spelling in spellings if len(spelling) > 1)
    for key, spellings in _NUMBERS.items()
    if key != "robust_error"
} | {"conf_level": ("conflevel",)}
# The columns of the F test in the glance of a linear model.
_F_TEST = {"f_statistic": ("statistic",), "f_p_value": ("pvalue",)}


def _columns(frame: Frame, spellings: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    plain = {_PUNCTUATION.sub("", column).casefold(): column for column in frame.columns}
    found = {}
    for key, alternatives in spellings.items():
        if present := [spelling for spelling in alternatives if spelling in plain]:
            found[key] = plain[present[0]]
    return found


def is_glance(frame: Frame) -> bool:
    return "estimate" not in _columns(frame, _NUMBERS) and (frame.rows == 1 or bool(_columns(frame, _STATISTICS)))


def _without_row_name(glance: Frame) -> Frame:
    """Drop the row's name, which R and pandas write first under an empty heading. The reader calls that heading X."""
    columns = dict(glance.columns)
    if next(iter(columns)) == "X" and ("X.1" in columns or columns["X"].tolist() in ([0], [1])):
        # A statistic that is really called X was renamed to make room.
        columns = {"X" if name == "X.1" else name: column for name, column in columns.items() if name != "X"}
    return glance.with_columns(columns)


def _statistics(frame: Frame) -> dict[str, float]:
    columns = _columns(frame, _STATISTICS)
    if is_glance(frame) and {"r_squared", "sigma", "deviance"} <= columns.keys():
        columns |= _columns(frame, _F_TEST)
    taken = set(columns.values())
    if "events" in columns:
        # What a Cox model's glance calls R² is not the share of variance that the name stands for.
        columns.pop("r_squared", None)
    for column in frame.columns if is_glance(frame) else ():
        if column not in taken and frame[column].kind == "number":
            columns.setdefault("_".join(re.findall(r"[^\W_]+", column.casefold())), column)
    return {key: float(frame[column].numbers()[0]) for key, column in columns.items()}


def _role(term: str, kind: str) -> Role:
    if kind == "ran_pars":
        return "variance"
    # polr calls its thresholds "scale", and clm calls them "intercept".
    if "|" in term and kind in ("scale", "intercept", "zeta", "alpha"):
        return "threshold"
    if kind == "scale" or term == "Log(scale)":
        return "scale"
    return "coefficient"


def _parameters(frame: Frame, columns: Mapping[str, str]) -> list[Parameter]:
    texts = {key: frame[columns[key]].texts() if key in columns else [None] * frame.rows for key in _NAMES}
    if not frame.rows or None in texts["term"]:
        raise Fault("results_lack_term", "every row of the results needs a term; fill in or remove the empty ones")
    prefix = "τ = " if columns.get("equation") == "tau" else ""
    has_equations = len(set(texts["equation"]) - {None}) > 1
    parameters = []
    for name, equation, kind, group in zip(texts["term"], texts["equation"], texts["type"], texts["group"]):
        role = _role(str(name), kind or "")
        if role == "coefficient":
            parameters.append(Parameter(term_named(str(name)), prefix + equation if equation and has_equations else ""))
        else:
            parameters.append(Parameter(Term(f"{name} ({group})" if group else str(name)), role=role))
    return parameters


def _agree(given: Floats, derived: Floats, tolerance: float) -> bool:
    known = np.isfinite(given) & np.isfinite(derived)
    return bool(known.any()) and np.allclose(given[known], derived[known], rtol=tolerance, atol=0)


def _implied_df(numbers: Mapping[str, Floats]) -> float:
    """Return the degrees of freedom of the t that gives exactly these p-values, so that intervals agree with them."""
    from scipy.special import stdtridf

    solved = stdtridf(numbers["p_value"] / 2, -np.abs(numbers["estimate"] / numbers["std_error"]))
    for df in np.unique(np.round(solved[(solved >= 1) & (solved < 1e6)]))[:20].tolist():
        if _agree(numbers["p_value"], infer(numbers["estimate"], numbers["std_error"], df, 0.95).p_value, 1e-6):
            return df
    return np.inf


def _interval_level(numbers: Mapping[str, Floats], stated: float) -> float:
    """Return the usual confidence level that matches the width of the file's intervals, or else `stated`.

    A file does not say what level its intervals have.
    """
    if "conf_high" not in numbers or "conf_low" not in numbers:
        return stated
    df = np.nan_to_num(numbers.get("df", np.inf), nan=np.inf, posinf=np.inf)
    margins = (numbers["conf_high"] - numbers["conf_low"]) / 2
    for level in (stated, *USUAL_LEVELS):
        # Profile intervals, which broom gives for glm, are about as wide as Wald's.
        if abs(np.nanmedian(margins / (critical_value(df, level) * numbers["std_error"])) - 1) < 0.04:
            return level
    return stated


@np.errstate(all="ignore")
def from_tidy(
    name: str,
    frame: Frame,
    confidence: float,
    warn: Warn,
    glance: Frame | None = None,
    *,
    exponentiated: bool | None = None,
) -> Fit:
    """Return a fit from a row for each term. The model's statistics are in `glance`, or beside those rows."""
    names = _columns(frame, _NAMES)
    numbers = {key: frame[column].numbers() for key, column in _columns(frame, _NUMBERS).items()}
    # Where a file has both, its tests use the robust errors.
    is_robust = "robust_error" in numbers
    if is_robust:
        numbers["std_error"] = numbers.pop("robust_error")
    if "std_error" not in numbers and "tau" in frame.columns:
        raise Fault(
            "results_lack_column",
            'the results of rq have intervals but no standard errors; write them with tidy(fit, se.type = "nid")',
        )
    if absent := [key for key in ("term", "estimate", "std_error") if key not in names | numbers]:
        raise Fault(
            "results_lack_column",
            "the results have no column for {absent}, only {columns}; add or rename it",
            absent=listed(absent),
            columns=listed(frame.columns),
        )
    parameters = _parameters(frame, names)
    if (numbers["std_error"] < 0).any():
        raise Fault(
            "negative_standard_error", "a standard error in the results is negative; write them without brackets"
        )
    # Programs exponentiate a mixed model's coefficients, and leave its variances as they are.
    is_variance = np.array([parameter.role == "variance" for parameter in parameters])
    scale = scale_of({key: values[~is_variance] for key, values in numbers.items()}, exponentiated, warn)
    converted = as_coefficients(numbers, scale or "coefficients")
    numbers = {key: np.where(is_variance, values, converted[key]) for key, values in numbers.items()}
    if scale not in (None, "coefficients") and not exponentiated:
        wording = (
            "the estimates are exponentiated, so their logarithms are used; add `exponentiated: true` to say so, "
            "and give the table `exponentiate: true` to show the ratios"
        )
        warn(Notice("exponentiated_results", wording))
    numbers.pop("statistic", None)
    if "df" not in numbers and "p_value" in numbers:
        numbers["df"] = np.full(frame.rows, _implied_df(numbers))
    elif "df" not in numbers:
        wording = "the results give no `p_value` or `df` column, so p-values come from the normal distribution"
        warn(Notice("normal_p_values", wording))

    statistics = _statistics(frame)
    if glance is not None:
        if glance.rows != 1:
            raise Fault(
                "glance_rows", "the model's statistics have {rows:,} rows; give one model to a file", rows=glance.rows
            )
        statistics |= _statistics(_without_row_name(glance))
    fit = supplied_fit(name, parameters, numbers, statistics, _interval_level(numbers, confidence))
    errors = replace(fit.errors, kind="robust") if is_robust else fit.errors
    return replace(fit, errors=errors, details={"may_be_ratios": scale is None})


def number_columns(frame: Frame) -> dict[str, str]:
    """Return the columns that hold the numbers of a dataset's estimates, by the usual names of those numbers."""
    return _columns(frame, _NUMBERS_OF_ROWS)


def _level_of_rows(name: str, numbers: Mapping[str, Floats], known: float, warn: Warn) -> float:
    """Return the confidence level of the rows' intervals. `known` is 0 unless they came from a model."""
    if "conf_level" in numbers:
        levels = numbers["conf_level"]
        if np.ptp(levels) or not 0 < levels[0] < 1:
            raise Fault(
                "level_of_estimates",
                "`conf_level` in {name} must be one number between 0 and 1 for each model; write one such as 0.95",
                name=name,
                at=name,
            )
        return float(levels[0])
    if known or not any(np.isfinite(numbers[end]).any() for end in ("conf_low", "conf_high") if end in numbers):
        return known or USUAL_LEVELS[0]
    if "std_error" in numbers and (level := _interval_level(numbers, 0.0)):
        return level
    wording = "the intervals of {name} are taken to be at 95%; give their level in a column `conf_level`, such as 0.95"
    warn(Notice("level_assumed", wording, name=name, at=name))
    return USUAL_LEVELS[0]


def _scale_of_rows(numbers: Mapping[str, Floats]) -> str | None:
    """Return "coefficients" or another scale if the rows' own tests show it, and None if they may have any."""
    with suppress(Fault):
        return scale_of({"std_error": np.full(len(numbers["estimate"]), np.nan), **numbers}, None, ignore)
    return "unlike their tests"


@np.errstate(all="ignore")
def from_rows(name: str, frame: Frame, parameters: Sequence[Parameter], confidence: float, warn: Warn) -> Fit:
    """Return a fit from a dataset's row for each parameter, leaving out the rows that have no estimate.

    Unlike `from_tidy`, it takes the numbers on the scale that they have, and needs no standard errors.
    """
    columns = {key: frame[column] for key, column in number_columns(frame).items()}
    is_kept = ~columns["estimate"].missing
    if not is_kept.any():
        raise Fault("no_estimates", "a model in {name} has no `estimate` at all; fill some in", name=name, at=name)
    numbers = {key: np.where(column.missing, np.nan, column.values)[is_kept] for key, column in columns.items()}
    if np.isinf(numbers["estimate"]).any():
        raise Fault("infinite_estimate", "an estimate in {name} is infinite; correct it, or leave it blank", name=name)
    errors = numbers.get("std_error", np.full(is_kept.sum(), np.nan))
    if (errors < 0).any():
        wording = "a standard error in {name} is negative; write them without brackets"
        raise Fault("negative_standard_error", wording, name=name, at=name)
    has_errors = bool(np.isfinite(errors).any())
    scale = _scale_of_rows(numbers)
    is_additive = scale in (None, "coefficients")
    is_normal = has_errors and is_additive and not {"df", "p_value"} & numbers.keys()
    if has_errors and "p_value" in numbers and "df" not in numbers:
        numbers["df"] = np.full(len(errors), _implied_df(numbers))
    level = _level_of_rows(name, numbers, confidence, warn)
    # A ratio's test and interval do not follow from its standard error.
    blanks = () if is_additive else ("statistic", "p_value", "conf_low", "conf_high")
    numbers = dict.fromkeys(("std_error", *blanks), np.full(len(errors), np.nan)) | numbers
    statistics = {
        key: float(frame[column].values[0])
        for key, column in _columns(frame, _STATISTICS).items()
        if frame[column].kind == "number" and not np.ptp(frame[column].values)
    }
    fit = supplied_fit(name, [*compress(parameters, is_kept)], numbers, statistics, level)
    described = DeferredPhrase("analyses.errors_with_normal_tests", {}, {}) if is_normal else None
    return replace(
        fit,
        errors=Errors("" if has_errors else "none", df=fit.errors.df, wording=described),
        details={"may_be_ratios": scale != "coefficients"},
    )
