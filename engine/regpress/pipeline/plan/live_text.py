"""Fills in live values, such as `{{ models.m.nobs }}`, in the text of a title, a caption or a note."""

import itertools
import re
from collections.abc import Callable, Collection
from typing import Any

from regpress.expressions.names_read import PLACEHOLDER
from regpress.spec.loader import Items, Located, Mapping
from regpress.spec.params import parameter_named
from regpress.text.inline import shield

# Gives the words that a Jinja expression prints.
LiveValue = Callable[[Located], str]
# Math has double braces too, but no such name in them.
_READS_A_VALUE = re.compile(r"[A-Za-z_]\w*\.[A-Za-z_]|\b(?:models|data|analyses|tables|numbers|params|entry)\[")


def _in_text(text: Located, value_of: LiveValue) -> Located:
    def replacement(match: re.Match[str]) -> str:
        expression = match[1]
        # A bare parameter is filled in when the key is validated.
        if parameter_named(expression) or not _READS_A_VALUE.search(expression):
            return match[0]
        return shield(value_of(Located(expression, text.place)))

    return text.rewritten(PLACEHOLDER.sub(replacement, text))


def _walk(tree: Any, keys: Collection[str], value_of: LiveValue, *, is_live: bool) -> Any:
    if isinstance(tree, Located) and is_live:
        return _in_text(tree, value_of)
    copy: Items | Mapping
    if isinstance(tree, Items):
        copy = Items(_walk(item, keys, value_of, is_live=is_live) for item in tree)
    elif isinstance(tree, Mapping):
        copy = Mapping()
        for name, inner in tree.items():
            new_name = _walk(name, keys, value_of, is_live=is_live)
            copy[new_name] = _walk(inner, keys, value_of, is_live=is_live or name in keys)
    else:
        return tree
    copy.place = tree.place
    return copy


def with_live_values(tree: Mapping, keys: Collection[str], value_of: LiveValue) -> Mapping:
    """Return a copy of the tree with the live values under these keys, at any depth, filled in as literal text."""
    return _walk(tree, keys, value_of, is_live=False) if keys else tree


def with_dummy_values(tree: Mapping, keys: Collection[str]) -> Mapping:
    """Return the tree with a dummy number for each live value, so that it can be validated before fitting."""
    numbers = itertools.count(1)
    return with_live_values(tree, keys, lambda _: str(next(numbers)))
