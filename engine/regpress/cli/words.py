"""The `regpress words` command."""

import json

from regpress.spec.language import LanguageKeys
from regpress.spec.validation import validate
from regpress.text.catalogue import catalogue_of


def listed_words(tag: str) -> str:
    """Return a language's built-in words as YAML, indented to be pasted under `document`."""
    language = validate(LanguageKeys, {"language": tag}, {}).for_readers()
    lines = [f"    {key}: {json.dumps(entry, ensure_ascii=False)}" for key, entry in catalogue_of(language).items()]
    return "\n".join(["  words:", *lines])
