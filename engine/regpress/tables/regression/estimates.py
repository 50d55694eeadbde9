"""The values of one estimate, which a regression table's pattern may show."""

import math
from collections.abc import Mapping, Sequence

from regpress.models.formula.design import Term
from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.summary import confidence_levels
from regpress.notices.faults import Fault
from regpress.tables.patterns import CellPatterns
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.presets import LEVEL, MEASURE, estimate_cells
from regpress.tables.regression.sample_values import SAMPLE_VALUES, sample_values
from regpress.tables.regression.shown_fits import Column, TablePanel
from regpress.tables.values import CellValues, NumberValue, TableValue, defined_values, number_value
from regpress.tables.wording import reads_n
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

# By method, column and the coefficient's name.
AdjustedPValues = Mapping[tuple[str, Column, str], float]
# The exponential of anything greater overflows.
_LARGEST_EXPONENT = 709


def _exponential(value: float | None) -> float | None:
    if value is None:
        return None
    return math.exp(value) if value < _LARGEST_EXPONENT else math.inf


def as_ratio(row: Coefficient) -> Coefficient:
    """Return the exponentiated coefficient and interval, with the delta method's standard error."""
    ratio = _exponential(row.estimate)
    error = None if ratio is None or row.std_error is None else ratio * row.std_error
    return row._replace(
        estimate=ratio, std_error=error, conf_low=_exponential(row.conf_low), conf_high=_exponential(row.conf_high)
    )


def size_to_show(row: Coefficient) -> float | None:
    """Return what must not print as zero: the standard error or, for a parameter that has none, the estimate."""
    return row.estimate if row.std_error is None else row.std_error


class EstimateValues:
    """Gives the values of a table's estimates. It reads a model's rows only for those that the pattern names."""

    def __init__(self, panels: Sequence[TablePanel], options: RegressionOptions, adjusted: AdjustedPValues) -> None:
        self.options = options
        self.adjusted = adjusted
        self.cells = estimate_cells(options, [column for panel in panels for column in panel.columns])
        self._panels = {column: panel for panel in panels for column in panel.columns}
        self._from_sample = [name for name in self.cells.names if name in SAMPLE_VALUES]
        self._found: set[str] = set()
        # The fits whose measure, such as an odds ratio, a heading names, so that the note need not.
        self.named_by_heading: set[Fit] = set()

    def cells_of(self, columns: Sequence[Column], size: float | None = None) -> CellPatterns:
        """Return the pattern for a column that holds these fits, with `{measure}`, `{level}` and `{n}` filled in."""
        headings = [heading for heading, _ in self.cells.columns if heading and "{" in heading.source]
        if not headings:
            return self.cells
        measures = {self.measure(column) for column in columns}
        if len(measures) == 1 and any(MEASURE in heading.source for heading in headings):
            self.named_by_heading |= {column.fit for column in columns}
        measure = measures.pop() if len(measures) == 1 else phrase("tables.column_estimate")
        level = Text.literal(confidence_levels([column.fit for column in columns or self._panels]))

        def filled(heading: Text) -> Text:
            text = Text(heading.source.replace(MEASURE, measure.source).replace(LEVEL, level.source), heading.place)
            return self.options.headed(text, size) if reads_n(text) else text

        return CellPatterns(tuple((heading and filled(heading), lines) for heading, lines in self.cells.columns))

    def measure(self, column: Column) -> Text:
        return column.fit.estimator.measure(column.fit, is_exponentiated=self._panels[column].exponentiates(column))

    @property
    def has_own_cells(self) -> bool:
        """Whether the pattern is the table's `cells` or a style's, and not the one that `uncertainty` stands for."""
        return self.cells is self.options.cells or self.cells.has_headings

    def of(self, column: Column, term: Term, coefficient: Coefficient, cells: CellPatterns) -> CellValues:
        is_coefficient = coefficient.role == "coefficient"
        row = as_ratio(coefficient) if is_coefficient and self._panels[column].exponentiates(column) else coefficient
        from_sample = self._sample_values(column, term, coefficient.estimate) if is_coefficient else {}
        if row.estimate is None:
            return CellValues({"estimate": phrase("tables.dropped"), **from_sample}, cells)
        notation = self.options.notation
        has_test = row.statistic is not None and row.p_value is not None
        values: dict[str, TableValue] = {
            "estimate": NumberValue(row.estimate),
            "std_error": number_value(row.std_error),
            "statistic": number_value(
                row.statistic if has_test else None, "fixed", 2 if notation.significant else notation.digits
            ),
            "p_value": number_value(row.p_value if is_coefficient else None, "p_value"),
            **_interval(row, is_of_model=column.fit.estimator.is_model),
        }
        # A model's coefficient is expected to have a test, so one that lacks it shows NA. Elsewhere it is left blank.
        if not is_coefficient or not column.fit.estimator.is_model or column.fit.errors.kind == "none":
            values = defined_values(values)
        optional: dict[str, TableValue] = {
            method: number_value(self.adjusted.get((method, column, row.name)), "p_value")
            for method in self.options.adjust
        }
        optional["df"] = number_value(row.df, "fixed", 1 if row.df and row.df % 1 else 0)
        return CellValues(values | defined_values(optional) | from_sample, cells, must_show=self._must_show(row))

    def _must_show(self, row: Coefficient) -> float | None:
        """Return the size that must not print as zero. It is half the interval if the cells show no standard error."""
        if (
            self.has_own_cells
            and "std_error" not in self.cells.names
            and row.conf_low is not None
            and row.conf_high is not None
        ):
            return (row.conf_high - row.conf_low) / 2
        return size_to_show(row)

    def of_reference(self, column: Column, term: Term, cells: CellPatterns) -> CellValues:
        """Return the values of a factor's reference level."""
        return CellValues({"estimate": phrase("tables.reference"), **self._sample_values(column, term, None)}, cells)

    def _sample_values(self, column: Column, term: Term, estimate: float | None) -> dict[str, TableValue]:
        values = sample_values(self._from_sample, column, term, estimate) if self._from_sample else {}
        self._found |= values.keys()
        return values

    def check_all_shown(self) -> None:
        """Refuse a value that the table's own `cells` name, and that none of its estimates has."""
        for pattern in (
            self.cells.patterns if self.cells is self.options.cells and self.options.sets_itself("cells") else ()
        ):
            for name in (field.name for field in pattern.fields):
                if name in SAMPLE_VALUES and name not in self._found:
                    raise Fault(
                        "value_unavailable",
                        "no estimate here has `{name}`, which needs {needs}; remove it from `cells`",
                        name=name,
                        needs=SAMPLE_VALUES[name],
                        at=pattern.source,
                    )


def _interval(row: Coefficient, *, is_of_model: bool) -> dict[str, TableValue]:
    # A model's coefficient with a standard error and no ends has an interval that a bootstrap could not bound.
    has_ends = row.conf_low is not None or row.conf_high is not None
    if not has_ends and (row.std_error is None or row.role != "coefficient" or not is_of_model):
        return {"conf_low": number_value(None), "conf_high": number_value(None)}
    return {
        "conf_low": NumberValue(-math.inf if row.conf_low is None else row.conf_low),
        "conf_high": NumberValue(math.inf if row.conf_high is None else row.conf_high),
    }
