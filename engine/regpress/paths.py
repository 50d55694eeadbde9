"""Where regpress's own files are, in a checkout or installed."""

import os
import sys
from importlib import import_module
from pathlib import Path

ENGINE = Path(__file__).parent
TEMPLATES = Path(str(import_module("regpress.templates").__file__)).parent


def code_cache_folder() -> Path | None:
    """Return the folder that keeps compiled code between builds.

    The code is executed, so return None if the folder cannot be made private to the user.
    """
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
