"""The keys that override how a file is read."""

from dataclasses import dataclass
from typing import Literal

from regpress.notices.notice import Warn
from regpress.spec.parts import Filled, Many, Part, Word, key

ColumnType = Literal["number", "text", "factor", "logical", "date", "dmy", "mdy"]


class ReadOptions(Part):
    sheet: Filled | None = key(None, "A worksheet by name or number, or a data frame in an .RData file.")
    skip: int | None = key(None, "How many lines lie above the header.", ge=0)
    separator: Word | None = key(None, "The character between cells; `tab` and `space` are spelled out.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark.")
    encoding: Word | None = key(None, "The text encoding, where it is not UTF-8, UTF-16 or Windows-1252.")
    missing: Many[Word] = key((), "Further codes for a missing value, such as -99.")
    types: dict[Word, ColumnType] = key({}, "Types by column; dmy and mdy are dates with the day or month first.")


@dataclass(frozen=True)
class Reading:
    """One act of reading. `wanted` holds the only columns that the spec uses, where that is known."""

    name: str
    options: ReadOptions
    warn: Warn
    wanted: frozenset[str] | None = None
    # Inline text starts partway down the spec.
    first_line: int = 1
