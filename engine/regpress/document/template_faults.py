"""Errors of Jinja2 inside a user's template or body, as faults."""

import re
import traceback
from collections.abc import Container, Iterator
from contextlib import contextmanager

import jinja2

from regpress.document.filters import unknown_filter
from regpress.notices.faults import Fault
from regpress.notices.notice import Place
from regpress.notices.phrases import quoted


def _explanation(error: Exception) -> str:
    if message := unknown_filter(error):
        return message
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no file {quoted(error.name)} to include or extend; check its name and folder"
    if isinstance(error, jinja2.TemplateSyntaxError):
        is_about_tags = re.search("tag|filter|test", str(error.message))
        cure = "correct it" if is_about_tags else "if these braces are math or text, put a space between them"
        return f"{str(error.message).rstrip('.')}; {cure}"
    if isinstance(error, jinja2.exceptions.SecurityError):
        return f"{str(error).rstrip('.')}; a template can read results but not run Python"
    if isinstance(error, RecursionError):
        return "this includes or calls itself without end; remove the loop"
    return str(error) if isinstance(error, jinja2.UndefinedError) else f"{error}; correct this expression"


@contextmanager
def blaming_templates(users_files: Container[str]) -> Iterator[None]:
    """Turn an error inside one of the user's files into a fault at its line."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        place = next((Place(file, line) for file, line in reversed(frames) if file in users_files), None)
        if isinstance(error, Fault):
            error.notices = [notice.placed(notice.place or place) for notice in error.notices]
        elif place:
            raise Fault("template_error", "{complaint}", complaint=_explanation(error), at=place) from None
        raise
