"""Chooses how each variable of a summary is shown: its pattern and, in the medical style, its decimals."""

import math
from collections.abc import Collection

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, Vector, logical
from regpress.notices.faults import unknown
from regpress.tables.descriptive.summary_values import is_indicator
from regpress.tables.descriptive.variables import mean, standard_deviation
from regpress.tables.patterns import CellPatterns
from regpress.text.catalogue import entries_of
from regpress.text.language import LANGUAGES

_MEAN = CellPatterns.of("{mean} ({sd})")
_MEDIAN = CellPatterns.of("{median} ({q25}, {q75})")
_COUNT = CellPatterns.of("{n} ({percent})")
_PERCENT_WITH_ERROR = CellPatterns.of("{percent} ({std_error})")
LEVEL_PATTERNS = (_COUNT, _PERCENT_WITH_ERROR)
# Beyond this skewness, either way, the medical style shows a median.
_MAX_SKEWNESS = 1
# From this standard deviation, the medical style shows no decimals.
_MIN_SD_FOR_WHOLE_NUMBERS = 100


def given_patterns(
    cells: CellPatterns, names: Collection[str], frame: Frame, *, is_strict: bool
) -> dict[str, CellPatterns]:
    """Return the patterns of `cells` by variable. One that is for all the numbers has the name "".

    The keys of a mapping are variables if they are the names of columns, and headings otherwise. With `is_strict`, a
    variable that the table lacks is a fault.
    """
    keys = [str(heading or "") for heading, _ in cells.columns]
    is_by_variable = any(key in names for key in keys) or all(key in frame.columns for key in keys)
    if cells.has_headings and not is_by_variable:
        return dict.fromkeys(names, cells)
    for key, (heading, _) in zip(keys, cells.columns) if is_strict else ():
        if key and key not in names:
            raise unknown("variable of this table named", key, names, heading)
    return {key: CellPatterns(((None, lines),)) for key, (_, lines) in zip(keys, cells.columns)}


def usual_pattern(
    column: Vector, weights: Floats, for_numbers: CellPatterns | None, *, is_medical: bool
) -> CellPatterns:
    """Return the pattern of a variable that has none of its own."""
    if column.is_categorical or (is_medical and is_indicator(column)):
        return _PERCENT_WITH_ERROR if for_numbers and "std_error" in for_numbers.names else _COUNT
    if for_numbers:
        return for_numbers
    return _MEDIAN if is_medical and (column.kind == "date" or _is_skewed(*_finite(column, weights))) else _MEAN


def yes_as_true(column: Vector) -> Vector:
    """Return a column whose answers are yes and no as true and false, and any other column as it is."""
    if not column.is_categorical or column.objection:
        return column
    yes, no = ({entries_of(code)[f"tables.{word}"].casefold() for code in LANGUAGES} for word in ("yes", "no"))
    if not {level.casefold() for level in column.used_levels()} <= yes | no:
        return column
    codes = [code for code, level in enumerate(column.levels) if level.casefold() in yes]
    return logical(np.isin(column.values, codes), column.missing)


def medical_decimals(column: Vector, weights: Floats, usual: int) -> int:
    """Return at least one decimal and enough for two digits of the standard deviation, or none if that is large."""
    values, weights = _finite(column, weights)
    if not len(values) or not np.ptp(values):
        return usual
    spread = standard_deviation(values, weights)
    return 0 if spread >= _MIN_SD_FOR_WHOLE_NUMBERS else max(1, 1 - math.floor(math.log10(spread)))


def _finite(column: Vector, weights: Floats) -> tuple[Floats, Floats]:
    """Return the finite values that have weight, and their weights."""
    rows = np.isfinite(column.values) & (weights > 0)
    return column.values[rows], weights[rows]


def _is_skewed(values: Floats, weights: Floats) -> bool:
    if not len(values) or not np.ptp(values):
        return False
    deviations = values - mean(values, weights)
    return bool(abs(mean(deviations**3, weights)) > _MAX_SKEWNESS * mean(deviations**2, weights) ** 1.5)
