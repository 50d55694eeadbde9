"""Data frames of pandas and polars."""

from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading.cells import typed_column, unique_names
from regpress.data.reading.grid import written
from regpress.data.reading.options import Reading
from regpress.data.reading.packages.columns import StoredColumn, frame_of
from regpress.expressions.periods import as_periods
from regpress.expressions.vector import SECONDS_A_DAY, Duration, Vector, factor, number, text


def as_pandas(table: Any) -> Any:
    """Return a polars data frame as pandas's. The levels of a `Categorical` have no order, so they are sorted."""
    converted = table.to_pandas()
    for name, dtype in zip(converted.columns, getattr(table, "dtypes", ())):
        if str(dtype).startswith("Categorical"):
            levels = text(converted[name].dropna().unique().tolist()).levels
            converted[name] = converted[name].cat.set_categories(levels)
    return converted


def _from_periods(name: str, series: Any) -> Vector:
    """Return years as numbers, quarters and months as periods, and any shorter period as the time when it starts."""
    unit = series.dtype.name.removeprefix("period[").rstrip("]").partition("-")[0]
    if unit in ("Y", "A"):
        return number(series.dt.year.where(series.notna()).to_numpy(float, na_value=np.nan))
    if unit not in ("Q", "M"):
        return from_series(name, series.dt.start_time)
    return as_periods(text(series.astype(str).astype(object).where(series.notna(), None).tolist()))


def from_series(name: str, series: Any) -> Vector:
    """Return a pandas column as a vector.

    A time keeps the clock of its own zone, and a duration counts seconds.
    """
    kind = series.dtype.kind
    if series.dtype.name == "category":
        levels = factor(map(written, series.cat.categories.tolist()))
        return levels.take_or_missing(series.cat.codes.to_numpy(np.intp))
    if kind == "M":
        instants = series.dt.tz_localize(None).to_numpy("datetime64[ms]")
        return Vector(np.where(np.isnat(instants), np.nan, instants.astype(float) / (SECONDS_A_DAY * 1000)), "date")
    if kind == "m":
        return Vector(series.dt.total_seconds().to_numpy(float, na_value=np.nan), duration=Duration("secs", "count"))
    if series.dtype.name.startswith("period"):
        return _from_periods(name, series)
    if kind == "b":
        return Vector(series.to_numpy(float, na_value=np.nan), "logical")
    if kind == "f":
        return Vector(series.to_numpy(float, na_value=np.nan), single_precision=series.dtype.itemsize == 4)
    if kind in "iu" and not (series.abs() > 2**53).any():
        return number(series.to_numpy(float, na_value=np.nan))
    return typed_column(name, series.astype(object).where(series.notna(), None).tolist())


def stored_columns(table: Any, reading: Reading) -> dict[str, StoredColumn]:
    """Return a data frame's columns, after its index if that has a name."""
    table = table.reset_index(drop=not any(table.index.names))
    names = unique_names(table.columns, reading.warn)
    return {name: StoredColumn(from_series(name, table.iloc[:, index])) for index, name in enumerate(names)}


def from_data_frame(table: Any, reading: Reading) -> Frame:
    stored = stored_columns(table, reading)
    return frame_of(stored, list(stored), reading)
