"""A confidence set that need not be one bounded interval, as columns and as text."""

import math
from collections.abc import Sequence

from regpress.analyses.columns import Columns
from regpress.expressions.vector import number, text
from regpress.text.catalogue import word
from regpress.text.number_formats import write_number

# Disjoint intervals in ascending order, whose ends may be infinite.
ConfidenceSet = tuple[tuple[float, float], ...]


def _four_digits(value: float) -> str:
    return write_number(value, max(3 - math.floor(math.log10(abs(value) or 1)), 0))


def written_set(intervals: ConfidenceSet) -> str:
    """Return the set as text, such as "(−∞, −1.2] ∪ [0.4, ∞)"."""
    parts = []
    for low, high in intervals:
        start = "(−∞" if math.isinf(low) else f"[{_four_digits(low)}"
        end = "∞)" if math.isinf(high) else f"{_four_digits(high)}]"
        parts.append(f"{start}, {end}")
    return " ∪ ".join(parts) or word("designs.empty_set")


def set_columns(sets: Sequence[ConfidenceSet | None]) -> Columns:
    """Return the columns for these confidence sets.

    `conf_low` and `conf_high` are the ends of a set that is one interval, and `conf_set` writes out any set.
    """
    ends = [
        intervals[0] if intervals is not None and len(intervals) == 1 else (math.nan, math.nan) for intervals in sets
    ]
    return {
        "conf_low": number([low for low, _ in ends]),
        "conf_high": number([high for _, high in ends]),
        "conf_set": text(None if intervals is None else written_set(intervals) for intervals in sets),
    }
