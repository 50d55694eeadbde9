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

# An entry's key is followed by a comma, which `@name (...)` at the start of a line in an abstract is not.
_START = re.compile(
    r"""(?:^|(?<=\}))[ \t]*@[ \t]*(?P<type>\w+)\s*[{(]\s*
    (?:(?P<key>[^\s,{}=]*)(?=\s*,|\s+\w+\s*=)|(?<=[{(\s]))""",
    re.MULTILINE | re.VERBOSE,
)
_COMMANDS = ("string", "comment", "preamble")
_COMMENT_LINE = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_NOT_INHERITED = ("crossref", "title", "subtitle", "doi", "url", "pages")
_DATE_FIELDS = ("year", "month", "date")


@dataclass(frozen=True)
class BibEntry:
    """One parsed entry.

    The type and the names of the fields are in lower case, and the values are LaTeX.
    """

    key: str
    type: str
    fields: dict[str, str]
    place: Place

    def first(self, *names: str) -> str:
        """Return the first of these fields that the entry has."""
        return next((self.fields[name] for name in names if name in self.fields), "")


class _RawEntry(NamedTuple):
    key: str
    source: str
    place: Place


class _Abbreviations(dict[str, str]):
    """The file's `@string`s. A bare word that is not one, as in `month = June`, stands for itself."""

    def __getitem__(self, name: str) -> str:
        return self.get(name.lower(), name)


def _opens_block(start: re.Match[str]) -> bool:
    return start["key"] is not None or start["type"].lower() in _COMMANDS


def _without_comments(entry: str) -> str:
    """Blanks the lines between fields that start with %. Within a field's braces, that is a per cent sign."""
    lines = []
    depth = 0
    for line in entry.split("\n"):
        kept = "" if depth <= 1 and _COMMENT_LINE.match(line) else line
        depth += kept.count("{") - kept.count("}")
        lines.append(kept)
    return "\n".join(lines)


class BibFile:
    def __init__(self, source: str, name: str) -> None:
        self.name = name
        source = re.sub("\r\n?", "\n", source)
        self._abbreviations = _Abbreviations()
        # BibTeX ignores the case of keys.
        self._blocks: dict[str, list[_RawEntry]] = defaultdict(list)
        comments = {position for line in _COMMENT_LINE.finditer(source) for position in range(*line.span())}
        starts = [match for match in _START.finditer(source) if _opens_block(match) and match.start() not in comments]
        ends = [match.start() for match in starts[1:]] + [len(source)]
        line = 1 + source.count("\n", 0, starts[0].start() if starts else 0)
        for match, end in zip(starts, ends):
            block = _RawEntry(match["key"] or "", source[match.start() : end], Place(name, line))
            self._add(match["type"].lower(), block)
            line += source.count("\n", match.start(), end)

    def _add(self, kind: str, block: _RawEntry) -> None:
        if kind == "string":
            with suppress(PybtexError):
                name, parts = self._command(block)[1]
                self._abbreviations[name.lower()] = "".join(parts)
        elif kind not in _COMMANDS:
            self._blocks[block.key.casefold()].append(block)

    def _command(self, block: _RawEntry) -> Any:
        parser = LowLevelParser(_without_comments(block.source))
        parser.macros = self._abbreviations
        return next(iter(parser))

    def _parsed(self, block: _RawEntry) -> BibEntry:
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
        return BibEntry(block.key, kind.lower(), fields, block.place)

    def _entry_as_written(self, key: str, at: object) -> BibEntry:
        blocks = self._blocks.get(key.casefold())
        if not blocks:
            raise Fault(
                "unknown_citation",
                "{file} has no entry {key:quoted}; {cure}",
                file=self.name,
                key=key,
                cure=suggest(key, (copies[0].key for copies in self._blocks.values())),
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

    def entry(self, key: str, at: object = None) -> BibEntry:
        """Return the entry, with what it inherits by `crossref`. `at` is where it is cited."""
        entry = self._entry_as_written(key, at)
        if "crossref" not in entry.fields:
            return entry
        # DBLP names a parent that its export leaves out, in an entry that is whole without it.
        is_whole = entry.first("booktitle", "journaltitle", "journal") and entry.first("year", "date")
        if is_whole and entry.fields["crossref"].casefold() not in self._blocks:
            return entry
        parent = self._entry_as_written(entry.fields["crossref"], entry.place)
        excluded = (*_NOT_INHERITED, *_DATE_FIELDS) if entry.first("year", "date") else _NOT_INHERITED
        inherited = {name: value for name, value in parent.fields.items() if name not in excluded}
        if "booktitle" not in inherited | entry.fields:
            inherited |= {f"book{name}": parent.fields[name] for name in ("title", "subtitle") if name in parent.fields}
        return BibEntry(entry.key, entry.type, inherited | entry.fields, entry.place)
