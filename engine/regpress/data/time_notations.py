"""Reads a column of times as counts on an even scale: plain numbers, dates, or periods such as 202003 and 2020Q1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from regpress.expressions.notations import FIRST_YEAR, LAST_YEAR, notation_of, read_period
from regpress.expressions.periods import as_periods, ticks_of, written_periods
from regpress.expressions.vector import Floats, Vector, number, number_spelled
from regpress.notices.faults import Fault

Tick = Literal["number", "quarter", "month", "day"]


@dataclass(frozen=True)
class Timeline:
    """A column of times as `ticks` on an even scale, and the way to `write` other ticks as that column would.

    Days count from 1970, and quarters and months from the year 0.
    """

    ticks: Floats
    tick: Tick
    write: Callable[[Floats], Vector]


def read_timeline(time: Vector, *, numbers_are_plain: bool) -> Timeline:
    """Return a column of times as a timeline.

    With `numbers_are_plain`, 202003 is a count like any other and not March 2020.
    """
    time = time.trusted().as_codes()
    if time.kind == "date":
        return Timeline(time.values, "day", time.with_values)
    if not time.is_categorical:
        time = Vector(time.values) if numbers_are_plain or not time.notation else time
    elif all(level.isdecimal() for level in time.used_levels()):
        time = number(list(map(number_spelled, time.levels))).take_or_missing(time.codes)
    if time.is_categorical or not numbers_are_plain:
        time = as_periods(time)
    if time.notation is None:
        if time.is_categorical:
            raise _not_a_period(time.used_levels())
        return Timeline(time.values, "number", number)
    unit = time.notation.unit
    tick: Tick = "number" if unit in ("year", "split year") else unit
    return Timeline(ticks_of(time, unit), tick, partial(written_periods, notation=time.notation))


def are_years_with_parts(values: Floats, base: int, parts: int) -> bool:
    """Return whether each value is year × `base` + a part from 1 to `parts`, as 202003 is."""
    known = values[np.isfinite(values)]
    if not len(known) or known.min() < FIRST_YEAR * base or known.max() > LAST_YEAR * base:
        return False
    part = known % base
    return bool(((part >= 1) & (part <= parts) & (part % 1 == 0)).all())


def _not_a_period(words: list[str]) -> Fault:
    """Return the fault for text that is not all periods of one length."""
    odd = next((word for word in words if read_period(word) is None), None)
    odd = odd or next((word for word in words if notation_of([words[0], word]) is None), words[0])
    return Fault(
        "not_a_period",
        "{name:quoted} is not a period, or not written as the others are; use numbers, dates, "
        "or text such as 2020Q1, 2020-03 or 2019/20",
        name=odd,
    )
