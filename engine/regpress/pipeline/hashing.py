"""Content hashes. This module, like all that an unchanged build needs, imports only the standard library."""

import hashlib
import json
from pathlib import Path


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of(value: object) -> str:
    return digest(json.dumps(value, default=repr).encode())


def files_under(folder: Path) -> list[str]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in found if not any(part.startswith((".", "__")) for part in path.parts))


def path_digest(path: Path) -> str | None:
    """Return the hash of a file's content or of a folder's list of files, or None if it cannot be read."""
    try:
        if path.is_dir():
            return digest_of(files_under(path))
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
