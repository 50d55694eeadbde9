"""Identifies an installation of regpress, so that results cached by other code are not reused."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

from regpress.paths import ENGINE, TEMPLATES


@cache
def engine_digest() -> str:
    """Return a hash of regpress's code and templates, and of the versions of Python and all installed packages."""
    total = hashlib.sha256(sys.version.encode())
    for root in (ENGINE, TEMPLATES):
        for folder, inside, names in os.walk(root):
            inside[:] = sorted(name for name in inside if name != "__pycache__")
            for name in sorted(names):
                # Making a Path of each of some 600 files would take as long as reading them.
                with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                    total.update(file.read())
    for entry in sys.path:
        if entry.endswith("-packages"):
            total.update(" ".join(sorted(path.name for path in Path(entry).glob("*.dist-info"))).encode())
    return total.hexdigest()
