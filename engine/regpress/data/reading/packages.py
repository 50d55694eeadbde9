"""Files that carry their own types and labels: Stata, SPSS, R and Parquet."""

import io
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading.cells import (
    Cells,
    ColumnReader,
    Convention,
    declared_types,
    typed_column,
    unique_names,
    without_codes,
    written,
)
from regpress.data.reading.options import Reading
from regpress.data.reading.workbook import choose
from regpress.expressions.vector import Vector, factor, factorize, number
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed, quoted


def from_series(name: str, series: Any) -> Vector:
    """A pandas column."""
    if series.dtype.name == "category":
        return factor(map(written, series.cat.categories.tolist())).take_or_missing(series.cat.codes.to_numpy(np.intp))
    if series.dtype.kind == "M":
        instants = series.dt.tz_localize(None).to_numpy("datetime64[s]")
        return Vector(np.where(np.isnat(instants), np.nan, instants.astype(float) / 86400), "date")
    if series.dtype.kind in "fb" or (series.dtype.kind in "iu" and not (series.abs() > 2**53).any()):
        return Vector(series.to_numpy(float, na_value=np.nan), "logical" if series.dtype.kind == "b" else "number")
    return typed_column(name, series.astype(object).where(series.notna(), None).tolist())


def _with_value_labels(name: str, column: Vector, labels: Mapping[Any, str], reading: Reading) -> Vector:
    """A factor in code order, if every value has a label; otherwise labels only mark special values of a number."""
    if column.kind == "text" and set(column.levels) <= set(labels):
        return factor(labels[level] for level in column.levels).take_or_missing(column.codes)
    if column.kind != "number":
        return column
    distinct, codes = factorize(without_codes(column.values, reading).values)
    if labelled := [value for value in distinct.tolist() if value in labels]:
        if len(labelled) == len(distinct):
            return factor(labels[value] for value in labelled).take_or_missing(codes)
        shown = listed((f"{written(value)} = {quoted(labels[value], 25)}" for value in labelled), 3)
        reading.warn(
            Notice(
                "partly_labelled",
                "{name} is read as numbers, as only some values have labels ({shown})",
                name=name,
                shown=shown,
            )
        )
    return column


def _finished(
    columns: Mapping[str, Vector], labels: Mapping[str, Any], value_labels: Mapping[str, Any], reading: Reading
) -> Frame:
    types, result = declared_types(list(columns), reading), {}
    for name, column in columns.items():
        if name in value_labels and types.get(name) != "number":
            column = _with_value_labels(name, column, value_labels[name], reading)
        if column.kind == "number":
            column = without_codes(column.values, reading)
        elif column.is_categorical and reading.options.missing:
            column = column.relevelled([v for v in column.levels if v not in reading.options.missing], column.kind)
        if types.get(name) in ("text", "factor"):
            column = replace(column.as_text() if types[name] == "text" else column.as_factor(), objection=None)
        elif types.get(name, column.kind) != column.kind:
            column = ColumnReader(name, Cells.of(column.texts()), Convention(), reading).read(types[name])
        result[name] = column
    return Frame(result, {name: label.strip() for name, label in labels.items() if label and label.strip() != name})


def read_labelled(data: bytes, reading: Reading, reader: str) -> Frame:
    import pyreadstat

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "data")).write_bytes(data)
        table, meta = getattr(pyreadstat, reader)(str(path), encoding=reading.options.encoding)
    columns = {name: from_series(name, table[name]) for name in table.columns}
    return _finished(columns, meta.column_names_to_labels, meta.variable_value_labels, reading)


def read_parquet(data: bytes, reading: Reading) -> Frame:
    try:
        from pyarrow import parquet
    except ImportError:
        raise Fault(
            "parquet_missing", "reading Parquet needs an extra; run pip install '.[parquet]' in regpress's folder"
        ) from None
    table = parquet.read_table(io.BytesIO(data)).to_pandas(integer_object_nulls=True)
    table = table.reset_index(drop=not any(table.index.names))
    names = unique_names(table.columns, reading.warn)
    return _finished({name: from_series(name, table.iloc[:, i]) for i, name in enumerate(names)}, {}, {}, reading)


class _RObjects:
    """Walks rdata's parse tree. Its own conversion drops variable labels and does not know dates."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding

    def string(self, node: Any) -> str | None:
        from regpress.text.decoding import decode

        node = node.referenced_object or node
        if node.info.type.name == "SYM":
            return self.string(node.value)
        if node.value is None:
            return None
        return node.value.decode("ascii") if node.value.isascii() else decode(node.value, self.encoding)

    def strings(self, node: Any) -> list[str | None]:
        return [self.string(item) for item in node.value] if node is not None else []

    def pairs(self, node: Any) -> dict[Any, Any]:
        pairs = {}
        while node is not None and node.info.type.name == "LIST":
            pairs[self.string(node.tag)], node = node.value
        return pairs

    def is_frame(self, node: Any) -> bool:
        return "data.frame" in self.strings(self.pairs(node.attributes).get("class"))

    def column(self, name: str, node: Any) -> Vector | None:
        attributes, kind = self.pairs(node.attributes), node.info.type.name
        classes = self.strings(attributes.get("class"))
        if kind == "STR":
            return typed_column(name, self.strings(node))
        if kind not in ("INT", "REAL", "LGL") or "integer64" in classes:
            return None
        values = np.ma.filled(np.ma.asarray(node.value).astype(float), np.nan)
        if "factor" in classes:
            return factor(self.strings(attributes["levels"])).take_or_missing(np.nan_to_num(values).astype(np.intp) - 1)
        if "Date" in classes or "POSIXct" in classes:
            return Vector(values if "Date" in classes else values / 86400, "date")
        return Vector(values, "logical") if kind == "LGL" else number(values)


def read_r(data: bytes, reading: Reading) -> Frame:
    from rdata.parser import parse_data

    with warnings.catch_warnings(action="ignore"):
        root = parse_data(data).object
    r = _RObjects(reading.options.encoding)
    objects = r.pairs(root) if data.startswith(b"RDX") else {"data": root}
    frames = [name for name, node in objects.items() if r.is_frame(node)]
    node = objects[choose(frames, frames, reading, "data frame")]
    columns, labels, value_labels = {}, {}, {}
    for name, item in zip(unique_names(r.strings(r.pairs(node.attributes)["names"]), reading.warn), node.value):
        attributes = r.pairs(item.attributes)
        if (column := r.column(name, item)) is None or ("dim" in attributes and attributes["dim"].value[-1] != 1):
            reading.warn(
                Notice(
                    "column_left_out",
                    "left out {name}, which is a list, a matrix or 64-bit integers rather than a plain column",
                    name=name,
                )
            )
            continue
        columns[name] = column
        if "label" in attributes and attributes["label"].info.type.name == "STR":
            labels[name] = r.strings(attributes["label"])[0]
        if (codes := attributes.get("labels")) is not None and (values := r.column(name, codes)) is not None:
            value_labels[name] = dict(zip(values.tolist(), r.strings(r.pairs(codes.attributes).get("names"))))
    return _finished(columns, labels, value_labels, reading)
