"""The keys that override how a file is read."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Discriminator, Tag

from regpress.data.reading.area import Area
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.spec.parts import Filled, Many, Part, Word, key

ColumnType = Literal["number", "text", "factor", "logical", "date", "dmy", "mdy", "ymd"]
# The keys that say where the cells and the header lie, in a format that does not say so itself.
LAYOUT_KEYS = ("skip", "range", "header_rows", "layout", "separator", "widths")


def _form_of(missing: object) -> str:
    return "missing" if isinstance(missing, dict) else "list"


# The discriminator keeps a mistake in one form from being reported against the other as well. A message
# names the tag of the form by column as if it were a key.
MissingMarks = Annotated[
    Annotated[Many[Word], Tag("list")] | Annotated[dict[Word, Many[Word]], Tag("missing")], Discriminator(_form_of)
]


class ReadOptions(Part):
    """The keys of a dataset that say how its file is read."""

    sheet: Filled | None = key(None, "A worksheet by name or number, or a data frame in an .RData file.")
    skip: int | None = key(None, "How many lines lie above the header.", ge=0)
    range: Word | None = key(
        None, "The table's cells, header included, as a spreadsheet shows them: A5:F15, or A5:F for every row from 5."
    )
    header_rows: int | None = key(
        None, "How many rows the header has; their words make the names. 0 names the columns V1, V2 and so on.", ge=0
    )
    layout: Literal["plain", "sections"] | None = key(
        None,
        "`plain`: the first row is the header and every other row is data. "
        "`sections`: each row of one cell among the data is a heading, kept in the column `section`.",
    )
    widths: Many[int] = key(
        (), "The columns' widths in fixed-width text; a negative one skips characters.", min_length=1
    )
    separator: Word | None = key(None, "The character between cells; `tab` and `space` are spelled out.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark.")
    encoding: Word | None = key(None, "The text encoding, where it is not UTF-8, UTF-16 or Windows-1252.")
    missing: MissingMarks = key(
        (), "Further codes for a missing value: a list for every column, such as [-99], or a list by column."
    )
    zero: Many[Word] = key((), "Signs that stand for zero among numbers, such as ['-'] in German offices' tables.")
    types: dict[Word, ColumnType] = key(
        {}, "Types by column; dmy, mdy and ymd are dates with the day, the month or the year first."
    )

    @property
    def area(self) -> Area | None:
        return None if self.range is None else Area.parse(self.range)

    @property
    def takes_every_row(self) -> bool:
        """Whether the spec says that no row under the header is a note, a total or another header."""
        return self.layout == "plain" or (self.area is not None and self.area.end is not None)

    def missing_marks(self, column: str) -> tuple[str, ...]:
        """Return what `missing` lists for this column, as it was typed. A name matches in any letter case."""
        if not isinstance(self.missing, dict):
            return self.missing
        alike = (marks for name, marks in self.missing.items() if name.casefold() == column.casefold())
        return next((marks for name, marks in self.missing.items() if name == column), next(alike, ()))


class Reading(NamedTuple):
    """A file's name and options, and where its warnings go.

    `wanted` holds the only columns that the spec uses, where that is known.
    """

    name: str
    options: ReadOptions
    warn: Warn
    wanted: frozenset[str] | None = None
    # Inline text starts partway down the spec.
    first_line: int = 1

    def refuse_keys(self, kind: str, *keys: str) -> None:
        """Raise a fault if the spec sets any of these keys, which mean nothing for this `kind` of file."""
        if given := self.options.given(*keys):
            wording = "{file} is {kind}, so `{key}` has no effect; remove it"
            raise Fault("key_not_for_format", wording, file=self.name, kind=kind, key=given[0])
