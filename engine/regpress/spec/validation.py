"""Validates a piece of the tree, and turns each of pydantic's errors into a fault with a line and a cure."""

import re
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from regpress.notices import habits
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Place, place_of
from regpress.notices.phrases import quoted, suggest
from regpress.registry import with_plugin_hint
from regpress.spec.loader import Mapping
from regpress.spec.params import Params
from regpress.spec.parts import Kinds, Part, UnknownKey

P = TypeVar("P", bound=Part)

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "a single value",
    "dict": "a set of `key: value` pairs",
    "model": "a set of `key: value` pairs",
    "tuple": "a list, such as [a, b]",
    "list": "a list, such as [a, b]",
}
_BOUNDS = {
    "ge": "at least",
    "gt": "above",
    "le": "at most",
    "lt": "below",
    "min_length": "a list of at least",
    "max_length": "a list of at most",
}


def _locate(raw: Any, path: tuple[int | str, ...], place: Place | None) -> Place | None:
    for step in path:
        if isinstance(raw, dict) and step in raw:
            place = place_of(raw.key(step) if isinstance(raw, Mapping) else None) or place
            raw = raw[step]
        elif isinstance(raw, list) and isinstance(step, int) and step < len(raw):
            raw = raw[step]
            place = place_of(raw) or place
    return place


def _key_written(raw: Any, path: tuple[int | str, ...]) -> str:
    """Return the innermost key on an error's path that the user wrote, and not one that a shorthand supplied."""
    name = "this entry"
    for step in path:
        if isinstance(raw, dict) and isinstance(step, str) and step != "[key]":
            name = step
            raw = raw.get(step)
        elif isinstance(raw, list) and isinstance(step, int) and step < len(raw):
            raw = raw[step]
    return name


def _described(value: Any) -> str:
    if isinstance(value, dict):
        return "a set of keys (put quotes around text that holds `: `)"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    return "empty" if value is None else quoted(value)


def _expected(error: ErrorDetails) -> str:
    context = error.get("ctx", {})
    for bound, words in _BOUNDS.items():
        if bound in context:
            return f"{words} {context[bound]:,}"
    return _EXPECTED.get(error["type"].split("_")[0], "written differently")


def _notice(error: ErrorDetails, raw: Any) -> Notice:
    value = error["input"]
    name = _key_written(raw, error["loc"])
    if isinstance(value, UnknownKey):
        known = value.owner.keys()
        cure = habits.cure_for_key(name, known) or suggest(name, known)
        return Notice("unknown_key", "unknown key {name:quoted}; {cure}", name=name, cure=cure)
    if error["type"] == "missing":
        absent = error["loc"][-1]
        if isinstance(absent, int):
            return Notice("too_few_values", "`{name}` has too few values; give two, as [0, 10]", name=name)
        return Notice("missing_key", "the key `{name}` is missing; add it", name=absent)
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        habit = habits.VALUES.get(str(value)) if name in ("se", "type", "family") else None
        return Notice(
            "unknown_choice",
            "`{name}` cannot be {value}; {cure}",
            name=name,
            value=_described(value),
            cure=habit or suggest(str(value), choices),
        )
    return Notice(
        "invalid_value",
        "`{name}` must be {expected}, not {value}",
        name=name,
        expected=_expected(error),
        value=_described(value),
    )


def _notices(error: ErrorDetails, raw: Any, place: Place | None) -> list[Notice]:
    where = _locate(raw, error["loc"], place)
    fault = error.get("ctx", {}).get("error")
    if isinstance(fault, Fault):
        return [notice.placed(notice.place or where) for notice in fault.notices]
    return [_notice(error, raw).placed(where)]


def validate(kind: type[P], raw: Any, params: Params, at: object = None) -> P:
    """Return a piece of the tree as a part of this kind, with `params` filled in.

    Raise one fault that lists every mistake.
    """
    try:
        part = kind.model_validate(Mapping() if raw is None else raw, context=params)
    except ValidationError as failure:
        errors = failure.errors()
        place = place_of(at) or place_of(raw)
        # A list is also too short once its one bad item is discounted, which is not a second mistake.
        inside = {error["loc"][:-1] for error in errors}
        errors = [error for error in errors if error["type"] != "too_short" or error["loc"] not in inside]
        raise Fault.of(notice for error in errors for notice in _notices(error, raw, place)) from None
    part._place = place_of(at) or part.place
    return part


def choose_kind(kinds: Kinds, raw: Any, default: str | None, at: object) -> type[Part]:
    """Return the class that a definition's `kind` names."""
    kind = raw.get("kind", default) if isinstance(raw, dict) else default
    if kind is None:
        raise Fault("no_kind", "the key `kind` is missing; {cure}", cure=suggest("", kinds), at=at)
    if not isinstance(kind, str) or not kinds.find(kind):
        cure = suggest(str(kind), kinds)
        raise Fault(
            "unknown_kind",
            "unknown kind {kind:quoted}; {cure}",
            kind=kind,
            cure=with_plugin_hint(cure) if kinds.takes_plugins else cure,
            at=place_of(kind) or at,
        )
    return kinds[kind].load()
