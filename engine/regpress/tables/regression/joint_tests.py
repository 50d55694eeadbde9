"""Rows of Wald tests under a regression table's estimates."""

from collections.abc import Sequence

from regpress.analyses.hypotheses import Restrictions, restrictions, wald_test
from regpress.expressions.parser import parse
from regpress.expressions.syntax import call_to
from regpress.models.contrasts import Contrasts
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Warn
from regpress.spec.loader import is_default
from regpress.spec.params import Params
from regpress.spec.parts import Word
from regpress.tables.regression.shown_fits import Column, ModelRow, TablePanel
from regpress.tables.values import statistic_with_p


def _is_equation(item: str) -> bool:
    """Return whether it has an equals sign outside any call, unlike the variable I(age >= 40)."""
    return "=" in item and call_to(parse(item), "=", "==") is not None


def _restrictions(column: Column, items: Sequence[Word], params: Params) -> Restrictions:
    names = {term.name for term in column.fit.terms}
    equations = [item for item in items if item not in names and _is_equation(item)]
    terms = [item for item in items if item not in equations]
    column.fit.covariance()  # Raises for a fit that has none.
    return restrictions(column.fit, equations, terms, params)


def _testable(columns: Sequence[Column], items: Sequence[Word], params: Params) -> dict[Column, Restrictions]:
    """Return the columns that have every term named. If none has, raise the fault of the one with the most terms."""
    found = {}
    faults = {}
    for column in columns:
        try:
            found[column] = _restrictions(column, items, params)
        except Fault as fault:
            faults[column] = fault
    if not found and not all(map(is_default, items)):
        raise faults[max(columns, key=lambda column: len(column.fit.terms))]
    return found


def wald_rows(panel: TablePanel, panels: Sequence[TablePanel], params: Params, warn: Warn) -> list[ModelRow]:
    """Return one panel's tests. A test that several panels share needs its terms in only one of them."""
    rows = []
    for title, items in panel.options.tests.items():
        sharing = [column for other in panels if other.options.tests.get(title) == items for column in other.columns]
        contents = {}
        with blame(title):
            for column, tested in _testable(sharing, items, params).items():
                if column in panel.columns:
                    result = wald_test(Contrasts(column.fit, column.sample, warn), tested, warn)
                    contents[column] = statistic_with_p(result.statistic, result.p_value)
        if contents:
            rows.append(ModelRow(title, contents, notes=("tables.wald_tests",), is_of_terms=True))
    return rows
