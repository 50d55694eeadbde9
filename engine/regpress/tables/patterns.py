"""The patterns of the key `cells`, such as "{estimate} ({std_error:3})". A pattern holds names and formats only."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from string import Formatter
from typing import Any, NamedTuple

from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.notice import place_of
from regpress.spec.params import Params
from regpress.spec.parts import Prose, Structured, Word
from regpress.text.inline import Text
from regpress.text.number_formats import NumberFormat, format_named

STARS = "stars"
MAX_DECIMALS = 15
_MAX_CHARACTERS = 500
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_EXAMPLE = 'cells: "{estimate} ({std_error:3})"'


class PatternField(NamedTuple):
    """A value's place in a pattern."""

    name: str
    decimals: int | None = None
    format: NumberFormat | None = None


class PatternItem(NamedTuple):
    """A field or a bracket, with the literal text that is shown only if it is."""

    # Shown only between this item and an earlier one, as the comma of "{low}, {high}" is.
    separator: str
    before: str
    body: "PatternField | Bracket"
    after: str


class Bracket(NamedTuple):
    """The items between a pair of brackets, which are shown only if one of the items is."""

    pair: str
    items: tuple[PatternItem, ...]


def fields_in(items: tuple[PatternItem, ...]) -> Iterator[PatternField]:
    for item in items:
        yield from [item.body] if isinstance(item.body, PatternField) else fields_in(item.body.items)


@dataclass(frozen=True, eq=False)
class LinePattern:
    """One line of a cell."""

    source: str
    items: tuple[PatternItem, ...]

    @classmethod
    def parse(cls, source: str) -> "LinePattern":
        with blame(source):
            return cls(source, _items(_nested(_tokens(source))))

    @cached_property
    def fields(self) -> tuple[PatternField, ...]:
        return tuple(fields_in(self.items))

    def bracket_around(self, name: str) -> str | None:
        """Return the pair of brackets in which a value stands, "" if it is in none, or None if it is not shown."""
        for item in self.items:
            if any(field.name == name for field in fields_in((item,))):
                return item.body.pair if isinstance(item.body, Bracket) else ""
        return None


Lines = tuple[LinePattern, ...]


@dataclass(frozen=True, eq=False)
class CellPatterns(Structured):
    """The lines of a cell, or of several cells side by side under their headings."""

    # Without headings, there is one entry whose heading is None.
    columns: tuple[tuple[Text | None, Lines], ...]

    @classmethod
    def of(cls, *lines: str) -> "CellPatterns":
        return cls(((None, tuple(map(LinePattern.parse, lines))),))

    @classmethod
    def of_value(cls, name: str) -> "CellPatterns":
        """Return the pattern that shows one value alone, whatever characters its name has."""
        return cls(((None, (LinePattern(name, (PatternItem("", "", PatternField(name), ""),)),)),))

    @classmethod
    def side_by_side(cls, *columns: tuple[Text, str]) -> "CellPatterns":
        return cls(tuple((heading, (LinePattern.parse(line),)) for heading, line in columns))

    @property
    def has_headings(self) -> bool:
        return self.columns[0][0] is not None

    @property
    def patterns(self) -> list[LinePattern]:
        return [pattern for _, lines in self.columns for pattern in lines]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The values that the patterns read, and `stars` if they show those."""
        return tuple(dict.fromkeys(field.name for pattern in self.patterns for field in pattern.fields))

    def check_names(self, available: Collection[str]) -> None:
        """Raise a fault for the first name that is not among the table's values."""
        for pattern in self.patterns:
            for field in pattern.fields:
                if field.name not in available:
                    raise _unknown_value(field.name, available, pattern.source)

    @classmethod
    def read(cls, raw: Any, params: Params) -> "CellPatterns":
        if not isinstance(raw, dict):
            return cls(((None, _lines(raw)),))
        if not raw or None in raw.values():
            raise _unquoted(raw)
        headings = [Prose.read(Word(heading, place_of(heading)), params) for heading in raw]  # type: ignore[attr-defined]
        return cls(tuple(zip(headings, map(_lines, raw.values()))))

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": ["string", "array", "object"]}


def _unknown_value(name: str, available: Collection[str], at: object) -> Fault:
    if re.fullmatch(r"[\w. -]+", name):
        return unknown("value of this table named", name, available, at)
    return Fault(
        "pattern_computes",
        "a pattern shows values by their names and computes nothing, so it cannot show {name:quoted}; make that a "
        "column with a `mutate` step or an analysis, and name the column",
        name=name,
        at=at,
    )


def _unquoted(at: object) -> Fault:
    wording = "YAML reads a pattern that starts with a brace as a mapping; put it in quotes, as `{example}`"
    return Fault("pattern_unquoted", wording, example=_EXAMPLE, at=at)


def _lines(raw: Any) -> Lines:
    sources = raw if isinstance(raw, list | tuple) else [raw]
    if any(isinstance(source, dict) for source in sources):
        raise _unquoted(raw)
    if not sources or not all(isinstance(source, str) for source in sources):
        raise Fault(
            "cells_shape",
            "give a pattern, as `{example}`; a list of them for lines under one another; or `heading: pattern` for "
            "columns side by side",
            example=_EXAMPLE,
            at=raw,
        )
    return tuple(map(LinePattern.parse, sources))


def _tokens(source: str) -> list[PatternField | str]:
    """Return the pattern's fields and its literal characters."""
    if len(source) > _MAX_CHARACTERS:
        raise Fault("pattern_too_long", "a pattern has at most {most} characters; shorten it", most=_MAX_CHARACTERS)
    if "\n" in source.strip() or "<br" in source:
        example = 'cells: ["{estimate}", "({std_error})"]'
        raise Fault("pattern_lines", "a pattern is one line; for several, give a list, as `{example}`", example=example)
    if doubled := re.search(r"(?<!\{)\{\{\s*([\w.]+)[^{}]*\}\}", source):
        wording = "a pattern names a value in single braces; write {cure}"
        raise Fault("pattern_double_braces", wording, cure="{" + doubled[1] + "}")
    try:
        parts = list(Formatter().parse(source))
    except ValueError:
        wording = "the braces of {pattern:quoted} do not pair up; close each, and double one that is to be printed"
        raise Fault("pattern_braces", wording, pattern=source) from None
    tokens: list[PatternField | str] = []
    for literal, name, form, conversion in parts:
        tokens += (
            " " * literal[:1].isspace()
            + " ".join(literal.split())
            + " " * (literal[-1:].isspace() and bool(literal.strip()))
        )
        if name is not None:
            tokens.append(
                _field(name.strip().strip("`") + (f"!{conversion}" if conversion else ""), (form or "").strip())
            )
    if not any(isinstance(token, PatternField) for token in tokens):
        wording = "{pattern:quoted} shows no value; put a value's name in braces, as in `{example}`"
        raise Fault("pattern_without_value", wording, pattern=source, example=_EXAMPLE)
    return tokens


def _field(name: str, form: str) -> PatternField:
    """Return the field of `{name}`, `{name:3}`, `{name:percent}` or `{name:percent:0}`."""
    if not name:
        raise Fault(
            "pattern_without_name", "name the value in each pair of braces, as in `{example}`", example=_EXAMPLE
        )
    if name == STARS and form:
        raise Fault("stars_with_format", "the stars take no format; write {cure}", cure="{stars}")
    if python := re.fullmatch(r"%?\d*,?\.(\d+)([f%]?)", form):
        cure = f"{{{name}:{'percent:' if python[2] == '%' else ''}{python[1]}}}"
        raise Fault("pattern_format", "a pattern gives decimals as a whole number; write {cure}", cure=cure)
    parts = re.fullmatch(r"(?:(.+):)?([0-9]+)", form)
    format_name, decimals = (parts[1], int(parts[2])) if parts else (form, None)
    if decimals is not None and decimals > MAX_DECIMALS:
        raise Fault("pattern_decimals", "a number has at most {most} decimals; ask for fewer", most=MAX_DECIMALS)
    return PatternField(name, decimals, format_named(format_name) if format_name else None)


def _nested(tokens: list[PatternField | str]) -> list[PatternField | Bracket | str]:
    """Return the tokens with each pair of brackets that holds a field as one `Bracket`. Other brackets stay text."""
    nested: list[PatternField | Bracket | str] = []
    opened: list[int] = []
    for token in tokens:
        if opened and token == _CLOSING[str(nested[opened[-1]])]:
            start = opened.pop()
            if not all(isinstance(inner, str) for inner in nested[start:]):
                nested[start:] = [Bracket(f"{nested[start]}{token}", _items(nested[start + 1 :]))]
                continue
        elif isinstance(token, str) and token in _CLOSING:
            opened.append(len(nested))
        nested.append(token)
    return nested


def _items(tokens: list[PatternField | Bracket | str]) -> tuple[PatternItem, ...]:
    """Return the fields and brackets, each with its share of the text around it."""
    bodies = [token for token in tokens if not isinstance(token, str)]
    gaps = [""]
    for token in tokens:
        if isinstance(token, str):
            gaps[-1] += token
        else:
            gaps.append("")
    shares = [("", "", gaps[0].lstrip()), *map(_shared, gaps[1:-1]), (gaps[-1].rstrip(), "", "")]
    return tuple(
        PatternItem(separator, before, body, after)
        for (_, separator, before), body, (after, _, _) in zip(shares, bodies, shares[1:])
    )


def _shared(gap: str) -> tuple[str, str, str]:
    """Divide the text between two items into the first one's suffix, their separator, and the second one's prefix.

    So "{share}% of ${total}" keeps its "%" without a total, and "{b}, p = {p}" its "p = " without a b.
    """
    if " " not in gap:
        # A hyphen between two numbers would be read as a minus sign.
        return "", "–" if gap == "-" else gap, ""
    suffix = gap.partition(" ")[0].rstrip(",;:")
    prefix = re.search(r"(\w+ ?[=:] ?|\S*)$", gap[len(suffix) :])
    assert prefix is not None
    return suffix, gap[len(suffix) : len(gap) - len(prefix[0])].replace(" - ", " – "), prefix[0]
