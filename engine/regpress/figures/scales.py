"""Scales turn the variables of all layers into places on an axis, or into numbered groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

import numpy as np

from regpress.expressions.notations import FIRST_YEAR, LAST_YEAR, Notation
from regpress.expressions.periods import as_periods, start_days, ticks_holding
from regpress.expressions.vector import Floats, Mask, Vector, moment
from regpress.figures.ordering import natural_order
from regpress.figures.variables import Axis, Side, Variable
from regpress.notices.faults import Fault, blame, unknown
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import NumberFormat, abridged

MAX_CATEGORIES = 150
MIN_COMPACT = 1e6
MAX_COLORS = 24
# More dates or periods than this cannot each have a label, so they stand on an axis of time.
MAX_NAMED_TIMES = 12
# From the middle of the first or last category to the end of the axis.
_MARGIN_OF_CATEGORIES = 0.6
ScaleKind = Literal["numbers", "dates", "categories"]


@dataclass
class Levels:
    """Labels in the order in which they were met. Levels with the same label are one."""

    most: int
    labels: list[Text] = field(default_factory=list)

    def arrange(self, variables: Sequence[Variable]) -> None:
        """Register the levels of all layers in advance, with text in its natural order. A factor keeps its order."""
        texts = list(takewhile(lambda variable: variable.values.kind == "text", variables))
        labellers = {level: variable.level_label for variable in texts[::-1] for level in variable.values.used_levels()}
        if len(labellers) <= self.most:
            by_first_row = dict.fromkeys(word for variable in texts for word in variable.values.texts())
            for level in natural_order([word for word in by_first_row if word is not None], keeps_start=True):
                self._position(labellers[level](level))

    def add(self, variable: Variable) -> Floats:
        """Register a variable's levels, and return each row's position among the labels."""
        factor = variable.values.as_labels().as_factor()
        used = factor.used_levels()
        if len(used) > self.most:
            raise self._too_many(variable, len(used))
        positions = {level: self._position(variable.level_label(level)) for level in used}
        missing = self._position(phrase("figures.missing")) if factor.missing.any() else np.nan
        if len(self.labels) > self.most + 1:
            raise self._too_many(variable, len(self.labels))
        lookup = np.array([*(positions.get(level, np.nan) for level in factor.levels), missing], dtype=float)
        return lookup[factor.codes]

    def _position(self, label: Text) -> int:
        if label not in self.labels:
            self.labels.append(label)
        return self.labels.index(label)

    def _too_many(self, variable: Variable, count: int) -> Fault:
        return Fault(
            "too_many_series",
            "{name} has {count:,} values, and at most {most} can be told apart; group them with cut()",
            name=variable.source,
            count=count,
            most=self.most,
            at=variable.source,
        )


def _kind_of(values: Vector, side: Side) -> ScaleKind:
    if values.is_categorical or (values.kind == "logical" and side == "x"):
        return "categories"
    return "dates" if values.kind == "date" else "numbers"


def time_notation(values: Vector, side: Side) -> Notation | None:
    """Return the values' notation if they are periods that need a time axis, and otherwise None.

    Those are a panel's, and other text with too many periods to name. On the vertical axis text is always categories.
    """
    if values.is_categorical and side == "y":
        return None
    if values.notation or values.kind != "text" or len(values.used_levels()) <= MAX_NAMED_TIMES:
        return values.notation
    notation = as_periods(values).notation
    if notation is None:
        return None
    # Codes such as 5411-1 only look like months.
    years = ticks_holding(start_days(values, notation.unit), "year")
    return notation if np.nanmin(years) >= FIRST_YEAR and np.nanmax(years) <= LAST_YEAR else None


def _as_days(values: Vector, notation: Notation) -> Floats | None:
    """Return the first days of these periods, or None if some value is not one."""
    if values.kind in ("date", "logical"):
        return None
    days = start_days(values, notation.unit)
    return days if (np.isnan(days) == values.missing).all() else None


class Scale:
    """One axis, shared by all layers. The first variable that reads a column decides what kind it is.

    Periods stand among dates, each on its first day, and `notation` then says how the axis writes them.
    """

    def __init__(
        self, side: Side, axis: Axis, variables: Sequence[Variable], title: Text, as_categories: set[str]
    ) -> None:
        """`as_categories` has the sources of those `variables` whose numbers are to be taken as categories."""
        self.side = side
        self.axis = axis
        self._levels = Levels(MAX_CATEGORIES, [category.label for category in axis.categories])
        self._as_categories = as_categories
        self._primary = min(variables, key=lambda variable: variable.is_constant, default=None)
        self._has_dates = any(
            variable.values.kind == "date" and variable.source not in as_categories for variable in variables
        )
        self.notation: Notation | None = None
        # The distinct periods that are drawn, as `notation` counts them.
        self.periods: Floats = np.empty(0)
        self._find_periods([variable for variable in variables if not variable.is_constant])
        # The least and the greatest place that a constant has between or beyond the categories.
        self._constant_range = (0.0, 0.0)
        self.kind: ScaleKind = self.kind_of(self._primary) if self._primary else "numbers"
        self.title = title if axis.title is None else axis.title
        self.limits = (self._limit(axis.limits[0]), self._limit(axis.limits[1]))
        self._check()

    @property
    def categories(self) -> list[Text]:
        return self._levels.labels

    @property
    def is_log(self) -> bool:
        return self.axis.is_log

    @property
    def ends_of_categories(self) -> tuple[float, float]:
        """The range of an axis of categories, with room for any labels or lines that lie beyond them."""
        low, high = -_MARGIN_OF_CATEGORIES, len(self.categories) - 1 + _MARGIN_OF_CATEGORIES
        least, greatest = self._constant_range
        room = _MARGIN_OF_CATEGORIES / 2
        return least - room if least <= low else low, greatest + room if greatest >= high else high

    def _find_periods(self, variables: Sequence[Variable]) -> None:
        """Set `notation` and `periods` if some variable needs a time axis and all the others are periods or dates."""
        if any(variable.source in self._as_categories for variable in variables):
            return
        notations = (time_notation(variable.values, self.side) for variable in variables)
        if (notation := next(filter(None, notations), None)) is None:
            return
        days = [_as_days(variable.values, notation) for variable in variables if variable.values.kind != "date"]
        if all(values is not None for values in days):
            self.notation = notation
            ticks = ticks_holding(np.concatenate([values for values in days if values is not None]), notation.unit)
            self.periods = np.unique(ticks[np.isfinite(ticks)])

    def period_label(self, day: float) -> Text:
        """Return the period that holds this day, as the data write it."""
        assert self.notation is not None and self._primary is not None
        tick = ticks_holding(np.array([day]), self.notation.unit)[0]
        return self._primary.level_label(self.notation.write(int(tick)))

    def kind_of(self, variable: Variable) -> ScaleKind:
        """Return the kind of axis that this variable needs."""
        if variable.source in self._as_categories:
            return "categories"
        return _kind_of(variable.values, self.side) if self._first_days(variable) is None else "dates"

    def _first_days(self, variable: Variable) -> Floats | None:
        """Return the first days of a variable's periods, or None unless it is periods on an axis of time."""
        notation = self.notation
        if notation is None and self._has_dates and variable.values.is_categorical:
            notation = as_periods(variable.values).notation
        return notation and _as_days(variable.values, notation)

    def arrange(self, variables: Sequence[Variable]) -> None:
        """Set the order of the categories, from the variables of all layers."""
        if self.kind == "categories":
            self._levels.arrange([variable for variable in variables if not variable.is_constant])

    def _check_is_place(self, given: Variable) -> None:
        """Raise a fault if a limit or a break is text that is not a position on this axis."""
        if given.values.is_categorical and self.kind_of(given) != "dates":
            raise Fault(
                "not_on_axis",
                "{word:quoted} is not a place on this axis; give {wanted}",
                word=given.source,
                wanted="a period or a date" if self.notation else "a number or a date",
                at=given.source,
            )

    def break_places(self) -> Floats:
        """Return the positions of the figure's breaks. Among categories, each must name one or give its position."""
        places = []
        for given in self.axis.breaks or ():
            if self.kind != "categories":
                self._check_is_place(given)
                places.append(self.places(given)[0])
            elif (place := self._category_named(given)[0]) is not None:
                places.append(place)
            elif given.values.kind == "number" and given.values.values[0] in range(len(self.categories)):
                places.append(given.values.values[0])
            else:
                raise unknown("category", given.source, map(str, self.categories))
        return np.array(places, dtype=float)

    def _limit(self, limit: Variable | None) -> float | None:
        if limit is None:
            return None
        self._check_is_place(limit)
        if self.kind == "categories" and limit.values.kind == "number":
            return float(limit.values.values[0])
        return float(self.places(limit)[0])

    def _check(self) -> None:
        if self.is_log and (self.kind != "numbers" or any(end is not None and end <= 0 for end in self.limits)):
            raise Fault(
                "log_of_non_positive",
                "a log scale needs positive numbers, which this axis does not have; "
                "remove `{side}_scale`, or raise `{side}_limits`",
                side=self.side,
            )
        if self.limits[0] is not None and self.limits[0] == self.limits[1]:
            raise Fault(
                "empty_limits", "the ends of `{side}_limits` are equal; give two different ones", side=self.side
            )
        shown = self._primary.values.kind if self._primary else "number"
        if self.notation:
            shown = "date"
        named = self.axis.format
        if named and (shown not in ("number", "date", "logical") or named.is_date != (shown == "date")):
            raise Fault(
                "format_does_not_suit",
                "`{side}_format` is for {wanted}, and the axis shows {kind}; remove it, or convert the column",
                side=self.side,
                wanted="dates" if named.is_date else "numbers",
                kind=self.kind,
            )

    def has_place_for(self, variable: Variable) -> Mask:
        """Return which rows can be shown on this axis."""
        values = variable.values.values
        if variable.source in self._as_categories:
            return np.ones(len(values), dtype=bool)
        if self.is_log:
            return np.isfinite(values) & (values > 0)
        return np.isfinite(values)

    def places(self, variable: Variable) -> Floats:
        """Return each row's position on the axis. Categories are numbered from 0, and dates count days."""
        kind = self.kind_of(variable)
        if self.kind == "categories" and variable.is_constant and kind != "categories":
            return self._among_categories(variable)
        if kind != self.kind:
            raise self._mismatch_fault(variable)
        if kind == "categories":
            return self._levels.add(self._like_primary(variable) if variable.is_constant else self._formatted(variable))
        if (days := self._first_days(variable)) is not None:
            return days
        with blame(variable.source):
            return variable.values.numbers()

    def _formatted(self, variable: Variable) -> Variable:
        """Return the variable with its numbers or dates labelled in the axis's format, for use as categories."""
        named = self.axis.format
        if named is None or variable.values.is_categorical:
            return variable
        if named.is_date and not named.has_year:
            # Without it the axis would lack its year, and the same day of two years would be one category.
            named = replace(named, pattern=f"{named.pattern} %Y")
        distinct = variable.values.with_values(np.unique(variable.values.values[~variable.values.missing]))
        words = dict(zip(distinct.texts(), written(distinct.values, named)))
        return replace(variable, level_label=lambda level: Text.literal(words[level]))

    def _like_primary(self, constant: Variable) -> Variable:
        """Return a constant in the notation and with the labels of the column that decides the axis."""
        assert self._primary is not None
        values = constant.values.in_words_of(self._primary.values)
        return self._formatted(replace(constant, values=values, level_label=self._primary.level_label))

    def _category_named(self, constant: Variable) -> list[float | None]:
        """Return, for each value, the position of the category that it names, or None."""
        named = self._like_primary(constant)
        labels = [named.level_label(level or "") for level in named.values.texts()]
        return [float(self.categories.index(label)) if label in self.categories else None for label in labels]

    def _among_categories(self, constant: Variable) -> Floats:
        """Return the position of the category that a constant names, or else the constant itself as a position."""
        places = []
        for place, value in zip(self._category_named(constant), constant.values.values):
            if place is None and not -1 <= value <= len(self.categories):
                raise self._mismatch_fault(constant)
            places.append(value if place is None else place)
        self._constant_range = (min(self._constant_range[0], *places), max(self._constant_range[1], *places))
        return np.array(places)

    def _mismatch_fault(self, variable: Variable) -> Fault:
        cures = {
            "numbers": "give a number, or convert it with as.numeric()",
            "dates": "give a date such as 2026-03-31, or convert it with as.Date()",
            "categories": "name a category in quotes, or convert it with factor()",
        }
        return Fault(
            "scales_clash",
            "{name:quoted} gives {given}, and the {side} axis shows {shown}; {cure}",
            name=variable.source,
            given=self.kind_of(variable),
            side=self.side,
            shown="periods" if self.notation else self.kind,
            cure=f"give one such as {self._example()}, or a date" if self.notation else cures[self.kind],
            at=variable.source,
        )

    def _example(self) -> str:
        assert self.notation is not None
        return self.notation.write(int(self.periods.max(initial=0)))

    def is_outside(self, places: Floats) -> Mask:
        """Return which positions lie outside the limits or, where there are none, outside the axis's bounds."""
        low, high = self.limits
        if self.axis.bounds and not self.is_log:
            low = self.axis.bounds[0] if low is None else low
            high = self.axis.bounds[1] if high is None else high
        if low is not None and high is not None and low > high:
            low, high = high, low
        return (places < (-np.inf if low is None else low)) | (places > (np.inf if high is None else high))

    def to_linear(self, places: Floats) -> Floats:
        """Return positions as distances along the axis, which are logarithms on a log scale."""
        return np.log10(places) if self.is_log else places

    def from_linear(self, distances: Floats) -> Floats:
        return 10**distances if self.is_log else distances


def fewest_decimals(values: Floats) -> int:
    """Return the fewest decimals that write each of these values exactly, apart from rounding errors."""
    tolerance = 1e-11 * np.abs(values).max(initial=0)
    return next((count for count in range(12) if (np.abs(values.round(count) - values) <= tolerance).all()), 12)


def are_short_when_compact(values: Floats) -> bool:
    """Return whether each value is exact with two decimals, as in 1.25M. Any others are clearer in full."""
    return all(fewest_decimals(np.array([abridged(value)[0]])) <= 2 for value in values)


def written(values: Floats, named: NumberFormat) -> list[str]:
    """Return the values as text in a named format, with the fewest decimals that show them exactly."""
    if named.is_date:
        return [named.write(moment(value)) for value in values]
    if named.is_compact:
        return [named.write(value, min(fewest_decimals(np.array([abridged(value)[0]])), 6)) for value in values]
    decimals = min(fewest_decimals(values * named.factor), 6)
    if named.kind == "currency" and decimals == 1:
        decimals = 2
    return [named.write(value, decimals) for value in values]
