"""Keeps the built-in templates compiled between builds, as Python keeps its modules.

Compiling them takes longer than all the work of a small build.
"""

import pickle
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from regpress.installation import engine_digest
from regpress.paths import code_cache_folder


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """A cache of compiled templates, with one file for each.

    A build goes on without any file that it cannot read or write.
    """

    def __init__(self, folder: Path, syntax: str, users_sources: Iterable[str]) -> None:
        super().__init__(str(folder), f"%s.{syntax}")
        # A user's own templates may hold private words.
        self._never_kept = {self.get_source_checksum(source) for source in users_sources}

    def get_source_checksum(self, source: str) -> str:
        """Return a checksum of the source and the engine.

        Compiled code also depends on Jinja2's version, and on our settings and filters.
        """
        return super().get_source_checksum(engine_digest() + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if bucket.checksum not in self._never_kept:
            with suppress(OSError):
                super().dump_bytecode(bucket)


def compiled_templates(syntax: str, users_sources: Iterable[str]) -> CompiledTemplates | None:
    """Return the cache of compiled templates, or None if there is no folder for it.

    Environments that name the same `syntax` must compile a template alike.
    """
    folder = code_cache_folder()
    return CompiledTemplates(folder, syntax, users_sources) if folder else None
