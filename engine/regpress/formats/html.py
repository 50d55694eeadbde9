"""A document as one self-contained page for a browser. It has no script, since mail and course sites remove them."""

import re

from regpress.document.document import Document
from regpress.formats.layout import on_screen
from regpress.formats.templates import Templates
from regpress.formats.variables import document_variables
from regpress.notices.notice import Warn

_SETS_A_COLOUR = re.compile(r"(?<![-\w])(color|background|background-color)\s*:")


def _can_be_dark(templates: Templates) -> bool:
    """Return whether the page may follow the reader's dark mode.

    Colours in a user's styles were chosen for a white page, unless there is a `dark.css` to go with them.
    """
    if "dark.css" in templates.overrides:
        return True
    return not any(_SETS_A_COLOUR.search(source) for _, source in templates.overrides.values())


def write(document: Document, templates: Templates, warn: Warn) -> bytes:
    variables = document_variables(document, on_screen(document.blocks))
    return templates.render("document.html", can_be_dark=_can_be_dark(templates), **variables).encode()
