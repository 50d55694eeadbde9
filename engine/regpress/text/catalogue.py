"""The words that regpress itself writes for a reader. A key such as `tables.source` names a file and its entry.

An entry comes from the spec's `words`, or else from the region, the language or English, in that order.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any

from regpress.text.inline import Text, joined
from regpress.text.language import LANGUAGES, Language, current_language

_FOLDER = Path(__file__).parent / "words"
# A word that changes before a sound, as in "edad e ingreso", "siete u ocho" and "moyenne d’âge".
_BEFORE_A_SOUND = {
    "es": ((" y ", "[ií]|h[ií](?![aeo])", " e "), (" o ", "h?[oó]|8", " u ")),
    "fr": ((" de ", r"[aàâeéèêiîoôu]\w", " d’"),),
}


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


@cache
def entries_of(code: str) -> Mapping[str, str]:
    """Return the entries in one language's folder, by key."""
    paths = sorted((_FOLDER / code).glob("*.toml"))
    return {f"{path.stem}.{name}": entry for path in paths for name, entry in _read(path).items()}


def _regional_entries(tag: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for region in _read(_FOLDER / "regions.toml")["region"]:
        if tag in region["tags"]:
            entries |= region["words"]
    return entries


@lru_cache(maxsize=32)
def catalogue_of(language: Language) -> Mapping[str, str]:
    """Return every entry of the catalogue in this language, by key."""
    entries = dict(entries_of("en"))
    if language.code in LANGUAGES:
        entries |= entries_of(language.code)
    if language.tag != language.code:
        entries |= _regional_entries(language.tag)
    return entries | dict(language.words)


def wording(key: str) -> str:
    """Return the catalogue's entry, with its `{placeholders}` still in it."""
    return catalogue_of(current_language())[key]


def translated(english: str, prefix: str) -> str:
    """Translate a value that was computed in English, using the entries whose keys start with `prefix`."""
    for key, entry in entries_of("en").items():
        if entry == english and key.startswith(prefix):
            return word(key)
    return english


def placeholders_in(entry: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(entry) if name is not None}


def _spelt_before(written: str, argument: object) -> str:
    """Return the entry's words as they are spelt before this argument."""
    for usual, sound, changed in _BEFORE_A_SOUND.get(current_language().code, ()):
        if written.endswith(usual) and re.match(sound, str(argument), re.IGNORECASE):
            return written.removesuffix(usual) + changed
    return written


def pieces(key: str, arguments: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """Yield each run of the entry's words with the argument that follows it, which is "" at the end."""
    for written, name, _, _ in Formatter().parse(wording(key)):
        argument = "" if name is None else arguments[name]
        yield _spelt_before(written, argument), argument


def word(key: str, /, **arguments: object) -> str:
    """Return the catalogue's entry as plain text, with its `{placeholders}` filled in."""
    entry = wording(key)
    if "{" not in entry and "}" not in entry:
        return entry
    return "".join(f"{written}{argument}" for written, argument in pieces(key, arguments))


def phrase(key: str, /, **arguments: object) -> Text:
    """Return the catalogue's entry as Markdown. An argument is literal unless it is a `Text`."""
    result = Text()
    for written, argument in pieces(key, arguments):
        result += Text(written)
        result += argument if isinstance(argument, Text) else str(argument)
    return result


def all_of(texts: Iterable[Text], most: int | None = None) -> Text:
    """Join texts as "a, b and c". Those beyond the first `most` are only counted."""
    items = list(texts)
    if most is not None and len(items) > most:
        return phrase("figures.list_and_more", items=joined(", ", items[:most]), count=len(items) - most)
    if len(items) < 2:
        return joined("", items)
    return phrase("tables.and", first=joined(", ", items[:-1]), last=items[-1])
