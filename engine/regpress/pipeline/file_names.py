"""Names for files and folders that every system accepts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from regpress.pipeline.hashing import digest_of

# Windows takes these for devices, whatever their extension.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
# These may lie beside the entries' folders.
_OUR_OWN = ("", "manifest.json", "numbers.csv", "archive")
_LONGEST = 60


def folded(name: str) -> str:
    """Equal for two names that a disk on Windows or macOS takes for one."""
    return unicodedata.normalize("NFC", name).casefold()


def is_device(name: str) -> bool:
    return bool(_DEVICE.fullmatch(name))


def plain_name(value: str, longest: int = _LONGEST) -> str:
    """The value, with a hyphen for each run of characters that a file's name should not have."""
    name = re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", value))
    return name.strip(".-")[:longest].rstrip(".")


def unique_name(value: str) -> str:
    """A name that no other value has."""
    stem = plain_name(value).replace(".", "-") or "value"
    return f"{stem}-{digest_of(value)[:6]}"


def safe_names(values: Sequence[str]) -> list[str]:
    """A name for each value, all different even where letter case is ignored."""
    counts = Counter(folded(plain_name(value)) for value in values)
    names = []
    for value in values:
        name = plain_name(value)
        is_free = counts[folded(name)] == 1 and not is_device(name) and folded(name) not in _OUR_OWN
        names.append(name if is_free else unique_name(value))
    return names
