"""Diagnostic tests, such as those of instruments, as rows of a regression table."""

import math
from collections.abc import Sequence

from regpress.analyses.diagnostics import TESTS, test_name
from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.models.results.summary import confidence_levels
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.tables.numbers import NumberStyle
from regpress.tables.regression.columns import Column
from regpress.tables.table import Cell, heading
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


def confidence_set_cell(intervals: Sequence[tuple[float, float]], notation: NumberStyle) -> Cell:
    """As [0.2, 1.4], (−∞, 0.2] ∪ [1.4, ∞), (−∞, ∞) or "empty"."""
    if not intervals:
        return heading(phrase("tables.empty_set"))
    decimals = notation.enough_for(high - low for low, high in intervals)
    written = []
    for low, high in intervals:
        left = "(-∞" if math.isinf(low) else "[" + notation.write(low, decimals)
        right = "∞)" if math.isinf(high) else notation.write(high, decimals) + "]"
        written.append(notation.pair(left, right))
    if len(written) == 1 and "∞" not in written[0]:
        return Cell(number=written[0])
    # As text, a union can wrap between its intervals.
    return heading(" ∪ ".join(own.replace(" ", "\u00a0") for own in written).replace("-", MINUS))


def diagnostic_cells(
    name: str, column: Column, notation: NumberStyle, labels: Labels, warn: Warn
) -> dict[Text, tuple[Cell, ...]]:
    """One column's cells by the label of their row. A test that does not apply to the column is a fault."""
    if name == CONFIDENCE_SET:
        label = labels.exact.get(name) or phrase("tables.anderson_rubin_set", level=confidence_levels([column.fit]))
        intervals = _results("anderson_rubin", column, warn)[0].confidence_set
        return {} if intervals is None else {label: (confidence_set_cell(intervals, notation),)}
    title = labels.exact.get(name) or Text.literal(test_name(name))
    rows: dict[Text, tuple[Cell, ...]] = {}
    for result in _results(name, column, warn):
        label = with_value(title, labels.term_named(result.term)) if result.term else title
        rows[label] = notation.test_cells(result.statistic, result.p_value)
    return rows
