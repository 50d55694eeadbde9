"""Parameters: their types come from their defaults."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Self

from regpress.notices.faults import Fault, unknown_parameter
from regpress.spec.loader import Located

_NUMBER = re.compile(r"[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PLACEHOLDER = re.compile(r"\{\{\s*([A-Za-z_]\w*\.[^{}]*?)\s*\}\}")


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
Params = Mapping[str, Value]


def natural_value(text: str) -> Value:
    """What a YAML scalar stands for when nothing else gives its type."""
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
        raise Fault("not_a_date", "{text:quoted} is not a date; write it as 2026-03-31", text=text, at=text) from None


def is_today(text: object) -> bool:
    return text == "today" and getattr(text, "bare", True)


def default_value(text: Located, today: date) -> Value:
    return today if is_today(text) else natural_value(text)


def typed_like(default: Value, name: str, text: str, today: date) -> Value:
    """Read `text` as a value of the type of `default`."""
    if isinstance(default, str):
        return str(text)
    if isinstance(default, date):
        return today if text == "today" else _date(text)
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


def fill(text: str, params: Params, prepare: Callable[[Value], str] = shown) -> str:
    """Replace each `{{ params.name }}`."""

    def replacement(match: re.Match[str]) -> str:
        if not re.fullmatch(r"params\.[\w-]+", match[1]):
            raise Fault(
                "template_in_spec",
                "{match:quoted}: text in a spec can hold only {{{{ params.name }}}}; use the body",
                match=match[0],
                at=text,
            )
        name = match[1].removeprefix("params.")
        if name not in params:
            raise unknown_parameter(name, params, text)
        return prepare(params[name])

    return _PLACEHOLDER.sub(replacement, text)
