"""Author-year citations and the list of references, from a BibTeX file through pybtex."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pybtex.database import parse_string
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text as RichText
from pybtex.style.formatting.plain import Style
from pylatexenc.latex2text import LatexNodes2Text

from regpress.document.numbering import everything
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Place
from regpress.notices.phrases import listed, suggest
from regpress.text.markup import Element

_KEY = r"@(\w(?:[\w:./-]*\w)?)"
_CITATION = re.compile(rf"\[((?:[^\[\]@]*[\s;-])?@\w[^\[\]]*)\]|(?<![\w@]){_KEY}(?: \[([^\[\]@]+)\])?")
_ONE = re.compile(rf"(.*?)(-?){_KEY}(.*)")


def _unicode(latex: str) -> str:
    return LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", latex))


def _elements(rich: Any) -> list[Element]:
    """pybtex's rich text, of which only emphasis and links matter."""
    if not hasattr(rich, "parts") or type(rich).__name__ == "String":
        symbols = {"newblock": " ", "nbsp": "\u00a0", "ndash": "–"}
        return [Element("text", symbols.get(getattr(rich, "name", ""), str(rich)))]
    inside = [element for part in rich.parts for element in _elements(part)]
    if url := getattr(rich, "url", None):
        return [Element("link", children=inside, about={"href": str(url)})]
    return [Element("emphasis", children=inside)] if getattr(rich, "name", "") in ("em", "i") else inside


class Bibliography:
    def __init__(self, source: str, file: str) -> None:
        self.file = file
        try:
            self.data = parse_string(source, "bibtex")
        except PybtexError as error:
            raise Fault(
                "bibliography_syntax",
                "{error}; correct the entry",
                error=error,
                at=Place(file, getattr(error, "lineno", None) or 1),
            ) from None

    def _authors(self, key: str) -> str:
        entry = self.data.entries[key]
        people = entry.persons.get("author") or entry.persons.get("editor") or []
        names = [_unicode(" ".join(person.prelast_names + person.last_names)) for person in people]
        if len(names) > 3 or "others" in names:
            return f"{names[0]} et al."
        return listed(names) or _unicode(entry.fields.get("title", key))

    def _years(self, keys: Sequence[str]) -> dict[str, str]:
        years = {
            key: (fields := self.data.entries[key].fields).get("year") or fields.get("date", "n.d.")[:4] for key in keys
        }
        total, seen = Counter((self._authors(key), year) for key, year in years.items()), Counter[tuple[str, str]]()
        for key in keys:
            seen[pair := (self._authors(key), years[key])] += 1
            years[key] += chr(96 + seen[pair]) if total[pair] > 1 else ""
        return years

    def _reference(self, key: str, year: str) -> Element:
        entry = self.data.entries[key]
        entry.fields["year"] = year
        for name in {"title", "journal", "booktitle", "publisher"} & set(entry.fields.keys()):
            entry.fields[name] = "{" + re.sub("[{}]", "", _unicode(entry.fields[name])).replace("%", r"\%") + "}"
        if not hasattr(Style, f"get_{entry.type}_template"):
            entry.type = "misc"
        try:
            rich: RichText = Style().format_entry(key, entry, self.data).text
        except PybtexError as error:
            raise Fault(
                "bibliography_field_missing", "{error}; add it to the entry", error=error, at=Place(self.file, 1)
            ) from None
        return Element("source", children=_elements(rich), about={"anchor": _anchor(key)})

    def cite(self, blocks: Sequence[Element]) -> list[Element]:
        """Replace `[@key]` and `@key` in the text, and return the references that were cited."""
        holders = [element for element in everything(blocks) if element.kind != "link"]
        cited: dict[str, None] = {}
        faults = Faults()
        for holder in holders:
            found = [m for child in holder.children if child.kind == "text" for m in _CITATION.finditer(child.text)]
            for key in (key for match in found for key in re.findall(_KEY, match[0])):
                if key in self.data.entries:
                    cited[key] = None
                else:
                    faults.add(
                        "unknown_citation",
                        "{file} has no entry {key:quoted}; {remedy}",
                        file=self.file,
                        key=key,
                        remedy=suggest(key, self.data.entries),
                        at=holder,
                    )
        faults.check()
        keys = sorted(
            cited, key=lambda key: (self._authors(key).casefold(), self.data.entries[key].fields.get("year", ""))
        )
        years = self._years(keys)
        for holder in holders:
            holder.children = [part for child in holder.children for part in self._cited(child, years)]
        return [self._reference(key, years[key]) for key in keys]

    def _cited(self, element: Element, years: dict[str, str]) -> list[Element]:
        def link(key: str, text: str) -> Element:
            return Element("citation", text, about={"anchor": _anchor(key)})

        if element.kind != "text":
            return [element]
        parts: list[str | Element] = []
        position = 0
        for match in _CITATION.finditer(element.text):
            parts.append(element.text[position : match.start()])
            position = match.end()
            if key := match[2]:
                parts += [f"{self._authors(key)} (", link(key, years[key]), f", {match[3]})" if match[3] else ")"]
                continue
            for index, one in enumerate(filter(None, map(_ONE.fullmatch, match[1].split(";")))):
                before, no_author, key, after = one.groups()
                text = years[key] if no_author else f"{self._authors(key)} {years[key]}"
                parts += [("; " if index else "(") + before.lstrip(), link(key, text), after]
            parts.append(")")
        return [Element("text", part) if isinstance(part, str) else part for part in (*parts, element.text[position:])]


def _anchor(key: str) -> str:
    return "ref-" + re.sub(r"[^A-Za-z0-9]", "-", key.lower())
