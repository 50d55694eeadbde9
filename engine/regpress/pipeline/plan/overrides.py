"""A user's `templates` folder."""

import posixpath
from collections.abc import Callable

from regpress.document.schema import Overrides
from regpress.formats.templates import BUILT_IN
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import suggest
from regpress.pipeline.plan.files import Files
from regpress.text.decoding import decode

_SUFFIXES = (".html", ".css", ".tex", ".txt", ".md")


def templates_in(folder: str, files: Files, read: Callable[[str], bytes], warn: Warn) -> Overrides:
    """A file overrides the built-in one of its name, whichever subfolder it lies in."""
    overrides: Overrides = {}
    for name in (name for name in files.under(folder) if name.endswith(_SUFFIXES)):
        path, base = posixpath.normpath(f"{folder}/{name}"), posixpath.basename(name)
        if (own := base if base in BUILT_IN else name) in overrides:
            raise Fault(
                "template_overridden_twice",
                "{path} and {overrides} both override {own}; remove one",
                path=path,
                overrides=overrides[own][0],
                own=own,
                at=folder,
            )
        overrides[own] = path, decode(read(path))
    sources = " ".join(source for _, source in overrides.values())
    for name in (
        name for name in overrides if name not in BUILT_IN and name not in sources and "readme" not in name.lower()
    ):
        warn(
            Notice(
                "unused_template",
                "nothing uses the template {name:quoted}; {remedy}",
                name=name,
                remedy=suggest(name, BUILT_IN),
            )
        )
    return overrides
