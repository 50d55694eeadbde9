"""The filter `test`, which writes a whole test for prose, as in *F*(1, 39) = 11.42, *p* = .002."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from regpress.document.bounded import Bounded
from regpress.document.names import DatasetRows, FitNames, RowNames, described
from regpress.models.results.fit import Fit
from regpress.models.results.inference import infer
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed, quoted
from regpress.text.inline import StyledString, Text, joined
from regpress.text.number_formats import decimal_mark

_NO_BREAK = "\u00a0"
_CHI_SQUARED = "χ²"
# Correlations, which APA style prints without a leading zero.
_BOUNDED_SYMBOLS = ("r", "ρ", "τ")


class ReportedTest(NamedTuple):
    """A test's numbers. An exact test may have a p-value alone."""

    p_value: float
    symbol: str = ""
    statistic: float = math.nan
    df: tuple[float, ...] = ()


def _t_test(p_value: float, statistic: float, df: float | None) -> ReportedTest:
    """Return a t test, or a z test if `df` is infinite. If `df` is None, the p-value is not from that distribution."""
    if df == math.inf:
        return ReportedTest(p_value, "z", statistic)
    return ReportedTest(p_value, "t", statistic, () if df is None else (df,))


def _f_test(p_value: float, statistic: float, df1: float, df2: float) -> ReportedTest:
    """Return an F test, or the χ² test that it equals if `df2` is infinite."""
    if df2 == math.inf:
        return ReportedTest(p_value, _CHI_SQUARED, statistic * df1, (df1,))
    return ReportedTest(p_value, "F", statistic, (df1, df2))


def _no_test(what: str) -> Fault:
    return Fault("no_test_to_print", "{what} has no p-value, so there is no test to print; choose another", what=what)


def _of_term(names: FitNames, term: str) -> ReportedTest:
    by_term = names.value("p")
    if (name := by_term.resolved(term)) is None:
        raise Fault("unprintable_value", "{complaint}", complaint=by_term.complaint(term))
    row = names.fit.coefficients[names.fit.position(name)]
    if row.p_value is None:
        raise _no_test(f"{name} in {names.path}")
    if row.statistic is None:
        return ReportedTest(row.p_value)
    df = math.inf if row.df is None else row.df
    if names.fit.errors.draws:
        return _t_test(row.p_value, row.statistic, None)
    # A p-value that was typed, or read from another program, may be that of another test.
    (expected,) = infer(np.array([row.statistic]), np.ones(1), df, names.fit.confidence).p_value
    return (
        _t_test(row.p_value, row.statistic, df)
        if math.isclose(expected, row.p_value, rel_tol=1e-3)
        else ReportedTest(row.p_value)
    )


def _of_model(fit: Fit) -> ReportedTest:
    """Return the test that all of a model's slopes are zero."""
    statistic, p_value = fit.statistics.get("f_statistic"), fit.statistics.get("f_p_value")
    if statistic is None or p_value is None or not fit.estimator.is_model or not fit.sample:
        raise Fault(
            "no_overall_test",
            '{fit} has no test of all its terms; name one, as in `test("x")`, or add an analysis of `kind: test`',
            fit=fit.name,
        )
    slopes = [
        row
        for row, term in zip(fit.coefficients, fit.terms)
        if term.pieces and row.role == "coefficient" and row.estimate is not None
    ]
    return _f_test(p_value, statistic, len(slopes), math.inf if fit.errors.df is None else fit.errors.df)


def _of_row(rows: DatasetRows, index: int) -> ReportedTest:
    def cell(name: str) -> Any:
        value = rows.value(column)[index] if (column := rows.column_named(name)) else None
        return None if value != value else value

    def recorded(values: Sequence[Any]) -> Any:
        # A dataset's steps may have changed the rows that the provenance describes.
        return values[index if len(values) > 1 else 0] if values and rows.is_analysis else None

    p_value, statistic = cell("p_value"), cell("statistic")
    if not isinstance(p_value, int | float):
        raise _no_test(f"row [{index}] of {rows.path}")
    if statistic is None:
        return ReportedTest(p_value)
    symbol = cell("symbol") or recorded(rows.frame.provenance.symbols)
    if not symbol or not isinstance(statistic, int | float):
        raise Fault(
            "unknown_statistic",
            "{path} does not say which test its `statistic` is a number of; take the row from the analysis that made "
            "it, or add a column `symbol` that holds t, z, F, χ², W, r or the like",
            path=rows.path,
        )
    # Beside a t, `df1` and `df2` belong to another test, such as that of the subgroups' interaction.
    df, other_df = (cell("df"), None) if symbol == "t" else (cell("df1") or cell("df"), cell("df2"))
    if other_df is None and (other_df := recorded(rows.frame.provenance.test_df)) == 0:
        other_df = math.inf
    if symbol == "t":
        return _t_test(p_value, statistic, df or other_df)
    if symbol == "F" and df and other_df:
        return _f_test(p_value, statistic, df, other_df)
    return ReportedTest(p_value, str(symbol), statistic, (df,) if df and symbol != "F" else ())


def _repeat_one_test(rows: DatasetRows, indices: Sequence[int]) -> bool:
    """Return whether these rows all hold the same test, as each group's row holds the log-rank test of all."""
    names = [rows.column_named(name) for name in ("statistic", "p_value")]
    if not all(names):
        return False
    names += filter(None, map(rows.column_named, ("df", "df1", "df2")))
    columns = [rows.frame[str(name)].values[list(indices)] for name in names]
    return all(len(np.unique(column)) == 1 for column in columns)


def _row_index(rows: DatasetRows, words: Sequence[Any], values: Mapping[str, Any]) -> int:
    """Return the row of the one test that has each of the words in some column of text, and these columns' values."""
    texts = [list(rows.value(name)) for name, column in rows.frame.columns.items() if column.is_categorical]
    labels = [[text for text in row if text is not None] for row in zip(*texts)] or [[]] * len(rows)
    found = [index for index, row in enumerate(labels) if all(str(word) in map(str, row) for word in words)]
    for name, wanted in values.items():
        column = list(rows.value(rows.frame.name_of(name)))
        found = [index for index in found if column[index] == wanted]
    if len(found) == 1 or (found and _repeat_one_test(rows, found)):
        return found[0]
    # The values that all the candidates share do not help to tell them apart.
    candidates = [labels[index] for index in found] or labels
    choices = [
        text
        for row in candidates
        for text in row
        if len(candidates) == 1 or not all(text in other for other in candidates[:50])
    ]
    raise Fault(
        "no_single_test",
        "{path} has {count} such rows, and `test` prints one; pick it by position, as in {path}[0] | test{by_name}",
        path=rows.path,
        count=len(found) or "no",
        by_name=f", or in test(...) name {listed(map(quoted, dict.fromkeys(choices)), 12, 'or')}" if choices else "",
    )


def _find_test(value: Any, words: Sequence[Any], values: Mapping[str, Any]) -> ReportedTest:
    if isinstance(value, DatasetRows):
        return _of_row(value, _row_index(value, words, values))
    if isinstance(value, RowNames) and not (words or values):
        return _of_row(value.rows, value.index % len(value.rows))
    if isinstance(value, FitNames) and len(words) <= 1 and not values:
        return _of_term(value, str(words[0])) if words else _of_model(value.fit)
    raise Fault(
        "test_needed",
        '`test` cannot print {value} in this way; write `models.m | test("x")`, with one fit of a model that has '
        'several, `analyses.a | test("x")` or `analyses.a[0] | test`',
        value=getattr(value, "path", None) or described(value),
    )


def _styled_symbol(symbol: str) -> Text:
    """Return a statistic's symbol, in italics if it is one Latin letter, and otherwise upright."""
    return Text(f"*{symbol}*") if re.fullmatch("[A-Za-z]", symbol) else Text.literal(symbol)


def test_filter(num: Callable[..., str], p_value: Callable[..., str]) -> Callable[..., StyledString]:
    """Return the filter, which writes its numbers with these two."""

    def test(value: Any, /, *words: Any, digits: int = 2, **values: Any) -> StyledString:
        found = _find_test(value, words, values)
        separator = ";" if decimal_mark() == "," else ","
        parts = [_styled_symbol("p") + f" {p_value(found.p_value)}".replace(" ", _NO_BREAK)]
        if found.symbol:
            is_bounded = found.symbol in _BOUNDED_SYMBOLS and abs(found.statistic) <= 1
            statistic = num(Bounded(found.statistic) if is_bounded else found.statistic, digits)
            df = f"{separator} ".join(num(degrees, 2 if round(degrees, 2) % 1 else 0) for degrees in found.df)
            written = f"({df}) = {statistic}" if df else f" = {statistic}"
            parts.insert(0, _styled_symbol(found.symbol) + written.replace(" ", _NO_BREAK))
        return StyledString.of(joined(f"{separator} ", parts))

    return test
