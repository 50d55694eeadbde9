"""An output folder, and the working files and archive that lie beside it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from regpress.notices.faults import BUSY, Fault

MANIFEST = "manifest.json"


def under(folder: str, name: str) -> str:
    """Return the path of an entry's file from the output folder. `folder` is "" for a spec that is built once."""
    return f"{folder}/{name}" if folder else name


def write_whole(path: Path, data: bytes) -> None:
    """Write a file atomically, so that readers see the old content or the new, and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class OutputFolder:
    """Where a spec publishes (`out`), with its lock and cache (`state`) and its archived runs (`archive`)."""

    def __init__(self, out: Path, spec: Path) -> None:
        # As the user wrote it, for messages.
        self.shown = out
        self.out = out.resolve()
        self.spec = spec.absolute()
        self.holds_the_spec = self.spec.resolve().is_relative_to(self.out)
        parent = self.out.parent
        is_parent_read_only = parent.exists() and not os.access(parent, os.W_OK)
        # Nothing can be kept beside a mounted volume or a project's own folder, nor can either be swapped.
        self.is_fixed = os.path.ismount(self.out) or self.holds_the_spec or is_parent_read_only
        if self.is_fixed:
            self.state = self.out / ".regpress"
            self.archive = self.out / "archive"
        else:
            self.state = parent / f".{self.out.name}.regpress"
            self.archive = parent / f"{self.out.name}.archive"
        self.cache = self.state / "cache"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the output folder, or raise a fault if another run has it.

        The operating system holds the lock, and frees it however the process ends.
        """
        from filelock import FileLock, Timeout

        if self.out.exists() and not self.out.is_dir():
            raise Fault("out_is_file", "{folder} is a file; give --out a folder", folder=self.shown)
        self.state.mkdir(parents=True, exist_ok=True)
        if not (ignore := self.state / ".gitignore").exists():
            write_whole(ignore, b"*\n")
        lock = FileLock(self.state / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise Fault(
                "busy",
                "another run is building {folder}; wait for it to end, or use another --out",
                folder=self.shown,
                status=BUSY,
            ) from None
        try:
            yield
        finally:
            lock.release()
