"""Numbers that know which earlier period they are from, so that a headline can name it."""

from collections.abc import Callable
from copy import copy
from typing import Any

from regpress.document.bounded import Bounded
from regpress.document.names import FitNames, Names
from regpress.spec.params import WrittenNumber


def _keeping_the_period(operation: str) -> Callable[..., Any]:
    def method(self: "EarlierNumber", *operands: Any) -> Any:
        # An int leaves arithmetic with a float to that float, which knows no period.
        is_whole = isinstance(self, int) and all(isinstance(operand, int) for operand in operands)
        plain = int(self) if is_whole else float(self)  # type: ignore[call-overload,arg-type]
        return from_period(getattr(plain, operation)(*operands), self.period)

    return method


class EarlierNumber:
    """An int or a float, with its `period` in words. Sums, products and ratios of it keep the period."""

    period: str

    __add__ = _keeping_the_period("__add__")
    __radd__ = _keeping_the_period("__radd__")
    __sub__ = _keeping_the_period("__sub__")
    __rsub__ = _keeping_the_period("__rsub__")
    __mul__ = _keeping_the_period("__mul__")
    __rmul__ = _keeping_the_period("__rmul__")
    __truediv__ = _keeping_the_period("__truediv__")
    __rtruediv__ = _keeping_the_period("__rtruediv__")
    __neg__ = _keeping_the_period("__neg__")
    __abs__ = _keeping_the_period("__abs__")
    __round__ = _keeping_the_period("__round__")


class _EarlierInt(EarlierNumber, int):
    pass


class _EarlierFloat(EarlierNumber, float):
    pass


class _EarlierBounded(EarlierNumber, Bounded):
    pass


class _EarlierWrittenNumber(EarlierNumber, WrittenNumber):
    pass


def from_period(value: Any, period: str) -> Any:
    """Mark a number, or names that hold numbers at any depth, with their period. Anything else is unchanged."""
    number: EarlierNumber
    if type(value) in (Names, FitNames):
        names = copy(value)
        names.value = lambda name: from_period(value.value(name), period)
        return names
    if isinstance(value, WrittenNumber):
        number = _EarlierWrittenNumber(value)
        number.written = value.written
    elif isinstance(value, Bounded):
        number = _EarlierBounded(value)
    elif isinstance(value, float):
        number = _EarlierFloat(value)
    elif type(value) is int:
        number = _EarlierInt(value)
    else:
        return value
    number.period = period
    return number
