"""Clock times and lengths of time as R code.

A length of time is a plain number in the script, equal to regpress's. It becomes seconds where it meets another time.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpress.expressions.calls import operands
from regpress.expressions.durations import (
    COMBINING,
    COMPARING,
    COUNT_OF_DAYS,
    DIVIDING,
    SPREADS,
    common_unit,
    converts_units,
    has_mixed_units,
    is_time,
    needs_unit,
)
from regpress.expressions.functions.dates import counted_in
from regpress.expressions.registry import FUNCTIONS, bind
from regpress.expressions.scope import match_column
from regpress.expressions.syntax import Call, Tree, call_to, spaced
from regpress.expressions.vector import SECONDS_A_DAY, SECONDS_IN, Vector
from regpress.r_export.base_translator import BaseTranslator
from regpress.r_export.periods import period_call, values_of
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.spec.params import is_parameter

_SECONDS_OF = dict(zip(("seconds", "minutes", "hours", "days", "weeks"), SECONDS_IN.values()))
_MAKERS_OF_TIMES = ("as.Date", "make_date", "as.POSIXct", "difftime", *_SECONDS_OF)


def time_call(call: Call, to_r: BaseTranslator) -> str | None:
    """Return the code for a call on times or periods that R would read differently, or None if the usual is right."""
    named = [to_r.constants[name] for name in call.names() if name in to_r.constants] + _columns_in(call, to_r)
    if any(value.notation for value in named) and (code := period_call(call, to_r)):
        return code
    makes_times = any(call_to(node, *_MAKERS_OF_TIMES) for node in call.walk())
    # A parameter may be a date.
    makes_times |= any(is_parameter(name, to_r.params) for name in call.names())
    if call.function not in FUNCTIONS or not (makes_times or any(map(is_time, named))):
        return None
    if call.function in _SECONDS_OF:
        return f"({_in_seconds(call, to_r)} / {SECONDS_A_DAY})"
    values = values_of(operands(call), to_r)
    times = [value for value in values if is_time(value)]
    if call.function in ("as.numeric", "as.double") and len(call.args) == 2:
        return _in_stated_unit(call, to_r)
    if any(value.kind == "date" for value in times):
        return _on_dates(call, values, to_r)
    return _on_lengths(call, times, to_r) if converts_units(times) or has_mixed_units(times) else None


def in_days(code: str) -> str:
    """Return code for dates or clock times as regpress counts them in a model. R would count a clock in seconds."""
    return f"as.numeric(as.POSIXct({code})) / {SECONDS_A_DAY}"


def _columns_in(call: Call, to_r: BaseTranslator) -> list[Vector]:
    names = filter(None, (match_column(name, to_r.frame.columns) for name in call.names()))
    return [to_r.frame.columns[name] for name in names]


def _enclosed(tree: Tree, to_r: BaseTranslator) -> str:
    is_operation = isinstance(tree, Call) and not tree.function[0].isalpha() and tree.function not in ("(", "[")
    return f"({to_r(tree)})" if is_operation else to_r(tree)


def _in_seconds(tree: Tree, to_r: BaseTranslator) -> str:
    """Return code for a length of time in seconds. Rounding removes the error that a fraction of a day has."""
    if stated := call_to(tree, *_SECONDS_OF):
        count = _enclosed(stated.args[0], to_r) if stated.args else "1"
        return count if stated.function == "seconds" else f"{_SECONDS_OF[stated.function]} * {count}"
    if bracket := call_to(tree, "("):
        return _in_seconds(bracket.args[0], to_r)
    difference = call_to(tree, "-")
    if difference and [value.kind for value in values_of(difference.args, to_r)] == ["date", "date"]:
        return f'as.numeric(difftime({", ".join(map(to_r, difference.args))}, units = "secs"))'
    (value,) = values_of([tree], to_r)
    if value.duration is None:
        return _enclosed(tree, to_r)
    return f"round({SECONDS_IN[value.duration.unit]} * {_enclosed(tree, to_r)}, 6)"


def _in_stated_unit(call: Call, to_r: BaseTranslator) -> str:
    """Return the code for a call such as as.numeric(x, units = "hours")."""
    arguments = dict(zip(bind(call.function, call.keywords), call.args))
    (units,) = values_of([arguments["units"]], to_r)
    units_a_week = counted_in(np.array([SECONDS_IN["weeks"] * 1000.0]), units).values.item()
    return f"({_in_seconds(arguments['x'], to_r)} / {round(SECONDS_IN['weeks'] / units_a_week)})"


def _on_lengths(call: Call, lengths: Sequence[Vector], to_r: BaseTranslator) -> str | None:
    function = call.function
    if function in COMPARING or (function in DIVIDING and len(lengths) == 2):
        seconds = [_in_seconds(argument, to_r) for argument in call.args]
        if function == "between":
            to_r.chunk.uses("dplyr")
            return f"between({', '.join(seconds)})"
        if function in COMPARING and function != "%in%":
            return spaced(function).join(seconds)
        code = spaced(function).join(f"({part})" for part in seconds)
        return f"({code} / {SECONDS_A_DAY})" if function == "%%" and converts_units(lengths) else code
    if function in COMBINING and has_mixed_units(lengths):
        return _in_one_unit(call, to_r)
    if function in COMBINING and any(value.duration and value.duration.unit != "days" for value in lengths):
        raise Unrepeatable(f"`{call.text}` combines lengths of time in different units")
    return None


def _in_one_unit(call: Call, to_r: BaseTranslator) -> str | None:
    """Return the code for a call that combines lengths in several units, or None if they are converted already."""
    values = values_of(operands(call), to_r)
    counts = [tree for tree, value in zip(operands(call), values) if value.duration]
    if all(tree.text in to_r.replacements for tree in counts):
        return None
    seconds = SECONDS_IN[common_unit(call.function, values)]
    converted = {tree.text: f"({_in_seconds(tree, to_r)} / {seconds})" for tree in counts}
    return replace(to_r, replacements={**to_r.replacements, **converted})(call)


def _on_dates(call: Call, values: Sequence[Vector], to_r: BaseTranslator) -> str | None:
    dates = [value for value in values if value.kind == "date"]
    has_clock = any(value.has_clock for value in dates)
    if call.function in SPREADS and call.args[0].text not in to_r.replacements:
        days = f"as.numeric({to_r(call.args[0])})" + (f" / {SECONDS_A_DAY}" if has_clock else "")
        return replace(to_r, replacements={**to_r.replacements, call.args[0].text: days})(call)
    if call.function == "poly" and has_clock and call.args[0].text not in to_r.replacements:
        days = in_days(to_r(call.args[0]))
        return replace(to_r, replacements={**to_r.replacements, call.args[0].text: days})(call)
    if call.function in ("cummin", "cummax") or (call.function == "seq" and any(map(needs_unit, values))):
        raise Unrepeatable(f"R does not compute `{call.text}` on times as regpress does")
    if call.function not in ("+", "-") or len(values) != 2:
        return None
    if len(dates) == 2:
        first, second = map(to_r, call.args)
        if has_clock or any((value.values % 1 > 0).any() for value in dates):
            return f'as.numeric(difftime({first}, {second}, units = "days"))'
        return f"as.numeric({first} - {second})"
    return _shifted(call, values, to_r)


def _shifted(call: Call, values: Sequence[Vector], to_r: BaseTranslator) -> str | None:
    """Return the code for a date or clock time plus or minus a length. R adds days to one and seconds to the other."""
    position = 0 if values[0].kind == "date" else 1
    start, amount = values[position], values[1 - position]
    has_fractions = bool((start.values % 1 > 0).any())
    if has_fractions and not start.has_clock:
        raise Unrepeatable(f"`{call.text}` moves a date that has a part of a day")
    if amount.duration is None or (amount.duration == COUNT_OF_DAYS and not start.has_clock):
        return None
    time = _enclosed(call.args[position], to_r)
    seconds = _in_seconds(call.args[1 - position], to_r)
    (result,) = values_of([call], to_r)
    if not result.has_clock:
        return f"{time} {call.function} {seconds} / {SECONDS_A_DAY}"
    # A column of midnights may have been read as dates.
    clock = time if has_fractions else f'as.POSIXct({time}, tz = "UTC")'
    return f"{clock} {call.function} {seconds}"
