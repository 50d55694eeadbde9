"""A drawn figure."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from regpress.text.inline import Text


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
