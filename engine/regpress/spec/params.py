"""Reads parameters, whose types come from their defaults, and fills them into text."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Self

from regpress.notices.faults import Fault, blame, unknown, unknown_parameter
from regpress.spec.loader import Located
from regpress.spec.relative_dates import is_relative_date, names_a_date, relative_date
from regpress.text.number_formats import formatted

_NUMBER = re.compile(r"[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PLACEHOLDER = re.compile(r"\{\{\s*((?:[A-Za-z_]\w*\.|entry\[)[^{}]*?)\s*\}\}")
_PARAMETER = re.compile(
    r"""(?P<name>(?:params|entry)\.[\w-]+)|entry\[(?P<quote>["'])(?P<column>(?:(?!(?P=quote)).)*)(?P=quote)\]"""
)
_FILTER = re.compile(
    r"(?P<name>date|currency|percent|change|thousands|compact)"
    r"""(\(\s*((?P<quote>["'])(?P<format>[^"']+)(?P=quote))?[\s,]*(?P<decimals>\d)?\s*\))?"""
)
ENTRY = "entry."


class WrittenNumber(float):
    """A number that prints as it was written, so that `1.10` stays `1.10` in a title."""

    written: str

    def __new__(cls, written: str | float) -> Self:
        self = super().__new__(cls, written)
        self.written = str(written)
        return self

    def __str__(self) -> str:
        return self.written


Value = bool | int | float | date | str
# Parameters by name, and the columns of the entry's roster row as `entry.NAME`. A blank cell is "" or NaN.
Params = Mapping[str, Value]


def natural_value(text: str) -> Value:
    """Return the value of a YAML scalar when nothing else gives its type."""
    if not getattr(text, "bare", True):
        return str(text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else WrittenNumber(str(text))
    return _date(text) if _DATE.fullmatch(text) else str(text)


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Fault(
            "not_a_date",
            "{text:quoted} is not a date; write it as 2026-03-31, today, last monday or last month",
            text=text,
            at=text,
        ) from None


def default_value(text: Located, today: date) -> Value:
    return relative_date(text, today) if is_relative_date(text) else natural_value(text)


def typed_like(default: Value, name: str, text: str, today: date) -> Value:
    """Read `text` as a value of the type of `default`."""
    if isinstance(default, str):
        return str(text)
    if isinstance(default, date):
        return relative_date(text, today) if names_a_date(text) else _date(text)
    if isinstance(default, bool):
        if text.lower() not in ("true", "false"):
            raise Fault(
                "parameter_not_boolean",
                "the parameter {name} is true or false, not {text:quoted}",
                name=name,
                text=text,
                at=text,
            )
        return text.lower() == "true"
    value = natural_value(re.sub(r"^0+(?=\d)", "", str(text)))
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Fault(
            "parameter_not_number",
            "the parameter {name} is a number, not {text:quoted}; for text, quote its default",
            name=name,
            text=text,
            at=text,
        )
    return value


def shown(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def parameters_only(params: Params) -> dict[str, Value]:
    return {name: value for name, value in params.items() if not name.startswith(ENTRY)}


def entry_columns(params: Params) -> dict[str, Value]:
    """Return the entry's row of its roster, by column."""
    return {name.removeprefix(ENTRY): value for name, value in params.items() if name.startswith(ENTRY)}


def is_parameter(name: str, params: Params) -> bool:
    """Return whether a name is `params.x` or `entry.x`. Without a roster, `entry.x` may be a column."""
    return name.startswith("params.") or (name.startswith(ENTRY) and name in params)


def parameter_value(name: str, params: Params, at: object = None) -> Value:
    """Return the value of `params.x` or `entry.x`."""
    key = name.removeprefix("params.")
    if key in params:
        return params[key]
    if not name.startswith(ENTRY):
        raise unknown_parameter(key, parameters_only(params), at)
    if columns := entry_columns(params):
        raise unknown("column of the roster named", name.removeprefix(ENTRY), columns, at)
    raise Fault(
        "no_roster",
        "{name} reads a roster's column, and there is no roster; add `for_each: {{student: {{data: NAME, key: id}}}}`",
        name=name,
        at=at,
    )


def parameter_named(placeholder: str) -> str | None:
    """Return `params.x` or `entry.x` if that is all that a pair of double braces holds, or else None."""
    match = _PARAMETER.fullmatch(placeholder)
    if match is None:
        return None
    return match["name"] or ENTRY + match["column"]


def _filtered(value: Value, written_filter: re.Match[str]) -> str:
    name = written_filter["format"] or written_filter["name"]
    if written_filter["name"] == "compact" != name:
        name = f"compact {name}"
    if isinstance(value, str):
        raise Fault(
            "format_needs_value", "{value:quoted} is text, so `{name}` cannot format it", value=value, name=name
        )
    decimals = written_filter["decimals"]
    return formatted(value, name, int(decimals) if decimals else None)


def not_a_parameter(placeholder: str, at: object) -> Fault:
    return Fault(
        "template_in_spec",
        "{match:quoted}: this key can hold only {{{{ params.name }}}} and {{{{ entry.name }}}}, perhaps with a format "
        "such as `| date`; put other values in the `title` or the body",
        match=placeholder,
        at=at,
    )


def fill(text: str, params: Params, prepare: Callable[[Value], str] = shown) -> str:
    """Replace each `{{ params.name }}` and `{{ entry.name }}`. One may name a format, as `{{ params.day | date }}`."""

    def replacement(match: re.Match[str]) -> str:
        placeholder, bar, rest = match[1].partition("|")
        name = parameter_named(placeholder.strip())
        written_filter = _FILTER.fullmatch(rest.strip())
        if name is None or (bar and written_filter is None):
            raise not_a_parameter(match[0], at=text)
        value = parameter_value(name, params, text)
        if value != value:
            raise Fault("blank_in_roster", "{name} is blank in this entry's row; fill it in", name=name, at=text)
        with blame(text):
            return prepare(_filtered(value, written_filter) if written_filter else value)

    return _PLACEHOLDER.sub(replacement, text)
