"""Reads a build's files, and records the hash of the exact bytes that were used."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.phrases import nearest, quoted
from regpress.pipeline.hashing import digest, digest_of, files_under

_KEPT_BYTES = 20_000_000


class Files:
    """Reads files by their paths from the spec's `folder`, each once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.digests: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self.held: dict[str, bytes] = {}
        self.listings: dict[str, list[str]] = {}
        # Every path asked for, including those that could not be read, since a preview must watch them too.
        self.asked: set[str] = set()
        # Data frames from Python, by the path that stands for each.
        self.data_frames: dict[str, Any] = {}

    def _missing_file_fault(self, name: str) -> Fault:
        path = self.folder / name
        neighbours = sorted(other.name for other in path.parent.iterdir()) if path.parent.is_dir() else []
        if close := nearest(path.name, neighbours):
            cure = f"did you mean {quoted(Path(name).with_name(close).as_posix())}?"
        else:
            cure = "paths are relative to the spec"
        return Fault("no_such_file", "there is no file {name}; {cure}", name=quoted(name, 200), cure=cure, at=name)

    def hold(self, name: str, data: bytes) -> None:
        """Use these bytes for the file from now on, whatever is on the disk."""
        found = digest(data)
        if self.digests.setdefault(str(name), found) != found:
            raise Fault("file_changed", "{name} changed during the build; build again", name=name, at=name)
        self.held[str(name)] = data
        self.sizes[str(name)] = len(data)

    def read(self, name: str) -> bytes:
        self.asked.add(str(name))
        if name in self.held:
            return self.held[name]
        path = self.folder / name
        try:
            if path.exists() and not path.is_file():
                raise Fault("not_a_file", "{name:quoted} is not a file; name one", name=name, at=name)
            if path.stat().st_size > limits.FILE_BYTES:
                raise Fault(
                    "file_too_large",
                    "{name} is over the limit of {limit:,} bytes; read part of it with `sql`",
                    name=name,
                    limit=limits.FILE_BYTES,
                    at=name,
                )
            data = path.read_bytes()
        except Fault:
            raise
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise self._missing_file_fault(name) from None
        except OSError as error:
            raise Fault(
                "unreadable_file",
                "cannot read {name:quoted}: {reason}; check its permissions",
                name=name,
                reason=error.strerror,
                at=name,
            ) from None
        self.hold(name, data)
        return data

    @contextmanager
    def prefetching(self, names: Iterable[str]) -> Iterator[None]:
        """Read and hash the first large one of these files in another thread. Read no file inside the block."""
        large = next(filter(self._is_large, names), None)
        if large is None:
            yield
            return

        def read() -> None:
            with suppress(Fault, MemoryError):  # Whatever needs the file raises this again.
                self.read(large)

        reader = threading.Thread(target=read)
        reader.start()
        try:
            yield
        finally:
            reader.join()

    def _is_large(self, name: str) -> bool:
        try:
            return (self.folder / name).stat().st_size > _KEPT_BYTES
        except (OSError, ValueError):
            return False

    def digest(self, name: str) -> str:
        if name not in self.digests:
            self.read(name)
        return self.digests[name]

    def take(self, name: str) -> bytes:
        """Return a file's bytes, and drop them from memory here if the file is large."""
        data = self.read(name)
        if len(data) > _KEPT_BYTES:
            del self.held[name]
        return data

    def under(self, name: str) -> list[str]:
        self.asked.add(str(name))
        if name not in self.listings:
            if not (self.folder / name).is_dir():
                raise Fault(
                    "no_such_folder",
                    "there is no folder {name:quoted}; paths are relative to the spec",
                    name=name,
                    at=name,
                )
            self.listings[str(name)] = files_under(self.folder / name)
            self.digests[str(name)] = digest_of(self.listings[name])
        return self.listings[name]
