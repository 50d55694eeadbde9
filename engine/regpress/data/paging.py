"""What a reply's headers say about the rest of the data: its next page, its range and its total."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from regpress.notices.faults import Fault

_TOTAL_HEADERS = ("X-Total-Count", "X-Total", "X-WP-Total", "Total-Count")
_PAGE_COUNT_HEADERS = ("X-Total-Pages", "X-WP-TotalPages")
# RFC 8288. An address or a quoted value may hold commas and semicolons, at which httpx's `links` would split it.
_LINK = re.compile(r'<(?P<address>[^>]*)>(?P<parameters>(?:"(?:[^"\\]|\\.)*"|[^,<"])*)')
_LINK_PARAMETER = re.compile(r';\s*(?P<name>[^\s=;]+)\s*=\s*(?P<value>"(?:[^"\\]|\\.)*"|[^;]*)')
_NEXT = re.compile(r"""\brel\s*=\s*["']?next\b""", re.IGNORECASE)
_RANGE = re.compile(r"(?:(?P<first>\d+)\s*-\s*(?P<last>\d+)|\*)(?:\s*/\s*(?:(?P<total>\d+)|\*))?")

# httpx's headers, whose names ignore case.
Headers = Mapping[str, str]


class _Range(NamedTuple):
    """A Content-Range. What the server does not state is None."""

    written: str
    first: int | None
    last: int | None
    total: int | None
    is_in_bytes: bool


def _range(headers: Headers) -> _Range | None:
    header = headers.get("Content-Range", "")
    if (match := _RANGE.search(header)) is None:
        return None
    first, last, total = (None if number is None else int(number) for number in match.groups())
    return _Range(match[0], first, last, total, "bytes" in header.lower())


def _first_number(headers: Headers, names: tuple[str, ...]) -> int | None:
    stated = (headers.get(name, "") for name in names)
    return next((int(number) for number in stated if number.isdecimal()), None)


def next_link(headers: Headers) -> str | None:
    """The address of the next page, as the Link header has it."""
    header = headers.get("Link", "")
    for link in _LINK.finditer(header):
        for parameter in _LINK_PARAMETER.finditer(link["parameters"]):
            if parameter["name"].lower() == "rel" and "next" in parameter["value"].strip("\"' ").lower().split():
                return link["address"].strip()
    if _NEXT.search(_LINK.sub("", header)):
        raise Fault(
            "link_malformed",
            "the reply has a next page, but its Link header is malformed; ask for all rows in the address, or save "
            "the data and use `file`",
        )
    return None


def total_rows(headers: Headers) -> int | None:
    """How many rows the first page says there are in all."""
    span = _range(headers)
    # A range without a unit may count bytes, unless it is one of several pages or has no start.
    if span and span.total and not span.is_in_bytes and (span.first is None or next_link(headers)):
        return span.total
    return _first_number(headers, _TOTAL_HEADERS)


def _partial(part: object) -> Fault:
    return Fault(
        "partial_reply",
        "the server sent only part of the data ({part}); ask for all of it in the address or `headers`, "
        "or save it and use `file`",
        part=part,
    )


def check_page(status: int, headers: Headers, number: int) -> None:
    """Refuses a page that leaves out data and does not link to them. The first page has the `number` 1."""
    span = _range(headers)
    has_next = next_link(headers) is not None
    if span is None and status == 206:
        raise _partial("206 Partial Content")
    if not has_next and number < (count := _first_number(headers, _PAGE_COUNT_HEADERS) or 0):
        raise _partial(f"{number:,} of {count:,} pages")
    if span is None or span.first is None or span.last is None:
        return
    # Some servers count their pages' rows from 1.
    if number == 1 and span.first > (1 if has_next else 0):
        raise _partial(span.written)
    if has_next and not span.is_in_bytes:
        return
    if span.total is not None:
        if span.last + 1 < span.total:
            raise _partial(span.written)
    elif number == 1 and span.last + 1 != _first_number(headers, _TOTAL_HEADERS):
        raise Fault(
            "reply_without_total",
            "the server may have sent only part of the data ({part}), as it gives no total; ask for one, which for "
            "PostgREST is `headers: {{Prefer: count=exact}}`, or save the data and use `file`",
            part=span.written,
        )
