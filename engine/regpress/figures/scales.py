"""Scales turn the variables of all layers into places on an axis, or into numbered groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from regpress.expressions.vector import Floats, Mask, Vector, moment
from regpress.figures.plot import Axis, Layer, Side, Variable, title_of
from regpress.notices.faults import Fault, blame
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import NumberFormat

MOST_CATEGORIES = 150
ScaleKind = Literal["numbers", "dates", "categories"]


@dataclass
class Levels:
    """Labels in the order in which they were met. Levels with the same label are one."""

    most: int
    labels: list[Text] = field(default_factory=list)

    def add(self, variable: Variable) -> Floats:
        """Each row's position among the labels."""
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


class Scale:
    """One axis, shared by all layers. The first variable that reads a column decides what kind it is."""

    def __init__(self, side: Side, axis: Axis, layers: Sequence[Layer]) -> None:
        self.side = side
        self.axis = axis
        self._levels = Levels(MOST_CATEGORIES)
        self._as_categories = {
            layer.mapping[side].source for layer in layers if layer.has_categories and layer.base == side
        }
        variables = [variable for layer in layers for variable in layer.positions(side).values()]
        self._deciding = min(variables, key=lambda variable: variable.is_constant, default=None)
        self.kind: ScaleKind = self.kind_of(self._deciding) if self._deciding else "numbers"
        self.title = title_of(layers, side) if axis.title is None else axis.title
        self.limits = (self._limit(axis.limits[0]), self._limit(axis.limits[1]))
        self._check()

    @property
    def categories(self) -> list[Text]:
        return self._levels.labels

    @property
    def is_log(self) -> bool:
        return self.axis.is_log

    def kind_of(self, variable: Variable) -> ScaleKind:
        """What this variable would make of the axis."""
        return "categories" if variable.source in self._as_categories else _kind_of(variable.values, self.side)

    def _limit(self, limit: Variable | None) -> float | None:
        if limit is None:
            return None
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
        shown = self._deciding.values.kind if self._deciding else "number"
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
        """Which rows can be shown on this axis."""
        values = variable.values.values
        if variable.source in self._as_categories:
            return np.ones(len(values), dtype=bool)
        if self.is_log:
            return np.isfinite(values) & (values > 0)
        return np.isfinite(values)

    def places(self, variable: Variable) -> Floats:
        """Each row's place. Categories are numbered from 0, and dates count days."""
        kind = self.kind_of(variable)
        if self.kind == "categories" and variable.is_constant and kind != "categories":
            return self._among_categories(variable)
        if kind != self.kind:
            raise self._clash(variable)
        if kind == "categories":
            return self._levels.add(self._worded(variable))
        with blame(variable.source):
            return variable.values.numbers()

    def _worded(self, variable: Variable) -> Variable:
        """Numbers or dates as categories, written in the axis's format."""
        named = self.axis.format
        if named is None or variable.values.is_categorical:
            return variable
        if named.is_date and not named.has_year:
            # Without it the axis would lack its year, and the same day of two years would be one category.
            named = replace(named, pattern=f"{named.pattern} %Y")
        distinct = variable.values.with_values(np.unique(variable.values.values[~variable.values.missing]))
        words = dict(zip(distinct.texts(), written(distinct.values, named)))
        return replace(variable, level_label=lambda level: Text.literal(words[level]))

    def _among_categories(self, constant: Variable) -> Floats:
        """The category that a constant spells, or else a place between categories."""
        assert self._deciding is not None
        label_of = self._worded(replace(constant, level_label=self._deciding.level_label)).level_label
        places = []
        for level, value in zip(constant.values.texts(), constant.values.values):
            label = label_of(level or "")
            if label in self.categories:
                places.append(float(self.categories.index(label)))
            elif -1 <= value <= len(self.categories):
                places.append(value)
            else:
                raise self._clash(constant)
        return np.array(places)

    def _clash(self, variable: Variable) -> Fault:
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
            shown=self.kind,
            cure=cures[self.kind],
            at=variable.source,
        )

    def is_outside(self, places: Floats) -> Mask:
        low, high = self.limits
        if low is not None and high is not None and low > high:
            low, high = high, low
        return (places < (-np.inf if low is None else low)) | (places > (np.inf if high is None else high))

    def to_linear(self, places: Floats) -> Floats:
        """Places as distances along the axis."""
        return np.log10(places) if self.is_log else places

    def from_linear(self, distances: Floats) -> Floats:
        return 10**distances if self.is_log else distances


def fewest_decimals(values: Floats) -> int:
    """The decimals that write each of these values exactly, but for rounding errors."""
    tolerance = 1e-11 * np.abs(values).max(initial=0)
    return next((count for count in range(12) if (np.abs(values.round(count) - values) <= tolerance).all()), 12)


def written(values: Floats, named: NumberFormat) -> list[str]:
    """Values in a named format, with as few decimals as tell them exactly."""
    if named.is_date:
        return [named.write(moment(value)) for value in values]
    decimals = min(fewest_decimals(values * named.factor), 6)
    if named.kind == "currency" and decimals == 1:
        decimals = 2
    return [named.write(value, decimals) for value in values]
