"""Excel and OpenDocument workbooks."""

import io
from typing import Any

from regpress.data.frame import Frame
from regpress.data.reading.area import Area
from regpress.data.reading.grid import Grid, filled
from regpress.data.reading.layout import read_grid
from regpress.data.reading.notation import is_number
from regpress.data.reading.options import Reading
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed, quoted

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def choose(names: list[str], candidates: list[str], reading: Reading, what: str) -> str:
    """Return the sheet or object that `sheet` names, or else the only candidate."""
    wanted = reading.options.sheet
    if wanted is None:
        if len(candidates) != 1:
            found = f"several {what}s ({listed(map(quoted, candidates))}); name one with `sheet`"
            raise Fault(
                "unclear_sheet",
                "{file} holds {found}",
                file=reading.name,
                found=found if candidates else f"no {what}; check that it was saved",
            )
        return candidates[0]
    if wanted not in names and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    if wanted not in names:
        raise unknown(what, wanted, names)
    return str(wanted)


def _is_table(rows: list[list[Any]]) -> bool:
    """Return whether a sheet holds a table of numbers.

    A cover page or a code book has few rows with a number in them.
    """
    wide = [row for row in rows[:200] if filled(row)]
    with_numbers = sum(any(map(is_number, row)) for row in wide)
    return with_numbers >= 2 and with_numbers >= len(wide) / 3


def _is_open_document(data: bytes) -> bool:
    from zipfile import ZipFile

    return data.startswith(b"PK") and "content.xml" in ZipFile(io.BytesIO(data)).namelist()


def _open_document_merges(data: bytes, sheet_name: str) -> list[Area]:
    """Return the merged cells of a sheet, which calamine gives only for Excel's formats."""
    from xml.etree import ElementTree
    from zipfile import ZipFile

    content = ZipFile(io.BytesIO(data)).read("content.xml")
    if b"-spanned" not in content:
        return []
    sheets = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    sheet = next(sheet for sheet in sheets if sheet.get(f"{_TABLE}name") == sheet_name)
    merges = []
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            height = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
            width = int(cell.get(f"{_TABLE}number-columns-spanned", 1))
            if height * width > 1:
                merges.append(Area(top, left, top + height, left + width - 1))
            left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    return merges


def read_workbook(data: bytes, reading: Reading) -> Frame:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    candidates: list[str] = []
    if reading.options.sheet is None:
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        heads = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=200) for name in visible}
        used = [name for name in visible if heads[name]]
        candidates = [name for name in used if _is_table(heads[name])] or used
        if len(candidates) == 1 < len(used):
            reading.warn(
                Notice(
                    "sheet_chosen",
                    "read the sheet {sheet:quoted}, the only one with a table of numbers",
                    sheet=candidates[0],
                )
            )
    name = choose(book.sheet_names, candidates, reading, "data sheet")
    is_open_document = _is_open_document(data)
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_open_document)
    rows = sheet.to_python(skip_empty_area=False)
    if is_open_document:
        merges = _open_document_merges(data, name)
    else:
        corners = sheet.merged_cell_ranges or ()
        merges = [Area(top, left, bottom + 1, right) for (top, left), (bottom, right) in corners]
    return read_grid(Grid(rows, range(1, len(rows) + 1), merges=merges), reading)
