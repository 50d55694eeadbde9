"""Finds the theme's font, and installed fonts for the characters that it lacks.

It asks the system, because matplotlib's own list does not see a font that was installed after the list was made.
"""

import contextlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from matplotlib import font_manager

from regpress.notices.notice import Notice, Warn

# These come with matplotlib, so they look the same on every machine.
DEFAULT_FONT_FAMILY = "STIXGeneral"
_GENERIC_FAMILIES = {"serif": DEFAULT_FONT_FAMILY, "sans-serif": "DejaVu Sans", "monospace": "DejaVu Sans Mono"}


class Fonts(NamedTuple):
    family: str = DEFAULT_FONT_FAMILY
    fallbacks: tuple[str, ...] = ()
    # Whether the font has PostScript outlines, which matplotlib cannot embed as TrueType.
    is_postscript: bool = False


def _preference(path: str) -> tuple[bool, bool, str]:
    return "regular" not in path.lower(), "serif" not in path.lower(), path


def _installed() -> Iterator[tuple[str, Any]]:
    for path in sorted(font_manager.findSystemFonts(), key=_preference):
        # Colour fonts and damaged ones cannot be drawn with.
        with contextlib.suppress(OSError, RuntimeError, NotImplementedError):
            yield path, font_manager.get_font(path)


@cache
def _register(path: str) -> None:
    font_manager.fontManager.addfont(path)


def _listed_as(family: str) -> list[Any]:
    return [entry for entry in font_manager.fontManager.ttflist if entry.name.casefold() == family.casefold()]


def theme_fonts(wanted: str | None, warn: Warn) -> Fonts:
    if wanted is None or wanted in _GENERIC_FAMILIES:
        return Fonts(_GENERIC_FAMILIES[wanted or "serif"])
    if not _listed_as(wanted):
        for path, font in _installed():
            if font.family_name.casefold() == wanted.casefold():
                _register(path)
    if entries := _listed_as(wanted):
        return Fonts(entries[0].name, is_postscript=any(entry.fname.lower().endswith(".otf") for entry in entries))
    warn(
        Notice(
            "font_missing",
            "the font {font:quoted} is not installed, so the usual one stands in; install it, or name another",
            font=wanted,
            at=wanted,
        )
    )
    return Fonts()


def families_for(characters: Iterable[str]) -> list[str]:
    lacking = set(map(ord, characters))
    families = []
    for path, font in _installed():
        if found := set(filter(font.get_char_index, lacking)):
            with contextlib.suppress(OSError, RuntimeError, NotImplementedError):
                _register(path)
                families.append(font.family_name)
                lacking -= found
        if not lacking:
            break
    return families
