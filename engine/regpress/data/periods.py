"""The length of a panel's period: given as `every`, or read from the times."""

import re
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regpress.data.time_notations import Timeline, are_years_with_parts
from regpress.expressions.times import month_starts, months_since_1970
from regpress.expressions.vector import Floats, Ints, Mask
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed

CONSECUTIVE = "consecutive"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN_A_MONTH = 365.25 / 12
# Last trading days, and fiscal quarters of 13 or 14 weeks, are within a week of whole months apart.
_DAYS_OFF_WHOLE_MONTHS = 7
# A period is not guessed if a smaller share of a unit's later rows would have a predecessor. Days are held to
# more, because irregular dates fall on adjacent days by chance.
_MIN_SHARE_ADJACENT = 1 / 3
_MIN_SHARE_OF_DAYS_ADJACENT = 1 / 2


class Period(Protocol):
    """A way to cut a `Timeline` into periods."""

    def index(self, ticks: Floats) -> Floats:
        """Return each time's period. Adjacent periods differ by 1."""

    def after(self, tick: float, steps: Floats) -> Floats:
        """Return the times that are so many periods later."""


@dataclass(frozen=True)
class TickPeriod:
    """A fixed number of ticks. With `is_span`, any time within a period belongs to it, as any month of a year does."""

    length: float
    is_span: bool = False

    def index(self, ticks: Floats) -> Floats:
        return ticks // self.length if self.is_span else ticks / self.length

    def after(self, tick: float, steps: Floats) -> Floats:
        return tick + steps * self.length


@dataclass(frozen=True)
class Weeks:
    """Weeks centred on a weekday (0 is Monday), so that a date which a holiday moved stays in its week."""

    centre: int

    def index(self, ticks: Floats) -> Floats:
        return (np.floor(ticks) + 6 - self.centre) // 7

    def after(self, tick: float, steps: Floats) -> Floats:
        return tick + steps * 7


@dataclass(frozen=True)
class WeeksOfTheYear:
    """Stata's weeks: 52 in a year, from 1 January, with the spare days in the last."""

    def index(self, ticks: Floats) -> Floats:
        years = months_since_1970(ticks) // 12
        return years * 52 + (ticks - month_starts(years * 12)) / 7

    def after(self, tick: float, steps: Floats) -> Floats:
        years, weeks = np.divmod(self.index(np.array([tick])) + steps, 52)
        return month_starts(years * 12) + weeks * 7


@dataclass(frozen=True)
class WorkingDays:
    """Monday to Friday. A day of the weekend falls between periods."""

    def index(self, ticks: Floats) -> Floats:
        weeks, weekday = np.divmod(np.floor(ticks) + 3, 7)
        return weeks * 5 + np.where(weekday < 5, weekday, 4.5)

    def after(self, tick: float, steps: Floats) -> Floats:
        weeks, weekday = np.divmod(self.index(np.array([tick])) + steps, 5)
        return weeks * 7 + weekday - 3 + tick % 1


@dataclass(frozen=True)
class Months:
    """Calendar months. The first `spill` days of a month count to the one before, as a fiscal 2 January does."""

    length: int
    spill: int
    at_month_end: bool

    def index(self, ticks: Floats) -> Floats:
        return months_since_1970(ticks - self.spill) // self.length

    def after(self, tick: float, steps: Floats) -> Floats:
        month = months_since_1970(np.array([tick]))
        months = month + steps * self.length
        last_days = month_starts(months + 1) - 1 + tick % 1
        if self.at_month_end:
            return last_days
        return np.minimum(month_starts(months) + tick - month_starts(month), last_days)


@dataclass(frozen=True)
class TimePairs:
    """The `ticks` of a timeline's distinct times, and each pair of them that follow one another within a unit."""

    ticks: Floats
    earlier: Ints
    later: Ints

    def gaps(self, values: Floats) -> Floats:
        """Return the change over each pair, for values that go with `ticks`."""
        return values[self.later] - values[self.earlier]


def stated_period(every: str, timeline: Timeline, times: TimePairs) -> Period:
    named = named_periods(timeline, times)
    if every in named:
        return named[every]
    if not re.fullmatch(r"\d*\.?\d+", every) or float(every) == 0:
        raise Fault(
            "invalid_every",
            "`every` cannot be {every:quoted} for these times; give a number above 0, {choices}",
            every=every,
            choices=listed([*named, CONSECUTIVE], last="or"),
            at=every,
        )
    return TickPeriod(float(every))


def named_periods(timeline: Timeline, times: TimePairs) -> dict[str, Period]:
    """Return the words that `every` takes for these times."""
    if timeline.tick == "number":
        return {"year": TickPeriod(1)}
    if timeline.tick == "quarter":
        return {"quarter": TickPeriod(1), "year": TickPeriod(4, is_span=True)}
    if timeline.tick == "month":
        return {name: TickPeriod(months, is_span=True) for name, months in _MONTHS_IN.items()}
    spill = _spill(times) or 0
    at_month_end = _are_month_ends(times.ticks)
    return {
        "hour": TickPeriod(1 / 24),
        "day": TickPeriod(1, is_span=True),
        "weekday": WorkingDays(),
        "week": _weeks(times.ticks),
        **{name: Months(months, spill, at_month_end) for name, months in _MONTHS_IN.items()},
    }


def infer_period(timeline: Timeline, times: TimePairs) -> Period | None:
    """Return the period that is clear from the times, or None if there is none."""
    if timeline.tick == "day":
        return _infer_months(times) or _infer_weeks(times) or _infer_days(times)
    if timeline.tick == "number":
        # Weeks written as 202052 and 202101 are adjacent, or not, by a calendar that the numbers do not tell.
        if are_years_with_parts(times.ticks, base=100, parts=53) and np.ptp(times.ticks // 100) > 0:
            return None
        return _if_it_fits(TickPeriod(1), times)
    step = common_step(times.gaps(times.ticks))
    fiscal_steps = (1, 4) if timeline.tick == "quarter" else (1, 3, 12)
    return _if_it_fits(TickPeriod(step, is_span=step in fiscal_steps), times)


def common_step(gaps: Floats) -> int:
    """Return the greatest whole number that divides every gap."""
    return int(np.gcd.reduce(np.rint(gaps).astype(np.int64), initial=0)) or 1


def _if_it_fits(period: Period, times: TimePairs, least_share: float = _MIN_SHARE_ADJACENT) -> Period | None:
    index = period.index(times.ticks)
    if between_periods(index).any():
        return None
    gaps = np.rint(times.gaps(index))
    if (gaps < 1).any() or (gaps == 1).sum() < least_share * len(gaps):
        return None
    return period


def between_periods(index: Floats) -> Mask:
    """Return a mask of the times that are not a whole number of periods after the first, or are too far from it."""
    distance = index - index.min(initial=np.inf)
    return (np.abs(distance - np.rint(distance)) > 1e-6) | (distance > 1e11)


def _spill(times: TimePairs) -> int | None:
    """Return the days by which to move dates back so that their months are as far apart as they are.

    It is None unless the dates are whole months apart.
    """
    days = times.gaps(times.ticks)
    months = np.rint(days / _DAYS_IN_A_MONTH)
    if (months < 1).any() or (np.abs(days - months * _DAYS_IN_A_MONTH) > _DAYS_OFF_WHOLE_MONTHS).any():
        return None
    for spill in (0, 7, 15):
        if np.array_equal(times.gaps(months_since_1970(times.ticks - spill)), months):
            return spill
    return None


def _are_month_ends(days: Floats) -> bool:
    """Return whether the days are the last days or last working days of months, and not, say, every 28th."""
    months = months_since_1970(days)
    days_left = month_starts(months + 1) - 1 - np.floor(days)
    days_of_month = np.unique(np.floor(days) - month_starts(months))
    return bool((days_left == 0).all() or ((days_left <= 3).all() and len(days_of_month) > 1))


def _infer_months(times: TimePairs) -> Period | None:
    spill = _spill(times)
    days = times.gaps(times.ticks)
    is_four_weekly = len(days) > 3 and (days == 28).all()
    if spill is None or is_four_weekly:
        return None
    months = months_since_1970(times.ticks - spill)
    length = common_step(times.gaps(months))
    # Units may have fiscal years and quarters of their own. Any other length must be one that all of them share.
    if length not in _MONTHS_IN.values() and length != common_step(np.diff(months)):
        return None
    return _if_it_fits(Months(length, spill, _are_month_ends(times.ticks)), times)


def _weekday_counts(days: Floats) -> Ints:
    """Return how many of the days are Mondays, Tuesdays and so on."""
    return np.bincount((np.floor(days).astype(np.intp) + 3) % 7, minlength=7)


def _weeks(days: Floats) -> Period:
    if (WeeksOfTheYear().index(days) % 1 == 0).all() and (np.diff(days) % 7).any():
        return WeeksOfTheYear()
    counts = _weekday_counts(days)
    thursday = 3
    return Weeks(int(counts.argmax()) if counts.max() > len(days) / 2 else thursday)


def _infer_weeks(times: TimePairs) -> Period | None:
    weeks = _weeks(times.ticks)
    is_whole_weeks = (times.gaps(np.floor(times.ticks)) % 7 == 0).all()
    is_mostly_one_weekday = _weekday_counts(times.ticks).max() >= 0.75 * len(times.ticks)
    if is_whole_weeks or is_mostly_one_weekday or isinstance(weeks, WeeksOfTheYear):
        return _if_it_fits(weeks, times)
    return None


def _infer_days(times: TimePairs) -> Period | None:
    counts = _weekday_counts(times.ticks)
    weeks = np.ptp((np.floor(times.ticks) + 3) // 7)
    period: Period = TickPeriod(1, is_span=True)
    if weeks > 0 and not counts[5:].any():
        period = WorkingDays()
        counts = counts[:5]
    # Under another working week, such as Sunday to Thursday, the first day of each would lose its lag.
    if weeks >= 3 and counts.min() < counts.max() / 4:
        return None
    return _if_it_fits(period, times, _MIN_SHARE_OF_DAYS_ADJACENT)
