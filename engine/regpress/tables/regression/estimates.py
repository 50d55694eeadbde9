"""The cells of one estimate: itself with its stars, and what stands under or beside it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from regpress.models.results.fit import Coefficient
from regpress.tables.regression.columns import Column
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.stars import Stars
from regpress.tables.table import Cell, heading
from regpress.text.catalogue import phrase

# By method, column and the coefficient's name.
AdjustedPValues = Mapping[tuple[str, Column, str], float]
# The exponential of anything greater overflows.
_LARGEST_EXPONENT = 709


def _exponential(value: float | None) -> float | None:
    if value is None:
        return None
    return math.exp(value) if value < _LARGEST_EXPONENT else math.inf


def as_ratio(row: Coefficient) -> Coefficient:
    """The exponentiated coefficient and interval, with the delta method's standard error."""
    ratio = _exponential(row.estimate)
    error = None if ratio is None or row.std_error is None else ratio * row.std_error
    return row._replace(
        estimate=ratio, std_error=error, conf_low=_exponential(row.conf_low), conf_high=_exponential(row.conf_high)
    )


def brackets_of(options: RegressionOptions) -> dict[str, str]:
    """An interval is always in square brackets; the others take parentheses, brackets and braces in turn."""
    kinds = dict.fromkeys([*options.uncertainty, *options.adjust])
    free = ["()", "{}", "()"] if "ci" in kinds else ["()", "[]", "{}", "()"]
    return {kind: "[]" if kind == "ci" else free.pop(0) for kind in kinds}


class EstimateCells:
    """Writes estimates as one panel's keys ask."""

    def __init__(self, options: RegressionOptions, adjusted: AdjustedPValues) -> None:
        self.options = options
        self.adjusted = adjusted
        self.notation = options.notation
        self.stars = Stars(options.stars, options.symbols)
        self.brackets = brackets_of(options)

    def decimals_for(self, estimates: Iterable[tuple[Column, Coefficient]]) -> int:
        """Enough for every standard error of a row to show; for a parameter that has none, for its estimate."""
        sizes = []
        for column, coefficient in estimates:
            row = self._as_shown(column, coefficient)
            sizes.append(row.estimate if row.std_error is None and row.role != "coefficient" else row.std_error)
        return self.notation.enough_for(sizes)

    def of(self, column: Column, coefficient: Coefficient | None, decimals: int) -> tuple[Cell, ...]:
        """From the top down; none where the column lacks the term."""
        if coefficient is None:
            return ()
        row = self._as_shown(column, coefficient)
        if row.estimate is None:
            return (heading(phrase("tables.dropped")),)
        p_value = row.p_value if row.role == "coefficient" else None
        top = Cell(
            number=self.notation.write(row.estimate, decimals),
            stars=self.stars.of(p_value),
            bold=p_value is not None and p_value < (self.options.bold or 0),
            align="decimal",
        )
        below = [self._bracketed(column, row, kind, decimals) for kind in self.brackets]
        if self.options.single_row:
            return (replace(top, beside=" ".join(cell.number for cell in below if cell)),)
        return (top, *below)

    def _as_shown(self, column: Column, row: Coefficient) -> Coefficient:
        if self.options.exponentiate and column.fit.estimator.ratios and row.role == "coefficient":
            return as_ratio(row)
        return row

    def _bracketed(self, column: Column, row: Coefficient, kind: str, decimals: int) -> Cell:
        text = self._uncertainty(column, row, kind, decimals)
        # Only a coefficient is expected to have a test, and only one that is shown for several outcomes is adjusted.
        if text is None and (row.role != "coefficient" or kind in self.options.adjust):
            return Cell()
        pair = self.brackets[kind]
        return Cell(number=pair[0] + (text or "NA") + pair[1], align="center" if kind == "ci" else "decimal")

    def _uncertainty(self, column: Column, row: Coefficient, kind: str, decimals: int) -> str | None:
        notation = self.notation
        if kind == "se":
            return None if row.std_error is None else notation.write(row.std_error, decimals)
        if kind == "ci":
            return self._interval(row, decimals)
        if kind == "t":
            if row.statistic is None or row.p_value is None:
                return None
            return notation.fixed(row.statistic, 2 if notation.significant else notation.digits)
        p_value = row.p_value if kind == "p" else self.adjusted.get((kind, column, row.name))
        return None if p_value is None else notation.p_value(p_value)

    def _interval(self, row: Coefficient, decimals: int) -> str | None:
        # A coefficient with a standard error and no ends has an interval that a bootstrap could not bound.
        has_ends = row.conf_low is not None or row.conf_high is not None
        if not has_ends and (row.std_error is None or row.role != "coefficient"):
            return None
        low = -math.inf if row.conf_low is None else row.conf_low
        high = math.inf if row.conf_high is None else row.conf_high
        return self.notation.pair(self.notation.write(low, decimals), self.notation.write(high, decimals))
