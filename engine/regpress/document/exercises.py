"""The points of an exercise, and the room that it leaves for an answer."""

import re

from regpress.document.names import described
from regpress.document.sandbox import as_words
from regpress.notices.faults import Fault
from regpress.text.catalogue import word
from regpress.text.language import current_language

_LINES_PER_UNIT = {"in": 3, "cm": 3 / 2.54, "mm": 3 / 25.4, "pt": 3 / 72, "em": 33 / 72, "lines": 1, "line": 1}
_LENGTH = re.compile(rf"\s*(\d+(?:\.\d+)?)\s*({'|'.join(_LINES_PER_UNIT)})\s*")
MAX_LINES = 200


def checked_points(points: object) -> float:
    if isinstance(points, bool) or not isinstance(points, int | float) or not 0 <= points < float("inf"):
        raise Fault("invalid_points", "`points` is {points}; write a number, as in points=4", points=described(points))
    return points


def points_in_words(points: float) -> str:
    key = "document.one_point" if current_language().is_singular(points) else "document.points"
    return word(key, points=as_words(points))


def ruled_lines(space: object) -> int:
    """Return how many lines `space` asks for: that number, or as many as fill a length such as "5cm"."""
    lines = -1.0
    if isinstance(space, int | float) and not isinstance(space, bool):
        lines = space
    elif length := _LENGTH.fullmatch(str(space)):
        lines = float(length[1]) * _LINES_PER_UNIT[length[2]]
    if not 0 <= lines <= MAX_LINES:
        raise Fault(
            "invalid_space",
            '`space` is {space}; write a number of lines up to {limit}, or a length such as "5cm" or "2in"',
            space=described(space),
            limit=MAX_LINES,
        )
    return max(round(lines), 1) if lines else 0
