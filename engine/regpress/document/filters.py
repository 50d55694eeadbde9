"""Filters for live numbers. Summaries leave out missing values."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import wraps
from typing import Any

import jinja2
import numpy as np

from regpress.document.names import described
from regpress.expressions.scope import MONTHS
from regpress.notices.faults import Fault
from regpress.tables.base import DEFAULT_STARS
from regpress.tables.numbers import Notation
from regpress.tables.stars import Stars


def _number(value: Any) -> float:
    if isinstance(value, list) and len(value) == 1:
        return _number(value[0])
    if value is None or value != value:
        raise Fault("missing_value", "this value is missing or undefined; test it first with `is not none`")
    if not isinstance(value, int | float):
        cure = "pick one with [0], or summarise them with `| mean`" if isinstance(value, list) else "name a number"
        raise Fault(
            "number_needed",
            "a number is needed, not {value}; {cure}",
            value=described(value) if isinstance(value, str | list) else "this",
            cure=cure,
        )
    return float(value)


def checked_digits(digits: Any) -> int:
    if not isinstance(digits, int) or not 0 <= digits <= 15:
        raise Fault(
            "invalid_digits",
            "the number of digits must be a whole number from 0 to 15, not {digits}",
            digits=described(digits),
        )
    return digits


def num(value: Any, digits: int = 2, thousands: str = "", decimal: str = ".") -> str:
    return (
        Notation(checked_digits(digits), thousands=thousands, decimal=decimal).write(_number(value)).replace("-", "−")
    )


def signif(value: Any, digits: int = 3) -> str:
    rounded = float(f"{_number(value):.{max(checked_digits(digits), 1)}g}")
    return Notation(significant=digits).write(rounded).replace("-", "−")


def percent(value: Any, digits: int = 1) -> str:
    return num(100 * _number(value), digits) + "%"


def p_value(value: Any, digits: int = 3) -> str:
    """With its sign, as in `p {{ x | p_value }}`: "= 0.032" or "< 0.001"."""
    written = Notation(checked_digits(digits)).p_value(_number(value))
    return f"< {written[1:]}" if written.startswith("<") else f"= {written}"


def stars(value: Any, levels: Sequence[float] = DEFAULT_STARS) -> str:
    return Stars(levels).of(_number(value))


def long_date(value: Any, pattern: str = "") -> str:
    if not isinstance(value, date):
        raise Fault("date_needed", "a date is needed, not {value}", value=described(value))
    return value.strftime(pattern) if pattern else f"{value.day} {MONTHS[value.month - 1]} {value.year}"


def _present(values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise Fault("list_needed", "a column or a list is needed, not {values}", values=described(values))
    return [value for value in values if value is not None]


def _summary(compute: Callable[..., Any], least: int = 1) -> Callable[..., float | None]:
    def summarised(values: Any, *settings: Any) -> float | None:
        present = _present(values)
        if present:
            _number(present[0])
        return float(compute(np.array(present, dtype=float), *settings)) if len(present) >= least else None

    return summarised


def _passing_undefined(function: Callable[..., Any]) -> Callable[..., Any]:
    """An unknown name is reported once, where it is printed."""

    @wraps(function)
    def guarded(value: Any, *args: Any, **settings: Any) -> Any:
        return value if isinstance(value, jinja2.Undefined) else function(value, *args, **settings)

    return guarded


_FILTERS: dict[str, Callable[..., Any]] = {
    "num": num,
    "signif": signif,
    "percent": percent,
    "p_value": p_value,
    "stars": stars,
    "date": long_date,
    "mean": _summary(np.mean),
    "median": _summary(np.median),
    "sd": _summary(lambda values: values.std(ddof=1), least=2),
    "var": _summary(lambda values: values.var(ddof=1), least=2),
    "quantile": _summary(np.quantile),
    "sum": lambda values: sum(_present(values)),
    "min": lambda values: min(_present(values), default=None),
    "max": lambda values: max(_present(values), default=None),
    "missing": lambda values: sum(value is None for value in values),
    "distinct": lambda values: len(set(_present(values))),
    "exp": lambda value: math.exp(_number(value)),
    "log": lambda value: math.log(_number(value)),
    "sqrt": lambda value: math.sqrt(_number(value)),
}
FILTERS = {name: _passing_undefined(function) for name, function in _FILTERS.items()}
