"""Clock times and lengths of time in calls. Neither may meet a bare number, which would not say its unit.

R counts a time in seconds, a date in days, and a difference of two times in whichever unit suits its size.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from regpress.expressions.syntax import Call
from regpress.expressions.vector import SECONDS_A_DAY, SECONDS_IN, Duration, Floats, Vector, milliseconds
from regpress.notices.faults import Fault

DIFFERENCE = Duration("days", "difference")
STATED = Duration("days", "stated")
COUNT_OF_DAYS = Duration("days", "count")
_MICROSECONDS_A_DAY = SECONDS_A_DAY * 1e6

COMPARING = ("==", "!=", "<", "<=", ">", ">=", "%in%", "between")
DIVIDING = ("/", "%/%", "%%")
# These bring values together on one scale, and give one on that scale.
COMBINING = (
    "+", "-", "c", "min", "max", "pmin", "pmax", "coalesce", "na_if", "ifelse", "if_else", "case_when", "lag", "lead",
    "seq",
)  # fmt: skip
# The arguments of those functions that are not on the scale.
_SETTINGS = ("test", "n", "na_rm", "length_out")
SPREADS = ("diff", "sd", "IQR")
# These give a value in the unit of their first argument.
_KEEPING = (
    "(", "I", "[", "abs", "sum", "mean", "weighted.mean", "median", "quantile", "range", "first", "last", "cumsum",
    "cummin", "cummax", "rep", "rev", "sort", "unique", *SPREADS,
)  # fmt: skip
# The unit makes no difference to these.
_INDIFFERENT = (
    "is.na", "is.finite", "sign", "length", "n_distinct", "seq_along", "rank", "min_rank", "row_number", "ntile",
    "desc", "which.min", "which.max", "cor", "scale", "poly", "ns", "bs", "Surv",
)  # fmt: skip
_CONVERSIONS = ("as.numeric", "as.double")
# These would count a clock time in days, where R counts seconds or stops.
_ARITHMETIC = ("*", "^", *DIVIDING, *_CONVERSIONS, "as.integer", "round", "floor", "ceiling", "trunc")


def is_time(x: Vector) -> bool:
    """Return whether it is dates, clock times or lengths of time."""
    return x.kind == "date" or x.duration is not None


def needs_unit(x: Vector) -> bool:
    """Return whether a bare number beside it is refused."""
    return bool(x.has_clock) or x.duration in (DIFFERENCE, STATED)


def microseconds(x: Vector) -> Floats:
    """Return lengths of time as whole microseconds, without the rounding error that a fraction of a day has."""
    assert x.duration is not None
    return np.rint(x.values * (SECONDS_IN[x.duration.unit] * 1e6))


def in_days(x: Vector) -> Floats:
    """Return the values, in days if they are lengths of time."""
    return microseconds(x) / _MICROSECONDS_A_DAY if x.duration and x.duration.unit != "days" else x.values


def shared_duration(vectors: Sequence[Vector]) -> Duration | None:
    """Return the unit of these values once they are combined, if they have one.

    A count keeps its unit only while it meets no other kind of number, which could make it a price or a rate.
    """
    durations = {x.duration for x in vectors if not x.missing.all()} or {x.duration for x in vectors if x.duration}
    for duration in (DIFFERENCE, STATED):
        if duration in durations:
            return duration
    return durations.pop() if len(durations) == 1 else None


def positions_on_scale(function: str, parameters: Sequence[str]) -> list[int]:
    """Return the positions of a call's operands that are measured against each other.

    `parameters` names each, or is '' by position.
    """
    if function == "case_when":
        return list(range(1, len(parameters), 2))
    if function in _KEEPING:
        return [parameters.index("x")]
    return [position for position, parameter in enumerate(parameters) if parameter not in _SETTINGS]


def converts_units(scaled: Sequence[Vector]) -> bool:
    """Return whether the lengths of time among these operands are brought to one unit.

    Counts alone are ordinary numbers.
    """
    return any(needs_unit(x) or x.kind == "date" for x in scaled)


def has_mixed_units(vectors: Sequence[Vector]) -> bool:
    """Return whether these are counts in several units, and no other length of time or date settles the unit."""
    return len({x.duration for x in vectors if x.duration}) > 1 and not converts_units(vectors)


def common_unit(function: str, scaled: Sequence[Vector]) -> str:
    """Return the unit in which R combines counts in several units."""
    first = scaled[0].duration
    return first.unit if first and function in ("pmin", "pmax") else "secs"


def in_one_unit(vectors: Sequence[Vector], unit: str) -> list[Vector]:
    """Return the vectors, with each length of time as a count of this unit."""
    count = Duration(unit, "count")
    return [
        replace(x, values=microseconds(x) / (SECONDS_IN[unit] * 1e6), duration=count) if x.duration else x
        for x in vectors
    ]


def run_on_times(
    call: Call, parameters: Sequence[str], args: Sequence[Vector], run: Callable[[list[Vector]], Vector]
) -> Vector:
    """Run a call that has a date or a length of time among its operands, and return the result with its unit."""
    function = call.function
    positions = positions_on_scale(function, parameters)
    scaled = [args[position] for position in positions]
    if function in _CONVERSIONS and "units" in parameters:
        return run(list(args))
    if function in (*COMPARING, *DIVIDING, *COMBINING) and has_mixed_units(scaled):
        args = in_one_unit(args, common_unit(function, scaled))
        scaled = [args[position] for position in positions]
    if any(map(needs_unit, scaled)):
        _check_units(call, scaled)
    plain = [replace(x, duration=None) if x.duration else x for x in args]
    is_ratio = function in DIVIDING and all(x.duration for x in scaled)
    for position in positions if converts_units(scaled) else ():
        if args[position].duration:
            convert = microseconds if is_ratio or function in COMPARING else in_days
            plain[position] = replace(plain[position], values=convert(args[position]))
    result = run(plain)
    if dates := [x for x in scaled if x.kind == "date"]:
        return _made_from_dates(function, result, dates, has_lengths=any(x.duration for x in scaled))
    duration = shared_duration(scaled)
    is_strict = duration in (DIFFERENCE, STATED)
    if function == "%%" and is_strict:
        return replace(result, values=result.values / _MICROSECONDS_A_DAY, duration=duration)
    is_multiple = is_strict and function in ("*", "/") and not is_ratio
    keeps_unit = result.kind == "number" and (is_multiple or function in (*COMBINING, *_KEEPING))
    return replace(result, duration=duration) if keeps_unit else result


def _made_from_dates(function: str, result: Vector, dates: Sequence[Vector], *, has_lengths: bool) -> Vector:
    """Mark the result as a length of time if it is a distance between dates, or as clock times if it came from some."""
    has_clock = any(x.has_clock for x in dates)
    if function in SPREADS or (function == "-" and len(dates) == 2):
        return replace(result, duration=DIFFERENCE if has_clock else COUNT_OF_DAYS)
    if result.kind != "date" or function in ("as.Date", "as.POSIXct"):
        return result
    if not has_lengths:
        return replace(result, has_clock=has_clock)
    # Equal times must be equal numbers, for joins and groups.
    return Vector(milliseconds(result.values) / (SECONDS_A_DAY * 1000), "date", has_clock=has_clock or None)


def _is_bare(x: Vector) -> bool:
    """Return whether this is a number without a unit. A single zero is not, since it is the same in every unit."""
    is_zero = x.values.size == 1 and x.values.item() == 0
    return x.kind in ("number", "logical") and x.duration is None and not is_zero and not x.missing.all()


def _check_units(call: Call, scaled: Sequence[Vector]) -> None:
    """Refuse a call that would take a clock time or a length of time for a number of days."""
    function = call.function
    lengths = [x for x in scaled if x.duration]
    has_dates = any(x.kind == "date" for x in scaled)
    is_shift = function in ("+", "seq") or (function == "-" and not scaled[0].duration)
    if has_dates and function in _ARITHMETIC:
        raise Fault(
            "clock_time_as_number",
            "{call:quoted} takes a clock time for a number; count from a start in a unit, as in "
            'difftime(t, "2020-01-01", units = "hours"), or take a part of it with hour() or floor_date()',
            call=call.text,
        )
    if has_dates and lengths and not is_shift and function in (*COMPARING, *COMBINING):
        raise Fault(
            "time_against_duration",
            "{call:quoted} mixes a time with a length of time; subtract the start from the time first",
            call=call.text,
        )
    is_multiple = function == "*" or (function == "/" and bool(scaled[0].duration))
    if is_multiple and [x.duration for x in lengths] == [STATED]:
        return
    if function in (*COMPARING, *COMBINING):
        if any(_is_bare(x) or (lengths and x.is_categorical) for x in scaled):
            raise _bare_number(call, is_time_of_day=has_dates and not is_shift)
    elif lengths and function not in (*_KEEPING, *_INDIFFERENT) and not (function in DIVIDING and len(lengths) == 2):
        raise Fault(
            "duration_as_number",
            "{call:quoted} takes a length of time for a number, and does not say in which unit; divide it by one, "
            'as in (end - start) / minutes(1), or write difftime(end, start, units = "mins")',
            call=call.text,
        )


def _bare_number(call: Call, *, is_time_of_day: bool) -> Fault:
    if is_time_of_day:
        return Fault(
            "clock_time_beside_number",
            '{call:quoted} has a bare number beside a clock time; write a time in quotes, as "2020-01-31 09:00", '
            'take a part of the time with hour() or year(), or count with difftime(end, start, units = "mins")',
            call=call.text,
        )
    return Fault(
        "number_without_unit",
        "{call:quoted} does not say the unit of its number; put the number in seconds(), minutes(), hours(), days() "
        'or weeks(), or count in a unit with difftime(end, start, units = "mins")',
        call=call.text,
    )
