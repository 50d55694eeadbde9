"""A user's `templates` folder."""

import posixpath
from collections.abc import Callable

from regpress.build.files import Files
from regpress.render.schema import Overrides
from regpress.render.templates import BUILT_IN
from regpress.spec.decoding import decode
from regpress.spec.faults import Fault, quoted, suggest

_SUFFIXES = (".html", ".css", ".tex", ".txt", ".md")


def templates_in(folder: str, files: Files, read: Callable[[str], bytes], warn: Callable[[str], None]) -> Overrides:
    """A file overrides the built-in one of its name, whichever subfolder it lies in."""
    overrides: Overrides = {}
    for name in (name for name in files.under(folder) if name.endswith(_SUFFIXES)):
        path, base = posixpath.normpath(f"{folder}/{name}"), posixpath.basename(name)
        if (own := base if base in BUILT_IN else name) in overrides:
            raise Fault(f"{path} and {overrides[own][0]} both override {own}; remove one", folder)
        overrides[own] = path, decode(read(path))
    sources = " ".join(source for _, source in overrides.values())
    for name in (
        name for name in overrides if name not in BUILT_IN and name not in sources and "readme" not in name.lower()
    ):
        warn(f"nothing uses the template {quoted(name)}; {suggest(name, BUILT_IN)}")
    return overrides
