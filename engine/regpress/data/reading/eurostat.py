"""Handles Eurostat's files, which have several columns packed into the first, flags after numbers, and a time stamp."""

from collections.abc import Collection, Mapping

from regpress.data.reading import notation
from regpress.data.reading.grid import Cells
from regpress.data.reading.options import Reading
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

# Estimated, provisional and revised. Other letters, such as m and s, are as likely to be units.
_COMMON_FLAGS = set("epr")


def _is_packed(name: str) -> bool:
    r"""Return whether a name is like `unit,sex,geo\time`, where the backslash parts rows' dimensions from columns'."""
    return name.lower().endswith(("\\time", "\\time_period", "\\geo"))


def known_types(names: Collection[str]) -> dict[str, str]:
    """Return the types that are known from the file's kind.

    Every SDMX-CSV download stamps its rows with a time such as 14/03/24, which alone could be read two ways.
    """
    return {"LAST UPDATE": "dmy"} if "DATAFLOW" in names and "LAST UPDATE" in names else {}


def unpacked(columns: Mapping[str, Cells]) -> dict[str, Cells]:
    result = dict(columns)
    packed = next(iter(columns), "")
    if not _is_packed(packed):
        return result
    names = packed.rpartition("\\")[0].split(",")
    cells = result.pop(packed)
    parts = [str(cell).split(",") for cell in cells.distinct]
    if any(len(cell_parts) != len(names) for cell_parts in parts) or any(name in result for name in names):
        return dict(columns)
    unpacked_columns = {}
    for position, name in enumerate(names):
        dimension = Cells.of(cell_parts[position] for cell_parts in parts)
        unpacked_columns[name] = Cells(dimension.distinct, dimension.codes[cells.codes])
    return unpacked_columns | result


def without_flags(columns: Mapping[str, Cells], reading: Reading) -> dict[str, Cells]:
    """Return the columns with `3 e` as 3 and `: c` as missing, where the file shows that such letters are flags."""
    is_eurostat = any(map(_is_packed, columns)) or any(":" in cells.distinct for cells in columns.values())
    declared_text = {name.casefold() for name, kind in reading.options.types.items() if kind in ("text", "factor")}
    result = dict(columns)
    examples = {}
    for name, cells in columns.items():
        texts = (cell for cell in cells.distinct if isinstance(cell, str) and (" " in cell or "[" in cell))
        flagged = {cell: match for cell in texts if (match := notation.FLAGGED.fullmatch(cell))}
        if not flagged or name.casefold() in declared_text:
            continue
        letters = {letter for match in flagged.values() if match["value"] != ":" for letter in match["letters"] or ""}
        has_bare_numbers = any(readings.is_number for readings in cells.readings)
        if letters and not is_eurostat and not (letters <= _COMMON_FLAGS and has_bare_numbers):
            continue
        bare = cells.rewritten([flagged[cell]["value"] if cell in flagged else cell for cell in cells.distinct])
        if bare.is_numeric or all(notation.is_missing(str(cell)) for cell in bare.distinct):
            result[name] = bare
            examples[name] = next(iter(flagged))
    if examples:
        reading.warn(
            Notice(
                "flags_dropped",
                "dropped the flags in {columns}, as in {example:quoted}; `types` with `text` keeps them",
                columns=listed(examples, 3),
                example=next(iter(examples.values())),
            )
        )
    return result
