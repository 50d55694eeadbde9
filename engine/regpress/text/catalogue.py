"""The words that regpress itself writes for a reader. A key such as `tables.source` names a file and its entry."""

import tomllib
from functools import cache
from pathlib import Path
from string import Formatter

from regpress.text.inline import Text

_FOLDER = Path(__file__).parent / "words" / "en"


@cache
def _section(name: str) -> dict[str, str]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))


def wording(key: str) -> str:
    """The catalogue's entry, with its `{placeholders}` still in it."""
    section, _, name = key.partition(".")
    return _section(section)[name]


def word(key: str, /, **arguments: object) -> str:
    """The catalogue's entry as plain text, with its `{placeholders}` filled in."""
    return wording(key).format(**arguments)


def phrase(key: str, /, **arguments: object) -> Text:
    """The catalogue's entry as Markdown. An argument is literal unless it is a `Text`."""
    result = Text()
    for written, name, format_spec, _ in Formatter().parse(wording(key)):
        result += Text(written)
        if name is not None:
            value = arguments[name]
            result += value if isinstance(value, Text) else format(value, format_spec or "")
    return result
