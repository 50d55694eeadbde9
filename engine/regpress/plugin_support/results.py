"""Reads what a plug-in's model or extractor returns as a `Fit`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from regpress.models.formula.design import Term
from regpress.models.registry import extractor_of
from regpress.models.results.fit import Coefficient, Fit, defined
from regpress.models.results.inference import critical_value
from regpress.models.results.outside import from_result
from regpress.models.results.parameter import Parameter
from regpress.models.results.supplied_fit import term_named
from regpress.models.results.tidy import from_rows, number_columns
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.notices.phrases import listed
from regpress.plugin_support.definition import Definition, described
from regpress.plugin_support.frames import from_plugin, is_rows

_USUAL_CONFIDENCE = 0.95
_EXPECTED = "return rows with a `term` and an `estimate`, a result of statsmodels, or add a @plugin.extractor for it"


def checked_statistics(statistics: Mapping[Any, Any], definition: Definition) -> dict[str, float | None]:
    for name, value in statistics.items():
        if value is not None and not isinstance(value, Real):
            raise definition.wrong_result(f"{described(value)} as the statistic {name}", "give a number")
    return {str(name): value if type(value) is int else defined(value) for name, value in statistics.items()}


def _from_rows(
    name: str, rows: Any, definition: Definition, terms: Sequence[Term], confidence: float, asked: float
) -> Fit:
    frame = from_plugin(rows, definition)
    numbers = number_columns(frame)
    if "term" not in frame.columns or "estimate" not in numbers:
        raise definition.wrong_result(f"the columns {listed(frame.columns)}", "name two of them `term` and `estimate`")
    if words := [
        column for column in numbers.values() if frame[column].kind != "number" and not frame[column].missing.all()
    ]:
        raise definition.wrong_result(f"something other than numbers in {listed(words)}", "give numbers there")
    names = frame["term"].texts()
    if None in names:
        raise definition.wrong_result("a row without a `term`", "name every row")
    known = {term.name: term for term in terms}
    equations = frame["equation"].texts() if "equation" in frame.columns else [None] * frame.rows
    parameters = [
        Parameter(known.get(str(term)) or term_named(str(term)), equation or "")
        for term, equation in zip(names, equations)
    ]
    repeated = [term for term, count in Counter(parameter.name for parameter in parameters).items() if count > 1]
    if repeated:
        raise definition.wrong_result(f"the term {repeated[0]} twice", "give each term one row, or add an `equation`")
    values = {key: frame[column].values for key, column in numbers.items()}
    if np.any(values.get("df", 1) <= 0):
        raise definition.wrong_result("a `df` that is not positive", "give the degrees of freedom, or leave it out")
    if np.any(values.get("conf_low", -np.inf) > values.get("conf_high", np.inf)):
        raise definition.wrong_result("a `conf_low` above its `conf_high`", "swap them")
    # Intervals that the rows lack are computed at the level that was asked for.
    level = confidence if {"conf_low", "conf_high"} & numbers.keys() else asked
    with definition.running():
        return replace(from_rows(name, frame, parameters, level, ignore), details={})


def _at_confidence(fit: Fit, confidence: float) -> Fit:
    """Return a library's fit with intervals at another level, from the t or normal distribution of its own."""
    from scipy.special import stdtridf

    def widened(row: Coefficient) -> Coefficient:
        if row.estimate is None or row.conf_high is None or not row.std_error:
            return row
        critical = (row.conf_high - row.estimate) / row.std_error
        is_normal = critical < critical_value(np.inf, fit.confidence) * (1 + 1e-9)
        df = np.inf if is_normal else stdtridf((1 + fit.confidence) / 2, critical)
        margin = float(critical_value(df, confidence)) * row.std_error
        return row._replace(conf_low=row.estimate - margin, conf_high=row.estimate + margin)

    return replace(fit, coefficients=tuple(map(widened, fit.coefficients)), confidence=confidence)


def fit_from(
    name: str,
    result: Any,
    definition: Definition,
    terms: Sequence[Term] = (),
    *,
    confidence: float = _USUAL_CONFIDENCE,
    knows_confidence: bool = False,
) -> Fit:
    """Return the fit in rows, a series of estimates or another library's result, or in one paired with statistics.

    A term that is named like one of `terms` becomes that, so that it knows its variable and level. Unless the plug-in
    `knows_confidence`, the intervals in its rows are taken to be at 95%.
    """
    import pandas

    statistics = {}
    if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Mapping):
        result, statistics = result[0], checked_statistics(result[1], definition)
    if isinstance(result, pandas.Series):
        result = {"term": list(map(str, result.index)), "estimate": result.to_numpy()}
    if isinstance(result, pandas.DataFrame) and "term" not in result and result.index.inferred_type == "string":
        result = result.rename_axis("term")
    if isinstance(result, Fit):
        fit = result.as_class(Fit)
    elif is_rows(result):
        fit = _from_rows(
            name, result, definition, terms, confidence if knows_confidence else _USUAL_CONFIDENCE, confidence
        )
    else:
        try:
            fit = from_result(name, result)
        except Fault as fault:
            if fault.notices[0].code != "not_a_fitted_model":
                raise
            raise definition.wrong_result(described(result), _EXPECTED) from None
        if fit.confidence != confidence and not extractor_of(result):
            fit = _at_confidence(fit, confidence)
    known = {term.name: term for term in terms}
    design = replace(fit.design, terms=tuple(known.get(term.name, term) for term in fit.design.terms))
    return replace(fit, name=name, design=design, statistics=fit.statistics | statistics)


def extracted_fit(definition: Definition, name: str, result: object) -> Fit:
    """Return the fit that an extractor reads from another library's result."""
    with definition.running():
        extracted = definition.implementation(result)
    if isinstance(extracted, definition.reads):
        raise definition.wrong_result("what it was given", "return rows with a `term` and an `estimate`")
    return fit_from(name, extracted, definition)
