"""Reads a user's `templates` folder."""

import posixpath
from collections.abc import Callable

from regpress.document.schema import Overrides
from regpress.formats.templates import BUILT_IN
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import suggest
from regpress.pipeline.plan.files import Files
from regpress.text.decoding import decode

_SUFFIXES = (".html", ".css", ".tex", ".txt", ".md", ".typ")


def templates_in(folder: str, files: Files, read: Callable[[str], bytes], warn: Warn) -> Overrides:
    """Return the templates in a folder. Each overrides the built-in one of its name, whatever its subfolder."""
    overrides: Overrides = {}
    for name in (name for name in files.under(folder) if name.endswith(_SUFFIXES)):
        path = posixpath.normpath(f"{folder}/{name}")
        base = posixpath.basename(name)
        template = base if base in BUILT_IN else name
        if template in overrides:
            raise Fault(
                "template_overridden_twice",
                "{path} and {other} both override {template}; remove one",
                path=path,
                other=overrides[template][0],
                template=template,
                at=folder,
            )
        overrides[template] = path, decode(read(path))
    sources = " ".join(source for _, source in overrides.values())
    for name in overrides:
        if name in BUILT_IN or name in sources or "readme" in name.lower():
            continue
        warn(
            Notice(
                "unused_template",
                "nothing uses the template {name:quoted}; {cure}",
                name=name,
                cure=suggest(name, BUILT_IN),
            )
        )
    return overrides
