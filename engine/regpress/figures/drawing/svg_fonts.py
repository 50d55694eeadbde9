"""Puts into an SVG file the parts of the fonts that its text uses, so that it looks the same on any machine."""

import html
import io
import re
import string
from base64 import b64encode
from collections import defaultdict
from functools import lru_cache

from matplotlib import font_manager

_TEXT = re.compile(r'<(?:text|tspan)\b[^>]*?\bstyle="([^"]*)"[^>]*>([^<]+)<')
# The usual characters are always included, so that most figures of a report share one subset, which is slow to make.
_USUAL = frozenset(string.ascii_letters + string.digits + " \u00a0.,:;%()/-−")


@lru_cache(maxsize=32)
def _subset(path: str, face_index: int, characters: frozenset[str]) -> str:
    """Return a WOFF font with only these characters, in base 64."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    # As in the other formats, there are no ligatures.
    options = subset.Options(hinting=False, name_IDs=[0, 1, 2])
    options.layout_features = [feature for feature in options.layout_features if feature != "liga"]
    options.drop_tables += ["FFTM"]
    with TTFont(path, fontNumber=face_index, recalcTimestamp=False) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=map(ord, characters))
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(buffer := io.BytesIO())
    return b64encode(buffer.getvalue()).decode()


def _font_faces(svg: str) -> list[str]:
    """Return a CSS rule for each font that sets some character of the file."""
    written: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for css, words in _TEXT.findall(svg):
        style = dict(re.findall(r"([\w-]+): ([^;]+)", html.unescape(css)))
        face = (style["font-family"], style.get("font-style", "normal"), style.get("font-weight", "400"))
        written[face] |= set(html.unescape(words))
    used: dict[tuple[str, str, str, font_manager.FontPath], set[str]] = defaultdict(set)
    for (families, slant, weight), characters in written.items():
        for family in re.findall(r"'([^']+)'", families):
            wanted = font_manager.FontProperties(
                [family], "normal" if slant == "normal" else "italic", weight=int(weight)
            )
            path = font_manager.findfont(wanted)
            font = font_manager.get_font(path)
            if found := {character for character in characters if font.get_char_index(ord(character))}:
                used[family, slant, weight, path] |= found
                characters -= found
    return [
        f"@font-face {{ font-family: '{html.escape(family)}'; font-style: {slant}; font-weight: {weight}; "
        f"src: url(data:font/woff;base64,{_subset(path.path, path.face_index, _USUAL | characters)}) }}"
        for (family, slant, weight, path), characters in used.items()
    ]


def with_fonts(data: bytes) -> bytes:
    """Return matplotlib's SVG with its fonts inside, and with common ones named for editors that ignore those."""
    svg = data.decode()
    faces = "\n".join(_font_faces(svg))
    # Times has the widths of the usual font.
    svg = svg.replace("font-family: 'STIXGeneral', ", "font-family: 'STIXGeneral', 'Times New Roman', ")
    return svg.replace("</style>", f"\n{faces}</style>", 1).encode()
