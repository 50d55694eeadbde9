"""Reads a download's pages as a frame."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from regpress.data.download import Download
from regpress.data.frame import Frame
from regpress.data.reading.cells import read_columns
from regpress.data.reading.files import read_file
from regpress.data.reading.grid import Cells
from regpress.data.reading.options import LAYOUT_KEYS, Reading
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice
from regpress.text.decoding import decode

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A header such as "[id],[name]" also starts with a bracket.
_JSON_OPENING = re.compile(r"""\s*(\{\s*["}]|\[\s*([\[\]{"]|(-?[\d.]+|true|false|null)\s*(,|\]\s*$)))""")
# JSON behind a comment or a code fence is refused as damaged, not read as a table.
_PREAMBLE = re.compile(r"\A(\s*(//|/\*|```).*\n)+")


def read_download(download: Download, reading: Reading) -> Frame:
    """Read a download as a frame, in the same way as a file unless it is JSON.

    The key `encoding` overrides the server's charset.
    """
    frame = _read_pages(download, reading)
    is_cut_by_user = reading.options.range is not None or reading.options.skip is not None
    if frame.rows < (download.total_rows or 0) and not is_cut_by_user:
        raise Fault(
            "rows_lacking",
            "the server sent {rows:,} of its {total:,} rows, and no link to the rest; ask for all of them in the "
            "address, or save the data and use `file`",
            rows=frame.rows,
            total=download.total_rows,
        )
    return frame


def _read_pages(download: Download, reading: Reading) -> Frame:
    encoding = reading.options.encoding or _declared_encoding(download)
    if _is_json(download.pages[0]):
        reading.refuse_keys("JSON", "sheet", *LAYOUT_KEYS)
        records = [record for page in download.pages for record in _records(decode(page, encoding), reading)]
        return _frame_of(records, reading)
    content = download.pages[0]
    if len(download.pages) > 1:
        content = _one_table([decode(page, encoding) for page in download.pages], reading).encode()
        encoding = None
    options = reading.options.model_copy(update={"encoding": encoding})
    return read_file(lambda: content, reading._replace(options=options))


def _is_json(page: bytes) -> bool:
    opening = page[:1000].decode(json.detect_encoding(page), errors="ignore")
    return bool(_JSON_OPENING.match(_PREAMBLE.sub("", opening)))


def _declared_encoding(download: Download) -> str | None:
    charset = download.charset
    if charset is None or download.pages[0].startswith(_BYTE_ORDER_MARKS):
        return None
    try:
        return codecs.lookup(charset).name
    except LookupError:
        raise Fault(
            "unknown_charset",
            "the server declares the charset {charset:quoted}, which is not known; give the right one as `encoding`",
            charset=charset,
        ) from None


def _one_table(pages: Sequence[str], reading: Reading) -> str:
    """Join pages of delimited text under the header that they share."""
    header = pages[0].partition("\n")[0].rstrip("\r")
    lines = [header]
    for number, page in enumerate(pages, 1):
        first_line, _, rows = page.partition("\n")
        if page.strip() and (first_line.rstrip("\r") != header or "\0" in page):
            raise Fault(
                "pages_differ",
                "page {number} of {source} is not text under the first page's header; save the data and use `file`",
                number=number,
                source=reading.name,
            )
        if rows.strip():
            lines.append(rows.rstrip("\r\n"))
    return "\n".join(lines) + "\n"


def _records(page: str, reading: Reading) -> list[dict[str, Any]]:
    try:
        parsed = json.loads(page)
        if isinstance(parsed, list) and all(isinstance(record, dict) for record in parsed):
            return [dict(_fields(record)) for record in parsed]
    except (ValueError, RecursionError) as error:
        raise Fault(
            "invalid_json",
            "{source} is JSON that is damaged or was cut short ({error}); check the address",
            source=reading.name,
            error=error,
        ) from None
    raise Fault(
        "json_is_not_records",
        '{source} is JSON, but not a list of records such as [{{"x": 1}}, {{"x": 2}}]; ask the server for that or CSV',
        source=reading.name,
    )


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a record's names and values. An object within it gives names such as `user.name`."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _cell(value: Any) -> Any:
    """Return a value as a worksheet would hold it."""
    if value is None or value != value:
        return ""
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    if type(value) is int:
        # As a float, a long identifier would merge with its neighbours.
        return float(value) if abs(value) <= 2**53 else str(value)
    return value


def _frame_of(records: list[dict[str, Any]], reading: Reading) -> Frame:
    names = dict.fromkeys(name for record in records for name in record)
    if not names:
        raise Fault("no_records", "{source} is a list without records; check the address", source=reading.name)
    check_size(len(records), len(names), "the reply")
    cells = {name: Cells.of(_cell(record.get(name)) for record in records) for name in names}
    columns = read_columns(cells, reading, ",")
    for name in {name for record in records for name, value in record.items() if isinstance(value, list)}:
        objection = Notice("lists_in_column", "{column} holds lists, not single values; use another", column=name)
        columns[name] = replace(columns[name], objection=objection)
    return Frame(columns)
