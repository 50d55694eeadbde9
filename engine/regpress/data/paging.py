"""Reads a reply's next page, range and total from its headers."""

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


class _ContentRange(NamedTuple):
    """A parsed Content-Range header. What the server does not state is None."""

    written: str
    first: int | None
    last: int | None
    total: int | None
    is_in_bytes: bool


def _content_range(headers: Headers) -> _ContentRange | None:
    header = headers.get("Content-Range", "")
    if (match := _RANGE.search(header)) is None:
        return None
    first, last, total = (None if number is None else int(number) for number in match.groups())
    return _ContentRange(match[0], first, last, total, "bytes" in header.lower())


def _first_number(headers: Headers, names: tuple[str, ...]) -> int | None:
    stated = (headers.get(name, "") for name in names)
    return next((int(number) for number in stated if number.isdecimal()), None)


def next_link(headers: Headers) -> str | None:
    """Return the address of the next page, as the Link header has it."""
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
    """Return how many rows the first page says there are in all."""
    content_range = _content_range(headers)
    # A range without a unit may count bytes, unless it is one of several pages or has no start.
    if (
        content_range
        and content_range.total
        and not content_range.is_in_bytes
        and (content_range.first is None or next_link(headers))
    ):
        return content_range.total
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
    content_range = _content_range(headers)
    has_next = next_link(headers) is not None
    if content_range is None and status == 206:
        raise _partial("206 Partial Content")
    if not has_next and number < (count := _first_number(headers, _PAGE_COUNT_HEADERS) or 0):
        raise _partial(f"{number:,} of {count:,} pages")
    if content_range is None or content_range.first is None or content_range.last is None:
        return
    # Some servers count their pages' rows from 1.
    if number == 1 and content_range.first > (1 if has_next else 0):
        raise _partial(content_range.written)
    if has_next and not content_range.is_in_bytes:
        return
    if content_range.total is not None:
        if content_range.last + 1 < content_range.total:
            raise _partial(content_range.written)
    elif number == 1 and content_range.last + 1 != _first_number(headers, _TOTAL_HEADERS):
        raise Fault(
            "reply_without_total",
            "the server may have sent only part of the data ({part}), as it gives no total; ask for one, which for "
            "PostgREST is `headers: {{Prefer: count=exact}}`, or save the data and use `file`",
            part=content_range.written,
        )
