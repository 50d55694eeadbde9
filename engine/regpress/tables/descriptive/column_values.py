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
from regpress.text.catalogue import entries_of, phrase, translated
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS, NumberFormat

# The words in the name of a column of whole numbers that are no quantities.
_IDENTIFIERS = frozenset(("id", "code", "zip", "zipcode", "postcode", "fips", "year"))
# The names of columns whose values cannot pass 1.
_BOUNDED = re.compile(
    r"r|rho|correlation|share|proportion|probability|coverage|rejection|leverage|(\w+_)?(r|eta)_squared(_change)?"
    r"|(standardized_)?alpha|alpha_if_dropped|(mean|item_rest)_correlation"
)

# The columns of analyses that have a heading in the catalogue.
_RESULT_COLUMNS = (
    "model term contrast outcome equation estimate std_error statistic p_value conf_low conf_high truth bias "
    "coefficient delta mean_estimate sd rmse mean_se se_ratio coverage rejection failed replication covered rejected "
    "partial_eta_squared r_squared_change standardized bound_low bound_high significant observed_low observed_high "
    "test df df1 df2 df_residual rss sum_sq mean_sq log_likelihood fitted residual leverage cooks_distance "
    "comparison weight conf_set"
)
# Those that have one only in one kind of analysis, since in others they may be the user's own columns.
_COLUMNS_OF_KIND = {
    "comparison": "variable effect effect_size n mean",
    "cronbach_alpha": "item reversed n_items alpha standardized_alpha mean_correlation item_rest_correlation "
    "alpha_if_dropped n mean",
    "survival": "cause time at_risk n events median",
    "subgroups": "subgroup level n n_treated n_control events events_treated events_control "
    "f_interaction p_interaction",
}
_FIRST_YEAR = 1500
_LAST_YEAR = 2200


def column_title(name: str, labels: Labels, analysis: str) -> Text:
    """Return a column's heading, which for a result of an analysis is in the reader's language."""
    results = f"{_RESULT_COLUMNS} {_COLUMNS_OF_KIND.get(analysis, '')}".split()
    if analysis and name in results and not labels.get(name):
        return phrase(f"tables.{name}" if name in ("n", "mean") else f"tables.column_{name}")
    return labels.expression(name)


def _test_label(test: str, labels: Labels, classical: Sequence[str]) -> Text:
    label = labels.exact.get(f"test.{test}") or Text.literal(test_name(test))
    return phrase("analyses.classical", test=label) if test in classical else label


def _name_in_catalogue(level: str, column: str, labels: Labels) -> Text:
    """Return the words for a comparison's test or effect size. A value that a step wrote is shown as it is."""
    key = f"tables.{column}_{level}"
    return labels.exact.get(f"{column}.{level}") or (phrase(key) if key in entries_of("en") else Text.literal(level))


def level_namer(name: str, labels: Labels, provenance: Provenance) -> Callable[[str], Text]:
    """Return a function that gives what a reader sees for each value of a column of text."""
    analysis = provenance.analysis
    if analysis == "anova" and name == "term":
        return lambda level: phrase("analyses.residuals") if level == "Residuals" else labels.term_named(level)
    if analysis == "diagnostics" and name == "term":
        return lambda level: phrase("analyses.all_terms") if level == "GLOBAL" else labels.term_named(level)
    if analysis == "subgroups" and name == "subgroup":
        return lambda level: phrase("analyses.overall") if level == "Overall" else labels.expression(level)
    if name == "term":
        return labels.term_named
    if analysis == "bacon" and name == "comparison":
        return lambda level: labels.level(name, translated(level, "designs.bacon_"))
    if (analysis, name) in (("comparison", "variable"), ("cronbach_alpha", "item")):
        return labels.expression
    if analysis == "comparison" and name in ("test", "effect"):
        return partial(_name_in_catalogue, column=name, labels=labels)
    if analysis == "johnson_neyman" and name == "significant":
        return lambda level: labels.level(name, translated(level, "analyses.significant_"))
    if analysis and name == "contrast":
        return lambda level: labels.level(name, level.replace(" - ", f" {MINUS} "))
    if analysis == "diagnostics" and name == "test":
        return partial(_test_label, labels=labels, classical=provenance.classical_tests)
    return partial(labels.level, name)


def measure_of(name: str, provenance: Provenance) -> str:
    """Return the name of the column whose notation this one follows, which for an end of alpha's interval is alpha."""
    return "alpha" if provenance.analysis == "cronbach_alpha" and name in ("conf_low", "conf_high") else name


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
    is_p_value = name in ("p_value", "p_interaction")
    is_bounded = (is_p_value or bool(_BOUNDED.fullmatch(name))) and bool((np.abs(finite) <= 1).all())
    role: Role = "fixed"
    if is_p_value and decimals is None:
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
        written: column_values(
            measure_of(name, frame.provenance), frame[name], level_namer(name, labels, frame.provenance), notation
        )
        for written, name in names.items()
    }
    return [{name: value for name, value in zip(columns, row) if value is not None} for row in zip(*columns.values())]


def pattern_names(cells: CellPatterns | None, frame: Frame) -> list[str]:
    """Return what a pattern over these rows may read: their columns, also as it spells them, and any stars."""
    spellings = [name for name in (cells.names if cells else ()) if match_column(name, frame.columns)]
    return [*frame.columns, *spellings, *([STARS] if "p_value" in frame.columns else [])]
