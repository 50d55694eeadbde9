"""Where an axis of numbers or dates has its ticks, and what they say."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
from matplotlib import ticker

from regpress.expressions.notations import MONTHS_IN
from regpress.expressions.periods import first_days, ticks_holding
from regpress.expressions.vector import Floats, days_of, moment
from regpress.figures.lettering import escaped, lettering
from regpress.figures.scales import MIN_COMPACT, Scale, are_short_when_compact, fewest_decimals, written
from regpress.text.catalogue import word
from regpress.text.number_formats import NumberFormat, write_date, write_number

# Below this, thousands are not marked, so that years stay years.
_MIN_GROUPED = 10_000
_PLAIN_RANGE = (1e-5, 1e15)
_MINUTE = 1 / 1440
_DAYS_IN_MONTH = 30.4375
_CLOCK_STEPS = tuple(minutes * _MINUTE for minutes in (1, 5, 15, 30, 60, 180, 360, 720))
_DAY_STEPS = (1, 2, 7, 14)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 24_000)
_CALENDAR = (days_of(date(1, 1, 2)), days_of(date(9999, 12, 30)))


class Ticks(NamedTuple):
    places: Floats
    labels: list[str]


def ticks_for(scale: Scale, view: tuple[float, float], data: Floats, most: int, *, is_cramped: bool = False) -> Ticks:
    """Return about `most` ticks within the view. `data` holds the positions of what is drawn.

    Numbers are compact from a million, or on a cramped axis from ten thousand.
    """
    compact_from = _MIN_GROUPED if is_cramped else MIN_COMPACT
    low, high = sorted(view)
    if scale.axis.breaks is not None:
        places = scale.break_places()
    elif scale.notation and scale.notation.unit != "day":
        places = _period_places(low, high, scale, most)
    elif scale.axis.marks_each_value and len(np.unique(data.round())) <= 1.8 * most and _are_periods(data):
        places = np.unique(data.round())
    elif scale.kind == "dates":
        places = _date_places(max(low, _CALENDAR[0]), min(high, _CALENDAR[1]), data, most)
    elif scale.is_log and high > 6 * low:
        places = _log_places(low, high, most)
    else:
        is_whole = bool(len(data)) and bool((data[:10_000] % 1 == 0).all())
        least = 3 if most > 3 and not is_whole else 2
        locator = ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=is_whole, min_n_ticks=least)
        places = np.asarray(locator.tick_values(low, high))
        if scale.is_log and low <= 1 <= high and not np.isclose(places, 1).any():
            # Ratios are read against 1.
            places = _log_places(low, high, most)
    slack = 1e-9 * (high - low)
    places = places[(places >= low - slack) & (places <= high + slack)]
    if scale.notation and not scale.axis.format:
        labels = [lettering(scale.period_label(place)) for place in places]
    elif scale.kind == "dates":
        labels = _date_labels(places, scale)
    elif scale.is_log:
        largest = places.max(initial=0)
        labels = [_number_labels(np.array([place]), scale, largest, compact_from)[0] for place in places]
    else:
        labels = _number_labels(places, scale, np.abs(places).max(initial=0), compact_from)
    return Ticks(places, labels)


def _are_periods(data: Floats) -> bool:
    """Return whether the positions are whole numbers, allowing for series that were dodged."""
    return len(np.unique(data.round())) > 1 and bool((np.abs(data - data.round()) < 0.31).all())


def _log_places(low: float, high: float, most: int) -> Floats:
    powers = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    decades = math.log10(high) - math.log10(low)
    for multiples in ((1, 2, 5), (1, 3)):
        if len(multiples) * decades <= most or decades < 1:
            return np.outer(10.0**powers, multiples).ravel()
    return 10.0 ** powers[powers % math.ceil(decades / most) == 0]


def _number_labels(places: Floats, scale: Scale, largest: float, compact_from: float) -> list[str]:
    named = scale.axis.format
    is_large = compact_from <= largest < _PLAIN_RANGE[1] and (named is None or named.kind == "currency")
    if is_large and are_short_when_compact(places):
        named = replace(named or NumberFormat("thousands"), is_compact=True)
    if named:
        return [escaped(label) for label in written(places, named)]
    size = np.abs(places).max(initial=0)
    if size and not _PLAIN_RANGE[0] <= size < _PLAIN_RANGE[1]:
        return _with_power_of_ten(places, math.floor(math.log10(size) + 1e-9))
    decimals = fewest_decimals(places)
    return [write_number(place, decimals, grouped=largest >= _MIN_GROUPED) for place in places]


def _with_power_of_ten(places: Floats, power: int) -> list[str]:
    multiples = places / 10.0**power
    decimals = fewest_decimals(multiples)
    return [
        rf"{write_number(multiple, decimals)}$\times 10^{{{power}}}$" if abs(multiple) > 1e-9 else "0"
        for multiple in multiples
    ]


def _date_places(low: float, high: float, data: Floats, most: int) -> Floats:
    has_clock = bool((data[:10_000] % 1 != 0).any())
    first_day = math.floor(data.min()) if len(data) else math.floor(low)
    for step in (*_CLOCK_STEPS, *_DAY_STEPS) if has_clock else _DAY_STEPS:
        if (high - low) / step <= most:
            # Counted from the first day drawn, so that weekly data have their ticks on their own weekday.
            counts = np.arange(math.floor((low - first_day) / step), math.ceil((high - first_day) / step) + 1)
            return first_day + counts * step
    months = next((step for step in _MONTH_STEPS if (high - low) / _DAYS_IN_MONTH / step <= most), _MONTH_STEPS[-1])
    return np.array(list(_month_starts(moment(low), moment(high), months)), dtype=float)


def _period_places(low: float, high: float, scale: Scale, most: int) -> Floats:
    """Return the first days of evenly spaced periods. Where the data have only every third month, so do the ticks."""
    assert scale.notation is not None
    unit = scale.notation.unit
    first, last = ticks_holding(np.array([low, high]), unit)
    spacing = int(np.gcd.reduce(np.diff(scale.periods).astype(int), initial=0)) or 1
    steps = [months // MONTHS_IN[unit] for months in _MONTH_STEPS if months % (spacing * MONTHS_IN[unit]) == 0]
    step = next((step for step in (spacing, *steps) if (last - first) / step <= most), None)
    step = step or spacing * math.ceil((last - first) / spacing / most)
    phase = scale.periods[0] % spacing if len(scale.periods) else 0
    return first_days(np.arange(first // step * step + phase, last + 1, step), unit)


def _month_starts(first: date, last: date, step: int) -> Iterator[float]:
    for count in range(12 * first.year, 12 * last.year + last.month):
        if count % step == 0:
            yield days_of(date(count // 12, count % 12 + 1, 1))


def _date_patterns(places: Floats, scale: Scale) -> tuple[str, str]:
    """Return the date pattern of every tick, and a second pattern that gives the context, such as the year.

    The context is added to the first tick and wherever it changes.
    """
    if scale.axis.format:
        pattern = scale.axis.format.pattern or word("numbers.long_date")
        return pattern, "" if scale.axis.format.has_year else "%Y"
    if (np.abs(places - places.round()) > _MINUTE / 2).any():
        return "%H:%M", word("numbers.short_date")
    days = [moment(round(place)) for place in places]
    if any(day.day != 1 for day in days):
        return word("numbers.day_and_month"), "%Y"
    if any(day.month != 1 for day in days):
        return "%b", "%Y"
    return ("%Y", "") if len(days) > 1 else (word("numbers.day_and_month"), "%Y")


def _date_labels(places: Floats, scale: Scale) -> list[str]:
    pattern, context_pattern = _date_patterns(places, scale)
    labels = []
    last_context = ""
    for day in map(moment, places):
        label = write_date(day, pattern)
        context = write_date(day, context_pattern) if context_pattern else ""
        if context != last_context:
            label += ("\n" if scale.side == "x" else " ") + context
        last_context = context
        labels.append(escaped(label))
    return labels
