"""Numbers that cannot pass 1, which APA style prints without a leading zero."""

import re
from typing import Any

from regpress.spec.params import WrittenNumber

_BOUNDED_NAME = re.compile(r"(r|eta)_squared|^concordance$|(^|_)p[._]value$")
_LEADING_ZERO = re.compile(r"^([=<] |−)?0(?=[.,]\d+$)")
_WITHOUT_ZERO = re.compile(r"(?<![\w.,)%])(?=[.,]\d)")


class Bounded(float):
    """A number that is known to lie between -1 and 1. Arithmetic on it gives a plain float, and rounding does not."""

    def __round__(self, digits: Any = None) -> Any:
        return round(float(self)) if digits is None else Bounded(round(float(self), digits))


class BoundedWrittenNumber(Bounded, WrittenNumber):
    """One of the spec's `numbers` that a filter has formatted."""


def marked_if_bounded(name: str, value: Any) -> Any:
    """Return the value of a statistic or a column, as `Bounded` if the name says that it cannot pass 1."""
    return Bounded(value) if type(value) is not bool and isinstance(value, int | float) and is_bounded(name) else value


def is_bounded(name: str) -> bool:
    return bool(_BOUNDED_NAME.search(name))


def without_leading_zero(text: str) -> str:
    """Return one written number without the zero before its decimal mark: "= 0.032" becomes "= .032"."""
    return _LEADING_ZERO.sub(r"\1", text)


def with_leading_zeros(text: str) -> str:
    """Return a text with a zero before each decimal mark that starts a number."""
    return _WITHOUT_ZERO.sub("0", text)
