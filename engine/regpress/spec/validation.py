"""Validates a piece of the tree and words each of pydantic's findings as a fault with a line and a remedy."""

import re
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from regpress.notices import habits
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Place, place_of
from regpress.notices.phrases import quoted, suggest
from regpress.spec.loader import Mapping
from regpress.spec.params import Params
from regpress.spec.parts import Part, UnknownKey, kind_named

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
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_BOUNDS |= {"min_length": "a list of at least", "max_length": "a list of at most"}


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
    """The innermost key on the path, short of one that a shorthand supplied."""
    name = "this entry"
    for step in path:
        if isinstance(raw, dict) and isinstance(step, str) and step != "[key]":
            name, raw = step, raw.get(step)
        elif isinstance(raw, list) and isinstance(step, int) and step < len(raw):
            raw = raw[step]
    return name


def _described(value: Any) -> str:
    if isinstance(value, dict):
        return "a set of keys (put quotes around text that holds `: `)"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    return "empty" if value is None else quoted(value)


def _message(error: ErrorDetails, raw: Any) -> str:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    name = _key_written(raw, error["loc"])
    if isinstance(value, UnknownKey):
        known = value.owner.keys()
        return f"unknown key {quoted(name)}; {habits.cure_for_key(name, known) or suggest(name, known)}"
    if kind == "missing":
        if isinstance(last := error["loc"][-1], int):
            return f"`{name}` has too few values; give two, as [0, 10]"
        return f"the key `{last}` is missing; add it"
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        habit = habits.VALUES.get(str(value)) if name in ("se", "family") else None
        return f"`{name}` cannot be {_described(value)}; {habit or suggest(str(value), choices)}"
    bounds = [f"{words} {context[bound]:,}" for bound, words in _BOUNDS.items() if bound in context]
    expected = bounds[0] if bounds else _EXPECTED.get(kind.split("_")[0], "written differently")
    return f"`{name}` must be {expected}, not {_described(value)}"


def _problems(error: ErrorDetails, raw: Any, place: Place | None) -> list[Notice]:
    where = _locate(raw, error["loc"], place)
    if isinstance(fault := error.get("ctx", {}).get("error"), Fault):
        return [notice.placed(notice.place or where) for notice in fault.notices]
    return [Notice("invalid_value", "{complaint}", complaint=_message(error, raw), at=where)]


def validate(kind: type[P], raw: Any, params: Params, at: object = None) -> P:
    try:
        part = kind.model_validate(Mapping() if raw is None else raw, context=params)
    except ValidationError as failure:
        errors, place = failure.errors(), place_of(at) or place_of(raw)
        # A list is also too short once its one bad item is discounted, which is not a second mistake.
        inside = {error["loc"][:-1] for error in errors}
        errors = [error for error in errors if error["type"] != "too_short" or error["loc"] not in inside]
        raise Fault.of(notice for error in errors for notice in _problems(error, raw, place)) from None
    part._place = place_of(at) or part.place
    return part


def choose_kind(kinds: dict[str, str], raw: Any, default: str | None, at: object) -> type[Part]:
    """The class that an entry's `kind` names."""
    kind = raw.get("kind", default) if isinstance(raw, dict) else default
    if kind is None:
        raise Fault("no_kind", "the key `kind` is missing; {remedy}", remedy=suggest("", kinds), at=at)
    if not isinstance(kind, str) or kind not in kinds:
        raise Fault(
            "unknown_kind",
            "unknown kind {kind:quoted}; {remedy}",
            kind=kind,
            remedy=suggest(str(kind), kinds),
            at=place_of(kind) or at,
        )
    return kind_named(kinds, kind)
