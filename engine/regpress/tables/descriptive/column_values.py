"""A dataset's columns as a table's values, and the words for their names and levels."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from regpress.analyses.diagnostics import test_name
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Vector
from regpress.models.results.terms import Labels
from regpress.tables.numbers import NumberStyle
from regpress.tables.patterns import STARS, CellPatterns
from regpress.tables.values import DateValue, NumberValue, Role, TableValue
from regpress.text.catalogue import phrase, translated
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS, NumberFormat

# The words in the name of a column of whole numbers that are no quantities.
_IDENTIFIERS = frozenset(("id", "code", "zip", "zipcode", "postcode", "fips", "year"))
# The names of columns whose values cannot pass 1.
_BOUNDED = re.compile(
    r"r|rho|correlation|share|proportion|probability|coverage|rejection|leverage|(\w+_)?(r|eta)_squared(_change)?"
)

# The columns of analyses that have a heading in the catalogue.
_RESULT_COLUMNS = (
    "model term contrast outcome equation estimate std_error statistic p_value conf_low conf_high truth bias "
    "coefficient delta mean_estimate sd rmse mean_se se_ratio coverage rejection failed replication covered rejected "
    "partial_eta_squared r_squared_change standardized bound_low bound_high significant observed_low observed_high "
    "test df df1 df2 df_residual rss sum_sq mean_sq log_likelihood fitted residual leverage cooks_distance "
    "comparison weight conf_set"
)
_FIRST_YEAR = 1500
_LAST_YEAR = 2200


def column_title(name: str, labels: Labels, analysis: str) -> Text:
    """Return a column's heading, which for a result of an analysis is in the reader's language."""
    if analysis and name in _RESULT_COLUMNS.split() and not labels.get(name):
        return phrase(f"tables.column_{name}")
    return labels.expression(name)


def _test_label(test: str, labels: Labels, classical: Sequence[str]) -> Text:
    label = labels.exact.get(f"test.{test}") or Text.literal(test_name(test))
    return phrase("analyses.classical", test=label) if test in classical else label


def level_namer(name: str, labels: Labels, provenance: Provenance) -> Callable[[str], Text]:
    """Return a function that gives what a reader sees for each value of a column of text."""
    analysis = provenance.analysis
    if analysis == "anova" and name == "term":
        return lambda level: phrase("analyses.residuals") if level == "Residuals" else labels.term_named(level)
    if name == "term":
        return labels.term_named
    if analysis == "bacon" and name == "comparison":
        return lambda level: labels.level(name, translated(level, "designs.bacon_"))
    if analysis == "johnson_neyman" and name == "significant":
        return lambda level: labels.level(name, translated(level, "analyses.significant_"))
    if analysis and name == "contrast":
        return lambda level: labels.level(name, level.replace(" - ", f" {MINUS} "))
    if analysis == "diagnostics" and name == "test":
        return partial(_test_label, labels=labels, classical=provenance.classical_tests)
    return partial(labels.level, name)


def is_quantity(column: Vector) -> bool:
    return column.kind == "number" and not column.notation


def are_years(values: Floats) -> bool:
    return bool(((values % 1 == 0) & (values >= _FIRST_YEAR) & (values <= _LAST_YEAR)).all())


def column_values(
    name: str,
    column: Vector,
    name_of: Callable[[str], Text],
    notation: NumberStyle,
    decimals: int | None = None,
    form: NumberFormat | None = None,
) -> Sequence[TableValue | None]:
    """Return each row's value, or None where it is missing. `decimals` and `form` are those that the spec gives."""
    if form and form.is_date:
        return [day and Text.literal(form.write(day)) for day in column.tolist()]
    if form:
        values = column.numbers().tolist()
        usual = NumberValue(0, "number", form.decimals_for(values) if decimals is None else decimals, form)
    elif is_quantity(column):
        values = column.values.tolist()
        usual = _usual_number(name, column.values[np.isfinite(column.values)], notation, decimals)
    else:
        texts: dict[str | None, Text] = {level: name_of(level) for level in column.used_levels()}
        if column.kind == "date":
            return [day and DateValue(day, texts[text]) for day, text in zip(column.tolist(), column.texts())]
        return [texts.get(text) for text in column.texts()]
    return [None if value != value else NumberValue(value, *usual[1:]) for value in values]


def _usual_number(name: str, finite: Floats, notation: NumberStyle, decimals: int | None) -> NumberValue:
    """Return a number with the role and the decimals that all of a column's values get."""
    is_bounded = (name == "p_value" or bool(_BOUNDED.fullmatch(name))) and bool((np.abs(finite) <= 1).all())
    role: Role = "fixed"
    if name == "p_value" and decimals is None:
        role = "p_value"
    elif not decimals and (finite % 1 == 0).all():
        is_identifier = are_years(finite) or not _IDENTIFIERS.isdisjoint(re.split(r"[\W_]+", name.casefold()))
        role = "identifier" if is_identifier else "count"
    elif decimals is None:
        # Every standard error must show. Of other columns, only the largest value, unless it is rounding error.
        largest = np.abs(finite).max(initial=0)
        role = "number"
        decimals = notation.enough_for(finite if name == "std_error" else [largest if largest > 1e-9 else 0.0])
    return NumberValue(0, role, decimals, is_bounded=is_bounded)


def values_read(
    cells: CellPatterns, frame: Frame, labels: Labels, notation: NumberStyle
) -> list[dict[str, TableValue]]:
    """Return, for each row of the frame, the values that these patterns read."""
    names = {name: frame.name_of(name) for name in cells.names if name != STARS or STARS in frame.columns}
    if STARS in cells.names and STARS not in frame.columns:
        names["p_value"] = frame.name_of("p_value")
    columns = {
        written: column_values(name, frame[name], level_namer(name, labels, frame.provenance), notation)
        for written, name in names.items()
    }
    return [{name: value for name, value in zip(columns, row) if value is not None} for row in zip(*columns.values())]


def pattern_names(cells: CellPatterns | None, frame: Frame) -> list[str]:
    """Return what a pattern over these rows may read: their columns, also as it spells them, and any stars."""
    spellings = [name for name in (cells.names if cells else ()) if match_column(name, frame.columns)]
    return [*frame.columns, *spellings, *([STARS] if "p_value" in frame.columns else [])]
