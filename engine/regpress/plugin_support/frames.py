"""The rows that a plug-in gets and returns, as pandas data frames."""

from collections.abc import Mapping
from typing import Any

from regpress.data.frame import Frame
from regpress.expressions.vector import text
from regpress.plugin_support.definition import Definition


def for_plugin(frame: Frame) -> Any:
    """Return a copy of the rows. Factors and text are categoricals of the levels that occur, in regpress's order."""
    import pandas

    from regpress.data.writing import to_pandas

    table = to_pandas(frame).copy()
    for name, column in frame.columns.items():
        if column.is_categorical:
            table[str(name)] = pandas.Categorical.from_codes(column.codes, column.levels).remove_unused_categories()
        elif column.kind == "logical" and not column.missing.any():
            table[str(name)] = column.values.astype(bool)
    return table


def is_rows(result: object) -> bool:
    """Return whether a result is a data frame, a dict of columns or a list of dicts."""
    import pandas

    is_records = isinstance(result, list) and all(isinstance(row, Mapping) for row in result)
    return is_records or isinstance(result, pandas.DataFrame | Mapping) or hasattr(result, "to_pandas")


def from_plugin(rows: Any, definition: Definition) -> Frame:
    """Return the rows that a plug-in gave as a frame. A named index becomes a column, and text stays text."""
    import pandas

    from regpress.data.reading.packages.data_frames import as_pandas, from_series

    if isinstance(rows, Mapping) and all(map(pandas.api.types.is_scalar, rows.values())):
        rows = [rows]
    try:
        table = pandas.DataFrame(as_pandas(rows) if hasattr(rows, "to_pandas") else rows)
        table = table.reset_index(drop=not any(table.index.names)).infer_objects().copy()
    except ValueError as error:
        raise definition.wrong_result(f"columns that make no table ({error})", "give each the same length") from None
    names = [str(name) for name in table.columns]
    if not names or len(set(names)) < len(names):
        raise definition.wrong_result("no columns, or two of one name", "give each column a name of its own")
    columns = {}
    for name, (_, series) in zip(names, table.items()):
        if series.dtype.kind == "c" or (series.dtype == object and not series.map(pandas.api.types.is_scalar).all()):
            raise definition.wrong_result(f"objects in the column {name}", "put one number, text or date in each cell")
        if series.dtype.name != "category" and pandas.api.types.infer_dtype(series) == "string":
            columns[name] = text(series.astype(object).where(series.notna(), None).tolist())
        else:
            columns[name] = from_series(name, series)
    return Frame(columns)
