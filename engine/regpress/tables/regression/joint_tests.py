"""Rows of Wald tests under a regression table's coefficients."""

from collections.abc import Sequence

from regpress.analyses.hypotheses import Restrictions, restrictions, wald_test
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Warn
from regpress.spec.params import Params
from regpress.spec.parts import Word
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.table import Block, Cell, stub
from regpress.text.inline import Text

WaldRows = dict[Text, dict[Fit, tuple[Cell, Cell]]]


def _by_fit(fits: Sequence[Fit], items: Sequence[Word], params: Params) -> dict[Fit, Restrictions]:
    """For the fits that have every term named. That none has is a fault."""
    found, faults = {}, []
    for fit in fits:
        own = {term.name for term in fit.terms}
        equations = [item for item in items if "=" in item and item not in own]
        try:
            found[fit] = restrictions(fit, equations, [item for item in items if item not in equations], params)
        except Fault as fault:
            faults.append((len(own), fault))
    if not found:
        raise max(faults, key=lambda pair: pair[0])[1]
    return found


def wald_rows(fits: Sequence[Fit], options: RegressionOptions, params: Params, warn: Warn) -> WaldRows:
    """Each test's statistic and p-value, by fit."""
    notation, rows = options.notation, {}
    for title, items in options.tests.items():
        with blame(title):
            results = {fit: wald_test(fit, tested, warn) for fit, tested in _by_fit(fits, items, params).items()}
        rows[title] = {
            fit: (
                notation.cell(own["statistic"]),
                Cell(number=f"[{notation.p_value(own['p_value'])}]", align="decimal"),
            )
            for fit, own in results.items()
        }
    return rows


def wald_blocks(rows: WaldRows, fits: Sequence[Fit]) -> list[Block]:
    """The rows of one panel."""
    return [
        Block(tuple(zip((stub(title), Cell()), *(cells.get(fit, (Cell(), Cell())) for fit in fits))))
        for title, cells in rows.items()
        if cells.keys() & set(fits)
    ]
