"""A plug-in's filter for live numbers."""

from collections.abc import Callable
from datetime import date
from typing import Any

import jinja2
import numpy as np

from regpress.plugin_support.definition import Definition, described


def _plain(value: Any, definition: Definition) -> Any:
    """Return a filter's result as a value that the body can print. Text loses any claim to be markup."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [None if item is None else _plain(item, definition) for item in value]
    if isinstance(value, str):
        return str.__str__(value)
    if not isinstance(value, int | float | date):
        raise definition.wrong_result(described(value), "return text, a number, a date or a list of those")
    return value


def checked_filter(definition: Definition) -> Callable[..., Any]:
    def run(*args: Any, **keywords: Any) -> Any:
        # An unknown name is reported once, where it is printed.
        for value in (*args, *keywords.values()):
            if isinstance(value, jinja2.Undefined):
                return value
        with definition.running():
            result = definition.implementation(
                *map(_copied, args), **{name: _copied(value) for name, value in keywords.items()}
            )
        return _plain(result, definition)

    return run


def _copied(value: Any) -> Any:
    return list(value) if isinstance(value, list) else value
