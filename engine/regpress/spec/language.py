"""`document.language` and `document.words`, which hold for the tables and figures too."""

import re
from string import Formatter
from typing import Any

from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.phrases import listed, nearest, quoted
from regpress.spec.loader import Located
from regpress.spec.params import Params, fill
from regpress.spec.parts import Key, Part, Word, key
from regpress.spec.validation import validate
from regpress.text.catalogue import catalogue_of, entries_of, placeholders_in
from regpress.text.language import ENGLISH, LANGUAGES, Language
from regpress.text.number_formats import format_named

_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")
# Entries that are lists: the character between their items, and how many there are.
_LISTS = {
    "numbers.months": (",", 12),
    "numbers.short_months": (",", 12),
    "numbers.weekdays": (",", 7),
    "numbers.short_weekdays": (",", 7),
    "document.quotation_marks": ("|", 4),
}
_DATE_PATTERNS = ("numbers.long_date", "numbers.short_date", "numbers.day_and_month")
_MARKS = {"numbers.decimal_mark": (".", ","), "numbers.thousands_mark": (",", ".", "'", "\u202f")}


def _unknown_language(tag: Located) -> Fault:
    return Fault(
        "unknown_language",
        "there is no language {tag:quoted}; choose {languages}. For another, give its code and write its `words`, "
        "which `regpress words` lists",
        tag=tag,
        languages=listed((f"{code} ({name})" for code, name in LANGUAGES.items()), last="or"),
        at=tag,
    )


class LanguageTag(Word):
    """It validates to the form `pt-BR`, whose letters, digits and hyphens are safe in any markup."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        written = fill(value, params).strip()
        if not _TAG.fullmatch(written):
            raise _unknown_language(Located(written, value.place))
        code, *others = re.split("[-_]", written)
        subtags = [subtag.upper() if len(subtag) == 2 else subtag for subtag in others]
        return cls("-".join([code.lower(), *subtags]), value.place)


def _keys_named(name: str, tag: str) -> list[str]:
    """Return the catalogue keys that a name under `words` means: that key, or all that have it as their text."""
    english = entries_of("en")
    for candidate in (str(name), f"document.{name}"):
        if candidate in english:
            return [candidate]
    for entries in (catalogue_of(Language(tag)), english):
        if found := [catalogue_key for catalogue_key, entry in entries.items() if entry.replace("\u00a0", " ") == name]:
            return found
    same_ending = [catalogue_key for catalogue_key in english if catalogue_key.endswith(f".{name}")]
    close = same_ending or list(filter(None, [nearest(name, [*english, *catalogue_of(Language(tag)).values()])]))
    raise Fault(
        "unknown_word",
        "there is no built-in word {name:quoted}; {hint}`regpress words` lists them all",
        name=name,
        hint=f"did you mean {listed(map(quoted, close), last='or')}? " if close else "",
    )


def _check_placeholders(name: str, entry: str) -> None:
    known = placeholders_in(entries_of("en")[name])
    try:
        fields = [parts[1:] for parts in Formatter().parse(entry) if parts[1] is not None]
    except ValueError:
        raise Fault(
            "word_braces", "{name} has a brace without its partner; to print a brace, write it twice", name=name
        ) from None
    for placeholder, format_spec, conversion in fields:
        if placeholder not in known or format_spec or conversion:
            raise Fault(
                "unknown_placeholder",
                "{entry:quoted} has a placeholder that {name} does not fill; it takes {known}. "
                "To print a brace, write it twice",
                entry=entry,
                name=name,
                known=listed(f"{{{field}}}" for field in sorted(known)) or "none",
            )


def _checked_entry(name: str, entry: str) -> str:
    _check_placeholders(name, entry)
    if name in _LISTS:
        divider, count = _LISTS[name]
        if entry.count(divider) != count - 1:
            raise Fault(
                "word_list",
                "{name} takes {count} items in one text; write it like {english:quoted}",
                name=name,
                count=count,
                english=entries_of("en")[name],
            )
    if name in _DATE_PATTERNS and not format_named(entry).pattern:
        raise Fault("word_date", "{name} is a date's pattern; write one such as '%-d %B %Y'", name=name)
    if name in _MARKS:
        # A narrow no-break space keeps a number on one line.
        entry = re.sub(r"\s", "\u202f", entry)
        if entry not in _MARKS[name]:
            choices = listed(("a space" if mark.isspace() else f'"{mark}"' for mark in _MARKS[name]), last="or")
            raise Fault("word_mark", "{name} must be {choices}", name=name, choices=choices)
    return str(entry)


class LanguageKeys(Part):
    language: LanguageTag = key(
        LanguageTag("en"),
        "The language of every built-in word, date and number: en, es, de, fr or pt, or a tag such as pt-BR.",
    )
    words: dict[Key, Word] = key(
        {}, "Your own wording for built-in words, as `Tabla: Cuadro`. `regpress words` lists them."
    )

    def check(self) -> None:
        self.for_readers()

    def for_readers(self) -> Language:
        tag = str(self.language)
        if Language(tag).code not in LANGUAGES and not self.words:
            raise _unknown_language(self.language)
        words: dict[str, str] = {}
        faults = Faults()
        for name, entry in self.words.items():
            with faults.catching(name):
                words |= {
                    catalogue_key: _checked_entry(catalogue_key, entry) for catalogue_key in _keys_named(name, tag)
                }
        faults.check()
        language = Language(tag, tuple(words.items()))
        if not _MARKS.keys().isdisjoint(words):
            with blame(next(iter(self.words))):
                _check_marks_differ(language)
        return language


def _check_marks_differ(language: Language) -> None:
    decimal, thousands = (catalogue_of(language)[name] for name in _MARKS)
    if decimal == thousands:
        raise Fault(
            "same_marks",
            'the decimal mark and the thousands mark are both "{mark}"; '
            "set both numbers.decimal_mark and numbers.thousands_mark",
            mark=decimal,
        )


def language_of(document: object, params: Params) -> Language:
    """Return the language of a spec's `document`.

    A mistake gives English here, and is reported when the document is validated.
    """
    if not isinstance(document, dict):
        return ENGLISH
    written = {name: value for name, value in document.items() if name in LanguageKeys.model_fields}
    try:
        return validate(LanguageKeys, written, params).for_readers() if written else ENGLISH
    except Fault:
        return ENGLISH
