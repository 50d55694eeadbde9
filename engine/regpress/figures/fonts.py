"""Finds installed fonts for the characters that the theme's own lack."""

import contextlib
from collections.abc import Iterable


def families_for(characters: Iterable[str]) -> list[str]:
    """Asks the system, because matplotlib's own list does not see a font that was installed after it was made."""
    from matplotlib import font_manager

    def preference(path: str) -> tuple[bool, bool, str]:
        return "regular" not in path.lower(), "serif" not in path.lower(), path

    lacking, families = set(map(ord, characters)), []
    for path in sorted(font_manager.findSystemFonts(), key=preference):
        # Colour fonts and damaged ones cannot be drawn with.
        with contextlib.suppress(OSError, RuntimeError, NotImplementedError):
            font = font_manager.get_font(path)
            if found := set(filter(font.get_char_index, lacking)):
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                lacking -= found
        if not lacking:
            break
    return families
