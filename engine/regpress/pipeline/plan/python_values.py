"""Turns Python's values into the tree that the same spec in YAML would give."""

import os
from collections import abc
from datetime import date, datetime, time
from numbers import Integral, Real
from typing import Any

from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.notice import Place
from regpress.spec.loader import Items, Located, Mapping
from regpress.spec.relative_dates import names_a_date

_INFINITIES = {"inf": "Inf", "-inf": "-Inf"}


def is_sequence(value: object) -> bool:
    """Return whether a value stands for a list: a tuple, a range, a view of a dict, or a column such as an array."""
    is_column = hasattr(value, "__array__") and len(getattr(value, "shape", ())) > 0 and not hasattr(value, "columns")
    return isinstance(value, list | tuple | range | abc.KeysView | abc.ValuesView) or is_column


def scalar_of(value: Any, place: Place | None = None) -> Located | None:
    """Return a single value as YAML's text, or None if it is missing. Text stays text, as if it were in quotes."""
    import numpy as np
    import pandas as pd

    if isinstance(value, str):
        return Located(str.__str__(value), place, bare=getattr(value, "bare", names_a_date(value)))
    if isinstance(value, os.PathLike):
        return Located(os.fsdecode(value), place)
    if value is None or pd.isna(value) is True:
        return None
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, bool | np.bool_):
        return Located(str(value).lower(), place, bare=True)
    if isinstance(value, Integral | float | np.floating | date | pd.Period):
        return Located(_INFINITIES.get(str(value), str(value)), place, bare=True)
    if isinstance(value, Real) or hasattr(value, "as_integer_ratio"):
        return Located(str(float(value)), place, bare=True)
    raise Fault(
        "python_value",
        "a {kind} cannot stand here; give text, a number, True or False, a date, a path, a list or a dict",
        kind=type(value).__name__,
        at=place,
    )


def check_depth(depth: int, at: object = None) -> None:
    if depth > limits.NESTING:
        raise Fault(
            "spec_too_deep",
            "the spec is nested past the limit of {limit} levels; flatten it",
            limit=limits.NESTING,
            at=at,
        )


def tree_of(value: Any, path: str = "", depth: int = 0) -> Any:
    """Return a copy of a value as a tree. In place of a line, each piece knows its path, such as `models.m.se`."""
    place = Place(path, 0)
    check_depth(depth, Place(".".join(path.split(".")[:3]), 0))
    if isinstance(value, abc.Mapping):
        mapping = Mapping()
        mapping.place = place
        for name, inner in value.items():
            text = scalar_of(name, place) or Located("")
            inner_path = f"{path}.{text}" if path else str(text)
            key = Located(text, Place(inner_path, 0), text.bare)
            if key in mapping:
                raise Fault("repeated_key", "the key {key:quoted} is repeated; rename or remove one", key=key, at=key)
            mapping[key] = tree_of(inner, inner_path, depth + 1)
        return mapping
    if is_sequence(value):
        items = Items(tree_of(item, path, depth + 1) for item in value)
        items.place = place
        return items
    return scalar_of(value, place)
