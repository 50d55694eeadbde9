"""Diagnostic tests, such as those of instruments, as rows of a regression table."""

import math
from collections.abc import Sequence

from regpress.analyses.diagnostics import TESTS, test_name
from regpress.analyses.diagnostics.context import GLOBAL, DiagnosticContext, Result
from regpress.models.results.summary import confidence_levels
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.tables.numbers import NumberStyle
from regpress.tables.regression.shown_fits import Column
from regpress.tables.values import CellValues, NumberText, TableValue, single, statistic_with_p
from regpress.tables.wording import with_value
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS

CONFIDENCE_SET = "anderson_rubin_set"
NAMES = (*TESTS, CONFIDENCE_SET)


def _results(name: str, column: Column, warn: Warn) -> list[Result]:
    data = column.data()
    if data.estimator.name != column.fit.estimator.name:
        raise Fault(
            "test_of_analysis",
            "{test} tests a model, and {name} is an analysis of one; add that model to the table",
            test=name,
            name=column.model,
        )
    test = TESTS[name].load()
    return test(DiagnosticContext(name, column.fit, data, lags=1, warn=warn))


def confidence_set(intervals: Sequence[tuple[float, float]], notation: NumberStyle) -> TableValue:
    """Return the set as [0.2, 1.4], (−∞, 0.2] ∪ [1.4, ∞), (−∞, ∞) or "empty"."""
    if not intervals:
        return phrase("tables.empty_set")
    decimals = notation.enough_for(high - low for low, high in intervals)
    written = []
    for low, high in intervals:
        left = "(-∞" if math.isinf(low) else "[" + notation.write(low, decimals)
        right = "∞)" if math.isinf(high) else notation.write(high, decimals) + "]"
        written.append(notation.pair(left, right))
    if len(written) == 1 and "∞" not in written[0]:
        return NumberText(written[0], "center")
    # As text, a union can wrap between its intervals.
    return Text.literal(" ∪ ".join(interval.replace(" ", "\u00a0") for interval in written).replace("-", MINUS))


def diagnostic_contents(
    name: str, column: Column, notation: NumberStyle, labels: Labels, warn: Warn
) -> dict[Text, CellValues]:
    """Return one column's values by the label of their row. A test that does not apply to the column is a fault."""
    if name == CONFIDENCE_SET:
        label = labels.exact.get(name) or phrase("tables.anderson_rubin_set", level=confidence_levels([column.fit]))
        intervals = _results("anderson_rubin", column, warn)[0].confidence_set
        return {} if intervals is None else {label: single(confidence_set(intervals, notation))}
    title = labels.exact.get(name) or Text.literal(test_name(name))
    rows = {}
    for result in _results(name, column, warn):
        if result.term == GLOBAL:
            return {title: statistic_with_p(result.statistic, result.p_value)}
        label = with_value(title, labels.term_named(result.term)) if result.term else title
        rows[label] = statistic_with_p(result.statistic, result.p_value)
    return rows
