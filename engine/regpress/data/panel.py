"""Indexes a panel's rows by unit and period, to find which row comes before which."""

from collections.abc import Mapping

import numpy as np

from regpress.data.periods import (
    CONSECUTIVE,
    Period,
    TimePairs,
    between_periods,
    common_step,
    infer_period,
    named_periods,
    stated_period,
)
from regpress.data.time_notations import read_timeline
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Ints, Vector, factorize
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.spec.panel import PanelKeys

__all__ = ["PanelIndex", "PanelKeys"]


class PanelIndex:
    """Each row's place in a panel.

    `periods` counts from 0, and `keys` numbers unit and period together so that a row's predecessor has the key
    before its own. Both are -1 where the unit or the time is missing, which `known` marks.

    `period` is None under `every: consecutive` and where the times do not show one; `periods` then numbers the
    distinct times. Code that needs the distance between periods calls `check_spacing` first.
    """

    def __init__(self, panel: PanelKeys, columns: Mapping[str, Vector]) -> None:
        self.panel = panel
        self._columns = columns
        self._timeline = read_timeline(columns[panel.time], numbers_are_plain=panel.counts_plain_numbers)
        ticks = self._timeline.ticks
        units = [columns[name] for name in panel.unit]
        self.units = Groups.by(units) if units else Groups.single(len(ticks))
        self.known = np.isfinite(ticks)
        for unit in units:
            self.known &= ~unit.missing

        distinct_ticks, time_codes = factorize(np.where(self.known, ticks, np.nan))
        cells = np.where(self.known, self.units.codes * len(distinct_ticks) + time_codes, -1)
        self.order = np.argsort(cells, kind="stable")
        self._check_no_repeats(cells[self.order])
        rows = self.order[self.known[self.order]]
        is_same_unit = np.diff(self.units.codes[rows]) == 0
        self._times = TimePairs(
            distinct_ticks, earlier=time_codes[rows[:-1][is_same_unit]], later=time_codes[rows[1:][is_same_unit]]
        )

        self.period = self._find_period()
        self.periods = np.append(self._numbered_times(time_codes), -1)[time_codes]
        self.span = int(self.periods.max(initial=0)) + 1
        self.keys = np.where(self.known, self.units.codes * self.span + self.periods, -1)
        self._ordered_keys = self.keys[self.order]
        self._check_no_repeats(self._ordered_keys)

    def _find_period(self) -> Period | None:
        if self.panel.every == CONSECUTIVE:
            return None
        if self.panel.every is not None:
            return stated_period(self.panel.every, self._timeline, self._times)
        return infer_period(self._timeline, self._times)

    def _numbered_times(self, time_codes: Ints) -> Ints:
        """Return the period of each distinct time."""
        if self.period is None:
            return np.arange(len(self._times.ticks))
        index = self.period.index(self._times.ticks)
        is_between = between_periods(index)
        if is_between.any():
            raise Fault(
                "between_periods",
                "{time} {value} falls between periods; correct `every`, or leave that row out",
                time=self.panel.time,
                value=self._shown(self.panel.time, np.argmax(time_codes == is_between.argmax())),
            )
        return np.rint(index - index.min(initial=np.inf)).astype(np.intp)

    def _shown(self, column: str, row: np.intp) -> str | None:
        return self._columns[column].take(np.array([row])).texts()[0]

    def _check_no_repeats(self, ordered_keys: Ints) -> None:
        is_repeat = (np.diff(ordered_keys) == 0) & (ordered_keys[1:] >= 0)
        if is_repeat.any():
            row = self.order[1:][is_repeat][0]
            raise Fault(
                "repeated_panel_row",
                "the panel has a repeated row for {cell}; name its `unit`, or use `distinct` or `summarize`",
                cell=", ".join(f"{name} {self._shown(name, row)}" for name in self.panel.columns),
            )

    def check_spacing(self) -> None:
        """Raise a fault if the panel's period is neither stated nor clear from its times."""
        if self.period is not None or self.panel.every == CONSECUTIVE:
            return
        gaps = self._times.gaps(self._times.ticks)
        step = common_step(gaps)
        if step > 1 and (gaps % 1 == 0).all() and (gaps == step).any():
            raise Fault(
                "periods_apart",
                "the times in {time} are {step} apart; say so in the panel with `every: {step}`, or give a shorter "
                "`every` if periods are absent",
                time=self.panel.time,
                step=step,
            )
        raise Fault(
            "unclear_period",
            "the times in {time} do not show how long a period is; give the panel an `every` ({choices}), "
            "or write `every: consecutive` if each time follows the one before it in the data",
            time=self.panel.time,
            choices=listed(["a number", *named_periods(self._timeline, self._times)], last="or"),
        )

    def earlier(self, periods: int) -> Ints:
        """Return, for each row, the row of its unit so many periods before, or -1."""
        self.check_spacing()
        wanted = self.keys - periods
        position = np.minimum(np.searchsorted(self._ordered_keys, wanted), len(wanted) - 1)
        inside = self.known & (self.periods >= periods) & (self.periods - periods < self.span)
        return np.where(inside & (self._ordered_keys[position] == wanted), self.order[position], -1)

    def times_after(self, row: int, count: int) -> Vector:
        """Return the `count` times after this row's, one period apart and written as the time column writes them."""
        self.check_spacing()
        if self.period is None:
            raise Fault(
                "no_next_period",
                "`every: consecutive` does not say which times come next; give `every` a length, or number the periods",
            )
        return self._timeline.write(self.period.after(self._timeline.ticks[row], np.arange(1.0, count + 1)))

    def summary(self) -> str:
        periods = len(np.unique(self.periods[self.known]))
        if not self.panel.unit:
            return f"Time series: {periods:,} periods ({self.panel.time})"
        units = len(np.unique(self.units.codes[self.known]))
        absent = units * periods - int(self.known.sum())
        balance = f"unbalanced ({absent:,} unit-periods absent)" if absent else "balanced"
        unit_columns = ", ".join(self.panel.unit)
        return f"Panel: {units:,} units ({unit_columns}), {periods:,} periods ({self.panel.time}), {balance}"
