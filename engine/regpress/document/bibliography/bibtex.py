"""A BibTeX or biblatex file. An entry is parsed when it is cited, so a bad one that is not cited stops nothing."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pybtex.database.input.bibtex import LowLevelParser
from pybtex.exceptions import PybtexError

from regpress.notices.faults import Fault
from regpress.notices.notice import Place
from regpress.notices.phrases import suggest

_START = re.compile(r"(?:^|(?<=\}))[ \t]*@[ \t]*(?P<type>\w+)\s*[{(]\s*(?P<key>[^\s,{}=]*)", re.MULTILINE)
_COMMENT_LINE = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_NOT_INHERITED = ("crossref", "title", "subtitle", "doi", "url", "pages")
_DATE_FIELDS = ("year", "month", "date")


@dataclass(frozen=True)
class Entry:
    """The type and the names of the fields are in lower case, and the values are LaTeX."""

    key: str
    type: str
    fields: dict[str, str]
    place: Place

    def first(self, *names: str) -> str:
        """The first of these fields that the entry has."""
        return next((self.fields[name] for name in names if name in self.fields), "")


class _Block(NamedTuple):
    key: str
    source: str
    place: Place


class _Abbreviations(dict[str, str]):
    """The file's `@string`s. A bare word that is not one, as in `month = June`, stands for itself."""

    def __getitem__(self, name: str) -> str:
        return self.get(name.lower(), name)


class BibFile:
    def __init__(self, source: str, name: str) -> None:
        self.name = name
        self._abbreviations = _Abbreviations()
        # BibTeX ignores the case of keys.
        self._blocks: dict[str, list[_Block]] = defaultdict(list)
        source = _COMMENT_LINE.sub("", source)
        starts = list(_START.finditer(source))
        ends = [match.start() for match in starts[1:]] + [len(source)]
        line = 1 + source.count("\n", 0, starts[0].start() if starts else 0)
        for match, end in zip(starts, ends):
            self._add(match["type"].lower(), _Block(match["key"], source[match.start() : end], Place(name, line)))
            line += source.count("\n", match.start(), end)

    def _add(self, kind: str, block: _Block) -> None:
        if kind == "string":
            with suppress(PybtexError):
                name, parts = self._command(block)[1]
                self._abbreviations[name.lower()] = "".join(parts)
        elif kind not in ("comment", "preamble"):
            self._blocks[block.key.casefold()].append(block)

    def _command(self, block: _Block) -> Any:
        parser = LowLevelParser(block.source)
        parser.macros = self._abbreviations
        return next(iter(parser))

    def _parsed(self, block: _Block) -> Entry:
        try:
            kind, (_, written) = self._command(block)
        except PybtexError as error:
            last_line = block.source.rstrip().count("\n")
            raise Fault(
                "unreadable_reference",
                "the entry {key:quoted} cannot be read; check that its braces match and a comma follows each field",
                key=block.key,
                at=block.place.below(min((getattr(error, "lineno", None) or 1) - 1, last_line)),
            ) from None
        fields: dict[str, str] = {}
        for name, parts in written:
            if value := " ".join("".join(parts).split()):
                fields.setdefault(name.lower(), value)
        return Entry(block.key, kind.lower(), fields, block.place)

    def _written(self, key: str, at: object) -> Entry:
        blocks = self._blocks.get(key.casefold())
        if not blocks:
            raise Fault(
                "unknown_citation",
                "{file} has no entry {key:quoted}; {remedy}",
                file=self.name,
                key=key,
                remedy=suggest(key, (copies[0].key for copies in self._blocks.values())),
                at=at,
            )
        spelled_alike = [block for block in blocks if block.key == key]
        entry, *copies = map(self._parsed, spelled_alike or blocks)
        for copy in copies:
            if copy.first("title").casefold() != entry.first("title").casefold():
                raise Fault(
                    "repeated_reference",
                    "the key {key:quoted} is also that of another work, on line {line}; rename one",
                    key=key,
                    line=entry.place.line,
                    at=copy.place,
                )
        return entry

    def entry(self, key: str, at: object = None) -> Entry:
        """The entry, with what it inherits by `crossref`. `at` is where it is cited."""
        entry = self._written(key, at)
        if "crossref" not in entry.fields:
            return entry
        parent = self._written(entry.fields["crossref"], entry.place)
        own = (*_NOT_INHERITED, *_DATE_FIELDS) if entry.first("year", "date") else _NOT_INHERITED
        inherited = {name: value for name, value in parent.fields.items() if name not in own}
        if "title" in parent.fields:
            inherited.setdefault("booktitle", parent.fields["title"])
        return Entry(entry.key, entry.type, inherited | entry.fields, entry.place)
