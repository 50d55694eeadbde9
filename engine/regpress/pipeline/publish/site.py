"""An output folder, and the working files and archive that lie beside it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from regpress.notices.faults import BUSY, Fault

MANIFEST = "manifest.json"


def write_whole(path: Path, data: bytes) -> None:
    """Readers see the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Site:
    def __init__(self, out: Path, spec: Path) -> None:
        self.shown, self.out, self.spec = out, out.resolve(), spec.absolute()
        parent = self.out.parent
        # Nothing can be kept beside a mounted volume or a project's own folder, nor can either be swapped.
        self.is_fixed = (
            os.path.ismount(self.out)
            or self.spec.resolve().is_relative_to(self.out)
            or (parent.exists() and not os.access(parent, os.W_OK))
        )
        self.state = self.out / ".regpress" if self.is_fixed else parent / f".{self.out.name}.regpress"
        self.archive = self.out / "archive" if self.is_fixed else parent / f"{self.out.name}.archive"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, and frees it however the process ends."""
        from filelock import FileLock, Timeout

        if self.out.exists() and not self.out.is_dir():
            raise Fault("out_is_file", "{shown} is a file; give --out a folder", shown=self.shown)
        self.state.mkdir(parents=True, exist_ok=True)
        if not (ignore := self.state / ".gitignore").exists():
            write_whole(ignore, b"*\n")
        lock = FileLock(self.state / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise Fault(
                "busy",
                "another run is building {shown}; wait for it to end, or use another --out",
                shown=self.shown,
                status=BUSY,
            ) from None
        try:
            yield
        finally:
            lock.release()
