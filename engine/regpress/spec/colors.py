"""Colours as a spec writes them."""

import re
from typing import Any

from regpress.notices.faults import Fault
from regpress.notices.notice import place_of
from regpress.spec.loader import Located
from regpress.spec.params import Params, fill
from regpress.spec.parts import SCALAR_SCHEMA, Structured, Word

_MAX_IN_ORDER = 24


def hex_color(written: str) -> str | None:
    """Return a CSS colour name or a hex code as `#rrggbb`, or None for anything else."""
    from PIL import ImageColor

    try:
        channels = ImageColor.getrgb(f"#{written}" if re.fullmatch("[0-9a-fA-F]{6}", written) else str(written))
    except ValueError:
        return None
    return "#" + bytes(min(channel, 255) for channel in channels[:3]).hex()


def _as_located(value: Any) -> Located:
    return value if isinstance(value, Located) else Located(str(value))


def _read_color(value: Any, params: Params, *, at: Any) -> str:
    """Return a colour as `#rrggbb`, which is safe in any markup. `at` is blamed if the value is empty."""
    if value is None:
        raise Fault("color_read_as_comment", "a colour is empty, as # starts a comment; write it as '#1b4b7a'", at=at)
    written = fill(_as_located(value), params).strip()
    color = hex_color(written)
    if color is None:
        raise Fault(
            "unknown_color",
            "{color:quoted} is not a colour; give a name such as navy, or a code in quotes such as '#1b4b7a'",
            color=written,
            at=value,
        )
    return color


class Colors(Structured, tuple[str | tuple[str, str], ...]):
    """The value of a `colors` key. Each item is a colour for the next series, or a pair of a level and its colour."""

    @property
    def in_order(self) -> list[str]:
        return [item for item in self if isinstance(item, str)]

    @property
    def by_level(self) -> dict[str, str]:
        return dict(item for item in self if isinstance(item, tuple))

    @classmethod
    def read(cls, raw: Any, params: Params) -> "Colors":
        items: list[str | tuple[str, str]] = []
        for item in raw if isinstance(raw, list | tuple) else [raw]:
            if not isinstance(item, dict):
                items.append(_read_color(item, params, at=raw))
                continue
            for level, color in item.items():
                name = Word(fill(_as_located(level), params), place_of(level))
                items.append((name, _read_color(color, params, at=level)))
        colors = cls(items)
        if len(colors.in_order) > _MAX_IN_ORDER:
            raise Fault("too_many_colors", "`colors` lists at most {most}; remove some", most=_MAX_IN_ORDER, at=raw)
        return colors

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": [*SCALAR_SCHEMA["type"], "array", "object"]}
