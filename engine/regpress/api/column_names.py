"""Lets a call name a data frame's column exactly, where a spec would need backticks."""

import re
from collections.abc import Container, Mapping
from numbers import Integral
from typing import Any

# The keys whose values are expressions of columns, at the top of a call or under `se`.
_COLUMN_KEYS = (
    "weights",
    "split",
    "outcomes",
    "cluster",
    "strata",
    "permute",
    "blocks",
    "cohort",
    "fuzzy",
    "covariates",
)
_PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")


def _quoted(value: Any, columns: Container[str]) -> Any:
    if isinstance(value, list):
        return [_quoted(item, columns) for item in value]
    is_column = isinstance(value, str | Integral) and str(value) in columns
    return f"`{value}`" if is_column and not _PLAIN_NAME.fullmatch(str(value)) else value


def with_quoted_columns(keys: Mapping[str, Any], columns: Container[str]) -> dict[str, Any]:
    """Return a call's keys with backticks around each column's name that would be read as something else, as 2020."""
    quoted = {key: _quoted(value, columns) if key in _COLUMN_KEYS else value for key, value in keys.items()}
    if isinstance(keys.get("se"), dict):
        quoted["se"] = with_quoted_columns(keys["se"], columns)
    return quoted
