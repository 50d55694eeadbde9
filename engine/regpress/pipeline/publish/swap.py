"""Exchanges two folders in one step, which the standard library cannot."""

import ctypes
import os
import sys
from pathlib import Path

# From <fcntl.h> and <linux/fs.h>; macOS gives RENAME_SWAP the same value.
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def exchange(first: Path, second: Path) -> bool:
    """False, with nothing changed, where the system or the file system cannot do it."""
    if sys.platform not in ("linux", "darwin"):
        return False
    library, paths = ctypes.CDLL(None), (os.fsencode(first), os.fsencode(second))
    if hasattr(library, "renameat2"):
        return library.renameat2(_AT_FDCWD, paths[0], _AT_FDCWD, paths[1], _RENAME_EXCHANGE) == 0
    return hasattr(library, "renamex_np") and library.renamex_np(*paths, _RENAME_EXCHANGE) == 0
