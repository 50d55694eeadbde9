"""Keeps the methods of dataclasses compiled between commands, as Python keeps its modules.

`dataclasses` writes each method as text and hands it to `exec`. Compiling some 500 of those, ours and the libraries',
is a ninth of a small build. The text is the key, so a kept method is the very one that would have been compiled.
"""

import atexit
import dataclasses
import marshal
import zlib
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any

from regpress.paths import code_cache_folder
from regpress.pipeline.publish.folder import write_whole

# Upgrades leave texts that nothing asks for, so past this many the file starts afresh.
_MOST_METHODS = 5000


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


class CompiledMethods:
    """Marshalled code by its text. A file that is damaged, or cannot be read or written, is done without."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, bytes] = {}
        self._has_grown = False
        with suppress(OSError):
            data = path.read_bytes()
            if data[4:] and data[:4] == _checksum(data[4:]):
                self._known = marshal.loads(data[4:])

    def run(self, text: str, *namespaces: Any) -> None:
        """As `exec` would."""
        if text not in self._known:
            self._known[text] = marshal.dumps(compile(text, "<string>", "exec"))
            self._has_grown = True
        exec(marshal.loads(self._known[text]), *namespaces)

    def save(self) -> None:
        if self._has_grown:
            content = marshal.dumps(self._known if len(self._known) <= _MOST_METHODS else {})
            with suppress(OSError):
                write_whole(self._path, _checksum(content) + content)


def keep_compiled_dataclasses() -> None:
    """For the command's own process only, since it stands in for `exec` inside the standard library's module."""
    if folder := code_cache_folder():
        methods = CompiledMethods(folder / f"dataclasses.{MAGIC_NUMBER.hex()}")
        vars(dataclasses)["exec"] = methods.run
        atexit.register(methods.save)
