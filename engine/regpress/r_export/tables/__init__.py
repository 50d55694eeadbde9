"""A table in R: code that prints its numbers, though not in its layout.

A table is left out if its kind is not in `KINDS`, or if it sets a key that is not listed there.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from regpress.notices.phrases import listed
from regpress.r_export.chunk import Chunk
from regpress.r_export.tables import descriptive
from regpress.r_export.tables.regression import regression
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.spec.parts import Part
from regpress.tables.base import TableSpec
from regpress.tables.regression.spec import PanelSpec


class ExportedKind(NamedTuple):
    """The function that returns a table's statements, and the keys that it translates or names in a note."""

    statements: Callable[[Any, Translation, Chunk], list[str]]
    keys: tuple[str, ...]


# These change only a table's words and layout, and none of its numbers.
LAYOUT_KEYS = (
    *("kind", "caption", "notes", "labels", "formats", "floats", "placement", "caption_position", "landscape"),
    *("font_size", "digits", "significant", "leading_zero", "thousands", "decimal", "column_digits", "column_formats"),
    *("triangle", "numbered", "bold", "fixed_effect_rows", "extra_rows", "extra_columns", "column_groups"),
    *("outcome_row", "method_note", "style", "footnotes", "column_n", "row_digits", "factor_headings", "symbols"),
)
_OF_COLUMNS = ("data", "steps", "columns")
_OF_REGRESSIONS = (
    *("models", "stack", "common_sample", "terms", "omit", "indicate", "row_groups", "rows", "reference_levels"),
    *("exponentiate", "stars", "uncertainty", "single_row", "cells", "term_tests"),
    *("statistics", "tests", "adjust", "draws", "seed"),
)
KINDS = {
    "regression": ExportedKind(regression, _OF_REGRESSIONS),
    "summary": ExportedKind(descriptive.summary, (*_OF_COLUMNS, "statistics", "by", "overall", "weights", "model")),
    "correlation": ExportedKind(descriptive.matrix, (*_OF_COLUMNS, "method")),
    "covariance": ExportedKind(descriptive.matrix, _OF_COLUMNS),
    "balance": ExportedKind(
        descriptive.balance,
        (*_OF_COLUMNS, "by", "controls", "show", "overall", "joint_test", "weights", "se", "stars"),
    ),
    "crosstab": ExportedKind(descriptive.crosstab, ("data", "steps", "rows", "by", "percent", "weights")),
    "data": ExportedKind(descriptive.listing, _OF_COLUMNS),
}


def _keys_set(part: Part) -> Iterator[str]:
    """Yield the keys that the spec gives other values than their defaults."""
    fields = type(part).model_fields
    yield from (name for name in part.given(*fields) if getattr(part, name) != fields[name].default)


def table_chunk(spec: TableSpec, translation: Translation) -> Chunk:
    """Return the code that prints the table's numbers, or raise `Unrepeatable`."""
    if spec.kind not in KINDS:
        raise Unrepeatable(f"the export has no R code for a table of `kind: {spec.kind}`")
    kind = KINDS[spec.kind]
    keys = dict.fromkeys(name for part in (spec, *spec.find(PanelSpec)) for name in _keys_set(part))
    if unknown := [f"`{name}`" for name in keys if name not in (*kind.keys, *LAYOUT_KEYS)]:
        raise Unrepeatable(f"the export has no R code for its {listed(unknown)}")
    chunk = Chunk()
    chunk.statements += kind.statements(spec, translation, chunk)
    return chunk
