"""Tagged values: what a kind of table computes, before any of it is text or has a place."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from regpress.tables.patterns import CellPatterns
from regpress.tables.table import Alignment
from regpress.text.inline import Text
from regpress.text.number_formats import NumberFormat

# How a number is written unless a pattern says otherwise:
#   estimate    with enough decimals for every `must_show` of its row
#   number      with its own decimals or the table's `digits`, or with the table's `significant` digits
#   fixed       likewise, but never with significant digits
#   count       as a whole number
#   identifier  as a whole number whose thousands are not marked, such as a year
#   p_value     with at least three decimals, and as <0.001 below that
#   percent     as a percentage; the value is a share
Role = Literal["estimate", "number", "fixed", "count", "identifier", "p_value", "percent"]


class NumberValue(NamedTuple):
    """A number with its role in the table. NaN is a number that should exist and is undefined; it prints as NA."""

    value: float
    role: Role = "estimate"
    decimals: int | None = None
    format: NumberFormat | None = None
    # It cannot pass 1, as a correlation cannot, so APA's style drops its leading zero.
    is_bounded: bool = False


class NumberText(NamedTuple):
    """A number that is text already, such as one that the author typed."""

    text: str
    align: Alignment = "decimal"


class DateValue(NamedTuple):
    """A date, with the text that shows it unless a pattern gives it a format."""

    day: date
    text: Text


TableValue = NumberValue | NumberText | DateValue | Text


@dataclass(frozen=True, eq=False, slots=True)
class Tag:
    """One model, term, group or the like. Values share a row or a column only if they have the same `Tag` objects."""

    label: Text = Text()
    # What a spec may call it besides its label, such as a term's name.
    names: tuple[str, ...] = ()
    # Tags stand in the order of their ranks, and those of equal rank in the order of their first values.
    rank: int = 0
    # A rule stands above its first row.
    ruled: bool = False
    # Of its heading, if it names a column.
    align: Alignment = "center"


class CellValues(NamedTuple):
    """The values of one cell by name, and what is special about how they are shown. An absent value is blank."""

    values: Mapping[str, TableValue]
    # None for the layout's own.
    cells: CellPatterns | None = None
    # A size that must not print as zero, such as the standard error.
    must_show: float | None = None
    # By default numbers line up on their decimal marks, and text is centred.
    align: Alignment | None = None
    # Whether `row_digits` leaves it alone.
    keeps_decimals: bool = False
    # A lettered note that is marked on this cell. Cells with the same note share a letter.
    footnote: Text = Text()


class Record(NamedTuple):
    """One cell's values, with their tags by dimension.

    One that lacks the inner dimensions of the columns spans all the columns under the tags that it has. One that lacks
    the inner dimensions of the rows stands in its group's heading row. One with no tag of the rows adds only a column.
    """

    tags: Mapping[str, Tag]
    content: CellValues


ONE_VALUE = CellPatterns.of_value("value")
_TEST = CellPatterns.of("{value}", "[{p_value}]")
BLANK = CellValues({}, ONE_VALUE)


def defined_values(values: Mapping[str, TableValue | None]) -> dict[str, TableValue]:
    """Return the values that are neither None nor NaN, so that the others are left blank."""
    return {
        name: value
        for name, value in values.items()
        if value is not None and not (isinstance(value, NumberValue) and value.value != value.value)
    }


def number_value(value: float | None, role: Role = "estimate", decimals: int | None = None) -> NumberValue:
    """Return a `NumberValue`, which is NaN for None."""
    return NumberValue(float("nan") if value is None else float(value), role, decimals)


def single(value: TableValue | None, align: Alignment | None = None) -> CellValues:
    """Return the content of a cell that shows one value, whatever the table's pattern is."""
    return CellValues(defined_values({"value": value}), ONE_VALUE, align=align)


def statistic_with_p(statistic: float, p_value: float) -> CellValues:
    """Return the content of a cell that shows a test's statistic over its p-value."""
    return CellValues(
        defined_values({"value": number_value(statistic, "number"), "p_value": number_value(p_value, "p_value")}), _TEST
    )
