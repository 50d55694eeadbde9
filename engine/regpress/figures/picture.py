"""A drawn figure."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from regpress.text.inline import Text

# An SVG whose letters are outlines. A document's PDF takes it where it cannot take the figure's PDF.
OUTLINED_SVG = "outlined.svg"
# PDF/UA keeps a font's code 0 for a missing character, and matplotlib gives it to a glyph of several characters.
# Journals refuse Type 3 fonts.
_UNFIT_FONT = re.compile(rb"obj\n\[ 0 \[|/Subtype /Type3")


def can_be_embedded(pdf: bytes) -> bool:
    """Return whether the fonts of a figure's PDF may be part of a document's."""
    return not _UNFIT_FONT.search(pdf)


class Picture(NamedTuple):
    # The content of each file, by its extension.
    files: Mapping[str, bytes]
    caption: Text
    # The alt text, for readers who cannot see the figure.
    description: str
    # The width in inches.
    width: float

    def to_bytes(self) -> bytes:
        sizes = {extension: len(data) for extension, data in self.files.items()}
        header = json.dumps([sizes, self.caption.source, self.description, self.width]).encode()
        return b"".join([header, b"\n", *self.files.values()])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Picture":
        header, _, rest = data.partition(b"\n")
        sizes, caption, description, width = json.loads(header)
        files = {}
        for extension, size in sizes.items():
            files[extension] = rest[:size]
            rest = rest[size:]
        return cls(files, Text(caption), description, width)
