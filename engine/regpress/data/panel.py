"""Units and periods: which row comes before which."""

import re
from collections.abc import Mapping

import numpy as np

from regpress.expressions.functions.dates import month_starts, months_since_1970
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints, Vector
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.spec.parts import Many, Part, Word, key

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7}
_PERIOD_NAME = re.compile(r"(\d{4})[-: /]?(?:[Qq]([1-4])|[Mm]?(0?[1-9]|1[0-2]))")


class Panel(Part):
    """Which columns identify the unit and the period."""

    unit: Many[Word] = key((), "The column that identifies a unit. Leave it out for one time series.")
    time: Word = key(..., "The column of periods: numbers, dates, or text such as 2020Q1 or 2020-03.")
    every: Word | None = key(None, "A period's length: a number, hour, day, weekday, week, month, quarter or year.")

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.unit, self.time)


def _named_periods(time: Vector) -> Floats:
    periods = dict.fromkeys(time.levels, np.nan)
    for level in time.used_levels():
        if level.isdecimal():
            periods[level] = int(level)
        elif match := _PERIOD_NAME.fullmatch(level):
            periods[level] = int(match[1]) * 4 + int(match[2]) if match[2] else int(match[1]) * 12 + int(match[3])
        else:
            raise Fault(
                "not_a_period",
                "{level:quoted} is not a period; use numbers, dates, or text such as 2020Q1 or 2020-03",
                level=level,
            )
    return np.array([*periods.values(), np.nan])[time.codes]


def _common_step(periods: Floats) -> int:
    return int(np.gcd.reduce(np.diff(np.unique(periods[np.isfinite(periods)])).astype(np.int64), initial=0)) or 1


def _dated_periods(days: Floats, every: str | None) -> Floats:
    months = months_since_1970(days)
    if every in _MONTHS_IN:
        return months // _MONTHS_IN[every]
    if every == "weekday":
        weeks, weekday = np.divmod(days + 3, 7)
        return weeks * 5 + np.where(weekday < 5, weekday, 4.5)
    if every is not None:
        return days / (_DAYS_IN.get(every) or _length(every))
    known = np.isfinite(days)
    same_day = len(np.unique((days - month_starts(months))[known])) == 1
    if same_day or (month_starts(months + 1) == days + 1)[known].all():
        return months / _common_step(months)
    return days / (7 if _common_step(days) % 7 == 0 else 1)


def _length(every: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", every) or float(every) == 0:
        units = listed([*_DAYS_IN, "weekday", *_MONTHS_IN], last="or")
        raise Fault(
            "invalid_every",
            "`every` cannot be {every:quoted} here; give a number above 0 or, for dates, {units}",
            every=every,
            units=units,
            at=every,
        )
    return float(every)


class PanelIndex:
    """Each row's unit and whole-numbered period; the period is -1 where the unit or the time is missing."""

    def __init__(self, panel: Panel, columns: Mapping[str, Vector]) -> None:
        time, units = columns[panel.time].trusted(), [columns[name] for name in panel.unit]
        if time.kind == "date":
            periods = _dated_periods(time.values, panel.every)
        elif time.is_categorical:
            periods = _named_periods(time)
        else:
            periods = time.values / _length(panel.every or "1")
        self.known = np.isfinite(periods) & ~np.any([unit.missing for unit in units], axis=0)
        periods = np.where(self.known, periods - periods[self.known].min(initial=np.inf), -1)
        if (off := (np.abs(periods - np.rint(periods)) > 1e-6) | (periods > 1e11)).any():
            raise Fault(
                "between_periods",
                "{time} {other_time} falls between periods; give their length as `every`",
                time=panel.time,
                other_time=time.take(off).texts()[0],
            )
        self.panel, self.periods = panel, np.rint(periods).astype(np.intp)
        self.units = Groups.by(units) if units else Groups.single(len(time))
        self.span = int(self.periods.max(initial=0)) + 1
        self.keys = np.where(self.known, self.units.codes * self.span + self.periods, -1)
        self.order = np.argsort(self.keys, kind="stable")
        self.ordered = self.keys[self.order]
        if len(repeats := self.order[1:][(np.diff(self.ordered) == 0) & (self.ordered[1:] >= 0)]):
            cell = ", ".join(f"{name} {columns[name].take(repeats[:1]).texts()[0]}" for name in panel.columns)
            raise Fault(
                "repeated_panel_row",
                "the panel has a repeated row for {cell}; name its `unit`, or use `distinct` or `summarize`",
                cell=cell,
            )

    def check_spacing(self) -> None:
        if self.panel.every is None and (step := _common_step(self.periods[self.known] * 1.0)) > 1:
            raise Fault(
                "periods_apart",
                "the periods of {time} are {step} apart; say so in the panel with `every: {step}`",
                time=self.panel.time,
                step=step,
            )

    def earlier(self, periods: int) -> Ints:
        """For each row, the row of its unit so many periods before, or -1."""
        self.check_spacing()
        wanted = self.keys - periods
        position = np.minimum(np.searchsorted(self.ordered, wanted), len(wanted) - 1)
        inside = self.known & (self.periods >= periods) & (self.periods - periods < self.span)
        return np.where(inside & (self.ordered[position] == wanted), self.order[position], -1)

    def summary(self) -> str:
        units, periods = len(np.unique(self.units.codes[self.known])), len(np.unique(self.periods[self.known]))
        absent = units * periods - int(self.known.sum())
        balance = f"unbalanced ({absent:,} unit-periods absent)" if absent else "balanced"
        if not self.panel.unit:
            return f"Time series: {periods:,} periods ({self.panel.time})"
        return (
            f"Panel: {units:,} units ({', '.join(self.panel.unit)}), {periods:,} periods ({self.panel.time}), {balance}"
        )
