"""Keeps the built-in templates compiled between builds, as Python keeps its modules.

Compiling them takes longer than all the work of a small build.
"""

import os
import pickle
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from regpress.installation import engine_digest


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """One file for each template. A build goes on without any file that it cannot read or write."""

    def __init__(self, folder: Path, syntax: str, users_sources: Iterable[str]) -> None:
        super().__init__(str(folder), f"%s.{syntax}")
        # A user's own templates may hold private words.
        self._never_kept = {self.get_source_checksum(source) for source in users_sources}

    def get_source_checksum(self, source: str) -> str:
        """Compiled code also depends on Jinja2's version, and on our settings and filters."""
        return super().get_source_checksum(engine_digest() + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if bucket.checksum not in self._never_kept:
            with suppress(OSError):
                super().dump_bytecode(bucket)


def _private_folder() -> Path | None:
    """The files are run as code, so there is no folder where it cannot be the user's alone."""
    try:
        named = Path(os.environ.get("XDG_CACHE_HOME", ""))
        caches = named if named.is_absolute() else Path.home() / ".cache"
        folder = caches / "regpress"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
    except (OSError, RuntimeError):
        return None
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
        return None
    return folder


def compiled_templates(syntax: str, users_sources: Iterable[str]) -> CompiledTemplates | None:
    """Environments that name the same `syntax` must compile a template alike."""
    folder = _private_folder()
    return CompiledTemplates(folder, syntax, users_sources) if folder else None
