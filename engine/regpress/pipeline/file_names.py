"""Names for files and folders that every system accepts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from regpress.pipeline.hashing import digest_of

# Windows takes these for devices, whatever their extension.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
# These may lie beside the entries' folders.
_RESERVED_NAMES = ("", "manifest.json", "numbers.csv", "archive")
_MAX_LENGTH = 60


def folded(name: str) -> str:
    """Return a form of the name that is equal for names that Windows or macOS treats as the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def is_device(name: str) -> bool:
    return bool(_DEVICE.fullmatch(name))


def plain_name(value: str, longest: int = _MAX_LENGTH) -> str:
    """Return the value with a hyphen for each run of characters that a file's name should not have."""
    name = re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", value))
    return name.strip(".-")[:longest].rstrip(".")


def unique_name(value: str) -> str:
    """Return a file name that ends in a hash of the value, so that it differs from any other value's."""
    stem = plain_name(value).replace(".", "-") or "value"
    return f"{stem}-{digest_of(value)[:6]}"


def safe_names(values: Sequence[str]) -> list[str]:
    """Return a file name for each value. The names all differ, even where letter case is ignored."""
    counts = Counter(folded(plain_name(value)) for value in values)
    names = []
    for value in values:
        name = plain_name(value)
        is_free = counts[folded(name)] == 1 and not is_device(name) and folded(name) not in _RESERVED_NAMES
        names.append(name if is_free else unique_name(value))
    return names
