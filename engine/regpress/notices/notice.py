"""A message to the user: a fault or a warning."""

from collections.abc import Callable
from copy import copy
from numbers import Integral, Real
from string import Formatter
from typing import Any, NamedTuple

from regpress.notices.phrases import quoted

Argument = str | int | float


class Place(NamedTuple):
    """A file and a line. In a spec from Python the line is 0, and `file` is a key's path, such as `models.m.se`."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def below(self, lines: int) -> "Place":
        return Place(self.file, self.line + lines) if self.line else self


def place_of(thing: object) -> Place | None:
    return thing if isinstance(thing, Place) else getattr(thing, "place", None)


class _MessageFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return quoted(value) if format_spec == "quoted" else format(value, format_spec)


def _storable(value: object) -> Argument:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    return f"{value}"


class Notice:
    """What happened, as a `code` and its `arguments`, and the English `wording` that they fill in.

    Code that reacts to a notice reads its code, never its words. The wording is a constant in the style of
    `str.format`, where `{name:quoted}` also puts a value in quotes and shortens it. `at` is anything that knows its
    place. A notice is not changed once it is made.
    """

    def __init__(self, code: str, wording: str, /, *, at: object = None, **arguments: object) -> None:
        self.code = code
        self.wording = wording
        self.arguments = {name: _storable(value) for name, value in arguments.items()}
        self.place = place_of(at)
        # What the notice is about, as "model m: ".
        self.prefix = ""

    @property
    def message(self) -> str:
        return self.prefix + _MessageFormatter().vformat(self.wording, (), self.arguments)

    def placed(self, at: object) -> "Notice":
        """Return a copy of the notice at another place."""
        notice = copy(self)
        notice.place = place_of(at)
        return notice

    def prefixed(self, prefix: str) -> "Notice":
        notice = copy(self)
        notice.prefix = prefix + self.prefix
        return notice

    def to_record(self) -> dict[str, Any]:
        """Return the notice as plain values, for JSON."""
        return dict(vars(self))

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Notice":
        place = Place(*record["place"]) if record["place"] else None
        return cls(record["code"], record["wording"], at=place, **record["arguments"]).prefixed(record["prefix"])

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message

    def __repr__(self) -> str:
        return f"<Notice {self.code}: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Notice) and (self.code, str(self)) == (other.code, str(other))

    def __hash__(self) -> int:
        return hash((self.code, str(self)))


Warn = Callable[[Notice], None]


def ignore(notice: Notice) -> None:
    """Discard a warning. Pass this as the `Warn` of work whose warnings are reported elsewhere."""
