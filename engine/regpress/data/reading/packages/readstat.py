"""What Stata, SPSS and SAS files share: they are read by ReadStat, and a display format says what is a date."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading.cells import typed_column
from regpress.data.reading.options import Reading
from regpress.data.reading.packages.columns import Calendar, StoredColumn, frame_of, names_to_read
from regpress.expressions.vector import number


def read_with(
    reader: Callable[..., Any], calendar_of: Callable[[str], Calendar | None], data: bytes, reading: Reading
) -> Frame:
    """Read with one of pyreadstat's functions. `calendar_of` is given each column's display format."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        path.write_bytes(data)
        try:
            all_names, table, about = _parsed(reader, path, reading, reading.options.encoding)
        except UnicodeDecodeError:
            # SAS transport files name no encoding, and those that are not ASCII mostly come from Windows.
            all_names, table, about = _parsed(reader, path, reading, reading.options.encoding or "windows-1252")
    stored = {}
    for name in list(table):
        storage = about.readstat_variable_types[name]
        if storage == "string":
            values = typed_column(name, [cell if isinstance(cell, str) else None for cell in table.pop(name)])
        else:
            values = replace(number(np.array(table.pop(name), dtype=float)), single_precision=storage == "float")
        stored[name] = StoredColumn(
            values,
            label=about.column_names_to_labels.get(name),
            value_labels=about.variable_value_labels.get(name, {}),
            calendar=calendar_of(about.original_variable_types.get(name) or ""),
        )
    return frame_of(stored, all_names, reading)


def _parsed(
    reader: Callable[..., Any], path: Path, reading: Reading, encoding: str | None
) -> tuple[list[str], dict[str, Any], Any]:
    """Return the names of all columns, the values of those that are wanted, and the metadata of those."""
    _, header = reader(str(path), metadataonly=True, encoding=encoding, output_format="dict")
    chosen = names_to_read(header.column_names, reading)
    # pyreadstat's own conversion knows only some display formats, and stops at one impossible date.
    table, about = reader(
        str(path), usecols=chosen, encoding=encoding, output_format="dict", disable_datetime_conversion=True
    )
    return header.column_names, table, about
