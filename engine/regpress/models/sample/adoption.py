"""Staggered adoption: when each row's unit is first treated, and which rows can say something about it."""

from dataclasses import dataclass, replace

import numpy as np

from regpress.data.time_notations import are_years_with_parts, read_timeline
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.rows.selection import Selection
from regpress.models.rows.workspace import Workspace
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import ignore
from regpress.notices.phrases import counted

TREATED_THROUGHOUT = "designs.dropped_treated_throughout"
NO_COMPARISON = "designs.dropped_no_comparison"
_WORDS_FOR_NEVER = ("never", "never treated", "never-treated", "none", "no", "inf", "0")
# Where the periods are at least this, they are years, and a negative cohort can only be a code.
_EARLY_YEAR = 1000
# A cohort that follows the last period by this many times the data's length, as 9999 does, is a code too.
_FAR_OFF = 5
# Shorter data count as this long, since a real cohort may follow two periods by ten.
_MIN_LENGTH = 10


@dataclass(frozen=True, eq=False)
class Adoption:
    """For each row, its period and its unit's first treated period, on a scale where their difference is event time."""

    periods: Floats
    # Infinite for a unit that is never treated.
    cohorts: Floats
    # The cohort's column, which names the cohorts, and its expression.
    written: Vector
    name: str
    # Whether the periods and cohorts are the columns' own numbers, and not ranks of dates.
    is_plain: bool
    # The rows whose cohort is missing, and those that have a code for never treated, such as 0, "never" or 9999.
    is_missing: Mask
    has_code_for_never: Mask

    @property
    def is_treated(self) -> Mask:
        """Whether the row's unit is ever treated."""
        return np.isfinite(self.cohorts)

    def take(self, rows: Mask | slice) -> "Adoption":
        return replace(
            self,
            periods=self.periods[rows],
            cohorts=self.cohorts[rows],
            written=self.written.take(rows),
            is_missing=self.is_missing[rows],
            has_code_for_never=self.has_code_for_never[rows],
        )

    def until(self, last_period: float) -> "Adoption":
        """Return a copy in which the cohorts after this period count as never treated."""
        return replace(self, cohorts=np.where(self.cohorts > last_period, np.inf, self.cohorts))

    def cohort_name(self, cohort: float) -> str:
        row = np.argmax(self.cohorts == cohort, keepdims=True)
        return self.written.as_codes().take(row).used_levels()[0]

    def check_one_cohort_in_each(self, units: Groups, rows: Mask) -> None:
        cohorts = self.cohorts[rows]
        codes = units.codes[rows]
        of_unit = np.empty(units.count)
        of_unit[codes] = cohorts
        if (of_unit[codes] != cohorts).any():
            raise self.cohort_varies()

    def check_no_unknown_cohort(self, rows: Mask) -> None:
        """Raise a fault if some of these rows lack a cohort while others mark the never treated with a code."""
        if self.is_missing[rows].any() and self.has_code_for_never[rows].any():
            raise Fault(
                "unknown_cohort",
                "{cohort} marks the never treated with a code, such as 0, and is also missing in {rows}, whose cohort "
                "is then unknown; leave those out with `where: '!is.na({cohort})'`, or if they too were never "
                "treated, give them that code with coalesce() in a `mutate` step",
                cohort=self.name,
                rows=counted(int(self.is_missing[rows].sum()), "row"),
            )

    def cohort_varies(self) -> Fault:
        return Fault(
            "cohort_varies",
            "{cohort} changes within a unit, but it must be the unit's first treated period in all of its rows; "
            "fill it in by unit, and leave out units whose treatment switches off, which this estimator cannot take",
            cohort=self.name,
        )

    def no_treated_cohort(self) -> Fault:
        return InsufficientDataError(
            "no_treated_cohort",
            "no unit is seen before and after the period that {cohort} gives, beside others that are untreated; it "
            "must be each unit's first treated period, written as the periods are, and either missing or 0 for never",
            cohort=self.name,
        )

    def drop_without_comparison(self, selection: Selection) -> None:
        """Drop the periods from the last cohort's treatment on, if every unit is treated in the end.

        Until then, the last cohort is the comparison group.
        """
        if selection.used:
            selection.drop(NO_COMPARISON, {"": self.periods >= self.cohorts[selection.mask].max()})


def _one_column(node: Tree, workspace: Workspace) -> Vector:
    column = workspace.variable(node, ignore)
    if column.is_matrix:
        raise Fault("period_columns", "{variable} has several columns; give one column of periods", variable=node.text)
    return column.as_codes()


def _without_words_for_never(cohort: Vector) -> Vector:
    if not cohort.is_categorical:
        return cohort
    periods = [level for level in cohort.levels if level.strip().casefold() not in _WORDS_FOR_NEVER]
    return replace(cohort.relevelled(periods), objection=None)


def _is_packed(periods: Floats) -> bool:
    """Return whether these are numbers such as 20204, 202012 or 20201231, whose differences do not count periods."""
    return any(are_years_with_parts(periods, base, parts) for base, parts in ((10, 4), (100, 12), (10_000, 1231)))


def _coded_as_never(cohorts: Floats, periods: Floats, name: str) -> Mask:
    first = np.nanmin(periods)
    if first < 0:
        return np.isnan(cohorts) | ((cohorts == 0) & (np.nanmax(periods) < 0))
    if first < _EARLY_YEAR and (cohorts < 0).any():
        raise Fault(
            "negative_cohort",
            "{cohort} has negative values, which may mean never treated or treated before the first period; "
            "recode them as 0 for never, or leave those units out",
            cohort=name,
        )
    return ~(cohorts > 0)


def read_adoption(cohort: Tree, period: Tree, workspace: Workspace) -> Adoption:
    """Return the period and the cohort of all of a dataset's rows.

    Where the periods run through 0, a cohort of 0 is left for the caller to judge.
    """
    column = _one_column(cohort, workspace)
    written = _without_words_for_never(column)
    timeline = read_timeline(_one_column(period, workspace), numbers_are_plain=True)
    periods = timeline.ticks
    adoption = Adoption(
        periods,
        written.values,
        written,
        cohort.text,
        is_plain=True,
        is_missing=column.missing,
        has_code_for_never=written.missing & ~column.missing,
    )
    if written.missing.all() or np.isnan(periods).all():
        raise adoption.no_treated_cohort()
    starts = read_timeline(written, numbers_are_plain=True)
    if starts.tick != timeline.tick:
        raise Fault(
            "cohort_notation",
            "{cohort} is not written as {period} is; make both numbers, both dates, or both text such as 2020Q1",
            cohort=cohort.text,
            period=period.text,
        )
    is_number = timeline.tick == "number"
    is_never = _coded_as_never(starts.ticks, periods, cohort.text) if is_number else np.isnan(starts.ticks)
    cohorts = np.where(is_never, np.inf, starts.ticks)
    length = max(float(np.nanmax(periods) - np.nanmin(periods)), _MIN_LENGTH)
    is_far_off = starts.ticks > np.nanmax(periods) + _FAR_OFF * length
    # Where every cohort is that far off, the periods are counted from treatment and the cohorts are not.
    is_far_off &= (~is_never & ~is_far_off).any()
    adoption = replace(adoption, has_code_for_never=(is_never | is_far_off) & ~column.missing)
    if is_number and not _is_packed(periods):
        return replace(adoption, cohorts=cohorts)
    times = np.unique(periods[np.isfinite(periods)])
    return replace(
        adoption,
        periods=np.where(np.isnan(periods), np.nan, np.searchsorted(times, periods)),
        cohorts=np.where(cohorts > times[-1], np.inf, np.searchsorted(times, cohorts)),
        is_plain=False,
    )


def check_zero_is_no_period(adoption: Adoption) -> None:
    if adoption.is_plain and (adoption.cohorts == 0).any():
        raise Fault(
            "ambiguous_zero_cohort",
            "the periods run through 0, so {cohort} = 0 may mean never treated or treated in period 0; "
            "add a number to the periods and the treated units' cohorts, so that the first period is 1",
            cohort=adoption.name,
        )
