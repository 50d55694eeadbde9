"""Filters for live numbers. Summaries leave out missing values."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import wraps
from typing import Any

import jinja2
import numpy as np

from regpress.document.bounded import Bounded, without_leading_zero
from regpress.document.names import LabelledValues, WithheldValues, described
from regpress.document.reported_tests import test_filter
from regpress.notices.faults import Fault
from regpress.notices.phrases import nearest, quoted
from regpress.registry import Registry, RegistryEntry, with_plugin_hint
from regpress.tables.base import DEFAULT_STARS
from regpress.tables.numbers import NumberStyle
from regpress.tables.stars import Stars
from regpress.text.catalogue import word
from regpress.text.number_formats import MINUS, NumberFormat, decimal_mark, format_named, thousands_mark, write_date

_MAX_DIGITS = 15
JINJA_FILTERS: dict[str, Callable[..., Any]] = dict(jinja2.Environment().filters)


def missing_value() -> Fault:
    wording = 'this value is missing or undefined; test it first, as in `x | num if x is not none else "n/a"`'
    return Fault("missing_value", wording)


def _number(value: Any) -> float:
    if isinstance(value, list) and len(value) == 1:
        return _number(value[0])
    if value is None or value != value:
        raise missing_value()
    if isinstance(value, list):
        raise Fault(
            "one_number_needed",
            "a number is needed, not {value}; pick one with [0], or summarise them with `| mean`",
            value=described(value),
        )
    if not isinstance(value, int | float):
        shown = described(value) if isinstance(value, str | date) else "this"
        raise Fault("number_needed", "a number is needed, not {value}; name a number", value=shown)
    return float(value)


def checked_digits(digits: Any) -> int:
    if not isinstance(digits, int) or not 0 <= digits <= _MAX_DIGITS:
        raise Fault(
            "invalid_digits",
            "the number of digits must be a whole number from 0 to {most}, not {digits}",
            most=_MAX_DIGITS,
            digits=described(digits),
        )
    return digits


def num(value: Any, digits: int = 2, thousands: str = "", decimal: str = "") -> str:
    decimal = decimal or decimal_mark()
    # `num(0, ",")` would be read as a fraction where the comma is the decimal mark.
    if thousands == decimal_mark() == decimal == ",":
        thousands = thousands_mark()
    notation = NumberStyle(checked_digits(digits), thousands=thousands, decimal=decimal)
    return notation.write(_number(value)).replace("-", MINUS)


def signif(value: Any, digits: int = 3) -> str:
    significant = max(checked_digits(digits), 1)
    rounded = float(f"{_number(value):.{significant}g}")
    return NumberStyle(significant=digits, decimal=decimal_mark()).write(rounded).replace("-", MINUS)


def percent(value: Any, digits: int = 1) -> str:
    return word("numbers.percent", number=num(100 * _number(value), digits))


def _in_format(form: NumberFormat, value: Any, digits: int | None) -> str:
    return form.write(_number(value), None if digits is None else checked_digits(digits))


def change(value: Any, digits: int = 1) -> str:
    return _in_format(NumberFormat("change"), value, digits)


def thousands(value: Any, digits: int | None = None) -> str:
    return _in_format(NumberFormat("thousands"), value, digits)


def currency(value: Any, symbol: str | int = "$", digits: int | None = None) -> str:
    """Format an amount of money. `currency(0)` is short for `currency("$", 0)`."""
    if isinstance(symbol, int):
        return currency(value, "$", symbol)
    form = format_named(str(symbol))
    if form.kind != "currency":
        raise Fault("not_a_currency", '{symbol:quoted} is no currency; give one such as "€" or "CHF"', symbol=symbol)
    return _in_format(form, value, digits)


def compact(value: Any, symbol: str | int = "", digits: int | None = None) -> str:
    """Format a large number as 20T, or with a currency as $1.2M. `compact(2)` is short for `compact("", 2)`."""
    if isinstance(symbol, int):
        return compact(value, "", symbol)
    return _in_format(format_named(f"compact {symbol}".strip()), value, digits)


def p_value(value: Any, digits: int = 3) -> str:
    """Format a p-value with its sign, as in `p {{ x | p_value }}`: "= 0.032" or "< 0.001"."""
    written = NumberStyle(checked_digits(digits), decimal=decimal_mark()).p_value(_number(value))
    return f"< {written[1:]}" if written.startswith("<") else f"= {written}"


def bounded(value: Any) -> Bounded:
    """Mark a number, such as a correlation, as one that cannot pass 1."""
    number = _number(value)
    # The margin is for rounding error in a perfect correlation.
    if abs(number) > 1 + 1e-9:
        raise Fault(
            "not_bounded",
            "`bounded` is for a number that cannot pass 1, and this is {value}; remove the filter",
            value=described(number),
        )
    return Bounded(number)


def stars(value: Any, levels: Sequence[float] = DEFAULT_STARS) -> str:
    return Stars(levels).of(_number(value))


def long_date(value: Any, pattern: str = "") -> str:
    if not isinstance(value, date):
        raise Fault("date_needed", "a date is needed, not {value}", value=described(value))
    return write_date(value, pattern)


def _present(values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise Fault("list_needed", "a column or a list is needed, not {values}", values=described(values))
    return [value for value in values if value is not None]


def _quantities(values: Any) -> list[Any]:
    return _present(values.quantities() if isinstance(values, LabelledValues | WithheldValues) else values)


def _summary(compute: Callable[..., Any], least: int = 1) -> Callable[..., float | None]:
    """Return a filter that gives None for fewer than `least` values."""

    def summarised(values: Any, *settings: Any) -> float | None:
        present = _quantities(values)
        if present:
            _number(present[0])
        if len(present) < least:
            return None
        return float(compute(np.array(present, dtype=float), *settings))

    return summarised


def _dropping_bounded_zero(write: Callable[..., str]) -> Callable[..., str]:
    """Wrap a filter so that it writes a bounded number without its leading zero."""

    @wraps(write)
    def written(value: Any, *args: Any, **settings: Any) -> str:
        text = write(value, *args, **settings)
        number = value[0] if isinstance(value, list) else value
        return without_leading_zero(text) if write is p_value or isinstance(number, Bounded) else text

    return written


def _passing_undefined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a filter to pass an unknown name through, so that it is reported once, where it is printed."""

    @wraps(function)
    def guarded(value: Any, *args: Any, **settings: Any) -> Any:
        return value if isinstance(value, jinja2.Undefined) else function(value, *args, **settings)

    return guarded


_FILTERS: dict[str, Callable[..., Any]] = {
    "num": num,
    "signif": signif,
    "percent": percent,
    "change": change,
    "thousands": thousands,
    "currency": currency,
    "compact": compact,
    "p_value": p_value,
    "test": test_filter(num, p_value),
    "bounded": bounded,
    "stars": stars,
    "date": long_date,
    "mean": _summary(np.mean),
    "median": _summary(np.median),
    "sd": _summary(lambda values: values.std(ddof=1), least=2),
    "var": _summary(lambda values: values.var(ddof=1), least=2),
    "quantile": _summary(np.quantile),
    "sum": lambda values: sum(_quantities(values)),
    "min": lambda values: min(_quantities(values), default=None),
    "max": lambda values: max(_quantities(values), default=None),
    "missing": lambda values: sum(value is None for value in values),
    "distinct": lambda values: len(set(_present(values))),
    "exp": lambda value: math.exp(_number(value)),
    "log": lambda value: math.log(_number(value)),
    "sqrt": lambda value: math.sqrt(_number(value)),
}
FILTERS: Registry[RegistryEntry[Callable[..., Any]]] = Registry(
    "filter",
    {name: RegistryEntry(_passing_undefined(function)) for name, function in _FILTERS.items()},
    takes_plugins=True,
)
# These replace their namesakes under `style: apa`.
APA_FILTERS = {write.__name__: _passing_undefined(_dropping_bounded_zero(write)) for write in (num, signif, p_value)}
APA_FILTERS["test"] = _passing_undefined(test_filter(APA_FILTERS["num"], APA_FILTERS["p_value"]))


class Filters(dict[str, Callable[..., Any]]):
    """The filters of a Jinja2 environment, with those of plug-ins looked up when a template names them."""

    def __init__(self, *, is_apa: bool) -> None:
        built_in = {name: entry.load() for name, entry in FILTERS.built_in().items()}
        super().__init__(JINJA_FILTERS | built_in | (APA_FILTERS if is_apa else {}))

    def __missing__(self, name: str) -> Callable[..., Any]:
        if entry := FILTERS.find(name):
            return entry.load()
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self or FILTERS.find(name) else default


def unknown_filter(error: Exception) -> str | None:
    """Return a message with a cure if this is Jinja2's error for an unknown filter, or else None."""
    if not (found := re.match(r"No filter named '([^']*)'", str(error))):
        return None
    close = nearest(found[1], [*FILTERS, *JINJA_FILTERS])
    cure = f"did you mean {quoted(close)}?" if close else "the manual's page on documents lists the filters"
    return f"{found[0]}; {with_plugin_hint(cure)}"
